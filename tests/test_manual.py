"""The manual's examples run, and it leaves nothing out."""

import json
import os
import re
import shutil
import sys
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
from helpers.samples import ROOT
from helpers.source import commands

import recorder
from recorder.agents.llm.model_choice import PERSONAL_KEYS, PROMPTS
from recorder.cli.app import HELP
from recorder.deltas.formats import FORMATS
from recorder.settings import Settings

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
ON_PATH = {"PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d( \d\d:00)?", "DATE", text)


@pytest.mark.parametrize("page", ["README.md", "docs/quickstart.zh.md"])
def test_the_sample_gives_the_file_that_is_shown_and_the_commands_run(folder, page):
    first, *later = blocks(page, "sh")
    arguments = first.partition(".venv/bin/recorder ")[2].split()
    assert (ROOT / arguments[1]).read_text("utf-8") == blocks(page, "text")[0]
    shutil.copytree(ROOT / "fixtures", folder.path / "fixtures")
    folder.git("init")
    folder.run(*arguments, env={"RECORDER_TODAY": "2026-03-02"})
    assert undated(folder.read(arguments[-1])) == undated(blocks(page, "markdown")[0])
    for script in later:
        if "venv" not in script and "pipx" not in script:
            folder.call(["sh", "-ec", script], env=ON_PATH)
    assert [task.kind for task in folder.project.entries()] == ["todo"]


def test_the_picture_shows_the_real_output(folder):
    picture = re.sub(r"<[^>]*>|&#160;|\s", "", (ROOT / "docs/record.svg").read_text("utf-8"))
    output = folder.run("record", "--date", "2026-03-02", str(ROOT / "fixtures/delta.en.txt")).stdout
    assert "".join(output.split()) in picture


def test_the_readmes_rule_stops_the_call_as_shown(folder):
    recorded, refusal = blocks("README.md", "text")[1:]
    folder.run("record", stdin=recorded, env={"RECORDER_TODAY": "2026-03-02"})
    call = json.dumps({"tool_input": {"command": re.search("about to run `(.*?)`", PAGES["README.md"])[1]}})
    reply = json.loads(folder.run("hook", "tool", stdin=call).stdout)
    assert reply["hookSpecificOutput"]["permissionDecisionReason"].startswith(refusal)


def test_the_manuals_decision_is_recalled(folder):
    folder.run("record", stdin=blocks("docs/recall.md", "text")[0], env={"RECORDER_TODAY": "2026-03-02"})
    asked = json.dumps({"prompt": re.search(r'you ask, "(.*?)"', PAGES["docs/recall.md"])[1]})
    assert "half to even" in folder.run("hook", "prompt", stdin=asked, env={"RECORDER_TODAY": "2026-06-08"}).stdout


def test_ci_runs_the_readmes_test_command():
    assert blocks("README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_other_examples_work(folder):
    folder.call([sys.executable, "-c", blocks("docs/python.md", "python")[0]])
    assert "src/shop" in folder.call(["sh", "-ec", blocks("docs/memory.md", "sh")[0]], env=ON_PATH).stdout
    labelled = blocks("docs/sorting.md", "text")[0]
    assert [one.kind for one in recorder.parse(labelled)] == re.findall(r"(?m)^\w+", labelled.lower())
    folder.write(blocks("docs/sorting.md", "toml")[0], ".recorder.toml")
    assert folder.project.record("Ana is on the hook for the invoices").changes[0].kind == "todo"


def test_each_command_and_option_is_documented():
    manual = "".join(PAGES.values())
    for name, command in commands().items():
        assert f"recorder {name.split()[0]}" in PAGES["docs/commands.md"]
        assert f"recorder {name}" in manual
        assert re.search(rf"(?m)^  [\w, ]*\b{name.split()[0]}\b", HELP)
        flags = [parameter.opts[0] for parameter in command.params if parameter.param_type_name == "option"]
        assert [flag for flag in flags if not re.search(rf"`{flag}[` ]", manual)] == []


def test_each_setting_format_and_prompt_is_documented():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|(.*?)\|", PAGES["docs/settings.md"]))
    assert list(rows) == [*(field.name for field in fields(Settings)), *PERSONAL_KEYS]
    for field in fields(Settings):
        if field.default != ():
            assert tomllib.loads("value = " + rows[field.name].strip(" `"))["value"] == field.default
    assert [name for name in FORMATS if f"| `{name}` |" not in PAGES["docs/agents.md"]] == []
    assert [name for name in PROMPTS if f"`{name}`" not in PAGES["docs/memory.md"]] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert page == "README.md" or f"({page})" in PAGES["README.md"]
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            assert anchor in map(anchor_of, re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")))
