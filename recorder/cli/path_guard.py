"""Keeping an agent's unprompted calls within the project.

A cloned repository or a web page can steer an agent, and allow rules match only text, which says little of where a path
leads. So the paths are checked here. A call that leaves the project must start with --outside, which no allow rule
covers and which every agent is set up to ask the owner about.
"""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.storage.authorship import agent_asks_first
from recorder.storage.locate import git_root, locate


def kept_within_the_project(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def checked(**values: object) -> None:
        if what := _what_leaves(values):
            raise refusal_to_leave(what)
        command(**values)

    return checked


def refusal_to_leave(what: str) -> RecorderError:
    return RecorderError(
        tr(
            "{} reaches beyond this project's record, so it needs the owner's approval. If they want it, run the "
            "same command as `recorder --outside …`, and they will be asked.",
            what,
        )
    )


def require_that_the_owner_was_asked() -> None:
    if not agent_asks_first(locate(Path.cwd())):
        raise RecorderError(
            tr(
                "This agent cannot ask the owner about that. They can run it themselves or, for Codex, run "
                "`recorder install codex`."
            )
        )


def _what_leaves(values: Mapping[str, Any]) -> str:
    if values.get("endpoint"):
        return "--endpoint"
    project, file = locate(Path.cwd()), values.get("file")
    # RECORDER_FILE may put the record far from the folder that is worked in.
    here = project._replace(git_root=git_root(Path.cwd()), home=Path.cwd())

    def is_within(name: str) -> bool:
        return project.holds(Path(name)) or here.holds(Path(name))

    # The project's other files are not ours to write either: think of a Makefile.
    if file and not (is_within(file) and os.path.realpath(file).lower().endswith(".md")):
        return f"--file {file}"
    if link := (locate(Path.cwd(), file) if file else project).link_out_of(project):
        return str(link)
    names = [*(values.get("deltas") or ()), *(values.get("paths") or ()), values.get("prompt"), values.get("html")]
    for name in filter(None, names):
        is_pipe = name in ("-", "/dev/stdin") or Path(name).is_fifo()
        if not is_pipe and not is_within(name):
            return str(name)
    return ""
