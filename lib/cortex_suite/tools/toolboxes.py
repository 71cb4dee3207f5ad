"""The two servers: which operations each has, which it lists, and what it tells a client about itself."""

from ..core.operations import operations_in
from ..core.toolbox import Toolbox
from .context import Context

INSTRUCTIONS = {
    "quartz-ctx": "What this workspace's code is, checked against the disk at every answer. "
    "Start a task with get_api_context, and prefer get_item, get_source and get_outline to grep and to "
    "reading whole files.",
    "cortex": "What earlier sessions learned about this workspace. Call get_anti_patterns before you edit, "
    "and remember when something surprises you or the user corrects you.",
}

_QUARTZ_CORE = (
    *("get_api_context", "get_item", "get_source", "get_outline", "search_items", "list_items"),
    *("get_variants", "get_trait_implementations", "get_builder_methods", "get_return_type_usage"),
    "trace_across_languages",
)
_CORTEX_CORE = ("recall", "get_anti_patterns", "list_patterns", "remember")


def quartz_ctx(context: Context) -> Toolbox:
    from . import boundaries, browse, inventory, items, packet

    return Toolbox(
        context, operations_in([packet, items, browse, boundaries, inventory]), {"core": _QUARTZ_CORE}
    )


def cortex(context: Context) -> Toolbox:
    from . import memory

    return Toolbox(context, operations_in([memory]), {"core": _CORTEX_CORE})
