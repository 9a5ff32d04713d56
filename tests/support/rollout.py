"""Writing rollouts the way Codex does in its older format."""

import json
import uuid
from datetime import UTC, datetime, timedelta


class Rollout:
    def __init__(self, machine, folder, **meta):
        self.id = meta.setdefault("id", str(uuid.uuid4()))
        self.path = machine.home / f".codex/sessions/2026/03/01/rollout-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.time, self.pace, self.calls = datetime.now(UTC) - timedelta(hours=1), 1, 0
        usual = {"cwd": str(folder), "originator": "codex-tui", "source": "cli"}
        self.record("session_meta", **usual | meta)

    def record(self, kind, **payload):
        self.time += timedelta(seconds=self.pace)
        line = {"timestamp": self.time.isoformat(), "type": kind, "payload": payload}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        return self

    def event(self, kind, **fields):
        return self.record("event_msg", type=kind, **fields)

    def user(self, text):
        return self.event("user_message", message=text)

    def reply(self, text):
        return self.event("agent_message", message=text)

    def call(self, tool, given):
        """A tool that takes bare text is a custom one."""
        self.calls += 1
        self.kind = "custom_tool_call" if isinstance(given, str) else "function_call"
        fields = {"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}
        return self.record(
            "response_item", type=self.kind, call_id=f"c{self.calls}", name=tool, **fields
        )

    def output(self, output):
        kind = f"{self.kind}_output"
        return self.record("response_item", type=kind, call_id=f"c{self.calls}", output=output)

    def printed(self, *texts, state="completed"):
        """The output of a script. What is no text is printed as JSON."""
        parts = [f"Script {state}\nWall time 1 seconds\nOutput:\n"]
        parts += [text if isinstance(text, str) else json.dumps(text) for text in texts]
        return self.output([{"type": "input_text", "text": part} for part in parts])
