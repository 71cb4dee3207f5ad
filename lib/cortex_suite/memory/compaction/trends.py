"""How a store's figures have moved: a series of points for each project, kept in `state`."""

from typing import Any

from ..store import Store

Point = dict[str, Any]  # figures, and `createdAt` in Unix milliseconds

WHOLE = "*"  # the series of all projects together
DAY_MS = 86_400_000
_PREFIX = "trend/"
_UNCHANGED_EVERY_MS = 3_600_000
_MOST_POINTS = 500


def points(store: Store, series: str, since: int) -> list[Point]:
    """The oldest first."""
    return [each for each in store.state(_PREFIX + series.lower(), []) if each["createdAt"] >= since]


def add(store: Store, latest: dict[str, Point], keep_since: int) -> None:
    """Add a point to each series. One that only repeats the last takes no lock."""
    news = {name: point for name, point in latest.items() if _is_news(point, points(store, name, keep_since))}
    if not news:
        return
    with store.writing():
        for series, point in news.items():
            kept = [*points(store, series, keep_since), point]
            if len(kept) > _MOST_POINTS:
                kept = thinned(kept, _MOST_POINTS // 2)
            store.set_state(_PREFIX + series.lower(), kept)


def thinned(series: list[Point], most: int) -> list[Point]:
    """The last point of each of `most` equal stretches of time, so a busy day cannot crowd out a month."""
    if len(series) <= most:
        return series
    times = [each["createdAt"] for each in series]
    start, span = min(times), max(times) - min(times) + 1
    return list({(each["createdAt"] - start) * most // span: each for each in series}.values())


def _is_news(point: Point, series: list[Point]) -> bool:
    if not series or series[-1] | {"createdAt": point["createdAt"]} != point:
        return True
    return bool(abs(point["createdAt"] - series[-1]["createdAt"]) >= _UNCHANGED_EVERY_MS)
