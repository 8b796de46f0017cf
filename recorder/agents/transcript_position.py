"""How far each transcript has been read. This imports next to nothing, so that an idle hook is quick."""

import json
import os

STATE_NAME = "capture"
# Set for an agent that we run ourselves, so that its hooks cannot call us back.
NESTED = "RECORDER_NESTED"


def position_of(payload: dict[str, object]) -> str:
    """Changes whenever there may be something new to read."""
    path = str(payload.get("transcript_path") or "")
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return f"{path}:{size}"


def nothing_new(payload: dict[str, object]) -> bool:
    folder = os.path.abspath(str(payload.get("cwd") or "."))
    while not os.path.isfile(path := os.path.join(folder, ".recorder", f"{STATE_NAME}.json")):
        if folder == (folder := os.path.dirname(folder)):
            return False
    try:
        with open(path, "rb") as file:
            return position_of(payload) in json.load(file)["positions"]
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        return False
