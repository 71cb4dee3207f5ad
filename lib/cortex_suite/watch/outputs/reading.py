"""What the readers make of an output. A range of lines indexes `output.split("\\n")`."""


class Fault:
    """One distinct fault, however many times the output reports it."""

    def __init__(self, signature: str, message: str, place: str, code: str = "", alias: str = "") -> None:
        self.signature = signature
        self.message = message  # its telling line or two, verbatim but for colour codes
        self.place = place  # "file:line" of the first report, or ""
        self.code = code  # a diagnostic's: "TS2339"
        self.alias = alias  # what Cortex Suite calls it, where that differs; imported traps carry this
        self.kind = 0  # of its report, as in rules.py: the lower, the likelier to be the cause
        self.reports: list[tuple[str, range]] = []  # each report's place, and the lines that it spans


class Reading:
    def __init__(
        self, verdict: str, check: str, signature: str | None, faults: list[Fault], results: list[range]
    ) -> None:
        self.verdict = verdict  # pass, fail or none
        self.check = check  # what was run, whatever its flags: "cargo test", "ruff check + pytest"; or ""
        self.signature = signature  # that of the fault which best stands for the failure
        self.faults = faults  # in the order of the output; a failure that names no cause has none
        self.results = results  # the lines in which the tools sum up their runs
