"""Scopes, against the project's real folders and files."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from recorder.recall.scopes import pattern_for
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.globs import globs_in

_MOST_FILES_OUTSIDE_GIT = 20_000


def pattern_of(scope: str, location: Location) -> str:
    """A linked folder is covered under its real path too."""
    globs = globs_in(scope)
    root = location.root.resolve()
    for glob in list(globs):
        path = glob.removeprefix("!")
        written = root / path.lstrip("/")
        if (real := Path(os.path.realpath(written))) != written and real.is_relative_to(root):
            globs.append(glob.removesuffix(path) + "/" + real.relative_to(root).as_posix())
    return pattern_for(globs)


def scopes_without_files(scopes: Iterable[str], location: Location) -> set[str]:
    """No file would ever bring their rules."""
    patterns = {scope: re.compile(pattern_of(scope, location)) for scope in scopes}
    files = files_of(location) if patterns else []
    return {scope for scope, pattern in patterns.items() if not any(map(pattern.match, files))}


def files_of(location: Location) -> list[str]:
    """From the project's root and, in a package with a record of its own, from there as well."""
    if location.git_root:
        files = Git(location.root).paths("ls-files", "--cached", "--others", "--exclude-standard")
    else:
        found = islice(location.root.rglob("*"), _MOST_FILES_OUTSIDE_GIT)
        files = [path.relative_to(location.root).as_posix() for path in found]
    package = location.package + "/"
    return files + [name.removeprefix(package) for name in files if name.startswith(package)]


def gone_files(location: Location, paths: Iterable[str]) -> set[str]:
    """Those that git once had, and that are no longer there."""
    files = [path for path in paths if "." in path.rpartition("/")[2] and not path.startswith(("/", "../"))]
    missing = [path for path in files if not os.path.lexists(location.root / path)]
    if not missing or not location.git_root:
        return set()
    options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D")
    log = Git(location.root).line("--literal-pathspecs", "log", *options, "--", *missing)
    return set(log.replace("\n", "").split("\0")) & set(missing)
