"""The README and each guide are followed, step by step, in a copy of the example.

In a `console` block a line that starts with `$` is run, and must print the lines under it, where `…` stands
for anything. A `diff` block is an edit to make.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest

from projects import CHECKOUT, required

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/guides/*.md"))]


def edit(project, diff):
    header, *lines = diff.splitlines()
    path = header.removeprefix("--- ")
    old, new = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    assert old in project.read(path)
    project.put(path, project.read(path).replace(old, new))


def run(command, expected):
    done = subprocess.run([required("sh"), "-c", command], capture_output=True, encoding="utf-8")
    printed = (done.stdout + done.stderr).strip()
    assert done.returncode == int(command.endswith("# exits 1")), f"{command}\n{printed}"
    pattern = ".*".join(re.escape(part.strip("\n")) for part in expected.strip().split("…"))
    assert not expected or re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"


@pytest.mark.skipif(os.name != "posix", reason="needs scripts that run by their first line")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_prints_what_it_says(project, monkeypatch, page):
    folders = (os.path.dirname(sys.executable), str(CHECKOUT / "bin"), os.environ["PATH"])
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    shutil.copytree(CHECKOUT / "examples/shop", project.root, dirs_exist_ok=True)
    project.commit()
    blocks = re.findall(r"^```(console|diff)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    assert blocks
    for kind, text in blocks:
        if kind == "diff":
            edit(project, text)
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, expected = step.partition("\n")
            run(command, expected.strip())
