import json

import pytest

START = "Pinned: Prices are whole cents\nDecision: SQLite for storage\nDone: Paint the shed\nTODO: Mend the fence\nNote: rain again"


@pytest.fixture
def kept(repo):
    repo.project.record(START)
    repo.project.archive(keep=0)
    repo.commit()
    return repo


def edit(folder, old, new, name="progress.md"):
    assert old in folder.read(name)
    folder.write(folder.read(name).replace(old, new), name)


def without(folder, words, name="progress.md"):
    folder.write("".join(line for line in folder.read(name).splitlines(True) if words not in line), name)


def findings(folder, *options, status):
    return [
        (one["level"], one["code"])
        for one in json.loads(folder.run("check", "--json", *options, status=status).stdout)["findings"]
    ]


BREAKS = {
    "rule edited": (lambda f: edit(f, "whole cents", "whole euros"), "protected"),
    "decision removed": (lambda f: without(f, "SQLite"), "protected"),
    "task removed": (lambda f: without(f, "Mend the fence"), "vanished"),
    "task replaced": (lambda f: edit(f, "Mend the fence", "Order crates"), "reused-id"),
    "id doubled": (lambda f: edit(f, "## TODO\n", "## TODO\n- [P1][OPEN][#2] Order crates\n"), "duplicate-id"),
    "archived id reused": (lambda f: edit(f, "## TODO\n", "## TODO\n- [P1][OPEN][#1] Order crates\n"), "duplicate-id"),
    "archive line changed": (lambda f: edit(f, "rain again", "sun", "progress.archive.md"), "archive-changed"),
    "archive deleted": (lambda f: (f.path / "progress.archive.md").unlink(), "archive-changed"),
    "file deleted": (lambda f: (f.path / "progress.md").unlink(), "protected"),
}


@pytest.mark.parametrize("name", BREAKS)
def test_a_broken_promise_is_found_and_repaired(kept, name):
    damage, code = BREAKS[name]
    damage(kept)
    assert ("error", code) in findings(kept, status=1)
    damaged = kept.files()
    kept.run("check", "--fix", "--dry-run", status=1)
    assert kept.files() == damaged
    kept.run("check", "--fix")
    both = kept.read() + kept.read("progress.archive.md")
    assert all(text in both for text in ("whole cents", "SQLite", "[#1] Paint", "[#2] Mend", "rain again"))
    assert "Order crates" in both or b"Order crates" not in b"".join(damaged.values())


def test_ordinary_hand_edits_and_masking_a_secret_pass(kept):
    edit(kept, "whole cents", "whole cents, vault code zq81x")
    kept.commit()
    edit(kept, "zq81x", "[REDACTED]")
    edit(kept, "[P1][OPEN][#2] Mend the fence", "[P0][DOING][#2] Mend the north fence")
    kept.write(kept.read().replace("\n", "\r\n"))
    assert findings(kept, status=0) == []


def test_an_id_from_a_task_deleted_long_ago_is_still_taken(kept):
    without(kept, "Mend the fence")
    kept.commit()
    edit(kept, "## TODO\n", "## TODO\n- [P1][OPEN][#2] Order crates\n")
    assert findings(kept, status=1) == [("error", "reused-id")]


def test_old_faults_and_untidiness_are_only_warnings(kept):
    edit(kept, "## TODO\n", "## TODO\n- [P1][OPEN][#2] Order crates\n-[P1] broken\n")
    kept.commit()
    edit(kept, "## In Progress\n", "")
    edit(kept, "## Notes\n", "## Notes\n- API_KEY=abcd1234efgh\n" + f"- {'long ' * 450}\n" * 101)
    codes = ["archive-due", "duplicate-id", "malformed", "missing-section", "oversized", "secret"]
    assert sorted(findings(kept, status=0)) == [("warning", code) for code in codes]
    assert "abcd1234" not in kept.run("check").stdout


def test_staged_and_against_choose_what_is_compared(kept):
    without(kept, "SQLite")
    kept.run("check", "--staged")
    kept.git("add", "-A")
    assert "progress.md:8: error: Decision" in kept.run("check", "--staged", status=1).stdout
    kept.commit()
    kept.run("check")
    kept.run("check", "--against", "HEAD~1", status=1)
    assert "no revision" in kept.run("check", "--against", "nowhere", status=1).stderr


def test_commits_close_tasks_and_neighbours_become_one_entry(kept):
    subjects = [
        "feat(api): add crate endpoint",
        "feat(api): page the crate list",
        "WIP",
        "fixup! x",
        "test: mend the fence",
        "fix: mend the fence",
    ]
    for number, subject in enumerate(subjects):
        kept.write(subject, f"{number}.txt")
        kept.commit(subject)
    kept.project.record("Note: only the record")
    kept.commit("Update the record")
    hashes = kept.git("log", "--reverse", "--format=%h").stdout.split()
    kept.run("record", "--git", f"{hashes[0]}..")
    text = kept.read()
    assert f"add crate endpoint; page the crate list (evidence: commits {hashes[1]}..{hashes[2]})" in text
    assert f"[#2] Mend the fence (evidence: commit {hashes[6]}, Added: " in text
    assert not any(word in text for word in ("WIP", "fixup", "Update the record"))
    kept.run("record", "--git", f"{hashes[1]}..")
    assert kept.read() == text
    kept.run("record", "--git=--output=x", status=1)


@pytest.mark.parametrize("typed", [".", " ask Ana", " (ask Ana)"])
def test_words_after_the_fields_are_named_to_people_and_agents(folder, typed):
    folder.write(
        "## Pinned\n"
        f"- Use the logger (Scope: `src/**`, Forbid: `print(`, Ref: p-8ef54ad){typed}\n"
        f"- 不要改迁移文件（范围：db/**，禁止：edit）{typed}\n"
        "## TODO\n"
        f"- [P1][OPEN][#1] Mend the fence (Owner: Ana, Added: 2026-03-02){typed}\n"
    )
    for command in ("check", "recap"):
        said = [line for line in folder.run(command).stdout.splitlines() if "are read as text" in line]
        assert [line.split(":")[1] for line in said] == ["2", "3", "5"]


def test_brackets_in_prose_are_not_taken_for_stranded_fields(folder):
    folder.project.add("note", "Write (Scope: src/**) at the end of a rule")
    folder.project.add("todo", "Count the rows (added: five) by hand")
    edit(folder, "## Notes\n", "## Notes\n- Keep it (reason: cost) for now\n")
    assert "read as text" not in folder.run("check").stdout
