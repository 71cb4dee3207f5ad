"""Credentials in source and in settings. A finding names the kind or the setting, never the value."""

import base64
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from .patterns import any_of, blanked
from .project import File
from .rules import Finding

MIN_LENGTH = 12
_MIN_CHANGES = 0.25  # between capitals, small letters and digits, for each character; words have far fewer

_BY_SHAPE = {
    "a private key": re.compile(r"-----BEGIN [A-Z ]{0,8}PRIVATE KEY-----(?:\\n|[\s\"'+,])*[A-Za-z0-9+/]{40}"),
    "an AWS access key": re.compile(r"\bAKIA[A-Z0-9]{16}\b"),
    "a GitHub token": re.compile(r"\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60})"),
    "a GitLab token": re.compile(r"\bglpat-[\w-]{20}"),
    "a Slack token": re.compile(r"\bxox[abprs]-\d{8,}-[\w-]{10,}"),
    "a live Stripe key": re.compile(r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    "an API key": re.compile(r"\bsk-(?:ant-|proj-)[\w-]{40,}|\bsk-[A-Za-z0-9]{40,}"),
}
_PASSWORD_IN_URL = re.compile(r"://[\w.-]{1,60}:(?P<value>[^\s/@:$<{%]{8,100})@(?!localhost|127\.)[\w-]+\.\w")
_KEY_NAME = r"(?:api|access|secret|private|signing|encryption|app|jwt)[_.-]?key(?:_base)?"
_NAME = rf"""(?P<name>(?i:secret|passw(?:or)?d|token|{_KEY_NAME}))["'\]]{{0,2}}"""
_VALUE = r"""(?P<value>[^\s"']{1,500})"""
_IN_SOURCE = re.compile(rf"""{_NAME}(?:: ?&?\w+)? *+(?:=>|:=|[:=]) *+["']{_VALUE}["']""")
_IN_SETTINGS = re.compile(rf"""(?m){_NAME} *+[:=] *+["']?{_VALUE}["']?,?$""")
_NOT_A_SECRET = any_of(
    r"example|sample|dummy|fake|test|change|your|xxxx|insecure|placeholder|1234|abcd",
    r"^[$<{%]|\$\{|\{\{",  # filled in later
    r"^/|://",  # where to find it
    r"\\u[0-9a-f]{4}|&#x?[0-9a-f]+;|[^\x00-\x7f]",  # words of another language, escaped or not
    ignore_case=True,
)
_MEANT_TO_BE_SEEN = re.compile(
    r"(?i)public|site|client_?token|search|dummy|example|fake|test|^\s*(?://|#|\*)"
)
_HAS_PUBLIC_KEYS = re.compile(r"(?i)algolia|docsearch|firebaseapp|posthog|mixpanel|amplitude")
_NEARBY = 120  # characters
_DETECTS_TOKENS = re.compile(r"(?:AKIA|gh[pousr]_|glpat-|xox[abprs]-|sk_live_)\[")
_MADE_UP = re.compile(r"(?i)example|xxxx")
_FOR_DEVELOPMENT = re.compile(
    r"(?i)(?:^|[/._-])(?:dev|development|devcontainer|local|test|testing"
    r"|ci|workflows|circleci|travis|buildkite|drone|appveyor)(?:[/._-]|$)"
)
_DEVELOPMENT_SECTION = re.compile(r"(?m)^(?:development|test):.*(?:\n+[ \t].*)*")
_SETTINGS = any_of(
    r"\.(?:ya?ml|properties|toml|ini|conf|cfg|config|tf|tfvars|sh)$",
    r"(?:settings|config|secrets|credentials)[\w.-]{0,255}\.json$",
    ignore_case=True,
)
_ENVIRONMENT = re.compile(r"\.env(?:\.\w+)?|\.npmrc|\.pypirc")
_KEY_FILE = re.compile(r"id_(?:rsa|dsa|ecdsa|ed25519)|.*\.(?:pem|key)")


def is_settings(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_SETTINGS.search(name) or _ENVIRONMENT.fullmatch(name) or _KEY_FILE.fullmatch(name))


def in_file(file: File) -> Iterator[Finding]:
    if not (file.indexed or is_settings(file.path)):
        return
    name = posixpath.basename(file.path)
    if _KEY_FILE.fullmatch(name) and _FOR_DEVELOPMENT.search(posixpath.dirname(file.path)):
        return  # made for the purpose, and trusted by nothing
    found = dict([*_named_secrets(file), *_known_shapes(file)])  # of several for one line, the last says most
    if found and (_ENVIRONMENT.fullmatch(name) or _KEY_FILE.fullmatch(name)):
        line = min(found)
        yield Finding("SEC-002", file.path, line, "", f"holds {found[line]}, and git does not ignore it")
    else:
        yield from (Finding("SEC-001", file.path, line, what, what) for line, what in found.items())


def _named_secrets(file: File) -> Iterator[tuple[int, str]]:
    """Random-looking values under a telling name, unless they are only for a developer's own machine."""
    if _FOR_DEVELOPMENT.search(file.path):
        return
    text = _DEVELOPMENT_SECTION.sub(blanked, file.text)
    for pattern in (_IN_SOURCE if file.indexed else _IN_SETTINGS, _PASSWORD_IN_URL):
        for found in pattern.finditer(text):
            if not _looks_random(found["value"]):
                continue
            lead = text[text.rfind("\n", 0, found.start()) + 1 : found.start("value")]
            nearby = text[max(0, found.start() - _NEARBY) : found.end() + _NEARBY]
            if not (_MEANT_TO_BE_SEEN.search(lead) or _HAS_PUBLIC_KEYS.search(nearby)):
                name = found.groupdict().get("name", "password")
                yield text.count("\n", 0, found.start()) + 1, f"a literal {name.lower()}"


def _known_shapes(file: File) -> Iterator[tuple[int, str]]:
    if _DETECTS_TOKENS.search(file.text):
        return  # what it holds are specimens
    for what, pattern in _BY_SHAPE.items():
        for found in pattern.finditer(file.text):
            if not _MADE_UP.search(found[0]):
                yield file.line_at(found.start()), what


def _looks_random(value: str) -> bool:
    with suppress(ValueError):  # Kubernetes has every value in Base64, which makes any word look random
        value = base64.b64decode(value, validate=True).decode("ascii")
    if len(value.rstrip("=")) < MIN_LENGTH or _NOT_A_SECRET.search(value) or not re.search(r"\d", value):
        return False
    kinds = [(letter.isupper(), letter.isdigit()) for letter in value if letter.isalnum()]
    return sum(a != b for a, b in pairwise(kinds)) >= _MIN_CHANGES * len(value)
