"""Whole-process time and peak memory, as ratios within one run: python tests/benchmark.py [RUNS]

Backlog.md is compared if its `backlog` command is on PATH. Needs a POSIX system, for the memory figures.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RECORDER = str(Path(sys.executable).with_name("recorder"))
VERBS = [
    "Add",
    "Fix",
    "Remove",
    "Refactor",
    "Document",
    "Migrate",
    "Validate",
    "Cache",
    "Translate",
    "Monitor",
    "Rename",
    "Test",
]
AREAS = [
    "billing",
    "search",
    "login",
    "export",
    "invoice",
    "profile",
    "upload",
    "report",
    "inbox",
    "audit",
    "calendar",
    "checkout",
]
PARTS = [
    "page",
    "endpoint",
    "worker",
    "schema",
    "dialog",
    "queue",
    "filter",
    "template",
    "parser",
    "widget",
    "index",
    "banner",
]
PLACES = [
    "admins",
    "guests",
    "tablets",
    "partners",
    "auditors",
    "trials",
    "Europe",
    "staging",
    "kiosks",
    "resellers",
    "schools",
    "clinics",
]
SENTENCES = (
    "We need to {}.",
    "TODO: {}",
    "Could you {}?",
    "Maybe we should {}.",
    "I will {} by Friday.",
    "Done: {}",
)
CHINESE = ("需要给第{}批订单增加导出功能", "修复了第{}号仓库的同步问题", "担心第{}期迁移可能导致数据丢失")


def tasks(count, seed):
    chance = random.Random(seed)
    found = {}
    while len(found) < count:
        verb, area, part, place = map(chance.choice, (VERBS, AREAS, PARTS, PLACES))
        found[f"{verb} the {area} {part} for {place}"] = None
    return list(found)


def delta(count):
    lines = [SENTENCES[n % 6].format(task[0].lower() + task[1:]) for n, task in enumerate(tasks(count, "delta"))]
    lines[4::5] = [CHINESE[n % 3].format(n) for n in range(len(lines[4::5]))]
    return "\n".join(lines) + "\n"


def progress(open_tasks):
    others = iter(tasks(100, "others"))
    sections = {
        "Pinned": [f"- Never {next(others).lower()} (Added: 2026-01-05)" for _ in range(20)],
        "Decisions": [f"- 2026-01-05: We chose to {next(others).lower()}" for _ in range(20)],
        "TODO": [f"- [P1][OPEN][#{n}] {task} (Added: 2026-01-05)" for n, task in enumerate(tasks(open_tasks, 0), 1)],
        "In Progress": [],
        "Done": [f"- 2026-01-05: [#{open_tasks + n}] {next(others)}" for n in range(1, 26)],
        "Risks & Assumptions": [f"- Risk: {next(others)} (Added: 2026-01-05)" for _ in range(10)],
        "Notes": [f"- 2026-01-05: {next(others)}" for _ in range(25)],
        "Context Index": [],
    }
    body = "".join(f"\n## {name}\n" + "".join(line + "\n" for line in lines) for name, lines in sections.items())
    return f"# Project: bench\n_Last updated: 2026-01-05 09:00_\n{body}\n<!-- recorder: last-id {open_tasks + 25} -->\n"


def archive(count):
    work = tasks(1000, "archive")
    notes = "".join(f"- 2025-06-01: {work[n % 1000]}, round {n}\n" for n in range(count // 2))
    done = "".join(f"- 2025-06-01: [#{2000 + n}] {work[n % 1000]}, part {n}\n" for n in range(count // 2))
    return (
        f"# Project Archive: bench\n_Last updated: 2026-01-05_\n\n## Archived Notes\n{notes}\n## Archived Done\n{done}"
    )


def git(folder, *arguments):
    who = ("-c", "user.name=Bench", "-c", "user.email=bench@example.org")
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder, files, branches=0):
    folder.mkdir()
    git(folder, "init", "-b", "main")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "start")
    for number in range(branches):
        git(folder, "checkout", "-b", f"topic-{number}", "main")
        (folder / "progress.md").write_text(files["progress.md"].replace("bench", f"bench {number}"), encoding="utf-8")
        git(folder, "commit", "-am", "work")
    git(folder, "checkout", "main")
    return folder


def backlog(folder):
    repository(folder, {})
    setup = "backlog init b --defaults --include-remote false --integration-mode none"
    subprocess.run(setup.split(), cwd=folder, check=True, capture_output=True)
    for number, task in enumerate(tasks(1000, 0), 1):
        head = f"id: TASK-{number}\ntitle: {task}\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-05'\nlabels: []"
        (folder / "backlog" / "tasks" / f"task-{number} - {task.replace(' ', '-')}.md").write_text(
            f"---\n{head}\n---\n"
        )
    return folder


@dataclass
class Job:
    folder: Path
    command: list
    stdin: str = ""
    seconds: float = float("inf")
    megabytes: float = 0

    def run(self):
        """Keeps the best time. The record is put back afterwards; recorder's own caches stay warm."""
        before = {path: path.read_bytes() for path in self.folder.glob("progress*.md")}
        # Or this run would wait for the files that the last one left unwritten.
        os.sync()
        started = time.perf_counter()
        process = subprocess.Popen(self.command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        process.stdin.write(self.stdin.encode())
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds = min(self.seconds, time.perf_counter() - started)
        self.megabytes = max(self.megabytes, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024))
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, self.command
        for path in self.folder.glob("progress*.md"):
            if path not in before:
                path.unlink()
            elif path.read_bytes() != before[path]:
                path.write_bytes(before[path])


def jobs(root):
    files = {"progress.md": progress(900), "30.txt": delta(30), "300.txt": delta(300), "chat.jsonl": ""}
    usual = repository(root / "usual", files)
    record = [RECORDER, "record", "30.txt"]
    stop = json.dumps({"cwd": str(usual), "session_id": "s", "transcript_path": str(usual / "chat.jsonl")})
    found = {
        "python -c pass": Job(root, [sys.executable, "-c", "pass"]),
        "import typer": Job(root, [sys.executable, "-c", "import typer"]),
        "record": Job(usual, record),
        "recap": Job(usual, [RECORDER, "recap"]),
        "list": Job(usual, [RECORDER, "list"]),
        "done": Job(usual, [RECORDER, "done", "450"]),
        "idle git hook": Job(repository(root / "idle", files), [RECORDER, "hook", "pre-commit"]),
        "idle agent hook": Job(usual, [RECORDER, "hook", "stop"], stop),
        "100,000 archived": Job(
            repository(root / "archive", files | {"progress.archive.md": archive(100_000)}), record
        ),
        "200 branches": Job(repository(root / "branches", files, branches=200), record),
        "10 x the delta": Job(usual, [RECORDER, "record", "300.txt"]),
        "10 x the tasks": Job(repository(root / "tasks", files | {"progress.md": progress(9000)}), record),
    }
    if shutil.which("backlog"):
        found["Backlog.md"] = Job(backlog(root / "backlog"), ["backlog", "task", "create", "Add CSV export"])
    return found


TARGETS = [
    ("record", "import typer", 2.5),
    ("record", "Backlog.md", 0.33),
    *((name, "import typer", 2) for name in ("recap", "list", "done")),
    *((name, "python -c pass", 4) for name in ("idle git hook", "idle agent hook")),
    *((name, "record", 2) for name in ("100,000 archived", "200 branches")),
    *((name, "record", 12) for name in ("10 x the delta", "10 x the tasks")),
]


def main(runs=7):
    with tempfile.TemporaryDirectory() as root:
        timed = jobs(Path(root))
        # Taking turns, in a new order each round, spreads busy moments and cold caches over all jobs.
        for turn in range(int(runs)):
            for job in random.Random(turn).sample(list(timed.values()), len(timed)):
                job.run()
    for name, base, target in TARGETS:
        if base in timed:
            job, ratio = timed[name], timed[name].seconds / timed[base].seconds
            figures = f"{job.seconds * 1000:5.0f} ms {job.megabytes:4.0f} MB {ratio:5.2f} x {base}"
            verdict = "met" if ratio <= target else "MISSED"
            print(f"{name:17}{figures} ({timed[base].seconds * 1000:.0f} ms), target {target}: {verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:])
