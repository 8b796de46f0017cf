"""Walking the blocks of one turn: what headings, lead-ins and parent items pass on to the lines below them."""

import datetime
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, zip_longest

from recorder.language.lexicon import Lexicon
from recorder.language.weights import band
from recorder.model import ASSISTANT, PROTECTED, Kind, Statement, Turn
from recorder.parser.candidates import Candidate, finish
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import field_line
from recorder.parser.judge import Place
from recorder.parser.labels import read_label, read_mark
from recorder.parser.layout import Block, Shape, read_parts
from recorder.parser.machine import worth_keeping
from recorder.parser.prose import read_prose
from recorder.parser.rules import HEADINGS
from recorder.parser.tables import read_row
from recorder.parser.topics import INVERTING, Scope, is_name, state_of, topic_for, without_numbering
from recorder.parser.wording import plain, tidy
from recorder.settings import Settings
from recorder.text.cleaning import one_line

_A_FEW_LINES = 200


def sort_turn(
    turn: Turn, lexicon: Lexicon, today: datetime.date, numbers: Iterator[int], settings: Settings
) -> list[Statement]:
    statements: list[Statement] = []
    for candidate in read_turn(turn, lexicon):
        statements += finish(candidate, turn, today, numbers, settings)
    return statements


def read_turn(turn: Turn, lexicon: Lexicon) -> Iterator[Candidate]:
    """A part at a time, so that memory does not grow with the text."""
    sorter = Sorter(Place(turn.speaker), lexicon)
    for blocks in read_parts(turn.text, turn.line):
        sorter.read(blocks)
        kinds = Counter(candidate.kind for candidate in sorter.candidates)
        for candidate in sorter.candidates:
            if len(turn.text) > _A_FEW_LINES:
                share_of_notes = band("share of notes", kinds[None] / kinds.total(), 0.2, 0.5, 0.75)
                candidate.signs |= {"running text", share_of_notes, band("of its kind", kinds[candidate.kind], 2, 4, 8)}
            else:
                candidate.signs.add("a few lines")
            yield candidate


class Sorter:
    def __init__(self, place: Place, lexicon: Lexicon) -> None:
        # Of the blocks last read: what may become statements, and every sentence, noise and details included.
        self.candidates: list[Candidate] = []
        self.sentences: list[Candidate] = []
        self._place = place
        self._lexicon = lexicon
        # The level and the scope of each heading that is still open.
        self._headings: list[tuple[int, Scope]] = []
        # The sentence that reported finished work, whose steps may follow as a list.
        self._summary: Candidate | None = None

    def read(self, blocks: list[Block]) -> None:
        self.candidates, self.sentences = [], []
        if not self._headings:
            has_headings = any(block.shape is Shape.HEADING for block in blocks)
            self._headings = [(0, Scope(replace(self._place, in_document=has_headings)))]
        # A list or table takes `scope`. Its plain items, and any output, become details of `host`.
        scope, host, after_title = self._section, None, False
        runs = [list(run) for _, run in groupby(blocks, lambda block: block.shape is Shape.ITEM or block)]
        for run, following in zip_longest(runs, [run[0] for run in runs[1:]]):
            block = run[0]
            if block.shape is Shape.HEADING and not self._is_labelled_line(block):
                scope, host, after_title = self._heading(block), None, True
            elif block.shape in (Shape.HEADING, Shape.PARAGRAPH):
                scope, host, after_title = self._paragraph(block, scope, after_title, following)
            elif block.shape is Shape.ROW:
                self.candidates += read_row(block, scope.place, self._lexicon)
                after_title = False
            else:
                self._list(run, scope, host)
                after_title = False

    @property
    def _section(self) -> Scope:
        return self._headings[-1][1]

    def _is_labelled_line(self, heading: Block) -> bool:
        label = read_label(heading.text)
        return bool(label and label.text and self._section.takes_labels)

    def _topic(self, title: str, longest: float = 9) -> str:
        return topic_for(title, self._place.speaker, self._lexicon, longest)

    def _prose(self, block: Block, scope: Scope) -> list[Candidate]:
        sentences = read_prose(block, scope, self._lexicon)
        self.sentences += sentences
        return [sentence for sentence in sentences if not sentence.verdict.is_noise]

    def _heading(self, heading: Block) -> Scope:
        while self._headings[-1][0] >= heading.depth:
            self._headings.pop()
        title, parent, top = plain(heading.text), self._section, self._headings[0][1]
        if topic := self._topic(title) or state_of(title, self._lexicon):
            scope = parent.under(topic, tidy(title))
        else:
            # Under "Decisions", a sub-heading usually names one decision, and the lines below it explain that.
            ends_topic = parent.place.topic in ("people", "plain", "decision", "hedged")
            scope = top if ends_topic else parent.beyond(tidy(title))
            self._read_title(replace(heading, text=without_numbering(title)[:300]), parent)
        self._headings.append((heading.depth, scope))
        if self._place.speaker != ASSISTANT:
            self._summary = None
        return scope

    def _read_title(self, heading: Block, parent: Scope) -> None:
        """Minutes and decision logs may state the decision in a heading, and only explain it below."""
        clauses = [clause for sentence in read_sentences(heading.text, self._lexicon) for clause in sentence]
        chooses = parent.place.topic == "decision" and any(clause.has("choice", "habit", "ban") for clause in clauses)
        is_open = any("undecided" in clause for clause in clauses)
        for title in self._prose(heading, Scope(replace(parent.place, direct=True) if chooses else self._place)):
            title.signs.add("title")
            is_stated = chooses or title.has("decided")
            if title.kind is Kind.DECISION and is_stated and not is_open and not title.has("size<3"):
                self.candidates.append(title)

    def _paragraph(
        self, block: Block, scope: Scope, after_title: bool, following: Block | None
    ) -> tuple[Scope, Candidate | None, bool]:
        """Returns the scope and the host for what follows, and whether the paragraph was only a title."""
        text, section = plain(block.text), self._section
        label = read_label(text) if section.takes_labels else None
        if label and not label.text:
            return replace(section, label=label.kind), None, True
        introduces = following is not None and following.shape not in (Shape.PARAGRAPH, Shape.HEADING)
        is_bold = following is not None and block.text.endswith("**")
        is_title = text.endswith((":", "：")) or is_bold or (introduces and tidy(text) == text)
        if is_title and not label and (topic := self._topic(text, 5)):
            if self._place.in_conversation:
                self._prose(block, section)
            return section.under(topic, tidy(text)), None, True
        # Lines without list marks, straight under a lead-in, are its items.
        if is_title or not (after_title or scope.label or scope.place.topic == "people"):
            scope = section
        scope = replace(scope, place=replace(scope.place, direct=after_title and not is_title))
        found = self._prose(block, scope)
        self.candidates += found
        report = next((said for said in found if said.kind is Kind.DONE and not said.is_labelled), None)
        if self._place.speaker == ASSISTANT:
            self._summary = report or self._summary
        else:
            self._summary = report if is_title else None
        host = found[-1] if found and introduces else None
        if host and host.is_labelled and following and following.depth > block.depth:
            return section, host, False
        if introduces and is_title:
            return *self._lead_in(text, host), False
        # A bare label or "Attendees:" holds for the unbroken run of lines below it.
        is_unbroken = following and following.line == block.line + len(block.parts) and not label
        goes_on = (is_unbroken and scope.label) or (scope.place.topic == "people" and not found)
        return scope if goes_on else section, host if following and following.shape is Shape.MACHINE else None, False

    def _lead_in(self, text: str, host: Candidate | None) -> tuple[Scope, Candidate | None]:
        """The scope that a sentence gives the list below it, and the host of that list."""
        section, sentences = self._section, read_sentences(text, self._lexicon)
        if not sentences:
            return section, host
        clause = sentences[-1][-1]
        words = text[clause.start : clause.end]
        core = host.span.core if host and host.span else None
        kind = host.kind if host and core in sentences[-1] else None
        topic = self._topic(words)
        if topic not in INVERTING and kind is Kind.DONE:
            # A sentence that reports some work goes on with its steps, or with any other details.
            topic = "done" if "announces" in clause else "report"
        elif topic not in INVERTING and (kind or clause.has("imperative", "condition")):
            topic = next((name for name, heading in HEADINGS.items() if heading.gives is kind), "")
        says_nothing = topic in INVERTING or ("announces" in clause and clause.size <= 8)
        if says_nothing and core is clause and len(sentences[-1]) == 1:
            if self.candidates.pop() is self._summary:
                self._summary = None
            host = None
        elif kind and kind is not Kind.DONE:
            # The lead-in is the statement, and its items only spell it out.
            return replace(section, place=replace(section.place, topic="")), host
        return section.under(topic, words) if topic else section.beyond(words), host

    def _list(self, items: list[Block], scope: Scope, host: Candidate | None) -> None:
        if not scope.place.topic and not scope.label:
            scope = replace(scope, place=self._place_by_majority(items, scope))
        for item in items:
            if item.shape is not Shape.MACHINE:
                self._item(item, scope, host)
            elif host:
                # "Every hook must return:" is incomplete without the one line that follows it.
                lines = list(filter(None, map(one_line, item.parts)))
                completes = host.kind in PROTECTED and host.has("leads_in") and len(lines) == 1
                host.details += lines if completes else worth_keeping(item.parts)

    def _place_by_majority(self, items: list[Block], scope: Scope) -> Place:
        """Items agree with each other. Verbs may have no tense, so a list that is mostly finished work is a report."""
        listed = replace(scope, place=replace(scope.place, listed=True))
        kinds: Counter[Kind | None] = Counter()
        for item in items[:12]:
            found = read_prose(item, listed, self._lexicon)
            kinds[found[0].kind if found and not found[0].is_labelled else None] += 1
        if (self._place.speaker == ASSISTANT and self._summary) or kinds[Kind.DONE] * 3 >= kinds.total() > 1:
            return replace(scope.place, topic="report", topic_cue="in a report")
        if kinds[Kind.PINNED] * 2 > kinds.total() > 3:
            return replace(scope.place, topic="pinned", topic_cue="among rules")
        return scope.place

    def _item(self, block: Block, scope: Scope, host: Candidate | None) -> None:
        text = plain(block.text)
        if host and host.kind and (pair := field_line(text, host.kind)):
            host.fields.setdefault(*pair)
            return
        if block.children and (inner := self._scope_of_group(text, scope)):
            self._list(block.children, inner, None)
            return
        if host and host.is_labelled and block.depth > 0 and not read_label(read_mark(text)[2]):
            host.details += [_as_step(text)] if text else []
        else:
            host = self._place_item(block, replace(scope, place=replace(scope.place, listed=True)), host)
        inner = replace(scope, label=None)
        if host and host.kind:
            inner = Scope(replace(scope.place, topic="detail"), owner=scope.owner)
        self._list(block.children, inner, host)

    def _place_item(self, block: Block, scope: Scope, host: Candidate | None) -> Candidate | None:
        """Make it a detail of its host, or a candidate of its own. Returns the host of its sub-items."""
        found = self._prose(block, scope)
        if host and all(self._is_detail(said, host, block) for said in found):
            words = read_mark(plain(block.text))[2]
            if words and scope.place.topic != "people":
                host.details.append(tidy(words))
            return host
        for said in found:
            if said.kind is Kind.DONE and not said.is_labelled:
                said.summary = self._summary
        self.candidates += found
        if not found:
            return host
        return found[0] if found[0].kind else found[-1]

    def _is_detail(self, item: Candidate, host: Candidate, block: Block) -> bool:
        if not item.kind:
            return True
        is_nested = block.depth > 0 and host is not self._summary
        return (
            bool(host.kind) and is_nested and not item.is_labelled and (item.kind is host.kind or item.verdict.is_weak)
        )

    def _scope_of_group(self, text: str, scope: Scope) -> Scope | None:
        """The scope that an item gives its children, if it is only a title or a person's name."""
        if scope.takes_labels and (label := read_label(text)):
            return None if label.text else replace(scope, label=label.kind)
        title = tidy(text)
        if ":" in title or "：" in title:
            return None
        if topic := self._topic(text, 4):
            return scope.under(topic, title)
        if self._place.speaker != ASSISTANT and is_name(title, self._lexicon):
            return replace(scope, owner=title)
        return None


def _as_step(text: str) -> str:
    """A line under a labelled one, with its checkbox if it has one."""
    mark, is_box, words = read_mark(text)
    if not is_box:
        return tidy(text, exact=True)
    return ("[x] " if mark is Kind.DONE else "[ ] ") + tidy(words, exact=True)
