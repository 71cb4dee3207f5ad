"""Vue's mixins, whose `this` is each component that lists them."""

import re
from collections.abc import Iterator

from . import syntax
from .expressions import Expr

_LISTS_MIXINS = ("mixins", "extends")


def components_running(code: Expr) -> Iterator[Expr]:
    """If this code is in a mixin: the options of each component that lists the mixin and may run it."""
    around = list(syntax.ancestors(code.node))
    objects = [each for each in around if each.type == "object"]
    if code.source.family != "javascript" or not objects:
        return
    project, mixin = code.project, code.at(objects[-1])
    keys = [pair[0] for each in reversed(around) if (pair := syntax.pair(each))]
    method = keys[1] if len(keys) > 1 and keys[0] == "methods" else ""
    is_called_by_mixin = not method or f"this.{method}" in mixin.written
    steps_of_path = re.findall(r"\w+", code.source.path.rpartition(".")[0].removesuffix("/index"))
    importers = project.mentioning("javascript", steps_of_path[-1:])
    for source in importers & project.mentioning("javascript", _LISTS_MIXINS):
        # Its template, which has no tree, may be what calls the method.
        if is_called_by_mixin or re.search(
            rf"\b{re.escape(method)}\b", "\n".join(project.lines(source.path))
        ):
            for node in source.of_types(["pair"]):
                pair = syntax.pair(node)
                listed = (
                    Expr(project, source, pair[1]).elements() if pair and pair[0] in _LISTS_MIXINS else []
                )
                if node.parent and any(mixin in each.values() for each in listed):
                    yield Expr(project, source, node.parent)
