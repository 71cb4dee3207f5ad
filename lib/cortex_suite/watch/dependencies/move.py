"""A package that went from one version to another."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...code.manifests.versions import Versions


class Move:
    def __init__(self, package: str, before: str, after: str) -> None:
        self.package = package
        self.before = before  # as it was written, so perhaps a range; empty if unknown
        self.after = after

    def __str__(self) -> str:
        words = [self.package, "moved"]
        if self.before:
            words += ["from", self.before]
        if self.after:
            words += ["to", self.after]
        return " ".join(words)


def between(before: "Versions", after: "Versions") -> list[Move]:
    """A package that only came or went has not moved, nor has one that only lost a spare version."""
    return [
        Move(package, _listed(before[package] - versions or before[package]), _listed(gained))
        for package, versions in after.items()
        if package in before and (gained := versions - before[package] - {""})
    ]


def _listed(versions: set[str]) -> str:
    return ", ".join(sorted(filter(None, versions)))
