"""Everything for coding agents: their hooks, MCP, install, and the optional model."""
