"""A decision record (ADR) states one decision. The rest of it is the options that lost, and their arguments."""

import datetime
import re
from itertools import takewhile
from typing import NamedTuple

from recorder.kinds import Kind
from recorder.language import fold, lists, meanings, worded
from recorder.language.lexicon import Lexicon
from recorder.language.messages import tr
from recorder.model import LONGEST_TEXT, Statement, Turn
from recorder.parser.clauses import read_sentences
from recorder.parser.fields import LONGEST_VALUE, split_at
from recorder.parser.layout import Block, Shape, read_blocks
from recorder.parser.own_date import date_of_line, date_of_title
from recorder.parser.topics import without_numbering
from recorder.parser.whole_rules import completed
from recorder.parser.wording import plain, tidy
from recorder.text.cleaning import CHINESE, shorten
from recorder.text.markdown import HEADING, TABLE_RULE, opaque_spans
from recorder.text.regex import regex

_CONFIDENCE = 0.95
# Of the outcome, whole sentences are taken until they have this many characters.
_ENOUGH = 200
_NUMBER = worded(
    r"^\[?(?:«decision_record»[- _#]*)?\d{1,5}\]?(?:[.:：、]| [-—]?)\s*|^«decision_record»[:：]\s*", re.IGNORECASE
)
_NAMED_LINE = regex(r"[-*|> ]*([^:：|]{2,30}?)[* ]*(?:[:：|][* ]*(.*))")
_CHOSEN = worded(r"^«chosen_option» ?: ?")
_FOLDER = regex(r"(?i)(?:^|/)(?:adrs?|decisions|decision-records)(?:[-_][^/]*)?/")
_TITLE = worded(r"\[?«decision_record»(?![a-z])")
_LINK = regex(r"\[([^\[\]]*)\]\([^()]*\)")


class _Passage(NamedTuple):
    line: int
    text: str


def is_decision_record(turn: Turn) -> bool:
    return _parts_of(turn) is not None


def read_decision_record(turn: Turn, lexicon: Lexicon, today: datetime.date) -> tuple[list[Statement], str] | None:
    """Its decision, if it has one that was accepted, and why the rest is left out. None for any other text."""
    parts = _parts_of(turn)
    if parts is None:
        return None
    status = fold(plain(parts["status"].text)) if "status" in parts else ""
    if status and not _is_accepted(status):
        return [], tr("a decision record that is not accepted")
    outcome = _outcome_in(parts["outcome"], lexicon) if "outcome" in parts else _stated_by_title(parts, lexicon)
    if not outcome:
        return [], tr("a decision record that states no outcome")
    # The name of the chosen option may itself hold a "because".
    option = match[0][:-1] if (match := re.match(r'"[^"]*"', outcome)) else ""
    rest, reason = split_at(outcome[len(option) :], "because", LONGEST_TEXT)
    outcome = option + rest
    if not reason and "reason" in parts:
        reason = _outcome_in(parts["reason"], lexicon)
    title = tidy(_NUMBER.sub("", plain(parts["title"].text))) if "title" in parts else ""
    text = outcome.strip('"“”') if outcome.count('"') + outcome.count("“") * 2 == 2 and outcome[0] in '"“' else outcome
    if title and fold(title) not in fold(text):
        text = title + ("：" if CHINESE.search(title) else ": ") + text
    fields = {"context": turn.path, "reason": shorten(reason, 2 * LONGEST_VALUE)}
    dates = (date_of_line(line, today) for line in turn.text.split("\n")[:40])
    stated = " ".join(parts[name].text for name in ("date", "status") if name in parts)
    date = turn.date or next(filter(None, dates), None) or date_of_title(stated, today)
    given = {name: value for name, value in fields.items() if value}
    decision = Statement(
        Kind.DECISION,
        text,
        parts.get("outcome", parts.get("title", _Passage(turn.line, ""))).line,
        ("decision record",),
        given,
        date=date,
        confidence=_CONFIDENCE,
    )
    return [decision], tr("the rest of a decision record")


def _parts_of(turn: Turn) -> dict[str, _Passage] | None:
    """Its title and its sections, by the names of [decision_records]. A section may also be one line, "Status: …"."""
    if turn.is_rule_file or turn.origin:
        return None
    lines = turn.text.split("\n")
    code = {index for start, end in opaque_spans(lines).items() for index in range(start, end + 1)}
    starts: list[tuple[int, str, str]] = []
    for index, line in enumerate(lines[:2000]):
        if index not in code and (start := _start_of_part(line, lines[index + 1 : index + 2])):
            starts.append((index, *start))
    names = [name for _, name, _ in starts]
    title = next((words for _, name, words in starts[:6] if name == "heading"), "")
    is_named_so = bool(_TITLE.match(fold(title)) or _FOLDER.search(turn.path))
    if not _has_the_form(names, is_named_so) or not (title or is_named_so):
        return None
    parts = {"title": _Passage(turn.line + starts[names.index("heading")][0], title)} if title else {}
    for (index, name, words), (end, _, _) in zip(starts, [*starts[1:], (len(lines), "", "")], strict=True):
        is_one_line = words and name in ("status", "date")
        if is_one_line and any(map(TABLE_RULE.match, lines[index + 1 : index + 2])) and index + 2 < len(lines):
            # It heads a column, so its value is in the first row.
            words = lines[index + 2] if _part_named(words.partition("|")[0]) else words
        body = words if is_one_line else "\n".join([words, *lines[index + 1 : end]])
        if name not in parts or not parts[name].text.strip():
            blank = len(body) - len(body.lstrip("\n"))
            parts[name] = _Passage(turn.line + index + blank, body.lstrip("\n"))
    return parts


def _has_the_form(names: list[str], is_named_so: bool) -> bool:
    """Minutes, and a log of many decisions, have some of the same headings."""
    is_a_log = (
        names.count("outcome") > 2 or names.count("status") > 2 or min(map(names.count, ("outcome", "context"))) > 1
    )
    if is_a_log or "minutes" in names:
        return False
    arguments = {"context", "options", "consequences"} & set(names)
    if "outcome" in names:
        return is_named_so or "status" in names or len(arguments) > 1
    return "status" in names and (is_named_so or {"options", "consequences"} <= arguments)


def _stated_by_title(parts: dict[str, _Passage], lexicon: Lexicon) -> str:
    """Where no section gives the outcome, the title may. "Choice of a database" only names the subject."""
    title = tidy(_NUMBER.sub("", plain(parts["title"].text))) if "title" in parts else ""
    clauses = [clause for sentence in read_sentences(title, lexicon) for clause in sentence]
    states_it = any(clause.has("choice", "instructs", "negated", "finite") for clause in clauses) or len(clauses) > 1
    return title if states_it else ""


def _start_of_part(line: str, below: list[str]) -> tuple[str, str] | None:
    """The part's name, and any words after it. A heading of no known name ends the part before it."""
    heading = HEADING.match(line)
    text = plain(heading[2] if heading else line[:2000])
    named = _NAMED_LINE.fullmatch(text)
    if named and (name := _part_named(named[1])) and (heading or not line.startswith((" ", "\t"))):
        return name, named[2].strip("| ")
    if name := _part_named(text):
        return name, ""
    is_underlined = bool(text and below and re.fullmatch(r"={3,}\s*", below[0]))
    return ("heading", text) if heading or is_underlined or _TITLE.match(fold(text)) else None


def _part_named(title: str) -> str:
    bare = re.split(r"[(/]", fold(without_numbering(title[:60])))[0]
    return meanings("decision_records").get(re.sub(r"^[\W\d_]+|[\W_]+$", "", bare), "")


def _is_accepted(status: str) -> bool:
    """ "Accepted. Supersedes 3" is; "Accepted. Superseded by 9" is not."""
    words = lists("decision_states")
    return any(word in status for word in words["accepted"]) and not any(word in status for word in words["other"])


def _outcome_in(part: _Passage, lexicon: Lexicon) -> str:
    """Its first sentences, with the list that they lead into."""
    # Here a line break within a paragraph is only wrapping.
    text = re.sub(r"(?<=[^\n:：|`])\n(?=[^\W\d]|[\[(\"`](?!``))", " ", _LINK.sub(r"\1", part.text))
    blocks = [block for block in read_blocks(text, 1) if block.shape is not Shape.ROW]
    if not blocks or blocks[0].shape is Shape.MACHINE:
        return ""
    if blocks[0].shape is Shape.ITEM:
        return completed("", _list_at(blocks)).lstrip(":： ") or tidy(plain(blocks[0].text))
    text = plain(blocks[0].text)
    text = text[chosen.end() :] if (chosen := _CHOSEN.match(fold(text))) else text
    ends = [sentence[-1].end for sentence in read_sentences(text, lexicon)]
    end = next((end for end in ends[:-1] if end >= _ENOUGH), len(text))
    leads_on = text.endswith((":", "：")) or fold(text).endswith(tuple(lists("words")["because"]))
    if end == len(text) and leads_on:
        text = completed(tidy(text), _list_at(blocks[1:])) or text
        end = len(text)
    return "" if re.match(r'"?[{\[<]', text) else tidy(text[:end])


def _list_at(blocks: list[Block]) -> list[Block]:
    return list(takewhile(lambda block: block.shape is Shape.ITEM, blocks))
