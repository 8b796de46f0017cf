"""Switching a project to pending changes, and back."""

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.operations.fix import add_missing_sections
from recorder.operations.store import Destination, Store
from recorder.storage.files import save
from recorder.storage.settings_files import with_setting


def install_team(store: Store) -> list[str]:
    """The record is created now, so that no two branches each create it."""
    location = store.location
    if location.is_ignored:
        raise RecorderError(
            tr("Git ignores {}, so a team cannot share it. Stop ignoring it first.", location.progress.name)
        )
    if not location.progress.exists():
        store.change(add_missing_sections, destination=Destination.IN_PLACE)
    edit = with_setting(location.home or location.root, "pending", True)
    save([edit])
    return [
        f"{edit.path.name}: pending = true",
        tr("each write now adds a file to {}/, which you commit with your work", location.pending.name),
        tr(
            "next: commit {}, and run `recorder fold` in one place only, such as a job on your main branch",
            edit.path.name,
        ),
    ]


def uninstall_team(store: Store) -> list[str]:
    location = store.location
    if not location.settings.pending:
        return []
    edit = with_setting(location.home or location.root, "pending", None)
    save([edit])
    return [tr("removed from: {}", edit.path.name), tr("the next write folds any pending changes")]
