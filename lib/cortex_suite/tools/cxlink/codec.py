"""The JSON in which agents pass a task's context to each other. Encoding it only normalises it."""

import json
from dataclasses import replace
from typing import Any

from ...core.errors import Misuse
from ...core.operations import Data, Param, operation, to_json
from ...memory.entries import now
from ..context import Context
from ..economy.tokens import UNCUT
from .protocol import milliseconds

_LISTS = ("concepts", "entities", "constraints")
_FIELDS = {
    **dict.fromkeys(("intent", "scope"), Param(required=True)),
    **dict.fromkeys(_LISTS, Param(type="array")),
    "metadata": Param(type="object"),
}


def _normalised(given: Data, created_at: int) -> Data:
    lists = {name: list(dict.fromkeys(filter(None, map(str.strip, given.get(name, ()))))) for name in _LISTS}
    texts = {name: given[name].strip() for name in ("intent", "scope")}
    return {
        "version": "1.0",
        "createdAt": created_at,
        **texts,
        **lists,
        "metadata": given.get("metadata", {}),
    }


@operation(lambda data, _room: str(data["payload"]), _FIELDS, default_chars=UNCUT)
def cortexa_encode_mcp_ctx(_context: Context, **given: Any) -> Data:
    """A task's context as normalised JSON."""
    return {"payload": to_json(_normalised(given, milliseconds(now())))}


@operation(
    lambda data, _room: to_json(data["decoded"]),
    default_chars=UNCUT,
    payload=Param(required=True, any_length=True),
)
def cortexa_decode_mcp_ctx(_context: Context, payload: str) -> Data:
    """Check and normalise such JSON."""
    try:
        given = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise Misuse(f"`payload` is not JSON ({error}): give what cortexa_encode_mcp_ctx made.") from None
    if not isinstance(given, dict):
        raise Misuse("`payload` must hold an object, with `intent` and `scope`.")
    params = _FIELDS | {"createdAt": Param(type="integer", minimum=0)}
    envelope = replace(cortexa_encode_mcp_ctx, name="a payload with ", params=params)
    checked = envelope.checked({name: given.get(name) for name in params})
    return {"decoded": _normalised(checked, checked.get("createdAt", milliseconds(now())))}
