"""A made-up Claude Code session: its hook events, and its transcript."""

import itertools
import json

from cortex_suite.memory.entries import now
from cortex_suite.watch.hook import respond

_NUMBERS = itertools.count()


class Session:
    def __init__(self, project):
        self.project, self.id = project, f"session-{next(_NUMBERS)}"
        self.transcript = project.root.parent / "transcripts" / f"{self.id}.jsonl"
        self.transcript.parent.mkdir(exist_ok=True)
        self.transcript.touch()

    def payload(self, name, **fields):
        where = {
            "session_id": self.id,
            "cwd": str(self.project.root),
            "transcript_path": str(self.transcript),
        }
        return where | {"hook_event_name": name} | fields

    def hook(self, name, **fields):
        """What the model is told, which the transcript then records."""
        reply = respond(json.dumps(self.payload(name, **fields)).encode(), everywhere=False)
        text = json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""
        if text:
            self.write(type="attachment", attachment={"type": "hook_additional_context", "content": [text]})
        return text

    def tool(self, name, given, event="PostToolUse", **fields):
        return self.hook(event, tool_name=name, tool_input=given, tool_use_id=f"t{next(_NUMBERS)}", **fields)

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def read(self, file):
        return self.tool("Read", {"file_path": str(self.project.root / file)})

    def edit(self, file, new, old="", **fields):
        return self.tool(
            "Edit",
            {"file_path": str(self.project.root / file), "old_string": old, "new_string": new},
            **fields,
        )

    def run(self, command, output, exit_code=0):
        if exit_code:
            return self.tool(
                "Bash", {"command": command}, "PostToolUseFailure", error=f"Exit code {exit_code}\n{output}"
            )
        return self.tool("Bash", {"command": command}, tool_response={"stdout": output, "stderr": ""})

    def row(self, **row):
        return (
            json.dumps({"sessionId": self.id, "cwd": str(self.project.root), "timestamp": now()} | row) + "\n"
        )

    def reply_row(self, text):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
        message = {"id": f"m{next(_NUMBERS)}", "role": "assistant", "usage": usage}
        return self.row(type="assistant", message=message | {"content": [{"type": "text", "text": text}]})

    def append(self, text):
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(text)

    def write(self, **row):
        self.append(self.row(**row))

    def say(self, text):
        """A reply that ends the turn."""
        self.append(self.reply_row(text))
        self.hook("Stop", last_assistant_message=text)


def trap_marker(description, wrong="a()", correct="b()"):
    return f'[CORTEX-AP: description="{description}"]wrong: {wrong}\ncorrect: {correct}[/CORTEX-AP]'
