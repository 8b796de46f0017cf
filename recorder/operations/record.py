"""The one way in: `record`, the hooks, MCP and the Python interface all hand what they heard to `ingest`."""

from collections.abc import Iterable
from dataclasses import replace

from recorder import archiver
from recorder.conversation.listener import Adviser, Heard, hear
from recorder.document.draft import Draft
from recorder.language.messages import tr
from recorder.language.secrets import MASK
from recorder.merger.guess_limits import merge_guesses
from recorder.merger.merge import merge
from recorder.model import Event, Turn
from recorder.operations import editing
from recorder.operations.store import Store
from recorder.storage import clock
from recorder.storage.capture_gaps import Gaps
from recorder.storage.result import Result
from recorder.text.cleaning import shorten


def listen(
    store: Store,
    turns: Iterable[Turn],
    adviser: Adviser | None = None,
    as_document: bool = False,
    is_typed: bool = False,
) -> Heard:
    marked = with_gaps_marked(store, turns)
    heard = hear(marked, store.location.settings, clock.now().date(), adviser, as_document)
    heard.may_be_replay = not is_typed or any(turn.origin for turn in marked)
    return heard


def with_gaps_marked(store: Store, turns: Iterable[Turn]) -> list[Turn]:
    gaps = Gaps(store.location)
    return [replace(turn, event=Event.UNHEARD) if gaps.hold(turn) else turn for turn in turns]


def ingest(store: Store, heard: Heard, archive: bool = False, dry_run: bool = False) -> Result:
    tags = heard.tags
    doubted = [tag.as_doubt() for tag in tags if not tag.is_sure]
    # The last value for a key stands.
    values = {(tag.group, tag.key): tag.value for tag in tags if tag.is_sure}
    statements = heard.statements + doubted

    def plan(draft: Draft) -> None:
        for delta in filter(None, (*heard.deltas, doubted)):
            merge(draft, delta, editing.confirm, heard.may_be_replay)
        if heard.guesses or heard.objections:
            merge_guesses(draft, heard.guesses, heard.objections)
        for (group, key), value in values.items():
            draft.memory.set(group, key, value)
        archiver.after_recording(draft, archive or heard.archive)

    result = store.change(plan, dry_run, " ".join(statement.text for statement in statements[:50]))
    result.statements = statements
    result.left_out, result._refusals = heard.left_out, heard.refusals
    masked = [said.line for said in statements if MASK in "".join((said.text, *said.details, *said.fields.values()))]
    masked += [tag.line for tag in tags if MASK in tag.value]
    result.warnings += heard.warnings + heard.refusals
    result.warnings += [
        tr("line {}: masked what looks like a secret as {}", line, MASK) for line in dict.fromkeys(masked)
    ]
    result.warnings += [
        tr(
            '"{}" was skipped, but may differ in what was masked; `recorder add` adds it regardless',
            shorten(change.text, 60),
        )
        for change in result.skipped
        if MASK in change.text
    ]
    return result
