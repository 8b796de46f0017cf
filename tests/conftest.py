import datetime
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import recorder
from recorder.storage import clock

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

RECORDER = [sys.executable, "-m", "recorder"]
# What programs need in order to start, on Windows too, and what pytest itself keeps there.
KEPT_VARIABLES = {"PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST"}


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


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """Tests and their subprocesses get an empty environment, so that a variable of this machine hides no fault."""
    for name in list(os.environ):
        if name.upper() not in KEPT_VARIABLES:
            monkeypatch.delenv(name)
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("LANG", "C.UTF-8")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "orchard")


@pytest.fixture
def repo(folder):
    folder.git("init", "-q")
    return folder


@pytest.fixture
def today(monkeypatch):
    """Freezes the clock, in this process, at Monday 2 March 2026. Call it to move to another day of that month."""

    def move_to(day):
        monkeypatch.setattr(clock, "now", lambda: datetime.datetime(2026, 3, day, 14, 37))

    move_to(2)
    return move_to
