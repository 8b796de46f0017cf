"""`recorder install`."""

from recorder.agents import install as agents
from recorder.agents.past_sessions import sessions_of
from recorder.cli.options import File, Target, Wired, open_store
from recorder.cli.terminal import show
from recorder.git import install as git
from recorder.language.messages import tr
from recorder.operations.team import install_team
from recorder.storage.repository import Git


def run(target: Wired = None, file: File = None) -> None:
    """Wire recorder into git and the coding agents that you use, or into the one that you name."""
    store = open_store(file)
    location = store.location
    in_use = agents.agents_in_use(location.root)
    found = [Target.GIT, *in_use] if location.git_root else in_use
    targets = [target] if target else found
    for name in targets:
        if name == Target.GIT:
            lines = git.install(location)
        elif name == Target.TEAM:
            lines = install_team(store)
        else:
            lines = agents.install(location, name, store.language)
        show("\n  ".join([tr("Installed for {}:", name), *lines]))
    if Target.GIT in targets and not location.settings.pending and Git(location.root).line("remote"):
        show(tr("This repository has a remote. For pull requests that never conflict, run `recorder install team`."))
    if target:
        return
    if not location.git_root:
        show(tr("This is no git repository, so git was left out."))
    if not in_use:
        show(
            tr(
                "Found no coding agent. Name yours: `recorder install claude`, codex, gemini, cursor, "
                "copilot, opencode, or agents for any other."
            )
        )
    if count := len(sessions_of(location.root)):
        reader = next((name for name in in_use if name in ("claude", "codex")), "")
        command = f"recorder import --agent {reader}" if reader else "recorder import"
        show(tr("Past sessions of this project: {}. Next: `{}` reads them.", count, command))
    else:
        show(tr("Past sessions of this project: 0. Next: start your agent, and work as usual."))
