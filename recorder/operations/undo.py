"""Taking back the last write."""

from dataclasses import replace

from recorder.document.promises import Version, broken_promises
from recorder.errors import RecorderError
from recorder.kinds import Kind
from recorder.language.messages import tr
from recorder.operations.store import Store
from recorder.storage import journal
from recorder.storage.files import ChangedMeanwhile, Edit, read_text, save
from recorder.storage.ids import keep_taken
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.storage.result import Result


def take_back(store: Store, dry_run: bool = False) -> Result:
    location = store.location
    with store.exclusive(dry_run):
        reversal = journal.last_write(location)
        _refuse_if_committed(location, reversal.edits)
        ends_a_rule = any((change.kind, change.action) == (Kind.PINNED, "added") for change in reversal.changes)
        if ends_a_rule and not store.drops_are_approved:
            raise RecorderError(tr("That would take back a rule. The owner can run `recorder undo`."))
        if not dry_run:
            keep_taken(location, reversal.last_id)
            try:
                save(reversal.edits, location.state)
            except ChangedMeanwhile:
                raise RecorderError(tr("{} was just edited, so the undo stopped.", location.progress.name)) from None
            journal.forget_last_write(location)
    changes = [replace(change, action="undone", why=change.action) for change in reversal.changes]
    return Result(changes=changes, _edits=reversal.edits)


def _refuse_if_committed(location: Location, edits: list[Edit]) -> None:
    if not location.git_root:
        return
    git, paths = Git(location.git_root), (location.progress, location.archive)
    committed = Version(*(git.text("HEAD", path) for path in paths))
    now = {path: read_text(path) for path in paths}
    then = now | {edit.path: edit.after for edit in edits}
    before, after = (
        {finding.message for finding in broken_promises(Version(*map(texts.get, paths)), committed, lambda _: False)}
        for texts in (now, then)
    )
    removed = [edit.path for edit in edits if edit.after is None and edit.path.parent == location.pending]
    if after - before or any(git.text("HEAD", path) is not None for path in removed):
        raise RecorderError(
            tr("That change is committed, so undoing it would rewrite history. Use `recorder drop` instead.")
        )
