"""One span of time against the one before. No figure guesses at what would have happened without us."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..core.budget import CHARS_PER_TOKEN
from ..core.times import seconds_of
from ..hosts import transcripts
from ..hosts.event import BILLED, CALLED, PUSHED, Row
from ..watch import hook, observer, questions, visit
from ..watch.activity import Activity, Happening

# How a figure is known: we saw it happen, a transcript shows that it reached the model, or the agent said so.
OBSERVED, DELIVERED, SELF_REPORTED = "observed", "delivered", "self-reported"
OUTCOME = "outcome"  # a kind of happening, whose subject is what the agent reported at closeout
PUSH_NAMES = {
    "brief": "briefs",
    "anchor": "reminders",
    "guard": "warnings at an edit",
    "failure": "warnings at a failure",
    "recurrence": "requests for a trap",
    "breakage": "callers left behind",
    "contract": "contracts at an edit",
    "challenge": "challenges raised",
    "wall": "walls at a dependency move",
    "marker": "reports on markers",
    "relay": "hints to relay",
    "nudge": "nudges to be brief",
}


@dataclass(frozen=True)
class Figure:
    name: str
    basis: str
    now: float | None
    before: float | None
    unit: str = "count"  # or share


@dataclass
class _Transcribed:
    """What the transcripts show, each with its time."""

    pushes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by session
    lookups: list[tuple[float, bool]] = field(default_factory=list)  # and whether it repeats an earlier one
    requests: dict[tuple[str, str], tuple[float, Row]] = field(default_factory=dict)


def figures(
    activity: Activity, transcript_paths: list[str], span: float, *, with_tokens: bool
) -> list[Figure]:
    end = time.time()
    starts = (end - span, end - 2 * span)
    seen = _read(transcript_paths, starts[1])

    def figure(name: str, basis: str, values: list[tuple[float, float]], unit: str = "count") -> Figure:
        """The sum of the values in each span, or for a share their mean."""
        spans = [[value for at, value in values if start < at <= start + span] for start in starts]
        if unit == "share":
            now, before = (sum(each) / len(each) if each else None for each in spans)
            return Figure(name, basis, now, before, unit)
        return Figure(name, basis, sum(spans[0]), sum(spans[1]))

    def of(kind: str, value: Callable[[Happening], float] = lambda _each: 1) -> list[tuple[float, float]]:
        return [(each.at, value(each)) for each in activity.happenings(kind)]

    failures, pushes = activity.happenings(observer.FAILED), activity.happenings(visit.PUSHED)
    first_session = {each.subject: each.session for each in reversed(failures)}
    once_a_session = {(each.session, each.subject): each for each in reversed(failures)}.values()
    found = [
        figure("build and test runs", OBSERVED, of(observer.RUN)),
        figure("  green", OBSERVED, of(observer.RUN, lambda run: run.data["verdict"] == "pass"), "share"),
        figure("distinct failures", OBSERVED, [(each.at, 1) for each in once_a_session]),
        figure(
            "  seen in an earlier session",
            OBSERVED,
            [(e.at, e.session != first_session[e.subject]) for e in once_a_session],
        ),
        figure("markers captured", OBSERVED, of(visit.CAPTURED, lambda each: each.subject != "refused")),
        figure("challenges", OBSERVED, of(questions.CHALLENGED)),
        figure("lookups", OBSERVED, [(at, 1) for at, _ in seen.lookups]),
        figure("  identical repeats", OBSERVED, [(at, is_repeat) for at, is_repeat in seen.lookups]),
        figure("pushes sent", OBSERVED, [(each.at, 1) for each in pushes]),
    ]
    delivered = list(_delivered(activity, pushes, seen))
    for mechanism, name in PUSH_NAMES.items():
        if mechanism in ("guard", "failure") or any(each.subject == mechanism for each in pushes):
            found.append(
                figure(f"  {name}", DELIVERED, [(e.at, 1) for e in delivered if e.subject == mechanism])
            )
    found.append(figure("closeouts", SELF_REPORTED, of(OUTCOME)))
    found.append(
        figure(
            "  with a passing build", SELF_REPORTED, of(OUTCOME, lambda each: each.subject == "build_pass")
        )
    )
    if with_tokens:
        requests = seen.requests.values()
        found += [
            figure("model requests", OBSERVED, [(at, 1) for at, _ in requests]),
            figure(
                "  tokens read, cached ones too", OBSERVED, [(at, row.context_tokens) for at, row in requests]
            ),
            figure("  tokens written", OBSERVED, [(at, row.output_tokens) for at, row in requests]),
            figure(
                f"tokens pushed, at {CHARS_PER_TOKEN} characters each",
                DELIVERED,
                [(each.at, each.data["chars"] // CHARS_PER_TOKEN) for each in delivered],
            ),
        ]
    return found


def _delivered(activity: Activity, pushes: list[Happening], seen: _Transcribed) -> Iterator[Happening]:
    """Each line of a transcript proves one push. VS Code logs none, but confirms the edit warned of."""
    confirmed = {(each.session, each.subject) for each in activity.happenings(hook.CONFIRMED)}
    used = Counter[tuple[str, str]]()
    for push in pushes:
        key = (push.session, push.data["opening"])
        used[key] += 1
        proofs = sum(text.count(push.data["opening"]) for text in seen.pushes[push.session])
        if used[key] <= proofs or (
            push.data["is_pending"] and (push.session, push.data["call"]) in confirmed
        ):
            yield push


def _read(paths: list[str], since: float) -> _Transcribed:
    seen = _Transcribed()
    for path in dict.fromkeys(map(os.path.realpath, paths)):
        if not os.path.isfile(path) or (at := os.path.getmtime(path)) < since:
            continue
        session, asked = transcripts.session_of(path), set[str]()
        for offset, rows in transcripts.read(path):
            for row in rows:
                at = seconds_of(row.at) or at
                if row.kind == PUSHED:
                    seen.pushes[session].append(row.text)
                elif row.kind == CALLED and _is_ours(row.text.partition(" ")[0]):
                    seen.lookups.append((at, row.text in asked))
                    asked.add(row.text)
                elif row.kind == BILLED:
                    # A resumed conversation's transcript can repeat the requests of the one before.
                    seen.requests[(row.id, "") if row.id else (path, str(offset))] = (at, row)
    return seen


def _is_ours(tool: str) -> bool:
    """Hosts spell it mcp__cortex__recall, mcp_cortex_recall or cortex-recall."""
    name = tool.removeprefix("mcp").lstrip("_").replace("-", "_")
    is_a_write = any(
        verb in name for verb in ("remember", "save", "record", "set_", "resolve_", "update", "closeout")
    )
    return name.startswith(("cortex_", "quartz_ctx_")) and not is_a_write
