"""The server's half of RFC 6455, for a stream on which only we have anything to say."""

import base64
import hashlib
import socket
import struct
import threading
from contextlib import suppress
from enum import IntEnum
from io import BufferedIOBase

VERSION = "13"
MAX_FRAME_BYTES = 64 << 10
_ACCEPT_SALT = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_FINAL, _RESERVED, _OPCODE = 0x80, 0x70, 0x0F  # bits of a frame's first byte
_MASKED, _LENGTH = 0x80, 0x7F  # and of its second
_LONGEST_SHORT_FRAME = 125
_LONGER_LENGTHS = {126: struct.Struct("!H"), 127: struct.Struct("!Q")}
_MASK_BYTES = 4


class Opcode(IntEnum):
    CONTINUATION = 0
    TEXT = 1
    BINARY = 2
    CLOSE = 8
    PING = 9
    PONG = 10


class CloseCode(IntEnum):
    NORMAL = 1000
    GOING_AWAY = 1001
    PROTOCOL_ERROR = 1002
    TOO_BIG = 1009
    TRY_AGAIN_LATER = 1013


class Violation(Exception):
    def __init__(self, reason: str, code: CloseCode = CloseCode.PROTOCOL_ERROR) -> None:
        super().__init__(reason)
        self.code = code


def accept_key(client_key: str) -> str:
    digest = hashlib.sha1(client_key.encode() + _ACCEPT_SALT, usedforsecurity=False).digest()
    return base64.b64encode(digest).decode()


def frame(opcode: Opcode, payload: bytes) -> bytes:
    if len(payload) <= _LONGEST_SHORT_FRAME:
        return bytes([_FINAL | opcode, len(payload)]) + payload
    mark = next(mark for mark, form in _LONGER_LENGTHS.items() if len(payload) < 256**form.size)
    return bytes([_FINAL | opcode, mark]) + _LONGER_LENGTHS[mark].pack(len(payload)) + payload


def read_frame(source: BufferedIOBase) -> tuple[Opcode, bytes]:
    """A client's next frame. Raises EOFError if the input ends first."""
    first, second = _exactly(source, 2)
    if first & _RESERVED or first & _OPCODE not in list(Opcode):
        raise Violation("no extension was agreed")
    if not second & _MASKED:
        raise Violation("a client must mask its frames")
    opcode, length = Opcode(first & _OPCODE), second & _LENGTH
    if opcode >= Opcode.CLOSE and (length > _LONGEST_SHORT_FRAME or not first & _FINAL):
        raise Violation("a control frame must be short and whole")
    if form := _LONGER_LENGTHS.get(length):
        (length,) = form.unpack(_exactly(source, form.size))
    if length > MAX_FRAME_BYTES:
        raise Violation(f"a frame may have {MAX_FRAME_BYTES} bytes", CloseCode.TOO_BIG)
    mask = _exactly(source, _MASK_BYTES)
    return opcode, bytes(byte ^ mask[at % _MASK_BYTES] for at, byte in enumerate(_exactly(source, length)))


def _exactly(source: BufferedIOBase, count: int) -> bytes:
    if len(data := source.read(count)) < count:
        raise EOFError
    return data


class WebSocket:
    """An open connection. One thread may listen while others send."""

    def __init__(self, connection: socket.socket, source: BufferedIOBase) -> None:
        self._connection = connection
        self._source = source
        self._one_sender = threading.Lock()
        self._is_closed = False

    def send(self, opcode: Opcode, payload: bytes = b"") -> None:
        with self._one_sender:
            if not self._is_closed:
                self._is_closed = opcode == Opcode.CLOSE
                self._connection.sendall(frame(opcode, payload))

    def listen(self) -> None:
        """Answer pings until the client closes, breaks the protocol or falls silent."""
        try:
            while (received := read_frame(self._source))[0] != Opcode.CLOSE:
                if received[0] == Opcode.PING:
                    self.send(Opcode.PONG, received[1])
            self.close(CloseCode.NORMAL)
        except Violation as violation:
            self.close(violation.code, str(violation))
        except (EOFError, OSError):
            self.close(CloseCode.GOING_AWAY)

    def close(self, code: CloseCode, reason: str = "") -> None:
        with suppress(OSError):  # the client may be gone already
            self.send(Opcode.CLOSE, code.to_bytes(2) + reason.encode())
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)
