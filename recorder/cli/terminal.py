"""Everything that reaches the screen. Users' text is never markup, never an escape and never a secret."""

import codecs
import io
import json
import os
import sys
from collections.abc import Sequence
from difflib import unified_diff

from recorder.language.messages import speak, tr
from recorder.language.secrets import safe, safe_values
from recorder.storage.user_language import language_here

_COLOURS = {
    "added": "green",
    "closed": "green",
    "flagged": "yellow",
    "skipped": "dim",
    "pinned": "magenta",
    "risk": "red",
    "P0": "red",
}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def prepare_streams() -> None:
    """Pipes get UTF-8 unless told otherwise, and a terminal gets "?" for what it cannot show."""
    speak(_language_here)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            own = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if own else "utf-8", errors="replace")


def _language_here() -> str:
    return language_here()


def is_styled() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(text: str) -> None:
    print(safe(text))


def warn(message: str, level: str = "warning") -> None:
    print(f"{tr(level)}: {safe(message)}", file=sys.stderr)


def show_json(content: dict[str, object]) -> None:
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    whole = {"schema": 1, **content}
    text = json.dumps(whole, ensure_ascii=False, default=str)
    if safe(text) != text:
        text = json.dumps(safe_values(whole), ensure_ascii=False, default=str)
    print(text if is_utf8 else json.dumps(json.loads(text)))


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def show_table(rows: Sequence[Sequence[str]], header: Sequence[str] = (), moods: Sequence[str] = ()) -> None:
    """The last column wraps on a terminal. In a pipe each row is one line, for grep. Empty columns are left out."""
    if not rows:
        return
    used = [index for index in range(len(rows[0])) if any(row[index] for row in rows)]
    all_rows = [header, *rows] if header else rows
    table = [[row[index] for index in used] for row in all_rows]
    if not sys.stdout.isatty():
        widths = [max(width(row[index]) for row in table) for index in range(len(used) - 1)]
        padded = ([cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=False)] for row in table)
        show("\n".join("  ".join([*cells, row[-1]]).rstrip() for cells, row in zip(padded, table, strict=True)))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for index in range(len(used)):
        grid.add_column(no_wrap=index < len(used) - 1, overflow="fold")
    styles = [*(["bold"] if header else []), *(_COLOURS.get(mood, "") for mood in moods or [""] * len(rows))]
    for row, style in zip(table, styles, strict=True):
        whole_row = style in ("bold", "dim")
        grid.add_row(*(Text(safe(cell), style if whole_row or not index else "") for index, cell in enumerate(row)))
    Console(color_system="auto" if is_styled() else None, no_color=False).print(grid)


def show_diff(name: str, before: str, after: str) -> None:
    old, new = (safe(text).split("\n") if text else [] for text in (before, after))
    lines = list(unified_diff(old, new, f"a/{name}", f"b/{name}", n=2, lineterm=""))
    if not is_styled():
        print("\n".join(lines))
        return
    from rich.console import Console
    from rich.text import Text

    Console(no_color=False).print(
        Text("\n").join(Text(line, _DIFF_COLOURS.get(line[:1], "")) for line in lines), soft_wrap=True
    )


def ask_key(prompt: str, keys: str) -> str:
    """One of the keys. The end of a pipe counts as "q"."""
    from typer import getchar

    print(prompt, end="\n> ", flush=True)
    key = ""
    while len(key) != 1 or key not in keys:
        # A quick Enter arrives together with its key.
        key = (getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q").strip().lower()
    print(key)
    return key
