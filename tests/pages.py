"""Following a page of the manual.

In a `console` block a line that starts with `$` is run, and must print the lines under it, where `…` stands
for anything. A `diff` block is an edit to make.
"""

import os
import re
import subprocess
import sys

from projects import required


def blocks_in(text, *kinds):
    return re.findall(rf"^```({'|'.join(kinds)})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def use_commands_of(checkout, monkeypatch):
    folders = (str(checkout / "bin"), os.path.dirname(sys.executable), os.environ["PATH"])
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def edit(root, diff):
    header, *lines = diff.splitlines()
    path = root / header.removeprefix("--- ")
    old, new = ("\n".join(line[1:] for line in lines if line[0] in (sign, " ")) for sign in "-+")
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def follow(console):
    for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        run(command, expected.strip())


def run(command, expected):
    done = subprocess.run([required("sh"), "-c", command], capture_output=True, encoding="utf-8")
    printed = (done.stdout + done.stderr).strip()
    assert done.returncode == int(command.endswith("# exits 1")), f"{command}\n{printed}"
    pattern = ".*".join(re.escape(part.strip("\n")) for part in expected.strip().split("…"))
    assert not expected or re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"
