"""An embedding service on loopback, which speaks both of the APIs that we call."""

import json
import random
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYNONYMS = {"automobile": "car", "physician": "doctor"}


def toy_model(text, dimensions=96):
    """The sum of a random direction for each word. Synonyms share theirs."""
    chances = [random.Random(SYNONYMS.get(word, word)) for word in text.lower().split()]
    return [sum(chance.gauss() for chance in chances) for _ in range(dimensions)]


class Service:
    def __init__(self, embed):
        self.embed = embed  # a text to its vector
        self.requests = []  # path, headers and payload
        self.reply = self.embeddings  # a payload to a status and a body; a test may replace it
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                service.requests.append((self.path, self.headers, payload))
                status, body = service.reply(payload)
                with suppress(ConnectionError):  # the client may have given up
                    self.send_response(status)
                    self.send_header("Location", "/elsewhere")  # read only with a redirect's status
                    self.end_headers()
                    self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def embeddings(self, payload):
        if "text" in payload:
            return 200, json.dumps({"embedding": self.embed(payload["text"])})
        data = [{"index": n, "embedding": self.embed(text)} for n, text in enumerate(payload["input"])]
        return 200, json.dumps({"data": data[::-1]})  # the API promises an index, not an order

    @property
    def texts(self):
        return [text for _, _, payload in self.requests for text in payload.get("input") or [payload["text"]]]

    def close(self):
        self.server.shutdown()
        self.server.server_close()
