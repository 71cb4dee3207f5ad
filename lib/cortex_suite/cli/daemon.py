"""The commands of the daemon and the dashboard."""

import os
import sys
import webbrowser
from argparse import SUPPRESS, ArgumentTypeError
from dataclasses import replace

from ..core import environment, workspace
from ..core.commands import Arguments, Program
from ..core.errors import Failure
from ..core.numbers import is_number
from ..core.operations import Data
from ..core.workspace import Workspace
from ..web import admission, process
from ..web.config import LAST_PORT, LOOPBACK, Config
from . import compaction_report
from .shared import context_of, show


def _place(arguments: Arguments) -> Workspace:
    """A daemon serves the whole workspace, wherever in it a command is run."""
    return workspace.find_or_new(context_of(arguments).workspace.root)


def _render(data: Data, _room: int) -> str:
    if not data["running"]:
        return "Stopped." if data.get("stopped") else f"No daemon is running for {data['workspace']}."
    lines = [
        f"Listening on {data['url']} for {data['workspace']} (process {data['pid']})",
        f"Stream: {data['streamUrl']}",
        f"Token: in {data['tokenFile']}" if data["tokenFile"] else "Token: that of CORTEXA_DAEMON_TOKEN",
    ]
    return "\n".join([*lines, f"Log: {data['logFile']}"] if data["logFile"] else lines)


def start(arguments: Arguments) -> None:
    place = _place(arguments)
    if arguments.foreground or arguments.detached:
        _serve(arguments, place)
        return
    given = {"--host": arguments.host, "--port": arguments.port, "--ws-port": arguments.ws_port}
    flags = [f"{flag}={value}" for flag, value in given.items() if value is not None]
    flags += [f"--allow-host={name}" for name in arguments.allow_host]
    show(arguments, process.start(place, flags + _store_flag(arguments)), _render)


def _store_flag(arguments: Arguments) -> list[str]:
    return [f"--db={os.path.abspath(arguments.db)}"] if arguments.db else []


def _serve(arguments: Arguments, place: Workspace) -> None:
    config = Config.from_environment()
    config = replace(
        config,
        host=arguments.host or LOOPBACK,
        port=config.port if arguments.port is None else arguments.port,
        stream_port=config.stream_port if arguments.ws_port is None else arguments.ws_port,
        host_names=tuple(name.lower() for name in arguments.allow_host),
    )

    def announce(data: Data) -> None:
        if not admission.is_loopback(config.host):
            data["notes"].append(f"Other machines can reach it on {config.host}, and nothing is encrypted.")
        show(arguments, data, _render)
        sys.stdout.flush()

    arguments.repo = place.root
    process.run(lambda: context_of(arguments), config, announce, detached=arguments.detached)


def status(arguments: Arguments) -> int:
    found = process.status(_place(arguments))
    show(arguments, found, _render)
    return 0 if found["running"] else 1


def stop(arguments: Arguments) -> None:
    show(arguments, process.stop(_place(arguments)), _render)


def dashboard(arguments: Arguments) -> None:
    if compaction_report.wants_report(arguments):
        compaction_report.report(arguments)
        return
    place = _place(arguments)
    if environment.switch("CORTEXA_DAEMON_AUTOSTART", True):
        try:
            process.start(place, _store_flag(arguments))
        except Failure:
            # The usual port may be another workspace's, and the link can name any. Other faults recur.
            process.start(place, ["--port=0", *_store_flag(arguments)])
    url = process.page_url(place)
    print(f"{url}\nThe link works once. `cortex daemon stop` ends the daemon.", flush=True)
    if not arguments.no_open:
        webbrowser.open(url)


def _port(text: str) -> int:
    if not (is_number(text) and int(text) <= LAST_PORT):
        raise ArgumentTypeError(f"a port is a number from 0 to {LAST_PORT}")
    return int(text)


def add_commands(program: Program) -> None:
    opening = program.command(
        "dashboard", "see and curate it all in a browser", "cortex dashboard", dashboard
    )
    opening.flag("--no-open", "only print the link")
    compaction_report.takes_report_options(opening)

    daemon = program.command("daemon", "serve the operations over HTTP", "cortex daemon start")
    starting = daemon.command("start", "start it in the background", "cortex daemon start --port 4400", start)
    starting.option("--port", type=_port, help="default: 4312; 0 takes any free one")
    starting.option("--ws-port", type=_port, help="a second port for the stream; default: 4321")
    starting.option("--host", help="the address to listen on; default: loopback")
    starting.option(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name it is reached by"
    )
    starting.flag("--foreground", "stay in the terminal, and log there")
    starting.option("--detached", action="store_true", help=SUPPRESS)
    daemon.command("status", "say where it listens; exit 1 if it does not", "cortex daemon status", status)
    daemon.command("stop", "end it", "cortex daemon stop", stop)
