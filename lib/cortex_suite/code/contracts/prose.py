"""Contracts that a text states in so many words. A wrong proposal costs more than a missed one."""

import re

from ...core.errors import Misuse
from .grammar import parse

_LONGEST_SENTENCE = 300
_NAME = r"`[^` ]++`|@?[A-Za-z_](?:[\w+-]|(?:[./\\]|::)(?=[\w*])|\*)*+/?(?:\(\))?"
_NOUN = r"module|package|library|crate|gem|layer|folder|directory|service|function|method|code"
_NEVER = (
    r"(?:(?:please |we |you )?(?:(?:must|should|shall|will|may|do) (?:not|never)|never|don't|won't|mustn't)"
    r"|we (?:will )?no longer|we (?:have )?decided not to)(?: ever)?"
)
_MUST_NOT = r"(?:(?:must|should|shall|may|will) (?:not|never)|cannot|mustn't|shouldn't)"
# What may follow without narrowing the ban: its reason, or what to do instead.
_END = r"(?: anywhere| at all| again| any ?more| in this (?:project|repo|repository|codebase))*+"
_END += r"(?:$|[;:] | ?[—–] ?| --? |,? (?:because|since|as it)\b|, (?:use|prefer|it)\b)"  # noqa: RUF001


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _named(group: str) -> str:
    return rf"(?:the )?(?P<{group}>{_NAME})(?: (?P<{group}_noun>{_NOUN}))?"


_TARGET, _SCOPE = _named("target"), _named("scope")
_WHERE = rf"(?: (?:anywhere )?(?:in|inside|under|from) {_SCOPE})?"
# A sentence's pattern, and the contract that it makes.
_SENTENCES = (
    (rf"{_NEVER} (?P<verb>use|import|call) {_TARGET}{_WHERE}", "no {verb} {target}"),
    (rf"{_NEVER} (?:depend on|add a dependency on) {_TARGET}", "no dependency {target}"),
    (rf"{_TARGET} {_MUST_NOT} be (?P<verb>used|imported|called){_WHERE}", "no {verb} {target}"),
    (rf"{_TARGET} is (?P<verb>banned|forbidden|prohibited){_WHERE}", "no {verb} {target}"),
    (
        rf"only {_SCOPE} (?:may|can|should|is allowed to) (?P<verb>use|import|call) {_TARGET}(?: directly)?",
        "only {scope} may {verb} {target}",
    ),
    (
        rf"{_TARGET} (?:may|must|can|should) only be (?P<verb>used|imported|called) (?:by|in|from) {_SCOPE}",
        "only {scope} may {verb} {target}",
    ),
    (rf"{_SCOPE} {_MUST_NOT} depend on {_TARGET}", "{scope} must not depend on {target}"),
    (rf"{_SCOPE} {_MUST_NOT} (?P<verb>import|call)(?: from)? {_TARGET}(?: directly)?", "no {verb} {target}"),
)
_HINTS = ("not", "never", "n't", "only", "no longer", "banned", "forbidden", "prohibited")
_VERBS = {"import": "import", "imported": "import", "call": "call", "called": "call"}
_FUNCTIONS = frozenset({"eval", "exec", "print", "printf", "sprintf", "strcpy", "gets", "panic", "unwrap"})
_FUNCTIONS |= {"console.log", "os.system", "System.out.println", "alert", "var_dump", "puts"}
_NO_NAMES = _words(
    "it this that them these those they we you i me us any anything everything something nothing one all "
    "both either other others more back out again here there directly twice yourself itself external a an "
    "same new old wrong whole entire real public private internal standard code tests"
)
# Words of a language, which look like code and are neither imported nor called.
_KEYWORDS = _words(
    "var let const any unknown goto unsafe global static null nil none enum class async await default new "
    "this with for while switch else dynamic auto as type interface namespace require import main master "
    "sudo npm yarn pnpm pip git rm cd cat grep sed find"
)
_PACKAGE_NOUNS = ("package", "library", "crate", "gem")
_PACKAGE = r"[a-z][a-z\d-]++|@[\w-]++/[\w-]++|[\w-]++\.js"
_IS_A_FILE = r"(?i)\.(?:md|txt|json|ya?ml|toml|env|lock|sh|cfg|ini|xml|csv)$"


def proposed_in(prose: str) -> list[str]:
    found = (_contract_in(sentence) for sentence in _sentences(prose))
    return list(dict.fromkeys(filter(None, found)))


def _sentences(prose: str) -> list[str]:
    """Those that may forbid something, outside of code blocks and quotations."""
    text = "".join(prose.replace("’", "'").split("```")[::2])  # noqa: RUF001
    if not _may_forbid(text):
        return []
    pieces = re.split(
        r"(?<=[.!])\s|\n(?=[ \t]*+(?:[-*+#>|\n]|\d++\.))", re.sub(r"(?m)^#.*+", r"\g<0>.", text)
    )
    sentences = (" ".join(each.split()).lstrip("-*+# ").replace("**", "").rstrip(".!") for each in pieces)
    return [
        each for each in sentences if len(each) <= _LONGEST_SENTENCE and "?" not in each and _may_forbid(each)
    ]


def _may_forbid(text: str) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS)


def _contract_in(sentence: str) -> str | None:
    if re.search(r"(?i)\b(?:unless|except|until|but|if|when|yet|for now)\b", sentence):
        return None
    for pattern, form in _SENTENCES:
        if match := re.match(rf"(?i)(?:(?:important|decision|rule|note): )?{pattern}{_END}", sentence):
            return _filled(form, match.groupdict(""))
    return None


def _filled(form: str, said: dict[str, str]) -> str | None:
    target, scope = said["target"].strip("`"), said.get("scope", "").strip("`")
    name, verb = target.removesuffix("()"), _VERBS.get(said.get("verb", "").lower(), "")
    is_a_function = name != target or name in _FUNCTIONS or said["target_noun"] in ("function", "method")
    is_a_path = bool(scope) and _is_marked(said, "scope")
    is_plain = is_a_function or _is_marked(said, "target") or verb == "import" or is_a_path
    if not (is_plain and re.fullmatch(_NAME, target)) or (scope and not is_a_path and verb != "import"):
        return None
    if {name.lower(), scope.lower()} & _NO_NAMES or name.lower() in _KEYWORDS or re.search(_IS_A_FILE, name):
        return None
    is_a_package = said["target_noun"].lower() in _PACKAGE_NOUNS or re.fullmatch(_PACKAGE, name)
    if "verb" in said and not (verb or is_a_function or is_a_package):
        return None  # "use" is said of flags, keywords and properties too
    verb = verb or ("call" if is_a_function else "import")
    if name.lower().endswith(".js") and "/" not in name:
        name = name.lower().removesuffix(".js")  # Moment.js is imported as moment
    text = form.format(verb=verb, target=name, scope=scope)
    if scope and "{scope}" not in form:
        text += f" in {scope}"
    try:
        return parse(text).text
    except Misuse:
        return None


def _is_marked(said: dict[str, str], group: str) -> bool:
    """It is written as code, or called a module or the like: "never use tabs" bans no library."""
    is_called_so = said[f"{group}_noun"].lower() not in ("", "code", "service")
    return is_called_so or any(mark in said[group] for mark in "`./_:@\\")
