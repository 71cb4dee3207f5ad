"""An anonymous default export is stored as `default`, but people know it by its file's name."""

import re

from ..languages import family_of, language_of

DEFAULT = "default"


def title_of(path: str, qualified: str) -> str:
    """`TaskLog.stop` for `default.stop` in TaskLog.vue, task-log.vue or TaskLog/index.vue."""
    first, dot, rest = qualified.partition(".")
    if first != DEFAULT or family_of(language_of(path) or "") != "javascript":
        return qualified
    steps = path.rpartition(".")[0].removesuffix("/index").split("/")
    return (as_a_name(steps[-1]) or DEFAULT) + dot + rest


def as_a_name(stem: str) -> str:
    if stem.isidentifier():
        return stem
    return "".join(part[0].upper() + part[1:] for part in re.findall(r"\w+", stem))
