"""The commands that say it directly, or correct it."""

from collections.abc import Callable
from typing import Annotated

from recorder.cli.options import DryRun, File, Json, Owner, Priority, State, kind_from, open_store
from recorder.cli.reports import report
from recorder.cli.signatures import Argument, Option
from recorder.document.draft import Draft
from recorder.document.fields import fields_among
from recorder.errors import UsageError
from recorder.language.messages import tr
from recorder.model import Kind
from recorder.operations import editing

Id = Annotated[str, Argument("A task's ID.", "ID")]
Ref = Annotated[str, Argument("A task's ID, or another ref from `recorder list`.", "REF")]
Refs = Annotated[list[str], Argument("IDs or refs, which change together.", "REF")]
Text = Annotated[str | None, Option("--text", "New wording.", "TEXT")]
Due = Annotated[str | None, Option("--due", "2026-03-06, Friday, next Monday…", "DATE")]
Context = Annotated[str | None, Option("--context", "A path or link.", "PATH")]
Reason = Annotated[str | None, Option("--reason", "Why.", "TEXT")]
Mitigation = Annotated[str | None, Option("--mitigation", "What limits a risk.", "TEXT")]
Confidence = Annotated[str | None, Option("--confidence", "For an assumption: High, Med or Low.", "LEVEL")]
Evidence = Annotated[str | None, Option("--evidence", "A commit, PR, path or link.", "TEXT")]
After = Annotated[str | None, Option("--after", "Tasks that must be finished first.", "IDS")]
Waiting = Annotated[str | None, Option("--waiting", "What else a task waits for.", "WHY")]
Scope = Annotated[str | None, Option("--scope", "The paths or globs that it is limited to.", "PATHS")]
Note = Annotated[str | None, Option("--note", "Words to keep under it, with the date.", "TEXT")]


def _change(plan: Callable[[Draft], None], file: str | None, dry_run: bool, as_json: bool, sample: str = "") -> None:
    store = open_store(file)
    report(store.change(plan, dry_run, sample), store.location, dry_run, as_json)


def add(
    kind: Annotated[str, Argument("pinned, decision, todo, doing, done, risk, assumption or note.")],
    text: Annotated[str, Argument("The entry, word for word.")],
    priority: Priority = None,
    owner: Owner = None,
    due: Due = None,
    context: Context = None,
    reason: Reason = None,
    mitigation: Mitigation = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    after: After = None,
    waiting: Waiting = None,
    scope: Scope = None,
    replaces: Annotated[str | None, Option("--replaces", "The entry that this takes the place of.", "REF")] = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Add one entry, word for word."""
    wanted = kind_from(kind)
    values = fields_among(locals())
    _change(lambda draft: editing.add(draft, wanted, text, values), file, dry_run, as_json, text)


def start(
    ref: Id, owner: Owner = None, note: Note = None, file: File = None, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Move a task to In Progress. With an owner, this claims it."""
    _change(lambda draft: editing.advance(draft, [ref], Kind.DOING, {"owner": owner}, note), file, dry_run, as_json)


def done(
    refs: Refs,
    evidence: Evidence = None,
    note: Note = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Finish tasks, or tick a step such as 7.2."""
    _change(lambda draft: editing.advance(draft, refs, Kind.DONE, {"evidence": evidence}, note), file, dry_run, as_json)


def edit(
    ref: Ref,
    text: Text = None,
    state: Annotated[State | None, Option("--state", "Move or reopen a task.")] = None,
    kind: Annotated[str | None, Option("--kind", "File it as another kind.", "KIND")] = None,
    note: Note = None,
    priority: Priority = None,
    owner: Owner = None,
    due: Due = None,
    context: Context = None,
    reason: Reason = None,
    mitigation: Mitigation = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    after: After = None,
    waiting: Waiting = None,
    scope: Scope = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Change an entry's wording, fields or state."""
    values = fields_among(locals())
    if all(value is None for value in (text, state, kind, note, *values.values())):
        raise UsageError(tr('Say what to change, as in --text "…", --state open or --owner "".'))
    if state and kind:
        raise UsageError(tr("--kind: give either a kind or a state."))
    wanted = kind_from(kind) if kind else state.kind if state else None
    _change(lambda draft: editing.edit(draft, ref, text, wanted, values, note, bool(kind)), file, dry_run, as_json)


def confirm(
    refs: Refs,
    kind: Annotated[str | None, Option("--as", "What it becomes, if not what its Kind field says.", "KIND")] = None,
    text: Text = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Accept Needs-Confirmation notes or guesses, or say that other entries still hold."""
    wanted = kind_from(kind) if kind else None
    _change(lambda draft: editing.confirm(draft, refs, wanted, text), file, dry_run, as_json)


def drop(
    refs: Refs,
    reason: Reason = None,
    forget: Annotated[bool, Option("--forget", "Keep the words out of the archive too.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Remove any entries, into the archive."""
    store = open_store(file)
    report(
        store.drop(lambda draft: editing.drop(draft, refs, reason, forget), dry_run), store.location, dry_run, as_json
    )


def undo(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Take back the last change; repeat to go further."""
    from recorder.operations.undo import take_back

    store = open_store(file)
    report(take_back(store, dry_run), store.location, dry_run, as_json, done="took_back")
