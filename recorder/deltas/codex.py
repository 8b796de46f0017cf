"""Codex's rollouts. Each message is stored twice; only the `response_item` is read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from recorder.deltas.records import Json, Records, inner, json_object, listed, spoken_at, texts_in, turn
from recorder.deltas.tools import event, of_call
from recorder.model import ASSISTANT, USER, Event, Turn
from recorder.text.regex import regex

# For versions that do not say what each block is. Codex names its own tags with underscores.
_INJECTED = regex(r"\s*(?:# AGENTS\.md instructions|<(?:skill>|[a-z]+(?:_[a-z]+)+[ >]))")
_CANNED = "Generate a file named AGENTS.md"
_REQUEST = "## My request for Codex:"
_PLAN = regex(r"<proposed_plan>.*?(?:</proposed_plan>|\Z)", re.DOTALL)


def read_codex(records: Records) -> Iterator[Turn]:
    session: Json = {}
    calls: dict[str, Json] = {}
    # The last reply waits, because a compaction may show that it was only a summary.
    waiting: list[Turn] = []
    for line, record in records:
        kind, payload = record.get("type"), inner(record, "payload")
        session = session or (payload if kind == "session_meta" else {})
        if "subagent" in inner(session, "source"):
            return
        if kind == "compacted":
            waiting = [
                reply for reply in waiting if not reply.text or reply.text.strip() not in str(payload.get("message"))
            ]
        elif kind in ("response_item", "event_msg") and (found := list(_turns(record, line, session, calls))):
            yield from waiting
            origin, time = str(session.get("id") or ""), record.get("timestamp")
            waiting = [spoken_at(replace(spoken, origin=origin), time) for spoken in found]
    yield from waiting


def _turns(record: Json, line: int, session: Json, calls: dict[str, Json]) -> Iterator[Turn]:
    payload = inner(record, "payload")
    kind, role = payload.get("type"), payload.get("role")
    if kind == "message" and role == ASSISTANT:
        # A plan that is only proposed reports nothing.
        yield from turn((_PLAN.sub("", text) for text in texts_in(payload.get("content"))), ASSISTANT, line)
    elif kind == "message" and role == USER and (typed := _typed(payload)):
        is_canned = session.get("source") == "exec" or typed[0].lstrip().startswith(_CANNED)
        yield from [Turn("", USER, line, on_one_line=True)] if is_canned else turn(typed, USER, line)
    elif kind == "function_call":
        calls[str(payload.get("call_id"))] = payload
    elif kind == "function_call_output" and (call := calls.pop(str(payload.get("call_id")), None)):
        yield from _outcome(call, "\n".join(texts_in(payload.get("output"))), line)
    elif kind == "item_completed" and str(inner(payload, "item").get("id")) not in calls:
        yield from _of_item(inner(payload, "item"), line)


def _of_item(item: Json, line: int) -> Iterator[Turn]:
    """Newer models call their tools from a script, so that only the finished items show what ran."""
    if item.get("type") == "CommandExecution" and item.get("exit_code") == 0:
        yield from of_call("", item.get("command"), item.get("aggregated_output"), line)
    elif item.get("type") == "McpToolCall" and item.get("status") == "completed":
        yield from of_call(f"{item.get('server')}_{item.get('tool')}", "", "", line)


def _typed(payload: Json) -> list[str]:
    blocks = listed(payload.get("content")) or [payload.get("content")]
    kinds = listed(inner(payload, "internal_chat_message_metadata_passthrough").get("content_item_kinds"))
    if len(kinds) == len(blocks):
        texts = texts_in([block for block, kind in zip(blocks, kinds, strict=True) if kind == "user.text"])
    else:
        texts = [text for text in texts_in(blocks) if not _INJECTED.match(text)]
    return [text.rpartition(_REQUEST)[2] for text in texts]


def _object(text: object) -> Json:
    return json_object(str(text).encode(errors="replace")) or {}


def _outcome(call: Json, output: str, line: int) -> Iterator[Turn]:
    name, arguments = call.get("name"), _object(call.get("arguments"))
    if not re.search(r"(?i)exit(?:ed with)? code:? [1-9]", output[:300]):
        yield from of_call(
            f"{call.get('namespace', '')}{name}", arguments.get("cmd", arguments.get("command")), output, line
        )
    if name != "request_user_input":
        return
    for question in listed(arguments.get("questions")):
        if isinstance(question, dict):
            answers = listed(inner(inner(_object(output), "answers"), str(question.get("id"))).get("answers"))
            words = "; ".join(str(answer).removeprefix("user_note: ") for answer in answers)
            yield event(Event.ANSWER, line, words, question.get("question", ""))
