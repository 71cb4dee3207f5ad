"""The stream, as the `websockets` package reads it."""

import io
import json
import random

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from cortex_suite.web import websocket


def listen(daemon, **options):
    options = {"additional_headers": {"x-cortexa-token": daemon.token}, "proxy": None} | options
    return connect(daemon.daemon.stream_url, **options)


def next_event(stream, event_type):
    while True:
        event = json.loads(stream.recv(timeout=30))
        if event.get("payload", {}).get("eventType") == event_type:
            return event


def test_events_arrive_after_the_hello(daemon):
    daemon.post("/cxlink/branch/create", branch="trial")
    with listen(daemon) as stream:
        assert json.loads(stream.recv(timeout=30))["type"] == "hello"
        assert stream.ping().wait(30)
        switched = daemon.post("/cxlink/branch/switch", toBranch="trial")
        assert next_event(stream, "branchSwitched") == switched["streamEvent"]
        daemon.post("/context/suggest", query="fix the crash in checkout")
        event = next_event(stream, "contextSuggested")
        assert event.keys() >= {"sessionId", "projectId", "step", "deltaType", "payload"}


def test_a_late_listener_gets_the_last_twenty_on_the_streams_own_port(start_daemon):
    daemon = start_daemon(stream_port=0)
    assert str(daemon.address[1]) not in daemon.daemon.stream_url
    daemon.post("/cxlink/branch/create", branch="trial")
    sent = [
        daemon.post("/cxlink/branch/switch", toBranch=("trial", "main")[n % 2], reason=str(n))["streamEvent"]
        for n in range(22)
    ]
    root = daemon.daemon.stream_url.removesuffix("/stream")
    with connect(root, additional_headers={"Authorization": f"Bearer {daemon.token}"}, proxy=None) as stream:
        assert [json.loads(stream.recv(timeout=30)) for _ in range(21)][1:] == sent[2:]


def test_a_write_from_elsewhere_is_announced_and_a_read_is_not(project, daemon):
    with listen(daemon) as stream:
        stream.recv(timeout=30)
        project.ask("remember", title="Prices are in pence")
        next_event(stream, "knowledgeChanged")
    with listen(daemon) as stream:
        stream.recv(timeout=30)
        daemon.post("/query", query="pence")
        with pytest.raises(TimeoutError):
            stream.recv(timeout=0.8)


def test_the_stream_checks_token_and_origin(daemon):
    for options, status in (({"additional_headers": {}}, 401), ({"origin": "http://site.test"}, 403)):
        with pytest.raises(InvalidStatus) as refused:
            listen(daemon, **options)
        assert refused.value.response.status_code == status
    protocols = ["cortex", "token." + daemon.daemon.keys.page_key]
    with listen(daemon, additional_headers={}, origin=daemon.url, subprotocols=protocols) as stream:
        assert stream.subprotocol == "cortex"
    upgrade = {"upgrade": "websocket", "sec_websocket_key": "a2V5", "sec_websocket_version": "13"}
    assert daemon.request("GET", "/stream", host="site.test", **upgrade).status == 403
    assert daemon.request("GET", "/stream").status == 426


@pytest.mark.parametrize(
    ("provoke", "code"),
    [
        (lambda daemon, stream: stream.send("x" * (websocket.MAX_FRAME_BYTES + 1)), 1009),
        (lambda daemon, stream: stream.socket.sendall(b"\x81\x01x"), 1002),
        (lambda daemon, stream: daemon.daemon.close(), 1001),
    ],
    ids=["too big", "unmasked", "stopped"],
)
def test_a_close_says_why(daemon, provoke, code):
    with listen(daemon) as stream, pytest.raises(ConnectionClosed) as closed:
        stream.recv(timeout=30)
        provoke(daemon, stream)
        stream.recv(timeout=30)
    assert closed.value.rcvd.code == code


@pytest.mark.parametrize("length", [0, 125, 126, 65535, 65536])
def test_frames_agree_with_the_websockets_package(length):
    payload = random.Random(length).randbytes(length)
    theirs = Frame(Opcode.BINARY, payload)
    assert websocket.frame(websocket.Opcode.BINARY, payload) == theirs.serialize(mask=False)
    assert websocket.read_frame(io.BytesIO(theirs.serialize(mask=True))) == (2, payload)
