"""Our hooks and allow rules in an agent's JSON settings. Everything else there stays as it is."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from recorder.agents.guides import COMMANDS_TO_APPROVE, EVERYDAY_COMMANDS, OUR_HOOK, OUTSIDE
from recorder.errors import RecorderError
from recorder.language.messages import tr

AgentSettings = dict[str, Any]

_ASK = ("permissions", "ask")
_SESSION = {"SessionStart": "session-start", "SessionEnd": "session-end"}
_LIKE_CLAUDE = {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PostToolUse": "file",
    "SubagentStart": "subagent-start",
    "Stop": "stop",
}
_EVENTS = {
    "claude": _SESSION | _LIKE_CLAUDE,
    "codex": _SESSION | _LIKE_CLAUDE,
    "gemini": _SESSION | {"BeforeAgent": "prompt", "BeforeTool": "tool", "AfterTool": "file", "AfterAgent": "stop"},
}
_WRITING_TOOLS = {
    "claude": "Bash|Edit|MultiEdit|Write|NotebookEdit",
    "codex": "Bash|apply_patch",
    "gemini": "run_shell_command|write_file|replace",
}
# Context from a tool's hook arrives after the call. So reading is hooked too, where the agent has a tool for it.
_READING_TOOLS = {"claude": "Read|", "codex": "", "gemini": "read_file|"}


def parsed(path: Path, text: str | None, agent: str) -> AgentSettings:
    try:
        settings: AgentSettings = json.loads(text.lstrip("\ufeff")) if text and text.strip() else {}
        for groups in settings.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError(tr("its hooks are not lists"))
        if not all(isinstance(_listed(settings, place), list) for place in _rules_for(agent, "")):
            raise ValueError(tr("its allow rules are not a list"))
    except (ValueError, AttributeError) as error:
        raise RecorderError(tr("Cannot read the settings in {}: {}. Fix the file, then retry.", path, error)) from error
    return settings


def printed(settings: AgentSettings, old: str | None) -> str:
    """In the indentation and line ends of the old file."""
    indent = re.search(r"\n([ \t]+)", old or "")
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    text += "\n" if not old or old.endswith("\n") else ""
    return text.replace("\n", "\r\n") if "\r\n" in (old or "") else text


def _listed(settings: AgentSettings, place: tuple[str, str]) -> Any:
    return settings.get(place[0], {}).get(place[1], [])


def _rules_for(agent: str, launcher: str) -> dict[tuple[str, str], list[str]]:
    """Our rules, by their place in the settings. Codex and Gemini keep theirs in other files."""
    if agent == "claude":
        return {
            ("permissions", "allow"): [f"Bash({launcher} {command} *)" for command in EVERYDAY_COMMANDS],
            # These are asked for even where all other permissions are bypassed.
            _ASK: [f"Bash({launcher} {command} *)" for command in COMMANDS_TO_APPROVE],
        }
    if agent == "gemini":
        # Only ever taken out: release 0.2.0 wrote them, but they make Gemini refuse every other shell command.
        return {("tools", "allowed"): [f"run_shell_command({launcher} {command})" for command in EVERYDAY_COMMANDS]}
    return {}


def wire(settings: AgentSettings, agent: str, launcher: str, command_for: Callable[[str], str]) -> list[str]:
    """Returns those of our allow rules that the user had already."""
    for event, name in _EVENTS[agent].items():
        tools = {"tool": _WRITING_TOOLS[agent], "file": _READING_TOOLS[agent] + _WRITING_TOOLS[agent]}
        matcher = {"matcher": tools[name]} if name in tools else {}
        hook = {"type": "command", "command": command_for(name), "timeout": _timeout(agent, name)}
        settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [hook]})
    users_own = []
    for place, rules in _rules_for(agent, launcher).items():
        users_own += [rule for rule in rules if rule in _listed(settings, place)]
        if agent == "claude":
            new = [rule for rule in rules if rule not in users_own]
            settings.setdefault(place[0], {}).setdefault(place[1], []).extend(new)
    return users_own


def _timeout(agent: str, name: str) -> int:
    if agent == "gemini":
        return 60_000
    # Codex warns of a longer one at the end of a session.
    return 3 if (agent, name) == ("codex", "session-end") else 60


def unwire(settings: AgentSettings, agent: str, users_own: Collection[str]) -> None:
    """Whatever held only what is ours goes with it."""
    hooks, launchers = settings.get("hooks", {}), set[str]()
    for event, groups in list(hooks.items()):
        for group in list(groups):
            for hook in list(group.get("hooks", [])):
                if isinstance(hook, dict) and (match := OUR_HOOK.match(str(hook.get("command")))):
                    launchers.add(match[1])
                    group["hooks"].remove(hook)
                    if not group["hooks"]:
                        groups.remove(group)
                    _prune(settings, "hooks", event)
    if launchers:
        # A clone's own rules may name the program by its path, which the hooks do not.
        launchers.update(re.findall(rf"Bash\((.*) {OUTSIDE} \*\)", "\n".join(map(str, _listed(settings, _ASK)))))
    for launcher in launchers:
        for place, rules in _rules_for(agent, launcher).items():
            listed = _listed(settings, place)
            if ours := [rule for rule in listed if rule in rules and rule not in users_own]:
                listed[:] = [rule for rule in listed if rule not in ours]
                _prune(settings, *place)


def _prune(settings: AgentSettings, table: str, key: str) -> None:
    if not settings[table][key]:
        del settings[table][key]
    if not settings[table]:
        del settings[table]
