"""Walking the blocks of one turn and turning them into statements."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from recorder.document.entry import KIND_NAMES
from recorder.language import fold, meanings
from recorder.language.lexicon import Lexicon
from recorder.model import ASSISTANT, OPEN, PROTECTED, TASKS, USER, Kind, Statement, Turn
from recorder.parser.clauses import Clause, read_sentences
from recorder.parser.fields import field_line, priority_named, read_fields
from recorder.parser.labels import read_label, read_mark
from recorder.parser.layout import Block, Shape, read_blocks
from recorder.parser.machine import is_machine, worth_keeping
from recorder.parser.spans import Span, read_spans
from recorder.parser.tables import read_row
from recorder.parser.topics import Scope, is_name, size_of, split_lead, topic_of, words_of
from recorder.parser.verdict import NOTHING, TOPIC_KINDS, Place, Verdict, demoted, hedge_in
from recorder.parser.wording import capitalised, in_pieces, plain, tidy, within_limit
from recorder.text.cleaning import shorten

_SHORTEST_NOTE = 3


@dataclass(eq=False)
class _Found:
    """A statement that may still gain details."""

    verdict: Verdict
    text: str
    line: int
    core: Clause | None = None
    labelled: bool = False
    task: int | None = None
    fields: dict[str, str] = field(default_factory=dict)
    details: list[str] = field(default_factory=list)
    summary: "_Found | None" = None


def sort_turn(turn: Turn, lexicon: Lexicon, today: datetime.date) -> list[Statement]:
    sorter = _Sorter(turn, lexicon)
    sorter.read(read_blocks(turn.text, turn.line))
    return [statement for found in sorter.found for statement in _finish(found, turn, lexicon, turn.date or today)]


class _Sorter:
    def __init__(self, turn: Turn, lexicon: Lexicon) -> None:
        self.found: list[_Found] = []
        self._lexicon = lexicon
        self._top = Scope(Place(turn.speaker))
        self._speaker = turn.speaker
        self._after_title = False
        # The sentence that reported finished work, whose steps may follow as a list.
        self._summary: _Found | None = None

    def read(self, blocks: list[Block]) -> None:
        headings = [(0, self._top)]
        scope = self._top
        host: _Found | None = None
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.shape is Shape.HEADING and not self._is_speech(block):
                while headings[-1][0] >= block.depth:
                    headings.pop()
                scope, host = self._under(plain(block.text), headings[-1][1]), None
                headings.append((block.depth, scope))
                self._summary = self._summary if self._speaker == ASSISTANT else None
            elif block.shape is Shape.MACHINE:
                if host:
                    host.details += worth_keeping(block.parts)
            elif block.shape is Shape.ROW:
                self._row(block, scope)
            elif block.shape is Shape.ITEM:
                self._item(block, scope, host)
            else:
                scope, host = self._paragraph(block, headings[-1][1], scope, following)
            self._after_title = block.shape is Shape.HEADING

    def _is_speech(self, heading: Block) -> bool:
        label = read_label(heading.text)
        return bool(label and label[2]) or (self._speaker == USER and heading.depth == 4 and len(heading.text) > 60 and not is_machine(heading.text))

    def _under(self, title: str, scope: Scope) -> Scope:
        topic = topic_of(title, self._lexicon)
        # An assistant's "Conclusion" sums up an explanation.
        if topic and not (self._speaker == ASSISTANT and topic == "decision" and size_of(words_of(title, self._lexicon)) < 2):
            return scope.under(topic, tidy(title))
        return replace(scope, label=None) if scope.place.topic not in ("people", "plain") else self._top

    def _paragraph(
        self, block: Block, section: Scope, last: Scope, following: Block | None
    ) -> tuple[Scope, _Found | None]:
        """Record a paragraph. Returns the scope of a list below it, and the statement that hosts its plain items."""
        text = plain(block.text)
        introduces = following is not None and following.shape not in (Shape.PARAGRAPH, Shape.HEADING)
        if (label := read_label(text)) and not label[2]:
            return replace(section, label=label[0]), None
        is_title = text.endswith((":", "：")) or block.text.endswith("**") or (introduces and tidy(text) == text)
        if is_title and not label and (topic := topic_of(text, self._lexicon, 5)) and not self._reports(text, topic):
            return section.under(topic, tidy(text)), None
        # Lines without list marks, straight under a lead-in, are its items.
        unmarked = last is not section and not is_title and (last.label or last.place.topic == "people" or block.depth)
        found = self._block(block, last if unmarked else section, listed=False)
        if unmarked:
            return last, found[-1] if found else None
        reported = next((one for one in found if one.verdict.kind is Kind.DONE and not one.labelled), None)
        if self._speaker != ASSISTANT or not self._summary:
            self._summary = reported if self._speaker == ASSISTANT or is_title else None
        host = found[-1] if found and introduces else None
        if not introduces or not is_title:
            return section, host if following and following.shape is Shape.MACHINE else None
        return self._lead_in(text, section, host)

    def _reports(self, text: str, topic: str) -> bool:
        """Whether a short lead-in names the work that was finished, as "Finished the importer:" does."""
        sentences = read_sentences(text, self._lexicon)
        clause = sentences[0][0] if sentences else None
        return topic == "done" and bool(
            clause and "finished" in clause and "announces" not in clause and clause.size > 2
        )

    def _lead_in(self, text: str, section: Scope, host: _Found | None) -> tuple[Scope, _Found | None]:
        sentences = read_sentences(text, self._lexicon)
        if not sentences:
            return section, host
        clause = sentences[-1][-1]
        words = text[clause.start : clause.end]
        kind = host.verdict.kind if host and host.core in sentences[-1] else None
        topic = next((name for name, value in TOPIC_KINDS.items() if value is kind), "")
        named = topic_of(words, self._lexicon)
        topic = named if named == "forbidden" or not topic else topic
        if self._speaker == ASSISTANT and topic in ("decision", "pinned") and "announces" not in clause:
            topic = ""
        if host and "announces" in clause and host.core is clause and len(sentences[-1]) == 1 and clause.size <= 8:
            self.found.pop()
            self._summary = None if self._summary is host else self._summary
            host = None
        elif host and topic == "forbidden" and len(sentences[-1]) == 1:
            self.found.pop()
            host = None
        elif host and kind and kind is not Kind.DONE:
            return replace(section, place=replace(section.place, topic="")), host
        return section.under(topic, words) if topic else section, host

    def _item(self, block: Block, scope: Scope, host: _Found | None) -> None:
        if block.shape is Shape.MACHINE:
            if host:
                host.details += worth_keeping(block.parts)
            return
        text = plain(block.text)
        if host and host.verdict.kind and (pair := field_line(text, host.verdict.kind)):
            host.fields.setdefault(*pair)
            return
        if (block.children or block.text.endswith("**")) and (inner := self._group(text, scope)):
            for child in block.children:
                self._item(child, inner, None)
            return
        start = len(self.found)
        found = self._block(block, scope, listed=True)
        if host and all(self._is_detail(one, host, block) for one in found):
            del self.found[start:]
            if found or (scope.place.topic != "people" and text):
                host.details.append(tidy(read_mark(text)[2]))
        elif found:
            host = found[0] if found[0].verdict.kind else found[-1]
            for one in found:
                one.summary = self._summary if one.verdict.kind is Kind.DONE and not one.labelled else None
        inner = replace(scope, label=None)
        if host and host.verdict.kind:
            inner = Scope(replace(scope.place, topic="plain"), owner=scope.owner)
        for child in block.children:
            self._item(child, inner, host)

    def _is_detail(self, found: _Found, host: _Found, block: Block) -> bool:
        if found.labelled or (found.verdict.kind and not host.verdict.kind):
            return False
        nested = block.depth > 0 and host is not self._summary
        return not found.verdict.kind or (nested and (found.verdict.kind is host.verdict.kind or found.verdict.weak))

    def _group(self, text: str, scope: Scope) -> Scope | None:
        """The scope that an item gives its children, if it is only a title or a person's name."""
        if (label := read_label(text)) and not label[2]:
            return replace(scope, label=label[0])
        if (topic := topic_of(text, self._lexicon, 4)) and not self._reports(text, topic):
            return scope.under(topic, tidy(text))
        if self._speaker != ASSISTANT and is_name(tidy(text), self._lexicon):
            return replace(scope, owner=tidy(text))
        return None

    def _row(self, row: Block, scope: Scope) -> None:
        if scope.place.topic == "people" or any(topic_of(title, self._lexicon, 2) == "people" for title in row.header):
            return
        kind = TOPIC_KINDS.get(scope.place.topic)
        inherited = Verdict(kind, (scope.place.topic_cue,)) if kind is not Kind.NEEDS_CONFIRMATION else NOTHING
        verdict, text, fields = read_row(row, inherited, self._lexicon)
        if text:
            self.found.append(_Found(verdict, text, row.line, fields=fields))

    def _block(self, block: Block, scope: Scope, listed: bool) -> list[_Found]:
        """Record the statements in a block's own text."""
        whole = plain(block.text)
        if fold(whole) in meanings("instructions"):
            return []
        mark, is_box, text = read_mark(whole)
        lead, rest = split_lead(text)
        if not read_label(text) and read_label(rest) and is_name(lead, self._lexicon):
            text = rest
        if label := read_label(text) or (scope.label and (mark if is_box and mark else scope.label, "", text)):
            found = self._labelled(block, *label)
        else:
            place = replace(scope.place, listed=listed, direct=self._after_title and not text.endswith((":", "：")))
            # Under an agenda a tick means "discussed"; under goals or rules it is decoration.
            if place.topic in ("people", "plain") or (place.topic == "pinned" and not is_box):
                mark = mark if is_box and mark is not Kind.DONE and place.topic == "plain" else None
            if mark and re.search(r"[?？]$", text):
                mark = None
            if mark is not Kind.DOING and mark and re.search(r"\b\d\d?%$", text):
                mark = Kind.DOING
            if mark:
                place = replace(place, topic=mark.value, topic_cue="[ ]" if mark is Kind.TODO else "✓", direct=True)
            found = self._prose(block, whole, text, replace(scope, place=place), mark if is_box else None)
        self.found += found
        return found

    def _labelled(self, block: Block, kind: Kind, aside: str, text: str) -> list[_Found]:
        if not text.strip():
            return []
        verdict = Verdict(kind, (f"{KIND_NAMES[kind].lower()}:",))
        sentences = read_sentences(text, self._lexicon) if kind in (*PROTECTED, *TASKS) else []
        if kind in PROTECTED and sentences:
            clauses = sentences[0][: 2 if sentences[0][0].size <= 4 else 1]
            if hedge := next(filter(None, map(hedge_in, clauses)), ""):
                verdict = demoted(verdict, hedge)
        fields = {("priority" if priority_named(aside) else "owner"): priority_named(aside) or aside.lstrip("@")}
        core = sentences[0][0] if sentences else None
        found = _Found(verdict, tidy(text), block.line, core, True, fields=fields if kind in OPEN else {})
        return [_with_names(found, text)]

    def _prose(self, block: Block, whole: str, text: str, scope: Scope, box: Kind | None) -> list[_Found]:
        place, owner = scope.place, scope.owner
        lead, rest = split_lead(text)
        topic = topic_of(lead, self._lexicon, 4) if lead and not box else ""
        if topic == "decision" and self._speaker == ASSISTANT:
            topic = ""
        if topic and not self._reports(lead, topic):
            place = replace(place, topic=topic, topic_cue=lead.lower(), direct=True)
            text = text if topic in ("plain", "options", "forbidden", "hedged") else rest
        elif lead and self._speaker != ASSISTANT and is_name(lead, self._lexicon):
            owner = lead if lead[0] == "@" or not lead.isascii() or place.topic in ("todo", "doing", "done") else owner
            speaks = rest.startswith(("I ", "I'", "We ", "We'", "Let's"))
            owner, text = (lead, rest) if speaks or owner == lead else (owner, text)
        spans = read_spans(read_sentences(text, self._lexicon), place)
        if place.topic == "people":
            spans = [span for span in spans if span.size > 5 and span.verdict.kind and not topic]
        if box and spans:
            clauses = [clause for span in spans for clause in span.clauses]
            keeps_hedge = box is Kind.TODO and spans[0].verdict.would_be
            spans = [Span(spans[0].verdict if keeps_hedge else Verdict(box, (place.topic_cue,)), clauses, clauses[0])]
        found = []
        for span in spans:
            if not span.verdict.kind and _is_roster_line(text):
                continue
            if span.verdict.kind or span.size >= _SHORTEST_NOTE or block.children or text.endswith((":", "：")):
                offset = (len(whole) - len(text) + span.core.start) * len(block.text) // len(whole)
                one = _Found(span.verdict, _wording(span, text, scope.prefix), block.line_at(offset), span.core)
                if owner and span.verdict.kind in OPEN and not text.startswith(("We ", "We'", "Let's", "我们", "请")):
                    one.fields["owner"] = owner.lstrip("@")
                found.append(_with_names(one, text))
        return found


def _is_roster_line(text: str) -> bool:
    """A name with its handle or affiliation, as in a list of attendees or a signature."""
    parts = re.split(r"\s*[/|,，、]\s*|\s*\(@", text)
    return len(text) < 120 and text.isascii() and all(len(part.split()) <= 4 for part in parts) and bool(re.fullmatch(r"(?:[A-Z][\w.'-]* ){1,2}[A-Z][\w.'-]*", parts[0]))


def _wording(span: Span, text: str, prefix: str) -> str:
    clauses = span.clauses
    while len(clauses) > 1 and all("@aside" in token.tags for token in clauses[0].tokens):
        clauses = clauses[1:]
    first, last = clauses[0], clauses[-1]
    start = first.start
    for token, following in zip(first.tokens, first.tokens[1:], strict=False):
        if "@aside" not in token.tags or token.start != start or not text[following.start].isalnum():
            break
        start = following.start
    is_task = span.verdict.kind is Kind.TODO and "opener" in first and first.matched("opener")[0].start <= start
    if is_task:
        start = first.tokens[first.hits["opener"].end].start
    words = tidy(text[start : last.end]) + (text[last.end : last.end + 1] if last.mark == "?" and not is_task else "")
    if prefix and span.verdict.kind and not (first.has("@not") or first.first("must", "ban")):
        return prefix + (": " if prefix.isascii() else "：") + words
    return capitalised(words) if start else words


def _with_names(found: _Found, text: str) -> _Found:
    """Take the owner, and the ID of a task, that the core clause names."""
    core = found.core
    if core and "owner" in core and found.verdict.kind in OPEN:
        tokens = core.matched("owner")
        found.fields["owner"] = text[tokens[0].start : tokens[-1].end].lstrip("@")
    if core and found.verdict.kind in TASKS:
        if "names_task" in core:
            found.task = int(core.matched("names_task")[0].text[1:])
        elif found.labelled and "@ticket" in core.tokens[0].tags:
            found.task = int(core.tokens[0].text[1:])
    return found


def _finish(found: _Found, turn: Turn, lexicon: Lexicon, today: datetime.date) -> Iterator[Statement]:
    kind = found.verdict.kind or Kind.NOTE
    if not found.verdict.kind and not found.details and size_of(words_of(found.text, lexicon)) < _SHORTEST_NOTE:
        return
    details, overflow = within_limit(found.text, found.details)
    summary = found.summary.text if found.summary else ""
    for piece in in_pieces(found.text):
        text, fields = read_fields(kind, piece, today, found.fields)
        if found.verdict.would_be:
            fields["kind"] = KIND_NAMES[found.verdict.would_be]
        if kind in OPEN and turn.name and text.startswith(("I ", "I'", "我")) and not text.startswith("我们"):
            fields.setdefault("owner", turn.name)
        yield Statement(
            kind,
            tidy(text),
            found.line,
            found.verdict.cues,
            fields,
            details,
            turn.date,
            found.labelled,
            found.task,
            summary,
        )
        details = ()
    for detail in overflow:
        yield Statement(Kind.NOTE, f"{shorten(found.text, 40)} › {detail}", found.line, date=turn.date)
