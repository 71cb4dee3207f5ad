"""Parsing with tree-sitter, held to a deadline. A grammar is loaded on first use."""

import os
import time
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import cast

from tree_sitter import Language, Node, Parser

from .facts import Unreadable

# Processor time, so that a busy machine skips the same files as an idle one.
PARSE_SECONDS = 5.0
_PACK = "tree_sitter_language_pack"
_CHUNK_BYTES = 512  # `Node.text` reads through the same callback, and pays for a whole chunk each time


@cache
def _language(grammar: str) -> Language:
    try:
        return Language(_binding_alone(grammar))
    except ImportError:  # the pack knows where else it keeps one
        from tree_sitter_language_pack import SupportedLanguage, get_language

        return get_language(cast(SupportedLanguage, grammar))


def _binding_alone(grammar: str) -> object:
    """Without importing the pack, which costs a hook more than its parse does."""
    pack = PathFinder.find_spec(_PACK)
    folders = [os.path.join(each, "bindings") for each in (pack and pack.submodule_search_locations) or ()]
    spec = PathFinder.find_spec(f"{_PACK}.bindings.{grammar}", folders)
    if not (spec and spec.loader):
        raise ImportError(grammar)
    binding = module_from_spec(spec)
    spec.loader.exec_module(binding)
    return binding.language()


def parse(grammar: str, source: bytes) -> Node:
    """The root of the syntax tree. Broken source gives a tree with ERROR nodes, not an exception."""
    parser = Parser(_language(grammar))  # never shared, since threads can switch in its callbacks
    earliest, deadline = time.monotonic() + PARSE_SECONDS, time.thread_time() + PARSE_SECONDS

    def is_overdue(_offset: int, _failing: bool) -> bool:
        return time.monotonic() > earliest and time.thread_time() > deadline  # the first is far cheaper

    try:
        # tree-sitter honours the progress callback only when it reads through a callback too.
        tree = parser.parse(
            lambda offset, _point: source[offset : offset + _CHUNK_BYTES],
            progress_callback=is_overdue,
        )
    except ValueError:
        raise Unreadable(f"the parser stalled for {PARSE_SECONDS:g} s") from None
    return tree.root_node


def errors_in(root: Node) -> Iterator[Node]:
    """The outermost stretches that the parser could not place, and the tokens that it invented, in order."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        else:
            pending += [child for child in reversed(node.children) if child.has_error]


def first_error_line(root: Node) -> int | None:
    if not root.has_error:
        return None
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node.start_point[0] + 1
