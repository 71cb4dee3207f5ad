"""`no dependency`: no manifest asks for a package."""

from ...core.errors import Failure
from ..manifests.declared import declared_in, is_written_by_hand
from ..manifests.names import plain, spellings
from .grammar import Contract
from .verdict import Evidence, Violation, excerpt


def in_manifest(contract: Contract, path: str, text: str) -> Evidence:
    try:
        declared = declared_in(path, text) if is_written_by_hand(path) else []
    except Failure as error:
        return Evidence(doubts=[str(error).rstrip(".")])
    lines = text.split("\n")
    found = ((name, line) for name, line in declared if _is_the_package(contract.target, name))
    return Evidence(
        violations=[
            Violation(path, line, excerpt(lines[line - 1]), what=f"depends on {name}") for name, line in found
        ]
    )


def _is_the_package(target: str, package: str) -> bool:
    """A Maven group, an npm scope or a Composer vendor stands for all its packages, as does `name*`."""
    if target.endswith("*"):
        return plain(package).startswith(plain(target.rstrip("*")))
    owners = {package.partition(mark)[0] for mark in ":/" if mark in package}
    return target in owners or plain(target) in spellings(package)
