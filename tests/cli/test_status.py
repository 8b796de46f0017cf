"""The owner's view: `status`, `review`, who recorded what, and the page."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from helpers.merges import after_merging

HOSTILE = "</script><img src=http://127.0.0.1:9/x onerror=alert(1)> javascript:alert(2) {{ 7*7 }}"


def say(folder, text, day):
    folder.run("record", "-", stdin=text, env={"RECORDER_TODAY": day})


def status(folder, *arguments, day="2026-03-09"):
    found = json.loads(folder.run("status", "--json", *arguments, env={"RECORDER_TODAY": day}).stdout)
    return {name: [item["text"] for item in items] for name, items in found.items() if isinstance(items, list)}


@pytest.fixture
def shop(repo):
    say(repo, "Decision: Use MySQL\nTODO: Add export\nTODO: Add maps\nDoing: Fix login\nNote: Pears", "2026-03-02")
    repo.commit()
    repo.git("tag", "v1")
    old = repo.project.entries("decision")[0].ref
    later = f"Decision: Use SQLite (Replaces: {old})\nDone: #1\nCancelled: #2 no\nPinned: Never log emails\nQuestion: Do we ship to Norway?"
    say(repo, later, "2026-03-06")
    return repo


@pytest.mark.parametrize("since", ["2026-03-05", "friday", "last Friday", "3 days ago", "3天前", "v1", "HEAD"])
def test_status_since(shop, since):
    assert status(shop, "--since", since) == {
        "waiting": ["Do we ship to Norway?"],
        "doing": ["Fix login"],
        "added": ["Never log emails", "Use SQLite"],
        "finished": ["Add export"],
        "retired": ["Use MySQL", "Add maps"],
    }


def test_status_covers_the_last_days_of_work_and_names_a_bad_since(shop):
    assert "Pears" in status(shop, day="2027-01-01")["added"]
    assert "neither a date nor" in shop.run("status", "--since", "whenever", status=2).stderr


def test_status_fits_one_screen(shop):
    kinds = ("Question", "Doing", "Pinned", "Done")
    shop.project.record("".join(f"{kind}: Row {n} {'of pears ' * 20}{kind}\n" for kind in kinds for n in range(15)))
    lines = shop.run("status").stdout.splitlines()
    assert len(lines) <= 23
    assert max(map(len, lines)) <= 80
    assert lines[0].startswith("Waiting for you")
    assert sum("→ recorder" in line for line in lines) == 5


@pytest.mark.parametrize(
    ("answer", "decision"),
    [("We ship to Norway from May", "We ship to Norway from May"), ("Yes", "Do we ship to Norway? Yes")],
)
def test_review_answers_a_question_in_words(shop, answer, decision):
    shop.run("review", stdin=f"w\n{answer}\n")
    assert shop.project.entries("decision")[-1].text == decision
    assert shop.project.entries("needs_confirmation") == []


def test_a_question_never_becomes_a_decision(shop):
    [question] = shop.project.entries("needs_confirmation")
    assert "--text" in shop.run("confirm", question.ref, "--as", "decision", status=1).stderr
    shop.run("confirm", question.ref, "--text", "Or to Sweden?", status=1)


@pytest.mark.parametrize(("key", "is_ended"), [("y", True), ("n", False)])
def test_review_puts_a_request_to_end_a_rule_first(shop, key, is_ended):
    [rule] = shop.project.entries("pinned")
    shop.run("record", "--text", f"Cancelled: {rule.ref} the audit is over", env={"CLAUDECODE": "1"})
    assert "the audit is over" in shop.run("review", stdin=f"{key}q").stdout
    [rule] = shop.project.entries("pinned")
    assert (bool(rule.superseded), rule.request) == (is_ended, "")


def test_show_says_who_recorded_an_entry(shop):
    shop.run("add", "todo", "Add pears", env={"CLAUDECODE": "1"})
    assert "recorded by an agent" in shop.run("show", "4").stdout
    assert "committed" not in shop.run("show", "4").stdout
    first = shop.git("log", "-1", "--format=committed by %an in %h").stdout.strip()
    shop.commit()
    output = shop.run("show", "1").stdout
    assert "recorded by a command" in output
    assert first in output


def test_a_task_finished_in_another_worktree_is_not_ready(repo):
    repo.project.add("todo", "Add export")
    repo.commit()
    repo.git("worktree", "add", "../side")
    repo.run("done", "1", "--file", "../side/progress.md")
    assert repo.project.entries(ready=True) == []
    assert "finished in the worktree side" in repo.run("list").stdout


def test_the_output_uses_the_words_that_were_typed(folder):
    folder.project.record("Risk: Frost\nTODO: Buy nets")
    lines = (
        f"Question: Why?\nResolved: {folder.project.entries('risk')[0].ref} thawed\nBlocked: #1 waiting for the vendor"
    )
    rows = [line.split()[:2] for line in folder.run("record", stdin=lines).stdout.splitlines()[1:]]
    assert rows == [["asked", "Question"], ["resolved", "Risk"], ["blocked", "TODO"]]
    assert "blocked: waiting for the vendor" in folder.project.recap()


def test_the_page_overwrites_only_its_own_and_keeps_secrets_and_personal_rules_out(shop):
    shop.run("add", "pinned", "Answer in British English", "--personal")
    shop.write(shop.read().replace("Pears", "Pears, password: hunter2secret"))
    for _ in range(2):
        shop.run("status", "--html", "out/page.html")
    assert [word for word in ("Pears", "hunter2", "British") if word in shop.read("out/page.html")] == ["Pears"]
    before = shop.read()
    shop.run("status", "--html", "progress.md", status=1)
    assert shop.read() == before


@pytest.mark.skipif(not shutil.which("chromium"), reason="the page's test needs chromium on PATH")
def test_the_page_in_a_browser(shop):
    from playwright.sync_api import sync_playwright

    shop.project.add("todo", HOSTILE)
    shop.project.add("note", "See https://example.org/a?b=1&c=2.")
    shop.run("archive", "--keep", "0")
    shop.run("status", "--html", "page.html")
    address, heard = (shop.path / "page.html").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for event in ("request", "dialog", "pageerror"):
            page.on(event, lambda what: heard.append(getattr(what, "url", what)))
        page.goto(address)
        shown = page.locator("#everything > li:visible .words")
        assert HOSTILE in shown.all_inner_texts()
        links = page.eval_on_selector_all("a:not([href^='#'])", "links => links.map(link => link.href)")
        assert set(links) == {"https://example.org/a?b=1&c=2", "http://127.0.0.1:9/x"}
        page.fill("#search", "PEARS")
        assert shown.all_inner_texts() == ["Pears"]
        page.fill("#search", "")
        page.select_option("#kind", "Decision")
        page.select_option("#state", "ended")
        assert shown.all_inner_texts() == ["Use MySQL"]
        page.goto(f"{address}#3")
        page.locator("li:target input").press("Space")
        assert page.inner_text("#command") == ""
        page.select_option("#action", "done")
        assert page.inner_text("#command") == "recorder done 3"
        page.select_option("#action", "drop")
        page.fill("#reason", "-it's $(touch x) `gone`")
        command = page.inner_text("#command")
        plain = browser.new_page(java_script_enabled=False)
        plain.goto(address)
        assert "Never log emails" in plain.inner_text("body")
    assert heard == [address]
    shop.call(["/bin/sh", "-c", command], env={"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"})
    assert shop.project.show(3).entry.why == "-it's $(touch x) `gone`"


@pytest.mark.skipif(not shutil.which("chromium"), reason="the page's test needs chromium on PATH")
def test_the_page_answers_as_the_commands_do(folder):
    from playwright.sync_api import sync_playwright

    folder.project.record(
        "Note: A payment failed twice\nTODO: Retry payments\nPinned: Round each payment (Scope: src/pay/**)\n"
        "Decision: Use cheques\nQuestion: Who signs?\nDone: Wrote sendPayment\nNote: 导出功能很慢"
    )
    folder.project.add("decision", "Use cards", replaces=folder.project.entries("decision")[0].ref)
    folder.project.archive(keep=1)
    folder.run("status", "--html", "page.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder.path / "page.html").as_uri())
        shown = page.locator("#everything > li:visible .words")
        assert page.locator("#changes small").all_inner_texts() == ["5", "1"]
        for query in ("导出", "why did the payment fail", "payments"):
            page.fill("#search", query)
            assert sorted(shown.all_inner_texts()) == sorted(item.text for item in folder.project.search(query))
        assert shown.first.inner_text() == "Round each payment"
        page.fill("#search", "src/pay/deep/x.rs")
        assert shown.all_inner_texts() == ["Round each payment"]
        page.fill("#search", "cheques")
        page.locator("#everything > li:visible .note a").click()
        assert "Use cheques" in page.inner_text("li:target")
        page.go_back()
        assert page.input_value("#search") == "cheques"
        page.fill("#search", "signs")
        page.locator("#everything > li:visible input").check()
        page.fill("#answer", "Ana signs")
        assert page.inner_text("#command").endswith("--text='Ana signs'")


def test_review_takes_a_side_after_a_merge(folder):
    sides = after_merging("Note: rain", "Decision: Use Redis for sessions", "Decision: Use Valkey for sessions")
    folder.write(str(sides))
    folder.run("review", stdin="2")
    assert [item.text for item in folder.project.entries("decision") if not item.superseded] == [
        "Use Valkey for sessions"
    ]
    assert folder.project.entries("needs_confirmation") == []


def test_accepting_a_hand_edit_replaces_the_rule(shop):
    shop.commit()
    shop.write(shop.read().replace("Never log emails", "Never log customer emails"))
    shop.run("check", "--fix")
    shop.project.confirm(shop.project.entries("needs_confirmation")[-1].ref)
    assert [item.text for item in shop.project.entries("pinned") if not item.superseded] == [
        "Never log customer emails"
    ]


def test_every_view_marks_a_task_that_another_worktree_has_started(repo):
    repo.project.add("todo", "Add export")
    repo.commit()
    repo.git("worktree", "add", "../side")
    repo.run("start", "1", "--owner", "Ana", "--file", "../side/progress.md")
    repo.run("status", "--html", "page.html")
    views = [repo.run(*call.split()).stdout for call in ("list", "recap", "status", "show 1", "search export")]
    views += [repo.read("page.html"), repo.run("hook", "session-start", stdin="{}").stdout]
    assert [view for view in views if "claimed by Ana" not in view] == []
