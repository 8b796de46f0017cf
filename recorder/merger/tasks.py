"""Merging one task statement: update a task, move it forward, or add a new one."""

from dataclasses import replace

from recorder.document.draft import Draft
from recorder.document.entry import DEFAULT_PRIORITY, Entry, moved, quoted
from recorder.document.fields import GUESS, read_source
from recorder.document.lifecycle import claim, remarks
from recorder.document.links import CLOSE_CALL
from recorder.errors import RecorderError
from recorder.language import wording
from recorder.language.messages import tr
from recorder.language.terms import terms_of
from recorder.merger.index import Index, LiveIndex
from recorder.merger.matching import Match, compare, says_more
from recorder.merger.replay import Holdings, new_details
from recorder.model import OPEN, TASKS, Change, Kind, Statement


def entry_for(statement: Statement) -> Entry:
    fields = dict(statement.fields)
    priority = fields.pop("priority", "")
    date = statement.date.isoformat() if statement.date else ""
    return Entry(statement.kind, statement.text, date=date, priority=priority, fields=fields)


class Tasks:
    def __init__(self, draft: Draft, holdings: Holdings) -> None:
        self._draft = draft
        self._holdings = holdings
        self._open = LiveIndex(draft.progress, OPEN)
        archived = [entry for entry in draft.archive.recent if entry.kind is Kind.DONE and not entry.retired]
        self._finished = LiveIndex(draft.progress, (Kind.DONE,), archived)

    def closes_a_task(self, statement: Statement) -> bool:
        return self._best(statement)[0] is Match.SAME

    def meant_by(self, guess: Statement) -> Entry | None:
        """The task that any of its wordings surely names. Within a conversation, the ledger knows better."""
        found = (self._best(replace(guess, text=text)) for text in (guess.text, *guess.aliases))
        tasks = (task for match, task in found if task and match is Match.SAME)
        origin = read_source(guess.fields)[1]
        return next(
            (one for one in tasks if guess.rule == "model" or read_source(one.fields)[:2] != (GUESS, origin)), None
        )

    def merge(self, statement: Statement) -> None:
        # A guess has met its task already, if it has one, and raises no close calls.
        match, task = (Match.DIFFERENT, None) if "source" in statement.fields else self._best(statement)
        if task and match is Match.SAME:
            self._absorb(task, statement)
            return
        if statement.refs and not statement.remark:
            self._skip(statement, self._draft.say("no_such_task"))
            return
        likeness, finished = self._nearest(self._finished, statement.text, closing=False)
        repeats = likeness is Match.SAME and finished and not says_more(statement.text, finished.text)
        if self._holdings.was_merged(statement):
            self._skip(statement, self._draft.say("held"))
        elif finished and repeats and finished.id is not None and not new_details(finished, statement):
            self._holdings.remember(statement.kind, statement.text, statement.details)
            self._skip(statement, self._draft.say("held_finished", id=finished.label), finished)
        else:
            self._add(statement, task, finished if statement.kind in OPEN else None)

    def _named(self, statement: Statement) -> Entry | None:
        tasks = self._draft.progress.entries if statement.task is not None else ()
        return next((task for task in tasks if task.id == statement.task), None)

    def _best(self, statement: Statement) -> tuple[Match, Entry | None]:
        if named := self._named(statement):
            said = terms_of(statement.text.replace(f"#{statement.task}", ""))
            if len(said.words) <= 2 or terms_of(named.text).overlap(said) > 0:
                return Match.SAME, named
        if same := [entry for entry in self._holdings.live(statement.text) if entry.kind in OPEN]:
            return Match.SAME, same[0]
        return self._nearest(self._open, statement.text, statement.kind is Kind.DONE)

    @staticmethod
    def _nearest(index: Index, text: str, closing: bool) -> tuple[Match, Entry | None]:
        matches = [(compare(task.text, text, closing), task) for task in index.near(text)]
        best = max((match for match, _ in matches), default=Match.DIFFERENT)
        tasks = [task for match, task in matches if match is best and best]
        if best is Match.SAME and len(tasks) > 1:
            # Several tasks fit: only one with the very same words is safe.
            exact = [task for task in tasks if terms_of(task.text).words == terms_of(text).words]
            return (best, exact[0]) if exact else (Match.CLOSE, tasks[0])
        return best, tasks[0] if tasks else None

    def _absorb(self, task: Entry, statement: Statement) -> None:
        said = entry_for(statement)
        new = moved(task, max(task.kind, said.kind, key=TASKS.index), said.date or self._draft.today)
        new.fields = {name: one for name, one in (said.fields | new.fields).items() if name != "source"}
        if said.kind is Kind.DOING and task.kind is Kind.TODO and "owner" in said.fields:
            try:
                claim(self._draft, task, said.fields["owner"])
            except RecorderError as error:
                self._draft.warnings.append(tr("line {}: {}", statement.line, error))
                return
        if said.priority and new.kind in OPEN:
            new.priority = min(said.priority, task.priority or DEFAULT_PRIORITY)
        details = new_details(task, statement)
        if task.kind in OPEN and not self._holdings.was_merged(statement):
            if _is_fuller(statement, task):
                new.text = said.text
            elif _adds_words(said.text, [task.text, task.handle, *task.details]):
                # These stay as a sub-line: a wrong merge then loses nothing.
                details[:0] = remarks(task, [said.text], said.date or self._draft.today)
        for kind, text, below in ((said.kind, said.text, statement.details), (task.kind, task.text, ())):
            if wording(text) != wording(new.text):
                self._holdings.remember(kind, text, below)
        unchanged = (new.kind, new.text, new.fields) == (task.kind, task.text, task.fields) and not details
        if (unchanged and new.priority in (task.priority, DEFAULT_PRIORITY)) or task.kind is Kind.DONE:
            self._skip(statement, self._draft.say("held_task", id=task.ref), task)
            return
        new.label = task.label or (self._draft.next_label() if new.kind is not task.kind and not task.stays else "")
        written = self._draft.progress.update(task, new, details)
        self._holdings.cover(written, statement)
        action = "updated" if new.kind is task.kind else "closed" if new.kind is Kind.DONE else "started"
        self._draft.report(action, written)

    def _add(self, statement: Statement, rival: Entry | None, finished: Entry | None) -> None:
        why = ""
        if finished and finished.id is not None:
            why = self._draft.say("seen_before", id=finished.label, date=finished.date or "?")
            why += f" ({finished.fields['evidence']})" if "evidence" in finished.fields else ""
        task = self._draft.add(entry_for(statement), statement.details, why=why)
        self._holdings.cover(task, statement)
        named = None if task.is_guess else self._named(statement)
        if rival := rival or (named if named and named.kind in OPEN and named is not task else None):
            text = self._draft.note_text(
                "close_call",
                old=f"#{rival.ref}",
                new=f"#{task.ref}",
                old_text=quoted(rival.text),
                new_text=quoted(task.text),
            )
            note = Entry(Kind.NEEDS_CONFIRMATION, text, date=task.date, fields={"kind": CLOSE_CALL})
            self._draft.add(note, action="flagged")

    def _skip(self, statement: Statement, why: str, task: Entry | None = None) -> None:
        self._draft.skipped.append(
            Change("skipped", statement.kind, None, statement.text, why, task.ref if task else "")
        )


def _adds_words(text: str, known: list[str]) -> bool:
    return terms_of(text).overlap(terms_of(" ".join(known))) < 1


def _is_fuller(statement: Statement, task: Entry) -> bool:
    """Only another wording of the task itself may become its title, never a report on it."""
    is_title = statement.kind is Kind.TODO and statement.task is None
    return is_title and says_more(statement.text, task.text) and not _adds_words(task.text, [statement.text])
