"""Before the mistake: a line for each trap or decision about the code that a prompt names or a read opens."""

import re

from ..core.budget import clip
from ..core.names import COMMON_NAMES, is_compound, plain
from ..hosts.event import PROMPT
from ..languages import language_of
from ..memory import glance
from ..memory.glance import Glance
from .push import Push
from .visit import Visit

_AT_ONCE = 2
_PROMPT_CHARS = 8000
_MOST_NAMES = 100
_HEADING_CHARS, _REMEDY_CHARS = 200, 120
_NAME = r"`?[^\W\d]\w*+(?:(?:\.|::|#|/|-)\w++)*+\(?"


def remind(visit: Visit) -> None:
    found = _named_by(visit) if visit.event.kind == PROMPT else _anchored_in(visit)
    if found:
        known = {entry for _, _, entry in visit.activity.told(visit.event)} if visit.event.session else set()
        visit.offer("anchor", [_line(each, name) for name, each in found if each.id not in known], _AT_ONCE)


def _anchored_in(visit: Visit) -> list[tuple[str, Glance]]:
    path = visit.relative(visit.event.file)
    found = glance.anchored_in(visit.place.store_path, path) if visit.place.is_set_up else []
    return [(path, each) for each in sorted(found, key=lambda each: each.kind != "trap")]


def _named_by(visit: Visit) -> list[tuple[str, Glance]]:
    names = _code_names(visit.event.prompt[:_PROMPT_CHARS])
    parts = [part for name in names for part in re.findall(r"\w+", name)]
    candidates = [each for store in visit.stores for each in glance.mentioning(store, parts)]
    for file in [name for name in names if language_of(name)][:_AT_ONCE] if visit.place.is_set_up else ():
        candidates += glance.anchored_in_any(visit.place.store_path, file)
    return [(name, each) for each in candidates for name in names if _is_about(each, name)]


def _code_names(prompt: str) -> list[str]:
    """What is written as code, or could only be code. `refund` alone is English; `refund()` is not."""
    names: dict[str, None] = {}
    for match in re.finditer(_NAME, prompt):
        name = re.sub("::|#", ".", match[0].strip("`("))
        starts_sentence = prompt[max(0, match.start() - 4) : match.start()].strip(" ")[-1:] in ("", *".!?:\n")
        is_type = name[0].isupper() and not starts_sentence
        is_code = name != match[0] or is_type or is_compound(name) or "." in name or "/" in name
        if is_code and plain(name) not in COMMON_NAMES:
            names[name] = None
    return list(names)[:_MOST_NAMES]


def _is_about(entry: Glance, name: str) -> bool:
    def ends_in(whole: str, separator: str, end: str) -> bool:
        return f"{separator}{whole}".endswith(f"{separator}{end}")

    if not entry.anchors:  # it is personal, or older than its code: only an identifier is evidence
        return is_compound(name) and name in re.findall(r"\w+", entry.heading)
    return any(
        ends_in(path, "/", name) or (item and (ends_in(item, ".", name) or ends_in(name, ".", item)))
        for path, item in entry.anchors
    )


def _line(entry: Glance, name: str) -> Push:
    said = clip(" ".join(entry.heading.split()), _HEADING_CHARS)
    if entry.remedy and not entry.remedy.startswith(entry.heading.removesuffix("…")):
        said += f" → {clip(' '.join(entry.remedy.split()), _REMEDY_CHARS)}"
    whose = "the team's " if entry.source == "team" else ""
    text = f"[cortex] On {clip(name, 80)}, {whose}{entry.kind} #{entry.id} says:\n> {said}"
    return Push(str(entry.id), text, entry.id)
