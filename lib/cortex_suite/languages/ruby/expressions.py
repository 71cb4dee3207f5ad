"""Ruby's calls, the variables that blocks and patterns bind, and where values come from."""

from tree_sitter import Node

from ..facts import CALL, ELEMENT, SELF, SUPER, UNKNOWN, Chain, instance_of
from ..nodes import parts
from ..reader import Reader
from .definitions import assign, type_made_by
from .directives import ACCESS_LABELS, DIRECTIVES, define_method
from .syntax import bind_parameters, rules

_TOP_LEVEL = "::"  # the first step of a constant written as `::Name`
_IMPLICIT_PARAMETERS = frozenset(["it", *(f"_{number}" for number in range(1, 10))])
_ITERATORS = frozenset(
    {"each", "reverse_each", "map", "flat_map", "filter_map", "collect", "select", "filter", "reject"}
    | {"find", "detect", "any?", "all?", "none?", "sum", "sort_by", "min_by", "max_by", "group_by"}
)
_ITERATORS_WITH_EXTRA = ("each_with_index", "each_with_object")
_SAME_TYPE_METHODS = ("freeze", "dup", "clone", "tap")
_LITERAL_TYPES = {
    **dict.fromkeys(["string", "chained_string", "heredoc_beginning"], "String"),
    **dict.fromkeys(["simple_symbol", "delimited_symbol"], "Symbol"),
    **dict.fromkeys(["array", "string_array", "symbol_array"], "Array"),
    "hash": "Hash",
    "integer": "Integer",
    "float": "Float",
    "regex": "Regexp",
    "range": "Range",
    "lambda": "Proc",
}

# Calls


@rules.handle("identifier")
def _bare_name(reader: Reader, node: Node) -> None:
    name = reader.text(node)
    if _variable(reader, name):
        return
    if name in ACCESS_LABELS and not reader.in_function:
        reader.scope.access = name
    elif name:
        reader.add_call(node, node)


def _variable(reader: Reader, name: str) -> Chain:
    return reader.local(name) or (UNKNOWN if name in _IMPLICIT_PARAMETERS else ())


@rules.handle("super")
def _super(reader: Reader, node: Node) -> None:
    if reader.scope.item and reader.in_function:
        reader.add_call(node, node, (SUPER,), called=reader.scope.item.name)


@rules.handle("call")
def _calls(reader: Reader, node: Node) -> None:
    links = [node]  # in a loop, since a long `a.b.c` is not deep nesting
    while (receiver := links[-1].child_by_field_name("receiver")) and receiver.type == "call":
        links.append(receiver)
    reader.walk(receiver)
    for call in reversed(links):
        _call(reader, call)


def _call(reader: Reader, node: Node) -> None:
    method, written_receiver = node.child_by_field_name("method"), node.child_by_field_name("receiver")
    name, receiver = reader.text(method), reader.chain(written_receiver) if written_receiver else ()
    if method and method.type == "super" and not receiver:
        reader.walk(method)
    elif method and name:
        reader.add_call(node, method, receiver)
    reader.walk(node.child_by_field_name("arguments"))
    if written_receiver is None or written_receiver.type == "self":
        if name in DIRECTIVES:
            DIRECTIVES[name](reader, node, name)
        elif name in ("define_method", "define_singleton_method") and define_method(reader, node, name):
            return
    if block := node.child_by_field_name("block"):
        with reader.inside():
            _bind_block_parameters(reader, block, receiver, name)
            if type_made_by(reader, node):
                reader.scope.access = "local"  # the methods of a class with no name
            reader.walk(block.child_by_field_name("body"))


@rules.observe("pair")
def _shorthand_pair(reader: Reader, node: Node) -> None:
    """`{name:}` is short for `{name: name}`."""
    key = node.child_by_field_name("key")
    if key and node.child_by_field_name("value") is None:
        _bare_name(reader, key)


# Variables


def _bind_block_parameters(reader: Reader, block: Node, receiver: Chain, method: str) -> None:
    listed = block.child_by_field_name("parameters")
    bind_parameters(reader, listed)
    parameters = parts(listed)
    if not receiver or not parameters or parameters[0].type != "identifier":
        return
    if method == "tap":
        reader.bind(reader.text(parameters[0]), receiver)
    elif method in _ITERATORS_WITH_EXTRA or (method in _ITERATORS and len(parameters) == 1):
        reader.bind(reader.text(parameters[0]), (*receiver, ELEMENT))


@rules.handle("lambda")
def _lambda(reader: Reader, node: Node) -> None:
    with reader.inside():
        bind_parameters(reader, node.child_by_field_name("parameters"))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("for")
def _for(reader: Reader, node: Node) -> None:
    sequence = node.child_by_field_name("value")
    reader.walk(sequence)
    if target := node.child_by_field_name("pattern"):
        assign(reader, target, (*reader.chain(sequence), ELEMENT), node)
    reader.walk(node.child_by_field_name("body"))


@rules.handle("rescue")
def _rescue(reader: Reader, node: Node) -> None:
    caught = parts(node.child_by_field_name("exceptions"))
    reader.walk(*caught)
    is_one_class = len(caught) == 1 and caught[0].type in ("constant", "scope_resolution")
    for target in parts(node.child_by_field_name("variable")):
        assign(reader, target, instance_of(reader.flat(caught[0])) if is_one_class else UNKNOWN, node)
    reader.walk(node.child_by_field_name("body"))


@rules.observe("in_clause", "match_pattern", "test_pattern")
def _pattern(reader: Reader, node: Node) -> None:
    pattern = node.child_by_field_name("pattern")
    pending = [pattern] if pattern else []
    while pending:
        part = pending.pop()
        if part.type == "identifier":
            reader.bind(reader.text(part), UNKNOWN)
        elif part.type == "keyword_pattern" and part.child_by_field_name("value") is None:
            reader.bind(reader.field(part, "key"), UNKNOWN)
        elif not part.type.endswith("reference_pattern"):  # `^name` reads a variable
            pending += part.named_children


# Chains


rules.literals(_LITERAL_TYPES)
rules.fixed_chains["self"] = (SELF,)


@rules.chain("identifier")
def _name_chain(reader: Reader, node: Node) -> Chain:
    name = reader.text(node)
    return _variable(reader, name) or ((name, CALL) if name else UNKNOWN)


@rules.chain("super")
def _super_chain(reader: Reader, _node: Node) -> Chain:
    return (SUPER, reader.scope.item.name, CALL) if reader.scope.item and reader.in_function else UNKNOWN


@rules.chain("constant", "global_variable")
def _constant_chain(reader: Reader, node: Node) -> Chain:
    return (reader.text(node),)


@rules.chain("instance_variable", "class_variable")
def _field_chain(reader: Reader, node: Node) -> Chain:
    return (SELF, reader.text(node))


@rules.chain("scope_resolution")
def _scoped_chain(reader: Reader, node: Node) -> Chain:
    scope = node.child_by_field_name("scope")
    return (*(reader.chain(scope) if scope else (_TOP_LEVEL,)), reader.field(node, "name"))


@rules.chain("call")
def _call_chain(reader: Reader, node: Node) -> Chain:
    name, written_receiver = reader.field(node, "method") or "call", node.child_by_field_name("receiver")
    if written_receiver is None:
        return _super_chain(reader, node) if name == "super" else (name, CALL)
    receiver = reader.chain(written_receiver)
    if name in _SAME_TYPE_METHODS or (name == "class" and receiver == (SELF,)):
        return receiver
    return (*receiver, name, CALL)


@rules.chain("element_reference")
def _element_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("object")), ELEMENT)


@rules.chain("assignment", "operator_assignment")
def _assigned_chain(reader: Reader, node: Node) -> Chain:
    is_plain = reader.field(node, "operator") in ("", "||=")
    return reader.chain(node.child_by_field_name("right")) if is_plain else UNKNOWN


@rules.chain("parenthesized_statements", "body_statement", "block_body", "begin", "in")
def _last_statement_chain(reader: Reader, node: Node) -> Chain:
    statements = [each for each in parts(node) if each.type not in ("rescue", "ensure", "empty_statement")]
    return reader.chain(statements[-1] if statements else None)


@rules.chain("binary")
def _fallback_chain(reader: Reader, node: Node) -> Chain:
    """`given || Default.new` holds whichever side is known."""
    if reader.field(node, "operator") not in ("||", "or"):
        return UNKNOWN
    return reader.known_chain(node.child_by_field_name("left"), node.child_by_field_name("right"))
