"""Each shortcut that is there for speed must agree with the general way."""

import sys
from dataclasses import replace
from enum import EnumType
from functools import wraps
from inspect import signature
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from recorder.cli.app import COMMANDS, command_named
from recorder.cli.signatures import Option, parameters, read_call
from recorder.cli.typer_app import build
from recorder.document.progress import Progress

PIECES = [
    "Add",
    "导出",
    "T1",
    "TODO-2",
    " ",
    ":",
    "：",
    " | ",
    "**",
    "\\<",
    "(",
    ")",
    "）",
    "[P0]",
    "#3",
    "2026-01-01",
    "\t",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=4).map("".join),
    st.sampled_from(["", "Fix"]),
    st.sampled_from(["OPEN", "DOING"]),
    st.sampled_from(["todo", "doing"]),
    st.sampled_from([" (Added: 2026-03-02)\n", "（Added：2026-03-02）\r\n"]),
)
def test_the_usual_task_line_reads_like_any_other(text, opening, state, section, fields):
    heading = {"todo": "## TODO\n", "doing": "## In Progress\n"}[section]
    usual, other = (
        Progress(f"{heading}{mark} [P2][{state}][#7] {opening}{text}{fields}- next\n").entries[0] for mark in "-*"
    )
    assert vars(replace(usual, lines=[])) == vars(replace(other, lines=[]))


def as_typer_reads(name, words):
    command, received = command_named(name), []
    app = build({name: wraps(command)(lambda **given: received.append(given))}, "", "")
    assert CliRunner().invoke(app, [*name, *words]).exit_code == 0
    return {key: value or None for key, value in received[0].items()}


def with_defaults(name, values):
    defaults = {key: parameter.default for key, parameter in signature(command_named(name)).parameters.items()}
    return {key: value or None for key, value in (defaults | values).items()}


@pytest.mark.parametrize("name", COMMANDS, ids=" ".join)
@pytest.mark.parametrize("joined", [False, True])
def test_an_ordinary_call_is_read_as_typer_would(name, joined):
    words = []
    for parameter, hint, how in parameters(command_named(name)):
        choices = next((list(kind) for kind in (hint, *get_args(hint)) if isinstance(kind, EnumType)), ["7"])
        if not isinstance(how, Option):
            words.append(choices[0])
        elif hint is bool:
            words.append(how.flag)
        elif parameter.name != "prompt":
            words += [f"{how.flag}={choices[0]}"] if joined else [how.flag, choices[0]]
    ours = read_call(command_named(name), words)
    assert ours is not None
    assert with_defaults(name, ours) == as_typer_reads(name, words)


@pytest.mark.parametrize("name", COMMANDS, ids=" ".join)
@settings(max_examples=15)
@given(data=st.data())
def test_an_odd_call_is_left_to_typer_or_read_as_it_would(name, data):
    command = command_named(name)
    flags = [how.flag for _, _, how in parameters(command) if isinstance(how, Option)]
    values = st.sampled_from(["7", "0", "-", "", "git", "user", "open", "两个 词", "--json", "--json=1", "--file="])
    options = st.lists(st.tuples(st.sampled_from(flags or ["--"]), values), max_size=2)
    words = [*data.draw(st.lists(values, max_size=3)), *(word for pair in data.draw(options) for word in pair)]
    if (ours := read_call(command, words)) is not None:
        assert with_defaults(name, ours) == as_typer_reads(name, words)


@pytest.mark.parametrize(
    "call", ["record --json -", "list todo --owner Ana", "done 1", "list --file=progress.md", "recap --budget 500"]
)
def test_an_ordinary_call_loads_no_heavy_library(folder, call):
    folder.project.add("todo", "Add CSV export")
    imported = folder.call([sys.executable, "-X", "importtime", "-m", "recorder", *call.split()], "Note: x").stderr
    assert "recorder.operations.store" in imported
    assert not [library for library in ("typer", "rich", "dateutil", "urllib.request") if f" {library}" in imported]


@pytest.mark.parametrize(
    "call", ["done", "start 1 2", "list --colour", "recap --budget 0", "install svn", "edit 1 --text"]
)
def test_a_mistaken_call_gets_the_usage(folder, call):
    assert "Error:" in folder.run(*call.split(), status=2).stderr
