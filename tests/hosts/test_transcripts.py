"""Transcripts as rows, and finding those of a workspace."""

import json
import os

import pytest

from cortex_suite.hosts import transcripts
from cortex_suite.hosts.event import ASKED, BILLED, CALLED, PUSHED, SAID
from projects import needs_posix

NOT_SAID = "[CORTEX-AP] not the agent's"


def blocks(kind, text):
    return [{"type": kind, "text": text}]


def codex_message(role, text, **more):
    return {"type": "response_item", "payload": {"role": role, "content": blocks("input_text", text)}, **more}


GEMINI_REPLY = {"id": "2", "type": "gemini", "content": "Fixed.", "tokens": {"input": 110, "output": 2}}
# The same conversation in each format, among rows that hold nobody's words.
CONVERSATIONS = {
    "claude_code": [
        {"type": "user", "message": {"content": "<system-reminder>x</system-reminder>fix it"}},
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": ["[cortex] <x>"]},
        },
        {"type": "api-request-blob", "message": {"role": "assistant", "content": blocks("text", NOT_SAID)}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": NOT_SAID}]}},
        {"type": "user", "isCompactSummary": True, "message": {"content": NOT_SAID}},
        {"type": "assistant", "isApiErrorMessage": True, "message": {"content": blocks("text", NOT_SAID)}},
        {
            "type": "assistant",
            "message": {
                "content": [
                    {"type": "thinking", "thinking": NOT_SAID},
                    {"type": "text", "text": "Fixed."},
                    {"type": "tool_use", "name": "run", "input": {"a": 1}},
                ],
                "usage": {"input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": 2},
            },
        },
    ],
    "copilot": [
        {"type": "user.message", "data": {"content": "fix it"}},
        {"type": "user.message", "agentId": "a", "data": {"content": NOT_SAID}},
        {"type": "hook.end", "data": {"output": {"additionalContext": "[cortex] <x>"}}},
        {"type": "assistant.message", "data": {"content": "Fixed.", "reasoningText": NOT_SAID}},
        {"type": "tool.execution_start", "data": {"toolName": "run", "arguments": {"a": 1}}},
        {"type": "tool.execution_complete", "data": {"result": {"content": NOT_SAID}}},
        {"type": "session.usage_record", "data": {"usage": {"inputTokens": 110, "outputTokens": 2}}},
    ],
    "codex": [
        codex_message("user", "<environment_context>x</environment_context>"),
        codex_message("user", "fix it"),
        codex_message("developer", "[cortex] <x>"),
        codex_message("assistant", NOT_SAID, metadata={"compaction_output": True}),
        codex_message("assistant", "Fixed."),
        {"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": "Fixed."}},
        {
            "type": "response_item",
            "payload": {"type": "function_call", "name": "run", "arguments": '{"a":1}'},
        },
        {"type": "response_item", "payload": {"type": "function_call_output", "output": NOT_SAID}},
        {"type": "token_usage_record", "payload": {"usage": {"input_tokens": 110, "output_tokens": 2}}},
    ],
    "gemini": [
        {
            "id": "1",
            "type": "user",
            "content": [{"text": "fix it<hook_context>[cortex] &lt;x&gt;</hook_context>"}],
        },
        GEMINI_REPLY,
        {"$set": {"messages": [{"type": "gemini", "content": NOT_SAID}]}},
        GEMINI_REPLY | {"toolCalls": [{"id": "c", "name": "run", "args": {"a": 1}, "result": NOT_SAID}]},
        {"id": "3", "type": "user", "content": [{"functionResponse": {"response": {"output": NOT_SAID}}}]},
    ],
}


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def said(words):
    return {"type": "assistant", "message": {"content": blocks("text", words)}}


@pytest.mark.parametrize("host", CONVERSATIONS)
def test_every_format_gives_the_same_rows(tmp_path, host):
    rows = [
        row for _, rows in transcripts.read(write(tmp_path / "t.jsonl", *CONVERSATIONS[host])) for row in rows
    ]
    assert sorted((row.kind, row.text, row.context_tokens, row.output_tokens) for row in rows) == [
        (ASKED, "fix it", 0, 0),
        (BILLED, "", 110, 2),
        (CALLED, 'run {"a": 1}', 0, 0),
        (PUSHED, "[cortex] <x>", 0, 0),
        (SAID, "Fixed.", 0, 0),
    ]


def test_a_growing_file_cut_anywhere_gives_each_line_once(tmp_path):
    lines = [json.dumps(said(words), ensure_ascii=False).encode() for words in ("café", "a\u2028b")]
    whole = b"\n".join([lines[0], b"\xff garbage", b"[1]", b"", lines[1] + b"\r", b""])
    path, offset, heard = tmp_path / "t.jsonl", 0, []
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        for end, rows in transcripts.read(str(path), offset):
            offset = end
            heard += [row.text for row in rows]
    assert heard == ["café", "a\u2028b"] and offset == len(whole)


@needs_posix
def test_huge_lines_and_what_is_no_file(tmp_path):
    long = "x" * 1_000_000
    path = write(tmp_path / "t.jsonl", {"type": "user", "toolUseResult": long}, said(long))
    assert [[row.text for row in rows] for _, rows in transcripts.read(path)] == [[], [long]]
    os.mkfifo(tmp_path / "pipe")
    for name in ("pipe", "missing", "."):
        assert list(transcripts.read(str(tmp_path / name))) == []


def test_a_workspace_has_its_own_transcripts_and_no_others(project, home, tmp_path):
    project.put("web/a.py", "")
    project.commit()
    project.run("cortex", "init")
    project.git("worktree", "add", "-q", str(tmp_path / "side"))
    project.git("init", "-q", "vendor/theirs")
    root, namesake = str(project.root), f"{project.root}-2"

    def claude(session, cwd):
        return write(home / f".claude/projects/any/{session}.jsonl", {"type": "mode"}, {"cwd": cwd})

    def codex(session, cwd):
        path = home / f".codex/sessions/2026/01/01/rollout-1-{session}.jsonl"
        return write(path, {"type": "session_meta", "payload": {"id": session, "cwd": cwd}})

    storage = home / ".vscode-server/data/User/workspaceStorage/1"
    write(storage / "workspace.json", {"folder": project.root.as_uri()})
    ours = {
        claude("top", root): "top",
        write(home / ".claude/projects/any/top/subagents/agent-1.jsonl"): "top",
        claude("sub", f"{root}/web"): "sub",
        claude("side", str(tmp_path / "side")): "side",
        codex("cx", root): "cx",
        write(home / ".copilot/session-state/cp/events.jsonl", {"data": {"context": {"cwd": root}}}): "cp",
        write(home / ".gemini/tmp/app/chats/session-1.jsonl", {"sessionId": "gm"}): "gm",
        write(storage / "GitHub.copilot-chat/transcripts/vs.jsonl"): "vs",
    }
    (home / ".gemini/tmp/app/.project_root").write_text(root)
    for session, cwd in enumerate([namesake, f"{root}/vendor/theirs", str(tmp_path), "", "."]):
        claude(session, cwd)
        codex(session, cwd)
    assert {path: transcripts.session_of(path) for path in transcripts.of_workspace(root)} == ours
