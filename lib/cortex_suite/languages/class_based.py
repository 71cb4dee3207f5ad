"""What Java, C# and PHP write alike: modifiers, annotations, doc comments and constructor calls."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import reduce

from tree_sitter import Node

from .comments import MAX_DOC, clean
from .facts import UNKNOWN, Chain, Item, instance_of
from .nodes import parts
from .reader import Reader
from .text import without_arguments

NULL = instance_of("null")
LAMBDA = instance_of("lambda")

_MAX_ANNOTATIONS = 120  # characters
_ARITHMETIC = frozenset(map(instance_of, ["int", "long", "float", "double"]))
_TRAITS = ("static", "abstract", "async", "partial")
_VISIBILITIES = ("public", "protected", "internal", "private")  # the wider first, as C# can combine two


def declared_name(node: Node) -> Node | None:
    """Nothing when the parser made the name up to get past an error."""
    name = node.child_by_field_name("name")
    return name if name and name.end_byte > name.start_byte else None


def apply_modifiers(item: Item, modifiers: Collection[str], default_visibility: str) -> None:
    item.visibility = next((word for word in _VISIBILITIES if word in modifiers), default_visibility)
    item.traits = tuple(word for word in _TRAITS if word in modifiers)


def annotated(reader: Reader, annotations: Iterable[Node], declaration: str) -> str:
    """A signature. Annotations can hold whole tables of test cases, so long ones lose their arguments."""
    written = [reader.header(annotation, None) for annotation in annotations]
    if sum(map(len, written)) > _MAX_ANNOTATIONS:
        written = list(dict.fromkeys(map(without_arguments, written)))
    return " ".join([*written, declaration])


def comments_before(reader: Reader, node: Node) -> list[str]:
    """Every comment between a node and the code before it, the nearest first."""
    found = []
    sibling = node.prev_sibling
    while sibling and "comment" in sibling.type:
        found.append(reader.text(sibling))
        sibling = sibling.prev_sibling
    return found


def docblock(reader: Reader, node: Node) -> str:
    """The nearest `/** */`, which documents a declaration even across blank lines and other comments."""
    block = next((text for text in comments_before(reader, node) if text.startswith("/**")), "")
    return clean(block)[:MAX_DOC]


def plain_comment(reader: Reader, node: Node) -> str:
    return reader.comment_above(node) or reader.comment_beside(node)


def type_path(written_type: str) -> Chain:
    """The names in a dotted type: `a.Map<K, V>.Entry` gives a, Map and Entry."""
    depth, outside = 0, ""
    for piece in re.split("([<>])", written_type.removeprefix("global::").removesuffix("?")):
        depth += piece == "<"
        if depth == 0:
            outside += piece
        depth -= piece == ">"
    return tuple(name.strip() for name in outside.replace("::", ".").split("."))


def add_path_call(
    reader: Reader, node: Node, place: Node, path: Chain, arguments: Sequence[Chain] = (), form: str = "new"
) -> None:
    """Record a call of the last name in `path`, on the line of `place`."""
    if all(path) and path[-1].replace("$", "_").isidentifier():  # not an array, a tuple or half a name
        reader.add_call(node, place, path[:-1], form, called=path[-1]).arguments = tuple(arguments)


def agreed(first: Chain, second: Chain) -> Chain:
    """What a value holds when it may come from either of two places."""
    if first in ((), NULL):
        return second
    return first if second in (first, NULL) else UNKNOWN


def operator_chain(reader: Reader, node: Node, boolean: Chain, string: Chain) -> Chain:
    """The result of a binary operator, where the rules of promotion leave no doubt about it."""
    operator = reader.field(node, "operator")
    if operator in ("==", "!=", "<", "<=", ">", ">=", "&&", "||"):
        return boolean
    left, right = (reader.chain(node.child_by_field_name(side)) for side in ("left", "right"))
    if operator == "+" and string in (left, right):
        return string
    return left if left == right and left in _ARITHMETIC else UNKNOWN


def conditional_chain(reader: Reader, node: Node) -> Chain:
    """The chain rule for `condition ? this : that`, whose last two parts are the choices."""
    choices = parts(node)[-2:]
    return reduce(agreed, map(reader.chain, choices)) if choices else UNKNOWN
