"""A project folder, and recorder as a process in it."""

import os
import shutil
import subprocess
import sys

import pytest

import recorder

RECORDER = [sys.executable, "-m", "recorder"]


class Folder:
    """A project folder, used as a person would use it."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    @property
    def project(self):
        return recorder.Project(self.path)

    def read(self, name="progress.md"):
        return (self.path / name).read_bytes().decode()

    def write(self, text, name="progress.md"):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def files(self):
        found = (path for path in self.path.rglob("*") if path.is_file())
        return {str(path): path.read_bytes() for path in found if not {".git", ".recorder"} & set(path.parts)}

    def call(self, command, stdin="", status=0, env=None):
        done = subprocess.run(
            command,
            cwd=self.path,
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=200,
        )
        done.stdout, done.stderr = (
            data.decode(errors="replace").replace("\r\n", "\n") for data in (done.stdout, done.stderr)
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, *arguments, **options):
        return self.call([*RECORDER, *arguments], **options)

    def git(self, *arguments, **options):
        if not shutil.which("git"):
            pytest.skip("needs git")
        return self.call(["git", *arguments], **options)

    def commit(self, message="work"):
        self.git("add", "-A")
        return self.git("commit", "-q", "-m", message)
