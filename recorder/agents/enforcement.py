"""Refusing a call that would break a check, and telling the agent of a breach that its shell command made."""

import os
import re
import zlib
from pathlib import Path

from recorder.agents import check_cache
from recorder.agents.call import Call
from recorder.agents.dialects import refusal
from recorder.agents.session_log import ALLOWED_MARK, SessionLog
from recorder.agents.tool_call import ToolCall, text_of
from recorder.checks.checker import Breach, Check, FileChange, breaches_in
from recorder.checks.forbid import forbidden_in
from recorder.checks.shell import Command, commands_in, commits_among, message_files_of
from recorder.kinds import Kind
from recorder.language.messages import speak, tr
from recorder.language.secrets import safe
from recorder.operations.checks import allowances_in, changes_since, checks_of, described, own_files
from recorder.recall.lines import as_data
from recorder.storage import state
from recorder.storage.locate import Location, locate, personal_folder
from recorder.storage.repository import Git
from recorder.storage.settings_files import SETTINGS_FILES
from recorder.storage.user_language import language_of_record

_MOST_NAMED = 5
_SNAPSHOTS_KEPT = 50
# After these, a new HEAD holds somebody else's work. After the others, the working copy does.
_GIT_BRINGS_COMMITS = {"pull", "merge", "rebase", "checkout", "switch", "cherry-pick", "revert"}
_GIT_BRINGS_FILES = {"stash", "reset", "--squash", "--no-commit"}
_ASK_THE_OWNER = (
    "Do not reach the same end by another way. If the task needs this, stop and ask the owner. They can allow it for "
    "this session by writing, in a message to you: Allowed: {} why"
)


def read_checks(home: str) -> check_cache.Checks:
    """From the record, and keep them for the next call."""
    # They are slow to load, and are needed only after the record has changed.
    from recorder.operations.reader import Reader
    from recorder.recall.opening import rules_in_force

    location = locate(Path(home))
    if not location.has_record:
        return check_cache.Checks(home, [], [])
    location.refuse_links_out()
    outer = locate(location.root)
    paths = [location.progress, location.pending, outer.progress, outer.pending, personal_folder() / "progress.md"]
    sources = [*map(str, paths), *(os.path.join(home, name) for name in SETTINGS_FILES)]
    stamp = check_cache.stamps_of(sources)
    record = Reader(location).read(despite_conflicts=True)
    checks = checks_of(rules_in_force(record), location)
    known = check_cache.Checks(str(location.root), own_files(location), checks)
    kept = {**vars(known), "checks": list(map(vars, checks)), "home": home, "sources": sources, "stamp": stamp}
    state.remember(Path(home, ".recorder"), check_cache.NAME, kept)
    return known


def answer(payload: dict[str, object], breaches: list[Breach], watched: list[Check]) -> dict[str, object]:
    """`watched` are the checks that a shell command may break by what it writes."""
    call, tool = Call(payload), ToolCall(payload)
    speak(lambda: language_of_record(call.location.progress, call.location.settings))
    allowed = _allowed_in(call)
    if breaches := [breach for breach in breaches if breach.check.ref not in allowed]:
        return refusal(payload, _report(tr("recorder refused this call:"), breaches))
    commits = commits_among(commands_in(tool.command))
    claimed = [ref for ref in allowances_in(_possible_messages(tool, commits)) if ref not in allowed]
    if commits and claimed:
        reason = tr("recorder refused this commit: the owner has not allowed an exception to {}.", claimed[0])
        return refusal(payload, f"{reason} {tr(_ASK_THE_OWNER, claimed[0])}")
    for change in tool.changes:
        if _edits_a_pending_change(change):
            return refusal(
                payload, tr("recorder refused this edit: a pending change is never edited. Record a new one.")
            )
        if ended := _rules_ended_by(change):
            reason = tr(
                "recorder refused this edit: only the owner ends a rule. To ask them, record `Cancelled: {} why`.",
                ended[0],
            )
            return refusal(payload, reason)
    if watched and call.location.git_root:
        base = Git(call.location.root).commit("HEAD") or "--cached"
        before = _breaches_on_disk(call.location, watched, base)
        state.remember(call.location.clone_state, _snapshot_name(call), {"base": base, "breaches": list(before)})
        state.keep_newest(call.location.clone_state, "before-*.json", _SNAPSHOTS_KEPT)
    return {}


def _possible_messages(tool: ToolCall, commits: list[Command]) -> str:
    """A commit's message may also come from a here-document, or from a file that the same command writes."""
    texts = [tool.command.replace("\\n", "\n"), *(word for words in commits for word in words)]
    return "\n".join([*texts, *(text_of(os.path.join(tool.folder, name)) for name in message_files_of(commits))])


def after_command(payload: dict[str, object], checks: list[Check]) -> str:
    """What the agent's own command broke: the breaches that were not there when `hook tool` let it through."""
    call = Call(payload)
    before = state.recall(call.location.clone_state, _snapshot_name(call))
    to_git = {word for words in commands_in(ToolCall(payload).command) if words[0] == "git" for word in words}
    if "base" not in before or to_git & _GIT_BRINGS_FILES:
        return ""
    base = str(before["base"])
    if to_git & _GIT_BRINGS_COMMITS and to_git.isdisjoint(("-b", "-qb", "-c")):
        if Git(call.location.root).is_mid_operation():
            return ""
        base = "HEAD"
    speak(lambda: language_of_record(call.location.progress, call.location.settings))
    known, allowed = set(state.texts(before, "breaches")), _allowed_in(call)
    now = _breaches_on_disk(call.location, checks, base)
    new = [breach for key, breach in now.items() if key not in known and breach.check.ref not in allowed]
    # Some agents run a hook twice.
    state.remember(call.location.clone_state, _snapshot_name(call), {})
    if not new:
        return ""
    heading = tr(
        "recorder: it seems that your command broke a rule. If it made this change, take that back "
        "through the shell; if not, leave it:"
    )
    return _report(heading, new)


def _snapshot_name(call: Call) -> str:
    return f"before-{zlib.crc32(ascii((call.session, call.subagent, ToolCall(call.payload).command)).encode()):08x}"


def _breaches_on_disk(location: Location, checks: list[Check], base: str) -> dict[str, Breach]:
    """Each by a key that changes when a file that must not be edited is edited again."""
    changes = changes_since(location, checks, base)
    contents = {change.path: change.added + change.removed for change in changes}
    found = {}
    for breach in breaches_in(checks, changes, []):
        content = contents[breach.path] if breach.forbidden == "edit" else breach.line
        found[f"{zlib.crc32(ascii((breach.check.ref, breach.forbidden, breach.path, content)).encode()):08x}"] = breach
    return found


def _allowed_in(call: Call) -> set[str]:
    """The owner speaks to the main agent, and that holds for its subagents too."""
    marks = SessionLog(Call({"session_id": call.session, "cwd": call.payload.get("cwd")})).told
    return {mark.removeprefix(ALLOWED_MARK) for mark in marks if mark.startswith(ALLOWED_MARK)}


def _report(heading: str, breaches: list[Breach]) -> str:
    lines = [f"- {as_data(described(breach))}" for breach in breaches[:_MOST_NAMED]]
    return safe("\n".join([heading, *lines, tr(_ASK_THE_OWNER, breaches[0].check.ref)]))


def _edits_a_pending_change(change: FileChange) -> bool:
    """Labelled lines may be left in a new file."""
    from recorder.pending.files import is_written_by_recorder

    path = Path(change.path)
    if not path.is_file() or path.parent != locate(path.parent).pending:
        return False
    text = path.read_text("utf-8", "replace")
    return is_written_by_recorder(text) or change.removed.strip() not in change.added


def _rules_ended_by(change: FileChange) -> list[str]:
    """The REFs of the rules that an edit of the record would end, change or leave unchecked."""
    location = locate(Path(change.path).parent)
    if os.path.realpath(change.path) != os.path.realpath(location.progress) or change.is_new:
        return []
    old = location.progress.read_text("utf-8", "replace")
    if change.removed and change.removed in old:
        new = old.replace(change.removed, change.added, 1)
    else:
        # A patch, whose added lines cannot be placed. An Ended line may be meant for any rule.
        if re.search(r"(?m)^\s*- Ended[:：]", change.added):
            return ["REF"]
        gone = set(change.removed.splitlines())
        new = "\n".join(line for line in old.splitlines() if line not in gone)
    return sorted(ref for ref, *_ in _what_binds(old) - _what_binds(new))


def _what_binds(text: str) -> set[tuple[str, ...]]:
    from recorder.document.promises import Version

    binding: set[tuple[str, ...]] = set()
    for rule in Version(text, "").progress.entries:
        if rule.kind is Kind.PINNED and not rule.ending:
            binding.add((rule.ref, rule.text, rule.fields.get("scope", "")))
            binding.update((rule.ref, one) for one in forbidden_in(rule.forbids))
    return binding
