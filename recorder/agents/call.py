"""One call of a hook: which agent makes it, and about which record. The agents' payloads differ in small ways."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from recorder.agents.dialects import agent_of, context_reply
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.storage.locate import Location, git_root, locate
from recorder.storage.repository import Git

_MOST_WORDS = 40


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
        return agent_of(self.payload)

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
        from recorder.storage.capture_gaps import is_capturing

        return is_capturing(self.location)

    def events_of_own_hooks(self) -> set[str]:
        """Our hooks that this agent has loaded from the project's settings. Copilot CLI loads Claude Code's."""
        from recorder.agents.guides import CLAUDE_LOCAL, SETTINGS, installed_hooks

        root = self.location.root
        if self.agent in ("codex", "gemini"):
            files = [root / SETTINGS[self.agent]]
        else:
            files = [Path(os.environ.get("CLAUDE_PROJECT_DIR") or root) / SETTINGS["claude"], root / CLAUDE_LOCAL]
        return {event for path in files for event in installed_hooks(path)}

    def touched_files(self) -> dict[Location, list[str]]:
        """The files that a tool reads or edits, under each record that speaks for them."""
        from recorder.agents.tool_call import ToolCall
        from recorder.checks.shell import commands_in

        tool = ToolCall(self.payload)
        words = [word for command in commands_in(tool.command) for word in command[1:]][:_MOST_WORDS]
        named = (os.path.abspath(os.path.join(tool.folder, word)) for word in words)
        touched: dict[Location, list[str]] = {}
        for file in dict.fromkeys([*tool.paths, *filter(os.path.isfile, named)]):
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
        return context_reply(self.payload, event, text) if text else {}


def _names_of(file: str, location: Location) -> list[str]:
    """From the project's root and from the record's folder. A scope may name a linked folder, or where it leads."""
    names = []
    for spelt in (os.path.abspath, os.path.realpath):
        path = Path(spelt(file))
        for base in (spelt(location.root), spelt(location.folder)):
            if path.is_relative_to(base):
                names.append(path.relative_to(base).as_posix())
    return list(dict.fromkeys(names))
