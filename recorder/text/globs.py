"""A scope as it is written: globs between commas, in quotes or backticks if need be."""

import re

from recorder.text.regex import regex

_GLOB = regex(r"""`([^`]+)`|"([^"]+)"|'([^']+)'|((?!\s)(?:\{[^{}]*\}|[^,，、;；`"'])+)""")


def globs_in(scope: str, as_written: bool = False) -> list[str]:
    """Unless `as_written`, with forward slashes, and with both readings of a space: in a name, and between two."""
    globs = [match[match.lastindex or 0].strip() for match in _GLOB.finditer(scope)]
    if as_written:
        return globs
    halves = [half for glob in globs if " " in glob for half in re.findall(r"(?:\{[^{}]*\}|\S)+", glob)]
    return [glob.replace("\\", "/") for glob in globs + halves]


def scope_of(globs: list[str]) -> str:
    # A bare folder's name would not be read back as a path.
    return ", ".join(glob if re.search(r"[/*.]", glob) else f"{glob}/" for glob in globs)


def within(folder: str, glob: str) -> str:
    """The glob that covers the same files when it is read from above the folder."""
    negation = "!" if glob.startswith("!") else ""
    path = glob.removeprefix("!")
    if path != "**" and "/" not in path.rstrip("/"):
        path = f"**/{path}"
    return f"{negation}{folder}/{path.removeprefix('./').lstrip('/')}"
