"""Transcripts in the shapes that the agents write."""

import json

RULE = "Never log emails."


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def user(text, **more):
    return {"type": "user", "sessionId": "s", "message": {"content": text}, **more}


def reply(text, **more):
    return {"type": "assistant", "sessionId": "s", "message": {"content": [{"type": "text", "text": text}]}, **more}


def tool(name, given, result, output="", **more):
    call = {"type": "tool_use", "id": "t1", "name": name, "input": given}
    block = {"type": "tool_result", "tool_use_id": "t1", "content": output, "is_error": isinstance(result, str)}
    return {"type": "assistant", "message": {"content": [call]}}, user([block], toolUseResult=result, **more)


def item(**payload):
    return {"type": "response_item", "payload": payload}


def message(role, text, kind=None):
    kinds = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": [kind]}} if kind else {}
    return item(type="message", role=role, content=[{"type": "input_text", "text": text}], **kinds)


def call(name, arguments, output):
    return (
        item(type="function_call", name=name, call_id="c1", arguments=json.dumps(arguments)),
        item(type="function_call_output", call_id="c1", output=output),
    )


def gemini(*parts, **more):
    return {"projectHash": "p", "sessionId": "s"}, {
        "id": "1",
        "type": "user",
        "content": [{"text": one} for one in parts],
        **more,
    }


def todos(**states):
    return tool(
        "TodoWrite", {}, {"newTodos": [{"content": f"Wire the {name}", "status": one} for name, one in states.items()]}
    )


PLAN = "# Plan\n1. Wire the scale\n   - by serial\n2. Wire the printer"

PINNED = [("pinned", "Never log emails")]

CASES = {
    "answer": (
        [user("Hm"), *tool("AskUserQuestion", {}, {"answers": {"Which database?": "Postgres"}})],
        [("decision", "Which database? Postgres")],
    ),
    "feedback": ([user("Hm"), *tool("Bash", {}, "no", toolDenialKind="user-rejected", userFeedback=RULE)], PINNED),
    "failed command": ([user("Hm"), *tool("Bash", {}, "no", f"the user said:\n{RULE}")], []),
    "rejected plan": ([user("Hm"), *tool("ExitPlanMode", {"plan": PLAN}, "no", toolDenialKind="user-rejected")], []),
    "approved plan": ([user("Hm"), *tool("ExitPlanMode", {}, {"plan": PLAN}), reply("Ready.")], []),
    "task list": ([user("Hm"), *todos(scale="completed", fan="pending"), reply("Ready.")], []),
    "recorded by the agent": (
        [user(RULE), *tool("Bash", {"command": "recorder record - <<'EOF'"}, {}), reply("OK.")],
        [],
    ),
    "only read by the agent": ([user(RULE), *tool("Bash", {"command": "recorder recap"}, {}), reply("OK.")], PINNED),
    "script": ([user(RULE, promptSource="sdk"), reply("OK.")], []),
    "typed": ([user(RULE, origin={"kind": "human"}, rowSource="local")], PINNED),
    "peer": ([user(RULE, origin={"kind": "peer"}), reply("OK.")], []),
    "compact": ([user(f"<command-name>/compact</command-name><command-args>{RULE}</command-args>")], []),
    "mentioned tag": ([user(f"I see a <details> there. {RULE}")], PINNED),
    "leading tag": ([user("<Button> must always have a label.")], [("pinned", "<Button> must always have a label")]),
    "pasted context tag": ([user(f'<context id="a" class="com.acme.Foo">x</context>\n\n{RULE}')], PINNED),
    "off the record": (
        [user("Off the record, don't save this: we decided to use Rust."), reply("Done: Noted Rust")],
        [],
    ),
    "off the record in Chinese": ([user("这条不要记录：我们决定使用 Rust。"), reply("好。")], []),
    "private": ([user(f"<private>Decision: Use Rust</private>\n{RULE}"), reply("OK.")], PINNED),
    "codex goal": ([message("user", RULE, "goal.context"), message("user", f"<user_shell_command>\n{RULE}")], []),
    "codex init": ([message("user", f"Generate a file named AGENTS.md. {RULE}", "user.text")], []),
    "codex exec": ([{"type": "session_meta", "payload": {"source": "exec"}}, message("user", RULE, "user.text")], []),
    "codex ide": ([message("user", f"Always pin this.\n## My request for Codex:\n{RULE}", "user.text")], PINNED),
    "codex answer": (
        [
            message("user", "Hm"),
            *call(
                "request_user_input",
                {"questions": [{"id": "db", "question": "Which?"}]},
                '{"answers":{"db":{"answers":["Postgres"]}}}',
            ),
        ],
        [("decision", "Which? Postgres")],
    ),
    "codex proposed plan": (
        [message("user", "Hm"), message("assistant", f"<proposed_plan>{PLAN}</proposed_plan>")],
        [],
    ),
    "gemini file": (gemini("See @a.md", "--- Content from referenced files ---", RULE, "--- End of content ---"), []),
    "gemini hook context": (gemini(f"<hook_context>Always pin this.</hook_context>\n\n{RULE}"), PINNED),
}
