"""Inside Rust's functions: what patterns bind, where values come from, and calls."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..facts import CALL, ELEMENT, SELF, UNKNOWN, Chain, instance_of
from ..nodes import child_of_type
from ..reader import Reader, inner_chain, name_chain, scoped, typed_chain
from .syntax import LITERAL_TYPES, parts, rules

UNWRAP = ("unwrap", CALL)

_PAYLOAD_STEPS = {("Some",): UNWRAP, ("Ok",): UNWRAP, ("Err",): ("unwrap_err", CALL)}
_SAME_VALUE_PATTERNS = ("mut_pattern", "ref_pattern", "reference_pattern", "captured_pattern", "or_pattern")
_NUMBER_SUFFIX = re.compile(r"(?:[iu](?:8|16|32|64|128|size)|f32|f64)$")
_PREFIXED_LITERAL_TYPES = {"b'": "u8", 'b"': "&[u8]", "br": "&[u8]", 'c"': "&CStr", "cr": "&CStr"}
_MACRO_TYPES = {"format": "String", "vec": "Vec<_>"}

# Patterns


def bind_parameters(reader: Reader, function: Node) -> None:
    for parameter in parts(function.child_by_field_name("parameters")):
        pattern = parameter.child_by_field_name("pattern") if parameter.type == "parameter" else parameter
        if pattern and pattern.type in ("self", "self_parameter"):
            reader.bind("self", (SELF,))
        elif parameter.type == "parameter":
            _bind(reader, pattern, instance_of(reader.field(parameter, "type")))
        else:
            _bind(reader, pattern, UNKNOWN)


def _bind(reader: Reader, pattern: Node | None, chain: Chain) -> None:
    pending = [(pattern, chain)] if pattern else []
    while pending:
        pattern, chain = pending.pop()
        if pattern.type not in ("identifier", "shorthand_field_identifier"):
            pending += _subpatterns(reader, pattern, chain)
        elif not (name := reader.text(pattern))[:1].isupper():  # `None` and `MAX` match, and bind nothing
            reader.bind(name, chain)


def _subpatterns(reader: Reader, pattern: Node, chain: Chain) -> Iterator[tuple[Node, Chain]]:
    """The patterns directly inside one that matches `chain`, each with the part that it matches."""
    inner = parts(pattern)
    if pattern.type in _SAME_VALUE_PATTERNS:
        yield from ((each, chain) for each in inner)
    elif pattern.type == "slice_pattern":
        yield from ((each, chain if each.type == "captured_pattern" else (*chain, ELEMENT)) for each in inner)
    elif pattern.type == "struct_pattern":
        holder = path_chain(reader, inner[0])
        for field in inner[1:]:
            if name := field.child_by_field_name("name"):
                yield field.child_by_field_name("pattern") or name, (*holder, reader.text(name))
    elif pattern.type in ("tuple_pattern", "tuple_struct_pattern"):
        holder = chain if pattern.type == "tuple_pattern" else path_chain(reader, inner[0])
        for place, each in _positions(pattern):
            if pattern.type == "tuple_struct_pattern" and holder in _PAYLOAD_STEPS:
                yield each, chain + _PAYLOAD_STEPS[holder]
            else:
                yield each, UNKNOWN if place is None else (*holder, str(place))


def _positions(pattern: Node) -> Iterator[tuple[int | None, Node]]:
    """The parts of a tuple pattern with their positions, which `..` leaves unknown from there on."""
    place: int | None = 0
    type_name = pattern.child_by_field_name("type")
    for child in pattern.children:
        if child.type == "remaining_field_pattern":
            place = None
        elif child.type == "," and place is not None:  # counted, since `_` is not a named node
            place += 1
        elif child.is_named and child != type_name:
            yield place, child


def _bind_let(reader: Reader, node: Node) -> None:
    pattern, value = node.child_by_field_name("pattern"), node.child_by_field_name("value")
    if declared := reader.field(node, "type"):
        _bind(reader, pattern, instance_of(declared))
    elif pattern and value and (pattern.type, value.type) == ("tuple_pattern", "tuple_expression"):
        chains: dict[int | None, Chain] = dict(enumerate(map(reader.chain, parts(value))))
        for place, each in _positions(pattern):
            _bind(reader, each, chains.get(place, UNKNOWN))
    else:
        _bind(reader, pattern, reader.chain(value))


def _bind_arm(reader: Reader, arm: Node, matched: Chain) -> Node | None:
    """Bind the pattern of a `match` arm, and return its guard."""
    pattern = arm.child_by_field_name("pattern")
    if pattern is None or not pattern.child_count:
        return None
    _bind(reader, pattern.children[0], matched)
    return pattern.child_by_field_name("condition")


# Scopes


@rules.handle("let_declaration", "let_condition")
def _let(reader: Reader, node: Node) -> None:
    reader.walk(node.child_by_field_name("value"), node.child_by_field_name("alternative"))
    _bind_let(reader, node)


rules.handle("block", "while_expression")(scoped)


@rules.handle("if_expression")
def _if(reader: Reader, node: Node) -> None:
    branch: Node | None = node
    while branch and branch.type == "if_expression":  # a long `else if` ladder is not deep nesting
        with reader.inside():
            reader.walk(branch.child_by_field_name("condition"), branch.child_by_field_name("consequence"))
        branch = next(iter(parts(branch.child_by_field_name("alternative"))), None)
    reader.walk(branch)


@rules.handle("for_expression")
def _for(reader: Reader, node: Node) -> None:
    sequence = node.child_by_field_name("value")
    reader.walk(sequence)
    with reader.inside():
        _bind(reader, node.child_by_field_name("pattern"), (*reader.chain(sequence), ELEMENT))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("match_expression")
def _match(reader: Reader, node: Node) -> None:
    value = node.child_by_field_name("value")
    reader.walk(value)
    matched = reader.chain(value)
    for arm in parts(node.child_by_field_name("body")):
        with reader.inside():
            guard = _bind_arm(reader, arm, matched)
            reader.walk(guard, arm.child_by_field_name("value") or arm)


@rules.handle("closure_expression")
def _closure(reader: Reader, node: Node) -> None:
    with reader.inside():
        bind_parameters(reader, node)
        reader.walk(node.child_by_field_name("body"))


# Calls


@rules.observe("call_expression")
def _call(reader: Reader, node: Node) -> None:
    add_call(reader, node, node.child_by_field_name("function"), "call")


@rules.observe("struct_expression")
def _construction(reader: Reader, node: Node) -> None:
    add_call(reader, node, node.child_by_field_name("name"), "new")


def add_call(reader: Reader, node: Node, callee: Node | None, form: str) -> None:
    if callee and callee.type in ("generic_function", "generic_type_with_turbofish"):
        callee = callee.children[0]
    if callee is None:
        return
    name = callee.children[-1] if callee.child_count else callee
    if name.is_missing:
        return
    if callee.type == "field_expression":
        reader.add_call(node, name, reader.chain(callee.children[0]), form)
    elif callee.type in ("scoped_identifier", "scoped_type_identifier"):
        reader.add_call(node, name, path_chain(reader, callee.child_by_field_name("path")), form)
    elif callee.type == "identifier" and form == "call":  # a variable hides neither a macro nor a type
        reader.add_bare_call(node, name)
    elif callee.type in ("identifier", "type_identifier"):
        reader.add_call(node, name, (), form)


# Chains


def path_chain(reader: Reader, node: Node | None) -> Chain:
    """The chain of a module or type. No variable hides one, and `self` here is the module."""
    if node is None:
        return ()
    if node.child_count or node.is_missing:
        return reader.chain(node)
    name = reader.text(node)
    return (SELF,) if name == "Self" else (name,)


rules.chain("parenthesized_expression", "unary_expression", "await_expression", "unsafe_block")(inner_chain)
rules.chain("type_cast_expression")(typed_chain)
rules.chain("bracketed_type", "expression_statement")(inner_chain)


@rules.chain("identifier", "self")
def _name_chain(reader: Reader, node: Node) -> Chain:
    name = reader.text(node)
    if name in ("", "None"):  # `None` says nothing of the type that it stands in for
        return UNKNOWN
    return (SELF,) if name in ("self", "Self") else name_chain(reader, node)


@rules.chain("scoped_identifier", "scoped_type_identifier")
def _scoped_chain(reader: Reader, node: Node) -> Chain:
    return (*path_chain(reader, node.child_by_field_name("path")), reader.field(node, "name"))


@rules.chain("type_identifier", "primitive_type")
def _type_chain(reader: Reader, node: Node) -> Chain:
    return UNKNOWN if node.is_missing else path_chain(reader, node)


@rules.chain("generic_type", "generic_type_with_turbofish", "qualified_type", "generic_function")
def _generic_chain(reader: Reader, node: Node) -> Chain:
    """`A::<T>` and `<A as Trait>` both lead to `A`."""
    return reader.chain(node.children[0])


@rules.chain(*LITERAL_TYPES)
def _literal_chain(reader: Reader, node: Node) -> Chain:
    text = reader.text(node)
    is_decimal = text[:1].isdigit() and not text.startswith("0x")
    if is_decimal and (suffix := _NUMBER_SUFFIX.search(text)):
        return instance_of(suffix[0])
    return instance_of(_PREFIXED_LITERAL_TYPES.get(text[:2], LITERAL_TYPES[node.type]))


@rules.chain("array_expression")
def _array_chain(_reader: Reader, _node: Node) -> Chain:
    return instance_of("[_]")


@rules.chain("macro_invocation")
def _macro_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(_MACRO_TYPES.get(reader.field(node, "macro"), ""))


@rules.chain("struct_expression")
def _struct_chain(reader: Reader, node: Node) -> Chain:
    written = reader.field(node, "name").replace("::<", "<")
    return (SELF,) if written == "Self" else instance_of(written)


@rules.chain("reference_expression")
def _reference_chain(reader: Reader, node: Node) -> Chain:
    return reader.chain(node.child_by_field_name("value"))


@rules.chain("field_expression")
def _field_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("value")), reader.field(node, "field"))


@rules.chain("call_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("function")), CALL)


@rules.chain("try_expression")
def _try_chain(reader: Reader, node: Node) -> Chain:
    return inner_chain(reader, node) + UNWRAP


@rules.chain("index_expression")
def _index_chain(reader: Reader, node: Node) -> Chain:
    sequence = inner_chain(reader, node)
    return sequence if parts(node)[-1].type == "range_expression" else (*sequence, ELEMENT)


@rules.chain("block")
def _block_chain(reader: Reader, node: Node) -> Chain:
    statements = parts(node)
    if not statements or child_of_type(statements[-1], ";"):
        return UNKNOWN
    with reader.inside():
        for statement in statements:
            if statement.type == "let_declaration":
                _bind_let(reader, statement)
        return reader.chain(statements[-1])


@rules.chain("if_expression")
def _if_chain(reader: Reader, node: Node) -> Chain:
    """Every branch has the same type, so any one that is known will do."""
    condition = node.child_by_field_name("condition")
    with reader.inside():
        for test in [condition, *parts(condition)] if condition else ():
            if test.type == "let_condition":
                _bind_let(reader, test)
        chain = reader.chain(node.child_by_field_name("consequence"))
    otherwise = node.child_by_field_name("alternative")
    return inner_chain(reader, otherwise) if chain == UNKNOWN and otherwise else chain


@rules.chain("match_expression")
def _match_chain(reader: Reader, node: Node) -> Chain:
    matched = reader.chain(node.child_by_field_name("value"))
    for arm in parts(node.child_by_field_name("body")):
        with reader.inside():
            _bind_arm(reader, arm, matched)
            chain = reader.chain(arm.child_by_field_name("value"))
        if chain != UNKNOWN:
            return chain
    return UNKNOWN
