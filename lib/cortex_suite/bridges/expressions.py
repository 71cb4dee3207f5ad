"""Follows an expression to what it holds: through variables, members, imports and our own functions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..languages.facts import SELF
from . import syntax
from .halves import Place
from .source import Binding, Project, Source

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_STEPS = 16  # from one expression to the next
MAX_ALTERNATIVES = 8
_OWN_OBJECT = frozenset({"self", "this", "cls", "static", "Self"})
_BRANCHES = frozenset(
    {"if_statement", "if_expression", "if", "switch_statement", "match_statement", "try_statement"}
)
_KEEP_THEIR_RECEIVER = frozenset(
    {"expect", "freeze", "clone", "to_string", "to_owned", "into", "as_str", "c_str", "unwrap"}
)


@dataclass(frozen=True)
class Expr:
    project: Project = field(compare=False, repr=False)
    source: Source
    node: Node
    # The calls by which we came into functions: each gives that function's parameters their values.
    entered: tuple[tuple[Node, Call], ...] = field(default=(), compare=False, repr=False)
    keys: tuple[str, ...] = ()  # members still to be taken, once a parameter has a value
    steps: int = field(default=0, compare=False)
    component: Expr | None = None  # in a Vue mixin: the options of the component that `this` is

    def at(self, node: Node) -> Expr:
        # Not `replace`, which takes three times as long: no line of a survey runs more often.
        return Expr(self.project, self.source, node, self.entered, (), self.steps + 1, self.component)

    @property
    def place(self) -> Place:
        return Place(self.source.path, self.node.start_point[0] + 1)

    @property
    def written(self) -> str:
        return syntax.text(self.node)

    @cached_property
    def call(self) -> Call | None:
        is_annotation = self.node.type == "attribute" and self.node in self.source.calls
        return Call(self) if self.node.type in syntax.CALLS or is_annotation else None

    @property
    def is_function(self) -> bool:
        return self.node.type in syntax.FUNCTIONS

    def values(self) -> list[Expr]:
        """What it can hold: literals, objects, functions, a library's calls, and what cannot be followed."""
        following = self._next() if self.steps < MAX_STEPS and self.project.has_time_for(self.source) else []
        ends = dict.fromkeys(end for each in following for end in each.values())
        return list(ends)[:MAX_ALTERNATIVES] or [self]

    def origins(self) -> list[Expr]:
        """Its values, with all the steps to spend. Each call on a router or a client asks this many times."""
        start = replace(self, steps=0)
        return start.values() if self.entered else self.project.values_of(start)

    def branches(self) -> tuple[str, list[Expr]] | None:
        """Of a conditional: its condition as written, and its two values."""
        if self.node.type not in syntax.CONDITIONALS or len(sides := syntax.parts(self.node)) != 3:
            return None
        condition = sides.pop(1 if self.source.family == "python" else 0)
        return syntax.text(condition), [self.at(each) for each in sides]

    def member(self, name: str) -> list[Expr]:
        """What an object literal has under this key. Of a parameter, that parameter's member."""
        found = []
        for value in self.values():
            if value.parameter():
                found.append(replace(value, keys=(*value.keys, name)))
            body = syntax.field(value.node, "body", "initializer") if not value.is_function else None
            members = syntax.parts(value.node if value.node.type in syntax.OBJECTS else body)
            named = [pair[1] for each in members if (pair := syntax.pair(each)) and pair[0] == name]
            found += [value.at(node) for node in named[-1:]]
            for spread in (each for each in members if each.type in syntax.SPREADS and not named):
                found += value.at(syntax.parts(spread)[0]).member(name)
        return found

    def elements(self) -> list[Expr]:
        """The members of a list; anything else is a list of itself."""
        found = []
        for value in self.values():
            body = syntax.field(value.node, "body") if value.node.type == "composite_literal" else value.node
            members = syntax.parts(body) if body and body.type in syntax.LISTS else [value.node]
            found += [
                value.at(syntax.parts(e)[-1] if e.type == "array_element_initializer" else e) for e in members
            ]
        return found

    def parameter(self) -> tuple[Expr, int] | None:
        """If it is a parameter that has no value yet: its function, and its position there."""
        binding = self._local() if self.node.type in syntax.NAMES else None
        return (self.at(binding[0]), binding[1]) if isinstance(binding, tuple) else None

    def assigned(self) -> list[Expr]:
        """If it is a variable: what is assigned to it, as that is written."""
        bindings = self._local() if self.node.type in syntax.NAMES else []
        return [] if isinstance(bindings, tuple) else [self.at(each.value) for each in bindings]

    def visible(self, name: str) -> list[Expr]:
        """What a name would hold here, for one that stands inside a string and so has no node."""
        scope = _function_around(self.node)
        earlier = [
            each
            for each in self.source.bindings.get(name, ())
            if each.statement.end_byte <= self.node.start_byte
        ]
        local = [self.at(each.value) for each in earlier if _function_around(each.statement) == scope]
        return local[-1:] or self.defined(self.project.definitions(self.source, self.place.line, (name,)))

    def left_to_subclasses(self) -> Expr | None:
        """For `this.path` or `this.path(id)`, if subclasses have their own: the method that it is in."""
        member = self.at(syntax.field(self.node, "function") or self.node) if self.call else self
        name = member._own_member()
        if not name or not self.project.is_overridden(self.source, self.place.line, name):
            return None
        functions = [each for each in syntax.ancestors(self.node) if each.type in syntax.FUNCTIONS]
        is_entered = any(node in functions for node, _ in self.entered)
        return self.at(functions[-1]) if functions and not is_entered else None

    def _own_member(self) -> str:
        accessed = syntax.access(self.node)
        return accessed[1] if accessed and syntax.bare(accessed[0]) in _OWN_OBJECT else ""

    def of_the_receiver(self) -> list[Expr]:
        """`this.path` in an inherited method is the member of the object that the method was called on."""
        name = self._own_member()
        if name and self.component and (overrides := self.component._options_named(name)):
            return [replace(each, component=self.component, steps=self.steps + 1) for each in overrides]
        around = set(syntax.ancestors(self.node)) if name and self.entered else ()
        for call in (call for node, call in self.entered if node in around):
            if (fact := call.expr.source.calls.get(call.expr.node)) and fact.receiver:
                chain = (*fact.receiver, name)
                return self.defined(self.project.definitions(call.expr.source, fact.line, chain))
        return []

    def _options_named(self, name: str) -> list[Expr]:
        """Of a Vue component: its method of this name, or what its computed property returns."""
        methods, computed = (
            [found for group in self.member(key) for found in group.member(name)]
            for key in ("methods", "computed")
        )
        return methods + [each.at(end) for each in computed for end in _returned(each)]

    def entered_by(self, function: Expr, call: Call) -> Expr:
        return replace(self, entered=(*self.entered, (function.node, call)))

    def _next(self) -> list[Expr]:
        node = self.node
        if node.type in syntax.WRAPPERS:
            is_last = node.type.endswith(("argument", "reference_expression"))  # after a name, or `&mut`
            return [
                self.at(each) for each in (syntax.parts(node)[-1:] if is_last else syntax.parts(node)[:1])
            ]
        if node.type in ("initializer_list", "argument_list") and len(syntax.parts(node)) == 1:
            return [self.at(syntax.parts(node)[0])]  # C++'s `std::string path{"/a"}`
        if node.type == "compound_literal_expression":
            return [self.at(syntax.parts(node)[-1])]
        if branches := self.branches():
            return branches[1]
        if node.type in syntax.OPERATIONS and syntax.text(syntax.field(node, "operator")) in (
            "||",
            "??",
            "or",
        ):
            return [self.at(each) for each in syntax.parts(node)]
        if node.type in ("assignment", "operator_assignment"):  # Ruby's `@client ||= Client.new`
            return [self.at(syntax.parts(node)[-1])]
        if node.type in syntax.NAMES:
            found = self._named()
            are_called = self.source.family == "ruby" and all(each.is_function for each in found)
            return [each.at(end) for each in found for end in _returned(each)] if are_called else found
        if accessed := syntax.access(node):
            holder, name = accessed
            if name == "href" and self.at(holder).call:  # `new URL(…).href`
                return [self.at(holder)]
            is_own = syntax.bare(holder) in _OWN_OBJECT
            return (
                [
                    end
                    for each in self.of_the_receiver() or self._defined_elsewhere()
                    for end in each._past_getter()
                ]
                or self.at(holder)._class_default(name)
                or self.at(holder).member(name)
                or (self._field(holder, name) if is_own or self.source.family != "python" else [])
            )
        return self.call.results() if self.call else []

    def _named(self) -> list[Expr]:
        if self.node.type == "instance_variable":
            return self._assigned(f".{syntax.bare(self.node)}")
        if listed := self._looped_over():
            return listed
        local = self._local()
        if isinstance(local, tuple):
            function, position, keys = local
            call = next((call for node, call in reversed(self.entered) if node == function), None)
            if call is None:
                return []
            declared = syntax.parameters(function)[position]
            default = syntax.field(declared, "value", "right", "default_value")
            given = call.given_to(function, position, syntax.bare(self.node)) or (
                default and self.at(default)
            )
            # The outer calls that we came by still hold where the argument is written.
            given = given and replace(given, entered=given.entered + self.entered, steps=self.steps + 1)
            return _taken(given, keys + self.keys) if given else [self.at(declared.parent or declared)]
        name = syntax.bare(self.node)
        is_shadowed = any(_function_around(each.statement) for each in local)
        is_imported = not is_shadowed and any(each.alias == name for each in self.source.facts.imports)
        found = (
            [] if is_imported else [end for each in local for end in _taken(self.at(each.value), each.keys)]
        )
        return (
            found
            or self._defined_elsewhere()
            or ([] if is_imported else self._assigned(name, members_only=True))
        )

    def _local(self) -> list[Binding] | tuple[Node, int, tuple[str, ...]]:
        """The assignments that can reach this name, or the parameter that it is."""
        name, node = syntax.bare(self.node), self.node
        functions = [each for each in syntax.ancestors(node) if each.type in syntax.FUNCTIONS]
        bindings = [
            each for each in self.source.bindings.get(name, ()) if not syntax.contains(each.statement, node)
        ]
        for depth, scope in enumerate([*functions, None]):
            own = [each for each in bindings if _function_around(each.statement) == scope]
            earlier = [each for each in own if each.statement.end_byte <= node.start_byte]
            if reaching := earlier or (own[:1] if depth else []):
                # An assignment in a branch that we are not in leaves the one before it possible.
                certain = [
                    n for n, each in enumerate(reaching) if not _is_in_other_branch(each.statement, node)
                ]
                return reaching[max(certain, default=0) :]
            for position, declared in enumerate(syntax.parameters(scope) if scope else ()):
                if scope and (keys := syntax.declared_names(declared).get(name)) is not None:
                    return scope, position, keys
        return []

    def _class_default(self, name: str) -> list[Expr]:
        """Of Python's `Settings()`, or a function that is declared to return one: a class attribute."""
        if self.source.family != "python" or self.steps >= MAX_STEPS:
            return []
        if self.call is None:
            return [found for each in self._next() for found in each._class_default(name)]
        declared = [(each, syntax.field(each.node, "return_type")) for each in self.call.functions()]
        for where, type_name in (*declared, (self, syntax.field(self.node, "function"))):
            chain = (*syntax.text(type_name).split("."), name)
            if found := self.defined(self.project.definitions(where.source, where.place.line, chain)):
                return found
        return []

    def _past_getter(self) -> list[Expr]:
        """To name a property is to call it."""
        around = self.node.parent if self.is_function else None
        decorators = syntax.parts(around)[:-1] if around and around.type == "decorated_definition" else []
        is_getter = any(syntax.text(each).endswith("property") for each in decorators)
        return [self.at(each) for each in _returned(self)] if is_getter else [self]

    def _field(self, holder: Node, name: str) -> list[Expr]:
        """Go's `feed.URL` is not every `URL: "…"` of the package: only a method's own struct is that near."""
        found = self._assigned(f".{name}")
        if syntax.bare(holder) not in _OWN_OBJECT and all(each.written in ('""', "''") for each in found):
            return []  # `form.id = ""` clears it, and says nothing of what it holds when it is sent
        methods = (each for each in syntax.ancestors(holder) if each.type == "method_declaration")
        receivers = (syntax.text(syntax.field(each, "receiver")) for each in methods)
        if self.source.family != "go" or any(
            each.startswith(f"({syntax.text(holder)} ") for each in receivers
        ):
            return found
        return [each for each in found if each.call and each.call.name != "Sprintf"]  # a router or a client

    def _assigned(self, name: str, *, members_only: bool = False) -> list[Expr]:
        """With no type to go by: what this file gives to members of that name."""
        key, own = f".{name}" if members_only else name, self.source
        sources = [own]
        if own.family == "go" and not members_only and key not in own.bindings:  # a struct spans its package
            package = own.path.rpartition("/")[0]
            sources = list(self.project.mentioning("go", [key[1:]]).in_folder(package))
        return [
            replace(self.at(each.value), source=source)
            for source in sources
            for each in source.bindings.get(key, ())
            if source is not own or not syntax.contains(each.statement, self.node)
        ]

    def _looped_over(self) -> list[Expr]:
        """What a loop variable takes from a short literal list."""
        for node in syntax.ancestors(self.node):
            if (loop := syntax.loop(node)) and syntax.bare(loop[0]) == syntax.bare(self.node):
                listed = [] if syntax.contains(loop[1], self.node) else self.at(loop[1]).elements()
                return listed if 1 < len(listed) <= MAX_ALTERNATIVES else []
        return []

    def _defined_elsewhere(self) -> list[Expr]:
        chain, node = list[str](), self.node
        while accessed := syntax.access(node):
            node = accessed[0]
            chain.insert(0, accessed[1])
        first = syntax.bare(node)
        if node.type not in syntax.NAMES or (chain and isinstance(self.at(node)._local(), tuple)):
            return []
        steps = (SELF if first in _OWN_OBJECT else first, *chain)
        return self.defined(self.project.definitions(self.source, self.place.line, steps))

    def defined(self, definitions: Iterable[tuple[Place, str]]) -> list[Expr]:
        """The values or functions that stand at these places."""
        found = []
        for place, name in definitions:
            source = self.project.source(place.file)
            if source and (binding := source.defined_at(place.line, name)):
                found += _taken(replace(self.at(binding.value), source=source), binding.keys)
        return [each for each in found if each != self]


@dataclass(frozen=True)
class Call:
    """A call, a construction or an annotation."""

    expr: Expr

    @cached_property
    def _callee(self) -> tuple[Node | None, Node | None]:
        """Its receiver and its name."""
        node = self.expr.node
        callee = syntax.field(node, "function", "constructor", "method", "name", "type") or next(
            iter(syntax.parts(node)), None
        )
        while callee and callee.type in ("generic_function", "await_expression", "template_function"):
            callee = syntax.parts(callee)[0]
        if callee and (accessed := syntax.access(callee)):
            return accessed[0], callee.named_children[-1]
        return syntax.field(node, "receiver", "object", "scope"), callee

    @property
    def name(self) -> str:
        return syntax.bare(self._callee[1]).rpartition(".")[2]

    @property
    def receiver(self) -> Expr | None:
        return self.expr.at(self._callee[0]) if self._callee[0] else None

    @property
    def callee(self) -> Expr | None:
        """For a bare call, the name that is called."""
        return self.expr.at(self._callee[1]) if self._callee[1] and not self._callee[0] else None

    @property
    def place(self) -> Place:
        """Where its name is."""
        return self.expr.at(self._callee[1] or self.expr.node).place

    @cached_property
    def _given(self) -> list[Node]:
        listed = next((each for each in self.expr.node.children if each.type in syntax.ARGUMENT_LISTS), None)
        return syntax.parts(listed) + syntax.parts(syntax.field(self.expr.node, "initializer"))

    @property
    def arguments(self) -> list[Expr]:
        """Those without a name."""
        return [self.expr.at(each) for each in self._given if not syntax.pair(each)]

    @property
    def named(self) -> dict[str, Expr]:
        return {pair[0]: self.expr.at(pair[1]) for each in self._given if (pair := syntax.pair(each))}

    def argument(self, position: int | None, *names: str) -> Expr | None:
        """The argument that has one of these names, else the one at this position."""
        named, plain = self.named, self.arguments
        by_position = (
            plain[position] if position is not None and -len(plain) <= position < len(plain) else None
        )
        return next((named[name] for name in names if name in named), by_position)

    def given_to(self, function: Node, position: int, *names: str) -> Expr | None:
        """The value of one of the function's parameters. A C# extension method's first is the receiver."""
        if not syntax.is_extension(function):
            return self.argument(position, *names)
        return self.argument(position - 1, *names) if position else self.receiver

    def option(self, *names: str) -> Expr | None:
        """A named argument, or a member of an object that is passed."""
        members = (
            found for each in reversed(self.arguments) for name in names for found in each.member(name)
        )
        return self.argument(None, *names) or min(members, key=lambda each: bool(each.keys), default=None)

    def functions(self) -> list[Expr]:
        """The functions of ours that it can call."""
        expr = self.expr
        fact = expr.source.calls.get(expr.node)
        target = expr.project.target(expr.source, fact) if fact else None
        own = expr.at(syntax.field(expr.node, "function") or expr.node).of_the_receiver()
        found = own or (expr.defined([target]) if target else [self.callee] if self.callee else [])
        return [value for each in found for value in each.values() if value.is_function]

    @property
    def required(self) -> str:
        """The module of JavaScript's `require("…")`."""
        is_require = self.name == "require" and self.expr.source.family == "javascript" and self.arguments
        return self.arguments[0].written.strip("'\"`") if is_require else ""

    def results(self) -> list[Expr]:
        if self.name == "useCallback":
            return self.arguments[:1]
        if self.required:  # the index files such an import under this name
            name = f"require({self.required})"
            return self.expr.defined(
                self.expr.project.definitions(self.expr.source, self.place.line, (name,))
            )
        if (
            self.name in _KEEP_THEIR_RECEIVER
            and self.receiver
            and (self.name == "expect" or not self.arguments)
        ):
            return [self.receiver]
        found = []
        for function in self.functions():
            if all(node != function.node for node, _ in self.expr.entered):
                found += [function.at(node).entered_by(function, self) for node in _returned(function)]
        return found

    def lineage(self) -> Iterator[Call]:
        """The library calls that made its receiver, the nearest first: `create(…)` for `api.get(…)`."""
        pending, seen = [self], {self}
        while pending and len(seen) < MAX_STEPS * 4:
            call = pending.pop(0)
            start = call.receiver or call.callee
            for made in (value.call for value in (start.origins() if start else ())):
                if made and made not in seen:
                    seen.add(made)
                    pending.append(made)
                    yield made

    def chained(self) -> Iterator[Call]:
        """The calls made on its result in the same expression: `b` and `c` for `a().b().c()`."""
        call = self
        for node in syntax.ancestors(self.expr.node):
            outer = self.expr.at(node).call
            if outer and outer.receiver and outer.receiver.node == call.expr.node:
                yield (call := outer)
            elif not syntax.access(node):
                return

    def marks(self) -> set[str]:
        """The names and modules that say which library it belongs to."""
        found = set()
        for call in (self, *self.lineage()):
            source, start = call.expr.source, call.receiver or call.callee
            found |= {call.required or call.name} if call is not self else set()
            for value in start.origins() if start else ():
                root = value.node
                while accessed := syntax.access(root):
                    root = accessed[0]
                    found.add(accessed[1])
                if root.type in syntax.NAMES and not value.at(root).parameter():
                    name = syntax.bare(root)
                    found |= {
                        name,
                        *(each.module for each in value.source.facts.imports if each.alias == name),
                    }
            if fact := source.calls.get(call.expr.node):
                found.update(call.expr.project.receiver_types(source, fact))
        return found


def calls_in(project: Project, source: Source, names: Iterable[str]) -> Iterator[Call]:
    wanted = set(names)
    for node, fact in source.calls.items():
        is_wanted = fact.name in wanted and not source.is_in_tests(fact) and project.has_time_for(source)
        if is_wanted and (call := Expr(project, source, node).call):
            yield call


def annotations_in(project: Project, source: Source) -> dict[int | None, list[Call]]:
    """The decorators, annotations and attributes of each item, by its number."""
    found: dict[int | None, list[Call]] = {}
    for node, fact in source.calls.items():
        if fact.form == "decorator":
            found.setdefault(fact.caller, []).append(Call(Expr(project, source, node)))
    return found


def calls_named(project: Project, family: str, names: Iterable[str]) -> Iterator[Call]:
    names = set(names)
    for source in project.calling(family, names):
        yield from calls_in(project, source, names)


def _taken(value: Expr, keys: tuple[str, ...]) -> list[Expr]:
    found = [value]
    for key in keys:
        found = [member for each in found for member in each.member(key)]
    return found


def _returned(function: Expr) -> list[Node]:
    body = syntax.field(function.node, "body")
    if body is None:
        return []
    inside = syntax.descendants(body, into_functions=False)
    returns = [each for each in inside if each.type in ("return_statement", "return_expression", "return")]
    found = [syntax.parts(each)[0] for each in returns if syntax.parts(each)]
    if not body.type.endswith(("block", "_statement", "_body")):
        return [body]
    return found + (syntax.parts(body)[-1:] if function.source.family in ("rust", "ruby") else [])


def _function_around(node: Node) -> Node | None:
    return next((each for each in syntax.ancestors(node) if each.type in syntax.FUNCTIONS), None)


def _is_in_other_branch(statement: Node, use: Node) -> bool:
    return any(
        each.type in _BRANCHES and not syntax.contains(each, use) for each in syntax.ancestors(statement)
    )
