"""Deltas as people save them, and text that must stay text."""

import json
import os

import pytest

import recorder
from recorder import RecorderError
from recorder.deltas.decoding import decode
from recorder.language.secrets import MASK, mask

ENGLISH = "Next steps:\n- Mend the café's \"old\" fence\n\nWe don't use floats in any price.\n"
SIMPLIFIED = "决定使用 SQLite，因为简单。\n待办：修复导出乱码\n"
TRADITIONAL = "決定使用 SQLite，因為簡單。\n待辦：修復匯出亂碼\n"
# Built in pieces, so that secret scanners leave this file alone.
TOKEN = "ghp_" + "a1B2" * 9
KEY_BODY = "MIIEow" + "Ab3/" * 15


def sorted_as(text):
    return [(one.line, one.kind, one.text, one.fields) for one in recorder.parse(text)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, name)
            for text in (ENGLISH, SIMPLIFIED)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        ),
        *((SIMPLIFIED, "gbk"), ("接口必须鉴权", "gbk"), ("禁止明文密码", "gb18030"), (TRADITIONAL, "gbk")),
        *((TRADITIONAL, "big5"), ("介面必須驗證", "big5"), ("TODO: 修復API錯誤", "big5"), ("TODO: 修复API错误", "gbk")),
        *((ENGLISH, "cp1252"), ("We don’t ship “beta” builds — ever", "cp1252"), ("Müller’s résumé", "cp1252")),
        ("BM25 ranks the café", "utf-8"),
    ],
)
def test_the_encoding_is_recognised(text, encoding):
    assert decode(text.encode(encoding), "delta") == text


def test_an_encoding_can_be_named(folder):
    folder.write("Note: Привет".encode("cp1251"), "delta.txt")
    folder.run("record", "delta.txt", "--encoding", "cp1251")
    assert "Привет" in folder.read()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("\n", "\r\n"),
            ("\n", "\r"),
            ("\n", "  \n"),
            (" ", "\xa0"),
            (" ", "\u3000"),
            ("e", "e\u200b"),
            ("'", "’"),
            (":", "："),
        ),
        *(
            ('"old"', "“old”"),
            ("Mend", "\x1b[1;31mMend\x1b[0m"),
            ("- ", "• "),
            ("- ", "* "),
            ("- ", "1) "),
            ("é", "e\u0301"),
        ),
    ],
)
def test_a_differently_typed_delta_gives_the_same_result(old, new):
    assert sorted_as(ENGLISH.replace(old, new)) == sorted_as(ENGLISH)


def test_half_width_punctuation_in_chinese_gives_the_same_result():
    assert sorted_as(SIMPLIFIED.translate(str.maketrans("，。：", ",.:"))) == sorted_as(SIMPLIFIED)


@pytest.mark.parametrize("encoding", ["gbk", "cp1252", "ascii"])
def test_output_survives_a_narrow_terminal(folder, encoding):
    environment = {"PYTHONIOENCODING": encoding}
    assert "SQLite" in folder.run("record", stdin=SIMPLIFIED, env=environment).stdout
    output = folder.run("record", "--json", stdin="Note: 梨 🍐 résumé", env=environment).stdout
    assert json.loads(output)["changes"][0]["text"] == "梨 🍐 résumé"


@pytest.mark.parametrize(
    "text",
    [
        "## Done",
        "[#1] other",
        "a <!-- b",
        "<!-- recorder: last-id 99 -->",
        "``` open",
        "see [/api] and [bold]",
        "x（Owner：y）",
        "a \x1b]0;title\x07b \x1b[2J",
    ],
)
def test_text_cannot_change_the_structure_another_entry_or_the_terminal(folder, text):
    folder.project.record("TODO: Mend the fence")
    before = folder.read().splitlines()
    output = folder.run("record", "--explain", stdin=f"Pinned: {text}\nNote: n {text}\nDone: {text}").stdout
    after = folder.read().splitlines()
    assert len(after) == len(before) + 3
    assert [line for line in before[2:] if line not in after] == ["<!-- recorder: last-id 1 -->"]
    assert folder.read().count("<!--") == 1
    assert "\x1b" not in output + folder.read()
    assert folder.project.record("TODO: Prune the pears").changes[0].id == 3


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use {} for CI", TOKEN),
        ("密钥{}别外传", "sk-" + "proj-Ab12" * 4),
        ("aws {}", "AKIA" + "Q7" * 8),
        ("postgres://app:{}@db/orchard", "s3cr@t"),
        ("export API_KEY={}", "plainword"),
        ('"client_secret": "{}"', "correct-horse"),
        ("the password is {}.", "hunter2"),
        ("the password is {}", "swordfish"),
        ("数据库密码是{}，别告诉别人", "abc123"),
        ("Authorization: Bearer {}", "abcd1234" * 3),
        ("Cookie: lang=en; sessionid={}", "k3x9w1q7z5m2v8b4n6"),
        ("the bot is 123456789:{}", "AA" + "Hq3" * 11),
        ("use secret{} for CI", "_live_Zq8vN2mK7xT4wR9pL3cY"),
        ("jwt {}", "eyJ" + "hbGciOi1" * 2 + ".eyJzdWIiOjF9.c2lnbmF0dXJl"),
    ],
)
def test_secrets_are_masked(template, secret):
    assert mask(template.format(secret)) == template.format(MASK)
    assert mask(template.format(MASK)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "commit 4be71c0a9f3d2e1b4be71c0a9f3d2e1b4be71c0a",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "rotate the API key",
        "PARTITION_KEY=user_id and pad_token=eos_token",
        "Reset password PROJ-123",
        "Fix forgot password /api/v2/reset",
        "密钥改为KMS管理，密码是AES加密的",
        "- [p-1cd8d] Rotate the password (Source: auto, claude, 7b417eaf/1, Added: 2026-03-02)",
        "Fixed the password form in commit 3f2a9c1d",
        '<input type="password" id="pass" required="required">',
        "test_password_locks_after_10_tries fails",
        "key = f'user:{user_id}:cart:v3'",
        r"C:\Users\admin\Temp\Run-2026_a1\out and the key src\Auth2\Key_17.py",
        "the password is required",
        "the token is expired",
        "API_KEY=$API_KEY and max_tokens=200",
        "密码是必填项，密码用 bcrypt 存",
        "see https://example.org:8080/a@b and the task-list-for-the-whole-team",
    ],
)
def test_what_only_mentions_a_secret_survives(text):
    assert mask(text) == text


@pytest.mark.parametrize("secret", ["Plum4471x", "tr0ub4dor&3", "Zq8vN2mK7xT4wR9pL3cY"])
@pytest.mark.parametrize(
    "template",
    [
        *["**Password:** {}", "**密码：** {}", "DB_PASSWORD_STAGING={}", "Secret access key: {}", "--token {}"],
        *["The API key for staging is {}", "The password was changed to {}.", "login is admin / {}", "mysql -p{}"],
        *["curl -u admin:{} example.org", "密码修改为 {}", "私钥是{}", "管理员账号：root / {}"],
        "| Host | Password | Role |\n|---|---|---|\n| db1 | {} | reader |",
    ],
)
def test_everyday_forms_of_a_secret_are_masked(template, secret):
    assert mask(template.format(secret)) == mask(template.format(MASK)) == template.format(MASK)


def test_statements_that_differ_only_in_a_secret_are_not_one_in_silence(folder):
    result = folder.project.record("Note: the password is Plum4471x\nNote: the password is Pear9902y")
    assert any("may differ in what was masked" in warning for warning in result.warnings)


def test_a_secret_reaches_no_file_and_no_output(folder):
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\n{KEY_BODY}\nAb==\n-----END RSA PRIVATE KEY-----"
    delta = f"TODO: rotate {TOKEN[:9]}\u200b{TOKEN[9:]}\nThe old deploy key was this one:\n{key}\nNote: still recorded"
    done = folder.run("record", "--explain", "--archive", stdin=delta)
    stored = "".join(path.read_text("utf-8") for path in folder.path.rglob("*") if path.is_file())
    assert "masked" in done.stderr
    assert "still recorded" in stored
    assert not any(secret in stored + done.stdout + done.stderr for secret in (TOKEN[4:], KEY_BODY))


def test_an_oversized_delta_is_refused(folder):
    with pytest.raises(RecorderError, match="2,000,000"):
        folder.project.record("x" * 2_000_001)


def test_json_in_another_encoding_is_refused_until_it_is_named(folder):
    folder.write('{"role": "user", "content": "决策：订单存进数据库"}\n'.encode("gb18030"), "chat.jsonl")
    assert "--encoding" in folder.run("record", "chat.jsonl", status=1).stderr
    folder.run("record", "chat.jsonl", "--encoding", "gb18030")
    assert "订单存进数据库" in folder.read()


def test_arguments_are_text_and_only_file_names_have_wildcards(folder):
    folder.write("Note: The shed is locked", "day1.txt")
    folder.run("add", "note", "--", "*.txt is under %HOME% or $HOME")
    folder.run("record", "day*.txt" if os.name == "nt" else "day1.txt")
    assert [one.text for one in folder.project.entries()] == ["*.txt is under %HOME% or $HOME", "The shed is locked"]


def test_a_deadline_past_the_calendar_stays_in_the_text(folder):
    folder.run("record", "--date", "9999-12-31", "--text", "TODO: Ship it by tomorrow")
    assert "Ship it by tomorrow (Added" in folder.read()
