"""The checks in a command line, and how much of each one's outcome the line lets through."""

from .programs import identify
from .shell import Step, steps

SHELLS = ("bash", "sh", "zsh")
DEFAULT_HEAD = 10


class Check:
    def __init__(self, name: str, role: str, pipeline: list[Step], later: list[Step], pipefail: bool) -> None:
        self.name = name
        self.role = role
        self.filters = [step.words for step in pipeline[1:]]
        self.redirected = any(">" in word and ">&" not in word for word in pipeline[0].words)
        joints = [step.then for step in [pipeline[-1], *later][:-1]]
        piped = bool(self.filters) and not pipefail
        in_background = pipeline[-1].then == "&"
        inverted = pipeline[0].words[0] in ("if", "!", "do")
        # Nothing after it ran unless it succeeded.
        self.guards_rest = not (piped or in_background or inverted) and set(joints) <= {"&&", "|"}
        # The line exits 0 only if this did.
        self.zero_is_its = self.guards_rest and (pipefail or "|" not in joints)
        # And with another code only if this did, or could not start.
        self.code_is_its = self.zero_is_its and not self.filters and all(s.words[0] == "echo" for s in later)

    def may_hide_failure(self, shown: int) -> bool:
        """Whether a line that reports a failure could be missing from an output of this many lines."""
        return any(_may_drop(words, shown) for words in self.filters)


def checks(command: str) -> list[Check]:
    line = _unwrapped(steps(command))
    found = []
    for at, step in enumerate(line):
        if identity := identify(step.words):
            end = at
            while line[end].then == "|" and end + 1 < len(line):
                end += 1
            found.append(Check(*identity, line[at : end + 1], line[end + 1 :], "-o pipefail" in command))
    return found


def _unwrapped(line: list[Step]) -> list[Step]:
    """With the steps of each `bash -c '…'` in its place."""
    flat = []
    for step in line:
        inner = []
        for shell, flag, script in zip(step.words, step.words[1:], step.words[2:], strict=False):
            if shell.endswith(SHELLS) and flag in ("-c", "-lc", "-ec"):
                inner = steps(script)
        if inner:
            inner[-1].then = step.then
        flat += inner or [step]
    return flat


def _may_drop(words: list[str], shown: int) -> bool:
    if words[0] in ("tee", "cat", "tail"):  # a failing run says so at its end
        return False
    if words[0] == "head":
        counts = [word.lstrip("-n") for word in words[1:] if word.lstrip("-n").isdecimal()]
        return "-c" in words or shown >= (float(counts[0]) if counts else DEFAULT_HEAD)
    wanted = " ".join(words[1:])
    keeps_failures = "FAIL" in wanted or "test result" in wanted
    return not (words[0] in ("grep", "egrep", "rg") and keeps_failures and "-v" not in words)
