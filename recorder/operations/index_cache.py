"""The index as a cache: it follows the files however they changed, and may be deleted or damaged at any time."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from recorder import __version__
from recorder.errors import RecorderError
from recorder.operations.scopes import pattern_of
from recorder.recall.index import LAYOUT, Index, Row, searched_text
from recorder.storage.files import hidden_folder
from recorder.storage.locate import Location, locate
from recorder.storage.stamps import stamp_of

if TYPE_CHECKING:
    from recorder.document.entry import Entry
    from recorder.recall.record import Record

_Answer = TypeVar("_Answer")
# Seconds to wait while another process brings the index up to date.
_PATIENCE = 20
_MASKED_AT_ONCE = 200


def ask_index(location: Location, read: Callable[[], "Record"], question: Callable[[Index], _Answer]) -> _Answer:
    """Answer from the index on disk, built anew if it is damaged, or from one in memory if that cannot be had."""
    path = location.index_file
    for _ in range(2 if location.has_record and not path.is_symlink() else 0):
        try:
            hidden_folder(path.parent)
            # It quotes the record, which may be private.
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
            return _answer(path, location, read, question)
        except (sqlite3.Error, OSError, ValueError, TypeError, _Outdated) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                break
            with suppress(OSError):
                path.unlink()
        except RecorderError:
            break
    return _answer(":memory:", location, read, question)


class _Outdated(Exception):
    """The index cannot be brought up to date by adding to it."""


def _answer(
    path: Path | str, location: Location, read: Callable[[], "Record"], question: Callable[[Index], _Answer]
) -> _Answer:
    with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as connection:
        index, files = Index(connection), _checksums(location)
        connection.execute("BEGIN")
        if not files.items() <= index.facts().items():
            connection.execute("ROLLBACK")
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            # Another process may have done the work while this one waited.
            if not files.items() <= (facts := index.facts()).items():
                _update(index, facts, files, read(), location)
        answer = question(index)
        connection.execute("COMMIT")
        return answer


def _checksums(location: Location) -> dict[str, str]:
    """An index that came with a cloned repository has another path, and is not trusted."""
    # Other worktrees say which tasks are claimed or finished there.
    others = [other for _, other in location.in_other_worktrees()]
    if location.git_root and location.git_root != location.folder:
        others.append(locate(location.git_root))
    paths = [location.progress, location.archive, *sorted(location.memory.glob("*.md"))]
    paths += [other.progress for other in others]
    sums = []
    for path in paths:
        with suppress(OSError):
            sums.append((path.name, zlib.crc32(path.read_bytes())))
    return {
        "made for": ascii((__version__, LAYOUT, location.progress, location.settings.decay_days)),
        "files": ascii([sums, *(stamp_of(record.pending) for record in (location, *others))]),
    }


def _update(index: Index, facts: dict[str, str], files: dict[str, str], record: "Record", location: Location) -> None:
    if not facts:
        index.create()
    elif facts["made for"] != files["made for"] or not index.finds_words:
        raise _Outdated
    archive_facts = _update_archived(index, facts, record, location)
    rows = [Row(item, entry.successor) for entry, item in zip(record.progress.entries, record.live, strict=True)]
    rows += map(Row, [*record.memory, *record.inherited()])
    _add(index, "live", index.keep_only("live", rows), location)
    index.set_facts({**files, **archive_facts, "language": record.progress.language})


def _update_archived(index: Index, facts: dict[str, str], record: "Record", location: Location) -> dict[str, str]:
    """The archive only grows, so as a rule only its new end is read."""
    from recorder.document.archive import without_stamp

    text = without_stamp(record.archive.old)
    known = text[: int(facts.get("archive length", 0))]
    if facts and (_checksum(known) != facts["archive"] or not (known == text or known.endswith("\n") or not known)):
        raise _Outdated
    entries = record.archive.entries_after(known.count("\n")) if known != text else []
    if facts and any(_changes_the_past(entry, index) for entry in entries):
        raise _Outdated
    _add(
        index,
        "archive",
        [Row(record.item(entry, record.names[1]), entry.successor) for entry in entries],
        location,
    )
    return {"archive length": str(len(text)), "archive": _checksum(text)}


def _changes_the_past(entry: "Entry", index: Index) -> bool:
    """Forgotten words must leave no trace in the index, and an archived entry may have been retired since."""
    from recorder.document.archive import FORGOTTEN

    if not entry.retired:
        return False
    is_archived = (
        not row.item.superseded and row.item.file.endswith(".archive.md") for row in index.with_ref(entry.ref)
    )
    return entry.text.startswith(FORGOTTEN) or any(is_archived)


def _add(index: Index, part: str, rows: list[Row], location: Location) -> None:
    for number, row in enumerate(rows):
        if scope := row.item.fields.get("scope"):
            rows[number] = row._replace(covered=pattern_of(scope, location))
    index.add(part, _masked(rows))


def _masked(rows: list[Row]) -> Iterator[Row]:
    """Secrets are rare, so they are looked for in many entries at once."""
    from recorder.language.secrets import mask

    for start in range(0, len(rows), _MASKED_AT_ONCE):
        batch = rows[start : start + _MASKED_AT_ONCE]
        text = "\n".join(words for row in batch for words in searched_text(row.item))
        if mask(text) == text:
            yield from batch
            continue
        for row in batch:
            item = row.item
            fields = {name: mask(value) for name, value in item.fields.items()}
            details, waits = tuple(map(mask, item.details)), tuple(map(mask, item.waits_for))
            yield row._replace(
                item=replace(
                    item, text=mask(item.text), why=mask(item.why), fields=fields, details=details, waits_for=waits
                )
            )


def _checksum(text: str) -> str:
    return str(zlib.crc32(text.encode()))
