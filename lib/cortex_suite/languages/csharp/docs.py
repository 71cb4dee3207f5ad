"""XML documentation comments as plain text."""

import html
import re

from tree_sitter import Node

from ..class_based import comments_before, docblock, plain_comment
from ..comments import MAX_DOC, clean
from ..reader import Reader

# Only the tags that documentation uses, since a careless `List<T>` in the prose should survive.
_TAG = re.compile(
    r"<(/?)(summary|remarks|param|typeparam|returns|value|exception|example|see|seealso|paramref|typeparamref"
    r"|inheritdoc|include|c|code|para|list|listheader|item|term|description|a|b|i|em|strong|p|br)\b([^<>]*)>"
)
_QUOTED = re.compile(r"""["']([^"']*)["']""")
# What an opening tag becomes, with {} for the value of its attribute. Other tags just go.
_OPENINGS = {
    "param": "{}: ",
    "typeparam": "{}: ",
    "returns": "Returns: ",
    "exception": "Throws {}: ",
    "example": "Example: ",
    "item": "- ",
}
_EMPTY_ELEMENTS = {"see": "{}", "paramref": "{}", "typeparamref": "{}", "seealso": "See {}", "br": " "}


def doc_of(reader: Reader, node: Node) -> str:
    lines = [clean(text) for text in reversed(comments_before(reader, node)) if text.startswith("///")]
    xml = "\n".join(lines) or docblock(reader, node)
    return _readable(xml) if xml else plain_comment(reader, node)


def _readable(xml: str) -> str:
    text = _TAG.sub(_replacement, xml.replace("<![CDATA[", "").replace("]]>", ""))
    lines = (line.rstrip() for line in html.unescape(text[: 2 * MAX_DOC]).split("\n"))
    return "\n".join(line for line in lines if line).strip()[:MAX_DOC]


def _replacement(tag: re.Match[str]) -> str:
    closes, name, attributes = tag.groups()
    if name == "c":
        return "`"
    if closes:
        return ""
    templates = _EMPTY_ELEMENTS if attributes.endswith("/") else _OPENINGS
    value = _QUOTED.search(attributes)
    return templates.get(name, "").format(value[1] if value else "")
