"""The agents' hooks. Whatever happens they exit 0, and print JSON or nothing. Each imports only what it needs."""

import json
import os
import sys

from recorder.agents.cursor import NESTED, nothing_new
from recorder.language.messages import tr

Payload = dict[str, object]


def answer(event: str) -> None:
    try:
        raw = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        payload = json.loads(raw) if raw.strip() else {}
        if not isinstance(payload, dict):
            raise ValueError(tr("the hook's input is not a JSON object"))
        reply = {} if os.environ.get(NESTED) else {"session-start": start, "prompt": prompt}.get(event, stop)(payload)
    except Exception as error:
        reply = _notice([str(error)])
    if reply:
        print(json.dumps(reply))


def start(payload: Payload) -> Payload:
    from recorder.agents.opening import opening_context
    from recorder.agents.place import location_of
    from recorder.operations.store import Store

    text, warnings = opening_context(Store(location_of(payload)))
    return _context("SessionStart", text) | _notice(warnings)


def prompt(payload: Payload) -> Payload:
    from recorder.agents.place import is_capturing, location_of
    from recorder.conversation.reminding import may_bind
    from recorder.language import data, language_of
    from recorder.language.lexicon import lexicon

    text, settings = str(payload.get("prompt") or ""), location_of(payload).settings
    if not is_capturing(settings) or not may_bind(text, lexicon(settings.add_cues, settings.remove_cues)):
        return {}
    reminder = data(settings.language or language_of(text))["guide"]["reminder"]
    return _context(str(payload.get("hook_event_name") or "UserPromptSubmit"), reminder)


def stop(payload: Payload) -> Payload:
    if nothing_new(payload):
        return {}
    from recorder.agents.capture import capture
    from recorder.agents.place import location_of

    return _notice(capture(location_of(payload), payload))


def _context(event: str, text: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _notice(warnings: list[str]) -> Payload:
    if not warnings:
        return {}
    from recorder.language.secrets import safe

    return {"systemMessage": safe("recorder: " + "; ".join(warnings[:3]))}
