"""The scoreboard, with what hooks saw day by day."""

import time
from collections import Counter
from contextlib import closing
from datetime import date, timedelta

from ...core.operations import Data, operation
from ...watch import observer, visit
from ...watch.activity import KEPT_SECONDS, Activity
from ..context import Context
from ..learning import proof
from .shared import as_json

_KEPT = timedelta(seconds=KEPT_SECONDS)


def _days(activity: Activity) -> list[Data]:
    """In local time, the earliest first."""
    since = time.time() - KEPT_SECONDS
    runs = activity.happenings(observer.RUN, since=since)
    markers = activity.happenings(visit.CAPTURED, since=since)
    series = {
        "passed": [each for each in runs if each.data["verdict"] == "pass"],
        "failed": [each for each in runs if each.data["verdict"] != "pass"],
        "pushes": activity.happenings(visit.PUSHED, since=since),
        "markers": [each for each in markers if each.subject != "refused"],
    }
    counts = Counter((name, date.fromtimestamp(each.at)) for name, seen in series.items() for each in seen)
    days = [date.today() - timedelta(days=ago) for ago in reversed(range(_KEPT.days))]
    return [{"day": str(day)} | {name: counts[name, day] for name in series} for day in days]


@operation(as_json, window_days=proof.scoreboard_.params["window_days"])
def view_scoreboard(context: Context, window_days: int = 14) -> Data:
    """The scoreboard's figures, each day's counts, and whether each mechanism has run."""
    with closing(Activity(context.workspace)) as activity:
        days = _days(activity)
    return proof.scoreboard_.run(context, window_days) | proof.fired.run(context) | {"days": days}
