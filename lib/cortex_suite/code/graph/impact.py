"""What a change can break: dependants by distance, and the tests that reach it."""

from dataclasses import dataclass, field

from ...languages.facts import CALLABLE_KINDS, TYPE_KINDS
from ..catalog import Filter
from ..snapshot import SourceFile, Symbol
from .calls import THROUGH, CallGraph, Use
from .references import references

MAX_VISITED = 400  # items whose callers are looked up
MAX_CALLS_LINKED = 40_000  # of their names. In a monorepo, a few like `get` would take minutes.
MAX_TEST_DISTANCE = 6
_MAX_READ_IN_FULL = 24  # changed items for which mentions other than calls are looked for too


@dataclass(frozen=True)
class Dependant:
    use: Use
    distance: int
    on: Symbol  # what it uses


@dataclass
class Impact:
    dependants: list[Dependant] = field(default_factory=list)  # nearest first, tests among them
    unexplored: int = 0  # items whose own dependants were not looked up


class _Allowance:
    """How much more may be looked up. It is the same whatever earlier answers have cached."""

    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph
        self._visits = 0
        self._calls_of: dict[str, int] = {}

    def covers(self, symbol: Symbol, *, is_changed: bool) -> bool:
        if self._visits >= MAX_VISITED:
            return False
        if symbol.name not in self._calls_of:
            calls = self._graph.snapshot.count_uses(symbol.name)
            if not is_changed and sum(self._calls_of.values()) + calls > MAX_CALLS_LINKED:
                return False
            self._calls_of[symbol.name] = calls
        self._visits += 1
        return True


def impact(graph: CallGraph, changed: list[Symbol], max_distance: int, *, only_calls: bool = False) -> Impact:
    """Only certain uses, and calls through an interface, are followed further."""
    result, frontier = Impact(), _with_members(graph, changed)
    reached: set[Symbol | SourceFile] = set(frontier)
    in_doubt: set[Symbol | SourceFile] = set()
    allowance = _Allowance(graph)
    # Calls are all that most functions have; a variable or a type has only its mentions.
    by_need = sorted(changed, key=lambda each: (each.kind in CALLABLE_KINDS, each.visibility != "public"))
    read_in_full = set() if only_calls else set(by_need[:_MAX_READ_IN_FULL])
    for distance in range(1, max_distance + 1):
        frontier.sort(key=graph.catalog.rank)
        following = []
        for symbol in frontier:
            if not allowance.covers(symbol, is_changed=distance == 1):
                result.unexplored += 1
                continue
            for use in _uses(graph, symbol, in_full=symbol in read_in_full):
                holder = _outermost_callable(graph, use.holder)
                node, is_followed = holder or use.file, not use.doubt or use.doubt.startswith(THROUGH)
                if node in reached or (not is_followed and (distance > 1 or node in in_doubt)):
                    continue
                (reached if is_followed else in_doubt).add(node)
                result.dependants.append(
                    Dependant(Use(use.file, use.line, holder, use.how, use.doubt), distance, symbol)
                )
                if holder and is_followed and use.how not in ("extends", "overrides", "declares"):
                    following.append(holder)
        frontier = following

    def is_superseded(each: Dependant) -> bool:
        is_followed = not each.use.doubt or each.use.doubt.startswith(THROUGH)
        return not is_followed and (each.use.holder or each.use.file) in reached

    result.dependants = [each for each in result.dependants if not is_superseded(each)]
    return result


def _with_members(graph: CallGraph, changed: list[Symbol]) -> list[Symbol]:
    members = [
        each for symbol in changed if symbol.kind in TYPE_KINDS for each in graph.catalog.members(symbol)
    ]
    return list(dict.fromkeys(changed + [graph.catalog.definition_of(each) or each for each in members]))


def _uses(graph: CallGraph, symbol: Symbol, *, in_full: bool) -> list[Use]:
    if not in_full:
        return graph.callers([symbol])
    relation = "extends" if symbol.kind in TYPE_KINDS else "overrides"
    below = [Use(each.file, each.line, each, relation) for each in graph.implementers(symbol)]
    below += [
        Use(each.file, each.line, each, "declares")
        for each in graph.overridden(symbol) + graph.counterparts(symbol)
    ]
    mentions = references(graph, [symbol], Filter()).uses
    return below + [use for use in mentions if use.how in ("call", "request", "use")]


def _outermost_callable(graph: CallGraph, holder: Symbol | None) -> Symbol | None:
    """A closure has no callers of its own to speak of: what matters is the function around it."""
    outer = holder
    while outer:
        holder = outer if outer.kind in CALLABLE_KINDS else holder
        outer = graph.snapshot.parent_of(outer)
    return holder


def shortest_path(
    graph: CallGraph, start: list[Symbol], goal: list[Symbol], depth: int
) -> list[tuple[Symbol, str, int, Symbol]] | None:
    """The steps from one item to another, each as item, relation, line and next item."""
    goals = set(_with_members(graph, goal))
    came_by: dict[Symbol, tuple[Symbol, str, int] | None] = dict.fromkeys(_with_members(graph, start))
    frontier = list(came_by)
    for _ in range(depth):
        following = []
        for symbol in frontier[:MAX_VISITED]:
            for target, relation, line in graph.dependencies(symbol):
                if target in goals:
                    steps = [(symbol, relation, line, target)]
                    while earlier := came_by[steps[0][0]]:
                        steps.insert(0, (*earlier, steps[0][0]))
                    return steps
                # Using a type is not using each of its members.
                if target not in came_by and relation != "has":
                    came_by[target] = (symbol, relation, line)
                    following.append(target)
        frontier = following
    return None
