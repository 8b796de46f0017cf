"""The package's own source."""

import ast
from pathlib import Path

import typer

import recorder
from recorder.cli.app import COMMANDS, functions_of

PACKAGE = Path(recorder.__file__).parent

FILES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))


def nodes(name):
    return ast.walk(ast.parse((PACKAGE / name).read_text("utf-8")))


def commands():
    """Each command and subcommand as typer has read it, by the words that call it."""
    found = {}
    for name in COMMANDS:
        for own, function in functions_of(name).items():
            app = typer.Typer(add_completion=False)
            app.command()(function)
            found[name if own == name else f"{name} {own}"] = typer.main.get_command(app)
    return found
