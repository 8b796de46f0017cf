"""Which sessions each run of `import` has read. Without this they are read again, which adds nothing."""

from recorder.storage import state
from recorder.storage.locate import Location


def marks(location: Location) -> set[str]:
    runs = state.recall(location.state, _name(location))
    return {mark for run in runs for mark in state.texts(runs, run)}


def note(location: Location, run: str, new_marks: list[str]) -> None:
    runs = state.recall(location.state, _name(location))
    state.remember(location.state, _name(location), runs | {run: state.texts(runs, run) + new_marks})


def forget(location: Location, run: str) -> None:
    runs = state.recall(location.state, _name(location))
    if runs.pop(run, None):
        state.remember(location.state, _name(location), runs)


def _name(location: Location) -> str:
    return f"imported-{location.progress.stem}"
