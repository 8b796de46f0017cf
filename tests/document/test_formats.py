"""What a release wrote must open whole in every later one. The samples in fixtures/formats/ never change."""

import json
import shutil

import pytest
from helpers.samples import FIXTURES


@pytest.fixture(params=["1/en", "1/zh", "2/en", "2/zh", "3/en", "3/zh", "4/en", "4/zh"])
def sample(request, folder):
    shutil.copytree(FIXTURES / "formats" / request.param, folder.path, dirs_exist_ok=True)
    return FIXTURES / "formats" / request.param


def frozen(sample, command):
    return json.loads((sample.parent / "json" / f"{sample.name}.{command}.json").read_text("utf-8"))


def holds(new, old, same=lambda new, old: new == old):
    """Whether the new output has all that the old one had. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value, same) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(holds(*pair, same) for pair in zip(new, old, strict=True))
    return same(new, old)


@pytest.mark.parametrize("command", ["list", "search CSV", "context list", "check"])
def test_the_frozen_record_reads_as_it_did(folder, sample, command):
    output = json.loads(folder.run(*command.split(), "--json").stdout)
    assert holds(output, frozen(sample, command.split()[0]))


def test_the_frozen_record_knows_its_history_and_can_go_on(folder, sample):
    before = folder.files()
    deltas = sorted(path.name for path in sample.glob("*.txt"))
    assert json.loads(folder.run("record", *deltas, "--json").stdout)["changes"] == []
    assert folder.files() == before
    archive = folder.read("progress.archive.md").split("\n", 2)[2]
    assert folder.project.add("todo", "Order a new router").changes[0].id == 7
    folder.project.archive(keep=0)
    assert folder.read("progress.archive.md").split("\n", 2)[2].startswith(archive)
    assert json.loads(folder.run("remember", "--json", stdin="I like chess.").stdout)["memory"][0]["id"] == "2"


def test_json_keeps_its_keys_and_their_types(folder, sample):
    outputs = {command: folder.run(command, "--json") for command in ("recap", "digest")}
    elsewhere = ("--file", "new/progress.md", "--json")
    outputs["record"] = folder.run("record", "day1.txt", "--date", "2026-03-02", *elsewhere)
    outputs["remember"] = folder.run("remember", *elsewhere, stdin="I'm Mira and I like running.")
    for command, output in outputs.items():
        assert holds(json.loads(output.stdout), frozen(sample, command), lambda new, old: type(new) is type(old))


@pytest.mark.parametrize("sample", ["2/en", "2/zh", "3/en", "3/zh", "4/en", "4/zh"], indirect=True)
def test_steps_and_waits_read_as_they_did(folder, sample):
    assert holds(json.loads(folder.run("show", "1", "--json").stdout), frozen(sample, "show"))
    assert [task.id for task in folder.project.entries(ready=True)] == [5]


@pytest.mark.parametrize("sample", ["3/en", "3/zh", "4/en", "4/zh"], indirect=True)
@pytest.mark.parametrize("command", ["status", "tidy"])
def test_the_owners_view_reads_as_it_did(folder, sample, command):
    output = folder.run(command, "--json", env={"RECORDER_TODAY": "2026-03-05"}).stdout
    assert holds(json.loads(output), frozen(sample, command))


def test_frozen_pending_changes_read_as_they_did_and_fold(folder):
    sample = FIXTURES / "formats" / "4" / "team"
    shutil.copytree(sample, folder.path, dirs_exist_ok=True)
    listed = folder.run("list", "--json", env={"RECORDER_TODAY": "2026-03-09"})
    assert listed.stderr == ""
    assert holds(json.loads(listed.stdout), frozen(sample, "list"))
    before = [(entry.first_ref, entry.kind, entry.text) for entry in folder.project.entries()]
    folder.project.fold()
    assert [(entry.first_ref, entry.kind, entry.text) for entry in folder.project.entries()] == before
    assert "closes at six" not in folder.read() + folder.read("progress.archive.md")
