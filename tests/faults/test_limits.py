"""Each stated limit admits what is at it, and refuses what is past it or far past it within small means."""

import io
import json
import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from children import Child
from cortex_suite.bridges.halves import route_paths
from cortex_suite.code import grep, walk
from cortex_suite.code.contracts import grammar
from cortex_suite.code.graph import bridging
from cortex_suite.code.rows import MAX_FILE_BYTES
from cortex_suite.core import mcp, workspace
from cortex_suite.core.errors import Failure
from cortex_suite.languages import parsing
from cortex_suite.memory.entries import MAX_ENTRY_CHARS
from cortex_suite.memory.governance import documents
from cortex_suite.memory.markers import markers_in
from cortex_suite.tools.context import Context
from cortex_suite.web import websocket
from cortex_suite.web.config import Config
from cortex_suite.web.daemon import Daemon
from projects import command

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="needs Linux")

MIB = 1 << 20
SPARE_BYTES, CPU_SECONDS = 400 * MIB, 20
FAR_PAST = 4096 * MIB


def cap():
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + SPARE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))


def capped(*questions):
    """The answer to each, or the refusal, from a process with little memory and time."""

    def work(report):
        cap()
        for question in questions:
            try:
                report(question())
            except (Failure, websocket.Violation) as refusal:
                report(f"Refused: {refusal}")

    answers = Child(work).reports()
    assert len(answers) == len(questions)
    return answers


def hollow(project, path, start, size):
    """A file that takes no room on the disk."""
    os.truncate(project.put(path, start), size)
    return path


def test_a_source_files_size_and_nesting(project):
    project.put("at.py", "def at(): ...\n#".ljust(MAX_FILE_BYTES, "a"))
    hollow(project, "past.py", "def past(): ...", MAX_FILE_BYTES + 1)
    hollow(project, "far.py", "def far(): ...", FAR_PAST)
    for name, depth in (("deep", 140), ("deeper", 151), ("deepest", 20_000)):
        project.put(f"{name}.rs", "mod a {\n" * depth + f"fn {name}() {{}}\n" + "}\n" * depth)
    (dump,) = capped(lambda: json.loads(json.dumps(project.dump(), default=list)))
    assert {each["name"] for each in dump["items"]} == {"at", "a", "deep"}
    reasons = {each["file"]: each["reason"] for each in dump["skipped"]}
    assert all("the limit is 10 MiB" in reasons[name] for name in ("past.py", "far.py"))
    assert all("150 levels" in reasons[name] for name in ("deeper.rs", "deepest.rs"))


def test_the_number_of_source_files(project, monkeypatch):
    monkeypatch.setattr(walk, "MAX_FILES", 2)
    project.write("=== a.py\ndef a(): ...\n=== b.py\ndef b(): ...")
    at, past = capped(project.names, lambda: project.put("c.py", "") and project.names())
    assert at == {"a", "b"} and "more than 2 source files" in past


def test_the_time_to_parse(project, monkeypatch):
    monkeypatch.setattr(parsing, "PARSE_SECONDS", 0.01)
    project.put("slow.py", "a = [b(1), c]\n" * 300_000)
    (skipped,) = capped(lambda: list(project.dump()["skipped"]))
    assert "stalled" in skipped[0]["reason"]


def test_the_time_to_search(project, monkeypatch):
    monkeypatch.setattr(grep, "SECONDS", 0.3)
    project.put("a.py", "a" * 100)
    (answer,) = capped(lambda: project.ask("search_code", pattern="(a+)+b", regex=True))
    assert answer.startswith("Refused") and " s" in answer


def test_the_time_to_follow_a_files_routes(project, monkeypatch):
    monkeypatch.setattr(bridging, "SECONDS_PER_FILE", -1)
    project.put("a.py", 'import flask\napp = flask.Flask("a")\n@app.get("/a")\ndef a(): ...')
    (answer,) = capped(lambda: project.ask("trace_across_languages"))
    assert "a.py" in answer and "/a" not in answer


def test_an_mcp_message(project, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # or each thread reserves addresses, which the cap counts
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
    lines = [ping.ljust(mcp.MAX_MESSAGE_BYTES - 1), ping.ljust(mcp.MAX_MESSAGE_BYTES), ""]
    path = project.root / hollow(project, "input", "\n".join(lines), SPARE_BYTES)
    with path.open("a") as file:
        file.write(f"\n{ping}\n")

    def serve(_report):
        cap()
        resource.setrlimit(
            resource.RLIMIT_AS, (SPARE_BYTES, SPARE_BYTES)
        )  # a new program starts from nothing
        os.dup2(os.open(path, os.O_RDONLY), 0)
        os.dup2(os.open("output", os.O_WRONLY | os.O_CREAT), 1)
        os.execv(sys.executable, command("quartz-ctx", "serve"))

    Child(serve).reports()
    at, past, far, after = map(json.loads, project.read("output").splitlines())
    assert at["result"] == after["result"] == {}
    assert all("16 MiB at most" in each["error"]["message"] for each in (past, far))


@pytest.mark.parametrize(
    ("tool", "name", "most", "limit"),
    [
        ("remember", "body", MAX_ENTRY_CHARS - 200, "262,144"),
        ("save", "content", 64 << 10, "65,536"),
        ("save", "title", 200, "200"),
    ],
)
def test_an_entry(project, tool, name, most, limit):
    given = {"title": "a"} | ({"content": "b"} if tool == "save" else {})
    sizes = (most, most + (1 if tool == "save" else 200), 15 * MIB)
    at, *past = capped(*(lambda size=size: project.ask(tool, **given | {name: "x" * size}) for size in sizes))
    assert not at.startswith("Refused")
    assert all(f"limit of {limit}" in each and len(each) < 300 for each in past)


def test_a_contract():
    sizes = (10_000, 10_001, 15 * MIB)
    at, *past = capped(
        *(lambda size=size: grammar.parse("no import ".ljust(size, "a")).kind for size in sizes)
    )
    assert at == grammar.IMPORT and all(
        "over 10,000 characters" in each and len(each) < 1000 for each in past
    )


def test_a_governed_document(project):
    project.put("at.md", "# A\n".ljust(MIB, "a"))
    paths = ["at.md", hollow(project, "past.md", "", MIB + 1), hollow(project, "far.md", "", FAR_PAST)]
    refusals = capped(
        *(lambda path=path: documents.read(str(project.root), path)[0].refusal for path in paths)
    )
    assert refusals == ["", *["It is over 1 MB: split it."] * 2]


def test_a_shared_file(project):
    project.ask("remember", title="a")
    for name, size in (("past", 2 * MIB + 1), ("far", FAR_PAST)):
        hollow(project, f".cortex/shared/{name}.toml", "", size)
    (answer,) = capped(lambda: project.ask("recall", topic="a"))
    assert answer.count("over 2 MiB") == 2


def test_a_websocket_frame():
    def read(size):
        head = b"\x82\xff" + size.to_bytes(8) + b"mask"
        return len(websocket.read_frame(io.BytesIO(head + bytes(min(size, MIB))))[1])

    most = websocket.MAX_FRAME_BYTES
    answers = capped(*(lambda size=size: read(size) for size in (most, most + 1, 2**63)))
    assert answers == [most, *["Refused: a frame may have 65536 bytes"] * 2]


def test_a_request_to_the_daemon(project):
    most, chunked = Config().body_bytes, "Transfer-Encoding: chunked\r\n\r\n"
    endings = [
        f"Content-Length: {most}\r\n\r\n" + '{"query": "a"}'.ljust(most),
        *(f"Content-Length: {size}\r\n\r\n" for size in (most + 1, FAR_PAST)),
        *(f"{chunked}{size:x}\r\n" for size in (most + 1, FAR_PAST - 1)),
        "A: b\r\n" * 101,
        "A: " + "b" * MIB,
    ]

    def status(port, ending):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            head = f"POST /query HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nX-Cortexa-Token: t\r\n"
            connection.sendall((head + ending).encode())
            return int(connection.makefile("rb").readline().split()[1])

    def statuses():
        config = Config(port=0, token="t")
        with closing(Daemon(lambda: Context(workspace.find(str(project.root))), config)) as daemon:
            return [status(int(daemon.url.rpartition(":")[2]), each) for each in endings]

    assert capped(statuses) == [[200, 413, 413, 413, 413, 431, 431]]


def test_endless_attributes_and_optional_parameters():
    texts = ("[CORTEX-AP: a=b " * 1500, ('[CORTEX-AP: a="' + '(" b="' * 1300 + "\n") * 30)
    assert capped(*(lambda text=text: list(markers_in(text)) for text in texts)) == [[], []]
    assert capped(lambda: len(route_paths("/:a?" * 50_000))) == [17]
