"""What `check --against` tells a pull request's reviewer, in words and as GitHub's annotations."""

from typing import NamedTuple

from recorder.cli.listings import finding_data
from recorder.cli.terminal import show
from recorder.document.findings import Finding
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.pending.differences import Difference
from recorder.storage.locate import Location
from recorder.text.cleaning import one_line


class Effect(NamedTuple):
    """One thing that a branch does to a record."""

    file: str
    action: str
    kind: str
    ref: str
    text: str
    message: str
    frees_of_a_rule: bool


def effect_of(difference: Difference, location: Location) -> Effect:
    before, after = difference
    entry = after or difference.entry
    words = entry.text if not before or before.text == entry.text else f"{before.text} → {entry.text}"
    news = [line for line in entry.sub_lines if not before or line not in before.sub_lines]
    news += [
        f"{name.capitalize()}: {value}"
        for name, value in entry.fields.items()
        if name != "added" and (not before or before.fields.get(name) != value)
    ]
    message = one_line(f"{difference.headline}: {words}" + (f" ({'; '.join(news)})" if news else ""))
    file = location.from_root(location.progress)
    return Effect(file, difference.action, entry.kind, entry.ref, entry.text, message, difference.frees_of_a_rule)


def show_effects(effects: list[Effect]) -> None:
    for file in dict.fromkeys(effect.file for effect in effects):
        show(tr("What this branch does to {}:", file))
        show("\n".join(f"  {effect.message}" for effect in effects if effect.file == file))


def annotate(effects: list[Effect], findings: list[Finding], location: Location) -> None:
    for finding in findings:
        found = finding_data(finding, location)
        file = finding.path or location.from_root(location.archive if finding.in_archive else location.progress)
        _annotation(str(found["level"]), f"file={_escaped(file, ':,')},line={finding.line},", finding.message)
    for effect in effects:
        if effect.kind == Kind.PINNED:
            _annotation("warning" if effect.frees_of_a_rule else "notice", "", effect.message)


def _annotation(level: str, place: str, message: str) -> None:
    show(f"::{level} {place}title=recorder::{_escaped(message)}")


def _escaped(text: str, more: str = "") -> str:
    return "".join(f"%{ord(mark):02X}" if mark in "%\r\n" + more else mark for mark in text)
