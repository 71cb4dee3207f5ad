"""The rules for Python: definitions, attributes assigned through `self`, imports and calls."""

import re

from tree_sitter import Node

from ..comments import MAX_DOC
from ..facts import CALL, ELEMENT, SELF, SUPER, UNKNOWN, Chain, Item, instance_of
from ..nodes import child_of_type, first_part
from ..reader import Reader, Rules, inner_chain, name_chain
from ..text import digest, short_decorator

rules = Rules(leaves={"identifier", "integer", "comment", "string_start", "string_content", "string_end"})

_ENUM_BASES = ("Enum", "Flag", "Choices")
_PROPERTY_DECORATORS = ("property", "setter", "getter", "deleter")
_TRAITS = {
    "static": {"staticmethod", "classmethod"},
    "abstract": {"abstractmethod"},
    "declaration": {"overload"},
}
_LITERAL_TYPES = {
    **dict.fromkeys(["string", "concatenated_string"], "str"),
    **dict.fromkeys(["list", "list_comprehension"], "list"),
    **dict.fromkeys(["dictionary", "dictionary_comprehension"], "dict"),
    **dict.fromkeys(["set", "set_comprehension"], "set"),
    "tuple": "tuple",
    "integer": "int",
    "float": "float",
}
_FALSE_AT_LOAD = re.compile(r"(?:\w+\.)?TYPE_CHECKING\b|__name__ ?==|False$")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "list_splat_pattern")
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension")
_BRACKETED = ("call", "argument_list")  # not a tuple, which can be the `(a as b, c as d)` of a `with`
_UNBRACKETED = (
    *("attribute", "subscript", "keyword_argument", "string", "concatenated_string", "list", "dictionary"),
    *("set", "pair", "binary_operator", "boolean_operator", "comparison_operator", "not_operator"),
)


# Definitions


@rules.handle("decorated_definition")
def _decorated(reader: Reader, node: Node) -> None:
    definition = node.child_by_field_name("definition")
    if definition:
        decorators = [child.named_children[0] for child in node.children if child.type == "decorator"]
        define = _define_class if definition.type == "class_definition" else _define_function
        define(reader, definition, node, decorators)


@rules.handle("class_definition")
def _class(reader: Reader, node: Node) -> None:
    _define_class(reader, node, node, [])


@rules.handle("function_definition")
def _function(reader: Reader, node: Node) -> None:
    _define_function(reader, node, node, [])


def _define(reader: Reader, node: Node, kind: str, extent: Node, decorators: list[Node]) -> Item:
    body = node.child_by_field_name("body")
    item = reader.declare(node.child_by_field_name("name") or node, kind, extent)
    marks = [f"@{short_decorator(reader.flat(decorator))}" for decorator in decorators]
    item.signature = " ".join([*marks, reader.header(node, body)])
    item.doc = _docstring(reader, body.named_child(0) if body and body.named_child_count else None)
    item.doc = item.doc or reader.comment_above(extent)
    item.visibility = _visibility(item.name)
    item.generics = reader.field(node, "type_parameters")
    if reader.in_function:
        reader.bind(item.name, ())
    for decorator in decorators:
        with reader.inside(item):
            _add_call(reader, decorator, decorator, "decorator")
            reader.walk(decorator)
    return item


def _define_class(reader: Reader, node: Node, extent: Node, decorators: list[Node]) -> None:
    arguments = node.child_by_field_name("superclasses")
    bases = tuple(
        reader.flat(base)
        for base in (arguments.named_children if arguments else ())
        if base.type in ("identifier", "attribute", "subscript", "call")
    )
    kind = "class"
    if any(base.endswith(_ENUM_BASES) for base in bases):
        kind = "enum"
    elif any(base.partition("[")[0].rpartition(".")[2] == "Protocol" for base in bases):
        kind = "interface"
    item = _define(reader, node, kind, extent, decorators)
    item.bases = bases
    with reader.inside(item):
        reader.walk(arguments, node.child_by_field_name("body"))
    _digest_without_docstrings(reader, item, extent)


def _define_function(reader: Reader, node: Node, extent: Node, decorators: list[Node]) -> None:
    marks = {reader.text(decorator).rpartition(".")[2] for decorator in decorators}
    is_member = reader.scope.item is not None and not reader.in_function
    kind = "method" if is_member else "function"
    if is_member and marks and any(mark.endswith(_PROPERTY_DECORATORS) for mark in marks):
        kind = "property"
    item = _define(reader, node, kind, extent, decorators)
    item.type = reader.field(node, "return_type")
    if reader.source.startswith(b"async", node.start_byte):
        item.traits = ("async",)
    if marks:
        item.traits += tuple(trait for trait, decorating in _TRAITS.items() if marks & decorating)
    # While its body is read a property is a method like any other, with locals rather than fields.
    item.kind = "method" if is_member else kind
    with reader.inside(item):
        _bind_parameters(reader, node, takes_self=is_member and "staticmethod" not in marks)
        reader.walk(node.child_by_field_name("body"))
    item.kind = kind
    _digest_without_docstrings(reader, item, extent)


@rules.handle("type_alias_statement")
def _alias(reader: Reader, node: Node) -> None:
    left, right = node.named_children[0], node.named_children[-1]
    name, bracket, generics = reader.flat(left).partition("[")
    item = reader.define(left, "type", node, called=name)
    item.signature, item.generics, item.type = reader.flat(node), bracket + generics, reader.flat(right)
    item.visibility, item.doc = _visibility(name), reader.comment_above(node)


def _visibility(name: str) -> str:
    is_special = name.startswith("__") and name.endswith("__")
    return "private" if name.startswith("_") and not is_special else "public"


def _docstring(reader: Reader, statement: Node | None) -> str:
    if statement and statement.type == "expression_statement":
        statement = statement.named_children[0]
    if statement is None or statement.type != "string":
        return ""
    reader.docstrings.append(statement)
    text = reader.source[statement.children[0].end_byte : statement.children[-1].start_byte]
    return _without_margin(text.decode("utf-8", "replace"))[:MAX_DOC]


def _without_margin(docstring: str) -> str:
    """The first line follows the quotes, so only the others have one."""
    first, *rest = docstring.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return "\n".join([first, *(line[margin:] for line in rest)]).strip()


def _digest_without_docstrings(reader: Reader, item: Item, extent: Node) -> None:
    """So that a change to the docs alone can be told from one to the code. The body must have been read."""
    pieces, end = [], extent.end_byte
    for docstring in reversed(reader.docstrings):
        if docstring.start_byte < extent.start_byte:
            break
        pieces.append(reader.source[docstring.end_byte : end])
        end = docstring.start_byte
    code = b"".join(map(bytes.rstrip, [reader.source[extent.start_byte : end], *reversed(pieces)]))
    # Here indentation is code: a statement that leaves an `if` has changed.
    item.digest = digest(code.replace(item.name.encode(), b"", 1).replace(b"    ", b"\1"))


# Variables and attributes


@rules.handle("assignment")
def _assignment(reader: Reader, node: Node) -> None:
    value = node.child_by_field_name("right")
    targets = [node.child_by_field_name("left")]
    while value and value.type == "assignment":
        targets.append(value.child_by_field_name("left"))
        value = value.child_by_field_name("right")
    reader.walk(value)
    declared = reader.field(node, "type")
    for target in targets:
        if target and target.type in _PATTERNS:
            for part in _targets_in(target):
                _assign(reader, node, part, "", None)
        elif target:
            _assign(reader, node, target, declared, value)


def _assign(reader: Reader, node: Node, target: Node, declared: str, value: Node | None) -> None:
    if target.type != "identifier":
        reader.walk(target)
        if target.type == "attribute" and reader.chain(target.child_by_field_name("object")) == (SELF,):
            _define_attribute(reader, node, target, declared, value)
    elif not reader.in_function:
        _define_variable(reader, node, target, declared, value)
    elif not (value and value.type == "none" and not declared and reader.local(reader.text(target))):
        reader.bind(reader.text(target), instance_of(declared) if declared else reader.chain(value))


def _define_variable(reader: Reader, node: Node, target: Node, declared: str, value: Node | None) -> None:
    name, holder = reader.text(target), reader.scope.item
    if declared.endswith("TypeAlias") or reader.chain(value)[-2:] == ("NewType", CALL):
        kind = "type"
    elif holder and holder.kind == "enum" and value and not name.startswith("_"):
        kind = "variant"
    elif name.isupper() or declared.removeprefix("typing.").startswith("Final"):
        kind = "const"
    else:
        kind = "field" if holder else "variable"
    item = _define_value(reader, node, target, kind, holder.qualified if holder else "", declared, value)
    if item and declared.endswith("TypeAlias"):
        item.type = reader.flat(value)


def _define_attribute(reader: Reader, node: Node, target: Node, declared: str, value: Node | None) -> None:
    holder, name = reader.scope.item, target.child_by_field_name("attribute")
    while holder and holder.kind in ("function", "method"):
        holder = reader.parent_of(holder)
    if holder is None or name is None:
        return
    held = reader.chain(value)
    if not declared and value and value.type == "identifier" and len(held) == 1 and held[0][0] == ":":
        declared = held[0][1:]  # `self.db = db` has the type that the parameter was given
    if item := _define_value(reader, node, name, "field", holder.qualified, declared, value):
        item.parent = holder.number
        item.signature = f"{item.name}: {declared}" if declared else item.signature


def _define_value(
    reader: Reader, node: Node, name: Node, kind: str, owner: str, declared: str, value: Node | None
) -> Item | None:
    """Define a value where it is first assigned. A later assignment can only add what it holds."""
    key = f"{owner}.{reader.text(name)}"
    first = reader.assigned.get(key)
    if first:
        if first.value == UNKNOWN:
            first.value = reader.chain(value)
        return None
    item = reader.assigned[key] = reader.define(name, kind, node, owner=owner)
    parent = node.parent
    statement = parent if parent and parent.type == "expression_statement" else node
    item.signature = reader.with_value(f"{item.name}: {declared}" if declared else item.name, value)
    item.type, item.value, item.visibility = declared, reader.chain(value), _visibility(item.name)
    item.doc = (
        _docstring(reader, statement.next_named_sibling)
        or reader.comment_above(statement)
        or reader.comment_beside(statement)
    )
    return item


def _targets_in(pattern: Node) -> list[Node]:
    found, pending = [], [pattern]
    while pending:
        node = pending.pop()
        if node.type in _PATTERNS:
            pending += reversed(node.named_children)
        elif not node.is_extra:
            found.append(node)
    return found


def _bind_target(reader: Reader, target: Node | None, chain: Chain) -> None:
    targets = _targets_in(target) if target else []
    is_flat = target is not None and targets == target.named_children
    for position, part in enumerate(targets):
        if part.type == "identifier":
            unpacked = (*chain, str(position)) if is_flat else UNKNOWN
            reader.bind(reader.text(part), chain if part == target else unpacked)


def _bind_parameters(reader: Reader, function: Node, *, takes_self: bool = False) -> None:
    parameters = function.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        if parameter.is_extra:
            continue
        name, chain = parameter, UNKNOWN
        if parameter.child_count:
            reader.walk(parameter.child_by_field_name("value"))
            chain = instance_of(reader.field(parameter, "type"))
        while name.named_child_count:
            if name.type.endswith("splat_pattern"):
                chain, takes_self = instance_of("tuple" if name.type.startswith("list") else "dict"), False
            name = name.named_children[0]
        reader.bind(reader.text(name), (SELF,) if takes_self else chain)
        takes_self = False


@rules.handle("lambda")
def _lambda(reader: Reader, node: Node) -> None:
    with reader.inside():
        _bind_parameters(reader, node)
        reader.walk(node.child_by_field_name("body"))


@rules.handle("for_statement", "for_in_clause")
def _loop(reader: Reader, node: Node) -> None:
    sequence = node.child_by_field_name("right")
    reader.walk(sequence)
    _bind_target(reader, node.child_by_field_name("left"), (*reader.chain(sequence), ELEMENT))
    reader.walk(node.child_by_field_name("body"), node.child_by_field_name("alternative"))


@rules.handle(*_COMPREHENSIONS, "generator_expression")
def _comprehension(reader: Reader, node: Node) -> None:
    with reader.inside():
        first, *clauses = node.named_children
        reader.walk(*clauses, first)


@rules.handle("as_pattern")
def _as(reader: Reader, node: Node) -> None:
    value, alias = node.named_children[0], node.child_by_field_name("alias")
    reader.walk(value)
    if alias and alias.named_child_count:
        is_caught = node.parent is not None and node.parent.type == "except_clause"
        result = (CALL,) if is_caught else ("__enter__", CALL)
        _bind_target(reader, alias.named_children[0], reader.chain(value) + result)


@rules.handle("named_expression")
def _walrus(reader: Reader, node: Node) -> None:
    value = node.child_by_field_name("value")
    reader.walk(value)
    _bind_target(reader, node.child_by_field_name("name"), reader.chain(value))


@rules.observe("return_statement")
def _return(reader: Reader, node: Node) -> None:
    function = reader.scope.item
    if function and not function.type and function.value in ((), UNKNOWN) and node.named_child_count:
        function.value = reader.chain(node.named_children[0])


# Imports


@rules.handle("import_statement", "import_from_statement")
def _import(reader: Reader, node: Node) -> None:
    source = reader.field(node, "module_name")
    is_top_level, is_eager = reader.scope.item is None, not reader.in_function and _runs_at_load(reader, node)
    if child_of_type(node, "wildcard_import"):
        reader.add_import(node, source, "", "*", exported=is_top_level, is_eager=is_eager)
    for imported in node.children_by_field_name("name"):
        name = reader.field(imported, "name") or reader.flat(imported)
        alias = reader.field(imported, "alias") or name
        module, member = (source, name) if source else (name, "")
        reader.add_import(imported, module, member, alias, exported=is_top_level, is_eager=is_eager)
        reader.bind(alias, ())


def _runs_at_load(reader: Reader, statement: Node) -> bool:
    while statement.start_point[1] and (holder := statement.parent):
        if holder.child_by_field_name("consequence") == statement:
            if _FALSE_AT_LOAD.match(reader.field(holder, "condition")):
                return False
        elif holder.type == "function_definition":
            return False
        statement = holder
    return True


# Calls


# Of what an expression can hold, only a call or a `:=` leaves a trace outside it.
rules.look_for(b"(", b":=", besides=dict.fromkeys(_UNBRACKETED, 0) | dict.fromkeys(_BRACKETED, 1))


@rules.observe("call")
def _call(reader: Reader, node: Node) -> None:
    _add_call(reader, node, node.child_by_field_name("function"), "call")


def _add_call(reader: Reader, node: Node, callee: Node | None, form: str) -> None:
    if callee is None:
        return
    match callee.type:
        case "identifier":
            reader.add_bare_call(node, callee, form)
        case "attribute" if name := callee.child_by_field_name("attribute"):
            reader.add_call(node, name, reader.chain(callee.child_by_field_name("object")), form)
        case "list_splat":  # the grammar reads `[*f(x)]` as a call of `*f`
            _add_call(reader, node, first_part(callee), form)


rules.literals(_LITERAL_TYPES)
rules.chain("identifier")(name_chain)
rules.chain("parenthesized_expression", "await", "list_splat")(inner_chain)


@rules.chain("attribute")
def _attribute_chain(reader: Reader, node: Node) -> Chain:
    name = reader.text(node.child_by_field_name("attribute"))
    return (*reader.chain(node.child_by_field_name("object")), name)


@rules.chain("call")
def _call_chain(reader: Reader, node: Node) -> Chain:
    callee = reader.chain(node.child_by_field_name("function"))
    return (SUPER,) if callee == ("super",) else (*callee, CALL)


@rules.chain("subscript")
def _subscript_chain(reader: Reader, node: Node) -> Chain:
    sequence, index = reader.chain(node.child_by_field_name("value")), node.child_by_field_name("subscript")
    return sequence if index and index.type == "slice" else (*sequence, ELEMENT)


@rules.chain("boolean_operator", "conditional_expression")
def _either_chain(reader: Reader, node: Node) -> Chain:
    """`given or Default()` and `A() if flag else None` hold whichever side is known."""
    return reader.known_chain(node.named_children[0], node.named_children[-1])
