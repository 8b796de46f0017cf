"""The REFs that release 0.2.0 gave to lines which are now read differently. They still find those lines."""

from recorder.document.boxes import read_live_entry
from recorder.document.entry import Entry, Form
from recorder.document.line import read_line
from recorder.text.markdown import BULLET, cells


def former_refs(entry: Entry) -> set[str]:
    if entry.form is Form.BLOCK:
        # Each of its bullets was an entry.
        bullets = (line for line in entry.lines[1:] if BULLET.match(line))
        return {read_live_entry([line], entry.section, Form.BULLET).ref for line in bullets}
    refs = set()
    # Another cell, such as the row's number, may have been taken for its title.
    for cell in cells(entry.lines[0]) if entry.form is Form.ROW else ():
        former = Entry(entry.kind, "", date=entry.date, section=entry.section)
        read_line(former, cell)
        refs.add(former.ref)
    return refs
