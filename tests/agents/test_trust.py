"""What an agent may do unprompted, and what stays private."""

import json
import os

import pytest
from helpers.agent_session import Session

from recorder.agents.llm.model_choice import chosen_model
from recorder.language.secrets import MASK, mask

AGENT = {"CLAUDECODE": "1"}
links = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")


@pytest.fixture
def shop(repo):
    repo.project.add("note", "Pears")
    repo.write("## Notes\n- my diary\n", "../other/diary.md")
    repo.write("all:\n", "Makefile")
    return repo


@pytest.mark.parametrize(
    "call",
    [
        "add note x --file ../other/rc",
        "add note x --file=../other/diary.md",
        "add note x --file Makefile",
        "add note x --file .git/hooks/x.md",
        "list --file ../other/diary.md",
        "record ../other/diary.md",
        "record -- ../other/diary.md",
        "record --text x --prompt ../other/diary.md",
        "record --text x --model m --endpoint http://127.0.0.1:9",
        "import ../other",
        "add pinned x --personal",
        "--personal list",
        "status --html ../page.html",
    ],
)
def test_an_agent_stays_within_the_project(shop, tmp_path, call):
    before = sorted(tmp_path.rglob("*"))
    done = shop.run(*call.split(), env=AGENT, status=1)
    assert "recorder --outside" in done.stderr
    assert (done.stdout, sorted(tmp_path.rglob("*"))) == ("", before)


def test_all_else_works_as_before(shop):
    shop.write("Note: Plums", "notes/delta.txt")
    shop.git("commit", "--allow-empty", "-qm", "start")
    shop.git("worktree", "add", "../side")
    for call in (
        "record notes/delta.txt",
        "add note x --file docs/p.md",
        "status --html p.html",
        "list --file ../side/progress.md",
    ):
        shop.run(*call.split(), env=AGENT)
    assert "my diary" in shop.run("list", "--file", "../other/diary.md").stdout
    assert "my diary" in shop.run("--outside", "list", "--file", "../other/diary.md", env=AGENT).stdout
    shop.run("record", "notes/delta.txt", env=AGENT | {"RECORDER_FILE": "../other/diary.md"})
    assert "Plums" in shop.read("../other/diary.md")
    shop.run("record", "--text", "Pinned: Be brief", "--personal", "--prompt", "Makefile")


def test_each_agent_is_set_up_to_ask(shop, tmp_path):
    call, codex = ("--outside", "list", "--personal"), {"CODEX_THREAD_ID": "1"}
    assert "install codex" in shop.run(*call, env=codex, status=1).stderr
    for agent in ("claude", "codex", "gemini"):
        shop.run("install", agent)
    shop.run(*call, env=codex)
    assert json.loads(shop.read(".claude/settings.json"))["permissions"]["ask"][-1].endswith(" --outside *)")
    assert '"--outside"], decision="prompt"' in shop.read(".codex/rules/recorder.rules")
    assert ' --outside"\ndecision = "ask_user"' in (tmp_path / "home/.gemini/policies/recorder.toml").read_text()


@links
@pytest.mark.parametrize("name", ["progress.md", "progress.archive.md", ".memory/user.md"])
def test_a_link_out_of_the_project_is_not_followed(shop, name):
    session = Session(shop, "claude")
    shop.run("install", "git")
    shop.write("", name)
    (shop.path / name).unlink()
    (shop.path / name).symlink_to(shop.path.parent / "other/diary.md")
    replies = [session.hook("SessionStart"), session.hook("UserPromptSubmit", prompt="my diary")]
    for reply in (*replies, session.exchange("Note: Plums", "OK")):
        assert list(reply) == ["systemMessage"]
        assert "links out of the project" in reply["systemMessage"]
    shop.write("Note: Plums", "delta.txt")
    shop.git("commit", "--allow-empty", "-m", "work")
    shop.run("list", env=AGENT, status=1)
    assert shop.read("../other/diary.md") == "## Notes\n- my diary\n"


@pytest.mark.parametrize(
    ("settings", "variables", "flag", "key"),
    [
        ('endpoint = "http://a/v1"\napi_key = "k"', {}, "http://b/v1", ""),
        ('endpoint = "http://a/v1"\napi_key = "k"', {}, "http://a/v1/", "k"),
        ('endpoint = "http://a/v1"\napi_key = "k"', {"RECORDER_API_KEY": "e"}, "http://b/v1", "e"),
        ("", {"RECORDER_ENDPOINT": "http://a/v1", "RECORDER_API_KEY": "e"}, "http://b/v1", ""),
        ("", {"RECORDER_API_KEY": "e"}, "http://b/v1", "e"),
    ],
)
def test_a_key_goes_only_to_its_own_endpoint(folder, monkeypatch, settings, variables, flag, key):
    folder.write(settings, "../config/recorder/config.toml")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert chosen_model("m", flag).api_key == key


def test_an_unclosed_private_tag_is_named(repo):
    delta = "Note: Pears\n<private>\nNote: Plums"
    assert "line 2: <private> is never closed" in repo.run("record", stdin=delta).stderr
    assert "never closed" in Session(repo, "claude").exchange(delta, "OK")["systemMessage"]
    assert "Plums" not in repo.read()


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("https://open.feishu.cn/open-apis/bot/v2/hook/{}", "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"),
        ("告警发到 https://open.larksuite.com/open-apis/bot/v2/hook/{}。", "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"),
        ("https://{}@o12.ingest.sentry.io/34", "0123456789abcdef0123456789abcdef"),
        ("https://files.example.org/a?sv=2024&sig={}&se=2026", "Ab3%2Bde5fGh7Jk9LmN%3D"),
        ("https://files.example.org/a?X-Amz-Signature={}", "0123456789abcdef0123"),
        ("Cookie: theme=dark; sid={}; lang=en", "a81kd93jfq"),
        ("curl -H 'cookie: lang=en; connect.sid={}'", "s%3Aabc123def"),
        ('curl -b "lang=en; sid={}"', "z8d7f6g5h4j3"),
        ("The 2FA seed for the shop is {}.", "JBSWY3DPEHPK3PXP"),
        ("TOTP: {}", "jbsw y3dp ehpk 3pxp"),
        ("两步验证的种子是{}", "JBSWY3DPEHPK3PXP"),
        ("the password was reset to {}", "marmalade"),
        ("the password has been reset: {}", "marmalade"),
        ("the password was changed, now {}", "marmalade"),
        ("password updated: {}", "marmalade"),
        ("password set {}", "marmalade"),
    ],
)
def test_more_shapes_of_a_secret_are_masked(template, secret):
    assert mask(template.format(secret)) == mask(template.format(MASK)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "password reset with asyncio",
        "Send the password reset email",
        "The password reset is slower",
        "Cookie: theme=midnight; lang=en-GB",
        "Add TOTP when they open that page, with internationalization",
        "see https://example.org/docs/hook/getting-started-guide",
    ],
)
def test_talk_of_secrets_is_not_masked(text):
    assert mask(text) == text


def test_the_switch_keeps_a_session_out_and_is_not_tracked(repo):
    session = Session(repo, "codex")
    repo.commit()
    assert "off" in repo.run("capture", "off").stdout
    assert repo.git("status", "--porcelain").stdout == ""
    session.exchange("Note: Plums", "OK")
    assert repo.run("capture", "on").stdout == "Capture is on.\n"
    session.exchange("Note: Pears", "OK")
    assert session.record == [("note", "Pears")]


def test_a_transcript_that_moves_into_a_worktree_is_read_on(repo):
    repo.run("init")
    session = Session(repo, "claude", "0f1e2d3c-4b5a-6978")
    repo.commit()
    repo.run("capture", "off")
    session.exchange("Note: Secret plums", "OK")
    repo.run("capture", "on")
    session.exchange("Note: Pears", "OK")
    repo.git("worktree", "add", "../side")
    (repo.path.parent / "moved").mkdir()
    session.transcript = session.transcript.rename(repo.path.parent / "moved" / session.transcript.name)
    session.write("user", "Note: Quinces")
    session.hook("Stop", cwd=str(repo.path.parent / "side"))
    assert [word for word in ("plums", "Pears", "Quinces") if word in repo.read("../side/progress.md")] == ["Quinces"]


@links
@pytest.mark.parametrize("name", ["loop.md", "loop.md/a.md", ".recorder.toml", "\udcff.md", ".git/notes.md"])
def test_init_refuses_a_file_that_cannot_be_the_record(repo, name):
    (repo.path / "loop.md").symlink_to("loop.md")
    assert repo.run("init", "--file", name, status=1).stderr.count("\n") == 1
    assert repo.files() == {}


def test_a_record_in_the_git_folder_does_not_wait_for_itself(repo):
    repo.run("add", "note", "Pears", "--file", ".git/notes.md")
    assert "Pears" in repo.read(".git/notes.md")
