import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers.folder import Folder
from helpers.samples import ROOT

# The hook must not need the virtual environment on PATH.
BARE = {"PATH": os.defpath + os.pathsep + os.path.dirname(shutil.which("git") or "")}


@pytest.fixture
def hooked(repo):
    repo.project.record("Pinned: Prices are whole cents")
    repo.commit()
    repo.run("install", "git")
    repo.write("work", "app.txt")
    repo.git("add", "app.txt")
    return repo


def commit(folder, *options, status=0):
    return folder.git("commit", "-q", "-m", "work", *options, status=status, env=BARE).stderr


def committed(folder, name="progress.md"):
    return folder.git("show", f"HEAD:{name}").stdout


def git_files(folder):
    paths = (path for path in folder.path.rglob("*") if path.is_file() or path.is_symlink())
    return {path: (path.read_bytes(), path.lstat().st_mode) for path in paths}


@pytest.mark.parametrize("options", [(), ("-a",), ("--amend",)])
def test_the_delta_is_recorded_staged_and_kept_out_of_git(hooked, options):
    hooked.write("TODO: Mend the fence", "delta.txt")
    assert "staged it" in commit(hooked, *options)
    assert "Mend the fence" in committed(hooked)
    assert hooked.git("status", "--porcelain").stdout == ""
    assert hooked.read("delta.txt") == "TODO: Mend the fence"


def test_the_delta_is_recorded_once_and_an_idle_hook_is_silent(hooked):
    hooked.write("Note: rain again", "delta.txt")
    commit(hooked)
    hooked.write(hooked.read().replace("rain again", "drizzle"))
    assert [commit(hooked, "-a", "--allow-empty") for _ in range(3)] == ["", "", ""]
    assert "rain again" not in hooked.read()
    hooked.write("Note: frost at last", "delta.txt")
    commit(hooked, "--allow-empty")
    assert "frost at last" in committed(hooked)


def test_it_archives_past_the_threshold(hooked):
    hooked.write(hooked.read().replace("## Notes\n", "## Notes\n" + "".join(f"- note {n}\n" for n in range(101))))
    commit(hooked, "-a")
    assert "- note 50\n" in committed(hooked, "progress.archive.md")


def test_unstaged_edits_are_neither_committed_nor_lost(hooked):
    hooked.write(hooked.read().replace("## Notes\n", "## Notes\n- half a thought\n"))
    hooked.write("TODO: Mend the fence", "delta.txt")
    assert "did not stage" in commit(hooked)
    assert "thought" not in committed(hooked)
    assert "half a thought" in hooked.read()
    assert "Mend the fence" in hooked.read()


def test_a_commit_of_one_path_gains_nothing(hooked):
    hooked.write("TODO: Mend the fence", "delta.txt")
    commit(hooked, "app.txt")
    assert hooked.git("show", "--name-only", "--format=").stdout == "app.txt\n"
    assert hooked.git("status", "--porcelain").stdout == ""


def test_only_a_broken_promise_blocks(hooked):
    hooked.write(b"\x00\x01binary", "delta.txt")
    assert "binary" in commit(hooked)
    hooked.write(hooked.read().replace("cents", "euros"))
    (hooked.path / "delta.txt").unlink()
    commit(hooked, "--allow-empty")
    advice = commit(hooked, "-a", status=1)
    assert "check --fix" in advice
    assert "--no-verify" not in advice


def test_it_stays_out_of_a_merge(hooked):
    commit(hooked)
    hooked.git("checkout", "-q", "-b", "side", "HEAD~1")
    hooked.write("other", "app.txt")
    hooked.commit()
    hooked.git("merge", "main", status=1)
    hooked.write("TODO: Mend the fence", "delta.txt")
    assert commit(hooked, "-a") == ""
    assert "fence" not in hooked.read()


def test_commits_go_through_without_a_record_or_without_recorder(repo, tmp_path):
    repo.run("install", "git")
    assert commit(repo, "--allow-empty") == ""
    repo.call([sys.executable, "-m", "venv", "--without-pip", str(tmp_path / "empty")])
    repo.write("TODO: Mend the fence", "delta.txt")
    for python in (tmp_path / "empty" / "bin" / "python", tmp_path / "gone"):
        repo.git("config", "recorder.python", str(python))
        assert commit(repo, "--allow-empty") == ""
    assert not (repo.path / "progress.md").exists()


@pytest.mark.parametrize(
    "script", ["#!/bin/sh\ntest ! -e veto", f"#!{sys.executable}\nimport os\nexit(os.path.exists('veto'))\n"]
)
@pytest.mark.parametrize("place", [".git/hooks", "tools/hooks"])
def test_an_existing_hook_keeps_its_veto_and_comes_back_byte_for_byte(repo, script, place):
    repo.write(script, f"{place}/pre-commit")
    (repo.path / place / "pre-commit").chmod(0o750)
    repo.git("config", "core.hooksPath", place)
    before = git_files(repo)
    repo.run("install", "git")
    once = git_files(repo)
    repo.run("install", "git")
    assert git_files(repo) == once
    repo.run("uninstall", "git")
    assert git_files(repo) == before
    repo.run("install", "git")
    repo.write("TODO: Mend the fence", "delta.txt")
    commit(repo, "--allow-empty")
    assert "Mend the fence" in repo.read()
    repo.write("", "veto")
    commit(repo, "--allow-empty", status=1)


def test_husky_gets_the_hook_in_the_script_that_it_does_not_regenerate(repo):
    repo.write('#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n', ".husky/_/pre-commit")
    (repo.path / ".husky/_/pre-commit").chmod(0o755)
    repo.write("echo linted\n", ".husky/pre-commit")
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.run("install", "git")
    repo.write("TODO: Mend the fence", "delta.txt")
    assert "linted" in commit(repo, "--allow-empty")
    assert "Mend the fence" in repo.read()
    assert sys.prefix not in repo.read(".husky/pre-commit")


def test_branches_and_worktrees_share_one_sequence_of_ids(hooked, tmp_path):
    hooked.git("checkout", "-q", "-b", "side")
    hooked.project.record("TODO: Mend the fence")
    hooked.commit()
    hooked.git("checkout", "-q", "main")
    assert hooked.project.record("TODO: Prune the pears").changes[0].id == 2
    hooked.git("worktree", "add", "-q", "-b", "third", str(tmp_path / "third"))
    third = Folder(tmp_path / "third")
    third.write("TODO: Order crates", "delta.txt")
    commit(third, "--allow-empty")
    assert "[#3] Order crates" in third.read()


def test_a_setting_records_the_commits_since_the_last_run(hooked):
    hooked.write("hook_commits = true\nhook_record = false\n", ".recorder.toml")
    hooked.write("Note: not wanted", "delta.txt")
    hooked.commit("Add crate labels")
    commit(hooked, "--allow-empty")
    assert "[#1] Add crate labels (evidence: commit " in hooked.read()
    assert "not wanted" not in hooked.read()


def test_under_the_real_pre_commit_framework_it_writes_but_does_not_stage(repo, tmp_path):
    # The published hooks, but using this environment instead of building one.
    hooks = Folder(tmp_path / "hooks")
    hooks.git("init", "-q")
    hooks.write(
        (ROOT / ".pre-commit-hooks.yaml").read_text().replace("language: python", "language: system"),
        ".pre-commit-hooks.yaml",
    )
    hooks.commit()
    environment = {
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def run(hook, status):
        return repo.call(
            [sys.executable, "-m", "pre_commit", "try-repo", str(hooks.path), hook], status=status, env=environment
        )

    repo.project.record("Pinned: Prices are whole cents")
    repo.commit()
    repo.write("TODO: Mend the fence", "delta.txt")
    run("recorder-check", 0)
    assert "files were modified" in run("recorder", 1).stdout
    assert repo.git("status", "--porcelain", "progress.md").stdout == " M progress.md\n"
    repo.git("add", "progress.md")
    run("recorder", 0)
    repo.write(repo.read().replace("cents", "euros"))
    repo.git("add", "progress.md")
    assert "edited or removed" in run("recorder-check", 1).stdout


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize("rolled_back", [True, False])
def test_a_delta_that_reached_no_commit_is_recorded_again_only_if_all_was_rolled_back(hooked, rolled_back, autocrlf):
    hooked.git("config", "core.autocrlf", autocrlf)
    hooked.write("Decision: Use Celery\nNote: a stray remark", "delta.txt")
    hooked.write(hooked.read().replace("whole cents", "rough guesses"))
    commit(hooked, "-a", status=1)
    if rolled_back:
        hooked.git("restore", "--staged", "--worktree", "progress.md")
    else:
        hooked.write(hooked.read().replace("rough guesses", "whole cents").replace("a stray remark", "trimmed"))
    commit(hooked, "-a")
    assert "Use Celery" in committed(hooked)
    assert ("stray" in committed(hooked)) == rolled_back


def test_an_archive_that_git_does_not_track_is_pointed_out(hooked):
    hooked.project.add("note", "old remark")
    hooked.project.archive(keep=0)
    assert "git add progress.archive.md" in commit(hooked)


def test_the_first_drop_does_not_block_the_next_commit(hooked):
    hooked.project.add("todo", "Mend the fence")
    hooked.commit()
    hooked.project.drop(1, reason="sold the field")
    commit(hooked, "-a")
    assert "sold the field" in committed(hooked, "progress.archive.md")


def break_a_rule(folder, name="progress.md"):
    folder.write(folder.read(name).replace("whole cents", "guesses"), name)
    assert "edited or removed" in folder.git("commit", "-qam", "work", status=1).stderr
    folder.git("checkout", "-q", "HEAD", "--", name)


def script(folder, name, text):
    folder.write(text, name)
    (folder.path / name).chmod(0o755)


@pytest.mark.parametrize("place", [".git/hooks", "tracked", "../shared"])
def test_a_hook_that_goes_by_its_name_or_is_shared_stays_untouched_and_keeps_its_veto(repo, place, tmp_path):
    repo.project.record("Pinned: Prices are whole cents")
    script(repo, f"{place}/dispatch", '#!/bin/sh\ntest ! -e "veto-$(basename "$0")"\n')
    for name in ("pre-commit", "commit-msg"):
        (repo.path / place / name).symlink_to("dispatch")
    repo.git(
        "config",
        "--global" if place == "../shared" else "--local",
        "core.hooksPath",
        str(repo.path / place) if place == "../shared" else place,
    )
    repo.commit()
    repo.run("install", "git")
    assert (repo.git("status", "--porcelain").stdout, (repo.path / place / "pre-commit").is_symlink()) == ("", True)
    break_a_rule(repo)
    for name in ("veto-pre-commit", "veto-commit-msg"):
        repo.write("", name)
        commit(repo, "--allow-empty", status=1)
        (repo.path / name).unlink()
    moved = Folder(repo.path.rename(tmp_path / "moved"))
    repo.path.mkdir()
    moved.write("", "veto-pre-commit")
    commit(moved, "--allow-empty", status=1)


def test_a_failed_install_leaves_the_users_hook_whole(repo):
    script(repo, ".git/hooks/pre-commit", text := "#!/bin/sh\n" + "# long\n" * 1000)
    repo.call(["sh", "-c", f"ulimit -f 2; {sys.executable} -m recorder install git"], status=1)
    assert repo.read(".git/hooks/pre-commit") == text


@pytest.mark.parametrize("ours_first", [True, False])
def test_installing_the_framework_again_keeps_our_guard(hooked, ours_first, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    hooked.write("repos: []\n", ".pre-commit-config.yaml")
    hooked.commit()
    if not ours_first:
        hooked.run("uninstall", "git")
        hooked.call([sys.executable, "-m", "pre_commit", "install"])
        hooked.run("install", "git")
    hooked.call([sys.executable, "-m", "pre_commit", "install"])
    break_a_rule(hooked)


def test_our_driver_wins_over_an_earlier_attribute(repo):
    repo.write("*.md merge=union", ".git/info/attributes")
    repo.run("install", "git")
    assert repo.git("check-attr", "merge", "a/progress.md").stdout.endswith("recorder\n")
    repo.run("uninstall", "git")
    assert repo.read(".git/info/attributes") == "*.md merge=union"


@pytest.mark.parametrize("settings", ["archive_kep = 3", "not toml"])
def test_a_slip_in_the_settings_does_not_switch_the_guard_off(hooked, settings):
    hooked.write(settings, ".recorder.toml")
    break_a_rule(hooked)


def test_a_merge_cannot_be_concluded_with_markers(hooked):
    commit(hooked)
    hooked.git("checkout", "-q", "-b", "side", "HEAD~1")
    hooked.write("other", "app.txt")
    hooked.commit()
    hooked.git("merge", "main", status=1)
    hooked.write(hooked.read() + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n")
    assert "conflict markers" in commit(hooked, "-a", status=1)


def test_a_commit_of_nothing_but_the_delta_says_what_to_do(hooked):
    commit(hooked)
    hooked.write("TODO: Mend the fence", "delta.txt")
    done = hooked.git("commit", "-am", "work", status=None)
    assert "run the command again" in done.stderr
    if done.returncode:
        commit(hooked, "-a")
    assert "Mend the fence" in committed(hooked)


def test_the_delta_waits_on_a_branch_without_a_record(hooked):
    hooked.git("checkout", "-q", "--orphan", "pages")
    hooked.git("rm", "-qf", "progress.md")
    hooked.write("TODO: Mend the fence", "delta.txt")
    assert "waits" in commit(hooked)
    assert not (hooked.path / "progress.md").exists()
    hooked.git("checkout", "-q", "main")
    commit(hooked, "--allow-empty")
    assert "Mend the fence" in committed(hooked)


def test_a_line_of_the_delta_is_recorded_once_whatever_the_branch_and_however_it_grows(hooked):
    hooked.git("checkout", "-q", "-b", "side")
    hooked.write("TODO: Mend the fence\nRisk: Frost\n", "delta.txt")
    commit(hooked)
    hooked.git("checkout", "-q", "-b", "next", "main")
    commit(hooked, "--allow-empty")
    assert "fence" not in hooked.read()
    hooked.git("checkout", "-q", "side")
    hooked.write(hooked.read().replace("Frost", "Hail").replace("Mend the fence", "Mend the north fence post"))
    hooked.write(hooked.read("delta.txt") + "Note: rain again\n", "delta.txt")
    commit(hooked, "-a")
    assert [item.text for item in hooked.project.entries()][1:] == ["Mend the north fence post", "Hail", "rain again"]


def test_one_install_guards_every_record_and_a_package_has_the_roots_rules(repo):
    repo.project.record("Pinned: Never log emails")
    a, b = Folder(repo.path / "svc/a"), Folder(repo.path / "svc/b")
    a.run("record", "--file", "progress.md", stdin="Pinned: Prices are whole cents")
    b.run("record", "--file", "LOG.md", stdin="Pinned: Fees are whole cents")
    b.write('file = "LOG.md"', ".recorder.toml")
    repo.commit()
    a.run("install", "git")
    for name in ("svc/a/progress.md", "svc/b/LOG.md"):
        commit(repo, "--allow-empty")
        break_a_rule(repo, name)
        assert repo.git("check-attr", "merge", name).stdout.endswith("recorder\n")
    a.write("TODO: Mend the fence", "delta.txt")
    commit(repo, "--allow-empty")
    assert "Mend the fence" in committed(repo, "svc/a/progress.md")
    assert "Never log emails — ../../progress.md" in a.project.recap()


@pytest.mark.parametrize("how", ["revert", "stash", "tag", "undo"])
def test_an_id_is_given_once(hooked, tmp_path, how):
    commit(hooked)
    hooked.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "other"))
    hooked.project.add("todo", "Mend the fence")
    if how == "stash":
        hooked.git("stash", "-q")
        hooked.write("more", "app.txt")
        hooked.git("stash", "-q")
    elif how == "undo":
        hooked.project.undo()
        shutil.rmtree(hooked.path / ".git/recorder")
    else:
        hooked.commit()
        for command in ["revert --no-edit HEAD"] if how == "revert" else ["tag -am v1 v1", "reset -q --hard HEAD~1"]:
            hooked.git(*command.split())
    assert Folder(tmp_path / "other").project.add("todo", "Oil the hinge").changes[0].id == 2
