"""Which names the edited file really no longer offers. In any doubt, it still does."""

import re
from typing import NamedTuple

from ...code.links.resolver import Resolver
from ...code.links.values import Instance
from ...code.snapshot import Symbol
from ...code.supposed import Supposed
from ...languages.facts import CALLABLE_KINDS, SUPER, TYPE_KINDS
from .suspects import Edit, defines

_NOT_OFFERED = ("local", "unexported")
# What every object has, and a class only overrides.
_OF_ANY_OBJECT = re.compile(
    r"__\w+|to_?[sS]tring|ToString|[eE]quals|(?:GetH|h)ashCode|clone|valueOf|constructor"
    r"|initialize|new|to_s|inspect|hash|eql\?|dup|freeze|name|class|call"
)
_OVERRIDES = re.compile(r"\b[oO]verride\b")
# With one of these, a class or a module can answer to names that it does not define.
_MAKES_UP_MEMBERS = re.compile(r"__getattr__|method_missing|define_method|\b__call(?:Static)?\b")
_LOMBOK_ACCESSOR = re.compile(r"(?:get|set|is|with)[A-Z]|builder|Builder")
_CONDITIONS = (r"^# *+if", r"^# *+endif", r"^#ifndef (\w++)\s++#define \1$")  # the last is a header's guard
_SHARE_A_NAMESPACE = ("go", "java", "csharp", "cpp", "php", "ruby")
_SPREAD_THEIR_MEMBERS = ("go", "rust", "csharp", "cpp", "ruby")


class Loss(NamedTuple):
    name: str
    symbols: list[Symbol]  # as they were; none for what the file only passed on
    successor: str = ""

    @property
    def is_member(self) -> bool:
        return any(each.owner for each in self.symbols)


class Losses:
    def __init__(
        self, edit: Edit, before: Resolver, after: Resolver, stored: Supposed, neighbours: list[str]
    ) -> None:
        self._edit = edit
        self._before, self._after = before, after
        self._stored = stored
        self._neighbours = neighbours
        self._old_file, self._new_file = (each.snapshot.files[edit.path] for each in (before, after))
        self._old = _offered(before.snapshot.items_in(self._old_file))
        self._new = _offered(after.snapshot.items_in(self._new_file))

    def of(self, name: str) -> list[Loss]:
        """One for each owner that lost the name. A type speaks for the members that went with it."""
        if self._is_spelled_anew(name):
            return []
        gone = self._old.keys() - self._new.keys()
        lost = [self._old[key] for key in sorted(gone) if self._old[key][0].name == name]
        losses = [Loss(name, each, self._successor(each[0])) for each in lost if each[0].owner not in gone]
        if not losses and self._passes_on(self._before, name):
            losses = [Loss(name, [])]
        return [each for each in losses if not self._may_remain(each)]

    def was_the_only_method(self, loss: Loss) -> bool:
        """Other files could call it, and no type has one of that name now, even in a file not yet indexed."""
        method, family, snapshot = loss.symbols[0], self._edit.family, self._after.snapshot
        if method.kind not in CALLABLE_KINDS or (method.visibility == "private" and family != "python"):
            return False
        if any(each.owner and each.file.family == family for each in snapshot.named(loss.name)):
            return False
        texts = (
            "\n".join(snapshot.lines_at(path)) for path in self._neighbours if self._stored.is_behind(path)
        )
        return not any(defines(family, text, loss.name) for text in texts)

    def _successor(self, old: Symbol) -> str:
        """The one newcomer that has its body, or all of its declaration but the name."""
        newcomers = [each[0] for key, each in self._new.items() if key not in self._old]
        alike = [each for each in newcomers if (each.owner, each.kind) == (old.owner, old.kind)]
        outline = old.signature.replace(old.name, "")
        twins = [each for each in alike if each.digest == old.digest] or [
            each
            for each in alike
            if each.line == old.line and each.signature.replace(each.name, "") == outline
        ]
        return twins[0].name if len(twins) == 1 else ""

    def _passes_on(self, view: Resolver, name: str) -> bool:
        """It imports the name, and others can import it from here."""
        file = view.snapshot.files[self._edit.path]
        imports = [each for each in view.snapshot.imports_in(file) if each.parent is None or each.exported]
        if self._edit.family != "javascript":
            return any(each.alias == name for each in imports)
        own = {each.alias for each in imports if not each.exported} | {*view.snapshot.children(file, None)}
        exports = (each for each in imports if each.exported and each.alias == name)
        return any(each.module or each.name.partition(".")[0] in own for each in exports)

    def _is_spelled_anew(self, name: str) -> bool:
        """As a string or a symbol, which is how a shim, an alias or a generated accessor names it."""
        spelled = rf"[\"']{re.escape(name)}[\"']|(?<![:\w]):{re.escape(name)}(?!\w)"
        return len(re.findall(spelled, self._edit.added)) > len(re.findall(spelled, self._edit.removed))

    def _may_remain(self, loss: Loss) -> bool:
        if loss.is_member:
            return (
                self._may_be_inherited(loss)
                or self._may_be_generated(loss)
                or self._has_arrived_elsewhere(loss)
            )
        wildcards = [
            {each.module for each in view.snapshot.imports_in(file) if each.alias == "*"}
            for view, file in ((self._before, self._old_file), (self._after, self._new_file))
        ]
        has_new_wildcard = self._edit.family not in _SHARE_A_NAMESPACE and bool(wildcards[1] - wildcards[0])
        return (
            self._passes_on(self._after, loss.name)
            or has_new_wildcard
            or self._is_a_shim(loss)
            or self._may_be_generated(loss)
            or self._has_arrived_elsewhere(loss)
        )

    def _is_a_shim(self, loss: Loss) -> bool:
        """What C defines only under a condition, such as `snprintf`, the system has otherwise."""
        if self._edit.family != "cpp" or loss.successor or not loss.symbols:
            return False
        above = "\n".join(self._before.snapshot.lines_of(self._old_file)[: loss.symbols[0].line])
        opened, closed, guards = (len(re.findall(each, above, re.MULTILINE)) for each in _CONDITIONS)
        return opened - closed > min(guards, 1)

    def _may_be_generated(self, loss: Loss) -> bool:
        text, added = self._edit.after, self._edit.added
        if "lombok" in text and _LOMBOK_ACCESSOR.match(loss.name):
            return True
        # A macro that is given the name may well define it.
        is_given_to_a_macro = self._edit.family in ("rust", "cpp") and re.search(
            rf"(?:\w!|^[ \t]*+[A-Z_]{{4,}})\s?[({{][^;]{{0,200}}?\b{re.escape(loss.name)}\b(?!\()",
            added,
            re.MULTILINE,
        )
        return bool(is_given_to_a_macro) or (not loss.successor and bool(_MAKES_UP_MEMBERS.search(text)))

    def _may_be_inherited(self, loss: Loss) -> bool:
        """From a class that we cannot see into. What our own classes give, the resolver finds."""
        member, hierarchy = loss.symbols[0], self._before.hierarchy
        owner, block = hierarchy.owner_of(member), self._before.snapshot.parent_of(member)
        has_a_root_class = self._edit.family not in ("go", "rust", "cpp")
        if owner is None or (has_a_root_class and _OF_ANY_OBJECT.fullmatch(member.name)):
            return True
        if any(set(each.bases) - set(owner.bases) for each in self._new.get(owner.qualified, ())):
            return True
        if self._edit.family == "rust":
            return block is not None and block.kind == "impl" and bool(block.bases)
        if all(isinstance(each, Instance) for each in hierarchy.lineage(Instance(owner))):
            return False
        head = self._before.snapshot.lines_of(member.file)[member.first_line - 1 : member.line]
        if _OVERRIDES.search("\n".join(head)):
            return True
        if self._edit.family in ("java", "csharp"):  # there, an override says that it is one
            return False
        snapshot = self._before.snapshot
        calls_up = any(site.call.receiver == (SUPER,) for site in snapshot.calls_named(member.name))
        is_a_convention = any(each.owner and each not in loss.symbols for each in snapshot.named(member.name))
        return calls_up or (is_a_convention and not loss.successor)

    def _has_arrived_elsewhere(self, loss: Loss) -> bool:
        """In a file that the index is behind on, and where its callers would find it."""
        snapshot = self._stored
        for path in self._new_homes(loss):
            file = snapshot.files.get(path)
            had_it = file is not None and any(
                each.name == loss.name and "declaration" not in each.traits
                for each in snapshot.items_in(file)
            )
            text = "" if had_it or not snapshot.is_behind(path) else "\n".join(snapshot.lines_at(path))
            if loss.name in text and defines(self._edit.family, text, loss.name):
                return True
        return False

    def _new_homes(self, loss: Loss) -> list[str]:
        family, hierarchy = self._edit.family, self._before.hierarchy
        owner = hierarchy.owner_of(loss.symbols[0]) if loss.is_member else None
        if owner and owner.kind in TYPE_KINDS:
            kin = [each.file.path for each in (owner, *hierarchy.ancestors(owner))]
            return kin + self._neighbours if family in _SPREAD_THEIR_MEMBERS else kin
        if family in _SHARE_A_NAMESPACE:
            return self._neighbours
        has_wildcard = any(each.alias == "*" for each in self._after.snapshot.imports_in(self._new_file))
        return self._neighbours if has_wildcard else []


def _offered(items: list[Symbol]) -> dict[str, list[Symbol]]:
    offered: dict[str, list[Symbol]] = {}
    for each in items:
        if each.visibility not in _NOT_OFFERED and each.kind not in ("impl", "namespace", "constructor"):
            offered.setdefault(each.qualified, []).append(each)
    return offered
