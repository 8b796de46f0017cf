"""Corrections, related entries, dormancy, suspects, and the owner's say over rules."""

import json

import pytest

from recorder import RecorderError

AGENT = {"CLAUDECODE": "1"}


def say(folder, text, day=None, env=(), **options):
    env = dict(env) | ({"RECORDER_TODAY": day} if day else {})
    return json.loads(folder.run("record", "-", "--json", stdin=text, env=env, **options).stdout)


def ref(folder, words):
    return next(item.handle for item in folder.project.entries() if words in item.text)


def holding(folder, kind=None):
    return [item.text for item in folder.project.entries(kind) if not item.superseded]


def move_on(folder, day):
    say(folder, "".join(f"Note: Orchard row {day} {number}\n" for number in range(26)), day)


def suspects(folder):
    return {one.text: one.code for one in folder.project.tidy()}


@pytest.mark.parametrize("label", ["Updated: ", "更新："])
def test_updated_rewords_a_finished_task_and_keeps_the_old_words(folder, label):
    say(folder, "Done: Invoice PDF is cut off")
    say(folder, f"{label}#1 Invoice PDFs now fit the page")
    assert holding(folder) == ["Invoice PDFs now fit the page"]
    assert "is cut off" in folder.read("progress.archive.md")
    assert say(folder, "Done: Invoice PDF is cut off")["changes"] == []


@pytest.mark.parametrize("line", ["Updated: {decision} Use Redis", "Updated: #9 Words", "Updated: #1", "Confirmed: #9"])
def test_a_correction_that_cannot_act_changes_nothing_and_says_why(folder, line):
    say(folder, "Decision: Use SQLite\nTODO: Add export")
    before = folder.files()
    assert say(folder, line.format(decision=ref(folder, "SQLite")))["warnings"]
    assert folder.files() == before


def test_what_was_archived_can_still_be_corrected(repo):
    say(repo, "Note: The kiosk runs firmware 3\nDone: Cached the prices\nNote: Staging is down")
    kiosk, staging = ref(repo, "kiosk"), ref(repo, "Staging")
    output = repo.run("archive", "--keep", "0").stdout
    assert "firmware 3" in output
    repo.commit()
    say(repo, f"Updated: {kiosk} The kiosk runs firmware 4\nCancelled: #1 reverted\nCancelled: {staging} it is back")
    assert holding(repo) == ["The kiosk runs firmware 4"]
    found = repo.project.search("kiosk") + repo.project.search("prices") + repo.project.search("staging")
    assert [item.text for item in found if not item.superseded] == ["The kiosk runs firmware 4"]
    repo.run("check")


def test_a_task_replaces_another_and_inherits_its_dependants(folder):
    say(folder, "TODO: Export orders as CSV\nTODO: Announce it (After: #1)")
    say(folder, "TODO: Export orders as XLSX (Replaces: #1)")
    assert [(item.id, item.waits_for) for item in folder.project.entries()] == [(2, ("#3",)), (3, ())]
    assert say(folder, "TODO: Export orders as XLSX (Replaces: #1)")["changes"] == []


def test_a_cancelled_decision_keeps_its_bytes_and_stays_ended_from_the_archive(folder):
    say(folder, "Decision: Sessions live in Redis")
    say(folder, f"Cancelled: {ref(folder, 'Redis')} too costly")
    folder.run("archive", "--keep", "0")
    [decision] = folder.project.entries()
    assert decision.superseded
    assert "Redis" not in folder.project.recap()


def test_following_the_related_line_leaves_one_done_entry(folder):
    say(folder, "TODO: Investigate why receipts bounce\nTODO: Add a dark theme")
    [near] = say(folder, "Done: Receipts no longer bounce, since Postmark sends them (evidence: PR #4)")["related"]
    assert near["ref"] == "1"
    say(folder, near["fix"])
    [done] = folder.project.entries("done")
    assert (done.id, done.outcome, done.fields["evidence"]) == (
        1,
        "Receipts no longer bounce, since Postmark sends them",
        "PR #4",
    )
    assert "bounce → Receipts no longer" in folder.run("list").stdout
    assert say(folder, "Done: Receipts no longer bounce, since Postmark sends them (evidence: PR #4)")["changes"] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Note: The Stripe webhook fires twice", "Note: The Stripe webhook fires twice after a timeout"),
        ("Decision: Orders are kept in one SQLite file", "Decision: Orders are kept in one SQLite file, with backups"),
        ("Pinned: Never push straight to main", "Pinned: Never push straight to main or to a release branch"),
        ("决策：订单数据存放在 SQLite", "决策：订单数据存放在 SQLite，每天备份"),
    ],
)
def test_related_changes_nothing_until_its_line_is_recorded(folder, old, new):
    first = say(folder, old)["changes"][0]["text"]
    [near] = say(folder, new)["related"]
    assert first in holding(folder)
    say(folder, near["fix"])
    assert first not in holding(folder)
    assert len([item for item in folder.project.entries() if item.text == new.replace("：", ": ").split(": ")[1]]) == 1
    assert say(folder, near["fix"])["changes"] == []


def test_related_is_silent_when_nothing_is_near(folder):
    say(folder, "TODO: Add a dark theme\nRisk: Imports may time out")
    assert say(folder, "Done: Add the invoice footer")["related"] == []


def test_dormancy_counts_later_entries_and_a_confirmation_ends_it(folder):
    say(folder, "TODO: Try WebGL\nTODO: [P0] Patch login\nTODO: File taxes (Due: 2099-01-01)", "2026-01-05")
    assert suspects(folder) == {}
    move_on(folder, "2026-01-06")
    assert suspects(folder) == {"Try WebGL": "dormant"}
    assert folder.project.entries(ready=True)[-1].dormant
    say(folder, "Confirmed: #1", "2026-01-07")
    assert suspects(folder) == {}
    assert say(folder, "Confirmed: #1", "2026-01-07")["changes"] == []
    move_on(folder, "2026-01-09")
    assert suspects(folder) == {"Try WebGL": "dormant"}
    say(folder, "Confirmed: #1", "2026-01-10")
    assert suspects(folder) == {}


def test_the_opening_names_other_suspects_each_time(repo):
    fruits = ["figs", "plums", "limes", "dates", "kiwis", "mangos"]
    say(repo, "".join(f"TODO: Plant {fruit}\n" for fruit in fruits), "2026-01-05")
    move_on(repo, "2026-01-06")
    named = []
    for _ in range(2):
        opening = repo.run("hook", "session-start", stdin="{}").stdout
        named += [fruit for fruit in fruits if f"Plant {fruit}" in opening]
    assert sorted(named) == sorted(fruits)


def test_tidy_finds_each_kind_changes_nothing_and_its_lines_settle_them(repo):
    repo.write("pass\n", "src/legacy_cart.py")
    lines = [
        "TODO: Paginate the warehouse report",
        "Note: Discounts are computed in legacy_cart.py",
        "Note: The staging database is wiped every night",
        "Note: Every night the staging database gets wiped",
        "Decision: Use Redis for sessions",
        "Decision: Use Memcached for sessions",
    ]
    say(repo, "\n".join(lines), "2020-01-05")
    repo.commit()
    (repo.path / "src/legacy_cart.py").unlink()
    repo.commit("feat: paginate warehouse reports")
    repo.write(repo.read().replace("## Notes\n", "## Notes\n- Needs-Confirmation: Gone? (About: #77, Kind: Drop)\n"))
    before = repo.files()
    found = json.loads(repo.run("tidy", "--json").stdout)["suspects"]
    assert repo.files() == before
    assert sorted(one["code"] for one in found) == ["conflict", "duplicate", "finished", "missing-path", "orphan"]
    assert say(repo, "\n".join(one["fix"] for one in found))["warnings"] == []
    assert suspects(repo) == {}
    assert holding(repo, "decision") == ["Use Memcached for sessions"]


@pytest.fixture
def ruled(repo):
    say(repo, "Pinned: Never deploy on Fridays\nNote: Deploys take an hour")
    return repo


@pytest.mark.parametrize("line", ["Cancelled: {} we ship daily", "Pinned: Ship whenever CI is green (Replaces: {})"])
def test_an_agent_can_only_ask_to_end_a_rule(ruled, line):
    rule = ref(ruled, "Fridays")
    assert "recorder drop" in say(ruled, line.format(rule), env=AGENT)["warnings"][0]
    assert say(ruled, line.format(rule), env=AGENT)["changes"] == []
    [request] = ruled.project.entries("needs_confirmation")
    assert "recorder review" in ruled.run("hook", "stop", stdin='{"last_assistant_message": "a"}').stdout
    assert ruled.run("hook", "stop", stdin='{"last_assistant_message": "b"}').stdout == ""
    ruled.run("archive", "--keep", "0")
    assert "Fridays (in force; the owner is asked" in ruled.run("hook", "session-start", stdin="{}").stdout
    before = ruled.files()
    ruled.run("confirm", request.ref, env=AGENT, status=1)
    ruled.run("edit", request.ref, "--kind", "note", env=AGENT, status=1)
    say(ruled, f"Confirmed: {request.ref}\nCancelled: {request.ref} no", env=AGENT)
    assert ruled.files() == before
    ruled.run("confirm", request.ref)
    assert "Never deploy on Fridays" not in holding(ruled, "pinned")
    assert holding(ruled, "needs_confirmation") == []


def test_an_approved_drop_answers_the_request(ruled):
    rule = ref(ruled, "Fridays")
    say(ruled, f"Cancelled: {rule} we ship daily", env=AGENT)
    ruled.run("drop", rule, "--reason", "we ship daily", env=AGENT)
    assert holding(ruled) == ["Deploys take an hour"]


@pytest.mark.parametrize("env", [AGENT, {}])
def test_nothing_but_a_rule_hides_a_rule(ruled, env):
    rule, note = ref(ruled, "Fridays"), ref(ruled, "an hour")
    for command in (
        ["add", "note", f"Fridays are fine (Replaces: {rule})"],
        ["add", "decision", f"Fridays are fine (Replaces: {rule}) (Reason: speed)"],
        ["edit", note, "--text", f"Fridays are fine (Replaces: {rule})"],
    ):
        assert f"Cancelled: {rule}" in ruled.run(*command, env=env, status=1).stderr
    ruled.write(ruled.read().replace("an hour", f"an hour (Replaces: {rule})"))
    assert holding(ruled, "pinned") == ["Never deploy on Fridays"]


def test_the_owner_replaces_a_rule_at_once(ruled):
    say(ruled, f"Pinned: Ship whenever CI is green (Replaces: {ref(ruled, 'Fridays')})")
    assert holding(ruled, "pinned") == ["Ship whenever CI is green"]


def test_a_doubt_goes_with_its_subject(folder):
    say(folder, "TODO: Add CSV export\nTODO: Add CSV export for admins only")
    assert len(holding(folder, "needs_confirmation")) == 1
    folder.project.drop(2, reason="not needed")
    assert holding(folder) == ["Add CSV export"]


def test_a_conflict_is_still_told_from_the_archive(folder):
    say(folder, "Pinned: Always use tabs\nPinned: Never use tabs")
    folder.run("archive", "--keep", "0")
    assert "Conflict:" in folder.project.recap()


def test_a_diary_stays_whole(folder):
    diary = "# Project: x\n\n## Notes\n\n### 2026-01-05\n- Rain\n- Wind\n\n### 2026-01-06\n- Sun\n"
    folder.write(diary)
    folder.run("archive", "--keep", "1")
    assert folder.read() == diary


def test_a_confirmation_survives_a_merge(repo):
    repo.run("install", "git")
    say(repo, "Decision: Use SQLite\nTODO: Add export", "2026-01-05")
    repo.commit()
    repo.git("checkout", "-qb", "side")
    repo.project.confirm(ref(repo, "SQLite"))
    repo.commit()
    repo.git("checkout", "-q", "-")
    repo.project.confirm(1)
    repo.commit()
    repo.git("merge", "side")
    assert all(item.confirmed for item in repo.project.entries())


def test_a_question_never_becomes_a_decision_by_being_confirmed(folder):
    say(folder, "Question: Do we ship to Norway?")
    folder.project.confirm(ref(folder, "Norway"))
    assert [item.kind for item in folder.project.entries()] == ["needs_confirmation"]
    with pytest.raises(RecorderError):
        folder.project.confirm("n-00000")


def test_one_shared_word_names_no_related_entry(folder):
    say(folder, "Decision: Orders are kept in one SQLite file\nTODO: Print the orders")
    assert say(folder, "Decision: Orders need a signature\nDone: Sorted the orders")["related"] == []


def test_an_offered_line_that_is_only_pasted_back_does_not_act(folder):
    say(folder, "TODO: Investigate why receipts bounce")
    output = folder.run("record", "--text", "Done: Receipts no longer bounce, since Postmark sends them").stdout
    assert "Replaces" in output
    assert say(folder, output)["changes"] == []


def test_tidy_gives_each_task_the_later_commits_on_its_files(repo):
    repo.project.record("TODO: Stop the leak in src/tank.py\nTODO: Take a backup")
    repo.write("", "src/tank.py")
    repo.commit("Seal the joint")
    batch = json.loads(repo.run("tidy", "--json").stdout)["to_check"]
    assert [[commit["subject"] for commit in one["commits"]] for one in batch] == [["Seal the joint"], []]


def test_age_alone_cancels_nothing_and_pressing_work_never_sleeps(folder):
    say(folder, "TODO: Take a backup\nTODO: File taxes (Due: 2026-01-05)\nDoing: Dig the well", "2026-01-05")
    move_on(folder, "2026-01-06")
    assert [one["fix"] for one in json.loads(folder.run("tidy", "--json").stdout)["suspects"]] == ["Confirmed: #1"]
