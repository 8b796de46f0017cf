"""The user's own agent as a model: no key, no tools, no hooks and no saved session."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from recorder.agents.transcript_position import NESTED
from recorder.errors import cause_of
from recorder.language.messages import tr
from recorder.text.cleaning import one_line, shorten

_CLAUDE = "-p --safe-mode --output-format json --no-session-persistence --strict-mcp-config"
_CODEX = (
    "exec --disable hooks --disable shell_tool -c project_doc_max_bytes=0 -c web_search=disabled --ephemeral"
    " -c notify=[] --disable plugins --disable apps -s read-only --skip-git-repo-check"
)


class AgentFailed(Exception):
    pass


def _without_servers(codex: str, folder: str) -> list[str]:
    """Codex starts the user's MCP servers unless each is switched off by name. A plugin's cannot be, and need not."""
    command = [codex, "mcp", "list", "--json", "--disable", "plugins"]
    try:
        listed = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False
        )
        names = [server["name"] for server in json.loads(listed.stdout)]
    except (OSError, subprocess.TimeoutExpired, ValueError, LookupError, TypeError):
        return []
    return [word for name in names for word in ("-c", f"mcp_servers.{name}.enabled=false")]


def run_agent(agent: str, prompt: str, text: str, schema: object, seconds: float) -> object:
    program = shutil.which(agent)
    if not program:
        raise AgentFailed(tr("it is not on PATH"))
    # An empty folder, so that it finds no project's instructions.
    with tempfile.TemporaryDirectory() as folder:
        if agent == "claude":
            words = [
                *_CLAUDE.split(),
                "--tools",
                "",
                "--system-prompt",
                one_line(prompt),
                "--json-schema",
                json.dumps(schema),
            ]
        else:
            Path(folder, "schema.json").write_text(json.dumps(schema))
            words, text = (
                [*_CODEX.split(), *_without_servers(program, folder), "--output-schema", "schema.json", "-"],
                f"{prompt}\n{text}",
            )
        try:
            done = subprocess.run(
                [program, *words],
                input=text.encode(),
                capture_output=True,
                cwd=folder,
                env=os.environ | {NESTED: "1"},
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise AgentFailed(tr("no answer in {} seconds", format(seconds, ".0f"))) from None
        except OSError as error:
            raise AgentFailed(tr("cannot run it ({})", cause_of(error))) from error
    try:
        reply = json.loads(done.stdout)
        if not done.returncode:
            return reply["structured_output"] if agent == "claude" else reply
    except (ValueError, LookupError, TypeError):
        pass
    said = one_line(
        (done.stderr.strip() if done.returncode else b"").decode(errors="replace")
        or done.stdout.decode(errors="replace")
    )
    raise AgentFailed(tr("it gave no answer in the form that was asked for ({})", shorten(said[-300:], 300)))
