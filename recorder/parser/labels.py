"""Labels and status marks at the edges of a line."""

from typing import NamedTuple

from recorder.document.fields import REF
from recorder.document.line import BOX_STATES, OWN_TAGS
from recorder.document.names import STATE_MARKS, is_placeholder, kind_named, state_named
from recorder.kinds import TASKS, Kind
from recorder.language import fold, meanings
from recorder.model import Action
from recorder.text.cleaning import CHINESE
from recorder.text.markdown import CHECKBOX
from recorder.text.regex import regex

_LABEL = regex(
    r"[*_]{0,2}([^\W\d_][\w -]{1,18}?)(?: ?[(（](@?[\w .-]{1,20})[)）])?[*_]{0,2} ?[:：](?:\*\*|__|[*_](?= ))? *"
)
_ONE_REF = rf"(?:{REF}|(?:T|TODO|TASK|ID)-?\d+(?![A-Za-z0-9]))"
_REF = regex(_ONE_REF)
_REFS = regex(rf"[\[`]?{_ONE_REF}[\]`]?(?:(?: ?[,，、&] ?| and )[\[`]?{_ONE_REF}[\]`]?)*")
_OWN_TAGS = regex(OWN_TAGS)
_LAST_WORDS = regex(r"(?:[:：(（]| [-–—]) ?([^\W\d][\w ]*)[)）]?[.。]?$")
_CROSSES = "❌❎✗✘✖🚫⛔🙅👎"


class Label(NamedTuple):
    kind: Kind
    # The rest of the line, and what stood in brackets after the label, as in "TODO(ana):".
    text: str
    aside: str = ""
    action: Action = Action.NONE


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


def read_label(line: str) -> Label | None:
    match = _LABEL.match(line) if ":" in line[:48] or "：" in line[:48] else None
    if not match:
        return None
    name, aside, rest = match[1], match[2] or "", line[match.end() :]
    if kind := kind_named(name):
        return Label(kind, rest, aside)
    action = meanings("actions").get(fold(name))
    if not action or aside or not rest or is_placeholder(rest):
        return None
    if action == "tried":
        # A failed approach keeps its label, which is all that tells it from other Notes.
        return Label(Kind.NOTE, line)
    if action.endswith("_with_ref") and not read_refs(rest)[0]:
        return None
    return Label(Kind.NOTE, rest, action=Action(action.removesuffix("_with_ref")))


def read_refs(text: str) -> tuple[tuple[str, ...], str]:
    """The REFs that a text opens with, and the words after them."""
    match = _REFS.match(text)
    if not match:
        return (), text
    refs = tuple(ref.removeprefix("#") for ref in _REF.findall(match[0]))
    return refs, text[match.end() :].lstrip(" :：,，;；-–—")


def read_mark(text: str) -> tuple[Kind | None, bool, str]:
    """The state that a checkbox or an emoji gives, whether it is a checkbox, and the text without it."""
    if box := CHECKBOX.match(text):
        return BOX_STATES[box[1]], True, text[box.end() :].lstrip()
    if tags := _OWN_TAGS.match(text):
        rest = text[tags.end() :]
        if tags["state"]:
            return state_named(tags["state"]), True, f"[{tags['priority']}] {rest}"
        return Kind.DONE if tags["id"] else None, True, rest
    bare = text.rstrip("\ufe0f ")
    for mark, rest in ((bare[:1], bare[1:].lstrip("\ufe0f ")), (bare[-1:], bare[:-1].rstrip())):
        if mark in STATE_MARKS:
            return STATE_MARKS[mark], mark in "☐☑☒⬜", rest
    return None, False, text
