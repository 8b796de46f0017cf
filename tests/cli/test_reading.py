import json

import pytest
from helpers.terminal import on_terminal

from recorder.cli.terminal import width
from recorder.recall.recap import tokens_in


def texts(folder, *arguments):
    return [entry["text"] for entry in json.loads(folder.run(*arguments, "--json").stdout)["entries"]]


@pytest.fixture
def farm(folder):
    old = "TODO: P0 Mend the fence by 2020-02-01 (Owner: Bo)\nDecision: Use SQLite for storage\nNote: ancient remark\nDone: 重跑gen-itgc后修复用户身份校验"
    folder.run("record", "--date", "2020-01-01", "--archive", stdin=old)
    folder.project.archive(keep=0)
    folder.project.record(
        "Pinned: Whole cents\nDoing: Prune the pears (Owner: Ana)\nTODO: Calibrate the scales\nDecision: Use Postgres instead of SQLite"
    )
    return folder


@pytest.mark.parametrize("command", [["list"], ["recap"], ["search", "x"], ["digest"], ["check"], ["review"]])
def test_reading_creates_nothing(folder, command):
    assert folder.run(*command).stdout
    assert json.loads(folder.run(*command, "--json").stdout)["schema"] == 1
    assert list(folder.path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["tasks"], ["Mend", "Calibrate", "Prune"]),
        (["--priority", "p0"], ["Mend"]),
        (["--owner", "ana"], ["Prune"]),
        (["--state", "doing"], ["Prune"]),
        (["--overdue"], ["Mend"]),
        (["--stale"], ["Mend"]),
        (["decisions"], ["Use", "Use"]),
    ],
)
def test_list_filters(farm, options, expected):
    assert [text.split()[0] for text in texts(farm, "list", *options)] == expected


def test_chinese_tables_fit_80_columns(folder):
    folder.project.add("todo", "修复" + "很长的任务" * 20)
    lines = on_terminal(folder, "list", env={"NO_COLOR": "1"})[1].splitlines()
    assert max(map(width, lines)) <= 80
    assert width(lines[0][: lines[0].index("内容")]) == width(lines[1][: lines[1].index("修复")])


@pytest.mark.parametrize("query", ["身份", "itgc", "用戶身份", "修复身份校验"])
def test_search_finds_words_inside_unspaced_text_in_the_archive(farm, query):
    (item,) = farm.project.search(query)
    assert (item.kind, item.date, item.file) == ("done", "2020-01-01", "progress.archive.md")
    assert item.text in farm.read(item.file).split("\n")[item.line - 1]


def test_search_ranks_and_forgives_typos(farm):
    assert texts(farm, "search", "calibarte") == ["Calibrate the scales"]
    assert texts(farm, "search", "sqlite storage")[0] == "Use SQLite for storage"
    assert texts(farm, "search", "#3") == ["Prune the pears"]
    assert texts(farm, "search", "zeppelin") == []


def test_recap_orders_by_tier_and_leaves_out_what_was_overturned_or_archived(farm):
    text = farm.project.recap()
    positions = [
        text.index(words)
        for words in ("Whole cents", "Prune", "Mend", "Calibrate", "Use Postgres", "2020-01-01 › 重跑")
    ]
    assert positions == sorted(positions)
    assert "Use SQLite for storage" not in text
    assert "ancient" not in text


@pytest.mark.parametrize("word", ["chore", "很长的杂务"])
@pytest.mark.parametrize("budget", [None, 400])
def test_recap_keeps_its_budget_and_no_tier_starves_the_next(folder, word, budget):
    sections = {"Pinned": 2, "In Progress": 200, "TODO": 200, "Decisions": 200, "Done": 40}
    folder.write(
        "".join(
            f"## {name}\n" + "".join(f"- {name} {word} {n} end\n" for n in range(count))
            for name, count in sections.items()
        )
    )
    text = folder.project.recap(budget=budget)
    lines = [line for line in text.splitlines() if line.startswith("- ")]
    assert (budget or 2400) * 0.8 < tokens_in(text) <= (budget or 2499)
    assert len(text) < 10_000
    assert all(f" {name} {word}" in text for name in sections)
    assert all(line.endswith(" end") for line in lines)
    assert str(642 - len(lines)) in text.splitlines()[-1]


def test_only_pinned_may_exceed_the_budget(farm):
    done = farm.run("recap", "--budget", "10")
    assert [line for line in done.stdout.splitlines() if line.startswith("- ")] == [
        f"- [{farm.project.entries()[0].ref}] Whole cents"
    ]
    assert "over the budget" in done.stderr


def test_recap_by_topic_and_by_owner(farm):
    farm.project.record("".join(f"TODO: Buy thing{number}\n" for number in range(60)) + "TODO: P2 Order beehives")
    assert "beehives" not in farm.project.recap(budget=200)
    assert "beehives" in farm.project.recap(budget=200, about="beehive")
    own = farm.project.recap(owner="Ana")
    assert [words in own for words in ("Prune", "Whole cents", "Mend", "Calibrate")] == [True, True, True, False]


def test_decay_is_off_by_default_and_never_touches_pinned(folder):
    folder.run("record", "--date", "2020-01-01", stdin="Pinned: Whole cents\nDecision: SQLite")
    assert [item.importance for item in folder.project.entries()] == [1, 0.8]
    folder.write("decay_days = 30", ".recorder.toml")
    assert [item.importance for item in folder.project.entries()] == [1, 0]


def test_digest_gives_each_day_three_short_lines_from_both_files(farm):
    farm.project.add("pinned", "A very long rule " * 9)
    days = json.loads(farm.run("digest", "--json").stdout)["days"]
    assert days[1] == {
        "date": "2020-01-01",
        "lines": ["重跑gen-itgc后修复用户身份校验", "Mend the fence by 2020-02-01", "ancient remark"],
    }
    assert len(days[0]["lines"]) == 3
    assert max(map(len, days[0]["lines"])) <= 50
    assert "2020" not in farm.run("digest", "--since", "2021-01-01").stdout


def test_search_of_a_large_record_finds_what_that_of_a_small_one_does(folder):
    filler = "".join(f"- 2025-01-05: Watered row {number}\n" for number in range(1500))
    wanted = (
        "- 2025-02-01: Grafted the quince\n  - with rootstock from Angers\n"
        "\n## Archived Done\n| ID | Task |\n|---|---|\n| 7 | Net the cherries |\n"
        "\n### #8: Mend the press\n- **Owner**: Odile\n- needs a new spindle\n"
    )
    tasks = "".join(f"- [P1][OPEN][#{number}] Check tree {number} (Added: 2026-01-05)\n" for number in range(10, 1500))
    found = []
    for notes, todo in (("", ""), (filler, tasks)):
        folder.write(f"# Project Archive: orchard\n\n## Archived Notes\n{notes}{wanted}", "progress.archive.md")
        folder.write(f"# Project: orchard\n\n## TODO\n- [P1][OPEN][#9] Order quince crates\n{todo}")
        queries = ("rootstock", "cherries", "spindle", "qiunce", "#7", "#8", "#9")
        found.append([[item.text for item in folder.project.search(query)] for query in queries])
    assert found[0] == found[1]
    assert all(found[0])
