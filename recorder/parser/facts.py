"""Short, self-contained facts that speakers give about themselves. The patterns are in the language files."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from recorder.kinds import PROTECTED, Kind
from recorder.language import fold, items, language_of, table
from recorder.language.lexicon import Token, lexicon
from recorder.language.patterns import patterns
from recorder.language.terms import term_of
from recorder.model import ASSISTANT, USER, Statement, Turn
from recorder.parser.clauses import Clause, read_sentences
from recorder.parser.layout import Block, Shape, read_parts
from recorder.parser.wording import capitalised, plain, tidy

LONGEST_FACT = 200


class _Found(NamedTuple):
    language: str
    # Its name under [facts].
    name: str
    value: list[Token]


def is_heard(turn: Turn, strategy: str) -> bool:
    """Text with no named speaker is the user's."""
    return strategy in ("summary", turn.speaker or USER)


def find_facts(sorted_turns: Iterable[tuple[Turn, list[Statement]]], strategy: str) -> list[str]:
    facts = []
    for turn, statements in sorted_turns:
        if not is_heard(turn, strategy):
            continue
        for blocks in read_parts(turn.text, 1):
            for fact in _facts_in(blocks, turn.speaker):
                facts.append(_with_speaker(fact, turn) if strategy == "summary" else fact)
        if strategy == "summary":
            outcomes = (said for said in statements if said.kind in (*PROTECTED, Kind.DONE) and said.part_of is None)
            facts += [said.text for said in outcomes if said.text[2:].lower() not in " ".join(facts[-5:]).lower()]
    return [fact for fact in dict.fromkeys(facts) if len(fact) <= LONGEST_FACT]


def _with_speaker(fact: str, turn: Turn) -> str:
    """In a summary it must be clear whose fact it is."""
    language, who = language_of(fact), turn.name
    if not who and turn.speaker == ASSISTANT:
        who = table(language, "fact_wording")["assistant"]
    return f"{who}{table(language, 'file')['colon']}{fact}" if who else fact


def _facts_in(blocks: list[Block], speaker: str | None) -> Iterator[str]:
    for block in blocks:
        if block.shape in (Shape.PARAGRAPH, Shape.ITEM):
            text = plain(block.text)
            for sentence in read_sentences(text, lexicon()):
                yield from _in_sentence(text, sentence, speaker)
        yield from _facts_in(block.children, speaker)


def _in_sentence(text: str, sentence: list[Clause], speaker: str | None) -> Iterator[str]:
    """ "I like tea, coffee and juice" runs on. "I'm Mira and work in Oslo" says two things about one subject."""
    facts: list[_Found] = []
    subject: list[Token] = []
    may_run_on = False
    for clause in takewhile(lambda clause: "condition" not in clause, sentence):
        narrates = speaker == ASSISTANT and clause.has("narration", "agent_narration", "offer")
        if narrates or clause.mark == "?" or clause.has("question", "hedge"):
            subject, may_run_on = [], False
            continue
        for part in _parts(clause.tokens):
            found = _match(part)
            if not found and subject:
                found = _match([*subject, *(part[1:] if _is_and(part) else part)])
            if found:
                facts.append(found)
                subject, may_run_on = [token for token in part if "@myself" in token.tags][:1] or subject, True
            elif may_run_on and _only_lists_more(part):
                facts[-1].value.extend(part)
            else:
                subject, may_run_on = [], False
    return (_worded(text, *fact) for fact in facts)


def _only_lists_more(part: list[Token]) -> bool:
    if any(token.tags & {"@subject", "@we", "@finite"} for token in part):
        return False
    return len(part) <= 2 or any("@and" in token.tags for token in part)


def _is_and(part: list[Token]) -> bool:
    return bool(part) and "@and" in part[0].tags


def _parts(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if parts[-1] and not token.tags.isdisjoint(("@and", "@because")):
            parts.append([])
        parts[-1].append(token)
    return parts


def _match(tokens: list[Token]) -> _Found | None:
    if not tokens:
        return None
    known = patterns("facts", tokens)
    hits = known.find(tokens)
    name = next((name for name in known.names if name in hits), "nothing")
    if name == "nothing":
        return None
    value = tokens[hits[name].start :]
    names_something = any(term_of(token) and "@courtesy" not in token.tags for token in value)
    return _Found(known.language, name, value) if names_something else None


def _worded(text: str, language: str, name: str, value: list[Token]) -> str:
    """The fact in the third person."""
    grammar = {
        key: [rule.split(">") for rule in items(rules)] for key, rules in table(language, "fact_grammar").items()
    }
    pronouns = {rule[0]: rule[1] for rule in grammar["pronouns"]}
    words, position = "", value[0].start
    for token in value:
        words += text[position : token.start] + pronouns.get(token.text, text[token.start : token.end])
        position = token.end
    verb, _, rest = words.partition(" ")
    forms = (
        re.sub(f"{ending}$", new, verb, count=1) for ending, new in grammar["verbs"] if re.search(f"{ending}$", verb)
    )
    # Traditional characters that the speaker used stay Traditional.
    own_script = {
        ord(folded): own
        for folded, own in zip(fold(text), text, strict=True)
        if folded.isalpha() and not folded.isascii()
    }
    fact = (
        table(language, "fact_wording")[name]
        .translate(own_script)
        .format(tidy(words), verb=tidy(f"{next(forms, verb)} {rest}"))
    )
    # The speaker's space before a Latin word is kept.
    if language == "zh" and value[0].text.isascii() and text[value[0].start - 1] == " ":
        fact = fact.replace(tidy(words), " " + tidy(words), 1)
    return capitalised(" ".join(fact.split()))
