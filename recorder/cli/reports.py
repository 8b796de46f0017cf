"""Showing the result of a command that changes the record."""

from collections.abc import Mapping

from recorder.cli.listings import kind_name
from recorder.cli.terminal import show, show_diff, show_json, show_table, warn
from recorder.document.fields import handle_of
from recorder.language import say
from recorder.language.messages import tr, translations
from recorder.model import Change, Kind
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
    done: str = "updated_file",
    idle: str = "nothing_changed",
    print_files: bool = False,
    data: Mapping[str, object] | None = None,
) -> None:
    """`done` and `idle` name the messages for when something changed and when nothing did."""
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
    language = result._language
    moved = any(result.archived.values())
    if dry_run and result._edits:
        show(say(language, "dry_run"))
    elif result.changes or not moved:
        show(say(language, done if result.changes else idle, file=location.progress.name))
    # Every change is shown, since its words may be a guess.
    _show_changes([*result.changes, *result.skipped], language, len(result.changes) + _MOST_SKIPPED)
    if result.left_out:
        show(say(language, "gave_nothing", count=len(result.left_out)))
    if moved and not dry_run:
        show(say(language, "archived", file=location.archive.name, **result.archived))
        _show_changes(result._moves, language, _MOST_MOVES)
    if unresolved := sum(move.kind == Kind.NEEDS_CONFIRMATION for move in result._moves):
        show(say(language, "unresolved", count=unresolved))
    if result.related:
        show(say(language, "related"))
    for near in result.related:
        show(f"  {handle_of(near.ref)} {kind_name(near.kind)}: {shorten(one_line(near.text), 160)}\n    {near.fix}")
    for edit in result._edits if dry_run else ():
        show_diff(edit.path.name, edit.before or "", edit.after or "")


def explain(result: Result) -> None:
    words = translations("words")
    rows = []
    for said in result.statements:
        cues = shorten(", ".join(words.get(cue, cue) for cue in said.cues), 40)
        rows.append(
            (str(said.line), kind_name(said.kind), f"{said.confidence:.2f}", said.why_demoted or cues, said.text)
        )
    header = [words.get(column, column) for column in ("Line", "Kind", "Sure", "Cues", "Text")]
    show_table(rows, header, [said.kind for said in result.statements])
    if rows:
        print()
    if result.left_out:
        header = [words.get(column, column) for column in ("Line", "Left out", "Text")]
        show_table([(str(one.line), one.why, one.text) for one in result.left_out], header)
        print()


def _show_changes(changes: list[Change], language: str, most: int) -> None:
    shown = changes[:most]
    show_table([_row_for(change, language) for change in shown], moods=[change.action for change in shown])
    if len(changes) > len(shown):
        show(say(language, "more_rows", count=len(changes) - len(shown)))


def _row_for(change: Change, language: str) -> tuple[str, str, str, str]:
    text = one_line(change.text)
    if change.action not in ("added", "flagged"):
        text = shorten(text, 160)
    if change.why:
        text += f" — {_why(change, language)}"
    action = say(language, change._action_word or change.action)
    return action, change._kind_word or kind_name(change.kind), handle_of(change.ref), text


def show_words_of(result: Result) -> None:
    """For the git hook, which has a line of its own for the rest."""
    _show_changes(result.changes, result._language, len(result.changes))
    if result.left_out:
        show(say(result._language, "gave_nothing", count=len(result.left_out)))


def _why(change: Change, language: str) -> str:
    return say(language, change.why) if change.action == "undone" else shorten(one_line(change.why), 160)


def _print_files(result: Result, location: Location) -> None:
    planned = {edit.path: edit.after for edit in result._edits}
    texts = (planned.get(path) or read_text(path) for path in (location.progress, location.archive))
    show("\n\n".join(text.rstrip() for text in texts if text))
