"""What `undo` needs: for each recent write, how to turn the new text back into the old."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.language.secrets import mask
from recorder.model import Change
from recorder.storage import state
from recorder.storage.files import Edit, read_text
from recorder.storage.locate import Location

DEPTH = 20
_MOST_CHANGES = 200


class Reversal(NamedTuple):
    edits: list[Edit]
    changes: list[Change]
    # The highest ID that the change gave out.
    last_id: int


def _name(location: Location) -> str:
    return f"undo-{location.progress.stem}"


def _digest(text: str | None) -> str:
    return "" if text is None else sha256(text.encode()).hexdigest()


def note_write(location: Location, edits: Sequence[Edit], changes: Sequence[Change], run: str = "") -> None:
    """Writes in a row of the same `run` become one step."""
    journal, steps = state.recall(location.state, _name(location)), _steps(location)
    if run and steps and steps[-1].get("run") == run:
        with suppress(RecorderError):
            earlier = last_write(location, {edit.path: edit.before for edit in edits})
            edits, changes, steps = _joined(earlier.edits, edits), [*earlier.changes, *changes], steps[:-1]
    files = [
        {
            "name": os.path.relpath(edit.path, location.progress.parent),
            "digest": _digest(edit.after),
            "old": None if edit.before is None else _recipe(edit.before, edit.after or ""),
        }
        for edit in edits
    ]
    files = [file | {"check": _digest(repr(file["old"]))} for file in files]
    shown = [
        {**change.as_data(), "text": mask(change.text), "why": mask(change.why)} for change in changes[:_MOST_CHANGES]
    ]
    last_id = max((change.id or 0 for change in changes), default=0)
    journal["steps"] = [*steps[1 - DEPTH :], {"files": files, "changes": shown, "last_id": last_id, "run": run}]
    state.remember(location.state, _name(location), journal)


def _joined(reversals: list[Edit], edits: Sequence[Edit]) -> list[Edit]:
    """From how the files stood before the run to how they stand now. The archive still goes first."""
    joined = {edit.path: edit for edit in edits}
    for reversal in reversals:
        now = joined[reversal.path].after if reversal.path in joined else reversal.before
        joined[reversal.path] = Edit(reversal.path, reversal.after, now)
    return sorted(joined.values(), key=lambda edit: not edit.path.name.endswith(".archive.md"))


def _steps(location: Location) -> list[Any]:
    steps = state.recall(location.state, _name(location)).get("steps")
    return steps if isinstance(steps, list) else []


def last_write(location: Location, texts: Mapping[Path, str | None] | None = None) -> Reversal:
    """`texts` are those of the files that have just been written again."""
    if not (steps := _steps(location)):
        raise RecorderError(
            tr("There is nothing to undo. recorder remembers its last {} changes in this folder.", DEPTH)
        )
    try:
        # In reverse, so that after a crash the entries are in both files.
        edits = [_reversed(location, file, texts or {}) for file in reversed(steps[-1]["files"])]
        changes = [Change(**change) for change in steps[-1]["changes"]]
        if not edits or not all(
            isinstance(text, str)
            for change in changes
            for text in (change.action, change.kind, change.text, change.ref)
        ):
            raise ValueError
        return Reversal(edits, changes, state.number(steps[-1], "last_id"))
    except (LookupError, TypeError, ValueError) as error:
        raise RecorderError(
            tr("The undo data is damaged, so nothing was undone. Delete {}.", location.state)
        ) from error


def _reversed(location: Location, file: dict[str, Any], texts: Mapping[Path, str | None]) -> Edit:
    path = _own_file(location, file["name"])
    if file["check"] != _digest(repr(file["old"])):
        raise ValueError
    text = texts[path] if path in texts else read_text(path)
    if text is None and file["digest"]:
        raise RecorderError(tr("The last change is in {}, which is not here. It may be on another branch.", path.name))
    if _digest(text) != file["digest"]:
        raise RecorderError(
            tr(
                "{} has been edited since recorder last wrote it, and undoing would overwrite that. "
                "Correct the entry with `recorder edit` or `recorder drop` instead.",
                path.name,
            )
        )
    return Edit(path, text, None if file["old"] is None else _cook(file["old"], text or ""))


def forget_last_write(location: Location) -> None:
    state.remember(
        location.state,
        _name(location),
        state.recall(location.state, _name(location)) | {"steps": _steps(location)[:-1]},
    )


def _own_file(location: Location, name: str) -> Path:
    path = Path(os.path.abspath(location.progress.parent / name))
    if path not in (location.progress, location.archive) and path.parent not in (location.memory, location.pending):
        raise RecorderError(tr("The undo data names a file that is not recorder's. Delete {}.", location.state))
    return path


def _recipe(old: str, new: str) -> list[Any]:
    """The old text as runs of lines to copy from the new one, and lines of its own. Those are masked."""
    new_lines = new.split("\n")
    positions: dict[str, int] = {}
    recipe: list[Any] = []
    at = 0
    for line in old.split("\n"):
        if new_lines[at : at + 1] != [line]:
            positions = positions or {new_line: index for index, new_line in reversed(list(enumerate(new_lines)))}
            if line not in positions:
                recipe.append(mask(line))
                continue
            at = positions[line]
        if recipe and isinstance(recipe[-1], list) and recipe[-1][1] == at:
            recipe[-1][1] += 1
        else:
            recipe.append([at, at + 1])
        at += 1
    return recipe


def _cook(recipe: list[Any], new: str) -> str:
    lines = new.split("\n")
    old = []
    for part in recipe:
        old += [part] if isinstance(part, str) else lines[slice(*part)]
    return "\n".join(old)


def erase(location: Location) -> None:
    """It quotes earlier text, which may hold words that are to be forgotten."""
    state.remember(location.state, _name(location), {})
