"""The statements in the text of one paragraph or list item."""

import re
from dataclasses import replace

from recorder.document.entry import KIND_NAMES
from recorder.language.lexicon import Lexicon
from recorder.language.talk import talk
from recorder.language.weights import band
from recorder.model import ASSISTANT, LONGEST_TEXT, OPEN, PROTECTED, TASKS, Kind
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import priority_named
from recorder.parser.found import Found
from recorder.parser.hedging import through_gate
from recorder.parser.labels import is_crossed, read_action, read_label, read_mark, read_refs, read_state
from recorder.parser.layout import Block
from recorder.parser.spans import Span, read_spans
from recorder.parser.topics import INVERTING, Scope, is_name, is_roster_line, size_of, split_lead, topic_for, words_of
from recorder.parser.verdict import NOTHING, Place, Verdict
from recorder.parser.wording import capitalised, end_of_words, plain, tidy
from recorder.text.cleaning import CHINESE

_SHORTEST_NOTE = 3
_UNDONE_BY_A_CROSS = (Kind.DONE, Kind.DOING, Kind.DECISION)


def read_prose(block: Block, scope: Scope, lexicon: Lexicon) -> list[Found]:
    whole = plain(block.text)
    mark, is_box, text = read_mark(whole)
    lead, rest = split_lead(text)
    if not read_label(text) and read_label(rest) and is_name(lead, lexicon):
        text = rest
    if label := read_label(whole) or read_label(text):
        # An agent's report uses our labels for other things: "TODO: none", "Risk: low".
        if scope.place.speaker == ASSISTANT and talk("rating", label[2]):
            return []
        return _labelled(block, *label, lexicon)
    if action := read_action(f"{scope.prefix}: {text}" if scope.prefix and read_refs(text)[0] else text):
        return [_acting(block, action[0], action[1], text)]
    if scope.label:
        return _labelled(block, mark if is_box and mark else scope.label, "", text, lexicon)
    if not mark and scope.place.topic not in ("people", "plain", *INVERTING):
        mark, text = read_state(text)
    if mark is Kind.DONE and not is_box and scope.place.topic == "forbidden":
        scope = scope.under("allowed", scope.place.topic_cue)
    if mark := _meant(mark, is_box, text, scope.place.topic):
        cue = "[ ]" if mark is Kind.TODO else "✓"
        scope = replace(scope, place=replace(scope.place, topic=mark.value, topic_cue=cue, direct=True))
    text, scope = _without_lead(text, scope, lexicon) if not (mark and is_box) else (text, scope)
    spans = read_spans(read_sentences(text, lexicon), scope.place)
    if scope.place.topic == "people":
        spans = [span for span in spans if span.size > 5 and span.verdict.kind and not scope.place.direct]
    if mark and is_box and spans:
        spans = [_as_one(spans, Verdict(mark, (scope.place.topic_cue,), rule="box"))]
    elif is_crossed(text):
        spans = [replace(one, verdict=NOTHING) if one.verdict.kind in _UNDONE_BY_A_CROSS else one for one in spans]
    if spans and _is_metadata(spans[0]):
        spans[0].verdict = NOTHING
    found = []
    for span in spans:
        if span.verdict.kind or not is_roster_line(text, lexicon):
            # Emphasis was removed, so positions are only proportional; that is near enough to find the line.
            offset = (len(whole) - len(text) + span.core.start) * len(block.text) // len(whole)
            found.append(_found(span, text, block.line_at(offset), scope))
    return found


def _meant(mark: Kind | None, is_box: bool, text: str, topic: str) -> Kind | None:
    """Under an agenda a tick means "discussed", and beside goals or rules it is decoration."""
    if not mark or topic in ("people", "set_aside") or text.endswith(("?", "？")):
        return None
    if (topic == "plain" and mark is Kind.DONE) or (topic in ("plain", "pinned", "forbidden") and not is_box):
        return None
    return Kind.DOING if re.search(r"(?<![\d.])\d\d?%$", text) and mark is Kind.DONE else mark


def _without_lead(text: str, scope: Scope, lexicon: Lexicon) -> tuple[str, Scope]:
    """Take "Resolution:" as a topic, and "Ana:" as a speaker or an owner."""
    lead, rest = split_lead(text)
    if not lead:
        return text, scope
    place = scope.place
    if place.topic != "set_aside" and (topic := topic_for(lead, place.speaker, lexicon, 4)):
        # "Rule:" states a rule. "Naming rules:" may only be a term in a list of definitions.
        is_term = topic == "pinned" and size_of(words_of(lead, lexicon)) > 1
        place = replace(scope.under(topic, lead).place, direct=True, remote=is_term)
        keeps_lead = topic in ("plain", "options", "allowed", "hedged", "status", *INVERTING)
        return text if keeps_lead else rest, replace(scope, place=place, prefix="" if keeps_lead else scope.prefix)
    if place.speaker != ASSISTANT and is_name(lead, lexicon):
        speaks = any("@we" in token.tags for token in lexicon.tokens(rest[:20])[:1])
        if speaks or lead[0] == "@" or not lead.isascii() or place.topic in ("todo", "doing", "done"):
            return rest, replace(scope, owner=lead)
    return text, scope


def _as_one(spans: list[Span], verdict: Verdict) -> Span:
    """A checkbox is one task, whatever its sentences say."""
    clauses = [clause for span in spans for clause in span.clauses]
    first = spans[0].verdict
    stands = verdict.kind is Kind.TODO and (first.would_be or first.kind is Kind.DOING)
    return Span(first if stands else verdict, clauses, clauses[0])


def _labelled(block: Block, kind: Kind, aside: str, text: str, lexicon: Lexicon) -> list[Found]:
    if not text.strip():
        return []
    verdict = Verdict(kind, (f"{KIND_NAMES[kind].lower()}:",), rule="label")
    clauses = next(iter(read_sentences(text[:LONGEST_TEXT], lexicon)), []) if kind in (*PROTECTED, *TASKS) else []
    if kind in PROTECTED and clauses:
        for clause in clauses[: 2 if clauses[0].size <= 4 else 1]:
            verdict = through_gate(verdict, clause)
    found = Found(verdict, tidy(text), block.line, clauses[0] if clauses else None)
    if aside and kind in OPEN:
        priority = priority_named(aside)
        found.fields = {"priority": priority} if priority else {"owner": aside.lstrip("@")}
    elif aside:
        found.text += f" ({aside})"
    return [_with_names(found, text)]


def _acting(block: Block, action: str, rest: str, line: str) -> Found:
    verdict = Verdict(Kind.NOTE, (f"{action}:",), rule="label")
    # A failed approach keeps its label, which is all that tells it from other Notes.
    return (
        Found(verdict, tidy(line), block.line)
        if action == "tried"
        else Found(verdict, tidy(rest), block.line, action=action)
    )


def _found(span: Span, text: str, line: int, scope: Scope) -> Found:
    found = Found(span.verdict, wording_of(span, text, scope.prefix), line, span.core)
    found.features = _features(span, scope.place) if found.kind else set()
    introduces = span.clauses[-1].mark == ":" and span.clauses[-1].end + 1 >= len(text)
    only_leads_in = introduces and (span.size < 12 or scope.place.speaker == ASSISTANT)
    too_short = span.size < _SHORTEST_NOTE and not scope.prefix
    found.needs_details = not found.kind and (too_short or only_leads_in or _is_caption(span))
    # "Ana: we need a runbook" and "Ana: please review it" give Ana no work.
    for_others = "request" in span.core or ("@we" in span.core.tokens[0].tags and not found.first_person)
    if scope.owner and found.kind in OPEN and not for_others:
        found.fields["owner"] = scope.owner.lstrip("@")
    last = span.clauses[-1]
    signed = len(span.clauses) > 1 and span.clauses[-2].mark == "-" and all("@name" in one.tags for one in last.tokens)
    if signed and found.kind in OPEN:
        found.fields.setdefault("owner", text[last.start : last.end].lstrip("@"))
    return _with_names(found, text)


def _features(span: Span, place: Place) -> set[str]:
    core = span.core
    marks = {
        "listed": place.listed,
        "direct": place.direct,
        "remote": place.remote,
        "in a document": place.document,
        "leads in": span.clauses[-1].mark == ":",
        "names a term": core.mark == ":" or span.clauses[0].mark == ":",
        "code": core.has("@code"),
        "chinese": any(token.text >= "\u3400" for token in core.tokens),
        "describes": place.document and core.start > 0,
        "we": core.has("@we"),
        "negated": core.has("@not"),
    }
    return {
        *(name for name, is_so in marks.items() if is_so),
        *(f"cue {name}" for name in core.hits),
        *(f"beside {name}" for clause in span.clauses if clause is not core for name in clause.hits),
        f"under {place.topic or 'nothing'}",
        f"said by {place.speaker or 'nobody'}",
        band("start", core.start, 1, 20, 80),
        band("size", span.size, 3, 6, 12, 25),
        band("clause", span.clauses.index(core) if core in span.clauses else 0, 1, 2),
    }


def _is_metadata(span: Span) -> bool:
    """ "Status: accepted" is about a rule or decision, and is none itself."""
    first = span.clauses[0]
    return span.verdict.kind in PROTECTED and first.mark == ":" and "metadata" in first and span.size < 8


def _is_caption(span: Span) -> bool:
    """ "Room: 4B" and "See: <link>" state nothing to remember."""
    words = sum(
        token.tags.isdisjoint(("@link", "@number", "@name", "@calendar", "@day"))
        for one in span.clauses
        for token in one.tokens
    )
    first = span.clauses[0]
    captioned = first.mark == ":" and first.size <= 3 and span.size - first.size < _SHORTEST_NOTE
    return (captioned or words < 2) and not any("finite" in one or one.has("@not") for one in span.clauses)


def wording_of(span: Span, text: str, prefix: str) -> str:
    clauses = span.clauses
    while len(clauses) > 1 and all("@aside" in token.tags for token in clauses[0].tokens):
        clauses = clauses[1:]
    first, last = clauses[0], clauses[-1]
    start = first.start
    for token, following in zip(first.tokens, first.tokens[1:], strict=False):
        if "@aside" not in token.tags or token.start != start or text[token.end : following.start].strip():
            break
        start = following.start
    is_order = span.verdict.kind is Kind.TODO and "opener" in first and first.matched("opener")[0].start <= start
    if is_order:
        start = first.tokens[first.hits["opener"].end].start
    words = tidy(text[start : end_of_words(text, last.end)])
    words += text[last.end : last.end + 1] if last.mark == "?" and not is_order else ""
    speaks_for_itself = span.verdict.kind and ("@not" in first.tokens[0].tags or first.first("must", "ban"))
    if prefix and not speaks_for_itself:
        return prefix + ("：" if CHINESE.search(prefix) else ": ") + words
    return capitalised(words) if start else words


def _with_names(found: Found, text: str) -> Found:
    """Take the owner, and the ID of a task, that the core clause names."""
    core = found.core
    if core and "owner" in core and found.kind in OPEN:
        tokens = core.matched("owner")
        found.fields.setdefault("owner", text[tokens[0].start : tokens[-1].end].lstrip("@"))
    if core and found.kind in TASKS and "names_task" in core:
        found.task = int(core.matched("names_task")[0].text[1:])
    return found
