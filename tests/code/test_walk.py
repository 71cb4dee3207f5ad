import json
import os
import random
import sys

import pytest

from cortex_suite.code.rows import MAX_FILE_BYTES
from cortex_suite.core.errors import Failure
from projects import Project


def files(project):
    return set(project.context().from_code(lambda catalog: {"files": list(catalog.snapshot.files)})["files"])


def skipped(project):
    return {each["file"]: each["reason"] for each in project.dump()["skipped"]}


def test_random_ignore_rules_agree_with_git(project, home):
    chance = random.Random(7)
    folders = ["", "a/", "a/b/", "a/b/a/", "gen/", "x y/", "[z]/"]
    names = ["m.py", "ab.py", "B.py", "#c.py", "!d.py", "k1.py"]
    for folder in folders:
        for name in names:
            project.put(folder + name, "")
    project.git("init", "-q")
    project.git("add", "a/b/m.py", "gen/ab.py")  # what git tracks is read, whatever the rules say
    pieces = [
        "a",
        "b",
        "gen",
        "*",
        "**",
        "*.py",
        "m.py",
        "a*",
        "?.py",
        "[a-m]*.py",
        "[!a].py",
        "x y",
        "\\#c.py",
    ]
    pieces += ["\\!d.py", "\\[z]", "k[[:digit:]].py", "[a", "*b*", "m.py  ", "#m.py"]

    def rule():
        body = "/".join(chance.choices(pieces, k=chance.choice([1, 1, 2, 3])))
        return (
            chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + body + chance.choice(["", "", "/"])
        )

    rule_files = [
        ".gitignore",
        "a/.gitignore",
        "a/b/.gitignore",
        ".git/info/exclude",
        "../home/.config/git/ignore",
    ]
    for _ in range(120):
        rules = {path: [rule() for _ in range(chance.randint(0, 3))] for path in rule_files}
        for path, lines in rules.items():
            project.put(path, chance.choice(["\n", "\r\n"]).join([*lines, ""]))
        listed = project.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")
        assert files(project) == {path for path in listed if path.endswith(".py")}, str(rules)


def test_ignore_files_hold_outside_git_and_cortexignore_hides_tracked_files(project):
    for path in ("src/a.py", "src/deploy/b.py", "plugins/obj/c.py", "cache/d.py", "gen/e.py", "gen/keep.py"):
        project.put(path, "")
    project.put("cache/.gitignore", "*\n")
    project.put(".gitignore", "\ufeff/gen/*\n!/gen/keep.py\n")
    assert files(project) == {"src/a.py", "src/deploy/b.py", "plugins/obj/c.py", "gen/keep.py"}
    project.commit()
    project.put(".cortexignore", "plugins/\ndeploy\n")
    assert files(project) == {"src/a.py", "gen/keep.py"}


def test_an_ignored_folder_is_read_when_it_is_asked_for_by_name(project):
    project.write("""
        === .gitignore
        /vendor/**
        === vendor/lib/a.py
        def inside(): ...
    """).commit()
    assert "inside" in project.run("quartz-ctx", "dump", "--source", "vendor/lib")


def test_installed_packages_and_environments_are_skipped_and_counted(project):
    for path in (
        "node_modules/x/index.js",
        "env/pyvenv.cfg",
        "env/lib/a.py",
        "target/CACHEDIR.TAG",
        "target/b.rs",
    ):
        project.put(path, "")
    assert files(project) == set()
    assert skipped(project).keys() == {"node_modules", "env", "target"}


def test_installed_packages_that_git_tracks_are_read_and_the_note_says_so(project):
    project.put("node_modules/x/index.js", "")
    project.commit()
    project.put("node_modules/y/index.js", "")
    assert files(project) == {"node_modules/x/index.js"}
    assert skipped(project) == {"node_modules": "installed packages, but for what git tracks"}


def test_links_are_reported_and_never_followed(project):
    project.put("a.py", "def ours(): ...")
    project.put("../outside/b.py", "def theirs(): ...")
    for link, target in {"loop": ".", "gone.py": "nowhere", "sdk": "../outside", "twin.py": "a.py"}.items():
        (project.root / link).symlink_to(target)
    assert [item["name"] for item in project.dump()["items"]] == ["ours"]
    assert skipped(project) == dict.fromkeys(
        ["gone.py", "loop", "sdk", "twin.py"], "a symbolic link, not followed"
    )
    for path in ("sdk/b.py", "../outside/b.py"):
        with pytest.raises(Failure, match="indexed"):
            project.ask("get_source", file=path)


def test_a_worktree_inside_the_checkout_has_its_own_index(project):
    project.put("a.py", "def shared(): ...")
    project.run("cortex", "init")
    project.commit()
    project.git("worktree", "add", "-q", ".claude/worktrees/fix")
    worktree = Project(project.root / ".claude/worktrees/fix")
    worktree.put("b.py", "def only_here(): ...")
    assert worktree.names() == {"shared", "only_here"}
    assert [item["file"] for item in project.dump()["items"]] == ["a.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_one_files_bytes_never_fail_an_answer(project):
    project.put("mix.py", "def mix(): ...\n")
    caller = "# caf\u00e9\nfrom mix import mix\ndef use():\n    mix()\n"
    for name, encoding in {"bom": "utf-8-sig", "latin": "latin-1", "wide": "utf-16"}.items():
        project.put(f"{name}.py", caller.encode(encoding))
    project.put("huge.js", b"var a=1;" * (MAX_FILE_BYTES // 4))
    project.put("bundle.js", "function f(){};" * 1000)
    project.put("sum.py", "total = (1" + "\n + mix()" * 5000 + ")")
    project.put(os.fsdecode(b"bad\xff.py"), "")
    dump = project.dump()
    callers = {(call["file"], call["line"]) for call in dump["calls"] if call["resolution"] == "resolved"}
    assert callers == {("bom.py", 4), ("latin.py", 4)}
    assert "total" in project.names()
    reasons = skipped(project)
    expected = {"wide.py": "UTF-16", "huge.js": "too large", "bundle.js": "build output", "bad?.py": "name"}
    assert reasons.keys() == expected.keys() and all(expected[path] in reasons[path] for path in expected)
    assert "[not indexed]" in project.ask("get_item", name="f")
    for tool, given in (("find_references", "name"), ("simulate_change", "item"), ("search_code", "pattern")):
        answer = project.ask(tool, **{given: "mix"})
        assert "latin.py" in answer and "wide.py: not UTF-8" in answer and "bundle.js" not in answer, tool


def test_packages_of_every_ecosystem_are_discovered(project):
    manifests = {
        "a/Cargo.toml": ('[package]\nname = "engine"', "engine"),
        "b/package.json": ('{"name": "@shop/web"}', "@shop/web"),
        "c/pyproject.toml": ('[tool.poetry]\nname = "api"', "api"),
        "d/go.mod": ("module example.com/shop/stock/v2\n", "stock"),
        "e/pom.xml": ("<parent><artifactId>p</artifactId></parent><artifactId>ledger</artifactId>", "ledger"),
        "f/Till.csproj": ("<Project/>", "Till"),
        "g/CMakeLists.txt": ("project(scanner C)", "scanner"),
        "h/mailer.gemspec": ("", "mailer"),
        "i/composer.json": ("{broken", "i"),
        "j/build.gradle.kts": ("", "j"),
    }
    for path, (text, _) in manifests.items():
        project.put(path, text)
        project.put(f"{path[0]}/src/x.py", "def f(): ...")
    project.put("g/src/CMakeLists.txt", "add_library(x)")
    items = json.loads(project.run("quartz-ctx", "dump", "--discover", "."))["items"]
    assert [item["origin"] for item in items] == [name for _, name in manifests.values()]


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ('{"targets": [}', "line 1, column 14"),
        ("[]", "no list of `targets`"),
        ('{"targets": [{"name": "x"}]}', "has no `source`"),
        ('{"targets": [{"source": ".", "include_private": "yes"}]}', "must be true or false"),
        ('{"targets": [{"source": "../home"}]}', "outside the workspace"),
    ],
)
def test_a_broken_manifest_is_named_and_a_mended_one_needs_no_restart(project, manifest, cause):
    project.put("web/app/a.py", "def f(): ...")
    project.put(".cortex/index-sources.json", manifest)
    with pytest.raises(Failure, match=cause):
        project.ask("list_items")
    targets = '[{"source": "web\\\\app", "scope": "web"}, {"source": "old"},]'
    mended = f'\ufeff{{"_note": 1, // why\r\n"Targets": {targets}}}'
    project.put(".cortex/index-sources.json", mended)
    answer = project.ask("get_item", name="f")
    assert "python · web · web/app/a.py:1" in answer and "old does not exist" in answer
