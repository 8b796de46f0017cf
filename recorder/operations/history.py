"""What git knows of the record: who committed an entry, and how the record stood at a revision."""

from dataclasses import replace

from recorder.kinds import TASKS
from recorder.operations.store import Store
from recorder.operations.versions import version_with_pending
from recorder.recall.entry_history import Story, story
from recorder.recall.record import Record
from recorder.storage.repository import Git
from recorder.text.markdown import escape


def story_with_commit(store: Store, ref: str | int) -> Story:
    told, location = story(store.read(), ref), store.location
    if not location.git_root:
        return told
    git, entry = Git(location.git_root), told.entry
    paths = [git.name_of(location.progress), git.name_of(location.archive), git.name_of(location.pending)]
    tags = [f"[#{entry.first_ref}]"] if entry.kind in TASKS else []
    for words in dict.fromkeys([*tags, escape(entry.text), entry.text]):
        if commits := git.line("log", "--format=%h %an", f"-S{words}", "--", *paths):
            commit, _, author = commits.split("\n")[-1].partition(" ")
            return replace(told, commit=commit, author=author)
    return told


def record_at(store: Store, now: Record, revision: str) -> tuple[Record, str] | None:
    """The record then, and the revision's day. None if git knows no such revision."""
    location = store.location
    git = Git(location.git_root) if location.git_root else None
    if not git or not (commit := git.commit(revision)):
        return None
    version = version_with_pending(location, commit)
    then = Record(version.progress, version.archive, now.settings, now.today, now.names)
    return then, git.line("log", "-1", "--format=%cs", commit)
