"""Merging two branches' versions of the archive."""

from collections import Counter

from recorder.document.archive import Archive, without_stamp
from recorder.document.entry import Entry, Form
from recorder.document.masks import without_what_was_forgotten
from recorder.document.outline import Section, read_sections
from recorder.document.progress import BOM, STAMP
from recorder.git.sections import Piece, key_of, text_of
from recorder.text.cleaning import newline_of, split_lines
from recorder.text.markdown import HEADING


def merge_archives(ours: str, theirs: str) -> str:
    """Ours, then what only theirs holds, each line under its own heading."""
    ours, theirs = without_what_was_forgotten(ours, Archive(theirs)), without_what_was_forgotten(theirs, Archive(ours))
    if not ours.strip() or without_stamp(theirs).startswith(without_stamp(ours)):
        return theirs
    our_sections, their_sections = (
        read_sections(split_lines(text.removeprefix(BOM)), everything=True) for text in (ours, theirs)
    )
    have = Counter(key_of(block) for section in our_sections for block in section.blocks)
    newline = newline_of(ours)
    last_heading = _open_heading(our_sections[-1])
    added: list[str] = []
    for section in filter(lambda section: section.blocks, their_sections):
        heading = key_of(section.blocks[0]) if HEADING.match(text_of(section.blocks[0])) else ""
        body = section.blocks[1:] if heading else section.blocks
        new = [block for block in body if _is_new(block, have)]
        if heading and heading != last_heading and (new or heading not in have) and not heading.startswith("# "):
            added += ["", last_heading := heading]
        last_heading = last_heading if not new or _open_heading(section) else ""
        header: tuple[str, ...] = ()
        for block in new:
            if isinstance(block, Entry) and block.header != header:
                header = block.header
                added += ["", *map(str.rstrip, header)]
            added += [line.rstrip("\r\n") for line in split_lines(text_of(block))]
    stamp, their_stamp = STAMP.search(ours, 0, 2000), STAMP.search(theirs, 0, 2000)
    if stamp and their_stamp:
        ours = ours[: stamp.start("date")] + max(stamp["date"], their_stamp["date"]) + ours[stamp.end("date") :]
    return ours + ("" if ours.endswith("\n") or not added else newline) + "".join(line + newline for line in added)


def _is_new(block: Piece, have: Counter[str]) -> bool:
    if isinstance(block, str):
        return bool(key_of(block)) and key_of(block) not in have and not STAMP.match(block) and block.lstrip()[0] != "|"
    have[key_of(block)] -= 1
    return have[key_of(block)] < 0


def _open_heading(section: Section) -> str:
    """A section's heading, if more may go under it: a "###" block would swallow what follows."""
    return "" if any(entry.form is Form.BLOCK for entry in section.entries) else key_of(section.blocks[0])
