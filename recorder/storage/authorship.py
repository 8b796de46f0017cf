"""Who is calling, and who recorded each entry in this clone."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from recorder.storage.files import hidden_folder
from recorder.storage.locate import Location

CODEX_RULES = ".codex/rules/recorder.rules"
# What the agents set for the commands that they run.
_CODEX = ("CODEX_THREAD_ID", "CODEX_SANDBOX")
_NEVER_SURE_TO_ASK = ("COPILOT_CLI", "CURSOR_AGENT", "OPENCODE")
_MARKERS = ("CLAUDE_CODE_CHILD_SESSION", "GEMINI_CLI", *_CODEX, *_NEVER_SURE_TO_ASK)


def is_called_by_agent() -> bool:
    # The owner's own terminal in an IDE has CLAUDECODE too.
    is_at_a_terminal = any(map(os.isatty, (0, 1, 2)))
    return any(map(os.environ.get, _MARKERS)) or bool(os.environ.get("CLAUDECODE") and not is_at_a_terminal)


def agent_asks_first(location: Location) -> bool:
    """Whether the calling agent has had the owner approve `drop`, `undo` or `--outside`."""
    if any(map(os.environ.get, _CODEX)):
        # It runs whatever its sandbox allows without asking, unless a rule says otherwise.
        return (location.root / CODEX_RULES).is_file()
    return not any(map(os.environ.get, _NEVER_SURE_TO_ASK))


def note_authors(location: Location, refs: list[str], author: str) -> None:
    """Kept beside the record, since in it each line would cost every reader more."""
    with suppress(OSError):
        hidden_folder(location.clone_state)
        with _authors_file(location).open("a", encoding="utf-8") as file:
            file.writelines(f"{ref} {author}\n" for ref in refs)


def authors(location: Location) -> dict[str, str]:
    with suppress(OSError):
        lines = _authors_file(location).read_bytes().decode(errors="replace").splitlines()
        return {
            ref: author for ref, _, author in (line.partition(" ") for line in lines) if author in ("agent", "command")
        }
    return {}


def _authors_file(location: Location) -> Path:
    record = os.path.normpath(os.path.join(location.package, location.progress.name))
    return location.clone_state / f"authors-{zlib.crc32(os.fsencode(record)):08x}.txt"
