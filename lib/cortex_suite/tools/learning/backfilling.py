"""Old transcripts: the markers that the store lacks, and the prompts on which a cue would have fired."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...core.budget import counted
from ...core.errors import Failure
from ...core.operations import Data, Param, operation
from ...hosts import transcripts
from ...hosts.event import ASKED
from ...memory import backups
from ...memory.curation.gates import Offer
from ...memory.entries import timestamp
from ...memory.knowledge import Knowledge
from ...watch import capture, challenges, stop
from ...watch.activity import Activity
from ..context import Context
from ..memory.serving import one_line
from . import closing as closeout

_DIR = Param("A folder of transcripts. Default: this workspace's, from every host")
_EXAMPLES = 10


def _transcripts(context: Context, folder: str | None) -> list[str]:
    if folder and not Path(folder).is_dir():
        raise Failure(f"{folder} is not a folder: name the one that holds the transcripts.")
    return (
        sorted(map(str, Path(folder).rglob("*.jsonl")))
        if folder
        else transcripts.of_workspace(context.workspace.root)
    )


def _offers(paths: list[str], source: str) -> list[Offer]:
    """The earliest first, so that of two restatements the later one stands."""

    def of_one(path: str) -> Iterator[Offer]:
        for start, row in stop.marked_rows(path)[1]:
            for offer in capture.offers_in(row.text, source, transcripts.session_of(path), row.at):
                yield capture.doubted_if_fed(offer, path, start)

    found = sorted((offer for path in paths for offer in of_one(path)), key=lambda offer: offer.written_at)
    return list({offer.uid: offer for offer in found}.values())


def _commit(knowledge: Knowledge, offers: list[Offer], *, dry_run: bool) -> list[Data]:
    with closing(Activity(knowledge.workspace)) as activity:
        outcomes = capture.commit(knowledge, offers, activity, dry_run=dry_run) if offers else []
    return [
        closeout.outcome_data(each) | ({"id": None, "paired_with": None} if dry_run else {})
        for each in outcomes
    ]


@operation(closeout.render_markers, file=Param("A transcript", required=True))
def capture_file(context: Context, file: str) -> Data:
    """Record the markers of one transcript."""
    if not Path(file).is_file():
        raise Failure(f"{file} is not a file: name a transcript.")
    return context.from_knowledge(
        lambda knowledge: {"markers": _commit(knowledge, _offers([file], "marker"), dry_run=False)}
    )


def _render_backfill(data: Data, _room: int) -> str:
    missed = [each for each in data["markers"] if each["outcome"] != "known"]
    found = f"{counted(len(data['markers']), 'marker')} in {counted(data['transcripts'], 'transcript')}"
    heading = f"{found}, {len(missed):,} not in the store."
    if not missed:
        return heading
    written = "`cortex knowledge undo --class backfill` takes them back."
    ending = written if data["written"] else "That is what --write would do."
    return "\n".join([heading, *map(closeout.outcome_line, missed), ending])


@operation(_render_backfill, dir=_DIR, write=Param("Back the store up, and record them", "boolean"))
def backfill(context: Context, dir: str | None = None, write: bool = False) -> Data:
    """Find the markers that old transcripts hold and the store lacks."""
    paths = _transcripts(context, dir)
    offers = _offers(paths, "backfill")

    def answer(knowledge: Knowledge) -> Data:
        if write and offers:
            backups.make(knowledge.store(), label="before-backfill")
        return {
            "transcripts": len(paths),
            "written": write,
            "markers": _commit(knowledge, offers, dry_run=not write),
        }

    return context.from_knowledge(answer)


def _render_coverage(data: Data, _room: int) -> str:
    if not data["markers"]:
        return f"No marker was written in {counted(data['days'], 'day')}."
    text = "In the store: {captured:,} of {markers:,} markers ({coverage:.0%})".format(**data)
    return (
        f"{text}; {data['refused']:,} are invalid, and `cortex knowledge backfill` finds {data['missed']:,}."
    )


@operation(_render_coverage, dir=_DIR, days=Param(type="integer", maximum=3650))
def coverage(context: Context, dir: str | None = None, days: int = 14) -> Data:
    """Show what share of the markers that were written reached the store."""
    since = timestamp(time.time() - days * 86400)
    offers = [each for each in _offers(_transcripts(context, dir), "backfill") if each.written_at >= since]

    def answer(knowledge: Knowledge) -> Data:
        outcomes = Counter(each["outcome"] for each in _commit(knowledge, offers, dry_run=True))
        counts = {"markers": len(offers), "captured": outcomes["known"], "refused": outcomes["refused"]}
        missed = len(offers) - outcomes["known"] - outcomes["refused"]
        return counts | {
            "missed": missed,
            "days": days,
            "coverage": outcomes["known"] / len(offers) if offers else None,
        }

    return context.from_knowledge(answer)


def _render_cues(data: Data, _room: int) -> str:
    lines = [f"{kind}: {counted(len(cues), 'cue')}" for kind, cues in data["cues"].items()]
    lines.append(
        f"They fire on {len(data['fired']):,} of this workspace's {counted(data['prompts'], 'prompt')}."
    )
    return "\n".join(lines + [f"{e['kind']} ({e['cue']}): {e['prompt']}" for e in data["fired"][-_EXAMPLES:]])


@operation(_render_cues, dir=_DIR, candidate=Param("Words to try as a cue instead"))
def cues(context: Context, dir: str | None = None, candidate: str = "") -> Data:
    """Replay the cues for challenges on past prompts. --json lists the cues."""
    rows = (row for path in _transcripts(context, dir) for _, rows in transcripts.read(path) for row in rows)
    prompts, fired = [row.text for row in rows if row.kind == ASKED], []
    for prompt in prompts:
        if candidate and candidate.lower() in prompt.lower():
            fired.append({"kind": "candidate", "cue": candidate, "prompt": one_line(prompt)})
        elif not candidate and (found := challenges.classify(prompt)):
            fired.append({"kind": found.kind, "cue": found.cue, "prompt": one_line(prompt)})
    return {"cues": challenges.cues(), "prompts": len(prompts), "fired": fired}
