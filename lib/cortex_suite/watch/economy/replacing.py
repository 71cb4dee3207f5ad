"""A long result is replaced by a short one that says how to get the rest."""

from ... import hosts
from ...core import switches
from ...core.workspace import Workspace
from ...hosts import claude_code
from ...hosts.payload import Payload
from .. import shrinking
from ..outputs.commands import is_relayed
from ..push import Push
from ..visit import Visit

SHRUNK = "shrunk"  # a kind of happening, whose subject is hook, relay or optimize


def shrunk_text(place: Workspace, command: str, output: str, exit_code: int | None) -> str | None:
    """None if the output should pass as it is."""
    if len(output) < shrinking.LEAST_CHARS or not is_on(place):
        return None
    text = shrinking.shrink(command, output, exit_code)
    if text is None:
        return None
    from . import originals

    return with_the_way_back(text, output, originals.keep(place, output))


def is_on(place: Workspace) -> bool:
    """With nothing captured there would be no original to go back to."""
    return switches.is_on(place, "shrink") and switches.is_on(place, "capture")


def with_the_way_back(text: str, output: str, name: str) -> str:
    lines = output.removesuffix("\n").count("\n") + 1
    ways = f'get_output(id: "{name}", lines or pattern), or `cortex output {name} --lines A-B`'
    return f"{text.rstrip()}\n[cortex] Shrunk from {lines:,} lines. For more: {ways}."


def _is_for_the_hook(command: str) -> bool:
    """What a relay prints has been shrunk already."""
    return shrinking.may_shrink(command) and not is_relayed(command)


def replacement(visit: Visit, payload: Payload) -> str | None:
    event = visit.event
    if len(event.output) < shrinking.LEAST_CHARS or not _is_for_the_hook(event.command):
        return None
    host = hosts.named(event.host)
    has_ended_well = event.name == host.after_tool and not event.is_unfinished
    result = host.replaceable(event, payload) if has_ended_well else None
    text = shrunk_text(visit.place, event.command, result.whole, event.exit_code) if result else None
    if (
        result
        and text
        and visit.may_record
        and not visit.activity.is_echo(f"shrunk:{event.session}:{event.id}:{text[-60:]}")
    ):
        visit.record(SHRUNK, "hook", before=result.seen_chars, after=len(text))
    return text


def suggest_relay(visit: Visit) -> None:
    event = visit.event
    if claude_code.lost_its_middle(event) and _is_for_the_hook(event.command) and is_on(visit.place):
        advice = "For every failure in it and little else, run it again as: cortex relay -- COMMAND"
        visit.offer("relay", [Push("", f"[cortex] The host dropped a part of that output. {advice}")])
