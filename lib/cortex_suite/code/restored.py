"""The index with lost items put back, so that the resolver can say what would have led to them.

The journal keeps no text, so each is rebuilt from its name, its kind and its file.
"""

from collections import defaultdict
from collections.abc import Iterable

from ..languages import language_of
from .journal import Change
from .snapshot import Snapshot, SourceFile, Symbol
from .tree import FIRST_UNSTORED_ID

_DECLARE_A_NAMESPACE = ("go", "java", "csharp", "php", "cpp")


class Restored(Snapshot):
    def __init__(self, snapshot: Snapshot, lost: Iterable[Change]) -> None:
        lost, tree = list(lost), snapshot._tree
        if gone := sorted({each.path for each in lost if each.path not in snapshot.files}):
            tree, root = tree.copy(), snapshot.roots[0]
            for file_id, path in enumerate(gone, start=FIRST_UNSTORED_ID):
                file = SourceFile(file_id, path, language_of(path) or "", root, None, False, b"", 0)
                tree.put_files({path: file})
        super().__init__(snapshot._db, snapshot.workspace, snapshot.roots, tree, [])
        self._present = snapshot
        self._by_file: defaultdict[SourceFile, list[Symbol]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Symbol]] = defaultdict(list)
        self._by_owner: defaultdict[str, list[Symbol]] = defaultdict(list)
        self.stand_ins = {each: self._put_back(each) for each in lost}

    def _put_back(self, lost: Change) -> list[Symbol]:
        assert lost.before
        file, line = self.files[lost.path], lost.before.line
        owner, _, name = lost.qualified.rpartition(".")
        kind = "variable" if lost.kind == "export" else lost.kind
        symbols = []
        for parent, namespace in self._homes(file, owner):
            number = len(self._present.items_in(file)) + len(self._by_file[file])
            symbol = Symbol(number, parent, name, kind, owner, namespace, line, line, line)
            symbol.file, symbol.visibility = file, lost.before.visibility
            symbols.append(symbol)
            self._by_file[file].append(symbol)
            self._by_name[name].append(symbol)
            if owner and parent is None:
                self._by_owner[owner.rpartition(".")[2]].append(symbol)
        return symbols

    def _homes(self, file: SourceFile, owner: str) -> list[tuple[int | None, str]]:
        """Each parent and namespace that it may have had: which one is not known any more."""
        items = self._present.items_in(file)
        homes = [(each.parent, each.namespace) for each in items if each.owner == owner]
        homes += [(each.number, each.namespace) for each in items if each.qualified == owner]
        if not owner:
            blocks = (each for each in items if each.kind == "namespace")
            homes += [(each.number, f"{each.namespace}.{each.name}".lstrip(".")) for each in blocks]
        if not homes and file.family in _DECLARE_A_NAMESPACE:
            beside = (each for each in self._present.files.values() if each.folder == file.folder)
            homes = [(None, item.namespace) for each in beside for item in self._present.items_in(each)]
        return list(dict.fromkeys(homes)) or [(None, "")]

    def _items_in(self, file: SourceFile) -> list[Symbol]:
        return self._present.items_in(file) + self._by_file.get(file, [])

    def _named(self, name: str) -> list[Symbol]:
        return self._present.named(name) + self._by_name.get(name, [])

    def _extending(self, type_name: str) -> list[Symbol]:
        return self._present.extending(type_name) + self._by_owner.get(type_name, [])
