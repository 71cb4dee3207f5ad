"""The daemon's log: a JSON object a line. No body, query or token is ever part of one."""

import json
import logging
from logging.handlers import RotatingFileHandler

_FILE_BYTES = 5 << 20
LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}
_LEVEL_NAMES = {number: name for name, number in LEVELS.items()}

_logger = logging.getLogger("cortex.daemon")
_logger.addHandler(logging.NullHandler())


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"ts": int(record.created * 1000), "level": _LEVEL_NAMES[record.levelno], "event": record.msg}
        trace = {"traceback": self.formatException(record.exc_info)} if record.exc_info else {}
        return json.dumps(line | vars(record)["fields"] | trace)


def start(level: str, path: str | None) -> None:
    """To a file, of which one older part is kept, or with none to standard error."""
    handler = RotatingFileHandler(path, "a", _FILE_BYTES, 1, "utf-8") if path else logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    _logger.addHandler(handler)
    _logger.setLevel(LEVELS[level])


def write(level: str, event: str, fault: BaseException | None = None, **fields: object) -> None:
    _logger.log(LEVELS[level], event, exc_info=fault, extra={"fields": fields})
