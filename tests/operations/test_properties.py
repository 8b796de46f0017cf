"""The promises, on generated input."""

from collections import Counter

from helpers.generated import WORDS, lines_of, record
from hypothesis import given, settings
from hypothesis import strategies as st

import recorder
from recorder.document.archive import Archive, without_stamp
from recorder.document.progress import Progress
from recorder.text.markdown import escape, unescape

HOSTILE = [
    *[
        "## Done",
        "[#3]",
        "<!--",
        "-->",
        "```",
        "~~~",
        "[/api]",
        "（Owner：x）",
        "(Added: 2020-01-01)",
        "\x1b[2J",
        "\u2028",
        "\\",
        "`",
        "**",
        "(",
        ")",
        "- ",
        "> ",
        "#7",
        ": ",
        ", ",
        "。",
    ],
    "<!-- recorder: last-id 999 -->",
    "<<<<<<< HEAD",
    "| a | b |",
    "[P0][DOING][#1]",
    "2020-01-01: ",
    "Needs-Confirmation: ",
]


DELTAS = lines_of(WORDS) | lines_of(WORDS + HOSTILE)
FILE_PIECES = [
    *HOSTILE,
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\n## TODO\n",
    "\n## Notes\n",
    "\n### x\n",
    "\n- ",
    "\n|---|\n",
    "\t",
    "\ufeff",
    "x",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FILE_PIECES), max_size=30).map("".join) | st.text())
def test_reading_then_printing_is_the_identity(text):
    assert str(Progress(text)) == text


@given(st.lists(st.sampled_from([*HOSTILE, "a", "<b>", "![x](y)"]), max_size=6).map("".join))
def test_escaping_is_undone_by_reading(text):
    assert unescape(escape(text)) == text


@settings(max_examples=200)
@given(st.text() | DELTAS, st.sampled_from([None, "user", "assistant"]))
def test_any_text_sorts_into_statements_of_one_printable_line(text, speaker):
    for statement in recorder.parse(text, speaker):
        assert statement.text.strip()
        assert statement.text.splitlines() == [statement.text]
        assert "\x1b" not in statement.text


@settings(max_examples=200)
@given(st.lists(DELTAS, min_size=1, max_size=5))
def test_the_promises_hold_through_any_history(deltas):
    files = ("", "")
    for day, delta in enumerate(deltas, 1):
        after = record(files, delta, day)
        old, new = Progress(files[0]), Progress(after[0])
        protected = [[one.lines for one in side.entries if one.kind in ("pinned", "decision")] for side in (old, new)]
        assert all(lines in protected[1] for lines in protected[0])
        assert without_stamp(after[1]).startswith(without_stamp(files[1]))
        ids = Counter(one.id for one in new.entries + Archive(after[1]).entries if one.id and not one.retired)
        assert sorted(ids.elements()) == list(range(1, new.last_id + 1))
        assert [line for line in after[0].split("\n") if line.startswith("#")][1:] == [
            line for line in record(("", ""), "", 1)[0].split("\n") if line.startswith("#")
        ][1:]
        files = after
    for delta in deltas:
        assert record(files, delta, 21) == files


def test_huge_lines_and_deep_nesting_are_cut_into_entries_without_loss(folder):
    words = [f"word{number}" for number in range(3000)]
    nested = "".join(f"{'  ' * depth}- the item at level{depth}x\n" for depth in range(400))
    folder.project.record(f"The words are {' '.join(words)}\n\n{nested}")
    text = folder.read() + folder.read("progress.archive.md")
    assert set(words) <= set(text.replace("…", "").split())
    assert all(f"level{depth}x" in text for depth in range(400))
    assert max(len("".join(entry.lines)) for entry in Progress(folder.read()).entries) <= 2000
