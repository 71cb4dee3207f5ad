"""Making the rows of a transcript, from the shapes that hosts have in common."""

import json

from .event import BILLED, CALLED, Row
from .payload import decoded, member, number, text


def words_in(content: object) -> str:
    """Of a string, or of the text blocks in a list: not thinking, images or tool results."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    spoken = (
        block
        for block in content
        if text(block, "type") in ("", "text", "input_text", "output_text") and not member(block, "thought")
    )
    return "\n".join(filter(None, (text(block, "text") for block in spoken)))


def called(tool: str, arguments: object, call: str) -> Row:
    return Row(CALLED, f"{tool} {json.dumps(decoded(arguments), ensure_ascii=False)}", id=call)


def billed(request: str, usage: object, context: tuple[str, ...], output: tuple[str, ...]) -> list[Row]:
    row = Row(BILLED, id=request)
    row.context_tokens = sum(number(usage, key) or 0 for key in context)
    row.output_tokens = sum(number(usage, key) or 0 for key in output)
    return [row] if row.context_tokens or row.output_tokens else []
