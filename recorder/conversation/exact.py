"""What the user says exactly in a conversation: a label, an answer in a dialog, or "remember that…"."""

from collections.abc import Iterator

from recorder.conversation.messages import read_message
from recorder.kinds import Kind
from recorder.language import fold, language_of, table
from recorder.language.lexicon import Lexicon
from recorder.model import USER, Statement, Turn
from recorder.parser.wording import capitalised, tidy
from recorder.text.cleaning import one_line


def answer_in(turn: Turn) -> Iterator[Statement]:
    question, answer = one_line(turn.name), tidy(one_line(turn.text))
    if not answer:
        return
    if question.endswith(("?", "？")):
        question += " "
    elif question:
        question += table(language_of(question), "file")["colon"]
    yield Statement(Kind.DECISION, question + answer, turn.line, ("dialog",), date=turn.date, is_exact=True)


def things_to_remember(turn: Turn, lexicon: Lexicon) -> Iterator[Statement]:
    """Each is a Note, unless it is plainly a rule."""
    for sentence in read_message([turn], USER, lexicon).sentences:
        if not sentence.span or not sentence.has("remembers") or sentence.has("asked"):
            continue
        tokens = sentence.span.tokens
        clause = next(clause for clause in sentence.span.clauses if "remembers" in clause)
        words = tokens[tokens.index(clause.matched("remembers")[-1]) + 1 :]
        cue = fold(sentence.text).find(clause.matched("remembers")[-1].text)
        if len(words) < 2 or cue < 0:
            continue
        text = capitalised(tidy(sentence.text[cue + len(clause.matched("remembers")[-1].text) :]))
        is_rule = sentence.kind is Kind.PINNED and sentence.has("must", "ban", "general")
        kind = Kind.PINNED if is_rule and not sentence.has("one_off") else Kind.NOTE
        yield Statement(kind, text, sentence.line, ("remember",), date=turn.date, is_exact=True)
