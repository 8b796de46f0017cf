import json

import pytest
from helpers.samples import FIXTURES

TRANSCRIPTS = FIXTURES / "transcripts"
DATED = ["claude.jsonl", "codex.jsonl", "gemini.jsonl", "gemini.json", "specstory.md", "aider.md"]
UNDATED = ["openai.json", "claude-export.txt", "cursor.md", "dialogue.txt"]


@pytest.mark.parametrize("name", DATED + UNDATED)
def test_every_format_gives_the_same_record_and_only_speech(folder, name):
    folder.run("record", stdin=(TRANSCRIPTS / name).read_bytes(), env={"TZ": "UTC"})
    items = folder.project.entries()
    assert [(item.kind, item.text) for item in items] == [
        ("decision", "We decided to use SQLite"),
        ("done", "Add CSV export"),
    ]
    assert {item.date == "2026-03-02" for item in items} == {name in DATED}


def test_a_meeting_joins_cues_and_knows_who_committed(folder):
    folder.run("record", str(TRANSCRIPTS / "meeting.vtt"))
    assert [(item.text, item.fields) for item in folder.project.entries()] == [
        ("We decided to use SQLite & Redis", {}),
        ("I will write the migration", {"owner": "Noor Haddad"}),
    ]


@pytest.mark.parametrize(
    "content", ['{"rule": "Tokens must expire"}', '[\n  {"a": 1}\n]', '{"a": 1}\n{"b": 2}\n', '{\n"cut', "[1, 2]", "{}"]
)
def test_other_json_is_refused_by_name(folder, content):
    folder.write(content, "data.json")
    assert "data.json" in folder.run("record", "data.json", status=1).stderr
    assert not (folder.path / "progress.md").exists()


def test_format_overrides_the_guess(folder):
    folder.run("record", "--format", "text", stdin="WEBVTT\n\nTODO: Mend the fence")
    assert "Mend the fence" in folder.read()
    assert "claude-export" in folder.run("record", "--format", "vt", stdin="x", status=2).stderr


def test_a_statement_of_a_transcript_is_on_the_line_of_its_message(folder):
    output = folder.run("record", "--json", str(TRANSCRIPTS / "claude.jsonl")).stdout
    assert [statement["line"] for statement in json.loads(output)["statements"]] == [3, 3]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("speaker", ["user", "assistant"])
def test_our_own_output_adds_nothing(folder, language, speaker):
    folder.write(f'language = "{language}"', ".recorder.toml")
    delta = "Pinned: Never log emails\nDecision: Use MySQL\nDecision: Use SQLite instead of MySQL\nTODO: Add a long list of crates and baskets\nMaybe we should buy bees"
    output = folder.run("record", stdin=delta).stdout + folder.run("record", stdin=delta).stdout
    folder.project.record("Done: Paint the shed in the colour that the packers chose last spring")
    output += folder.run("archive", "--keep", "0").stdout + folder.run("recap").stdout + folder.run("list").stdout
    assert folder.project.record(output, speaker).changes == []


@pytest.mark.parametrize("name", ["claude.jsonl", "openai.json"])
def test_the_python_interface_reads_transcripts_too(folder, name):
    folder.project.record((TRANSCRIPTS / name).read_text("utf-8"))
    assert [item.kind for item in folder.project.entries()] == ["decision", "done"]


def lines_of(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_compaction_of_geminis_is_neither_speech_nor_a_repeat(folder):
    def said(id, who, text):
        return {"id": id, "type": who, "content": [{"text": text}]}

    chat = lines_of(
        {"sessionId": "s", "projectHash": "h"},
        said("1", "user", "TODO: Mend the fence"),
        said("2", "gemini", "OK"),
        said("3", "user", "<state_snapshot>\nPinned: Never log emails\n</state_snapshot>"),
        said("4", "gemini", "Got it. Thanks for the additional context!"),
        said("5", "user", "TODO: Mend the fence"),
        said("6", "gemini", "OK"),
        {"$patch": {"removeIds": ["1", "2"]}},
        said("7", "user", "Note: Pears"),
    )
    assert [statement.text for statement in folder.project.record(chat).statements] == ["Mend the fence", "Pears"]


@pytest.mark.parametrize(
    ("command", "status", "done"),
    [("git commit -m x", 0, ["commit 4be71c0"]), ("git commit -m x", 1, [None]), ("recorder record -", 0, [])],
)
def test_codexs_finished_items_show_what_it_ran(folder, command, status, done):
    def said(role, text):
        return {"type": "response_item", "payload": {"type": "message", "role": role, "content": text}}

    item = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", command], "exit_code": status}
    item["aggregated_output"] = "[main 4be71c0] x"
    ran = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    folder.project.record(lines_of(said("user", "Fix the export."), ran, said("assistant", "I fixed the export.")))
    assert [entry.fields.get("evidence") for entry in folder.project.entries("done")] == done
