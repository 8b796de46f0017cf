"""Several clones work at random, and meet on a main branch with no merge driver."""

import datetime
import itertools
import os
import random
import re

import pytest
from helpers.folder import Folder

from recorder import RecorderError
from recorder.storage import clock

SEEDS = range(int(os.environ.get("TEAM_SEEDS", "4")))
_SYLLABLES = ["ka", "lo", "mi", "ru", "ze", "fo", "bu", "ni", "xa", "we", "py", "qo"]


class Team:
    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.main = Folder(path / "main")
        self.main.git("init", "-q")
        self.main.write("pending = true\narchive_threshold = 8\narchive_keep = 2\n", ".recorder.toml")
        self.main.run("init")
        self.main.commit()
        self.clones = []
        for number in range(3):
            self.main.git("clone", "-q", ".", f"../clone{number}")
            self.clones.append(Folder(path / f"clone{number}"))
        # The made-up words that each clone has recorded, and that main must end up with.
        self.words = set()
        self.numbers = {}

    def word(self):
        return "".join(self.random.choices(_SYLLABLES, k=6))

    def work(self, clone):
        project, word = clone.project, self.word()
        entries = project.entries()
        task = self.random.choice([item.ref for item in entries if item.kind in ("todo", "doing", "done")] or ["1"])
        other = self.random.choice([item.ref for item in entries if item.kind != "needs_confirmation"] or ["1"])
        doubt = self.random.choice([item.ref for item in entries if item.kind == "needs_confirmation"] or ["1"])
        kind = self.random.choice(["todo", "todo", "todo", "done", "note", "risk", "decision", "pinned"])
        operations = [
            *[lambda: project.add(kind, word)] * 5,
            lambda: project.add("todo", word, after=task),
            lambda: project.add("decision", word, replaces=other),
            lambda: project.start(task, note=word),
            lambda: project.done(task, note=word),
            lambda: project.edit(task, note=word),
            lambda: project.edit(task, owner=word),
            lambda: project.edit(other, text=word),
            lambda: project.record(f"Reopened: {task if task[0] == 't' else '#' + task} {word}"),
            lambda: project.drop(other, reason=word),
            lambda: project.confirm(doubt),
            lambda: project.edit(task, priority=self.random.choice(["P0", "P1", "P2"]), context=word),
            lambda: project.add("todo", word, replaces=task),
            lambda: clone.write(f"TODO: {word}\n", f"progress.d/{word}.md"),
        ]
        try:
            self.random.choice(operations)()
        except RecorderError:
            return
        if any(word in file.read_text() for file in clone.path.glob("progress.d/*")):
            self.words.add(word)
        clone.git("add", "-A")
        clone.git("commit", "-q", "--allow-empty", "-m", word)

    def land(self, clone, how):
        """Any conflict fails the test. The branch goes on afterwards, also after a squash."""
        self.main.git("fetch", "-q", str(clone.path), "+main:incoming")
        if how == "rebase":
            self.main.git("rebase", "-q", "main", "incoming")
            self.main.git("checkout", "-q", "main")
        self.main.git("merge", "-q", "--squash" if how == "squash" else "--no-edit", "incoming")
        self.main.git("commit", "-q", "--allow-empty", "-m", how)

    def fold(self):
        before = self.reading()
        self.main.project.fold()
        assert self.reading() == before
        assert list(self.main.path.glob("progress.d/*")) == []
        self.main.run("check")
        self.main.git("add", "-A")
        self.main.git("commit", "-q", "--allow-empty", "-m", "fold")
        for item in self.everything():
            if item.id:
                assert self.numbers.setdefault(item.id, item.first_ref) == item.first_ref
        assert len(set(self.numbers.values())) == len(self.numbers)

    def everything(self):
        record = self.main.project._store.read()
        return [item for item in (*record.live, *record.archived()) if item.superseded in ("", "overturned")]

    def reading(self):
        """With handles for numbers, since the fold is what gives those."""
        items = self.everything()
        said = {item.first_ref: (item.kind, item.text, item.fields, item.details, item.superseded) for item in items}
        return {ref: re.sub(r"#?t-[0-9a-f]{7}|#\d+", "task", repr(facts)) for ref, facts in said.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_conflict_no_loss_no_renumbering(tmp_path, seed, monkeypatch):
    # The clock orders the files, so it must be the same in each run.
    moments = (datetime.datetime(2026, 3, 2) + datetime.timedelta(minutes=10 * count) for count in itertools.count())
    monkeypatch.setattr(clock, "now", lambda: next(moments))
    team = Team(tmp_path, seed)
    for _ in range(70):
        clone, draw = team.random.choice(team.clones), team.random.random()
        if draw < 0.6:
            team.work(clone)
        elif draw < 0.78:
            team.land(clone, team.random.choice(["merge", "squash", "rebase"]))
        elif draw < 0.9:
            clone.git("pull", "-q", "--no-edit", team.random.choice(["--rebase", "--no-rebase"]))
        else:
            team.fold()
    for clone in team.clones:
        team.land(clone, "squash")
    team.fold()
    stored = "".join(file.read_text() for file in team.main.path.glob("progress*.md"))
    assert [word for word in team.words if word not in stored] == []
