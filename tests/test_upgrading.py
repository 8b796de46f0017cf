"""What was installed with 0.1.0, or written against it, keeps working. fixtures/releases/ holds what that was."""

import inspect
import json
import os
import sys
from operator import attrgetter
from pathlib import Path

import pytest
from samples import FIXTURES

import recorder
from recorder.cli.app import command_named
from recorder.cli.signatures import Option, parameters
from recorder.settings import Settings, read_settings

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


@pytest.mark.parametrize("command", OLD["flags"])
def test_every_flag_is_still_taken(command):
    flags = {how.flag for _, _, how in parameters(command_named(tuple(command.split()))) if isinstance(how, Option)}
    assert flags >= set(OLD["flags"][command].split())


@pytest.mark.parametrize("name", OLD["python"])
def test_python_calls_keep_their_names_and_order(name):
    signature, old = inspect.signature(attrgetter(name)(recorder)), OLD["python"][name]
    positional = ["self"] * ("." in name) + old["positional"].split()
    named = {one: one for one in old["named"].split() if one not in positional}
    assert all(key == value for key, value in signature.bind(*positional, **named).arguments.items())


def test_settings_and_kinds_keep_their_names_and_defaults():
    assert read_settings(OLD["settings"], "old") == Settings()
    assert {name: recorder.Kind[name].value for name in OLD["kinds"]} == OLD["kinds"]


def test_its_changes_can_be_undone_and_its_ids_stay_taken(installed):
    installed.run("undo")
    assert [one.text for one in installed.project.entries()] == ["Never water at noon", "Net the cherries"]
    installed.run("undo")
    assert installed.project.add("todo", "Mend the press").changes[0].id == 2


def test_its_git_hook_guards_and_its_driver_merges(installed):
    installed.commit()
    for branch, task in (("side", "Mend the press"), ("other", "Order new crates")):
        installed.git("checkout", "-qb", branch, "main")
        installed.project.add("todo", task)
        installed.commit()
    installed.git("merge", "side")
    assert len(installed.project.entries("todo")) == 2
    installed.write(installed.read().replace("Never water at noon", "Water at noon"))
    assert "Never water at noon" in installed.git("commit", "-am", "tidy", status=1).stderr


@pytest.mark.parametrize(("agent", "file"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")])
def test_its_agent_hooks_run_and_can_be_upgraded_and_removed(installed, agent, file):
    def commands(event):
        return [
            hook["command"] for group in json.loads(installed.read(file))["hooks"][event] for hook in group["hooks"]
        ]

    rows = [{"type": "user", "message": {"role": "user", "content": "TODO: Mend the press"}}]
    rows += [{"type": "assistant", "message": {"role": "assistant", "content": "Noted."}}]
    installed.write("".join(json.dumps(row) + "\n" for row in rows), "../chat.jsonl")
    event = json.dumps({"cwd": str(installed.path), "session_id": "s", "transcript_path": "../chat.jsonl"})
    installed.call(["sh", "-c", *commands("Stop")], stdin=event)
    assert "Mend the press" in installed.call(["sh", "-c", *commands("SessionStart")], stdin=event).stdout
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
