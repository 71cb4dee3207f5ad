"""What the daemon refuses, over a real socket."""

import json
import socket
import time

import pytest

from cortex_suite.core.errors import Failure
from cortex_suite.web.config import Config

STATUS = "/api/cortex/status"
RECALL = "/api/call/recall"


def exchange(daemon, *pieces):
    """Send bytes as they are, and read until the daemon closes."""
    with socket.create_connection(daemon.address, timeout=30) as connection:
        for piece in pieces:
            connection.sendall(piece)
        return connection.makefile("rb").read()


def head(daemon, *lines, path=RECALL):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"X-Cortexa-Token: {daemon.token}", *lines]
    return "\r\n".join([*lines, "", ""]).encode()


@pytest.mark.parametrize("token", [None, "", "wrong", "é"])
@pytest.mark.parametrize("path", [STATUS, "/metrics", "/query", RECALL, "/api/ticket", "/stream", "/nowhere"])
def test_a_request_without_the_token_is_401(daemon, path, token):
    answer = daemon.request("GET", path, x_cortexa_token=token)
    assert (answer.status, answer.json["ok"], answer.json["error"]) == (401, False, "unauthorized")
    assert "x-cortexa-token" in answer.json["message"]


def test_a_bearer_token_does_too_and_health_needs_none(daemon):
    bearer = f"bearer {daemon.token}"
    assert daemon.request("GET", STATUS, x_cortexa_token=None, authorization=bearer).status == 200
    assert daemon.request("GET", "/health", x_cortexa_token=None).status == 200


def test_a_ticket_lets_the_page_in_once_and_is_no_token_itself(daemon):
    ticket = daemon.post("/api/ticket")["ticket"]
    assert daemon.request("GET", STATUS, x_cortexa_token=ticket).status == 401
    first, second = (
        daemon.request("POST", "/api/session", json.dumps({"ticket": ticket}), x_cortexa_token=None)
        for _ in range(2)
    )
    assert daemon.request("GET", STATUS, x_cortexa_token=first.json["token"]).status == 200
    assert second.status == 401 and "cortex dashboard" in second.json["message"]


def test_hosts_and_origins(start_daemon):
    daemon = start_daemon(host_names=("devbox",))
    for host in ("localhost", "LOCALHOST:9", "127.0.0.1:4312", "[::1]:80", "devbox:4312"):
        assert daemon.request("GET", "/health", host=host).status == 200, host
    strangers = ("site.test", "localhost.site.test", "127.0.0.1.site.test", "site.test@localhost", "10.0.0.1")
    for host in (*strangers, "", "[", "localhost/x"):
        answer = daemon.request("GET", "/health", host=host)
        assert answer.status == 403 and "Host" in answer.json["error"], host
    assert daemon.request("GET", STATUS, origin=daemon.url).status == 200
    for origin in ("http://site.test", "null", "http://127.0.0.1:1", daemon.url + ".site.test"):
        answer = daemon.request("GET", STATUS, origin=origin)
        assert answer.status == 403 and "Origin" in answer.json["error"], origin
        assert "Access-Control-Allow-Origin" not in answer.headers


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "not valid JSON"),
        (b'{"topic": "\xff"}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "JSON object"),
        (b"", "`topic` is missing"),
        (b'{"topic": "a", "limit": "many"}', "`limit` must be a whole number"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_400_with_its_cause(daemon, body, cause):
    answer = daemon.request("POST", RECALL, body)
    assert answer.status == 400 and cause in answer.json["error"]


def test_an_unknown_route_or_method_says_what_there_is(daemon):
    assert "/cxlink/query" in daemon.post("/cxlink/qeury", expect=404)["error"]
    answer = daemon.request("DELETE", "/query")
    assert (answer.status, answer.headers["Allow"]) == (405, "POST")
    for path in ("/page/../routes.py", "/page/%2e%2e/routes.py", "/page//etc/passwd"):
        assert daemon.request("GET", path).status == 404


def test_a_body_over_the_limit_is_413_however_it_is_sent(start_daemon):
    daemon = start_daemon(body_bytes=100)
    fitting = b'{"topic": "a"}'.ljust(100)
    for body, status in ((fitting, 200), (fitting + b" ", 413), (b" " * (8 << 20), 413)):
        assert daemon.request("POST", RECALL, body).status == status
        assert daemon.request("POST", RECALL, iter([body[:60], body[60:]])).status == status
    refused = exchange(daemon, head(daemon, "Content-Length: 101", "Expect: 100-continue"))
    assert refused.startswith(b"HTTP/1.1 413") and b"CORTEXA_DAEMON_BODY_LIMIT" in refused


@pytest.mark.parametrize(
    "lines",
    [
        ["Content-Length: -1"],
        ["Content-Length: 2", "Content-Length: 3"],
        ["Transfer-Encoding: gzip"],
        ["Transfer-Encoding: chunked"],
    ],
)
def test_a_body_of_no_clear_length_is_400(daemon, lines):
    assert exchange(daemon, head(daemon, *lines), b"{}\r\n").startswith(b"HTTP/1.1 400")


def test_a_refused_body_is_not_taken_for_the_next_request(daemon):
    inner = head(daemon, path="/api/ticket")
    answered = exchange(daemon, head(daemon, f"Content-Length: {len(inner)}", path="/nowhere"), inner)
    assert answered.count(b"HTTP/1.1 ") == 1 and answered.startswith(b"HTTP/1.1 404")


@pytest.mark.parametrize("line", [b"\x16\x03\x01 hello", b"BREW / HTTP/1.1", b"GET / HTTP/2.0"])
def test_what_is_not_http_gets_json_too(daemon, line):
    status, _, body = exchange(daemon, line + b"\r\n\r\n").partition(b"\r\n\r\n")
    assert status.startswith(b"HTTP/1.1 400") and json.loads(body)["ok"] is False


def test_too_many_requests_are_429_but_probes_and_strangers_do_not_count(start_daemon):
    daemon = start_daemon(rate_limit=3, rate_window_seconds=600)
    assert [daemon.request("GET", STATUS, x_cortexa_token=None).status for _ in range(4)] == [401] * 3 + [429]
    answers = [daemon.request("GET", STATUS) for _ in range(4)]
    assert [each.status for each in answers] == [200] * 3 + [429]
    assert answers[-1].json["error"] == "rate_limit_exceeded"
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 600
    assert [daemon.request("GET", path).status for path in ("/health", "/metrics")] == [200, 200]


def test_a_busy_client_does_not_lock_the_person_out(start_daemon):
    daemon = start_daemon(rate_limit=1, rate_window_seconds=600)
    assert [daemon.request("GET", STATUS).status for _ in range(2)] == [200, 429]
    for key in [daemon.daemon.keys.page_key, daemon.daemon.keys.run_key] * 2:
        assert daemon.request("GET", STATUS, x_cortexa_token=key).status == 200


def test_a_request_that_meets_a_stop_is_told_to_come_again(daemon):
    daemon.daemon.services.workers.close()
    assert "stopping" in daemon.post("/query", query="anything", expect=503)["message"]


def test_the_rate_limit_ends_with_its_window(start_daemon):
    daemon = start_daemon(rate_limit=1, rate_window_seconds=0.05)
    for _ in range(2):
        daemon.post("/api/ticket")
        time.sleep(0.06)


def test_a_client_that_trickles_is_cut_off(start_daemon):
    daemon = start_daemon(request_seconds=0.3)
    assert exchange(daemon, head(daemon, "Content-Length: 9"), b"{").startswith(b"HTTP/1.1 408")
    with socket.create_connection(daemon.address, timeout=0.05) as slow:
        for byte in b"GET /health HTTP/1.1\r\nX: " + b"x" * 1000:
            slow.sendall(bytes([byte]))
            try:
                assert slow.recv(1) == b""
                return
            except TimeoutError:
                continue
    pytest.fail("it was never cut off")


def test_connections_are_capped(start_daemon):
    daemon = start_daemon(connections=2)
    with socket.create_connection(daemon.address), socket.create_connection(daemon.address):
        assert exchange(daemon).startswith(b"HTTP/1.1 429")


def test_settings_come_from_the_environment(monkeypatch):
    assert Config.from_environment() == Config()
    given = {"DAEMON_BODY_LIMIT": "2KB", "DAEMON_RATE_LIMIT_ENABLED": "false", "METRICS_PATH": "stats/"}
    for name, value in (given | {"WS_PORT": "0", "LOG_ENABLED": "0", "DAEMON_PORT": "4400"}).items():
        monkeypatch.setenv(f"CORTEXA_{name}", value)
    assert Config.from_environment() == Config(
        port=4400, stream_port=0, body_bytes=2048, rate_limit=None, metrics_path="/stats", log_level=None
    )


@pytest.mark.parametrize(
    "name", ["DAEMON_PORT", "DAEMON_BODY_LIMIT", "METRICS_ENABLED", "LOG_LEVEL", "DAEMON_TOKEN"]
)
def test_a_bad_setting_is_named(monkeypatch, name):
    monkeypatch.setenv(f"CORTEXA_{name}", "très")
    with pytest.raises(Failure, match=f"CORTEXA_{name}"):
        Config.from_environment()
