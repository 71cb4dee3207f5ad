import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from cortex_suite.code import walk, workers
from cortex_suite.code.location import index_path
from cortex_suite.core import workspace
from cortex_suite.tools import inventory, toolboxes
from cortex_suite.tools.context import Context
from projects import command

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def answers(context):
    """Between them they use all that a server keeps from one edit to the next."""
    ask = toolboxes.quartz_ctx(context).call
    return (
        context.from_code(inventory.dump),
        ask("trace_across_languages", {"format": "json"}),
        ask("get_api_context", {"hint": "Kp q sub", "format": "json"}),
        ask("get_item", {"name": "Kq", "format": "json"}).replace(context.workspace.root, ""),
    )


def rebuilt(project, tmp_path):
    """What an index that has seen nothing before makes of a copy of the project."""
    copy = tmp_path / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(project.root, copy)
    context = Context(workspace.find(str(copy)))
    context.index.discard()
    try:
        return answers(context)
    finally:
        context.index.close()


SOURCES = {
    ".py": [
        "from {module} import {other}, K{other}\nclass K{own}(K{other}): ...\ndef {own}():\n    {other}()\n",
        "PATH = '/{own}'\n",
        "from flask import Flask\nfrom {module} import PATH\napp = Flask('')\n"
        "@app.get(PATH)\ndef {own}(): ...\n",
    ],
    ".ts": [
        "import {{ {other} as o }} from './{module}'\nexport function {own}() {{ o() }}\n",
        "import {{ {other} }} from 'lib'\nexport function {own}() {{ {other}(); fetch('/{other}') }}\n",
    ],
    ".go": ["package m\nfunc {own}() {{ {other}() }}\ntype T{own} struct{{}}\nfunc (T{other}) M() {{}}\n"],
    ".rs": ["mod {module};\npub struct {own};\nimpl {other} {{ fn f() {{ {module}::{own}(); }} }}\n"],
    ".java": ["package {own}.x;\nclass J {{ static void f() {{ {other}.x.J.f(); }} }}\n"],
}


def source(chance, suffix):
    names = {"own": chance.choice("pqr"), "other": chance.choice("pqr"), "module": chance.choice("abc")}
    return chance.choice(SOURCES[suffix]).format(**names)


@pytest.mark.parametrize("way", ["by content", "by stamp", pytest.param("by inotify", marks=ON_LINUX)])
def test_after_any_edits_the_index_equals_a_rebuilt_one(project, tmp_path, monkeypatch, way):
    if way != "by content":
        monkeypatch.setattr(walk, "SETTLING_NS", 20_000_000)
    if way == "by inotify":
        project.context().session_start = time.time()
    neighbour = Context(workspace.find())  # as another process, which shares the index
    chance = random.Random(way)
    paths = [folder + name + suffix for folder in ("", "sub/") for name in "abc" for suffix in SOURCES]
    for path in chance.sample(paths, len(paths) // 2):
        project.put(path, source(chance, os.path.splitext(path)[1]))

    def edit(path):
        file, suffix = project.root / path, os.path.splitext(path)[1]
        action = chance.choice(["write"] * 5 + ["disguise", "touch", "break", "delete", "rename", "settings"])
        if action == "settings":
            project.put(".gitignore", chance.choice(["", "sub/\n", "*.go\n"]))
            project.put("sub/package.json", chance.choice(["{}", '{"name": "lib", "main": "a.ts"}']))
        elif action == "write" or not file.exists():
            project.put(path, source(chance, suffix))
        elif action == "disguise":  # the same size, and the old mtime put back
            before = file.stat()
            file.write_text(file.read_text().replace(chance.choice("pqr") + "(", chance.choice("pqr") + "("))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        elif action == "touch":
            os.utime(file)
        elif action == "break":
            file.write_text(file.read_text()[: chance.randint(0, 60)])
        elif action == "delete":
            file.unlink()
        else:
            file.replace(project.root / (chance.choice("abc") + suffix))

    indexed = {}
    for _ in range(25):
        for path in chance.choices(paths, k=chance.randint(1, 3)):
            edit(path)
        is_second = chance.random() < 0.3
        if is_second:
            neighbour.from_code(lambda _: {})
        files = project.context().from_code(lambda catalog: {"files": list(catalog.snapshot.files)})["files"]
        before, indexed = indexed, {path: project.read(path) for path in files}
        changed = [path for path in indexed if before.get(path) != indexed[path]]
        assert project.context().index.parsed == ([] if is_second else changed)
        assert answers(project.context()) == rebuilt(project, tmp_path)
    assert (project.context().index.why_it_sweeps() is None) == (way == "by inotify")
    neighbour.index.close()


def test_a_kept_survey_of_routes_follows_every_edit_that_bears_on_it(project):
    app = "from flask import Flask\nfrom {} import PATH\napp = Flask('')\n@app.get(PATH)\ndef view(): ...\n"
    project.put("plain.py", "")
    steps = [
        ("web/app.py", app.format("paths"), []),
        ("paths.py", "PATH = '/one'", ["/one"]),  # a module that was looked for in vain
        ("paths.py", "PATH = '/two'", ["/two"]),  # a constant that was followed
        ("plain.py", app.format("paths"), ["/two", "/two"]),  # a file that had none of the words
        ("web/paths.py", "PATH = '/near'", ["/two", "/near"]),  # a nearer namesake
        ("plain.py", None, ["/near"]),
        ("next.config.js", "", ["/near"]),
        ("pages/api/cart.js", "export default function cart() {}", ["/api/cart", "/near"]),  # by its path
    ]
    for path, text, expected in steps:
        (project.root / path).unlink() if text is None else project.put(path, text)
        assert [route["path"] for route in project.data("trace_across_languages")["routes"]] == expected


def test_a_same_size_edit_is_seen_when_the_clock_has_not_ticked(project, monkeypatch):
    file = project.put("a.py", "def one(): ...")
    frozen, real_stat = file.stat(), os.stat
    monkeypatch.setattr(
        os, "stat", lambda path, **how: frozen if str(path) == str(file) else real_stat(path, **how)
    )
    monkeypatch.setattr(time, "time_ns", lambda: frozen.st_ctime_ns + 1)
    assert project.names() == {"one"}
    file.write_text("def two(): ...")
    assert project.names() == {"two"}


def test_a_settled_file_is_not_even_read(project, monkeypatch):
    monkeypatch.setattr(walk, "SETTLING_NS", -(10**9))
    project.put("a.py", "def one(): ...")
    project.names()
    monkeypatch.setattr("cortex_suite.code.rows.read_source", pytest.fail)
    assert Context(workspace.find()).from_code(inventory.dump)["items"][0]["name"] == "one"


def test_a_branch_switch_shows_in_the_next_answer(project):
    project.put("a.py", "def on_main(): ...")
    project.commit()
    project.git("switch", "-qc", "other")
    project.git("mv", "a.py", "b.py")
    project.put("b.py", "def on_side(): ...")
    project.commit()
    assert project.names() == {"on_side"}
    project.git("switch", "-q", "main")
    assert project.names() == {"on_main"}


def test_the_journal_holds_the_net_change_of_each_item(project):
    project.write("""
        === a.py
        class Cart:
            def total(self): return 1
            def tax(self): return 1
            def empty(self): return 1
            def size(self): return 1
        === old.py
        def gone(): ...
    """)

    def changes():
        found = project.context().from_code(lambda catalog: {"all": catalog.snapshot.changes_since(0)})["all"]
        return {change.qualified: change.what for change in found}

    assert changes() == {}
    project.put("a.py", project.read("a.py").replace("size(self): return 1", "size(self): return 2"))
    assert changes() == {"Cart.size": "body"}
    (project.root / "old.py").unlink()
    project.write("""
        === a.py
        class Cart:
            def total(self, tax): return 1
            def tax(self): return 2

            # Has it nothing?
            def empty(self):   return 1
            def size(self): return 1
        === new.py
        def come(): ...
    """)
    expected = {
        "Cart.total": "signature",
        "Cart.tax": "body",
        "Cart.empty": "doc",
        "gone": "removed",
        "come": "added",
    }
    assert changes() == expected


def many_files(project, count):
    for number in range(count):
        project.put(f"m{number}.py", f"def f{number}(): ...")
    return {f"f{number}" for number in range(count)}


def test_processes_share_one_cold_index(project):
    expected = many_files(project, 3 * workers.MIN_FILES_FOR_WORKERS)
    project.put("pickle.py", "raise SystemExit('a module of the project was imported')")
    runs = [subprocess.Popen(command("quartz-ctx", "dump"), stdout=subprocess.PIPE) for _ in range(3)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert project.names() == expected
    assert project.context().index.parsed == []


def test_an_interrupted_cold_index_keeps_what_it_had_committed(project):
    expected = many_files(project, 200)

    def interrupt(_done, _total):
        raise KeyboardInterrupt

    project.context().index._progress = interrupt
    with pytest.raises(KeyboardInterrupt):
        project.names()
    project.context().index._progress = None
    assert project.names() == expected
    assert len(project.context().index.parsed) == 200 - 128


def test_a_crash_of_the_parser_costs_one_file(project, monkeypatch):
    expected = many_files(project, workers.MIN_FILES_FOR_WORKERS)
    crashing = "import os, cortex_suite.code.workers as w; parse = w.parse_file; "
    crashing += (
        "w.parse_file = lambda root, path: os._exit(9) if path == 'm7.py' else parse(root, path); w.work()"
    )
    monkeypatch.setattr(workers, "_WORKER_MAIN", workers._WORKER_MAIN.partition("from cortex")[0] + crashing)
    assert project.names() == expected - {"f7"}
    assert project.dump()["skipped"] == [{"file": "m7.py", "reason": "the parser crashed"}]


def test_a_worker_ends_after_a_large_file_and_so_gives_its_memory_back(project, monkeypatch):
    expected = many_files(project, workers.MIN_FILES_FOR_WORKERS)
    project.put("a_table.py", f"def large(): return {list(range(100_000))}")
    started, start = [], subprocess.Popen
    monkeypatch.setattr(workers, "_MAX_WORKERS", 1)
    monkeypatch.setattr(
        subprocess, "Popen", lambda words, **more: started.append(words) or start(words, **more)
    )
    assert project.names() == expected | {"large"}
    assert sum(workers._WORKER_MAIN in words for words in started) == 2


def test_a_garbled_index_is_rebuilt(project):
    project.put("a.py", "def one(): ...")
    project.run("quartz-ctx", "dump")
    with open(index_path(workspace.find()), "r+b") as index:
        index.seek(4096)
        index.write(b"\xde\xad" * 20_000)
    assert project.names() == {"one"}


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_cold_index_shows_progress_on_a_terminal_only(project):
    many_files(project, 200)
    screen, terminal = os.openpty()
    subprocess.run(command("cortex", "index"), stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"Indexing 128 of 200 files" in os.read(screen, 4096)
    assert subprocess.run(command("cortex", "index"), capture_output=True).stderr == b""
