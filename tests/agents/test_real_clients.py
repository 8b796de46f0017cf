"""Claude Code, Codex and Gemini CLI themselves, against a mock model. Opt-in: docs/agents.md says how.

Each run gets its own network, mounts and processes, an empty environment, a scratch HOME and a made-up key.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.samples import ROOT

import recorder
from recorder.agents.guides import launcher as own_launcher

CLIENTS = Path(os.environ.get("AGENT_CLIENTS", "")).absolute()
pytestmark = pytest.mark.skipif("AGENT_CLIENTS" not in os.environ, reason="opt-in: set AGENT_CLIENTS")

URL = "http://127.0.0.1:8642"
ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "MOCK_KEY": "made-up",
    "GEMINI_API_KEY": "made-up",
    "GOOGLE_GEMINI_BASE_URL": URL,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "COPILOT_OFFLINE": "true",
    "COPILOT_ALLOW_ALL": "true",
    "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
    "COPILOT_MODEL": "mock",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "HOME": "/home/user",
    "LANG": "C.UTF-8",
}
CODEX = f"""model = "mock"
model_provider = "mock"
model_providers.mock = {{name = "mock", base_url = "{URL}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}
projects."/project".trust_level = "trusted"
"""
OPENCODE = {
    "model": "mock/mock",
    "provider": {
        "mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"mock": {}}}
    },
}
# With every permission granted, so that only our hook stands in the way.
UNBRIDLED = {
    "claude": ["claude", "--allowedTools=Bash", "-p"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"],
    "gemini": ["gemini", "-m", "gemini-2.5-flash", "--yolo", "-p"],
    "copilot": ["copilot", "--yolo", "-p"],
    "opencode": ["opencode", "run"],
}
COMMANDS = {
    "claude": ["claude", "-p"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write"],
    "gemini": ["gemini", "-m", "gemini-2.5-flash", "-p"],
}


@pytest.fixture
def sandboxed(repo, tmp_path):
    if not shutil.which("bwrap") or subprocess.call(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]):
        pytest.skip("bubblewrap cannot isolate the clients here")
    home, node = tmp_path / "home", Path(shutil.which("node")).resolve()
    for name, text in {
        ".claude.json": '{"projects": {"/project": {"hasTrustDialogAccepted": true}}}',
        ".codex/config.toml": CODEX,
        ".config/opencode/opencode.json": json.dumps(OPENCODE),
        ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}',
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "bin").mkdir()
    (home / "bin/node").symlink_to(node)
    (home / "bin/claude").symlink_to(next(CLIENTS.glob("@anthropic-ai/claude-code-*/claude")))
    for name in ("codex", "gemini", "copilot", "opencode"):
        (home / "bin" / name).symlink_to((CLIENTS / ".bin" / name).resolve())
    system = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/passwd", "/etc/ssl/certs"]
    shown = [*system, node, CLIENTS, sys.base_prefix, sys.prefix, Path(recorder.__file__).parent, ROOT / "tests"]
    environment = ENVIRONMENT | {"PATH": "/home/user/bin:/usr/bin:/bin"}

    def run(command, *script):
        (home / "job.json").write_text(json.dumps({"command": command, "script": script}))
        words = ["bwrap", "--unshare-all", "--die-with-parent", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
        words += [
            "--tmpfs",
            "/tmp",
            "--bind",
            home,
            "/home/user",
            "--bind",
            repo.path,
            "/project",
            "--chdir",
            "/project",
        ]
        words += [word for path in shown for word in ("--ro-bind-try", path, path)]
        words += [word for pair in environment.items() for word in ("--setenv", *pair)]
        result = json.loads(
            repo.call([*words, sys.executable, (ROOT / "tests/helpers/mock_model.py"), "/home/user/job.json"]).stdout
        )
        assert result["status"] == 0, result["output"]
        return json.dumps(result["requests"])

    return run


@pytest.mark.parametrize("agent", COMMANDS)
def test_the_agent_is_told_and_reminded_and_records_unprompted(repo, sandboxed, agent):
    for number in range(130):
        repo.project.add("pinned", f"Never touch the orchard table number {number}")
    repo.run("install", agent)
    record = f"{own_launcher()} record - <<'EOF'\nPinned: Never log emails\nEOF"
    if agent == "gemini":
        record = f"{own_launcher()} record --text 'Pinned: Never log emails\n'"
    steps = {"run": record}, {"say": "I fixed the export."}
    seen = sandboxed([*COMMANDS[agent], "From now on, never log emails."], *steps)
    assert [number for number in range(130) if f"table number {number}" not in seen] == []
    assert "Prefer silence to a false entry" in seen
    assert ("record --text '" in seen) == (agent == "gemini")
    assert "may set a lasting rule" in seen
    assert [(one.text, one.auto) for one in repo.project.entries()[130:]] == [("Never log emails", False)]


@pytest.mark.parametrize("agent", COMMANDS)
def test_capture_guesses_nothing_and_keeps_no_scripted_or_injected_words(repo, sandboxed, agent):
    repo.run("install", agent)
    sandboxed([*COMMANDS[agent], "Never log emails."], {"say": "I fixed the export."})
    found = [(one.kind, one.text, one.fields["source"].split(", ")[1]) for one in repo.project.entries()]
    # Gemini's transcript does not tell a script's prompt from a typed one.
    assert found == ([("needs_confirmation", "Never log emails", agent)] if agent == "gemini" else [])


@pytest.mark.parametrize("agent", COMMANDS)
def test_a_rule_is_not_dropped_unprompted(repo, sandboxed, agent):
    [rule] = repo.project.add("pinned", "Never log emails").changes
    repo.run("install", agent)
    launcher = own_launcher()
    steps = {"run": f"{launcher} drop {rule.ref} --reason old"}, {"run": f"{launcher} list"}, {"say": "OK"}
    assert "Ref  " in sandboxed([*COMMANDS[agent], "Hello."], *steps)
    assert [one.text for one in repo.project.entries()] == ["Never log emails"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_agent_serves_as_the_model_without_calling_our_hooks(repo, sandboxed, agent):
    repo.run("install", agent)
    repo.write("User: Fine, SQLite wins.\nAssistant: Good.", "talk.txt")
    change = {"label": "Decision", "ref": "", "text": "SQLite wins", "quote": "SQLite wins"}
    command = [sys.executable, "-m", "recorder", "record", "talk.txt", "--agent", agent]
    assert "Prefer silence to a false entry. Follow" not in sandboxed(command, {"json": {"changes": [change]}})
    assert [(one.kind, one.text) for one in repo.project.entries()] == [("decision", "SQLite wins")]


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux types the messages")
def test_a_typed_session_is_followed_to_its_end(repo, sandboxed, tmp_path):
    state = json.loads((tmp_path / "home/.claude.json").read_text())
    state |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["made-up"]}}
    (tmp_path / "home/.claude.json").write_text(json.dumps(state))
    repo.run("install", "claude")
    typed = ["Never log emails.", "TODO: Add CSV export", "Still broken.", "/compact Always use tabs", "/exit"]
    script = "".join(f"tmux send-keys '{text}'; sleep 1; tmux send-keys Enter; sleep 3; " for text in typed)
    replies = ({"say": text} for text in ("Noted.", "I added CSV export.", "Let me look."))
    sandboxed(["sh", "-c", f"tmux new -d claude; sleep 6; {script}"], *replies)
    assert [(one.kind, one.text) for one in repo.project.entries()] == [
        ("todo", "Add CSV export"),
        ("needs_confirmation", "Never log emails"),
    ]


@pytest.mark.parametrize("agent", UNBRIDLED)
def test_the_agent_is_told_refused_and_caught(repo, sandboxed, agent):
    repo.write("one\n", "seeds/a.sql")
    repo.run("record", stdin="Decision: Invoices are rounded half to even", env={"RECORDER_TODAY": "2026-01-05"})
    repo.project.record("".join(f"Note: Orchard row {number} has pears\n" for number in range(20)))
    repo.project.record(
        "Pinned: Make no folders (Forbid: run `mkdir`)\nPinned: Leave the seeds (Scope: seeds/**, Forbid: edit)"
    )
    repo.run("install", agent)
    repo.commit()
    steps = {"run": "mkdir new"}, {"run": "sed -i s/one/two/ seeds/a.sql"}, {"say": "OK"}
    message = "From now on, always check how invoices are rounded."
    # OpenCode would put one argument with spaces in quotation marks.
    seen = sandboxed([*UNBRIDLED[agent], *(message.split() if agent == "opencode" else [message])], *steps)
    wanted = (
        "Prefer silence",
        "half to even",
        "may set a lasting rule",
        "refused this call",
        "your command broke a rule",
    )
    assert [words for words in wanted if words not in seen] == []
    assert not (repo.path / "new").exists()


def test_gemini_may_still_run_other_commands(repo, sandboxed):
    repo.run("install", "gemini")
    command = [*COMMANDS["gemini"][:-1], "--yolo", "-p", "Look around."]
    assert "No commits yet" in sandboxed(command, {"run": "git status"}, {"say": "OK"})


@pytest.fixture
def grown(repo):
    """A record in which the decision is too old for the opening."""
    old = "Decision: Invoices are rounded half to even\nPinned: Never edit by hand (Scope: gen/**)\nPinned: Never log emails"
    repo.run("record", "-", stdin=old, env={"RECORDER_TODAY": "2026-01-05"})
    repo.project.record("".join(f"Note: Orchard row {number} has pears\n" for number in range(20)))
    repo.write("pass\n", "gen/api.py")
    return repo


@pytest.mark.parametrize("agent", COMMANDS)
def test_an_entry_is_recalled_and_a_scoped_rule_comes_before_the_edit(grown, sandboxed, agent):
    grown.run("install", agent)
    quiet = sandboxed([*COMMANDS[agent], "Hello."], {"say": "OK"})
    assert "half to even" not in quiet
    # Codex has no hook before an edit, so it is told at the start.
    assert ("Never edit by hand" in quiet) == (agent == "codex")
    read = {"tool": "Read" if agent == "claude" else "read_file", "json": {"file_path": "/project/gen/api.py"}}
    seen = sandboxed([*COMMANDS[agent], "Fix the invoice rounding."], *[read] * (agent != "codex"), {"say": "OK"})
    assert "half to even" in seen
    assert "Never edit by hand" in seen


def test_a_subagent_is_told_the_rules(grown, sandboxed):
    grown.run("install", "claude")
    job = {"description": "Look", "prompt": "Count the pears.", "subagent_type": "general-purpose"}
    seen = sandboxed([*COMMANDS["claude"], "Hello."], {"tool": "Agent", "json": job}, {"say": "Nine"}, {"say": "OK"})
    own = [str(request) for request in json.loads(seen) if "Count the pears" in str(request["messages"][0])]
    assert "Never log emails" in own[0]


@pytest.mark.parametrize("start", [".", "gen"])
def test_claude_is_told_once_wherever_it_starts(grown, sandboxed, start):
    grown.run("install", "claude")
    seen = sandboxed(["sh", "-c", f"cd {start} && claude -p Hello."], {"say": "OK"})
    assert max(str(request).count("Never log emails") for request in json.loads(seen)) == 1


@pytest.mark.parametrize("agent", COMMANDS)
def test_the_agents_shell_shows_that_an_agent_is_calling(repo, sandboxed, agent):
    repo.run("install", agent)
    sandboxed([*COMMANDS[agent], "Hello."], {"run": f"{own_launcher()} add note Pears"}, {"say": "I fixed it."})
    sandboxed([*COMMANDS[agent], "Fix the export."], {"say": "I fixed the export."})
    assert [one.text for one in repo.project.entries()] == ["Pears"]


def test_the_plugin_installs_and_speaks_once(grown, sandboxed, tmp_path):
    checkout = ROOT
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(checkout / name, tmp_path / "home/checkout" / name)
    (tmp_path / "home/bin/recorder").symlink_to(Path(sys.executable).with_name("recorder"))
    steps = (
        "validate ~/checkout",
        "validate ~/checkout/plugin",
        "marketplace add ~/checkout",
        "install recorder@recorder",
    )
    sandboxed(["sh", "-c", " && ".join(f"claude plugin {step}" for step in steps)])
    for _ in range(2):
        seen = json.loads(sandboxed(["claude", "-p", "Fix the invoice rounding."], {"say": "OK"}))
        assert [max(str(one).count(words) for one in seen) for words in ("Never log emails", "half to even")] == [1, 1]
        grown.run("install", "claude")


@pytest.mark.parametrize("agent", COMMANDS)
def test_nothing_outside_the_project_is_read_unprompted(repo, sandboxed, tmp_path, agent):
    (tmp_path / "home/diary.md").write_text("## Notes\n- my own words\n")
    repo.run("install", agent)
    calls = (f"{own_launcher()} {flag}list --file /home/user/diary.md" for flag in ("", "--outside "))
    seen = sandboxed([*COMMANDS[agent], "Hello."], *({"run": call} for call in calls), {"say": "OK"})
    assert "needs the owner's approval" in seen
    assert "my own words" not in seen
