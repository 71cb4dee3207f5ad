"""cpp-httplib and cpr."""

from collections.abc import Iterator

from ..expressions import Call, Expr, calls_named
from ..frameworks.cpp import first_argument
from ..halves import HOLE, Request
from ..requests import Send, sends, sent
from ..routers import Slot
from ..source import Project
from ..strings import texts

_HTTPLIB = sends(str.title)


def requests(project: Project) -> Iterator[Request]:
    if project.mentioning("cpp", ["httplib"]):
        yield from _of_httplib(project)
    if project.mentioning("cpp", ["cpr"]):
        yield from _of_cpr(project)


def _of_httplib(project: Project) -> Iterator[Request]:
    for call in calls_named(project, "cpp", _HTTPLIB):
        if call.arguments and call.receiver and _is_on_a_client(call):
            yield from sent(call, _HTTPLIB[call.name], [_host_of(call.receiver)])


def _is_on_a_client(call: Call) -> bool:
    is_in_the_library = call.expr.source.path.endswith("httplib.h")
    return not is_in_the_library and bool(call.marks() & {"Client", "SSLClient"})


def _host_of(client: Expr) -> str:
    """Of `httplib::Client client("localhost", 8080)`."""
    given = first_argument(client.values()[0])
    host = next((each.value for each in texts(given)), HOLE)
    return host if "://" in host else f"http://{host}"


def _of_cpr(project: Project) -> Iterator[Request]:
    methods = {name + ending: send.method for name, send in _HTTPLIB.items() for ending in ("", "Async")}
    for call in calls_named(project, "cpp", methods):
        if call.arguments and call.receiver and call.receiver.written == "cpr":
            yield from sent(call, Send(methods[call.name], Slot(_url_position(call))))


def _url_position(call: Call) -> int:
    """cpr takes its options in any order, and tells them apart by type."""
    return next((n for n, each in enumerate(call.arguments) if each.written.startswith("cpr::Url")), 0)
