"""Recording turns and commits."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from recorder import archiver
from recorder.draft import Draft
from recorder.errors import RecorderError
from recorder.llm.access import Model, chosen_model
from recorder.memory.tags import Tag, without_tags
from recorder.merger.merge import merge
from recorder.model import Statement, Turn
from recorder.parser import Reviser, asks_to_archive, prepared, sort
from recorder.storage import clock
from recorder.storage.git import repository
from recorder.storage.store import Result, Store
from recorder.text.secrets import MASK

# Agents give up on a hook after a minute.
_HOOK_TIMEOUT = 15


@dataclass
class Sorted:
    """What a delta says, ready to be merged."""

    # The turns themselves are not kept, so that a huge transcript streams.
    by_turn: list[list[Statement]] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    archive: bool = False
    warnings: list[str] = field(default_factory=list)


def sort_turns(store: Store, turns: Iterable[Turn], model: Model | None = None) -> Sorted:
    heard = Sorted()
    today = clock.now().date()
    revise: Reviser | None = None
    if model:
        from recorder.llm.tasks import sort_by_model

        revise = partial(sort_by_model, model, today, heard.warnings)

    def spoken() -> Iterator[Turn]:
        for raw in turns:
            turn, tags = without_tags(prepared(raw))
            heard.tags += tags
            heard.archive = heard.archive or asks_to_archive(turn)
            yield turn

    heard.by_turn = [statements for _, statements in sort(spoken(), store.location.settings, today, revise)]
    return heard


def sort_with_fallback(store: Store, turns: list[Turn]) -> Sorted:
    """For hooks: the user's model if there is one, and the rules if it fails."""
    try:
        model = chosen_model()
        return sort_turns(store, turns, model and replace(model, timeout=min(model.timeout, _HOOK_TIMEOUT)))
    except RecorderError as error:
        heard = sort_turns(store, turns)
        heard.warnings.append(f"sorted by the rules instead. {str(error).partition('. Nothing was written')[0]}")
        return heard


def record_turns(
    store: Store,
    turns: Iterable[Turn],
    date: datetime.date | None = None,
    archive: bool = False,
    dry_run: bool = False,
    model: Model | None = None,
) -> Result:
    heard = sort_turns(store, (replace(turn, date=date or turn.date) for turn in turns), model)
    heard.archive = heard.archive or archive
    return record_sorted(store, heard, dry_run=dry_run)


def record_sorted(store: Store, heard: Sorted, only: list[Statement] | None = None, dry_run: bool = False) -> Result:
    """Merge what was heard, or `only` those of its statements."""
    statements = [statement for found in heard.by_turn for statement in found] if only is None else only
    # The last value for a key stands.
    values = {(tag.group, tag.key): tag.value for tag in heard.tags if tag.is_sure}
    doubts = [tag for tag in heard.tags if not tag.is_sure]
    statements += [tag.as_doubt() for tag in doubts]

    def plan(draft: Draft) -> None:
        merge(draft, statements)
        for (group, key), value in values.items():
            draft.memory.set(group, key, value)
        _then_archive(draft, heard.archive)

    result = store.change(plan, dry_run, " ".join(statement.text for statement in statements[:50]))
    result.statements = statements
    masked = [one.line for one in statements if MASK in "".join((one.text, *one.details, *one.fields.values()))]
    masked += [tag.line for tag in heard.tags if MASK in tag.value]
    result.warnings += heard.warnings + [
        f"line {line}: masked what looks like a secret" for line in dict.fromkeys(masked)
    ]
    return result


def record_commits(store: Store, revisions: str, archive: bool = False, dry_run: bool = False) -> Result:
    from recorder.deltas.commits import LOG_FORMAT, read_commits
    from recorder.merger.commits import merge_commits

    location = store.location
    git = repository(location.git_root)
    options = ("--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "-z", "--name-only", LOG_FORMAT)
    log = git.run("log", *options, "--end-of-options", revisions, "--").decode(errors="replace")
    commits = read_commits(log, {git.name_of(location.progress), git.name_of(location.archive)})
    statements: list[Statement] = []

    def plan(draft: Draft) -> None:
        statements[:] = merge_commits(draft, commits)
        _then_archive(draft, archive)

    result = store.change(plan, dry_run, " ".join(commit.summary for commit in commits[:50]))
    result.statements = statements
    return result


def _then_archive(draft: Draft, regardless: bool) -> None:
    if regardless or draft.changes:
        archiver.archive(draft, if_needed=not regardless)
