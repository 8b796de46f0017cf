"""`recorder mcp`: the library's calls as MCP tools."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from recorder.api import Project, Ref
from recorder.document.fields import fields_among
from recorder.errors import RecorderError
from recorder.language.messages import tr
from recorder.language.secrets import safe, safe_values
from recorder.storage.result import as_data

Text = str | None
_READING = ("recap", "search", "list", "show", "tidy")
_REMOVING = ("drop", "undo")
_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def serve(folder: str, file: str | None) -> None:
    def project() -> Project:
        """It is opened for each call, so that changes to the settings take effect."""
        opened = Project(folder, file=file)
        # A user may have allowed all of a server's tools at once.
        opened._store.by_agent, opened._store.drops_are_approved = True, False
        return opened

    server = MCPServer("recorder", instructions="The project's memory. Call recap first; never edit progress.md.")

    def tool(function: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
        @functools.wraps(function)
        def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Answer:
            try:
                return cast(_Answer, safe_values(function(*arguments, **options)))
            except RecorderError as error:
                raise ToolError(safe(str(error))) from error

        name = function.__name__.rstrip("_")
        # Codex asks for approval, and so `codex exec` cancels, unless a tool says that it is harmless.
        hints = ToolAnnotations(
            read_only_hint=name in _READING, destructive_hint=name in _REMOVING, open_world_hint=False
        )
        return server.tool(name=name, annotations=hints)(guarded)

    @tool
    def record(text: str, speaker: str | None = None) -> dict[str, Any]:
        """Bring the record up to date in one call, one line for each thing. Start a line with Pinned:, Decision:,
        TODO:, Doing:, Done:, Risk:, Assumption:, Note:, Question: or Tried:. Act on an entry with "Done: #7 words",
        "Done: #7.2", "Cancelled: REF why", "Resolved: REF how", "Updated: REF new words", "Confirmed: REF",
        "Reopened: #7 why" or "Blocked: #7 why". Check the reply's `related`: a `fix` is a line for this tool. Fields go
        in closing brackets: (After: #2), (Replaces: REF), (Reason: …). `speaker` is "user" or "assistant"."""
        if not text.strip():
            raise RecorderError(tr("The text is empty, so there is nothing to record."))
        return as_data(project().record(text, speaker))

    @tool
    def recap(budget: int | None = None, about: str | None = None, owner: str | None = None) -> str:
        """The rules, open work, decisions and risks, as Markdown within a budget of tokens."""
        return project().recap(budget=budget, about=about, owner=owner)

    @tool
    def search(query: str, limit: int = 20) -> dict[str, Any]:
        """Find entries, archived ones too."""
        return {"entries": list(map(vars, project().search(query, limit=limit)))}

    @tool
    def list_(
        kind: str | None = None, ready: bool = False, since: str = "", auto: bool = False, limit: int = 100
    ) -> dict[str, Any]:
        """The entries of progress.md: of one kind, only tasks that are `ready`, `since` an ISO date, or guesses."""
        items = project().entries(kind, ready=ready, since=since, auto=auto)
        return {"entries": list(map(vars, items[:limit])), "total": len(items)}

    @tool
    def show(ref: Ref) -> dict[str, Any]:
        """One entry, live or archived, and what has happened to it."""
        return project().show(ref).as_data()

    @tool
    def add(
        kind: str,
        text: str,
        priority: Text = None,
        owner: Text = None,
        due: Text = None,
        context: Text = None,
        reason: Text = None,
        mitigation: Text = None,
        confidence: Text = None,
        evidence: Text = None,
        after: Text = None,
        waiting: Text = None,
        scope: Text = None,
        forbid: Text = None,
        replaces: Text = None,
    ) -> dict[str, Any]:
        """Add one entry word for word. Kinds: pinned, decision, todo, doing, done, risk, assumption, question, note."""
        return as_data(project().add(kind, text, dry_run=False, **fields_among(locals())))

    @tool
    def start(id: Ref, owner: Text = None, note: Text = None) -> dict[str, Any]:
        """Move a task to In Progress. With an owner this is a claim, which fails if someone else has it."""
        return as_data(project().start(id, owner=owner, note=note))

    @tool
    def done(id: Ref | list[Ref], evidence: Text = None, note: Text = None) -> dict[str, Any]:
        """Finish tasks, with a commit, PR or path as evidence. "7.2" ticks a step."""
        return as_data(project().done(id, evidence=evidence, note=note))

    @tool
    def edit(
        ref: Ref,
        text: Text = None,
        state: Text = None,
        kind: Text = None,
        note: Text = None,
        priority: Text = None,
        owner: Text = None,
        due: Text = None,
        context: Text = None,
        reason: Text = None,
        mitigation: Text = None,
        confidence: Text = None,
        evidence: Text = None,
        after: Text = None,
        waiting: Text = None,
        scope: Text = None,
        forbid: Text = None,
    ) -> dict[str, Any]:
        """Change an entry's words, fields or kind, or a task's state (open, doing, done). "" clears a field."""
        fields = fields_among(locals())
        return as_data(project().edit(ref, text=text, state=state, kind=kind, note=note, dry_run=False, **fields))

    @tool
    def confirm(ref: Ref | list[Ref], kind: Text = None, text: Text = None) -> dict[str, Any]:
        """Accept Needs-Confirmation notes or guesses, perhaps as another kind. Of any other entry: it still holds."""
        return as_data(project().confirm(ref, kind=kind, text=text))

    @tool
    def drop(ref: Ref | list[Ref], reason: Text = None, forget: bool = False) -> dict[str, Any]:
        """Move entries to the archive. About a rule it only asks the owner. With `forget`, their words are not kept."""
        return as_data(project().drop(ref, reason=reason, forget=forget))

    @tool
    def tidy() -> dict[str, Any]:
        """The entries that may be out of date. Each `fix` is a line for `record`; "Confirmed: REF" keeps the entry."""
        return {"suspects": list(map(vars, project().tidy()))}

    @tool
    def undo() -> dict[str, Any]:
        """Take back the last change."""
        return as_data(project().undo())

    server.run()
