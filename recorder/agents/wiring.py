"""Our hooks and allow rules in an agent's JSON settings. Everything else there stays as it is."""

import json
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from recorder.agents.guides import EVERYDAY_COMMANDS, OUR_HOOK
from recorder.errors import RecorderError
from recorder.language.messages import tr

Settings = dict[str, Any]

_SESSION = {"SessionStart": "session-start", "SessionEnd": "session-end"}
_LIKE_CLAUDE = {"UserPromptSubmit": "prompt", "PostToolUse": "file", "SubagentStart": "subagent-start", "Stop": "stop"}
_EVENTS = {
    "claude": _SESSION | _LIKE_CLAUDE,
    "codex": _SESSION | _LIKE_CLAUDE,
    "gemini": _SESSION | {"BeforeAgent": "prompt", "AfterTool": "file", "AfterAgent": "stop"},
}
# Context from a tool's hook arrives after the call. So reading is hooked too, where the agent has a tool for it.
_FILE_TOOLS = {
    "claude": "Read|Edit|MultiEdit|Write|NotebookEdit",
    "codex": "apply_patch",
    "gemini": "read_file|write_file|replace",
}
# Where each agent keeps allow rules. Codex's sandbox needs none. Gemini's are only taken out: release 0.2.0 wrote
# them, but they make Gemini refuse every other shell command.
_ALLOW = {"claude": ("permissions", "allow", "Bash({} *)"), "gemini": ("tools", "allowed", "run_shell_command({})")}


def parsed(path: Path, text: str | None, agent: str) -> Settings:
    try:
        settings: Settings = json.loads(text.lstrip("\ufeff")) if text and text.strip() else {}
        for groups in settings.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError(tr("its hooks are not lists"))
        if not isinstance(allowed(settings, agent), list):
            raise ValueError(tr("its allow rules are not a list"))
    except (ValueError, AttributeError) as error:
        raise RecorderError(tr("Cannot read the settings in {}: {}. Fix the file, then retry.", path, error)) from error
    return settings


def printed(settings: Settings, old: str | None) -> str:
    """In the indentation and line ends of the old file."""
    indent = re.search(r"\n([ \t]+)", old or "")
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    text += "\n" if not old or old.endswith("\n") else ""
    return text.replace("\n", "\r\n") if "\r\n" in (old or "") else text


def allowed(settings: Settings, agent: str) -> Any:
    return settings.get(_ALLOW[agent][0], {}).get(_ALLOW[agent][1], []) if agent in _ALLOW else []


def rules_for(agent: str, launcher: str) -> list[str]:
    if agent not in _ALLOW:
        return []
    return [_ALLOW[agent][2].format(f"{launcher} {command}") for command in EVERYDAY_COMMANDS]


def wire(settings: Settings, agent: str, launcher: str) -> list[str]:
    """Returns those of our allow rules that the user had already."""
    for event, name in _EVENTS[agent].items():
        # A missing recorder must not disturb the agent.
        command = f"{launcher} hook {name}" + ("" if sys.platform == "win32" else " || true")
        matcher = {"matcher": _FILE_TOOLS[agent]} if name == "file" else {}
        hook = {"type": "command", "command": command, "timeout": _timeout(agent, name)}
        settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [hook]})
    users_own = [rule for rule in rules_for(agent, launcher) if rule in allowed(settings, agent)]
    if agent == "claude":
        new = [rule for rule in rules_for(agent, launcher) if rule not in users_own]
        settings.setdefault("permissions", {}).setdefault("allow", []).extend(new)
    return users_own


def _timeout(agent: str, name: str) -> int:
    if agent == "gemini":
        return 60_000
    # Codex warns of a longer one at the end of a session.
    return 3 if (agent, name) == ("codex", "session-end") else 60


def unwire(settings: Settings, agent: str, users_own: Collection[str]) -> None:
    """Whatever held only what is ours goes with it."""
    hooks, rules = settings.get("hooks", {}), set[str]()
    for event, groups in list(hooks.items()):
        for group in list(groups):
            for hook in list(group.get("hooks", [])):
                if isinstance(hook, dict) and (match := OUR_HOOK.match(str(hook.get("command")))):
                    # 0.1.0 had no prompt hook, and no allow rules.
                    rules.update(rules_for(agent, match[1]) if " hook prompt" in match[0] else ())
                    group["hooks"].remove(hook)
                    if not group["hooks"]:
                        groups.remove(group)
                    _prune(settings, "hooks", event)
    if ours := [rule for rule in allowed(settings, agent) if str(rule) in rules and rule not in users_own]:
        allowed(settings, agent)[:] = [rule for rule in allowed(settings, agent) if rule not in ours]
        _prune(settings, *_ALLOW[agent][:2])


def _prune(settings: Settings, table: str, key: str) -> None:
    if not settings[table][key]:
        del settings[table][key]
    if not settings[table]:
        del settings[table]
