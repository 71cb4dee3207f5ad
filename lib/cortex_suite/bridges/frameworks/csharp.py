"""ASP.NET: controllers, and minimal APIs."""

import re
from collections.abc import Iterator

from .. import syntax
from ..declarations import Declaration, concrete_classes
from ..expressions import Call, Expr, calls_named
from ..halves import ANY_METHOD, HOLE, METHODS, Route, Unread, joined
from ..routers import FIRST, NOWHERE, Framework, Routers, Slot, Verb, methods_in, routes_at, verbs
from ..source import Project
from ..strings import literal, texts

_VERBS = {f"Http{method.title()}": method for method in METHODS}
_ROUTING = ("Route", "AcceptVerbs", *_VERBS)
_CONVENTIONS = {
    **dict.fromkeys(["MapControllerRoute", "MapRoute"], Slot(1, ("pattern", "template", "url"))),
    "MapHttpRoute": Slot(1, ("routeTemplate",)),
    "MapDefaultControllerRoute": NOWHERE,
}
_DEFAULT_CONVENTION = "{controller=Home}/{action=Index}/{id?}"
_TOKEN = re.compile(r"(?i)\[(controller|action|area)\]|\{(controller|action|area)\b[^{}]*\}")
_LAST_DEFAULT = re.compile(r"/?\{(?:(controller|action)=(\w+)|\w+\?)\}$")
_PATTERN = Slot(0, ("pattern",))
# What `MapIdentityApi` declares inside the framework.
_IDENTITY_API = {
    "GET": "confirmEmail manage/info",
    "POST": "register login refresh resendConfirmationEmail forgotPassword resetPassword "
    "manage/2fa manage/info",
}


def _maps_an_endpoint(call: Call) -> bool:
    """No other library has these names, but for `Map`, which object mappers have too."""
    if call.name != "Map":
        return not call.functions()
    has_path = (literal(call.argument(0)) or "").startswith("/")
    return has_path and any(map(_is_a_handler, call.arguments[-1].values()))


def _is_a_handler(given: Expr) -> bool:
    """`app.Map("/admin", admin => admin.UseX())` sets up middleware; a handler's parameters have types."""
    declared = syntax.parameters(given.node)
    return given.is_function and all(each.type != "implicit_parameter" for each in declared)


MINIMAL_APIS = Framework(
    "csharp",
    marks=frozenset(),
    verbs={
        **verbs(lambda method: f"Map{method.title()}", Verb("", _PATTERN)),
        "MapMethods": Verb(ANY_METHOD, _PATTERN, Slot(1, ("httpMethods",))),
        "Map": Verb(ANY_METHOD),
        **dict.fromkeys(["MapHub", "MapHealthChecks", "MapForwarder"], Verb(ANY_METHOD, handler=NOWHERE)),
    },
    groups={"MapGroup": FIRST},
    looks_like_route=_maps_an_endpoint,
)


def routes(project: Project) -> Iterator[Route | Unread]:
    yield from _minimal_apis(project)
    yield from _controllers(project)


def _minimal_apis(project: Project) -> Iterator[Route | Unread]:
    if not project.calling("csharp", {*MINIMAL_APIS.verbs, "MapIdentityApi", "CreateBuilder"} - {"Map"}):
        return
    routers = Routers(project, MINIMAL_APIS)
    yield from routers.routes()
    for call in calls_named(project, "csharp", ["MapIdentityApi"]):
        for prefix in routers.prefixes(call.receiver):
            for method, paths in _IDENTITY_API.items():
                yield from (Route(method, joined(prefix, path), call.place) for path in paths.split())


def _controllers(project: Project) -> Iterator[Route | Unread]:
    conventions = _conventions(project)
    sources = project.calling("csharp", [*_ROUTING, "RoutePrefix", "ApiController"])
    if conventions:
        sources += project.mentioning("csharp", ["Controller", "ControllerBase"])
    for controller in concrete_classes(project, "csharp", sources):
        if _is_controller(controller):
            for overrides in filter(_is_action, controller.overrides()):
                yield from _routes_of_action(controller, overrides, conventions)


def _conventions(project: Project) -> list[str]:
    """The patterns for actions that have no path of their own."""
    found = []
    for call in calls_named(project, "csharp", _CONVENTIONS):
        slot = _CONVENTIONS[call.name]
        pattern = _DEFAULT_CONVENTION if slot == NOWHERE else literal(slot.of(call)) or ""
        if "{controller" in pattern and "{action" in pattern:
            found.append(pattern)
    return found


def _is_controller(declared: Declaration) -> bool:
    """ServiceStack and Blazor have a `[Route]` too, on classes that are none."""
    has_verbs = any(method.annotated(*_VERBS) for method in declared.methods)
    is_marked = declared.item.name.endswith("Controller") or declared.inherited("ApiController", "Controller")
    return bool(has_verbs or is_marked) and not declared.inherited("NonController")


def _is_action(overrides: list[Declaration]) -> bool:
    item = overrides[0].item
    if item.visibility != "public" or "static" in item.traits:
        return False
    if any(each.annotated("NonAction") for each in overrides):
        return False
    is_a_hook = item.name == "Dispose" or " override " in overrides[-1].item.signature
    return not is_a_hook or any(each.annotated(*_ROUTING) for each in overrides)


def _routes_of_action(
    controller: Declaration, overrides: list[Declaration], conventions: list[str]
) -> Iterator[Route | Unread]:
    action = next((each for each in overrides if each.annotated(*_ROUTING)), overrides[0])
    names = _names(controller, action)
    prefixes = [_template(each) or "" for each in controller.inherited("Route", "RoutePrefix")]
    for methods, template, attribute in _selectors(action):
        place = attribute.place if attribute else action.place
        if template is not None and template.startswith(("/", "~/")):
            patterns = [template]
        elif prefixes or template is not None:
            patterns = [joined(prefix.lstrip("~"), template or "") for prefix in prefixes or [""]]
        else:
            fitting = (each for each in conventions if ("{area" in each) == ("area" in names))
            patterns = [short for each in fitting for short in _without_defaults(each, names)]
        paths = [joined(_filled(each.lstrip("~"), names)) for each in patterns]
        if any(HOLE in each for each in paths):
            yield Unread(place, "its path is computed")
        elif attribute and not paths:
            yield Unread(place, "it is routed by a convention")
        else:
            for path in paths:
                yield from routes_at(methods, path, place, overrides[0].place)


def _selectors(action: Declaration) -> list[tuple[list[str], str | None, Call | None]]:
    """The methods and the template of each way to reach an action, and the attribute that says so."""
    found: list[tuple[list[str], str | None, Call | None]] = []
    verb_attributes = action.annotated("AcceptVerbs", *_VERBS)
    found += [
        (_methods(each), path, each) for each in verb_attributes if (path := _template(each)) is not None
    ]
    # A verb without a template of its own restricts each [Route], or else the controller's path.
    bare = [each for each in verb_attributes if _template(each) is None]
    if routed := action.annotated("Route"):
        methods = [method for each in bare for method in _methods(each)] or [ANY_METHOD]
        found += [(methods, _template(each), each) for each in routed]
    else:
        found += [(_methods(each), None, each) for each in bare]
    return found or [([ANY_METHOD], None, None)]


def _methods(attribute: Call) -> list[str]:
    if method := _VERBS.get(attribute.name.removesuffix("Attribute")):
        return [method]
    return [method for each in attribute.arguments for method in methods_in(each)]


def _template(attribute: Call) -> str | None:
    position = None if attribute.name.startswith("AcceptVerbs") else 0
    return next((each.value for each in texts(attribute.argument(position, "template", "Route"))), None)


def _names(controller: Declaration, action: Declaration) -> dict[str, str]:
    """What the tokens of a template stand for."""
    names = {
        "controller": controller.item.name.removesuffix("Controller"),
        "action": action.item.name.removesuffix("Async"),
    }
    given = {"action": action.annotated("ActionName"), "area": controller.inherited("Area")}
    return names | {token: literal(found[0].argument(0)) or HOLE for token, found in given.items() if found}


def _filled(template: str, names: dict[str, str]) -> str:
    return _TOKEN.sub(lambda match: names.get((match[1] or match[2]).lower(), HOLE), template)


def _without_defaults(pattern: str, names: dict[str, str]) -> list[str]:
    """A convention, and its shorter forms: `/Home/Index` is also `/Home` and `/`."""
    found = [pattern]
    while (last := _LAST_DEFAULT.search(pattern)) and (not last[1] or names[last[1]] == last[2]):
        pattern = pattern[: last.start()]
        found.append(pattern)
    return found
