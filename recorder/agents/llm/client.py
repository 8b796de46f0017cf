"""One request to an OpenAI-compatible server, with retries, and a reply that is checked against its schema."""

import json
import time
from collections.abc import Callable, Iterator
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from recorder.agents.llm.access import Model
from recorder.errors import RecorderError
from recorder.language.secrets import MASK, mask
from recorder.recall.recap import tokens_in
from recorder.text.cleaning import one_line, shorten

Schema = dict[str, Any]
_Item = TypeVar("_Item")

# Ollama silently cuts prompts beyond its default context of 4,096 tokens, which the reply shares.
CHUNK_TOKENS = 1000
_REPLY_TOKENS = 2000
_LARGEST_REPLY = 2_000_000
_RETRIES = 2
_LONGEST_WAIT = 120
_SMALLEST_CHUNK = 200


class ModelError(RecorderError):
    pass


class _TooLong(ModelError):
    """The reply was cut off, or the request did not fit."""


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


def ask(model: Model, task: str, text: str, schema: Schema) -> dict[str, Any]:
    body = {
        "model": model.name,
        "temperature": 0,
        "max_tokens": _REPLY_TOKENS,
        "messages": [{"role": "system", "content": model.prompt(task)}, {"role": "user", "content": mask(text)}],
        "response_format": {"type": "json_schema", "json_schema": {"name": task, "strict": True, "schema": schema}},
    }
    raw = _post(model, json.dumps(body).encode())
    try:
        choice = json.loads(raw)["choices"][0]
        if choice["finish_reason"] == "length":
            raise _failure(model, "its reply was cut off", _TooLong)
        reply: dict[str, Any] = json.loads(choice["message"]["content"]) if choice["finish_reason"] == "stop" else {}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise _failure(model, "its reply is not the JSON that was asked for") from error
    if not _fits(reply, schema):
        raise _failure(model, "its reply does not fit the schema")
    return reply


def in_chunks(text: str, work: Callable[[str], list[_Item]]) -> Iterator[_Item]:
    """Do the work on pieces that fit, and halve any piece that turns out to be too long."""
    if tokens_in(text) <= CHUNK_TOKENS:
        try:
            yield from work(text) if text.strip() else ()
            return
        except _TooLong:
            if len(text) < _SMALLEST_CHUNK:
                raise
    middle = len(text) // 2
    breaks = (text.find(mark, middle // 2, middle * 3 // 2) for mark in ("\n\n", "\n", "。", ". ", " "))
    cut = next((at + 1 for at in breaks if at > 0), middle)
    yield from in_chunks(text[:cut], work)
    yield from in_chunks(text[cut:], work)


def _fits(value: object, schema: Schema) -> bool:
    if schema["type"] == "object":
        return isinstance(value, dict) and all(_fits(value.get(key), one) for key, one in schema["properties"].items())
    if schema["type"] == "array":
        return isinstance(value, list) and all(_fits(item, schema["items"]) for item in value)
    return isinstance(value, str) and value in schema.get("enum", [value])


def _failure(model: Model, cause: str, kind: type[ModelError] = ModelError) -> ModelError:
    cause = cause.replace(model.api_key, MASK) if model.api_key else cause
    return kind(f"The model {model.name} failed: {cause}. Nothing was written; retry, or use --model none.")


def _post(model: Model, body: bytes) -> bytes:
    url = model.endpoint.rstrip("/").removesuffix("/chat/completions")
    url += ("/v1" if url.count("/") == 2 else "") + "/chat/completions"
    headers = {
        "Content-Type": "application/json",
        **({"Authorization": f"Bearer {model.api_key}"} if model.api_key else {}),
    }
    is_local = url.split("/")[2].startswith(("localhost", "127.", "[::1]"))
    opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
    attempt = 0
    while True:
        try:
            with opener.open(Request(url, body, headers), timeout=model.timeout) as response:
                return bytes(response.read(_LARGEST_REPLY))
        except HTTPError as error:
            with error:
                detail = shorten(one_line(error.read(2000).decode(errors="replace")), 200)
            wait = _wait(error.headers, 0.5 * 2**attempt)
            may_pass = error.code in (408, 409, 429) or error.code >= 500
            if not may_pass or attempt == _RETRIES or wait > min(_LONGEST_WAIT, model.timeout * 2):
                kind = _TooLong if "exceed_context_size" in detail or "context_length" in detail else ModelError
                raise _failure(model, f"the server answered {error.code} {detail}".strip(), kind) from error
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            late = isinstance(cause, TimeoutError)
            raise _failure(
                model, f"no answer in {model.timeout:g} seconds" if late else f"cannot reach it ({cause})"
            ) from error
        time.sleep(wait)
        attempt += 1


def _wait(headers: Message, default: float) -> float:
    after = headers.get("Retry-After", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        return max(0.0, float(after) if after[:1].isdigit() else parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return default
