"""Changes to files that belong to the user: each is a function from the old text to the new."""

import codecs
import contextlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..core import git, jsonc
from ..core.errors import Failure
from ..core.workspace import Workspace, is_in_work_tree, is_strangers_link

SIGNATURE = "Written by `cortex setup`"  # in a file that is ours to replace and to remove


@dataclass(frozen=True)
class Edit:
    path: Path
    change: Callable[[str], str]  # a file that does not exist is "", before and after
    is_executable: bool = False
    take_over: Callable[[str], str] = str  # comes first, and clears away what another program wrote
    copy_to: Path | None = None  # where the file is kept if there was any of that

    def apply(self, *, within: Path | None, dry_run: bool) -> str:
        """Returns created, updated, repointed, removed or unchanged."""
        target = _resolved(self.path, within)
        existed = target.exists()
        old = jsonc.read_text(target) if existed else ""
        cleared = self.take_over(old)
        new = self.change(cleared)
        if new == old:
            return "unchanged"
        if self.copy_to and cleared != old and not dry_run:
            _keep_copy(target, _resolved(self.copy_to, within))
        if not dry_run and new:
            self._write(target, new, existed)
        elif not dry_run:
            target.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(target.parent)  # those that this leaves empty
        if not new:
            return "removed"
        if cleared != old:
            return "repointed"
        return "updated" if existed else "created"

    def _write(self, target: Path, text: str, existed: bool) -> None:
        had_bom = existed and target.read_bytes().startswith(codecs.BOM_UTF8)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f"{target.name}.{os.getpid()}.tmp")
        partial.touch(mode=0o777 if self.is_executable else 0o666, exist_ok=False)
        if existed:
            shutil.copymode(target, partial)  # before the content, which may hold the user's tokens
        partial.write_bytes(text.encode("utf-8-sig" if had_bom else "utf-8"))
        partial.replace(target)


@dataclass(frozen=True)
class Outcome:
    done: list[str]  # a line for each file that changed
    problems: list[str]  # and for each that had to be left alone


def one_per_file(edits: list[Edit]) -> list[Edit]:
    """Edits of the same file, joined, so that it is written and reported once."""

    def joined(first: Edit, second: Edit) -> Edit:
        return replace(first, change=lambda old: second.change(first.change(old)))

    by_path: dict[Path, Edit] = {}
    for edit in edits:
        by_path[edit.path] = joined(by_path[edit.path], edit) if edit.path in by_path else edit
    return list(by_path.values())


def apply_all(edits: list[Edit], workspace: Workspace | None, *, dry_run: bool = False) -> Outcome:
    outcome = Outcome([], [])
    for edit in edits:
        # A link that came with a repository must not carry our writes out of it.
        within = Path(workspace.root) if workspace and edit.path.is_relative_to(workspace.root) else None
        try:
            result = edit.apply(within=within, dry_run=dry_run)
        except (Failure, OSError) as error:
            outcome.problems.append(f"left alone: {error}")
            continue
        if result != "unchanged":
            outcome.done.append(f"{'would be ' if dry_run else ''}{result} {shown(edit.path, workspace)}")
    return outcome


def shown(path: Path, workspace: Workspace | None) -> str:
    if workspace and path.is_relative_to(workspace.root):
        path = path.relative_to(workspace.root)
    return path.as_posix()


def is_readable(path: Path) -> bool:
    return path.is_file() and not is_strangers_link(str(path))


def text_of(path: Path) -> str:
    return jsonc.read_text(path) if is_readable(path) else ""


def _resolved(path: Path, within: Path | None) -> Path:
    target = Path(os.path.realpath(path))
    if target.is_symlink():
        raise Failure(f"{path} is a link that leads back to itself: delete it.")
    if within and not is_in_work_tree(str(target), str(within)):
        raise Failure(f"{path} leads out of the workspace, to {target}: replace the link.")
    return target


def _keep_copy(original: Path, copy: Path) -> None:
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.path.lexists(ignore := copy.with_name(".gitignore")):
        ignore.write_text("*\n", "utf-8")  # it names this machine's paths, and may hold the user's tokens
    shutil.copy(original, copy)


def own_file(path: Path, text: str, *, is_executable: bool = False) -> Edit:
    """Write, or with no text remove, a file of ours. Its checksum tells if the user has edited it."""

    def signed(unsigned: str) -> str:
        return unsigned.replace(SIGNATURE, f"{SIGNATURE} [{zlib.crc32(unsigned.encode()):08x}]", 1)

    def change(old: str) -> str:
        plain = old.replace("\r\n", "\n")  # git may have checked it out so
        is_ours = SIGNATURE in plain and plain == signed(re.sub(rf"(?<={SIGNATURE}) \[\w{{8}}\]", "", plain))
        return signed(text) if is_ours or not old else old

    return Edit(path, change, is_executable)


def marked_block(path: Path, begin: str, end: str, body: str) -> Edit:
    """Keep `body` between two marker lines, or with no body take them out; the rest is untouched."""

    def change(old: str) -> str:
        newline = "\r\n" if "\r\n" in old else "\n"
        block = f"{begin}\n{body}\n{end}\n".replace("\n", newline) if body else ""
        before, found, rest = old.partition(begin)
        if not found:
            return old + (newline if old and block else "") + block
        if end not in rest:
            raise Failure(f"{path} has `{begin}` but no `{end}`: add that line where our block ends.")
        after = rest.partition(end)[2].removeprefix(newline)
        return before + block + after if block or after else before.removesuffix(newline)

    return Edit(path, change)


class JsonFile:
    """A settings file under edit. Comments, order and layout of what we do not touch all survive."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text

    def get(self, keys: list[str], expected: type) -> Any:
        """The value at these keys, or an empty one."""
        value = jsonc.loads(self.text, str(self.path))
        for depth, key in enumerate(keys):
            value = self._checked(value, dict, keys[:depth]).get(key, {} if key != keys[-1] else expected())
        return self._checked(value, expected, keys)

    def put(self, keys: jsonc.Keys, value: object) -> None:
        self.text = jsonc.put(self.text, keys, value)

    def remove(self, keys: jsonc.Keys) -> None:
        """Remove a value, and the objects and lists around it that this leaves empty."""
        self.text = jsonc.remove(self.text, keys)
        holder = jsonc.loads(self.text, str(self.path))
        for key in keys[:-1]:
            holder = holder[key]
        if holder or self.is_as_committed(keys[:-1]):
            return
        if len(keys) > 1:
            self.remove(keys[:-1])
        elif self.text.strip() == "{}":
            self.text = ""

    def is_as_committed(self, keys: jsonc.Keys) -> bool:
        """Then the value is the user's, even if it is empty."""
        try:
            committed, present = self._committed, jsonc.loads(self.text, str(self.path))
            for key in keys:
                committed, present = committed[key], present[key]
        except (Failure, LookupError, TypeError):
            return False
        return bool(committed == present)

    @cached_property
    def _committed(self) -> Any:
        """None if git has no such file."""
        file = Path(os.path.realpath(self.path))
        text = git.text_at(str(file.parent), "HEAD", file.name)
        return jsonc.loads(text, str(file)) if text else None

    def include(self, keys: list[str], members: list[str]) -> None:
        for member in members:
            if member not in (present := self.get(keys, list)):
                self.put([*keys, len(present)], member) if present else self.put(keys, [member])

    def exclude(self, keys: list[str], members: list[str]) -> None:
        for member in members:
            if member in (present := self.get(keys, list)):
                self.remove([*keys, present.index(member)])

    def _checked(self, value: Any, expected: type, keys: list[str]) -> Any:
        if not isinstance(value, expected):
            wanted = "a list" if expected is list else "an object"
            what = f"`{'.'.join(keys)}` in {self.path}" if keys else str(self.path)
            raise Failure(f"{what} must be {wanted}, not {json.dumps(value)[:40]}: correct it.")
        return value


def read_json(path: Path) -> JsonFile:
    return JsonFile(path, text_of(path))


def json_file(path: Path, *steps: Callable[[JsonFile], None]) -> Edit:
    def change(old: str) -> str:
        document = JsonFile(path, old)
        for step in steps:
            step(document)
        return document.text

    return Edit(path, change)
