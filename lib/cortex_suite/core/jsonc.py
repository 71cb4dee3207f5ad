"""JSON as people keep it, with comments and trailing commas, and edits that leave the rest as it was."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .errors import Failure
from .workspace import refuse_strangers_link

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"
# A comment that does not end, and a comma that follows nothing, are left for the parser to refuse.
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|({_COMMENT})|/\*(?s:.*)")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")

Keys = Sequence[str | int]


def read_text(path: str | os.PathLike[str]) -> str:
    """A text file that a person may have edited, with its line endings as they are."""
    refuse_strangers_link(str(path))
    with open(path, "rb") as file:
        return decode(file.read(), str(path))


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure(f"{name} is not UTF-8 text: save it as UTF-8.") from None


def read(path: str | os.PathLike[str]) -> Any:
    return loads(read_text(path), str(path))


def loads(text: str, name: str) -> Any:
    """The value of a document; one with nothing in it is an empty object."""
    try:
        return json.loads(_strict(text).rstrip(" \t\r\n") or "{}")
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Failure(f"{name} is not valid JSON ({place}: {error.msg}): correct it there.") from None
    except ValueError:
        raise Failure(f"{name} has a number with too many digits to read: correct it.") from None
    except RecursionError:
        raise Failure(f"{name} is nested too deeply to read: correct it.") from None


def put(text: str, keys: Keys, value: object) -> str:
    """Set a value, making the objects on the way to it. An index past a list's end appends."""
    if not _strict(text).strip():
        text += "\n{}\n" if text.rpartition("\n")[2].strip() else "{}\n"  # not into a comment
    container = _locate(text, keys[:-1])
    if container is None:
        last = keys[-1]
        return put(text, keys[:-1], [value] if isinstance(last, int) else {last: value})
    members = _members(text, container)
    # What was written on one line stays on it, so that taking the value out again leaves no trace.
    is_inline = _is_one_line(text, container) or _is_one_line(text, _locate(text, ()))
    on_one_line = json.dumps(value, ensure_ascii=False)
    if existing := members.get(keys[-1]):
        rendered = on_one_line if is_inline else _render(text, value, _indent_at(text, existing.start))
        return text[: existing.value_start] + rendered + text[existing.end :]

    newline, outer = _newline(text), _indent_at(text, container.value_start)
    indent = outer + _indent_step(text)
    label = "" if isinstance(keys[-1], int) else json.dumps(keys[-1]) + ": "
    if is_inline:
        addition = (" " if members else "") + label + on_one_line
    else:
        addition = newline + indent + label + _render(text, value, indent)
    # Going in after the last comment keeps that comment on the line that it describes.
    position = len(text[: container.end - 1].rstrip())
    closing = "" if is_inline or members or "\n" in text[position : container.end] else newline + outer
    before = text[:position]
    if members:
        end = list(members.values())[-1].end
        if "," in _without_comments(text[end:position]):
            addition += ","
        else:
            before = text[:end] + "," + text[end:position]
    return before + addition + closing + text[position:]


def remove(text: str, keys: Keys) -> str:
    """Take a value out, if it is there, together with one comma."""
    container = _locate(text, keys[:-1])
    members = _members(text, container) if container else {}
    target = members.get(keys[-1])
    if container is None or target is None:
        return text
    plain = _without_comments(text)
    start, end = len(text[: target.start].rstrip()), target.end
    following = plain[end : container.end].lstrip()
    if following.startswith(","):
        comma = container.end - len(following)
        before, after = text[:start], text[end:comma] + text[comma + 1 :]
    elif len(members) > 1:
        comma = plain.rindex(",", 0, start)
        before, after = text[:comma] + text[comma + 1 : start], text[end:]
    else:
        before, after = text[:start], text[end:]
    is_below_comment = plain[start - 1] != text[start - 1] and "\n" in text[start : target.start]
    if is_below_comment and not after.startswith(("\r", "\n")):
        before += _newline(text)  # or what follows would join the comment before it
    elif before.endswith(("{", "[")) and after.lstrip().startswith(("}", "]")):
        after = after.lstrip()
    return before + after


class _Span(NamedTuple):
    start: int  # of the key, where there is one
    value_start: int
    end: int


def _locate(text: str, keys: Keys) -> _Span | None:
    strict = _strict(text)
    start = len(strict) - len(strict.lstrip())
    span: _Span | None = _Span(start, start, len(strict.rstrip()))
    for key in keys:
        span = _members(text, span).get(key) if span else None
    return span


def _members(text: str, container: _Span) -> dict[str | int, _Span]:
    strict, decoder = _strict(text), json.JSONDecoder()

    def skip(position: int) -> int:
        gap = _SEPARATORS.match(strict, position)
        return gap.end() if gap else position

    members: dict[str | int, _Span] = {}
    start = skip(container.value_start + 1)
    while start < container.end - 1:
        key, value_start = len(members), start
        if strict[container.value_start] == "{":
            key, after_key = decoder.raw_decode(strict, start)
            value_start = skip(after_key)
        _, end = decoder.raw_decode(strict, value_start)
        members[key] = _Span(start, value_start, end)
        start = skip(end)
    return members


def _is_one_line(text: str, container: _Span | None) -> bool:
    """An empty one shows no such choice."""
    if container is None or "\n" in text[container.value_start : container.end]:
        return False
    return bool(_members(text, container))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0]


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(_blank, text)


def _strict(text: str) -> str:
    """Plain JSON in which every value keeps its offset."""
    return _STRING_OR_TRAILING_COMMA.sub(_blank, _without_comments(text))


def _render(text: str, value: object, indent: str) -> str:
    rendered = json.dumps(value, indent=_indent_step(text), ensure_ascii=False)
    return rendered.replace("\n", _newline(text) + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _indent_step(text: str) -> str:
    first = re.search(r'\n([ \t]++)"', text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
