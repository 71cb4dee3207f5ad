"""Projects in which each calling line says, in a comment, what a compiler would link it to.

    door.shut()  # -> Door.shut
    shut(1)      // -> shut @ (int

A mark is about the call whose name comes last on its line. It gives the target's qualified name, or
`external`, `unknown` or `ambiguous`. What follows `@` is part of the target's path or line.
"""

import re

import pytest

_MARK = re.compile(r"(?P<code>.*?)(?://|#) -> (?P<answer>\S+)(?: @ (?P<hint>.+))?")


def cases(**projects):
    """A test of each of these projects, which are written as `Project.write` takes them."""

    @pytest.mark.parametrize("files", projects.values(), ids=list(projects))
    def test(project, files):
        calls = project.write(files).dump()["calls"]
        marks = list(_marks(project, files))
        assert marks
        wrong = []
        for path, line, mark in marks:
            on_line = [call for call in calls if (call["file"], call["line"]) == (path, line)]
            answer, place = _answer(project, on_line, mark["code"])
            if answer != mark["answer"] or (mark["hint"] or "") not in place:
                wrong.append(f"{path}: {mark[0].strip()}, but got {answer} {place}")
        assert not wrong, "\n".join(wrong)

    return test


def _marks(project, files):
    for path in re.findall(r"^ *=== (.+)", files, flags=re.MULTILINE):
        for line, text in enumerate(project.read(path).splitlines(), start=1):
            if mark := _MARK.fullmatch(text):
                yield path, line, mark


def _answer(project, calls, code):
    if not calls:
        return "no call", ""
    call = max(calls, key=lambda each: code.rfind(each["name"]) + len(each["name"]))
    if not (target := call["target"]):
        return call["resolution"], ""
    definition = project.read(target["file"]).splitlines()[target["line"] - 1]
    return target["qualified"], f"{target['file']}: {definition.strip()}"
