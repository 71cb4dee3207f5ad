"""Evaluates names and chains. It never guesses: what the source does not declare is unknown."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import ParamSpec, TypeVar

from ...languages import LANGUAGES, family_of
from ...languages.facts import CALL, CALLABLE_KINDS, CALLBACK, ELEMENT, SELF, SUPER, TYPE_KINDS, Chain, Import
from ..snapshot import Snapshot, Symbol
from . import callbacks, library, lombok, namespaces
from .dialect import Dialect
from .go import Go
from .hierarchy import Hierarchy
from .javascript import JavaScript
from .python import Python
from .rust import Rust
from .types import Types
from .values import UNKNOWN, External, Instance, Module, Named, Scope, Value, Want
from .written_types import TUPLE

# A family that is not here has plain `Namespaces`.
DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "javascript": JavaScript,
    "go": Go,
    "rust": Rust,
    "java": namespaces.Java,
    "csharp": namespaces.CSharp,
    "cpp": namespaces.Cpp,
    "php": namespaces.Php,
    "ruby": namespaces.Ruby,
}

_MAX_DEPTH = 32  # of questions that wait on each other, well within the interpreter's stack
_HAVE_BODIES = CALLABLE_KINDS | {"property"}
_CALLED_LIKE_METHODS = frozenset({("property", "ruby"), ("property", "java"), ("field", "java")})
_MEMBERS_OF_FUNCTIONS = frozenset({"call", "apply", "bind"})
_GIVE_THEIR_RECEIVER = frozenset(
    {"clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "__enter__"}
)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Resolver:
    unknown = UNKNOWN

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.dialects = {
            family: DIALECTS.get(family, namespaces.Namespaces)(self, family)
            for family in map(family_of, LANGUAGES)
        }
        self._depth = 0
        self.hierarchy = Hierarchy(self)
        self.types = Types(self)
        self.find = self.remembered(self._find, None)
        self.imported = self.remembered(self._imported, None)
        self.content_of = self.remembered(self._content, UNKNOWN)
        self._callback_parameter = self.remembered(partial(callbacks.parameter, self), UNKNOWN)
        self.free_name = self.remembered(self._name_outside, None)

    def remembered(
        self, question: Callable[_Arguments, _Result], meanwhile: _Result
    ) -> Callable[_Arguments, _Result]:
        """Cache a question's answers. Asked again while it is being answered, it gives `meanwhile`."""
        answers: dict[Hashable, _Result] = {}
        open_questions: set[Hashable] = set()

        def ask(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            if arguments in answers:
                return answers[arguments]
            if arguments in open_questions or self._depth >= _MAX_DEPTH:
                return meanwhile
            open_questions.add(arguments)
            self._depth += 1
            try:
                answer = answers[arguments] = question(*arguments, **named)
            finally:
                self._depth -= 1
                open_questions.discard(arguments)
            return answer

        return ask

    # Chains

    def evaluate(self, chain: Chain, scope: Scope, want: Want = Want.VALUE) -> Value:
        """What a chain ends at. `want` is how its last step is used."""
        first, rest = (chain[0], chain[1:]) if chain else ("?", ())
        start: Value
        if first in (SELF, SUPER):
            own = self.own_type(scope)
            if own and first == SUPER and rest:
                found = self._inherited(own, self.hierarchy.lineage(own)[1:], rest[0], _use(rest[1:], want))
                return self.follow(found or self._missing(own), rest[1:], want, scope.file.family)
            start = own or UNKNOWN
        elif first.startswith(":") and first != "::":
            start = self.types.of(first[1:], scope)
        elif first in ("?", "<local>"):
            start = UNKNOWN
        else:
            start = self.lookup(first, scope, _use(rest, want))
        return self.follow(start, rest, want, scope.file.family)

    def follow(self, value: Value, steps: Chain, want: Want, family: str = "") -> Value:
        position = 0
        while position < len(steps) and value != UNKNOWN:
            step, position = steps[position], position + 1
            if step == CALL:
                value = self._called(value, family)
            elif step == CALLBACK:
                argument, parameter = map(int, steps[position : position + 2])
                value, position = self._callback_parameter(value, argument, parameter), position + 2
            elif step == ELEMENT:
                value = self._element(self.settled(value), family)
            elif (
                family == "java"
                and steps[position : position + 1] == (CALL,)
                and (made := lombok.result_of(self, value, step))
            ):
                value, position = made, position + 1
            elif found := self.find(value, step, _use(steps[position:], want)):
                value = found
            elif position == len(steps) and want in (Want.CALLED, Want.MACRO):
                value = External(step) if isinstance(self._foreign_owner(value, step), External) else UNKNOWN
            else:
                is_called = steps[position : position + 1] == (CALL,)
                value, position = self._foreign(value, step, family, is_called), position + is_called
        return value

    def member(self, value: Value, name: str, want: Want) -> Value:
        return self.follow(value, (name,), want)

    def _foreign(self, value: Value, name: str, family: str, is_called: bool) -> Value:
        """A member that we do not define, or what calling it gives."""
        owner = self.settled(value)
        if isinstance(owner, Named) and name in ("new", "default") and is_called:
            return self._called(owner, family)
        if isinstance(owner, Instance) and is_called and name in _GIVE_THEIR_RECEIVER:
            return owner
        if name in ("toString", "ToString") and is_called:
            return External("string", is_instance=True)
        if family == "cpp" and name in ("first", "second"):  # looping over a map was taken to give its values
            return owner if name == "second" and isinstance(owner, Instance) else UNKNOWN
        owner = self._foreign_owner(owner, name)
        return (
            library.member_of(owner, name, family, is_called=is_called)
            if isinstance(owner, External)
            else UNKNOWN
        )

    def _foreign_owner(self, value: Value, name: str) -> Value:
        """The library's thing that has this member, if it must be a library's."""
        owner = self.settled(value)
        while isinstance(owner, External) and (inner := library.held(owner, name)):
            owner = inner
        if isinstance(owner, Named) and owner.symbols[0].kind in TYPE_KINDS:
            owner = Instance(owner.symbols[0])
        if isinstance(owner, Instance):
            return self._missing(owner)
        if isinstance(owner, Module):
            return External() if isinstance(self.dialects[owner.family], namespaces.Namespaces) else UNKNOWN
        if isinstance(owner, Named):
            return External() if name in _MEMBERS_OF_FUNCTIONS else UNKNOWN
        return owner

    def _missing(self, instance: Instance) -> Value:
        """Whose a member is that the type and our part of its ancestry lack."""
        lineage = self.hierarchy.lineage(instance)
        foreign = [
            each for each in lineage if isinstance(each, External) and each.name not in library.ANYTHING
        ]
        family = instance.type.file.family  # in C, a macro can declare members
        is_open = self.dialects[family].is_dynamic or family == "cpp" or instance.type.kind == "impl"
        return UNKNOWN if UNKNOWN in lineage or (is_open and not foreign) else next(iter(foreign), External())

    def _called(self, callee: Value, family: str) -> Value:
        if isinstance(callee, Module):  # `require("./shop")()`
            callee = self.find(callee, "default", Want.CALLED) or UNKNOWN
        if isinstance(callee, Named):
            symbol = callee.symbols[0]
            if symbol.kind in TYPE_KINDS:
                return self.types.instance(symbol, ())
            if symbol.kind == "variant":
                return self.settled(callee)
            is_an_accessor = (symbol.kind, family) in _CALLED_LIKE_METHODS
            if symbol.kind in CALLABLE_KINDS or is_an_accessor:
                results = {self.content_of(each, callee.receiver) for each in callee.symbols}
                return results.pop() if len(results) == 1 else UNKNOWN
            content = self.settled(callee)
            return self._called(content, family) if content != callee else UNKNOWN
        if isinstance(callee, Instance) and family in ("python", "javascript"):
            operator = self.find(callee, "__call__" if family == "python" else CALL, Want.CALLED)
            return self._called(operator, family) if operator else callee if family == "python" else UNKNOWN
        return library.result_of(callee, family) if isinstance(callee, External) else UNKNOWN

    def _element(self, container: Value, family: str) -> Value:
        if isinstance(container, Named):  # Python's `Box[int]` is still the class
            return container if family == "python" and container.symbols[0].kind == "class" else UNKNOWN
        if isinstance(container, Instance):
            container = self._missing(container)
        return library.element_of(container, family) if isinstance(container, External) else UNKNOWN

    def settled(self, value: Value) -> Value:
        """What a variable, field or property holds; any other value as it is."""
        if isinstance(value, Named) and value.symbols[0].kind not in TYPE_KINDS | CALLABLE_KINDS | {
            "namespace"
        }:
            return self.content_of(value.symbols[0], value.receiver)
        return value

    def _content(self, symbol: Symbol, receiver: Instance | None) -> Value:
        """What a value holds, or a callable returns."""
        scope = Scope.of(symbol, receiver)
        if symbol.kind == "variant" and (enum := self.hierarchy.owner_of(symbol)):
            return Instance(enum)
        if symbol.type and f"(self: {symbol.type}" in symbol.signature:  # Python's `self: T` giving T
            return self.own_type(scope) or UNKNOWN
        declared = self.types.of(symbol.type, scope) if symbol.type else UNKNOWN
        if isinstance(declared, External) and declared.name == TUPLE and symbol.file.family == "go":
            return declared.arguments[0] if declared.arguments else UNKNOWN
        is_vague = declared == UNKNOWN or (symbol.file.family == "php" and isinstance(declared, External))
        if not (is_vague and symbol.value):
            return declared
        if symbol.kind not in CALLABLE_KINDS and symbol.value[0] == symbol.name:  # `open = open`, in a class
            scope = Scope(symbol.file, None)
        return self.settled(self.evaluate(symbol.value, scope))

    # Names

    def lookup(self, name: str, scope: Scope, want: Want) -> Value:
        dialect = self.dialects[scope.file.family]
        for holder in self._holders(scope.item):
            found: Value | None = None
            if want is Want.TYPE and (found := self.types.parameter(name, holder, scope)):
                return found
            if holder.kind in _HAVE_BODIES or (holder.kind == "namespace" and dialect.family == "javascript"):
                found = dialect.declared_in(scope, holder, name, want)
            elif _is_type(holder) and dialect.implicit_members:
                found = self.find(self.as_seen(holder, scope), name, want)
            elif holder.kind in TYPE_KINDS and dialect.family == "python" and self._is_in_body(scope, holder):
                found = dialect.declared_in(scope, holder, name, want)
            if found:
                return found
        # Outside of all types and functions only the namespace matters, so many scopes share an answer.
        outer = next((each for each in self._holders(scope.item) if each.kind == "namespace"), None)
        outer = outer or (self._outermost(scope.item) if scope.item and scope.item.namespace else None)
        line = scope.line if dialect.family == "javascript" else 0
        return self.free_name(name, Scope(scope.file, outer, line), want) or External(name)

    def _name_outside(self, name: str, scope: Scope, want: Want) -> Value | None:
        return self.dialects[scope.file.family].free_name(name, scope, want)

    def _outermost(self, symbol: Symbol) -> Symbol:
        while parent := self.snapshot.parent_of(symbol):
            symbol = parent
        return symbol

    def _holders(self, item: Symbol | None) -> Iterator[Symbol]:
        """What an item is written inside, and for a member written outside its type, that type."""
        seen = set()
        while item and item not in seen:
            seen.add(item)
            yield item
            parent = self.snapshot.parent_of(item)
            is_outside = item.owner and item.kind != "impl" and (parent is None or parent.kind == "namespace")
            item = (self.hierarchy.owner_of(item) if is_outside else None) or parent

    @staticmethod
    def _is_in_body(scope: Scope, holder: Symbol) -> bool:
        """A Python class's names are seen by its own statements, not from inside its methods."""
        item = scope.item
        return item is not None and (
            item == holder or (item.parent == holder.number and item.kind == "field")
        )

    def own_type(self, scope: Scope) -> Instance | None:
        if scope.receiver:
            return scope.receiver
        for holder in self._holders(scope.item):
            if holder.kind == "impl":
                return Instance(self.hierarchy.owner_of(holder) or holder)
            if _is_type(holder):
                return Instance(holder)
        return None

    def as_seen(self, holder: Symbol, scope: Scope) -> Instance:
        """The holder with the type arguments that the receiver gives it."""
        lineage = [scope.receiver, *self.hierarchy.lineage(scope.receiver)] if scope.receiver else []
        return next(
            (each for each in lineage if isinstance(each, Instance) and each.type == holder), Instance(holder)
        )

    def _imported(self, each: Import, scope: Scope, want: Want) -> Value | None:
        return self.dialects[scope.file.family].imported(each, scope, want)

    def _find(self, value: Value, name: str, want: Want) -> Value | None:
        """A member that we define."""
        if isinstance(value, Module):
            return self.dialects[value.family].member_of_module(value, name, want)
        if isinstance(value, Instance):
            return self._inherited(value, self.hierarchy.lineage(value) or [value], name, want)
        if lombok.built_by(value):
            return lombok.field_behind(self, value, name)
        if isinstance(value, External):
            inner = library.held(value, name)
            return self.find(inner, name, want) if inner else None
        if not isinstance(value, Named):
            return None
        symbol = value.symbols[0]
        if symbol.kind in TYPE_KINDS:
            as_instance = self.types.instance(symbol, ())
            found = self.find(as_instance, name, want)
            return _static_first(found) if isinstance(found, Named) else found
        # In JavaScript an object, a function or a namespace can be given members, and so can Rust's variants.
        dialect = self.dialects[symbol.file.family]
        own = [each for holder in value.symbols for each in self.hierarchy.members(holder).get(name, ())]
        content = self.settled(value)
        return dialect.named(own, want) or (self.find(content, name, want) if content != value else None)

    def _inherited(self, receiver: Instance, lineage: list[Value], name: str, want: Want) -> Value | None:
        dialect = self.dialects[receiver.type.file.family]
        found: list[Symbol] = []
        for ancestor in lineage:
            if isinstance(ancestor, Instance) and (own := dialect.named(self._own(ancestor, name), want)):
                hidden = {each.parameters for each in found}
                found += [each for each in own.symbols if each.parameters not in hidden]
                # Java and C# choose among all ancestors' overloads; elsewhere the nearest type hides them.
                if dialect.family not in ("java", "csharp") or want is not Want.CALLED:
                    break
        if found:
            return Named(tuple(found), receiver)
        if dialect.family == "java" and want is Want.CALLED:
            return lombok.field_behind(self, receiver, name)
        if (
            dialect.family == "rust"
            and name != "Target"
            and (target := self.find(receiver, "Target", Want.TYPE))
        ):
            return (
                self.find(self.types.instance(target.symbols[0], ()), name, want)
                if isinstance(target, Named)
                else None
            )
        return None

    def _own(self, instance: Instance, name: str) -> list[Symbol]:
        members = self.hierarchy.members(instance.type)
        if instance.type.file.family == "ruby" and name not in members:  # `attr_accessor` gives a setter too
            return [each for each in members.get(name.removesuffix("="), ()) if each.kind == "property"]
        return members.get(name, [])


def _use(following: Chain, last: Want) -> Want:
    if not following:
        return last
    return Want.CALLED if following[0] in (CALL, CALLBACK) else Want.TYPE if last is Want.TYPE else Want.VALUE


def _is_type(symbol: Symbol) -> bool:
    return symbol.kind in TYPE_KINDS or (
        symbol.kind == "variant" and bool(symbol.bases)
    )  # Java's, with a body


def _static_first(found: Named) -> Named:
    """Reached through the type itself, a class method is meant before an instance method of its name."""
    static = tuple(each for each in found.symbols if "static" in each.traits)
    return Named(static, found.receiver) if static and found.symbols[0].file.family == "ruby" else found
