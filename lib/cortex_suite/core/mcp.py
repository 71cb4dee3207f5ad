"""The Model Context Protocol, in every version: the only module that knows JSON-RPC."""

import json
import traceback
from collections.abc import Callable
from typing import Any

from .. import __version__
from .errors import Failure
from .operations import Data, Operation
from .toolbox import Toolbox, UnknownTool

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"
SUPPORTED_VERSIONS = (STATELESS_VERSION, *reversed(HANDSHAKE_VERSIONS))
MAX_MESSAGE_BYTES = 16 << 20

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
UNSUPPORTED_VERSION = -32022
_META = "io.modelcontextprotocol/"

Reply = Data | list[Data] | None


class _ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Data | None = None) -> None:
        super().__init__(message)
        self.body = {"code": code, "message": message} | ({"data": data} if data else {})


class Server:
    def __init__(self, name: str, instructions: str, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        self._identity = {"name": name, "version": __version__}
        self._offer = {"capabilities": {"tools": {}}, "instructions": instructions}
        self._version = ""  # agreed in the handshake, if there was one
        self._pending: dict[object, bool] = {}  # tool calls by id, and whether each is still wanted

    def receive(self, line: bytes) -> tuple[Callable[[], Reply], bool]:
        """The work that answers one line, and whether it may take long because it calls a tool."""
        try:
            message = self._decode(line)
        except _ProtocolError as error:
            refusal = self._error(None, error)
            return lambda: refusal, False
        members = message if isinstance(message, list) else [message]
        calls = [each for each in members if isinstance(each, dict) and each.get("method") == "tools/call"]
        self._pending.update((call["id"], True) for call in calls if _is_id(call.get("id")))
        is_slow = bool(calls)
        if isinstance(message, list):
            return lambda: [reply for reply in map(self._reply, members) if reply] or None, is_slow
        return lambda: self._reply(message), is_slow

    def _decode(self, line: bytes) -> Any:
        if len(line) > MAX_MESSAGE_BYTES:
            raise _ProtocolError(
                INVALID_REQUEST, f"A message may have {MAX_MESSAGE_BYTES >> 20} MiB at most."
            )
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise _ProtocolError(PARSE_ERROR, f"Not valid JSON ({error}). Send one message a line.") from None
        if isinstance(message, list) and not (message and self._version == "2025-03-26"):
            raise _ProtocolError(INVALID_REQUEST, "A batch needs protocol version 2025-03-26, and a member.")
        return message

    def _reply(self, message: object) -> Data | None:
        if not isinstance(message, dict):
            return self._error(None, _ProtocolError(INVALID_REQUEST, "A message must be a JSON object."))
        method, request_id = message.get("method"), message.get("id")
        if method is None and ("result" in message or "error" in message):
            return None  # a response, though we never ask anything
        if isinstance(method, str) and "id" not in message:
            self._notice(method, message.get("params"))
            return None
        if not _is_id(request_id):
            problem = "A request needs a `method`, and an `id` that is a string or an integer."
            return self._error(None, _ProtocolError(INVALID_REQUEST, problem))
        if not self._pending.get(request_id, True):
            del self._pending[request_id]
            return None
        try:
            if not isinstance(method, str) or message.get("jsonrpc") != "2.0":
                raise _ProtocolError(INVALID_REQUEST, 'A request needs "jsonrpc": "2.0" and a `method`.')
            result = self._result(method, _object(message, "params"))
            reply = {"jsonrpc": "2.0", "id": request_id, "result": result}
        except _ProtocolError as error:
            reply = self._error(request_id, error)
        return reply if self._pending.pop(request_id, True) else None

    def _notice(self, method: str, params: object) -> None:
        request_id = params.get("requestId") if isinstance(params, dict) else None
        if method == "notifications/cancelled" and _is_id(request_id) and request_id in self._pending:
            self._pending[request_id] = False

    def _result(self, method: str, params: Data) -> Data:
        meta = _object(params, "_meta")
        requested = meta.get(_META + "protocolVersion")
        if method == "initialize":
            return self._initialize(params)
        if method != "server/discover" and (requested is None or requested in HANDSHAKE_VERSIONS):
            return {} if method == "ping" else self._tools(method, params, requested or self._version)

        if requested is not None and requested not in SUPPORTED_VERSIONS:
            versions = {"supported": list(SUPPORTED_VERSIONS), "requested": requested}
            raise _ProtocolError(UNSUPPORTED_VERSION, "Unsupported protocol version.", versions)
        for key in ("protocolVersion", "clientCapabilities"):
            if _META + key not in meta:
                raise _ProtocolError(INVALID_PARAMS, f"`params._meta` lacks {_META}{key}.")
        if method == "server/discover":
            result: Data = {"supportedVersions": list(SUPPORTED_VERSIONS), **self._offer}
        else:
            result = self._tools(method, params, STATELESS_VERSION)
        if method != "tools/call":
            result |= {"ttlMs": 0, "cacheScope": "private"}
        return result | {"resultType": "complete", "_meta": {_META + "serverInfo": self._identity}}

    def _initialize(self, params: Data) -> Data:
        requested = params.get("protocolVersion")
        self._version = requested if requested in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": self._version, "serverInfo": self._identity, **self._offer}

    def _tools(self, method: str, params: Data, version: str) -> Data:
        if method == "tools/list":
            return {"tools": [_listing(each, version) for each in self.toolbox.listed]}
        if method != "tools/call":
            raise _ProtocolError(UNKNOWN_METHOD, f"No method `{method[:80]}`: this server has only tools.")
        name, arguments = params.get("name"), _object(params, "arguments")
        if not isinstance(name, str):
            raise _ProtocolError(INVALID_PARAMS, "`params.name` must be the name of a tool.")
        try:
            self.toolbox.find(name)
        except UnknownTool as error:
            raise _ProtocolError(INVALID_PARAMS, str(error)) from None
        try:
            text, failed = self.toolbox.call(name, arguments), False
        except (Failure, OSError) as error:
            text, failed = str(error), True
        except Exception as error:  # a bug in one tool must not take the others down
            traceback.print_exc()
            text, failed = f"Internal error in {name}: {error!r}. The server's log has the details.", True
        return {"content": [{"type": "text", "text": text}], "isError": failed}

    def _error(self, request_id: object, error: _ProtocolError) -> Data:
        reply = {"jsonrpc": "2.0", "id": request_id, "error": error.body}
        if request_id is None and self._version >= "2025-11-25":
            del reply["id"]
        return reply


def _listing(operation: Operation, version: str) -> Data:
    tool = {"name": operation.name, "description": operation.description, "inputSchema": operation.schema()}
    if version == "2024-11-05":
        return tool
    hints = {"destructiveHint": bool(operation.final_with)} if operation.writes else {"readOnlyHint": True}
    return tool | {"annotations": hints | {"openWorldHint": False}}


def _object(holder: Data, key: str) -> Data:
    value = holder.get(key)
    if value is not None and not isinstance(value, dict):
        raise _ProtocolError(INVALID_PARAMS, f"`{key}` must be an object.")
    return value or {}


def _is_id(value: object) -> bool:
    return type(value) in (str, int)
