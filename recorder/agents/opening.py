"""What an agent is told when a session, or a subagent, starts."""

import os

from recorder.agents.call import Call
from recorder.agents.guides import SETTINGS, guide, installed_hooks, launcher
from recorder.agents.session_log import OWED, SessionLog
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.language.secrets import safe
from recorder.operations.reader import Reader
from recorder.operations.scopes import scopes_without_files
from recorder.recall import opening
from recorder.recall.index import Index
from recorder.recall.items import Item
from recorder.recall.lines import as_data, size_of
from recorder.recall.record import Record
from recorder.recall.suspects import plain_suspects_in
from recorder.storage import state

# Beyond 10,000, Claude Code passes on only the start, and Codex cuts out the middle.
MOST_BYTES = 9800
_USUAL_BYTES = 3500
_BYTES_OF_A_SUSPECT = 200


def session_opening(call: Call, log: SessionLog, room: int = MOST_BYTES) -> tuple[str, list[str]]:
    """The text, and what the user should be told."""
    record = Reader(call.location).read(despite_conflicts=True)
    how = _how_to_record(call, record.progress.language)
    rules = opening.rules_part(record, _waiting_scopes(call, record))
    notices = [
        as_data(line)[:300] for line in (record.conflict, *record.not_understood[:2], record.other_record) if line
    ]
    # The last line, which counts the rest, needs its room too.
    room -= size_of([how, *notices, *rules.lines]) + 300
    parts = [opening.Part([how, *notices], []), rules, *opening.work_parts(record, room - 500)]
    if call.is_capturing:
        # An opening that is large already asks about only one.
        size = sum(size_of(part.lines) for part in parts)
        count = min(3, max(1, (_USUAL_BYTES - size) // _BYTES_OF_A_SUSPECT))
        parts.append(opening.suspects_part(record, _next_suspects(call, record, count), MOST_BYTES - size - 300))
    text = _joined(call, record, log, parts)
    warnings = opening.warnings_about_rules(record) + opening.requests_for_the_owner(record.rules)
    if record.conflict:
        warnings.append(record.conflict)
    if not Index.of([]).finds_words:
        warnings.append(tr(headlines.NO_FULL_TEXT))
    return text, warnings


def _next_suspects(call: Call, record: Record, count: int) -> list[Item]:
    """Those that have not been named for longest. Of those never named, the newest, which an agent may still know."""
    refs = {suspect.ref for suspect in plain_suspects_in(record)}
    if not refs:
        return []
    named = [ref for ref in state.texts(state.recall(call.location.clone_state, "suspects"), "named") if ref in refs]
    suspects = sorted((item for item in record.live if item.ref in refs), key=lambda item: item.date, reverse=True)
    suspects.sort(key=lambda item: named.index(item.ref) if item.ref in named else -1)
    chosen = [item.ref for item in suspects[:count]]
    named = [ref for ref in named if ref not in chosen] + chosen
    state.remember(call.location.clone_state, "suspects", {"named": named})
    return suspects[:count]


def personal_opening(call: Call) -> str:
    """All that there is to say in a project without a record."""
    return safe("\n".join(opening.rules_part(Reader(call.location).read(despite_conflicts=True)).lines))


def subagent_opening(call: Call, log: SessionLog) -> str:
    record = Reader(call.location).read(despite_conflicts=True)
    how = opening.Part([guide(record.progress.language, "reading_only")], [])
    return _joined(call, record, log, [how, opening.rules_part(record, _waiting_scopes(call, record))])


def _joined(call: Call, record: Record, log: SessionLog, parts: list[opening.Part]) -> str:
    shown = [item.ref for part in parts for item in part.items]
    log.claim([*shown, *(OWED + rule.ref for part in parts for rule in part.owed)])
    held = [*record.live, *record.memory, *record.inherited(), *record.personal()]
    more = sum(not item.superseded for item in held) - len(shown) + record.archive.count
    texts = ["\n".join(part.lines) for part in parts if part.lines]
    texts.append(
        tr(
            "{count} more entries come when they bear on your work. To look: `{recorder} search WORDS`, "
            "`{recorder} show REF`.",
            count=more,
            recorder=launcher(),
        )
    )
    return safe("\n\n".join(texts))


def _how_to_record(call: Call, language: str) -> str:
    if not call.is_capturing:
        return guide(language, "reading_only")
    how = guide(language, "opening", launcher())
    if call.agent == "gemini" or os.name == "nt":
        # Gemini CLI asks before any redirection, whatever its allow rules say, and PowerShell has no here-documents.
        return how.replace("- <<'EOF'\n", "--text '").replace("\nEOF", "'")
    return how


def _installed_events(call: Call) -> dict[str, set[str]]:
    """Our hooks in the project's settings, for this agent or, if it is not known, for each that has any."""
    caller = "claude" if call.agent == "copilot" else call.agent
    events = {}
    for agent, settings in SETTINGS.items():
        if caller in ("", agent) and (hooks := installed_hooks(call.location.root / settings)):
            events[agent] = hooks
    return events


def _waiting_scopes(call: Call, record: Record) -> set[str]:
    """Those whose rules can be counted on to come with a file."""
    if not _has_hook_before_edits(call):
        return set()
    scopes = {rule.fields["scope"] for rule in opening.rules_in_force(record) if "scope" in rule.fields}
    return scopes - scopes_without_files(scopes, call.location)


def _has_hook_before_edits(call: Call) -> bool:
    """Codex reads files through its shell, so its file hook fires only after a patch."""
    events = _installed_events(call)
    if not events:
        return call.agent != "codex"
    return any("file" in own and agent != "codex" for agent, own in events.items())
