"""Showing the result of a command that changes the record."""

from collections.abc import Callable, Mapping

from recorder.cli.listings import kind_name
from recorder.cli.options import open_store
from recorder.cli.terminal import show, show_diff, show_json, show_table, warn
from recorder.document.draft import Draft
from recorder.document.fields import handle_of
from recorder.kinds import Kind
from recorder.language import headlines
from recorder.language.messages import tr, translated
from recorder.model import Change
from recorder.storage.files import read_text
from recorder.storage.locate import Location
from recorder.storage.result import Result, as_data
from recorder.text.cleaning import one_line, shorten

_MOST_SKIPPED = 60
_MOST_MOVES = 10
_MOST_WARNINGS = 10


def report(
    result: Result,
    location: Location,
    dry_run: bool,
    as_json: bool,
    done: str = headlines.UPDATED_FILE,
    idle: str = headlines.NOTHING_CHANGED,
    print_files: bool = False,
    data: Mapping[str, object] | None = None,
) -> None:
    """`done` and `idle` are the messages for when something changed and when nothing did."""
    for warning in result.warnings[:_MOST_WARNINGS]:
        warn(warning)
    if len(result.warnings) > _MOST_WARNINGS:
        warn(tr("and {} more; --json lists them all", len(result.warnings) - _MOST_WARNINGS))
    if as_json:
        show_json({**as_data(result), **(data or {})})
        return
    if print_files:
        _print_files(result, location)
        return

    moved = any(result.archived.values())
    if dry_run and result._edits:
        show(tr(headlines.DRY_RUN))
    elif result.changes or not moved:
        show(tr(done if result.changes else idle, file=result.pending or location.progress.name))
    # Every change is shown, since its words may be a guess.
    _show_changes([*result.changes, *result.skipped], len(result.changes) + _MOST_SKIPPED)
    if result.left_out:
        show(tr(headlines.GAVE_NOTHING, count=len(result.left_out)))
    if moved and not dry_run:
        show(tr(headlines.ARCHIVED, file=location.archive.name, **result.archived))
        _show_changes(result._moves, _MOST_MOVES)
    if unresolved := sum(move.kind == Kind.NEEDS_CONFIRMATION for move in result._moves):
        show(tr(headlines.UNRESOLVED, count=unresolved))
    if result.related:
        show(tr(headlines.RELATED))
    for near in result.related:
        show(f"  {handle_of(near.ref)} {kind_name(near.kind)}: {shorten(one_line(near.text), 160)}\n    {near.fix}")
    if dry_run:
        for edit in result._edits:
            show_diff(edit.path.name, edit.before or "", edit.after or "")


def explain(result: Result) -> None:
    rows = []
    for said in result.statements:
        cues = shorten(", ".join(map(translated, said.cues)), 40)
        rows.append(
            (str(said.line), kind_name(said.kind), f"{said.confidence:.2f}", said.why_demoted or cues, said.text)
        )
    header = [tr(column) for column in ("Line", "Kind", "Sure", "Cues", "Text")]
    show_table(rows, header, [said.kind for said in result.statements])
    if rows:
        print()
    if result.left_out:
        header = [tr(column) for column in ("Line", "Left out", "Text")]
        show_table([(str(one.line), one.why, one.text) for one in result.left_out], header)
        print()


def _show_changes(changes: list[Change], most: int) -> None:
    shown = changes[:most]
    show_table([_row_for(change) for change in shown], moods=[change.action for change in shown])
    if len(changes) > len(shown):
        show(tr("… and {count} more; --json lists them all.", count=len(changes) - len(shown)))


def _row_for(change: Change) -> tuple[str, str, str, str]:
    text = one_line(change.text)
    if change.action not in ("added", "flagged"):
        text = shorten(text, 160)
    if change.why:
        text += f" — {_why(change)}"
    action = tr(change._action_word or change.action)
    return action, change._kind_word or kind_name(change.kind), handle_of(change.ref), text


def show_words_of(result: Result) -> None:
    """For the git hook, which has a line of its own for the rest."""
    _show_changes(result.changes, len(result.changes))
    if result.left_out:
        show(tr(headlines.GAVE_NOTHING, count=len(result.left_out)))


def _why(change: Change) -> str:
    return translated(change.why) if change.action == "undone" else shorten(one_line(change.why), 160)


def _print_files(result: Result, location: Location) -> None:
    planned = {edit.path: edit.after for edit in result._edits}
    pending = [location.progress.parent / result.pending] if result.pending else []
    texts = (planned.get(path) or read_text(path) for path in (location.progress, location.archive, *pending))
    show("\n\n".join(text.rstrip() for text in texts if text))


def change_and_report(
    plan: Callable[[Draft], object], file: str | None, dry_run: bool, as_json: bool, sample: str = ""
) -> None:
    store = open_store(file)
    report(store.change(plan, dry_run, sample), store.location, dry_run, as_json)
