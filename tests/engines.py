"""Vector engines on loopback: a real Chroma server, and a fake Qdrant."""

import json
import os
import re
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from operator import mul
from urllib.request import ProxyHandler, build_opener


class ChromaServer:
    def __init__(self, program, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.process = subprocess.Popen(
            [program, "run", "--path", folder, "--host", "127.0.0.1", "--port", str(port)],
            cwd=folder,
            env=os.environ | {"ANONYMIZED_TELEMETRY": "False", "HOME": str(folder)},
            stdout=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self.url}/api/v2/heartbeat"):
                return
            time.sleep(0.05)
        raise RuntimeError("Chroma did not start")

    def close(self):
        self.process.kill()
        self.process.wait()


class FakeQdrant:
    """The few routes that we call, with exact search."""

    def __init__(self):
        self.collections = {}  # by name: its size, and its points by id
        self.exchanges = []  # method, path, headers, payload, status and reply
        self.reply = self.answer  # a test may replace it
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                payload = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
                status, result = fake.reply(self.command, self.path, payload)
                reply = {"status": "ok", "time": 0.0, "result": result}
                fake.exchanges.append((self.command, self.path, self.headers, payload, status, reply))
                with suppress(ConnectionError):  # the client may have given up
                    self.send_response(status)
                    self.send_header("Location", "/elsewhere")  # read only with a redirect's status
                    self.end_headers()
                    self.wfile.write(json.dumps(reply).encode())

            do_GET = do_PUT = do_POST = do_DELETE = respond

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, method, path, asked):
        name, route = re.fullmatch(r"/collections/?([^/]*)([^?]*).*", path).groups()
        if not name:
            return 200, {"collections": [{"name": each} for each in self.collections]}
        if (method, route) == ("PUT", ""):
            self.collections[name] = asked["vectors"]["size"], {}
            return 200, True
        if name not in self.collections:
            return 404, None
        size, points = self.collections[name]
        admitted = [each for _, each in sorted(points.items()) if _admits(asked or {}, each)]
        match method, route:
            case "GET", "":
                return 200, {"config": {"params": {"vectors": {"size": size, "distance": "Cosine"}}}}
            case "POST", "/points":
                return 200, [{"id": each} for each in asked["ids"] if each in points]
            case "POST", "/points/scroll":
                rest = [{"id": each["id"]} for each in admitted if each["id"] >= asked.get("offset", "")]
                page, later = rest[: asked["limit"]], rest[asked["limit"] :]
                return 200, {"points": page, "next_page_offset": later[0]["id"] if later else None}
            case "POST", "/points/query":
                scored = [
                    {"id": each["id"], "version": 0, "payload": each["payload"]}
                    | {"score": sum(map(mul, each["vector"], asked["query"]))}
                    for each in admitted
                ]
                return 200, {"points": sorted(scored, key=lambda each: -each["score"])[: asked["limit"]]}
            case "PUT", "/points":
                if any(len(each["vector"]) != size for each in asked["points"]):
                    return 400, None
                points.update({each["id"]: each for each in asked["points"]})
            case "POST", "/points/delete":
                for each in asked.get("points", [each["id"] for each in admitted]):
                    points.pop(each, None)
            case "DELETE", "":
                del self.collections[name]
        return 200, {"status": "completed"}

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def _admits(asked, point):
    tests = asked.get("filter", {}).get("must", [])
    return all(point["payload"].get(each["key"]) in each["match"]["any"] for each in tests)
