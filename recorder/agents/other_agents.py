"""Wiring recorder into Cursor, Copilot and OpenCode, whose settings have shapes of their own."""

import json
import shlex
from pathlib import Path
from typing import Any

from recorder.agents import hook_settings
from recorder.agents.guides import OUR_HOOK, hook_command, launcher, without_recorder
from recorder.storage.files import Edit, read_text
from recorder.storage.locate import Location

FILES = {
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/recorder.json",
    "opencode": ".opencode/plugins/recorder.js",
}
_EVENTS = {
    "cursor": {
        "sessionStart": "session-start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "tool",
        "postToolUse": "file",
    },
    "copilot": {
        "SessionStart": "session-start",
        "SubagentStart": "subagent-start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "tool",
        "PostToolUse": "file",
    },
}


def wiring(location: Location, agent: str, language: str | None) -> Edit:
    """Without a language, it takes ours out."""
    path = location.root / FILES[agent]
    old = read_text(path)
    if agent == "opencode":
        return Edit(path, old, language and _plugin(location, language))
    settings = hook_settings.parsed(path, old, agent)
    hooks: dict[str, list[Any]] = {}
    for event, listed in settings.get("hooks", {}).items():
        if others := [hook for hook in listed if not OUR_HOOK.match(str(hook.get("command")))]:
            hooks[event] = others
    if not language and hooks == settings.get("hooks", {}):
        return Edit(path, old, old)
    if language:
        for event, name in _EVENTS[agent].items():
            command = hook_command(location, agent, name, language)
            hooks.setdefault(event, []).append({"type": "command", "command": command})
    settings = {"version": 1, **settings, "hooks": hooks}
    return Edit(path, old, hook_settings.printed(settings, old) if hooks or len(settings) > 2 else None)


def _plugin(location: Location, language: str) -> str:
    words = ["recorder"] if location.git_root else shlex.split(launcher())
    plugin = Path(__file__).with_name("opencode.js").read_text("utf-8").replace('["recorder"]', json.dumps(words))
    return plugin.replace('"WITHOUT_RECORDER"', json.dumps(without_recorder(location, language), ensure_ascii=False))
