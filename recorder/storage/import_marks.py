"""Which sessions `import` has read. Without this they are read again, which adds nothing but costs a model's time."""

from collections.abc import Container

from recorder.storage import state
from recorder.storage.locate import Location


def marks(location: Location, held: Container[str]) -> set[str]:
    """`held` has a fingerprint of each entry of the record. A write of which it has no trace has been taken back."""
    found = set()
    for write in _writes(location):
        traces = state.texts(write, "traces")
        if not traces or any(trace in held for trace in traces):
            found.update(state.texts(write, "sessions"))
    return found


def note(location: Location, sessions: list[str], traces: list[str]) -> None:
    earlier = [write for write in _writes(location) if not set(state.texts(write, "sessions")) <= set(sessions)]
    state.remember(location.state, _name(location), {"writes": [*earlier, {"sessions": sessions, "traces": traces}]})


def _writes(location: Location) -> list[dict[str, object]]:
    writes = state.recall(location.state, _name(location)).get("writes")
    return [write for write in writes if isinstance(write, dict)] if isinstance(writes, list) else []


def _name(location: Location) -> str:
    return f"imported-{location.progress.stem}"
