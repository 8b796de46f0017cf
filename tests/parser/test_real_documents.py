"""Rule files, minutes, chats and decision records: no entry says the opposite of its source, and no line goes uncounted."""

import json

import pytest

import recorder


def firm(folder):
    return [(one.kind, one.text) for one in folder.project.entries() if one.kind not in ("note", "needs_confirmation")]


RULE_FILES = [
    ("## Never\n\n- Delete the production database\n", ["Never: Delete the production database"]),
    ("## Common mistakes\n- Edit the lock file by hand\n", ["Common mistakes: Edit the lock file by hand"]),
    ("## 红线\n- 删除生产库\n", ["红线：删除生产库"]),
    ("Never:\n- Use var — modules only\n- Always use const\n", ["Never: Use var — modules only", "Always use const"]),
    (
        "禁止事项：\n- ✅ 必须先备份再迁移\n- 在控制器里写业务逻辑\n",
        ["必须先备份再迁移", "禁止事项：在控制器里写业务逻辑"],
    ),
    (
        "- Every migration must:\n  - be reversible\n  - have a test\n",
        ["Every migration must: be reversible; have a test"],
    ),
    ("- Use named exports\n  - except in pages\n", ["Use named exports: except in pages"]),
    ("Always start tests with:\n```sh\nmake db\nmake test\n```\n", ["Always start tests with: `make db` `make test`"]),
    ("- Use the logger\n```py\nlog.info(x)\nnever(print)\n```\n", ["Use the logger"]),
    ("## When you edit a migration\n- Add a rollback test\n", ["When you edit a migration: Add a rollback test"]),
    ("## Signup\n- name: must be unique\n- email: must be valid\n", []),
    ("## 表单字段\n- 用户名：必填，不能超过二十字\n", []),
    ("# Shop\nThe cache never expires.\n\n- Orders live in Postgres\n", []),
]


@pytest.mark.parametrize("command", ["import", "record"])
@pytest.mark.parametrize(("text", "rules"), RULE_FILES)
def test_a_rule_file_gives_whole_rules_with_their_polarity(folder, command, text, rules):
    folder.write(text, "CLAUDE.md")
    folder.run(command, "CLAUDE.md")
    assert [(one.kind, one.text) for one in folder.project.entries()] == [("pinned", rule) for rule in rules]


def test_a_long_rule_is_stored_whole_or_refused(folder):
    def rule(count):
        return "Never run any of these. " + " ".join(f"Wipe table{number}." for number in range(count)) + " End"

    assert 1600 < len(rule(120)) < 1850
    folder.run("record", stdin=f"Pinned: {rule(120)}")
    done = folder.run("record", "--json", stdin=f"Pinned: {rule(200)}\nTODO: Oil the hinge", status=1)
    assert "line 1: too long" in done.stderr
    assert [one["line"] for one in json.loads(done.stdout)["left_out"]] == [1]
    assert firm(folder) == [("pinned", rule(120)), ("todo", "Oil the hinge")]


@pytest.mark.parametrize("roll_call", ["Attendees: Ana, Bo", "Attendees:\n- Ana\n- Bo", "参会人：老李、小王"])
def test_a_roll_call_does_not_swallow_what_follows(roll_call):
    assert [one.text for one in recorder.parse(f"{roll_call}\n- never deploy on Fridays")] == [
        "never deploy on Fridays"
    ]


def test_minutes_have_their_own_date_and_their_footer_is_no_work(folder):
    folder.project.record(
        "# Weekly\nDate: 2024-05-06\n\nWe decided to use SQLite.\n\nLabels are good:\n\n* Easy to print\n\n"
        "## 小结\n- 继续优化称重页面\n\n## Upcoming meetings\nDate: 2024-05-13\nClick here to add it to your calendar.\n"
    )
    assert firm(folder) == [("decision", "We decided to use SQLite")]
    assert {one.date for one in folder.project.entries()} == {"2024-05-06"}


HEADERS = [
    "{} {}  10:03 AM\n",
    "{} {} — Today at 10:03\n",
    "[5/6 10:03] {} {}\n",
    "[10:03] <{}{}> ",
    "{} {}\n10:03 AM\n",
]
SAID = [
    "The labels come out blank. It must be the driver.",
    "I need to grab lunch first.",
    "Let's switch the queue to Kafka.",
    "No, that is too risky.",
    "Let's use SQLite for the queue.",
    "Agreed.",
    "I'll fix the label driver by Friday.",
]


@pytest.mark.parametrize("header", HEADERS)
def test_of_a_pasted_chat_only_the_outcome_stays(folder, header):
    people = [("Bo", "Li"), ("Ana", "Ruiz")]
    folder.project.record("".join(header.format(*people[at % 2]) + words + "\n" for at, words in enumerate(SAID)))
    decision, task = folder.project.entries()
    assert (decision.kind, task.kind, decision.auto) == ("decision", "todo", True)
    assert "SQLite" in decision.text
    assert ("label driver" in task.text, task.fields["owner"].replace(" ", "")) == (True, "BoLi")


@pytest.mark.parametrize("header", ["{} 10:02\n", "2025-05-12 10:02:33 {}(31415926)\n", "{} 5月6日 上午10:02\n"])
def test_of_a_chinese_chat_only_the_outcome_stays(folder, header):
    said = ["要不把队列换成 Kafka", "不行，成本太高", "那队列就用 SQLite 吧", "同意", "我得先去吃饭"]
    folder.project.record(
        "".join(header.format(("老李", "小王")[at % 2]) + words + "\n" for at, words in enumerate(said))
    )
    assert [(one.kind, "SQLite" in one.text) for one in folder.project.entries()] == [("decision", True)]


def test_a_public_channel_binds_nobody(folder):
    said = ["you must never run that as root", "ok", "I need to upgrade my kernel", "I fixed the wifi driver", "thanks"]
    folder.project.record("".join(f"[11:11] <nick{at % 41}> {said[at % 5]}\n" for at in range(300)))
    assert folder.project.entries() == []


def test_an_agenda_with_times_is_no_chat():
    assert [one.kind for one in recorder.parse("Start 10:00\nWe decided to use SQLite.\nEnd 11:00")][:1] == ["decision"]


RECORD = """# 3. Cache for prices

* Status: {}
* Date: 2024-05-06

## Context and Problem Statement

Pages must load in a second.

## Considered Options

* Do not add a cache
* Redis

## Decision Outcome

Chosen option: "Redis", because we run it already.
"""


def test_a_folder_of_decision_records_gives_one_decision_for_each_that_was_accepted(folder):
    folder.write(RECORD.format("accepted"), "docs/adr/0003-cache.md")
    folder.write(RECORD.format("superseded by 3").replace("Redis", "Memcached"), "docs/adr/0002-cache.md")
    folder.write(
        "# 1. 选择数据库\n日期：2024-01-02\n## 状态\n已接受\n## 决策\n我们使用 SQLite，因为无需服务器。\n",
        "docs/adr/0001.md",
    )
    folder.run("import", "docs/adr")
    assert [
        (one.kind, one.date, one.text, one.fields["reason"], one.fields["context"]) for one in folder.project.entries()
    ] == [
        ("decision", "2024-01-02", "选择数据库：我们使用 SQLite", "无需服务器", "docs/adr/0001.md"),
        ("decision", "2024-05-06", "Cache for prices: Redis", "we run it already", "docs/adr/0003-cache.md"),
    ]
    assert json.loads(folder.run("record", "docs/adr/0003-cache.md", "--json").stdout)["changes"] == []


def test_finishing_a_task_that_does_not_exist_is_a_question(folder):
    folder.project.record("Done: #99 header row added")
    assert [(one.kind, one.id) for one in folder.project.entries()] == [("needs_confirmation", None)]


def test_every_line_that_gave_nothing_is_counted_and_named(folder):
    text = "Hello all!\nWe need to add CSV export.\n```\nx = 1\n```\n<private>Plums</private>\nLet me check the logs. Tokens must expire.\n"
    assert "gave nothing: 4." in folder.run("record", "--dry-run", stdin=text).stdout
    assert "Hello all!" in folder.run("record", "--dry-run", "--explain", stdin=text).stdout
    left_out = json.loads(folder.run("record", "--json", stdin=text).stdout)["left_out"]
    assert [(one["line"], one["text"]) for one in left_out] == [
        (1, "Hello all!"),
        (4, "x = 1"),
        (6, ""),
        (7, "Let me check the logs."),
    ]
    assert all(one["why"] for one in left_out)


def test_the_git_hook_shows_the_words_that_it_commits(repo):
    repo.run("install", "git")
    repo.write("Never log emails.", "delta.txt")
    repo.write("x", "a.txt")
    assert "Never log emails" in repo.commit().stderr
