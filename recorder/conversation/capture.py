"""What is worth keeping from a conversation that nobody asked to record. Junk is what kills such a memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from recorder.language.lexicon import lexicon
from recorder.language.terms import term_of, terms_of, weight
from recorder.model import ASSISTANT, PROTECTED, USER, Kind, Statement, Turn

_LONGEST = 500
_MOST_WAITING = 10
# In words. At greater length, users say what they tried on the way to a complaint.
_LONGEST_USER_REPORT = 10
_MOST_OF_A_KIND = {Kind.TODO: 3, Kind.NEEDS_CONFIRMATION: 1, Kind.RISK: 2}
# The cues of work that is put down for later, as opposed to an order that the agent carries out now.
_PLANNED = ("label", "topic", "commitment", "must")
_REPORTS = ("@verb", "@past", "@finished")
_NAMES_NO_WORK = ("@vague", "@adverb", "@filler", "@be", "@have", "@we")


def worth_capturing(sorted_turns: Iterable[tuple[Turn, list[Statement]]]) -> Iterator[Statement]:
    sides = [
        (speaker, [statement for _, statements in run for statement in statements])
        for speaker, run in groupby(sorted_turns, lambda pair: pair[0].speaker)
    ]
    for (speaker, statements), (_, replies) in zip(sides, [*sides[1:], (None, [])], strict=False):
        kept = [one for one in statements if one.rule == "label" or _is_solid(one, speaker)]
        if speaker == USER:
            kept = [one for one in kept if not _was_carried_out(one, replies)]
        yield from _limited(_as_one_report(kept) if speaker == ASSISTANT else kept)


def _is_solid(statement: Statement, speaker: str | None) -> bool:
    kind = statement.kind
    if kind is Kind.NOTE:
        return False
    if statement.settles or statement.task is not None or statement.part_of is not None:
        return True
    if kind is Kind.DONE and not statement.details and _is_vague(statement):
        return False
    size = weight(terms_of(statement.text).words)
    if kind is Kind.DONE and speaker == USER and size > _LONGEST_USER_REPORT:
        return False
    if len(statement.text) > _LONGEST or size < (1 if kind in PROTECTED else 2):
        return False
    if speaker == ASSISTANT:
        return kind in (Kind.DONE, Kind.RISK, Kind.ASSUMPTION) or (kind is Kind.TODO and statement.rule == "topic")
    return kind not in (Kind.TODO, Kind.NEEDS_CONFIRMATION) or not _is_errand(statement)


def _is_vague(report: Statement) -> bool:
    """ "The changes have been applied" and 问题已解决 mean nothing a week later."""
    tokens = lexicon().tokens(report.text)
    telling = [token for token in tokens if term_of(token) and token.tags.isdisjoint(_NAMES_NO_WORK)]
    # One verb only reports. A second names the work, as in "fixed the export".
    return len(telling) <= 1 and all(not token.tags.isdisjoint(_REPORTS) for token in telling)


def _is_errand(statement: Statement) -> bool:
    """ "Run the tests" and 帮我看看 are over when the reply comes."""
    tokens = lexicon().tokens(statement.text)
    verb = next((token for token in tokens if not token.tags.isdisjoint(("@verb", "@errand"))), None)
    return statement.rule not in _PLANNED and (not verb or "@errand" in verb.tags)


def _was_carried_out(request: Statement, replies: list[Statement]) -> bool:
    """An order that is answered by a report leaves only the report, even where their words differ."""
    if request.kind is not Kind.TODO or request.rule in _PLANNED or "due" in request.fields:
        return False
    reports = [reply for reply in replies if reply.kind is Kind.DONE]
    # One that a reply names stays, so that the merger closes it together with any older task.
    return (
        bool(reports)
        and request.rule != "need"
        and all(not report.settles or report.settles.number != request.number for report in reports)
    )


def _as_one_report(statements: list[Statement]) -> list[Statement]:
    """Whatever else one reply reports becomes a step of its first report."""
    reports = [one for one in statements if one.kind is Kind.DONE and one.rule != "label"]
    main = next((one for one in reports if one.settles), reports[0] if reports else None)
    if not main:
        return statements
    steps = [replace(one, part_of=main.number) for one in reports if one is not main and not one.settles]
    others = [
        one for one in statements if one is not main and (one.settles or not any(one is report for report in reports))
    ]
    return [replace(main, part_of=None), *steps, *(replace(one, part_of=None) for one in others)]


def _limited(statements: list[Statement]) -> Iterator[Statement]:
    counts = dict.fromkeys(Kind, 0)
    for statement in statements:
        counts[statement.kind] += statement.rule != "label"
        if statement.rule == "label" or counts[statement.kind] <= _MOST_OF_A_KIND.get(statement.kind, len(statements)):
            yield statement


def within_room(statements: Iterable[Statement], waiting: int) -> Iterator[Statement]:
    """No new doubts while enough are waiting."""
    for statement in statements:
        waiting += statement.kind is Kind.NEEDS_CONFIRMATION
        if statement.kind is not Kind.NEEDS_CONFIRMATION or waiting <= _MOST_WAITING:
            yield statement
