import re

import reference
from projects import CHECKOUT


def test_the_tool_reference_is_current(project):
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run: python tests/reference.py"


def test_links_lead_somewhere():
    for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
