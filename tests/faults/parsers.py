"""For each of our parsers: valid inputs, how to change them, and what must hold for any input."""

import io
import json
from contextlib import suppress

from cortex_suite import hosts
from cortex_suite.bridges import halves
from cortex_suite.code import ignore
from cortex_suite.code.contracts import grammar, prose
from cortex_suite.code.manifests import declared, formats, versions
from cortex_suite.core import jsonc
from cortex_suite.core.errors import Failure
from cortex_suite.hosts import transcripts
from cortex_suite.memory import markers
from cortex_suite.memory.governance import documents
from cortex_suite.web import websocket
from faults import mutating

ADR = """---
status: accepted
governs: [src/**, "a b"]
contracts:
  - no import requests  # why
---
# 7. Use httpx
Status: superseded by [ADR-9](0009-x.md), 2026-01-02

## Decision
We must not import `requests`.

| # | Decision | Status |
|---|---|---|
| 1 | Use SQLite | accepted |
"""
MANIFESTS = {
    "package.json": '{"name": "a", "workspaces": ["p"], "scripts": {"t": "x"}, "dependencies": {"b": "1"}}',
    "composer.json": '{"scripts": {}, "autoload": {"psr-4": {"A\\\\": "src/"}}, "require": {"a/b": "1"}}',
    "tsconfig.json": '{"extends": "./b", "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}',
    "openapi.json": '{"openapi": "3", "servers": [{"url": "/v1"}], "paths": {"/a/{id}": {"get": {}}}}',
    "Cargo.toml": '[package]\nname = "a"\n[workspace]\nmembers = ["b"]\n[dependencies]\nc = "1"\n',
    "pyproject.toml": '[project]\nname = "a"\ndependencies = ["b>=1"]\n[tool.pytest]\nx = 1\n',
    "go.mod": "module a.b/c\n\nrequire (\n\td.e/f v1.2.3\n)\n",
    "pom.xml": "<dependency><groupId>a</groupId><artifactId>b</artifactId><version>1</version></dependency>",
}
_CALL = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest"}}
_RESULT = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "Exit code 1"}]}
_TRANSCRIPT_LINES = [
    {"type": "assistant", "uuid": "u", "message": {"content": [_CALL], "usage": {"input_tokens": 3}}},
    {"type": "user", "timestamp": "2026-01-02T03:04:05Z", "message": {"content": [_RESULT]}},
    {
        "type": "response_item",
        "payload": {"type": "function_call", "name": "shell", "arguments": '{"cmd": "a"}'},
    },
    {"type": "gemini", "id": "g", "content": "a", "toolCalls": [{"name": "replace", "args": {}}]},
    {"type": "tool.execution_start", "data": {"toolName": "bash", "arguments": '{"command": "a"}'}},
]
_EDIT = {"file_path": "a.py", "old_string": "a", "new_string": "b"}
_PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
_PAYLOADS = [
    {"hook_event_name": "PostToolUse", "cwd": "/w", "session_id": "s"} | each
    for each in (
        {"tool_name": "Edit", "tool_input": _EDIT, "tool_response": {"originalFile": "a"}},
        {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": {"stdout": "1 failed"}},
        {"turn_id": "t", "tool_name": "apply_patch", "tool_input": {"command": _PATCH}},
        {"timestamp": "t", "tool_name": "Edit", "tool_input": json.dumps(_EDIT), "tool_result": {}},
        {"cursor_version": "1", "hook_event_name": "postToolUse", "tool_name": "Shell", "tool_output": "{}"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "<a>b</a> that is wrong"},
    )
]


def _markers(text):
    for each in markers.markers_in(text):
        assert each.kind == each.kind.upper()
        with suppress(Failure):
            each.content()


def _payload(payload):
    if event := hosts.event_of(payload):
        assert isinstance(hosts.reply(event, "text"), str)


def _transcript_line(line):
    assert all(
        isinstance(each.text, str) for each in transcripts.rows_of(line if isinstance(line, dict) else {})
    )


def _ignore_rule(line):
    rule = ignore.parse_rule(line, "")
    assert ignore.is_ignored((rule,) if rule else (), "src/a/b.py", is_folder=False) in (True, False)
    assert ignore.glob_matcher(line)("src/a/b.py") in (True, False)


def _route(path):
    assert halves.route_paths(path)


def _document(text):
    for path in ("docs/adr/0007-httpx.md", "DECISIONS.md", "doc/adr/7.rst"):
        for each in documents.linked(documents.parse(path, text, {})):
            assert each.path == path and isinstance(each.proposed_contracts(), list)


def _contract(text):
    for each in prose.proposed_in(text):
        grammar.parse(each)
    with suppress(Failure):
        contract = grammar.parse(text)
        assert grammar.parse(contract.text).kind == contract.kind
        contract.restricts("src/a.py", "A.b")


def _jsonc(text):
    try:
        before = jsonc.loads(text, "a.json")
    except Failure:
        return
    if isinstance(before, dict) and "added" not in before:
        edited = jsonc.put(text, ["added", "key"], [1])
        assert jsonc.loads(edited, "a.json") == before | {"added": {"key": [1]}}
        for key in before:
            assert "added" in jsonc.loads(jsonc.remove(edited, [key]), "a.json")


def _manifest(text):
    for path in MANIFESTS:
        if file_format := formats.format_of(path):
            versions.versions_in(file_format, text)
            with suppress(Failure):
                assert all(line > 0 for _, line in declared.declared_in(path, text))


def _frames(data):
    source = io.BytesIO(data)
    with suppress(EOFError, websocket.Violation):
        while True:
            assert len(websocket.read_frame(source)[1]) <= websocket.MAX_FRAME_BYTES


PARSERS = {
    "markers": (
        _markers,
        mutating.text,
        [
            '[CORTEX-AP: description="a[0]" tags=b,c]wrong: x\\ncorrect: y[/CORTEX-AP]',
            '[CORTEX-WALL: claim="8 MB" provenance=measured evidence="measured: a; cited: b"]c[/CORTEX-WALL]',
        ],
    ),
    "payloads": (_payload, mutating.value, _PAYLOADS),
    "transcripts": (_transcript_line, mutating.value, _TRANSCRIPT_LINES),
    "ignore rules": (_ignore_rule, mutating.text, ["!/src/**/[a-c[:digit:]]?*.py", "*.{py,rs}, \\#a\\ /"]),
    "routes": (_route, mutating.text, ["/a/:id(\\d+)?/{b:int}/<path:c>/[[...d]]/*e"]),
    "documents": (_document, mutating.text, [ADR]),
    "contracts": (
        _contract,
        mutating.text,
        [
            "no import requests in src/** except tests",
            "only src/db may call sqlite3.connect",
            "layers core < code < tools",
            "route GET /a/{id}",
            "The `core` package must not import `tools`. Never use `eval`.",
        ],
    ),
    "jsonc": (_jsonc, mutating.text, ['// a\n{"a": [1, "//"], /* b */\r\n "c": {"d": 2,}, // e\n}', "// a"]),
    "manifests": (_manifest, mutating.text, list(MANIFESTS.values())),
    "frames": (_frames, mutating.data, [b"\x89\x82abcd12\x81\xfe\x00\x03abcd123\x82\xff" + bytes(12)]),
}
