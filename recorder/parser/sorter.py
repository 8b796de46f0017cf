"""Walking the blocks of one turn: what headings, lead-ins and parent items pass on to the lines below them."""

import datetime
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from recorder.kinds import Kind
from recorder.language import fold, lists
from recorder.language.lexicon import Lexicon
from recorder.language.weights import band
from recorder.model import ASSISTANT, Statement, Turn
from recorder.parser.candidates import Candidate, finish
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import field_line
from recorder.parser.judge import NOTHING, Place
from recorder.parser.labels import is_crossed, read_label, read_mark
from recorder.parser.layout import Block, Shape, read_parts
from recorder.parser.lists import defines_terms, footer_of, heritage_of_group, place_by_majority, qualified
from recorder.parser.machine import worth_keeping
from recorder.parser.own_date import days_in
from recorder.parser.prose import read_prose
from recorder.parser.rules import HEADINGS
from recorder.parser.tables import read_row
from recorder.parser.topics import (
    INVERTING,
    Heritage,
    speaks_against,
    split_lead,
    state_of,
    topic_for,
    without_numbering,
)
from recorder.parser.whole_rules import completed
from recorder.parser.wording import plain, tidy
from recorder.settings import Settings
from recorder.text.cleaning import one_line

_A_FEW_LINES = 200


def sort_turn(
    turn: Turn, lexicon: Lexicon, today: datetime.date, numbers: Iterator[int], settings: Settings
) -> list[Statement]:
    statements: list[Statement] = []
    for candidate in read_turn(turn, lexicon, today):
        statements += finish(candidate, turn, today, numbers, settings)
    return statements


def read_turn(turn: Turn, lexicon: Lexicon, today: datetime.date) -> Iterator[Candidate]:
    """A part at a time, so that memory does not grow with the text."""
    sorter = Sorter(Place(turn.speaker, in_rule_file=turn.is_rule_file), lexicon)
    days = {} if turn.speaker or turn.is_rule_file else days_in(turn, lexicon, today)
    for blocks in read_parts(turn.text, turn.line):
        sorter.read(blocks)
        kinds = Counter(candidate.kind for candidate in sorter.candidates)
        for candidate in sorter.candidates:
            if len(turn.text) > _A_FEW_LINES:
                share_of_notes = band("share of notes", kinds[None] / kinds.total(), 0.2, 0.5, 0.75)
                candidate.signs |= {"running text", share_of_notes, band("of its kind", kinds[candidate.kind], 2, 4, 8)}
                if candidate.has("chinese"):
                    candidate.signs.add("running text in Chinese")
            else:
                candidate.signs.add("a few lines")
            candidate.date = next((days[line] for line in reversed(days) if line <= candidate.line), None)
            yield candidate


class Sorter:
    def __init__(self, place: Place, lexicon: Lexicon) -> None:
        # Of the blocks last read: what may become statements, and every sentence, noise and details included.
        self.candidates: list[Candidate] = []
        self.sentences: list[Candidate] = []
        self._place = place
        self._lexicon = lexicon
        # The level and the heritage of each heading that is still open.
        self._headings: list[tuple[int, Heritage]] = []
        # The sentence that reported finished work, whose steps may follow as a list.
        self._summary: Candidate | None = None

    def read(self, blocks: list[Block]) -> None:
        self.candidates, self.sentences = [], []
        if not self._headings:
            has_headings = any(block.shape is Shape.HEADING for block in blocks)
            self._headings = [(0, Heritage(replace(self._place, in_document=has_headings)))]
        # A list or table inherits `heritage`. Its plain items, and any output, become details of `host`.
        heritage, host, after_title = self._section, None, False
        runs: list[list[Block]] = [
            list(run) for _, run in groupby(blocks, lambda block: block.shape is Shape.ITEM or block)
        ]
        taken: list[Block] = []
        footer = footer_of(blocks, self._place, self._lexicon)
        for run, below in zip(runs, [*runs[1:], []], strict=False):
            block, following = run[0], next(iter(below), None)
            if run is taken:
                continue
            if block in footer:
                self.candidates += self._prose(block, self._section.under("logistics", ""))
                continue
            if block.shape is Shape.PARAGRAPH and self._takes_whole_rule(block, below, self._section):
                heritage, host, after_title, taken = self._section, None, False, below
            elif block.shape is Shape.HEADING and not self._is_labelled_line(block):
                heritage, host, after_title = self._heading(block), None, True
            elif block.shape in (Shape.HEADING, Shape.PARAGRAPH):
                heritage, host, after_title = self._paragraph(block, heritage, after_title, following)
            elif block.shape is Shape.ROW:
                self.candidates += read_row(block, heritage.place, self._lexicon)
                after_title = False
            else:
                self._list(run, heritage, host)
                after_title = False

    @property
    def _section(self) -> Heritage:
        return self._headings[-1][1]

    def _is_labelled_line(self, heading: Block) -> bool:
        label = read_label(heading.text)
        return bool(label and label.text and self._section.takes_labels)

    def _topic(self, title: str, longest: float = 9) -> str:
        return topic_for(title, self._place.speaker, self._lexicon, longest)

    def _prose(self, block: Block, heritage: Heritage) -> list[Candidate]:
        sentences = read_prose(block, heritage, self._lexicon)
        self.sentences += sentences
        return [sentence for sentence in sentences if not sentence.verdict.is_noise]

    def _takes_whole_rule(self, block: Block, below: list[Block], heritage: Heritage) -> bool:
        """Take a rule that ends in a colon as one with the list or the sample below it."""
        text = plain(block.text)
        if not below or below[0].shape not in (Shape.ITEM, Shape.MACHINE) or not text.endswith((":", "：")):
            return False
        if self._place.speaker == ASSISTANT or read_label(text) or self._topic(text, 9) in ("pinned", *INVERTING):
            return False
        found = [said for said in read_prose(block, heritage, self._lexicon) if not said.verdict.is_noise]
        rule = found[-1] if found else None
        if (
            not rule
            or rule.kind is not Kind.PINNED
            or (rule.verdict.rule == "topic" and not rule.has("instructs", "binds"))
        ):
            return False
        if any(is_crossed(plain(item.text)) for item in below if item.shape is Shape.ITEM):
            # A crossed item goes against the rule's own words, so each item must stand alone.
            return False
        if whole := completed(rule.text, below):
            rule.text = whole
        elif below[0].shape is Shape.ITEM:
            return False
        else:
            # Without its sample it binds to nothing.
            rule.verdict = NOTHING
        self.sentences += found
        self.candidates += found
        return True

    def _heading(self, heading: Block) -> Heritage:
        while self._headings[-1][0] >= heading.depth:
            self._headings.pop()
        title, parent, top = plain(heading.text), self._section, self._headings[0][1]
        if topic := self._topic(title) or state_of(title, self._lexicon):
            heritage = parent.under(topic, tidy(title))
        else:
            # Under "Decisions", a sub-heading usually names one decision, and the lines below it explain that.
            ends_topic = parent.place.topic in ("people", "plain", "reference", "decision", "hedged")
            heritage = top if ends_topic else parent.beyond(tidy(title))
            self._read_title(replace(heading, text=without_numbering(title)[:300]), parent)
        heritage = (
            qualified(heritage, title, self._lexicon)
            if self._place.in_rule_file
            else heritage.warned_by(tidy(title), self._lexicon)
        )
        self._headings.append((heading.depth, heritage))
        if self._place.speaker != ASSISTANT:
            self._summary = None
        return heritage

    def _read_title(self, heading: Block, parent: Heritage) -> None:
        """Minutes and decision logs may state the decision in a heading, and only explain it below."""
        clauses = [clause for sentence in read_sentences(heading.text, self._lexicon) for clause in sentence]
        chooses = parent.place.topic == "decision" and any(clause.has("choice", "habit", "ban") for clause in clauses)
        is_open = any("undecided" in clause for clause in clauses)
        for title in self._prose(heading, Heritage(replace(parent.place, direct=True) if chooses else self._place)):
            title.signs.add("title")
            is_stated = chooses or title.has("decided")
            if title.kind is Kind.DECISION and is_stated and not is_open and not title.has("size<3"):
                self.candidates.append(title)

    def _paragraph(
        self, block: Block, heritage: Heritage, after_title: bool, following: Block | None
    ) -> tuple[Heritage, Candidate | None, bool]:
        """Returns the heritage and the host for what follows, and whether the paragraph was only a title."""
        text, section = plain(block.text), self._section
        label = read_label(text) if section.takes_labels else None
        if label and not label.text:
            return replace(section, label=label.kind), None, True
        introduces = following is not None and following.shape not in (Shape.PARAGRAPH, Shape.HEADING)
        is_bold = following is not None and block.text.endswith("**")
        is_title = text.endswith((":", "：")) or is_bold or (introduces and tidy(text) == text)
        topic = self._topic(text, 5) if is_title and not label else ""
        # "Attendees: Ana, Bo" has its own list, and is no title for the next.
        is_roll_call = topic == "people" and bool(split_lead(text)[0])
        if topic and not is_roll_call:
            if self._place.in_conversation:
                self._prose(block, section)
            return section.under(topic, tidy(text)).warned_by(tidy(text), self._lexicon), None, True
        if is_roll_call:
            return section, None, False
        # Lines without list marks, straight under a lead-in, are its items.
        if is_title or not (after_title or heritage.label or heritage.place.topic == "people"):
            heritage = section
        heritage = replace(heritage, place=replace(heritage.place, direct=after_title and not is_title))
        found = self._prose(block, heritage)
        if self._is_unmarked_title(block, text, following) and len(found) == 1 and found[0].verdict.is_weak:
            found[0].verdict = NOTHING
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
        goes_on = (is_unbroken and heritage.label) or (heritage.place.topic == "people" and not found)
        return heritage if goes_on else section, host if following and following.shape is Shape.MACHINE else None, False

    def _is_unmarked_title(self, block: Block, text: str, following: Block | None) -> bool:
        """Such as "Design review" at the top of minutes, which reads like an order."""
        is_first = not self._place.speaker and not self.candidates and block.line <= 2
        names_a_meeting = any(fold(text).endswith(word) for word in lists("dates")["meeting"])
        return is_first and following is not None and names_a_meeting

    def _lead_in(self, text: str, host: Candidate | None) -> tuple[Heritage, Candidate | None]:
        """The heritage that a sentence gives the list below it, and the host of that list."""
        section, sentences = self._section, read_sentences(text, self._lexicon)
        if not sentences:
            return section, host
        clause = sentences[-1][-1]
        words = text[clause.start : clause.end]
        core = host.span.core if host and host.span else None
        kind = host.kind if host and core in sentences[-1] else None
        topic = self._topic(words)
        if not topic and "announces" in clause and self._place.in_rule_file and speaks_against(words, self._lexicon):
            topic = "forbidden"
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
        elif kind is Kind.PINNED and host and self._place.speaker != ASSISTANT:
            # Too long for one entry, so each item takes the rule's words.
            self.candidates.pop()
            return replace(section.under("pinned", words), prefix=host.text), None
        elif kind and kind is not Kind.DONE:
            # The lead-in is the statement, and its items only spell it out.
            return replace(section, place=replace(section.place, topic="")), host
        heritage = section.under(topic, words) if topic else section.beyond(words)
        if self._place.in_rule_file and not topic:
            return qualified(heritage, text[sentences[-1][0].start :], self._lexicon), None
        return heritage.warned_by(words, self._lexicon), host

    def _list(self, items: list[Block], heritage: Heritage, host: Candidate | None) -> None:
        if not heritage.place.topic and not heritage.label:
            follows_a_report = self._place.speaker == ASSISTANT and bool(self._summary)
            heritage = replace(heritage, place=place_by_majority(items, heritage, follows_a_report, self._lexicon))
        if heritage.place.topic == "reference" or (
            heritage.place.topic != "forbidden" and defines_terms(items, self._lexicon)
        ):
            heritage = replace(heritage, place=replace(heritage.place, among_definitions=True))
        for item in items:
            if item.shape is not Shape.MACHINE:
                self._item(item, heritage, host)
            elif host:
                # "We chose this layout:" is incomplete without the one line that follows it.
                lines = list(filter(None, map(one_line, item.parts)))
                completes = host.kind is Kind.DECISION and host.has("leads_in") and len(lines) == 1
                host.details += lines if completes else worth_keeping(item.parts)

    def _item(self, block: Block, heritage: Heritage, host: Candidate | None) -> None:
        text = plain(block.text)
        if host and host.kind and (pair := field_line(text, host.kind)):
            host.fields.setdefault(*pair)
            return
        listed = replace(heritage, place=replace(heritage.place, listed=True))
        if block.children and not (host and host.kind) and self._takes_whole_rule(block, block.children, listed):
            return
        if block.children and (inner := heritage_of_group(text, heritage, self._lexicon)):
            self._list(block.children, inner, None)
            return
        if host and host.is_labelled and block.depth > 0 and not read_label(read_mark(text)[2]):
            host.details += [_as_step(text)] if text else []
        else:
            own = self._place_item(block, listed, host)
            if own and own is not host and self._takes_sub_rules(own, block):
                return
            host = own
        inner = replace(heritage, label=None)
        if host and host.kind:
            inner = Heritage(replace(heritage.place, topic="detail"), owner=heritage.owner)
        self._list(block.children, inner, host)

    def _takes_sub_rules(self, rule: Candidate, block: Block) -> bool:
        """In a rule file, the items under a rule are its terms and exceptions. Its samples only illustrate it."""
        if not self._place.in_rule_file or rule.kind is not Kind.PINNED or rule.is_labelled:
            return False
        whole = completed(rule.text, [child for child in block.children if child.shape is not Shape.MACHINE])
        rule.text = whole or rule.text
        return bool(whole)

    def _place_item(self, block: Block, heritage: Heritage, host: Candidate | None) -> Candidate | None:
        """Make it a detail of its host, or a candidate of its own. Returns the host of its sub-items."""
        found = self._prose(block, heritage)
        if host and all(self._is_detail(said, host, block) for said in found):
            words = read_mark(plain(block.text))[2]
            if words and heritage.place.topic != "people":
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


def _as_step(text: str) -> str:
    """A line under a labelled one, with its checkbox if it has one."""
    mark, is_box, words = read_mark(text)
    if not is_box:
        return tidy(text, exact=True)
    return ("[x] " if mark is Kind.DONE else "[ ] ") + tidy(words, exact=True)
