"""What is private stays out, on every way in."""

import datetime
import json

import pytest

from recorder.language.secrets import mask
from recorder.text.cleaning import fingerprint


def is_kept_anywhere(folder, words):
    return any(words.encode() in path.read_bytes() for path in folder.path.rglob("*") if path.is_file())


@pytest.mark.parametrize("words", ["Pears <private>plums</private>", "Don't record this: plums", "这条不要记录：plums"])
@pytest.mark.parametrize(
    "command",
    [
        ("add", "note", "{}"),
        ("add", "risk", "Frost", "--mitigation", "{}"),
        ("done", "1", "--note", "{}"),
        ("drop", "1", "--reason", "{}"),
        ("context", "set", "project", "fruit", "{}"),
        ("record", "--text", "Note: {}"),
        ("record", "--speaker", "assistant", "--text", "Note: {}"),
    ],
)
def test_no_command_stores_private_words(folder, command, words):
    folder.project.add("todo", "Mend the fence")
    done = folder.run(*(word.format(words) for word in command), status=None)
    assert done.stderr or "gave nothing" in done.stdout
    assert not is_kept_anywhere(folder, "plums")


class Transcript:
    def __init__(self, repo, has_times=True):
        self.repo, self.has_times = repo, has_times
        self.path = repo.path.parent / "s.jsonl"
        self.path.write_text("")

    def say(self, text):
        time = {"timestamp": datetime.datetime.now(datetime.UTC).isoformat()} if self.has_times else {}
        with self.path.open("a") as file:
            file.write(json.dumps({"type": "user", "sessionId": "s", "message": {"content": text}, **time}) + "\n")

    def hook(self, event, env=None, **payload):
        payload |= {"cwd": str(self.repo.path), "session_id": "s", "transcript_path": str(self.path)}
        self.repo.run("hook", event, stdin=json.dumps(payload), env=env)

    def read_by(self, way):
        if way == "hook":
            self.hook("stop")
        elif way == "python":
            self.repo.project.record(self.path.read_text())
        else:
            self.repo.run(*way.split(), str(self.path))
        return [one.text for one in self.repo.project.entries()]


WAYS = ["hook", "record", "record --all", "import", "python"]


@pytest.mark.parametrize("way", WAYS)
def test_what_was_said_between_capture_off_and_on_stays_out_though_no_hook_ran(repo, way):
    transcript = Transcript(repo)
    transcript.say("Note: Apples")
    repo.run("capture", "off")
    transcript.say("Note: Plums")
    repo.run("capture", "on")
    transcript.say("Note: Pears")
    assert transcript.read_by(way) == ["Apples", "Pears"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("last_hook", ["prompt", "stop"])
def test_a_turn_that_a_hook_saw_with_capture_off_stays_out(repo, way, last_hook):
    transcript = Transcript(repo, has_times=False)
    transcript.say("Note: Plums")
    transcript.hook(last_hook, {"RECORDER_CAPTURE": "0"}, prompt="Note: Plums")
    transcript.say("Note: Pears")
    assert transcript.read_by(way) == ["Pears"]
    assert not is_kept_anywhere(repo, "Plums")


@pytest.mark.parametrize("way", ["hook", "record", "import"])
def test_the_gaps_that_an_earlier_release_kept_still_hold(repo, way):
    transcript = Transcript(repo)
    transcript.say("Note: Plums")
    gap = {"version": "0.3.0", "deaf": [[0, transcript.path.stat().st_size]]}
    repo.write(json.dumps(gap), f".git/recorder/session-{fingerprint(ascii('s.jsonl'))}.json")
    transcript.say("Note: Pears")
    assert transcript.read_by(way) == ["Pears"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Backup codes:\n4821-9937\n1093-5520", "Backup codes:\n[REDACTED]\n[REDACTED]"),
        ("恢复码是 WX4R-88QN-LT2C", "恢复码是 [REDACTED]"),
        ("The passphrase is maple drum window seventeen.", "The passphrase is [REDACTED]."),
        ("seed phrase: oak pen fig jam elm kit toy van web yak zoo all", "seed phrase: [REDACTED]"),
        ("助记词是 岸 灯 桥 麦 雪 铜 鹿 纸 泉 帆 茶 岭", "助记词是 [REDACTED]"),
        ("I reset the password to sunflower and logged in", "I reset the password to [REDACTED] and logged in"),
        ("密码已重置为 marble，请修改", "密码已重置为 [REDACTED]，请修改"),
    ],
)
def test_codes_and_phrases_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Upgrade Auth ^2.1.0-beta.3",
        "Auth >=1.2.3,<2.0.0",
        "max_token=4096",
        "The passphrase is stored in the vault",
        "Print the backup codes in 2027",
        "Change the password to expire monthly",
    ],
)
def test_their_look_alikes_are_not(text):
    assert mask(text) == text
