"""The folders to answer about: from flags, from a manifest, or discovered from package manifests."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..core import jsonc, settings
from ..core.errors import Failure
from ..core.workspace import Workspace, is_within
from .root import Root

MANIFEST = "index-sources.json"
_MANIFEST_EXAMPLE = '{"targets": [{"source": "."}]}'
_TARGET_TYPES = {"source": str, "name": str, "scope": str, "include_private": bool}


@dataclass
class Sources:
    """What the user asked for. It is read again at every answer, so a mended manifest needs no restart."""

    folders: list[str] = field(default_factory=list)
    manifest: str | None = None
    discover_in: list[str] = field(default_factory=list)
    include_private: bool = False

    @cached_property
    def _discovered(self) -> list[Root]:
        """Found once, since it takes a walk of its own. A folder with no package in it is a root itself."""
        if not self.discover_in:
            return []
        from .discover import discover

        return [root for folder in self.discover_in for root in discover(folder) or [Root.at(folder)]]

    def moved(self, old_top: str, new_top: str) -> "Sources":
        """The same request, made of another checkout."""

        def move(folder: str) -> str:
            path = os.path.realpath(folder)
            return new_top + path[len(old_top) :] if is_within(path, old_top) else path

        return replace(self, folders=[*map(move, self.folders)], discover_in=[*map(move, self.discover_in)])

    def roots(self, workspace: Workspace) -> tuple[list[Root], list[str]]:
        """The roots that exist, in order of precedence, and a note for each that was left out."""
        roots = [Root.at(folder) for folder in self.folders]
        roots[1:] = [root._replace(origin=_tag(root.path)) for root in roots[1:]]
        notes: list[str] = []
        manifest = self.manifest
        if not (roots or manifest or self.discover_in):
            manifest = workspace.file(MANIFEST)
            roots = [] if manifest else [Root.at(workspace.root, include_private=True)]
        for root in read_manifest(manifest, workspace) if manifest else ():
            if _is_trusted(root, workspace, manifest):
                roots.append(root)
            else:
                notes.append(
                    f"[not indexed] {root.path} is outside the workspace: pass it with --source, or add it "
                    "to trusted_folders in ~/.cortex/config.json."
                )
        present: dict[str, Root] = {}
        for root in roots + self._discovered:
            if os.path.exists(root.path):
                present.setdefault(
                    root.path, root._replace(include_private=True) if self.include_private else root
                )
            else:
                notes.append(f"[not indexed] {workspace.relative(root.path)} does not exist.")
        if not present:
            raise Failure(" ".join(["There is no folder to index: name one with --source.", *notes]))
        return list(present.values()), notes


def read_manifest(path: str, workspace: Workspace) -> list[Root]:
    if not os.path.isfile(path):
        raise Failure(f"The manifest {path} does not exist: run `cortex setup` to write it.")
    document = jsonc.read(path)
    targets = _lowercased(document).get("targets")
    if not isinstance(targets, list) or not targets:
        raise Failure(f"{path} has no list of `targets`: write it as {_MANIFEST_EXAMPLE}.")
    roots = []
    for number, target in enumerate(map(_lowercased, targets), start=1):
        if not target.get("source"):
            raise Failure(f"Target {number} of {path} has no `source`: write it as {_MANIFEST_EXAMPLE}.")
        for key, expected in _TARGET_TYPES.items():
            if target.get(key) is not None and not isinstance(target[key], expected):
                wanted = "true or false" if expected is bool else "a string"
                raise Failure(f"`{key}` in target {number} of {path} must be {wanted}, not {target[key]!r}.")
        folder = os.path.join(
            workspace.root, str(target["source"]).strip().replace("\\", "/").replace("\0", "")
        )
        origin, name = str(target.get("scope") or ""), str(target.get("name") or "")
        # Windows would contact the host of a network path in order to resolve it.
        make = Root if folder.startswith("//") else Root.at
        roots.append(make(folder, origin, bool(target.get("include_private")), name))
    return roots


def _lowercased(value: object) -> dict[str, object]:
    return {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else {}


def _is_trusted(root: Root, workspace: Workspace, manifest: str | None) -> bool:
    """A manifest comes with the repository, so by itself it may not send us outside of that."""
    path = os.path.normpath(root.path)
    if is_within(path, workspace.root):
        return True
    homes = (workspace.root, os.path.dirname(workspace.shared_folder))
    if manifest and not any(is_within(os.path.abspath(manifest), home) for home in homes):
        return True  # the user's own file, named by the user's own flag
    trusted = settings.get(workspace, "trusted_folders")
    return any(is_within(path, os.path.realpath(os.path.expanduser(folder))) for folder in trusted)


def _tag(path: str) -> str:
    return os.path.basename(path.removesuffix("/src"))
