"""The agents' hooks. Whatever happens they exit 0, and print JSON or nothing."""

import json
import os
import sys
import zlib

STATE_NAME = "capture"


def answer(event: str) -> None:
    reply: dict[str, object] | None
    try:
        raw = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        payload = json.loads(raw) if raw.strip() else {}
        if not isinstance(payload, dict):
            raise ValueError("the hook's input is not a JSON object")
        if event == "stop" and _nothing_new(payload):
            return
        from recorder.hooks import session

        reply = session.stop(payload) if event == "stop" else session.start(payload)
    except Exception as error:
        from recorder.text.secrets import mask

        reply = {"systemMessage": mask(f"recorder: {error}")}
    if reply:
        print(json.dumps(reply))


def position_of(payload: dict[str, object]) -> str:
    """Changes whenever there may be something new to read."""
    path = str(payload.get("transcript_path") or "")
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    last = str(payload.get("last_assistant_message") or "").encode(errors="replace")
    return f"{path}:{size}:{zlib.crc32(last)}"


def _nothing_new(payload: dict[str, object]) -> bool:
    """Answered without importing the rest of recorder."""
    folder = os.path.abspath(str(payload.get("cwd") or "."))
    while not os.path.isfile(path := os.path.join(folder, ".recorder", f"{STATE_NAME}.json")):
        if folder == (folder := os.path.dirname(folder)):
            return False
    try:
        with open(path, "rb") as file:
            return any(one["position"] == position_of(payload) for one in json.load(file).values())
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        return False
