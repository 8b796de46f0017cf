"""Letting Gemini CLI run the everyday commands unprompted.

Gemini reads policies only from the user's home, so one file serves every project. It lists those that need it.
"""

import json
import re
from pathlib import Path

from recorder.agents.guides import COMMANDS_TO_APPROVE, EVERYDAY_COMMANDS, SETTINGS, installed_hooks
from recorder.agents.past_sessions import home_of
from recorder.storage.files import Edit, read_text

_MARK = "# Written by `recorder install gemini` for the projects below. Remove this line to make the file your own."


def policy_file() -> Path:
    return home_of("gemini") / "policies" / "recorder.toml"


def policy_edit(root: Path, launcher: str | None) -> Edit | None:
    """The file with this project's rules or, given no launcher, without them. None if the user has taken it over."""
    path = policy_file()
    old = read_text(path)
    if old is not None and _MARK not in old:
        return None
    launchers: dict[Path, str] = {}
    for noted in re.findall(r'(?m)^# Project: (".*")', old or ""):
        project, *own = json.loads(f"[{noted}]")
        if installed_hooks(Path(project) / SETTINGS["gemini"]) and Path(project) != root:
            launchers[Path(project)] = own[0] if own else launcher or "recorder"
    if launcher:
        launchers[root] = launcher
    return Edit(path, old, _policy(launchers) if launchers else None)


def _policy(launchers: dict[Path, str]) -> str:
    lines = [_MARK]
    for project in sorted(launchers):
        lines.append(f"# Project: {json.dumps(str(project))}, {json.dumps(launchers[project])}")
    for launcher in sorted(set(launchers.values())):
        for command in (*EVERYDAY_COMMANDS, *COMMANDS_TO_APPROVE):
            prefix = json.dumps(f"{launcher} {command}", ensure_ascii=False)
            lines += ["", "[[rule]]", 'toolName = "run_shell_command"', f"commandPrefix = {prefix}"]
            decision, priority = ("allow", 100) if command in EVERYDAY_COMMANDS else ("ask_user", 900)
            lines += [f'decision = "{decision}"', f"priority = {priority}"]
    return "\n".join(lines) + "\n"
