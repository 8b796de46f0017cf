"""Whole files before and after a delta. To add a case, add a folder to fixtures/cases/."""

import pytest
from helpers.samples import FIXTURES

CASES = sorted((FIXTURES / "cases").iterdir())


def text_of(path):
    return path.read_bytes().decode()


@pytest.fixture(params=CASES, ids=lambda case: case.name)
def case(request, folder, today):
    folder.write("archive_keep = 1\n", ".recorder.toml")
    folder.write(text_of(request.param / "before.md"))
    folder.project.record(text_of(request.param / "delta.txt"))
    return request.param


def test_the_delta_gives_the_expected_files(case, folder):
    assert folder.read() == text_of(case / "after.md")
    if (case / "after.archive.md").exists():
        assert folder.read("progress.archive.md") == text_of(case / "after.archive.md")
    else:
        assert not (folder.path / "progress.archive.md").exists()


def test_a_replay_changes_nothing_next_week_or_after_archiving(case, folder, today):
    today(9)
    for _ in range(2):
        before = folder.files()
        assert folder.project.record(text_of(case / "delta.txt")).changes == []
        assert folder.files() == before
        folder.project.archive(keep=0)
