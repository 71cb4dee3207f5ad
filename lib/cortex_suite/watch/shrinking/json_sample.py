"""Cuts a large JSON document to its shape: a sample of each collection, with its odd members, and counts."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from .alarms import is_error
from .excerpt import mark

LEAST = 8000  # characters: less is likely to be read whole
MOST = 8000
MOST_AROUND = 500  # characters, such as headers before it or a status after it
START = re.compile(r"^[\[{]", re.MULTILINE)
# Members of a collection and characters of a string, from the most generous sample to the least.
SIZES = ((12, 300), (6, 120), (3, 60))
FIRST_MEMBERS = 2
FIELDS_OF_RECORD = 40  # an object with more is a collection
FEW_VALUES = 8  # in a field make it worth a tally
LONGEST_TALLIED = 40  # characters
DEEPEST = 12
RARE = 0.1


def sampled(output: str) -> str | None:
    """None unless the output is one JSON document, give or take a few lines."""
    start = START.search(output, 0, MOST_AROUND)
    if not start or len(output) < LEAST:
        return None
    try:
        document, end = json.JSONDecoder().raw_decode(output, start.start())
    except (ValueError, RecursionError):
        return None
    before, after = output[: start.start()], output[end:].rstrip()
    if len(before + after) > MOST_AROUND:
        return None
    lines = range(before.count("\n"), output.count("\n", 0, end) + 1)
    for members, chars in SIZES:
        sample = Sampler(members, chars, spaced='": ' in output).text(document)
        if len(sample) <= MOST:
            text = f"{before}{mark(lines, 'JSON, of which this is a sample')}\n{sample}{after}"
            return text.encode(errors="backslashreplace").decode()  # JSON can spell half of a surrogate pair
    return None


class Sampler:
    def __init__(self, members: int, chars: int, *, spaced: bool) -> None:
        self._members = members
        self._chars = chars
        # As in the original, so that a pattern made from the sample finds it.
        self._comma, self._colon = (", ", ": ") if spaced else (",", ":")

    def text(self, value: object, depth: int = 0) -> str:
        if isinstance(value, str) and len(value) > self._chars:
            return f"{_dumped(value[: self._chars])}… {len(value):,} characters"
        if not isinstance(value, dict | list):
            return _dumped(value)
        if depth > DEEPEST:
            return "…"
        if isinstance(value, list):
            return f"[{self._collection([''] * len(value), value, depth)}]"
        keys = [_dumped(key) + self._colon for key in value]
        if len(keys) > FIELDS_OF_RECORD:
            return f"{{{self._collection(keys, list(value.values()), depth)}}}"
        fields = (key + self.text(field, depth + 1) for key, field in zip(keys, value.values(), strict=True))
        return f"{{{self._comma.join(fields)}}}"

    def _collection(self, keys: list[str], members: list[object], depth: int) -> str:
        if len(members) <= self._members // 2 + 1:
            return self._comma.join(keys[at] + self.text(each, depth + 1) for at, each in enumerate(members))
        fields: dict[str, dict[int, object]] = defaultdict(dict)
        for at, member in enumerate(members):
            for path, leaf in _leaves(member):
                fields[path][at] = leaf
        chosen = dict.fromkeys([*range(FIRST_MEMBERS), *_odd_ones(fields)])
        shown = sorted(islice(chosen, self._members))
        pieces = [keys[at] + self.text(members[at], depth + 1) for at in shown]
        tallies = list(islice(_tallies(fields), self._members))
        pieces.append("; ".join([f"… {len(members) - len(shown):,} more, {len(members):,} in all", *tallies]))
        return (",\n" if isinstance(members[0], dict) else self._comma).join(pieces)


def _leaves(value: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and depth < DEEPEST:
        for key, field in islice(value.items(), FIELDS_OF_RECORD):
            yield from _leaves(field, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, list) and depth < DEEPEST and value:
        inner = (leaf for member in value for _, leaf in _leaves(member, path, depth + 1))
        yield path, next(filter(_is_error, inner), Ellipsis)
    elif isinstance(value, dict | list):
        yield path, None
    else:
        yield path, value


def _odd_ones(fields: dict[str, dict[int, object]]) -> list[int]:
    """Members that tell of an error, then the first with each field and each rare value, rarest first."""
    errors: dict[str, int] = {}
    firsts: list[tuple[int, int]] = []
    for values in fields.values():
        counts = Counter(values.values())
        rare = max(len(values) * RARE, 1)
        first_with = {value: at for at, value in reversed(values.items())}
        firsts.append((len(values), next(iter(values))))
        if len(counts) <= FEW_VALUES:
            firsts += [(count, first_with[value]) for value, count in counts.items() if count <= rare]
        for value in counts:
            if _is_error(value):
                errors.setdefault(re.sub(r"\d+", "", str(value)), first_with[value])
    return [*errors.values(), *(at for _, at in sorted(firsts))]


def _tallies(fields: dict[str, dict[int, object]]) -> Iterator[str]:
    for path, values in fields.items():
        counts = Counter(values.values())
        is_plain = all(value is not Ellipsis and len(str(value)) <= LONGEST_TALLIED for value in counts)
        if is_plain and 1 < len(counts) <= min(FEW_VALUES, len(values) // 2):
            tally = ", ".join(f"{count} {_dumped(value)}" for value, count in counts.most_common())
            yield f"{path or 'values'}: {tally}"


def _is_error(value: object) -> bool:
    return isinstance(value, str) and is_error(value)


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
