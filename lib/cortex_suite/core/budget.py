"""The one budgeter: keep the best that fits, then say what was cut and how to get it."""

from collections.abc import Sequence

DEFAULT_CHARS = 8000  # VS Code shows the model only a file's path for anything over 8,192
CHARS_PER_TOKEN = 3  # of text that is dense with code; prose takes about four


def fit(blocks: Sequence[str], room: int, what: str = "lines", advice: str = "raise max_chars") -> str:
    """Join the leading blocks that fit in `room` characters, the note on the rest included."""
    if sum(map(len, blocks)) + len(blocks) - 1 <= room:
        return "\n".join(blocks)
    left = room - len(_note(len(blocks), what, advice))
    kept = []
    for block in blocks:
        if len(block) + 1 > left:
            break
        kept.append(block)
        left -= len(block) + 1
    if not kept and left > 1:
        kept.append(clip(blocks[0], left - 1))
    return "\n".join([*kept, _note(len(blocks) - len(kept), what, advice)])


def shares(needs: Sequence[int], room: int) -> list[int]:
    """Divide the room evenly, except that what one part does not need goes to the others."""
    given = [0] * len(needs)
    for served, part in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        given[part] = min(needs[part], room // (len(needs) - served))
        room -= given[part]
    return given


def fit_sections(sections: Sequence[Sequence[str]], room: int) -> list[str]:
    """Each is a heading and its lines, and gets a share of the room. One with no lines is left out."""
    sections = [each for each in sections if each[1:]]
    rooms = shares([sum(len(line) + 1 for line in each) for each in sections], room)
    return [fit(each, share - 1) for each, share in zip(sections, rooms, strict=True)]


def estimate_tokens(text: str) -> int:
    return -(-len(text) // CHARS_PER_TOKEN)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    usual = noun[:-1] + "ies" if noun.endswith("y") and noun[-2] not in "aeou" else noun + "s"
    return f"{number:,} {noun if number == 1 else plural or usual}"


def _note(cut: int, what: str, advice: str) -> str:
    return f"… {cut:,} more {what}: {advice}." if cut else f"… cut short: {advice}."
