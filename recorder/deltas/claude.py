"""Claude Code's JSON Lines."""

from collections.abc import Iterator
from dataclasses import replace

from recorder.deltas.records import Json, Records, inner, parts_in, speech, spoken_at, texts_in, turn
from recorder.deltas.tools import event, of_call
from recorder.model import ASSISTANT, USER, Event, Turn
from recorder.text.regex import regex

_NOT_SPEECH = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_NOTICES = ("[Request interrupted by user", "Stop hook feedback:")
# For versions that do not say where a record came from.
_LOCAL = regex(
    r"<command-name>/(?:compact|export|clear|model|resume|rename|exit|add-dir)</|^\s*<(?:bash|local-command)-"
)
_FEEDBACK = "the user said:\n"


def read_claude(records: Records) -> Iterator[Turn]:
    calls: dict[str, Json] = {}
    for line, record in records:
        if any(map(record.get, _NOT_SPEECH)) or inner(record, "message").get("model") == "<synthetic>":
            continue
        for spoken in _turns(record, line, calls):
            named = replace(spoken, origin=str(record.get("sessionId") or ""))
            yield spoken_at(named, record.get("timestamp"))


def _turns(record: Json, line: int, calls: dict[str, Json]) -> Iterator[Turn]:
    kind, attachment = record.get("type"), inner(record, "attachment")
    content = inner(record, "message").get("content")
    if kind == ASSISTANT:
        calls |= {str(part.get("id")): part for part in parts_in(content, "tool_use")}
        yield from turn(map(speech, texts_in(content)), ASSISTANT, line)
    elif kind == "pr-link":
        yield event(Event.EVIDENCE, line, name=f"PR #{record.get('prNumber')}")
    elif attachment.get("type") == "queued_command":
        yield from _prompt(record | attachment, attachment.get("prompt"), line)
    elif kind == USER:
        for result in parts_in(content, "tool_result"):
            yield from _outcome(record, calls.pop(str(result.get("tool_use_id")), {}), result, line)
        yield from _prompt(record, content, line)


def _prompt(record: Json, content: object, line: int) -> Iterator[Turn]:
    texts = [text for text in texts_in(content) if not text.lstrip().startswith(_NOTICES)]
    # Ordinary prompts are "local" too.
    is_command = record.get("rowSource") == "local" and "origin" not in record and "<command-name>" in "".join(texts)
    if not texts or is_command or any(map(_LOCAL.search, texts)):
        return
    is_scripted = record.get("promptSource") == "sdk" or str(record.get("entrypoint")).startswith("sdk")
    if inner(record, "origin").get("kind", "script" if is_scripted else "human") == "human":
        yield from turn(map(speech, texts), USER, line)
    else:
        # Nobody spoke, but a new exchange begins.
        yield Turn("", USER, line, on_one_line=True)


def _outcome(record: Json, call: Json, result: Json, line: int) -> Iterator[Turn]:
    output, data = "\n".join(texts_in(result.get("content"))), inner(record, "toolUseResult")
    if result.get("is_error"):
        was_rejected = "toolDenialKind" in record or output.startswith("The user doesn't want")
        if was_rejected and (words := record.get("userFeedback") or output.partition(_FEEDBACK)[2]):
            yield event(Event.FEEDBACK, line, speech(str(words)))
        return
    yield from of_call(call.get("name"), inner(call, "input").get("command"), output, line)
    if call.get("name") in (None, "AskUserQuestion"):
        yield from (event(Event.ANSWER, line, answer, question) for question, answer in inner(data, "answers").items())
    git = inner(data, "gitOperation")
    if sha := inner(git, "commit").get("sha"):
        yield event(Event.EVIDENCE, line, name=f"commit {str(sha)[:7]}")
    if number := inner(git, "pr").get("number"):
        yield event(Event.EVIDENCE, line, name=f"PR #{number}")
