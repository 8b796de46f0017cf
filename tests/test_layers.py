"""Imports point one way, and the core does no I/O."""

import ast
from pathlib import Path

import pytest

import recorder

PACKAGE = Path(recorder.__file__).parent
# Each may import only those before it.
CORE = [
    "errors",
    "model",
    "text",
    "language",
    "settings",
    "document",
    "deltas",
    "parser",
    "memory",
    "draft",
    "archiver",
    "merger",
    "guard",
    "recall",
]
EDGE = [
    "storage",
    "llm",
    "operations",
    "output",
    "api",
    "install",
    "mcp_server",
    "hooks",
    "cli",
    "__init__",
    "__main__",
]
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
FILES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def layer_of(name):
    return name.split("/")[0].removesuffix(".py")


def nodes(name):
    return ast.walk(ast.parse((PACKAGE / name).read_text("utf-8")))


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
    # The one exception loads the word lists that ship with the package.
    for name in (name for name in FILES if layer_of(name) == layer and name != "language/__init__.py"):
        calls = {ast.unparse(node.func).rpartition(".")[2] for node in nodes(name) if isinstance(node, ast.Call)}
        assert not {path[0] for path in imports(name)} & set(IO), name
        assert not calls & {"open", "print", "input", "now", "today"}, name
