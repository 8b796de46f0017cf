"""Which lines of a turn gave nothing. This looks only at the words, so no way of losing a line can escape it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from recorder.deltas.speech import line_in
from recorder.language.keywords import keywords
from recorder.language.lexicon import Lexicon
from recorder.language.messages import tr
from recorder.model import LeftOut, Statement, Turn
from recorder.parser.clauses import read_sentences
from recorder.parser.labels import read_label
from recorder.parser.machine import is_machine
from recorder.text.cleaning import one_line, shorten
from recorder.text.markdown import HEADING, TABLE_RULE, opaque_spans

_LONGEST_QUOTE = 300
# A detail or a wrapped line belongs to one of the last few statements, and a lead-in to the next.
_STATEMENTS_ABOVE = 8
_MOSTLY = 0.7
_SENTENCE_END = r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])"
_MARKS = r"^\W*(?:\d{1,3}[.)、]|\[[ xX]\])?"


class Accounts:
    def __init__(self, statements: list[Statement], reasons: list[LeftOut], lexicon: Lexicon) -> None:
        """`reasons` are what is known of why some words were left out."""
        self._statements = sorted(statements, key=lambda statement: statement.line)
        self._starts = [statement.line for statement in self._statements]
        self._words = [_words_of(statement) for statement in self._statements]
        self._labelled = {statement.line for statement in statements if statement.is_exact}
        self._reasons: dict[int, list[LeftOut]] = {}
        for reason in reasons:
            self._reasons.setdefault(reason.line, []).append(reason)
        self._lexicon = lexicon

    def left_out_of(self, turn: Turn, usual_reason: str) -> Iterator[LeftOut]:
        lines = turn.text.split("\n")
        code = {index for start, end in opaque_spans(lines).items() for index in range(start, end + 1)}
        for index, line in enumerate(lines):
            number, label = line_in(turn, index), read_label(line.strip())
            is_stored_whole = number in self._labelled and not turn.origin
            if is_stored_whole or not re.search(r"\w", line) or TABLE_RULE.match(line) or (label and not label.text):
                continue
            sentences = [part for part in re.split(_SENTENCE_END, line) if part.strip()]
            missing = [sentence for sentence in sentences if not self._is_stored(sentence, number)]
            if len(missing) == len(sentences):
                missing = [line]
            else:
                missing = [sentence for sentence in missing if not self._is_courtesy(sentence)]
            for words in missing:
                why = self._known_reason(words, number) or _reason_by_shape(line, index in code) or usual_reason
                yield LeftOut(number, shorten(one_line(words), _LONGEST_QUOTE), why)

    def _is_stored(self, sentence: str, line: int) -> bool:
        said = set(keywords(re.sub(_MARKS, "", sentence)))
        after = bisect_right(self._starts, line)
        first = min(max(0, after - _STATEMENTS_ABOVE), bisect_right(self._starts, line - 1))
        if first < after and self._starts[after - 1] == line:
            # "We need to add CSV export" is stored as "Add CSV export".
            own = (self._statements[at] for at in range(first, after) if self._starts[at] == line)
            if any(_share(set(keywords(statement.text)), said) >= _MOSTLY for statement in own):
                return True
        if self._known_reason(sentence, line):
            return False
        return any(_share(said, words) >= _MOSTLY for words in self._words[first : after + 1])

    def _is_courtesy(self, words: str) -> bool:
        clauses = (clause for sentence in read_sentences(words[:200], self._lexicon) for clause in sentence)
        return all(clause.has("pleasantry", "agrees") for clause in clauses)

    def _known_reason(self, words: str, line: int) -> str:
        said = set(keywords(words))
        for reason in self._reasons.get(line, ()):
            if _share(set(keywords(reason.text)), said) >= _MOSTLY:
                return reason.why
        return ""


def _words_of(statement: Statement) -> set[str]:
    fields = (f"{name} {value}" for name, value in statement.fields.items())
    return set(keywords(" ".join([statement.text, *statement.details, *fields, *statement.cues])))


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0


def _reason_by_shape(line: str, is_fenced: bool) -> str:
    if is_fenced or is_machine(line):
        return tr("code or output")
    return tr("a heading") if HEADING.match(line) else ""
