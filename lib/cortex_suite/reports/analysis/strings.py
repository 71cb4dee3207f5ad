"""The texts that a file builds, however its language splices values into them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...bridges import syntax
from ...bridges.halves import HOLE
from .functions import FUNCTIONS
from .patterns import any_of
from .project import File

if TYPE_CHECKING:
    from ...bridges.syntax import Node

_STRINGS = syntax.STRINGS | {"heredoc", "heredoc_body", "nowdoc", "nowdoc_body", "chained_string"}
_TEXT = syntax.STRING_TEXT | {"heredoc_content", "nowdoc_string", "multiline_string_fragment"}
_DELIMITER = re.compile(r"_(?:start|end|quote|delimiter|encoding)$|^comment$")
_ESCAPES = {"\\n": " ", "\\t": " ", "\\r": " ", "\\'": "'", '\\"': '"'}
_FORMATTER = re.compile(r"(?:fmt\.Sprintf|[sS]tring\.[fF]ormat|sprintf|format!|(?:fmt|std)::format)\s*\(")
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?([sdvq])|\{(\w*)\}")
_INPUT = any_of(
    r"(?:\w+\.)?req(?:uest)?\.(?:query|query_params|params|args|values|GET|headers|cookies)\b",
    r"(?:\w+\.)?req(?:uest)?\.(?:body|form|json|POST)\b",
    r"\$_(?:GET|POST|REQUEST|COOKIE)\b",
    r"\$request->(?:input|get|query)\b",
    r"params\[:",
    r"\w+\.getParameter\(",
    r"Request\.(?:Query|Form)",
    r"[\w.]+\.(?:FormValue|PostForm|QueryParam|Query\(\)\.Get)\(",
    r"c\.(?:Query|Param)\(",
    r"(?:window\.)?location\.(?:hash|search)\b",
)
_MADE_SAFE = any_of(
    r"escape|quote|saniti[sz]e|purify|placeholder",
    r"\b(?:int|intval|float|number|parseInt|Atoi|Itoa|len)\s*[()]|\.to_i\b",
    ignore_case=True,
)
_MAX_BINDINGS_FOLLOWED = 3


@dataclass(frozen=True)
class Built:
    node: Node
    text: str  # with HOLE for each value
    values: tuple[str, ...]  # the source of each


def built_in(file: File) -> Iterator[Built]:
    """Each outermost string, or sum of strings."""
    covered_to = 0
    for node in file.nodes(_STRINGS):
        if node.start_byte >= covered_to:
            while node.parent and _is_sum(node.parent):
                node = node.parent
            covered_to = node.end_byte
            yield _formatted(flattened(node))


def _is_sum(node: Node) -> bool:
    return node.type.startswith("binary") and syntax.text(syntax.field(node, "operator")) in ("+", ".")


def flattened(whole: Node) -> Built:
    pieces, values, pending = [], [], [whole]
    while pending:
        node = pending.pop()
        if node.type in _TEXT or node.type == "verbatim_string_literal":
            pieces.append(syntax.text(node).removeprefix('@"'))
        elif node.type in _STRINGS or node.type == "argument" or _is_sum(node):
            pending += [each for each in reversed(node.named_children) if not _DELIMITER.search(each.type)]
        else:
            pieces.append(HOLE)
            values.append(
                syntax.text(node).strip("#${} ") if node.type in syntax.INTERPOLATIONS else syntax.text(node)
            )
    text = "".join(pieces)
    for written, meant in _ESCAPES.items():
        text = text.replace(written, meant)
    return Built(whole, text, tuple(values))


def _formatted(built: Built) -> Built:
    """A format string's placeholders as holes. One for a number can hold nothing else, and stays a number."""
    arguments = None if built.values else _format_arguments(built.node)
    if arguments is None:
        return built
    remaining, values = iter(arguments), []

    def hole(placeholder: re.Match[str]) -> str:
        name = placeholder[1] or placeholder[3] or ""
        value = name if name.isidentifier() else next(remaining, "")
        if placeholder[2] == "d":
            return "0"
        values.append(value)
        return HOLE

    return Built(built.node, _PLACEHOLDER.sub(hole, built.text), tuple(values))


def _format_arguments(string: Node) -> list[str] | None:
    node = string.parent if string.parent and string.parent.type == "argument" else string
    parent = node.parent
    if parent is None or parent.parent is None:
        return None
    if syntax.text(syntax.field(parent, "operator")) == "%" and (right := syntax.field(parent, "right")):
        given = syntax.parts(right) if right.type in syntax.LISTS else [right]
    elif syntax.text(syntax.field(parent, "attribute")) == "format":
        given = syntax.parts(syntax.field(parent.parent, "arguments"))
    elif parent.type in (*syntax.ARGUMENT_LISTS, "token_tree") and _FORMATTER.match(
        syntax.text(parent.parent)
    ):
        given = syntax.parts(parent)[1:]
    else:
        return None
    return [syntax.text(each) for each in given]


def origins(file: File, value: str, at: Node) -> list[str]:
    """A value's source, then that of what its variable was last given in the same function, and so on."""
    found, scope = [value], _function_around(at)
    while file.source and len(found) <= _MAX_BINDINGS_FOLLOWED:
        earlier = [
            each
            for each in file.source.bindings.get(found[-1].lstrip("$"), ())
            if each.statement.end_byte <= at.start_byte and _function_around(each.statement) == scope
        ]
        if not earlier:
            break
        found.append(syntax.text(earlier[-1].value))
    return found


def _function_around(node: Node) -> Node | None:
    return next((each for each in syntax.ancestors(node) if each.type in FUNCTIONS), None)


def is_input(sources: list[str]) -> bool:
    """Whether a value of these origins is what a client sent, as it was sent."""
    return bool(_INPUT.match(sources[-1])) and not any(map(_MADE_SAFE.search, sources))
