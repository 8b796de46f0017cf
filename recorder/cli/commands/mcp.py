"""`recorder mcp`."""

import os

from recorder.cli.options import File
from recorder.errors import RecorderError
from recorder.language.messages import tr


def run(file: File = None) -> None:
    """Serve the record to an agent over MCP."""
    try:
        from recorder.agents.mcp_server import serve
    except ImportError as error:
        raise RecorderError(
            tr(
                "This needs the optional extra mcp. In recorder's checkout, run: pip install '.[mcp]' "
                "(which installs progress-recorder[mcp])"
            )
        ) from error
    serve(os.environ.get("CLAUDE_PROJECT_DIR") or ".", file)
