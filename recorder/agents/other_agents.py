"""Wiring recorder into Cursor, Copilot and OpenCode, whose settings have shapes of their own."""

import json
import shlex
from pathlib import Path
from typing import Any

from recorder.agents import hook_settings
from recorder.agents.guides import OUR_HOOK
from recorder.storage.files import Edit, read_text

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


def wiring(root: Path, agent: str, launcher: str | None) -> Edit:
    """Without a launcher, it takes ours out."""
    path = root / FILES[agent]
    old = read_text(path)
    if agent == "opencode":
        plugin = Path(__file__).with_name("opencode.js").read_text("utf-8")
        return Edit(path, old, launcher and plugin.replace('["recorder"]', json.dumps(shlex.split(launcher))))
    settings = hook_settings.parsed(path, old, agent)
    hooks: dict[str, list[Any]] = {}
    for event, listed in settings.get("hooks", {}).items():
        if others := [hook for hook in listed if not OUR_HOOK.match(str(hook.get("command")))]:
            hooks[event] = others
    if not launcher and hooks == settings.get("hooks", {}):
        return Edit(path, old, old)
    if launcher:
        for event, name in _EVENTS[agent].items():
            # Copilot refuses the call if a hook fails, as it does where recorder is missing.
            hooks.setdefault(event, []).append({"type": "command", "command": f"{launcher} hook {name} || true"})
    settings = {"version": 1, **settings, "hooks": hooks}
    return Edit(path, old, hook_settings.printed(settings, old) if hooks or len(settings) > 2 else None)
