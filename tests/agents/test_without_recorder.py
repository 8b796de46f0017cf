"""What is committed serves a teammate or a cloud agent that has no recorder."""

import json
import os
import shutil
import sys

import pytest
from helpers.folder import Folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
HOOKS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/recorder.json",
}


@pytest.fixture
def bare_path(tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    return {"PATH": str(tmp_path / "bin")}


def commands_in(folder, agent):
    for event, groups in json.loads(folder.read(HOOKS[agent]))["hooks"].items():
        for group in groups:
            yield from ((event.lower(), hook["command"]) for hook in group.get("hooks", [group]))


@pytest.mark.parametrize("agent", HOOKS)
def test_hooks_work_here_and_point_to_the_files_elsewhere(repo, bare_path, agent):
    repo.project.add("pinned", "Never log emails")
    repo.run("install", agent, env=bare_path)
    repo.commit()
    repo.git("grep", "-qF", sys.prefix, status=1)
    repo.git("clone", "-q", ".", "../teammate")
    teammate = Folder(repo.path.parent / "teammate")
    for event, command in commands_in(repo, agent):
        done = teammate.call(["sh", "-c", command], stdin="{}", env=bare_path)
        assert done.stderr == ""
        if event == "sessionstart":
            assert "read progress.md and every file in progress.d/" in json.dumps(json.loads(done.stdout))
            assert "Never log emails" in repo.call(["sh", "-c", command], stdin="{}", env=bare_path).stdout
        else:
            assert done.stdout == ""


def test_the_block_in_agents_md_says_how_to_leave_lines(repo):
    repo.run("install", "agents")
    assert "create one new file in progress.d/" in repo.read("AGENTS.md")
