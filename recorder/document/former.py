"""The REFs that release 0.2.0 gave to lines which are now read differently. They still find those lines."""

from dataclasses import replace

from recorder.document.boxes import read_live_entry
from recorder.document.entry import Entry, Form
from recorder.document.line import read_line
from recorder.document.names import column_named
from recorder.document.reading import named_values
from recorder.language import wording
from recorder.text.markdown import BULLET


def former_refs(entry: Entry) -> set[str]:
    if entry.form is Form.BLOCK:
        # Each of its bullets was an entry.
        bullets = (line for line in entry.lines[1:] if BULLET.match(line))
        return {read_live_entry([line], entry.section, Form.BULLET).ref for line in bullets}
    if entry.form is Form.BULLET:
        # A no-break space hid the fields after it, and so the date.
        is_affected = "\xa0" in entry.lines[0] and not entry.label
        return {replace(entry, date="", named_by=wording(entry.text)).ref} if is_affected else set()
    # The first column without a known head, such as "#", was taken for the title. And that column gave no ID.
    values = named_values(entry)
    titles = [value for _, role, value in values if role == "text"]
    titles += [value for name, _, value in values if not column_named(name)][:1]
    refs = set()
    for title in titles:
        former = Entry(entry.kind, "", date=entry.date, section=entry.section)
        read_line(former, title)
        refs.add(former.ref)
    return refs
