"""Running recorder on a real terminal."""

import os
import select
import subprocess
from contextlib import suppress

import pytest

from helpers.folder import RECORDER


def on_terminal(folder, *arguments, keys=b"", env=None):
    """The exit status and what an 80-column terminal receives."""
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "COLUMNS": "80", "TERM": "xterm", "NO_COLOR": "", **(env or {})}
    run = subprocess.Popen(
        [*RECORDER, *arguments], cwd=folder.path, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    output = b""
    with suppress(OSError):
        # A key typed before the terminal is raw is thrown away, so each waits for that.
        for _ in range(600):
            if select.select([ours], [], [], 0.1)[0]:
                output += os.read(ours, 65536)
            elif output.endswith(b"\n> ") and not termios.tcgetattr(ours)[3] & termios.ICANON:
                os.write(ours, keys[output.count(b"\n> ") - 1 :][:1])
                select.select([ours], [], [], 30)
        run.kill()
    os.close(ours)
    return run.wait(), output.decode()
