import datetime
import json

import pytest
from helpers.terminal import on_terminal


def entries(folder, *options):
    return json.loads(folder.run("list", "--json", *options).stdout)["entries"]


def ref_of(folder, words):
    return next(item.ref for item in folder.project.entries() if words in item.text)


def test_add_always_adds_word_for_word(folder, today):
    for _ in range(2):
        folder.project.add("todo", "Maybe mend\nthe fence", priority="0", owner="Bo", due="Friday")
    assert "- [P0][OPEN][#2] Maybe mend the fence (Owner: Bo, Due: 2026-03-06, Added: 2026-03-02)\n" in folder.read()


def test_an_added_twin_of_an_archived_note_is_not_taken_for_a_leftover(folder):
    folder.project.add("note", "rain")
    folder.project.archive(keep=0)
    folder.project.add("note", "rain")
    folder.project.add("todo", "Mend the fence")
    assert [item.text for item in folder.project.entries("note")] == ["rain"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["add", "chore", "x"], 2, "not a kind"),
        (["add", "todo", " "], 1, "empty"),
        (["add", "todo", "x", "--due", "soonish"], 1, "2026-03-06"),
        (["add", "note", "x", "--mitigation", "y"], 1, "no mitigation"),
        (["add", "note", "x" * 2001], 1, "2,000"),
        (["done", "7"], 1, 'TODO #1 "Mend the fence"'),
        (["done", "fence"], 1, 'TODO #1 "Mend the fence"'),
        (["start", "2"], 1, "--state doing"),
        (["drop", "1"], 1, "--reason"),
        (["confirm", "1", "--as", "risk"], 1, "not a Needs-Confirmation"),
        (["edit", "1"], 2, "what to change"),
    ],
)
def test_a_mistake_is_refused_with_the_next_step(folder, arguments, status, message):
    folder.project.record("TODO: Mend the fence\nDone: Paint the shed")
    before = folder.files()
    assert message in folder.run(*arguments, status=status).stderr
    assert folder.files() == before


def test_an_ambiguous_id_is_refused(folder):
    folder.write("## TODO\n- [#1] one\n- [#1] two\n")
    assert "ambiguous" in folder.run("done", "1", status=1).stderr


def test_a_task_is_started_finished_reopened_and_reworded(repo):
    delta = "TODO: P0 Mend the fence\nDone: Mend the fence"
    repo.project.record(delta.split("\n")[0])
    repo.commit()
    repo.run("start", "#1")
    assert entries(repo)[0]["kind"] == "doing"
    repo.run("done", "1", "--evidence", "PR #4")
    assert "[#1] Mend the fence (Priority: P0, evidence: PR #4, Added: " in repo.read()
    repo.run("edit", "1", "--state", "open", "--text", "Replace all posts", "--priority", "P2", "--evidence", "")
    assert "[P2][OPEN][#1] Replace all posts (Added: " in repo.read()
    repo.run("check")
    assert repo.project.record(delta).changes == []


@pytest.mark.parametrize("label", ["Pinned", "Decision", "TODO", "Done", "Risk", "Assumption", "Note"])
def test_a_dropped_entry_is_archived_verbatim_and_stays_away(repo, label):
    repo.project.record(f"{label}: Whole cents\n  - no floats")
    repo.commit()
    lines = "".join(line for line in repo.read().splitlines(True) if "cents" in line or "floats" in line)
    repo.run("drop", ref_of(repo, "cents"), "--reason", "we bill in euros")
    assert (
        f"## Archived Changes\n{lines}  - Dropped on {datetime.date.today()} (Reason: we bill in euros, Kind: {label})\n"
        in repo.read("progress.archive.md")
    )
    repo.run("check")
    assert repo.project.record(f"{label}: Whole cents\n  - no floats").changes == []
    assert repo.project.entries() == []


def test_protected_entries_cannot_be_edited(folder):
    folder.project.add("pinned", "Whole cents")
    assert "recorder drop" in folder.run("edit", ref_of(folder, "cents"), "--text", "x", status=1).stderr


@pytest.mark.parametrize(
    ("doubt", "options", "kind", "text"),
    [
        ("Maybe we should add frost alerts", [], "todo", "Add frost alerts"),
        ("Pinned: prices must probably be rounded", [], "pinned", "Prices must be rounded"),
        ("建议使用 Redis", [], "decision", "使用 Redis"),
        ("也许应该补上测试", [], "todo", "补上测试"),
        (
            "Maybe we should add frost alerts",
            ["--as", "decision", "--text", "Alerts by SMS"],
            "decision",
            "Alerts by SMS",
        ),
    ],
)
def test_confirming_promotes_without_the_hedge(folder, doubt, options, kind, text):
    folder.project.record(doubt)
    folder.run("confirm", folder.project.entries()[0].ref, *options)
    assert [(item.kind, item.text) for item in folder.project.entries()] == [(kind, text)]
    assert folder.project.record(doubt).changes == []


def test_confirming_a_close_call_merges_the_two_tasks(repo):
    delta = (
        "TODO: Show the harvest chart on the farm dashboard\nDone: Show the yield chart on the farm dashboard, PR #4"
    )
    repo.project.record(delta)
    repo.commit()
    repo.run("confirm", ref_of(repo, "same task"))
    (task,) = repo.project.entries()
    assert (task.id, task.kind, task.fields) == (1, "done", {"evidence": "PR #4"})
    repo.run("check")
    assert repo.project.record(delta).changes == []


def test_review_takes_single_keys(folder):
    folder.project.record(
        "\n".join(f"Maybe we should buy {thing}" for thing in ("crates", "bees", "nets", "goats", "ducks"))
    )
    assert on_terminal(folder, "review", keys=b"yndsq")[0] == 0
    kinds = {item.text.split()[-1]: item.kind for item in folder.project.entries()}
    assert kinds == {"crates": "todo", "nets": "decision", "goats": "needs_confirmation", "ducks": "needs_confirmation"}


def test_undo_goes_several_deep_and_ids_are_still_given_once(folder):
    history = [folder.files()]
    for command in (
        ["add", "todo", "Mend the fence"],
        ["done", "1"],
        ["archive", "--keep", "0"],
        ["add", "note", "rain"],
    ):
        folder.run(*command)
        history.append(folder.files())
    assert "rain" in folder.run("undo", "--dry-run").stdout
    for expected in reversed(history[:-1]):
        assert "undone" in folder.run("undo").stdout
        assert folder.files() == expected
    assert "nothing to undo" in folder.run("undo", status=1).stderr
    assert folder.project.add("todo", "Prune the pears").changes[0].id == 2


def test_undo_refuses_to_overwrite_a_hand_edit_or_committed_archive_lines(repo):
    repo.project.add("note", "rain")
    repo.project.archive(keep=0)
    repo.commit()
    assert "committed" in repo.run("undo", status=1).stderr
    repo.project.add("note", "sun")
    repo.write(repo.read() + "mine\n")
    assert "edited since" in repo.run("undo", status=1).stderr
    assert repo.read().endswith("mine\n")


def test_undo_data_and_output_hold_no_secret_that_was_typed_into_the_file(folder):
    folder.write("## TODO\n- [#1] rotate API_KEY=abcd1234efgh\n")
    shown = folder.run("done", "1").stdout + folder.run("list", "--json").stdout + folder.run("recap").stdout
    assert "abcd1234" not in shown + "".join(path.read_text() for path in (folder.path / ".recorder").iterdir())


def test_an_archived_id_is_named_as_such(folder):
    folder.project.add("done", "Draw the logo")
    folder.project.archive(keep=0)
    assert '"Draw the logo" is finished' in folder.run("start", "1", status=1).stderr


def test_a_mistyped_file_is_not_taken_for_an_empty_record(folder):
    assert "no file nope.md" in folder.run("check", "--file", "nope.md", status=1).stderr
    assert "no file nope.md" in folder.run("list", "--file", "nope.md").stderr
