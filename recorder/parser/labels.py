"""Labels and status marks at the edges of a line."""

from recorder.document.fields import REF
from recorder.document.reading import is_placeholder, kind_named
from recorder.language import fold, meanings
from recorder.model import TASKS, Kind
from recorder.text.cleaning import CHINESE
from recorder.text.regex import regex

_LABEL = regex(
    r"[*_]{0,2}([^\W\d_][\w -]{1,18}?)(?: ?[(（](@?[\w .-]{1,20})[)）])?[*_]{0,2} ?[:：](?:\*\*|__|[*_](?= ))? *"
)
_ONE_REF = rf"(?:{REF}|(?:T|TODO|TASK|ID)-?\d+(?![A-Za-z0-9]))"
_REF = regex(_ONE_REF)
_REFS = regex(rf"[\[`]?{_ONE_REF}[\]`]?(?:(?: ?[,，、&] ?| and )[\[`]?{_ONE_REF}[\]`]?)*")
_BOX = regex(r"\[([ xX✓~/-])\]\s+")
_OWN_PREFIX = regex(r"(?:\[(P\d)\] ?\[(OPEN|DOING)\] ?|\d{4}-\d\d-\d\d: )(\[#\d+\] )?")
_LAST_WORDS = regex(r"(?:[:：(（]| [-–—]) ?([^\W\d][\w ]*)[)）]?[.。]?$")
_CROSSES = "❌❎✗✘✖🚫⛔🙅👎"
_MARKS = {
    **dict.fromkeys("✅☑☒✔✓xX", Kind.DONE),
    **dict.fromkeys("⏳🚧🔄~/-", Kind.DOING),
    **dict.fromkeys("☐⬜ ", Kind.TODO),
}


def read_state(text: str) -> tuple[Kind | None, str]:
    """The state that ends a line, as in "Login page - done", and the text without it."""
    match = _LAST_WORDS.search(text, max(0, len(text) - 24))
    kind = kind_named(match[1]) if match else None
    work = text[: match.start()].rstrip() if match else ""
    names_work = " " in work or len(CHINESE.findall(work)) > 2
    return (kind, work) if kind in TASKS and names_work else (None, text)


def is_crossed(text: str) -> bool:
    """Whether a mark says "not this", or "not done"."""
    bare = text.rstrip("\ufe0f ")
    return bool(bare) and (bare[0] in _CROSSES or bare[-1] in _CROSSES)


def read_action(line: str) -> tuple[str, str] | None:
    """What a label such as "Cancelled:" says is to happen, and the rest of the line."""
    match = _LABEL.match(line) if ":" in line[:48] or "：" in line[:48] else None
    action = meanings("actions").get(fold(match[1])) if match and not match[2] else None
    rest = line[match.end() :] if match else ""
    # In minutes, "Resolved:" opens a decision.
    if not action or not rest or is_placeholder(rest) or (action == "resolved" and not read_refs(rest)[0]):
        return None
    return action.replace("lifted", "resolved"), rest


def is_labelled(line: str) -> bool:
    return bool(read_label(line) or read_action(line))


def read_refs(text: str) -> tuple[tuple[str, ...], str]:
    """The REFs that a text opens with, and the words after them."""
    match = _REFS.match(text)
    if not match:
        return (), text
    refs = tuple(ref.removeprefix("#") for ref in _REF.findall(match[0]))
    return refs, text[match.end() :].lstrip(" :：,，;；-–—")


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
