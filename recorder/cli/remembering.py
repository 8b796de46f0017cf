"""The commands for `.memory/` and for the optional model."""

import sys
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import Annotated

from recorder.cli.options import (
    Deltas,
    DryRun,
    Encoding,
    Endpoint,
    File,
    Format,
    Json,
    ModelName,
    Prompt,
    SaidBy,
    format_from,
    open_store,
)
from recorder.cli.reports import report
from recorder.cli.signatures import Argument, Option
from recorder.cli.terminal import show, show_json, show_table
from recorder.deltas.limits import whole
from recorder.document.draft import Draft
from recorder.errors import UsageError
from recorder.language import say
from recorder.language.messages import tr
from recorder.language.secrets import mask_value
from recorder.memory.files import check_names
from recorder.text.cleaning import one_line

Group = Annotated[str, Argument("A plain name, such as project.", "CLASS")]
Key = Annotated[str, Argument("The value's key.", "ID")]


class Strategy(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SUMMARY = "summary"


def set_(
    group: Group,
    key: Key,
    value: Annotated[str, Argument("The value; - reads a pipe.")],
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Create or update a value."""
    from recorder.deltas.decoding import decode

    text = decode(whole(sys.stdin.buffer, "stdin"), "stdin") if value == "-" else value

    def plan(draft: Draft) -> None:
        admitted = draft.admit(text)
        masked = mask_value(key, admitted)
        if masked != admitted:
            draft.warnings.append(tr("masked what looks like a secret"))
        draft.memory.set(group, draft.admit(key), masked)

    store = open_store(file)
    report(store.change(plan, dry_run, text), store.location, dry_run, as_json, done="updated_memory")


def get(group: Group, key: Key, file: File = None, as_json: Json = False) -> None:
    """Print a value."""
    value = open_store(file).memory().get(group, key)
    if as_json:
        show_json({"class": group, "id": key, "value": value})
    else:
        show(value)


def list_(
    group: Annotated[str | None, Argument("Only this class.", "CLASS")] = None,
    file: File = None,
    as_json: Json = False,
) -> None:
    """Show the values."""
    if group:
        check_names(group)
    record = open_store(file).read()
    rows = [(*item.ref.split("/", 1), item.text) for item in record.memory if not group or item.section == group]
    if as_json:
        show_json({"values": [dict(zip(("class", "id", "value"), row, strict=True)) for row in rows]})
    elif rows:
        show_table([tuple(map(one_line, row)) for row in rows])
    else:
        show(say(record.progress.language, "nothing_listed"))


def remove(group: Group, key: Key, file: File = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Remove a value."""
    store = open_store(file)
    result = store.change(lambda draft: draft.memory.remove(group, key), dry_run)
    report(result, store.location, dry_run, as_json, done="updated_memory")


def remember(
    deltas: Deltas = None,
    strategy: Annotated[Strategy, Option("--strategy", "Whose facts to keep.")] = Strategy.USER,
    format: Format = None,
    speaker: SaidBy = None,
    encoding: Encoding = None,
    model: ModelName = None,
    endpoint: Endpoint = None,
    prompt: Prompt = None,
    file: File = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Keep the facts from a conversation in .memory/."""
    from recorder.agents.llm.access import chosen_model
    from recorder.cli.inputs import read_turns
    from recorder.operations import remembering

    store, chosen = open_store(file), chosen_model(model, endpoint, {strategy.value: prompt})
    turns = read_turns(store.location, deltas, format_from(format), speaker, encoding)
    helper = None
    if chosen:
        from recorder.agents.llm.tasks import facts_by_model, judge_by_model

        helper = remembering.Helper(partial(facts_by_model, chosen), partial(judge_by_model, chosen))
    result, facts, events = remembering.remember(store, turns, strategy.value, helper, dry_run)
    memory = [{key: value for key, value in asdict(event).items() if value is not None} for event in events]
    idle = "facts_known" if facts else "no_facts"
    report(result, store.location, dry_run, as_json, "updated_memory", idle, data={"facts": facts, "memory": memory})


def prompt(name: Annotated[str, Argument("sort, conversation, user, assistant, summary, update or digest.")]) -> None:
    """Print a built-in prompt, to start your own from."""
    from recorder.agents.llm.access import PROMPTS, built_in_prompt

    if name not in PROMPTS:
        raise UsageError(tr("Choose one of {}.", ", ".join(PROMPTS)))
    show(built_in_prompt(name).rstrip())
