"""Local variables, calls, and where values come from."""

import re

from tree_sitter import Node

from ..class_based import LAMBDA, NULL, add_path_call, conditional_chain, operator_chain, type_path
from ..facts import CALL, ELEMENT, LOCAL, SELF, SUPER, UNKNOWN, Chain, instance_of
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader, inner_chain, scoped
from .rules import arguments_in, bind_parameters, initialiser, parameters_in, rules, written_type

_BOOLEAN, _STRING = instance_of("bool"), instance_of("string")
_CLOSURES = ("lambda_expression", "anonymous_method_expression")
_FIXED_CHAINS = {
    **dict.fromkeys(["boolean_literal", "is_expression", "is_pattern_expression"], _BOOLEAN),
    **dict.fromkeys(["string_literal", "verbatim_string_literal", "raw_string_literal"], _STRING),
    **dict.fromkeys(_CLOSURES, LAMBDA),
    "interpolated_string_expression": _STRING,
    "character_literal": instance_of("char"),
    "typeof_expression": instance_of("Type"),
    "null_literal": NULL,
    "this": (SELF,),
    "base": (SUPER,),
}
_INTEGER_SUFFIXES = {"": "int", "u": "uint", "l": "long", "ul": "ulong", "lu": "ulong"}
_REAL_SUFFIXES = {"f": "float", "m": "decimal"}
_ARRAY_SIZE = re.compile(r"\[([^\[\]]*)\]")
_SIMPLE_NAMES = ("identifier", "generic_name")
_MEMBER_ACCESSES = ("member_access_expression", "member_binding_expression")


# Local variables

rules.handle("block", "for_statement", "while_statement", "using_statement", "fixed_statement")(scoped)
rules.handle("catch_clause", "switch_body", "switch_expression_arm")(scoped)


def _bind(reader: Reader, name: Node | None, chain: Chain) -> None:
    if name:
        reader.bind(_identifier(reader, name), chain)


def _identifier(reader: Reader, name: Node) -> str:
    """A name without its type arguments, or the `@` that lets a keyword be one."""
    return reader.text(name.children[0] if name.type == "generic_name" else name).removeprefix("@")


@rules.handle("variable_declaration")
def _variables(reader: Reader, node: Node) -> None:
    declared = written_type(reader, node)
    for declarator in children_of_type(node, "variable_declarator"):
        value = initialiser(declarator)
        reader.walk(value)
        chain = instance_of(declared) if declared else reader.chain(value)
        _bind(reader, declarator.child_by_field_name("name"), chain)


@rules.observe("declaration_expression", "declaration_pattern", "recursive_pattern", "catch_declaration")
def _typed_variable(reader: Reader, node: Node) -> None:
    _bind(reader, node.child_by_field_name("name"), instance_of(written_type(reader, node)))


@rules.observe("parenthesized_variable_designation", "list_pattern", "var_pattern")
@rules.observe("join_clause", "join_into_clause", "let_clause")
def _untyped_variables(reader: Reader, node: Node) -> None:
    for name in node.children_by_field_name("name"):
        _bind(reader, name, UNKNOWN)


@rules.handle("foreach_statement")
def _loop(reader: Reader, node: Node) -> None:
    target, sequence = node.child_by_field_name("left"), node.child_by_field_name("right")
    with reader.inside():
        reader.walk(sequence, target)
        _bind(reader, target, _element(reader, node, sequence))
        reader.walk(node.child_by_field_name("body"))


@rules.handle("query_expression")
def _query(reader: Reader, node: Node) -> None:
    with reader.inside():
        for clause in parts(node):
            reader.walk(clause)
            if clause.type == "from_clause":
                _bind(
                    reader, clause.child_by_field_name("name"), _element(reader, clause, clause.children[-1])
                )
            elif clause.type == "identifier":  # after `into`
                _bind(reader, clause, UNKNOWN)


def _element(reader: Reader, loop: Node, sequence: Node | None) -> Chain:
    declared = written_type(reader, loop)
    return instance_of(declared) if declared else (*reader.chain(sequence), ELEMENT)


@rules.handle(*_CLOSURES)
def _closure(reader: Reader, node: Node) -> None:
    parameters = node.child_by_field_name("parameters")
    with reader.inside():
        if parameters and parameters.type == "implicit_parameter":
            _bind(reader, parameters, UNKNOWN)
        else:
            bind_parameters(reader, parameters_in(reader, parameters))
        reader.walk(node.children[-1])


# Calls


@rules.observe("invocation_expression")
def _call(reader: Reader, node: Node) -> None:
    callee = node.child_by_field_name("function")
    if callee is None:
        return
    name = callee.child_by_field_name("name") if callee.type in _MEMBER_ACCESSES else callee
    if name is None or name.type not in _SIMPLE_NAMES:
        return
    called = _identifier(reader, name)
    if called in ("", "nameof"):
        return
    if callee.type in _MEMBER_ACCESSES:
        receiver = _receiver(reader, callee)
    else:
        receiver = LOCAL if reader.local(called) else ()
    call = reader.add_call(node, name, receiver, called=called)
    call.arguments = arguments_in(reader, node.child_by_field_name("arguments"))


def _receiver(reader: Reader, access: Node) -> Chain:
    if access.type not in ("member_binding_expression", "element_binding_expression"):
        return reader.chain(access.child_by_field_name("expression"))
    return reader.chain(reader.applied_to.get(access.start_byte))


@rules.observe("conditional_access_expression")
def _note_condition(reader: Reader, node: Node) -> None:
    """In `a?.b.c()` the grammar hangs all of `.b.c()` beside `a`, which is the receiver of `.b`."""
    reader.applied_to[node.children[-1].start_byte] = node.child_by_field_name("condition")


@rules.observe("object_creation_expression")
def _creation(reader: Reader, node: Node) -> None:
    _add_creation(reader, node, written_type(reader, node))


@rules.observe("implicit_object_creation_expression")
def _target_typed_creation(reader: Reader, node: Node) -> None:
    _add_creation(reader, node, _target_type(reader, node))


def _add_creation(reader: Reader, node: Node, created: str) -> None:
    arguments = arguments_in(reader, child_of_type(node, "argument_list"))
    add_path_call(reader, node, node, type_path(created), arguments)


def _target_type(reader: Reader, creation: Node) -> str:
    """The type that `new()` makes, where the code around it says so."""
    place, member = creation.parent, reader.scope.item
    if place is None:
        return ""
    if place.type == "variable_declarator" and place.parent:
        return written_type(reader, place.parent)
    if place.type == "property_declaration":
        return written_type(reader, place)
    if place.type == "assignment_expression":
        return _assigned_type(reader, place)
    is_result = place.type in ("return_statement", "arrow_expression_clause") and not _is_in_closure(place)
    return member.type if is_result and member and "async" not in member.traits else ""


def _assigned_type(reader: Reader, assignment: Node) -> str:
    holder, target = reader.enclosing_type(), reader.chain(assignment.child_by_field_name("left"))
    if holder is None or (assignment.parent and assignment.parent.type == "initializer_expression"):
        return ""  # there the name is a member of the object being made
    if len(target) == 1 and target[0].startswith(":"):
        return target[0].removeprefix(":")
    members = (item for item in reader.facts.items[holder.number :] if item.parent == holder.number)
    return next((member.type for member in members if target in ((member.name,), (SELF, member.name))), "")


def _is_in_closure(node: Node) -> bool:
    outer = node.parent
    while outer and outer.type not in _CLOSURES:
        outer = outer.parent
    return outer is not None


@rules.observe("constructor_initializer")
def _constructor_call(reader: Reader, node: Node) -> None:
    """`: this(…)` and `: base(…)` run a constructor, as `new` does, so they are recorded the same way."""
    holder = reader.enclosing_type()
    if holder and child_of_type(node, "this"):
        _add_creation(reader, node, holder.name)
    elif holder and holder.bases:
        _add_creation(reader, node, holder.bases[0])


# Chains

rules.chain("parenthesized_expression", "checked_expression", "ref_expression")(inner_chain)
rules.chain("postfix_unary_expression", "with_expression", "assignment_expression")(inner_chain)
rules.chain("conditional_expression")(conditional_chain)


rules.fixed_chains |= _FIXED_CHAINS


@rules.chain("integer_literal")
def _integer_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(_INTEGER_SUFFIXES.get(reader.text(node).lower().lstrip("0123456789abcdefx_"), ""))


@rules.chain("real_literal")
def _real_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(_REAL_SUFFIXES.get(reader.text(node)[-1:].lower(), "double"))


@rules.chain(*_SIMPLE_NAMES)
def _name_chain(reader: Reader, node: Node) -> Chain:
    name = _identifier(reader, node)
    return reader.local(name) or (name,)


@rules.chain("predefined_type", "qualified_name", "alias_qualified_name")
def _type_chain(reader: Reader, node: Node) -> Chain:
    return type_path(reader.flat(node))


@rules.chain("object_creation_expression", "cast_expression", "default_expression", "declaration_expression")
def _typed_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(written_type(reader, node))


@rules.chain("as_expression")
def _as_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(reader.field(node, "right"))


@rules.chain("array_creation_expression")
def _array_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(
        _ARRAY_SIZE.sub(lambda size: f"[{',' * size[1].count(',')}]", written_type(reader, node))
    )


@rules.chain(*_MEMBER_ACCESSES)
def _member_chain(reader: Reader, node: Node) -> Chain:
    name = node.child_by_field_name("name")
    return (*_receiver(reader, node), _identifier(reader, name)) if name else UNKNOWN


@rules.chain("element_access_expression", "element_binding_expression")
def _element_chain(reader: Reader, node: Node) -> Chain:
    indexes = children_of_type(node.child_by_field_name("subscript") or node, "argument")
    is_slice = any(child_of_type(index, "range_expression") for index in indexes)
    return _receiver(reader, node) if is_slice else (*_receiver(reader, node), ELEMENT)


@rules.chain("conditional_access_expression")
def _conditional_access_chain(reader: Reader, node: Node) -> Chain:
    _note_condition(reader, node)
    return reader.chain(node.children[-1])


@rules.chain("invocation_expression")
def _call_chain(reader: Reader, node: Node) -> Chain:
    callee = reader.chain(node.child_by_field_name("function"))
    return _STRING if callee == ("nameof",) else (*callee, CALL)


@rules.chain("await_expression")
def _await_chain(reader: Reader, node: Node) -> Chain:
    task = inner_chain(reader, node)
    return task[:-2] if len(task) > 2 and task[-2:] == ("ConfigureAwait", CALL) else task


@rules.chain("prefix_unary_expression")
def _prefix_chain(reader: Reader, node: Node) -> Chain:
    operator = node.children[0].type
    if operator == "!":
        return _BOOLEAN
    return UNKNOWN if operator in ("&", "*", "^") else inner_chain(reader, node)


@rules.chain("binary_expression")
def _binary_chain(reader: Reader, node: Node) -> Chain:
    if reader.field(node, "operator") == "??":
        return reader.known_chain(node.child_by_field_name("left"), node.child_by_field_name("right"))
    return operator_chain(reader, node, _BOOLEAN, _STRING)
