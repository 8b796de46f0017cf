"""Each rule with an example and a counter-example. "-" means that nothing structured may come out."""

import datetime
import re

import pytest
from samples import passages

import recorder
from recorder import Kind
from recorder.language import lists
from recorder.parser.dates import read_date

CUES = {
    "pinned": "接口必须鉴权|日志不能包含手机号|要求所有提交都经过评审|强制使用 HTTPS|禁止明文密码|务必保持向后兼容"
    "|严格要求代码经过评审|金鑰嚴禁寫進程式碼|以后都用中文回复|Tokens must expire|Never store card numbers"
    "|Always run the linter|Code review is required|Plain HTTP is forbidden|No passwords in fixtures"
    "|From now on, keep functions short|**Tokens must expire**|**禁止明文密码**",
    "decision": "决定使用 Rust|最终选择 Caddy|我们将采用蓝绿部署|确定方案为双写|敲定用 gRPC|決定使用 Rust|缓存就用 Valkey"
    "|We decided to use Rust|We chose Caddy|Let's go with gRPC|We will use blue-green deploys|We settled on Valkey"
    "|Resolution: no Windows build|结论：不做桌面版",
    "todo": "需要补上重试|应该补上测试|计划重写解析器|待补充接口文档|要把超时调大|把按钮挪到左边|需要補上重試|能不能加个搜索框？"
    "|等评审通过了再发布|周五前必须提交预算|We need to add retries|We should add tests|I plan to rewrite the parser"
    "|Move the button left|Could you add a search box?|Please send the invoice|I will call the supplier"
    "|Noor to book the room|The budget must be sent by Friday|Add a risk column to the report"
    "|Could you whitewash the cellar?|I will dovetail the drawers|It would be great if you could check the totals"
    "|Would it be possible to get the totals?|I'd like to get the export finished|Noor has agreed to write the guide"
    "|确认缓存是否生效|需要确定一个验收流程|王秋实整理果园台账",
    "doing": "正在迁移数据库|数据迁移进行中|支付还在联调|正在遷移資料庫|I'm migrating the database|The migration is in progress"
    "|The importer is mostly done|The roof is being rethatched|正在排查为什么导出会超时|Frost alerts - in progress",
    "done": "完成了登录页|实现了断点续传|修复了内存泄漏|上线了新版首页|乱码问题已解决|网关已部署|2.0 已发布|搞定了证书|修復了記憶體洩漏"
    "|脚本跑通了|新增了风险评分|Completed the login page|We implemented resumable uploads|Fixed the memory leak"
    "|The gateway is deployed|Renamed the config module|We have regrouted the cellar|Frost alerts - done"
    "|Frost alerts: DONE|称重模块（已完成）|已和果农确认交期|地基浇筑完毕",
    "risk": "单机部署有宕机风险|并发写入可能导致死锁|担心预算不够|潜在问题是时区|擔心預算不夠|万一证书过期，服务就断了"
    "|There is a risk of data loss|Concurrent writes may cause deadlocks|I'm worried about the budget"
    "|If the disk fills up, we will lose orders",
    "assumption": "假设流量不会翻倍|前提是供应商按时交货|排期基于三人全职的假设|上线时间依赖于审核进度|期望日活在一万以内|假設流量不會翻倍"
    "|We assume that traffic stays flat|Assuming the vendor delivers, we are fine|The launch depends on the audit",
    "needs_confirmation": "可能需要换数据库|也许应该重写解析器|大概要升级依赖|似乎已解决|建议使用 Redis|考虑引入队列|或许必须加锁|建議使用 Redis"
    "|Maybe we should rewrite the parser|Perhaps tokens must expire|I suggest using Redis|Consider adding a queue"
    "|We might need to upgrade|What about caching per region?|The leak is probably fixed"
    "|根据建议也许必须加锁|最好按他的建议改成分页",
    "-": "应该没问题|主要讨论了摘要页|升级以后不能登录了|这个能不能用|先别写代码|不需要迁移数据|是否完成了压测？|还没有决定用哪个"
    "|以前的系统必须每天重启|报错说字段不能为空|The page should load now|I can't log in since Monday|Don't write code yet"
    "|Should we drop the fax gateway?|No need to migrate the logs|Rows are sorted based on date|It's probably the cache"
    "|We haven't decided on a vendor|The leak is not fixed|There is no risk of data loss|It says the id must be a string"
    "|You must be joking|I will miss the old parser|We have noticed the drift|Fixed costs are low"
    "|It would have been fixed by now|We almost decided to use Mongo|He asked whether we must use TLS"
    "|缓存是否生效|差点决定用 Mongo|不是必须用 TLS|用户只需执行命令|已经提交过的内容还能找到",
}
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
