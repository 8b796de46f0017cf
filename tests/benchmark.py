"""Whole-process time and peak memory, beside an earlier release: python tests/benchmark.py EARLIER_RECORDER [RUNS]

Run it with the Python of an installed package. Backlog.md is compared if its `backlog` command is on PATH.
Needs a POSIX system, for the memory figures.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from recorder import Project

RECORDER = str(Path(sys.executable).with_name("recorder"))
VERBS = re.findall(r"\w+", "Add Fix Remove Refactor Document Migrate Validate Cache Translate Monitor Rename Test")
AREAS = re.findall(r"\w+", "billing search login export invoice profile upload report inbox audit calendar checkout")
PARTS = re.findall(r"\w+", "page endpoint worker schema dialog queue filter template parser widget index banner")
PLACES = re.findall(
    r"\w+", "admins guests tablets partners auditors trials Europe staging kiosks resellers schools clinics"
)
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


def conversation(exchanges, first=0):
    rows = []
    for number, task in list(enumerate(tasks(exchanges, "talk")))[first:]:
        request, reply = f"Please {task.lower()}.", f"I looked at the code first.\n\nDone: {task}. All tests pass."
        for role, content in (("user", request), ("assistant", [{"type": "text", "text": reply}])):
            row = {"type": role, "uuid": f"{role}-{number}", "message": {"role": role, "content": content}}
            rows.append(json.dumps(row) + "\n")
    return "".join(rows)


def recorded_exchange(number):
    """An exchange in which the agent does the recording."""
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "recorder record -"}}
    contents = [
        ("user", f"Please fix widget {number}."),
        ("assistant", [call]),
        ("user", [{"type": "tool_result", "tool_use_id": "t", "content": "Recorded."}]),
        ("assistant", [{"type": "text", "text": f"I fixed widget {number}. All tests pass."}]),
    ]
    return "".join(json.dumps({"type": role, "message": {"content": content}}) + "\n" for role, content in contents)


def beside_an_agent(folder, recorder, files, exchanges):
    """A session that has been captured up to here, and gains an exchange with each run."""
    repository(folder, files | {"chat.jsonl": "".join(map(recorded_exchange, range(exchanges)))})
    event = {"cwd": str(folder), "session_id": "s", "transcript_path": str(folder / "chat.jsonl")}
    subprocess.run([recorder, "hook", "stop"], input=json.dumps(event).encode(), check=True)
    return Job(folder, [recorder, "hook", "stop"], json.dumps(event), grows=recorded_exchange)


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
    done = "".join(f"- 2025-06-01: [#{30000 + n}] {work[n % 1000]}, part {n}\n" for n in range(count // 2))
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
    # Gives the exchange that each run adds to the transcript.
    grows: object = None
    # A command that runs just before, untimed.
    first: list = ()
    runs: int = 0

    def run(self):
        """Keeps the best time. The record is put back afterwards; recorder's own caches stay warm."""
        before = {path: path.read_bytes() for path in self.folder.glob("progress*.md")}
        self.runs += 1
        if self.grows:
            with open(self.folder / "chat.jsonl", "a", encoding="utf-8") as transcript:
                transcript.write(self.grows(self.runs))
        if self.first:
            subprocess.run(self.first, cwd=self.folder, capture_output=True, check=True)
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
        for path in () if self.grows else self.folder.glob("progress*.md"):
            if path not in before:
                path.unlink()
            elif path.read_bytes() != before[path]:
                path.write_bytes(before[path])


def everyday(root, recorder):
    """What both releases are timed on, each in folders of its own."""
    root.mkdir()
    files = {"progress.md": progress(900), "30.txt": delta(30), "300.txt": delta(300), "chat.jsonl": ""}
    labels = ("TODO", "Done", "Note", "Decision", "Risk", "Pinned")
    files["labelled.txt"] = "".join(f"{label}: {task}\n" for label, task in zip(labels, tasks(6, "exact"), strict=True))
    usual, talking = repository(root / "usual", files), repository(root / "talking", files)
    large = repository(root / "large", {"progress.md": progress(20_000), "progress.archive.md": archive(100_000)})
    event = {"cwd": str(talking), "session_id": "s", "transcript_path": str(talking / "chat.jsonl")}
    found = {
        "record": Job(usual, [recorder, "record", "30.txt"]),
        "labelled record": Job(usual, [recorder, "record"], files["labelled.txt"]),
        "recap": Job(usual, [recorder, "recap"]),
        "done": Job(usual, [recorder, "done", "450"]),
        "hook stop": Job(
            talking, [recorder, "hook", "stop"], json.dumps(event), grows=lambda run: conversation(run, first=run - 1)
        ),
        "stop, agent records": beside_an_agent(root / "beside", recorder, files, 5),
        "idle git hook": Job(repository(root / "idle", files), [recorder, "hook", "pre-commit"]),
        "search": Job(large, [recorder, "search", "calendar widget"]),
    }
    return found, files


def recalling(folder, archived):
    """Each hook runs in a new session, just after a write."""
    repository(folder, {"progress.md": progress(160), "progress.archive.md": archive(archived)})
    event = {"cwd": str(folder), "prompt": "From now on, never cache the invoice export for resellers."}
    event["tool_input"] = {"file_path": str(folder / "src" / "export.py")}
    subprocess.run([RECORDER, "hook", "prompt"], input=json.dumps(event).encode(), capture_output=True, check=True)
    write = [RECORDER, "add", "note", "The export lives in src/export.py"]
    found = {
        f"hook {name}, {archived:,}": Job(folder, [RECORDER, "hook", name], json.dumps(event), first=write)
        for name in ("prompt", "file")
    }
    return found | {f"hook start, {archived:,}": Job(folder, [RECORDER, "hook", "session-start"], json.dumps(event))}


def with_pending_files(root):
    """Two records with the same entries. In one, 500 of them wait in a file each."""
    files = {"progress.md": progress(160), ".recorder.toml": "pending = true\n"}
    waiting = repository(root / "waiting", files)
    project = Project(waiting)
    for number, task in enumerate(tasks(500, "pending")):
        project.add(("note", "todo", "done", "risk")[number % 4], f"{task}, round {number}")
    folded = Path(shutil.copytree(waiting, root / "folded"))
    (folded / ".recorder.toml").write_text("pending = true\narchive_threshold = 10000\n")
    Project(folded).fold()
    found = {}
    for folder, state in ((waiting, "500 pending"), (folded, "folded")):
        event = {"cwd": str(folder), "prompt": "From now on, never cache the invoice export for resellers."}
        event["tool_input"] = {"file_path": str(folder / "src" / "export.py"), "content": "pass"}
        for name in ("session-start", "prompt", "tool", "file"):
            found[f"{name}, {state}"] = Job(folder, [RECORDER, "hook", name], json.dumps(event))
        found[f"add, {state}"] = Job(folder, [RECORDER, "add", "note", "Pears ripen late"], first=[RECORDER, "list"])
        found[f"add, {state}"].folder = Path(shutil.copytree(folder, root / f"add {state}"))
    return found


def whole_session(folder):
    """The seconds and the bytes that all hooks add to a session of 20 messages and 100 tool calls."""
    rule = "## Pinned\n- Leave the seeds alone (Scope: db/seeds/**, Forbid: edit)\n"
    files = {"progress.md": progress(160).replace("## Pinned\n", rule), "progress.archive.md": archive(10_000)}
    repository(folder, files | {"chat.jsonl": ""})
    subprocess.run([RECORDER, "search", "index"], cwd=folder, capture_output=True, check=True)
    seconds = size = 0

    def hook(name, **event):
        nonlocal seconds, size
        event |= {"cwd": str(folder), "session_id": "s", "transcript_path": str(folder / "chat.jsonl")}
        started = time.perf_counter()
        done = subprocess.run([RECORDER, "hook", name], input=json.dumps(event).encode(), capture_output=True)
        seconds += time.perf_counter() - started
        size += len(json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "").encode())

    hook("session-start")
    for number, task in enumerate(tasks(20, "session")):
        hook("prompt", prompt=f"Please {task.lower()}.")
        source = str(folder / "src" / f"{task.split()[2]}.py")
        # Reading a file has no hook before it.
        for path in (source, source.replace(".py", "_test.py")):
            hook("file", tool_input={"file_path": path})
        edit = {"file_path": source, "old_string": "1", "new_string": "2"}
        for call in (edit, {"command": "git status"}, {"command": "pytest -q"}):
            hook("tool", tool_input=call)
            hook("file", tool_input=call)
        with open(folder / "chat.jsonl", "a", encoding="utf-8") as transcript:
            transcript.write(recorded_exchange(number))
        hook("stop")
    hook("session-end")
    return seconds, size


def jobs(root, earlier):
    found, files = everyday(root / "now", RECORDER)
    found |= {f"earlier {name}": job for name, job in everyday(root / "then", earlier)[0].items()}
    talks = repository(root / "talks", files | {f"{count}.jsonl": conversation(count) for count in (30, 300)})
    record = found["record"]
    archived = repository(root / "archive", files | {"progress.archive.md": archive(100_000)})
    found |= {
        "import typer": Job(root, [sys.executable, "-c", "import typer"]),
        "1,500 exchanges": beside_an_agent(root / "long", RECORDER, files, 1500),
        "100,000 archived": Job(archived, record.command),
        "200 branches": Job(repository(root / "branches", files, branches=200), record.command),
        "10 x the delta": Job(record.folder, [RECORDER, "record", "300.txt"]),
        "10 x the tasks": Job(repository(root / "tasks", files | {"progress.md": progress(9000)}), record.command),
        "30 exchanges": Job(talks, [RECORDER, "record", "30.jsonl"]),
        "300 exchanges": Job(talks, [RECORDER, "record", "300.jsonl"]),
    }
    found |= with_pending_files(root)
    for count in (10_000, 100_000):
        found |= recalling(root / f"recall-{count}", count)
    if shutil.which("backlog"):
        found["Backlog.md"] = Job(backlog(root / "backlog"), ["backlog", "task", "create", "Add CSV export"])
    return found


COMPARED = [
    *((name, f"earlier {name}") for name in ("done", "recap", "labelled record", "record", "search", "idle git hook")),
    *((name, f"earlier {name}") for name in ("hook stop", "stop, agent records")),
    ("1,500 exchanges", "stop, agent records"),
    *(
        (f"hook {name}, {count:,}", "import typer")
        for count in (10_000, 100_000)
        for name in ("prompt", "file", "start")
    ),
    *((f"{name}, 500 pending", f"{name}, folded") for name in ("session-start", "prompt", "tool", "file", "add")),
    ("labelled record", "Backlog.md"),
    *((name, "record") for name in ("100,000 archived", "200 branches", "10 x the delta", "10 x the tasks")),
    ("300 exchanges", "30 exchanges"),
]


def main(earlier, runs=7):
    with tempfile.TemporaryDirectory() as root:
        os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = root
        timed = jobs(Path(root), earlier)
        # Taking turns, in a new order each round, spreads busy moments and cold caches over all jobs.
        for turn in range(int(runs)):
            for job in random.Random(turn).sample(list(timed.values()), len(timed)):
                job.run()
        seconds, size = min(whole_session(Path(root) / f"session-{number}") for number in range(3))
    print(f"all hooks of a session: {seconds:.1f} s, {size:,} bytes")
    for name, base in COMPARED:
        if base in timed:
            now, then = (f"{timed[one].seconds * 1000:.0f} ms, {timed[one].megabytes:.0f} MB" for one in (name, base))
            print(f"{name:28}{now:>16} {timed[name].seconds / timed[base].seconds:5.2f} x {base} ({then})")


if __name__ == "__main__":
    main(*sys.argv[1:])
