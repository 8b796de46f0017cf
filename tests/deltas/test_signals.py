"""Dialogs, plans and who really spoke, in the shapes that the clients write."""

import json

import pytest
from helpers.transcripts import CASES, PINNED, RULE, lines, reply, tool, user


def stop(folder, log, event="stop", **options):
    payload = {"cwd": str(folder.path), "transcript_path": str(log)}
    return folder.run("hook", event, stdin=json.dumps(payload), **options).stdout


def kept(folder):
    return [(item.kind, item.text) for item in folder.project.entries()]


@pytest.mark.parametrize("name", CASES)
def test_at_once(folder, name):
    folder.project.record(lines(*CASES[name][0]))
    assert kept(folder) == CASES[name][1]


@pytest.mark.parametrize("name", ["answer", "task list", "codex answer", "codex exec"])
def test_record_by_record(folder, tmp_path, name):
    records, expected = CASES[name]
    for end in range(1, len(records) + 1):
        (tmp_path / "log").write_text(lines(*records[:end]))
        assert stop(folder, tmp_path / "log") == ""
    assert kept(folder) == expected


def test_a_commit_is_evidence(folder):
    commit = tool("Bash", {"command": "git commit -m x"}, {"gitOperation": {"commit": {"sha": "abc1234"}}})
    folder.project.record(
        lines(user("Add CSV export"), reply("I added CSV export."), user("Commit it"), *commit, reply("Done."))
    )
    assert [(one.kind, one.fields["evidence"]) for one in folder.project.entries()] == [("done", "commit abc1234")]


def test_status_lines_of_an_export_are_no_reports(folder):
    text = '❯ Hm\n\n⏺ Background command "Build the importer" completed (exit code 0)\n\n⏺ Updated plan\n'
    assert folder.project.record(text).statements == []


@pytest.mark.parametrize("how", ["setting", "environment"])
def test_what_was_said_while_capture_was_off_stays_out(folder, tmp_path, how):
    log = tmp_path / "log"
    folder.write("capture = false" * (how == "setting"), ".recorder.toml")
    log.write_text(lines(user("Decision: Use Rust")))
    stop(folder, log, env={"RECORDER_CAPTURE": "0"} if how == "environment" else {})
    folder.write("", ".recorder.toml")
    log.write_text(log.read_text() + lines(reply("Done: Noted Rust"), user(f"Pinned: {RULE}")))
    stop(folder, log, "session-end")
    assert kept(folder) == PINNED
    assert not any(b"Rust" in path.read_bytes() for path in folder.path.rglob("*") if path.is_file())


def test_an_unknown_transcript_gives_one_notice(folder, tmp_path):
    line = lines({"role": "user", "message": {"content": [{"type": "text", "text": RULE}]}})
    notices = []
    for count in (1, 2):
        (tmp_path / "log").write_text(line * count)
        notices.append("no known shape" in stop(folder, tmp_path / "log"))
    assert notices == [True, False]
