"""Variables, calls, and where values come from. Variables are bound with their `$`."""

from tree_sitter import Node

from ..class_based import LAMBDA, NULL, add_path_call, agreed, conditional_chain, declared_name, docblock
from ..comments import clean
from ..facts import CALL, ELEMENT, LOCAL, SELF, SUPER, UNKNOWN, Chain, instance_of
from ..nodes import child_of_type, parts
from ..reader import Reader, assigned_chain, inner_chain, typed_chain
from .declarations import define_constant
from .docblocks import documented_types, typed
from .rules import NAMES, bind_parameters, name_path, rules, variable_in

_STRING = instance_of("string")
_FIXED_CHAINS = {
    **dict.fromkeys(["string", "encapsed_string", "heredoc", "nowdoc"], _STRING),
    **dict.fromkeys(["anonymous_function", "arrow_function"], LAMBDA),
    "array_creation_expression": instance_of("array"),
    "integer": instance_of("int"),
    "float": instance_of("float"),
    "boolean": instance_of("bool"),
    "null": NULL,
}
_RELATIVE_SCOPES = {"self": (SELF,), "static": (SELF,), "parent": (SUPER,)}
_METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")
_STATIC_PROPERTY = "scoped_property_access_expression"
_CONSTRUCTS = ("isset", "empty", "die", "exit", "eval")  # keywords that the grammar takes for functions
_PATTERNS = ("list_literal", "array_creation_expression", "array_element_initializer", "by_ref")


# Variables


@rules.handle("compound_statement", "colon_block", "case_statement", "default_statement")
def _block(reader: Reader, node: Node) -> None:
    """Variables outlive a block, but it may not have run, so afterwards they hold either value."""
    with reader.inside():
        _narrow(reader, node)
        with reader.inside():
            reader.walk(*node.named_children)
            assigned = reader.scope.locals
    for name, chain in assigned.items():
        reader.bind(name, _either(reader.local(name), chain))


def _either(before: Chain, after: Chain) -> Chain:
    """A `?Door` that is given a `Door` is still what it was declared to be."""
    given = after[0].removeprefix(":")
    is_filled_in = len(after) == 1 and before in (instance_of(f"?{given}"), instance_of(f"{given}|null"))
    return before if is_filled_in else agreed(before, after)


def _narrow(reader: Reader, block: Node) -> None:
    """Under `if ($error instanceof Timeout && …)` the variable has that type."""
    statement = block.parent
    if statement is None or statement.type not in ("if_statement", "else_if_clause"):
        return
    tests = parts(statement.child_by_field_name("condition"))
    while tests:
        test = tests.pop()
        operator = reader.field(test, "operator")
        if operator == "&&":
            tests += parts(test)
        elif operator == "instanceof" and test.children[-1].type in NAMES:
            reader.bind(reader.field(test, "left"), typed(reader.field(test, "right")))


@rules.handle("assignment_expression", "reference_assignment_expression")
def _assignment(reader: Reader, node: Node) -> None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    reader.walk(target, value)
    if target and target.type in (*_PROPERTIES, _STATIC_PROPERTY):
        _assign_property(reader, target, value)
    else:
        _bind(reader, target, reader.chain(value), node.parent)


def _assign_property(reader: Reader, target: Node, value: Node | None) -> None:
    holder, (*receiver, name) = reader.enclosing_type(), reader.chain(target)
    if holder and receiver == [SELF] and (item := reader.assigned.get(f"{holder.qualified}.{name}")):
        item.value = agreed(item.value, reader.chain(value))


def _bind(reader: Reader, target: Node | None, chain: Chain, statement: Node | None = None) -> None:
    """Bind a variable, or each one in a pattern. A `@var` above the statement has the last word."""
    if target and target.type == "variable_name":
        name = reader.text(target)
        documented = documented_types(docblock(reader, statement), "@var") if statement else {}
        written_type = documented.get(name) or documented.get("")
        reader.bind(name, typed(written_type) if written_type else chain)
        return
    pending = [target] if target else []
    while pending:
        node = pending.pop()
        if node.type in _PATTERNS:
            pending += node.named_children
        elif node.type == "variable_name":
            reader.bind(reader.text(node), UNKNOWN)


@rules.handle("comment")
def _comment(reader: Reader, node: Node) -> None:
    text = reader.text(node)
    if "@var" in text:
        for name, written_type in documented_types(clean(text), "@var").items():
            reader.bind(name, typed(written_type))


@rules.handle("foreach_statement")
def _loop(reader: Reader, node: Node) -> None:
    if len(pieces := parts(node)) < 2:
        return
    sequence, target, *body = pieces
    reader.walk(sequence)
    element = (*reader.chain(sequence), ELEMENT)
    if target.type == "pair":
        _bind(reader, target.children[0], UNKNOWN)
        target = target.children[-1]
    _bind(reader, variable_in(target), element, node)
    reader.walk(*body)


@rules.handle("catch_clause")
def _catch(reader: Reader, node: Node) -> None:
    _bind(reader, node.child_by_field_name("name"), instance_of(reader.field(node, "type")))
    reader.walk(node.child_by_field_name("body"))


@rules.handle("anonymous_function", "arrow_function")
def _closure(reader: Reader, node: Node) -> None:
    function = reader.scope.item
    returned = function.value if function else ()
    listed = parts(child_of_type(node, "anonymous_function_use_clause"))
    captured = [variable_in(each) for each in listed]
    by_reference = [reader.text(variable_in(each)) for each in listed if each.type == "by_ref"]
    with reader.inside():
        if node.type == "anonymous_function":  # unlike an arrow function, it sees only what it lists
            reader.scope.locals = {reader.text(variable): reader.chain(variable) for variable in captured}
            reader.scope.outer = None
        bind_parameters(reader, node)
        reader.walk(node.child_by_field_name("body"))
        assigned = {name: reader.local(name) for name in by_reference}
    for name, chain in assigned.items():
        reader.bind(name, chain)
    if function:
        function.value = returned  # what the closure returns is not what the function does


@rules.observe("return_statement")
def _return(reader: Reader, node: Node) -> None:
    function = reader.scope.item
    if function and not function.type and parts(node):
        function.value = agreed(function.value, inner_chain(reader, node))


# Calls


@rules.observe("function_call_expression")
def _function_call(reader: Reader, node: Node) -> None:
    callee = node.children[0]
    written = reader.text(callee) if callee.type in (*NAMES, "variable_name") else ""
    if written == "$this":
        reader.add_call(node, callee, (SELF,), called="__invoke")
    elif written.startswith("$"):
        reader.add_call(node, callee, LOCAL, called=written.removeprefix("$"))
    elif written and written not in _CONSTRUCTS:
        add_path_call(reader, node, callee, name_path(reader, callee), form="call")
        if written.removeprefix("\\") == "define":
            define_constant(reader, node)


@rules.observe(*_METHOD_CALLS)
def _method_call(reader: Reader, node: Node) -> None:
    name = declared_name(node)
    if name and _is_literal_name(reader, name):
        reader.add_call(node, name, reader.chain(node.children[0]))


def _is_literal_name(reader: Reader, name: Node) -> bool:
    """Not `->$name` or `->{NAME}`, which are worked out at run time."""
    return name.type == "name" and reader.source[name.start_byte - 1] != ord("{")


@rules.observe("object_creation_expression")
def _creation(reader: Reader, node: Node) -> None:
    created = child_of_type(node, *NAMES)
    if created is None:
        return
    path, holder = name_path(reader, created), reader.enclosing_type()
    if path[0] not in _RELATIVE_SCOPES:
        add_path_call(reader, node, created, path)
    elif holder and holder.kind == "class" and path != ("parent",):
        add_path_call(reader, node, created, (holder.name,))


# Chains

rules.chain(*NAMES)(name_path)
rules.chain("parenthesized_expression", "clone_expression", "error_suppression_expression")(inner_chain)
rules.chain("assignment_expression")(assigned_chain)
rules.chain("cast_expression")(typed_chain)
rules.chain("conditional_expression")(conditional_chain)


rules.fixed_chains |= _FIXED_CHAINS


@rules.chain("variable_name")
def _variable_chain(reader: Reader, node: Node) -> Chain:
    name = reader.text(node)
    return (SELF,) if name == "$this" else reader.local(name) or UNKNOWN


@rules.chain("relative_scope")
def _scope_chain(reader: Reader, node: Node) -> Chain:
    return _RELATIVE_SCOPES.get(reader.text(node).lower(), UNKNOWN)


@rules.chain("object_creation_expression")
def _creation_chain(reader: Reader, node: Node) -> Chain:
    return typed(reader.flat(child_of_type(node, *NAMES)))


@rules.chain(*_PROPERTIES, "class_constant_access_expression")
def _member_chain(reader: Reader, node: Node) -> Chain:
    name = node.child_by_field_name("name") or node.children[-1]
    is_class_name = reader.text(name) == "class" and node.type not in _PROPERTIES
    if is_class_name or not _is_literal_name(reader, name):
        return UNKNOWN
    return (*reader.chain(node.children[0]), reader.text(name))


@rules.chain(_STATIC_PROPERTY)
def _static_property_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.children[0]), reader.field(node, "name").removeprefix("$"))


@rules.chain(*_METHOD_CALLS, "function_call_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    if child_of_type(node.children[-1], "variadic_placeholder"):
        return LAMBDA  # `strlen(...)` is the function, not its result
    if node.type in _METHOD_CALLS:
        return (*_member_chain(reader, node), CALL)
    callee = node.children[0]
    return (*name_path(reader, callee), CALL) if callee.type in NAMES else UNKNOWN


@rules.chain("subscript_expression")
def _element_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.children[0]), ELEMENT)


@rules.chain("binary_expression")
def _binary_chain(reader: Reader, node: Node) -> Chain:
    operator = reader.field(node, "operator")
    if operator == "??":
        return reader.known_chain(node.child_by_field_name("left"), node.child_by_field_name("right"))
    return _STRING if operator == "." else UNKNOWN
