"""The checks in a command line, and how much of each one's outcome the line lets through."""

from itertools import pairwise

from ...core.numbers import is_number
from .programs import SCRIPT, around_relay, identify
from .shell import Step, steps

SHELLS = ("bash", "sh", "zsh")
SEARCHERS = ("grep", "egrep", "rg")
PAGERS = ("head", "tail")
FORGIVING_FLAGS = ("--exit-zero", "--ignore-errors", "-Dmaven.test.failure.ignore", "-DtestFailureIgnore")
PAGER_DEFAULT = 10  # lines
BLANK_LINES = 3  # that a report may start or end with
MOST_STEPS = 100


class Check:
    def __init__(self, name: str, role: str, pipeline: list[Step], later: list[Step], pipefail: bool) -> None:
        self.name = name
        self.role = role
        own = pipeline[0]
        self.redirected = any(">" in word and ">&" not in word for word in own.words)
        self.filters = [step.words for step in pipeline[1:]]
        if own.grouped:
            self.filters += [step.words for before, step in pairwise([own, *later]) if before.then == "|"]
        if self.redirected:  # to a file, which is then shown in part
            self.filters += [step.words for step in later if step.words[0] in (*SEARCHERS, *PAGERS, "sed")]
        joints = {step.then for step in [pipeline[-1], *later][:-1]}
        forgiving = any(word.startswith(FORGIVING_FLAGS) for word in own.words)
        in_background = pipeline[-1].then == "&"
        piped = len(pipeline) > 1 and not pipefail
        code_is_lost = forgiving or in_background or piped or own.words[0] in ("if", "!", "do")
        is_alone = all(step.words[0] in ("echo", "true") for step in later) and own.words[0] not in (
            "if",
            "!",
            "do",
        )
        is_filtered = any(
            words[0] not in ("tee", "cat") and _may_drop(words, BLANK_LINES) for words in self.filters
        )
        # If it said anything at all, some of that is in the output.
        self.shows_any_output = is_alone and not (self.redirected or in_background or is_filtered)
        # Nothing after it ran unless it succeeded.
        self.guards_rest = not code_is_lost and joints <= {"&&", "|"}
        # The line exits 0 only if this did.
        self.zero_is_its = self.guards_rest and (pipefail or "|" not in joints)
        # And with another code only if this did, or could not start.
        self.code_is_its = self.zero_is_its and not self.filters and all(s.words[0] == "echo" for s in later)
        # A tool that fails says so at its end. A script, or a group of commands, may carry on instead.
        is_script_file = role == SCRIPT and name.endswith(".sh")
        self.ends_on_failure = not (is_script_file or forgiving) and (self.guards_rest or not own.grouped)

    def may_hide_failure(self, shown: int) -> bool:
        """Whether the report of a failure could be missing from an output of this many lines."""
        harmless = ("tee", "cat", "tail") if self.ends_on_failure else ("tee", "cat")
        return any(_may_drop(words, shown) for words in self.filters if words[0] not in harmless)


def checks(command: str) -> list[Check]:
    in_shells = _unwrapped(steps(command))
    line = _unwrapped([inner for step in in_shells for inner in _without_relay(step)])[-MOST_STEPS:]
    found = []
    at = 0
    while at < len(line):
        end = at + 1
        if identity := identify(line[at].words):
            while end < len(line) and line[end - 1].then == "|":
                end += 1
            found.append(Check(*identity, line[at:end], line[end:], "o pipefail" in command))
        at = end
    return found


def is_relayed(command: str) -> bool:
    line = steps(command)
    return any(around_relay(step.words) for step in (*line, *_unwrapped(line)))


def _without_relay(step: Step) -> list[Step]:
    """The steps that `cortex relay` runs, in its place. Any other step stays as it is."""
    before, inner = around_relay(step.words) or ([], [])
    if not inner:
        return [step]
    script, *rest = inner
    is_a_script = not rest or rest[0].lstrip("12&").startswith((">", "<"))
    parts = steps(script) if is_a_script else []
    if not parts:
        return [Step([*before, *inner], step.then, grouped=step.grouped)]
    parts[0].words[:0] = before
    parts[-1].then = step.then
    return [Step([*part.words, *rest], part.then, grouped=step.grouped or len(parts) > 1) for part in parts]


def _unwrapped(line: list[Step]) -> list[Step]:
    """With the steps of each `bash -c '…'` in its place."""
    flat = []
    for step in line:
        inner = []
        for shell, flag, script in zip(step.words, step.words[1:], step.words[2:], strict=False):
            if shell.rpartition("/")[2] in SHELLS and flag in ("-c", "-lc", "-ec"):
                inner = [Step(part.words, part.then, grouped=True) for part in steps(script)]
        if inner:
            inner[-1].then = step.then
        flat += inner or [step]
    return flat


def _may_drop(words: list[str], shown: int) -> bool:
    if words[0] in PAGERS:
        counts = [word.lstrip("-n") for word in words[1:] if is_number(word.lstrip("-n"))]
        in_bytes = any(word.startswith("-c") for word in words)
        return in_bytes or shown >= (float(counts[0]) if counts else PAGER_DEFAULT)
    wanted = " ".join(words[1:])
    keeps_failures = "FAIL" in wanted or "test result" in wanted
    return not (words[0] in SEARCHERS and keeps_failures and "-v" not in words and ": ok" not in wanted)
