"""Showing the result of a command that changes the record."""

from recorder.cli.terminal import show, show_diff, show_json, show_table, warn
from recorder.document.entry import KIND_NAMES
from recorder.document.fields import write_fields
from recorder.document.findings import Finding
from recorder.document.steps import undated
from recorder.language import say
from recorder.language.messages import tr, translations
from recorder.model import Change, Kind
from recorder.recall.items import Item
from recorder.recall.story import Story
from recorder.storage.files import read_text
from recorder.storage.locate import Location
from recorder.storage.result import Result, as_data
from recorder.text.cleaning import one_line, shorten
from recorder.text.markdown import unescape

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
    data: dict[str, object] | None = None,
) -> None:
    """`done` and `idle` name the messages for when something changed and when nothing did."""
    for warning in result.warnings[:_MOST_WARNINGS]:
        warn(warning)
    if len(result.warnings) > _MOST_WARNINGS:
        warn(tr("and {} more; --json lists them all", len(result.warnings) - _MOST_WARNINGS))
    if as_json:
        show_json(as_data(result) | (data or {}))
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
    if unresolved := sum(move.kind == Kind.NEEDS_CONFIRMATION for move in result._moves):
        show(say(language, "unresolved", count=unresolved))
    for edit in result._edits if dry_run else ():
        show_diff(edit.path.name, edit.before or "", edit.after or "")


def explain(result: Result) -> None:
    said = [one for one in result.statements if not one.left_out]
    rest = sorted((one for one in (*result.statements, *result._left_out) if one.left_out), key=lambda one: one.line)
    words = translations("words")
    for title, statements in (("Cues", said), ("Left out", rest)):
        rows = [
            (
                str(one.line),
                kind_name(one.kind),
                f"{one.confidence:.2f}",
                words.get(one.left_out, one.left_out) or shorten(", ".join(one.cues), 30),
                one.text,
            )
            for one in statements
        ]
        show_table(
            rows,
            [words.get(one, one) for one in ("Line", "Kind", "Sure", title, "Text")],
            [one.kind for one in statements],
        )
        if rows:
            print()


def _show_changes(changes: list[Change], language: str) -> None:
    shown = changes[:_MOST_ROWS]
    rows = [
        (
            say(language, change.action),
            kind_name(change.kind),
            f"#{change.ref}" if change.ref[:1].isdigit() else change.ref,
            shorten(one_line(change.text), 160) + (f" — {_why(change, language)}" if change.why else ""),
        )
        for change in shown
    ]
    show_table(rows, moods=[change.action for change in shown])
    if len(changes) > len(shown):
        show(say(language, "more_rows", count=len(changes) - len(shown)))


def _why(change: Change, language: str) -> str:
    return say(language, change.why) if change.action == "undone" else shorten(one_line(change.why), 160)


def show_items(items: list[Item], language: str, as_json: bool, if_none: str, with_place: bool = False) -> None:
    if as_json:
        show_json({"entries": list(map(vars, items))})
    elif not items:
        show(say(language, if_none))
    else:
        rows = [_item_row(item, language, with_place) for item in items]
        show_table(
            rows,
            say(language, "columns").split(),
            [item.priority if item.priority == "P0" else item.kind for item in items],
        )


def _item_row(item: Item, language: str, with_place: bool) -> tuple[str, ...]:
    remarks = [
        *([f"({_fate(item, language)})"] if item.superseded else []),
        *([f"(+{len(item.details)})"] if item.details else []),
        *([f"[{item.file}:{item.line}]"] if with_place else []),
    ]
    text = " ".join([shorten(one_line(item.text), 400) + write_fields(item.fields, language), *remarks])
    return item.handle, " ".join([kind_name(item.kind), item.priority]).strip(), item.date, text


def _fate(item: Item, language: str) -> str:
    word = say(language, "is_overturned" if item.superseded == "overturned" else item.superseded)
    return f"{word} {item.superseded_on}".strip() + (f": {item.why}" if item.why else "")


def show_story(story: Story, language: str) -> None:
    item = story.entry
    place = f" [{item.file}:{item.line}]" + (f" ({_fate(item, language)})" if item.superseded else "")
    ref, kind, date, _ = _item_row(item, language, False)
    lines = ["  ".join(filter(None, (ref, kind, date, item.text + write_fields(item.fields, language) + place)))]
    lines += [f"  [{'x' if done else ' '}] {ref}.{at} {text}" for at, (done, text) in enumerate(story.steps, 1)]
    steps = {unescape(text) for _, text in story.steps}
    lines += [f"  - {detail}" for detail in item.details if undated(detail) not in steps]
    lines += [f"  {say(language, 'waits_for', what='; '.join(item.waits_for))}"] * bool(item.waits_for)
    show("\n".join(lines))
    if story.history:
        show("")
        show_items(story.history, language, False, "", with_place=True)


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
        found = finding_data(finding, location)
        level = translations("words").get(str(found["level"]), found["level"])
        show(f"{found['file']}:{finding.line}: {level}: {finding.message}")
