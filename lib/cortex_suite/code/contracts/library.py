"""A target that is a library's or the language's, and the names that mean it."""

from ...core.names import folded
from ...languages.facts import CALL, Chain
from ..manifests.names import plain, spellings
from .scope import has_run
from .tracing import Traced, module_steps


class Library:
    def __init__(self, target: str, family: str) -> None:
        self._target = target
        self._family = family
        self.steps = module_steps(target, family)
        self._folded = tuple(map(folded, self.steps))

    def has_module(self, module: str, name: str = "") -> bool:
        """Whether an import, as written, takes it or a part of it."""
        if self._family == "go" and plain(self._target) in _go_names(module):
            return True
        return self._starts((*module_steps(module, self._family), name))

    def has(self, traced: Traced) -> bool:
        return any(map(self._starts, self._full_paths(traced)))

    def is_called(self, traced: Traced) -> bool:
        """It is the target, however much of its name is given, or a member of the target."""
        paths = self._full_paths(traced)
        if CALL in traced.path:  # only `Runtime.getRuntime().exec` says whose the member is
            owner, name = self.steps[:-1], self.steps[-1]
            is_of_a_class = bool(owner) and owner[-1][:1].isupper()
            return is_of_a_class and traced.path[-1] == name and any(has_run(each, owner) for each in paths)
        if len(self.steps) == 1:
            is_it = traced.path[-1] == self.steps[0] and traced.is_by_name
            return is_it or (bool(traced.path[1:]) and self._starts(traced.path))
        return any(has_run(each, self.steps) or self._starts(each) for each in paths)

    def _starts(self, path: Chain) -> bool:
        """Names are folded, so that Ruby's `net/http` is its `Net::HTTP`."""
        steps = tuple(map(folded, path))
        if self._family == "java":  # nobody says `com.google` before `gson`
            return has_run(path, self.steps)
        return steps[: len(self._folded)] == self._folded

    def _full_paths(self, traced: Traced) -> list[Chain]:
        """A wildcard counts only if the target names a member of it: any other name may be another's."""
        reaching = (
            each for each in traced.under if each[-1:] != self.steps[-1:] and _overlaps(each, self.steps)
        )
        paths = [traced.path, *((*each, *traced.path) for each in reaching)]
        if self._family == "go":  # the package of `stripe-go` is stripe
            paths.append(tuple(step.removeprefix("go-").removesuffix("-go") for step in traced.path))
        return paths


def _overlaps(opened: Chain, steps: Chain) -> bool:
    """The target goes on from where the opened module ends."""
    return any(opened[-length:] == steps[:length] for length in range(1, len(steps)))


def _go_names(module: str) -> set[str]:
    """The name of the package, and of each that it lies in."""
    steps = module.split("/")
    if "." not in steps[0]:
        return {steps[-1]}
    return {name for end in range(2, len(steps) + 1) for name in spellings("/".join(steps[:end]))}
