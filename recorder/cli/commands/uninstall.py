"""`recorder uninstall`."""

from recorder.agents import install as agents
from recorder.cli.options import File, Target, Wired, open_store
from recorder.cli.terminal import show
from recorder.git import install as git
from recorder.language.messages import tr
from recorder.operations.team import uninstall_team


def run(target: Wired = None, file: File = None) -> None:
    """Take out exactly what install put in."""
    store = open_store(file)
    location, reports = store.location, []
    # The team's setting is everyone's, so it goes only if it is named.
    usual = [known for known in Target if known is not Target.TEAM and (known is not Target.GIT or location.git_root)]
    targets = [target] if target else usual
    for name in targets:
        if name is Target.GIT:
            lines = git.uninstall(location)
        elif name is Target.TEAM:
            lines = uninstall_team(store)
        else:
            lines = agents.uninstall(location, name)
        if lines:
            reports.append("\n  ".join([tr("Uninstalled for {}:", name), *lines]))
    show("\n".join(reports) or tr("Nothing was installed for {}.", target or "/".join(Target)))
