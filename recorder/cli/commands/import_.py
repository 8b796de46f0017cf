"""`recorder import`: past sessions, rule files and decision records."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from recorder.agents.importer import Import
from recorder.agents.llm.model_choice import chosen_model
from recorder.agents.past_sessions import Session, home_of, in_order, sessions_of
from recorder.cli.listings import kind_name
from recorder.cli.options import Agent, DryRun, Endpoint, File, Json, ModelName, Prompt, day_from, open_store
from recorder.cli.reports import report
from recorder.cli.terminal import ask_key, show, show_table, warn
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.operations.store import Store
from recorder.storage.locate import git_root, personal_folder
from recorder.storage.repository import Git

_TRANSCRIPTS = (".jsonl", ".json", ".md", ".mdc", ".txt")


def run(
    paths: Annotated[
        list[str] | None,
        Argument(help="Transcripts, rule files, decision records, or folders of them.", metavar="PATH"),
    ] = None,
    since: Annotated[str | None, Option("--since", help="Start at this day.", metavar="DATE")] = None,
    agent: Agent = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Read this project's past sessions, or the transcripts and rule files that you name."""
    store, first_day = open_store(file), day_from(since, "--since")
    root = git_root(Path.cwd()) or (Path.cwd() if _is_personal(store) else store.location.root)
    chosen = chosen_model(model, endpoint, {"conversation": prompt}, agent)
    files = [path for name in paths or () for path in _files_at(Path(name))]
    importer = Import(store, chosen, warn)
    documents = [path for path in files if importer.read_document(path)]
    found = in_order(path for path in files if path not in documents) if paths else sessions_of(root)
    sessions = importer.unread([session for session in found if not first_day or session.started.date() >= first_day])
    may_ask = not yes and not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    if chosen and sessions:
        cost = tr(
            "{} sessions, about {} tokens, go to {}.", len(sessions), f"{importer.tokens_in(sessions):,}", chosen.name
        )
        print(cost, file=sys.stderr)
    sources = [*documents, *(session.path for session in sessions)]
    private = [path for path in sources if _is_private(path, root, was_named=bool(paths))]
    if private and not dry_run and not _is_personal(store):
        _require_consent(private, store, is_given=yes or may_ask)
    if chosen and sessions:
        if not (yes or dry_run or may_ask):
            raise RecorderError(tr("Add --yes to go ahead."))
        if may_ask and not dry_run and not _is_agreed():
            return
    failure = _read_all(importer, [] if chosen and dry_run else sessions)
    counts = {"sessions": {"found": len(found), "read": importer.sessions_read}}
    if dry_run:
        report(importer.preview(), store.location, dry_run, as_json, data=counts)
        return
    if may_ask and (changes := importer.preview().changes):
        show_table([(kind_name(change.kind), change.text) for change in changes])
        show(tr("These go into {}, where all who share it can read them.", store.location.progress.name))
        if not _is_agreed():
            return
    importer.write()
    report(importer.result, store.location, dry_run, as_json, data=counts)
    if not as_json:
        _sum_up(importer, len(found), bool(chosen), bool(paths))
    if failure:
        warn(tr("Stopped early. What was read is kept, and the same command goes on from there."))
        raise failure


def _is_agreed() -> bool:
    return ask_key(tr("Go ahead? y yes · n no"), "ynq") == "y"


def _read_all(importer: Import, sessions: list[Session]) -> BaseException | None:
    """Returns what stopped it, if anything did."""
    from rich.console import Console
    from rich.progress import track

    is_hidden = not sys.stderr.isatty()
    try:
        for session in track(sessions, tr("Reading"), console=Console(stderr=True), transient=True, disable=is_hidden):
            importer.read(session)
    except KeyboardInterrupt as interrupt:
        return interrupt
    except RecorderError as error:
        return RecorderError(getattr(error, "cause", str(error)))
    return None


def _sum_up(importer: Import, found: int, has_model: bool, has_paths: bool) -> None:
    added = Counter(
        kind_name(change.kind) for change in importer.result.changes if change.action in ("added", "flagged")
    )
    if found or not has_paths:
        show(tr("Sessions found: {}. Read now: {}.", found, importer.sessions_read))
    if added:
        show(
            tr("New: {}. `recorder undo` takes all of it back.", ", ".join(f"{n} {kind}" for kind, n in added.items()))
        )
    if importer.sessions_read and not has_model:
        show(tr("For their rules, decisions and open tasks too, run `recorder import --agent claude` (or codex)."))


def _files_at(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield from sorted(file.absolute() for file in path.rglob("*") if file.suffix in _TRANSCRIPTS and file.is_file())
    elif path.exists():
        yield path.absolute()
    else:
        raise RecorderError(tr("There is no file {} to import. Check the path.", path))


def _is_private(path: Path, root: Path, was_named: bool) -> bool:
    """What an agent keeps for its user alone, as opposed to a file that the project shares."""
    if ".local." in path.name or "memory" in path.parts[-2:]:
        return True
    if not path.is_relative_to(root):
        is_in_a_home = any(path.is_relative_to(home_of(agent)) for agent in ("claude", "codex", "gemini"))
        return is_in_a_home or not was_named or not {".claude", ".codex", ".gemini"}.isdisjoint(path.parts)
    is_a_session = not was_named or ".specstory" in path.parts or path.name.startswith(".aider")
    return is_a_session and not Git(root).line("ls-files", "--", str(path))


def _require_consent(private: list[Path], store: Store, is_given: bool) -> None:
    what = tr(
        "This would put words from private files ({}, such as {}) into {}, where all who share it can read them.",
        len(private),
        private[0].name,
        store.location.progress.name,
    )
    if store.by_agent:
        raise RecorderError(
            what + " " + tr("Only the owner can agree to that. Ask them to run the command themselves.")
        )
    if not is_given:
        raise RecorderError(what + " " + tr("See them with --dry-run, then add --yes; or use --personal."))
    warn(what)


def _is_personal(store: Store) -> bool:
    return store.location.progress.parent == personal_folder()
