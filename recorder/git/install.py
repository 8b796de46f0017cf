"""The pre-commit hook and the merge driver. Each change is a marked block, so removing it restores the bytes."""

import os
import re
import shlex
import sys
from pathlib import Path

from recorder.storage.locate import Location
from recorder.storage.repository import Git, repository
from recorder.text.regex import regex

# No path of this machine goes into the hook, which may be shared. If recorder is gone, the commit goes through.
_HOOK = """recorder_python=$(git config --get recorder.python || true)
if [ -x "$recorder_python" ]; then
    "$recorder_python" -P -c 'import importlib.util as u, runpy
u.find_spec("recorder") and runpy.run_module("recorder", run_name="__main__")' hook pre-commit || exit 1
fi
"""
_CHAIN = """if [ -x "$0.before-recorder" ]; then exec "$0.before-recorder" "$@"; fi\n"""
_SHEBANG = "#!/bin/sh\n"
_SHELL = regex(rb"#![^\n]*\b(?:ba|da|z|k)?sh\b[^\n]*\n")
_BLOCK = regex(rb"# >>> recorder( \(new file\))?\r?\n.*?# <<< recorder\r?\n", re.DOTALL)


def install(location: Location) -> list[str]:
    """Returns a line about each part."""
    git = repository(location.git_root)
    names = [git.name_of(path) for path in (location.progress, location.archive)]
    python = Path(sys.executable).as_posix()
    command = shlex.quote(python).replace("%", "%%") + " -P"
    git.run("config", "recorder.python", python)
    git.run(
        "config",
        "merge.recorder.driver",
        f"if {command} -c 'import recorder' 2>/dev/null; then {command} -m recorder hook merge %O %A %B %P; "
        "else git merge-file %A %O %B; fi",
    )
    info = git.common_folder / "info"
    _add_block(info / "attributes", "".join(f"{_pattern(name)} merge=recorder\n" for name in names))
    _add_block(info / "exclude", _pattern(location.settings.delta) + "\n")
    hook = _hook_path(git)
    _add_hook(hook)
    return [
        f"pre-commit hook: {os.path.relpath(hook)}",
        f"merge driver: for {names[0]} and {names[1]}",
        f"kept out of git: {location.settings.delta}",
    ]


def uninstall(location: Location) -> list[str]:
    git = repository(location.git_root)
    hook = _hook_path(git)
    paths = [hook, git.common_folder / "info" / "attributes", git.common_folder / "info" / "exclude"]
    removed = [path for path in paths if _remove_block(path)]
    if os.path.lexists(_set_aside(hook)) and not hook.exists():
        _set_aside(hook).rename(hook)
    for section in ("merge.recorder", "recorder"):
        git.ask("config", "--remove-section", section)
    (git.own_folder / "recorder-idle").unlink(missing_ok=True)
    return [f"restored: {os.path.relpath(path)}" for path in removed]


def _hook_path(git: Git) -> Path:
    folder = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "hooks")).strip()
    # husky regenerates its "_" folder, and runs the script beside it.
    return (folder.parent if folder.name == "_" and folder.parent.name == ".husky" else folder) / "pre-commit"


def _set_aside(hook: Path) -> Path:
    return hook.with_name("pre-commit.before-recorder")


def _pattern(name: str) -> str:
    """A pattern for exactly this path. A space has to be written as a class in an attributes file."""
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", name).replace(" ", "[[:space:]]")


def _add_hook(hook: Path) -> None:
    """A shell script gets a block at its top. Any other hook is set aside and called afterwards."""
    old = hook.read_bytes() if hook.is_file() else b""
    is_husky = hook.parent.name == ".husky"
    is_shell = _SHELL.match(old) and os.access(hook, os.X_OK) and not hook.is_symlink()
    if os.path.lexists(hook) and not (is_shell or is_husky or _BLOCK.search(old)):
        hook.rename(_set_aside(hook))
    _remove_block(hook)
    created = not hook.exists()
    _add_block(hook, _HOOK + _CHAIN * os.path.lexists(_set_aside(hook)), _SHEBANG)
    if created:
        hook.chmod(0o755)


def _add_block(path: Path, body: str, first_line: str = "") -> None:
    _remove_block(path)
    is_new = not path.exists()
    content = first_line.encode() if is_new else path.read_bytes()
    block = f"# >>> recorder{' (new file)' * is_new}\n{body}# <<< recorder\n".encode()
    at = content.find(b"\n") + 1 if content.startswith(b"#!") else 0
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content[:at] + block + content[at:])


def _remove_block(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    if not (match := _BLOCK.search(content)):
        return False
    rest = content[: match.start()] + content[match.end() :]
    if match[1] and rest in (b"", _SHEBANG.encode()):
        path.unlink()
    else:
        path.write_bytes(rest)
    return True
