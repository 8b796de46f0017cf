"""Errors, warnings and help follow the record's language, else the locale."""

import ast
import json
import re

import pytest
from helpers.source import FILES, commands, nodes

from recorder.cli.app import HELP
from recorder.language.messages import catalogue

CHINESE_LOCALE = {"LANG": "zh_CN.UTF-8"}


def calls(*names):
    found = (node for name in FILES for node in nodes(name) if isinstance(node, ast.Call) and node.args)
    return [call.args[0] for call in found if ast.unparse(call.func).rpartition(".")[2] in names]


def blanks(text):
    return sorted(re.findall(r"\{\w*\}", text))


def test_every_message_has_a_translation_with_the_same_blanks():
    english = {HELP}
    for command in commands().values():
        english |= {command.help, *(parameter.help for parameter in command.params)}
    for argument in calls("tr"):
        branches = [argument.body, argument.orelse] if isinstance(argument, ast.IfExp) else [argument]
        english |= {branch.value for branch in branches if isinstance(branch, ast.Constant)}
    chinese = catalogue("zh")
    assert english - set(chinese) == set()
    assert [text for text in chinese if blanks(text) != blanks(chinese[text])] == []


def test_the_catalogue_holds_nothing_that_is_no_longer_said():
    texts = {node.value for name in FILES for node in nodes(name) if isinstance(node, ast.Constant)}
    assert set(catalogue("zh")) - texts == set()


def test_no_error_or_warning_goes_round_the_catalogue():
    texts = (
        one
        for one in calls("RecorderError", "UsageError", "warn", "_warn")
        if isinstance(one, ast.Constant | ast.JoinedStr)
    )
    assert [ast.unparse(one) for one in texts if re.search("[a-z]{3} [a-z]{2}", ast.unparse(one))] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("done 9", "记录里没有"),
        ("done", "缺少参数"),
        ("lst", "没有命令"),
        ("--help", "用法"),
        ("add --help", "原样添加"),
        ("record x", "无法读取"),
    ],
)
@pytest.mark.parametrize("by", ["record", "locale"])
def test_it_speaks_chinese(folder, arguments, words, by):
    if by == "record":
        folder.project.record("待办：修篱笆")
    done = folder.run(*arguments.split(), status=None, env=CHINESE_LOCALE if by == "locale" else {})
    assert words in done.stdout + done.stderr
    assert not re.search("Usage|Error|error|Options", done.stdout + done.stderr)


def test_the_record_wins_over_the_locale_and_codes_stay(folder):
    folder.project.record("TODO: Mend the fence")
    assert "No entry" in folder.run("done", "9", status=1, env=CHINESE_LOCALE).stderr
    folder.write("## 待办\n- [P1][OPEN][#1] 修篱笆\n- [P1][OPEN][#1] 刷墙\n")
    finding = json.loads(folder.run("check", "--json", status=1).stdout)["findings"][0]
    assert (finding["level"], finding["code"], finding["message"]) == (
        "error",
        "duplicate-id",
        "编号 #1 也出现在第 2 行",
    )
    assert "记忆" in folder.run("install", "agents").stdout + folder.read("AGENTS.md")
    folder.write("archive_kep = 1", ".recorder.toml")
    assert "未知的设置" in folder.run("list", status=1).stderr
