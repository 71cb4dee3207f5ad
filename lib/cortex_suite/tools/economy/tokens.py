"""Cutting text, getting it back, and what that has saved."""

import re
import time
from collections import defaultdict
from contextlib import closing

from ...core import settings, switches
from ...core.budget import CHARS_PER_TOKEN, clip, counted, estimate_tokens, fit
from ...core.errors import Misuse
from ...core.operations import Data, Param, operation
from ...memory.entries import timestamp
from ...watch.activity import KEPT_SECONDS, Activity
from ...watch.economy import originals, pruning
from ...watch.economy.replacing import SHRUNK
from ..context import Context
from ..observations import finding

UNCUT = 1 << 40  # as a budget, for an answer that has its own
_RECENT = 10
_LINE_CHARS = 2000
_RANGE = re.compile(r"(\d{0,9})(-?)(\d{0,9})")


def _render_optimized(data: Data, _room: int) -> str:
    figures = "{tokensBefore:,} → {tokensAfter:,} tokens, {entriesKept:,} lines kept".format(**data)
    if data["dryRun"]:
        return figures
    return (
        f"{data['optimizedContext']}\n[cortex] {figures}"
        if data["verbose"]
        else str(data["optimizedContext"])
    )


@operation(
    _render_optimized,
    default_chars=UNCUT,
    context=Param("The text", required=True, any_length=True),
    max_tokens=Param(type="integer"),
    threshold=Param("Or: the percentage of it to keep", "number", minimum=0, maximum=100),
    query=Param("What it is needed for"),
    dryRun=Param("Only give the figures", "boolean"),
    verbose=Param("Give the figures too", "boolean"),
)
def optimize(workspace: Context, context: str, query: str = "", **given: float) -> Data:
    """Cut a text to a budget, keeping its most telling lines and every error, in order."""
    place = workspace.workspace
    if "threshold" in given and "max_tokens" not in given:
        room = int(len(context) * given["threshold"] / 100)
    else:
        room = int(given.get("max_tokens") or settings.get(place, "optimize_tokens")) * CHARS_PER_TOKEN
    pruned = pruning.prune(context, room, query)
    before, after = estimate_tokens(context), estimate_tokens(pruned.text)
    if not given.get("dryRun") and switches.is_on(place, "capture"):
        with closing(Activity(place)) as activity:
            # An agent that passes a text as an argument has read it, and written it too.
            activity.record(
                SHRUNK,
                "",
                "optimize",
                before=len(context),
                after=len(pruned.text),
                is_spent=workspace.source == "agent",
            )
    return {
        "optimizedContext": pruned.text,
        "tokensBefore": before,
        "tokensAfter": after,
        "reduction": round(1 - after / before, 4),
        "entriesProcessed": pruned.lines,
        "entriesKept": pruned.kept,
        "stateDistribution": {
            "active": pruned.critical,
            "ready": pruned.kept - pruned.critical,
            "silent": pruned.lines - pruned.kept,
        },
        "dryRun": bool(given.get("dryRun")),
        "verbose": bool(given.get("verbose")),
    }


def _render_output(data: Data, room: int) -> str:
    lines = [f"{each['line']}: {clip(each['text'], _LINE_CHARS)}" for each in data["lines"]]
    return (
        fit(lines, room, "lines", "ask for fewer")
        if lines
        else f"No line that was asked for matches. The output has {counted(data['total'], 'line')}."
    )


@operation(
    _render_output,
    id=Param(required=True),
    lines=Param("Such as 120-180,400-"),
    pattern=Param("A regular expression"),
    around=Param("Lines around each match", "integer", minimum=0, listed=False),
)
def get_output(context: Context, id: str, lines: str = "-", pattern: str = "", around: int = 0) -> Data:
    """Lines of a command's output that was shrunk, by range or by pattern."""
    whole = originals.lines_of(context.workspace, id.strip())
    numbers = _numbers(lines, len(whole))
    if pattern:
        try:
            is_match = re.compile(pattern).search
        except re.error as error:
            raise Misuse(
                f"`pattern` is not a regular expression ({error}): escape its punctuation."
            ) from None
        matching = [number for number in numbers if is_match(whole[number - 1])]
        numbers = sorted(
            {n for at in matching for n in range(max(1, at - around), min(len(whole), at + around) + 1)}
        )
    rows = [{"line": number, "text": whole[number - 1].rstrip("\r")} for number in numbers]
    if switches.is_on(context.workspace, "capture"):
        with closing(Activity(context.workspace)) as activity:
            spent = len(_render_output({"lines": rows, "total": len(whole)}, context.max_chars()))
            activity.record(SHRUNK, "", "fetch", before=0, after=spent)
    return {"lines": rows, "total": len(whole)}


def _numbers(ranges: str, last: int) -> list[int]:
    numbers: set[int] = set()
    for part in ranges.replace(" ", "").split(","):
        if not (part and (bounds := _RANGE.fullmatch(part))):
            raise Misuse(f"`lines` must be ranges such as 120-180,400-, not {clip(ranges, 40)!r}.")
        start, end = int(bounds[1] or 1), int(bounds[3] or last) if bounds[2] else int(bounds[1])
        if bounds[3] and end < start:
            raise Misuse(f"The range {part} runs backwards: write {end}-{start}.")
        numbers.update(range(max(1, start), min(end, last) + 1))
    if not numbers:
        raise Misuse(f"{clip(ranges, 40)} is outside the output, whose lines are 1-{last}.")
    return sorted(numbers)


def savings(context: Context, *, reset: bool) -> Data:
    """Against what the host would have shown the model, less what was fetched back. It can be negative."""
    with closing(Activity(context.workspace)) as activity:
        found = activity.happenings(SHRUNK, since=time.time() - KEPT_SECONDS)
        for each in found if reset else ():
            activity.drop(each)
    rows: list[Data] = [
        {"timestamp": timestamp(each.at), "by": each.subject}
        | {
            "tokensBefore": each.data["before"] // CHARS_PER_TOKEN,
            "tokensAfter": each.data["after"] // CHARS_PER_TOKEN,
        }
        for each in found
        if not (reset or each.data.get("is_spent"))
    ]
    before, after = (sum(row[name] for row in rows) for name in ("tokensBefore", "tokensAfter"))
    by_day: defaultdict[str, int] = defaultdict(int)
    for row in rows:
        by_day[row["timestamp"][:10]] += row["tokensBefore"] - row["tokensAfter"]
    return {
        "totalCommands": sum(row["by"] != "fetch" for row in rows),
        "totalTokensSaved": before - after,
        "averageReduction": round(1 - after / before, 4) if before else 0,
        "recentOptimizations": [row for row in reversed(rows) if row["by"] != "fetch"][:_RECENT],
        "savedByDay": dict(by_day),
    }


def _render_stats(data: Data, room: int) -> str:
    lines = [finding.render_totals(data, room)]
    if data["totalCommands"]:
        saved = "about {totalTokensSaved:,} tokens saved ({averageReduction:.0%})".format(**data)
        lines.append(
            f"{counted(data['totalCommands'], 'output')} shrunk in {KEPT_SECONDS // 86400} days: {saved}"
        )
    most = max([1, *data["savedByDay"].values()])
    for day, saved in data["savedByDay"].items() if data["graph"] else ():
        lines.append(f"{day} {'█' * round(40 * max(0, saved) / most)} {saved:,}")
    return "\n".join(filter(None, lines)) or "No observation is recorded, and no output was shrunk."


@operation(
    _render_stats,
    writes=True,
    reset=Param("Start counting savings anew", "boolean"),
    graph=Param("Savings by day", "boolean"),
)
def stats(context: Context, reset: bool = False, graph: bool = False) -> Data:
    """How much is recorded, and how many tokens shrinking has saved."""
    return context.from_knowledge(finding.totals) | savings(context, reset=reset) | {"graph": graph}
