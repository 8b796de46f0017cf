"""The candidates in the text of one paragraph or list item."""

import re
from dataclasses import replace

from recorder.document.names import priority_named
from recorder.kinds import KIND_NAMES, OPEN, PROTECTED, TASKS, Kind
from recorder.language import fold, worded
from recorder.language.lexicon import Lexicon
from recorder.language.weights import band
from recorder.model import ASSISTANT, LONGEST_TEXT
from recorder.parser.candidates import CHECKBOX, LABEL, Candidate
from recorder.parser.clauses import Clause, read_sentences, size_of
from recorder.parser.judge import NOTHING, Place, Verdict, demoted, is_question, signs_among
from recorder.parser.labels import Label, is_crossed, read_label, read_mark, read_refs, read_state
from recorder.parser.layout import Block
from recorder.parser.spans import Span, read_spans
from recorder.parser.topics import INVERTING, Heritage, is_name, split_lead, topic_for, words_of
from recorder.parser.wording import capitalised, end_of_words, plain, tidy
from recorder.text.cleaning import CHINESE

_SHORTEST_NOTE = 3
# An option with its fate beside it: "Add a cache (rejected: too costly)".
_TURNED_DOWN = worded(r"(?:\(| [-–—] )«turned_down»(?:[,:;.)]|$)")
_UNDONE_BY_A_CROSS = (Kind.DONE, Kind.DOING, Kind.DECISION)


def read_prose(block: Block, heritage: Heritage, lexicon: Lexicon) -> list[Candidate]:
    whole = plain(block.text)
    if label := _label_of(whole, heritage, lexicon):
        return [_labelled(label, block.line, lexicon)] if label.text else []
    mark, is_box, text = read_mark(whole)
    if not mark and heritage.place.topic not in ("people", "plain", *INVERTING):
        mark, text = read_state(text)
    if mark is Kind.DONE and not is_box and (heritage.place.topic == "forbidden" or heritage.warning):
        # A tick in front sets the right way beside the wrong ones. One at the end only ticks the line off.
        if whole.startswith(text):
            mark = None
        else:
            heritage = heritage.under("allowed", heritage.place.topic_cue)
    if heritage.place.in_rule_file:
        # There a tick or a box marks what is to be done each time.
        mark = None
    if mark := _meaning_of(mark, is_box, text, heritage.place.topic):
        cue = "[ ]" if mark is Kind.TODO else "✓"
        heritage = replace(heritage, place=replace(heritage.place, topic=mark.value, topic_cue=cue, direct=True))
    if _TURNED_DOWN.search(fold(text)):
        heritage = replace(heritage, place=replace(heritage.place, topic="set_aside"))
    if not (mark and is_box):
        text, heritage = _without_lead(text, heritage, lexicon)
    spans = read_spans(read_sentences(text, lexicon), heritage.place)
    if mark and is_box:
        spans = _as_one_task(spans, Verdict(mark, (heritage.place.topic_cue,), CHECKBOX))
    elif heritage.place.in_rule_file and heritage.place.listed:
        spans = _as_one_rule(spans)
    candidates = []
    for span in spans:
        if heritage.place.topic == "people" and _only_names_people(span, heritage.place):
            continue
        if _is_no_statement(span, text):
            span.verdict = NOTHING
        # Emphasis was removed, so positions are only proportional; that is near enough to find the line.
        offset = (len(whole) - len(text) + span.core.start) * len(block.text) // len(whole)
        candidates.append(_candidate(span, text, block.line_at(offset), heritage))
    return candidates


def _only_names_people(span: Span, place: Place) -> bool:
    """A roll call may run straight into the minutes, so a line that says something is not part of it."""
    if place.direct and not place.listed:
        return True
    if span.verdict.kind and not span.verdict.is_weak:
        return False
    return not any(clause.has("finite", "negated", "imperative") for clause in span.clauses) or span.size < 3


def _label_of(whole: str, heritage: Heritage, lexicon: Lexicon) -> Label | None:
    """The line's own label, also after a mark or a person's name, or the bare label that it stands under."""
    if not heritage.takes_labels:
        return None
    mark, is_box, text = read_mark(whole)
    lead, rest = split_lead(text)
    if label := read_label(whole) or read_label(text):
        return label
    if read_label(rest) and is_name(lead, lexicon):
        return read_label(rest)
    if heritage.prefix and read_refs(text)[0] and (label := read_label(f"{heritage.prefix}: {text}")):
        return label
    if heritage.label:
        return Label(mark if is_box and mark else heritage.label, text)
    return None


def _labelled(label: Label, line: int, lexicon: Lexicon) -> Candidate:
    name = label.action or KIND_NAMES[label.kind].lower()
    candidate = Candidate(Verdict(label.kind, (f"{name}:",), LABEL), tidy(label.text, exact=True), line)
    candidate.action = label.action
    if label.aside and label.kind in OPEN:
        priority = priority_named(label.aside)
        candidate.fields = {"priority": priority} if priority else {"owner": label.aside.lstrip("@")}
    elif label.aside:
        candidate.text += f" ({label.aside})"
    sentences = read_sentences(label.text[:LONGEST_TEXT], lexicon) if label.kind in (*PROTECTED, *TASKS) else []
    if sentences and label.kind in TASKS:
        _take_names(candidate, sentences[0][0], label.text)
    elif sentences and (doubt := _doubt_of_the_whole(sentences[0])):
        candidate.verdict = demoted(candidate.verdict, doubt)
    return candidate


def _doubt_of_the_whole(sentence: list[Clause]) -> tuple[str, ...]:
    """The words by which an author doubts a rule or decision itself, rather than something in it."""
    if "doubts_all" in sentence[0] and not sentence[0].has("hedged_detail", "permission"):
        return sentence[0].words_of("doubts_all")
    return sentence[-1].words_of("only_a_hedge") or sentence[0].words_of("own_hedge")


def _meaning_of(mark: Kind | None, is_box: bool, text: str, topic: str) -> Kind | None:
    """Under an agenda a tick means "discussed", and beside goals or rules it is decoration."""
    if not mark or topic in ("people", "set_aside") or text.endswith(("?", "？")):
        return None
    if (topic == "plain" and mark is Kind.DONE) or (topic in ("plain", "pinned", "forbidden") and not is_box):
        return None
    return Kind.DOING if re.search(r"(?<![\d.])\d\d?%$", text) and mark is Kind.DONE else mark


def _without_lead(text: str, heritage: Heritage, lexicon: Lexicon) -> tuple[str, Heritage]:
    """Take "Resolution:" as a topic, and "Ana:" as a speaker or an owner."""
    lead, rest = split_lead(text)
    place = heritage.place
    if lead and place.topic != "set_aside" and (topic := topic_for(lead, place.speaker, lexicon, 4)):
        # "Rule:" states a rule. "Naming rules:" may only be a term in a list of definitions.
        is_term = topic == "pinned" and size_of(words_of(lead, lexicon)) > 1
        place = replace(heritage.under(topic, lead).place, direct=True, remote=is_term)
        if topic in ("plain", "reference", "options", "allowed", "hedged", "status", *INVERTING):
            return text, replace(heritage, place=place, prefix="")
        return rest, replace(heritage, place=place)
    if lead and place.speaker != ASSISTANT and is_name(lead, lexicon):
        speaks = any("@we" in token.tags for token in lexicon.tokens(rest[:20])[:1])
        if speaks or lead[0] == "@" or not lead.isascii() or place.topic in ("todo", "doing", "done"):
            return rest, replace(heritage, owner=lead)
    return text, heritage


def _as_one_task(spans: list[Span], verdict: Verdict) -> list[Span]:
    """A checkbox is one task, whatever its sentences say."""
    spoken = [span for span in spans if not span.verdict.is_noise]
    if not spoken:
        return []
    clauses, own = [clause for span in spoken for clause in span.clauses], spoken[0].verdict
    keeps_own = verdict.kind is Kind.TODO and (own.would_be or own.kind is Kind.DOING)
    return [Span(own if keeps_own else verdict, clauses, clauses[0])]


def _as_one_rule(spans: list[Span]) -> list[Span]:
    """In a rule file an item is one rule, with its reason and its exceptions."""
    rule = next((span for span in spans if span.verdict.kind is Kind.PINNED), None)
    if not rule:
        return spans
    return [Span(rule.verdict, [clause for span in spans for clause in span.clauses], rule.core)]


def _is_no_statement(span: Span, text: str) -> bool:
    """A crossed-out report, a bare name, "Blockers: none", or a detail such as "Status: accepted"."""
    if is_crossed(text) and span.verdict.kind in _UNDONE_BY_A_CROSS:
        return span.verdict.rule != CHECKBOX
    first = span.clauses[0]
    is_bare_name = all(not token.tags.isdisjoint(("@code", "@link")) for token in span.tokens)
    is_left_blank = len(span.clauses) == 2 and "nothing" in span.clauses[1] and span.clauses[1].size <= 1
    if span.verdict.rule == "topic" and (is_bare_name or is_left_blank):
        return True
    if first.mark != ":" or "metadata" not in first:
        return False
    return span.size < 8 if span.verdict.kind in PROTECTED else span.verdict.kind in TASKS and span.size < 5


def _candidate(span: Span, text: str, line: int, heritage: Heritage) -> Candidate:
    candidate = Candidate(span.verdict, _wording_of(span, text, heritage), line, span, signs_of(span, heritage.place))
    ends_its_line = span.clauses[-1].end + 1 >= len(text)
    if candidate.kind and candidate.kind is not Kind.PINNED and candidate.has("leads_in") and ends_its_line:
        # "You have these choices:" is nothing without them.
        candidate.needs_details = "announces" in span.clauses[-1] or span.clauses[-1].size < 3
    elif not candidate.kind:
        only_leads_in = candidate.has("leads_in") and ends_its_line and (span.size < 12 or candidate.has(ASSISTANT))
        is_fragment = span.size < _SHORTEST_NOTE and not heritage.prefix
        candidate.needs_details = only_leads_in or is_fragment or _is_caption(span)
    # "Ana: we need a runbook" and "Ana: please review it" give Ana no work.
    is_for_others = "request" in span.core or ("@we" in span.core.tokens[0].tags and not candidate.has("first_person"))
    if heritage.owner and candidate.kind in OPEN and not is_for_others:
        candidate.fields["owner"] = heritage.owner.lstrip("@")
    last = span.clauses[-1]
    is_signed = len(span.clauses) > 1 and span.clauses[-2].mark == "-"
    if is_signed and candidate.kind in OPEN and all("@name" in token.tags for token in last.tokens):
        candidate.fields.setdefault("owner", text[last.start : last.end].lstrip("@"))
    _take_names(candidate, span.core, text)
    return candidate


def signs_of(span: Span, place: Place) -> set[str]:
    facts = {
        "leads_in": span.clauses[-1].mark == ":",
        "names_a_term": span.clauses[0].mark == ":",
        "mid_sentence": span.core is not span.clauses[0],
        "asked": is_question(span.clauses),
        "first_person": "@myself" in span.core.tokens[0].tags,
        "code": any("@code" in token.tags for token in span.tokens),
        "chinese": any(CHINESE.match(token.text) for token in span.tokens),
    }
    cues = {cue for clause in span.clauses for cue in clause.hits}
    sizes = {band("start", span.core.start, 1, 20, 80), band("size", span.size, 3, 6, 12, 25)}
    cues.update(f"core {cue}" for cue in span.core.hits)
    return cues | place.signs | signs_among(facts) | sizes


def _is_caption(span: Span) -> bool:
    """ "Room: 4B", "See: <link>" and a list of names state nothing to remember."""
    if any(clause.has("finite", "negated") for clause in span.clauses):
        return False
    first = span.clauses[0]
    if first.mark == ":" and first.size <= 3 and span.size - first.size < _SHORTEST_NOTE:
        return True
    return sum(token.tags.isdisjoint(("@link", "@number", "@name", "@calendar", "@day")) for token in span.tokens) < 2


def _wording_of(span: Span, text: str, heritage: Heritage) -> str:
    """The span's words without "Also," or "Please", and with the lead-in that they depend on."""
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
    if last.mark == "?" and not is_order:
        words += text[last.end : last.end + 1]
    reads_as_an_order = span.verdict.kind is Kind.PINNED or first.has("instructs", "imperative")
    prefix = heritage.prefix or (heritage.warning if reads_as_an_order else "")
    is_marked_against = is_crossed(text) and heritage.place.topic == "pinned"
    if prefix and not is_marked_against and not (span.verdict.kind and _has_its_own_polarity(span)):
        words = _after(prefix, words)
    elif start:
        words = capitalised(words)
    return _after(heritage.occasion, words) if heritage.occasion and span.verdict.kind is Kind.PINNED else words


def _after(lead: str, words: str) -> str:
    return lead + ("：" if CHINESE.search(lead) else ": ") + words


def _has_its_own_polarity(span: Span) -> bool:
    """Whether it opens by demanding or forbidding. "Deploy without a review" and "Use var, only in tests" do not."""
    first, *rest = span.clauses
    only_sets_the_scene = first.has("condition", "qualifies") or (first.mark == ":" and first.size <= 3)
    main = rest[0] if rest and only_sets_the_scene else first
    return "@not" in main.tokens[0].tags or "polar" in main or "polar" in first


def _take_names(candidate: Candidate, clause: Clause, text: str) -> None:
    """Take the owner, and the ID of a task, that the clause names."""
    if "owner" in clause and candidate.kind in OPEN:
        tokens = clause.matched("owner")
        candidate.fields.setdefault("owner", text[tokens[0].start : tokens[-1].end].lstrip("@"))
    if "names_task" in clause and (number := clause.matched("names_task")[0].text.lstrip("#")).isdecimal():
        candidate.task = int(number[:9])
