"""The operations that OpenAPI and Swagger files describe."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..halves import METHODS, Place, Route, Unread, joined, route_paths
from ..source import Project

_DESCRIBES_AN_API = re.compile(r'"(?:openapi|swagger)"\s*:\s*"\d')
_STRING_OR_BRACE = re.compile(r'("(?:[^"\\]|\\.)*+"?)(\s*+:)?|[{}\n]')
_ORIGIN = re.compile(r"^(?:[^/]*//[^/]*|\{[^{}]*\})")
_VARIABLE = re.compile(r"\{([^{}]*)\}")


def routes(project: Project) -> Iterator[Route | Unread]:
    for file, text in project.documents(".json").items():
        if not _DESCRIBES_AN_API.search(text):
            continue
        try:
            document = json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            yield Unread(Place(file, 1), "it is not valid JSON")
            continue
        if _object(document).keys() & {"openapi", "swagger"}:
            yield from _operations(file, document, _key_lines(text))


def _operations(
    file: str, document: dict[str, Any], lines: dict[tuple[str, ...], int]
) -> Iterator[Route | Unread]:
    for path, described in _object(document.get("paths")).items():
        item = _object(described)
        if "$ref" in item:
            yield Unread(Place(file, lines["paths", path]), "its operations are described elsewhere")
        for key, operation in item.items():
            if key.upper() in METHODS and path.startswith("/"):
                place = Place(file, lines["paths", path, key])
                for each in route_paths(joined(_base(_object(operation), item, document), path)):
                    yield Route(key.upper(), each, place, is_described=True)


def _base(*levels: dict[str, Any]) -> str:
    """The path of the first server, at the innermost level that names any."""
    for level in levels:
        servers = level.get("servers")
        if isinstance(servers, list) and servers:
            return _server_path(_object(servers[0]))
    return str(levels[-1].get("basePath") or "")


def _server_path(server: dict[str, Any]) -> str:
    defaults = {name: _object(each).get("default") for name, each in _object(server.get("variables")).items()}
    url = _VARIABLE.sub(lambda each: str(defaults.get(each[1]) or each[0]), str(server.get("url") or ""))
    return _ORIGIN.sub("", url).removeprefix(".")


def _key_lines(text: str) -> dict[tuple[str, ...], int]:
    """The line of each key, by the keys that lead to it; `json` does not keep positions."""
    found = {}
    keys: list[str] = []
    line = 1
    for token in _STRING_OR_BRACE.finditer(text):
        if token[0] == "{":
            keys.append("")
        elif token[0] == "}":
            keys.pop()
        elif token[2]:
            keys[-1] = json.loads(token[1])
            found[tuple(keys)] = line
        line += token[0].count("\n")
    return found


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
