"""One walk over a syntax tree, steered by a language's rules, that collects the file's facts."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from tree_sitter import Node

from . import comments, mentions
from .facts import (
    CALLABLE_KINDS,
    LOCAL,
    TYPE_KINDS,
    UNKNOWN,
    Call,
    Chain,
    Facts,
    Import,
    Item,
    Unreadable,
    instance_of,
)
from .nodes import first_part
from .parsing import first_error_line, parse
from .text import MAX_VALUE, clip, digest, one_line

MAX_NESTING = 150  # of functions, types and blocks; plain expressions may nest without limit
MAX_CHAIN = 32

Handler = Callable[["Reader", Node], None]
ChainRule = Callable[["Reader", Node], Chain]
_Rule = TypeVar("_Rule")


def _registrar(table: dict[str, _Rule], node_types: Iterable[str]) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        table.update(dict.fromkeys(node_types, rule))
        return rule

    return register


class Rules:
    """What a language does at each type of node. Nodes with no rule are walked through."""

    def __init__(self, *, leaves: Iterable[str]) -> None:
        self.leaves = frozenset(leaves)  # never looked into, which saves a good part of the walk
        self.signs: tuple[bytes, ...] = ()
        self.own_signs: dict[str, int] = {}
        self.observers: dict[str, Handler] = {}
        self.handlers: dict[str, Handler] = {}
        self.chains: dict[str, ChainRule] = {}
        self.fixed_chains: dict[str, Chain] = {}  # for literals and keywords, whose node type says all

    def observe(self, *node_types: str) -> Callable[[Handler], Handler]:
        """The rule sees the node, and the walk then goes on into its children."""
        return _registrar(self.observers, node_types)

    def handle(self, *node_types: str) -> Callable[[Handler], Handler]:
        """The rule takes the node over, and walks those children that it wants."""
        return _registrar(self.handlers, node_types)

    def chain(self, *node_types: str) -> Callable[[ChainRule], ChainRule]:
        """The rule says where such an expression's value comes from."""
        return _registrar(self.chains, node_types)

    def look_for(self, *signs: bytes, besides: dict[str, int]) -> None:
        """Say that no fact in an expression comes without one of these signs, as no call does without `(`.

        `besides` has the types of expression, each with the number of signs that it has of its own. The walk
        enters one only if its text has more, which spares it most nodes.
        """
        self.signs, self.own_signs = signs, besides

    def literals(self, types: dict[str, str]) -> None:
        """Say, by node type, what type of value each kind of literal is."""
        self.fixed_chains |= {node_type: instance_of(written) for node_type, written in types.items()}


class Scope:
    """A function, type or block being read, and the local variables bound in it so far."""

    __slots__ = ("access", "item", "locals", "namespace", "outer")

    def __init__(self, outer: Scope | None, item: Item | None, namespace: str) -> None:
        self.outer = outer
        self.item = item  # the innermost item, which a block shares with the scope around it
        self.namespace = namespace
        self.locals: dict[str, Chain] = {}
        self.access = ""  # set by a label that holds for what follows, such as `private:`


class _Inside:
    """Swaps a scope in for the length of a `with`. A generator would cost several times as much."""

    __slots__ = ("_outer", "_reader", "_scope")

    def __init__(self, reader: Reader, scope: Scope) -> None:
        self._reader, self._scope, self._outer = reader, scope, reader.scope

    def __enter__(self) -> None:
        self._reader.scope = self._scope

    def __exit__(self, *_error: object) -> None:
        self._reader.scope = self._outer


class Reader:
    def __init__(self, rules: Rules, language: str, source: bytes) -> None:
        self.rules = rules
        self.source = source
        self.facts = Facts(language)
        self.scope = Scope(None, None, "")
        self.assigned: dict[str, Item] = {}  # by qualified name: values that are declared by assignment
        # By the offset of a callback or of the `.b` in `a?.b`: the call or expression that it belongs to.
        # Asking such a node for its parent would descend from the root, once for each link of a chain.
        self.applied_to: dict[int, Node | None] = {}
        self.docstrings: list[Node] = []  # so far, in a language whose docs stand inside what they describe
        self.macro_depth = 0  # how many macros' arguments are being read as code
        self._lookout = mentions.Lookout(word) if (word := mentions.WATCHED.get()) else None
        self._own_signs: dict[str, int] = {}
        self._signs: list[int] = []  # the offsets of the rules' signs
        self._nesting = 0
        self._chain_depth = 0

    def read_tree(self, root: Node) -> Facts:
        self.facts.root, self.facts.error_line = root, first_error_line(root)
        if not (self._lookout or root.has_error):  # a word can stand anywhere, and an error can hold anything
            self._own_signs, self._signs = self.rules.own_signs, _offsets_of(self.rules.signs, self.source)
        self.walk(root)
        if self._lookout:
            self.facts.mentions = list(self._lookout.mentions(root, self.source))
        return self.facts

    # Walking

    def walk(self, *nodes: Node | None) -> None:
        """Apply the rules to these nodes and all below them, in source order."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise Unreadable(f"nested more than {MAX_NESTING} levels deep")
        leaves, handlers, observers = self.rules.leaves, self.rules.handlers, self.rules.observers
        own_signs, signs, lookout = self._own_signs, self._signs, self._lookout
        pending = [*nodes[::-1]]
        while pending:
            node = pending.pop()
            if node is None:
                continue
            node_type = node.type
            if lookout and node_type in self.rules.chains and not self.macro_depth:
                lookout.note(node, self.source, self.chain)
            if node_type in leaves:
                continue
            if node_type in handlers:
                handlers[node_type](self, node)
                continue
            if node_type in observers:
                observers[node_type](self, node)
            if node_type in own_signs:
                next_sign = signs[bisect_left(signs, node.start_byte) + own_signs[node_type]]
                if next_sign >= node.end_byte:
                    continue
            pending += node.named_children[::-1]
        self._nesting -= 1

    def inside(self, item: Item | None = None) -> _Inside:
        """Open the scope of an item, or with no item that of a block or closure."""
        outer = self.scope
        namespace = outer.namespace
        if item and item.kind == "namespace":
            namespace = f"{namespace}.{item.name}" if namespace else item.name
        return _Inside(self, Scope(outer, item or outer.item, namespace))

    def parent_of(self, item: Item) -> Item | None:
        return None if item.parent is None else self.facts.items[item.parent]

    def enclosing_type(self) -> Item | None:
        item = self.scope.item
        while item and item.kind not in TYPE_KINDS:
            item = self.parent_of(item)
        return item

    @property
    def in_function(self) -> bool:
        return self.scope.item is not None and self.scope.item.kind in CALLABLE_KINDS

    # Text

    def text(self, node: Node | None) -> str:
        """The node's text as it stands. `Node.text` would go through the parser's read callback."""
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def flat(self, node: Node | None) -> str:
        return self.between(node.start_byte, node.end_byte) if node else ""

    def field(self, node: Node, name: str) -> str:
        child = node.child_by_field_name(name)
        return self.between(child.start_byte, child.end_byte) if child else ""

    def between(self, start: int, end: int) -> str:
        return one_line(self.source[start:end].decode("utf-8", "replace"))

    def header(self, node: Node, body: Node | None, start: int | None = None) -> str:
        """A declaration up to its body, on one line and without the comments inside it."""
        start = node.start_byte if start is None else start
        end = body.start_byte if body else node.end_byte
        pieces = []
        for comment in comments.within(node, self.source, start, end):
            pieces.append(self.source[start : comment.start_byte])
            start = comment.end_byte
        text = b"  ".join([*pieces, self.source[start:end]])
        return one_line(text.decode("utf-8", "replace")).rstrip(";:, ")

    def with_value(self, declaration: str, value: Node | None) -> str:
        """`declaration = value`, with a long value cut short."""
        if value is None:
            return declaration
        text = self.between(value.start_byte, min(value.end_byte, value.start_byte + 8 * MAX_VALUE))
        return f"{declaration} = {clip(text, MAX_VALUE)}"

    def comment_above(self, node: Node, skipping: Collection[str] = ()) -> str:
        """The comment that documents a node, looking past siblings of the types in `skipping`."""
        return comments.above(node, self.source, skipping)

    def comment_beside(self, node: Node) -> str:
        """The comment that ends the node's last line, as fields and variants often have."""
        return comments.beside(node, self.source)

    # Facts

    def define(
        self, name: Node, kind: str, extent: Node, *, called: str = "", owner: str | None = None
    ) -> Item:
        """Record an item for the caller to fill in. `called` overrides the text of the `name` node."""
        item = self.declare(name, kind, extent, called, owner)
        text = self.source[extent.start_byte : extent.end_byte]
        item.digest = digest(text.replace(self.source[name.start_byte : name.end_byte], b"", name != extent))
        return item

    def declare(
        self, name: Node, kind: str, extent: Node, called: str = "", owner: str | None = None
    ) -> Item:
        """As `define`, for a rule that works out the digest itself."""
        parent, items = self.scope.item, self.facts.items
        if owner is None:
            owner = parent.qualified if parent and parent.kind != "namespace" else ""
        last_line = extent.end_point[0] + (
            not self.source.endswith(b"\n", extent.start_byte, extent.end_byte)
        )
        item = Item(
            len(items),
            parent.number if parent else None,
            called or self.text(name),
            kind,
            owner,
            self.scope.namespace,
            name.start_point[0] + 1,
            extent.start_point[0] + 1,
            last_line,
        )
        items.append(item)
        return item

    def add_import(
        self, node: Node, module: str, name: str, alias: str, *, exported: bool = False, is_eager: bool = True
    ) -> None:
        parent = self.scope.item.number if self.scope.item else None
        line, is_eager = node.start_point[0] + 1, is_eager and not self.in_function
        self.facts.imports.append(Import(module, name, alias, line, parent, exported, is_eager))

    def add_call(
        self, node: Node, name: Node, receiver: Chain = (), form: str = "call", *, called: str = ""
    ) -> Call:
        """Record a call. `called` overrides the text of the `name` node."""
        caller = self.scope.item.number if self.scope.item else None
        call = Call(called or self.text(name), name.start_point[0] + 1, caller, receiver, form, (), node)
        if receiver == LOCAL:
            call.held = self.local(self.text(name))
        self.facts.calls.append(call)
        return call

    def add_bare_call(self, node: Node, name: Node, form: str = "call") -> Call:
        """Record a call of a plain name, in a language where a variable can hide a function."""
        called = self.text(name)
        return self.add_call(node, name, LOCAL if self.local(called) else (), form, called=called)

    # Values

    def bind(self, name: str, chain: Chain) -> None:
        """Declare a local variable. An empty chain says that the name means an item or import again."""
        self.scope.locals[name] = chain

    def local(self, name: str) -> Chain:
        """What a local variable holds; empty when the name is not one."""
        scope: Scope | None = self.scope
        while scope:
            if name in scope.locals:
                return scope.locals[name]
            scope = scope.outer
        return ()

    def chain(self, node: Node | None) -> Chain:
        if node is None or self._chain_depth > MAX_CHAIN:
            return UNKNOWN
        node_type = node.type
        rule = self.rules.chains.get(node_type)
        if rule is None:
            return self.rules.fixed_chains.get(node_type, UNKNOWN)
        self._chain_depth += 1
        chain = rule(self, node)
        self._chain_depth -= 1
        return chain if len(chain) <= MAX_CHAIN and chain[:1] != UNKNOWN and all(chain) else UNKNOWN

    def known_chain(self, first: Node | None, fallback: Node | None) -> Chain:
        """The chain of `first`, or where that is unknown the chain of `fallback`."""
        chain = self.chain(first)
        return chain if chain != UNKNOWN else self.chain(fallback)


def _offsets_of(signs: Iterable[bytes], source: bytes) -> list[int]:
    """In order, and followed by the end of the source."""
    offsets = [match.start() for sign in signs for match in re.finditer(re.escape(sign), source)]
    return sorted([*offsets, len(source)])


def read_with(rules: Rules, language: str, source: bytes) -> Facts:
    """For a language whose grammar bears its name and takes the source as it stands."""
    return Reader(rules, language, source).read_tree(parse(language, source))


def scoped(reader: Reader, node: Node) -> None:
    """The rule for a block or statement whose variables end with it."""
    with reader.inside():
        reader.walk(*node.named_children)


def name_chain(reader: Reader, node: Node) -> Chain:
    """The chain rule for an identifier."""
    name = reader.text(node)
    return reader.local(name) or (name,)


def typed_chain(reader: Reader, node: Node) -> Chain:
    """The chain rule for an expression that writes its own type, such as a cast."""
    return instance_of(reader.field(node, "type"))


def assigned_chain(reader: Reader, node: Node) -> Chain:
    """The chain rule for an assignment that is used as a value."""
    return reader.chain(node.child_by_field_name("right"))


def inner_chain(reader: Reader, node: Node) -> Chain:
    """The chain rule for a wrapper, such as parentheses or `await`, that leaves the value as it is."""
    return reader.chain(first_part(node))
