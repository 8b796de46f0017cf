"""The life of an entry: each change said in one line of a delta, or by one command."""

import json
import re

import pytest
from helpers.folder import Folder
from helpers.terminal import on_terminal

from recorder import RecorderError

START = """TODO: Add CSV export
  - write the header
  - stream the rows
TODO: Add PDF export
Risk: Large imports may cause timeouts
Pinned: Never log emails
Decision: Use JSON"""


@pytest.fixture
def project(repo, today):
    repo.project.record(START)
    repo.commit()
    today(5)
    return repo.project


def item(project, words):
    return next(one for one in project.entries() if words in one.text)


def state(project):
    return [(one.kind, one.id, one.text, one.fields, one.details, one.superseded) for one in project.entries()]


def holds_up(repo, delta):
    """The checks pass, a replay changes nothing, and undo restores the commit."""
    repo.run("check")
    before = repo.files()
    assert repo.project.record(delta).changes == []
    assert repo.files() == before
    repo.project.undo()
    assert repo.git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize(
    ("delta", "call", "line"),
    [
        (
            "Doing: #2 fonts first",
            lambda p: p.start(2, note="fonts first"),
            "[DOING][#2] Add PDF export (Added: 2026-03-02)\n  - 2026-03-05: fonts first\n",
        ),
        (
            "Done: #2 no migration is needed",
            lambda p: p.done(2, note="no migration is needed"),
            "- 2026-03-05: [#2] Add PDF export (Added: 2026-03-02)\n  - 2026-03-05: no migration is needed\n",
        ),
        (
            "完成：#2，不需要迁移",
            lambda p: p.done("#2", note="不需要迁移"),
            "[#2] Add PDF export (Added: 2026-03-02)\n  - 2026-03-05: 不需要迁移\n",
        ),
        (
            "Note: #2 ask @bo by Friday",
            lambda p: p.edit(2, note="ask @bo by Friday"),
            "[OPEN][#2] Add PDF export (Added: 2026-03-02)\n  - 2026-03-05: ask @bo by Friday\n",
        ),
        ("Done: #1.2", lambda p: p.done("1.2"), "  - [ ] write the header\n  - [x] stream the rows\n"),
        (
            "Blocked: #2 no licence yet",
            lambda p: p.edit(2, waiting="no licence yet"),
            "(Waiting: no licence yet, Added",
        ),
        ("阻塞：#2 等待 #1", lambda p: p.edit(2, after=1), "(After: #1, Added"),
        (
            "TODO: Mail it (After: #1, #2)",
            lambda p: p.add("todo", "Mail it", after="1,2"),
            "Mail it (After: #1, #2, Added",
        ),
        ("Question: Who pays?", lambda p: p.add("question", "Who pays?"), "- Needs-Confirmation: Who pays? (Added"),
        (
            "Tried: polling; too slow",
            lambda p: p.add("note", "Tried: polling; too slow"),
            "- 2026-03-05: Tried: polling; too slow (Ref: n-",
        ),
        (
            "Cancelled: #2 nobody prints",
            lambda p: p.drop(2, reason="nobody prints"),
            "Dropped on 2026-03-05 (Reason: nobody prints, Kind: TODO)",
        ),
        ("取消：#2", lambda p: p.drop(2, reason="cancelled"), "(Reason: cancelled, Kind: TODO)"),
        (
            "Cancelled: PDF export, nobody prints",
            lambda p: p.drop(2, reason="nobody prints"),
            "(Reason: nobody prints, Kind: TODO)",
        ),
        (
            "Cancelled:\n- #2 nobody prints",
            lambda p: p.drop(2, reason="nobody prints"),
            "(Reason: nobody prints, Kind: TODO)",
        ),
        (
            "Resolved: r-2337858 batches",
            lambda p: p.drop("r-2337858", reason="batches"),
            "(Reason: batches, Kind: Risk)",
        ),
        ("解除：r-2337858 已分批", lambda p: p.drop("r-2337858", reason="已分批"), "(Reason: 已分批, Kind: Risk)"),
    ],
)
def test_a_line_and_its_command_do_the_same(repo, project, delta, call, line):
    result = project.record(delta)
    assert result.warnings == []
    assert line in "".join(text.decode() for text in repo.files().values())
    by_line = state(project)
    holds_up(repo, delta)
    call(project)
    assert [one[2:] for one in state(project)] == [one[2:] for one in by_line]


@pytest.mark.parametrize("leave", ["done", "archived", "dropped"])
@pytest.mark.parametrize("label", ["Reopened: ", "重开："])
def test_a_task_is_reopened_under_its_id_from_anywhere(repo, project, leave, label):
    first = "Cancelled: #2" if leave == "dropped" else "Done: #2 (evidence: PR #4)"
    repo.write(first, "../first.txt")
    repo.run("record", "../first.txt", env={"RECORDER_TODAY": "2026-03-05"})
    project.archive(keep=0 if leave == "archived" else 9)
    repo.commit()
    project.record(f"{label}#2 fonts are missing")
    assert json.loads(repo.run("record", "../first.txt", "--json").stdout)["changes"] == []
    task = item(project, "PDF")
    assert (task.kind, task.id, task.fields) == ("todo", 2, {})
    assert "fonts are missing" in task.details[0]
    assert leave == "dropped" or "PR #4" in task.details[0]
    assert json.loads(repo.run("check", "--json").stdout)["findings"] == []
    repo.commit()
    project.record("Done: #2 fonts embedded")
    project.archive(keep=0)
    assert project.add("todo", "Mend the fence").warnings == []
    assert json.loads(repo.run("check", "--json").stdout)["findings"] == []
    assert [one.superseded for one in project.search("#2")].count("") == 1


@pytest.mark.parametrize(("label", "words"), [("Decision", "JSON"), ("Pinned", "emails")])
def test_a_replaced_line_keeps_its_bytes_and_is_out_of_force(repo, project, label, words):
    old = item(project, words)
    line = repo.read().split("\n")[old.line - 1]
    delta = f"{label}: Always log emails as CSV (Replaces: {old.ref})"
    project.record(delta)
    assert line in repo.read()
    assert item(project, old.text).superseded == "overturned"
    assert old.text not in project.recap()
    assert project.show(item(project, "as CSV").ref).history[0].ref == old.ref
    holds_up(repo, delta)


@pytest.mark.parametrize("same_day", [False, True])
def test_an_old_decision_can_be_taken_again(project, today, same_day):
    today(2 if same_day else 5)
    project.record("Decision: Use SQLite instead of JSON")
    assert "Reopened" in project.record("Decision: Use JSON").skipped[0].why
    project.add("decision", "Use JSON")
    assert [(one.text, one.superseded) for one in project.entries("decision")] == [
        ("Use JSON", "overturned"),
        ("Use SQLite instead of JSON", "overturned"),
        ("Use JSON", ""),
    ]


def test_a_note_of_the_first_release_still_supersedes(folder):
    folder.write(
        '## Decisions\n- 2026-01-01: Use JSON\n- 2026-01-02: Use SQLite instead of JSON\n## Notes\n- 2026-01-02: Overturned: the decision "Use JSON" gives way to "Use SQLite instead of JSON" (Reason: x)\n'
    )
    folder.project.archive(keep=0)
    assert [one.superseded for one in folder.project.entries()] == ["overturned", ""]


@pytest.mark.parametrize(
    "line",
    [
        "Cancelled: #9 too dear",
        "Blocked: r-00000 rain",
        "Cancelled: the export",
        "Done: #9 it works",
        "Done: #1.7 typo",
        "Reopened: #9 broken",
    ],
)
def test_a_line_that_cannot_act_is_a_warning_and_keeps_its_words(repo, project, line):
    before = state(project)
    assert project.record(line).warnings
    assert line.partition(": ")[2] in repo.read()
    assert all(one in state(project) for one in before)
    assert project.record(line).changes == []


def test_resolved_without_a_ref_is_still_a_decision(folder):
    assert folder.project.record("Resolved: we keep the old logo").changes[0].kind == "decision"


def test_ready_tasks_wait_for_nothing(repo, project):
    def ready():
        return [one["id"] for one in json.loads(repo.run("list", "--ready", "--json").stdout)["entries"]]

    project.record("TODO: Mail the report (After: #1)\nBlocked: #2 no licence")
    assert ready() == [1]
    assert "Mail the report — waits for #1" in project.recap()
    with pytest.raises(RecorderError, match="itself"):
        project.edit(1, after=3)
    project.record("Done: #1\nUnblocked: #2")
    assert ready() == [2, 3]
    assert [one.id for one in project.entries(since="2026-03-05")] == [3, 1]


def test_a_claim_holds_in_every_worktree(repo, project):
    repo.git("worktree", "add", "-q", "../other")
    other = Folder(repo.path.parent / "other")
    repo.run("start", "1", "--owner", "Ana")
    repo.run("start", "1", "--owner", "Ana")
    for place in (repo, other):
        assert "Ana has" in place.run("start", "1", "--owner", "Bo", status=1).stderr
        assert "Ana has" in place.project.record("Doing: #1 (Owner: Bo)").warnings[0]
    assert [one.id for one in other.project.entries(ready=True)] == [2]


def test_forgetting_keeps_the_words_out_of_both_files(repo, project):
    repo.run("drop", item(project, "emails").ref, "2", "--forget")
    assert not any(b"emails" in text or b"PDF" in text for text in repo.files().values())
    assert project.add("todo", "Mend the fence").changes[0].id == 3
    project.undo()
    repo.run("check")
    assert project.record(START).changes == []
    assert "nothing to undo" in repo.run("undo", status=1).stderr


def test_finishing_a_task_names_its_open_steps(project):
    result = project.record("Done: #1, #2")
    assert [change.action for change in result.changes] == ["closed", "closed"]
    assert result.warnings == ['TODO #1 "Add CSV export" still has open steps: write the header; stream the rows']


def test_several_refs_are_one_change_or_none(repo, project):
    repo.run("done", "1", "9", status=1)
    assert repo.git("status", "--porcelain").stdout == ""


def test_an_entry_is_refiled_and_show_follows_it(repo, project):
    project.edit("r-2337858", text="Imports time out")
    project.edit(item(project, "Imports").ref, kind="todo")
    shown = repo.run("show", "3").stdout
    assert "TODO P1" in shown
    assert re.search(r"\(edited 2026-03-05.*\) Large imports may cause timeouts", shown)
    project.edit(2, kind="note")
    repo.run("check")
    project.drop(3, reason="a faster disk")
    assert "(dropped 2026-03-05: a faster disk)" in repo.run("search", "Imports").stdout


def test_failed_approaches_and_questions_outlast_other_notes(project):
    project.record("Tried: polling\nQuestion: Who pays?\nNote: rain\nNote: sun")
    project.archive(keep=2)
    assert [one.text for one in project.entries() if one.section == "notes"] == ["Tried: polling", "Who pays?"]
    project.archive(keep=0)
    assert all(words in project.recap() for words in ("polling", "Who pays?"))


def test_the_recap_names_every_entry_fills_its_budget_and_skips_spent_steps(project):
    project.record("Done: #1\n" + "".join(f"Note: remark number{number}\n" for number in range(20)))
    recap = project.recap(budget=100_000)
    assert all(f"[{one.handle}]" in recap for one in project.entries())
    assert "header" not in recap


def test_branches_tick_different_steps_and_reopen(repo, project):
    project.done(2, evidence="PR #4")
    repo.run("install", "git")
    repo.commit()
    repo.git("switch", "-qc", "side")
    project.record("Done: #1.1\nReopened: #2 no fonts")
    repo.commit()
    repo.git("switch", "-q", "main")
    project.record("Done: #1.2\nNote: #2 shipped")
    repo.commit()
    repo.git("merge", "side")
    assert item(project, "CSV").details == ("[x] write the header", "[x] stream the rows")
    assert (item(project, "PDF").kind, item(project, "PDF").fields) == ("todo", {})


@pytest.mark.parametrize(
    "lines",
    [
        ["TODO: Remove the owner: prefix from YAML keys", "TODO: Remove the context: key from the build"],
        ["Decision: Return reason: null when idle", "Decision: Return reason: timeout when it hangs"],
        ["Pinned: Never edit migration 0004", "Pinned: Never edit migration 0007"],
        ["Pinned: Port 22 stays closed", "Pinned: Port 23 stays closed"],
        ["约束：禁止修改迁移 0004", "约束：禁止修改迁移 0007"],
        ["Note: Pass **kwargs and **options to __init__ only", "Note: It was written (After: lunch)"],
    ],
)
def test_labelled_words_are_kept_whole(folder, lines):
    folder.project.record("\n".join(lines))
    assert [one.text for one in folder.project.entries() if one.kind != "needs_confirmation"] == [
        line.replace("：", ": ").split(": ", 1)[1] for line in lines
    ]


@pytest.mark.parametrize("rule", ["Requests time out after {} seconds", "Never exceed {} lines", "超时时间是 {} 秒"])
def test_two_values_for_one_thing_conflict(folder, rule):
    result = folder.project.record("\n".join("Pinned: " + rule.format(number) for number in (30, 60)))
    assert [change.action for change in result.changes] == ["added", "flagged"]


@pytest.mark.parametrize(
    ("task", "report", "fields"),
    [
        ("实现 CSV 导入", "完成：CSV 导入已经完成了，见 PR #12", {"evidence": "PR #12"}),
        ("写迁移脚本", "迁移脚本小李写完了。", {}),
        ("Add CSV export", "Done: Added the CSV export with streaming", {}),
    ],
)
def test_a_report_finishes_a_task_and_leaves_its_title(folder, task, report, fields):
    folder.project.add("todo", task)
    folder.project.record(report)
    assert [(one.kind, one.text, one.fields) for one in folder.project.entries()] == [("done", task, fields)]


@pytest.mark.parametrize("again", ["Large imports could cause timeouts", "Large imports might lead to timeouts"])
def test_a_risk_in_another_mood_is_the_same_risk(project, again):
    assert project.record(f"Risk: {again}").changes == []
    assert project.record("Risk: Large exports may cause timeouts").changes


@pytest.mark.parametrize(
    "value", ["1) retry 2) alert", "smile :) (or not", "ask, owner: Bo", "see (Due: x)", "a\\(b\\: c", "重试）或告警"]
)
def test_a_fields_value_is_unchanged(folder, value):
    folder.project.add("risk", "Outage", mitigation=value)
    assert folder.project.entries()[0].fields == {"mitigation": value}
    assert "1)" not in value or value in folder.read()


def test_a_comment_on_the_line_survives_an_edit(folder):
    folder.write("## TODO\n- [P1][OPEN][#1] Mend the fence (Owner: Ana) <!-- ticket 7 -->\n")
    folder.run("edit", "1", "--owner", "Bo")
    assert "[#1] Mend the fence (Owner: Bo) <!-- ticket 7 -->\n" in folder.read()


def test_a_task_moved_to_done_by_hand_keeps_its_id(repo, project):
    line = "[#2] Add PDF export (Added: 2026-03-02)\n"
    repo.write(repo.read().replace(f"- [P1][OPEN]{line}", "").replace("## Done\n", f"## Done\n- 2026-03-04: {line}"))
    assert [(one.id, one.date) for one in project.entries("done")] == [(2, "2026-03-04")]
    assert "No problems" in repo.run("check").stdout


def test_check_fix_files_and_numbers_what_was_edited_by_hand(repo, project):
    repo.write(repo.read().replace("[OPEN][#2]", "[DONE][#2]").replace("## TODO\n", "## TODO\n- Buy timber\n"))
    assert [one["code"] for one in json.loads(repo.run("check", "--json").stdout)["findings"]] == [
        "unnumbered",
        "misfiled",
    ]
    assert "No problems" in repo.run("check", "--fix").stdout
    assert [(one.section, one.id) for one in project.entries() if one.id] == [("todo", 1), ("todo", 3), ("done", 2)]


@pytest.mark.parametrize("prefix", ["增量合并任务：", "/record ", "/record: "])
def test_an_instruction_in_front_of_a_line_is_not_its_title(folder, prefix):
    assert [(one.kind, one.text) for one in folder.project.record(f"{prefix}待办：增加对账功能").changes] == [
        ("todo", "增加对账功能")
    ]


@pytest.mark.parametrize(("keys", "word"), [(b"y1", "harvest"), (b"y2", "yield")])
def test_review_lets_the_user_choose_the_wording_of_merged_tasks(folder, keys, word):
    folder.project.record(
        "\n".join(f"TODO: Show the {one} chart on the farm dashboard" for one in ("harvest", "yield"))
    )
    assert "  2  Show the yield" in on_terminal(folder, "review", keys=keys)[1]
    assert [(one.id, one.text.split()[2]) for one in folder.project.entries()] == [(1, word)]


def test_commits_take_the_given_date(repo):
    repo.write("x", "gate.txt")
    repo.commit("Oil the gate")
    repo.run("record", "--git", "HEAD", "--date", "2020-02-03")
    assert repo.project.entries()[0].date == "2020-02-03"


@pytest.mark.parametrize(
    "text",
    [
        *["Never run git add .", "Test with go test ./...", "Never write above ..", "Keep all logs since 2020"],
        *["The buffer is 2**10 bytes and the cap is 2**20", "Use <strong> instead of <b>"],
    ],
)
def test_a_labelled_line_keeps_what_only_looks_like_punctuation_or_a_reason(folder, text):
    folder.project.record(f"Decision: {text}")
    assert [one.text for one in folder.project.entries()] == [text]


def test_a_sign_makes_another_statement(folder):
    folder.project.record("Decision: Retry when status != 200")
    assert folder.project.record("Decision: Retry when status = 200").changes[0].action == "added"


def test_an_archived_block_does_not_swallow_what_follows(folder):
    folder.write("# P\n## TODO\n- [P1][OPEN][#1] Oil the gate\n## Done\n### T2: Paint the shed\n**Status**: done\n")
    folder.project.drop([2, 1], reason="sold")
    assert [folder.project.show(ref).entry.kind for ref in (1, 2)] == ["todo", "done"]


def test_confirming_brings_back_what_was_dropped(project):
    project.drop(item(project, "Use JSON").ref, reason="slow")
    project.record("Question: Use JSON for now?")
    project.confirm(item(project, "for now").ref, kind="decision", text="Use JSON")
    assert item(project, "Use JSON").kind == "decision"


def test_evidence_that_starts_like_the_old_is_added(project):
    for evidence in ("PR #123", "PR #12", "PR #12"):
        project.done(1, evidence=evidence)
    assert item(project, "CSV").fields["evidence"] == "PR #123, PR #12"


@pytest.mark.parametrize("line", ["Done: #1.0", "Blocked: Add PDF export, by #2"])
def test_a_line_that_cannot_act_is_a_warning_and_the_rest_is_recorded(project, line):
    assert project.record(f"{line}\nNote: The shed is locked").warnings[0].startswith("line 1")
    assert [item(project, words).kind for words in ("CSV", "shed")] == ["todo", "note"]


def test_a_labelled_line_off_the_record_takes_no_neighbour_with_it(folder):
    folder.project.record(
        "Note: Off the record, the lease ends\nTODO: Oil the gate\n\nOff the record:\nNote: Ana leaves"
    )
    assert [one.text for one in folder.project.entries()] == ["Oil the gate"]


def test_quitting_review_at_the_wording_merges_nothing(folder):
    folder.project.record("TODO: Show the harvest chart on the dashboard\nTODO: Show the yield chart on the dashboard")
    before = folder.files()
    assert "  2  Show the yield" in folder.run("review", stdin="yq").stdout
    assert folder.files() == before


@pytest.mark.parametrize(
    ("why", "is_freed"),
    [("by #1 (needs the rows)", True), ("等 #1 完成", True), ("by #1 and legal", False), ("by PR #1", False)],
)
def test_a_task_is_free_once_the_task_that_blocked_it_is_done(project, why, is_freed):
    project.record(f"Blocked: #2 {why}")
    project.done(1)
    assert [one.id for one in project.entries(ready=True)] == [2] * is_freed
    assert why in str(vars(item(project, "PDF")))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("不得使用可能伤到幼苗根部的农药", "pinned"),
        ("所有可能冻伤的果树必须包草", "pinned"),
        ("我们可能必须用新的地磅", "needs_confirmation"),
    ],
)
def test_a_doubt_about_the_object_is_no_doubt_about_the_rule(folder, text, kind):
    assert folder.project.record(f"约束：{text}").changes[0].kind == kind


def test_a_note_that_replaces_another_retires_it_but_no_decision(project):
    project.record("Note: The port is 8000")
    project.record(f"Note: The port is 9000 (Replaces: {item(project, '8000').ref})")
    assert [one.text for one in project.entries("note")] == ["The port is 9000"]
    assert project.record(f"Note: YAML is nicer (Replaces: {item(project, 'JSON').ref})").warnings
    assert not item(project, "JSON").superseded


def test_python_lists_tasks_and_refuses_a_wrong_date(project):
    assert [one.id for one in project.entries("tasks", since="2026-03-01")] == [1, 2]
    with pytest.raises(RecorderError, match="since"):
        project.entries(since="soon")
