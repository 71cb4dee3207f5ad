"""Contracts given as an argument: checked, and pinned to the code as it is, before they are stored."""

from ...code import contracts
from ...core.operations import Data, Param
from ..context import Context

PARAMS = {
    "contracts": Param(
        "What can be checked of a decision, such as `no import requests`",
        "array",
        takes_objects=True,
        listed=False,
    ),
    "governs": Param("Their scope, such as path:src/api/**", "array", listed=False),
}


def with_contracts_checked(context: Context, given: Data) -> Data:
    texts, governs = [str(each) for each in given.get("contracts") or ()], given.get("governs") or ()
    contracts.Scope(governs)
    for text in texts:
        contracts.parse(text, governs)
    return given | {"contracts": [context.pinned(each) for each in texts]} if texts else given
