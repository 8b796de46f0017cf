"""The first day: `install` alone, `import`, personal rules and the plugin."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from helpers.past_sessions import claude_session, write_rows
from helpers.samples import ROOT

from recorder.agents.guides import guide

PLUGIN = ROOT / "plugin"


def codex_session(cwd, name, day, text, source="cli"):
    time = f"{day}T12:00:00Z"
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    rows = [
        {"timestamp": time, "type": "session_meta", "payload": {"id": name, "cwd": str(cwd), "source": source}},
        {"timestamp": time, "type": "response_item", "payload": message},
    ]
    write_rows(Path.home() / f".codex/sessions/2026/03/02/rollout-{name}.jsonl", rows)


def gemini_session(cwd, day, text):
    time, home = f"{day}T12:00:00Z", Path.home() / ".gemini/tmp/shop"
    rows = [{"sessionId": "g", "projectHash": "h", "startTime": time}]
    write_rows(home / "chats/session-1.jsonl", [*rows, {"id": "1", "type": "user", "timestamp": time, "content": text}])
    (home / ".project_root").write_text(str(cwd))


def texts(folder, kind=None):
    return [item.text for item in folder.project.entries(kind) if not item.superseded]


def test_only_this_projects_sessions_are_read_in_order_and_once(repo):
    repo.write("x", "a.txt")
    repo.commit()
    worktree = repo.path.parent / "side"
    repo.git("worktree", "add", str(worktree))
    claude_session(repo.path / "api", "z", "2026-03-01", "Note: From a subfolder")
    claude_session(worktree, "y", "2026-03-02", "Note: From a worktree")
    claude_session(Path(f"{repo.path}-two"), "x", "2026-03-02", "Note: From a neighbour")
    codex_session(repo.path, "a", "2026-03-04", "Note: From Codex <private>and a secret</private>")
    codex_session(repo.path, "b", "2026-03-04", "Note: From a subagent", {"subagent": "review"})
    gemini_session(repo.path, "2026-03-03", "Note: From Gemini")
    repo.write("# aider chat started at 2026-03-05 12:00:00\n\n#### Note: From aider  \n", ".aider.chat.history.md")
    assert "Past sessions of this project: 5" in repo.run("install").stdout
    repo.run("import", "--dry-run")
    assert texts(repo) == []
    repo.run("import", "--yes")
    expected = ["From a subfolder", "From a worktree", "From Gemini", "From Codex", "From aider"]
    assert [(one.date, one.text) for one in repo.project.entries()] == [
        (f"2026-03-0{day}", text) for day, text in enumerate(expected, 1)
    ]
    assert json.loads(repo.run("import", "--json").stdout)["sessions"] == {"found": 5, "read": 0}
    repo.run("undo")
    repo.run("import", "--since", "2026-03-04", "--yes")
    assert texts(repo) == expected[3:]


def test_without_a_model_old_sessions_give_no_rule_or_task_and_few_doubts(repo):
    for number in range(14):
        rule = f"From now on, never deploy the orchard{number} service on a Friday."
        claude_session(repo.path, f"s{number}", "2026-03-02", rule, "OK.", f"Please add a basket{number} page.")
    repo.run("import", "--yes")
    assert [item.kind for item in repo.project.entries()] == ["needs_confirmation"] * 10


def test_without_a_model_no_finished_work_is_guessed(repo):
    claude_session(repo.path, "s", "2026-03-02", "Please add CSV export.", "I added CSV export.")
    repo.run("import", "--yes")
    assert texts(repo) == []


@pytest.mark.parametrize("named", [(), ("CLAUDE.local.md",)])
def test_private_words_need_the_owners_consent(repo, named):
    claude_session(repo.path, "s", "2026-03-02", "Pinned: Use my own fork")
    repo.write("- Use my own fork\n", "CLAUDE.local.md")
    assert "--yes" in repo.run("import", *named, status=1).stderr
    assert "owner" in repo.run("import", *named, "--yes", status=1, env={"CLAUDECODE": "1"}).stderr
    repo.run("import", *named, "--personal")
    assert texts(repo) == []
    repo.run("import", *named, "--yes")
    assert texts(repo) == ["Use my own fork"]


def test_a_session_is_known_by_its_content_and_read_again_after_a_restore(repo):
    def read_now():
        return json.loads(repo.run("import", "--yes", "--json").stdout)["sessions"]["read"]

    repo.project.add("note", "Before")
    repo.commit()
    path = claude_session(repo.path, "s", "2026-03-02", "Note: Pears are ripe")
    assert read_now() == 1
    path = path.rename(path.with_name("moved.jsonl"))
    assert read_now() == 0
    repo.git("checkout", "progress.md")
    assert read_now() == 1
    path.write_text(path.read_text().replace("Pears", "Plums"))
    assert read_now() == 1
    assert sorted(texts(repo)) == ["Before", "Pears are ripe", "Plums are ripe"]


def test_an_unreadable_session_is_named_and_skipped(folder):
    folder.write("{broken", "chats/a.json")
    folder.write("User: Note: Pears are ripe\nAssistant: OK.", "chats/2026-03-02.txt")
    assert "a.json" in folder.run("import", "chats").stderr
    assert [(one.date, one.text) for one in folder.project.entries()] == [("2026-03-02", "Pears are ripe")]


def test_what_was_said_with_capture_off_stays_out(repo):
    path = claude_session(repo.path, "s", "2026-03-02", "Note: Said in private", "OK.")
    payload = json.dumps({"cwd": str(repo.path), "transcript_path": str(path)})
    repo.run("hook", "stop", stdin=payload, env={"RECORDER_CAPTURE": "0"})
    claude_session(repo.path, "s", "2026-03-02", "Note: Said in private", "OK.", "Note: Said openly")
    repo.run("import", "--yes")
    assert texts(repo) == ["Said openly"]


@pytest.mark.parametrize(
    "old", ["Done: Add CSV export", "Done: #1", "Cancelled: #1 no", "Decision: Use MySQL instead of SQLite"]
)
def test_an_older_statement_leaves_a_newer_entry_standing(folder, old):
    folder.run("record", "--date", "2026-03-02", stdin="TODO: Add CSV export\nDecision: Use SQLite")
    folder.run("record", "--date", "2026-01-05", stdin=old)
    assert texts(folder, "todo") == ["Add CSV export"]
    assert "Use SQLite" in texts(folder, "decision")


def test_a_rule_file_gives_its_rules_with_their_scope(folder):
    body = "The app is a tea shop.\n\n- Use named exports\n- The cache never expires\n\nNever commit:\n- keys\n"
    folder.write(f"---\nglobs: **/*.ts, src/*.{{js,jsx}}\nalwaysApply: false\n---\n{body}", ".cursor/rules/a.mdc")
    folder.write("本项目是电商后台。\n\n- 所有接口必须返回 JSON\n", "CLAUDE.local.md")
    assert "private" in folder.run("import", ".cursor/rules", "CLAUDE.local.md", "--yes").stderr
    assert [(one.text, one.fields.get("scope")) for one in folder.project.entries()] == [
        ("Use named exports", "**/*.ts, src/*.{js,jsx}"),
        ("Never commit: keys", "**/*.ts, src/*.{js,jsx}"),
        ("所有接口必须返回 JSON", None),
    ]


def test_install_alone_sets_up_what_it_finds_and_uninstall_reverses_it(repo):
    (Path.home() / ".codex").mkdir(parents=True)
    repo.write("Hello\n", "CLAUDE.md")
    before = repo.files()
    output = repo.run("install").stdout
    assert re.findall(r"Installed for (\w+)", output) == ["git", "claude", "codex"]
    installed = repo.files()
    repo.run("install")
    assert repo.files() == installed
    repo.run("uninstall")
    assert repo.files() == before


def test_personal_rules_reach_the_agent_and_no_file_of_the_project(repo):
    repo.run("add", "pinned", "Answer in British English", "--personal")
    repo.project.add("note", "Pears are ripe")
    assert "British English (personal)" in repo.run("hook", "session-start", stdin='{"session_id": "s"}').stdout
    repo.run("hook", "prompt", stdin='{"session_id": "s", "prompt": "British pears"}')
    assert not [path for path in repo.path.rglob("*") if path.is_file() and b"ritish" in path.read_bytes()]
    assert "British" in repo.run("list", "--personal").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="the plugin needs a POSIX shell")
def test_the_plugin(repo):
    def told(event="session-start", path=f"{Path(sys.executable).parent}{os.pathsep}/usr/bin{os.pathsep}/bin"):
        payload = {"session_id": "s", "last_assistant_message": "I fixed the export."}
        return repo.call(["/bin/sh", PLUGIN / "hooks/run.sh", event], json.dumps(payload), env={"PATH": path}).stdout

    assert "pipx install" in json.loads(told(path="/nowhere"))["systemMessage"]
    assert told() + told("stop") == ""
    repo.run("add", "pinned", "Answer in British English", "--personal")
    assert ("British" in told(), "record -" in told()) == (True, False)
    assert [path.name for path in repo.path.iterdir()] == [".git"]
    repo.project.add("pinned", "Never log emails")
    assert "Never log emails" in told()
    repo.run("install", "claude")
    assert told() == ""


def test_the_plugins_skill_is_the_installed_one():
    assert (PLUGIN / "skills/recorder/SKILL.md").read_text("utf-8") == guide("en", "skill") + "\n"
