"""JSDoc comments and the types that they declare, which count in JavaScript but not in TypeScript."""

import re

from tree_sitter import Node

from ..comments import MAX_DOC, clean
from ..reader import Reader

RETURNS = "@returns"
TYPE = "@type"

BRACED = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"  # a type in its braces, with at most one more level of them

_TAG = rf"(@param|@returns?|@type)\s*+{BRACED}[ \t]*+\[?([\w$.]*+)"
_LOOK_BACK = 400
_ABOUT_SOMETHING_ELSE = r"@(?:file|module|packageDocumentation|license|typedef|import)|Copyright"


def doc_of(reader: Reader, node: Node) -> str:
    """The comment above a node. Unlike other comments, JSDoc may stand a blank line away."""
    doc = reader.comment_above(node, skipping=["decorator"])
    if not doc and (above := node.prev_sibling) and above.type == "comment":
        written = reader.text(above)
        doc = clean(written)[:MAX_DOC] if written.startswith("/**") else ""
        return "" if re.search(_ABOUT_SOMETHING_ELSE, doc) else doc
    return doc


def types_in(reader: Reader, doc: str) -> dict[str, str]:
    """Each parameter's type by its name, and the other types under RETURNS and TYPE."""
    if reader.facts.language != "javascript" or "@" not in doc:
        return {}
    keys = {"@return": RETURNS, "@returns": RETURNS, "@type": TYPE}
    return {keys.get(tag, name): plain(written) for tag, written, name in re.findall(_TAG, doc)}


def type_before(reader: Reader, node: Node) -> str:
    """The `@type` in a comment just before a variable's statement, or before the parentheses of a cast."""
    before = reader.source[max(node.start_byte - _LOOK_BACK, 0) : node.start_byte].rstrip()
    if not before.endswith(b"*/") or b"/*" not in before:
        return ""
    return types_in(reader, before.rpartition(b"/*")[2].decode("utf-8", "replace")).get(TYPE, "")


def plain(written: str) -> str:
    """A type without the marks for optional and nullable, which TypeScript's notation lacks."""
    name = " ".join(written.split()).strip("?!=")
    if name.startswith("..."):
        return name.removeprefix("...") + "[]"
    return "" if name in ("*", "const") else name
