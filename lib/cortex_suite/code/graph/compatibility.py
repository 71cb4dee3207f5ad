"""Whether a new signature still takes the calls that the old one took. A false alarm costs trust."""

import re
from dataclasses import dataclass

from ...languages.facts import VISIBILITIES
from ..journal import State
from ..links import written_types

BREAKS, MAY_BREAK = "breaks", "may break"

_STRING = re.compile(r"""(?<!\\)(["`])(?:(?!\1)[^\\]|\\.)*+\1|(?<![&<\\])'(?:[^'\\]|\\.)*+'(?!\w)""")
_COMPARISON = re.compile(r" (?:[<>]=?|<<|>>) (?=[\w(-])")
# An annotation or an attribute up to its bracket, or Go's receiver.
_ANNOTATION = re.compile(r"@[\w.]++(?=[ (])|(?<![\w\]])#?(?=\[[A-Z])|^func (?=\()")
_UNBRACKETED_RUBY = re.compile(r"(\bdef [^\s(]++) ?([^(=].*)?$")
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
        bare = _MODIFIER.sub("", _without_annotations(_without_false_brackets(signature)))
        if language == "ruby":
            bare = _UNBRACKETED_RUBY.sub(r"\1(\2)", bare)
        start = _start_of_parameters(bare, language)
        if start is None or (" = " in _outline(bare[:start]) and "=>" not in bare):
            return None
        end = written_types.closing(bare, start)
        parameters = [
            p for p in written_types.split(bare[start + 1 : end], ",") if p not in ("*", "/", "void")
        ]
        rest = [
            each
            for each in parameters
            if _VARIADIC.search(_outline(each)) or (language == "ruby" and each[0] == "&")
        ]
        is_keyword_with_default = re.compile(r"^\w+: \S" if language == "ruby" else "^$").search
        required = [
            p
            for p in parameters
            if not (p in rest or _OPTIONAL.search(_outline(p)) or is_keyword_with_default(p))
        ]
        most = float("inf") if any(each[0] != "&" for each in rest) else len(parameters)
        return cls(parameters, bare[:start] + bare[end:], len(required), most)


def _without_false_brackets(signature: str) -> str:
    """The signs in a string, and those that compare, would be taken for brackets and commas."""
    plain = _STRING.sub(lambda string: re.sub(r"\W", "_", string[0]), signature)
    # Only in a default, since `vector<int > a` closes a bracket.
    head, equals, defaults = plain.partition("=")
    return head + equals + _COMPARISON.sub(" _ ", defaults)


def _without_annotations(signature: str) -> str:
    while found := _ANNOTATION.search(signature):
        end = (
            found.end()
            if signature[found.end()] == " "
            else written_types.closing(signature, found.end()) + 1
        )
        signature = signature[: found.start()] + signature[end:].lstrip()
    return signature


def _start_of_parameters(bare: str, language: str) -> int | None:
    """The first parenthesis that is in no type: not that of `<F: Fn(u8)>`, nor of a tuple that C# returns."""
    position = 0
    while position < len(bare):
        if bare[position] == "(" and not (language == "csharp" and _is_a_result(bare, position)):
            return position
        is_operator = language == "ruby" or bare[:position].rstrip("< ").endswith("operator")
        if bare[position] in "<[(" and not is_operator:
            position = written_types.closing(bare, position)
        position += 1
    return None


def _is_a_result(bare: str, opening: int) -> bool:
    return re.match(r"[?\[\]]* [\w.]+[<(]", bare[written_types.closing(bare, opening) + 1 :]) is not None


def _outline(text: str) -> str:
    """Without what stands in brackets, such as the parameters of a callback."""
    count = 1
    while count:
        text, count = re.subn(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>", "", text)
    return text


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
