"""HTTP clients: a table says which calls send what, and the project's own wrappers are seen through."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from . import syntax
from .callers import callers_of
from .expressions import Call, Expr, calls_named
from .halves import ANY_METHOD, HOLE, METHODS, Place, Request
from .mixins import components_running
from .routers import FIRST, NOWHERE, Slot, methods_in
from .source import Project
from .strings import Text, texts

_MAX_WRAPPERS = 4
_NAMES_A_PATH = re.compile(r"(?i)url|uri|path|endpoint|route|resource|href")
_SAYS_A_PATH = re.compile(r"[^?\w]*+\w")
_ORIGIN = re.compile(r"\w+://[^/]*")
_HAS_HOST = re.compile(r"(?:[\w+]+:)?//")


@dataclass(frozen=True)
class Send:
    """A call that sends a request."""

    method: str  # unless `methods` is given
    url: Slot = FIRST
    methods: Slot = NOWHERE


@dataclass(frozen=True)
class Client:
    family: str
    marks: frozenset[str]  # modules, makers and types, one of which the client's origin shows
    sends: Mapping[str, Send]
    base: tuple[str, ...] = ()  # the options that give an instance its base URL
    base_of: Callable[[Call], Expr | None] = lambda _call: None  # a base URL that is given in another way
    resolves_like_a_browser: bool = False  # a path that starts with a slash drops the base's own path
    # For a client whose origin shows nothing, such as an injected one.
    looks_like_request: Callable[[Call], bool] = lambda _call: False


def sends(spell: Callable[[str], str] = str.lower, url: Slot = FIRST) -> dict[str, Send]:
    """A call for each HTTP method."""
    return {spell(method): Send(method, url) for method in METHODS}


def requests_of(project: Project, client: Client) -> Iterator[Request]:
    spelled = (re.split(r"\W", mark)[0] for mark in client.marks)
    if not project.mentioning(client.family, spelled).paths:
        client = replace(client, marks=frozenset())  # no call can show a mark that no file has
    for call in calls_named(project, client.family, client.sends):
        if (call.arguments or call.named) and _is_made_by(client, call) and not call.functions():
            yield from sent(
                call, client.sends[call.name], _bases(call, client), client.resolves_like_a_browser
            )


def _is_made_by(client: Client, call: Call) -> bool:
    """Every `get` of the project is asked, and its marks cost the most to find."""
    return client.looks_like_request(call) or bool(client.marks and call.marks() & client.marks)


def sent(
    call: Call, send: Send, bases: Sequence[str] = ("",), like_a_browser: bool = False, wrappers: int = 0
) -> Iterator[Request]:
    """The requests of one call. Where its path or method is a parameter, those of its function's callers."""
    given, listed = _slot(call, send.url), _slot(call, send.methods)
    for url in _urls(given):
        function = _left_to_callers(url, listed) if wrappers < _MAX_WRAPPERS else None
        callers = _callers(function, call) if function else []
        through_callers = [
            request
            for caller in callers
            if function
            for request in sent(
                Call(call.expr.entered_by(function, caller)), send, bases, like_a_browser, wrappers + 1
            )
        ]
        if any(_SAYS_A_PATH.match(each.url) for each in through_callers):  # else one dynamic call says it all
            yield from through_callers
            return
    for given_here, listed_here in _by_branch(given, listed):
        methods = _methods(listed_here) if listed_here else [send.method]
        for url, place, mixin in _urls_and_places(given_here, call):
            for base in bases if url.value != HOLE and not _HAS_HOST.match(url.value) else [""]:
                full, start = _under_base(base, url.value, like_a_browser)
                origins = {origin for _, origin in url.pieces if origin.node.type != "identifier"}
                has_base = bool(start) or len(origins) > 1
                yield from (
                    Request(each, full, place, has_base, start.rstrip("/"), mixin) for each in methods
                )


def _under_base(base: str, url: str, like_a_browser: bool) -> tuple[str, str]:
    """The whole URL, and as much of the base as it keeps."""
    if like_a_browser and url.startswith("/") and (origin := _ORIGIN.match(base)):
        base = origin[0]
    return f"{base.rstrip('/')}/{url.lstrip('/')}" if base else url, base


def _urls(given: Expr | None) -> list[Text]:
    found = texts(given)
    return [each for each in found if each.value] or found  # `let url = ""` is filled in later


def _methods(listed: Expr) -> list[str]:
    return [ANY_METHOD] if any(each.parameter() for each in listed.values()) else methods_in(listed)


def _by_branch(url: Expr | None, method: Expr | None) -> Iterable[tuple[Expr | None, Expr | None]]:
    """`isNew ? "post" : "put"` beside `isNew ? all : one` makes two requests, not four."""
    urls, methods = url and url.branches(), method and method.branches()
    if urls and methods and urls[0] == methods[0]:
        return zip(urls[1], methods[1], strict=True)
    return [(url, method)]


def _urls_and_places(given: Expr | None, call: Call) -> Sequence[tuple[Text, Place, Place | None]]:
    """A mixin that leaves its path to the components has a request in each that gives one."""
    own = [(url, _place_of(url, call), None) for url in _urls(given)]
    if given is None or not own:
        return own
    of_components = []
    for component in components_running(call.expr):
        for url in _urls(replace(given, component=component)):
            spelled = [each for each in _spelled(url) if each.source.path == component.source.path]
            of_components += [(url, spelled[-1].place, own[0][1])] if spelled else []
    defaults = [each for each in own if not each[0].value.startswith(HOLE)]
    return [*of_components, *defaults] if of_components else own


def _spelled(url: Text) -> list[Expr]:
    return [origin for text, origin in _before_query(url) if text.strip(HOLE + "/")]


def _place_of(url: Text, call: Call) -> Place:
    spelled = _spelled(url)
    return _where(spelled[-1], call) if spelled else _outermost(call).place


def _callers(function: Expr, call: Call) -> list[Call]:
    """In `NewBuilder(url).WithMethod(method)` the method belongs to this chain, not to every other one."""
    callers = callers_of(function)
    chain = [link for _, caller in call.expr.entered for link in caller.chained()]
    return [each for each in callers if each in chain] or callers


def _slot(call: Call, slot: Slot) -> Expr | None:
    """Unlike a route's, a request's options may come from the caller of a wrapper."""
    option = call.option(*slot.names) if slot.names else None
    positional = call.argument(slot.position)
    if positional is None or option is None or call.argument(None, *slot.names):
        return option or positional
    # In `post(path, { url })` the key belongs to the body; in `axios({ url })` to the argument itself.
    own = (member for name in slot.names for member in positional.member(name) if not member.keys)
    return next(own, positional)


def _before_query(url: Text) -> list[tuple[str, Expr]]:
    pieces = []
    for text, origin in url.pieces:
        pieces.append((text.partition("?")[0], origin))
        if "?" in text:
            break
    return pieces


def _left_to_callers(url: Text, method: Expr | None) -> Expr | None:
    """The function whose callers say the rest of the path, or the method. An id is no such rest."""
    before, functions = "", []
    for text, origin in _before_query(url):
        parameter = origin.parameter() if text == HOLE else None
        is_a_path = _NAMES_A_PATH.search(" ".join((origin.written, *origin.keys)))
        is_last = origin == url.pieces[-1][1]
        if parameter and (is_a_path or (is_last and not before.endswith("/"))):
            functions.append(parameter[0])
        elif text == HOLE and (inherited := origin.left_to_subclasses()):
            functions.append(inherited)
        before += text
    if functions:
        return functions[-1]  # the path comes after the base, which may be a constructor's parameter
    parameters = (value.parameter() for value in (method.values() if method else ()))
    return next((each[0] for each in parameters if each), None)


def _outermost(call: Call) -> Call:
    return call.expr.entered[-1][1] if call.expr.entered else call


def _where(spelled: Expr, call: Call) -> Place:
    """A path that a constant holds is listed at the call that uses it, since each use is a request."""
    calls = (*(caller for _, caller in call.expr.entered), call)
    is_inline = any(
        each.expr.source is spelled.source and syntax.contains(each.expr.node, spelled.node) for each in calls
    )
    is_in_a_function = any(each.type in syntax.FUNCTIONS for each in syntax.ancestors(spelled.node))
    return spelled.place if is_inline or is_in_a_function else _outermost(call).place


def _bases(call: Call, client: Client) -> list[str]:
    options = (each.option(*client.base) for each in (call, *call.lineage()) if client.base)
    given = next((each for each in options if each and not each.keys), None) or client.base_of(call)
    return [each.value for each in texts(replace(given, steps=0))] if given else [""]


def under(base: str, request: Request) -> Request:
    """The request as a client with this base URL sends it. One that may name its own host keeps it."""
    if request.url.startswith(HOLE) or "//" in request.url.partition("?")[0]:
        return request
    return replace(request, url=f"{base.rstrip('/')}/{request.url.lstrip('/')}", has_base=True)
