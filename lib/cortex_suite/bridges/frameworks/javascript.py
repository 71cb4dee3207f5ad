"""Express, Fastify, Koa and Hono."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, Route, Unread, joined, route_paths
from ..routers import FIRST, LAST, NOWHERE, Framework, Mount, Routers, Slot, Verb, verbs
from ..source import Project
from ..strings import literal

_FAMILY = "javascript"
_USUAL_NAMES = re.compile(r"(?i)(?:\bapp|\bserver|\bfastify|\binstance|router|routes)$")
_VERBS = {**verbs(), "all": Verb(ANY_METHOD)}
_PREFIX = Slot(None, ("prefix",))

EXPRESS = Framework(
    _FAMILY,
    marks=frozenset({"express", "express-promise-router"}),
    verbs={**_VERBS, "ws": Verb("GET")},
    makers={"Router": NOWHERE, "express": NOWHERE},
    groups={"route": FIRST},
    mounts={"use": Mount(FIRST)},
)
FASTIFY = Framework(
    _FAMILY,
    marks=frozenset({"fastify", "FastifyInstance"}),
    verbs={
        **_VERBS,
        "route": Verb("GET", Slot(None, ("url", "path")), Slot(None, ("method",)), Slot(None, ("handler",))),
    },
    mounts={"register": Mount(_PREFIX)},
)
KOA = Framework(
    _FAMILY,
    marks=frozenset({"koa-router", "@koa/router"}),
    verbs={**_VERBS, "del": Verb("DELETE")},
    makers=dict.fromkeys(["Router", "KoaRouter", "koaRouter"], _PREFIX),
    mounts={"use": Mount(FIRST), "mount": Mount(FIRST)},
)
HONO = Framework(
    _FAMILY,
    marks=frozenset({"hono", "Hono", "OpenAPIHono"}),
    verbs={**_VERBS, "on": Verb("GET", Slot(1), FIRST)},
    groups={"basePath": FIRST},
    mounts={"route": Mount(FIRST)},
)
_BY_WORD = {"express": EXPRESS, "fastify": FASTIFY, "koa": KOA, "hono": HONO}

Users = list[tuple[str, Framework]]  # each file that imports a framework


class _ExpressRouters(Routers):
    def routes_of(self, call: Call, verb: Verb) -> Iterator[Route | Unread]:
        return super().routes_of(call, replace(verb, path=LAST) if _follows_its_path(call) else verb)


def _follows_its_path(call: Call) -> bool:
    """In `router.route("/books").put(check, save)` the first argument is no path."""
    return any(made.name == "route" for made in call.lineage())


def routes(project: Project) -> Iterator[Route | Unread]:
    users = [
        (source.path, framework)
        for word, framework in _BY_WORD.items()
        for source in project.mentioning(_FAMILY, [word]).matching(rf"\b{word}\b")
        if any(each.module in framework.marks for each in source.facts.imports)
    ]
    users += [(source.path, EXPRESS) for source in project.calling(_FAMILY, ["express"])]
    for framework in _BY_WORD.values():
        if any(used is framework for _, used in users):
            table = replace(framework, looks_like_route=partial(_looks_like_route, framework, users))
            found = (_ExpressRouters if framework is EXPRESS else Routers)(project, table).routes()
            yield from _autoloaded(project, found) if framework is FASTIFY else found


def _looks_like_route(framework: Framework, users: Users, call: Call) -> bool:
    """A router of unknown origin belongs to the framework that is imported nearest to it."""
    if not _has_a_path_and_a_handler(call):
        return False
    marks = call.marks()
    if any(marks & each.marks for each in _BY_WORD.values()):
        return False
    folders = call.place.file.split("/")
    _, nearest = max(users, key=lambda user: len(posixpath.commonprefix([user[0].split("/"), folders])))
    return nearest is framework


def _has_a_path_and_a_handler(call: Call) -> bool:
    """`api.get(path, options)` has the same shape, so the receiver must be named like a server too."""
    given, receiver = call.arguments, call.receiver
    while receiver and receiver.call and receiver.call.receiver:
        receiver = receiver.call.receiver
    if not (given and receiver and _USUAL_NAMES.search(receiver.written)) or "axios" in call.marks():
        return False
    if (handler := call.option("handler")) and not handler.keys:
        return True
    if _follows_its_path(call):
        return True
    has_handler = len(given) > 1 and given[-1].node.type != "object"
    return has_handler and (literal(given[0]) or "").startswith(("/", "*"))


def _autoloaded(project: Project, found: Iterator[Route | Unread]) -> Iterator[Route | Unread]:
    """Fastify's autoload makes a prefix of the folders that a plugin is in."""
    prefixes = dict(_autoload_folders(project))
    for each in found:
        folder = next((folder for folder in prefixes if each.place.file.startswith(f"{folder}/")), None)
        if folder is None or isinstance(each, Unread):
            yield each
            continue
        below = posixpath.dirname(each.place.file.removeprefix(folder))
        prefix = route_paths(joined(prefixes[folder], below.replace("/_", "/:")))[0]
        yield replace(each, path=joined(prefix, each.path.rstrip("/")))


def _autoload_folders(project: Project) -> Iterator[tuple[str, str]]:
    for call in calls_named(project, _FAMILY, ["register"]):
        folder, options = call.option("dir"), call.option("options")
        if folder and "autoload" in call.arguments[0].written.lower() and (name := _relative_folder(folder)):
            prefixes = options.member("prefix") if options else []
            path = posixpath.normpath(posixpath.join(posixpath.dirname(call.place.file), name))
            yield path, (literal(prefixes[0]) or "") if prefixes else ""


def _relative_folder(folder: Expr) -> str:
    """The `routes` of `path.join(__dirname, "routes")`."""
    made = folder.values()[0].call
    return "/".join(literal(each) or "" for each in made.arguments[1:]) if made else ""
