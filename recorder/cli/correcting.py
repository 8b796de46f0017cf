"""The commands that say it directly, or correct it."""

import sys
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from recorder.cli.options import DryRun, File, Json, Owner, Priority, State, kind_from, open_store
from recorder.cli.reports import report, show_items
from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import show, warn
from recorder.document.draft import Draft
from recorder.document.fields import FIELDS
from recorder.document.links import CLOSE_CALL
from recorder.errors import RecorderError, UsageError
from recorder.language import say
from recorder.model import Kind
from recorder.operations import editing
from recorder.recall.items import Item

Id = Annotated[str, Argument("A task's ID.", "ID")]
Ref = Annotated[str, Argument("A task's ID, or another ref from `recorder list`.", "REF")]
Text = Annotated[str | None, Option("--text", "New wording.", "TEXT")]
Due = Annotated[str | None, Option("--due", "2026-03-06, Friday, next Monday…", "DATE")]
Context = Annotated[str | None, Option("--context", "A path or link.", "PATH")]
Reason = Annotated[str | None, Option("--reason", "Why.", "TEXT")]
Mitigation = Annotated[str | None, Option("--mitigation", "What limits a risk.", "TEXT")]
Confidence = Annotated[str | None, Option("--confidence", "For an assumption: High, Med or Low.", "LEVEL")]
Evidence = Annotated[str | None, Option("--evidence", "A commit, PR, path or link.", "TEXT")]
_KEYS = {"p": Kind.PINNED, "d": Kind.DECISION, "t": Kind.TODO, "r": Kind.RISK, "a": Kind.ASSUMPTION, "o": Kind.NOTE}


def _change(plan: Callable[[Draft], None], file: str | None, dry_run: bool, as_json: bool, sample: str = "") -> None:
    store = open_store(file)
    report(store.change(plan, dry_run, sample), store.location, dry_run, as_json)


def _fields_among(options: Mapping[str, Any]) -> dict[str, str | None]:
    return {name: options[name] for name, field in FIELDS.items() if field.allowed and name in options}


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
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Add one entry, word for word."""
    wanted = kind_from(kind)
    values = _fields_among(locals())
    _change(lambda draft: editing.add(draft, wanted, text, values), file, dry_run, as_json, text)


def start(ref: Id, file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move a task to In Progress."""
    _change(lambda draft: editing.advance(draft, ref, Kind.DOING), file, dry_run, as_json)


def done(ref: Id, evidence: Evidence = None, file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Finish a task."""
    _change(lambda draft: editing.advance(draft, ref, Kind.DONE, evidence), file, dry_run, as_json)


def edit(
    ref: Ref,
    text: Text = None,
    state: Annotated[State | None, Option("--state", "Move or reopen a task.")] = None,
    priority: Priority = None,
    owner: Owner = None,
    due: Due = None,
    context: Context = None,
    reason: Reason = None,
    mitigation: Mitigation = None,
    confidence: Confidence = None,
    evidence: Evidence = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Change an entry's wording, fields or state."""
    values = _fields_among(locals())
    if all(value is None for value in (text, state, *values.values())):
        raise UsageError('Say what to change, as in --text "…", --state open or --owner "".')
    _change(lambda draft: editing.edit(draft, ref, text, state.kind if state else None, values), file, dry_run, as_json)


def confirm(
    ref: Ref,
    kind: Annotated[str | None, Option("--as", "What it becomes, if not what its Kind field says.", "KIND")] = None,
    text: Text = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Accept a Needs-Confirmation note."""
    wanted = kind_from(kind) if kind else None
    _change(lambda draft: editing.confirm(draft, ref, wanted, text), file, dry_run, as_json)


def drop(ref: Ref, reason: Reason = None, file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Remove any entry, into the archive."""
    _change(lambda draft: editing.drop(draft, ref, reason), file, dry_run, as_json)


def undo(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Take back the last change; repeat to go further."""
    from recorder.storage.undo import take_back

    store = open_store(file)
    report(take_back(store, dry_run), store.location, dry_run, as_json, done="took_back")


def review(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Answer the Needs-Confirmation notes, one key each."""
    record = open_store(file).read()
    doubts, language = record.select([Kind.NEEDS_CONFIRMATION]), record.progress.language
    if as_json or not doubts:
        show_items(doubts, language, as_json, "nothing_to_review")
        return
    for number, doubt in enumerate(doubts, 1):
        show("\n  - ".join([f"\n[{number}/{len(doubts)}] {doubt.text}", *doubt.details]))
        if (key := _answer(doubt, language)) == "q":
            return
        try:
            if key == "n":
                drop(doubt.ref, None, file, dry_run)
            elif key != "s":
                confirm(doubt.ref, _KEYS.get(key), None, file, dry_run)
        except RecorderError as error:
            warn(str(error))


def _answer(doubt: Item, language: str) -> str:
    from typer import getchar

    kind = doubt.fields.get("kind")
    is_pair = kind == CLOSE_CALL
    prompt = say(language, "ask_merge" if is_pair else "ask_kind" if kind else "ask_bare", kind=kind)
    print(prompt + ("" if is_pair else "\n" + say(language, "other_kinds")), end="\n> ", flush=True)
    while True:
        key = (getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q").lower()
        if key in ("n", "s", "q", *("y" if kind else ""), *({} if is_pair else _KEYS)):
            print(key)
            return key
