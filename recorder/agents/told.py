"""What each session, and each of its subagents, has been told. An entry is given once, and again after a compaction."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from recorder.agents.call import Call
from recorder.errors import RecorderError
from recorder.storage import state
from recorder.storage.files import hidden_folder
from recorder.storage.lock import locked

_SESSIONS_KEPT = 200


@dataclass
class Told:
    refs: set[str] = field(default_factory=set)
    # Whether a message has brought entries yet. The first one that does sets the subject, and may bring more.
    has_subject: bool = False
    # How much of Gemini's transcript has been searched for a compaction.
    searched: int = 0

    def forget(self) -> None:
        self.refs, self.has_subject = set(), False


@contextmanager
def told_in(call: Call) -> Iterator[Told]:
    """Agents run their tools in parallel, so the hooks take turns. A session may move to another worktree."""
    if not call.location.has_record and not call.location.git_root:
        yield Told()
        return
    folder = call.location.clone_state
    name = f"told-{zlib.crc32(ascii((call.session, call.subagent)).encode()):08x}"
    with ExitStack() as stack:
        with suppress(OSError, RecorderError):
            stack.enter_context(locked(hidden_folder(folder), lambda held: held / "told.lock"))
        saved = state.recall(folder, name) if call.session else {}
        told = Told(set(state.texts(saved, "refs")), bool(saved.get("has_subject")), state.number(saved, "searched"))
        yield told
        state.remember(folder, name, {**vars(told), "refs": sorted(told.refs)})
        if not saved:
            state.keep_newest(folder, "told-*.json", _SESSIONS_KEPT)
