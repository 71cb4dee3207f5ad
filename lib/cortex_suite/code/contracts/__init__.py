"""Contracts: one-line rules about the code that its facts can prove or refute.

A hook reads contracts at every edit, so whatever needs the index is imported only when it is asked for.
"""

from .grammar import FORMS, Contract, parse
from .prose import proposed_in
from .scope import Scope

TYPE_CHECKING = False  # importing `typing` for it would slow every hook
if TYPE_CHECKING:
    from ..catalog import Catalog
    from ..graph.calls import CallGraph
    from .verdict import Verdict

__all__ = ["FORMS", "Contract", "Scope", "check", "parse", "pinned", "proposed_in"]


def check(graph: "CallGraph", contract: Contract) -> "Verdict":
    """Whether the contract holds in the code as it is now, and with git which commits broke it."""
    from .checks import verdict_on

    return verdict_on(graph, contract)


def pinned(text: str, catalog: "Catalog") -> str:
    """`keep signature ITEM` with the signature that the item has today. Any other text stays as it is."""
    from .signatures import pinned

    return pinned(text, catalog)
