"""Checks on the facts of one file, shared by the tests of every language."""

import textwrap

from cortex_suite.languages.extract import extract
from cortex_suite.languages.facts import KINDS, VISIBILITIES


def read(path, source):
    """The facts of an indented snippet, whose first line is line 1."""
    facts = extract(path, textwrap.dedent(source).lstrip("\n").encode())
    for found in facts.items:
        assert found.name and found.kind in KINDS and found.visibility in VISIBILITIES, found
        assert found.first_line <= found.line <= found.last_line, found
    return facts


def kinds(facts):
    """Every item as "kind qualified", in order."""
    return [f"{found.kind} {found.qualified}" for found in facts.items]


def item(facts, qualified, kind=None):
    (found,) = [each for each in facts.items if each.qualified == qualified and kind in (None, each.kind)]
    return found


def visibilities(facts):
    return {found.qualified: found.visibility for found in facts.items}


def imports(facts):
    return [(each.module, each.name, each.alias) for each in facts.imports]


def calls(facts):
    """Every call as its receiver's steps and its name, joined by spaces."""
    return {" ".join([*call.receiver, call.name]) for call in facts.calls}
