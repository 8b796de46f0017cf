"""Showing the result of a command that changes the record."""

from dataclasses import asdict

from recorder.cli.terminal import show, show_diff, show_json, show_table, warn
from recorder.document.entry import KIND_NAMES
from recorder.guard.findings import Finding
from recorder.language import say
from recorder.model import Change, Kind, Statement
from recorder.storage.files import read_text
from recorder.storage.locate import Location
from recorder.storage.store import Result
from recorder.text.cleaning import shorten

_MOST_ROWS = 60
_MOST_WARNINGS = 10
_SHORT_NAMES = {kind.value: name for kind, name in KIND_NAMES.items()} | {Kind.NEEDS_CONFIRMATION.value: "Confirm?"}


def kind_name(kind: str) -> str:
    return _SHORT_NAMES.get(kind, kind)


def report(
    result: Result,
    location: Location,
    dry_run: bool,
    as_json: bool,
    done: str = "updated_file",
    idle: str = "nothing_changed",
    print_files: bool = False,
) -> None:
    """`done` and `idle` name the messages for when something changed and when nothing did."""
    for warning in result.warnings[:_MOST_WARNINGS]:
        warn(warning)
    if len(result.warnings) > _MOST_WARNINGS:
        warn(f"and {len(result.warnings) - _MOST_WARNINGS} more; --json lists them all")
    if as_json:
        show_json(as_data(result))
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
    if result._unresolved:
        show(say(language, "unresolved", count=result._unresolved))
    for edit in result._edits if dry_run else ():
        show_diff(edit.path.name, edit.before or "", edit.after or "")


def as_data(result: Result) -> dict[str, object]:
    return {
        "statements": [
            {
                "line": one.line,
                "kind": one.kind,
                "text": one.text,
                "cues": one.cues,
                "fields": one.fields,
                "details": one.details,
            }
            for one in result.statements
        ],
        "changes": list(map(asdict, result.changes)),
        "skipped": list(map(asdict, result.skipped)),
        "archived": result.archived,
        "warnings": result.warnings,
    }


def explain(statements: list[Statement]) -> None:
    rows = [(str(one.line), kind_name(one.kind), shorten(", ".join(one.cues), 22), one.text) for one in statements]
    show_table(rows, ("Line", "Kind", "Cues", "Text"), [one.kind for one in statements])
    if rows:
        print()


def _show_changes(changes: list[Change], language: str) -> None:
    shown = changes[:_MOST_ROWS]
    rows = [
        (
            say(language, change.action),
            kind_name(change.kind),
            "" if change.id is None else f"#{change.id}",
            shorten(change.text, 160) + (f" — {change.why}" if change.why else ""),
        )
        for change in shown
    ]
    show_table(rows, moods=[change.action for change in shown])
    if len(changes) > len(shown):
        show(say(language, "more_rows", count=len(changes) - len(shown)))


def _print_files(result: Result, location: Location) -> None:
    planned = {edit.path: edit.after for edit in result._edits}
    texts = (planned.get(path) or read_text(path) for path in (location.progress, location.archive))
    show("\n\n".join(text.rstrip() for text in texts if text))


def finding_data(finding: Finding, location: Location) -> dict[str, object]:
    path = location.archive if finding.in_archive else location.progress
    level = "error" if finding.is_error else "warning"
    return {"file": path.name, "line": finding.line, "level": level, "code": finding.code, "message": finding.message}


def show_findings(findings: list[Finding], location: Location) -> None:
    for finding in findings:
        show("{file}:{line}: {level}: {message}".format(**finding_data(finding, location)))
