"""Rules with a Forbid field: before a call, after a command, at a commit and on a branch."""

import json
import shutil

import pytest

from recorder.checks.shell import commands_in, runs

RULES = """\
Pinned: Never touch the seeds (Scope: `db/seeds/**`, Forbid: edit)
Pinned: No new Markdown files (Scope: `**/*.md`, Forbid: create)
Pinned: Use our modal (Scope: `src/**`, Forbid: `window.confirm(`, `print(`)
Pinned: Never reset the database (Forbid: run `prisma migrate reset`, run `git push --force`, run `sudo`)
"""


@pytest.fixture
def shop(repo):
    repo.write("one\n", "db/seeds/users.sql")
    repo.write("print(old)\nstart()\n", "src/app.js")
    repo.write("Hello\n", "README.md")
    repo.run("record", stdin=RULES)
    repo.commit()
    return repo


def ref(folder, words="seeds"):
    return next(rule.ref for rule in folder.project.entries("pinned") if words in rule.text)


def hook(folder, event, env=None, **payload):
    stdin = json.dumps({"session_id": "s", "cwd": str(folder.path), **payload})
    reply = json.loads(folder.run("hook", event, stdin=stdin, env=env).stdout or "{}")
    assert "systemMessage" not in reply
    return reply


def refusal(folder, **given):
    return hook(folder, "tool", tool_input=given).get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def after_running(folder, command):
    assert refusal(folder, command=command) == ""
    folder.call(["sh", "-c", command])
    return (
        hook(folder, "file", tool_input={"command": command}).get("hookSpecificOutput", {}).get("additionalContext", "")
    )


def test_commands_are_refused_only_if_they_would_run(shop):
    caught = [
        "cd x && sudo make",
        "bash -lc 'npx  prisma   migrate reset --force'",
        "FOO=1 ./node_modules/.bin/prisma migrate reset",
        "git push origin main --force",
        "echo a\nsudo ls # why not",
        "echo $(sudo id)",
        "git -C x push --force",
        "find . -exec sudo rm {} +",
        "sh <<EOF\nsudo ls\nEOF",
    ]
    harmless = [
        "git commit -m 'never run prisma migrate reset'",
        'grep -r "sudo" . | wc -l',
        "echo sudo prisma migrate reset",
        "git push --force-with-lease",
        "prisma migrate dev",
        "cat <<'EOF'\nsudo isn't allowed\nEOF",
        "ls # then sudo",
        "command -v sudo",
        "git help push --force",
        "tools=(sudo doas)",
        "[[ $x =~ (doas|sudo) ]]",
        "case $x in\n  sudo) ls;;\nesac",
    ]
    assert [command for command in caught + harmless if refusal(shop, command=command)] == caught


def test_edits_are_refused_only_for_a_new_breach(shop):
    def patch(body):
        return {"command": f"*** Begin Patch\n{body}\n*** End Patch"}

    caught = [
        {"file_path": "db/seeds/users.sql", "old_string": "one", "new_string": "two"},
        {"filePath": "docs/new.md", "content": "Hi"},
        {"path": "src/app.js", "old_str": "start()", "new_str": "if (window.confirm('Sure?')) start()"},
        patch("*** Delete File: db/seeds/users.sql"),
        patch("*** Update File: src/app.js\n@@\n+print(new)"),
    ]
    harmless = [
        {"file_path": "db/seeds/users.sql"},
        {"file_path": "README.md", "content": "window.confirm( is banned"},
        {"file_path": "src/app.js", "content": "start()\nprint(old)\nBlueprint(x)\n"},
        {"file_path": "src/app.js", "old_string": "print(old)", "new_string": "print(older)"},
        {"file_path": "progress.archive.md", "content": ""},
    ]
    assert [given for given in caught + harmless if refusal(shop, **given)] == caught
    assert f"Allowed: {ref(shop)} why" in refusal(shop, **caught[0])


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_agent_hears_only_of_what_its_own_command_broke(shop):
    shop.write("the owner's edit\n", "db/seeds/users.sql")
    assert "broke a rule" not in after_running(shop, "touch src/other.js")
    assert "db/seeds/users.sql" in after_running(shop, "echo two >> db/seeds/users.sql")
    assert "print(1)" in after_running(
        shop, "git checkout -b new && echo 'print(1)' > src/new.js && git add -A && git commit -qm more"
    )
    assert "broke a rule" not in after_running(shop, "git mv src/new.js src/moved.js")


def test_a_scoped_rule_comes_through_the_shell(shop):
    assert "Use our modal" in str(hook(shop, "file", tool_input={"command": "sed -n 1p src/app.js"}))


def test_the_owner_allows_an_exception_for_the_session(shop):
    edit, commit = (
        {"file_path": "db/seeds/new.sql", "content": ""},
        f"git commit -m 'Seed\n\nAllowed: {ref(shop)} demo'",
    )
    assert refusal(shop, **edit) and refusal(shop, command=commit)
    for words in ("Not allowed: {}", "不允许：{}", 'What does "Allowed: {} why" mean?', refusal(shop, **edit)):
        hook(shop, "prompt", prompt=words.format(ref(shop)))
    assert refusal(shop, **edit)
    hook(shop, "prompt", prompt=f"Allowed: {ref(shop)} we need a demo user")
    hook(shop, "session-start", source="compact")
    assert refusal(shop, **edit) == refusal(shop, command=commit) == ""
    assert hook(shop, "tool", session_id="another", tool_input=edit)


def test_an_edit_of_the_record_cannot_end_a_rule(shop):
    line = next(line for line in shop.read().splitlines() if "seeds" in line)
    for new in ("", f"{line}\n  - Ended: 2026-03-02", f"{line}\n  - Forbid: none"):
        assert "only the owner" in refusal(shop, file_path="progress.md", old_string=line, new_string=new)
    assert refusal(shop, file_path="progress.md", old_string="## Notes", new_string="## Notes\n- print( rain") == ""


def test_a_branch_is_held_to_the_rules_of_main(shop):
    shop.run("install", "git")
    shop.git("checkout", "-qb", "side")
    shop.write("two\n", "db/seeds/users.sql")
    assert "Never touch the seeds" in shop.commit(f"Seed\n\nAllowed: {ref(shop)} a demo user").stderr
    (finding,) = json.loads(shop.run("check", "--against", "main", "--json").stdout)["findings"]
    assert (finding["code"], "a demo user" in finding["message"]) == ("rule-allowed", True)
    shop.run("drop", ref(shop, "modal"), "--reason", "in the way")
    shop.write("print(old)\nstart()\nwindow.confirm(x)\n", "src/app.js")
    shop.commit()
    finding = json.loads(shop.run("check", "--against", "main", "--json", status=1).stdout)["findings"][-1]
    assert (finding["code"], finding["file"], finding["line"]) == ("rule-broken", "src/app.js", 3)


def test_a_packages_checks_hold_from_the_root(shop):
    shop.write("", "web/gen/a.js")
    shop.run("record", "--file", "web/progress.md", stdin="Pinned: Hands off (Scope: gen/**, Forbid: edit, run `bun`)")
    shop.commit()
    assert (bool(refusal(shop, command="cd web && bun i")), refusal(shop, command="bun i")) == (True, "")
    assert "Hands off" in after_running(shop, "echo b >> web/gen/a.js").partition("broke a rule")[2]
    assert "web/gen/a.js" in shop.run("check", "--against", "main", status=1).stdout


def test_anyone_adds_a_check_and_only_the_owner_lifts_it(shop):
    rule, agent = shop.project.add("pinned", "Use pnpm").changes[0].ref, {"CURSOR_AGENT": "1"}
    assert "checked" in shop.run("edit", rule, "--forbid", "run `npm install`", env=agent).stdout
    assert refusal(shop, command="npm install left-pad")
    shop.run("edit", rule, "--forbid", "", env=agent, status=1)
    assert "stays in force" in shop.run("drop", rule, "--reason", "no", env=agent).stderr
    shop.run("edit", rule, "--forbid", "")
    assert refusal(shop, command="npm install left-pad") == ""
    shop.run("check")


def test_what_is_no_check_is_said_to_be_none(folder):
    assert "run `some command`" in folder.run("add", "pinned", "No drops", "--forbid", "dropping", status=1).stderr
    for line in ("约束：不要动表（禁止：直接删表）", "Pinned: Hands off (Forbid: edit)"):
        assert "不会被检查" in folder.run("record", stdin=line).stderr
    assert [rule.fields for rule in folder.project.entries()] == [{}, {}]
    assert folder.project.entries()[0].text == "不要动表（禁止：直接删表）"
    words = "Use our modal (Scope: src/**, Forbid: `confirm(`) for now"
    assert folder.project.record(f"Pinned: {words}").changes[0].text == words
    assert folder.project.record("Pinned: Keep out (Scope: nowhere/**, Forbid: edit)").warnings


@pytest.mark.parametrize(
    ("env", "payload", "keys"),
    [
        ({}, {"hook_event_name": "BeforeTool"}, {"decision", "reason"}),
        ({"CLAUDE_PROJECT_DIR": "."}, {"cursor_version": "2"}, {"permission", "user_message"}),
        ({"COPILOT_CLI": "1"}, {}, {"permissionDecision", "permissionDecisionReason"}),
    ],
)
def test_each_agent_is_refused_in_its_own_shape(shop, env, payload, keys):
    assert hook(shop, "tool", env, tool_input={"command": "sudo ls"}, **payload).keys() == keys


def test_cursor_gets_its_opening_once_in_its_own_shape(shop):
    first, second = (hook(shop, "session-start", cursor_version="2", hook_event_name="sessionStart") for _ in range(2))
    assert ("Never reset" in first["additional_context"], second) == (True, {})


@pytest.mark.parametrize("agent", ["cursor", "copilot", "opencode"])
def test_the_other_agents_are_wired_in_and_out(shop, agent):
    shop.write(
        json.dumps({"version": 1, "hooks": {"stop": [{"command": "mine"}]}}, indent=2) + "\n", ".cursor/hooks.json"
    )
    before = shop.files()
    shop.run("install", agent)
    installed = shop.files()
    shop.run("install", agent)
    assert shop.files() == installed != before
    shop.run("uninstall", agent)
    assert shop.files() == before


@pytest.mark.parametrize(
    ("command", "is_run"),
    [('echo "$(make wipe)"', True), ("echo '$(make wipe)'", False), (r'echo "\$(make wipe)"', False)],
)
def test_a_command_in_double_quotes_still_runs(command, is_run):
    assert (["make", "wipe"] in commands_in(command)) == is_run


def test_a_patch_cannot_end_a_rule(repo):
    repo.project.add("pinned", "Never log emails")
    patch = "*** Begin Patch\n*** Update File: progress.md\n@@\n+  - Ended: 2026-03-02\n*** End Patch"
    assert "only the owner" in repo.run("hook", "tool", stdin=json.dumps({"tool_input": {"command": patch}})).stdout


def test_a_version_does_not_hide_a_program():
    assert any(runs(command, "prisma migrate reset") for command in commands_in("npx -y prisma@latest migrate reset"))


def test_only_the_owners_own_words_allow_an_exception(repo):
    ref = repo.project.record("Pinned: No yarn (Forbid: run `yarn`)").changes[0].ref
    repo.write(f"Work\n\nAllowed: {ref} ok\n", "message")
    repo.run(
        "hook",
        "prompt",
        stdin=json.dumps({"session_id": "s", "prompt": f"What is this?\n```\nAllowed: {ref} why\n```"}),
    )
    for command in (
        "yarn",
        "git commit -F message",
        f"printf 'Work\\nAllowed: {ref} ok' > new && git commit --file=new",
    ):
        call = json.dumps({"session_id": "s", "tool_input": {"command": command}})
        assert "deny" in repo.run("hook", "tool", stdin=call).stdout


def test_the_rules_of_an_ignored_record_are_checked(repo):
    repo.write("progress*\n", ".gitignore")
    repo.commit()
    repo.run("install", "git")
    repo.project.record("Pinned: No scripts (Scope: *.sh, Forbid: create)")
    repo.git("checkout", "-q", "-b", "work")
    repo.write("true", "run.sh")
    assert "No scripts" in repo.commit().stderr
    assert "This branch" not in repo.run("check", "--against", "main", status=1).stdout
    assert "Stop ignoring" in repo.run("install", "team", status=1).stderr


def test_an_agent_cannot_leave_the_rules_behind_for_another_record(repo):
    repo.project.add("pinned", "Never log emails")
    repo.run("init", "--file", "TODO.md", env={"CLAUDE_CODE_CHILD_SESSION": "1"}, status=1)
    assert not (repo.path / ".recorder.toml").exists()
