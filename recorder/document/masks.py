"""Taking a forgotten entry's words out of the record's text. Each line keeps its place, its date, and its ID or REF."""

import re
from collections.abc import Iterable
from dataclasses import replace

from recorder.document.archive import FORGOTTEN, Archive
from recorder.document.entry import Entry, Form, quoted
from recorder.document.fields import FIELDS, write_fields
from recorder.document.line import DATED, write_body, write_tags
from recorder.document.lookup import forms_of
from recorder.document.migration import add_links
from recorder.document.progress import Progress
from recorder.document.state_lines import successor_in
from recorder.kinds import KIND_NAMES
from recorder.language.secrets import MASK
from recorder.text.cleaning import split_lines
from recorder.text.markdown import escape
from recorder.text.regex import regex

_LIST_MARK = regex(r"[ \t]*(?:(?:[-*+]|#+|\d+[.)]) )?")


def without_forms(text: str, forms: Iterable[Entry]) -> str:
    """`forms` are entries of this archive."""
    lines = split_lines(text)
    for form in forms:
        if not form.text.startswith(FORGOTTEN):
            for number, words in enumerate(_masked_words(form), form.line - 1):
                old = lines[number]
                lines[number] = _LIST_MARK.findall(old)[0] + words + old[len(old.rstrip("\r\n")) :]
    return "".join(lines)


def without_what_was_forgotten(text: str, other: Archive) -> str:
    """One branch's archive, without the words that another branch has forgotten."""
    if FORGOTTEN not in other.old:
        return text
    return without_forms(text, [form for form in Archive(text).entries if other.forgot(form.text)])


def without_words_of(entry: Entry, text: str, archive_text: str) -> tuple[str, str, list[str]]:
    """Both files without its earlier forms and its quotations, and all its wordings. Its own live line stays."""
    archive = Archive(archive_text)
    archived = forms_of(archive, entry.ref)
    wordings = [form.text for form in (entry, *archived)]
    text = without_quotes(text, Progress(text).entries, wordings)
    return text, without_quotes(without_forms(archive_text, archived), archive.entries, wordings), wordings


def without_quotes(text: str, entries: Iterable[Entry], wordings: list[str]) -> str:
    """Recorder's own Notes and doubts quote the entries that they are about."""
    longest_first = sorted({*wordings, *map(quoted, wordings)}, key=len, reverse=True)
    quotation = re.compile(f'(?<=["“「])(?:{"|".join(re.escape(escape(words)) for words in longest_first)})(?=["”」])')
    for note in filter(may_quote, entries):
        text = text.replace(note.lines[0], quotation.sub(MASK, note.lines[0]))
    return text


def may_quote(entry: Entry) -> bool:
    return not add_links(entry, []).fields.keys().isdisjoint(("about", "kind"))


def _masked_words(form: Entry) -> list[str]:
    """For each of its lines, and for the line that says why it was retired."""
    if form.form is Form.ROW:
        words = [form.lines[0].strip().replace(escape(form.text), MASK)]
    else:
        links = {name: value for name, value in form.fields.items() if not FIELDS[name].allowed}
        blank = replace(
            form,
            text=MASK,
            fields=links,
            stored_ref=form.first_ref if form.stored_ref or not form.label else "",
            comment="",
        )
        words = [write_tags(blank) + write_body(blank, "en", form.kind in DATED)]
    words += [MASK] * (len(split_lines("".join(form.lines))) - 1)
    if form.retired_on and form.retired_why and not successor_in(form.retired_why):
        fields = write_fields({"reason": MASK, "kind": KIND_NAMES[form.kind]}, "en")
        words.append(f"{form.retired.title()} on {form.retired_on}{fields}")
    return words
