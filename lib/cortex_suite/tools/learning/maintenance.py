"""The `knowledge` commands that keep automatic capture honest."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from ...core.budget import counted
from ...core.errors import Failure, Misuse
from ...core.operations import Data, Param, operation
from ...hosts import transcripts
from ...hosts.event import ASKED
from ...memory import backups, glance
from ...memory.curation import audit, pairs
from ...memory.curation.gates import Offer
from ...memory.entries import timestamp
from ...memory.knowledge import Knowledge
from ...watch import capture, challenges, stop
from ...watch.activity import Activity
from ..context import Context
from ..memory import history
from ..memory.serving import QUOTED, entry_data, entry_line, entry_text, one_line
from . import closing as closeout

_DIR = Param("A folder of transcripts. Default: this workspace's, from every host")
_EXAMPLES = 10


# Transcripts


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


# The audit


def _render_audit(data: Data, room: int) -> str:
    if "graded" in data:
        ending = " Too many were bad: auto-commit is now off." if data["turned_off"] else ""
        return f"{'Kept' if data['verdict'] == 'right' else 'Withdrew'} {entry_line(data['graded'])}.{ending}"
    if "grades" in data:
        return (
            "\n".join(
                f"{e['at'][:10]} #{e['entry']} {e['grade']} {e['note']}".rstrip() for e in data["grades"]
            )
            or "No grades yet."
        )
    advice = f"Grade each: cortex knowledge audit ID {'|'.join(audit.GRADES)}"
    texts = [entry_text(each, room) for each in data["sample"]]
    return "\n".join([QUOTED, *texts, advice]) if texts else "Nothing to grade this week."


@operation(
    _render_audit,
    id=Param(type="integer"),
    verdict=Param(choices=audit.GRADES),
    note=Param(),
    list=Param("Show the grades so far", "boolean"),
)
def audit_(
    context: Context, id: int | None = None, verdict: str = "", note: str = "", list: bool = False
) -> Data:
    """Show this week's sample of automatic entries, or grade one."""

    def answer(knowledge: Knowledge) -> Data:
        stores = knowledge.stores("project")
        if list:
            return {"grades": [asdict(each) for store in stores for each in audit.grades(store)]}
        if id is None:
            return {"sample": [entry_data(each) for store in stores for each in audit.sample(store)]}
        if not verdict:
            raise Misuse(f"Give a grade after the id: {', '.join(audit.GRADES)}.")
        store, entry = knowledge.entry(id)
        with knowledge.writing(store):
            return {
                "graded": entry_data(entry),
                "verdict": verdict,
                "turned_off": audit.grade(store, entry, verdict, note),
            }

    return context.from_knowledge(answer)


def _render_switch(data: Data, _room: int) -> str:
    why = f" ({data['why']})" if data.get("why") else ""
    return (
        "Markers are committed as they are captured."
        if data["on"]
        else f"Markers are staged for `cortex review`{why}."
    )


@operation(_render_switch, writes=True, state=Param(choices=("on", "off")))
def auto_commit(context: Context, state: str = "") -> Data:
    """Show or set whether markers are committed unasked."""

    def answer(knowledge: Knowledge) -> Data:
        if state:
            with knowledge.writing(knowledge.store()):
                audit.set_auto_commit(knowledge.store(), on=state == "on", why="")
        return next(
            (dict(each.state(audit.AUTO_COMMIT, {"on": True})) for each in knowledge.stores("project")),
            {"on": True},
        )

    return context.from_knowledge(answer)


@operation(
    history.undo.render,
    history.undo.params,
    class_=Param("Withdraw all that this source committed", choices=audit.AUTOMATIC_SOURCES),
)
def undo(context: Context, id: int | None = None, reason: str = "", class_: str = "") -> Data:
    """Take back the last change, an entry's last change, or a whole class of automatic ones."""
    if not class_:
        return history.undo.run(context, id, reason)
    if id:
        raise Misuse("Give an id or --class, not both.")

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            if withdrawn := audit.withdraw_all(store, class_, context.source, reason):
                return {"entries": [entry_data(each) for each in withdrawn]}
        raise Misuse(f"Nothing stands as `{class_}` left it.")

    return context.from_knowledge(answer)


# Pairs and failures


def _render_pairs(data: Data, room: int) -> str:
    if "would_open" in data:
        return f"Seeding would open {counted(data['would_open'], 'pair')}."
    blocks = [f"{entry_text(each['new'], room)}\n{entry_text(each['old'], room)}\n" for each in data["pairs"]]
    advice = f"Settle each: cortex resolve-pair NEW OLD {'|'.join(pairs.VERDICTS)}"
    return "\n".join([*blocks, advice]) if blocks else "No pair is open."


@operation(
    _render_pairs,
    seed=Param("First pair the entries that came by import or from the team", "boolean"),
    backtest=Param("Only count the pairs that --seed would open", "boolean"),
)
def pairs_(context: Context, seed: bool = False, backtest: bool = False) -> Data:
    """Show the entries that may repeat or contradict each other."""

    def answer(knowledge: Knowledge) -> Data:
        found = {store: pairs.unpaired(store) if seed or backtest else [] for store in knowledge.stores()}
        if backtest:
            return {"would_open": sum(map(len, found.values()))}
        for store, links in found.items():
            with knowledge.writing(store):
                for link in links:
                    store.link(link)
        still_open = [pair for store in found for pair in pairs.open_pairs(store)]
        return {
            "pairs": [
                {"new": entry_data(e.new), "old": entry_data(e.old)} | e.link.fields for e in still_open
            ]
        }

    return context.from_knowledge(answer)


@operation(
    lambda data, _room: f"No trap will be asked for {data['signature']}.", signature=Param(required=True)
)
def recurring_dismiss(context: Context, signature: str) -> Data:
    """Stop asking for a trap about a recurring failure."""

    def answer(knowledge: Knowledge) -> Data:
        with knowledge.writing(store := knowledge.store()):
            store.set_state(
                glance.DISMISSED_FAILURES, sorted({*store.state(glance.DISMISSED_FAILURES, ()), signature})
            )
        return {"signature": signature}

    return context.from_knowledge(answer)
