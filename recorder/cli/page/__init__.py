"""`status --html`: the whole record as one page that needs nothing else."""

import re
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from recorder.cli.listings import kind_of
from recorder.document.fields import FIELDS
from recorder.errors import RecorderError
from recorder.kinds import OPEN
from recorder.language import LANGUAGES, items, table
from recorder.language.messages import tr
from recorder.language.secrets import safe
from recorder.recall.index import Index, searched_text
from recorder.recall.items import Item
from recorder.recall.overview import overview
from recorder.recall.record import Record
from recorder.recall.scopes import pattern_for
from recorder.recall.status import Status
from recorder.storage.files import Edit, read_text, save
from recorder.text.globs import globs_in

_FOLDER = Path(__file__).parent
_MARK = b'<meta name="generator" content="recorder">'
_LINK = re.compile(r"""(https?://[!#-&*-;=?-~]*[\w/=#-])""", re.ASCII)
# The page says these in other ways.
_NO_NOTES = ("priority", "scope", "forbid", "after", "waiting", "replaces")
_SHOWN_FIELDS = [name for name, field in FIELDS.items() if field.allowed and name not in _NO_NOTES]


def write_page(path: Path, record: Record, status: Status, options: str) -> None:
    """`options` go into the commands that the page composes."""
    if path.is_symlink() or (path.exists() and not (path.is_file() and _MARK in path.read_bytes()[:400])):
        raise RecorderError(tr("{} exists, and is not a page that recorder wrote. Choose another path.", path))
    path.parent.mkdir(parents=True, exist_ok=True)
    save([Edit(path.absolute(), read_text(path), _rendered(record, status, options))])


def _rendered(record: Record, status: Status, options: str) -> str:
    language, view = record.progress.language, overview(record, status)
    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["words"] = _words
    templates.globals.update(
        kind_of=kind_of,
        kind_shown=lambda kind: table(language, "page_kinds").get(kind, kind),
        notes_of=lambda item: _notes(item, language),
        state_of=lambda item: _state_of(item, record),
        is_open=lambda item: item.kind in OPEN,
    )
    return templates.get_template("page.html").render(
        view=view,
        rows=_rows(view.everything),
        asking=" ".join(word for name in LANGUAGES for word in items(table(name, "recall")["asking"])),
        kinds=sorted({kind_of(item) for item in view.everything}),
        title=safe(record.progress.title or record.names[0]),
        today=record.today,
        language=language,
        text=table(language, "page"),
        options=options,
        style=Markup((_FOLDER / "page.css").read_text("utf-8")),
        script=Markup((_FOLDER / "page.js").read_text("utf-8")),
    )


class _PageEntry(NamedTuple):
    item: Item
    # A task's earlier forms share its REF, which links to the one that still holds.
    anchor: str
    # What the page's search goes by: the ranker's terms, and a regular expression for the paths in its scope.
    terms: str
    covers: str


def _rows(entries: list[Item]) -> list[_PageEntry]:
    owners = {item.ref: item for item in sorted(entries, key=lambda item: not item.superseded)}
    masked = (Item(item.kind, None, "", safe(" ".join(searched_text(item)))) for item in entries)
    stems = Index.of(masked).stems()
    rows = []
    for number, item in enumerate(entries, 1):
        covers = _for_javascript(item.fields["scope"]) if "scope" in item.fields else ""
        anchor = item.ref if owners[item.ref] is item else ""
        rows.append(_PageEntry(item, anchor, " ".join(sorted(stems.get(number, ()))), covers))
    return rows


def _for_javascript(scope: str) -> str:
    return pattern_for(globs_in(safe(scope))).replace("(?s:", "(?:").replace(r"\Z", "$")


def _notes(item: Item, language: str) -> list[str]:
    names = table(language, "fields")
    colon = table(language, "file")["colon"]
    notes = [
        names[name].partition(",")[0].capitalize() + colon + item.fields[name]
        for name in _SHOWN_FIELDS
        if name in item.fields
    ]
    return [*notes, tr("guessed from a conversation")] if item.auto else notes


def _words(text: str) -> Markup:
    """Users' text, masked and escaped. Only http(s) addresses become links."""
    text = safe(text)
    if "http" not in text:
        return escape(text)
    link = Markup('<a href="{0}" rel="noopener noreferrer">{0}</a>')
    return Markup().join(link.format(part) if number % 2 else part for number, part in enumerate(_LINK.split(text)))


def _state_of(item: Item, record: Record) -> str:
    if item.superseded:
        return "ended"
    return "archived" if item.file == record.names[1] else "live"
