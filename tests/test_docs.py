import re
import shlex

import pytest

import reference
from projects import CHECKOUT

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]


@pytest.mark.parametrize("path", reference.PAGES, ids=lambda path: path.name)
def test_a_reference_is_current(project, path):
    assert path.read_text("utf-8") == reference.PAGES[path](), "run: python tests/reference.py"


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_readme_leads_to_every_page():
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    pages = [*CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("docs/guides/*.md")]
    assert [page.name for page in pages if f"({page.relative_to(CHECKOUT).as_posix()})" not in readme] == []


def test_the_commands_that_pages_show_are_accepted():
    """The guides' commands are run too, in test_guides.py."""
    blocks = [
        block
        for page in PAGES
        for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines()]
    parsed = 0
    for command in (part for line in lines for part in re.split(r" && (?=cortex|git)| > (?=\S+$)", line)):
        program, *words = shlex.split(command, comments=True) or [""]
        if program in reference.PROGRAMS:
            assert reference.parser_of(program).parse_args(words).run, command
            parsed += 1
    assert parsed > 20
