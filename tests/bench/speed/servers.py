"""An MCP server as its client sees it."""

import json
import subprocess
import sys
from itertools import count

from measuring import BIN

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class Server:
    """Started and greeted. It ends with its `with` block."""

    def __init__(self, command, folder, environment=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=folder, env=environment, **pipes)
        self._ids = count(1)
        self._request("initialize", _HELLO)
        self._send({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()  # a server ends with its input

    def call(self, tool, /, **arguments):
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        text = result["content"][0]["text"]
        assert not result.get("isError"), text
        return text

    def _request(self, method, params):
        request_id = next(self._ids)
        self._send({"id": request_id, "method": method, "params": params})
        replies = map(json.loads, self.process.stdout)
        return next(each["result"] for each in replies if each.get("id") == request_id)

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()


def ours(folder, environment=None):
    return Server([sys.executable, BIN / "quartz-ctx", "serve"], folder, environment)
