"""One request to an OpenAI-compatible server, with retries, and a reply that is checked against its schema."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from recorder import __version__
from recorder.agents.llm.access import Model
from recorder.agents.llm.headless import AgentFailed, run_agent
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
_LARGEST_REPLY = 2_000_000
_RETRIES = 2
_LONGEST_WAIT = 120
_SMALLEST_CHUNK = 200


class ModelError(RecorderError):
    # The message without its advice, for an import that keeps what it has read.
    cause: str


class TooLong(ModelError):
    """The reply was cut off, or the request did not fit."""


class _RejectsOptions(ModelError):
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


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the text and the key to a place that the user did not name."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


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
    options = _FOR_REASONING if _RejectsOptions in refused else _USUAL
    return {"model": model.name, "messages": messages, "response_format": form, **options}


def _complete(model: Model, task: str, text: str, schema: Schema) -> object:
    try:
        raw = _post(model, _body_for(model, task, text, schema))
    except (_RejectsOptions, _RejectsSchema) as refusal_of_form:
        refused = _refusals.setdefault(model.name, set())
        if type(refusal_of_form) in refused:
            raise
        refused.add(type(refusal_of_form))
        return _complete(model, task, text, schema)
    try:
        choice = json.loads(raw)["choices"][0]
        if choice["finish_reason"] == "length":
            raise _failure(model, tr("its reply was cut off"), TooLong)
        if refusal := choice["message"].get("refusal") or (
            choice["finish_reason"] != "stop" and choice["finish_reason"]
        ):
            raise _failure(model, tr("it refused ({})", shorten(one_line(str(refusal)), 200)))
        return json.loads(choice["message"]["content"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _failure(model, tr("its reply is not the JSON that was asked for")) from error


def in_chunks(text: str, work: Callable[[str], list[_Item]]) -> Iterator[_Item]:
    """Do the work on pieces that fit, and halve any piece that turns out to be too long."""
    if tokens_in(text) <= CHUNK_TOKENS:
        try:
            yield from work(text) if text.strip() else ()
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


def _post(model: Model, body: Mapping[str, object]) -> bytes:
    base, mark, query = model.endpoint.partition("?")
    base = base.rstrip("/").removesuffix("/chat/completions")
    if base.count("/") == 2:
        base += "/v1"
    url = f"{base}/chat/completions{mark}{query}"
    headers = {"Content-Type": "application/json", "User-Agent": f"recorder/{__version__}"} | (
        {"Authorization": f"Bearer {model.api_key}"} if model.api_key else {}
    )
    opener = build_opener(_NoRedirects, ProxyHandler({} if model.is_local else None))
    attempt = 0
    while True:
        wait, seconds = 0.5 * 2**attempt, model.timeout
        try:
            with opener.open(Request(url, json.dumps(body).encode(), headers), timeout=seconds) as response:
                return _body(response, model)
        except HTTPError as error:
            with error:
                detail = one_line(error.read(2000).decode(errors="replace"))
            wait = _wait(error.headers, wait)
            may_pass = (error.code in (408, 409, 429) or error.code >= 500) and "insufficient_quota" not in detail
            if not may_pass or attempt == _RETRIES or wait > min(_LONGEST_WAIT, model.timeout * 2):
                kind = next((kind for sign, kind in _SIGNS.items() if sign in detail), ModelError)
                raise _failure(
                    model, tr("the server answered {} {}", error.code, shorten(detail, 200)).strip(), kind
                ) from error
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if attempt == _RETRIES or not isinstance(cause, ConnectionResetError | BrokenPipeError | IncompleteRead):
                late = isinstance(cause, TimeoutError)
                raise _failure(
                    model,
                    tr("no answer in {} seconds", format(seconds, ".3g"))
                    if late
                    else tr("cannot reach it ({})", cause),
                ) from error
        time.sleep(wait)
        attempt += 1


def _body(response: HTTPResponse, model: Model) -> bytes:
    raw = b""
    while len(raw) < _LARGEST_REPLY and (piece := response.read1(65_536)):
        raw += piece
    if response.length and len(raw) < _LARGEST_REPLY:
        raise IncompleteRead(raw)
    return raw


def _wait(headers: Message, default: float) -> float:
    after = headers.get("Retry-After", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        return max(0.0, float(after) if after[:1].isdigit() else parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return default
