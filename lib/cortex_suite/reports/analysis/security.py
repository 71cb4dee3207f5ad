"""Security: secrets, weak cryptography, open CORS, and input that reaches code or SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...bridges import syntax
from . import queries, secrets, strings
from .functions import IFS
from .patterns import any_of
from .project import File, line_of
from .rules import Finding

if TYPE_CHECKING:
    from ...bridges.syntax import Node

_WEAK_HASH = r"""\b(?:md5|sha1)(?:hex|\.sum|\.hexdigest|\.hashdata|::compute|["']\)\.update)?"""
_PASSWORD = re.compile(r"(?i)passw(?:or)?d")
_HASHED_PASSWORD = re.compile(rf"(?i){_WEAK_HASH}\([^;:\n)]{{0,40}}passw(?:or)?d")
_WEAK = {
    "a password is hashed with MD5 or SHA-1": _HASHED_PASSWORD,
    "DES, RC4 or ECB mode": any_of(
        r'Cipher\.getInstance\("(?:DES|RC4|AES"|AES/ECB)',
        r"\b(?:des|rc4)\.NewCipher\(",
        r"\b(?:DES|ARC4)\.(?:new|Create)\(",
        r"\b(?:MODE_ECB|CipherMode\.ECB)\b",
        r"""(?:createCipheriv|Cipher\.new)\(["'](?i:des|rc4|aes-\d+-ecb)""",
    ),
}
# A remark on the line or above it, which shows that another system leaves no choice.
_DICTATED = re.compile(r"(?i)^(?>.*?(?:#|//)).*\b(?:pragma|nosec|noqa|nolint|spec|protocol|rfc|https?)\b")
_UNVERIFIED = any_of(
    r"\bInsecureSkipVerify: +true",
    r"\brejectUnauthorized: false",
    r"\bverify=False\b",
    r"danger_accept_invalid_certs\(true",
    r"verify_mode = OpenSSL::SSL::VERIFY_NONE",
    r"CURLOPT_SSL_VERIFYPEER(?:,| =>) (?:false|0)",
)
_ASKED_FOR = re.compile(r"(?i)insecure|unsafe|unverified|(?:no|skip|without)_?verif|health")
_LOOPBACK = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b")
_SET_TO = r"""["']?\s*+[=:(,]\s*+"""
_OPENS_A_LIST = r"(?:\[\]string\{|\[|\w+\.(?:of|asList)\()"
_ANY_ORIGIN = any_of(
    rf"""origins?(?:_?patterns?)?{_SET_TO}{_OPENS_A_LIST}?\s*["']\*["']""",
    r"\borigin: true",
    r"AllowAnyOrigin\(",
    r"SetIsOriginAllowed\(\(?\w+\)? => true",
    r"ALLOW_ALL\w{0,80}+ = True",
    ignore_case=True,
)
_WITH_CREDENTIALS = re.compile(rf"""(?i)credentials{_SET_TO}["']?true|AllowCredentials\(\)""")
_CORS_REACH = 600  # characters between the two settings of one policy
_EVALUATORS = frozenset({"eval", "exec", "execSync", "Function", "instance_eval", "system", "shell_exec"})
_MENTIONS_A_SINK = any_of(*(rf"\b{name}\(" for name in _EVALUATORS), r"\.innerHTML\b")


def in_file(file: File) -> Iterator[Finding]:
    yield from secrets.in_file(file)
    if file.indexed:
        yield from _weak_cryptography(file)
        yield from _open_cors(file)
        yield from _input_as_code(file)
        yield from queries.injections(file)


def _in_code(file: File, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Node]]:
    """The matches that start outside comments and strings."""
    for found in pattern.finditer(file.text):
        row = file.line_at(found.start()) - 1
        column = len(file.text[file.text.rfind("\n", 0, found.start()) + 1 : found.start()].encode())
        start, end = (row, column), (row, column + 1)
        node = file.source.root.descendant_for_point_range(start, end) if file.source else None
        if node and not (node.child_count or "comment" in node.type or node.type in syntax.STRING_TEXT):
            yield found, node


def _weak_cryptography(file: File) -> Iterator[Finding]:
    for what, pattern in _WEAK.items():
        for found, node in _in_code(file, pattern):
            line = line_of(node)
            if pattern is _HASHED_PASSWORD and not _stands_for_the_password(file, found, line):
                continue
            if not any(map(_DICTATED.search, file.lines[max(0, line - 2) : line])):
                yield file.finding("SEC-003", line, what)
    for _, node in _in_code(file, _UNVERIFIED):
        line = line_of(node)
        is_local = any(map(_LOOPBACK.search, file.lines[max(0, line - 3) : line + 2]))
        if not (is_local or _is_a_choice(node) or _ASKED_FOR.search(f"{file.path} {file.holder(line)}")):
            yield file.finding("SEC-003", line, "certificates are never checked")


def _stands_for_the_password(file: File, hashing: re.Match[str], line: int) -> bool:
    """A digest that is neither kept as the password nor compared with it is some protocol's token."""
    before = file.text[file.text.rfind("\n", 0, hashing.start()) + 1 : hashing.start()]
    return bool(_PASSWORD.search(before) or _PASSWORD.search(file.holder(line)))


def _is_a_choice(setting: Node) -> bool:
    branches = IFS | syntax.CONDITIONALS
    return any(each.type in branches or "case" in each.type for each in syntax.ancestors(setting))


def _open_cors(file: File) -> Iterator[Finding]:
    if not _WITH_CREDENTIALS.search(file.text):
        return
    for found, node in _in_code(file, _ANY_ORIGIN):
        offsets = (each.start() for each, _ in _in_code(file, _WITH_CREDENTIALS))
        if not _is_a_choice(node) and any(abs(each - found.start()) < _CORS_REACH for each in offsets):
            yield file.finding("SEC-004", line_of(node), "any origin may call with the user's credentials")


def _input_as_code(file: File) -> Iterator[Finding]:
    if not _MENTIONS_A_SINK.search(file.text):
        return
    sinks = [
        (call.name, argument)
        for node, call in file.calls()
        if call.name in _EVALUATORS and call.receiver in ((), ("os",), ("child_process",))
        for argument in syntax.parts(syntax.field(node, "arguments"))[:1]
    ]
    for node in file.nodes(["assignment_expression", "augmented_assignment_expression"]):
        target, value = syntax.field(node, "left"), syntax.field(node, "right")
        if value and syntax.text(target).endswith(".innerHTML"):
            sinks.append(("innerHTML", value))
    for name, node in sinks:
        sources = (strings.origins(file, each, node) for each in strings.flattened(node).values)
        if any(map(strings.is_input, sources)):
            yield file.finding("SEC-006", line_of(node), f"a request's value reaches {name}")
