"""Tidying: the record is held against the repository's history, which one git call gives."""

from typing import NamedTuple

from recorder.deltas.formats import turns_in
from recorder.deltas.git_log import LOG_FORMAT, last_touched, read_commits
from recorder.model import Suspect
from recorder.operations.checks import own_files
from recorder.operations.record import ingest, listen
from recorder.operations.store import Store
from recorder.recall.items import Item
from recorder.recall.suspects import COMMIT, suspects_in
from recorder.storage.locate import Location
from recorder.storage.repository import Git
from recorder.storage.result import Result

_MOST_COMMITS = 5000


class History(NamedTuple):
    # Newest first.
    commits: list[Item]
    # Each way to name a file or folder that has gone, with the day on which it went.
    gone_paths: dict[str, str]


def find_suspects(store: Store) -> list[Suspect]:
    return suspects_in(store.read(), *history_of(store.location))


def carry_out(store: Store, lines: list[str], dry_run: bool) -> Result:
    return ingest(store, listen(store, turns_in("\n".join(lines), "text"), is_typed=True), dry_run=dry_run)


def history_of(location: Location) -> History:
    root = location.git_root
    if not root:
        return History([], {})
    git = Git(root)
    arguments = ("log", "-z", "--name-only", "--no-renames", "--no-merges", f"-{_MOST_COMMITS}", LOG_FORMAT)
    log = (git.ask(*arguments) or b"").decode(errors="replace")
    commits = [
        Item(COMMIT, None, commit.hash, commit.subject, str(commit.date), details=tuple(sorted(commit.files)[:50]))
        for commit in read_commits(log, own_files(location))
    ]
    gone: dict[str, str] = {}
    present = set()
    for path, day in last_touched(log).items():
        if (root / path).exists():
            present.update(_names_of(path))
        else:
            gone.update({name: max(day, gone.get(name, "")) for name in _names_of(path)})
    return History(commits, {name: day for name, day in gone.items() if name not in present})


def _names_of(path: str) -> list[str]:
    """ "src/old/a.py" is also named by "old/a.py" and "a.py", and its folders by "src/old" and "src"."""
    parts = path.split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    return endings + ["/".join(parts[:end]) for end in range(1, len(parts))]
