"""One request to a model, and a reply that is checked against its schema."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from recorder.agents.llm.headless import AgentFailed, run_agent
from recorder.agents.llm.model_choice import Model
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.language.secrets import MASK, mask, safe_values
from recorder.recall.recap import tokens_in
from recorder.text.cleaning import one_line, shorten

Schema = dict[str, Any]
_Item = TypeVar("_Item")

# Ollama silently cuts prompts beyond its default context of 4,096 tokens, which the reply shares.
CHUNK_TOKENS = 1000
_USUAL = {"temperature": 0, "max_tokens": 2000}
# OpenAI's reasoning models reject both of those, and count their thinking. Ollama knows only the old name.
_FOR_REASONING = {"max_completion_tokens": 16_000}
# What each model has refused so far.
_refusals: dict[str, set[type[Exception]]] = {}
_ROOM_TO_THINK = {"temperature": 0, "max_tokens": 16_000}
_SMALLEST_CHUNK = 200


class ModelError(RecorderError):
    # The message without its advice, for an import that keeps what it has read.
    cause: str


class TooLong(ModelError):
    """The reply was cut off, or the request did not fit."""


class _RejectsOptions(ModelError):
    pass


class _NeedsRoomToThink(ModelError):
    pass


class _RejectsSchema(ModelError):
    pass


# In this order: vLLM's overflow may mention max_tokens too.
_SIGNS = {
    "maximum context length": TooLong,
    "exceed_context_size": TooLong,
    "context_length": TooLong,
    "response_format": _RejectsSchema,
    "json_schema": _RejectsSchema,
    "max_tokens": _RejectsOptions,
    "temperature": _RejectsOptions,
}


def record_of(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: Schema, most: int) -> Schema:
    """Without a bound, a small model may repeat one item until the time runs out."""
    return {"type": "array", "items": item, "maxItems": most}


def most_claims_in(text: str) -> int:
    return int(tokens_in(text) / 3) + 1


def ask(model: Model, task: str, request: str | dict[str, Any], schema: Schema) -> dict[str, Any]:
    # Masked as JSON, a secret could take its closing quote with it.
    text = mask(request) if isinstance(request, str) else json.dumps(safe_values(request), ensure_ascii=False)
    if model.is_agent:
        try:
            reply = run_agent(model.name, model.prompt(task), text, schema, model.timeout)
        except AgentFailed as error:
            raise _failure(model, str(error)) from error
    else:
        reply = _complete(model, task, text, schema)
    if not isinstance(reply, dict) or not _fits(reply, schema):
        raise _failure(model, tr("its reply does not fit the schema"))
    return reply


def _body_for(model: Model, task: str, text: str, schema: Schema) -> dict[str, object]:
    refused, prompt = _refusals.get(model.name, set()), model.prompt(task)
    form = {"type": "json_schema", "json_schema": {"name": task, "strict": True, "schema": schema}}
    if _RejectsSchema in refused:
        form, prompt = {"type": "json_object"}, f"{prompt}\nThe reply is json of this schema: {json.dumps(schema)}"
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
    options = _ROOM_TO_THINK if _NeedsRoomToThink in refused else _USUAL
    if _RejectsOptions in refused:
        options = _FOR_REASONING
    return {"model": model.name, "messages": messages, "response_format": form, **options}


def _complete(model: Model, task: str, text: str, schema: Schema) -> object:
    try:
        return _content_of(model, _post(model, _body_for(model, task, text, schema)))
    except (_RejectsOptions, _RejectsSchema, _NeedsRoomToThink) as refusal:
        refused = _refusals.setdefault(model.name, set())
        if type(refusal) in refused:
            raise
        refused.add(type(refusal))
        return _complete(model, task, text, schema)


def _content_of(model: Model, raw: bytes) -> object:
    try:
        choice = json.loads(raw)["choices"][0]
        ending, content = choice.get("finish_reason"), choice["message"].get("content") or ""
        if ending == "content_filter" or choice["message"].get("refusal"):
            reason = one_line(str(choice["message"].get("refusal") or ending))
            raise _failure(model, tr("it refused ({})", shorten(reason, 200)))
        # Some models think aloud first, and some put a fence round their answer.
        answer = re.sub(r"(?s)^.*</think>|<think>.*", "", content).strip()
        if ending == "length":
            raise _failure(model, tr("its reply was cut off"), TooLong if answer else _NeedsRoomToThink)
        return json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _failure(model, tr("its reply is not the JSON that was asked for")) from error


def in_chunks(text: str, work: Callable[[str], list[_Item]]) -> Iterator[_Item]:
    """Do the work on pieces that fit, and halve any piece that turns out to be too long."""
    if tokens_in(text) <= CHUNK_TOKENS:
        try:
            if text.strip():
                yield from work(text)
            return
        except TooLong:
            if len(text) < _SMALLEST_CHUNK:
                raise
    middle = len(text) // 2
    breaks = (text.find(mark, middle // 2, middle * 3 // 2) for mark in ("\n\n", "\n", "。", ". ", " "))
    cut = next((at + 1 for at in breaks if at > 0), middle)
    yield from in_chunks(text[:cut], work)
    yield from in_chunks(text[cut:], work)


def _fits(value: object, schema: Schema) -> bool:
    if schema["type"] == "object":
        return isinstance(value, dict) and all(
            _fits(value.get(key), part) for key, part in schema["properties"].items()
        )
    if schema["type"] == "array":
        return isinstance(value, list) and all(_fits(item, schema["items"]) for item in value)
    return isinstance(value, str) and value in schema.get("enum", [value])


def _failure(model: Model, cause: str, kind: type[ModelError] = ModelError) -> ModelError:
    cause = cause.replace(model.api_key, MASK) if model.api_key else cause
    error = kind(tr("The model {} failed: {}. Nothing was written; retry, or use --model none.", model.name, cause))
    error.cause = f"{model.name}: {cause}"
    return error


def _post(model: Model, body: object) -> bytes:
    from recorder.agents.llm import http

    try:
        status, raw = http.post(model, body)
    except http.Unreachable as error:
        raise _failure(model, str(error)) from error
    if status >= 300:
        detail = one_line(raw[:2000].decode(errors="replace"))
        kind = next((kind for sign, kind in _SIGNS.items() if sign in detail), ModelError)
        raise _failure(model, tr("the server answered {} {}", status, shorten(detail, 200)).strip(), kind)
    return raw
