"""Showing what the record holds: entries, one entry's story, and findings."""

from recorder.cli.terminal import show, show_json, show_table
from recorder.document.fields import write_fields
from recorder.document.findings import Finding
from recorder.kinds import KIND_NAMES, Kind
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.recall.entry_history import Story
from recorder.recall.items import Item
from recorder.storage.locate import Location
from recorder.text.cleaning import one_line, shorten
from recorder.text.markdown import unescape
from recorder.text.sub_lines import undated

_SHORT_NAMES = {kind.value: name for kind, name in KIND_NAMES.items()} | {Kind.NEEDS_CONFIRMATION.value: "Confirm?"}

_AUTHORS = {
    "guess": "guessed from a conversation",
    "agent": "recorded by an agent",
    "command": "recorded by a command or a typed label",
}


def kind_name(kind: str) -> str:
    return _SHORT_NAMES.get(kind, kind)


def show_items(items: list[Item], language: str, as_json: bool, if_none: str, with_place: bool = False) -> None:
    if as_json:
        show_json({"entries": list(map(vars, items))})
    elif not items:
        show(if_none)
    else:
        rows = [_item_row(item, language, with_place) for item in items]
        show_table(
            rows,
            tr(headlines.COLUMNS).split(),
            [item.priority if item.priority == "P0" else item.kind for item in items],
        )


def kind_of(item: Item) -> str:
    return "Question" if item.is_question else kind_name(item.kind)


def _item_row(item: Item, language: str, with_place: bool) -> tuple[str, ...]:
    # In front, where they are not missed.
    parts = [f"({mark})" for mark in item.marks()]
    parts.append(shorten(one_line(item.text_with_outcome), 400) + write_fields(item.fields, language))
    details_shown = 1 if item.outcome else 0
    if more := len(item.details) - details_shown:
        parts.append(f"(+{more})")
    if item.by == "agent":
        parts.append(f"({tr(_AUTHORS[item.by])})")
    if with_place:
        parts.append(_place_of(item))
    return item.handle, " ".join([kind_of(item), item.priority]).strip(), item.date, " ".join(parts)


def _place_of(item: Item) -> str:
    return f"[{tr('pending')}]" if item.pending else f"[{item.file}:{item.line}]"


def show_story(story: Story, language: str) -> None:
    item = story.entry
    place = f" {_place_of(item)}" + "".join(f" ({mark})" for mark in item.marks())
    ref, kind, date, _ = _item_row(item, language, False)
    lines = ["  ".join(filter(None, (ref, kind, date, item.text + write_fields(item.fields, language) + place)))]
    lines += [f"  [{'x' if done else ' '}] {ref}.{at} {text}" for at, (done, text) in enumerate(story.steps, 1)]
    steps = {unescape(text) for _, text in story.steps}
    lines += [f"  - {detail}" for detail in item.details if undated(detail) not in steps]
    if item.confirmed:
        lines.append(f"  {tr('confirmed {date}', date=item.confirmed)}")
    if item.by:
        lines.append(f"  {tr(_AUTHORS[item.by])}")
    if story.commit:
        lines.append(f"  {tr('committed by {author} in {commit}', author=story.author, commit=story.commit)}")
    show("\n".join(lines))
    if story.history:
        show("")
        show_items(story.history, language, False, "", with_place=True)


def finding_data(finding: Finding, location: Location) -> dict[str, object]:
    path = location.archive if finding.in_archive else location.progress
    level = "error" if finding.is_error else "warning"
    return {
        "file": finding.path or path.name,
        "line": finding.line,
        "level": level,
        "code": finding.code,
        "message": finding.message,
    }


def show_findings(findings: list[Finding], location: Location) -> None:
    for finding in findings:
        found = finding_data(finding, location)
        level = tr("error") if finding.is_error else tr("warning")
        show(f"{found['file']}:{finding.line}: {level}: {finding.message}")
