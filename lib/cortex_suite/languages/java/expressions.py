"""Local variables, calls, and where values come from."""

from tree_sitter import Node

from ..class_based import (
    LAMBDA,
    NULL,
    add_path_call,
    conditional_chain,
    declared_name,
    operator_chain,
    type_path,
)
from ..facts import CALL, ELEMENT, SELF, SUPER, UNKNOWN, Chain, instance_of
from ..nodes import child_of_type, children_of_type, parts
from ..reader import Reader, inner_chain, name_chain, scoped, typed_chain
from .declarations import define_anonymous_class
from .rules import arguments_of, bind_parameters, declared_type, parameters_in, rules, typed

_BOOLEAN, _STRING = instance_of("boolean"), instance_of("String")
_FIXED_CHAINS = {
    **dict.fromkeys(["true", "false", "instanceof_expression"], _BOOLEAN),
    **dict.fromkeys(["lambda_expression", "method_reference"], LAMBDA),
    "string_literal": _STRING,
    "character_literal": instance_of("char"),
    "null_literal": NULL,
    "this": (SELF,),
    "super": (SUPER,),
}
_INTEGERS = [f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")]


# Local variables

rules.handle("block", "for_statement", "catch_clause", "switch_block", "switch_rule")(scoped)


@rules.handle("local_variable_declaration")
def _variables(reader: Reader, node: Node) -> None:
    for declarator in node.children_by_field_name("declarator"):
        _declare(reader, node, declarator)


@rules.handle("resource")
def _resource(reader: Reader, node: Node) -> None:
    _declare(reader, node, node)


def _declare(reader: Reader, declaration: Node, declarator: Node) -> None:
    written, value = declared_type(reader, declaration, declarator), declarator.child_by_field_name("value")
    reader.walk(value)
    reader.bind(reader.field(declarator, "name"), reader.chain(value) if written == "var" else typed(written))


@rules.handle("try_with_resources_statement")
def _try_with_resources(reader: Reader, node: Node) -> None:
    with reader.inside():
        reader.walk(node.child_by_field_name("resources"), node.child_by_field_name("body"))
    reader.walk(*children_of_type(node, "catch_clause", "finally_clause"))


@rules.handle("enhanced_for_statement")
def _loop(reader: Reader, node: Node) -> None:
    written, sequence = declared_type(reader, node, node), node.child_by_field_name("value")
    reader.walk(sequence)
    element = (*reader.chain(sequence), ELEMENT) if written == "var" else typed(written)
    with reader.inside():
        reader.bind(reader.field(node, "name"), element)
        reader.walk(node.child_by_field_name("body"))


@rules.handle("catch_formal_parameter")
def _caught(reader: Reader, node: Node) -> None:
    choices = parts(child_of_type(node, "catch_type"))
    reader.bind(reader.field(node, "name"), typed(reader.flat(choices[0])) if len(choices) == 1 else UNKNOWN)


@rules.handle("instanceof_expression")
def _instanceof(reader: Reader, node: Node) -> None:
    reader.walk(node.child_by_field_name("left"), node.child_by_field_name("pattern"))
    if name := reader.field(node, "name"):
        reader.bind(name, typed(reader.field(node, "right")))


@rules.handle("type_pattern", "record_pattern_component")
def _pattern(reader: Reader, node: Node) -> None:
    if len(written := parts(node)) > 1:
        reader.bind(reader.text(written[-1]), typed(reader.flat(written[-2])))


@rules.handle("lambda_expression")
def _lambda(reader: Reader, node: Node) -> None:
    parameters = node.child_by_field_name("parameters")
    with reader.inside():
        for name in [parameters, *parts(parameters)]:
            if name and name.type == "identifier":
                reader.bind(reader.text(name), UNKNOWN)
        bind_parameters(reader, parameters_in(reader, parameters))
        reader.walk(node.child_by_field_name("body"))


# Calls


@rules.observe("method_invocation")
def _call(reader: Reader, node: Node) -> None:
    if name := declared_name(node):
        reader.add_call(node, name, _receiver(reader, node)).arguments = arguments_of(reader, node)


def _receiver(reader: Reader, node: Node) -> Chain:
    target = node.child_by_field_name("object")
    if target is None:
        return ()
    if target.type == "identifier" and child_of_type(node, "super"):
        return instance_of(reader.text(target))  # `Sized.super.size()` is that interface's own method
    return reader.chain(target)


@rules.handle("object_creation_expression")
def _creation(reader: Reader, node: Node) -> None:
    created, body = node.child_by_field_name("type"), child_of_type(node, "class_body")
    if created:
        add_path_call(reader, node, created, type_path(reader.flat(created)), arguments_of(reader, node))
    reader.walk(*(child for child in node.named_children if child != body))
    if created and body:
        define_anonymous_class(reader, node, created, body)


@rules.observe("explicit_constructor_invocation")
def _constructor_call(reader: Reader, node: Node) -> None:
    """`this(…)` and `super(…)` run a constructor, as `new` does, so they are recorded the same way."""
    holder = node.parent
    while holder and holder.type not in ("class_declaration", "record_declaration", "enum_declaration"):
        holder = holder.parent
    if holder:
        is_own = reader.field(node, "constructor") == "this"
        superclass = reader.field(holder, "superclass").removeprefix("extends")
        constructed = reader.field(holder, "name") if is_own else superclass
        add_path_call(reader, node, node, type_path(constructed), arguments_of(reader, node))


@rules.observe("method_reference")
def _method_reference(reader: Reader, node: Node) -> None:
    target, name = node.children[0], node.children[-1]
    if name.type == "new":
        add_path_call(reader, node, name, type_path(reader.flat(target)))
    elif not node.has_error:
        reader.add_call(node, name, reader.chain(target), "reference")


# Chains

rules.chain("identifier")(name_chain)
rules.chain("parenthesized_expression", "update_expression", "assignment_expression")(inner_chain)
rules.chain("object_creation_expression", "cast_expression")(typed_chain)


rules.fixed_chains |= _FIXED_CHAINS


@rules.chain(*_INTEGERS)
def _integer_chain(reader: Reader, node: Node) -> Chain:
    return instance_of("long" if reader.text(node).endswith(("l", "L")) else "int")


@rules.chain("decimal_floating_point_literal", "hex_floating_point_literal")
def _real_chain(reader: Reader, node: Node) -> Chain:
    return instance_of("float" if reader.text(node).endswith(("f", "F")) else "double")


@rules.chain("class_literal")
def _class_chain(reader: Reader, node: Node) -> Chain:
    return instance_of(f"Class<{reader.flat(node.children[0])}>")


@rules.chain("generic_type", "scoped_type_identifier", "type_identifier")
def _type_chain(reader: Reader, node: Node) -> Chain:
    return type_path(reader.flat(node))


@rules.chain("array_creation_expression")
def _array_chain(reader: Reader, node: Node) -> Chain:
    brackets = (
        "[]" if dimension.type == "dimensions_expr" else reader.flat(dimension)
        for dimension in node.children_by_field_name("dimensions")
    )
    return instance_of(reader.field(node, "type") + "".join(brackets))


@rules.chain("field_access")
def _field_chain(reader: Reader, node: Node) -> Chain:
    name = reader.field(node, "field")
    return instance_of(reader.field(node, "object")) if name == "this" else (*_receiver(reader, node), name)


@rules.chain("method_invocation")
def _call_chain(reader: Reader, node: Node) -> Chain:
    return (*_receiver(reader, node), reader.field(node, "name"), CALL)


@rules.chain("array_access")
def _element_chain(reader: Reader, node: Node) -> Chain:
    return (*reader.chain(node.child_by_field_name("array")), ELEMENT)


@rules.chain("unary_expression")
def _unary_chain(reader: Reader, node: Node) -> Chain:
    return _BOOLEAN if reader.field(node, "operator") == "!" else inner_chain(reader, node)


@rules.chain("binary_expression")
def _binary_chain(reader: Reader, node: Node) -> Chain:
    return operator_chain(reader, node, _BOOLEAN, _STRING)


rules.chain("ternary_expression")(conditional_chain)
