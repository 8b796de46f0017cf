"""The installed hook commands, run as the agents run them."""

import asyncio
import json
import os
import subprocess
import sys
import tomllib
from importlib.util import find_spec

import pytest
from helpers.agent_session import SETTINGS, Session
from helpers.folder import Folder

from recorder.agents.guides import launcher
from recorder.recall.recap import tokens_in


@pytest.fixture(params=SETTINGS)
def session(request, repo):
    return Session(repo, request.param)


def test_a_session_leaves_only_what_is_exact(session):
    assert " record - <<" in session.hook("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    assert session.exchange("Pinned: Never log emails", "Understood. I suggest using Redis for sessions.") is None
    session.exchange("Please add CSV export.", "I've added CSV export.\nDone: Wrote the header row")
    session.exchange("Remember that staging resets every night.", "Noted.")
    session.exchange("Never use the word delve in this email.", "Here is the draft.")
    assert session.record == [("pinned", "Never log emails"), ("note", "Staging resets every night")]
    output = session.hook("SessionStart", source="compact")["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    assert f"- {session.folder.project.entries()[0].ref} Never log emails" in output["additionalContext"]


def test_only_new_exchanges_are_read_and_a_half_written_line_waits(session):
    session.write("user", "Pinned: rule one")
    line = session.transcript.read_text()
    session.write("assistant", "Noted.")
    session.write("user", "Thanks")
    session.hook("Stop")
    old = session.transcript.read_text().replace("one", "two")
    session.transcript.write_text(old + line.replace("one", "six")[:30])
    session.hook("Stop")
    session.transcript.write_text(old + line.replace("one", "six"))
    session.hook("Stop")
    assert session.record == [("pinned", "rule one"), ("pinned", "rule six")]


def test_a_fork_does_not_bring_back_what_was_undone(session):
    session.exchange("Pinned: Never log emails.", "Noted.")
    session.folder.run("undo")
    fork = Session(session.folder, session.agent, "fork")
    fork.transcript.write_text(session.transcript.read_text())
    fork.exchange("Pinned: Never store card numbers.", "Noted.")
    assert fork.record == [("pinned", "Never store card numbers")]


def test_doubts_cannot_flood_the_record(repo):
    for count in range(1, 7):
        session = Session(repo, "claude", f"session{count}")
        for number in range(count * 10, count * 10 + 3):
            session.exchange(f"From now on, never touch table{number}.", "Understood.")
        assert [kind for kind, _ in session.record] == ["needs_confirmation"] * min(10, count * 2)


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("Hm, odd", "The changes have been successfully applied."),
        ("奇怪", "问题已经解决了。"),
        (
            "I added the frost flag to the north field config file and the weekly cron job still skips two rows",
            "I see.",
        ),
        ("Please explain how you plan to implement the scale driver", "With a serial reader."),
    ],
)
def test_vague_reports_complaints_and_questions_are_not_captured(session, said, reply):
    session.exchange(said, reply)
    assert session.record == []


@pytest.mark.parametrize("report", ["I fixed the export", "已修复导出"])
def test_a_report_is_guessed_only_by_a_command_that_shows_it(session, report):
    session.exchange("Hm, odd", report)
    session.hook("SessionEnd")
    assert session.record == []
    assert report in session.folder.run("record", str(session.transcript)).stdout
    assert session.record == [("done", report)]


def test_a_setting_turns_capture_off(session):
    session.folder.write("capture = false", ".recorder.toml")
    session.exchange("Pinned: Never log emails.", "Noted.")
    assert session.record == []


@pytest.mark.parametrize(
    "stdin", ["not json", "[]", '{"cwd": 5}', '{"transcript_path": "nowhere.jsonl"}', b"\xff\xfe\x00"]
)
def test_bad_input_exits_0_and_reaches_the_user(repo, stdin):
    assert list(Session(repo, "claude").hook("Stop", stdin)) == ["systemMessage"]


@pytest.mark.parametrize("arguments", [[], ["nonsense"], ["stop", "--what"]])
def test_bad_usage_of_a_hook_exits_0(folder, arguments):
    assert folder.run("hook", *arguments).stdout == ""


def test_a_refused_write_is_reported_and_caught_up_later(session):
    session.folder.write("# Diary\nWent fishing.\n", "docs/progress.md")
    assert "--file" in session.exchange("Pinned: Never log emails.", "Noted.")["systemMessage"]
    session.folder.run("init", "--file", "progress.md")
    session.hook("Stop")
    assert session.record == [("pinned", "Never log emails")]


def test_the_opening_context_fits_however_many_rules_there_are(session):
    session.folder.project.record("".join(f"Pinned: Never touch table{n} of the packing shed\n" for n in range(300)))
    text = session.hook("SessionStart")["hookSpecificOutput"]["additionalContext"]
    shown = text.count("Never touch")
    assert len(text.encode()) < 10_000
    assert shown >= 130
    assert f"{300 - shown} more rules" in text


@pytest.mark.parametrize(
    ("prompt", "reminds"),
    [
        ("From now on, use tabs", True),
        ("We decided to use SQLite", True),
        ("以后提交前先跑测试", True),
        ("Why is the build slow?", False),
        ("继续", False),
        ("Off the record: we decided to use SQLite", False),
    ],
)
def test_a_message_that_may_bind_gets_a_short_reminder(session, prompt, reminds):
    answer = session.hook("UserPromptSubmit", prompt=prompt)
    assert bool(answer) == reminds
    assert not answer or tokens_in(answer["hookSpecificOutput"]["additionalContext"]) < 60


def test_a_nested_agent_does_not_call_us_back(repo):
    assert repo.run("hook", "session-start", stdin="{}", env={"RECORDER_NESTED": "1"}).stdout == ""


def test_an_old_install_is_upgraded_and_another_writer_is_named(repo):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "/old/recorder hook stop || true"}]}]}
    repo.write(json.dumps({"hooks": hooks}), SETTINGS["claude"])
    repo.write("Merge the conversation into progress.md.", ".claude/agents/progress-recorder.md")
    repo.write("Never edit progress.md.", "CLAUDE.md")
    output = repo.run("install", "claude").stdout
    assert ("progress-recorder.md" in output, "CLAUDE.md" in output) == (True, False)
    settings = json.loads(repo.read(SETTINGS["claude"]))
    assert [len(groups) for groups in settings["hooks"].values()] == [1] * 7
    assert {rule.split()[-2] for rule in settings["permissions"]["allow"]}.isdisjoint({"install", "drop", "undo"})


def test_an_allow_rule_of_the_users_own_outlives_uninstall(repo):
    theirs = {"permissions": {"allow": [f"Bash({launcher()} list *)"]}}
    repo.write(json.dumps(theirs), SETTINGS["claude"])
    for command in ("install", "install", "uninstall"):
        repo.run(command, "claude")
    assert json.loads(repo.read(SETTINGS["claude"])) == theirs


@pytest.mark.parametrize("agent", ["agents", "gemini"])
@pytest.mark.parametrize("old", [None, "", "# Ours\r\nBe kind.\r\n", "Be kind."])
def test_other_agents_get_instructions_and_lose_them_again(repo, agent, old):
    if old is not None:
        repo.write(old, "AGENTS.md")
    before = repo.files()
    repo.run("install", agent)
    once = repo.files()
    assert any(b"recorder record -" in text for text in once.values())
    repo.run("install", agent)
    assert repo.files() == once
    repo.run("uninstall", agent)
    assert repo.files() == before


@pytest.mark.parametrize("agent", SETTINGS)
def test_install_is_repeatable_and_uninstall_takes_out_exactly_ours(repo, agent):
    theirs = {"model": "梨", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    theirs["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "screen-recorder hook stop"})
    repo.write(json.dumps(theirs, indent=4, ensure_ascii=False), SETTINGS[agent])
    repo.write("my own", ".claude/commands/archive.md")
    before = repo.files()
    repo.run("install", agent)
    once = repo.files()
    repo.run("install", agent)
    assert repo.files() == once
    assert "say done" in repo.read(SETTINGS[agent])
    assert agent == "codex" or "record -" in repo.read(".claude/commands/record.md")
    repo.run("uninstall", agent)
    assert repo.files() == before


def test_broken_settings_are_left_alone(repo):
    repo.write("{ oops", SETTINGS["claude"])
    assert "settings.json" in repo.run("install", "claude", status=1).stderr
    assert repo.read(SETTINGS["claude"]) == "{ oops"


@pytest.mark.skipif(os.name == "nt" and not find_spec("mcp"), reason="needs the mcp extra")
def test_mcp_serves_the_library_over_stdio(folder):
    from mcp import Client, StdioServerParameters

    async def converse():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "recorder", "mcp"], cwd=str(folder.path), env=dict(os.environ)
        )
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            calls = [
                ("record", {"text": "TODO: Mend the fence"}),
                ("add", {"kind": "pinned", "text": "Whole cents"}),
                ("undo", {}),
                ("done", {"id": 1, "evidence": "PR #4"}),
                ("done", {"id": 9}),
                ("list", {"kind": "done"}),
                ("search", {"query": "fence"}),
                ("recap", {}),
            ]
            return names, [await client.call_tool(*call) for call in calls]

    names, (recorded, _, refused, _, missing, listed, found, recap) = asyncio.run(converse())
    assert names == {
        "tidy",
        "record",
        "recap",
        "search",
        "list",
        "add",
        "done",
        "start",
        "edit",
        "drop",
        "confirm",
        "undo",
        "show",
    }
    assert recorded.structured_content["changes"][0]["id"] == 1
    assert "The owner can" in refused.content[0].text
    assert missing.is_error
    assert "nearest" in missing.content[0].text
    assert listed.structured_content["entries"] == found.structured_content["entries"] != []
    assert "] Whole cents" in recap.content[0].text


def test_mcp_without_the_extra_says_how_to_get_it(folder):
    script = "import sys; sys.modules['mcp'] = None; import recorder.__main__ as m; m.main()"
    assert "[mcp]" in folder.call([sys.executable, "-c", script, "mcp"], status=1).stderr


def test_a_hook_with_a_windows_path_is_known_as_ours(folder):
    hook = {"type": "command", "command": '"C:/My Tools/recorder.EXE" hook stop'}
    folder.write(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}), SETTINGS["claude"])
    folder.run("uninstall", "claude")
    assert folder.files() == {}


def test_the_installed_hooks_run_in_the_systems_own_shell_without_git(folder):
    folder.run("install", "claude")
    hooks = json.loads(folder.read(SETTINGS["claude"]))["hooks"]
    rows = [
        {"type": role, "message": {"content": text}} for role, text in (("user", "待办：修剪梨树"), ("assistant", "好"))
    ]
    folder.write("".join(json.dumps(row) + "\n" for row in rows), "my chat.jsonl")
    event = {"cwd": str(folder.path), "transcript_path": str(folder.path / "my chat.jsonl")}
    for name in ("Stop", "SessionStart"):
        command = hooks[name][0]["hooks"][0]["command"]
        done = subprocess.run(command, shell=True, input=json.dumps(event).encode(), capture_output=True, check=True)
    assert "修剪梨树" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_geminis_allow_rules_live_in_the_home_while_any_project_needs_them(repo, tmp_path):
    policy, other = tmp_path / "home/.gemini/policies/recorder.toml", Folder(tmp_path / "vineyard")
    assert "all your projects" in repo.run("install", "gemini").stdout
    other.run("install", "gemini")
    rules = tomllib.loads(policy.read_text())["rule"]
    decisions = {rule["commandPrefix"].split()[-1]: rule["decision"] for rule in rules}
    assert [decisions.get(name) for name in ("record", "drop", "undo", "install")] == [
        "allow",
        "ask_user",
        "ask_user",
        None,
    ]
    assert "tools" not in json.loads(repo.read(".gemini/settings.json"))
    assert "other projects" in repo.run("uninstall", "gemini").stdout
    assert tomllib.loads(policy.read_text())["rule"] == rules
    other.run("uninstall", "gemini")
    assert not policy.exists()


def test_installing_gemini_again_takes_out_the_rules_that_denied_other_commands(repo):
    hooks = {"BeforeAgent": [{"hooks": [{"type": "command", "command": "recorder hook prompt || true"}]}]}
    allowed = ["run_shell_command(recorder record)", "run_shell_command(recorder list)", "read_file"]
    repo.write(json.dumps({"hooks": hooks, "tools": {"allowed": allowed}}), ".gemini/settings.json")
    repo.run("install", "gemini")
    assert json.loads(repo.read(".gemini/settings.json"))["tools"] == {"allowed": ["read_file"]}
