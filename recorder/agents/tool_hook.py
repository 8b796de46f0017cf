"""`hook tool`, before an agent edits a file or runs a command. Most calls are let through by what is loaded here."""

import os

from recorder.agents.check_cache import Checks, cached, home_of
from recorder.agents.dialects import ToolCall
from recorder.checks.checker import breaches_in
from recorder.checks.shell import Command, commands_in

_ONLY_READ = {
    "<",
    "cd",
    "ls",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "wc",
    "pwd",
    "echo",
    "which",
    "stat",
    "diff",
    "tree",
}
_GIT_ONLY_READS = {"status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse"}


def before_tool(payload: dict[str, object]) -> dict[str, object]:
    tool = ToolCall(payload)
    commands, changes = commands_in(tool.command), tool.changes
    known = checks_in(tool.folder)
    breaches = breaches_in(known.checks, [], commands)
    homes = {change: home_of(os.path.dirname(change.path)) for change in changes}
    edits_the_record = False
    for home in dict.fromkeys(homes.values()):
        own, edits = checks_in(home), [change for change in changes if homes[change] == home]
        breaches += breaches_in(own.checks, own.from_root(edits), [])
        edits_the_record |= len(own.from_root(edits)) < len(edits) and bool(own.own_files)
    is_watched = may_write(commands) and any(check.is_about_files for check in known.checks)
    claims_leave = known.checks and "p-" in tool.command
    if not (breaches or edits_the_record or is_watched or claims_leave):
        return {}
    from recorder.agents import enforcement

    return enforcement.answer(payload, breaches, known.checks if is_watched else [])


def after_tool(payload: dict[str, object]) -> str:
    tool = ToolCall(payload)
    checks = checks_in(tool.folder).checks if may_write(commands_in(tool.command)) else []
    if not any(check.is_about_files for check in checks):
        return ""
    from recorder.agents import enforcement

    return enforcement.after_command(payload, checks)


def may_write(commands: list[Command]) -> bool:
    def only_reads(command: Command) -> bool:
        is_git = command[0] == "git" and not _GIT_ONLY_READS.isdisjoint(command[1:2])
        return is_git or command[0] in _ONLY_READ or command in ([">", "/dev/null"], [">", "1"])

    return not all(map(only_reads, commands))


def checks_in(folder: str) -> Checks:
    if known := cached(home := home_of(folder)):
        return known
    from recorder.agents import enforcement

    return enforcement.read_checks(home)
