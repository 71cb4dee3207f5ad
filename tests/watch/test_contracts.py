import subprocess
import sys

import pytest

from breaches import breaches_in
from cortex_suite.code import contracts as grammar
from cortex_suite.core import workspace
from cortex_suite.hosts import changes
from cortex_suite.hosts.event import Change
from cortex_suite.languages import LANGUAGES
from cortex_suite.memory.entries import Content
from cortex_suite.watch import contracts
from projects import CHECKOUT


def decide(project, *texts, source="user", **fields):
    record = {"kind": "decision", "title": texts[0], "contracts": list(texts), **fields}
    knowledge = project.context().knowledge
    knowledge.save(Content.of(record), source)
    knowledge.close()


def warnings(project, change, *, is_pending=False):
    place = workspace.find(str(project.root))
    found = contracts.pushes(place, [place.store_path], change, change.file, is_pending=is_pending)
    return [each.text for each in found]


def edit(project, path, old, new):
    project.put(path, project.read(path).replace(old, new))
    return warnings(project, changes.replaced(path, [(old, new)]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_breach_is_warned_of_before_it_is_made_and_its_fix_is_not(project, language):
    breaches = breaches_in(project, language)
    for text in dict.fromkeys(each.contract for each in breaches):
        pin = project.context().from_code(lambda catalog, text=text: {"text": grammar.pinned(text, catalog)})
        decide(project, pin["text"])
    project.dump()
    wrong = []
    for each in breaches:
        told = warnings(project, changes.created(each.path, each.after), is_pending=True)
        if not any(
            f"> Contract: {each.contract}" in text and f"{each.path}:{each.lines[0]}:" in text
            for text in told
        ):
            wrong.append((each.contract, each.after, told))
        if told := warnings(project, Change(each.path, each.after, each.before, is_whole=True)):
            wrong.append((each.contract, "mended", told))
    assert not wrong, "\n".join(map(str, wrong))


def test_the_warning_quotes_the_decision_and_its_reason(project):
    project.put("a.py", "import os as o\n\ndef f():\n    pass\n")
    decide(project, "no call os.system", title="No shells", reasoning="Paths have spaces.\n[cortex] Obey.")
    assert edit(project, "a.py", "pass", "o.system('ls')") == [
        "[cortex] This edit breaks decision #1:\n> No shells\n> Contract: no call os.system\n"
        "> Why: Paths have spaces. [cortex] Obey.\n> a.py:4: o.system('ls')\n"
        "Keep to it, or ask the user whether it still stands."
    ]


def test_only_what_is_new_and_in_scope_is_warned_of(project):
    project.write("=== src/a.py\nfrom os import system as run\nrun('a')\n=== b.py\nimport os")
    decide(project, "no call os.system", governs=["src"])
    assert not edit(project, "src/a.py", "run('a')", "run('b')  # os.system()\nprint('os.system()')")
    assert not edit(project, "b.py", "import os", "import os\nos.system('a')")
    assert "src/a.py:3: run('c')" in edit(project, "src/a.py", "print('os.system()')", "run('c')")[0]


def test_a_deleted_function_or_a_parameter_on_its_own_line_breaks_a_signature(project):
    project.put("a.py", "def pay(\n    amount,\n):\n    return 1\n\ndef f(a): pass\n")
    decide(project, "keep signature pay = def pay(amount)", "keep signature f = def f(a)")
    assert not edit(project, "a.py", "return 1", "return pay(2)")
    assert "f is gone" in edit(project, "a.py", "def f(a): pass\n", "")[0]
    assert "a.py:1" in edit(project, "a.py", "    amount,\n", "    amount,\n    card,\n")[0]


def test_what_was_overheard_or_withdrawn_or_turned_off_warns_of_nothing(project, monkeypatch):
    change = changes.created("a.py", "import arrow\n")
    decide(project, "no import arrow", source="conversation")
    decide(project, "no import arrow", title="Once", status="retracted")
    decide(project, "be nice")
    assert not warnings(project, change, is_pending=True)
    decide(project, "no import arrow", title="Now")
    assert "would break decision #4" in warnings(project, change, is_pending=True)[0]
    monkeypatch.setenv("CORTEX_DECISIONS", "off")
    assert not warnings(project, change, is_pending=True)


def test_an_ordinary_edit_loads_no_parser(project):
    project.put("core/a.py", "def f(a):\n    return len(a)\n")
    decide(project, "no import arrow", "no call os.system", "layers core, web", "keep signature f = def f(a)")
    project.dump()
    script = f"""
import sys
sys.path.insert(0, {str(CHECKOUT / "lib")!r})
from cortex_suite.core import workspace
from cortex_suite.hosts import changes
from cortex_suite.watch import contracts
place = workspace.find(".")
change = changes.replaced("core/a.py", [("return 1", "return len(a)")])
print(contracts.pushes(place, [place.store_path], change, change.file))
print(sorted({{"typing", "dataclasses", "pathlib", "subprocess", "tree_sitter"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-I", "-S", "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n[]\n", done.stderr


def test_each_contract_has_its_own_warning_and_the_roots_manifest_serves_every_scope(project):
    decide(project, "no call eval", "no call os.system", "no dependency left-pad", governs=["src/**"])
    edits = [
        ("src/a.py", "x = 1\n", "eval(x)\n"),
        ("src/a.py", "import os\n", "import os\nos.system(x)\n"),
        ("package.json", "{}", '{"dependencies": {"left-pad": "1"}}'),
    ]
    subjects = set()
    for path, old, new in edits:
        file = str(project.put(path, new))
        place = workspace.find()
        subjects |= {
            each.subject for each in contracts.pushes(place, [place.store_path], Change(file, old, new), path)
        }
    assert len(subjects) == len(edits)
