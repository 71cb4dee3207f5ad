"""A model may settle pairs, but only in a round where it agrees with the user on pairs that the user settled.

Those are mixed in among the open ones under names that tell nothing, and no answer says which they were.
"""

from dataclasses import astuple, dataclass
from datetime import UTC, datetime, timedelta

from ...core.errors import Misuse
from ..entries import derived_uid, new_uid, now
from ..store import Store
from . import pairs
from .pairs import Pair

LEAST_LABELS, LEAST_AGREEMENT = 5, 0.9
_OPEN_PER_ROUND, _LABELS_PER_ROUND = 10, 10
_BETWEEN_ROUNDS = timedelta(days=1)  # or a judge could find the labels by trying again
_ROUNDS, _SALT = "judged_rounds", "judging_salt"  # keys of `state`
_KEPT_ROUNDS = 50


@dataclass(frozen=True)
class Round:
    at: str
    labels: int
    agreed: int
    applied: int

    @property
    def counts(self) -> bool:
        return self.labels >= LEAST_LABELS and self.agreed >= LEAST_AGREEMENT * self.labels


def rounds(store: Store) -> list[Round]:
    return [Round(*each) for each in store.state(_ROUNDS, [])]


def labels(store: Store) -> list[Pair]:
    return pairs.settled_by(store, "user")


def queue(store: Store) -> dict[str, Pair]:
    """Inside a write. By name, in an order that tells nothing. It stays the same until it is judged."""
    if not store.state(_SALT):
        store.set_state(_SALT, new_uid())

    def named(some: list[Pair], limit: int) -> list[tuple[str, Pair]]:
        by_name = {derived_uid(store.state(_SALT), each.link.uid)[:8]: each for each in some}
        return sorted(by_name.items())[:limit]

    waiting = named(pairs.open_pairs(store), _OPEN_PER_ROUND)
    return dict(sorted(waiting + named(labels(store), _LABELS_PER_ROUND))) if waiting else {}


def judge(store: Store, verdicts: dict[str, str]) -> Round:
    """Inside a write."""
    items, earlier = queue(store), rounds(store)
    if earlier and datetime.now(UTC) - datetime.fromisoformat(earlier[-1].at) < _BETWEEN_ROUNDS:
        raise Misuse("A round was judged less than a day ago. The next one will have to wait.")
    if not items or items.keys() != verdicts.keys():
        raise Misuse(f"Give a verdict on each of loop_queue's {len(items)} items, and on no others.")
    known = {
        name: pair.link.fields["verdict"] for name, pair in items.items() if pair.link.type == pairs.VERDICT
    }
    agreed = sum(_effect(verdicts[name]) == _effect(label) for name, label in known.items())
    applied = 0
    if Round(now(), len(known), agreed, 0).counts:
        for name, pair in items.items():
            is_open = any(each.link.uid == pair.link.uid for each in pairs.open_pairs(store, pair.new.uid))
            if is_open and verdicts[name] != "conflict":  # that takes a fact, which a judge does not have
                pairs.resolve(store, pair.new, pair.old, verdicts[name], "maintenance")
                applied += 1
    done = Round(now(), len(known), agreed, applied)
    store.set_state(_ROUNDS, [astuple(each) for each in (*earlier[-_KEPT_ROUNDS:], done)])
    store.set_state(_SALT, None)
    return done


def _effect(verdict: str) -> str:
    """Either way the older entry retires, and people themselves disagree on which it is."""
    return "duplicate" if verdict == "refinement" else verdict
