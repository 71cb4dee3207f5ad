"""Typed reads of environment variables. A value that cannot be meant is refused by the variable's name."""

import os
import re

from .errors import Failure
from .switches import OFF, ON

_BYTES = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def switch(name: str, default: bool) -> bool:
    given = text(name).lower()
    if given and given not in (*ON, *OFF):
        raise Failure(f"{name} must be on or off, not {given!r}.")
    return given in ON if given else default


def integer(name: str, default: int, minimum: int = 1, maximum: int = 2**53) -> int:
    given = text(name, str(default))
    if not (re.fullmatch(r"[0-9]{1,18}", given) and minimum <= int(given) <= maximum):
        raise Failure(f"{name} must be a whole number from {minimum:,} to {maximum:,}, not {given!r}.")
    return int(given)


def number(name: str, default: float, minimum: float, maximum: float) -> float:
    given = text(name, str(default))
    if not (re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,18}", given) and minimum <= float(given) <= maximum):
        raise Failure(f"{name} must be a number from {minimum:g} to {maximum:g}, not {given!r}.")
    return float(given)


def size(name: str, default: str) -> int:
    """In bytes, from a value such as 6mb."""
    given = text(name, default)
    if not (parts := re.fullmatch(r"([1-9][0-9]{0,11}) ?([kmg]?)b?", given.lower())):
        raise Failure(f"{name} must be a size such as 512kb or 6mb, not {given!r}.")
    return int(parts[1]) * _BYTES[parts[2]]
