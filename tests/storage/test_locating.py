"""Finding the record, and naming it in the settings."""

import os
import tomllib

import pytest
from helpers.folder import Folder


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_file_setting_is_changed_in_place(repo, newline):
    before = '[project]\nname = "x"\n\n[tool.recorder]\n\t# ours\n\tfile = "old.md"\n\tarchive_keep = 7\n'.replace(
        "\n", newline
    )
    repo.write(before, "pyproject.toml")
    repo.run("init", "--file", "new.md")
    assert repo.read("pyproject.toml") == before.replace("old.md", "new.md")


@pytest.mark.parametrize("name", ["progress.md", "notes.md"])
def test_a_packages_record_leaves_the_roots_alone(repo, name):
    repo.project.record("Pinned: Never water at noon")
    package = Folder(repo.path / "packages/press")
    package.run("init", "--file", name)
    package.run("add", "todo", "Oil the screw")
    assert "Oil the screw" in package.read(name)
    assert [one.text for one in repo.project.entries()] == ["Never water at noon"]
    assert "Never water at noon" in package.run("recap").stdout


def test_a_new_setting_goes_above_the_tables(repo):
    repo.write("[thresholds]\npinned = 0.9\n", ".recorder.toml")
    repo.run("init", "--file", "new.md")
    assert tomllib.loads(repo.read(".recorder.toml")) == {"file": "new.md", "thresholds": {"pinned": 0.9}}


def test_an_empty_git_folder_is_no_repository(repo):
    repo.project.record("TODO: Mend the press")
    (repo.path / "src/.git").mkdir(parents=True)
    Folder(repo.path / "src").run("add", "todo", "Order crates")
    assert len(repo.project.entries()) == 2


def test_worktrees_with_relative_paths_share_their_ids(repo):
    repo.project.record("TODO: Mend the press")
    repo.commit()
    other = Folder(repo.path.parent / "other")
    repo.git("worktree", "add", str(other.path))
    pointer = repo.path / ".git/worktrees/other/gitdir"
    pointer.write_text(os.path.relpath(other.path / ".git", pointer.parent) + "\n")
    other.write(other.read().replace("## TODO\n", "## TODO\n- [P1][OPEN][#2] Order crates\n"))
    assert repo.project.add("todo", "Net the cherries").changes[0].id == 3
