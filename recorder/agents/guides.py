"""What agents are told, and by which command they call us."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from recorder.agents.dialects import reply_with_context
from recorder.language import table
from recorder.storage.locate import Location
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
# The key, in a clone's own git settings, for the path of a recorder that is not on PATH.
PROGRAM_KEY = "recorder.program"
OUR_HOOK = regex(
    r"""((?:.*[ /\\'"])?recorder(?i:\.exe)?['"]?) hook """
    r"""(session-start|subagent-start|prompt|tool|file|stop|session-end)(?: (?:2>/dev/null )?\|\| .*)?$"""
)


def guide(language: str, name: str, launcher: str = "recorder") -> str:
    guides = table(language, "guide")
    text = str(guides[name]).replace("{tidy_steps}", guides["tidy_steps"].strip())
    return text.replace("{recorder}", launcher).strip()


def launcher() -> str:
    """The bare name if it will be found without a virtual environment being active, else the full path."""
    found = shutil.which("recorder")
    if found and not (sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix)):
        return "recorder"
    return _quoted(script) if (script := own_script()) else _quoted(sys.executable) + " -m recorder"


def own_script() -> str | None:
    return shutil.which("recorder", path=sysconfig.get_path("scripts"))


def _quoted(path: str) -> str:
    """cmd.exe knows no single quotes. Forward slashes suit it and Git Bash alike."""
    name = Path(path).as_posix()
    if sys.platform != "win32":
        return shlex.quote(name)
    return name if re.fullmatch(r"[\w:/.~-]+", name) else f'"{name}"'


def installed_hooks(settings: Path) -> set[str]:
    """The events of our hooks in an agent's settings file, even if the rest of the file is not valid."""
    values = re.findall(rb'"command": ?("(?:[^"\\]|\\.)*")', settings.read_bytes()) if settings.is_file() else []
    return {match[2] for value in values if (match := OUR_HOOK.match(json.loads(value)))}


def without_recorder(location: Location, language: str) -> str:
    """What an agent is told where the program is missing."""
    text = guide(language, "without_recorder").replace("{record}", location.from_root(location.progress))
    return text.replace("{pending}", location.from_root(location.pending) + "/")


def hook_command(location: Location, agent: str, name: str, language: str) -> str:
    """In a repository it is committed, so it names no path of this machine. It never fails."""
    if not location.git_root:
        return f"{launcher()} hook {name}" + ("" if sys.platform == "win32" else " || true")
    if sys.platform == "win32" and agent != "claude":
        # Only Claude Code runs its hooks in a POSIX shell there.
        return f"recorder hook {name}"
    fallback = "true"
    if name == "session-start":
        reply = reply_with_context(agent, "SessionStart", without_recorder(location, language))
        fallback = f"echo {shlex.quote(json.dumps(reply, ensure_ascii=False))}"
    return f'recorder hook {name} 2>/dev/null || "$(git config {PROGRAM_KEY})" hook {name} 2>/dev/null || {fallback}'
