"""Hooks for Claude Code and Codex, and Claude Code's slash commands."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from recorder.errors import RecorderError
from recorder.storage.files import Edit, read_text, save
from recorder.storage.locate import Location
from recorder.text.regex import regex

_SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
_EVENTS = {"SessionStart": "session-start", "Stop": "stop"}
_OUR_COMMAND = regex(r"recorder(?:\.exe)?'? hook (?:session-start|stop)(?: \|\| true)?$")
_MARK = "<!-- Written by `recorder install claude`; remove this line to make the file your own. -->"
_COMMANDS = {
    "record": (
        "Record what mattered in this conversation in progress.md",
        """Write down what was settled in this conversation since it was last recorded: one self-contained line each, in
the conversation's language, starting with one of these labels. Leave out anything that was only proposed.

    Pinned: a lasting rule that the user stated
    Decision: a choice that the user made or agreed to (Reason: …)
    TODO: work still to do (Owner: …, Due: …)
    Doing: work under way
    Done: finished work (evidence: commit, PR or path)
    Risk: what could go wrong (Mitigation: …)
    Assumption: what is taken for granted
    Note: a fact worth keeping

Give a field only if the conversation did. To finish a known task, repeat its wording or write `Done: #7`.
Pipe the lines to `{recorder} record -` in a quoted here-document, and report its output. Never edit progress.md
yourself.

The user adds: $ARGUMENTS""",
    ),
    "archive": (
        "Move old Notes and Done entries to the archive",
        "Tell the user this result:\n\n!`{recorder} archive`",
    ),
    "recap": ("Show the project's memory", "This is the project's record so far:\n\n!`{recorder} recap`"),
}


def install(location: Location, agent: str) -> list[str]:
    root = location.git_root or location.progress.parent
    path, launcher = root / _SETTINGS[agent], _launcher()
    text = read_text(path)
    settings = _without_our_hooks(_parsed(path, text))
    for event, name in _EVENTS.items():
        # A missing recorder must not disturb the agent.
        command = f"{launcher} hook {name}" + ("" if sys.platform == "win32" else " || true")
        group = {"hooks": [{"type": "command", "command": command, "timeout": 60}]}
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    edits = [Edit(path, text, _printed(settings, text))]
    lines = [f"hooks: {_SETTINGS[agent]}"]
    for name, (description, body) in _COMMANDS.items() if agent == "claude" else ():
        file = root / ".claude" / "commands" / f"{name}.md"
        old = read_text(file)
        is_free = old is None or _MARK in old
        front = f"description: {description}\ndisable-model-invocation: true\nallowed-tools: Bash({launcher} *)"
        edits += [Edit(file, old, f"---\n{front}\n---\n{body.format(recorder=launcher)}\n\n{_MARK}\n")] * is_free
        lines.append(f"/{name}: " + (f".claude/commands/{name}.md" if is_free else "left your own as it is"))
    save(edits)
    return lines + ["next: approve the hooks in Codex with /hooks"] * (agent == "codex")


def uninstall(location: Location, agent: str) -> list[str]:
    root = location.git_root or location.progress.parent
    path = root / _SETTINGS[agent]
    text = read_text(path)
    edits = []
    if (settings := _without_our_hooks(_parsed(path, text))) != _parsed(path, text):
        edits.append(Edit(path, text, _printed(settings, text) if settings else None))
    for file in (path.parent / "commands" / f"{name}.md" for name in _COMMANDS if agent == "claude"):
        if _MARK in (old := read_text(file) or ""):
            edits.append(Edit(file, old, None))
    if edits:
        save(edits)
        for folder in (path.parent / "commands", path.parent):
            with suppress(OSError):
                folder.rmdir()
    return [f"removed from: {edit.path.relative_to(root).as_posix()}" for edit in edits]


def _launcher() -> str:
    """The bare name if it will be found without a virtual environment being active, else the full path."""
    found = shutil.which("recorder")
    if found and not (sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix)):
        return "recorder"
    script = shutil.which("recorder", path=sysconfig.get_path("scripts"))
    return shlex.quote(Path(script).as_posix()) if script else shlex.quote(sys.executable) + " -m recorder"


def _parsed(path: Path, text: str | None) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = json.loads(text.lstrip("\ufeff")) if text and text.strip() else {}
        for groups in settings.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError("its hooks are not lists")
    except (ValueError, AttributeError) as error:
        raise RecorderError(f"Cannot read the settings in {path}: {error}. Fix the file, then retry.") from error
    return settings


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(str(hook.get("command"))))


def _without_our_hooks(settings: dict[str, Any]) -> dict[str, Any]:
    """Whatever held only our hooks goes with them."""
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del hooks[event]
            if not hooks:
                del settings["hooks"]
    return settings


def _printed(settings: dict[str, Any], old: str | None) -> str:
    """In the indentation and line ends of the old file."""
    indent = re.search(r"\n([ \t]+)", old or "")
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    text += "\n" if not old or old.endswith("\n") else ""
    return text.replace("\n", "\r\n") if "\r\n" in (old or "") else text
