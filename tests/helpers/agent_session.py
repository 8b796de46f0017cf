"""An agent's session, which calls the installed hooks."""

import json

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}


class Session:
    def __init__(self, folder, agent, name="session"):
        self.folder, self.agent = folder, agent
        self.transcript = folder.path.parent / f"{name}.jsonl"
        self.transcript.write_text("")
        folder.run("install", agent)

    def write(self, role, text):
        if self.agent == "claude":
            record = {
                "type": role,
                "sessionId": self.transcript.stem,
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
        else:
            record = {
                "type": "response_item",
                "payload": {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]},
            }
        with self.transcript.open("a") as file:
            file.write(json.dumps(record) + "\n")

    def hook(self, event, stdin=None, **payload):
        command = json.loads(self.folder.read(SETTINGS[self.agent]))["hooks"][event][-1]["hooks"][0]["command"]
        payload = {
            "hook_event_name": event,
            "cwd": str(self.folder.path),
            "transcript_path": str(self.transcript),
            **payload,
        }
        shell = ["sh", "-c", command.removesuffix(" 2>/dev/null || true").removesuffix(" || true")]
        output = self.folder.call(shell, stdin=json.dumps(payload) if stdin is None else stdin).stdout
        return json.loads(output) if output else None

    def exchange(self, prompt, reply):
        """As in real life, the reply reaches the transcript only after the hook has run."""
        self.write("user", prompt)
        answer = self.hook("Stop", last_assistant_message=reply)
        self.write("assistant", reply)
        return answer

    @property
    def record(self):
        return [(item.kind, item.text) for item in self.folder.project.entries()]
