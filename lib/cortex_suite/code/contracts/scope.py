"""The part of a project that a contract is about."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ...core.budget import clip
from ...core.errors import Misuse
from ...languages import LANGUAGES, SUFFIXES, language_of, suffix_of

QUOTES = "`\"'“”‘’"  # noqa: RUF001
_KINDS = ("path", "lang", "ext", "symbol", "repo", "service")
_OTHER_NAMES = {"c++": "cpp", "c#": "csharp", "golang": "go"}
_ANY_STEPS = "**"
_MOST_ALTERNATIVES = 256

Span = tuple[int, int]  # the steps of a path that a selector matched


def steps_of(name: str) -> tuple[str, ...]:
    """The parts of a name, however a language joins them."""
    for separator in ("::", "->", "\\", "/", "#", ":"):
        name = name.replace(separator, ".")
    return tuple(filter(None, name.split(".")))


def has_run(steps: tuple[str, ...], run: tuple[str, ...]) -> bool:
    return any(steps[start : start + len(run)] == run for start in range(len(steps)))


class Scope:
    """Any of its places, in any of its languages, less what `!` marks. With no selector, everything."""

    def __init__(self, selectors: Iterable[str] = ()) -> None:
        self.selectors = [each for text in selectors for each in _listed(text)]
        self._globs: list[list[str]] = []
        self._symbols: list[tuple[str, ...]] = []
        self._languages: set[str] = set()
        self._endings: tuple[str, ...] = ()
        self._exceptions: list[Scope] = []
        for selector in self.selectors:
            self._add(selector)

    def __str__(self) -> str:
        return ", ".join(self.selectors) or "the project"

    def holds(self, path: str, qualified: str = "") -> bool:
        """Of a file, or with `qualified` of an item in it."""
        if not self._is_of_its_kind(path) or any(each.holds(path, qualified) for each in self._exceptions):
            return False
        if not (self._globs or self._symbols):
            return True
        names = (*steps_of(path.rpartition(".")[0]), *steps_of(qualified))
        is_named = bool(qualified) and any(has_run(names, symbol) for symbol in self._symbols)
        return is_named or self.span_in(path) is not None

    def may_hold(self, path: str) -> bool:
        """Whether it holds the file, or could hold an item in it."""
        if not self._symbols:
            return self.holds(path)
        return self._is_of_its_kind(path) and not any(each.holds(path) for each in self._exceptions)

    @property
    def names_items(self) -> bool:
        return bool(self._symbols)

    def span_in(self, path: str) -> Span | None:
        """The outermost part of a path that one of its globs matches."""
        steps = path.lower().split("/")
        return min(filter(None, (_span(glob, steps) for glob in self._globs)), default=None)

    def _is_of_its_kind(self, path: str) -> bool:
        if not (self._languages or self._endings):
            return True
        return language_of(path) in self._languages or path.lower().endswith(self._endings)

    def _add(self, selector: str) -> None:
        kind, _, value = selector.partition(":")
        kind, value = kind.lower(), value.strip(QUOTES + " ")
        if selector.startswith("!"):
            self._exceptions.append(Scope([selector[1:]]))
        elif kind not in _KINDS:
            self._globs += _globs(selector)
        elif not value:
            raise Misuse(
                f"The selector `{selector}` names nothing: write it like path:src/api/** or lang:go."
            )
        elif kind == "path":
            self._globs += _globs(value)
        elif kind == "service":  # a folder of that name, at any depth
            self._globs.append([_ANY_STEPS, *value.lower().strip("/").split("/"), "*"])
        elif kind == "symbol":
            self._symbols.append(steps_of(value.removesuffix("()")))
        elif kind == "lang":
            self._languages.add(_language(value.lower()))
        elif kind == "ext":
            self._endings += ("." + value.lower().lstrip("*."),)
        # `repo:` narrows nothing: a store and its documents belong to one repository.


def _listed(text: str) -> list[str]:
    """A comma within braces belongs to a glob."""
    parts = (each.strip(QUOTES + " \t\n") for each in re.findall(r"(?:\{[^{}]*+\}|[^,])++", text))
    return list(filter(None, parts))


def _language(name: str) -> str:
    """One that we cannot read is kept too, since a rule with no contract may be about it."""
    return name if name in LANGUAGES else language_of(f".{name}") or _OTHER_NAMES.get(name, name)


def _globs(written: str) -> list[list[str]]:
    """As in `.gitignore`, one with a slash before its end starts at the root, and any other anywhere."""
    globs = []
    for text in _alternatives(written.lower().replace("\\", "/")):
        steps = [step for step in text.split("/") if step not in ("", ".")]
        if "/" in text.rstrip("/") or not steps:
            globs.append(steps)
            continue
        globs.append([_ANY_STEPS, *steps])
        is_a_module = suffix_of(text) not in SUFFIXES and "*" not in text  # such as app.billing
        if is_a_module and len(steps_of(text)) > 1:
            globs.append([_ANY_STEPS, *steps_of(text)])
    return globs


def _alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` has two."""
    found = [""]
    for position, piece in enumerate(re.split(r"\{([^{}]*+)\}", glob)):
        choices = piece.split(",") if position % 2 else [piece]
        found = [start + choice.strip() for start in found for choice in choices]
        if len(found) > _MOST_ALTERNATIVES:
            raise Misuse(f"The glob {clip(glob, 60)} has over {_MOST_ALTERNATIVES} alternatives: use `*`.")
    return found


def _span(glob: list[str], steps: list[str]) -> Span | None:
    """What matches a folder matches all that is in it, and a file's suffix may be left out."""
    is_floating = glob[:1] == [_ANY_STEPS]
    spans = {(start, start) for start in range(len(steps) if is_floating else 1)}
    for pattern in glob[1:] if is_floating else glob:
        if pattern == _ANY_STEPS:
            spans = {(start, later) for start, end in spans for later in range(end, len(steps))}
        else:
            spans = {(start, end + 1) for start, end in spans if _matches(pattern, steps, end)}
    return min(spans, default=None)


def _matches(pattern: str, steps: list[str], position: int) -> bool:
    if position == len(steps):
        return False
    step = steps[position]
    if pattern == step or (position == len(steps) - 1 and pattern == step.rpartition(".")[0]):
        return True
    return any(mark in pattern for mark in "*?[") and fnmatchcase(step, pattern)
