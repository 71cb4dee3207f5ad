import itertools
import json
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from cortex_suite import __version__
from projects import command

PROGRAMS = ["quartz-ctx", "cortex", "cortex-hook", "boundaries"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_program_has_a_version_and_help_with_an_example(project, program):
    assert project.run(program, "--version") == f"{program} {__version__}\n"
    assert program in project.run(program, "--help").partition("example:\n")[2]


@pytest.mark.parametrize("program", ["quartz-ctx", "cortex"])
def test_every_commands_help_ends_with_an_example_that_it_accepts(program):
    top = runpy.run_path(command(program)[1])["command_line"]().parser
    pending = [top]
    while pending:
        parser = pending.pop()
        words = shlex.split(parser.format_help().partition("example:\n")[2])
        own = itertools.takewhile(lambda word: word not in ("<", ">"), words[words.index(program) + 1 :])
        assert top.parse_args(list(own)).run, parser.prog
        pending += [
            each
            for action in parser._actions
            if isinstance(action.choices, dict)
            for each in action.choices.values()
        ]


def test_each_section_of_cortex_names_the_commands_that_it_adds():
    script = runpy.run_path(command("cortex")[1])
    for _, names in script["SECTIONS"].values():
        program = script["command_line"](script["chosen_command"](["--repo", "show", names.split()[-1]]))
        assert set(program._commands.choices) == set(names.split())


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["quartz-ctx", "call", "get_item", '{"name": "one"}'], ("memory", "watch", "tools.graph")),
        (["cortex", "call", "get_walls"], ("web", "install", "tools.cxlink", "tools.economy")),
    ],
)
def test_a_command_imports_only_its_own_part_of_the_library(project, arguments, unneeded):
    project.put("a.py", "def one(): ...")
    python, *words = command(*arguments)
    listing = "import atexit, runpy, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
    running = "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    done = subprocess.run(
        [python, "-c", listing + running, *words], capture_output=True, check=True, text=True
    )
    loaded = {name.removeprefix("cortex_suite.") for name in done.stderr.split()}
    assert "core.toolbox" in loaded and loaded.isdisjoint(unneeded)


def test_cortex_alone_shows_the_status_and_its_help_only_the_daily_commands(project):
    assert project.run("cortex") == project.run("cortex", "status")
    daily, everything = (
        re.findall(r"(?m)^ {4}(\S+) ", project.run("cortex", "--help", *more)) for more in ([], ["--all"])
    )
    assert len(daily) < 12 and {"backup", "walls", *daily} < set(everything)
    assert "Did you mean recall" in project.run("cortex", "recal", status=2)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["call", "get_itme", "{}"], 2, "Did you mean get_item"),
        (["call", "get_item", "{name: 1}"], 2, "not valid JSON"),
        (["call", "get_item", "[]"], 2, "must be a JSON object"),
        (["call", "get_item", "{}"], 2, "`name` is missing"),
        (["call", "get_item", '{"nam": "A"}'], 2, "Did you mean name"),
        (["call", "list_items", '{"language": "cobol"}'], 2, "must be one of rust, python"),
        (["serve", "--tools", "some"], 2, "choose from core"),
        (["dump", "--source", "nowhere"], 1, "nowhere does not exist"),
        (["dump", "--sources-from", "none.json"], 1, "run `cortex setup`"),
        (["selfcheck"], 1, "Nothing was extracted"),
    ],
)
def test_a_bad_request_names_its_cause(project, arguments, status, message):
    assert message in project.run("quartz-ctx", *arguments, status=status)


def test_a_slip_is_answered_with_what_the_command_takes(project):
    said = project.run("cortex", "debt", "list", "--overdeu", status=2)
    assert said.startswith("usage: cortex debt list") and "Did you mean --overdue?" in said
    assert "deprecate" in project.run("cortex", "adr", status=2)
    assert "selfcheck" in project.run("quartz-ctx", status=2)
    assert "Pass --help." in project.run("cortex", "help", status=2)


def test_json_is_asked_for_in_either_spelling_and_anywhere(project):
    project.put("a.py", "def one(): ...")
    ways = ("--json debt list", "debt --json", "debt list --json", "--format json debt list")
    assert [json.loads(project.run("cortex", *way.split()))["debts"] for way in ways] == [[]] * len(ways)
    for flags in (["--json"], ["--format", "json"]):
        assert json.loads(project.run("quartz-ctx", "selfcheck", *flags))["items"] == 1
        for program in ("cortex", "quartz-ctx"):
            assert json.loads(project.run(program, "call", "list_items", *flags))["items"]


@pytest.mark.parametrize("words", ["setup", "init", "hooks-init", "hooks install", "relay echo", "status"])
def test_a_misspelt_repo_is_not_taken_for_the_workspace_around_it(project, words):
    project.commit()
    assert "--repo aap is not a folder" in project.run("cortex", "--repo", "aap", *words.split(), status=2)
    assert [path.name for path in project.root.iterdir()] == [".git"]


@pytest.mark.parametrize("editor", ["no-such-editor", 'vi "'])
def test_an_editor_that_does_not_start_is_named(project, monkeypatch, editor):
    monkeypatch.setenv("VISUAL", editor)
    assert "correct VISUAL or EDITOR" in project.run("cortex", "prefs", "edit", status=1)


def test_optimize_says_where_its_text_comes_from(project):
    assert "name a file with -i" in project.run("cortex", "optimize", status=2)


def test_dump_has_the_fixed_shape_and_a_first_try_leaves_no_litter(project):
    project.write("""
        === src/shop.py
        class Cart:
            def _total(self):
                return len(Cart())
    """)
    dump = json.loads(project.run("quartz-ctx", "dump", "--source", "src", "--include-private"))
    cart = {
        "name": "Cart",
        "qualified": "Cart",
        "kind": "class",
        "language": "python",
        "file": "src/shop.py",
        "line": 1,
    }
    assert dump["items"][0].items() >= cart.items()
    assert dump["items"][1]["qualified"] == "Cart._total"
    site = {"file": "src/shop.py", "line": 3, "caller": "_total"}
    assert dump["calls"] == [
        site | {"name": "len", "resolution": "external", "target": None},
        site | {"name": "Cart", "resolution": "resolved", "target": cart},
    ]
    assert [path.name for path in project.root.iterdir()] == ["src"]


def test_cortex_works_without_the_parsers_and_quartz_says_what_it_lacks(project):
    project.put("a.py", "def f(): ...")

    def without_packages(*arguments):
        return subprocess.run(
            [sys.executable, "-S", *command(*arguments)[1:]], capture_output=True, text=True
        )

    for arguments in (["setup"], ["pattern", "add", "--name=n", "--intent=i", "--body=b"], ["recall", "n"]):
        assert without_packages("cortex", *arguments).returncode == 0
    assert "needs the package tree_sitter" in without_packages("quartz-ctx", "dump").stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("search x --max 0", "`--max` must be 1 or more"),
        ("search x --limit=0", "`--limit` must be 1 or more"),
        ("optimize --max-tokens many", "`--max-tokens` must be a whole number"),
        ("search ' '", "`query` is missing or empty. See `cortex search --help`."),
        ("branch merge into", "`into`"),
        ("""call search_code '{"pattern": "x", "format": "xml"}'""", "`format` must be one of"),
    ],
)
def test_a_refusal_names_what_was_typed(project, words, said):
    assert said in project.run("cortex", *shlex.split(words), status=2, stdin="text")
