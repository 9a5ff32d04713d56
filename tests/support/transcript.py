"""Writing transcripts the way Claude Code does."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta

_clock = [datetime.now(UTC) - timedelta(days=1)]


class Transcript:
    def __init__(self, projects, folder, *, branch="main", at=None):
        self.id, self.folder, self.branch = str(uuid.uuid4()), folder, branch
        self.path = projects / re.sub("[^A-Za-z0-9]", "-", str(folder))[-200:] / f"{self.id}.jsonl"
        self.clock = [datetime.fromisoformat(at)] if at else _clock

    def raw(self, text):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
        return self

    def record(self, kind, **fields):
        self.clock[0] += timedelta(seconds=1)
        common = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.id,
            "timestamp": self.clock[0].astimezone(UTC).isoformat(),
            "cwd": str(self.folder),
            "gitBranch": self.branch,
        }
        return self.raw(json.dumps(common | fields) + "\n")

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def reply(self, text, **fields):
        message = {"role": "assistant", "content": [{"type": "text", "text": text}]}
        return self.record("assistant", message=message, **fields)

    def start_call(self, tool, **arguments):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}
        return self.record("assistant", message={"role": "assistant", "content": [block]})

    def result(self, output="", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output}
        return self.user([block | {"is_error": error}], **fields)

    def bash(self, command, output="", error=False):
        return self.start_call("Bash", command=command).result(output, error)

    def edit(self, path, new="x = 1", old="x = 0"):
        path = str(self.folder / path)
        return self.start_call("Edit", file_path=path, old_string=old, new_string=new).result("ok")

    def work(self, task, path="app.py"):
        """A whole small task."""
        return self.user(task).edit(path).reply("That is in place.")
