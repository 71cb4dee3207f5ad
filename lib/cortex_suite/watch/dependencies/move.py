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

    def falls_short_of(self, condition: str) -> bool:
        """Whether that awaits a later version of the package than this, as "flask reaches 4" does."""
        import re

        version = r"\d{1,9}(?:\.\d{1,9})*"
        reaching = r"\s*(?:>=?|≥|reaches|gets to|ships|releases|is at)\s*v?"
        awaited = re.search(rf"(?i){re.escape(self.package)}{reaching}({version})", condition)
        reached = [_numbers(each) for each in re.findall(version, self.after)]
        return bool(awaited and reached and max(reached) < _numbers(awaited[1]))


def between(before: "Versions", after: "Versions") -> list[Move]:
    """A package that only came or went has not moved, nor has one that only lost a spare version."""
    return [
        Move(package, _listed(before[package] - versions or before[package]), _listed(gained))
        for package, versions in after.items()
        if package in before and (gained := versions - before[package] - {""})
    ]


def _numbers(version: str) -> list[int]:
    """Padded, so that 4 is not before 4.0."""
    return [*map(int, version.split(".")), 0, 0, 0][:4]


def _listed(versions: set[str]) -> str:
    return ", ".join(sorted(filter(None, versions)))
