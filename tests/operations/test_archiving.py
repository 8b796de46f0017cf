import json
import re


def notes(start, stop):
    return "".join(f"Note: observation {number}\n" for number in range(start, stop))


def without_refs(text):
    return re.sub(r" \(Ref: n-\w{7}\)", "", text)


def test_recording_archives_only_above_the_threshold_and_keeps_the_newest(folder):
    done = "".join(f"Done: job{number}\n" for number in range(55))
    assert folder.project.record(notes(0, 45) + done).archived == {"notes": 0, "done": 0}
    assert folder.project.record(notes(45, 53)).archived == {"notes": 3, "done": 5}
    archive = without_refs(folder.read("progress.archive.md"))
    assert [line.split()[-1] for line in archive.splitlines() if line.startswith("- ")] == [
        *"012",
        *(f"job{number}" for number in (4, 3, 2, 1, 0)),
    ]


def test_with_nothing_to_move_nothing_is_written(folder):
    assert "Nothing to archive" in folder.run("archive").stdout
    assert folder.files() == {}
    folder.project.record(notes(0, 60))
    before = folder.files()
    folder.run("archive", "--if-needed")
    assert folder.files() == before


def test_batches_continue_on_one_day_and_get_a_dated_heading_on_the_next(folder, today):
    for day, start in ((2, 0), (2, 1), (3, 2), (3, 3)):
        today(day)
        folder.project.record(notes(start, start + 1))
        folder.project.archive(keep=0)
    assert without_refs(folder.read("progress.archive.md")) == (
        "# Project Archive: orchard\n_Last updated: 2026-03-03_\n\n"
        "## Archived Notes\n- 2026-03-02: observation 0\n- 2026-03-02: observation 1\n\n"
        "## Archived Notes — 2026-03-03\n- 2026-03-03: observation 2\n- 2026-03-03: observation 3\n"
    )
    assert folder.read().count("- Archive: ./progress.archive.md") == 1


def test_only_notes_and_done_leave_and_unresolved_ones_are_counted(folder):
    folder.project.record("约束：金额用整数\n决策：用 SQLite\n待办：修篱笆\n风险：霜冻\n建议卖掉旧榨汁机")
    output = folder.run("archive", "--keep", "0").stdout
    assert "🗄️ 快照归档完成！" in output
    assert "1 条 Needs-Confirmation" in output
    assert all(text in folder.read() for text in ("金额用整数", "用 SQLite", "修篱笆", "霜冻"))


def test_an_old_entry_is_recognised_in_a_large_archive(folder):
    folder.project.record("Done: Paint the shed\n  - twice\nNote: 梨，容易碰伤\n" + notes(0, 1500))
    folder.project.archive(keep=0)
    replay = json.loads(folder.run("record", "--json", stdin="Done: paint the SHED!\nNote: 梨,容易碰伤").stdout)
    assert replay["changes"] == []
    assert [one["why"] for one in replay["skipped"]] == ["already in the archive"] * 2


def test_identical_lines_are_separate_entries(folder):
    folder.write("## Notes\n- 2026-01-01: rain\n- 2026-01-01: rain\n- 2026-01-02: sun\n")
    folder.project.archive(keep=2)
    folder.project.record("TODO: Mend the fence")
    assert (folder.read() + folder.read("progress.archive.md")).count("rain") == 2
