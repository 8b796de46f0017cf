"""Two clones that work apart and then meet: by merge, by rebase, and without the driver."""

import re

import pytest
from helpers.folder import Folder
from helpers.generated import WORDS, lines_of, record
from helpers.merges import after_merging, merged_text
from helpers.samples import FIXTURES
from hypothesis import given, settings
from hypothesis import strategies as st

from recorder.document.archive import Archive
from recorder.document.progress import Progress
from recorder.document.promises import Version
from recorder.git.archives import merge_archives


@pytest.fixture
def clones(repo, tmp_path):
    repo.project.record(
        "Pinned: Prices are whole cents\nTODO: Mend the north fence\nNote: old remark\nDone: Paint the shed"
    )
    repo.write(repo.read().replace("## Context Index", "## Ideas\nA cider press.\n\n## Context Index"))
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone" / "orchard"))
    return Folder(tmp_path / "clone" / "orchard"), repo


@pytest.fixture(params=["merge", "rebase", "fix"])
def meet(request, clones):
    ours = clones[0]

    def run():
        for side in clones:
            side.commit()
        if request.param == "fix":
            ours.git("pull", "--no-rebase", status=None)
            ours.run("check", "--fix")
            ours.git("add", "-A")
            ours.git("commit", "--allow-empty", "-qm", "mended")
        else:
            ours.run("install", "git")
            ours.git("pull", "--rebase" if request.param == "rebase" else "--no-rebase")
        ours.run("check")
        ours.project.record("Note: the next write")
        assert "duplicate" not in ours.run("check", "--json").stdout
        assert ours.read().count("Last updated") == ours.read().count("last-id") == 1
        return ours.read()

    return run


def test_both_sides_additions_survive_and_a_shared_id_is_renumbered(clones, meet):
    for side, word in zip(clones, ("pears", "crates"), strict=True):
        side.project.record(
            f"Pinned: Count {word} daily\nDecision: Buy {word}\nTODO: Sort {word}\nNote: about {word}\nNote: both said this"
        )
    clones[1].write(clones[1].read().replace("A cider press.", "A cider press.\nBees."))
    text = meet()
    assert all(
        text.count(f"{start} {word}") == 1
        for start in ("Count", "Buy", "] Sort", "about")
        for word in ("pears", "crates")
    )
    assert text.count("both said this") == 1
    assert "Bees." in text
    assert sorted(entry.id for entry in Progress(text).entries if entry.id) == [1, 2, 3, 4]
    assert "Renumbered: #3 was given out twice" in text


def test_a_task_finished_here_and_edited_there_ends_once_in_done(clones, meet):
    clones[0].project.record("Done: Mend the north fence (evidence: PR #4)")
    clones[1].project.record("TODO: P0 Mend the north fence with new posts (Owner: Bo)")
    (task,) = [entry for entry in Progress(meet()).entries if entry.id == 1]
    assert (task.section, task.text, task.fields) == (
        "done",
        "Mend the north fence with new posts",
        {"owner": "Bo", "evidence": "PR #4", "added": task.date},
    )


def test_archived_entries_stay_archived_and_both_batches_are_kept(clones, meet):
    for side, word in zip(clones, ("pears", "crates"), strict=True):
        side.project.record(f"Note: about {word}\nDone: Sort {word}")
        side.project.archive(keep=0)
    text, archive = meet(), clones[0].read("progress.archive.md")
    for words in ("old remark", "Paint the shed", "about pears", "about crates", "[#3] Sort pears", "[#3] Sort crates"):
        assert (text.count(words), archive.count(words)) == (0, 1)
    assert "ID #3 was given out twice" in text


def test_an_id_that_is_live_here_and_archived_there_is_mended_by_the_next_write(clones, meet):
    clones[0].project.record("TODO: Prune the pears")
    clones[1].project.record("Done: Order crates")
    clones[1].project.archive(keep=0)
    assert "[#4] Prune the pears" in meet()


def test_later_commits_of_a_rebase_follow_the_renumbered_task(clones):
    ours, theirs = clones
    ours.run("install", "git")
    for side, delta in (
        (theirs, "TODO: Order crates"),
        (ours, "TODO: Prune the pears"),
        (ours, "Done: Prune the pears"),
    ):
        side.project.record(delta)
        side.commit()
    ours.git("pull", "--rebase")
    tasks = {entry.text: (entry.id, entry.kind) for entry in Progress(ours.read()).entries}
    assert (tasks["Order crates"], tasks["Prune the pears"]) == ((3, "todo"), (4, "done"))


@pytest.mark.parametrize("words", ["Mend the north fence", "whole cents", "cider press"])
def test_only_a_true_clash_leaves_markers(clones, words):
    for side, word in zip(clones, ("today", "later"), strict=True):
        side.write(side.read().replace(words, f"{words} {word}"))
        side.commit()
    ours = clones[0]
    ours.run("install", "git")
    ours.git("pull", "--no-rebase", status=1)
    assert [ours.read().count(text) for text in ("<<<<<<<", f"{words} today", f"{words} later")] == [1, 1, 1]
    assert "choose by hand" in ours.run("check", "--fix", status=1).stderr


@given(lines_of(WORDS), lines_of(WORDS), lines_of(WORDS), st.integers(2, 3), st.integers(4, 5))
def test_no_merge_loses_an_entry_or_doubles_a_live_id(first, left, right, left_day, right_day):
    base = record(("", ""), first, 2)
    ours, theirs = record(base, left, left_day), record(base, right, right_day)
    text, archive = merged_text(base, ours, theirs), merge_archives(ours[1], theirs[1])
    old = {entry.text for entry in Progress(base[0]).entries}
    for side in (ours, theirs):
        assert set(side[1].split("\n")[2:]) <= set(archive.split("\n"))
        # A mention of a task follows it to its new ID.
        new = (re.sub(r"#\d+", "#", entry.text) for entry in Progress(side[0]).entries if entry.text not in old)
        assert all(words in re.sub(r"#\d+", "#", text + archive) for words in new)
    ids = [entry.id for entry in Progress(text).entries if entry.id]
    assert "<<<<<<<" in text or len(ids) == len(set(ids))
    assert not {entry.verbatim for entry in Archive(archive).entries if entry.text in old and entry.kind == "note"} & {
        entry.verbatim for entry in Progress(text).entries
    }


@given(lines_of(WORDS), st.sampled_from(["1/en", "2/zh", "3/en", "3/zh"]), st.sampled_from([1, -1]))
def test_a_branch_in_an_old_format_merges_with_a_migrated_one(delta, sample, order):
    base = [
        (FIXTURES / "formats" / sample / name).read_text("utf-8") for name in ("progress.md", "progress.archive.md")
    ]
    migrated = record((str(Version(*base).progress), base[1]), delta, 9)
    # The old branch replaces a decision, in the way of its format.
    old = next(entry for entry in Version(*base).progress.entries if entry.kind == "decision" and not entry.ending)
    line = f"- 2026-03-08: Use clay tablets (Replaces: {old.ref})\n"
    unmigrated = base[0].replace(old.lines[0], line + old.lines[0]), base[1]
    text = merged_text(base, *[migrated, unmigrated][::order])
    states = {entry.ref: bool(entry.ending) for entry in Progress(text).entries}
    assert states[old.ref]
    assert all(states[entry.ref] for entry in Progress(migrated[0]).entries if entry.ending)
    assert {entry.ref for entry in Progress(migrated[0]).entries} < states.keys()


def test_a_task_reworded_on_one_side_and_archived_on_the_other_stays_finished(clones, meet):
    ours, theirs = clones
    ours.run("edit", "1", "--text", "Mend the north fence and the south gate")
    theirs.project.done(1)
    theirs.project.archive(keep=0)
    assert "[#1]" not in meet()
    assert "the south gate" in ours.project.entries("note")[-2].text


@pytest.mark.parametrize("order", [1, -1])
def test_whoever_finished_a_task_has_the_last_word(order):
    sides = ["Done: #1 (Owner: Ana)", "Doing: #1 (Owner: Bo)"][::order]
    [task] = after_merging("TODO: Mend the fence", *sides).entries
    assert (task.kind, task.fields["owner"]) == ("done", "Ana")


def test_the_unpublished_task_moves_when_a_clone_pulls(clones):
    ours, published = clones
    published.project.record("TODO: Buy paint")
    ours.project.record("TODO: Oil the hinge\nTODO: Hang the gate (After: #3)")
    for side in clones:
        side.commit()
    ours.run("install", "git")
    ours.git("pull", "--no-rebase")
    tasks = {task.text: task for task in ours.project.entries("tasks")}
    assert tasks["Buy paint"].id == 3
    assert tasks["Hang the gate"].waits_for == (tasks["Oil the hinge"].handle,) == ("#5",)


def test_a_rebase_that_renumbers_a_task_and_then_drops_it_keeps_the_wait(clones):
    ours, published = clones
    published.project.record("TODO: Buy paint")
    published.commit()
    ours.run("install", "git")
    for line in ("TODO: Oil the hinge", "TODO: Hang the gate (After: #3)", "Cancelled: #3 no oil"):
        ours.project.record(line)
        ours.commit()
    ours.git("pull", "--rebase")
    ours.project.record("Note: the next write")
    assert [(task.id, task.text) for task in ours.project.entries(ready=True)][1:] == [(3, "Buy paint")]


def test_a_merge_brings_no_forgotten_words_back(clones, meet):
    ours, theirs = clones
    theirs.project.edit(1, text="Call Wendelin")
    theirs.project.record("Done: #1\nReopened: #1 Wendelin called back")
    theirs.commit()
    ours.git("pull")
    ours.project.drop(1, forget=True)
    theirs.project.record("Note: #1 ping\nCancelled: #2 it peeled")
    assert "Wendelin" not in meet() + ours.read("progress.archive.md")


def test_two_wordings_of_one_note_leave_one_and_a_question():
    ref = after_merging("Note: The well is deep", "", "").entries[0].ref
    sides = f"Updated: {ref} The well is 30 m deep", f"Updated: {ref} The well is dry"
    note, question = after_merging("Note: The well is deep", *sides).entries
    assert (note.ref, note.text) == (ref, "The well is 30 m deep")
    assert (question.kind, question.text, question.fields["replaces"]) == ("needs_confirmation", "The well is dry", ref)


def test_a_merge_that_takes_only_ours_is_stopped_and_mended(clones):
    ours, theirs = clones
    theirs.project.record("Pinned: Never prune in frost")
    ours.project.record("Pinned: Always wash the crates")
    for side in clones:
        side.commit()
    ours.git("pull", "--no-rebase", status=1)
    ours.git("checkout", "--ours", "progress.md")
    ours.git("add", "progress.md")
    ours.run("install", "git")
    assert "Never prune in frost" in ours.git("commit", "-m", "merge", status=1).stderr
    ours.git("commit", "-m", "merge", "--no-verify")
    assert "Never prune in frost" in ours.run("check", status=1).stdout
    ours.run("check", "--fix")
    assert {"Never prune in frost", "Always wash the crates"} <= {rule.text for rule in ours.project.entries("pinned")}


def test_a_branch_that_is_only_behind_has_lost_nothing(clones):
    ours, theirs = clones
    theirs.project.record("Pinned: Never prune in frost")
    theirs.commit()
    ours.git("fetch")
    ours.run("check", "--against", "origin/main")


def test_opposite_decisions_from_two_branches_are_flagged():
    entries = after_merging(
        "Note: rain", "Decision: Use Redis for sessions", "Decision: Use Valkey for sessions"
    ).entries
    assert [one.is_question for one in entries] == [False, False, False, True]
    assert all(one.ref in entries[-1].text for one in entries[:2])


def test_references_follow_a_renumbered_task():
    theirs = "TODO: Buy paint\nTODO: Paint the gate (After: #2)\nNote: #1 waits for #2, see PR #2"
    entries = {
        one.text: one
        for one in after_merging("TODO: Mend the fence", "TODO: Oil the hinge\nBlocked: #1 by #2", theirs).entries
    }
    assert entries["Paint the gate"].fields["after"] == entries["Buy paint"].handle == "#4"
    assert entries["Mend the fence"].fields["after"] == entries["Oil the hinge"].handle == "#2"
    assert entries["Mend the fence"].details == ["2026-03-04: waits for #4, see PR #2"]


def test_a_task_that_one_side_finished_and_archived_reads_as_finished_at_once(clones):
    ours, theirs = clones
    ours.project.start(1, owner="Bo")
    theirs.project.done(1)
    theirs.project.archive(keep=0)
    for side in clones:
        side.commit()
    ours.run("install", "git")
    ours.git("pull", "--no-rebase")
    assert [item.kind for item in ours.project.entries()] == ["pinned", "note"]
    assert "[DOING][#1]" not in ours.git("show", "HEAD:progress.md").stdout.partition("## Notes")[0]


def test_an_id_that_is_live_here_and_dropped_there_is_mended_by_the_next_write(clones, meet):
    clones[0].project.record("TODO: Prune the pears")
    clones[1].project.record("TODO: Order crates")
    clones[1].project.drop(3, reason="we have enough")
    assert "[#4] Prune the pears" in meet()


def test_code_under_a_task_stays_code(clones, meet):
    code = "  ```sh\n  nail --all\n  ```\n"
    clones[0].project.start(1)
    clones[1].write(re.sub(r"(Mend the north fence.*\n)", rf"\1{code}", clones[1].read()))
    assert code in meet()


def test_their_archived_line_does_not_join_our_archived_block():
    start = "# Archive\n\n## Archived Done\n"
    merged = merge_archives(
        start + "### T2: Paint the shed\n**Status**: done\n", start + "- 2026-03-02: [#3] Oil the gate\n"
    )
    assert [one.id for one in Archive(merged).entries] == [2, 3]


def squash(repo):
    repo.git("merge", "--squash", "side", status=None)
    if "<<<<<<<" in repo.read():
        repo.run("check", "--fix")
    repo.git("add", "-A")
    repo.git("commit", "--allow-empty", "-qm", "squashed")


@pytest.mark.parametrize("has_driver", [True, False])
@pytest.mark.parametrize("line", ["Cancelled: #2 no", "Done: #2"])
def test_a_second_squash_brings_nothing_back(repo, line, has_driver):
    repo.project.record("TODO: Mend the fence")
    repo.run("install", "git")
    if not has_driver:
        repo.git("config", "--remove-section", "merge.recorder")
    repo.commit()
    repo.git("checkout", "-qb", "side")
    repo.project.record("TODO: Order crates")
    repo.commit()
    repo.git("checkout", "-q", "main")
    squash(repo)
    repo.project.record(line)
    repo.project.archive(keep=0)
    repo.commit()
    squash(repo)
    assert [item.text for item in repo.project.entries("tasks")] == ["Mend the fence"]
    assert "[#2]" not in repo.read()
    assert len(repo.project.entries()) == 1 or not has_driver


@pytest.mark.parametrize("order", [1, -1])
def test_a_remark_on_a_cancelled_task_asks_the_owner(clones, meet, order):
    for side, line in zip(
        clones[::order], ("Cancelled: #1 we sold the goats", "Note: #1 posts arrive Friday"), strict=True
    ):
        side.project.record(line)
    meet()
    project = clones[0].project
    [doubt] = project.entries("needs_confirmation")
    assert (project.entries("tasks"), "sold the goats" in doubt.text, "Friday" in doubt.details[0]) == ([], True, True)
    project.confirm(doubt.ref)
    project.add("note", "the next write")
    [task] = project.entries("tasks")
    assert "Friday" in task.details[-1]
    assert project.entries("needs_confirmation") == []


@pytest.mark.parametrize("order", [1, -1])
def test_only_its_own_dependants_follow_a_task_whose_rival_is_archived(clones, meet, order):
    live, archived = clones[::order]
    live.project.record("TODO: Prune the pears\nTODO: Burn the twigs (After: #3)")
    archived.project.record("TODO: Order crates\nTODO: Pack the plums (After: #3)\nDone: #3")
    archived.project.archive(keep=0)
    meet()
    tasks = {item.text: item for item in clones[0].project.entries("tasks")}
    assert tasks["Burn the twigs"].waits_for == (tasks["Prune the pears"].handle,)
    assert tasks["Pack the plums"].waits_for == ()


def test_each_side_keeps_its_own_after():
    sides = (f"TODO: {task}\nBlocked: #1 by #2" for task in ("Buy paint", "Oil the hinge"))
    assert after_merging("TODO: Mend the fence", *sides).entries[0].fields["after"] == "#2, #3"


@pytest.mark.parametrize("backend", ["files", "reftable"])
def test_the_hook_writes_nothing_during_a_cherry_pick(folder, backend):
    if folder.git("init", *["--ref-format=reftable"] * (backend == "reftable"), status=None).returncode:
        pytest.skip("needs git 2.45")
    folder.run("install", "git")
    for text in ("a", "b", "c"):
        folder.write(text, "code.txt")
        folder.commit()
    folder.git("cherry-pick", "HEAD~1", status=1)
    folder.write("Note: Pears", "delta.txt")
    folder.commit()
    assert folder.project.entries() == []


STEPS = st.lists(
    st.tuples(st.sampled_from(["TODO", "Cancelled", "Done", "Note", "archive"]), st.integers(0, 5)), max_size=5
)


def work(state, steps, name, day):
    """Returns the new files, and the words of the tasks that were ended."""
    ended = set()
    for number, (label, which) in enumerate(steps):
        tasks = [entry for entry in Progress(state[0]).entries if entry.kind == "todo"]
        if label == "archive":
            state = record(state, "", day, keep=0)
        elif label == "TODO" or not tasks:
            state = record(state, f"TODO: {name}{number}q {name}{number}z", day)
        else:
            task = tasks[which % len(tasks)]
            state = record(state, f"{label}: #{task.id} by {name} {number}", day)
            ended |= {task.text} if label != "Note" else set()
    return state, ended


def merged(base, ours, theirs):
    both = merged_text(base, ours, theirs), merge_archives(ours[1], theirs[1])
    return record(both, "Note: the next write", 9)


@settings(max_examples=150)
@given(STEPS, STEPS, STEPS, STEPS, STEPS, st.sampled_from(["merge", "rebase", "squash"]))
def test_what_was_ended_stays_ended_and_nothing_else_does(first, early, late, main, between, how):
    base, _ = work(record(("", ""), "Note: rain", 1), first, "base", 2)
    side, ended_early = work(base, early, "early", 3)
    tip, ended_late = work(side, late, "late", 4)
    ours, ended_on_main = work(base, main, "main", 5)
    versions, ended = [base, side, tip, ours], ended_early | ended_late | ended_on_main
    if how != "merge":
        ours, ended_between = work(merged(base, ours, side), between if how == "squash" else [], "between", 6)
        versions, ended = [*versions, ours], ended | ended_between
    text, _ = merged(side if how == "rebase" else base, ours, tip)
    opened = {entry.text for version in versions for entry in Progress(version[0]).entries if entry.kind == "todo"}
    entries = Progress(text).entries
    assert sorted(entry.text for entry in entries if entry.kind == "todo") == sorted(opened - ended)
    ids = [entry.id for entry in entries if entry.id]
    assert len(ids) == len(set(ids))


def test_the_same_after_from_two_clones_keeps_both_though_one_is_archived(clones, meet):
    clones[0].project.record("TODO: Order crates\nBlocked: #1 by #3\nDone: #3")
    clones[0].project.archive(keep=0)
    clones[1].project.record("TODO: Prune the pears\nBlocked: #1 by #3")
    meet()
    assert clones[0].project.show(1).entry.waits_for == ("#4",)
