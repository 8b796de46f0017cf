"""`install` replaces what an earlier release installed. fixtures/releases/0.1.0.json holds such a project."""

import json
import os
import sys
from pathlib import Path

import pytest
from helpers.samples import FIXTURES

OLD = json.loads((FIXTURES / "releases" / "0.1.0.json").read_text("utf-8"))
BIN = Path(sys.executable).parent.as_posix()


@pytest.fixture
def installed(repo):
    for name, text in OLD["files"].items():
        repo.write(text.replace("{bin}", BIN), name)
    os.chmod(repo.path / ".git/hooks/pre-commit", 0o755)
    for name, value in OLD["git config"].items():
        repo.git("config", name, value.replace("{bin}", BIN))
    return repo


@pytest.mark.parametrize(("agent", "file"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")])
def test_its_agent_hooks_can_be_upgraded_and_removed(installed, agent, file):
    def commands(event):
        return [
            hook["command"] for group in json.loads(installed.read(file))["hooks"][event] for hook in group["hooks"]
        ]

    installed.run("install", agent)
    assert [len(commands(name)) for name in ("SessionStart", "UserPromptSubmit", "Stop")] == [1, 1, 1]
    installed.run("uninstall", agent)
    assert [path for path in (installed.path / f".{agent}").rglob("*") if path.is_file()] == []


def test_its_git_install_can_be_upgraded_and_removed(installed):
    installed.run("install", "git")
    assert installed.read(".git/hooks/pre-commit").count(">>> recorder") == 1
    installed.run("uninstall", "git")
    assert not (installed.path / ".git/hooks/pre-commit").exists()
    assert "recorder" not in installed.read(".git/config")
