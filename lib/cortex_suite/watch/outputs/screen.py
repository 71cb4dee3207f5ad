"""An output as a terminal would show it, bounded in size."""

import re

KEPT_AT_EACH_END = 400_000  # characters
LONGEST_LINE = 600
HOSTS_CUTS = ("characters truncated]", "lines truncated]", "tokens truncated")
ERASED = r"^.*\r\x1b\[[02]?K"
ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])"


class Screen:
    def __init__(self, output: str) -> None:
        self._unread = 0  # lines, in the middle
        self._gap = 0  # the first line after them
        too_long = len(output) > 2 * KEPT_AT_EACH_END
        self.whole = not (too_long or any(mark in output for mark in HOSTS_CUTS))
        if too_long:
            head, tail = output[:KEPT_AT_EACH_END], output[-KEPT_AT_EACH_END:]
            self._gap = head.count("\n") + 1
            self._unread = output.count("\n", KEPT_AT_EACH_END, -KEPT_AT_EACH_END) - 1
            output = f"{head}\n{tail}"
        if "\x1b" in output:
            output = re.sub(f"{ERASED}|{ESCAPES}", "", output, flags=re.MULTILINE)
        # A carriage return inside a line overwrites what came before it, as progress bars do.
        self.lines = [line.rstrip().rpartition("\r")[2][:LONGEST_LINE] for line in output.split("\n")]
        self._text = "\n".join(self.lines)

    def matches(self, cue: str, pattern: str) -> list[tuple[int, re.Match[str]]]:
        """The lines that start with the pattern, which is compiled only if one of them holds the cue."""
        if cue not in self._text:
            return []
        match = re.compile(pattern).match
        return [(at, found) for at, line in enumerate(self.lines) if cue in line and (found := match(line))]

    def in_output(self, lines: range) -> range:
        """The same lines, numbered as in the output that was given."""
        first, last = (at + self._unread if at >= self._gap else at for at in (lines[0], lines[-1]))
        return range(first, last + 1)
