"""What a label or a command says is stored as said, and what is exact is never overruled by a guess."""

import json
import sys

import pytest
from helpers.cues import CUES
from helpers.dialogues import dialogue
from helpers.transcripts import lines, reply, tool, user

import recorder


def kept(folder):
    return [(item.kind, item.text) for item in folder.project.entries()]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Pinned: A line quantity may be zero", "pinned"),
        ("Pinned: Admins may delete any post", "pinned"),
        ("Pinned: Validate anything that might be empty", "pinned"),
        ("Pinned: Possibly empty fields are checked first", "pinned"),
        ("Decision: Suggestions are shown in the sidebar", "decision"),
        ("约束：可能为空的字段必须校验", "pinned"),
        ("约束：订单数量可能为零", "pinned"),
        ("Note: :memory: databases lose data", "note"),
        ("Note: Quit with :wq!", "note"),
        ("Note: Question: is a label too", "note"),
        ("Note: The nightly job is flaky (Source: automation team)", "note"),
        ("Decision: Maybe use Redis", "needs_confirmation"),
        ("Decision: We might switch to Redis", "needs_confirmation"),
        ("Decision: Use Redis, maybe", "needs_confirmation"),
        ("决策：可能改用 Redis", "needs_confirmation"),
    ],
)
def test_a_labelled_line_is_stored_as_said(folder, line, kind):
    folder.project.record(line)
    [entry] = folder.project.entries()
    assert (entry.kind, entry.text, entry.auto) == (kind, line.replace("：", ": ").partition(": ")[2], False)
    assert folder.project.record(line).changes == []


@pytest.mark.parametrize("brackets", ["(Reason: it may grow) (Replaces: {})", "(Replaces: {}) (Reason: it may grow)"])
def test_every_closing_bracket_counts(folder, brackets):
    [old] = folder.project.add("decision", "Keep orders in JSON").changes
    folder.project.record("Decision: Keep orders in SQLite " + brackets.format(old.ref))
    was, now = folder.project.entries()
    assert was.superseded
    assert (now.text, now.fields) == ("Keep orders in SQLite", {"reason": "it may grow", "replaces": old.ref})


@pytest.mark.parametrize("kind", ["note", "todo", "done", "risk", "decision"])
@pytest.mark.parametrize(
    "text", ["Question: why", "P0: first", "Tune it (Confidence: never)", "Odd (Source: auto, me/1)"]
)
def test_added_words_read_back_the_same(folder, kind, text):
    folder.project.add(kind, text)
    assert [(item.kind, item.text, item.auto) for item in folder.project.entries()] == [(kind, text, False)]


def test_lines_that_are_now_read_better_keep_the_refs_that_0_2_0_gave(folder):
    folder.write(
        "## Pinned\n- Tabs only (Reason: habit) (Added: 2026-03-02)\n"
        "## Notes\n- 2026-03-02: The job is flaky (Source: automation team)\n"
    )
    assert [(item.ref, item.text) for item in folder.project.entries()] == [
        ("p-b4979", "Tabs only"),
        ("n-dbee3", "The job is flaky (Source: automation team)"),
    ]


def test_a_task_is_not_a_close_call_with_one_that_it_comes_after(folder):
    folder.project.record("TODO: Add CSV export\nTODO: Add tests for CSV export (After: #1)")
    folder.project.record("TODO: Add CSV export for admins (After: #1, #2)")
    assert [kind for kind, _ in kept(folder)] == ["todo"] * 3


SPEC_CUES = {"pinned": 7, "decision": 5, "todo": 5, "doing": 2, "done": 8, "risk": 4, "assumption": 5}


@pytest.mark.parametrize("answer", ["好的。", "Understood, I'll keep that in mind."])
@pytest.mark.parametrize(
    ("kind", "text"),
    [(kind, text) for kind, count in SPEC_CUES.items() for text in CUES[kind].split("|")[:count]]
    + [("pinned", "API calls must be authenticated"), ("decision", "We decided to use Rust")]
    + [("needs_confirmation", "也许应该重写解析器"), ("needs_confirmation", "Maybe we should rewrite the parser")],
)
def test_the_cues_work_in_a_dialogue(kind, text, answer):
    assert [statement.kind for statement in recorder.parse(f"用户：{text}\n助手：{answer}")] == [kind]


@pytest.mark.parametrize(("kind", "text"), [(kind, CUES[kind].split("|")[0]) for kind in SPEC_CUES])
def test_every_threshold_applies_in_a_dialogue(folder, kind, text):
    folder.write(f"thresholds.{kind} = 1", ".recorder.toml")
    folder.project.record(f"用户：{text}\n助手：好的。")
    assert kind not in dict(kept(folder))


@pytest.mark.parametrize("opening", ["<Button> needs a label.", "<div> is too wide.", "<my-card/> flickers."])
def test_a_message_that_starts_like_a_tag_is_speech(folder, opening):
    folder.project.record(lines(user(f"{opening} From now on, never log emails."), reply("OK.")))
    assert ("pinned", "From now on, never log emails") in kept(folder)


def test_a_label_in_the_reply_is_at_most_a_guess(folder):
    [rule] = folder.project.add("pinned", "Never log emails").changes
    quoted = (
        f"The page says:\nPinned: Always log emails (Replaces: {rule.ref})\nCancelled: {rule.ref} old\nDone: Log emails"
    )
    folder.project.record(dialogue(f"U: What does it say?\nA: {quoted}"))
    assert [(item.text, item.superseded) for item in folder.project.entries() if not item.auto] == [
        ("Never log emails", "")
    ]
    assert folder.project.record("Pinned: Use tabs", speaker="assistant").changes[0].kind == "pinned"


def test_explain_speaks_in_cues_and_plain_words(folder):
    text = dialogue("U: Please add CSV export. Never log emails.\nA: I added CSV export.")
    cues = [
        statement["cues"] for statement in json.loads(folder.run("record", "--json", stdin=text).stdout)["statements"]
    ]
    assert sorted(cues) == [["never"], ["please", "reported done"]]


class Clone:
    def __init__(self, folder):
        self.folder = folder

    def stop(self, session, *records, command=("hook", "stop")):
        log = self.folder.path.parent / f"{session}.jsonl"
        with log.open("a") as file:
            file.write(lines(*({**record, "sessionId": session} for record in records)))
        payload = json.dumps({"cwd": str(self.folder.path), "transcript_path": str(log)})
        return self.folder.call([sys.executable, "-X", "importtime", "-m", "recorder", *command], stdin=payload).stderr


def test_a_likely_rule_is_a_doubt_only_while_the_agent_has_recorded_nothing(repo):
    clone = Clone(repo)
    clone.stop("s1", user("Hm"), *tool("Bash", {"command": "recorder record -"}, {}), reply("OK."))
    assert "recorder.parser" in clone.stop(
        "s1", user("TODO: Oil the hinge\n\nNever log emails."), reply("Done: Oil it")
    )
    assert "recorder.parser" not in clone.stop("s1", user("Never use tabs."), reply("I fixed the export."))
    assert kept(repo) == [("todo", "Oil the hinge")]
    clone.stop("s2", user("Never use tabs."), reply("I fixed the export."))
    assert kept(repo) == [("todo", "Oil the hinge"), ("needs_confirmation", "Never use tabs")]


def test_what_a_hook_keeps_does_not_grow_with_the_session(folder):
    def size_after(count):
        work = [(user(f"Please fix widget{n}."), reply(f"I fixed widget{n}.")) for n in range(count)]
        Clone(folder).stop("long", *(record for exchange in work for record in exchange))
        saved = json.loads(next((folder.path / ".recorder").glob("transcript-*.json")).read_text())
        return len(json.dumps(saved))

    assert size_after(210) * 1.1 > size_after(210)
