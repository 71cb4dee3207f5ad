"""Whole numbers in a stranger's text."""

_MOST_DIGITS = 18  # SQLite holds no more, and `int` itself refuses a few thousand


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= _MOST_DIGITS
