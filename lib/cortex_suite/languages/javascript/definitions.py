"""Functions, classes, object literals and their members, whichever syntax gives them a name."""

from tree_sitter import Node

from ..facts import CALL, SELF, UNKNOWN, Item, instance_of
from ..nodes import child_of_type, first_part, parts
from ..reader import Reader
from ..text import short_decorator
from . import jsdoc
from .scopes import Holder, at_top_level, bind_parameters, inside_frame, read_statements, this_holder
from .syntax import (
    CLASS_DECLARATIONS,
    FUNCTION_DECLARATIONS,
    FUNCTIONS,
    annotation,
    generics_of,
    name_of,
    rules,
    statement_of,
    unwrapped,
)

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("field_definition", "public_field_definition", "property_signature")
_CODE = (*FUNCTIONS, "class", "method_definition")
_REFERENCES = ("identifier", "shorthand_property_identifier")
_MAY_LEAD_TO_CODE = (*_REFERENCES, "new_expression")
_PARAMETER_PROPERTY_MARKS = ("accessibility_modifier", "override_modifier", "readonly")
# In these `this` is the Vue component, which also owns their members. A watcher only borrows a name.
_VUE_SECTIONS = {"methods": "", "computed": "", "watch": ".watch"}
_STATEMENT_KEYWORDS = ("if", "for", "while", "switch")


class Site:
    """Where and how something gets its name."""

    def __init__(
        self,
        name: Node,
        extent: Node,
        visibility: str,
        called: str = "",  # when not the text of `name`
        owner: str | None = None,  # when not that of the item around it
        is_member: bool = False,
        this: Holder | None = None,  # in a function that is defined here
    ) -> None:
        self.name, self.extent, self.visibility = name, extent, visibility
        self.called, self.owner = called, owner
        self.is_member, self.this = is_member, this
        self.is_static = False


def declaration_site(reader: Reader, name: Node, statement: Node) -> Site:
    if not at_top_level(reader):
        return Site(name, statement, "local")
    return Site(name, statement, "public" if statement.type == "export_statement" else "unexported")


def member_site(name: Node, extent: Node, holder: Holder | None) -> Site:
    """With no holder the member is of an anonymous object or class, and nothing else can name it."""
    if holder is None:
        return Site(name, extent, "local", is_member=True)
    return Site(name, extent, "public", owner=holder.owner, is_member=True, this=holder)


def define(reader: Reader, site: Site, kind: str, body: Node | None) -> Item:
    """Record an item, with a signature that ends where `body` starts."""
    extent, name = site.extent, site.called or name_of(reader, site.name) or '""'
    item = reader.define(site.name, kind, extent, called=name, owner=site.owner)
    reader.assigned[item.qualified] = item
    item.visibility = _visibility(reader, site, name)
    item.traits = ("static",) if site.is_static else ()
    item.doc = jsdoc.doc_of(reader, extent)
    start = next((child for child in extent.children if child.type not in ("decorator", "comment")), extent)
    decorators = _decorators(extent)
    marks = "".join(f"{short_decorator(reader.flat(decorator))} " for decorator in decorators)
    item.signature = marks + reader.header(extent, body, start.start_byte)
    if decorators and not extent.type.endswith("_parameter"):  # those are read with the constructor
        item.first_line = decorators[0].start_point[0] + 1
        with reader.inside(item):
            reader.walk(*decorators)
    return item


def _visibility(reader: Reader, site: Site, name: str) -> str:
    if site.visibility == "local":
        return "local"
    modifier = reader.text(child_of_type(site.extent, "accessibility_modifier")) if site.is_member else ""
    if modifier in ("private", "protected"):
        return modifier
    return "private" if name.startswith(("_", "#")) else site.visibility


def _decorators(node: Node) -> list[Node]:
    found = [child for child in node.children if child.type == "decorator"]
    # TypeScript's grammar puts a method's decorators before it, not inside it.
    before = node.prev_sibling if node.type in _METHODS else None
    while before and before.type in ("decorator", "comment"):
        if before.type == "decorator":
            found.insert(0, before)
        before = before.prev_sibling
    return found


# Functions


@rules.handle(*FUNCTION_DECLARATIONS)
def _function_declaration(reader: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        define_function(reader, declaration_site(reader, name, statement_of(node)), node)


@rules.handle(*FUNCTIONS)
def _function_expression(reader: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        define_function(reader, Site(name, node, "local"), node)
    else:
        _read_function(reader, node, None, None)


def define_function(reader: Reader, site: Site, node: Node) -> Item:
    body, keywords = node.child_by_field_name("body"), {child.type for child in node.children}
    item = define(reader, site, "method" if site.is_member else "function", body)
    item.generics = generics_of(reader, node)
    item.type = annotation(reader, node, "return_type") or jsdoc.types_in(reader, item.doc).get(
        jsdoc.RETURNS, ""
    )
    is_abstract = "abstract" in keywords
    in_class = site.this is not None and site.this.item is not None and site.this.item.kind == "class"
    traits = {
        "static": site.is_static or not keywords.isdisjoint(("static", "static get")),
        "abstract": is_abstract,
        "async": "async" in keywords,
        "declaration": body is None and not is_abstract and (in_class or not site.is_member),
    }
    item.traits = tuple(trait for trait, holds in traits.items() if holds)
    this = site.this
    if not keywords.isdisjoint(("get", "set", "static get")):
        item.kind = "property"
    elif this and in_class and item.name == "constructor":
        item.kind = "constructor"
        _define_parameter_properties(reader, node, this)
    elif item.name[0].isupper() and not site.is_member:
        this = Holder(instance_of(item.name), item.qualified, item)  # `this` is of use only if it constructs
    _read_function(reader, node, item, this)
    return item


def _read_function(reader: Reader, node: Node, item: Item | None, this: Holder | None) -> None:
    body = node.child_by_field_name("body")
    with inside_frame(reader, item, this_holder(reader) if node.type == "arrow_function" else this) as frame:
        if item and node.type in FUNCTIONS and (own_name := reader.field(node, "name")):
            reader.bind(own_name, () if own_name == item.name and item.kind == "function" else UNKNOWN)
        bind_parameters(reader, node, jsdoc.types_in(reader, item.doc) if item else {})
        if body and body.type == "statement_block":
            read_statements(reader, body.named_children)
        elif body:
            reader.walk(body)
            frame.returned.add(reader.chain(body))
    if item and not item.type and len(frame.returned) == 1 and not child_of_type(node, "*"):
        item.value = frame.returned.pop()


def _define_parameter_properties(reader: Reader, constructor: Node, holder: Holder) -> None:
    for parameter in parts(constructor.child_by_field_name("parameters")):
        name = parameter.child_by_field_name("pattern")
        if name and child_of_type(parameter, *_PARAMETER_PROPERTY_MARKS):
            item = define(reader, member_site(name, parameter, holder), "field", None)
            item.type = annotation(reader, parameter)
            item.value = () if item.type else reader.chain(parameter.child_by_field_name("value"))


# Classes


@rules.handle(*CLASS_DECLARATIONS)
def _class_declaration(reader: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        _define_class(reader, declaration_site(reader, name, statement_of(node)), node)


@rules.handle("class")
def _class_expression(reader: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        _define_class(reader, Site(name, node, "local"), node)
    else:
        with inside_frame(reader, None, None):
            reader.walk(child_of_type(node, "class_heritage"))
            read_members(reader, node.child_by_field_name("body"), None)


def _define_class(reader: Reader, site: Site, node: Node) -> Item:
    body, heritage = node.child_by_field_name("body"), child_of_type(node, "class_heritage")
    item = define(reader, site, "class", body)
    item.generics, item.bases = generics_of(reader, node), _bases(reader, heritage)
    item.traits = ("abstract",) if node.type == "abstract_class_declaration" else ()
    with reader.inside(item):
        reader.walk(heritage, *(_decorators(node) if node != site.extent else ()))
    declared = frozenset(name_of(reader, _member_name(reader, member)) for member in parts(body))
    holder = Holder((SELF,), item.qualified, item, declared)
    with inside_frame(reader, item, holder):
        read_members(reader, body, holder)
    return item


def _bases(reader: Reader, heritage: Node | None) -> tuple[str, ...]:
    bases = []
    for clause in parts(heritage):
        if clause.type == "implements_clause":
            bases += [reader.flat(interface) for interface in parts(clause)]
        elif clause.type == "extends_clause":
            bases.append(reader.field(clause, "value") + reader.field(clause, "type_arguments"))
        else:
            bases.append(reader.flat(clause))
    return tuple(bases)


def _member_name(reader: Reader, member: Node) -> Node | None:
    name = member.child_by_field_name("name") or member.child_by_field_name("property")
    # After a lost brace the parser takes `if (ready) {...}` for a method.
    is_misread = reader.facts.error_line is not None and reader.text(name) in _STATEMENT_KEYWORDS
    return None if name is None or name.is_missing or is_misread else name


def read_members(reader: Reader, body: Node | None, holder: Holder | None) -> None:
    """The body of a class, an interface or an object type."""
    for member in parts(body):
        name = _member_name(reader, member)
        if name and member.type in _METHODS:
            define_function(reader, member_site(name, member, holder), member)
        elif member.type == "call_signature" and holder:
            site = member_site(member, member, holder)
            site.called = CALL
            define_function(reader, site, member)
        elif name and member.type in _FIELDS:
            site = member_site(name, member, holder)
            site.is_static = child_of_type(member, "static") is not None
            define_value(
                reader, site, "field", member.child_by_field_name("value"), annotation(reader, member)
            )
        elif member.type != "decorator":
            reader.walk(member)


# Values and object literals


def define_value(reader: Reader, site: Site, kind: str, value: Node | None, declared: str = "") -> Item:
    """Define a name as the function or class that it is given, or else as a value of this kind."""
    inner = unwrapped(reader, value)
    if inner and (inner.type in FUNCTIONS or inner.type == "class"):
        _walk_wrappers(reader, value, inner)
        return (_define_class if inner.type == "class" else define_function)(reader, site, inner)
    item = define(reader, site, kind, value)
    if value and value != site.extent:
        append_value(reader, item, value, ": " if site.extent.type == "pair" else " ")
    item.signature = item.signature or item.name
    item.doc = item.doc or reader.comment_beside(site.extent)
    item.type = declared or jsdoc.types_in(reader, item.doc).get(jsdoc.TYPE, "")
    item.value = () if item.type else reader.chain(value)
    with reader.inside(item):
        if inner and inner.type == "object":
            _walk_wrappers(reader, value, inner)
            item.value = ()
            read_object(reader, inner, _object_holder(site, item))
        else:
            reader.walk(value)
    return item


def append_value(reader: Reader, item: Item, value: Node | None, separator: str = " ") -> None:
    """The signature already ends in whatever introduces the value: `=`, a key or `export default`."""
    item.signature += reader.with_value("", value).replace(" = ", separator, 1)


def _object_holder(site: Site, item: Item) -> Holder:
    if not site.is_member:
        return Holder((item.name,), item.qualified, item)
    return Holder((*site.this.chain, item.name) if site.this else UNKNOWN, item.qualified, item)


def _walk_wrappers(reader: Reader, value: Node | None, inner: Node) -> None:
    """Read the calls around a definition, such as `memo(inner, compare)`, leaving out the definition."""
    while value and value != inner:
        if value.type == "call_expression":
            rules.observers[value.type](reader, value)
            value, *further = parts(value.child_by_field_name("arguments"))
            reader.walk(*further)
        else:
            value = first_part(value)


def holds_code(reader: Reader, value: Node | None) -> bool:
    """Whether a value is a function or a class, or an object with one somewhere among its members."""
    pending = [value]
    while pending:
        node = unwrapped(reader, pending.pop())
        if node and node.type in _CODE:
            return True
        if node and node.type == "object":
            pending += [member.child_by_field_name("value") or member for member in node.named_children]
    return False


def key_and_value(reader: Reader, member: Node) -> tuple[Node | None, Node | None]:
    """Of an object literal's member. A method or a shorthand is its own value; a spread has no key."""
    if member.type == "pair":
        return member.child_by_field_name("key"), member.child_by_field_name("value")
    return member if member.type in _REFERENCES else _member_name(reader, member), member


def read_object(reader: Reader, node: Node, holder: Holder, section: str = "") -> None:
    """Define the members that can be called. Plain data is left out: tables would flood the index."""
    for member in parts(node):
        key, value = key_and_value(reader, member)
        if key is None or value is None or not (value.type in _MAY_LEAD_TO_CODE or holds_code(reader, value)):
            reader.walk(member)
            continue
        site = member_site(key, member, holder)
        site.owner = holder.owner + section
        if member.type == "method_definition":
            define_function(reader, site, member)
        elif value.type == "object" and reader.text(key) in _VUE_SECTIONS and _is_vue_options(node):
            read_object(reader, value, holder, _VUE_SECTIONS[reader.text(key)])
        else:
            define_value(reader, site, "field", value)


def _is_vue_options(node: Node) -> bool:
    """Options are exported as they stand, or handed to a wrapper such as `defineComponent`."""
    return node.parent is not None and node.parent.type in ("export_statement", "arguments")


@rules.handle("method_definition")
def _anonymous_method(reader: Reader, node: Node) -> None:
    if name := _member_name(reader, node):
        define_function(reader, member_site(name, node, None), node)
    else:
        _read_function(reader, node, None, None)


@rules.handle("pair")
def _anonymous_pair(reader: Reader, node: Node) -> None:
    key, value = key_and_value(reader, node)
    # A function's own name says more than a key such as `get` does.
    if key and value and value.type in FUNCTIONS and not value.child_by_field_name("name"):
        define_function(reader, member_site(key, node, None), value)
    else:
        reader.walk(key, value)
