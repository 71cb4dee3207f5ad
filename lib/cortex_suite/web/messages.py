"""A request, a reply and a refusal, as the routes see them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http import HTTPStatus

from ..core.operations import Data
from .websocket import WebSocket


@dataclass(frozen=True)
class Reply:
    status: HTTPStatus
    body: bytes = b""
    content_type: str = "application/json; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)
    upgrade: Callable[[WebSocket], None] | None = None  # takes the connection over

    @classmethod
    def of(
        cls, data: Data, status: HTTPStatus = HTTPStatus.OK, headers: Mapping[str, str] | None = None
    ) -> "Reply":
        return cls(status, json.dumps(data, separators=(",", ":")).encode(), headers=headers or {})


class Refusal(Exception):
    """Its message names the cause and the fix. `code` is the word by which CX-LINK's clients know it."""

    def __init__(
        self, status: HTTPStatus, message: str, code: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.reply = Reply.of({"ok": False, "error": code or message, "message": message}, status, headers)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Message
    client: str  # its address
    read_body: Callable[[], bytes]  # called only once the request has been admitted

    def header(self, name: str) -> str:
        return str(self.headers.get(name, "")).strip()

    def listed(self, name: str) -> list[str]:
        """The members of a header that is a list."""
        return [each.strip() for value in self.headers.get_all(name, ()) for each in str(value).split(",")]

    @property
    def wants_websocket(self) -> bool:
        return self.header("Upgrade").lower() == "websocket"

    def arguments(self) -> Data:
        try:
            given = json.loads(self.read_body() or b"{}")
        except (ValueError, RecursionError) as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"The body is not valid JSON: {error}.") from None
        if not isinstance(given, dict):
            raise Refusal(HTTPStatus.BAD_REQUEST, 'The body must be a JSON object, such as {"query": "…"}.')
        return given
