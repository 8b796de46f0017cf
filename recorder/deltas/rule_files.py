"""An agent's instruction file, such as CLAUDE.md: its text, and the paths that it is for."""

import re

from recorder.model import Turn
from recorder.text.cleaning import printable

_FRONT_MATTER = r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)"
# Read by pattern, because these files are often not valid YAML: `globs: **/*.ts` has no quotes.
_GLOBS = r"(?m)^(?:globs|paths|applyTo) *:(.*(?:\n *- .*)*)"
_GLOB = r"""(?:\{[^{}]*\}|\[\w+\]|[^\s,"'\[\]])+"""
_OUR_BLOCK = r"(?s)<!-- >>> recorder.*?<!-- <<< recorder -->"


def read_rule_file(text: str, folder_scope: str) -> Turn:
    """`folder_scope` holds where the file gives no globs of its own. Line numbers stay as they were."""
    text = re.sub(_OUR_BLOCK, _blanked, printable(text))
    front = re.match(_FRONT_MATTER, text, re.DOTALL)
    if not front:
        return Turn(text, is_rule_file=True, scope=folder_scope)
    return Turn(_blanked(front) + text[front.end() :], is_rule_file=True, scope=_scope_in(front[1]) or folder_scope)


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _scope_in(front_matter: str) -> str:
    listed = re.search(_GLOBS, front_matter)
    if not listed or re.search(r"(?m)^alwaysApply *: *true", front_matter):
        return ""
    globs = [glob for glob in re.findall(_GLOB, listed[1]) if glob != "-"]
    if {"*", "**", "**/*"} & set(globs):
        return ""
    # A bare folder's name would not be read back as a path.
    return ", ".join(glob if re.search(r"[/*.]", glob) else f"{glob}/" for glob in globs)
