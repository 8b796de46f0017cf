"""Concurrent runs, crashes, failed writes and editors, with real processes."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers.folder import RECORDER
from helpers.samples import ROOT

from recorder import RecorderError
from recorder.operations.store import Store
from recorder.storage.files import ChangedMeanwhile, Edit, save
from recorder.storage.locate import locate

FAULTS = [sys.executable, str(ROOT / "tests/helpers/faults.py")]
OLD = ["first remark", "second remark", "Paint the shed", "Mend the fence"]
DELTA = "Done: Mend the fence\nNote: third remark"
# Syncs and renames in one write. Windows cannot sync a folder.
STEPS = 6 if os.name == "posix" else 4
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def busy(folder):
    folder.write("archive_threshold = 3\narchive_keep = 0\n", ".recorder.toml")
    folder.project.record("Note: first remark\nNote: second remark\nDone: Paint the shed\nTODO: Mend the fence")
    return folder


def live_text(folder):
    """Both files, without the history of changes."""
    archive = folder.read("progress.archive.md") if (folder.path / "progress.archive.md").exists() else ""
    return folder.read() + re.sub(r"## Archived Changes.*?(?=\n## |\Z)", "", archive, flags=re.S)


def test_24_simultaneous_runs_give_24_entries_with_ids_1_to_24(folder):
    for number in range(24):
        folder.write(f"TODO: chore{number}", f"{number}.txt")
    runs = [
        subprocess.Popen([*RECORDER, "record", f"{n}.txt"], cwd=folder.path, stdout=subprocess.DEVNULL)
        for n in range(24)
    ]
    assert [run.wait() for run in runs] == [0] * 24
    ids, chores = zip(*re.findall(r"\[#(\d+)\] chore(\d+)", folder.read()), strict=True)
    assert (sorted(map(int, ids)), sorted(map(int, chores))) == (list(range(1, 25)), list(range(24)))


@pytest.mark.parametrize("step", range(1, STEPS + 1))
@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("command", ["record", "archive"])
def test_a_fault_at_any_step_loses_nothing_and_the_next_run_tidies_up(busy, command, fault, step):
    failed = busy.call([*FAULTS, fault, str(step), command], stdin=DELTA, status=None)
    if fault == "kill":
        assert failed.returncode == 137
    elif failed.returncode:
        assert "No space left" in failed.stderr
    assert all(text in live_text(busy) for text in OLD)
    busy.run(command, stdin=DELTA)
    expected = OLD + ["third remark"] * (command == "record")
    assert [live_text(busy).count(text) for text in expected] == [1] * len(expected)


@pytest.mark.parametrize("step", range(1, STEPS + 1))
def test_a_crash_during_the_migration_changes_no_state(folder, step):
    def states():
        return {item.ref: item.superseded for item in folder.project.entries() if item.kind in ("pinned", "decision")}

    shutil.copytree(ROOT / "fixtures/formats/3/en", folder.path, dirs_exist_ok=True)
    before = states()
    folder.call([*FAULTS, "kill", str(step), "archive", "--keep", "0"], status=None)
    assert states() == before
    folder.run("archive", "--keep", "0")
    assert states() == before
    assert folder.read().count("- Ended") == sum(map(bool, before.values()))


@pytest.mark.parametrize("step", range(1, STEPS // 2 + 2))
def test_an_editor_that_saves_between_our_read_and_write_keeps_its_change(busy, step):
    busy.call([*FAULTS, "edit", str(step), "record"], stdin=DELTA)
    expected = [*OLD, "third remark", "typed by hand"]
    assert [live_text(busy).count(text) for text in expected] == [1] * len(expected)


@posix
def test_a_real_write_limit_changes_nothing(busy):
    before = busy.files()
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150)); import recorder.__main__ as m; m.main()"
    assert "Cannot write" in busy.call([sys.executable, "-B", "-c", limited, "record"], stdin=DELTA, status=1).stderr
    assert busy.files() == before


@posix
@pytest.mark.parametrize(
    ("target", "mode", "message"), [(".", 0o555, "Cannot write"), ("progress.md", 0, "Cannot read")]
)
def test_a_read_only_folder_or_unreadable_file_changes_nothing(busy, target, mode, message):
    before = busy.files()
    # Root ignores permissions unless it gives up that capability.
    plain_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    (busy.path / target).chmod(mode)
    failed = busy.call([*plain_user, *RECORDER, "record"], stdin=DELTA, status=1)
    (busy.path / target).chmod(0o755)
    assert message in failed.stderr
    assert busy.files() == before


@posix
def test_the_mode_and_a_symlink_are_kept(folder, tmp_path):
    real = tmp_path / "elsewhere.md"
    real.write_text("")
    real.chmod(0o640)
    (folder.path / "progress.md").symlink_to(real)
    folder.project.record("Note: rain again")
    assert (folder.path / "progress.md").is_symlink()
    assert "rain again" in real.read_text("utf-8")
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_plan_that_would_lose_an_entry_writes_nothing(busy):
    def faulty(draft):
        draft.report("updated", draft.progress.entries[0])
        draft.progress.remove(draft.progress.entries[0])

    before = busy.files()
    with pytest.raises(RecorderError, match="would be lost"):
        Store(locate(busy.path)).change(faulty)
    assert busy.files() == before


def test_working_files_never_show_in_git_status(repo):
    repo.project.record("Note: rain again")
    assert repo.git("status", "--porcelain", "-uall").stdout == "?? progress.md\n"


def test_an_editor_that_holds_the_file_on_windows_keeps_what_it_saves(busy, monkeypatch):
    def held_by_an_editor(*_):
        busy.write(busy.read().replace("## Pinned\n", "## Pinned\n- typed by hand\n"))
        raise PermissionError

    edit = Edit(busy.path / "progress.md", busy.read(), "ours")
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", held_by_an_editor)
    with pytest.raises(ChangedMeanwhile):
        save([edit])
    assert "typed by hand" in busy.read()
