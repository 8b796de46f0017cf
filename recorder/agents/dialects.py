"""Which agent calls a hook, and how it wants to be answered. This imports next to nothing."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]


def agent_of(payload: "Payload") -> str:
    """ "" if nothing shows which it is. Others imitate Claude Code's variables, so it comes last."""
    if payload.get("agent") == "opencode":
        return "opencode"
    if "cursor_version" in payload:
        return "cursor"
    if os.environ.get("COPILOT_CLI") or os.environ.get("COPILOT_PLUGIN_ROOT"):
        return "copilot"
    if "GEMINI_PROJECT_DIR" in os.environ or payload.get("hook_event_name") in (
        "BeforeAgent",
        "BeforeTool",
        "AfterTool",
    ):
        return "gemini"
    if os.path.basename(str(payload.get("transcript_path"))).startswith("rollout-"):
        return "codex"
    return "claude" if "CLAUDE_PROJECT_DIR" in os.environ else ""


def context_reply(payload: "Payload", event: str, text: str) -> "Payload":
    return reply_with_context(agent_of(payload), payload.get("hook_event_name") or event, text)


def reply_with_context(agent: str, event: str, text: str) -> "Payload":
    """The reply that adds the text to the agent's context. Given two shapes, Codex would drop both."""
    if agent == "cursor":
        return {"additional_context": text}
    if agent in ("copilot", "opencode"):
        return {"additionalContext": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def refusal(payload: "Payload", reason: str) -> "Payload":
    agent = agent_of(payload)
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    if agent == "gemini":
        return {"decision": "deny", "reason": reason}
    if agent == "cursor":
        return {"permission": "deny", "user_message": reason}
    if agent in ("copilot", "opencode"):
        return decision
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
