"""Whether the agent only repeats what it was shown: then it learned nothing, and may have been told to."""

import json
import re
from collections.abc import Iterator

_WITHIN_BYTES = 16 << 20
_BUFFER_BYTES = 1 << 18
# In the rows that hold what a tool, a page, an attached file or a hook gave the agent.
_SIGNS_OF_INPUT = (
    b'"tool_result"',
    b'_call_output"',
    b'"functionResponse"',
    b'"tool.execution_complete"',
    b'"attachment"',
    b'"hook_',
)


def was_shown(text: str, transcript: str, before: int) -> bool:
    """Whether the first row that holds its words, of those before that offset, is an input."""
    words = _words(json.dumps(text).encode().lower())
    if not (words and transcript):
        return False
    phrase, rarest_first = b" ".join(words), sorted(set(words), key=len, reverse=True)
    for line in _lines_before(transcript, before):
        lowered = line.lower()
        if all(word in lowered for word in rarest_first) and phrase in b" ".join(_words(lowered)):
            return any(sign in line for sign in _SIGNS_OF_INPUT)
    return False


def _lines_before(transcript: str, before: int) -> Iterator[bytes]:
    """One at a time, since holding them all costs more than searching them."""
    with open(transcript, "rb", buffering=_BUFFER_BYTES) as file:
        left = before - file.seek(max(0, before - _WITHIN_BYTES))
        while line := file.readline(left):
            left -= len(line)
            yield line


def _words(spelled_as_json: bytes) -> list[bytes]:
    """Letters alone, so that wrapping, spacing and the line numbers of a read make no difference."""
    return re.findall(rb"[a-z]+", re.sub(rb"(?<!\\)\\++(?:u[0-9a-f]{4}|[nrt])", b" ", spelled_as_json))
