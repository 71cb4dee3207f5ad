"""What ties an entry to the code: the items and paths that it names, and whether they are as they were."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b

from ..code.catalog import Catalog, Filter
from ..code.snapshot import Symbol
from ..core.budget import clip
from ..core.names import COMMON_NAMES, is_compound, plain
from ..core.workspace import is_within
from ..languages import language_of
from ..languages.facts import CALLABLE_KINDS, TYPE_KINDS
from .entries import Anchor, Content, Entry
from .kinds import KINDS
from .secrets import masked

MAX_ANCHORS = 12
_MAX_MENTIONS = 200
_MAX_NAMESAKES = 3  # a name that more items bear says nothing of which is meant
_SIGNATURE_CHARS = 200
_METHOD = "1:"  # how a hash was made. One of another method cannot be compared.
_CODE_FIELDS = ("wrong", "correct", "uses")
_NAME = re.compile(r"(?<![\w/\\-])[^\W\d]\w*+(?:(?:\.|::|->|#)[^\W\d]\w*+)*+(?![/\\-]\w)")
_PATH = re.compile(
    r"(?<![\w./\\:-])/?(?:\.?[\w@\[\]-]++(?:\.[\w-]++)*+[/\\])*+\.?[\w@\[\]-]*+(?:\.[\w-]++)*+"
)
_SIGN_OF_A_PATH = re.compile(r"\w[/\\]|\.[A-Za-z]")
_STEP = re.compile(r"\.|::|->|#")
_ARTICLE = re.compile(r"(?i)\b(?:an?|the|any|each|every|class|struct|type) $")
_AFTER_A_TYPE = re.compile(r"'s\b| (?:class|struct|type|trait|interface|enum)\b")
_WHOLE_TYPE_LINES = 80  # a longer type is compared by what it declares, or every edit in it would count


@dataclass(frozen=True)
class Mentions:
    """What in an entry's text could be code."""

    names: list[tuple[str, bool]]  # each with whether it is written as code: called, or in backticks
    paths: list[str]

    def __bool__(self) -> bool:
        return bool(self.names or self.paths)


@dataclass(frozen=True)
class Drift:
    anchor: Anchor
    what: str  # changed, moved, renamed, gone or unchecked
    message: str
    successor: Anchor | None = None  # what the anchor would be today


def mentions_in(content: Content) -> Mentions:
    texts = content.texts() if KINDS[content.kind].is_lesson else {}
    names = dict.fromkeys(name for field, text in texts.items() for name in _names_in(text, field))
    paths = dict.fromkeys(path for text in texts.values() for path in _paths_in(text))
    return Mentions(list(names)[:_MAX_MENTIONS], list(paths)[:_MAX_MENTIONS])


def _names_in(text: str, field: str) -> Iterator[tuple[str, bool]]:
    for match in _NAME.finditer(text):
        name, (start, end) = match[0], match.span()
        if len(name) <= 2:
            continue
        is_code = field == "uses" or text.startswith("(", end) or text.endswith("`", 0, start)
        is_a_type = name[0].isupper() and (field in _CODE_FIELDS or _reads_as_a_type(text, start, end))
        if is_code or is_a_type or is_compound(name) or _STEP.search(name):
            yield name, is_code


def _reads_as_a_type(prose: str, start: int, end: int) -> bool:
    """A capital is a type's only in `a Cart` or `Cart's`: `Flask` and `JSON` are mostly not."""
    is_marked = _ARTICLE.search(prose[max(0, start - 8) : start]) or _AFTER_A_TYPE.match(prose, end)
    return bool(is_marked) and not prose[start:end].isupper()


def _paths_in(text: str) -> Iterator[str]:
    for word in filter(_SIGN_OF_A_PATH.search, text.split()):
        yield from filter(_SIGN_OF_A_PATH.search, _PATH.findall(word))


class Anchorer:
    """Makes and checks anchors against the code as one answer sees it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._snapshot = catalog, catalog.snapshot
        self._meant = cache(self._items_meant)
        self._file_meant = cache(self._path_meant)
        self.anchor_of = cache(self._anchor_of)
        self.drift_of = cache(self._drift_of)

    # Making

    def anchors_for(self, mentions: Mentions) -> list[Anchor]:
        paths = list(dict.fromkeys(filter(None, map(self._file_meant, mentions.paths))))
        items: list[Symbol] = []
        for name, is_code in mentions.names:
            found = [] if self._file_meant(name) else self._meant(name, is_code)
            found = [each for each in found if each.file.path in paths] or found
            if len({(each.file.path, each.qualified) for each in found}) <= _MAX_NAMESAKES:
                items += found
        # An entry that names a member is about that, not about all else that its type or file holds.
        owners = {each.owner for each in items}
        anchors = [self.anchor_of(each) for each in items if each.qualified not in owners]
        holders = {each.path for each in anchors}
        anchors += [Anchor(path, hash=self._hash_of_path(path)) for path in paths if path not in holders]
        return list(dict.fromkeys(anchors))[:MAX_ANCHORS]

    def renewed(self, entry: Entry) -> list[Anchor]:
        """Its anchors as they would be today: followed through moves and renames, with any that it lacked."""
        drifts = {anchor: self.drift_of(anchor) for anchor in entry.head.anchors}
        followed = [drift.successor if drift else anchor for anchor, drift in drifts.items()]
        found = [*filter(None, followed), *self.anchors_for(mentions_in(entry.content))]
        return list({(anchor.path, anchor.item): anchor for anchor in found}.values())

    def _items_meant(self, name: str, is_code: bool) -> list[Symbol]:
        steps = _STEP.split(name)
        for end in range(len(steps), 1, -1):  # `Product.objects.filter` is about `Product.objects`
            if self._snapshot.named(steps[end - 1]) and (
                found := self._defined(".".join(steps[:end]), steps[end - 1])
            ):
                return found
        if len(steps) > 1:
            return [] if language_of(name) else self._through_a_receiver(steps, is_code)
        if plain(name) in COMMON_NAMES and not name[0].isupper():
            return []
        found = self._defined(name, name) if self._snapshot.named(name) else []
        if is_compound(name):
            return found
        kinds = TYPE_KINDS | CALLABLE_KINDS | {"const"} if is_code else TYPE_KINDS | {"const"}
        return [each for each in found if each.kind in kinds]

    def _through_a_receiver(self, steps: list[str], is_called: bool) -> list[Symbol]:
        """In `c.Abort()` the receiver is a variable or a library's, so only the names can tell."""
        *_, receiver, member = steps
        members = (
            [each for each in self._defined(member, member) if each.owner]
            if self._snapshot.named(member)
            else []
        )
        named_alike = [e for e in members if plain(e.owner.rpartition(".")[2]).startswith(plain(receiver))]
        is_telling = is_called and plain(member) not in COMMON_NAMES
        if named_alike and (is_telling or len(receiver) > 2):
            return named_alike
        if is_telling and len(members) == 1 and (member[0].isupper() or is_compound(member)):
            return members
        telling = [step for step in steps if len(step) > 2 and is_compound(step)]
        return [
            each
            for step in dict.fromkeys([*telling, *filter(str.istitle, steps[:1])])
            for each in self._meant(step, False)
        ]

    def _defined(self, query: str, name: str) -> list[Symbol]:
        found = self._catalog.find(query, Filter(), hidden_too=True)
        found = [each for each in found if each.name == name and each.visibility != "local"]
        found = [each for each in found if each.kind not in ("namespace", "constructor")]
        in_tests = [each for each in found if is_compound(name) and each.kind in TYPE_KINDS | CALLABLE_KINDS]
        return [each for each in found if not each.is_test] or in_tests

    def _path_meant(self, written: str) -> str | None:
        path = written.replace("\\", "/").rstrip("/.")
        if not re.search(r"[./]", written.replace("\\", "/")):
            return None
        path = path.removeprefix(self._snapshot.workspace.root.replace(os.sep, "/") + "/")
        if self._on_disk(path) and not path.startswith("/"):
            return path
        ending = [
            each for each in self._paths_by_name.get(path.rpartition("/")[2], ()) if each.endswith(f"/{path}")
        ]
        return ending[0] if len(ending) == 1 else None

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._snapshot.files:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def _anchor_of(self, symbol: Symbol) -> Anchor:
        """Overloads share an anchor. The hash leaves the name out, so that a rename can be followed."""
        alike = self._called(symbol.file.path, symbol.qualified)
        signature = masked(clip(" | ".join(each.signature for each in alike), _SIGNATURE_CHARS))
        text = "".join(map(self._text_of, alike))
        return Anchor(symbol.file.path, symbol.qualified, _hash(text.replace(symbol.name, "")), signature)

    def _text_of(self, symbol: Symbol) -> str:
        members = self._snapshot.children(symbol.file, symbol.number) if symbol.kind in TYPE_KINDS else {}
        if members and symbol.last_line - symbol.first_line > _WHOLE_TYPE_LINES:
            return symbol.signature + "".join(
                each.signature for namesakes in members.values() for each in namesakes
            )
        return "".join(self._snapshot.lines_of(symbol.file)[symbol.first_line - 1 : symbol.last_line])

    def _hash_of_path(self, path: str) -> str:
        is_file = os.path.isfile(os.path.join(self._snapshot.workspace.root, path))
        return _hash("".join(self._snapshot.lines_at(path))) if is_file else ""

    # Checking

    def _drift_of(self, anchor: Anchor) -> Drift | None:
        """None while the code is as it was."""
        if not anchor.item:
            return self._drift_of_path(anchor)
        label = f"{anchor.item} ({anchor.path})"
        if present := self._called(anchor.path, anchor.item):
            return self._change(anchor, present[0])
        file = self._snapshot.files.get(anchor.path)
        if file.error_line if file else self._on_disk(anchor.path):
            why = f"has a syntax error at line {file.error_line}" if file else "is not indexed"
            return Drift(anchor, "unchecked", f"{label} was not found, but that file {why}", anchor)
        name = anchor.item.rpartition(".")[2]
        namesakes = [each for each in self._snapshot.named(name) if each.visibility != "local"]
        unchanged = [each for each in namesakes if self.anchor_of(each).hash == anchor.hash]
        moved = unchanged or [
            each for each in namesakes if each.qualified == anchor.item and not each.is_test
        ]
        if unchanged or len({each.file for each in moved}) == 1:
            where = (
                moved[0].place
                if moved[0].qualified == anchor.item
                else f"{moved[0].qualified} ({moved[0].place})"
            )
            message = f"{label} moved to {where}{'' if unchanged else ', and changed'}"
            return Drift(anchor, "moved", message, self.anchor_of(moved[0]))
        twins = [
            each
            for each in (self._snapshot.items_in(file) if file else ())
            if _hash(self._text_of(each).replace(each.name, "").replace(name, "")) == anchor.hash
        ]
        if len(twins) == 1:
            message = f"{anchor.item} was renamed {twins[0].qualified} ({twins[0].place})"
            return Drift(anchor, "renamed", message, self.anchor_of(twins[0]))
        return Drift(anchor, "gone", f"{label} is gone")

    def _change(self, anchor: Anchor, symbol: Symbol) -> Drift | None:
        current = self.anchor_of(symbol)
        if current.hash == anchor.hash or not anchor.hash.startswith(_METHOD):
            return None
        if anchor.signature and _hash(current.signature) != _hash(anchor.signature):
            message = (
                f"{anchor.item} ({symbol.place}) was `{anchor.signature}`, and is now `{current.signature}`"
            )
            return Drift(anchor, "changed", message, current)
        return Drift(anchor, "changed", f"the body of {anchor.item} ({symbol.place}) changed", current)

    def _drift_of_path(self, anchor: Anchor) -> Drift | None:
        is_comparable = anchor.hash.startswith(_METHOD)
        if self._on_disk(anchor.path):
            current = Anchor(anchor.path, hash=self._hash_of_path(anchor.path))
            has_changed = is_comparable and current.hash != anchor.hash
            return Drift(anchor, "changed", f"{anchor.path} changed", current) if has_changed else None
        folder, _, name = anchor.path.rpartition("/")
        neighbours = (file.path for file in self._snapshot.files.values() if file.folder == folder)
        for path in (*self._paths_by_name.get(name, ()), *neighbours) if is_comparable else ():
            if self._hash_of_path(path) == anchor.hash:
                return Drift(
                    anchor, "moved", f"{anchor.path} moved to {path}", Anchor(path, hash=anchor.hash)
                )
        return Drift(anchor, "gone", f"{anchor.path} is gone")

    def _called(self, path: str, qualified: str) -> list[Symbol]:
        named = self._snapshot.named(qualified.rpartition(".")[2]) or self._snapshot.named(qualified)
        return [e for e in named if e.file.path == path and e.qualified == qualified and e.kind != "impl"]

    def _on_disk(self, path: str) -> bool:
        """Only within the workspace: an entry can come from a stranger, and name any path."""
        root = self._snapshot.workspace.root
        named = os.path.normpath(os.path.join(root, path.replace("\0", "")))
        real = os.path.realpath(named) if is_within(named, root) else named  # Windows resolves by the network
        return real != root and is_within(real, root) and os.path.exists(real)


def _hash(text: str) -> str:
    return _METHOD + blake2b("".join(text.split()).encode(), digest_size=8).hexdigest()
