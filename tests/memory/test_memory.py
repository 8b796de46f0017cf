import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.memory.files import ContextFile

PROJECT = ".memory/project.context.md"


def remember(folder, text, *options):
    return json.loads(folder.run("remember", "--json", *options, stdin=text).stdout)


def test_a_tag_sets_a_value_except_inside_code(folder):
    tag = '<context id="{}" class="project" confidence="0.95">src</context>'
    delta = f"{tag.format('rootDir')}\n`{tag.format('inline')}`\n```\n{tag.format('fenced')}\n```"
    folder.project.record(delta)
    assert folder.read(PROJECT) == "---\nclass: project\n---\n\n## rootDir\nsrc\n"
    assert folder.project.record(delta).changes == []


def test_other_sections_keep_their_bytes(folder):
    before = "---\r\nclass: project\r\nby: me\r\n---\r\nIntro.\r\n## a  \r\none\r\n\r\n\r\n## b\r\ntwo  "
    folder.write(before, PROJECT)
    folder.run("context", "set", "project", "a", "-", stdin="## not a key\n---\n  indented")
    assert folder.read(PROJECT) == before.replace("one", "\\## not a key\r\n---\r\n  indented")
    assert folder.run("context", "get", "project", "a").stdout == "## not a key\n---\n  indented\n"
    folder.run("undo")
    assert folder.read(PROJECT) == before


@given(
    st.dictionaries(
        st.sampled_from("abc"),
        st.lists(st.sampled_from(["## x", "\\## x", "---", "```", "", "v", "<<<<<<< x"]), max_size=5).map(
            lambda lines: "\n".join([*lines, "end"]).strip()
        ),
    )
)
def test_any_value_reads_back(values):
    file = ContextFile("project", None)
    for key, value in [*dict.fromkeys(values, "old").items(), *values.items()]:
        file.set(key, value)
    assert ContextFile("project", file.text).values == values


def test_values_are_listed_recapped_searched_and_removed(folder):
    folder.run("context", "set", "project", "rootDir", "packages/orchard")
    listed = json.loads(folder.run("context", "list", "--json").stdout)["values"]
    assert listed == [{"class": "project", "id": "rootDir", "value": "packages/orchard"}]
    assert "- project/rootDir: packages/orchard" in folder.project.recap()
    assert [(item.file, item.line) for item in folder.project.search("rootdir")] == [(PROJECT, 5)]
    folder.run("context", "remove", "project", "rootDir", "--dry-run")
    folder.run("context", "remove", "project", "rootDir")
    assert "no value" in folder.run("context", "get", "project", "rootDir", status=1).stderr
    assert not (folder.path / "progress.md").exists()


def test_a_doubted_value_waits_for_confirmation(folder):
    folder.project.record('<context id="port" class="project" confidence="0.3">8080\nor so</context>')
    assert not (folder.path / ".memory").exists()
    folder.run("confirm", folder.project.entries("needs_confirmation")[0].ref)
    assert folder.read(PROJECT).endswith("## port\n8080\nor so\n")


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", ".hidden", "", "nul"])
def test_a_class_that_is_no_plain_name_is_refused(folder, name):
    assert "plain name" in folder.run("context", "set", name, "key", "value", status=1).stderr
    assert (
        "plain name" in folder.run("record", stdin=f'<context id="key" class="{name}">value</context>', status=1).stderr
    )
    assert folder.files() == {}


def test_secrets_are_masked_in_values(folder):
    assert "masked" in folder.run("context", "set", "project", "dbPassword", "hunter22").stderr
    assert "hunter22" not in folder.read(PROJECT)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Hello, I'm Mira and I work as a data analyst", ["Name is Mira", "Works as a data analyst"]),
        (
            "I like tea, coffee and juice. My favourite pear is Comice.",
            ["Likes tea, coffee and juice", "Favourite pear is Comice"],
        ),
        ("Me favourite films are Up and Jaws", ["Favourite films are Up and Jaws"]),
        ("I usually review my notes at night. I use Neovim.", ["Usually reviews their notes at night", "Uses Neovim"]),
        ("I plan to visit Kent. I'm looking for a press.", ["Plans to visit Kent", "Is looking for a press"]),
        ("I went to a pruning course last week", ["Went to a pruning course last week"]),
        ("我喜欢用 pnpm", ["喜欢用 pnpm"]),
        ("你好，我叫小林，是一名果农，住在烟台。", ["名字是小林", "职业是果农", "住在烟台"]),
        ("我喜歡爬山，討厭加班", ["喜歡爬山", "討厭加班"]),
        ("Hi! Do I like jazz? Trees have branches. I like it. I have a question. If I like it, I'll say.", []),
        ("你好。我喜欢什么？树有叶子。", []),
    ],
)
def test_facts_are_short_and_self_contained(folder, text, facts):
    assert remember(folder, text)["facts"] == facts


@pytest.mark.parametrize(
    ("strategy", "facts"),
    [
        ("user", ["Name is Mira"]),
        ("assistant", ["Name is Pip", "Prefers short answers"]),
        (
            "summary",
            [
                "Name is Mira",
                "We decided to use SQLite",
                "Assistant: Name is Pip",
                "Assistant: Prefers short answers",
                "I fixed the scale driver",
            ],
        ),
    ],
)
def test_each_strategy_hears_its_own_speakers(repo, strategy, facts):
    dialogue = "User: I'm Mira. We decided to use SQLite.\nAssistant: My name is Pip. I prefer short answers.\n\nLet me look.\n\nI fixed the scale driver."
    assert remember(repo, dialogue, "--strategy", strategy)["facts"] == facts
    assert f"## 0\n{facts[0]}\n" in repo.read(f".memory/{strategy}.context.md")
    assert (".context.md" in repo.git("status", "--porcelain", "-uall").stdout) == (strategy != "user")


@pytest.mark.parametrize(
    ("first", "second", "events"),
    [
        ("I like running", "I love running with friends", [("0", "UPDATE", "Likes running")]),
        ("I work as a teacher", "I now work as a nurse", [("0", "UPDATE", "Works as a teacher")]),
        ("My favourite colour is red", "My favourite colour is blue", [("0", "UPDATE", "Favourite colour is red")]),
        ("我住在烟台", "我搬到了青岛", [("0", "UPDATE", "住在烟台")]),
        ("I like running", "I love running", [("0", "NONE", None)]),
        ("I love running with friends", "I like running", [("0", "NONE", None)]),
        ("I like running", "I dislike running", [("0", "DELETE", "Likes running"), ("1", "ADD", None)]),
        ("我喜欢香菜", "我不喜欢香菜", [("0", "DELETE", "喜欢香菜"), ("1", "ADD", None)]),
        ("I like running", "I like chess", [("1", "ADD", None)]),
        ("I like running", "I hate running in the rain", [("1", "ADD", None)]),
        ("My favourite colour is red", "My favourite pear is Comice", [("1", "ADD", None)]),
    ],
)
def test_a_new_fact_is_compared_with_the_stored_ones(folder, first, second, events):
    remember(folder, first)
    before = folder.files()
    assert [(one["id"], one["event"], one.get("old_memory")) for one in remember(folder, second)["memory"]] == events
    if events[0][1] != "NONE":
        folder.run("undo")
    assert folder.files() == before


def test_ids_are_not_reused_and_a_replay_changes_nothing(folder):
    remember(folder, "I like running. I like chess. I hate running.")
    folder.run("context", "remove", "user", "1")
    assert [one["id"] for one in remember(folder, "I like bees")["memory"]] == ["2"]
    assert remember(folder, "I hate bees. I like bees.")["changes"] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My favorite editor is Vim", "My current favorite editor is Helix"),
        ("My favorite editor is Vim", "My favorite editor these days is Helix"),
        ("我最喜欢的编辑器是 Vim", "我现在最喜欢的编辑器是 Helix"),
    ],
)
def test_a_fact_gives_way_to_its_restatement(folder, old, new):
    folder.run("remember", "-", stdin=old)
    folder.run("remember", "-", stdin=new)
    stored = folder.run("context", "list").stdout
    assert ("Helix" in stored, "Vim" in stored) == (True, False)
