"""Ignore rules with the syntax and the precedence of `.gitignore`."""

import codecs
import os
import re
from collections.abc import Callable
from dataclasses import dataclass

_POSIX_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_GLOB_TOKEN = re.compile(r"\*+|\\.|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]])*+\]?|.")
_CLASS_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?")
_NEVER = "(?!)"
_MAX_GLOBS = 64


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    # The folder, with its final slash, that the pattern is tied to; None if it is matched with a bare name.
    base: str | None
    only_folders: bool
    ignores: bool


Rules = tuple[Rule, ...]  # the one that wins comes first


def read_rules(path: str, folder: str, *, ignore_case: bool = False) -> Rules:
    """The rules of an ignore file that governs `folder`. As for git, one that cannot be read has none."""
    try:
        with open(path, "rb") as file:
            lines = file.read().removeprefix(codecs.BOM_UTF8).splitlines()
    except OSError:
        return ()
    rules = (parse_rule(os.fsdecode(line), folder + "/", ignore_case=ignore_case) for line in reversed(lines))
    return tuple(rule for rule in rules if rule)


def parse_rule(line: str, base: str, *, ignore_case: bool = False) -> Rule | None:
    glob = line.rstrip(" ")
    if glob != line and (len(glob) - len(glob.rstrip("\\"))) % 2:
        glob += " "  # that space was escaped
    if not glob or glob.startswith("#"):
        return None
    ignores, only_folders = not glob.startswith("!"), glob.endswith("/")
    glob = glob.removeprefix("!").removesuffix("/")
    is_tied = "/" in glob
    segments: list[list[str]] = [[]]
    for token in _GLOB_TOKEN.findall(glob.removeprefix("/")):  # a slash inside brackets ends no segment
        if token == "/":
            segments.append([])
        else:
            segments[-1].append(token)
    *folders, last = segments
    expression = _folders(folders) + (".+" if is_tied and _spans_folders(last) else _segment(last))
    flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    return Rule(re.compile(expression, flags), base if is_tied else None, only_folders, ignores)


def is_ignored(rules: Rules, path: str, *, is_folder: bool) -> bool:
    for rule in rules:
        if _matches(rule, path, is_folder=is_folder):
            return rule.ignores
    return False


def _matches(rule: Rule, path: str, *, is_folder: bool) -> bool:
    start = path.rfind("/") + 1 if rule.base is None else len(rule.base)
    return (is_folder or not rule.only_folders) and rule.pattern.fullmatch(path, start) is not None


def _spans_folders(tokens: list[str]) -> bool:
    return len(tokens) == 1 and tokens[0].startswith("**")


def _folders(segments: list[list[str]]) -> str:
    runs = [""]  # what stands between the double stars
    for tokens in segments:
        if _spans_folders(tokens):
            runs.append("")
        else:
            runs[-1] += _segment(tokens) + "/"
    return _with_gaps(runs, "(?:[^/]++/)*")


def _segment(tokens: list[str]) -> str:
    runs = [""]  # what stands between the stars
    for token in tokens:
        if token.startswith("*"):
            runs.append("")
        elif token.startswith("["):
            runs[-1] += _character_class(token)
        else:
            runs[-1] += {"?": "[^/]", "\\": _NEVER}.get(token) or re.escape(token[-1])
    return _with_gaps(runs, "[^/]*")


def _with_gaps(runs: list[str], gap: str) -> str:
    if len(runs) == 1:
        return runs[0]
    # The first place where a middle run fits is as good as any, so `*a*a*a*b` never backtracks.
    return runs[0] + "".join(f"(?>{gap}?{run})" for run in runs[1:-1]) + gap + runs[-1]


def _character_class(token: str) -> str:
    is_negated = token[1:2] in ("!", "^")
    body = token[1 + is_negated : -1]
    if not token.endswith("]") or not body:
        return _NEVER
    members = ""
    for name, low, high in _CLASS_MEMBER.findall(body):
        if name:
            members += _POSIX_CLASSES.get(name, "")
        else:
            members += re.escape(low) + (f"-{re.escape(high)}" if high > low else "")
    return f"(?!/)[{'^' if is_negated else ''}{members}]" if members else _NEVER


def glob_matcher(globs: str) -> Callable[[str], bool]:
    """Whether a relative path, or a folder above it, matches any of these comma-separated globs."""
    pending, rules = re.findall(r"(?:[^,{]|\{[^{}]*\}|\{)+", globs.replace("\\", "/")), list[Rule]()
    while pending:
        glob = pending.pop(0).strip().removeprefix("./")
        if (choice := re.search(r"\{([^{}]*)\}", glob)) and len(pending) + len(rules) < _MAX_GLOBS:
            pending[:0] = [
                glob[: choice.start()] + each + glob[choice.end() :] for each in choice[1].split(",")
            ]
        elif rule := parse_rule(glob, ""):
            rules.append(rule)
    everything = [] if any(rule.ignores for rule in rules) or not rules else [parse_rule("*", "")]
    in_order = tuple(filter(None, [*reversed(rules), *everything]))

    def matches(path: str) -> bool:
        steps = path.split("/")
        prefixes = ["/".join(steps[:length]) for length in range(len(steps), 0, -1)]
        for rule in in_order:
            if any(_matches(rule, each, is_folder=each != path) for each in prefixes):
                return rule.ignores
        return False

    return matches
