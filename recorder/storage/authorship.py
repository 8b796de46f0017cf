"""Who is calling, and who recorded each entry in this clone."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from recorder.storage.files import hidden_folder
from recorder.storage.locate import Location

# What Claude Code, Codex, Gemini CLI and Copilot CLI set for the commands that they run.
_MARKERS = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI")


def is_called_by_agent() -> bool:
    return any(os.environ.get(marker) for marker in _MARKERS)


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
    record = os.path.relpath(location.progress, location.root)
    return location.clone_state / f"authors-{zlib.crc32(os.fsencode(record)):08x}.txt"
