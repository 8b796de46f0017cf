"""What a model is asked to do, and the checks on what it proposes."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from recorder.agents.llm.client import ModelError, ask, in_chunks, list_of, most_claims_in, record_of
from recorder.agents.llm.model_choice import Model
from recorder.kinds import KIND_NAMES, PROTECTED, Kind
from recorder.language import wording
from recorder.language.lexicon import lexicon
from recorder.language.messages import tr
from recorder.language.secrets import mask
from recorder.language.terms import terms_of
from recorder.memory.updates import Judgement
from recorder.model import ASSISTANT, LONGEST_TEXT, Statement, Turn
from recorder.parser.clauses import read_sentences
from recorder.parser.facts import LONGEST_FACT
from recorder.parser.fields import read_fields
from recorder.parser.judge import Verdict, through_gate
from recorder.parser.wording import plain, tidy
from recorder.recall.digest import LINES, WIDTH
from recorder.recall.items import Item
from recorder.text.cleaning import clean, one_line, shorten

TEXT = {"type": "string"}
_STATEMENT = record_of(kind={"type": "string", "enum": list(Kind)}, text=TEXT)
_COMPARED = 10
# No accuracy is known for the user's model.
CONFIDENCE = 0.8


def said(text: str) -> str:
    return one_line(mask(clean(text)))


def sort_by_model(
    model: Model, today: datetime.date, warn: Callable[[str], object], turn: Turn, by_rules: list[Statement]
) -> list[Statement]:
    """Labelled lines stay as they are. Every other statement must quote the turn."""
    labelled = [statement for statement in by_rules if statement.is_exact]
    lines = [plain(line) for line in turn.text.split("\n")]
    for exact in labelled:
        lines[exact.line - turn.line] = ""
    statements = list(labelled)

    def proposals(chunk: str) -> list[dict[str, str]]:
        schema = record_of(statements=list_of(_STATEMENT, most_claims_in(chunk)))
        return list(ask(model, "sort", chunk, schema)["statements"])

    for proposal in in_chunks("\n".join(lines), proposals):
        if statement := traced(Kind(proposal["kind"]), said(proposal["text"]), lines, turn, by_rules):
            text, fields = read_fields(statement.kind, statement.text, turn.date or today, statement.fields)
            statements.append(replace(statement, text=text, fields=fields))
        else:
            warn(tr('ignored the model\'s "{}": the delta does not say it', shorten(said(proposal["text"]), 60)))
    return sorted(statements, key=lambda statement: statement.line)


def traced(
    kind: Kind, quote: str, lines: list[str], turn: Turn, by_rules: list[Statement], heeds_hedges: bool = True
) -> Statement | None:
    """The statement in the delta's own words: whole clauses, so that a quote cannot shed a "never" or a "maybe"."""
    wanted = wording(quote)
    spans = (range(start, start + size) for size in (1, 2, 3) for start, line in enumerate(lines) if line)
    span = next((span for span in spans if wanted in wording(" ".join(lines[span.start : span.stop]))), None)
    if len(wanted) < 2 or span is None:
        return None
    source = " ".join(lines[span.start : span.stop])
    clauses = [clause for sentence in read_sentences(source, lexicon()) for clause in sentence]
    first = wording(source).index(wanted)
    quoted = [
        clause
        for clause in clauses
        if len(wording(source[: clause.end])) > first
        and len(wording("x" + source[: clause.start])) <= first + len(wanted)
    ]
    if not quoted:
        return None
    line = turn.line + span.start
    text = tidy(source[quoted[0].start : quoted[-1].end])
    # The rules know the lead-in that a list item depends on.
    text = next((said.text for said in by_rules if said.line == line and said.text.endswith(text)), text)
    statement = Statement(kind, shorten(text, LONGEST_TEXT), line, ("model",), date=turn.date, confidence=CONFIDENCE)
    lead = next((clause for clause in reversed(clauses) if clause.end <= quoted[0].start), None)
    is_hedged = heeds_hedges and through_gate(Verdict(kind), quoted[0], lead).would_be
    if is_hedged or (turn.speaker == ASSISTANT and kind in PROTECTED):
        return replace(statement, kind=Kind.NEEDS_CONFIRMATION, fields={"kind": KIND_NAMES[kind]})
    return statement


def facts_by_model(model: Model, strategy: str, turns: Iterable[Turn], warnings: list[str]) -> list[str]:
    text = "\n\n".join(f"{turn.name or turn.speaker or 'user'}: {turn.text.strip()}" for turn in turns)

    def facts_in(chunk: str) -> list[str]:
        schema = record_of(facts=list_of(TEXT, most_claims_in(chunk)))
        facts = list(filter(None, map(said, ask(model, strategy, chunk, schema)["facts"])))
        # A fact is reworded, so it is traced by its words rather than as a quote.
        traced = [fact for fact in facts if len(fact) <= LONGEST_FACT and is_drawn_from(fact, chunk)]
        warnings.extend(
            tr('ignored the model\'s "{}": nobody said it', shorten(fact, 60)) for fact in facts if fact not in traced
        )
        return traced

    return list(dict.fromkeys(in_chunks(text, facts_in)))


def is_drawn_from(claim: str, source: str) -> bool:
    words = terms_of(claim).words
    return len(words & terms_of(source).words) * 2 >= len(words) > 0


def judge_by_model(model: Model, fact: str, stored: Mapping[str, str]) -> Judgement:
    if same := next((key for key, text in stored.items() if wording(text) == wording(fact)), None):
        return "NONE", same
    if not stored:
        return "ADD", None
    nearest = sorted(stored, key=lambda key: -len(terms_of(stored[key]).words & terms_of(fact).words))[:_COMPARED]
    request = {"stored": {key: shorten(stored[key], LONGEST_FACT) for key in nearest}, "new": fact}
    schema = record_of(event={"type": "string", "enum": ["ADD", "UPDATE", "DELETE", "NONE"]}, id=TEXT)
    reply = ask(model, "update", request, schema)
    if reply["event"] != "ADD" and reply["id"] not in nearest:
        unknown = shorten(reply["id"], 20)
        raise ModelError(
            tr("The model {} named a fact that does not exist ({}). Nothing was written.", model.name, repr(unknown))
        )
    return reply["event"], None if reply["event"] == "ADD" else reply["id"]


def digest_by_model(model: Model, items: Sequence[Item]) -> list[str]:
    entries = "\n".join(f"- {item.kind}: {shorten(item.text, 100)}" for item in items[:_COMPARED])
    lines = map(said, ask(model, "digest", entries, record_of(lines=list_of(TEXT, LINES)))["lines"])
    return [shorten(line, WIDTH) for line in lines if line][:LINES]
