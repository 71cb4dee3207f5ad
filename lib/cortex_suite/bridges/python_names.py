"""What a Python name stands for: something of a library's, or a class of ours with all that it inherits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from . import syntax
from .expressions import Call, Expr
from .halves import METHODS, Place
from .source import Project, Source


def importing(project: Project, packages: Sequence[str]) -> list[Source]:
    """The files that import one of these packages, or a module in one."""
    return [
        source
        for source in project.mentioning("python", packages)
        if any(each.module.partition(".")[0] in packages for each in source.facts.imports)
    ]


def imported_name(expr: Expr) -> str:
    """`httpx.Client` for `Client` or `hx.Client`, however it was imported; empty if it was not."""
    first = expr.node
    while accessed := syntax.access(first):
        first = accessed[0]
    for each in expr.source.facts.imports:
        if f"{expr.written}.".startswith(f"{each.alias}.") and not expr.at(first).parameter():
            imported = ".".join(filter(None, (each.module, each.name)))
            return imported + expr.written.removeprefix(each.alias)
    return ""


def called_name(call: Call) -> str:
    callee = syntax.field(call.expr.node, "function")
    return imported_name(call.expr.at(callee)) if callee else ""


def definitions_of(expr: Expr, *members: str) -> list[tuple[Source, int, str]]:
    """The file, the line and the name of what a dotted name means, or of a member of it."""
    if expr.node.type not in ("identifier", "attribute"):
        return []
    found = expr.project.definitions(expr.source, expr.place.line, (*expr.written.split("."), *members))
    return [(source, at.line, name) for at, name in found if (source := expr.project.source(at.file))]


def decorators_of(definition: Expr) -> list[Expr]:
    around = syntax.parts(definition.node.parent)
    is_decorated = definition.node.parent and definition.node.parent.type == "decorated_definition"
    return [definition.at(syntax.parts(each)[0]) for each in around[:-1]] if is_decorated else []


def last_name(expr: Expr) -> str:
    """`b` for `a.b`, `a.b[T]` and `a.b(c)`."""
    return re.split(r"[\[(]", expr.written)[0].rpartition(".")[2]


@dataclass
class Class:
    """A class, with the members of those of its bases that are ours."""

    place: Place | None = None  # None for a library's
    members: dict[str, Expr] = field(default_factory=dict)  # functions, and the values of attributes
    imported_bases: list[str] = field(default_factory=list)  # the libraries', each with its module

    @classmethod
    def of(cls, expr: Expr) -> Class:
        """From its definition, or from a name for it."""
        found = cls()
        found._inherit(expr, set())
        return found

    @property
    def library_bases(self) -> list[str]:
        return [each.rpartition(".")[2] for each in self.imported_bases]

    def handlers(self) -> dict[str, Place | None]:
        """By HTTP method, the functions that are named after one."""
        return {each: self.place_of(each.lower()) for each in METHODS if each.lower() in self.members}

    def place_of(self, member: str) -> Place | None:
        """That of the class itself, for what a library supplies."""
        return self.members[member].place if member in self.members else self.place

    def _inherit(self, base: Expr, seen: set[Expr]) -> None:
        definition = _class_definition(base)
        if definition is None:
            self.imported_bases.append(imported_name(base) or last_name(base))
            return
        if definition in seen:
            return
        seen.add(definition)
        self.place = self.place or definition.place
        self.members = _members(definition) | self.members
        for each in syntax.parts(syntax.field(definition.node, "superclasses")):
            if each.type != "keyword_argument":
                self._inherit(definition.at(syntax.field(each, "value") or each), seen)  # past `[T]`


def _class_definition(expr: Expr) -> Expr | None:
    if expr.node.type == "class_definition":
        return replace(expr, steps=0)
    for source, line, _ in definitions_of(expr):
        for node in source.of_types(["class_definition"]):
            if node.start_point[0] + 1 == line:
                return Expr(expr.project, source, node)
    return None


def _members(definition: Expr) -> dict[str, Expr]:
    found = {}
    for statement in syntax.parts(syntax.field(definition.node, "body")):
        node = syntax.field(statement, "definition") or statement
        if node.type == "expression_statement":
            node = syntax.parts(node)[0]
        if node.type == "function_definition":
            found[syntax.text(syntax.field(node, "name"))] = definition.at(node)
        elif node.type == "assignment" and (value := syntax.field(node, "right")):
            found[syntax.text(syntax.field(node, "left"))] = definition.at(value)
    return found
