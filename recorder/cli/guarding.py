"""The commands that guard the record and wire it in: check, install, uninstall and hook."""

import os
from enum import StrEnum
from typing import Annotated

from recorder.cli.listings import finding_data, show_findings
from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report
from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import show, show_json
from recorder.errors import RecorderError, UsageError
from recorder.language.messages import tr
from recorder.storage.result import as_data


class Target(StrEnum):
    GIT = "git"
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"
    AGENTS = "agents"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


Wired = Annotated[Target | None, Argument("What to wire recorder into.")]


def check(
    staged: Annotated[bool, Option("--staged", "Check what is staged, not the working copy.")] = False,
    against: Annotated[str | None, Option("--against", "Compare with this revision, not HEAD.", "REV")] = None,
    fix: Annotated[bool, Option("--fix", "Make the safe repairs.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Report broken promises, with file and line."""
    from recorder.git import checking

    if fix and staged:
        raise UsageError(tr("--fix: it repairs the working copy, so leave out --staged."))
    store = open_store(file)
    location = store.location
    findings = checking.check_record(location, staged, against)
    if file and not findings and not location.progress.exists():
        raise RecorderError(tr("There is no file {} to check. Check the path.", file))
    repairs = checking.fix(store, against, dry_run) if fix and findings else None
    if repairs and not as_json:
        report(repairs, location, dry_run, as_json=False)
    if repairs and not dry_run:
        findings = checking.check_record(location, staged, against)
    errors = sum(finding.is_error for finding in findings)
    if as_json:
        data = [finding_data(finding, location) for finding in findings]
        show_json({"ok": not errors, "findings": data, **(as_data(repairs) if repairs else {})})
    else:
        show_findings(findings, location)
        advice = tr(" `recorder check --fix` makes the safe repairs.") if errors and not fix else ""
        show(
            tr("Errors: {}. Warnings: {}.{}", errors, len(findings) - errors, advice)
            if findings
            else tr("No problems found.")
        )
    raise SystemExit(1 if errors else 0)


def install(target: Wired = None, file: File = None) -> None:
    """Wire recorder into git and the coding agents that you use, or into the one that you name."""
    from recorder.agents import install as agents
    from recorder.agents.sessions import sessions_of
    from recorder.git import install as git

    store = open_store(file)
    location = store.location
    in_use = agents.agents_in_use(location.root)
    found = [Target.GIT, *in_use] if location.git_root else in_use
    for name in [target] if target else found:
        lines = git.install(location) if name == Target.GIT else agents.install(location, name, store.language)
        show("\n  ".join([tr("Installed for {}:", name), *lines]))
    if target:
        return
    if not location.git_root:
        show(tr("This is no git repository, so git was left out."))
    if not in_use:
        show(
            tr("Found no coding agent. Name yours: `recorder install claude`, codex, gemini, or agents for any other.")
        )
    if count := len(sessions_of(location.root)):
        reader = next((name for name in in_use if name in ("claude", "codex")), "")
        command = f"recorder import --agent {reader}" if reader else "recorder import"
        show(tr("Past sessions of this project: {}. Next: `{}` reads them.", count, command))
    else:
        show(tr("Past sessions of this project: 0. Next: start your agent, and work as usual."))


def uninstall(target: Wired = None, file: File = None) -> None:
    """Take out exactly what install put in."""
    from recorder.agents import install as agents
    from recorder.git import install as git

    location = open_store(file).location
    reports = []
    for name in [target] if target else [known for known in Target if known is not Target.GIT or location.git_root]:
        if lines := git.uninstall(location) if name is Target.GIT else agents.uninstall(location, name):
            reports.append("\n  ".join([tr("Uninstalled for {}:", name), *lines]))
    show("\n".join(reports) or tr("Nothing was installed for {}.", target or "/".join(Target)))


def capture(switch: Annotated[Switch | None, Argument("Leave it out to see how it stands.")] = None) -> None:
    """Stop or resume recording from agents' sessions, in this clone only."""
    from recorder.storage.capture_gaps import is_capturing, switch_off, switch_on

    location = open_store(None).location
    if switch is Switch.OFF:
        switch_off(location)
    elif switch is Switch.ON:
        switch_on(location)
    if is_capturing(location):
        show(tr("Capture is on."))
    elif location.capture_switch.exists():
        show(tr("Capture is off, until `recorder capture on`."))
    else:
        show(tr("Capture is off, by the setting capture or by RECORDER_CAPTURE."))


def hook(
    event: Annotated[
        str, Argument("pre-commit, merge, session-start, subagent-start, prompt, file, stop or session-end.")
    ],
) -> None:
    """What git and agents call."""
    from recorder.cli.hooks import run

    raise SystemExit(run([event]))


def mcp(file: File = None) -> None:
    """Serve the record to an agent over MCP."""
    try:
        from recorder.agents.mcp_server import serve
    except ImportError as error:
        raise RecorderError(
            tr(
                "This needs the optional extra mcp. In recorder's checkout, run: pip install '.[mcp]' "
                "(which installs progress-recorder[mcp])"
            )
        ) from error
    serve(os.environ.get("CLAUDE_PROJECT_DIR") or ".", file)
