import asyncio
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from cortex_suite.core.mcp import HANDSHAKE_VERSIONS, MAX_MESSAGE_BYTES, STATELESS_VERSION, Server
from cortex_suite.tools import toolboxes
from projects import command

META = "io.modelcontextprotocol/"
STATELESS = {"_meta": {META + "protocolVersion": STATELESS_VERSION, META + "clientCapabilities": {}}}


def request(method, params=None, request_id=1):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params or {}}


def tool_call(name, request_id=1, /, **arguments):
    return request("tools/call", {"name": name, "arguments": arguments}, request_id)


@pytest.fixture
def server(project):
    project.put("a.py", "def total(): ...")
    return Server("quartz-ctx", "About.", toolboxes.quartz_ctx(project.context()))


def send(server, message):
    work, _ = server.receive(message if isinstance(message, bytes) else json.dumps(message).encode())
    return work()


@pytest.mark.parametrize("mode", ["legacy", STATELESS_VERSION, "auto"])
def test_the_official_client_drives_both_servers(project, mode):
    project.put("cart.py", "def total(): ...")

    def client(program):
        executable, *arguments = command(program, "serve")
        launch = StdioServerParameters(
            command=executable, args=arguments, cwd=project.root, env=dict(os.environ)
        )
        return Client(launch, mode=mode)

    async def text(session, tool, **arguments):
        result = await session.call_tool(tool, arguments)
        assert not result.is_error, result
        return result.content[0].text

    async def story():
        async with client("quartz-ctx") as code, client("cortex") as memory:
            assert "get_item" in [tool.name for tool in (await code.list_tools()).tools]
            assert "def total()" in await text(code, "get_item", name="total")
            project.put("cart.py", "def total(x): ...")
            assert "def total(x)" in await text(code, "get_item", name="total")
            assert (await code.call_tool("get_item", {"name": 5})).is_error
            await text(
                memory, "remember", title="total rounds down", wrong="total()", correct="ceil(total())"
            )
            assert "ceil(total())" in await text(memory, "recall", topic="rounding")

    asyncio.run(story())


@pytest.mark.parametrize("version", [*HANDSHAKE_VERSIONS, "1999-01-01"])
def test_the_handshake_agrees_on_a_version(server, version):
    reply = send(server, request("initialize", {"protocolVersion": version}, request_id=0))
    assert reply["id"] == 0
    assert reply["result"]["protocolVersion"] == (version if version in HANDSHAKE_VERSIONS else "2025-11-25")
    tool = send(server, request("tools/list"))["result"]["tools"][0]
    assert ("annotations" in tool) == (version != "2024-11-05")
    batch = send(server, [request("ping", request_id="a"), {"jsonrpc": "2.0", "method": "notifications/x"}])
    if version == "2025-03-26":
        assert batch == [{"jsonrpc": "2.0", "id": "a", "result": {}}]
    else:
        assert batch["error"]["code"] == -32600
    assert ("id" in send(server, b"{")) == (version in HANDSHAKE_VERSIONS[:3])


def test_stateless_requests(server):
    for method in ("server/discover", "tools/list"):
        result = send(server, request(method, STATELESS))["result"]
        assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == ("complete", 0, "private")
    future = {"_meta": STATELESS["_meta"] | {META + "protocolVersion": "2099-01-01"}}
    error = send(server, request("tools/list", future))["error"]
    assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")
    assert send(server, request("server/discover"))["error"]["code"] == -32602
    assert send(server, request("ping", STATELESS))["error"]["code"] == -32601


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b"{not json", -32700),
        (b"\xff\xfe{", -32700),
        pytest.param(b"[" * 100_000, -32700, id="deep"),
        (b"7", -32600),
        ({"jsonrpc": "2.0", "id": None, "method": "ping"}, -32600),
        ({"jsonrpc": "2.0", "id": True, "method": "ping"}, -32600),
        ({"id": 1, "method": "ping"}, -32600),
        (request("resources/list"), -32601),
        (request("tools/call", {"name": "nope"}), -32602),
        (request("tools/call", {"name": "get_item", "arguments": []}), -32602),
        (request("tools/call") | {"params": "x"}, -32602),
    ],
)
def test_a_bad_message_gets_its_error_and_the_server_carries_on(server, message, code):
    assert send(server, message)["error"]["code"] == code
    assert send(server, tool_call("get_item", name="total"))["result"]["isError"] is False


def test_notifications_responses_and_cancelled_calls_get_no_reply(server):
    assert send(server, {"jsonrpc": "2.0", "method": "tools/call"}) is None
    assert send(server, {"jsonrpc": "2.0", "id": 9, "result": {}}) is None
    waiting, _ = server.receive(json.dumps(tool_call("get_item", 7, name="total")).encode())
    send(server, {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}})
    assert waiting() is None
    assert "result" in send(server, tool_call("get_item", 7, name="total"))


@pytest.mark.parametrize("module", [*toolboxes._CODE, *toolboxes._CXLINK])
def test_a_module_of_tools_declares_none_that_its_table_lacks(module):
    names = (toolboxes._CODE | toolboxes._CXLINK)[module].split()
    assert set(toolboxes._operations_of(module)) == set(names)


@pytest.mark.parametrize("toolbox", [toolboxes.quartz_ctx, toolboxes.cortex])
def test_the_default_list_is_small_and_its_schemas_flat(project, toolbox):
    tools = send(Server("s", "", toolbox(project.context())), request("tools/list"))["result"]["tools"]
    assert len(json.dumps(tools)) < 8000
    assert tools[-1]["name"] == "more"
    for tool in tools:
        assert tool["description"] and tool["inputSchema"].keys() <= {"type", "properties", "required"}


def test_more_lists_describes_and_calls(project):
    project.put("a.py", "def total(): ...")
    assert "selfcheck()" in project.ask("more")
    assert "name (string)" in project.ask("more", tool="get_item")
    assert project.ask("more", tool="selfcheck", arguments={}).startswith("1 item in 1 file")


def serve_lines(project, *lines, cwd="."):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    return [json.loads(line) for line in project.run("quartz-ctx", "serve", stdin=text, cwd=cwd).splitlines()]


def test_piped_requests_are_all_answered_even_after_an_oversized_one(project):
    project.put("a.py", "def total(): ...")
    refusal, answer = serve_lines(
        project, "x" * (MAX_MESSAGE_BYTES + 9), "", tool_call("get_item", name="total")
    )
    assert "16 MiB" in refusal["error"]["message"]
    assert "def total()" in answer["result"]["content"][0]["text"]


@pytest.mark.parametrize("folder", ["../home", "/"])
def test_a_root_that_is_too_wide_is_refused_at_the_first_query(project, folder):
    hello, answer = serve_lines(project, request("initialize"), tool_call("list_items", 2), cwd=folder)
    assert hello["result"]["serverInfo"]["name"] == "quartz-ctx"
    assert answer["result"]["isError"] and "too wide" in answer["result"]["content"][0]["text"]


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_the_handshake_does_not_wait_for_the_index(project):
    project.put(".git/HEAD", "")
    (project.root / ".git/info").mkdir()
    os.mkfifo(project.root / ".git/info/exclude")  # the walk blocks on reading this, for good
    hello, pong = serve_lines(project, request("initialize"), request("ping", request_id=2))
    assert "serverInfo" in hello["result"] and pong["result"] == {}


@pytest.mark.skipif(os.name == "nt", reason="Windows does not tell a child that its parent died")
def test_the_server_ends_when_its_client_is_killed_while_the_pipes_stay_open(project):
    starter = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    arguments = [sys.executable, "-c", starter, *command("quartz-ctx", "serve")]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as client:
        client.stdin.write(json.dumps(request("ping")).encode() + b"\n")
        assert json.loads(client.stdout.readline())["result"] == {}
        client.send_signal(signal.SIGKILL)
        os.set_blocking(client.stdout.fileno(), False)
        for _ in range(300):
            if client.stdout.read() == b"":  # the end of its output: nobody is left to write
                return
            time.sleep(0.1)
        pytest.fail("the server outlived its client")


def test_on_the_command_line_every_tool_is_named(project):
    assert "search_code(" in project.run("quartz-ctx", "call")
    assert "recall" in project.run("cortex", "call")
