"""Imports, re-exports, `require`, and which names a module keeps to itself."""

from tree_sitter import Node

from ..facts import UNKNOWN, Facts
from ..nodes import child_of_type, first_part, parts
from ..reader import Reader
from .loading import is_marked_as_type, runs_at_load
from .scopes import names_in
from .syntax import name_of, path_of, rules

DEFAULT = "default"


@rules.handle("import_statement")
def _import(reader: Reader, node: Node) -> None:
    is_eager = not is_marked_as_type(node)
    if required := child_of_type(node, "import_require_clause"):
        module = name_of(reader, required.child_by_field_name("source"))
        reader.add_import(node, module, "", reader.text(first_part(required)), is_eager=is_eager)
        return
    module = name_of(reader, node.child_by_field_name("source"))
    if not module:
        return
    count = len(reader.facts.imports)
    for clause in parts(child_of_type(node, "import_clause")):
        if clause.type == "identifier":
            reader.add_import(clause, module, DEFAULT, reader.text(clause), is_eager=is_eager)
        elif clause.type == "namespace_import":
            reader.add_import(clause, module, "", reader.text(first_part(clause)), is_eager=is_eager)
        else:
            _add_specifiers(reader, clause, module, exported=False, is_eager=is_eager)
    if len(reader.facts.imports) == count:
        reader.add_import(node, module, "", "", is_eager=is_eager)


def read_export_list(reader: Reader, node: Node) -> None:
    """`export {a as b}` with or without a `from`, and `export * from`."""
    module = name_of(reader, node.child_by_field_name("source"))
    is_eager = not reader.source.startswith(b"export type", node.start_byte)  # the tree lacks it before `*`
    if clause := child_of_type(node, "export_clause"):
        _add_specifiers(reader, clause, module, exported=True, is_eager=is_eager)
    elif module:
        named = child_of_type(node, "namespace_export")
        alias = name_of(reader, named.children[-1]) if named else "*"
        reader.add_import(node, module, "", alias, exported=True, is_eager=is_eager)


def _add_specifiers(reader: Reader, clause: Node, module: str, *, exported: bool, is_eager: bool) -> None:
    for specifier in parts(clause):
        if name := name_of(reader, specifier.child_by_field_name("name")):
            alias = name_of(reader, specifier.child_by_field_name("alias")) or name
            runs = is_eager and not is_marked_as_type(specifier)
            reader.add_import(specifier, module, name, alias, exported=exported, is_eager=runs)


# require() and import()


def loaded_module(reader: Reader, call: Node | None) -> str:
    """The module that `require("m")` or `import("m")` loads; empty for any other expression."""
    callee = call.child_by_field_name("function") if call else None
    if call is None or callee is None or callee.type not in ("identifier", "import"):
        return ""
    if reader.text(callee) not in ("require", "import"):
        return ""
    path = first_part(call.child_by_field_name("arguments"))
    is_fixed = path and path.type in ("string", "template_string") and "${" not in reader.text(path)
    return name_of(reader, path) if is_fixed else ""


def loaded_member(reader: Reader, value: Node | None) -> tuple[str, str]:
    """The module and member in `require("m")`, `require("m").member` and `await import("m")`."""
    member = reader.field(value, "property") if value and value.type == "member_expression" else ""
    return loaded_module(reader, _loading_call(value)), member


def _loading_call(value: Node | None) -> Node | None:
    if value and value.type == "member_expression":
        value = value.child_by_field_name("object")
    while value and value.type in ("await_expression", "parenthesized_expression", "as_expression"):
        value = first_part(value)
    return value


def inline_alias(module: str) -> str:
    """A name for a module that is loaded in mid-expression, so that chains can start at it."""
    return f"require({module})"


def import_inline(reader: Reader, call: Node, module: str) -> None:
    is_discarded = call.parent is not None and call.parent.type == "expression_statement"
    alias = "" if is_discarded else inline_alias(module)
    reader.add_import(call, module, "", alias, is_eager=runs_at_load(call))


def import_into(reader: Reader, pattern: Node, value: Node | None, *, exported: bool) -> bool:
    """Record `pattern = require(...)` as imports. False when the declaration is anything else."""
    module, member = loaded_member(reader, value)
    if not module:
        return False
    taken = names_in(reader, pattern, (member,) if member else ())
    if not taken or any(len(steps) > 1 or steps == UNKNOWN for _, steps in taken):
        return False  # an import names one member at most; chains can say the rest
    is_eager = runs_at_load(_loading_call(value) or pattern)
    for name, steps in taken:
        reader.add_import(
            name, module, "".join(steps), reader.text(name), exported=exported, is_eager=is_eager
        )
        reader.bind(reader.text(name), ())
    return True


# Exports


def export_name(reader: Reader, target: Node) -> str:
    """What an assignment to `module.exports` or `exports.name` exports; empty for other targets."""
    path = path_of(reader, target)
    if not path or reader.local(path[0]):
        return ""
    match path:
        case ["exports"] | ["module", "exports"]:
            return DEFAULT
        case ["exports", name] | ["module", "exports", name]:
            return name
    return ""


def export_alias(reader: Reader, node: Node, name: str, alias: str) -> None:
    reader.add_import(node, "", name, alias, exported=True)


def is_module(facts: Facts, root: Node) -> bool:
    """A file that neither imports nor exports is a script, whose top-level names are global."""
    if facts.imports or child_of_type(root, "export_statement"):
        return True
    return any(item.signature.startswith(("exports", "module.exports")) for item in facts.items)


def publish(facts: Facts, *, is_module: bool) -> None:
    """Make public the names that are exported apart from their definitions."""
    exported = {each.name for each in facts.imports if each.exported and not each.module}
    for item in facts.items:
        if item.visibility == "unexported" and (item.name in exported or not is_module):
            item.visibility = "public"
