"""What an agent is told at the start of a session."""

import os

from recorder.agents.guides import guide, launcher_in
from recorder.language.secrets import safe
from recorder.model import Kind
from recorder.operations.store import Store
from recorder.recall.recap import DEFAULT_BUDGET, recap

# Beyond 10,000, Claude Code passes on only the start, and Codex cuts out the middle.
_MOST_BYTES = 9800


def opening_context(store: Store) -> tuple[str, list[str]]:
    """The text, and what the user should be told."""
    record, location = store.read(), store.location
    launcher, language = launcher_in(location.git_root or location.progress.parent), record.progress.language
    has_doubts = any(one.kind is Kind.NEEDS_CONFIRMATION and not one.is_question for one in record.progress.entries)
    how = "\n".join(guide(language, name, launcher) for name in ("opening", *["doubts"] * has_doubts))
    if "GEMINI_PROJECT_DIR" in os.environ or os.name == "nt":
        # Gemini CLI asks before any redirection, whatever its allow rules say, and PowerShell has no here-documents.
        how = how.replace("- <<'EOF'\n", "--text '").replace("\nEOF", "'")
    budget = DEFAULT_BUDGET
    while True:
        summary = recap(record, budget, room_for_rules=_MOST_BYTES - len(how.encode()) - 400)
        text = safe(f"{how}\n\n{summary.text}")
        if len(text.encode()) <= _MOST_BYTES or not budget:
            return text, list(summary.warnings)
        budget = budget * 9 // 10
