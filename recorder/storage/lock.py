"""One writer at a time. The system releases a lock when its holder dies, so it is never stale."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr
from recorder.storage.files import hidden_folder
from recorder.storage.locate import Location

_SECONDS_TO_WAIT = 120


@contextmanager
def locked(location: Location) -> Iterator[None]:
    with ExitStack() as held:
        # Worktrees share one sequence of IDs. But an agent's sandbox may keep .git read-only.
        if location.git_root:
            with suppress(OSError):
                _acquire(location.clone_state, held)
        folder = Path(os.path.realpath(location.progress)).parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _acquire(folder / location.state.name, held)
        except OSError as error:
            raise RecorderError(tr("Cannot write in {}: {}.", folder, cause_of(error))) from error
        yield


def _acquire(folder: Path, held: ExitStack) -> None:
    # It brings asyncio with it, which only reading has no use for.
    from filelock import FileLock, Timeout

    try:
        held.enter_context(FileLock(hidden_folder(folder) / "lock", timeout=_SECONDS_TO_WAIT))
    except Timeout:
        raise RecorderError(
            tr("Another recorder has held the lock on {} for two minutes. Stop it, then retry.", folder)
        ) from None
