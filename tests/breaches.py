"""The projects in code/contracts/, each with contracts that hold in it and edits that break them.

After a project's files, `### CONTRACT` is followed by `=== FILE` and whole texts for that file, or by
`~~~ FILE` and pairs of an old and a new line. `---` parts them, and `«` marks each line that is to blame.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "code" / "contracts"
MARK = " «"


@dataclass
class Breach:
    contract: str
    path: str
    before: str
    after: str
    lines: list[int]


def breaches_in(project, language):
    """Write the project, and give the edits."""
    files, *sections = (FOLDER / f"{language}.txt").read_text("utf-8").split("### ")
    project.write(files)
    found = []
    for section in sections:
        contract, form, path, rest = re.match(r"(.*)\n(===|~~~) (.*)\n((?s:.*))", section).groups()
        before = project.read(path) if (project.root / path).exists() else ""
        for text in rest.split("---\n"):
            marked = text if form == "===" else before.replace(*text.splitlines())
            lines = [number for number, line in enumerate(marked.split("\n"), start=1) if MARK in line]
            found.append(Breach(contract, path, before, marked.replace(MARK, ""), lines))
    return found
