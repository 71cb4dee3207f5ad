"""The README and each guide are followed, step by step, in a copy of the example."""

import shutil

import pytest

import pages
from projects import CHECKOUT, needs_posix

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/guides/*.md"))]


@needs_posix
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_prints_what_it_says(project, monkeypatch, page):
    pages.use_commands_of(CHECKOUT, monkeypatch)
    shutil.copytree(CHECKOUT / "examples/shop", project.root, dirs_exist_ok=True)
    project.commit()
    blocks = pages.blocks_in(page.read_text("utf-8"), "console", "diff")
    assert blocks
    for kind, text in blocks:
        if kind == "diff":
            pages.edit(project.root, text)
        else:
            pages.follow(text)
