"""`keep signature`: an item is still declared as it was pinned."""

import re

from ...core.errors import Misuse
from ..catalog import Catalog, Filter
from ..snapshot import Snapshot, Symbol
from .grammar import BETWEEN_OVERLOADS, SIGNATURE, Contract, parse, squeezed
from .verdict import Evidence, Violation

_PLACES_NAMED = 3


def pinned(text: str, catalog: Catalog) -> str:
    try:
        contract = parse(text)
    except Misuse:
        return text
    items = items_of(catalog, contract) if contract.kind == SIGNATURE and not contract.expected else []
    return f"keep signature {contract.target} = {_signatures(items)}" if _are_one_item(items) else text


def items_of(catalog: Catalog, contract: Contract) -> list[Symbol]:
    """A namesake in a test or inside a function is not meant, unless there is no other."""
    name = re.split(r"\W", contract.target)[-1]
    found = catalog.find(contract.target, Filter(), hidden_too=True, titles=False)
    found = [each for each in found if name in each.name and contract.covers(each.file.path, each.qualified)]
    return [each for each in found if not each.is_test and each.visibility != "local"] or found


def evidence(catalog: Catalog, contract: Contract, items: list[Symbol]) -> Evidence:
    places = ", ".join(each.place for each in items[:_PLACES_NAMED])
    found = Evidence(f"The signature of {contract.target} at {places}.")
    if not contract.expected and _are_one_item(items):
        found.doubts.append(f"no signature is pinned: write `{pinned(contract.text, catalog)}`")
    elif not contract.expected:
        found.doubts.append(f"{contract.target} can mean several items ({places}): name one as FILE:NAME")
    else:
        wanted = contract.expected.split(BETWEEN_OVERLOADS)
        changed = [each for each in items if not any(_fits(each, signature) for signature in wanted)]
        is_lacking = any(not any(_fits(each, signature) for each in items) for signature in wanted)
        if is_lacking or _has_parted(items, changed):
            found.violations += [_violation(catalog.snapshot, each) for each in changed or items[:1]]
    return found


def _has_parted(items: list[Symbol], changed: list[Symbol]) -> bool:
    """A header and its source file were pinned as one, and now only one of the two has that shape."""
    kept = {(each.shape, each.type) for each in items if each not in changed}
    declarations = [each for each in items if "declaration" in each.traits]
    sides = (declarations, [each for each in items if each not in declarations])
    is_cpp = items[0].file.family == "cpp"
    return is_cpp and any(
        side and kept.isdisjoint((each.shape, each.type) for each in side) for side in sides
    )


def _are_one_item(items: list[Symbol]) -> bool:
    """Overloads are, and so are a declaration and its definition."""
    homes = {
        (each.qualified, each.namespace or each.file.family == "cpp" or each.file.path) for each in items
    }
    return len(homes) == 1


def _signatures(items: list[Symbol]) -> str:
    return BETWEEN_OVERLOADS.join(dict.fromkeys(each.signature for each in items))


def _fits(item: Symbol, wanted: str) -> bool:
    """One that is written by hand may start at the name, or at the parameters."""
    actual, wanted = squeezed(item.signature), squeezed(wanted)
    from_the_name = actual[actual.find(f"{item.name}(") :] if f"{item.name}(" in actual else actual
    return wanted in (actual, from_the_name, from_the_name.removeprefix(item.name))


def _violation(snapshot: Snapshot, item: Symbol) -> Violation:
    lines = snapshot.lines_of(item.file)[item.line - 1 : item.last_line]
    ending, written, count = squeezed(item.signature).rpartition(item.name)[2], "", 0
    while count < len(lines) and (not count or ending not in squeezed(written)):
        written, count = written + lines[count], count + 1
    found = Violation.at(snapshot, item.file, item.line, item, f"is now {item.signature}")
    return found._replace(line_count=max(count, 1) if ending in squeezed(written) else 1)
