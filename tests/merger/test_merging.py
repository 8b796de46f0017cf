import pytest
from helpers.samples import pairs

from recorder.merger.likeness import Likeness, compare

MINIMAL_PAIRS = [
    ("Add the banner", "Remove the banner"),
    ("Turn on caching for reports", "Turn off caching for reports"),
    ("Retry failed uploads", "Retry failed downloads"),
    ("Add login page", "Fix login page"),
    ("Add CSV export", "Add tests for CSV export"),
    ("Migrate from MySQL to SQLite", "Migrate from SQLite to MySQL"),
    ("Cache the price list", "Do not cache the price list"),
    ("Support offline mode (iOS)", "Support offline mode (Android)"),
    (
        "Rebuild the nightly harvest report for the packing shed (v2)",
        "Rebuild the nightly harvest report for the packing shed (v3)",
    ),
    ("Support C++ builds", "Support C# builds"),
    ("支持图片上传", "支持图片下载"),
    ("开启夜间模式", "关闭夜间模式"),
    ("用户登录", "用户登录日志"),
]
ALL_PAIRS = [pair for language in ("en", "zh") for pair in pairs(language)]
DIFFERENT = MINIMAL_PAIRS + [(a, b) for verdict, a, b in ALL_PAIRS if verdict == "different"]


def actions(result):
    return [(change.action, change.id) for change in result.changes]


@pytest.mark.parametrize("closing", [False, True])
def test_different_tasks_are_never_one(closing):
    both_ways = DIFFERENT + [(b, a) for a, b in DIFFERENT]
    assert [pair for pair in both_ways if compare(*pair, closing) is Likeness.SAME] == []


def test_most_rewordings_are_one_task_and_nearly_all_are_noticed():
    matches = [compare(a, b) for verdict, a, b in ALL_PAIRS if verdict == "same"]
    assert matches.count(Likeness.SAME) / len(matches) >= 0.75
    assert matches.count(Likeness.DIFFERENT) / len(matches) <= 0.05


def test_closing_takes_more_certainty_than_deduplicating():
    whole, part = "Add CSV export and PDF printing", "Add CSV export"
    assert compare(whole, part) is Likeness.SAME
    assert compare(whole, part, closing=True) is Likeness.CLOSE


def test_a_report_that_fits_two_tasks_closes_neither(folder):
    folder.project.record("TODO: Add frost alerts (north field)\nTODO: Add frost alerts (south field)")
    assert actions(folder.project.record("Done: Added frost alerts")) == [("added", 3), ("flagged", None)]


def test_tasks_only_move_forward(folder):
    steps = ["TODO", "Doing", "TODO", "Done", "Doing", "TODO"]
    results = [actions(folder.project.record(f"{step}: Mend the fence")) for step in steps]
    assert results == [[("added", 1)], [("started", 1)], [], [("closed", 1)], [], []]


def test_a_merge_keeps_what_only_the_shorter_wording_said(folder):
    folder.project.record("TODO: Rewrite the nightly harvest report (ask Noor about columns)")
    folder.project.record("TODO: Rewrite the nightly harvest report (totals per variety, grade, shed and picker)")
    assert folder.read().count("[OPEN]") == 1
    assert "ask Noor about columns" in folder.read()
    assert "totals per variety" in folder.read()


def test_ids_count_the_archive_and_the_comment_but_not_numbers_in_text(folder):
    folder.project.record("Done: Paint the shed\nNote: #500 is the gate code\nDone: Oil hinge #400\n  - #300 too")
    folder.project.archive(keep=0)
    folder.write(folder.read().replace("<!-- recorder: last-id 2 -->", ""))
    assert actions(folder.project.record("TODO: Mend the fence")) == [("added", 3)]
    folder.write(folder.read().replace("last-id 3", "last-id 40"))
    assert actions(folder.project.record("TODO: Prune the pears")) == [("added", 41)]


def test_a_request_and_its_reply_end_as_one_done_entry(folder):
    folder.project.record("User: Rename the ledger module\nAssistant: Done.")
    assert "[#1] Rename the ledger module" in folder.read()
    assert "OPEN" not in folder.read()


def test_a_reply_about_other_work_leaves_the_request_open(folder):
    folder.project.record("User: Rename the ledger module\nAssistant: I fixed the flaky frost test.")
    assert "[OPEN][#1] Rename the ledger module" in folder.read()


def test_a_summary_with_steps_is_one_entry_but_a_step_still_closes_its_own_task(folder):
    folder.project.record("TODO: Add retry logic to the uploader")
    steps = "".join(f"- Added column {name}\n" for name in "abcdefghi")
    reply = f"I've rewritten the harvest report:\n{steps}- Added retry logic to the uploader\n"
    assert actions(folder.project.record(reply, "assistant")) == [("added", 2), ("closed", 1)]
    assert folder.read().count("  - Added column") == 9


def test_new_work_like_old_work_says_so(folder, today):
    folder.project.record("Done: Calibrate the north shed scale weekly, PR #4")
    folder.project.archive(keep=0)
    (change,) = folder.project.record("TODO: Calibrate the south shed scale weekly").changes
    assert change.why == "seen before: #1, done on 2026-03-02 (PR #4)"


@pytest.mark.parametrize(
    ("old", "new", "clash"),
    [
        ("must use tabs", "never use tabs", True),
        ("Always use tabs", "Always use spaces", True),
        ("Must use Python 3.11", "Must use Python 3.12", True),
        ("We chose Redis for sessions", "We chose Valkey for sessions", False),
        ("We decided to use MySQL", "Switch from MySQL to Postgres", True),
        ("决定使用 MySQL", "决定改用 Postgres", False),
        ("决定使用 MySQL", "决定从 MySQL 换成 Postgres", True),
        ("We chose to support Ruby 3.2", "Also support Ruby 3.3", False),
        ("We chose to support Ruby 3.2", "We chose to support Ruby 3.3", False),
        ("We decided to build on Rails, MariaDB and Sidekiq", "Switch from MariaDB to PostgreSQL", False),
        ("We chose Rails with MariaDB", "Switch from Rails to Django", False),
        ("We decided to store orders in SQLite", "Switch orders from SQLite to PostgreSQL", True),
        ("We chose Redis for queues", "Switch from Redis to Valkey for sessions", False),
        ("Always run the linter before merging", "Never merge without running the linter", False),
        ("Never call the store from the view", "Always call the view from the store", False),
        ("The gateway timeout must be 30 seconds", "The gateway timeout must be 60 seconds", True),
        ("禁止使用 eval", "必须使用 eval", True),
        ("We chose Redis for sessions", "We chose Redis for queues", False),
        ("We chose Redis for sessions", "We chose Postgres for orders", False),
        ("Never log passwords", "Passwords must be hashed", False),
        ("Never log passwords", "Never log emails", False),
        ("API calls must use HTTPS", "API calls must use UTC", False),
        ("Tests must pass on Python 3.11", "Docs must build on Node 20", False),
        ("接口必须鉴权", "接口必须限流", False),
        ("必须使用 TypeScript", "禁止使用 any", False),
    ],
)
def test_conflicts_are_found_and_shared_words_are_not_conflicts(folder, old, new, clash):
    label = "Decision" if any(word in old for word in ("chose", "decided", "决定")) else "Pinned"
    result = folder.project.record(f"{label}: {old}\n{label}: {new}")
    assert any(change.action == "flagged" for change in result.changes) == clash


@pytest.mark.parametrize(
    ("line", "text", "priority", "owner"),
    [
        ("TODO: Add CSV export (Priority: P0)", "Add CSV export", "P0", None),
        ("TODO: Buy disks (Priority: low, Owner: Bob)", "Buy disks", "P2", "Bob"),
        ("TODO: Buy disks (Owner: Ana, Priority: P0)", "Buy disks", "P0", "Ana"),
        ("TODO: Buy disks, priority: high", "Buy disks", "P0", None),
        ("待办：写文档（优先级：P0，负责人：小林）", "写文档", "P0", "小林"),
        ("TODO: Buy disks (two, P2)", "Buy disks (two, P2)", "P2", None),
    ],
)
def test_a_priority_leaves_the_text_whole(folder, line, text, priority, owner):
    folder.project.record(line)
    [task] = folder.project.entries()
    assert (task.text, task.priority, task.fields.get("owner")) == (text, priority, owner)


@pytest.mark.parametrize(
    ("task", "report", "kind"),
    [
        ("Add CSV export", "Added CSV export to the backlog.", "todo"),
        ("Add CSV export", "I thought I had added CSV export, but it was on another branch.", "todo"),
        ("Add CSV export", "Added CSV export to the backlog page.", "done"),
        ("增加导出功能", "我以为已经增加了导出功能。", "todo"),
        ("增加导出功能", "已经增加导出功能到待办里。", "todo"),
        ("增加导出功能", "已经增加了导出功能。", "done"),
    ],
)
def test_planned_or_imagined_work_closes_nothing(folder, task, report, kind):
    folder.project.add("todo", task)
    folder.project.record(report)
    assert [entry.kind for entry in folder.project.entries() if entry.id == 1] == [kind]


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("Users may delete only their own posts", "pinned"),
        ("Only admins may delete posts", "pinned"),
        ("We may switch the linter", "needs_confirmation"),
    ],
)
def test_a_permission_is_no_hedge(folder, rule, kind):
    assert [change.kind for change in folder.project.record(f"Pinned: {rule}").changes] == [kind]


def test_what_recording_will_not_do_is_said(folder):
    project = folder.project
    project.record("TODO: Add CSV export (Owner: Ana)\nRisk: Imports time out\nDone: Rotate the certificate")
    before = folder.files()
    result = project.record(
        "TODO: Add CSV export (Owner: Bob)\nRisk: Imports time out (Mitigation: a queue)\n"
        "TODO: Rotate the certificate\nDone: #42"
    )
    assert folder.files() == before
    assert ["Bob; `recorder edit 1 --owner`" in result.warnings[0], "a queue" in result.warnings[1]] == [True, True]
    assert ["recorder add" in result.skipped[2].why, result.skipped[3].why] == [True, "no open task has this ID"]


def test_a_labelled_line_keeps_its_emoji(folder):
    assert folder.project.record("Note: The build is green ✅").changes[0].text == "The build is green ✅"
