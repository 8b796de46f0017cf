"""The one way in: `record`, the hooks, MCP and the Python interface all hand their turns to `ingest`."""

from collections.abc import Iterable

from recorder import archiver
from recorder.conversation.capture import within_room
from recorder.conversation.listening import Reviser, hear
from recorder.conversation.session import Session
from recorder.deltas.tags import Tag
from recorder.document.draft import Draft
from recorder.language.secrets import MASK
from recorder.merger.merge import merge
from recorder.model import Kind, Statement, Turn
from recorder.storage import clock
from recorder.storage.result import Result
from recorder.storage.store import Store


def ingest(
    store: Store,
    turns: Iterable[Turn],
    archive: bool = False,
    dry_run: bool = False,
    revise: Reviser | None = None,
    session: Session | None = None,
) -> Result:
    """With a `session`, the turns continue it, and only what is worth capturing is kept."""
    settings, today = store.location.settings, clock.now().date()
    if session:
        turns = session.with_context(turns)
    heard = hear(turns, settings, today, revise)
    said: list[Statement] = []
    tags: list[Tag] = []
    # The turns themselves are not kept, so that a huge transcript streams.
    for one in [session.take(list(turns), heard)] if session else heard:
        said += one.statements
        tags += one.tags
        archive = archive or one.archive
    if session and not said and not tags:
        return Result()
    # The last value for a key stands.
    values = {(tag.group, tag.key): tag.value for tag in tags if tag.is_sure}
    statements: list[Statement] = []

    def plan(draft: Draft) -> None:
        waiting = sum(entry.kind is Kind.NEEDS_CONFIRMATION for entry in draft.progress.entries)
        statements[:] = within_room(said, waiting) if session else said
        statements.extend(tag.as_doubt() for tag in tags if not tag.is_sure)
        merge(draft, statements)
        for (group, key), value in values.items():
            draft.memory.set(group, key, value)
        archiver.after_recording(draft, archive)

    result = store.change(plan, dry_run, " ".join(statement.text for statement in said[:50]))
    result.statements = statements
    masked = [one.line for one in statements if MASK in "".join((one.text, *one.details, *one.fields.values()))]
    masked += [tag.line for tag in tags if MASK in tag.value]
    result.warnings += [f"line {line}: masked what looks like a secret" for line in dict.fromkeys(masked)]
    return result
