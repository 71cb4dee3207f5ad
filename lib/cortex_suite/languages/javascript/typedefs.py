"""Types that JavaScript defines or imports in JSDoc comments: `@typedef`, `@property` and `@import`."""

import re

from tree_sitter import Node

from ..comments import MAX_DOC, clean
from ..facts import Item
from ..reader import Reader
from . import jsdoc
from .modules import DEFAULT
from .scopes import at_top_level
from .syntax import rules

_DEFINITION = rf"@(typedef|property|prop)\s*+{jsdoc.BRACED}[ \t]*+\[?([\w$.]++)"
_IMPORTED_TYPE = r"""import\(["']([^"']++)["']\)(?:\.([\w$]++))?(?:<.*)?"""
_IMPORT = r"""@import\s++(?:([\w$]++),?\s*+)?(?:\{([^{}@]*+)\}\s*+)?from\s++["']([^"']++)["']"""


@rules.handle("comment")
def _comment(reader: Reader, node: Node) -> None:
    if reader.facts.language != "javascript" or not at_top_level(reader):
        return
    written = reader.text(node)
    if not written.startswith("/**") or ("@typedef" not in written and "@import" not in written):
        return
    for default, members, module in re.findall(_IMPORT, clean(written)):
        if default:
            reader.add_import(node, module, DEFAULT, default, is_eager=False)
        for words in filter(None, map(str.split, members.split(","))):
            reader.add_import(node, module, words[0], words[-1], is_eager=False)
    _read_definitions(reader, node, written)


def _read_definitions(reader: Reader, node: Node, written: str) -> None:
    text = "\n".join(line.lstrip(" \t/*") for line in written.split("\n"))  # unlike `clean`, keeps every line
    holder: Item | None = None
    line, position = node.start_point[0] + 1, 0
    for tag in re.finditer(_DEFINITION, text):
        line, position = line + text.count("\n", position, tag.end()), tag.end()
        keyword, target, name = tag[1], jsdoc.plain(tag[2]), tag[3]
        if keyword == "typedef" and (imported := re.fullmatch(_IMPORTED_TYPE, target)):
            reader.add_import(node, imported[1], imported[2] or DEFAULT, name, is_eager=False)
            continue
        if keyword == "typedef":
            item = holder = reader.define(node, "type", node, called=name)
            item.doc = text.partition("@")[0].strip()[:MAX_DOC]
        elif holder and "." not in name:
            with reader.inside(holder):
                item = reader.define(node, "field", node, called=name)
        else:
            continue
        item.line = line
        item.signature = f"@{keyword} {{{' '.join(tag[2].split())}}} {name}"
        item.type = "" if item is holder and target.lower() == "object" else target
