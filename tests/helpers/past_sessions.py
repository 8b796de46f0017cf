"""Past sessions, where Claude Code keeps them."""

import json
import re
from pathlib import Path


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def claude_session(cwd, name, day, *texts):
    rows = [{"type": "summary", "summary": "A session", "leafUuid": "x"}]
    for number, text in enumerate(texts):
        role = ("user", "assistant")[number % 2]
        place = {"sessionId": name, "cwd": str(cwd), "timestamp": f"{day}T12:00:00Z"}
        rows.append({"type": role, "message": {"role": role, "content": text}, **place})
    return write_rows(Path.home() / ".claude/projects" / re.sub(r"\W|_", "-", str(cwd)) / f"{name}.jsonl", rows)
