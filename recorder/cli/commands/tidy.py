"""`recorder tidy`: the entries that may be out of date, as a list, a walk-through, or a model's job."""

import sys
from dataclasses import replace
from functools import partial
from itertools import groupby

from recorder.agents.llm.entry_audit import apply_review, review_by_model
from recorder.agents.llm.model_choice import chosen_model
from recorder.cli.listings import kind_name
from recorder.cli.options import Agent, DryRun, Endpoint, File, Json, ModelName, Prompt, open_for_reading
from recorder.cli.reports import report
from recorder.cli.terminal import ask_key, show, show_json
from recorder.document.fields import handle_of
from recorder.kinds import Kind
from recorder.language import headlines
from recorder.language.messages import tr
from recorder.model import Suspect
from recorder.operations import editing
from recorder.operations.store import Store
from recorder.operations.tidy import carry_out, history_of
from recorder.recall.audit import ToCheck, batch_to_check
from recorder.recall.lines import as_data, line_for
from recorder.recall.suspects import suspects_in
from recorder.text.cleaning import one_line, shorten


def run(
    agent: Agent = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """List the entries that may be out of date. With --agent or --model, have a model judge and retire them."""
    store = open_for_reading(file)
    # A model in the personal settings is not enough: plain `tidy` never changes anything.
    if (agent or model) and (chosen := chosen_model(model, endpoint, {"tidy": prompt}, agent)):
        review = review_by_model(chosen, store.read(), history_of(store.location).commits)
        result = store.change(lambda draft: apply_review(draft, review), dry_run)
        report(result, store.location, dry_run, as_json)
        return
    record, history = store.read(), history_of(store.location)
    suspects, batch = suspects_in(record, *history), batch_to_check(record, history.commits)
    if as_json:
        show_json({"suspects": list(map(vars, suspects)), "to_check": list(map(_as_data, batch))})
        return
    if batch:
        show("\n".join([tr("To check against the code:"), *map(_with_commits, batch), ""]))
    for code, group in groupby(suspects, lambda suspect: suspect.code):
        show("\n".join([f"{code}:", *map(_described, group), ""]))
    show(tr(headlines.TIDY_HINT if suspects else "Nothing looks out of date."))
    if (
        suspects
        and sys.stdin.isatty()
        and sys.stdout.isatty()
        and ask_key(tr("Go through them now? y yes · n no"), "ynq") == "y"
    ):
        _walk_through(store, suspects, dry_run)


def _as_data(one: ToCheck) -> dict[str, object]:
    commits = [{"hash": commit.ref, "date": commit.date, "subject": commit.text} for commit in one.commits]
    return {"ref": one.entry.ref, "kind": one.entry.kind, "text": one.entry.text, "commits": commits}


def _with_commits(one: ToCheck) -> str:
    commits = (as_data(f"commit {commit.ref} {commit.date}: {shorten(commit.text, 100)}") for commit in one.commits)
    return "\n    ".join([f"  {line_for(one.entry)}", *commits])


def _described(suspect: Suspect) -> str:
    head = f"{handle_of(suspect.ref)} {kind_name(suspect.kind)}: {shorten(one_line(suspect.text), 200)}"
    return f"  {head} — {suspect.why}\n    {suspect.fix}"


def _walk_through(store: Store, suspects: list[Suspect], dry_run: bool) -> None:
    """Each answer is written at once, so that leaving loses none."""
    while suspects:
        suspect = suspects[0]
        group = [other for other in suspects if other.code == suspect.code]
        show(f"\n{_described(suspect)}")
        key = ask_key(
            tr(
                "y record that line · k it still holds · c cancel it · s skip · a record the lines of all "
                "{count} in this "
                "group · q quit",
                count=len(group),
            ),
            "ykcsaq",
        )
        if key == "q":
            return
        answered = group if key == "a" else [suspect]
        if key == "k":
            report(carry_out(store, [f"Confirmed: {handle_of(suspect.ref)}"], dry_run), store.location, dry_run, False)
        elif key == "c":
            _settle(
                store, [replace(suspect, fix=f"Cancelled: {handle_of(suspect.ref)} {tr('no longer planned')}")], dry_run
            )
        elif key != "s":
            _settle(store, answered, dry_run)
        suspects = [other for other in suspects if other not in answered]


def _settle(store: Store, suspects: list[Suspect], dry_run: bool) -> None:
    """A line would only ask about a rule. Here the owner has answered already."""
    if lines := [suspect.fix for suspect in suspects if suspect.kind != Kind.PINNED]:
        report(carry_out(store, lines, dry_run), store.location, dry_run, as_json=False)
    for rule in (suspect for suspect in suspects if suspect.kind == Kind.PINNED):
        plan = partial(editing.withdraw, ref=rule.ref, why=rule.fix.partition(rule.ref)[2].strip())
        report(store.change(plan, dry_run), store.location, dry_run, as_json=False)
