"""The agents' hooks. Whatever happens they exit 0, and print JSON or nothing. Each imports only what it needs."""

import json
import os
import sys

from recorder.agents.transcript_position import NESTED, nothing_new

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recorder.agents.call import Call

Payload = dict[str, object]


def answer(event: str, is_plugin: bool = False) -> None:
    hooks = {"session-start": start, "subagent-start": start_subagent, "prompt": prompt, "file": file, "tool": tool}
    try:
        raw = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        payload = json.loads(raw) if raw.strip() else {}
        if not isinstance(payload, dict):
            from recorder.language.messages import tr

            raise ValueError(tr("the hook's input is not a JSON object"))
        if os.environ.get(NESTED):
            return
        # Checking a call twice does no harm, and is quicker than finding out whether the project does it too.
        reply = _in_place_of_the_plugins(event, payload) if is_plugin and event != "tool" else None
        if reply is None:
            reply = hooks.get(event, stop)(payload)
    except Exception as error:
        reply = _notice([str(error)])
    if reply:
        print(json.dumps(reply))


def _in_place_of_the_plugins(event: str, payload: Payload) -> Payload | None:
    """The plugin runs in all of a user's projects. None where it is to work as a project's own hook would."""
    from recorder.agents.call import Call

    call = Call(payload)
    if event in call.events_of_own_hooks():
        return {}
    if call.location.has_record or call.events_of_own_hooks():
        return None
    if event not in ("session-start", "subagent-start"):
        return {}
    from recorder.agents.opening import personal_opening

    return call.context("SessionStart" if event == "session-start" else "SubagentStart", personal_opening(call))


def start(payload: Payload) -> Payload:
    from recorder.agents.call import Call
    from recorder.agents.opening import session_opening
    from recorder.agents.session_log import SessionLog

    call = Call(payload)
    log = SessionLog(call)
    if call.agent in ("copilot", "cursor") and call.text("source") not in ("compact", "clear"):
        # They run the hooks of each settings file, Claude Code's too.
        if not log.claim(["(opening)"]):
            return {}
    # A resumed session still has its context.
    elif call.text("source") != "resume":
        log.forget()
    text, warnings = session_opening(call, log)
    return call.context("SessionStart", text) | _notice(warnings)


def start_subagent(payload: Payload) -> Payload:
    from recorder.agents.call import Call
    from recorder.agents.opening import personal_opening, subagent_opening
    from recorder.agents.session_log import SessionLog

    call = Call({"agentName": "subagent", **payload})
    if not call.location.has_record:
        return call.context("SubagentStart", personal_opening(call))
    log = SessionLog(call)
    log.forget()
    return call.context("SubagentStart", subagent_opening(call, log))


def prompt(payload: Payload) -> Payload:
    from recorder.agents.call import Call
    from recorder.agents.recall import HOOKS_LIMIT, recall_for_message, was_compacted
    from recorder.agents.session_log import ALLOWED_MARK, SessionLog
    from recorder.deltas.records import typed_words
    from recorder.storage.capture_gaps import note_prompt

    call = Call(payload)
    message = "" if call.text("source") == "system" else typed_words(call.text("prompt")[:30_000])
    if message.strip():
        note_prompt(call.location, message, call.is_capturing)
    opening = recalled = ""
    reminder = _reminder(call, message)
    log = SessionLog(call)
    if "p-" in message and not call.subagent:
        from recorder.operations.checks import allowances_in

        log.claim(ALLOWED_MARK + ref for ref in allowances_in(message))
    if was_compacted(call, log):
        from recorder.agents.opening import session_opening

        log.forget()
        opening = session_opening(call, log)[0]
    room = HOOKS_LIMIT - len(opening.encode())
    if message.strip() and call.location.has_record and room > 500:
        recalled = recall_for_message(call, log, message, room)
    return call.context("UserPromptSubmit", "\n\n".join(filter(None, (opening, recalled, reminder))))


def tool(payload: Payload) -> Payload:
    from recorder.agents.tool_hook import before_tool

    return before_tool(payload)


def file(payload: Payload) -> Payload:
    from recorder.agents.call import Call
    from recorder.agents.recall import recall_for_files
    from recorder.agents.session_log import SessionLog
    from recorder.agents.tool_hook import after_tool

    call = Call(payload)
    texts = after_tool(payload), recall_for_files(call, SessionLog(call))
    return call.context("PostToolUse", "\n\n".join(filter(None, texts)))


def stop(payload: Payload) -> Payload:
    if nothing_new(payload):
        return {}
    from recorder.agents.call import Call
    from recorder.agents.capture import capture

    call = Call(payload)
    return _notice(_new_requests(call) + capture(call))


def _new_requests(call: "Call") -> list[str]:
    """A command's output is folded away in the agent's window, so a request to lift a rule is announced here, once."""
    from recorder.agents.recall import rules_in_question
    from recorder.storage import state

    rules = rules_in_question(call.location) if call.location.has_record else []
    requests, announced = (
        [rule.request for rule in rules],
        state.texts(state.recall(call.location.state, "requests"), "rules"),
    )
    if requests != announced:
        state.remember(call.location.state, "requests", {"rules": requests})
    if set(requests) <= set(announced):
        return []
    from recorder.recall.opening import requests_for_the_owner

    return requests_for_the_owner(rules)


def _reminder(call: "Call", message: str) -> str:
    if not message.strip() or call.subagent or not call.is_capturing:
        return ""
    from recorder.conversation.reminder import may_bind
    from recorder.language import language_of, table
    from recorder.language.lexicon import lexicon

    settings = call.location.settings
    if not may_bind(message, lexicon(settings.add_cues, settings.remove_cues)):
        return ""
    return str(table(settings.language or language_of(message), "guide")["reminder"])


def _notice(warnings: list[str]) -> Payload:
    if not warnings:
        return {}
    from recorder.language.secrets import safe

    return {"systemMessage": safe("recorder: " + "; ".join(warnings[:3]))}
