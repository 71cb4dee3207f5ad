"""A warning for an edit that newly breaks a contract, with the reason that was given for it.

Each step is dearer than the last, and ends the matter for most edits: the store's few contracts, their
scopes, the edit's text, and only then a parse of the edited file as it was and as it is.
"""

import os
import sqlite3
from functools import cache

from ..code.manifests.formats import format_of
from ..core import switches
from ..core.errors import Misuse
from ..core.workspace import Workspace, is_within
from ..hosts.event import Change
from ..languages import family_of, language_of
from ..memory.contract_lookup import Binding, bindings
from . import whole_file
from .push import Push, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..code.contracts import Contract
    from ..code.contracts.verdict import Violation

    Found = list[tuple[Contract, list[Violation]]]

_MAX_CHARS = 1 << 20  # beyond this a file is generated, and two parses of it would be felt
_PLACES_SHOWN = 3
_LINE_CHARS = 160
_REASON_CHARS = 300


def pushes(
    place: Workspace, stores: list[str], change: Change, relative_path: str, *, is_pending: bool = False
) -> list[Push]:
    """One for each decision or rule."""
    is_read = language_of(relative_path) or format_of(relative_path)
    if not is_read or max(len(change.before), len(change.after)) > _MAX_CHARS:
        return []
    known = [each for store in stores for each in bindings(store)]
    path = os.path.realpath(os.path.join(place.root, relative_path))
    if not (known and is_within(path, place.root) and switches.is_on(place, "decisions")):
        return []
    owners = _contracts_of(known)
    try:
        broken = _broken(place, list(owners), change, relative_path, is_pending)
    except sqlite3.DatabaseError:
        return []  # the index is locked, half made or corrupt: a server's next answer mends it
    first_of_each = {owners[contract].id: (contract, found) for contract, found in reversed(broken) if found}
    return [
        _push(owners[contract], contract, found, relative_path, is_pending)
        for contract, found in first_of_each.values()
    ]


def _contracts_of(known: list[Binding]) -> "dict[Contract, Binding]":
    from ..code.contracts import parse

    owners = {}
    for binding in known:
        for text in binding.contracts:
            try:
                contract = parse(text, binding.governs)
            except Misuse:
                continue  # `cortex check` tells of one that came in unchecked
            owners[contract] = binding
    return owners


def _broken(
    place: Workspace, contracts: "list[Contract]", change: Change, path: str, is_pending: bool
) -> "Found":
    from ..code.contracts.grammar import DEPENDENCY, ROUTE
    from ..code.contracts.suspicion import Suspicion

    whole = cache(lambda: _whole_texts(change, os.path.join(place.root, path), is_pending))
    suspicion = Suspicion(place, path, change.before, change.after, whole)

    def is_at_risk(contract: "Contract") -> bool:
        if contract.kind == DEPENDENCY:
            serves_it = "/" not in path or contract.covers(path)  # the root's manifest serves every scope
            return bool(format_of(path)) and serves_it and suspicion.falls_on(contract)
        if not (language_of(path) and contract.may_restrict(path)):
            return False
        return _may_lose_a_route(path, *whole()) if contract.kind == ROUTE else suspicion.falls_on(contract)

    at_risk = list(filter(is_at_risk, contracts))
    if not at_risk or max(map(len, whole())) > _MAX_CHARS:
        return []
    of_packages = [each for each in at_risk if each.kind == DEPENDENCY]
    of_code = [each for each in at_risk if each.kind != DEPENDENCY]
    return _in_manifest(of_packages, path, *whole()) + _in_code(place, of_code, path, *whole())


def _may_lose_a_route(path: str, old: str, new: str) -> bool:
    from .breakage.suspects import Edit

    return Edit(path, family_of(language_of(path) or ""), Change(path, old, new)).may_lose_a_route()


def _whole_texts(change: Change, path: str, is_pending: bool) -> tuple[str, str]:
    """The file before and after. Where the host has not said where a block stood, the end will do."""
    if change.is_whole and not is_pending:
        return change.before, change.after
    text = whole_file.on_disk(path)
    if change.is_whole or change.is_deleted:
        return text, change.after
    parts = [
        [side.replace("\r\n", "\n") for side in part]
        for part in change.parts or [(change.before, change.after)]
    ]
    other = text
    for here, there in parts if is_pending else (part[::-1] for part in reversed(parts)):
        other = other.replace(here, there, 1) if here and here in other else f"{other}\n{there}"
    return (text, other) if is_pending else (other, text)


def _in_manifest(contracts: "list[Contract]", path: str, old: str, new: str) -> "Found":
    if not contracts:
        return []
    from ..code.contracts.dependencies import in_manifest
    from ..code.contracts.verdict import beyond

    return [
        (each, beyond(*(in_manifest(each, path, text).violations for text in (old, new))))
        for each in contracts
    ]


def _in_code(place: Workspace, contracts: "list[Contract]", path: str, old: str, new: str) -> "Found":
    if not contracts:
        return []
    from .breakage import has_parsers

    if not has_parsers():
        return []
    from ..code.contracts.edits import newly_broken
    from ..code.supposed import Version
    from ..languages.facts import Unreadable

    try:
        return list(newly_broken(place, contracts, Version(path, old), Version(path, new)))
    except Unreadable:
        return []


def _push(
    binding: Binding, contract: "Contract", found: "list[Violation]", path: str, is_pending: bool
) -> Push:
    places = dict.fromkeys(f"{each.file}:{each.line}: {each.text or each.what}" for each in found)
    lines = [
        f"[cortex] This edit {'would break' if is_pending else 'breaks'} {binding.kind} #{binding.id}:",
        quoted(" ".join(binding.title.split()), _LINE_CHARS),
        quoted(f"Contract: {contract.text}", _REASON_CHARS),
        quoted(f"Why: {' '.join(binding.reason.split())}", _REASON_CHARS) if binding.reason else "",
        *(quoted(each, _LINE_CHARS) for each in list(places)[:_PLACES_SHOWN]),
        "Keep to it, or ask the user whether it still stands.",
    ]
    return Push(f"contract {binding.id} {path} {contract.text}", "\n".join(filter(None, lines)), binding.id)
