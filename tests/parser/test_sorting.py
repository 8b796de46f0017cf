"""Each rule with an example and a counter-example. "-" means that nothing structured may come out."""

import datetime
import re

import pytest
from helpers.cues import CUES
from helpers.samples import passages

import recorder
from recorder import Kind
from recorder.language import lists
from recorder.parser.dates import read_date

NOISE = [
    "Hi all!",
    "Thanks, that helps",
    "Yes, do that",
    "option B",
    "好的，谢谢",
    "Let me check the router first.",
    "让我先看一下路由",
    "TypeError: id must be a string",
    "```\n// must call init first\n```",
    "// 必须先初始化",
    "Attendees:\n- [x] Noor Haddad\n- [ ] Bo",
    "参会人员：小周、阿博",
]


def kinds(text, speaker=None):
    return [statement.kind for statement in recorder.parse(text, speaker) if statement.kind is not Kind.NOTE]


def only(text, speaker=None):
    (statement,) = recorder.parse(text, speaker)
    return statement


@pytest.mark.parametrize("speaker", [None, "user"])
@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in CUES for text in CUES[kind].split("|")])
def test_a_cue_works_in_its_plain_sense_and_in_no_other(kind, text, speaker):
    assert kinds(text, speaker) == ([] if kind == "-" else [kind])


@pytest.mark.parametrize("verb", ["fixed", "completed", "deployed", "renamed", "rebuilt"])
@pytest.mark.parametrize("subject", ["I", "We", "Noor", "The team"])
def test_finished_work_is_found_in_each_tense_and_never_when_denied_or_future(subject, verb):
    have = "have" if subject in ("I", "We") else "has"
    for helper in ("", have, f"{have} already"):
        assert kinds(f"{subject} {helper} {verb} the importer") == ["done"]
    for helper in ("never", f"{have} not", "will have", "should have", "might have"):
        assert "done" not in kinds(f"{subject} {helper} {verb} the importer")


@pytest.mark.parametrize("text", NOISE)
def test_greetings_narration_and_code_are_not_even_notes(text):
    assert recorder.parse(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Next steps:\n- crate labels\n- frost alerts", ["todo", "todo"]),
        ("Agenda:\n- crate labels\n- Review frost alerts", []),
        ("## 本周工作\n- 重构称重模块\n## 下周计划\n- 重构称重模块", ["done", "todo"]),
        ("## Technical risks\n- one supplier only", ["risk"]),
        ("## Risks of the old parser, revisited\n- it was small", []),
        ("## Done\n- crate labels\n- still working on frost alerts", ["done", "doing"]),
        ("- [x] Add frost alerts\n- [ ] Fixed-width labels", ["done", "todo"]),
        ("## Agenda\n- [x] frost alerts for the north field", []),
        ("| Task | Status |\n|---|---|\n| Labels | Done |\n| Alerts | Open |", ["done", "todo"]),
        ("| Variety | Colour |\n|---|---|\n| Gala apples | red and gold |", []),
        ("- 修复了乱码\n- 完成了导出\n- 增加日志模块", ["done", "done", "done"]),
        ("- 修复乱码\n- 增加日志模块", ["todo", "todo"]),
        ("Finished the labels. Working on frost alerts.", ["done", "doing"]),
        ("完成了登录页面，修复了导出乱码", ["done", "done"]),
        ("Never use floats, use whole cents", ["pinned"]),
        ("网关就用 Caddy，以后也许再加限流", ["decision", "needs_confirmation"]),
        ("Fix the bugs that might annoy people", ["todo"]),
        ("Tell me once the import is fixed", []),
        ("> We decided to use Rust", ["decision"]),
        ("## Design\nThe reader is lazy. It holds one row. A caller must rewind it.", []),
        ("## Design\nCallers must rewind the reader.", ["pinned"]),
        ("## Phase 2 (in progress)\n- crate labels", ["doing"]),
        ("## Phase 2 (north field)\n- crate labels", []),
        ("## 1. 决定使用 SQLite\n不需要服务器", ["decision"]),
        ("## Decisions\n### Use SQLite for the ledger\nIt needs no server.", ["decision"]),
        ("## Decisions\n### Ledger storage\nIt needs no server.", []),
        ("## Decisions\n- Status: accepted\n- SQLite for the ledger", ["decision"]),
        ("## Open decisions\n- SQLite or files for the ledger", ["needs_confirmation"]),
        ("## 待决策事项\n- 台账用哪种数据库", ["needs_confirmation"]),
        ("## Name resolution\n- the cache holds ten hosts", []),
        ("## 会议结论\n- 台账存对象存储\n## 测试结论\n- 台账读取正常", ["decision"]),
        ("## Definition of done\n- tests cover the code", []),
        ("When done:\n- a list of crates", []),
        ("After applying the changes:\n- a list of crates", []),
        ("## 决定采摘时间：下个月再决定", []),
        ("根据建议修改了封面", ["done"]),
        ("## To be done\n- crate labels", ["todo"]),
        ("## Done\n- ❌ crate labels\n- ~~frost alerts~~", ["done"]),
        ("## Next steps\n- ~~crate labels~~\n- frost alerts", ["todo"]),
        ("## Rules\n### Naming\n- Use snake case\n- the crate and bin modules", ["pinned"]),
        ("## Rules\n| Area | Text |\n|---|---|\n| Git | Never push to main |\n| Docs | the handbook |", ["pinned"]),
        ("TODO:\n- maybe labels\n- alerts", ["todo", "todo"]),
    ],
)
def test_structure_and_clauses_decide_the_kind(text, expected):
    assert kinds(text) == expected


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("Things we never do:\n- deploy on market days", "Things we never do: deploy on market days"),
        ("Never do this:\n- never deploy on market days", "never deploy on market days"),
        ("Also, we need to add **frost** alerts.", "Add frost alerts"),
        ("*Worry:* the scale may break in the cold", "Worry: the scale may break in the cold"),
        ("The scale drifts in the cold. Please fix it.", "The scale drifts in the cold. Please fix it"),
        ("We decided to keep the ledger in one file so that every picker can\nread it", None),
    ],
)
def test_an_entry_reads_well_alone(text, wording):
    assert only(text).text == (wording or text.replace("\n", " "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Rules\n- 🚫 Deploy on market days", [("pinned", "🚫 Deploy on market days")]),
        ("## Rules\n### Bad\n- use floats", [("note", "Bad: use floats")]),
        ("## 规范\n### 错误做法\n- 用浮点数存金额", [("note", "错误做法：用浮点数存金额")]),
        ("## Old rules\n- Tokens must expire", [("note", "Old rules: Tokens must expire")]),
        ("Rejected:\n- Add a Redis cache", [("note", "Rejected: Add a Redis cache")]),
        ("## Out of scope\n- [ ] mobile app", [("note", "Out of scope: mobile app")]),
        ("## Resolved risks\n- one supplier only", [("note", "Resolved risks: one supplier only")]),
        ("## Forbidden\n### In git\n- force pushes", [("pinned", "Forbidden › In git: force pushes")]),
        ("## Never do\n- ✅ Use whole cents", [("pinned", "Use whole cents")]),
        (
            "## Forbidden\n- floats\n\nDo this instead:\n- use whole cents",
            [("pinned", "Forbidden: floats"), ("pinned", "use whole cents")],
        ),
        (
            "## 禁止事项\n- 用浮点数\n\n正确做法：\n- 用整数分",
            [("pinned", "禁止事项：用浮点数"), ("pinned", "用整数分")],
        ),
    ],
)
def test_no_entry_says_the_opposite_of_its_source(text, expected):
    assert [(one.kind, one.text) for one in recorder.parse(text)] == expected


def test_a_statement_knows_its_line_and_cue():
    statement = recorder.parse("Hello!\n\nWe need to add CSV export")[0]
    assert (statement.line, statement.kind, statement.text) == (3, "todo", "Add CSV export")
    assert statement.cues == ("need to",)


def test_a_rule_keeps_the_line_of_code_that_completes_it():
    assert only("Every reader must return:\n```\n{ weight, unit }\n```").text.endswith("return: `{ weight, unit }`")
    assert only("Every reader must log.\n```\n{ weight, unit }\n```").details == ()


def test_details_stay_with_their_parent():
    assert only("- Add frost alerts\n  - by text message\n  - below two degrees").details == (
        "by text message",
        "below two degrees",
    )


@pytest.mark.parametrize("text", ["We decided to use Redis", "Tokens must expire", "决定使用 Redis", "接口必须鉴权"])
def test_an_assistant_cannot_bind_the_project_unless_it_labels(text):
    assert not {Kind.PINNED, Kind.DECISION} & set(kinds(text, "assistant"))
    assert kinds(f"Decision: {text}", "assistant") == ["decision"]


@pytest.mark.parametrize(
    ("reply", "decided"),
    [("Sounds good", ["Using Redis for sessions"]), ("No, wait", []), ("OK, but not yet", [])],
)
def test_a_proposal_becomes_a_decision_when_the_user_agrees(reply, decided):
    statements = recorder.parse(f"Assistant: I suggest using Redis for sessions.\nUser: {reply}")
    assert [one.text for one in statements if one.kind is Kind.DECISION] == decided


def test_a_chosen_option_is_recorded_by_its_description():
    statements = recorder.parse("Assistant:\n- Option A: poll hourly\n- Option B: push over MQTT\nUser: option B")
    assert [one.text for one in statements if one.kind is Kind.DECISION] == ["push over MQTT"]


def test_a_log_leaves_its_last_ten_lines():
    log = "\n".join(f"2026-03-02 10:00:{second:02} INFO step {second}" for second in range(30))
    statement = only(f"The nightly job stops like this:\n{log}")
    assert statement.details == tuple(log.split("\n")[-10:])


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("TODO: fix #12 when we may", {}),
        ("TODO: file taxes by 2026/4/15", {"due": "2026-04-15"}),
        ("TODO: file taxes by 15 April 2026", {"due": "2026-04-15"}),
        ("TODO: file taxes by 15.04.2026", {"due": "2026-04-15"}),
        ("TODO: 2026年4月15日前报税", {"due": "2026-04-15"}),
        ("TODO: file taxes by 03/04/2026", {}),
        ("TODO: file taxes by 2026-02-31", {}),
        ("TODO(noor): mend the fence", {"owner": "noor"}),
        ("TODO: upgrade @types/node", {}),
        ("TODO: mend the fence, not urgent", {"priority": "P2"}),
        ("We decided to lease because it is cheaper", {"reason": "it is cheaper"}),
        ("We decided that since it is cheaper, we lease", {}),
        ("Done: mended the fence", {}),
        ("Done: decade-old bug in 20260302", {}),
    ],
)
def test_fields_are_found_but_never_invented(text, fields):
    assert only(text).fields == fields


def test_a_past_day_without_a_year_may_be_in_the_last_one():
    today = datetime.date(2028, 1, 5)
    assert read_date("Feb 28", today, past=True) == datetime.date(2027, 2, 28)
    assert read_date("Feb 29", today, past=True) is None


def test_patterns_name_only_word_classes_that_exist():
    forms = [*lists("endings"), *(f"maybe_{form}" for form in (*lists("endings"), "verb"))]
    shapes = ["code", "link", "quote", "struck", "ticket", "number", "char", "latin", "name"]
    sources = [source for table in ("cues", "headings", "facts") for group in lists(table).values() for source in group]
    assert set(re.findall(r"@(\w+)", " ".join(sources))) <= {*lists("words"), *forms, *shapes}


def test_users_add_and_remove_cues(folder):
    folder.write('remove_cues = ["must"]\n[add_cues]\ntodo = ["on the hook for", "记一笔"]\n', ".recorder.toml")
    result = folder.project.record("Bo is on the hook for the fence\n\nTokens must expire quickly\n\n记一笔果箱押金")
    assert [one.kind for one in result.statements] == ["todo", "note", "todo"]


@pytest.mark.parametrize(
    ("name", "precision", "recall"),
    [
        ("en", 92, 78),
        ("zh", 92, 78),
        ("en-documents", 74, 62),
        ("zh-documents", 78, 30),
        ("en-sentences", 86, 74),
        ("zh-sentences", 84, 74),
    ],
)
def test_accuracy_keeps_its_floor(name, precision, recall):
    right, found = [], []
    for passage in passages(name):
        statements = recorder.parse(passage["text"], passage["speaker"])
        said = {(str(one.line), one.kind.replace("needs_confirmation", "hedged")) for one in statements}
        labels = passage["labels"]
        right += [kind in labels[line]["need"] + labels[line]["ok"] for line, kind in said if kind != "note"]
        found += [(line, kind) in said for line in labels for kind in labels[line]["need"] if kind != "noise"]
    assert 100 * sum(right) / len(right) >= precision
    assert 100 * sum(found) / len(found) >= recall


def test_a_tick_after_a_ban_does_not_lift_it():
    [rule] = recorder.parse("## Never\n- Deploy on Fridays ✅")
    assert (rule.kind, rule.text) == ("pinned", "Never: Deploy on Fridays")
