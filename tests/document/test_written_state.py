"""Identity and state stand in the file, so no rewording or formatter changes them."""

import json
import os
import re
import shutil
import sys

import pytest
from helpers.samples import FIXTURES


def ref_of(project, words):
    return next(item.ref for item in project.entries() if item.text == words)


def in_force(project):
    return [item.text for item in project.entries() if item.kind in ("pinned", "decision") and not item.superseded]


def test_what_has_ended_says_so_and_stays_ended(folder, today):
    project = folder.project
    project.record("Decision: Use CSV")
    first = ref_of(project, "Use CSV")
    project.record(f"Decision: Use XML (Replaces: {first})")
    second = ref_of(project, "Use XML")
    assert f"Use CSV (Ref: {first})\n  - Ended: 2026-03-02, By: {second}\n" in folder.read()
    project.record(f"Decision: Use JSON (Replaces: {second})")
    project.drop(second, reason="it never held")
    assert in_force(project) == ["Use JSON"]
    project.record(f"Reopened: {first} the bank wants it")
    assert in_force(project) == ["Use CSV", "Use JSON"]
    assert "  - Reopened: 2026-03-02, Reason: the bank wants it\n" in folder.read()


def test_the_note_on_an_overturned_decision_may_go(folder):
    folder.project.record("Decision: Use SQLite for storage\nWe decided to use Postgres instead of SQLite.")
    folder.project.drop(folder.project.entries("note")[0].ref, reason="noise")
    assert in_force(folder.project) == ["We decided to use Postgres instead of SQLite"]


def test_a_decision_in_a_table_ends_in_its_row(repo):
    repo.write("## Decisions\n| Date | Decision | Reason |\n|---|---|---|\n| 2026-01-05 | Use CSV | simple |\n")
    repo.commit()
    ref = ref_of(repo.project, "Use CSV")
    repo.project.record(f"Cancelled: {ref} breaks on <br> | tags")
    (decision,) = repo.project.entries()
    assert (decision.ref, decision.fields, decision.why) == (ref, {"reason": "simple"}, "breaks on <br> | tags")
    repo.run("check")


def test_a_line_below_a_sub_line_ends_nothing(folder):
    folder.write("## Decisions\n- 2026-03-01: Use Vendor X\n  - Pilot project\n    - Ended: 2026-02-20\n")
    assert in_force(folder.project) == ["Use Vendor X"]


def test_no_ref_is_given_twice(folder, today):
    refs = []
    for _ in range(3):
        refs.append(folder.project.add("note", "The well is dry").changes[0].ref)
        folder.project.drop(refs[-1], reason="it rained")
    assert len(set(refs)) == 3


@pytest.mark.parametrize("line", ["- 2026-01-05: The well is deep\n", ""])
def test_rewording_and_refiling_keep_the_ref(folder, line):
    folder.write(f"## Notes\n{line}")
    folder.project.record("Note: The well is deep")
    ref = ref_of(folder.project, "The well is deep")
    folder.project.edit(ref, text="The well may run dry")
    folder.project.edit(ref, kind="risk")
    assert [(item.ref, item.kind) for item in folder.project.entries()] == [(ref, "risk")]
    assert len(json.loads(folder.run("show", ref, "--json").stdout)["history"]) == 2


def test_a_dropped_note_can_be_brought_back(folder):
    ref = folder.project.add("note", "The well is dry").changes[0].ref
    folder.project.record(f"Cancelled: {ref} it rained")
    folder.project.record(f"Reopened: {ref} not enough")
    assert [item.ref for item in folder.project.entries()] == [ref]


def test_two_lines_that_share_a_ref_are_parted(repo):
    repo.write("## Pinned\n- Never prune in frost\n- Never prune, in frost!\n")
    repo.commit()
    assert "duplicate-ref" in repo.run("check", "--json").stdout
    repo.run("check", "--fix")
    assert len({item.ref for item in repo.project.entries()}) == 2
    assert "duplicate-ref" not in repo.run("check", "--json").stdout


def test_a_finished_task_keeps_what_it_had(folder, today):
    folder.project.record("TODO: Buy paint\nTODO: [P0] Paint the gate (After: #1)")
    today(5)
    folder.project.record("Done: #2")
    assert "- 2026-03-05: [#2] Paint the gate (Priority: P0, After: #1, Added: 2026-03-02)" in folder.read()
    folder.project.archive(keep=0)
    folder.project.record("Reopened: #2 it peeled")
    assert "- [P0][OPEN][#2] Paint the gate (After: #1, Added: 2026-03-02)" in folder.read()


def test_a_typed_line_acts_on_the_entry_as_it_now_stands(folder):
    folder.project.record("TODO: Mend the fence")
    for line in (
        "Blocked: #1 no wire",
        "Unblocked: #1",
        "Blocked: #1 no wire",
        "Unblocked: #1",
        "Done: #1",
        "Reopened: #1 why",
        "Done: #1",
    ):
        assert json.loads(folder.run("record", "--json", stdin=line).stdout)["changes"], line


@pytest.mark.parametrize("label", ["Decision", "TODO"])
def test_two_spellings_of_a_name_are_two_statements(folder, label):
    folder.project.record(f"{label}: Name the column userId")
    assert folder.project.record(f"{label}: Name the column user_id").changes[0].action == "added"


def test_a_task_recurs_with_a_new_due_date(folder, today):
    folder.project.record("TODO: Renew the licence (Due: 2026-03-06)\nTODO: Pay the pickers (Due: Friday)")
    folder.project.done([1, 2])
    today(9)
    for _ in range(2):
        folder.project.record("TODO: Renew the licence (Due: 2026-09-06)\nTODO: Pay the pickers (Due: Friday)")
    assert [(task.id, task.fields["due"]) for task in folder.project.entries("tasks")] == [(3, "2026-09-06")]


def test_a_dropped_task_does_not_free_what_came_after_it(folder):
    project = folder.project
    project.record("TODO: Take a backup\nTODO: Delete the old tables (After: #1)")
    assert "Unblocked: #2" in project.drop(1, reason="no disk").warnings[0]
    assert project.entries(ready=True) == []
    project.record("Unblocked: #2 they are empty")
    assert [task.id for task in project.entries(ready=True)] == [2]


@pytest.mark.parametrize("is_archived", [False, True])
def test_forgotten_words_leave_everything_that_is_kept(repo, is_archived):
    ref = repo.project.add("note", "Quentin is in hospital").changes[0].ref
    repo.project.edit(ref, text="Quentin had surgery", note="ward Xenon")
    repo.project.archive(keep=0 if is_archived else 9)
    repo.run("search", "Quentin")
    repo.commit()
    repo.run("drop", ref, "--forget")
    kept = [path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts]
    assert [path.name for path in kept if re.search(b"(?i)quentin|xenon", path.read_bytes())] == []
    repo.run("check")
    assert repo.project.record("Note: Quentin is in hospital").changes == []


def test_a_wrapped_line_is_one_entry(folder):
    folder.write("## Pinned\n- Delete the readings of a closed greenhouse,\n")
    ref = folder.project.entries()[0].ref
    folder.write(folder.read() + "  but never those under audit\n")
    (rule,) = folder.project.entries()
    assert (rule.ref, rule.text) == (ref, "Delete the readings of a closed greenhouse, but never those under audit")


def test_a_date_after_the_id_is_read(folder):
    folder.write("## Done\n- [x] #012 [2026-03-04] Mend the fence\n- [x] #011 [2026-01-04] Buy wire\n")
    folder.project.archive(keep=1)
    assert [(task.text, task.date) for task in folder.project.entries()] == [("Mend the fence", "2026-03-04")]


def test_a_diarys_days_keep_their_work(folder):
    diary = "".join(f"## 2025-02-0{day}\n### Done\n- [#{day}] Picked row {day}\n- Swept\n\n" for day in (1, 2, 3))
    folder.write(diary)
    folder.project.archive(keep=0)
    assert folder.read() == diary


RECORD = """\
Pinned: Never edit src/*.ts or lib/*.js by hand, nor pkg/__init__.py, since the generator overwrites them (Scope: src/*.ts, lib/*.js)
Decision: Keep all prices in whole cents & never in floats, because [1] rounding went wrong for <3 customers
Pinned: 关闭的温室的读数可以删除，但是正在审计的读数绝对不能删除，除非负责人 Ana 书面同意 and signs it
TODO: [P0] Rename snake_case_names in the importer (Context: pkg/__init__.py, Owner: Ana)
  - [ ] find them all
Done: Shipped the export of orders to the warehouse, with streaming for large files (evidence: PR #4)
Done: Wrote the manual
Note: The well is deep
"""
FORMATTERS = {
    "mdformat": [sys.executable, "-m", "mdformat"],
    "mdformat, wrapping": [sys.executable, "-m", "mdformat", "--wrap", "40"],
    "prettier": [os.environ.get("PRETTIER", ""), "--write"],
    "prettier, wrapping": [os.environ.get("PRETTIER", ""), "--write", "--prose-wrap=always", "--print-width=40"],
}


@pytest.mark.parametrize("name", FORMATTERS)
def test_a_formatter_changes_nothing_that_is_read(repo, name):
    def read():
        names = ("kind", "ref", "text", "date", "priority", "fields", "superseded", "why")
        return [{name: vars(item)[name] for name in names} for item in repo.project.entries()]

    if not FORMATTERS[name][0]:
        pytest.skip("set PRETTIER to its command")
    repo.project.record(RECORD)
    repo.project.record(
        f"Cancelled: {repo.project.entries('decision')[0].ref} the auditors have changed their minds again"
    )
    repo.project.drop(repo.project.entries("note")[0].ref, reason="it was filled in last spring, by the neighbours")
    repo.project.archive(keep=1)
    repo.commit()
    before = read()
    assert before[0]["fields"]["scope"] == "src/*.ts, lib/*.js"
    repo.call([*FORMATTERS[name], "progress.md", "progress.archive.md"])
    assert read() == before
    assert json.loads(repo.run("check", "--json").stdout)["findings"] == []
    assert repo.project.record(RECORD).changes == []
    assert repo.project.done("1.1").changes
    assert repo.project.add("todo", "Mend the fence").changes[0].id == 4


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_first_write_stores_the_migration_and_only_adds_lines(repo, language):
    shutil.copytree(FIXTURES / "formats" / "3" / language, repo.path, dirs_exist_ok=True)
    repo.run("install", "git")
    repo.git("add", "-A")
    repo.git("commit", "-m", "old", "--no-verify")
    old, entries = repo.read(), repo.project.entries()
    assert repo.read() == old
    assert len(repo.project.add("note", "Rain").warnings) == 1
    assert repo.project.add("note", "Sun").warnings == []
    assert {line for line in old.splitlines() if line.startswith(("-", " "))} <= set(repo.read().splitlines())
    assert repo.read().count("- Ended") == sum(bool(item.superseded) for item in entries) > 0
    assert {(item.ref, item.superseded) for item in entries} < {
        (item.ref, item.superseded) for item in repo.project.entries()
    }
    repo.commit()


def test_a_file_that_has_grown_does_not_act_again_with_its_old_lines(folder):
    folder.project.add("todo", "Add CSV export")
    folder.write("Done: #1\n", "delta.txt")
    folder.run("record", "delta.txt")
    folder.project.edit(1, state="open")
    folder.write("Done: #1\nNote: Figs split\n", "delta.txt")
    folder.run("record", "delta.txt")
    assert [entry.kind for entry in folder.project.entries()] == ["todo", "note"]
