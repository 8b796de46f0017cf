"""What was installed with a release, or written against it, keeps working. fixtures/releases/ holds what that was."""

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


def frozen(name):
    return json.loads((FIXTURES / "releases" / f"{name}.json").read_text("utf-8"))


RELEASES = [frozen(version) for version in ("0.1.0", "0.2.0", "0.3.0")]
OLD = RELEASES[0]
BIN = Path(sys.executable).parent.as_posix()


@pytest.fixture
def installed(repo):
    for name, text in OLD["files"].items():
        repo.write(text.replace("{bin}", BIN), name)
    os.chmod(repo.path / ".git/hooks/pre-commit", 0o755)
    for name, value in OLD["git config"].items():
        repo.git("config", name, value.replace("{bin}", BIN))
    return repo


@pytest.mark.parametrize("release", RELEASES)
def test_every_flag_is_still_taken(release):
    for command, old in release["flags"].items():
        declared = parameters(command_named(tuple(command.split())))
        assert {how.flag for _, _, how in declared if isinstance(how, Option)} >= set(old.split()), command


@pytest.mark.parametrize("release", RELEASES)
def test_python_calls_keep_their_names_and_order(release):
    for name, old in release["python"].items():
        signature = inspect.signature(attrgetter(name)(recorder))
        positional = ["self"] * ("." in name) + old["positional"].split()
        named = {word: word for word in old["named"].split() if word not in positional}
        assert all(key == value for key, value in signature.bind(*positional, **named).arguments.items()), name


@pytest.mark.parametrize("release", RELEASES)
def test_settings_and_kinds_keep_their_names_and_defaults(release):
    assert read_settings(release["settings"], "old") == Settings()
    assert {name: recorder.Kind[name].value for name in release["kinds"]} == release["kinds"]


def test_old_hooks_are_pointed_out_once(installed):
    def is_pointed_out():
        return "run `recorder install` again" in installed.run("hook", "session-start", stdin="{}").stdout

    assert [is_pointed_out(), is_pointed_out()] == [True, False]
    installed.run("install")
    (installed.path / ".git/recorder/upgrade.json").unlink()
    assert not is_pointed_out()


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
