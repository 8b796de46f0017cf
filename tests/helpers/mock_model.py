"""Runs one agent client against a scripted model on loopback: `python mock_model.py JOB.json`.

Each request that offers tools gets the next step of the script, which is {"run": command} or {"say": text};
for Claude Code and Gemini CLI also {"tool": name, "json": input}.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

JOB = json.loads(Path(sys.argv[1]).read_text())
requests = []


def anthropic(step):
    if "say" in step:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    else:
        name, given = (
            ("Bash", {"command": step["run"]})
            if "run" in step
            else (step.get("tool", "StructuredOutput"), step["json"])
        )
        block = {"type": "tool_use", "id": f"t{len(requests)}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{len(requests)}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn" if "say" in step else "tool_use"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def openai(step):
    if "run" in step:
        item = {"type": "function_call", "name": "exec_command", "call_id": f"c{len(requests)}"}
        item["arguments"] = json.dumps({"cmd": step["run"]})
    else:
        text = step.get("say") or json.dumps(step["json"])
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def chat(step):
    delta = {"role": "assistant", "content": step.get("say", "")}
    if "run" in step:
        function = {"name": "bash", "arguments": json.dumps({"command": step["run"], "description": "Run it"})}
        delta["tool_calls"] = [{"index": 0, "id": f"c{len(requests)}", "type": "function", "function": function}]
    chunk = {"id": "r", "object": "chat.completion.chunk", "model": "mock", "created": 1}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if "run" in step else "stop"}]}


def google(step):
    name, given = step.get("tool", "run_shell_command"), step.get("json") or {"command": step.get("run")}
    part = {"text": step["say"]} if "say" in step else {"functionCall": {"name": name, "args": given}}
    content = {"role": "model", "parts": [part]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        requests.append(body)
        step = JOB["script"].pop(0) if body.get("tools") and JOB["script"] else {"say": "OK"}
        shapes = {"/messages": anthropic, "/responses": openai, "/chat/completions": chat}
        events = next((shape for ending, shape in shapes.items() if ending in self.path), google)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(step):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 8642), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
done = subprocess.run(
    JOB["command"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180, env=os.environ
)
print(json.dumps({"requests": requests, "output": done.stdout + done.stderr, "status": done.returncode}))
