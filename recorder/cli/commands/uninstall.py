"""`recorder uninstall`."""

from recorder.agents import install as agents
from recorder.cli.options import File, Target, Wired, open_store
from recorder.cli.terminal import show
from recorder.git import install as git
from recorder.language.messages import tr


def run(target: Wired = None, file: File = None) -> None:
    """Take out exactly what install put in."""
    location = open_store(file).location
    reports = []
    possible = [known for known in Target if known is not Target.GIT or location.git_root]
    targets = [target] if target else possible
    for name in targets:
        if lines := git.uninstall(location) if name is Target.GIT else agents.uninstall(location, name):
            reports.append("\n  ".join([tr("Uninstalled for {}:", name), *lines]))
    show("\n".join(reports) or tr("Nothing was installed for {}.", target or "/".join(Target)))
