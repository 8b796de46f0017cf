"""One call of a hook: which agent makes it, and about which record. The agents' payloads differ in small ways."""

import json
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.storage.capture_gaps import is_capturing
from recorder.storage.locate import Location, git_root, locate
from recorder.storage.repository import Git

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"


class Call:
    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload

    def text(self, *names: str) -> str:
        """The first of these values that the payload has. Copilot CLI may spell them in camelCase."""
        return next((str(self.payload[name]) for name in names if self.payload.get(name)), "")

    @property
    def session(self) -> str:
        return self.text("session_id", "sessionId", "conversation_id", "transcript_path")

    @property
    def subagent(self) -> str:
        return self.text("agent_id", "agentId", "agentName")

    @property
    def agent(self) -> str:
        """ "" if nothing shows which it is. Others imitate Claude Code's variables, so it comes last."""
        if os.environ.get("COPILOT_CLI") or os.environ.get("COPILOT_PLUGIN_ROOT"):
            return "copilot"
        if "GEMINI_PROJECT_DIR" in os.environ or self.text("hook_event_name") in ("BeforeAgent", "AfterTool"):
            return "gemini"
        if os.path.basename(self.text("transcript_path")).startswith("rollout-"):
            return "codex"
        return "claude" if "CLAUDE_PROJECT_DIR" in os.environ else ""

    @cached_property
    def location(self) -> Location:
        """The agent's folder, unless it has wandered out of the project. A worktree is still the project."""
        home = Path(os.environ.get("CLAUDE_PROJECT_DIR") or self.payload.get("cwd") or ".").absolute()
        folder = Path(self.payload.get("cwd") or home).absolute()
        if not home.is_dir():
            raise RecorderError(tr("The folder {} does not exist.", home))
        home_root, root = git_root(home), git_root(folder)
        is_same_clone = home_root and root and Git(home_root).common_folder == Git(root).common_folder
        location = locate(folder if is_same_clone else home)
        location.refuse_links_out()
        return location

    @property
    def is_capturing(self) -> bool:
        return is_capturing(self.location)

    def events_of_own_hooks(self) -> set[str]:
        """Our hooks that this agent has loaded from the project's settings. Copilot CLI loads Claude Code's."""
        from recorder.agents.guides import CLAUDE_LOCAL, SETTINGS, installed_hooks

        root = self.location.root
        if self.agent in ("codex", "gemini"):
            files = [root / SETTINGS[self.agent]]
        else:
            files = [Path(os.environ.get("CLAUDE_PROJECT_DIR") or root) / SETTINGS["claude"], root / CLAUDE_LOCAL]
        return {hook.event for path in files for hook in installed_hooks(path)}

    def touched_files(self) -> dict[Location, list[str]]:
        """The files that a tool reads or edits, under each record that speaks for them."""
        given = self.payload.get("tool_input") or self.payload.get("toolArgs") or {}
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"command": given}
        names = [given.get(key) for key in ("file_path", "notebook_path", "absolute_path", "path")]
        for value in (given.get("command"), given.get("input")):
            names += re.findall(_PATCHED_FILE, "\n".join(map(str, value)) if isinstance(value, list) else str(value))
        touched: dict[Location, list[str]] = {}
        for name in filter(None, names):
            file = os.path.abspath(os.path.join(self.text("cwd"), str(name).strip()))
            for location in self._records_for(Path(file)):
                touched.setdefault(location, []).extend(_names_of(file, location))
        return {location: paths for location, paths in touched.items() if paths}

    def _records_for(self, file: Path) -> list[Location]:
        """A package's record holds its repository's rules too, and a nested worktree has its own copy of all."""
        own = locate(file.parent) if file.is_relative_to(self.location.root) else self.location
        if own.progress == self.location.progress or not own.has_record or own.link_out_of(own):
            return [self.location] if self.location.has_record else []
        return [own, self.location] if own.root == self.location.root and self.location.has_record else [own]

    def context(self, event: str, text: str) -> dict[str, object]:
        """The reply that adds the text to the agent's context. Given both shapes, Codex would drop both."""
        if not text:
            return {}
        if self.agent == "copilot":
            return {"additionalContext": text}
        return {
            "hookSpecificOutput": {"hookEventName": self.text("hook_event_name") or event, "additionalContext": text}
        }


def _names_of(file: str, location: Location) -> list[str]:
    """From the project's root and from the record's folder. A scope may name a linked folder, or where it leads."""
    names = []
    for spelt in (os.path.abspath, os.path.realpath):
        path = Path(spelt(file))
        for base in (spelt(location.root), spelt(location.progress.parent)):
            if path.is_relative_to(base):
                names.append(path.relative_to(base).as_posix())
    return list(dict.fromkeys(names))
