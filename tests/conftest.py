import datetime
import os

import pytest
from helpers.folder import Folder
from hypothesis import HealthCheck, settings

from recorder.storage import clock

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# What programs need in order to start, on Windows too, and what pytest itself keeps there.
KEPT_VARIABLES = {"PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST"}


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
