"""Reading past sessions into the record, oldest first.

The word lists cannot tell what of an old session still holds, so without a model only what is exact or sure is kept.
"""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from recorder.agents.capture import saved_session
from recorder.agents.llm.access import Model
from recorder.agents.llm.advice import Advice
from recorder.agents.sessions import Session
from recorder.agents.transcript import Place, Transcript
from recorder.conversation.listening import Heard
from recorder.conversation.standing import Standing
from recorder.deltas.formats import read_delta
from recorder.errors import RecorderError, cause_of
from recorder.language.messages import tr
from recorder.model import KIND_NAMES, PROTECTED, Event, Kind, Statement, Turn
from recorder.operations.recording import ingest, listen
from recorder.operations.store import Store
from recorder.recall.recap import tokens_in
from recorder.storage import imported, state
from recorder.storage.result import Result
from recorder.text.cleaning import fingerprint

_SURE = 0.8
_MOST_DOUBTS = 10
# The prompt and the entries that go with each session.
_TOKENS_BESIDE = 2000


class Import:
    """One run. However many writes it makes, one undo takes it back."""

    def __init__(self, store: Store, model: Model | None, warn: Callable[[str], object]) -> None:
        self._store, self._model, self._warn = store, model, warn
        store.run = secrets.token_hex(6)
        self.result = Result(_language=store.language)
        self.sessions_read = 0
        self._gathered = Heard()
        self._doubts: list[Statement] = []
        self._marks: list[str] = []

    def unread(self, sessions: list[Session]) -> list[Session]:
        """One that has grown is read again, and so is one that no model has read yet."""
        known = imported.marks(self._store.location)
        return [
            session
            for session in sessions
            if known.isdisjoint((_mark(session, True), _mark(session, bool(self._model))))
        ]

    def tokens_in(self, sessions: Iterable[Session]) -> int:
        total = 0.0
        for session in sessions:
            turns = self._turns(session, warn=lambda _: None)
            if turns and not _agent_recorded(turns):
                total += _TOKENS_BESIDE + sum(tokens_in(turn.text) for turn in turns if not turn.event)
        return int(total)

    def read(self, session: Session) -> None:
        """With a model it is written at once, so that the next is read beside it. Else it waits for `write`."""
        turns = self._turns(session, self._warn)
        if turns is None:
            return
        model = None if _agent_recorded(turns) else self._model
        heard = listen(self._store, turns, Advice(model, self._store, self.result.warnings.append) if model else None)
        heard.set_aside(set(state.texts(state.recall(self._store.location.state, "offered"), "marks")))
        self._gather(heard)
        self._marks.append(_mark(session, bool(self._model)))
        self.sessions_read += 1
        if self._model:
            self.write()

    def add_rules(self, rules: list[Statement]) -> None:
        self._gathered.deltas.append(rules)

    def preview(self) -> Result:
        return ingest(self._store, self._with_doubts(), dry_run=True)

    def write(self) -> None:
        result = ingest(self._store, self._with_doubts())
        imported.note(self._store.location, self._store.run, self._marks)
        self._gathered, self._doubts, self._marks = Heard(), [], []
        self.result._language = result._language
        for name in ("changes", "warnings", "_moves"):
            getattr(self.result, name).extend(getattr(result, name))
        for name, count in result.archived.items():
            self.result.archived[name] += count

    def _gather(self, heard: Heard) -> None:
        gathered, memory = self._gathered, self._store.memory()
        gathered.deltas += [[said for said in delta if said.is_exact] for delta in heard.deltas]
        gathered.advice += heard.advice
        gathered.tags += [tag for tag in heard.tags if tag.is_sure and tag.key not in memory.file(tag.group).values]
        for standing in heard.standings:
            guesses = [guess for guess in standing.guesses if guess not in standing.offered]
            done = [guess for guess in guesses if guess.kind is Kind.DONE and guess.confidence >= _SURE]
            gathered.standings.append(Standing(standing.origin, standing.now, done))
            self._doubts += filter(None, map(_as_doubt, guesses))
        self._doubts.sort(key=lambda doubt: (doubt.confidence, str(doubt.date)), reverse=True)
        del self._doubts[_MOST_DOUBTS:]

    def _with_doubts(self) -> Heard:
        return replace(self._gathered, standings=[*self._gathered.standings, Standing("", 0, self._doubts)])

    def _turns(self, session: Session, warn: Callable[[str], object]) -> list[Turn] | None:
        """None if it cannot be read."""
        try:
            if unheard := self._spoken_with_capture_off(session):
                turns = Transcript({"transcript_path": str(session.path)}).turns_from(Place(), unheard) or []
            else:
                with session.path.open("rb") as stream:
                    turns = list(read_delta(stream, session.path.name, warn=warn))
        except (OSError, RecorderError) as error:
            warn(tr("skipped {}: {}", session.path, cause_of(error) if isinstance(error, OSError) else error))
            return None
        if turns and not any(turn.origin for turn in turns):
            warn(tr("skipped {}: {}", session.path, tr("it is no conversation. `recorder record` reads other text")))
            return None
        return [turn if turn.date else replace(turn, date=session.started.date()) for turn in turns]

    def _spoken_with_capture_off(self, session: Session) -> list[list[int]]:
        saved = saved_session(self._store.location, str(session.path), session.path.stem)
        saved = saved or saved_session(self._store.location, str(session.path))
        return saved.deaf if saved else []


def _agent_recorded(turns: list[Turn]) -> bool:
    return any(turn.event is Event.RECORDED for turn in turns)


def _as_doubt(guess: Statement) -> Statement | None:
    """A rule or decision may matter enough to ask. An old request almost never does."""
    if guess.kind in PROTECTED:
        return replace(guess, kind=Kind.NEEDS_CONFIRMATION, fields={**guess.fields, "kind": KIND_NAMES[guess.kind]})
    return guess if guess.fields.get("kind") in [KIND_NAMES[kind] for kind in PROTECTED] else None


def _mark(session: Session, by_model: bool) -> str:
    """Not its whole path: Codex moves a session when it archives it."""
    return fingerprint(ascii((session.path.name, session.path.lstat().st_size, by_model)))
