"""Vue's mixins, whose `this` is each component that lists them."""

import re
from collections.abc import Iterator

from . import syntax
from .expressions import Expr
from .source import Candidates


def components_running(code: Expr) -> Iterator[Expr]:
    """If this code is in a mixin: the options of each component that lists the mixin and may run it."""
    around = list(syntax.ancestors(code.node)) if code.source.family == "javascript" else []
    mixin = next((code.at(each) for each in reversed(around) if each.type == "object"), None)
    if mixin is None or "this." not in mixin.written:
        return
    users = _possible_users(mixin)
    match [pair[0] for each in reversed(around) if (pair := syntax.pair(each))]:
        case ["methods", method, *_] if f"this.{method}" not in mixin.written:
            users = users.matching(rf"\b{re.escape(method)}\b")  # by its text, since a template has no tree
    for source in users:
        for options, listed in source.mixin_lists:
            if any(mixin in each.values() for each in Expr(code.project, source, listed).elements()):
                yield Expr(code.project, source, options)


def _possible_users(mixin: Expr) -> Candidates:
    words_of_path = re.findall(r"\w+", mixin.source.path.rpartition(".")[0].removesuffix("/index"))
    importers = mixin.project.mentioning("javascript", words_of_path[-1:])
    return (importers & mixin.project.mentioning("javascript", ["mixins", "extends"])).matching(
        r"\b(?:mixins|extends)\s*:"
    )
