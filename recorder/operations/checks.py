"""A record's checks, and what a working copy or a range of commits has changed."""

import os
import re
from collections.abc import Iterable

from recorder.checks.checker import Breach, Check, FileChange, is_among
from recorder.checks.diffs import changes_in_diff
from recorder.language import worded
from recorder.language.messages import tr
from recorder.operations.scopes import pattern_of
from recorder.recall.items import Item
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.text.cleaning import one_line, shorten
from recorder.text.globs import globs_in, within

_RULE = r"p-[0-9a-f]{5}(?:[0-9a-f]{2})?(?![0-9a-f])"
# It opens a line or a sentence. So "Not allowed: …", and a quotation of the words, allow nothing.
_ALLOWED = worded(
    rf"(?:^[-* `]*|[,，.。!！;；] ?)«allowed»[:：] ?((?:`?{_RULE}`?[,，、]? ?)+)(.*)", re.IGNORECASE | re.MULTILINE
)
_LARGEST_FILE = 2_000_000


def allowances_in(text: str) -> dict[str, str]:
    """The REF of each rule that the text allows to be broken, and why."""
    text = re.sub(r"(?s)```.*?```", "", text)
    return {ref: why.strip() for refs, why in _ALLOWED.findall(text) for ref in re.findall(_RULE, refs)}


def checks_of(rules: Iterable[Item], location: Location) -> list[Check]:
    """Their paths are from the project's root. A package's own rules cover only that package."""
    package = location.package
    is_a_package = package != "." and (location.home or location.folder) != location.root
    checks = []
    for rule in (rule for rule in rules if "forbid" in rule.fields):
        globs = globs_in(rule.fields.get("scope", ""))
        if is_a_package and rule.file == location.progress.name:
            globs = [
                glob if glob.lstrip("!").startswith(f"{package}/") else within(package, glob)
                for glob in globs or ["**"]
            ]
        covers = pattern_of(", ".join(globs), location) if globs else ""
        checks.append(Check(rule.ref, rule.text, rule.fields["forbid"], covers, _folders_of(globs)))
    return checks


def _folders_of(globs: list[str]) -> list[str]:
    folders = [
        re.split(r"[*?\[{]", glob.removeprefix("./").strip("/"))[0].rpartition("/")[0]
        for glob in globs
        if glob[0] != "!"
    ]
    return folders if all(folders) else []


def own_files(location: Location) -> list[str]:
    """No check covers these files and folders. Each is a path from the root."""
    paths = (location.progress, location.archive, location.pending, location.memory, location.state, location.delta)
    return [os.path.relpath(path, location.root).replace(os.sep, "/") for path in paths]


def changes_since(location: Location, checks: list[Check], *revisions: str) -> list[FileChange]:
    """From one revision to another, or to the working copy. Only folders that the checks cover are looked at."""
    git = Git(location.root)
    folders = sorted({folder for check in checks if check.is_about_files for folder in check.folders})
    if not folders or not location.git_root:
        return []
    plainly = ("-c", "core.quotepath=false", "--literal-pathspecs", "--no-optional-locks")
    options = ("-U0", "--no-renames", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv")
    changes = changes_in_diff(git.line(*plainly, "diff", *options, *revisions, "--", *folders))
    if len(revisions) == 1 and revisions != ("--cached",):
        untracked = git.line(*plainly, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
        changes += [_new_file(location, name) for name in untracked.split("\0") if name]
    ours = own_files(location)
    return [change for change in changes if not is_among(change.path, ours)]


def _new_file(location: Location, name: str) -> FileChange:
    path = location.root / name
    is_readable = path.is_file() and not path.is_symlink() and path.stat().st_size < _LARGEST_FILE
    return FileChange(name, path.read_text("utf-8", "replace") if is_readable else "", is_new=True)


def described(breach: Breach) -> str:
    what = ": ".join(filter(None, (breach.path, shorten(one_line(breach.line), 200))))
    return tr(
        'the rule {} "{}" forbids {}: {}', breach.check.ref, shorten(breach.check.rule, 500), breach.forbidden, what
    )
