"""With pending = true, a write only adds a file, and everything works before it is folded."""

import json
import os
import re
import shutil
from unittest.mock import patch

import pytest
from helpers.folder import Folder
from helpers.samples import FIXTURES

import recorder

AGENT = {"CLAUDE_CODE_CHILD_SESSION": "1"}
START = "Pinned: Never log emails\nDecision: We use SQLite for orders\nTODO: Add CSV export\nTODO: Mend the fence\nNote: Pears ripen late"


@pytest.fixture
def team(repo):
    repo.project.record(START)
    repo.run("install", "team")
    repo.commit()
    return repo


def files_in(folder):
    return sorted((folder.path / "progress.d").glob("*"))


def entry(folder, words):
    [found] = [item for item in folder.project.entries() if item.text.startswith(words)]
    return found


def questions(folder):
    return folder.project.entries("needs_confirmation")


def on_branches(team, *works):
    """Each piece of work on a branch of its own. All are then merged, with no driver."""
    for number, work in enumerate(works):
        team.git("checkout", "-q", "-b", f"work{number}", "main")
        # A day apart, so that their files sort in this order.
        with patch.dict(os.environ, RECORDER_TODAY=f"2099-01-0{number + 1}"):
            work(team.project)
        team.commit()
    team.git("checkout", "-q", "main")
    for number in range(len(works)):
        team.git("merge", "-q", f"work{number}")


def test_a_write_adds_one_readable_file_and_says_where(team):
    before = team.read()
    output = team.run("record", stdin="Decision: Ship on Fridays (Reason: the shop is quiet)\nDone: #1 shipped").stdout
    [file] = files_in(team)
    assert f"progress.d/{file.name}" in output
    assert team.read() == before
    assert team.git("status", "--porcelain").stdout == "?? progress.d/\n"
    assert re.findall("(?m)^## (.*)", file.read_text()) == [
        f"Adds the decision {entry(team, 'Ship').ref}",
        "Finishes the task #1",
    ]
    assert entry(team, "Add CSV").kind == "done"
    assert "wait for `recorder fold`: 1" in team.run("status").stdout
    assert team.project.record("Decision: Ship on Fridays (Reason: the shop is quiet)").changes == []
    assert files_in(team) == [file]


def test_a_pending_task_gets_its_number_at_the_fold_and_keeps_its_handle(team):
    project = team.project
    handle = project.record("TODO: Paint the shed\n  - [ ] Sand it\n  - [ ] Prime it").changes[0].ref
    assert entry(team, "Paint").id is None
    project.record(f"TODO: Hang the sign (After: {handle})\nDone: {handle}.1")
    project.edit(handle, text="Paint the big shed")
    assert project.show(handle).steps == [(True, "Sand it"), (False, "Prime it")]
    assert entry(team, "Hang").waits_for == (handle,)
    assert [change.id for change in project.fold().changes if change.action == "numbered"] == [3, 4]
    assert files_in(team) == []
    assert entry(team, "Hang").waits_for == ("#3",)
    assert [old.text for old in project.show(3).history] == ["Paint the shed"]
    assert project.search(handle)[0].id == 3
    project.record(f"TODO: Throw a party (After: {handle})")
    assert entry(team, "Throw").waits_for == ("#3",)
    project.done(handle)
    assert entry(team, "Paint").kind == "done"
    project.fold()
    assert project.show(handle).entry.id == 3
    team.run("check")


def test_hooks_and_checks_see_pending_rules(team):
    def call(event, **payload):
        return team.run("hook", event, stdin=json.dumps({"cwd": str(team.path), **payload})).stdout

    tool = {"tool_name": "Bash", "tool_input": {"command": "make wipe"}}
    assert call("tool", **tool) == call("prompt", prompt="How are invoices rounded?") == ""
    team.project.record("Pinned: Keep the data (Forbid: run `make wipe`)\nDecision: Invoices are rounded half to even")
    assert "deny" in call("tool", **tool)
    assert "Keep the data" in call("session-start")
    assert "half to even" in call("prompt", prompt="How are invoices rounded?")
    edit = {"file_path": str(files_in(team)[0]), "old_string": "Keep", "new_string": "Lose"}
    assert "never edited" in call("tool", tool_name="Edit", tool_input=edit)
    team.run("status", "--html", "page.html")
    assert "half to even" in team.read("page.html")


def test_undo_removes_the_file_until_it_is_committed_and_takes_back_a_fold(team):
    team.project.add("note", "Plums")
    team.project.undo()
    assert files_in(team) == []
    team.project.add("todo", "Pick plums")
    team.commit()
    assert "committed" in team.run("undo", status=1).stderr
    before = team.files()
    team.project.fold()
    team.project.undo()
    assert team.files() == before


def test_review_answers_a_pending_request(team):
    rule = entry(team, "Never log").ref
    team.run("record", stdin=f"Cancelled: {rule} support needs them", env=AGENT)
    assert not entry(team, "Never log").superseded
    team.run("review", stdin="y")
    assert entry(team, "Never log").superseded
    assert questions(team) == []


def test_a_claim_reaches_other_worktrees(team):
    handle = team.project.add("todo", "Pick plums").changes[0].ref
    team.commit()
    team.git("worktree", "add", "-q", "../other")
    other = Folder(team.path.parent / "other")
    team.project.fold()
    other.project.start(handle, owner="Bo")
    other.project.done(1)
    assert "Bo has" in team.run("start", "3", "--owner", "Ana", status=1).stderr
    assert [task.id for task in team.project.entries(ready=True)] == [2]


@pytest.mark.parametrize("is_folded_first", [False, True])
def test_forgetting_reaches_pending_files(team, is_folded_first):
    project = team.project
    ref = project.record("TODO: Ring Zebedee Quill\nNote: Apples keep").changes[0].ref
    project.edit(ref, text="Phone Zebedee Quill soon")
    team.write("TODO: Phone Zebedee Quill soon\nNote: Figs split\n", "progress.d/notes.md")
    team.commit()
    if is_folded_first:
        project.fold()
        team.commit()
    project.drop(ref, forget=True)
    assert project.search("Zebedee") == []
    assert not any(b"Zebedee" in file.read_bytes() for file in files_in(team))
    team.run("check")
    project.fold()
    team.run("check")
    on_disk = [*team.files().values(), *(file.read_bytes() for file in team.path.glob(".recorder/*"))]
    assert not any(b"Zebedee" in raw for raw in on_disk)
    assert entry(team, "Apples") and entry(team, "Figs")
    assert project.record("TODO: Ring Zebedee Quill").changes == []


def test_an_old_remark_does_not_undo_a_done(team):
    on_branches(team, lambda one: one.done(1, evidence="PR 4"), lambda one: one.edit(1, note="Needs a header row"))
    task = entry(team, "Add CSV")
    assert (task.kind, task.fields["evidence"]) == ("done", "PR 4")
    assert "Needs a header row" in task.details[0]
    assert questions(team) == []


DISAGREEMENTS = {
    "words": (lambda one: one.edit(1, text="Add XLS export"), lambda one: one.edit(1, text="Add TSV export"), "TSV"),
    "owners": (lambda one: one.start(1, owner="Ana"), lambda one: one.start(1, owner="Bo"), "Bo"),
    "dropped": (lambda one: one.drop(1, reason="no demand"), lambda one: one.edit(1, note="half built"), "half built"),
    "finished": (lambda one: one.drop(1, reason="no demand"), lambda one: one.done(1, evidence="PR 4"), "PR 4"),
    "priority": (lambda one: one.edit(1, priority="P0"), lambda one: one.edit(1, priority="P2"), "P2"),
    "circle": (lambda one: one.edit(1, after=2), lambda one: one.edit(2, after=1), "wait for itself"),
    "twice": (
        lambda one: one.add("todo", "Oil it", owner="Ana"),
        lambda one: one.add("todo", "Oil it", owner="Bo"),
        "Bo",
    ),
    "rules": (
        lambda one: one.add("pinned", "Always use tabs"),
        lambda one: one.add("pinned", "Never use tabs"),
        "Never use tabs",
    ),
}


@pytest.mark.parametrize("name", DISAGREEMENTS)
@pytest.mark.parametrize("step", [1, -1])
def test_where_branches_disagree_nothing_is_lost_and_the_owner_is_asked(team, name, step):
    *works, words = DISAGREEMENTS[name]
    on_branches(team, *works[::step])
    [question] = questions(team)
    team.project.fold()
    assert [one.ref for one in questions(team)] == [question.ref]
    assert words in team.read()
    team.run("check")


def test_the_owner_takes_the_other_version_of_a_task(team):
    on_branches(
        team, lambda one: one.edit(1, text="Add XLS export"), lambda one: one.edit(1, text="Add TSV export", owner="Bo")
    )
    team.run("review", stdin="y")
    assert (entry(team, "Add TSV").id, entry(team, "Add TSV").fields, questions(team)) == (1, {"owner": "Bo"}, [])


def test_two_answers_to_one_question_disagree(team):
    ref = team.project.add("question", "Which region?").changes[0].ref
    team.commit()
    on_branches(
        team, lambda one: one.confirm(ref, text="Host in Bonn"), lambda one: one.confirm(ref, text="Rent racks in Ohio")
    )
    first_side = questions(team)[0].fields["about"].split(", ")[0]
    team.run("review", stdin="2")
    assert [one.ref for one in team.project.entries("decision") if one.superseded] == [first_side]


def test_a_wait_follows_the_task_that_another_branch_put_in_its_place(team):
    on_branches(
        team, lambda one: one.add("todo", "Announce", after=1), lambda one: one.add("todo", "Use XLS", replaces="1")
    )
    assert entry(team, "Announce").waits_for == (entry(team, "Use XLS").handle,)
    team.project.fold()
    assert entry(team, "Announce").waits_for == (entry(team, "Use XLS").handle,)


def test_the_root_folds_its_packages(team):
    package = Folder(team.path / "api")
    package.run("init", "--file", "progress.md")
    package.project.add("todo", "Pick plums")
    team.commit()
    assert "api/progress.d/" in team.run("fold").stdout
    assert "[#1] Pick plums" in package.read()


def test_the_same_hand_written_line_acts_again_in_a_new_file(team):
    for name in ("first", "second"):
        team.write("Done: #1\n", f"progress.d/{name}.md")
        team.project.fold()
        assert entry(team, "Add CSV").kind == "done"
        team.project.edit(1, state="open")
        team.project.fold()


def test_what_one_writer_saw_is_no_disagreement(team):
    team.project.add("decision", "We use Postgres for orders")
    assert questions(team) == []


def test_a_file_that_comes_back_with_a_squash_is_skipped(team):
    team.git("checkout", "-q", "-b", "work")
    handle = team.project.add("todo", "Pick plums").changes[0].ref
    team.project.edit(2, priority="P0")
    team.commit()
    for later in (lambda: team.project.edit(2, priority="P2"), lambda: None):
        team.git("checkout", "-q", "main")
        team.git("merge", "-q", "--squash", "work")
        later()
        team.commit()
        team.project.fold()
        team.commit()
        team.git("checkout", "-q", "work")
        team.project.edit(handle, note=f"Ladder {len(files_in(team))}")
        team.commit()
    team.git("checkout", "-q", "main")
    assert (entry(team, "Pick").id, len(entry(team, "Pick").details), entry(team, "Mend").priority) == (3, 1, "P2")


def test_only_the_fold_archives(team):
    team.write("pending = true\narchive_threshold = 3\narchive_keep = 1\n", ".recorder.toml")
    team.project.record("Note: Figs split\nNote: Limes scorch\nNote: Kiwis climb")
    assert "only `recorder fold`" in team.run("archive").stderr
    assert not (team.path / "progress.archive.md").exists()
    assert team.project.fold().archived == {"notes": 3, "done": 0}
    assert team.project.fold().changes == []


def test_without_the_setting_the_next_write_folds(team):
    team.project.add("todo", "Pick plums")
    team.run("uninstall", "team")
    assert entry(team, "Pick").id is None
    assert team.project.add("todo", "Pick figs").changes[0].id == 4
    assert files_in(team) == []
    assert "[#3] Pick plums" in team.read()


def test_a_crash_at_any_point_of_a_fold_loses_nothing(team):
    project = team.project
    handle = project.add("todo", "Pick plums").changes[0].ref
    project.edit(handle, text="Pick ripe plums")
    project.drop(2, reason="it fell down")
    before = {file: file.read_bytes() for file in (*files_in(team), team.path / "progress.md")}
    project.fold()
    expected = [(item.kind, item.text) for item in project.entries()]
    for unsaved in (list(before)[:-1], list(before)):
        for file in unsaved:
            file.write_bytes(before[file])
        project.fold()
        assert [(item.kind, item.text) for item in project.entries()] == expected
        assert files_in(team) == []


DAMAGE = {
    "cut short": lambda raw: raw[: len(raw) // 2],
    "emptied": lambda raw: b"",
    "binary": lambda raw: b"\x00\xff\xfe" * 30,
    "markers": lambda raw: b"<<<<<<< HEAD\n" + raw + b"=======\n>>>>>>> other\n",
    "prose": lambda raw: b"this was overwritten\n",
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_file_is_named_and_stops_the_fold(team, how):
    team.project.add("note", "Figs split")
    team.project.add("note", "Limes scorch")
    file = files_in(team)[0]
    file.write_bytes(DAMAGE[how](file.read_bytes()))
    before, listed = team.files(), team.run("list")
    assert "Limes" in listed.stdout
    assert file.name in listed.stderr
    assert file.name in team.run("hook", "session-start", stdin="{}").stdout
    assert file.name in team.run("check", status=1).stdout
    assert file.name in team.run("fold", status=1).stderr
    assert team.files() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it_reads_the_same(team, encoding):
    team.project.record("Done: #1 shipped\n待办：修篱笆\nCancelled: #2 no wood")
    expected, [file] = team.project.entries(), files_in(team)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert team.project.entries() == expected
    team.project.fold()


def test_check_guards_committed_pending_files(team):
    team.project.add("pinned", "Keep the gate code 4711 safe")
    team.commit()
    [file] = files_in(team)
    text = file.read_text()
    file.write_text(text.replace("4711", "[REDACTED]"))
    team.run("check")
    file.write_text(text.replace("Keep", "Never keep"))
    assert "was edited" in team.run("check", status=1).stdout
    file.unlink()
    assert "not folded" in team.run("check", status=1).stdout
    team.run("install", "git")
    assert team.git("commit", "-am", "tidy", status=None).returncode


@pytest.mark.parametrize("settings", ["pending = true", ""])
def test_check_says_what_a_branch_does_with_rules_first(team, settings):
    team.write(settings, ".recorder.toml")
    team.git("checkout", "-q", "-b", "work")
    rule = entry(team, "Never log").ref
    team.project.record("Done: #1 shipped\nPinned: Keep 100% of tests\nNote: Figs split")
    team.project.drop(rule, reason="support needs them")
    team.commit()
    lines = team.run("check", "--against", "main").stdout.splitlines()
    assert [line.partition(":")[0].split()[:3] for line in lines[1:-1]] == [
        ["Ends", "the", "rule"],
        ["Adds", "the", "rule"],
        ["Finishes", "the", "task"],
        ["Adds", "the", "note"],
    ]
    assert lines[1].endswith(f"{rule}: Never log emails")
    assert lines[-1].startswith("Rules that this branch ends or weakens: 1")
    annotated = team.run("check", "--against", "main", env={"GITHUB_ACTIONS": "true"}).stdout
    assert f"::warning title=recorder::Ends the rule {rule}" in annotated
    assert "Keep 100%25 of tests" in annotated


def test_a_fold_does_nothing_that_a_reviewer_must_read(team):
    handle = team.project.add("todo", "Pick plums").changes[0].ref
    team.project.record(f"TODO: Make jam (After: {handle})\nCancelled: #2 no wood")
    team.commit()
    team.git("checkout", "-q", "-b", "fold")
    team.project.fold()
    team.commit()
    assert team.run("check", "--against", "main").stdout == "No problems found.\n"


def test_the_git_hook_stages_its_pending_file_and_names_forgotten_ones(team):
    team.run("install", "git")
    team.write("Note: Figs split", "delta.txt")
    team.git("commit", "-q", "--allow-empty", "-m", "work")
    assert team.git("show", "--name-only", "--format=").stdout.split() == [f"progress.d/{files_in(team)[0].name}"]
    team.project.add("note", "Limes scorch")
    assert "git add progress.d" in team.git("commit", "-q", "--allow-empty", "-m", "more").stderr


@pytest.mark.parametrize("settings", ["pending = true", ""])
def test_hand_written_lines_are_an_agents_words(team, settings, monkeypatch):
    team.write(settings, ".recorder.toml")
    rule = entry(team, "Never log").ref
    lines = f"# Notes\n- TODO: Pick plums\nDone: #1 shipped\nCancelled: {rule} it is in the way\nAll figs must be wrapped.\n"
    team.write(lines, "progress.d/notes.md")
    handle = entry(team, "Pick").ref
    assert entry(team, "Add CSV").kind == "done"
    assert not entry(team, "Never log").superseded
    request, doubt = entry(team, "Lift the rule"), entry(team, "All figs")
    assert doubt.kind == "needs_confirmation"
    monkeypatch.setenv("RECORDER_TODAY", "2099-01-01")
    team.project.drop(request.ref)
    team.project.start(handle)
    team.project.fold()
    assert (entry(team, "Pick").kind, entry(team, "Pick").id) == ("doing", 3)
    assert [one.ref for one in questions(team)] == [doubt.ref]


def test_an_imitation_of_our_files_ends_no_rule(team):
    rule = entry(team, "Never log").ref
    note = entry(team, "Pears").ref
    team.project.drop(note, reason="wrong")
    [file] = files_in(team)
    file.write_text(file.read_text().replace(note, rule).replace("Pears ripen late", "Never log emails"))
    assert not entry(team, "Never log").superseded
    assert "labelled lines" in team.run("list").stderr


LAYOUTS = sorted([*FIXTURES.glob("dialects/*/progress.md"), *FIXTURES.glob("layouts/*.md")])


@pytest.mark.parametrize("sample", LAYOUTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_any_layout_takes_pending_changes_as_it_takes_direct_ones(tmp_path, sample):
    seen = []
    for name, settings in (("direct", ""), ("team", "pending = true")):
        folder = Folder(tmp_path / name)
        shutil.copy(sample, folder.path / "progress.md")
        folder.write(settings, ".recorder.toml")
        project = recorder.Project(folder.path)
        tasks = project.entries("todo")
        new = project.record("TODO: Graft the quinces\nDone: Pruned the medlars\nRisk: Hail in June").changes[0].ref
        project.start(new, owner="Ana")
        for task in tasks[:1]:
            project.done(task.ref, evidence="PR 4")
        for task in tasks[1:2]:
            project.edit(task.ref, text="Water the saplings")
        project.fold()
        seen.append([(item.kind, bool(item.id), item.text, item.fields, item.details) for item in project.entries()])
    assert seen[0] == seen[1]


def test_install_suggests_the_team_where_there_is_a_remote(repo):
    assert "install team" not in repo.run("install").stdout
    repo.git("remote", "add", "origin", "../elsewhere")
    assert "recorder install team" in repo.run("install").stdout
    repo.run("install", "team")
    assert "install team" not in repo.run("install").stdout


def test_a_formatter_may_format_pending_files(team):
    team.project.record(
        "Done: #1 shipped\nCancelled: #2 no wood\nPinned: Leave them (Scope: src/**/*.py, Forbid: edit)"
    )
    expected, [file] = team.project.entries(), files_in(team)
    pytest.importorskip("mdformat").file(file, options={"wrap": 30})
    assert team.project.entries() == expected
