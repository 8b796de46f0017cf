"""The agents' hooks. Whatever happens they exit 0, and print JSON or nothing."""

import json
import sys

from recorder.agents.cursor import nothing_new


def answer(event: str) -> None:
    reply: dict[str, object] | None
    try:
        raw = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        payload = json.loads(raw) if raw.strip() else {}
        if not isinstance(payload, dict):
            raise ValueError("the hook's input is not a JSON object")
        if event == "stop" and nothing_new(payload):
            return
        from recorder.agents import session

        reply = session.stop(payload) if event == "stop" else session.start(payload)
    except Exception as error:
        from recorder.language.secrets import mask

        reply = {"systemMessage": mask(f"recorder: {error}")}
    if reply:
        print(json.dumps(reply))
