"""Progress files that were started without recorder."""

import json
from collections import Counter

import pytest
from helpers.samples import FIXTURES

COUNTS = {
    "shed": {"todo": 1, "done": 1},
    "phases": {"todo": 3, "done": 3},
    "memory-bank": {"todo": 2, "done": 3, "note": 1, "risk": 1, "decision": 1},
    "todo": {"todo": 4, "done": 2},
    "chinese": {"todo": 2, "done": 2, "risk": 1},
    "numbered": {"todo": 1, "done": 1},
}
DELTA = "Pinned: zz rule\nDecision: zz choice\nTODO: zz task\nDoing: yy work\nDone: xx job\nRisk: zz danger\nNote: zz remark"


def load(folder, name):
    folder.write(text := (FIXTURES / "layouts" / f"{name}.md").read_text("utf-8"))
    return text


def meaning(folder):
    return Counter((item.kind, item.text) for item in folder.project.entries())


@pytest.mark.parametrize("name", COUNTS)
def test_every_task_is_seen_and_recording_only_adds_lines(folder, name):
    text = load(folder, name)
    before = meaning(folder)
    assert Counter(kind for kind, _ in before.elements()) == COUNTS[name]
    result = folder.project.record(DELTA)
    assert result.warnings == []
    assert meaning(folder) == before + Counter((one.kind, one.text) for one in result.statements)
    remaining = iter(folder.read().split("\n"))
    assert all(line in remaining for line in text.split("\n")[:-1])
    assert folder.project.record(DELTA).changes == []


@pytest.mark.parametrize("name", COUNTS)
def test_a_box_is_ticked_and_unticked_in_place(folder, name):
    text = load(folder, name)
    lines = text.split("\n")
    for task in (one for one in folder.project.entries("todo") if "[ ]" in lines[one.line - 1]):
        folder.project.done(task.ref)
        assert folder.read().split("\n") == [
            one.replace("[ ]", "[x]") if at == task.line else one for at, one in enumerate(lines, 1)
        ]
        folder.project.edit(task.ref, state="open")
        assert folder.files() == {str(folder.path / "progress.md"): text.encode()}


def test_a_handle_works_everywhere_and_headings_are_the_context(folder):
    load(folder, "phases")
    meter, vent, tests = folder.project.entries("todo")
    assert [one.fields["context"] for one in (meter, tests)] == ["Phase 1: Sensors", "Phase 2: Vents"]
    folder.run("start", vent.ref, "--owner", "Bo")
    folder.run("edit", tests.ref, "--after", vent.ref)
    assert [one.ref for one in folder.project.entries(ready=True)] == [meter.ref]
    folder.project.record(f"Done: {vent.ref} it opens (evidence: PR #4)\nCancelled: {meter.ref} no meter")
    assert "1. [x] Drive the roof vent (Owner: Bo, evidence: PR #4)\n" in folder.read()
    assert [one.ref for one in folder.project.entries(ready=True)] == [tests.ref]
    assert folder.project.show(meter.ref).entry.why == "no meter"


def test_what_is_not_read_is_said(folder):
    load(folder, "memory-bank")
    for output in (folder.run("list").stderr, folder.run("recap").stdout):
        assert output.count("2, in Reading (progress.md:24)") == 1
    load(folder, "shed")
    assert folder.run("list").stderr == ""


def test_a_diary_keeps_its_bytes_and_gains_one_section(folder, today):
    folder.write(text := (FIXTURES / "dialects/foreign-diary/progress.md").read_text("utf-8"))
    assert folder.project.entries() == []
    folder.project.record("Note: rain again")
    assert folder.read() == text + "\n## Notes\n- 2026-03-02: rain again (Ref: n-481c7ed)\n"


@pytest.mark.parametrize("heading", ["## TDOO", "##TODO"])
def test_a_misspelt_heading_is_read_with_a_warning(folder, heading):
    folder.write(f"## Decisions\n- Use SQLite\n\n{heading}\n- [P1][OPEN][#4] Mend the fence\n\n## Done\n")
    assert "progress.md:4: this heading" in folder.run("list").stderr
    assert "progress.md:4: this heading" in folder.run("add", "todo", "Oil the hinge").stderr
    assert [(item.kind, item.id) for item in folder.project.entries()] == [("decision", None), ("todo", 4), ("todo", 5)]


@pytest.mark.parametrize("name", ["PROGRESS.md", "docs/progress.md", "memory-bank/progress.md"])
@pytest.mark.parametrize("settings", [None, "[tool.recorder]\nstale_days = 3\n[tool.other]\nfile = 1\n"])
def test_no_second_record_is_made_in_silence(repo, name, settings):
    repo.write("# Shed\n- [ ] Paint the fence\n", name)
    if settings:
        repo.write(settings, "pyproject.toml")
    assert f"init --file {name}" in repo.run("add", "note", "rain", status=1).stderr
    assert f"init --file {name}" in repo.run("list").stderr
    repo.run("init", "--file", name)
    repo.run("add", "note", "rain")
    assert [one["text"] for one in json.loads(repo.run("list", "--json").stdout)["entries"]] == [
        "Paint the fence",
        "rain",
    ]
    assert "progress.md" not in [path.name for path in repo.path.iterdir()]
    assert (repo.path / ".recorder.toml").exists() == (not settings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## TODO\n### Paint\n- **ID**: TODO-001\n- **Status**: Pending\n",
            "### Oil the hinge\n- **ID**: TODO-002\n- **Status**: Pending\n",
        ),
        ("## Work\n### ID-006: [In Progress] Paint\n\n### ID-NGINX-FIX: Proxy\n", "[#7] Oil the hinge"),
        (
            "## TODO\n### ID-006: [In Progress] Paint\n\n### ID-NGINX-FIX: Proxy\n**Status**: Pending\n",
            "### ID-007: Oil the hinge",
        ),
        ("## TODO\n### #1: Paint\n", "### #2: Oil the hinge"),
        ("## TODO\n- [ ] T001 Paint\n", "- [ ] T002 Oil the hinge"),
    ],
)
def test_a_new_task_takes_its_neighbours_id_scheme(folder, text, expected):
    folder.write(text)
    [change] = folder.project.add("todo", "Oil the hinge").changes
    assert expected in folder.read()
    assert folder.project.show(change.id).entry.text == change.text == "Oil the hinge"


def test_the_hook_lets_the_owner_tick_and_tidy_and_the_archiver_leaves_their_lists(repo):
    text = load(repo, "memory-bank")
    repo.run("install", "git")
    repo.commit()
    assert repo.project.archive(keep=0).archived == {"notes": 0, "done": 0}
    for old, new in [
        ("[ ] Refund", "[x] Refund"),
        ("We moved from a shared sheet to", "Now"),
        ("- Members can book a kiln slot\n", ""),
    ]:
        repo.write(text := text.replace(old, new))
        repo.commit()


def tasks(folder):
    return [(item.text, item.priority, item.waits_for) for item in folder.project.entries("tasks")]


def test_boxes_are_archived_with_their_sub_boxes(folder):
    rows = "".join(f"- [x] Row {number}\n  - [x] Dig\n  - [x] Plant {number}\n" for number in range(41))
    stuck = "- [x] Pond\n  - [ ] Fish\n- Shed\n  - [x] Roof\n"
    folder.write(f"# Farm\n\n## Completed\n{rows}{stuck}")
    ref = folder.project.entries()[122].ref
    folder.run("record", stdin="Note: Pears")
    archive = folder.read("progress.archive.md")
    assert rows[rows.index("- [x] Row 17") :] in archive
    assert rows[: rows.index("- [x] Row 17")] + stuck in folder.read()
    assert folder.project.show(ref).entry.text == "Plant 40"
    folder.run("archive", "--keep", "0")
    assert "Row" not in folder.read()
    assert stuck in folder.read()
    assert folder.read("progress.archive.md").count("Dig") == 41


@pytest.mark.parametrize(
    "text",
    [
        "### T1: Fit the roof\n**Status**: Two panels left\n",
        "### T1: Fit the roof\n- **Status:** Two panels left\n\n## Done\n### T0: Dig\n- **Status:** done\n",
        "| ID | Task | Status |\n|---|---|---|\n| 1 | Fit the roof | Two panels left |\n",
        "| ID | Task | Status |\n|---|---|---|\n| 1 | Fit the roof | Two panels left |\n\n## Done\n| ID | Task | Status |\n|---|---|---|\n",
        "| ID | Task | Priority |\n|---|---|---|\n| 1 | Fit the roof | Two panels left |\n",
    ],
)
def test_words_that_we_cannot_read_are_kept(folder, text):
    folder.write(f"## TODO\n{text}")
    folder.project.done(1)
    assert tasks(folder) == []
    assert b"Two panels left" in b"".join(folder.files().values())


NUMBERED = "| # | Feature | Status | Source | Depends on |\n|---|---|---|---|---|\n| 1 | Dig | open | Ana | |\n| 2 | Plant | open | Bo | 1 |\n"


def test_a_numbered_table(folder):
    folder.write(f"## TODO\n{NUMBERED}")
    assert tasks(folder) == [("Dig", "P1", ()), ("Plant", "P1", ("#1",))]
    assert not any(item.auto for item in folder.project.entries())
    folder.project.edit(2, text="Plant pears")
    assert "| 2 | Plant pears | open | Bo | 1 |" in folder.read()
    assert folder.project.add("todo", "Water").changes[0].id == 3
    folder.project.done(1)
    assert [(item.text, item.details) for item in folder.project.entries("done")] == [("Dig", ("Source: Ana",))]
    assert tasks(folder) == [("Plant pears", "P1", ()), ("Water", "P1", ())]


def test_row_numbers_never_take_another_tasks_id(folder):
    folder.write(f"## TODO\n{NUMBERED}\n## Done\n- 2026-03-02: [#1] Buy the field\n")
    assert [item.id for item in folder.project.entries()] == [None, None, 1]


@pytest.mark.parametrize(
    "aside",
    [
        "| Status | Meaning |\n|---|---|\n| open | Nobody has begun |\n",
        "**Status legend**\n\n- [ ] Nobody has begun\n- [x] Over\n",
        "| Task | Status |\n|---|---|\n\n| 状态 | 说明 |\n|---|---|\n| 待办 | 还没开始 |\n",
        "图例：\n- [ ] 未开始\n",
        "### Out of scope (v1)\n| Task | Why |\n|---|---|\n| Bees | Too late |\n\n### Now",
        "## Non-goals\n- [ ] Bees\n\n## Plan",
    ],
)
def test_a_legend_and_what_is_out_of_scope_are_no_tasks(folder, aside):
    folder.write(f"## TODO\n{aside}\n- [ ] Add a legend\n")
    folder.project.add("todo", "Water")
    assert sorted(item.text for item in folder.project.entries()) == ["Add a legend", "Water"]
    assert aside in folder.read()


def test_headings_give_priority_and_words_give_order(folder):
    folder.write(
        "## 🔴 High Priority\n- [ ] #1 Dig\n- [ ] Plant (Depends on: #1)\n## Low priority tasks\n- [ ] Pick\n  - Depends on: #1, #812\n"
        "## High-level design\n- [ ] Sell, which no longer depends on #1\n"
    )
    assert [task[1:] for task in tasks(folder)] == [("P0", ()), ("P0", ("#1",)), ("P2", ("#1",)), ("P1", ())]
    before = folder.read()
    folder.project.done(folder.project.entries()[1].ref)
    assert folder.read() == before.replace("[ ] Plant", "[x] Plant")


@pytest.mark.parametrize(
    "bullets", ["- **Severity**: High\n- **Description**: It drips\n", "- Description: It drips\n- Severity: High\n"]
)
def test_a_described_heading_is_one_risk(folder, bullets):
    folder.write(f"## Known Issues\n### The roof leaks\n{bullets}\n### The gate sticks\n{bullets}")
    folder.project.add("risk", "Frost")
    assert [item.text for item in folder.project.entries("risk")] == ["The roof leaks", "The gate sticks", "Frost"]
    folder.project.drop(folder.project.entries()[0].ref, reason="mended")
    assert "### The roof leaks" in folder.read("progress.archive.md")


def test_the_refs_that_release_2_gave_still_find_their_lines(folder):
    frozen = json.loads((FIXTURES / "releases" / "0.2.0-refs.json").read_text("utf-8"))
    folder.write(frozen["progress.md"])
    for ref, line in frozen["lines"].items():
        entry = folder.project.show(ref).entry
        assert entry.line <= line <= entry.line + len(entry.details), ref


def test_a_chart_has_a_legend_too(folder):
    folder.write("## TODO\n### Legend\n- [ ] Fix the colours\n\n**Low priority**\n- [ ] Add a border\n")
    assert tasks(folder) == [("Fix the colours", "P1", ()), ("Add a border", "P2", ())]


def test_a_state_may_be_a_mark_or_have_words_after_it(folder):
    states = ("✅", "Done (v1.2)", "🚧", "进行中（还差两个）")
    rows = "".join(f"| {number} | Row {number} | {state} |\n" for number, state in enumerate(states, 1))
    folder.write(f"## Tasks\n| # | Feature | Status |\n|---|---|---|\n{rows}")
    assert [item.kind for item in folder.project.entries()] == ["done", "done", "doing", "doing"]
    folder.project.edit(2, state="open")
    folder.project.done(4)
    assert [folder.project.show(number).entry.kind for number in (2, 4)] == ["todo", "done"]
    assert "还差两个" in folder.read()


def test_risks_under_a_title_have_it_as_their_context(folder):
    folder.write("## Known Issues\n### Slow search\n- Takes 5 s\n\n### Gate\n**Severity**: Low\n\nIt sticks.\n")
    found = [(item.text, item.fields.get("context")) for item in folder.project.entries()]
    assert found == [("Takes 5 s", "Slow search"), ("Gate", None)]


def test_no_break_spaces_between_fields(folder):
    line = "- Never log emails (Reason: the law, Scope: src/**, Added: 2026-03-02)\n"
    folder.write("## Pinned\n" + line + line.replace(" ", "\xa0"))
    plain, pasted = folder.project.entries()
    assert (pasted.ref, pasted.date, pasted.fields["scope"]) == (plain.ref, "2026-03-02", "src/**")


HIGHEST_IS_TWO = [
    "| ID | Task |\n|---|---|\n| 1 | Dig |\n| 2 | Hoe |\n",
    "| # | Task |\n|---|---|\n| 1 | Dig |\n| 2 | Hoe |\n",
    "- [#1] Dig\n- [#2] Hoe\n",
]


@pytest.mark.parametrize("lines", HIGHEST_IS_TWO)
@pytest.mark.parametrize(("section", "command"), [("TODO", "drop 2 --reason rain"), ("Done", "archive --keep 0")])
def test_an_id_stays_taken_after_its_line_has_left(folder, lines, section, command):
    folder.write(f"## {section}\n{lines}")
    folder.run(*command.split())
    assert "Hoe" not in folder.read()
    assert folder.project.add("todo", "Paint the shed").changes[0].id == 3


@pytest.mark.parametrize("lines", HIGHEST_IS_TWO)
def test_an_id_stays_taken_within_the_delta_that_cancels_it(folder, lines):
    folder.write(f"## TODO\n{lines}")
    changes = folder.project.record("Cancelled: #2 rain\nTODO: Paint the shed\n").changes
    assert [(change.action, change.id) for change in changes] == [("dropped", 2), ("added", 3)]


def test_a_remark_leaves_a_rows_title_alone_and_follows_it_out_of_the_table(folder):
    folder.write(
        "## TODO\n| # | Task | Status | Owner |\n|---|---|---|---|\n| 2 | Build export | Open | |\n\n## Done\n"
    )
    for note in ("half a|b", "nearly"):
        folder.project.edit(2, note=note)
    folder.project.edit(2, owner="Ana")
    for _ in range(2):
        [task] = folder.project.entries()
        assert (task.text, task.fields["owner"]) == ("Build export", "Ana")
        assert [detail[12:] for detail in task.details] == ["half a|b", "nearly"]
        folder.project.done(2)


def test_a_parents_fields_are_no_part_of_its_childs_context(folder):
    folder.write("## TODO\n- [ ] Write docs\n  - [ ] API docs\n")
    folder.project.edit(folder.project.entries()[0].ref, text="Write manual")
    assert folder.project.entries()[1].fields["context"] == "Write manual"
