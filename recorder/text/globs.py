"""A scope as it is written: globs between commas, in quotes or backticks if need be."""

import re

from recorder.text.regex import regex

_GLOB = regex(r"""`([^`]+)`|"([^"]+)"|'([^']+)'|((?!\s)(?:\{[^{}]*\}|[^,，、;；`"'])+)""")


def globs_in(scope: str, splits_at_spaces: bool = True) -> list[str]:
    """With forward slashes. Where a space may part two globs or be in a folder's name, both readings count."""
    globs = []
    for match in _GLOB.finditer(scope.replace("\\", "/")):
        globs.append(match[match.lastindex or 0].strip())
        if splits_at_spaces and match[4] and " " in globs[-1]:
            globs += re.findall(r"(?:\{[^{}]*\}|\S)+", match[4])
    return globs


def scope_of(globs: list[str]) -> str:
    """Written so that it is read back as just these globs."""
    written = []
    for glob in globs:
        # A bare folder's name would not be read back as a path.
        path = glob if re.search(r"[/*.]", glob) else f"{glob}/"
        written.append(path if globs_in(path) == [path] else f"`{path}`")
    return ", ".join(written)


def within(folder: str, glob: str) -> str:
    """The glob that covers the same files when it is read from above the folder."""
    negation = "!" if glob.startswith("!") else ""
    path = glob.removeprefix("!")
    if path != "**" and "/" not in path.rstrip("/"):
        path = f"**/{path}"
    return f"{negation}{folder}/{path.removeprefix('./').lstrip('/')}"
