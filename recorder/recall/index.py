"""The entries in an SQLite database with a full-text index. It is only ever a cache, on disk or in memory."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recorder.kinds import Kind
from recorder.language.keywords import keywords
from recorder.recall.items import Item
from recorder.text.sub_lines import undated

# Raise it when the tables, or what they hold, change.
LAYOUT = 5
_SCHEMA = (
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, part, line, ref, first_ref, date, scope, successor, item)",
    "CREATE INDEX by_part ON entries (part)",
    "CREATE INDEX by_ref ON entries (ref)",
    "CREATE INDEX by_first_ref ON entries (first_ref)",
    "CREATE INDEX by_date ON entries (date)",
    "CREATE INDEX by_scope ON entries (scope) WHERE scope != ''",
    # The words as they were written, to find the one that a typo stands for.
    "CREATE TABLE spellings (word PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE facts (name PRIMARY KEY, value)",
)
_FULL_TEXT = "CREATE VIRTUAL TABLE words USING fts5 (title, rest, tokenize = 'porter unicode61 remove_diacritics 2')"
_COLUMNS = "entries.id, line, successor, item"
# A word in an entry's sub-lines or fields counts for less than one in its text.
_BM25 = "bm25(words, 1.0, 0.5)"
_UNSEARCHED_FIELDS = ("source", "replaces", "about", "was", "kind", "after", "due")


class Row(NamedTuple):
    item: Item
    # The REF of what took its place.
    successor: str = ""
    id: int = 0
    # A regular expression for the paths in its scope. Only the index reads it.
    covered: str = ""


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._run = connection.execute

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Index":
        """An index in memory."""
        index = cls(sqlite3.connect(":memory:"))
        index.create()
        index.add("", map(Row, items))
        return index

    def create(self) -> None:
        for statement in _SCHEMA:
            self._run(statement)
        try:
            self._run(_FULL_TEXT)
        except sqlite3.DatabaseError:
            # This SQLite was built without FTS5. Entries are still found by REF and by scope.
            self._run("CREATE TABLE words (title, rest)")

    @property
    def finds_words(self) -> bool:
        return bool(self._run("SELECT 1 FROM sqlite_master WHERE name = 'words_config'").fetchone())

    def facts(self) -> dict[str, str]:
        """What it was built from. Empty if it has not been created."""
        if not self._run("SELECT 1 FROM sqlite_master WHERE name = 'facts'").fetchone():
            return {}
        return dict(self._run("SELECT name, value FROM facts"))

    def set_facts(self, facts: dict[str, str]) -> None:
        self._connection.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())

    def add(self, part: str, rows: Iterable[Row]) -> None:
        entries, texts, spellings = [], [], set[str]()
        first_id = self._run("SELECT coalesce(max(id), 0) + 1 FROM entries").fetchone()[0]
        for number, (item, successor, _, covered) in enumerate(rows, first_id):
            entries.append(
                (number, part, item.line, item.ref, item.first_ref, item.date, covered, successor, _packed(item))
            )
            title, rest = map(keywords, searched_text(item))
            texts.append((number, " ".join(title), " ".join(rest)))
            spellings.update(title, rest)
        self._connection.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", entries)
        self._connection.executemany("INSERT INTO words (rowid, title, rest) VALUES (?, ?, ?)", texts)
        self._connection.executemany("INSERT OR IGNORE INTO spellings VALUES (?)", zip(spellings))

    def keep_only(self, part: str, rows: Iterable[Row]) -> list[Row]:
        """Remove from a part all but these rows. Returns those of them that it does not hold yet."""
        held: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for number, line, successor, item in self._run(f"SELECT {_COLUMNS} FROM entries WHERE part = ?", [part]):
            held.setdefault((item, successor), []).append((number, line))
        missing, moved = [], []
        for row in rows:
            if not (same := held.get((_packed(row.item), row.successor))):
                missing.append(row)
                continue
            number, line = same.pop(0)
            if line != row.item.line:
                moved.append((row.item.line, number))
        gone = [(number,) for same in held.values() for number, _ in same]
        self._connection.executemany("UPDATE entries SET line = ? WHERE id = ?", moved)
        self._connection.executemany("DELETE FROM entries WHERE id = ?", gone)
        self._connection.executemany("DELETE FROM words WHERE rowid = ?", gone)
        return missing

    def best(self, spellings: Iterable[str], count: int) -> list[tuple[Row, float]]:
        """The rows with any of the words, each with its BM25 score. Of equals, the newer comes first."""
        if not self.finds_words:
            return []
        query = (
            f"SELECT {_COLUMNS}, -{_BM25} AS score FROM words JOIN entries ON entries.id = words.rowid"
            " WHERE words MATCH ? ORDER BY score DESC, date DESC, part DESC, line DESC LIMIT ?"
        )
        return [(_row(*columns), score) for *columns, score in self._run(query, (_any_of(spellings), count))]

    def holders(self, spellings: Iterable[str], among: Iterable[int]) -> tuple[int, set[int]]:
        """How many rows have any of the words, and which of the given rows do."""
        given = ",".join(map(str, among))
        query = (
            f"SELECT count(*), group_concat(CASE WHEN rowid IN ({given}) THEN rowid END) FROM words WHERE words MATCH ?"
        )
        count, found = self._run(query, [_any_of(spellings)]).fetchone()
        return count, set(map(int, found.split(","))) if found else set()

    def with_phrase(self, text: str, count: int) -> list[Row]:
        """The newest rows that have the text's words in a row."""
        phrase = " ".join(keywords(text))
        where = "id IN (SELECT rowid FROM words WHERE words MATCH ?) ORDER BY date DESC, part DESC, line DESC LIMIT ?"
        return list(self._rows(where, f'"{phrase}"', count)) if phrase and self.finds_words else []

    def with_ref(self, ref: str) -> list[Row]:
        return list(self._rows("ref = ? OR first_ref = ? ORDER BY part, line", ref, ref))

    def covering(self, paths: Sequence[str]) -> list[Row]:
        """The rows whose scope covers any of the paths, newest first."""
        query = f"SELECT scope, {_COLUMNS} FROM entries WHERE scope != '' ORDER BY date DESC, line DESC"
        rows = self._run(query) if paths else []
        return [_row(*columns) for covered, *columns in rows if any(re.match(covered, path) for path in paths)]

    def rules(self) -> list[Row]:
        return list(self._rows("part = 'live' AND ref LIKE 'p-%' ORDER BY line"))

    def stems(self) -> dict[int, set[str]]:
        """The terms by which each row is found."""
        found: dict[int, set[str]] = {}
        if self.finds_words:
            self._run("CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, words, instance)")
            for stem, row in self._run("SELECT term, doc FROM temp.stems"):
                found.setdefault(row, set()).add(stem)
        return found

    def spellings(self) -> list[str]:
        return [word for (word,) in self._run("SELECT word FROM spellings")]

    def size(self) -> int:
        return int(self._run("SELECT count(*) FROM entries").fetchone()[0])

    def recent_days(self, count: int) -> list[str]:
        """The last days on which anything was recorded, newest first."""
        return [day for (day,) in self._run("SELECT DISTINCT date FROM entries ORDER BY date DESC LIMIT ?", [count])]

    def _rows(self, where: str, *values: object) -> Iterator[Row]:
        return (_row(*columns) for columns in self._run(f"SELECT {_COLUMNS} FROM entries WHERE {where}", values))


def searched_text(item: Item) -> tuple[str, str]:
    """Its text, and the rest of its words."""
    key = item.ref if item.kind == "context" else ""
    values = (value for name, value in item.fields.items() if name not in _UNSEARCHED_FIELDS)
    reason = "" if item.why.startswith("→") else item.why
    return f"{key} {item.text}", " ".join([*values, *map(undated, item.details), reason])


def _any_of(words: Iterable[str]) -> str:
    """Keywords hold only letters and digits, so quoting them is safe."""
    return " OR ".join(f'"{word}"' for word in words)


def _packed(item: Item) -> str:
    """Without its line, which changes whenever another entry is added above."""
    return json.dumps(list({**vars(item), "line": 0}.values()), ensure_ascii=False)


def _row(number: int, line: int, successor: str, packed: str) -> Row:
    item = Item(*json.loads(packed))
    kind = Kind(item.kind) if item.kind in tuple(Kind) else item.kind
    item = replace(
        item, kind=kind, line=line, details=tuple(item.details), waits_for=tuple(item.waits_for), gone_files=()
    )
    return Row(item, successor, number)
