"""Reading past sessions, rule files and decision records into the record, oldest first.

The word lists cannot tell what of an old session still holds. So without a model it gives only what is exact, and a
few doubts.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from recorder.agents.llm.model_choice import Model
from recorder.agents.llm.sorter import Advice
from recorder.agents.past_sessions import Session
from recorder.conversation.listener import Heard
from recorder.deltas.speech import admitted
from recorder.errors import RecorderError, cause_of
from recorder.kinds import Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.model import Event, Statement, Turn
from recorder.operations.record import ingest, listen, with_gaps_marked
from recorder.operations.sources import turns_of_file
from recorder.operations.store import Store
from recorder.parser.decision_records import is_decision_record
from recorder.recall.recap import tokens_in
from recorder.storage import import_marks, state
from recorder.storage.result import Result
from recorder.text.cleaning import fingerprint

_MOST_DOUBTS = 10
# The prompt and the entries that go with each session.
_TOKENS_BESIDE = 2000


class Import:
    """One run. However many writes it makes, one undo takes it back."""

    def __init__(self, store: Store, model: Model | None, warn: Callable[[str], object]) -> None:
        self._store, self._model, self._warn = store, model, warn
        store.run = secrets.token_hex(6)
        self.result = Result()
        self.sessions_read = 0
        self._gathered = Heard()
        self._doubts: list[Statement] = []
        self._marks: list[str] = []

    def read_document(self, path: Path) -> bool:
        """False if it is neither a rule file nor a decision record."""
        turns = self._turns(path, lambda _: None) if path.suffix not in (".jsonl", ".json") else None
        if not turns or not (turns[0].is_rule_file or is_decision_record(turns[0])):
            return False
        heard = listen(self._store, self._turns(path, self._warn) or [])
        if turns[0].text and not heard.statements:
            self._warn(tr("found no rule or accepted decision in {}", path.name))
        self._gathered.deltas += heard.deltas
        self._gathered.left_out += heard.left_out
        self._gathered.warnings += heard.warnings + heard.refusals
        return True

    def unread(self, sessions: list[Session]) -> list[Session]:
        """One that has grown is read again, and so is one that no model has read yet."""
        record = self._store.read()
        held = {_trace(item.text, False) for item in (*record.live, *record.archived())}
        held |= {_trace(item.text, True) for item in (*record.live, *record.archived()) if item.kind == Kind.DONE}
        known, found = import_marks.marks(self._store.location, held), []
        for session in sessions:
            digest = _digest(session.path)
            if known.isdisjoint((f"{digest} by a model", self._mark(digest))):
                known.add(self._mark(digest))
                found.append(session)
        return found

    def tokens_in(self, sessions: Iterable[Session]) -> int:
        total = 0.0
        for session in sessions:
            turns = with_gaps_marked(self._store, self._turns(session.path, lambda _: None) or [])
            if turns and not _agent_recorded(turns):
                sent = admitted(turns, lambda _: None, lambda _: None)
                total += _TOKENS_BESIDE + sum(tokens_in(turn.text) for turn in sent if not turn.event)
        return int(total)

    def read(self, session: Session) -> None:
        """With a model it is written at once, so that the next is read beside it. Else it waits for `write`."""
        digest, turns = _digest(session.path), self._turns(session.path, self._warn)
        if turns is None:
            return
        if turns and not any(turn.origin for turn in turns):
            why = tr("it is no conversation, rule file or decision record. `recorder record` reads other text")
            self._warn(tr("skipped {}: {}", session.path, why))
            return
        turns = [turn if turn.date else replace(turn, date=session.started.date()) for turn in turns]
        needs_reading = not _agent_recorded(turns)
        adviser = (
            Advice(self._model, self._store, self.result.warnings.append) if self._model and needs_reading else None
        )
        heard = listen(self._store, turns, adviser)
        doubts = [] if adviser else heard.keep_only_what_is_exact()
        heard.guesses += doubts if needs_reading else []
        heard.set_aside(set(state.texts(state.recall(self._store.location.state, "offered"), "marks")))
        self._gather(heard, by_model=bool(adviser))
        self._marks.append(self._mark(digest))
        self.sessions_read += 1
        if self._model:
            self.write()

    def preview(self) -> Result:
        return ingest(self._store, self._with_doubts(), dry_run=True)

    def write(self) -> None:
        result = ingest(self._store, self._with_doubts())
        traces = [_trace(change.text, change.action == "closed") for change in result.changes or result.skipped]
        if self._marks:
            import_marks.note(self._store.location, self._marks, traces)
        self._gathered, self._doubts, self._marks = Heard(), [], []
        self.result._absorb(replace(result, _edits=[]))

    def _gather(self, heard: Heard, by_model: bool) -> None:
        gathered, memory = self._gathered, self._store.memory()
        gathered.deltas += heard.deltas
        gathered.warnings += heard.warnings + heard.refusals
        gathered.tags += [tag for tag in heard.tags if tag.is_sure and tag.key not in memory.file(tag.group).values]
        if by_model:
            gathered.guesses += heard.guesses
            return
        self._doubts += heard.guesses
        self._doubts.sort(key=lambda doubt: (doubt.confidence, str(doubt.date)), reverse=True)
        del self._doubts[_MOST_DOUBTS:]

    def _with_doubts(self) -> Heard:
        return replace(self._gathered, guesses=self._gathered.guesses + self._doubts)

    def _mark(self, digest: str) -> str:
        return f"{digest} by a model" if self._model else digest

    def _turns(self, path: Path, warn: Callable[[str], object]) -> list[Turn] | None:
        """None if it cannot be read."""
        try:
            with path.open("rb") as stream:
                return turns_of_file(self._store.location, path, stream, warn)
        except OSError as error:
            warn(tr("skipped {}: {}", path, cause_of(error)))
        except RecorderError as error:
            warn(tr("skipped {}: {}", path, error))
        return None


def _agent_recorded(turns: list[Turn]) -> bool:
    return any(turn.event is Event.RECORDED for turn in turns)


def _trace(text: str, is_finished: bool) -> str:
    return fingerprint(wording(text), str(is_finished))


def _digest(path: Path) -> str:
    """A session is known by its content, since agents move their files, and people copy them."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return str(path)
