import json

import pytest
from helpers.folder import Folder
from helpers.terminal import on_terminal

import recorder


def test_json_follows_the_contract(folder):
    output = folder.run("record", "-", "--json", stdin="需要添加 CSV 导出").stdout
    assert "导出" in output
    assert json.loads(output) == {
        "schema": 1,
        "statements": [
            {
                "confidence": pytest.approx(0.8, abs=0.19),
                "auto": False,
                "line": 1,
                "kind": "todo",
                "text": "添加 CSV 导出",
                "cues": ["需要"],
                "fields": {},
                "details": [],
                "action": "",
                "refs": [],
            }
        ],
        "changes": [{"action": "added", "kind": "todo", "id": 1, "text": "添加 CSV 导出", "why": "", "ref": "1"}],
        "skipped": [],
        "archived": {"notes": 0, "done": 0},
        "moved": [],
        "warnings": [],
        "pending": None,
        "related": [],
        "left_out": [],
    }


def test_the_result_is_in_the_files_language_and_says_why_nothing_was_recorded(folder):
    assert folder.run("record", stdin="待办：修篱笆").stdout.startswith("🧾 进度记录合并完成！")
    assert "已有记录" in folder.run("record", stdin="TODO: 修篱笆").stdout
    assert "没有产生条目的行或句子：1" in folder.run("record", stdin="Thanks!").stdout


def test_a_new_file_follows_the_setting_then_the_text_then_the_locale(tmp_path):
    by_setting, by_text, by_locale = (Folder(tmp_path / name) for name in "abc")
    by_setting.write('[tool.recorder]\nlanguage = "zh"\n', "pyproject.toml")
    by_setting.run("record", stdin="Note: rain again")
    by_text.run("record", stdin="Note: rain again", env={"LANG": "zh_CN.UTF-8"})
    by_locale.run("init", env={"LANG": "zh_CN.UTF-8"})
    assert ["简要要点" in one.read() for one in (by_setting, by_text, by_locale)] == [True, False, True]


def test_a_dry_run_shows_a_diff_and_creates_nothing(folder):
    assert "+- [P1][OPEN][#1] Mend the fence" in folder.run("record", "--dry-run", stdin="TODO: Mend the fence").stdout
    assert folder.run("record", "--dry-run", "--print", stdin="TODO: Mend the fence").stdout.startswith("# Project:")
    assert list(folder.path.iterdir()) == []


def test_date_sets_the_day_of_entries_and_of_relative_deadlines(folder):
    folder.run("record", "--date", "2026-03-02", stdin="TODO: Mend the fence by Friday")
    assert "(Due: 2026-03-06, Added: 2026-03-02)" in folder.read()
    folder.run("record", "--date", "soon", stdin="TODO: x", status=2)


@pytest.mark.parametrize(
    ("content", "message"), [(None, "Cannot read"), (b" \n", "empty"), (bytes(range(256)), "binary")]
)
def test_a_bad_delta_gets_one_message_and_writes_nothing(folder, content, message):
    folder.write("Note: rain again", "good.txt")
    if content:
        folder.write(content, "bad.txt")
    failed = folder.run("record", "good.txt", "bad.txt", status=1)
    assert message in failed.stderr
    assert failed.stderr.count("\n") == 1
    assert not (folder.path / "progress.md").exists()


def test_record_without_input_on_a_terminal_does_not_wait(folder):
    status, output = on_terminal(folder, "record")
    assert (status, "No input" in output) == (1, True)


def test_colour_is_only_for_terminals_that_want_it(folder):
    folder.write("TODO: Document [/api] and [#1]", "delta.txt")
    arguments = ("record", "delta.txt", "--dry-run")
    coloured, plain = on_terminal(folder, *arguments)[1], on_terminal(folder, *arguments, env={"NO_COLOR": "1"})[1]
    assert "\x1b[32m" in coloured
    assert "Document [/api] and [#1]" in coloured
    assert "\x1b" not in plain + folder.run(*arguments).stdout


def test_commands_find_the_record_from_a_subfolder(repo):
    deep = Folder(repo.path / "src" / "deep")
    deep.run("record", stdin="Note: at the root")
    repo.write("", "src/progress.md")
    deep.run("record", stdin="Note: in the nearest")
    deep.run("record", "--archive", "--file", "log.md", stdin="Note: by the option")
    deep.run("record", stdin="Note: by the variable", env={"RECORDER_FILE": "log.md"})
    assert "at the root" in repo.read()
    assert "in the nearest" in repo.read("src/progress.md")
    assert deep.read("log.md").count("by the") == 2


def test_the_file_setting_names_the_record_and_its_archive(folder):
    folder.write('file = "docs/log.md"\narchive_keep = 0\n', ".recorder.toml")
    folder.run("record", "--archive", stdin="Note: rain again")
    assert "rain again" in folder.read("docs/log.archive.md")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("archive_treshold = 5", "Did you mean 'archive_threshold'"),
        ('archive_keep = "5"', "whole number"),
        ('language = "fr"', "en, zh"),
        ('file = "../outside.md"', "outside the project"),
        ('add_cues.tood = ["x"]', "Did you mean 'todo'"),
        ("not toml", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(folder, settings, message):
    folder.write(settings, ".recorder.toml")
    assert message in folder.run("init", status=1).stderr


def test_version(folder):
    assert folder.run("--version").stdout == f"recorder {recorder.__version__}\n"
