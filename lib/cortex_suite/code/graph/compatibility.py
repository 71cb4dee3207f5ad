"""Whether a new signature still takes the calls that the old one took. A false alarm costs trust."""

import re
from dataclasses import dataclass

from ...languages.facts import VISIBILITIES
from ..journal import State
from ..links import written_types

BREAKS, MAY_BREAK = "breaks", "may break"

_ANNOTATION = re.compile(r"@[\w.]+(?:\([^()]*\))? |#?\[[A-Z][^\]]{0,600}+\] |^func \([^()]*\)")
_MODIFIER = re.compile(
    r"\b(?:pub(?:\(\w+\))?|public|protected|internal|private|export|final|const|override|mut) "
)
_OPTIONAL = re.compile(r"(?<![=<>!])=(?![=>])|^\w+\?")
_VARIADIC = re.compile(r"^\*|\.\.\.|^params ")
# Only in these can a caller name the parameter that an argument is for.
_NAMED_ARGUMENTS = ("python", "ruby", "csharp", "php")


@dataclass(frozen=True)
class _Callable:
    parameters: list[str]
    around: str  # all that stands before and after them
    required: int
    most: float

    @classmethod
    def of(cls, signature: str, language: str) -> "_Callable | None":
        bare = _MODIFIER.sub("", _ANNOTATION.sub("", signature))
        start = bare.find("(")
        if start < 0 or (" = " in bare[:start] and "=>" not in bare):
            return None
        end = written_types.closing(bare, start)
        parameters = [
            p for p in written_types.split(bare[start + 1 : end], ",") if p not in ("*", "/", "void")
        ]
        rest = [
            each for each in parameters if _VARIADIC.search(each) or (language == "ruby" and each[0] == "&")
        ]
        is_keyword_with_default = re.compile(r"^\w+: \S" if language == "ruby" else "^$").search
        required = [
            p for p in parameters if not (p in rest or _OPTIONAL.search(p) or is_keyword_with_default(p))
        ]
        most = float("inf") if any(each[0] != "&" for each in rest) else len(parameters)
        return cls(parameters, bare[:start] + bare[end:], len(required), most)


def effect(before: State, after: State, language: str) -> str:
    """BREAKS where the number of arguments or the visibility decides it; MAY_BREAK where types would."""
    if VISIBILITIES.index(after.visibility) > VISIBILITIES.index(before.visibility):
        return MAY_BREAK
    old, new = (_Callable.of(state.signature, language) for state in (before, after))
    if old is None or new is None or re.search(r"\bclass\b", before.signature):
        return ""
    if new.required > old.required or new.most < old.most:
        return BREAKS
    kept = zip(old.parameters, new.parameters, strict=False)
    is_same = all(_essence(then, language) == _essence(now, language) for then, now in kept)
    return "" if is_same and old.around == new.around else MAY_BREAK


def _essence(parameter: str, language: str) -> str:
    """What a caller has to agree with: not its default, and mostly not its name."""
    declared = _OPTIONAL.split(parameter.replace("?:", ":"))[0].strip()
    if language in _NAMED_ARGUMENTS:
        return declared
    return re.sub(r"\w+$" if language in ("java", "cpp") else r"^\w+", "", declared)
