"""Progress files as people really keep them."""

import json
import shutil

import pytest
from helpers.samples import FIXTURES

from recorder import RecorderError
from recorder.document.archive import Archive, without_stamp
from recorder.document.names import is_placeholder
from recorder.document.placement import newest_first
from recorder.document.progress import STAMP, Progress

EXPECTED = json.loads((FIXTURES / "dialects" / "expected.json").read_text("utf-8"))
OURS = [name for name in EXPECTED if not EXPECTED[name]["foreign"]]
DELTA = "Pinned: zz rule\nDecision: zz choice\nTODO: zz task\nDoing: yy work\nDone: xx job\nRisk: zz danger\nAssumption: zz premise\nNote: zz remark"


def load(folder, name):
    shutil.copytree(FIXTURES / "dialects" / name, folder.path, dirs_exist_ok=True)
    return folder.read(), folder.read("progress.archive.md") if (folder.path / "progress.archive.md").exists() else ""


def in_section(progress, name):
    return [entry for entry in progress.entries if entry.section == name]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_is_read_to_the_expected_counts(folder, name):
    text, archive = load(folder, name)
    progress = Progress(text)
    orders = {True: "newest-first", False: "oldest-first", None: None}
    assert str(progress) == text
    assert {
        "highest_id": max([progress.last_id, *Archive(archive).ids]) or None,
        "open_tasks": sum(entry.kind in ("todo", "doing") for entry in progress.entries),
        **{section: len(in_section(progress, section)) for section in ("pinned", "decisions", "done", "notes")},
        **{f"{section}_order": orders[newest_first(in_section(progress, section))] for section in ("notes", "done")},
        "foreign": progress.is_foreign,
        "shows": EXPECTED[name]["shows"],
    } == EXPECTED[name]


@pytest.mark.parametrize("name", OURS)
def test_recording_only_adds_lines_and_takes_fresh_ids(folder, name):
    text, _ = load(folder, name)
    result = folder.project.record(DELTA)
    first = (EXPECTED[name]["highest_id"] or 0) + 1
    assert result.warnings == []
    assert [change.id for change in result.changes if change.id] == [first, first + 1, first + 2]
    new = {(entry.kind, entry.text) for entry in Progress(folder.read()).entries}
    assert new == {(one.kind, one.text) for one in (*result.statements, *Progress(text).entries)}
    remaining = iter(folder.read().split("\n"))
    for line in text.split("\n")[:-1]:
        assert STAMP.match(line) or is_placeholder(line) or line in remaining
    assert folder.read().count("\r\n") in (0, folder.read().count("\n"))
    assert folder.project.record(DELTA).changes == []


@pytest.mark.parametrize("name", OURS)
def test_every_open_task_can_be_started_and_finished(folder, name):
    text, _ = load(folder, name)
    tasks = [entry for entry in Progress(text).entries if entry.kind in ("todo", "doing")]
    for label in ("Doing", "Done"):
        folder.project.record("\n".join(f"{label}: {task.text}" for task in tasks))
    after = Progress(folder.read())
    assert [entry for entry in after.entries if entry.kind in ("todo", "doing")] == []
    assert len(after.entries) == len(Progress(text).entries)
    assert {task.id for task in tasks} - {None} <= {entry.id for entry in in_section(after, "done")}


@pytest.mark.parametrize("name", OURS)
def test_archiving_moves_the_oldest_whole_and_only_appends(folder, name):
    text, archive = load(folder, name)
    folder.project.archive(keep=1)
    new_archive = folder.read("progress.archive.md")
    assert without_stamp(new_archive).startswith(without_stamp(archive))
    for section in ("notes", "done"):
        old, kept = in_section(Progress(text), section), in_section(Progress(folder.read()), section)
        diary = [one.text for one in old if one.is_in_diary]
        assert [one.text for one in kept if one.is_in_diary] == diary
        old, kept = ([one for one in entries if not one.is_in_diary] for entries in (old, kept))
        assert len(kept) == min(1, len(old))
        assert all(not one.date or one.date == max(entry.date for entry in old) for one in kept)
        for entry in old:
            assert ("".join(entry.lines).rstrip() in new_archive) != (entry.text in [one.text for one in kept])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tables", "| T012 | pending | zz task | 2026-03-02 |\n"),
        ("emoji-checkboxes", "- [ ] [P1][OPEN][#9] zz task"),
        ("emoji-checkboxes", "### Assumptions\n- 每个谱架上都有一台平板\n- Assumption：zz premise"),
        ("emoji-checkboxes", "## 💡 Notes\n* [2026-03-02] zz remark（Ref：n-"),
        ("chinese-headings", "\n4. [P1][OPEN][#1] zz task"),
        ("chinese-headings", "### 2026-03-02\n- 2026-03-02: [#3] xx job\n"),
        ("heading-blocks", "\n\n### ID-007: zz task\n**Status**: Pending\n"),
        ("indented-placeholders", "    ## In Progress\n    - [P1][DOING][#23] yy work"),
        ("spaced-tags", "- [P1] [OPEN] [#15] zz task"),
        ("traditional-index-first", "## TODO (還沒做的)\n- [P1][OPEN][#10] zz task"),
    ],
)
def test_a_new_entry_fits_its_neighbours(folder, today, name, expected):
    load(folder, name)
    folder.project.record(DELTA)
    assert expected in folder.read()


def test_old_faults_are_warned_about_and_do_not_stop_recording(folder):
    folder.write("## TODO\n- [P1][OPEN][#1] one\n- [P1][OPEN][#1] two\n-[P1][OPEN] broken\n```\n")
    warnings = folder.run("record", stdin="TODO: Mend the fence").stderr
    assert all(f"progress.md:{line}:" in warnings for line in (3, 4, 5))
    assert "[#2] Mend the fence" in folder.read()


@pytest.mark.parametrize("text", ["", "\n\n", "# Orchard log", "\ufeff# Orchard log\r\n"])
def test_a_blank_file_is_filled_in(folder, text):
    folder.write(text)
    folder.project.record("Note: rain again")
    assert Progress(folder.read()).missing_sections == []
    assert folder.read().startswith(text.strip() or "# Project: orchard")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"## TODO\n<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> other\n", "progress.md:2.*conflict"),
        ("## TODO\n- 修篱笆\n".encode("gbk"), "not UTF-8"),
        ("## TODO\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_file_that_is_not_safe_to_edit_is_refused(folder, content, advice):
    folder.write(content)
    with pytest.raises(RecorderError, match=advice):
        folder.project.record("Note: rain again")
    assert (folder.path / "progress.md").read_bytes() == content


def test_init_adds_missing_sections_in_template_order(folder):
    folder.write("# Diary\nWent fishing.\n\n## Done\n- caught one\n")
    folder.run("init")
    headings = [line[3:] for line in folder.read().splitlines() if line.startswith("## ")]
    assert headings == [
        "Pinned",
        "Decisions",
        "TODO",
        "In Progress",
        "Done",
        "Risks & Assumptions",
        "Notes",
        "Context Index",
    ]
    assert "Nothing changed" in folder.run("init").stdout
