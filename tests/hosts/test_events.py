"""Each host's payloads as events, and the replies that it reads."""

import json
import runpy
import subprocess
import sys

import pytest

from cortex_suite import hosts
from cortex_suite.hosts.event import COMMAND, EDIT, PROMPT, READ, SESSION_START, STOP
from projects import CHECKOUT, SHARED

# What each host adds to every payload, as far as it sets the host apart.
MARKS = {
    "claude_code": {"transcript_path": "/h/.claude/projects/app/s.jsonl"},
    "vscode": {"timestamp": "t", "transcript_path": "/u/GitHub.copilot-chat/transcripts/s.jsonl"},
    "copilot_cli": {"timestamp": "t"},
    "codex": {"transcript_path": "/h/.codex/sessions/rollout-1-s.jsonl"},
    "gemini": {"timestamp": "t", "transcript_path": "/h/.gemini/tmp/app/chats/session-1.jsonl"},
    "cursor": {"conversation_id": "s", "cursor_version": "1", "workspace_roots": ["/app"]},
}
PATCH = """\
*** Begin Patch
*** Add File: new.py
+x = 1
*** Update File: old.py
*** Move to: moved.py
@@ def total():
 keep
-a
+b
@@
-c
*** End of File
*** Delete File: gone.py
*** End Patch
"""


def event(host, name, **fields):
    found = hosts.event_of({"hook_event_name": name, "session_id": "s"} | MARKS[host] | fields)
    assert found is None or found.host == host
    return found


def used(host, tool, given, result=""):
    name = {"gemini": "AfterTool", "cursor": "postToolUse"}.get(host, "PostToolUse")
    key = {"copilot_cli": "tool_result", "cursor": "tool_output"}.get(host, "tool_response")
    wrapped = {"text_result_for_llm": result} if host == "copilot_cli" else result
    return event(host, name, tool_name=tool, tool_input=given, **{key: wrapped})


def changes_of(found):
    assert found.kind == EDIT
    return [(change.file, change.before, change.after, change.is_whole) for change in found.changes]


@pytest.mark.parametrize("host", hosts.NAMES)
def test_the_host_is_told_from_its_payload_and_gets_its_own_reply(host):
    start = event(host, "sessionStart" if host == "cursor" else "SessionStart")
    assert (start.kind, start.session) == (SESSION_START, "s")
    reply = json.loads(hosts.reply(start, "hello"))
    top_level = {"cursor": "additional_context", "copilot_cli": "additionalContext"}
    read = reply[top_level[host]] if host in top_level else reply["hookSpecificOutput"]["additionalContext"]
    assert read == "hello"


def test_an_event_reads_the_same_through_any_hook_file_and_may_be_named_outside():
    payload = {"timestamp": "t", "tool_name": "Edit", "tool_input": {"path": "a", "new_str": "b"}}
    readings = [hosts.event_of(payload, host, "PostToolUse") for host in ("", "vscode", "claude_code")]
    assert {(each.host, *changes_of(each)) for each in readings} == {("copilot_cli", ("a", "", "b", False))}


def test_an_edit_gives_the_whole_file_where_the_payload_allows():
    edits = [
        {"old_string": "a", "new_string": "b", "replace_all": True},
        {"old_string": "c", "new_string": "d"},
    ]
    given = {"file_path": "f", "edits": edits}
    whole = used("claude_code", "MultiEdit", given, {"originalFile": "a a c c"})
    assert changes_of(whole) == [("f", "a a c c", "b b d c", True)]
    assert used("claude_code", "MultiEdit", given, {}).changes[0].parts == [("a", "b"), ("c", "d")]
    overwritten = used("claude_code", "Write", {"file_path": "f", "content": "x"}, {"type": "update"})
    assert changes_of(overwritten) == [("f", "", "x", False)]
    shown = {"returnDisplay": {"filePath": "/app/f", "originalContent": "a c", "newContent": "b c"}}
    assert changes_of(used("gemini", "replace", {"file_path": "f"}, shown)) == [
        ("/app/f", "a c", "b c", True)
    ]
    assert used("gemini", "replace", {"file_path": "f"}, {"error": {"message": "no match"}}) is None


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("claude_code", "NotebookEdit", {"notebook_path": "f", "new_source": "x\ny"}),
        ("vscode", "edit_notebook_file", {"filePath": "f", "newCode": ["x", "y"]}),
        ("vscode", "insert_edit_into_file", {"filePath": "f", "code": "x\ny"}),
        ("vscode", "create_file", json.dumps({"filePath": "f", "content": "x\ny"})),
        ("vscode", "replace_string_in_file", {"filePath": "f", "newString": "x\ny"}),
        ("copilot_cli", "Write", {"path": "f", "file_text": "x\ny"}),
        ("gemini", "write_file", {"file_path": "f", "content": "x\ny"}),
        ("cursor", "Write", {"file_path": "f", "content": "x\ny"}),
    ],
)
def test_every_edit_tool(host, tool, given):
    assert changes_of(used(host, tool, given))[0][:3] == ("f", "", "x\ny")


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("codex", "apply_patch", {"command": PATCH}),
        ("vscode", "apply_patch", {"input": PATCH.replace("\n", "\r\n")}),
        ("copilot_cli", "Edit", PATCH),
    ],
)
def test_a_patch_adds_moves_and_deletes(host, tool, given):
    new, moved, old, gone = used(host, tool, given).changes
    assert (new.file, new.after, new.is_whole) == ("new.py", "x = 1\n", True)
    assert moved.file == "moved.py"
    assert moved.parts == [("keep\na", "keep\nb"), ("c", "")]
    assert [(each.file, each.is_deleted) for each in (old, gone)] == [("old.py", True), ("gone.py", True)]


def test_an_edit_in_vs_code_is_an_event_before_and_after():
    replacements = [{"filePath": file, "oldString": "a", "newString": "b"} for file in "fgf"]
    call = {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": replacements}}
    before, after = (
        event("vscode", name, tool_use_id=f"call__vscode-{name}", **call)
        for name in ("PreToolUse", "PostToolUse")
    )
    assert (before.is_pending, after.is_pending, before.id, after.id) == (True, False, "call", "call")
    assert changes_of(before) == changes_of(after) == [("f", "a\na", "b\nb", False), ("g", "a", "b", False)]
    assert event("vscode", "PreToolUse", tool_name="run_in_terminal", tool_input={"command": "ls"}) is None


def from_gemini(text):
    return {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}


@pytest.mark.parametrize(
    ("host", "tool", "result", "expected"),
    [
        ("claude_code", "Bash", {"stdout": "a", "stderr": "b"}, ("a\nb", 0, False)),
        ("claude_code", "Bash", {"stdout": "a", "backgroundTaskId": "b1"}, ("a", None, True)),
        ("claude_code", "Bash", {"stdout": "a", "interrupted": True}, ("a", None, True)),
        ("claude_code", "Bash", {"returnCodeInterpretation": "No matches found"}, ("", None, False)),
        ("vscode", "run_in_terminal", "a\n\nCommand exited with code 2", ("a", 2, False)),
        ("vscode", "run_in_terminal", "a", ("a", None, False)),
        ("vscode", "run_in_terminal", "Note: The tool simplified the command to `x`:\na", ("a", None, False)),
        ("vscode", "run_in_terminal", "Command is running in terminal with ID=1\na", ("a", None, True)),
        ("copilot_cli", "Bash", "<a>\n<shellId: 1 completed with exit code 3>", ("<a>", 3, False)),
        ("copilot_cli", "Bash", "<command started in background with shellId: 0>", ("", None, True)),
        ("codex", "Bash", "a\n", ("a\n", None, False)),
        ("gemini", "run_shell_command", from_gemini("Output: a\nProcess Group PGID: 9"), ("a", 0, False)),
        ("gemini", "run_shell_command", from_gemini("Output: (empty)\nExit Code: 3"), ("", 3, False)),
        ("gemini", "run_shell_command", from_gemini("Output: a\nSignal: 9"), ("a", None, True)),
        (
            "gemini",
            "run_shell_command",
            from_gemini("Moved to background"),
            ("Moved to background", None, True),
        ),
        ("cursor", "Shell", json.dumps({"output": "a", "exitCode": 1}), ("a", 1, False)),
    ],
)
def test_a_commands_output_and_exit_code(host, tool, result, expected):
    found = used(host, tool, {"command": "make"}, result)
    assert (found.kind, found.command) == (COMMAND, "make")
    assert (found.output, found.exit_code, found.is_unfinished) == expected


def test_a_failure_in_claude_code_and_the_end_of_a_long_output(tmp_path):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2\nboom"}
    failed = event("claude_code", "PostToolUseFailure", **call)
    assert (failed.output, failed.exit_code) == ("boom", 2)
    assert event("claude_code", "PostToolUseFailure", is_interrupt=True, **call).exit_code is None
    (whole := tmp_path / "output").write_text("start\n" + "middle\n" * 100_000 + "1 failed")
    long = used("claude_code", "Bash", {}, {"stdout": "start\n", "persistedOutputPath": str(whole)})
    assert long.output.startswith("start") and long.output.endswith("1 failed") and len(long.output) < 40_000


def test_codex_has_the_exit_code_in_its_transcript(tmp_path):
    items = [
        {"type": "CommandExecution", "id": call, "exit_code": code} for call, code in (("c1", 3), ("c12", 0))
    ]
    path = tmp_path / "rollout-1.jsonl"
    path.write_text("".join(json.dumps({"payload": {"item": item}}) + "\n" for item in items))
    call = {"transcript_path": str(path), "tool_name": "Bash", "tool_input": {"command": "make"}}
    codes = [event("codex", "PostToolUse", tool_use_id=each, **call).exit_code for each in ("c1", "c2")]
    assert codes == [3, None]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("cat src/a.py", "src/a.py"),
        ("sed -n '1,200p' 'my app/a.py'", "my app/a.py"),
        ("nl -ba a.py | sed -n '5,9p'", "a.py"),
        ("head -n 40 a.py", "a.py"),
        ("cat a.py b.py", ""),
        ("cat a.py > b.py", ""),
        ("cat a.py | python", ""),
        ("cat a.py && pytest", ""),
    ],
)
def test_codex_reads_a_file_with_a_command(command, file):
    found = used("codex", "Bash", {"command": command})
    assert (found.kind, found.file) == (READ if file else COMMAND, file)


def test_a_prompt_is_the_users_own_words():
    wrapped = event(
        "gemini", "BeforeAgent", prompt="<hook_context>[cortex] no</hook_context>\n\nfix <b>it</b>"
    )
    assert (wrapped.kind, wrapped.prompt) == (PROMPT, "fix <b>it</b>")
    assert (
        event("claude_code", "UserPromptSubmit", prompt="<task-notification>done</task-notification>") is None
    )
    assert event("vscode", "UserPromptSubmit", prompt="[Terminal 1 notification: command completed]") is None
    assert event("copilot_cli", "UserPromptSubmit", prompt="that is wrong", agent_id="a") is None


def test_stops_and_compactions(tmp_path):
    (subagents := tmp_path / "s/subagents").mkdir(parents=True)
    (subagents / "agent-1.jsonl").touch()
    (subagents / "agent-1.meta.json").touch()
    main = str(tmp_path / "s.jsonl")
    stop = event("claude_code", "Stop", transcript_path=main, last_assistant_message="Fixed.")
    assert (stop.kind, stop.last_message, stop.forgot) == (STOP, "Fixed.", False)
    assert stop.transcripts == [main, str(subagents / "agent-1.jsonl")]
    assert event("claude_code", "SubagentStop", agent_type="", last_assistant_message="A summary.") is None
    assert event("gemini", "PreCompress", trigger="auto") is None
    assert event("gemini", "PreCompress", trigger="manual").forgot
    assert event("cursor", "preCompact").forgot and event("codex", "SessionStart", source="compact").forgot
    of_subagent = event("copilot_cli", "Stop", session_id="a", agent_id="a", parent_agent_id="s")
    assert (of_subagent.session, of_subagent.agent) == ("s", "a")


@pytest.mark.parametrize(
    "odd", [None, 7, "text", ["x", 1, {}], {"edits": 1, "replacements": [1], "command": []}]
)
def test_no_shape_of_a_payload_raises(odd):
    assert hosts.event_of(odd) is None
    keys = ("tool_input", "tool_response", "tool_result", "tool_output", "prompt", "transcript_path", "error")
    for host in hosts.every():
        for name in (host.after_tool, *dict(host.other_tool_events), *host.stops):
            for tool in host.tools:
                found = host.event_of(dict.fromkeys(keys, odd) | {"tool_name": tool}, name)
                assert found is None or found.host == host.name


@pytest.mark.parametrize("host", hosts.every(), ids=hosts.NAMES)
def test_the_script_lets_through_all_that_a_host_module_reads(host):
    is_of_use = runpy.run_path(str(CHECKOUT / "bin/cortex-hook"))["is_of_use"]
    names = json.loads((CHECKOUT / "hooks" / host.definitions).read_text())["hooks"]
    read = [
        payload
        for name in [*names, *host.stops]
        for tool in host.tools
        if host.event_of(payload := {"hook_event_name": name, "tool_name": tool, "prompt": "go"}, name)
    ]
    assert read and all(is_of_use(json.dumps(payload).encode(), "") for payload in read)


@pytest.mark.parametrize(
    "payload",
    [
        {
            "hook_event_name": "PostToolUse",
            "tool_name": "grep_search",
            "tool_response": '"tool_name": "Edit"',
        },
        {"hook_event_name": "PreToolUse", "tool_name": "run_in_terminal"},
        {"hook_event_name": "Notification", "message": "Stop"},
    ],
)
def test_the_script_imports_nothing_for_what_is_ignored(payload):
    arguments = [sys.executable, "-IS", "-X", "importtime", CHECKOUT / "bin/cortex-hook"]
    done = subprocess.run(arguments, input=json.dumps(payload), capture_output=True, text=True, check=True)
    assert done.stdout == "" and "json" not in done.stderr and "cortex_suite" not in done.stderr


@pytest.mark.parametrize("name", ["claude-code", "codex", "copilot-cli", "gemini-cli"])
def test_recorded_payloads(name):
    path = SHARED / f"data/hooks/{name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else pytest.skip(f"needs {path.name}")
    events = [found for line in lines if (found := hosts.event_of(json.loads(line)))]
    assert {each.host for each in events} == {name.replace("-", "_").replace("gemini_cli", "gemini")}
    assert {each.kind for each in events} >= {SESSION_START, PROMPT, EDIT, COMMAND, STOP}
