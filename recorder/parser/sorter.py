"""Walking the blocks of one turn: what headings, lead-ins and parent items pass on to the lines below them."""

import datetime
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from recorder.language.lexicon import Lexicon
from recorder.language.weights import band
from recorder.model import ASSISTANT, PROTECTED, USER, Kind, Statement, Turn
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import field_line
from recorder.parser.found import Found, finish
from recorder.parser.labels import is_labelled, read_label, read_mark
from recorder.parser.layout import Block, Shape, read_parts
from recorder.parser.machine import is_machine, worth_keeping
from recorder.parser.prose import read_prose
from recorder.parser.tables import read_row
from recorder.parser.topics import INVERTING, Scope, is_name, state_of, topic_for, without_numbering
from recorder.parser.verdict import TOPIC_KINDS, Place
from recorder.parser.wording import plain, tidy
from recorder.settings import Settings
from recorder.text.cleaning import one_line

_A_FEW_LINES = 200


def sort_turn(
    turn: Turn, lexicon: Lexicon, today: datetime.date, numbers: Iterator[int], settings: Settings
) -> list[Statement]:
    return [one for found in read_turn(turn, lexicon) for one in finish(found, turn, today, numbers, settings)]


def read_turn(turn: Turn, lexicon: Lexicon) -> Iterator[Found]:
    """A part at a time, so that memory does not grow with the text."""
    sorter = _Sorter(turn.speaker, lexicon)
    for blocks in read_parts(turn.text, turn.line):
        sorter.found = []
        sorter.read(blocks)
        kinds = Counter(one.kind for one in sorter.found)
        for one in (one for one in sorter.found if one.kind):
            one.features |= {"running text"} if len(turn.text) > _A_FEW_LINES else set()
            one.features |= {
                band("text", len(turn.text), 100, 400, 1200),
                band("share of notes", kinds[None] / len(sorter.found), 0.2, 0.5, 0.75),
                band("of its kind", kinds[one.kind], 2, 4, 8),
            }
        yield from sorter.found


class _Sorter:
    def __init__(self, speaker: str | None, lexicon: Lexicon) -> None:
        self.found: list[Found] = []
        self._speaker = speaker
        self._lexicon = lexicon
        self._headings: list[tuple[int, Scope]] = []
        # The sentence that reported finished work, whose steps may follow as a list.
        self._summary: Found | None = None

    def read(self, blocks: list[Block]) -> None:
        top = Scope(Place(self._speaker, document=any(block.shape is Shape.HEADING for block in blocks)))
        headings = self._headings = self._headings or [(0, top)]
        # A list or table takes `scope`. Its plain items, and any output, become details of `host`.
        scope, host, after_title = headings[-1][1], None, False
        runs = [list(run) for _, run in groupby(blocks, lambda block: block.shape is Shape.ITEM or block)]
        for run, following in zip(runs, [*runs[1:], None], strict=False):
            block = run[0]
            if block.shape is Shape.HEADING and not self._is_speech(block):
                while headings[-1][0] >= block.depth:
                    headings.pop()
                scope, host = self._under(plain(block.text), headings[-1][1], top), None
                if scope is top or scope.place.remote:
                    self.found += self._decision_in(block, headings[-1][1])
                headings.append((block.depth, scope))
                self._summary = self._summary if self._speaker == ASSISTANT else None
            elif block.shape is Shape.ROW:
                self.found += read_row(block, scope.place, self._lexicon)
            elif block.shape is Shape.MACHINE:
                self._item(block, scope, host)
            elif block.shape is Shape.ITEM:
                self._list(run, scope, host)
            else:
                section = headings[-1][1]
                # Lines without list marks, straight under a lead-in, are its items.
                unmarked = scope is not section and (after_title or scope.label or scope.place.topic == "people")
                place = replace((scope if unmarked else section).place, direct=after_title)
                inherited = replace(scope if unmarked else section, place=place)
                scope, host, after_title = self._paragraph(
                    block, section, inherited, following[0] if following else None
                )
                continue
            after_title = block.shape is Shape.HEADING

    def _is_speech(self, heading: Block) -> bool:
        """A labelled line in heading form, or a long user line as aider writes them."""
        label = read_label(heading.text)
        is_long = self._speaker == USER and heading.depth == 4 and len(heading.text) > 60
        return bool(label and label[2]) or (is_long and not is_machine(heading.text))

    def _topic(self, title: str, longest: float = 9) -> str:
        return topic_for(title, self._speaker, self._lexicon, longest)

    def _under(self, title: str, parent: Scope, top: Scope) -> Scope:
        if topic := self._topic(title) or state_of(title, self._lexicon):
            return parent.under(topic, tidy(title))
        # Under "Decisions", a sub-heading usually names one decision, and the lines below it explain that.
        return top if parent.place.topic in ("people", "plain", "decision", "hedged") else parent.beyond(tidy(title))

    def _decision_in(self, heading: Block, parent: Scope) -> list[Found]:
        """Minutes and decision logs may state the decision in a heading, and only explain it below."""
        title = without_numbering(plain(heading.text))
        clauses = next(iter(read_sentences(title[:300], self._lexicon)), [])
        if any("undecided" in one for one in clauses):
            return []
        chooses = parent.place.topic == "decision" and any(one.first("choice", "habit", "ban") for one in clauses)
        if sum(one.size for one in clauses) < 3 or not (chooses or any("decided" in one for one in clauses)):
            return []
        place = replace(parent.place, direct=True) if chooses else Place(self._speaker)
        bare = replace(heading, text=title)
        return [one for one in read_prose(bare, Scope(place), self._lexicon) if one.kind is Kind.DECISION]

    def _paragraph(
        self, block: Block, section: Scope, inherited: Scope, following: Block | None
    ) -> tuple[Scope, Found | None, bool]:
        """Record a paragraph. Returns the scope and host for what follows, and whether it was only a title."""
        text = plain(block.text)
        introduces = following is not None and following.shape not in (Shape.PARAGRAPH, Shape.HEADING)
        label = read_label(text)
        if label and not label[2]:
            return replace(section, label=label[0]), None, True
        is_title = text.endswith((":", "：")) or (introduces and tidy(text) == text)
        is_title = is_title or bool(following and block.text.endswith("**"))
        if is_title and not is_labelled(text) and (topic := self._topic(text, 5)):
            return section.under(topic, tidy(text)), None, True
        if is_title:
            inherited = replace(section, place=replace(section.place, direct=False))
        found = read_prose(block, inherited, self._lexicon)
        self.found += found
        reported = next((one for one in found if one.kind is Kind.DONE and not one.labelled), None)
        if self._speaker == ASSISTANT:
            self._summary = reported or self._summary
        else:
            self._summary = reported if is_title else None
        host = found[-1] if found and introduces else None
        if host and host.labelled and following and following.shape is Shape.ITEM and following.depth > block.depth:
            return section, host, False
        if introduces and is_title:
            return *self._lead_in(text, section, host), False
        # A bare label or "Attendees:" holds for the unbroken run of lines below it.
        goes_on = following and following.line == block.line + len(block.parts) and not label
        scope = (
            inherited if (goes_on and inherited.label) or (inherited.place.topic == "people" and not found) else section
        )
        return scope, host if following and following.shape is Shape.MACHINE else None, False

    def _lead_in(self, text: str, section: Scope, host: Found | None) -> tuple[Scope, Found | None]:
        sentences = read_sentences(text, self._lexicon)
        if not sentences:
            return section, host
        clause = sentences[-1][-1]
        words = text[clause.start : clause.end]
        kind = host.kind if host and host.core in sentences[-1] else None
        named = self._topic(words)
        own = next((name for name, value in TOPIC_KINDS.items() if value is kind), "")
        topic = named if named in INVERTING or not (own or clause.first("imperative", "condition")) else own
        says_nothing = topic in INVERTING or ("announces" in clause and clause.size <= 8)
        if host and says_nothing and host.core is clause and len(sentences[-1]) == 1:
            self.found.pop()
            self._summary = None if self._summary is host else self._summary
            host = None
        elif host and kind and kind is not Kind.DONE:
            # The lead-in is the statement, and its items only spell it out.
            return replace(section, place=replace(section.place, topic="")), host
        return section.under(topic, words) if topic else section.beyond(words), host

    def _list(self, items: list[Block], scope: Scope, host: Found | None) -> None:
        """Items agree with each other. Verbs may have no tense, so a list that is mostly finished work is a report."""
        if not scope.place.topic and not scope.label:
            place = replace(scope.place, listed=True, document=False)
            firsts = [read_prose(item, replace(scope, place=place), self._lexicon)[:1] for item in items[:12]]
            kinds = Counter(found[0].kind for found in firsts if found and not found[0].labelled)
            if (self._speaker == ASSISTANT and self._summary) or kinds[Kind.DONE] * 3 >= len(firsts) > 1:
                scope = replace(
                    scope, place=replace(place, topic="report", topic_cue="in a report", document=scope.place.document)
                )
            elif kinds[Kind.PINNED] * 2 > len(firsts) > 3:
                scope = replace(scope, place=replace(place, topic="pinned", topic_cue="among rules"))
            elif kinds[Kind.TODO] * 2 >= len(firsts) > 1:
                scope = replace(scope, place=place)
        for item in items:
            self._item(item, scope, host)

    def _item(self, block: Block, scope: Scope, host: Found | None) -> None:
        if block.shape is Shape.MACHINE:
            if host:
                # "Every hook must return:" is incomplete without the one line that follows it.
                lines = list(filter(None, map(one_line, block.parts)))
                completes = host.kind in PROTECTED and host.core and host.core.mark == ":" and len(lines) == 1
                host.details += lines if completes else worth_keeping(block.parts)
            return
        text = plain(block.text)
        if host and host.kind and (pair := field_line(text, host.kind)):
            host.fields.setdefault(*pair)
            return
        if block.children and (inner := self._group(text, scope)):
            for child in block.children:
                self._item(child, inner, None)
            return
        found = read_prose(block, replace(scope, place=replace(scope.place, listed=True)), self._lexicon)
        if host and all(self._is_detail(one, host, block) for one in found):
            mark, is_box, words = read_mark(text)
            box = ("[x] " if mark is Kind.DONE else "[ ] ") * (is_box and host.labelled)
            if text and scope.place.topic != "people":
                host.details.append(box + tidy(words))
        elif found:
            self.found += found
            host = found[0] if found[0].kind else found[-1]
            for one in found:
                one.summary = self._summary if one.kind is Kind.DONE and not one.labelled else None
        inner = replace(scope, label=None)
        if host and host.kind:
            inner = Scope(replace(scope.place, topic="detail"), owner=scope.owner)
        self._list(block.children, inner, host)

    def _is_detail(self, found: Found, host: Found, block: Block) -> bool:
        if found.labelled or (found.kind and not host.kind):
            return False
        nested = block.depth > 0 and host is not self._summary
        if nested and host.labelled:
            return True
        return not found.kind or (nested and (found.kind is host.kind or found.verdict.weak))

    def _group(self, text: str, scope: Scope) -> Scope | None:
        """The scope that an item gives its children, if it is only a title or a person's name."""
        if (label := read_label(text)) and not label[2]:
            return replace(scope, label=label[0])
        if is_labelled(text) or tidy(text) != tidy(text.replace("：", ":").split(":")[0]):
            return None
        if topic := self._topic(text, 4):
            return scope.under(topic, tidy(text))
        if self._speaker != ASSISTANT and is_name(tidy(text), self._lexicon):
            return replace(scope, owner=tidy(text))
        return None
