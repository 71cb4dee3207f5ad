"""A fault's name: what is wrong, without whatever differs from one run to the next.

Users' traps store these. A change to what this module returns unlinks a trap from its failure.
"""

import re
import zlib

from .rules import CRASH, LOAD, MENTION, TEST, Fields

LONGEST_MESSAGE = 70
LONGEST_TEST = 70
LONGEST_VALUE = 60  # anything longer is data, not a name
SUITE_MESSAGE = 80
SUITE_SHORTEST_MESSAGE = 13

QUOTED = r"""(?<!\w)(?:'([^']*)'|"([^"]*)"|`([^`']*)[`']|\u2018([^\u2018\u2019]*)\u2019)"""
ADVICE = r"(?i)[;.,(] ?(?:did you mean|maybe you meant|perhaps you|have you|help:).*"
# An address, a hash, an id, a temporary name.
VOLATILE = r"0x[0-9a-fA-F]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\btmp[\w.]{6,}"
FOLDERS = r"(?<![\w.@~/\\-])(?:[A-Za-z]:|\w+:/)?(?:[.~]*[/\\])(?:[^\s/\\'\"`]+[/\\])*"
COMPARISON = r"(?i)(?!\w+(?:Error|Exception)\b)(?:.*\b(?:assert|expect|want|got\b)|.*[ !=]= )"
FIRST_VALUE = r"(?<!\w)['\"`\[{<\d]"
CONTENTS = r"(?<![\w>])[\[{].{0,1000}[\]}]|#?<.{0,1000}>"  # of a collection or an object
NUMBER = r"(?<![\w.])-?\d[\w.:+-]*"
WORD = r"[\w$][\w$./@-]*|[=!<>]=+|(?<=['\u2018])[^\w\s](?=['\u2019])"  # or an operator, or a quoted sign
# These say nothing of which fault it is, so its file has to.
COMMON_TYPES = {
    "int", "integer", "long", "number", "float", "double", "char", "str", "string", "String", "bytes", "bool",
    "boolean", "None", "null", "undefined", "void", "any", "object", "list", "dict", "const", "Option", "Vec",
    "Result", "u8", "u32", "u64", "usize", "i32", "i64", "f32", "f64",
}  # fmt: skip
# These are the same fault wherever they surface.
MISSING_NAMES = (
    "ModuleNotFoundError", "ImportError", "NameError", "ReferenceError", "LoadError", "Cannot find module",
    "Cannot find package", "ClassNotFoundException", "NoClassDefFoundError", "Call to undefined",
)  # fmt: skip


def signature(kind: int, prefix: str, fields: Fields) -> str:
    if prefix in ("rust", "assert") and "symbol" not in fields:
        doctest_anywhere = fields.get("test", "").partition(" (line ")[0]
        steady = {"message": _steady(fields.get("message", "")), "test": doctest_anywhere}
        return suite_signature(prefix, fields | steady)
    message = _steady(re.sub(ADVICE, "", fields.get("message", "").replace("\n", " ")))
    if kind in (LOAD, TEST, MENTION, CRASH):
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
    """An exception or a failed assertion, and the test or the file that it came from."""
    if "raised" in fields:
        message = f"{fields['raised']}: {message}"
    message = re.sub(r"^(?:[\w$]+(?:\.|::|\\))+(?=[A-Z]\w*(?::|$))", "", message)  # the exception's package
    if any(name in message for name in MISSING_NAMES):
        message = re.sub(r"^.*(Cannot find \w+ \S+).*", r"\1", message)
        return _words(re.split(r" \(| for [#\w]+[:<]", message)[0]), ""
    where = fields.get("test") or _file_name(fields)
    message, is_assertion = re.subn(r"^Assertion(?:Failed)?Error(?: \[\w+\])?(?:: |$)", "", message)
    if "test" in fields and (is_assertion or re.match(COMPARISON, message)):
        # The values may be dates or random names, and are abridged unless the runner is verbose.
        return _words(re.split(FIRST_VALUE, message)[0]) or "assert", where
    what = _words(re.sub(CONTENTS, "", re.sub(QUOTED, _unless_long, message)))
    return f"assert {what}".rstrip() if is_assertion else what, where


def _unless_long(quoted: re.Match[str]) -> str:
    return quoted[0] if len(quoted[0]) <= LONGEST_VALUE else ""


def _steady(message: str) -> str:
    return re.sub(VOLATILE, "", re.sub(FOLDERS, "", message))


def _words(message: str) -> str:
    """No numbers, no punctuation."""
    return " ".join(word.rstrip(".-") for word in re.findall(WORD, re.sub(NUMBER, "", message)))


def _file_name(fields: Fields) -> str:
    return fields.get("file", "").replace("\\", "/").rpartition("/")[2]


def _clipped(text: str, limit: int) -> str:
    """Two texts that differ only after the cut still differ."""
    if len(text) <= limit:
        return text
    whole_words = text[:limit].rsplit(" ", 1)[0]
    return f"{whole_words}~{zlib.crc32(text.encode(errors='replace')) & 0xFFFF:04x}"


def _safe(name: str) -> str:
    """Fit for a shell argument in single quotes. PowerShell takes the curly ones for quotes too."""
    return "".join(char for char in name if char.isprintable() and char not in "'\u2018\u2019\u201a\u201b")
