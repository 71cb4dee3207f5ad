"""Moments as people and programs write them."""

import re
import time
from datetime import UTC, datetime

_AGE = re.compile(r"(\d{1,9}) ?([smhdw])")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_UNIX_TIME = re.compile(r"(\d{10})(\d{3})?")


def age_in_seconds(text: str) -> int | None:
    """Of an age such as 90m."""
    age = _AGE.fullmatch(text)
    return int(age[1]) * _UNIT_SECONDS[age[2]] if age else None


def seconds_of(text: str) -> float | None:
    """The Unix time of an age, of RFC 3339 (UTC if it has no zone), or of Unix seconds or milliseconds."""
    text = text.strip()
    if (age := age_in_seconds(text)) is not None:
        return max(0.0, time.time() - age)
    if unix := _UNIX_TIME.fullmatch(text):
        return float(f"{unix[1]}.{unix[2] or 0}")
    try:
        moment = datetime.fromisoformat(text.upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
