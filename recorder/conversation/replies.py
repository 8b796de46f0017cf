"""What one turn settles about the turn before it: a request completed, a proposal agreed to."""

import re
from dataclasses import replace

from recorder.language import fold, worded
from recorder.language.lexicon import Lexicon
from recorder.language.terms import terms_of
from recorder.model import ASSISTANT, OPEN, USER, Kind, Statement, Turn
from recorder.parser.clauses import Clause, read_sentences
from recorder.parser.wording import plain, tidy, without_hedge

_OPTION = worded(r"«option» ?(«option_name»)(?![a-z0-9])")


def settle(
    earlier: Turn, said: list[Statement], turn: Turn, replies: list[Statement], lexicon: Lexicon, number: int
) -> list[Statement]:
    """The replies, with `settles` set, and with what a bare "Done" or "Yes" stands for, under `number`."""
    opening = plain(turn.text.strip()[:300].split("\n")[0])
    clauses = [clause for sentence in read_sentences(opening, lexicon)[:2] for clause in sentence]
    if (earlier.speaker, turn.speaker) == (USER, ASSISTANT):
        return _completed([one for one in said if one.kind in OPEN], turn, replies, clauses, number)
    agreed = clauses and "agrees" in clauses[0] and not any("objects" in clause for clause in clauses)
    if (earlier.speaker, turn.speaker) != (ASSISTANT, USER) or not clauses:
        return replies
    if (option := _OPTION.search(fold(opening))) and (agreed or "decided" in clauses[0]):
        chosen = _option(earlier.text, option[1])
        others = [reply for reply in replies if not _OPTION.search(fold(reply.text))]
        return (
            [Statement(Kind.DECISION, chosen, turn.line, (option[0],), date=turn.date, number=number), *others]
            if chosen
            else replies
        )
    proposals = [one for one in said if one.kind is Kind.NEEDS_CONFIRMATION]
    if not agreed or len(proposals) != 1:
        return replies
    kind = Kind(proposals[0].fields.get("kind", "todo").lower())
    text = without_hedge(proposals[0].text, lexicon, kind)
    return [
        Statement(kind, text, turn.line, ("agreed",), date=turn.date, number=number, settles=proposals[0]),
        *replies,
    ]


def _completed(
    requests: list[Statement], turn: Turn, replies: list[Statement], clauses: list[Clause], number: int
) -> list[Statement]:
    reports = [reply for reply in replies if reply.kind is Kind.DONE]
    if not reports and len(requests) == 1 and clauses and "bare_done" in clauses[0]:
        text = requests[0].text
        return [
            Statement(Kind.DONE, text, turn.line, ("done",), date=turn.date, number=number, settles=requests[0]),
            *replies,
        ]
    settled: dict[int, Statement] = {}
    for request in requests[:20]:
        wanted = terms_of(request.text)
        overlaps = [
            (wanted.overlap(terms_of(report.text)), report) for report in reports[:50] if report.number not in settled
        ]
        share, report = max(overlaps, key=lambda pair: pair[0], default=(0, None))
        said_done = len(requests) == 1 and bool(clauses) and "bare_done" in clauses[0]
        if report and (share >= (0.3 if len(requests) == 1 else 0.5) or (said_done and share >= 0)):
            settled[report.number] = request
    return [replace(reply, settles=settled[reply.number]) if reply.number in settled else reply for reply in replies]


def _option(text: str, letter: str) -> str:
    """The line that describes the option with this letter."""
    for line in map(plain, text.split("\n")):
        bare = line.lstrip("-*# ")
        match = _OPTION.match(fold(bare)) or re.match(r"([a-d1-4])[.):]", fold(bare))
        if match and match[1] == letter:
            return tidy(bare[match.end() :].lstrip(" :：.)-–—"))[:1000]
    return ""
