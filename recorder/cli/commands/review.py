"""`recorder review`: the owner's one inbox. Each answer is written at once, so leaving loses none."""

import sys
from collections.abc import Callable

from recorder.cli.listings import show_items
from recorder.cli.options import DryRun, File, Json, open_store
from recorder.cli.reports import report
from recorder.cli.terminal import ask_key, show, warn
from recorder.document.draft import Draft
from recorder.document.fields import handle_of, refs_in
from recorder.errors import RecorderError
from recorder.kinds import ASKS_TO_DROP, ASKS_TO_EDIT, ASKS_TO_FINISH, ASKS_TO_REOPEN, CLOSE_CALL, Kind
from recorder.language.messages import tr
from recorder.operations import editing
from recorder.recall.items import Item
from recorder.recall.status import waiting_in

_ASKS = {
    ASKS_TO_DROP: "y end that entry · n keep it · s skip · q quit",
    ASKS_TO_EDIT: "y take this version of that task · n keep it as it is · s skip · q quit",
    ASKS_TO_FINISH: "y it is finished · n it is still open · s skip · q quit",
    ASKS_TO_REOPEN: "y reopen that task · n leave it closed · s skip · q quit",
}
_KEYS = {"p": Kind.PINNED, "d": Kind.DECISION, "t": Kind.TODO, "r": Kind.RISK, "a": Kind.ASSUMPTION, "o": Kind.NOTE}


class _Quit(Exception):
    pass


def run(file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Answer what waits for you: requests to end a rule, questions, doubts and close calls."""
    store = open_store(file)
    record = store.read()
    doubts = waiting_in(record.live)
    if as_json or not doubts:
        show_items(doubts, record.progress.language, as_json, tr("Nothing needs confirmation."))
        return
    for number, doubt in enumerate(doubts, 1):
        live = {item.handle: item for item in store.read().live}
        # An earlier answer may have settled it.
        if doubt.handle not in live:
            continue
        show("\n  - ".join([f"\n[{number}/{len(doubts)}] {doubt.text}", *_background(doubt, live)]))
        try:
            if plan := _answer(doubt, live):
                report(store.change(plan, dry_run), store.location, dry_run, as_json=False)
        except RecorderError as error:
            warn(str(error))
        except _Quit:
            return


def _background(doubt: Item, live: dict[str, Item]) -> list[str]:
    named = (live.get(doubt.fields.get(name, "")) for name in ("about", "replaces"))
    others = [f"{item.handle}: {item.text}" for item in named if item and item.text not in doubt.text]
    reason = doubt.fields.get("reason", "")
    return [*doubt.details, *others, *([reason] if reason and not reason.startswith("→") else [])]


def _answer(doubt: Item, live: dict[str, Item]) -> Callable[[Draft], None] | None:
    """None if it is skipped."""
    about = [live[handle] for handle in map(handle_of, refs_in(doubt.fields.get("about", ""))) if handle in live]
    if doubt.is_question and len(about) == 2:
        return _side_taken(doubt, about)
    tasks = about if doubt.fields.get("kind") == CLOSE_CALL else []
    wordings = {str(key): task.text for key, task in enumerate(tasks, 1)}
    for choice, wording in wordings.items():
        show(f"  {choice}  {wording}")
    key, text = _key(*_choices(doubt)), None
    if key == "y" and len(wordings) == 2:
        text = wordings[_key(tr("Which wording stays? 1 or 2"), "12q")]
    elif key == "w":
        text = _words(tr("Your answer, as a sentence. It becomes a Decision:"))
    if key == "s" or text == "":
        return None
    if key == "n":
        return lambda draft: editing.drop(draft, [doubt.ref], None)
    kind = Kind.DECISION if key == "w" else _KEYS.get(key)
    return lambda draft: editing.confirm(draft, [doubt.ref], kind, text)


def _side_taken(doubt: Item, sides: list[Item]) -> Callable[[Draft], None] | None:
    for number, side in enumerate(sides, 1):
        show(f"  {number}  {side.text}")
    key = _key(tr("1 or 2 keep that one, and end the other · n keep both · s skip · q quit"), "12nsq")
    if key == "s":
        return None
    if key == "n":
        return lambda draft: editing.drop(draft, [doubt.ref], None)
    kept, ended = sides if key == "1" else sides[::-1]
    return lambda draft: editing.withdraw(draft, ended.ref, f"→ {kept.ref}")


def _choices(doubt: Item) -> tuple[str, str]:
    kind, other_kinds = (
        doubt.fields.get("kind"),
        "\n" + tr("confirm as: p Pinned · d Decision · t TODO · r Risk · a Assumption · o Note"),
    )
    if kind == CLOSE_CALL:
        return tr("y one task · n two tasks · s skip · q quit"), "ynsq"
    if kind in _ASKS:
        return tr("y end the rule · n keep it · s skip · q quit" if doubt.is_about_a_rule else _ASKS[kind]), "ynsq"
    if not kind or (kind in ("Decision", "Pinned") and doubt.text.endswith(("?", "？"))):
        return tr("w answer in words · n drop · s skip · q quit") + other_kinds, "wnsq" + "".join(_KEYS)
    return tr("y confirm as {kind} · n drop · s skip · q quit", kind=kind) + other_kinds, "ynsq" + "".join(_KEYS)


def _key(prompt: str, keys: str) -> str:
    if (key := ask_key(prompt, keys)) == "q":
        raise _Quit
    return key


def _words(prompt: str) -> str:
    print(prompt, end="\n> ", flush=True)
    line = sys.stdin.readline()
    # In a pipe, the key may have had a line of its own.
    return (sys.stdin.readline() if line == "\n" and not sys.stdin.isatty() else line).strip()
