"""A seeded fuzz of each parser. TEST_FUZZ_ROUNDS multiplies its length."""

import json
import os
import random
import socket
from contextlib import closing

import pytest

from cortex_suite import hosts
from cortex_suite.code.catalog import Filter
from cortex_suite.code.manifests import declared
from cortex_suite.core import jsonc, mcp, workspace
from cortex_suite.core.errors import Failure
from cortex_suite.hosts import payload
from cortex_suite.reports.commands import commands_in
from cortex_suite.tools import toolboxes
from cortex_suite.tools.context import Context
from cortex_suite.web.config import Config
from cortex_suite.web.daemon import Daemon
from faults import mutating
from faults.parsers import MANIFESTS, PARSERS

ROUNDS = int(os.environ.get("TEST_FUZZ_ROUNDS", "1"))
TOO_DEEP, TOO_MANY_DIGITS = "[" * 2000, "9" * 5000


def mutants(mutate, seeds, count):
    chance = random.Random(0)
    return [*seeds, *(mutate(chance, chance.choice(seeds)) for _ in range(count * ROUNDS))]


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_takes_anything(name):
    check, mutate, seeds = PARSERS[name]
    for each in mutants(mutate, seeds, 100):
        check(each)


@pytest.mark.parametrize(
    "text", ["{,}", '{"a": [ ,]}', "/* no end", "\x1d", TOO_MANY_DIGITS, TOO_DEEP], ids=len
)
def test_what_is_not_json_is_refused_by_name(text):
    with pytest.raises(Failure, match=r"a\.json"):
        jsonc.loads(text, "a.json")


@pytest.mark.parametrize("value", [TOO_DEEP, TOO_MANY_DIGITS], ids=len)
def test_a_value_beyond_pythons_own_parsers_is_bad_input_like_any_other(value):
    assert payload.decoded(value) == value
    with pytest.raises(Failure, match="not valid TOML"):
        declared.declared_in("Cargo.toml", f"a = {value}")


def test_digits_beyond_counting_are_no_number(project):
    failed = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"}}
    assert hosts.event_of(failed | {"error": f"Exit code {TOO_MANY_DIGITS}"}).exit_code is None
    project.put("a.py", "def f(): ...")
    found = project.context().from_code(
        lambda catalog: {"items": catalog.find(f"a.py:{TOO_MANY_DIGITS}", Filter())}
    )
    assert found["items"] == []


def test_a_lists_members_are_checked_as_strings_are(project):
    assert project.ask("plan", task="a", files=["\ud800.py"]).encode()
    with pytest.raises(Failure, match="NUL"):
        project.ask("plan", task="a", files=["\0"])


def test_json_rpc_is_answered_with_no_internal_error(project):
    server = mcp.Server("test", "", toolboxes.cortex(project.context()))
    seeds = [
        {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        for method, params in (
            ("initialize", {"protocolVersion": "2025-03-26"}),
            ("tools/list", {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}),
            ("tools/call", {"name": "recall", "arguments": {"topic": "a", "limit": 3}}),
            ("tools/call", {"name": "remember", "arguments": {"title": "a", "body": "b", "tags": ["c"]}}),
        )
    ]
    lines = [json.dumps(each).encode() for each in mutants(mutating.value, [*seeds, seeds[1:]], 100)]
    for line in (*lines, *mutants(mutating.data, lines[:4], 100)):
        answer, _ = server.receive(line)
        assert "Internal error" not in json.dumps(answer()), line[:300]


def test_http_is_answered_with_no_fault_of_the_server(project):
    head = b"POST /cxlink/query?a=b HTTP/1.1\r\nHost: localhost\r\nX-Cortexa-Token: t\r\nOrigin: http://localhost\r\n"
    config = Config(port=0, token="t")
    with closing(Daemon(lambda: Context(workspace.find(str(project.root))), config)) as daemon:
        port = int(daemon.url.rpartition(":")[2])
        head = head.replace(b"localhost", b"localhost:%d" % port)
        seeds = [
            head + b'Content-Length: 14\r\n\r\n{"query": "a"}',
            head + b'Transfer-Encoding: chunked\r\n\r\ne\r\n{"query": "a"}\r\n0\r\n\r\n',
        ]
        statuses = set()
        for request in mutants(mutating.data, seeds, 80):
            with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
                connection.sendall(request)
                connection.shutdown(socket.SHUT_WR)
                reply = connection.makefile("rb").read()
            assert reply.startswith((b"HTTP/1.1 2", b"HTTP/1.1 4")) or not request.split(b"\n")[0].split(), (
                request
            )
            statuses.add(reply[9:12])
    assert {b"200", b"400"} <= statuses


def garbled_manifests(chance):
    for path, text in MANIFESTS.items():
        is_json = path.endswith(".json") and chance.random() < 0.7
        changed = (
            json.dumps(mutating.value(chance, json.loads(text))) if is_json else mutating.text(chance, text)
        )
        yield path, changed.encode(errors="replace")


def test_no_manifest_stops_an_answer(project):
    project.write("""
        === src/lib.rs
        use c::d;
        #[wasm_bindgen]
        pub fn f() { d() }
        === src/a.ts
        import {f} from "@/b"; import {g} from "a"; export function h() { f(); g(); fetch("/v1/a/1") }
        === src/a.py
        def p(): ...
    """)
    chance = random.Random(0)
    extremes = [
        [(path, f'{{"a": {each}}}' if path.endswith(".json") else f"a = {each}") for path in MANIFESTS]
        for each in (TOO_DEEP, TOO_MANY_DIGITS)
    ]
    for manifests in (*extremes, *(garbled_manifests(chance) for _ in range(4 * ROUNDS))):
        for path, content in manifests:
            project.put(path, content)
        assert "h" in project.names()
        for tool in ("trace_across_languages", "analyze_architecture"):
            assert project.ask(tool)
        assert isinstance(commands_in(list(MANIFESTS), lambda path: [project.read(path)]), list)
