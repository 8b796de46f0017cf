"""The JSON transcripts of Claude Code, Codex and Gemini CLI, and OpenAI-style message lists."""

from collections.abc import Iterable, Iterator

from recorder.deltas.records import Json, inner, speech, texts_in, turn
from recorder.model import ASSISTANT, USER, Turn

Records = Iterable[tuple[int, Json]]

_CLAUDE_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_CLAUDE_NOTICES = ("[Request interrupted by user", "Stop hook feedback:")
_CODEX_INJECTED = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<hook_prompt",
    "<goal_context>",
    "<recommended_plugins>",
)
_GEMINI_INJECTED = ("/", "?", "<session_context>", "<hook_context>")
_ROLES = {"user": USER, "assistant": ASSISTANT, "gemini": ASSISTANT, "model": ASSISTANT}


def _spoken(content: object, injected: tuple[str, ...]) -> list[str]:
    return [text for text in texts_in(content) if not text.lstrip().startswith(injected)]


def read_claude(records: Records) -> Iterator[Turn]:
    for line, record in records:
        message, attachment = inner(record, "message"), inner(record, "attachment")
        if any(map(record.get, _CLAUDE_FLAGS)) or message.get("model") == "<synthetic>":
            continue
        if attachment.get("type") == "queued_command":
            speaker, content = USER, attachment.get("prompt")
        elif record.get("type") in (USER, ASSISTANT):
            speaker, content = record["type"], message.get("content")
        else:
            continue
        yield from turn(map(speech, _spoken(content, _CLAUDE_NOTICES)), speaker, line, record.get("timestamp"))


def read_codex(records: Records) -> Iterator[Turn]:
    """Codex stores each message twice; only the `response_item` is read."""
    for line, record in records:
        payload = inner(record, "payload")
        if record.get("type") == "session_meta" and "subagent" in inner(payload, "source"):
            return
        is_message = record.get("type") == "response_item" and payload.get("type") == "message"
        if is_message and payload.get("role") in (USER, ASSISTANT):
            texts = _spoken(payload.get("content"), _CODEX_INJECTED)
            yield from turn(texts, payload["role"], line, record.get("timestamp"))


def read_gemini(records: Records) -> Iterator[Turn]:
    """The file is a log to replay: later records replace and remove earlier messages."""
    messages: dict[str, list[Turn]] = {}
    for line, record in records:
        if record.get("kind") == "subagent":
            return
        if str(record.get("$rewindTo")) in messages:
            ids = list(messages)
            messages = {name: messages[name] for name in ids[: ids.index(str(record["$rewindTo"]))]}
        listed = inner(record, "$set").get("messages", record.get("messages"))
        if isinstance(listed, list):
            messages = {}
        for message in listed if isinstance(listed, list) else [record]:
            if isinstance(message, dict) and "id" in message:
                speaker = _ROLES.get(str(message.get("type")))
                texts = _spoken(message.get("content"), _GEMINI_INJECTED if speaker == USER else ())
                messages[str(message["id"])] = (
                    [*turn(texts, speaker, line, message.get("timestamp"))] if speaker else []
                )
    yield from (one for turns in messages.values() for one in turns)


def read_messages(records: Records) -> Iterator[Turn]:
    """`{"role", "content"}`, or `{"role", "parts"}` as Gemini shares them."""
    for line, record in records:
        listed = record.get("messages")
        for message in listed if isinstance(listed, list) else [record]:
            if isinstance(message, dict) and (speaker := _ROLES.get(str(message.get("role")))):
                yield from turn(map(speech, texts_in(message.get("content", message.get("parts")))), speaker, line)
