"""Some builds of SQLite have no full-text index."""

import sqlite3

import pytest

from recorder import RecorderError


class WithoutFts5(sqlite3.Connection):
    def execute(self, statement, *values):
        return super().execute(statement.replace("USING fts5", "USING no_such_module"), *values)


def test_it_records_and_search_says_what_is_missing(folder, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: connect(*given, **options, factory=WithoutFts5))
    folder.project.record("TODO: Mend the cider press\nDecision: Use oak barrels")
    folder.project.record("Done: Painted the cider shed\nDecision: Store barrels upright")
    assert len(folder.project.entries()) == 4
    assert [one.text for one in folder.project.search("#1")] == ["Mend the cider press"]
    with pytest.raises(RecorderError, match="FTS5"):
        folder.project.search("cider")
