"""`hook tool`, before an agent edits a file or runs a command. Most calls are let through by what is loaded here."""

import os
from itertools import islice

from recorder.agents.check_cache import Checks, cached, home_of
from recorder.agents.tool_call import ToolCall
from recorder.checks.checker import Check, breaches_in
from recorder.checks.shell import Command, commands_in, message_files_of

_MOST_PATHS = 20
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
    checks = _checks_on(commands, tool.folder)
    breaches = breaches_in(checks, [], commands)
    homes = {change: home_of(os.path.dirname(change.path)) for change in changes}
    edits_the_record = False
    for home in dict.fromkeys(homes.values()):
        own, edits = checks_in(home), [change for change in changes if homes[change] == home]
        covered = own.from_root(edits)
        breaches += breaches_in(own.checks, covered, [])
        edits_the_record |= len(covered) < len(edits) and bool(own.own_files)
    is_watched = may_write(commands) and any(check.is_about_files for check in checks)
    claims_leave = checks and ("p-" in tool.command or message_files_of(commands))
    if not (breaches or edits_the_record or is_watched or claims_leave):
        return {}
    from recorder.agents import enforcement

    return enforcement.answer(payload, breaches, checks if is_watched else [])


def after_tool(payload: dict[str, object]) -> str:
    tool = ToolCall(payload)
    commands = commands_in(tool.command)
    checks = _checks_on(commands, tool.folder) if may_write(commands) else []
    if not any(check.is_about_files for check in checks):
        return ""
    from recorder.agents import enforcement

    return enforcement.after_command(payload, checks)


def may_write(commands: list[Command]) -> bool:
    def only_reads(command: Command) -> bool:
        is_git = command[0] == "git" and not _GIT_ONLY_READS.isdisjoint(command[1:2])
        return is_git or command[0] in _ONLY_READ or command in ([">", "/dev/null"], [">", "1"])

    return not all(map(only_reads, commands))


def _checks_on(commands: list[Command], folder: str) -> list[Check]:
    """Those of the folder, and of each package within it that a command enters or names."""
    paths = (word for words in commands for word in words[1:] if "/" in word or words[0] == "cd")
    homes = [home_of(folder)] if commands else []
    for path in islice(paths, _MOST_PATHS):
        home = home_of(os.path.abspath(os.path.join(folder, path)))
        if home.startswith(homes[0] + os.sep) and os.path.isdir(home):
            homes.append(home)
    return list({check.ref: check for home in dict.fromkeys(homes) for check in checks_in(home).checks}.values())


def checks_in(home: str) -> Checks:
    if known := cached(home):
        return known
    from recorder.agents import enforcement

    return enforcement.read_checks(home)
