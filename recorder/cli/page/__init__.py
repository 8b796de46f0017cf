"""`status --html`: the whole record as one page that needs nothing else."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from recorder.cli.listings import kind_of, marks_of
from recorder.errors import RecorderError
from recorder.language import table
from recorder.language.messages import tr
from recorder.language.secrets import safe
from recorder.model import OPEN
from recorder.recall.items import Item
from recorder.recall.overview import overview
from recorder.recall.record import Record
from recorder.storage.files import Edit, read_text, save

_FOLDER = Path(__file__).parent
_MARK = b'<meta name="generator" content="recorder">'
_LINK = re.compile(r"""(https?://[!#-&*-;=?-~]*[\w/=#-])""", re.ASCII)
_SHOWN_FIELDS = ("reason", "mitigation", "owner", "due", "evidence", "context")


def write_page(path: Path, record: Record, options: str) -> None:
    """`options` go into the commands that the page composes."""
    if path.is_symlink() or (path.exists() and not (path.is_file() and _MARK in path.read_bytes()[:400])):
        raise RecorderError(tr("{} exists, and is not a page that recorder wrote. Choose another path.", path))
    path.parent.mkdir(parents=True, exist_ok=True)
    save([Edit(path.absolute(), read_text(path), _rendered(record, options))])


def _rendered(record: Record, options: str) -> str:
    language, view = record.progress.language, overview(record)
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
        marks_of=lambda item: marks_of(item) + item.wait_notes(),
        notes_of=lambda item: _notes(item, language),
        state_of=lambda item: _state_of(item, record),
        is_open=lambda item: item.kind in OPEN,
    )
    return templates.get_template("page.html").render(
        view=view,
        anchored=_anchored(view.everything),
        kinds=sorted({kind_of(item) for item in view.everything}),
        title=safe(record.progress.title or record.names[0]),
        today=record.today,
        language=language,
        text=table(language, "page"),
        options=options,
        style=Markup((_FOLDER / "page.css").read_text("utf-8")),
        script=Markup((_FOLDER / "page.js").read_text("utf-8")),
    )


def _anchored(items: list[Item]) -> list[tuple[Item, str]]:
    """A task's earlier forms share its REF, which links to the one that still holds."""
    owners = {item.ref: item for item in sorted(items, key=lambda item: not item.superseded)}
    return [(item, item.ref if owners[item.ref] is item else "") for item in items]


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
