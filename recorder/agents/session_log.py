"""What each session, and each of its subagents, has been told. An entry is given once, and again after a compaction.

Agents run their tools in parallel, and a hook has no time for a lock. So hooks only append to the session's file, and
whichever appended an entry first is the one to tell it.
"""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

from recorder.agents.call import Call
from recorder.errors import RecorderError
from recorder.storage import state
from recorder.storage.files import hidden_folder

_SESSIONS_KEPT = 200
# The first message that brings entries sets the session's subject, and may bring more than later ones.
SUBJECT = "(subject)"
# In front of the REF of a rule that did not fit the opening.
OWED = "(owed) "
# In front of the REF of a rule that the owner has allowed the agent to break.
ALLOWED_MARK = "(allowed) "
_MESSAGES_UNTIL_A_RULE_FADES = 15


class SessionLog:
    def __init__(self, call: Call) -> None:
        location = call.location
        name = f"session-{zlib.crc32(ascii((call.session, call.subagent)).encode()):08x}.log"
        # A session may move to another worktree.
        self._path = location.clone_state / name
        self._is_kept = bool(call.session and (location.has_record or location.git_root))
        # The process that first claimed each REF.
        self.told: dict[str, int] = {}
        # How many messages the session has had, and had when each REF was told.
        self._messages = 0
        self._told_at: dict[str, int] = {}
        # How much of Gemini's transcript has been searched for a compaction.
        self.bytes_searched = 0
        self._read()

    @property
    def faded(self) -> set[str]:
        """What was told so long ago that the agent may no longer heed it."""
        return {ref for ref, at in self._told_at.items() if self._messages - at >= _MESSAGES_UNTIL_A_RULE_FADES}

    @property
    def owed(self) -> list[str]:
        refs = (mark.removeprefix(OWED) for mark in self.told if mark.startswith(OWED))
        return [ref for ref in refs if ref not in self.told]

    def note_message(self) -> None:
        self._messages += 1
        self._write([], os.O_APPEND)

    def claim(self, refs: Iterable[str]) -> set[str]:
        """Note that these are being told. Returns those that no other hook has told."""
        faded = self.faded
        new = [ref for ref in refs if ref not in self.told or ref in faded]
        if new:
            self._write(new, os.O_APPEND)
            self._read()
        return {ref for ref in new if self.told.setdefault(ref, os.getpid()) == os.getpid()}

    def note_searched(self, size: int) -> None:
        self.bytes_searched = size
        self._write([], os.O_APPEND)

    def forget(self) -> None:
        """What the owner has allowed holds for the rest of the session."""
        self.told = {mark: process for mark, process in self.told.items() if mark.startswith(ALLOWED_MARK)}
        self._told_at.clear()
        self._write(list(self.told), os.O_TRUNC)
        state.keep_newest(self._path.parent, "session-*.log", _SESSIONS_KEPT)

    def _read(self) -> None:
        # The file may be missing or damaged. At worst, an entry is told twice.
        with suppress(OSError, ValueError, TypeError):
            for line in self._path.read_bytes().splitlines():
                process, searched, messages, refs = json.loads(line)
                self.bytes_searched = max(self.bytes_searched, int(searched))
                self._messages = max(self._messages, int(messages))
                for ref in refs:
                    if ref not in self._told_at or messages > self._told_at[ref]:
                        self.told[ref], self._told_at[ref] = process, messages

    def _write(self, refs: list[str], mode: int) -> None:
        if not self._is_kept:
            return
        line = json.dumps([os.getpid(), self.bytes_searched, self._messages, refs]) + "\n"
        with suppress(OSError, RecorderError):
            hidden_folder(self._path.parent)
            with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | mode, 0o600), "wb") as file:
                file.write(line.encode())
