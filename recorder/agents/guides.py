"""What agents are told, and by which command they call us."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from recorder.language import table
from recorder.text.regex import regex

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
CLAUDE_LOCAL = ".claude/settings.local.json"
# What an agent may run unprompted: not `install`, and none of COMMANDS_TO_APPROVE.
EVERYDAY_COMMANDS = (
    "record",
    "recap",
    "list",
    "show",
    "search",
    "digest",
    "add",
    "start",
    "done",
    "edit",
    "confirm",
    "tidy",
    "status",
)
OUTSIDE = "--outside"
COMMANDS_TO_APPROVE = ("drop", "undo", "capture", OUTSIDE)
OUR_HOOK = regex(
    r"""((?:.*[ /\\'"])?recorder(?i:\.exe)?['"]?) hook """
    r"""(session-start|subagent-start|prompt|tool|file|stop|session-end)(?: \|\| true)?$"""
)


class Hook(NamedTuple):
    launcher: str
    event: str


def guide(language: str, name: str, launcher: str = "recorder") -> str:
    guides = table(language, "guide")
    text = str(guides[name]).replace("{tidy_steps}", guides["tidy_steps"].strip())
    return text.replace("{recorder}", launcher).strip()


def launcher() -> str:
    """The bare name if it will be found without a virtual environment being active, else the full path."""
    found = shutil.which("recorder")
    if found and not (sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix)):
        return "recorder"
    script = shutil.which("recorder", path=sysconfig.get_path("scripts"))
    return _quoted(script) if script else _quoted(sys.executable) + " -m recorder"


def _quoted(path: str) -> str:
    """cmd.exe knows no single quotes. Forward slashes suit it and Git Bash alike."""
    name = Path(path).as_posix()
    if sys.platform != "win32":
        return shlex.quote(name)
    return name if re.fullmatch(r"[\w:/.~-]+", name) else f'"{name}"'


def installed_hooks(settings: Path) -> list[Hook]:
    """Our hooks in an agent's settings file, even if the rest of the file is not valid."""
    hooks = []
    if settings.is_file():
        for value in re.findall(rb'"command": ?("(?:[^"\\]|\\.)*")', settings.read_bytes()):
            if match := OUR_HOOK.match(json.loads(value)):
                hooks.append(Hook(match[1], match[2]))
    return hooks


def launcher_in(root: Path) -> str:
    """The one that was installed, because allow rules match its very text."""
    for name in SETTINGS.values():
        if hooks := installed_hooks(root / name):
            return hooks[0].launcher
    return launcher()
