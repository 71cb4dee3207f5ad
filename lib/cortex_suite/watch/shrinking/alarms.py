"""Words that tell of an error or a warning, whatever program wrote them."""

import re
from itertools import islice

_ERROR = re.compile(
    r"(?i)(?<![\w/.=-])(?<!\b0 )(?<!\bno )"  # not in a name, nor counted as none
    r"(?:(?:\w+\.)*\w*(?:error|exception)|errors|err!|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?"
    r"|critical|severe|traceback|abort(?:ed|ing)?|killed|segmentation fault|core dumped|timed out|denied"
    r"|refused|cannot|can't|could not|couldn't|unable to|no such|not (?:found|met|ok)|undefined reference"
    r"|out of memory|deadlock|data race|unhandled|uncaught|corrupt(?:ed)?"
    r"|exit(?:ed)?(?: with)? (?:code|status):? [1-9]\d*)"
    r"(?![\w/-]|\.\w|\"?[:= ]+(?:0|null|none|false)\b)"
    r"|level=(?:error|fatal)|^E: |^\s*[\u2715\u2716\u2717\u2718\u00d7] "
)
_WARNING = re.compile(
    r"(?i)(?<![\w/.-])(?<!\b0 )"
    r"(?:\w*warn(?:ing)?s?|deprecat\w+|vulnerabilit\w+|leak(?:s|ed)?|flaky)(?![\w/-]|\.\w)"
)
# One of these is in any line that those two match, and is far cheaper to seek.
_CUES = re.compile(
    r"err|exce|fa[it]|panic|criti|severe|traceb|abort|kill|segm|dump|timed|denied|refus|not|n't|unable"
    r"|no such|undef|memory|deadl|race|unhand|uncau|corrupt|exit|e: |warn|deprec|vulner|leak|flaky"
    r"|[\u2715-\u2718\u00d7]"
)
AROUND_CUE = 80  # characters
MOST_CUES = 1000  # in one line


def error_at(line: str) -> int | None:
    """Where the line first speaks of an error."""
    for cue in islice(_CUES.finditer(line.lower()), MOST_CUES):
        if error := _ERROR.search(line, max(cue.start() - AROUND_CUE, 0), cue.end() + AROUND_CUE):
            return error.start()
    return None


def is_error(line: str) -> bool:
    return error_at(line) is not None


def is_warning(line: str) -> bool:
    return bool(_CUES.search(line.lower()) and _WARNING.search(line))
