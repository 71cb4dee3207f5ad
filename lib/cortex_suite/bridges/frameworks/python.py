"""Flask and FastAPI."""

from collections.abc import Iterator

from ..expressions import Call
from ..halves import Route, Unread
from ..routers import Framework, Mount, Routers, Slot, Verb, verbs
from ..source import Project

_PATH = Slot(0, ("path", "rule"))
_METHODS = Slot(None, ("methods",))


def _declares_a_path(call: Call) -> bool:
    parent = call.expr.node.parent
    is_decorator = parent is not None and parent.type == "decorator"
    is_declaration = is_decorator or call.name in ("add_url_rule", "add_api_route")
    return is_declaration and any(each.written.lstrip("rf'\"").startswith("/") for each in call.arguments[:1])


# Their decorators are alike and their other calls do not collide, so one table serves both.
FLASK_AND_FASTAPI = Framework(
    "python",
    marks=frozenset({"Flask", "Blueprint", "Quart", "FastAPI", "APIRouter"}),
    verbs={
        **verbs(verb=Verb("", _PATH)),
        **dict.fromkeys(["route", "api_route", "websocket"], Verb("GET", _PATH, _METHODS)),
        "add_url_rule": Verb("GET", _PATH, _METHODS, Slot(2, ("view_func",))),
        "add_api_route": Verb("GET", _PATH, _METHODS, Slot(1, ("endpoint",))),
    },
    makers={"Blueprint": Slot(None, ("url_prefix",)), "APIRouter": Slot(None, ("prefix",))},
    mounts={
        "register_blueprint": Mount(Slot(None, ("url_prefix",)), replaces_own_prefix=True),
        "include_router": Mount(Slot(None, ("prefix",))),
        "mount": Mount(Slot(0, ("path",))),
    },
    keeps_final_slash=True,
    looks_like_route=_declares_a_path,
)


def routes(project: Project) -> Iterator[Route | Unread]:
    yield from Routers(project, FLASK_AND_FASTAPI).routes()
