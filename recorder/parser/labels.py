"""Labels and status marks at the edges of a line."""

from recorder.document.reading import kind_named
from recorder.model import Kind
from recorder.text.regex import regex

_LABEL = regex(
    r"[*_]{0,2}([^\W\d_][\w -]{1,18}?)(?: ?[(（](@?[\w .-]{1,20})[)）])?[*_]{0,2} ?[:：](?:\*\*|__|[*_](?= ))? *"
)
_BOX = regex(r"\[([ xX✓~/-])\]\s+")
_OWN_PREFIX = regex(r"(?:\[(P\d)\] ?\[(OPEN|DOING)\] ?|\d{4}-\d\d-\d\d: )(\[#\d+\] )?")
_MARKS = {
    **dict.fromkeys("✅☑☒✔✓xX", Kind.DONE),
    **dict.fromkeys("⏳🚧🔄~/-", Kind.DOING),
    **dict.fromkeys("☐⬜ ", Kind.TODO),
}


def read_label(line: str) -> tuple[Kind, str, str] | None:
    """The kind, the label as written with any "(owner)" or "(P0)", and the rest of the line."""
    match = _LABEL.match(line) if ":" in line[:48] or "：" in line[:48] else None
    kind = kind_named(match[1]) if match else None
    return (kind, match[2] or "", line[match.end() :]) if match and kind else None


def read_mark(text: str) -> tuple[Kind | None, bool, str]:
    """The state that a checkbox or an emoji gives, whether it is a checkbox, and the text without it."""
    if box := _BOX.match(text):
        return _MARKS[box[1]], True, text[box.end() :]
    if own := _OWN_PREFIX.match(text):
        state = {"OPEN": Kind.TODO, "DOING": Kind.DOING}.get(own[2]) or (Kind.DONE if own[3] else None)
        return state, True, (f"[{own[1]}] " if own[1] else "") + text[own.end() :]
    bare = text.rstrip("\ufe0f ")
    for mark, rest in ((bare[:1], bare[1:].lstrip("\ufe0f ")), (bare[-1:], bare[:-1].rstrip())):
        if mark in _MARKS and not mark.isascii():
            return _MARKS[mark], mark in "☐☑☒⬜", rest
    return None, False, text
