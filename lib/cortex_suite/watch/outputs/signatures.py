"""A fault's name: what is wrong, without whatever differs from one run to the next.

Users' traps store these. A change to what this module returns unlinks a trap from its failure.
"""

import re
import zlib

from .rules import CRASH, MENTION, TEST, Fields

LONGEST_MESSAGE = 70
LONGEST_TEST = 70
LONGEST_VALUE = 24  # runners abridge longer ones, unless they are verbose
SUITE_MESSAGE = 80
SUITE_SHORTEST_MESSAGE = 13

QUOTED = r"""(?<!\w)(?:'([^']*)'|"([^"]*)"|`([^`']*)[`']|\u2018([^\u2019]*)\u2019)"""
ADVICE = r"(?i)[;.,(] ?(?:did you mean|maybe you meant|perhaps you|have you|help:).*"
# An address, a hash, an id, a temporary name.
VOLATILE = r"0x[0-9a-fA-F]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\btmp[\w.]{6,}"
FOLDERS = r"(?<![\w.@~/\\-])(?:[A-Za-z]:|\w+:/)?(?:[.~]*[/\\])(?:[^\s/\\'\"`]+[/\\])*"
NUMBER = r"(?<![\w.])-?\d[\w.:+-]*"
# These say nothing of which fault it is, so its file has to.
COMMON_TYPES = {
    "int", "str", "string", "String", "number", "float", "double", "long", "char", "bool", "boolean", "None",
    "null", "undefined", "void", "any", "object", "bytes", "list", "dict", "const",
}  # fmt: skip
# These are the same fault wherever they surface.
MISSING_NAMES = (
    "ModuleNotFoundError", "ImportError", "NameError", "ReferenceError", "LoadError", "Cannot find module",
    "Cannot find package", "ClassNotFoundException", "NoClassDefFoundError", "Call to undefined",
)  # fmt: skip


def signature(kind: int, prefix: str, fields: Fields) -> str:
    if prefix in ("rust", "assert"):
        return suite_signature(prefix, {**fields, "message": _steady(fields.get("message", ""))})
    message = _steady(re.sub(ADVICE, "", fields.get("message", "")))
    if kind in (TEST, CRASH, MENTION):
        what, where = _raised(message, fields)
    else:
        what, where = _diagnosed(message, fields)
    name = ":".join(filter(None, [prefix, fields.get("code"), _clipped(what, LONGEST_MESSAGE)]))
    return _safe(f"{name}@{_clipped(where, LONGEST_TEST)}" if where else name)


def suite_signature(prefix: str, fields: Fields) -> str:
    """Cortex Suite's form for Rust: `rust:E0425:symbol`, `rust:E0308:message@file`, `assert:message@test`."""
    message = fields.get("message", "")
    digitless = " ".join(re.sub("[0-9]", "", message)[:SUITE_MESSAGE].split())
    where = fields.get("test") or _file_name(fields)
    if prefix == "assert":
        return _safe(f"assert:{digitless if len(digitless) >= SUITE_SHORTEST_MESSAGE else ''}@{where}")
    head = f"rust:{fields['code']}" if "code" in fields else "rust"
    symbol = message.partition("`")[2].partition("`")[0].strip()
    if "code" in fields and 0 < len(symbol) <= SUITE_MESSAGE:
        return _safe(f"{head}:{symbol}")
    return _safe(f"{head}:{digitless}@{where}" if where else f"{head}:{digitless}")


def _diagnosed(message: str, fields: Fields) -> tuple[str, str]:
    """A code and the names in the message are enough; without a code it takes the whole message."""
    names = [fields["symbol"]] if "symbol" in fields else ["".join(q) for q in re.findall(QUOTED, message)]
    if "code" in fields and names:
        what = ",".join(dict.fromkeys(names))
    else:
        what = _words(f"{message} {fields.get('symbol', '')}")
    distinctive = any(set(re.findall(r"[A-Za-z_]\w*", name)) - COMMON_TYPES for name in names)
    return what, "" if distinctive else _file_name(fields)


def _raised(message: str, fields: Fields) -> tuple[str, str]:
    message = re.sub(r"^(?:[\w$]+(?:\.|::|\\))+(?=[A-Z]\w*(?::|$))", "", message)  # the exception's package
    if any(name in message for name in MISSING_NAMES):
        return _words(re.split(r" \(| imported from | for [#\w]+[:<]", message)[0]), ""
    message = re.sub(r"^Assertion(?:Failed)?Error(?: \[\w+\])?: ", "", message)
    if "test" in fields:
        message = re.sub(QUOTED, _short_value, message)
        message = re.sub(r"(?<![\w>])[\[{].*[\]}]", "", message)
    message = re.sub(r"#?<[\w.:]+[ :].*>", "", message)  # an object's state
    return _words(message), fields.get("test") or _file_name(fields)


def _short_value(quoted: re.Match[str]) -> str:
    is_name = quoted[0][1:-1].isidentifier() and "==" not in quoted.string
    return quoted[0] if is_name or (len(quoted[0]) <= LONGEST_VALUE and "..." not in quoted[0]) else ""


def _steady(message: str) -> str:
    return re.sub(VOLATILE, "", re.sub(FOLDERS, "", message))


def _words(message: str) -> str:
    """Words and operators; no numbers, no punctuation."""
    words = re.findall(
        r"[\w$][\w$./@-]*|[=!<>]=+|(?<=['\u2018])[^\w\s](?=['\u2019])", re.sub(NUMBER, "", message)
    )
    return " ".join(word.rstrip(".-") for word in words)


def _file_name(fields: Fields) -> str:
    return fields.get("file", "").replace("\\", "/").rpartition("/")[2]


def _clipped(text: str, limit: int) -> str:
    """Two texts that differ only after the cut still differ."""
    if len(text) <= limit:
        return text
    return f"{text[:limit].rstrip()}~{zlib.crc32(text.encode(errors='replace')) & 0xFFFF:04x}"


def _safe(name: str) -> str:
    """Fit for a shell argument in single quotes. PowerShell takes the curly ones for quotes too."""
    return "".join(char for char in name if char.isprintable() and char not in "'\u2018\u2019\u201a\u201b")
