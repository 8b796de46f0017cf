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

_MOST_ROWS = 60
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
    _show_changes([*result.changes, *result.skipped], language)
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
    kept = [said for said in result.statements if not said.left_out]
    rest = sorted(
        (said for said in (*result.statements, *result._left_out) if said.left_out), key=lambda said: said.line
    )
    words = translations("words")
    for title, statements in (("Cues", kept), ("Left out", rest)):
        rows = [
            (
                str(said.line),
                kind_name(said.kind),
                f"{said.confidence:.2f}",
                words.get(said.left_out, said.left_out)
                or shorten(", ".join(words.get(cue, cue) for cue in said.cues), 40),
                said.text,
            )
            for said in statements
        ]
        show_table(
            rows,
            [words.get(column, column) for column in ("Line", "Kind", "Sure", title, "Text")],
            [said.kind for said in statements],
        )
        if rows:
            print()


def _show_changes(changes: list[Change], language: str, most: int = _MOST_ROWS) -> None:
    shown = changes[:most]
    rows = [
        (
            say(language, change._action_word or change.action),
            change._kind_word or kind_name(change.kind),
            handle_of(change.ref),
            shorten(one_line(change.text), 160) + (f" — {_why(change, language)}" if change.why else ""),
        )
        for change in shown
    ]
    show_table(rows, moods=[change.action for change in shown])
    if len(changes) > len(shown):
        show(say(language, "more_rows", count=len(changes) - len(shown)))


def _why(change: Change, language: str) -> str:
    return say(language, change.why) if change.action == "undone" else shorten(one_line(change.why), 160)


def _print_files(result: Result, location: Location) -> None:
    planned = {edit.path: edit.after for edit in result._edits}
    texts = (planned.get(path) or read_text(path) for path in (location.progress, location.archive))
    show("\n\n".join(text.rstrip() for text in texts if text))
