"""Security: secrets, weak cryptography, open CORS, and input that reaches code or SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...bridges import syntax
from . import queries, secrets, strings
from .functions import IFS
from .project import File, line_of
from .rules import Finding

if TYPE_CHECKING:
    from ...bridges.syntax import Node

_WEAK = {
    "a password is hashed with MD5 or SHA-1": re.compile(
        r"(?i)\b(?:md5|sha1)(?:hex|\.sum|\.hexdigest|\.hashdata|::compute|[\"']\)\.update)?\([^;\n)]{0,40}passw(?:or)?d"
    ),
    "DES, RC4 or ECB mode": re.compile(
        r"""Cipher\.getInstance\("(?:DES|RC4|AES"|AES/ECB)|\b(?:des|rc4)\.NewCipher\(|\b(?:DES|ARC4)\.(?:new|Create)\("""
        r"""|\bMODE_ECB\b|\bCipherMode\.ECB\b|(?i:(?:createCipheriv|Cipher\.new)\(["'](?:des|rc4|aes-\d+-ecb))"""
    ),
}
_UNVERIFIED = re.compile(
    r"\bInsecureSkipVerify: +true|\brejectUnauthorized: false|\bverify=False\b"
    r"|danger_accept_invalid_certs\(true"
    r"|verify_mode = OpenSSL::SSL::VERIFY_NONE|CURLOPT_SSL_VERIFYPEER(?:,| =>) (?:false|0)"
)
_ASKED_FOR = re.compile(r"(?i)insecure|unsafe|unverified")
_ANY_ORIGIN = re.compile(
    r"""(?i)origins?(?:_?patterns?)?["']?\s*[=:(,]\s*(?:\[\]string\{|\[|\w+\.(?:of|asList)\()?\s*["']\*["']"""
    r"|\borigin: true|AllowAnyOrigin\(|SetIsOriginAllowed\(\(?\w+\)? => true|ALLOW_ALL\w* = True"
)
_WITH_CREDENTIALS = re.compile(r"""(?i)credentials["']?\s*[=:(,]\s*["']?true|AllowCredentials\(\)""")
_CORS_REACH = 600  # characters between the two settings of one policy
_EVALUATORS = frozenset({"eval", "exec", "execSync", "Function", "instance_eval", "system", "shell_exec"})
_MENTIONS_A_SINK = re.compile(
    r"\b(?:eval|exec|execSync|Function|instance_eval|system|shell_exec)\(|\.innerHTML\b"
)


def in_file(file: File) -> Iterator[Finding]:
    yield from secrets.in_file(file)
    if file.indexed:
        yield from _weak_cryptography(file)
        yield from _open_cors(file)
        yield from _input_as_code(file)
        yield from (each for each in queries.spliced(file) if each.rule_id == "SEC-007")


def _in_code(file: File, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Node]]:
    """The matches that start outside comments and strings."""
    for found in pattern.finditer(file.text):
        row = file.line_at(found.start()) - 1
        column = len(file.text[file.text.rfind("\n", 0, found.start()) + 1 : found.start()].encode())
        node = (
            file.source.root.descendant_for_point_range((row, column), (row, column + 1))
            if file.source
            else None
        )
        if (
            node
            and node.child_count == 0
            and "comment" not in node.type
            and node.type not in syntax.STRING_TEXT
        ):
            yield found, node


def _weak_cryptography(file: File) -> Iterator[Finding]:
    for what, pattern in _WEAK.items():
        for _, node in _in_code(file, pattern):
            yield file.finding("SEC-003", line_of(node), what)
    for _, node in _in_code(file, _UNVERIFIED):
        is_a_choice = any(each.type in IFS or "case" in each.type for each in syntax.ancestors(node))
        if not (is_a_choice or _ASKED_FOR.search(file.holder(line_of(node)))):
            yield file.finding("SEC-003", line_of(node), "certificates are never checked")


def _open_cors(file: File) -> Iterator[Finding]:
    if not _WITH_CREDENTIALS.search(file.text):
        return
    for found, node in _in_code(file, _ANY_ORIGIN):
        nearby = (each.start() for each, _ in _in_code(file, _WITH_CREDENTIALS))
        if any(abs(offset - found.start()) < _CORS_REACH for offset in nearby):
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
        if syntax.text(syntax.field(node, "left")).endswith(".innerHTML") and (
            value := syntax.field(node, "right")
        ):
            sinks.append(("innerHTML", value))
    for name, node in sinks:
        if any(
            strings.is_input(strings.origins(file, value, node)) for value in strings.flattened(node).values
        ):
            yield file.finding("SEC-006", line_of(node), f"a request's value reaches {name}")
