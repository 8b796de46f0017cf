"""Finding the record, and naming it in the settings."""

import json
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


@pytest.mark.parametrize("name", ["progress.md", "docs/notes.md"])
@pytest.mark.parametrize("place", ["../other", "trees/other"])
def test_an_ignored_record_is_one_for_all_worktrees(repo, name, place):
    repo.write("", "docs/.keep")
    repo.commit()
    repo.write("progress*\nnotes*\n.recorder.toml\ntrees/\n", ".git/info/exclude")
    repo.run("init", "--file", name)
    repo.project.record("Pinned: Never edit seeds (Scope: db/**, Forbid: edit)\nPinned: Never log emails")
    repo.run("install", "git")
    repo.git("worktree", "add", "-q", place)
    other = Folder((repo.path / place).resolve())
    assert "Never log emails" in other.run("hook", "session-start", stdin="{}").stdout
    write = {"tool_name": "Write", "tool_input": {"file_path": "db/seed.sql", "content": "x"}}
    assert "deny" in other.run("hook", "tool", stdin=json.dumps(write)).stdout
    other.run("record", stdin="TODO: Pick plums")
    other.write("Note: Figs split", "delta.txt")
    other.git("commit", "-q", "--allow-empty", "-m", "work")
    other.run("check")
    assert not (other.path / name).exists()
    other.write("## Notes\n- An old copy\n", name)
    assert "all worktrees use" in other.run("list").stderr
    repo.git("worktree", "remove", "--force", place)
    assert "Pick plums" in repo.read(name)
    assert "Figs split" in repo.read(name)
