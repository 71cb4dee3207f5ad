"""The arguments of Rust's macros, which the grammar leaves as bare tokens.

Most are ordinary expressions or items, and are parsed again as such. Those with a syntax of their
own, and the bodies of `macro_rules!`, are only scanned for what has the shape of a call.
"""

import re

from tree_sitter import Node

from ..facts import CALL, LOCAL, SELF, UNKNOWN, Chain
from ..nodes import child_of_type
from ..parsing import parse
from ..reader import MAX_CHAIN, Reader
from .expressions import UNWRAP, add_call
from .syntax import rules

# Their arguments are code for somewhere else, or never compiled.
_QUOTING_MACROS = ("quote", "quote_spanned", "parse_quote", "stringify", "cfg")
_MAX_MACRO_DEPTH = 12  # each level parses all the levels inside it again, so deeper ones are only scanned
_SIGN_OF_CODE = re.compile(rb"[({:;!]")  # with none of these there is no call or item to parse for
_NAME_TOKENS = ("identifier", "primitive_type", "self", "super", "crate", "default", "union")
_KEYWORDS = ("in", "else", "move", "ref", "dyn")  # that the grammar takes for names among tokens


@rules.handle("macro_invocation")
def _invocation(reader: Reader, node: Node) -> None:
    add_call(reader, node, node.child_by_field_name("macro"), "macro")
    arguments = child_of_type(node, "token_tree")
    if arguments is None or reader.field(node, "macro").rpartition("::")[2] in _QUOTING_MACROS:
        return
    if not _read_as_code(reader, arguments):
        reader.walk(arguments)


def _read_as_code(reader: Reader, tokens: Node) -> bool:
    """Read what is between the brackets if it is a list of expressions, or statements."""
    if reader.macro_depth >= _MAX_MACRO_DEPTH:
        return False
    inner = reader.source[tokens.start_byte + 1 : tokens.end_byte - 1]
    if not _SIGN_OF_CODE.search(inner):
        return True
    as_list, as_statements = b"[" + inner + b"\n];", inner + b"\n;"
    for fragment in [as_statements] if tokens.children[0].type == "{" else [as_list, as_statements]:
        root = parse("rust", fragment)
        if not root.has_error:
            _read_fragment(reader, root, fragment, lines_above=tokens.start_point[0])
            return True
    return False


def _read_fragment(reader: Reader, root: Node, fragment: bytes, lines_above: int) -> None:
    facts, source = reader.facts, reader.source
    items, imports, calls = len(facts.items), len(facts.imports), len(facts.calls)
    reader.source = fragment
    reader.macro_depth += 1
    with reader.inside():
        reader.walk(root)
    reader.macro_depth -= 1
    reader.source = source
    for item in facts.items[items:]:
        item.line += lines_above
        item.first_line += lines_above
        item.last_line += lines_above
    facts.imports[imports:] = [
        each._replace(line=each.line + lines_above) for each in facts.imports[imports:]
    ]
    for call in facts.calls[calls:]:
        call.line += lines_above
        call.node = None  # its offsets are those of the fragment


@rules.handle("token_tree", "token_repetition")
def _scan(reader: Reader, node: Node) -> None:
    """Follow paths and method chains from token to token."""
    tokens = [token for token in node.children if not token.is_extra]
    texts = [reader.text(token.children[0] if token.child_count else token) for token in tokens]
    texts += ["", ""]  # so that looking ahead, or behind the first token, finds nothing
    chain = UNKNOWN
    for place, token in enumerate(tokens):
        before, text = texts[place - 1], texts[place]
        if token.type in _NAME_TOKENS and text not in _KEYWORDS:
            receiver = chain if before in (".", "::") else ()
            after = texts[place + 1]
            if after == "(" and before not in ("fn", "struct"):
                reader.add_call(node, token, receiver or (LOCAL if reader.local(text) else ()))
            elif after == "!" and texts[place + 2] in ("(", "[", "{"):
                reader.add_call(node, token, receiver, "macro")
            chain = _extended(receiver, text) if receiver else _root(text, is_path=after in ("::", "("))
        elif token.type in ("token_tree", "token_repetition"):
            if not (text == "{" and _may_hold_code(reader, before) and _read_as_code(reader, token)):
                reader.walk(token if before != "#" else None)
            chain = _extended(chain, CALL) if text == "(" else UNKNOWN
        elif text == "?":
            chain = _extended(chain, *UNWRAP)
        elif text not in (".", "::"):
            chain = ("crate",) if text == "$crate" else UNKNOWN


def _root(name: str, *, is_path: bool) -> Chain:
    """The macro's own syntax may have bound any variable anew, so only `self` and paths are trusted."""
    if name == "Self" or (name == "self" and not is_path):
        return (SELF,)
    return (name,) if is_path else UNKNOWN


def _extended(chain: Chain, *steps: str) -> Chain:
    return UNKNOWN if chain == UNKNOWN or len(chain) + len(steps) > MAX_CHAIN else chain + steps


def _may_hold_code(reader: Reader, before: str) -> bool:
    """Whether braces are a branch of something like `cfg_if!`, after `#[cfg(…)]` or `else`."""
    is_template = reader.scope.item is not None and reader.scope.item.kind == "macro"
    return not is_template and before in ("[", "else")
