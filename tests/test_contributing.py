"""The additions that CONTRIBUTING.md shows are made in a copy of the tree, and each is seen to work."""

import re
import shutil

import pytest

import pages
from projects import CHECKOUT, needs_posix

_, *_PIECES = re.split(
    r"^### A (.+)\n", (CHECKOUT / "CONTRIBUTING.md").read_text("utf-8"), flags=re.MULTILINE
)
SECTIONS = dict(zip(_PIECES[::2], _PIECES[1::2], strict=True))
ADDITIONS = ("language", "framework", "host", "tool")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("bin", "lib", "hooks", "skills"):
        shutil.copytree(CHECKOUT / folder, copy / folder, ignore=shutil.ignore_patterns("*.pyc.*"))
    for addition in ADDITIONS:
        [(_, module)] = pages.blocks_in(SECTIONS[addition], "python")
        with open(copy / module.splitlines()[0].removeprefix("# "), "x", encoding="utf-8") as file:
            file.write(module)
        diffs = [diff for _, diff in pages.blocks_in(SECTIONS[addition], "diff")]
        assert len(re.findall(r"^[+-](?!--)", "".join(diffs), re.MULTILINE)) <= 1
        for diff in diffs:
            pages.edit(copy, diff)
    return copy


@needs_posix
@pytest.mark.parametrize("addition", ADDITIONS)
def test_one_file_and_one_line_add_it(extended, project, monkeypatch, addition):
    pages.use_commands_of(extended, monkeypatch)
    [(_, console)] = pages.blocks_in(SECTIONS[addition], "console")
    pages.follow(console)
