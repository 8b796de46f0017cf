"""Merging one task statement: update a task, move it forward, or add a new one."""

from recorder.document import lifecycle, lookup, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import DEFAULT_PRIORITY, Entry, entry_for, moved
from recorder.document.fields import refs_in
from recorder.document.links import question_on_close_call
from recorder.errors import RecorderError
from recorder.kinds import OPEN, TASKS, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.merger.index import LiveIndex, WordingIndex
from recorder.merger.likeness import Likeness, compare, says_more
from recorder.merger.replay import Holdings, new_details, spell_a_name_differently
from recorder.model import Statement


class TaskMerger:
    def __init__(self, draft: Draft, holdings: Holdings) -> None:
        self._draft = draft
        self._holdings = holdings
        self._open = LiveIndex(draft.progress, OPEN)
        archived = [entry for entry in draft.archive.recent if entry.kind is Kind.DONE and not entry.retired]
        self._finished = LiveIndex(draft.progress, (Kind.DONE,), archived)

    def surely_meant_by(self, statement: Statement) -> Entry | None:
        match, task = self._best(statement)
        return task if match is Likeness.SAME else None

    def merge(self, statement: Statement) -> None:
        # A guess has met its task already, if it has one, and raises no close calls.
        match, task = (Likeness.DIFFERENT, None) if statement.source else self._best(statement)
        if task and match is Likeness.SAME:
            self._absorb(task, statement)
            return
        likeness, finished = _nearest(self._finished, statement, closing=False)
        if statement.refs and not statement.remark:
            self._draft.skip_statement(statement, tr("no open task has this ID"))
        elif self._holdings.was_merged(statement):
            self._draft.skip_statement(statement, tr("already recorded"))
        elif finished and likeness is Likeness.SAME and _only_repeats(statement, finished):
            self._holdings.remember(statement)
            self._draft.skip_statement(statement, tr("already finished as #{id}", id=finished.label), finished)
        else:
            self._add(statement, task, finished if statement.kind in OPEN else None)

    def add_again(self, statement: Statement) -> None:
        self._add(statement, None, _nearest(self._finished, statement, closing=False)[1])

    def _named(self, statement: Statement) -> Entry | None:
        if statement.task is None:
            return None
        return next(iter(self._draft.progress.having(lookup.id_of, statement.task)), None)

    def _best(self, statement: Statement) -> tuple[Likeness, Entry | None]:
        match, task = self._likest(statement)
        if task and statement.kind is not Kind.TODO and statement.precedes(max(task.date, task.reopened_on)):
            return Likeness.DIFFERENT, None
        return match, task

    def _likest(self, statement: Statement) -> tuple[Likeness, Entry | None]:
        if named := self._named(statement):
            said = terms_of(statement.text.replace(f"#{statement.task}", ""))
            if len(said.words) <= 2 or terms_of(named.text).overlap(said) > 0:
                return Likeness.SAME, named
        for entry in self._holdings.live(statement.text):
            if entry.kind in OPEN:
                return Likeness.SAME, entry
        return _nearest(self._open, statement, closing=statement.kind is Kind.DONE)

    def _absorb(self, task: Entry, statement: Statement) -> None:
        """The task moves forward, fills its empty fields, and keeps the statement's words."""
        said = entry_for(statement)
        date = said.date or self._draft.today
        if said.kind is Kind.DOING and task.kind is Kind.TODO and "owner" in said.fields:
            try:
                task_lifecycle.claim(self._draft, task, said.fields["owner"])
            except RecorderError as error:
                self._draft.warnings.append(tr("line {}: {}", statement.line, error))
                return
        new = lifecycle.with_fields(moved(task, max(task.kind, said.kind, key=TASKS.index), date), {})
        new.fields = said.fields | new.fields
        if new.kind in OPEN and said.priority and said.priority < (task.priority or DEFAULT_PRIORITY):
            new.priority = said.priority
        details = new_details(task, statement)
        if task.kind in OPEN and not self._holdings.was_merged(statement):
            if _is_fuller(statement, task):
                self._holdings.remember(Statement(task.kind, task.text, 0))
                new.text = said.text
            elif _adds_words(said.text, [task.text, task.handle, *task.details]):
                # These stay as a sub-line: a wrong merge then loses nothing.
                details = lifecycle.remarks(task, [said.text], date) + details
        if wording(said.text) != wording(new.text):
            self._holdings.remember(statement)
        is_same = (new.kind, new.text, new.fields, new.priority) == (task.kind, task.text, task.fields, task.priority)
        if task.kind is Kind.DONE or (is_same and not details):
            self._draft.skip_statement(statement, tr("already covered by #{id}", id=task.ref), task)
        else:
            self._holdings.cover(lifecycle.revise(self._draft, task, new, details), statement)

    def _add(self, statement: Statement, rival: Entry | None, finished: Entry | None) -> None:
        why = ""
        if finished and finished.id is not None:
            why = tr("seen before: #{id}, done on {date}", id=finished.label, date=finished.date or "?")
            if "evidence" in finished.fields:
                why += f" ({finished.fields['evidence']})"
        named = None if statement.source else self._named(statement)
        if not rival and named and named.kind in OPEN:
            rival = named
        task = self._draft.add(entry_for(statement), statement.details, why=why)
        self._holdings.cover(task, statement)
        if rival:
            self._draft.add(question_on_close_call(self._draft.progress.language, rival, task), action="flagged")


def _nearest(index: WordingIndex, statement: Statement, closing: bool) -> tuple[Likeness, Entry | None]:
    """A task that the statement comes After is another task, however alike their words."""
    earlier = refs_in(statement.fields.get("after", ""))
    near = [task for task in index.near(statement.text) if task.ref not in earlier]
    matches = {task: compare(task.text, statement.text, closing) for task in near}
    for task in near:
        if spell_a_name_differently(task.text, statement.text):
            matches[task] = min(matches[task], Likeness.CLOSE)
    best = max(matches.values(), default=Likeness.DIFFERENT)
    if best is Likeness.DIFFERENT:
        return best, None
    tasks = [task for task, match in matches.items() if match is best]
    if best is Likeness.SAME and len(tasks) > 1:
        # Several tasks fit: only one with the very same words is safe.
        identical = [task for task in tasks if terms_of(task.text).words == terms_of(statement.text).words]
        return (best, identical[0]) if identical else (Likeness.CLOSE, tasks[0])
    return best, tasks[0]


def _only_repeats(statement: Statement, finished: Entry) -> bool:
    if finished.id is None or new_details(finished, statement):
        return False
    if statement.is_exact:
        return not _adds_words(statement.text, [finished.text, *finished.details])
    return not says_more(statement.text, finished.text)


def _adds_words(text: str, known: list[str]) -> bool:
    return terms_of(text).overlap(terms_of(" ".join(known))) < 1


def _is_fuller(statement: Statement, task: Entry) -> bool:
    """Only another wording of the task itself may become its title, never a report on it."""
    is_title = statement.kind is Kind.TODO and statement.task is None
    return is_title and says_more(statement.text, task.text) and not _adds_words(task.text, [statement.text])
