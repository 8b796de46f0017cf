"""`recorder import`: past sessions and rule files."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from recorder.cli.listings import kind_name
from recorder.cli.options import Agent, DryRun, Endpoint, File, Json, ModelName, Prompt, day_from, open_store
from recorder.cli.reports import report
from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import ask_key, show, show_table, warn
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.model import Statement
from recorder.operations.store import Store
from recorder.storage.locate import git_root, personal_folder

if TYPE_CHECKING:
    from recorder.agents.importing import Import
    from recorder.agents.sessions import Session

_TRANSCRIPTS = (".jsonl", ".json", ".md", ".mdc", ".txt")
_RULE_NAMES = ("claude", "agents", "gemini", "copilot-instructions", "memory")
_RULE_FOLDERS = {"rules", "instructions", "memory", ".clinerules"}


def import_(
    paths: Annotated[list[str] | None, Argument("Transcripts, rule files, or folders of them.", "PATH")] = None,
    since: Annotated[str | None, Option("--since", "Start at this day.", "DATE")] = None,
    agent: Agent = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    yes: Annotated[bool, Option("--yes", "Do not ask first.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Read this project's past sessions, or the transcripts and rule files that you name."""
    from recorder.agents.importing import Import
    from recorder.agents.llm.access import chosen_model
    from recorder.agents.sessions import in_order, sessions_of

    store, first_day = open_store(file), day_from(since, "--since")
    root = git_root(Path.cwd()) or (Path.cwd() if _is_personal(store) else store.location.root)
    chosen = chosen_model(model, endpoint, {"conversation": prompt}, agent)
    files = [path for name in paths or () for path in _files_at(Path(name))]
    found = in_order(path for path in files if not _is_rule_file(path)) if paths else sessions_of(root)
    run = Import(store, chosen, warn)
    sessions = run.unread([session for session in found if not first_day or session.started.date() >= first_day])
    for path in filter(_is_rule_file, files):
        run.add_rules(_rules_from(path, root, store))
    may_ask = not yes and not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    if chosen and sessions:
        cost = tr("{} sessions, about {} tokens, go to {}.", len(sessions), f"{run.tokens_in(sessions):,}", chosen.name)
        print(cost, file=sys.stderr)
        if not (yes or dry_run or may_ask):
            raise RecorderError(tr("Add --yes to go ahead."))
        if may_ask and not dry_run and not _is_agreed():
            return
    failure = _read_all(run, [] if chosen and dry_run else sessions)
    counts = {"sessions": {"found": len(found), "read": run.sessions_read}}
    if dry_run:
        report(run.preview(), store.location, dry_run, as_json, data=counts)
        return
    if may_ask and (changes := run.preview().changes):
        show_table([(kind_name(change.kind), change.text) for change in changes])
        show(tr("These go into {}, where all who share it can read them.", store.location.progress.name))
        if not _is_agreed():
            return
    run.write()
    report(run.result, store.location, dry_run, as_json, data=counts)
    if not as_json:
        _sum_up(run, len(found), bool(chosen), bool(paths))
    if failure:
        warn(tr("Stopped early. What was read is kept, and the same command goes on from there."))
        raise failure


def _is_agreed() -> bool:
    return ask_key(tr("Go ahead? y yes · n no"), "ynq") == "y"


def _read_all(run: "Import", sessions: list["Session"]) -> BaseException | None:
    """Returns what stopped it, if anything did."""
    from rich.console import Console
    from rich.progress import track

    is_hidden = not sys.stderr.isatty()
    try:
        for session in track(sessions, tr("Reading"), console=Console(stderr=True), transient=True, disable=is_hidden):
            run.read(session)
    except KeyboardInterrupt as interrupt:
        return interrupt
    except RecorderError as error:
        return RecorderError(getattr(error, "cause", str(error)))
    return None


def _sum_up(run: "Import", found: int, has_model: bool, has_paths: bool) -> None:
    added = Counter(kind_name(change.kind) for change in run.result.changes if change.action in ("added", "flagged"))
    if found or not has_paths:
        show(tr("Sessions found: {}. Read now: {}.", found, run.sessions_read))
    if added:
        show(
            tr("New: {}. `recorder undo` takes all of it back.", ", ".join(f"{n} {kind}" for kind, n in added.items()))
        )
    if run.sessions_read and not has_model:
        show(tr("For their rules, decisions and open tasks too, run `recorder import --agent claude` (or codex)."))


def _files_at(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from sorted(file.absolute() for file in path.rglob("*") if file.suffix in _TRANSCRIPTS and file.is_file())
    elif path.exists():
        yield path.absolute()
    else:
        raise RecorderError(tr("There is no file {} to import. Check the path.", path))


def _is_rule_file(path: Path) -> bool:
    if path.suffix == ".mdc" or path.name in (".cursorrules", ".clinerules") or path.name.endswith(".instructions.md"):
        return True
    is_named = path.name.lower().partition(".")[0] in _RULE_NAMES
    return path.suffix == ".md" and (is_named or not _RULE_FOLDERS.isdisjoint(path.parts[-4:-1]))


def _is_personal(store: Store) -> bool:
    return store.location.progress.parent == personal_folder()


def _rules_from(path: Path, root: Path, store: Store) -> list[Statement]:
    from recorder.deltas.decoding import decode
    from recorder.parser.rule_files import rules_in

    is_in_a_home = not path.is_relative_to(root) and not {".claude", ".codex", ".gemini"}.isdisjoint(path.parts)
    if (".local." in path.name or is_in_a_home or "memory" in path.parts[-2:]) and not _is_personal(store):
        warn(tr("{} is private, and this record is shared. With --personal its rules go into your own", path.name))
    # An instruction file in a subfolder holds for that folder.
    folder = path.parent.relative_to(root).as_posix() if path.is_relative_to(root) else "."
    is_nested = not folder.startswith(".") and path.name.lower().partition(".")[0] in _RULE_NAMES[:3]
    rules = rules_in(decode(path.read_bytes(), path.name, None, warn), f"{folder}/**" if is_nested else "", warn)
    if not rules:
        warn(tr("found no rules in {}", path.name))
    return rules
