"""The part of YAML that front matter uses: keys with a text or a list of texts."""

import re

FrontMatter = dict[str, list[str]]  # by key in lower case. A text is a list of one.

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"\A\s*---[ \t]*\n\s*(?=[\w-]+:)")
_KEY = re.compile(r"""["']?(\w[\w -]*)["']?:(.*)""")
_QUOTED = r"""(?<!\\)"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*'"""
_MEMBER = re.compile(rf"\s*({_QUOTED}|(?:\{{[^{{}}]*\}}|[^,])+)")
_BLOCK_TEXT = re.compile(r"[|>][+-]?")


def split(text: str) -> tuple[FrontMatter, str]:
    """The front matter, and the rest."""
    block = _BLOCK.match(text)
    lines_of: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in block[1].split("\n") if block else ():
        if keyed := _KEY.fullmatch(line):
            lines = lines_of[keyed[1].strip().lower()] = [keyed[2].strip()]
        elif line.strip() and not line.lstrip().startswith("#"):
            lines.append(line.strip())
    if not (block and lines_of):
        return {}, text
    return {key: list(filter(None, _values(*lines))) for key, lines in lines_of.items()}, text[block.end() :]


def is_unclosed(text: str) -> bool:
    return bool(_OPENING.match(text)) and not _BLOCK.match(text)


def members(text: str) -> list[str]:
    """Of a comma list. The comma in `*.{ts,tsx}` separates nothing."""
    return [value for member in _MEMBER.findall(text) if (value := _scalar(member))]


def _values(first: str, *rest: str) -> list[str]:
    first = _uncommented(first)
    if first.startswith("|") and _BLOCK_TEXT.fullmatch(first):
        return list(rest)
    if _BLOCK_TEXT.fullmatch(first):
        return [" ".join(rest)]
    if not first and rest and rest[0].startswith("-"):
        items = re.split(r"^-(?: +|$)", "\n".join(rest), flags=re.MULTILINE)
        return [_scalar(item.replace("\n", " ")) for item in items]
    text = " ".join([first, *map(_uncommented, rest)]).strip()
    if text.startswith("[") and text.endswith("]"):
        return members(text[1:-1])
    return [_scalar(text)]


def _uncommented(text: str) -> str:
    return re.sub(rf"({_QUOTED})|(?:^|\s)#(?!\d).*", lambda found: found[1] or "", text).strip()


def _scalar(text: str) -> str:
    text = _uncommented(text)
    if not re.fullmatch(_QUOTED, text):
        return "" if text in ("~", "null") else text
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    return re.sub(r'\\(["\\])', r"\1", text[1:-1])
