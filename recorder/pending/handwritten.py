"""A file of labelled lines, which someone without recorder has left in progress.d/. They count as an agent's words."""

import datetime
from contextlib import suppress
from dataclasses import replace

from recorder.conversation.listener import hear
from recorder.deltas.dialogue import turns_of
from recorder.document.draft import Draft
from recorder.document.names import iso_date
from recorder.errors import RecorderError
from recorder.kinds import KIND_NAMES, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.secrets import MASK
from recorder.merger.merge import merge
from recorder.merger.references import Confirm
from recorder.model import Statement
from recorder.text.markdown import HEADING


def apply_lines(draft: Draft, name: str, text: str, confirm: Confirm) -> list[str]:
    """Returns its warnings."""
    now = draft.now
    with suppress(ValueError):
        now = min(now, datetime.datetime.fromisoformat(iso_date(name)))
    lines = ["" if line.strip() == MASK else line for line in text.split("\n")]
    heard = hear(turns_of("\n".join(lines)), draft.settings, now.date(), as_document=True)
    if heard.refusals:
        raise RecorderError(heard.refusals[0])
    if MASK not in text and not any(statement.is_exact for statement in heard.statements):
        raise RecorderError(tr("it has no labelled line, such as `Decision: …`"))
    own = replace(draft, now=now, by_agent=True, is_pending=True, refs_go_by_words=True, changes=[], warnings=[])
    merge(own, list(map(_unless_guessed, heard.statements)), confirm)
    unread = [tr("line {}: {}", one.line, one.why) for one in heard.left_out if not HEADING.match(one.text)]
    return [*heard.warnings, *own.warnings, *unread]


def _unless_guessed(statement: Statement) -> Statement:
    """Nobody sees what is made of prose here, so it waits for the owner."""
    if statement.is_exact or statement.kind is Kind.NEEDS_CONFIRMATION:
        return statement
    fields = {**statement.fields, "kind": KIND_NAMES[statement.kind]}
    return replace(statement, kind=Kind.NEEDS_CONFIRMATION, fields=fields, task=None, part_of=None)


def without_wordings(text: str, wordings: list[str]) -> str:
    """Each line that has one of them is masked whole."""
    forgotten = list(map(wording, wordings))
    lines = text.split("\n")
    return "\n".join(MASK if any(words in wording(line) for words in forgotten) else line for line in lines)
