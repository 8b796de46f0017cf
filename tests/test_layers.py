"""Imports point one way, and the core does no I/O."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from helpers.source import FILES, PACKAGE, nodes

# Each may import only those before it.
CORE = [
    "errors",
    "kinds",
    "model",
    "text",
    "checks",
    "language",
    "settings",
    "memory",
    "document",
    "deltas",
    "parser",
    "conversation",
    "archiver",
    "merger",
    "pending",
    "recall",
]
EDGE = ["storage", "operations", "api", "agents", "git", "cli", "__init__", "__main__"]
IO = [
    "os",
    "sys",
    "pathlib",
    "shutil",
    "tempfile",
    "subprocess",
    "socket",
    "urllib",
    "http",
    "time",
    "locale",
    "tomllib",
    "typer",
    "rich",
    "mcp",
]
LOADERS = ("language/__init__.py", "language/messages.py", "language/weights.py")


def layer_of(name):
    return name.split("/")[0].removesuffix(".py")


def imports(name):
    for node in nodes(name):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way():
    order = ["__version__", *CORE, *EDGE]
    upward = [
        (name, path[1])
        for name in FILES
        for path in imports(name)
        if path[0] == "recorder" and order.index(path[1]) > order.index(layer_of(name))
    ]
    assert upward == []


@pytest.mark.parametrize("layer", CORE)
def test_the_core_does_no_io(layer):
    # The exceptions load the word lists and weights that ship with the package.
    for name in (name for name in FILES if layer_of(name) == layer and name not in LOADERS):
        calls = {ast.unparse(node.func).rpartition(".")[2] for node in nodes(name) if isinstance(node, ast.Call)}
        assert not {path[0] for path in imports(name) if path != ["pathlib", "PurePath"]} & set(IO), name
        assert not calls & {"open", "print", "input", "now", "today"}, name


def test_no_modules_import_each_other_not_even_late():
    modules = {("recorder", *name.removesuffix(".py").removesuffix("/__init__").split("/")): name for name in FILES}
    graph = {
        name: {modules.get(tuple(path)) or modules.get(tuple(path[:-1])) for path in imports(name)} - {None}
        for name in FILES
    }
    assert "agents/capture.py" in graph["agents/hooks.py"]
    assert set(TopologicalSorter(graph).static_order()) == set(FILES)


def test_chinese_words_stand_only_in_the_language_files():
    for name in FILES:
        tree = ast.parse((PACKAGE / name).read_text("utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        strings = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
        assert [text for text in strings if re.search("[\u4e00-\u9ffe]", str(text))] == [], name


@pytest.mark.parametrize(("layer", "strangers"), [("storage", {"merger", "recall"}), ("git", {"agents"})])
def test_a_layer_knows_nothing_of_its_strangers(layer, strangers):
    own = (name for name in FILES if layer_of(name) == layer)
    assert {path[1] for name in own for path in imports(name) if path[0] == "recorder"}.isdisjoint(strangers)


def test_entries_change_state_in_one_place():
    calls = ("progress.update(", "progress.add(", "archive.retire(", "archive.forget(")
    # A merge has no draft: it writes the file that git hands it. A pending file replays what lifecycle has done.
    callers = [
        name
        for name in FILES
        if layer_of(name) not in ("git", "pending")
        and any(call in (PACKAGE / name).read_text("utf-8") for call in calls)
    ]
    assert callers == ["document/draft.py", "document/lifecycle.py", "document/task_lifecycle.py"]
