"""`recorder mcp`: the library's calls as MCP tools."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from recorder.api import Project
from recorder.errors import RecorderError
from recorder.language.secrets import safe, safe_values
from recorder.storage.result import as_data

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def serve(project: Callable[[], Project]) -> None:
    """The project is opened for each call, so that changes to the settings take effect."""
    server = MCPServer("recorder", instructions="The project's memory. Call recap first; never edit progress.md.")

    def tool(function: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
        @functools.wraps(function)
        def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Answer:
            try:
                return cast(_Answer, safe_values(function(*arguments, **options)))
            except RecorderError as error:
                raise ToolError(safe(str(error))) from error

        return server.tool(name=function.__name__.rstrip("_"))(guarded)

    @tool
    def record(text: str, speaker: str | None = None) -> dict[str, Any]:
        """Sort text into the record. For exact results start each line with Pinned:, Decision:, TODO:, Doing:,
        Done:, Risk:, Assumption: or Note:. `speaker` is "user" or "assistant"."""
        if not text.strip():
            raise RecorderError("The text is empty, so there is nothing to record.")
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
    def list_(kind: str | None = None, limit: int = 100) -> dict[str, Any]:
        """The entries of progress.md, or those of one kind, such as "todo"."""
        items = project().entries(kind)
        return {"entries": list(map(vars, items[:limit])), "total": len(items)}

    @tool
    def add(
        kind: str,
        text: str,
        priority: str | None = None,
        owner: str | None = None,
        due: str | None = None,
        context: str | None = None,
        reason: str | None = None,
        mitigation: str | None = None,
    ) -> dict[str, Any]:
        """Add one entry word for word. Kinds: pinned, decision, todo, doing, done, risk, assumption, note."""
        fields = {"priority": priority, "owner": owner, "due": due, "context": context, "reason": reason}
        return as_data(project().add(kind, text, dry_run=False, mitigation=mitigation, **fields))

    @tool
    def done(id: int | str, evidence: str | None = None) -> dict[str, Any]:
        """Finish a task, with a commit, PR or path as evidence."""
        return as_data(project().done(id, evidence=evidence))

    server.run()
