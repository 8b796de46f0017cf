"""A model judges each live entry against the later record and commits. Every verdict must name its evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recorder.agents.llm.client import TooLong, ask, list_of, record_of
from recorder.agents.llm.model_choice import Model
from recorder.agents.llm.tasks import TEXT, said
from recorder.document import lifecycle, lookup, task_lifecycle
from recorder.document.draft import Draft
from recorder.document.entry import Entry, quoted
from recorder.document.fields import handle_of
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_FINISH, OPEN, Kind
from recorder.language import wording
from recorder.language.messages import tr
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.lines import kind_shown
from recorder.recall.ranker import rank, terms_in
from recorder.recall.recap import tokens_in
from recorder.recall.record import Record
from recorder.recall.suspects import COMMIT
from recorder.text.cleaning import shorten

_VERDICT = record_of(
    ref=TEXT,
    verdict={"type": "string", "enum": ["finished", "obsolete"]},
    evidence=TEXT,
    why=TEXT,
    sure={"type": "string", "enum": ["yes", "no"]},
)
_WITNESSES = 5


@dataclass(frozen=True)
class Ruling:
    entry: Item
    evidence: Item
    why: str
    is_finished: bool
    is_sure: bool


@dataclass
class Audit:
    verdicts: list[Ruling] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def review_by_model(model: Model, record: Record, commits: list[Item]) -> Audit:
    held = [item for item in (*record.live, *record.archived(only_recent=True)) if not item.superseded]
    history = [item for item in (*held, *reversed(commits)) if not item.is_history]
    history.sort(key=lambda item: (item.date, item.kind == COMMIT, item.id or 0))
    judged = [
        item
        for item in history
        if item.file == record.names[0] and item.kind != Kind.DONE and "about" not in item.fields
    ]
    known = {item.handle: item for item in history}
    review = Audit()
    for asked, reply in _replies(model, judged, history, Index.of(history)):
        entry, evidence = (known.get(_handle(reply[name], known)) for name in ("ref", "evidence"))
        if not entry or entry not in asked:
            fault = tr("no entry has the ref {}", repr(shorten(reply["ref"], 20)))
        elif not evidence or evidence is entry or evidence.date < entry.date:
            fault = tr("it names no later entry or commit as evidence")
        else:
            # The owner's word stands until there is a newer reason.
            if not entry.confirmed or evidence.date > entry.confirmed:
                is_finished = reply["verdict"] == "finished" and entry.kind in OPEN
                why = shorten(said(reply["why"]), 160)
                review.verdicts.append(Ruling(entry, evidence, why, is_finished, reply["sure"] == "yes"))
            continue
        review.warnings.append(
            tr('ignored the model\'s "{}": {}', shorten(said(f"{reply['ref']} {reply['why']}"), 60), fault)
        )
    return review


def _handle(ref: str, known: dict[str, Item]) -> str:
    bare = ref.strip().removeprefix("commit ")
    return bare if bare in known else handle_of(bare)


def _replies(
    model: Model, judged: list[Item], history: list[Item], index: Index
) -> Iterator[tuple[list[Item], dict[str, str]]]:
    """The whole history if it fits. Otherwise fewer entries at a time, beside what shares words with them."""
    if not judged:
        return
    request = _request(judged, history)
    if tokens_in(str(request)) > model.room:
        wanted = {item.ref for item in judged}
        for item in judged:
            later = (match.row.item for match in rank(index, terms_in(item.text)) if match.row.item.date >= item.date)
            wanted.update(witness.ref for witness in list(later)[: _WITNESSES + 1])
        request = _request(judged, [item for item in history if item.ref in wanted])
    try:
        if len(judged) == 1 or tokens_in(str(request)) <= model.room:
            replies = ask(model, "tidy", request, record_of(dead=list_of(_VERDICT, len(judged))))["dead"]
            yield from ((judged, reply) for reply in replies)
            return
    except TooLong:
        if len(judged) == 1:
            raise
    yield from _replies(model, judged[: len(judged) // 2], history, index)
    yield from _replies(model, judged[len(judged) // 2 :], history, index)


def _request(judged: list[Item], history: list[Item]) -> dict[str, list[str]]:
    lines = []
    for item in history:
        words = f"{item.text} → {item.outcome}" if item.outcome else item.text
        kind = COMMIT if item.kind == COMMIT else kind_shown(item)
        lines.append(f"{item.handle} {item.date} {kind}: {said(shorten(words, 300))}")
    return {"history": lines, "judge": [item.handle for item in judged]}


def apply_review(draft: Draft, review: Audit) -> None:
    """What the model is sure of is changed. The rest goes to the owner, and so does every rule."""
    draft.warnings += review.warnings
    for verdict in {verdict.entry.ref: verdict for verdict in review.verdicts}.values():
        entry = lookup.live(draft.progress, verdict.entry.ref)
        if not entry or entry.text != verdict.entry.text or entry.kind != verdict.entry.kind:
            continue
        witness = verdict.evidence
        evidence = f"commit {witness.ref}" if witness.kind == COMMIT else witness.handle
        why = f"{verdict.why} ({evidence})"
        if entry.kind is Kind.PINNED or not verdict.is_sure:
            _ask(draft, entry, why, evidence, verdict.is_finished)
        elif verdict.is_finished:
            remarks = lifecycle.remarks(entry, [verdict.why], witness.date)
            task_lifecycle.advance(draft, entry, Kind.DONE, {"evidence": evidence}, remarks, witness.date)
        elif entry.kind is Kind.DECISION:
            lifecycle.withdraw(draft, entry, why)
        else:
            lifecycle.drop(draft, entry, why)


def _ask(draft: Draft, entry: Entry, why: str, evidence: str, is_finished: bool) -> None:
    """A question that is waiting, or that the owner has turned down, is not asked again."""
    if any(doubt.fields.get("about") == entry.handle for doubt in draft.progress.entries):
        return
    question = "is_it_done" if is_finished else "is_it_dead"
    text = draft.note_text("lift" if entry.kind is Kind.PINNED else question, old=quoted(entry.text))
    for earlier in draft.archive.containing(text):
        if wording(earlier.text) == wording(text) and evidence in earlier.fields.get("reason", ""):
            return
    fields = {"reason": why, "about": entry.handle, "kind": ASKS_TO_FINISH if is_finished else ASKS_TO_DROP}
    draft.add(Entry(Kind.NEEDS_CONFIRMATION, text, fields=fields), action="flagged")
