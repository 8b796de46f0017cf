"""Which files a Scope covers, and which files a text names."""

import re
from collections.abc import Iterable

from recorder.text.regex import regex

_WORD = regex(r"[\w.\[\]/\\-]+", re.ASCII)
_PATH = regex(r".*(?:[/\\][\w\[\]-]*|\.[A-Za-z]\w*|[a-z]file\b)", re.ASCII)
_NOTHING = "(?!)"


def pattern_for(globs: Iterable[str]) -> str:
    """A regular expression for the paths that the globs cover. Those that start with "!" are exceptions."""
    covered, excepted = [], []
    for glob in globs:
        if glob.startswith("!"):
            excepted += _translated(glob[1:])
        else:
            covered += _translated(glob)
    return f"(?!{'|'.join(excepted) or _NOTHING})(?:{'|'.join(covered)})"


def paths_in(text: str) -> list[str]:
    """Whatever looks like a path or a file's name, with forward slashes."""
    paths = (match[0] for word in _WORD.findall(text) if (match := _PATH.match(word)))
    return [path.replace("\\", "/").removeprefix("./").rstrip("/") for path in paths]


def names(text: str, path: str) -> bool:
    """Whether the text names the file, by its whole path or by the end of it."""
    return any(f"/{path}".endswith(f"/{named}") for named in paths_in(text))


def _translated(glob: str) -> list[str]:
    """As in .gitignore: a folder covers all within it, and a glob without a slash applies in every folder."""
    # Hooks only match what the index has stored.
    from wcmatch import glob as library

    path = glob.removeprefix("./").strip("/")
    if "/" not in glob.rstrip("/"):
        path = f"**/{path}"
    # Some frameworks name folders "[id]", which as a glob would mean "i" or "d".
    spellings = dict.fromkeys([path, path.replace("[", r"\[")])
    flags = library.GLOBSTAR | library.DOTGLOB | library.BRACE | library.FORCEUNIX
    try:
        return library.translate([one + end for one in spellings for end in ("", "/**")], flags=flags)[0]
    except Exception:
        # Its braces spell out too many globs. The library does not export that error.
        return [_NOTHING]
