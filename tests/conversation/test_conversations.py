"""What a conversation leaves in the record at its end."""

import json

import pytest
from helpers.dialogues import dialogue
from helpers.folder import Folder
from helpers.samples import conversations
from hypothesis import given, settings
from hypothesis import strategies as st

import recorder

OPTIONS = "A: There are two options.\nOption A: poll the scale hourly\nOption B: push readings over MQTT\n"
CHOICES = "A: 有两个方案。\n方案A：每小时轮询地磅\n方案B：用 MQTT 推送读数\n"
EXPORT = "U: Please add CSV export.\nA: I added CSV export.\n"


def holding(folder):
    items = (item for item in folder.project.entries() if not item.superseded and "replaces" not in item.fields)
    return sorted((str(item.kind), item.text) for item in items if item.kind != "needs_confirmation")


CASES = [
    (OPTIONS + "U: We decided against option A.", []),
    (OPTIONS + "U: Not option A, go with option B.", [("decision", "push readings over MQTT")]),
    (CHOICES + "U: 决定不用方案A", []),
    (CHOICES + "U: 就用方案B", [("decision", "用 MQTT 推送读数")]),
    (
        "A: To reproduce it:\n1. Open the page\n2. Press save\n\nWe have two options:\n1. Retry the upload\n2. Queue the upload\nU: Go with option 2",
        [("decision", "Queue the upload")],
    ),
    (EXPORT, [("done", "CSV export")]),
    ("U: Rename the ledger module\nA: Done.", [("done", "Rename the ledger module")]),
    (
        "U: Please add CSV export\nA: I could not finish the CSV export. I added a failing test for CSV export.",
        [("todo", "Add CSV export")],
    ),
    (
        "U: Fix the typo, add a dark theme and update the README.\nA: I fixed the typo. I did not get to the rest.",
        [("done", "the typo"), ("todo", "dark theme"), ("todo", "the README")],
    ),
    (EXPORT + "U: Still broken.\nA: Let me look.", [("todo", "Add CSV export")]),
    (EXPORT + "U: Still broken.\nA: I fixed the CSV export quoting.\nU: Works now, thanks.", [("done", "CSV export")]),
    ("U: 加一个导出按钮\nA: 已添加导出按钮。\nU: 还是不行\nA: 我再看看。", [("todo", "导出按钮")]),
    (
        "U: We need to add PDF export later.\nA: Noted.\nU: Forget the PDF export, we are not doing it.\nA: OK.",
        [],
    ),
    ("U: We need to add PDF export later.\nA: Noted.", [("todo", "PDF export")]),
    ("U: We need to add an RSS feed later.\nA: Noted.\nU: OK, sounds good.\nA: Great.", [("todo", "RSS feed")]),
    ("U: We need to add an RSS feed later.\nA: Noted.\nU: Drop the RSS feed.\nA: OK.", []),
    ("U: 后续需要更新路线图\nA: 好的。\nU: 路线图不用更新了\nA: 好。", []),
    ("U: I'm worried that the import may lose rows.\nA: Noted.", [("risk", "lose rows")]),
    (
        "U: I'm worried that the import may lose rows.\nA: Noted.\nU: I was wrong about the import, it is not a risk.\nA: Good.",
        [],
    ),
    ("U: Why is the build slow? DO NOT EDIT ANY FILES.\nA: The cache is cold.", []),
    ("U: 还是不对，只能上传一张图片\nA: 是什么格式？", []),
    ("U: error[E0499]: value must not be borrowed twice\nA: Which file is that in?", []),
    ("U: I don't want any lodash in this repo.\nA: Understood.", [("pinned", "lodash")]),
    ("U: 我希望你以后改配置前先备份\nA: 好的。", [("pinned", "先备份")]),
    ("U: 不用 Redis，直接用内存缓存即可\nA: 好的。", [("decision", "内存缓存")]),
    ("U: Never use lodash.\nA: OK.\nU: Forget that rule about lodash.\nA: OK.", []),
    ("U: Remember that staging resets every night.\nA: Noted.", [("note", "Staging resets every night")]),
    ("U: 修复导出乱码\nA: 已修复导出乱码。\nU: 还是乱码", [("todo", "导出乱码")]),
    ("U: 导出的表格打开是乱码\nA: 已修复。\nU: 还是乱码", [("todo", "乱码")]),
    ("U: The login page flickers on load.\nA: I fixed the flicker.\nU: It keeps flickering.", [("todo", "login page")]),
    (EXPORT + "U: I just tried it, and the file has one column.", []),
    ("U: Let's leave the export for later.\nA: Understood.", [("todo", "the export")]),
    ("U: 批量删除先放一放\nA: 好的。", [("todo", "批量删除")]),
    ("U: 以后每次发版都要先跑回归\nA: 好的", [("pinned", "回归")]),
    ("U: Whenever you touch the schema, update the diagram.\nA: OK.", [("pinned", "diagram")]),
    ("U: Never use the word delve in this email.\nA: OK.", []),
    ("U: Thanks.\nA: Fixed and pushed.\n\n**TODO:** none\n**Risk:** low", []),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_only_what_holds_at_the_end_is_kept(folder, text, expected):
    folder.project.record(dialogue(text))
    found = holding(folder)
    assert [kind for kind, _ in found] == [kind for kind, _ in expected], found
    assert all(words.lower() in said.lower() for (_, said), (_, words) in zip(found, expected, strict=True)), found


def test_a_guess_says_that_it_is_one_and_a_label_does_not(folder):
    output = folder.run("record", "--json", stdin=dialogue("U: TODO: Oil the hinge\nNever log emails.\nA: Noted."))
    exact, guess = json.loads(output.stdout)["statements"]
    assert (exact["confidence"], exact["auto"], guess["auto"]) == (1, False, True)
    assert 0.7 <= guess["confidence"] < 1
    assert [item.fields["source"][:15] for item in folder.project.entries(auto=True)] == ["auto, dialogue,"]


def test_a_longer_copy_may_finish_a_task_and_no_copy_takes_anything_back(folder):
    asked = "U: Please add CSV export.\nA: Let me look.\n"
    copies = [dialogue(asked), dialogue(asked + "U: Go on.\nA: I added CSV export.")]
    for end, kind in enumerate(("todo", "done"), 1):
        folder.project.record(copies[end - 1])
        assert [(item.id, item.kind) for item in folder.project.entries()] == [(1, kind)]
        assert [folder.project.record(copy).changes for copy in copies[:end]] == [[]] * end


def test_a_guess_may_finish_an_exact_task_and_a_refutation_asks(folder):
    folder.project.add("todo", "Add CSV export", owner="Ana")
    folder.project.record(dialogue(EXPORT))
    assert [(item.id, item.kind, item.text, item.auto) for item in folder.project.entries()] == [
        (1, "done", "Add CSV export", True)
    ]
    folder.project.record(dialogue(EXPORT + "U: Still broken.\nA: Let me look."))
    task, doubt = folder.project.entries()
    assert (task.kind, doubt.fields["about"], doubt.fields["kind"]) == ("done", "#1", "Reopen")
    folder.project.confirm(doubt.ref)
    assert [(item.id, item.kind, item.fields["owner"]) for item in folder.project.entries()] == [(1, "todo", "Ana")]
    assert folder.project.record(dialogue(EXPORT)).changes == []


@pytest.mark.parametrize(
    "words", ["Cancel task 1", "Forget the PDF export, we are not doing it", "Drop the PDF export"]
)
def test_a_guess_drops_no_exact_task_but_asks(folder, words):
    folder.project.add("todo", "Add PDF export")
    for _ in range(2):
        folder.project.record(dialogue(f"U: {words}\nA: OK."))
    task, doubt = folder.project.entries()
    assert (task.kind, doubt.fields["about"], doubt.fields["kind"]) == ("todo", "#1", "Drop")
    folder.project.confirm(doubt.ref)
    assert folder.project.entries() == []


def test_a_later_session_only_asks_about_a_guess_too(folder):
    folder.project.record(dialogue("U: We need to add PDF export later.\nA: Noted."))
    folder.project.record(dialogue("U: Cancel task 1\nA: OK."))
    assert [(item.kind, item.fields.get("about")) for item in folder.project.entries()] == [
        ("todo", None),
        ("needs_confirmation", "#1"),
    ]


def test_a_guessed_decision_overturns_no_exact_one(folder):
    folder.project.add("decision", "We chose Redis for sessions")
    folder.project.record(dialogue("U: We chose Valkey for sessions.\nA: OK."))
    assert [(item.kind, item.superseded) for item in folder.project.entries()] == [
        ("decision", ""),
        ("needs_confirmation", ""),
    ]


def test_saying_a_guess_exactly_makes_it_exact(folder):
    folder.project.record(dialogue("U: Never log emails.\nA: Noted."))
    line = folder.read().split("\n")[4]
    assert folder.project.record("Pinned: Never log emails").changes
    assert [(item.auto, item.superseded) for item in folder.project.entries()] == [(True, "overturned"), (False, "")]
    assert line in folder.read()
    assert folder.project.record("Pinned: Never log emails").changes == []


def test_explain_says_what_was_left_out_and_all_sorts_by_line(folder):
    text = dialogue(EXPORT + "U: Still broken.\nA: Let me look.")
    assert "refuted" in folder.run("record", "--explain", "--dry-run", stdin=text).stdout
    output = folder.run("record", "--all", "--json", stdin=text).stdout
    assert [one["kind"] for one in json.loads(output)["statements"]][:2] == ["todo", "done"]


def test_thresholds_are_settings(folder):
    folder.write("thresholds.pinned = 1", ".recorder.toml")
    folder.project.record(dialogue("U: Never log emails.\nA: Noted."))
    assert [item.kind for item in folder.project.entries()] == ["needs_confirmation"]


WRITTEN = [row["turns"] for language in ("en", "zh") for row in conversations(language)]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WRITTEN), min_size=1, max_size=2, unique_by=id))
def test_a_conversation_that_is_recorded_again_changes_nothing(tmp_path_factory, parts):
    folder = Folder(tmp_path_factory.mktemp("again"))
    log = json.dumps([{"role": turn["speaker"], "content": turn["text"]} for part in parts for turn in part])
    folder.project.record(log)
    assert folder.project.record(log).changes == []


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("登录页还没有完成", ["todo"]),
        ("这个库采用 MIT 协议", []),
        ("我们用了三个小时才找到原因", []),
        ("提醒：周五不发版", []),
        ("对比工具已经写完了", ["done"]),
        ("Going with Postgres, we need transactions", ["decision"]),
        ("Let me check the logs, we need to rotate the keys", ["todo"]),
    ],
)
def test_documents_too_prefer_silence_to_a_false_entry(text, kinds):
    statements = recorder.parse(text)
    assert statements
    assert [one.kind for one in statements if one.kind != "note"] == kinds


def test_finished_work_has_the_commit_of_its_report_and_no_courtesy_in_its_title(folder):
    folder.project.record(
        "用户：请给称重页增加打印按钮。\n助手：已经给称重页增加了打印按钮，见 commit 9d41c7e，测试全部通过。"
    )
    [done] = folder.project.entries()
    assert (done.kind, done.text, done.fields["evidence"]) == ("done", "给称重页增加打印按钮", "commit 9d41c7e")
