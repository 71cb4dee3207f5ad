import json
import re

import pytest

from cortex_suite.watch.economy.pruning import prune
from cortex_suite.watch.shrinking import LEAST_CHARS, may_shrink, shrink

MARK = re.compile(r"… lines? (\d+)(?:-(\d+))?(?:: .*)?$")
FAILURE_LIMIT = 9000


def word(number):
    """A different word for each number, so that lines do not differ in figures alone."""
    return "".join("kaloremitusivonepadu"[2 * int(digit) : 2 * int(digit) + 2] for digit in str(number))


def passing(count, start=0):
    return [f"tests/test_dock.py::test_{word(n)} PASSED    [ 50%]" for n in range(start, start + count)]


def failure(name, message="assert 3 == 4", line=7):
    return [
        f"________ {name} ________",
        "",
        f"    def {name}():",
        ">       assert berth() == 4",
        f"E       {message}",
        "",
        f"tests/test_dock.py:{line}: AssertionError",
    ]


def failed_run(*reports, before=()):
    lines = [*passing(200), *before, *passing(200, 200), "======= FAILURES ======="]
    return "\n".join([*lines, *reports, "======= 1 failed, 400 passed in 1.20s =======", ""])


def passed_run(*between):
    return "\n".join([*passing(200), *between, *passing(200, 200), "======= 400 passed in 1.20s =======", ""])


def assert_accounts_for_every_line(shrunk, output):
    """Each line is the next of the original, or a mark for the range that comes next."""
    original = output.removesuffix("\n").split("\n")
    at = 0
    for line in shrunk.split("\n"):
        if gap := MARK.match(line):
            assert int(gap[1]) == at + 1
            at = int(gap[2] or gap[1])
        else:
            assert line == original[at].rstrip()
            at += 1
    assert at == len(original)


@pytest.mark.parametrize(
    "command",
    [
        "cat build.log",
        "sed -n 1,400p dock.py",
        "git -C app diff HEAD~1",
        "git log --stat",
        "cd app && rg berth | head -300",
        "pytest -v | grep berth",
        "cat dock.py; pytest",
        "find . -name '*.py' | xargs cat",
        "docker exec app cat /etc/app.conf",
        "bash -c 'head -500 dock.py'",
        "curl -s localhost/jobs | jq .",
        "./bin/cortex relay -- pytest",
        "quartz-ctx map",
        "pytest --collect-only",
        "ruff format --diff",
        "pip list",
    ],
)
def test_what_the_agent_asked_to_see_passes_untouched(command):
    assert not may_shrink(command)
    assert shrink(command, passed_run(), 0) is None


@pytest.mark.parametrize(
    "command",
    [
        "pytest -k diff tests/cat",
        "cd app && cargo test 2>&1 | tail -300",
        "cat > t.py <<EOF\ngrep\nEOF\npytest t.py",
        "sed -i s/a/b/ dock.py && make",
        "git stash && npm test",
        "pip install -r requirements.txt",
        "npm install diff",
    ],
)
def test_builds_and_runs_may_be_shrunk(command):
    assert may_shrink(command)


def test_short_output_and_small_savings_pass_untouched():
    assert shrink("pytest -v", passed_run()[-(LEAST_CHARS - 1) :], 0) is None
    prose = [f"{word(n)} meets {word(n * 7)}" for n in range(400)]
    assert shrink("./report", "\n".join(prose + ["waiting"] * 100), 0) is None


@pytest.mark.parametrize("exit_code", [1, None])
def test_a_failed_run_keeps_its_failure_and_its_result(exit_code):
    output = failed_run(*failure("test_berth"))
    shrunk = shrink("pytest -v", output, exit_code)
    assert shrunk.startswith("… lines 1-400: 400 passing tests\n")
    assert "\n".join(failure("test_berth")) in shrunk
    assert shrunk.endswith("1 failed, 400 passed in 1.20s =======")
    assert_accounts_for_every_line(shrunk, output)


def test_a_passing_run_keeps_each_warning_and_error_once():
    old = [f"dock.py:{n}: DeprecationWarning: moor() goes in 3.0" for n in range(50)]
    retries = [f"ERROR could not reach the crane, attempt {n}" for n in range(50)]
    output = passed_run(*old, *retries, "FATAL disk is full", "crane at height 12")
    shrunk = shrink("pytest -v", output, 0)
    for kept in ("moor() goes", "could not reach", "FATAL disk is full", "crane at height 12"):
        assert shrunk.count(kept) == 1
    assert_accounts_for_every_line(shrunk, output)


def test_detail_that_a_flag_asked_for_stays():
    table = [f"dock/{word(n)}.py    {n}    3    91%" for n in range(60)]
    assert "\n".join(table) in shrink("pytest -v --cov=dock", passed_run(*table), 0)


def test_what_a_program_prints_after_the_check_stays():
    said = "\n".join(f"{word(n)} is moored" for n in range(80))
    assert said in shrink("pytest -v && harbour status", passed_run() + said, 0)


def test_a_run_that_broke_off_shows_the_test_that_it_was_in():
    hanging = "tests/test_dock.py::test_waits_for_tide"
    assert shrink("timeout 60 pytest -v", "\n".join([*passing(200), hanging]), 124).endswith(hanging)


def test_what_cannot_run_comes_before_matters_of_style():
    style = [f"dock.py:{n}:1: D{n} Rule {word(n)}, on {word(n * 7)}" for n in range(100, 700)]
    broken = "dock.py:900:1: F821 Undefined name `tare`"
    assert broken in shrink("ruff check", "\n".join([*style, broken, *style, "Found 1201 errors."]), 1)


def test_more_failures_than_fit_are_named_and_then_counted():
    reports = [failure(f"test_{word(n)}", f"KeyError: '{word(n)}'", n) for n in range(1, 301)]
    output = failed_run(*(line for report in reports for line in report))
    shrunk = shrink("pytest -v", output, 1)
    assert len(shrunk) < FAILURE_LIMIT
    assert "\n".join(reports[0]) in shrunk
    named = len(re.findall(r"^_+ test_", shrunk, re.MULTILINE))
    counted = sum(map(int, re.findall(r"(\d+) more failure", shrunk)))
    assert named > 20
    assert named + counted == 300
    assert_accounts_for_every_line(shrunk, output)


def test_diagnostics_are_grouped_by_code_with_their_places():
    lines = [f"src/dock.ts({n},3): error TS2339: Property 'tare' does not exist." for n in range(1, 200)]
    lines.insert(120, "src/crane.ts(9,1): error TS2304: Cannot find name 'hoist'.")
    shrunk = shrink("npx tsc", "\n".join(lines), 2).split("\n")
    assert shrunk[0] == lines[0]
    assert shrunk[1].startswith("… lines 2-120: 119 more TS2339 (src/dock.ts:2,3,4,")
    assert shrunk[2] == lines[120]
    assert shrunk[3].startswith("… lines 122-200: 79 more TS2339")


def test_an_error_keeps_its_notes_among_warnings():
    noise = [f"a.c:{n}:5: warning: unused variable 'v{n}' [-Wunused-variable]" for n in range(100)]
    error = [
        "b.c:4:3: error: too few arguments to function 'lift'",
        "    4 |   lift();",
        "b.h:2:6: note: declared here",
        "    2 | void lift(int);",
    ]
    shrunk = shrink("make", "\n".join([*noise, *error, *noise, "make: *** [Makefile:2: b.o] Error 1"]), 2)
    assert "\n".join(error) in shrunk
    assert shrunk.count("unused variable") == 1


def test_what_a_go_test_logged_before_it_failed_stays():
    others = [f"=== RUN   Test{word(n)}\n--- PASS: Test{word(n)} (0.00s)" for n in range(150)]
    log = "    dock_test.go:9: got 1, want 2\n    dock_test.go:12: got 5, want 6"
    failed = ["--- FAIL: TestLift (0.00s)", "    --- FAIL: TestLift/heavy (0.00s)", "FAIL\tdock\t0.1s"]
    output = "\n".join(["=== RUN   TestLift/heavy", log, *others, *failed])
    assert log in shrink("go test -v", output, 1)


def test_library_frames_fold_and_the_projects_own_stay():
    library = [
        f'  File "/venv/lib/site-packages/web/{word(n)}.py", line {n}, in call\n    return {word(n)}(request)'
        for n in range(60)
    ]
    own = '  File "/app/dock.py", line 8, in lift\n    return crates[9]'
    output = "\n".join(["Traceback (most recent call last):", *library, own, "IndexError: out of range"])
    assert shrink("python dock.py", output, 1) == (
        "Traceback (most recent call last):\n… lines 2-121: 60 library frames\n"
        f"{own}\nIndexError: out of range"
    )


def test_an_install_log_keeps_what_is_no_step():
    steps = [f"Collecting {word(n)}\n  Downloading {word(n)}-1.0-py3-none-any.whl (20 kB)" for n in range(90)]
    said = "WARNING: kalo 1.0 does not provide the extra 'fast'\nSuccessfully installed kalo-1.0"
    assert (
        shrink("pip install .", "\n".join([*steps, said]), 0) == f"… lines 1-180: 180 install steps\n{said}"
    )


def test_unknown_output_loses_only_repetition():
    lines = [f"12:00:{n % 60:02} GET /crates/{n} 200" for n in range(600)]
    lines[300] = "12:00:00 GET /crates/300 503"
    lines[400:400] = [f"\u2713 {word(n)} is moored" for n in range(30)]
    output = "\n".join(lines)
    shrunk = shrink("./harbour", output, 0)
    assert lines[300] in shrunk
    assert shrunk.count("is moored") == 30
    assert "pass" not in shrunk
    assert_accounts_for_every_line(shrunk, output)


def test_unknown_output_that_the_host_would_cut_keeps_its_ends_and_its_errors():
    lines = [f"{word(n)} meets {word(n * 7)}" for n in range(3000)]
    lines[1500] = "harbour: permission denied for berth 9"
    shrunk = shrink("./harbour", "\n".join(lines), 3)
    assert len(shrunk) < FAILURE_LIMIT
    assert {lines[0], lines[1500], lines[-1]} <= set(shrunk.split("\n"))


def test_a_failure_that_the_readers_cannot_explain_keeps_what_they_do_not_know():
    said = [f"{word(n)} is adrift" for n in range(80)]
    assert "\n".join(said) in shrink("pytest -v", "\n".join([*passing(200), *said, *passing(200)]), 3)


@pytest.mark.parametrize("indent", [None, 2])
def test_large_json_keeps_its_shape_its_counts_and_its_odd_members(indent):
    crates = [{"id": n, "state": "moored", "note": None} for n in range(500)]
    crates[321] = {"id": 321, "state": "adrift", "note": "rope failed"}
    shrunk = shrink(
        "curl -s localhost/crates", json.dumps({"crates": crates, "next": "c9"}, indent=indent), 0
    )
    assert json.dumps(crates[0]) in shrunk
    assert json.dumps(crates[321]) in shrunk
    assert '500 in all; state: 499 "moored", 1 "adrift"' in shrunk
    assert '"next": "c9"' in shrunk
    assert len(shrunk) < 500


def test_colours_progress_bars_and_stray_bytes_do_no_harm():
    bar = "".join(f"\rfetching {n}%" for n in range(101))
    report = failure("test_berth", "\x1b[31massert 'a\ufffd'\x00 == 4\x1b[0m")
    shrunk = shrink("pytest -v", failed_run(*report, before=[bar]).replace("\n", "\r\n"), 1)
    assert "E       assert 'a\ufffd' == 4\n" in shrunk
    assert "… lines 202-401: 200 passing tests" in shrunk
    assert not re.search("[\x00\x1b\r]", shrunk)


@pytest.mark.parametrize("filler", ["x", "[", " ", "a.", "'", "1 ", "\x1b[0m-", "\ufffd\x00"])
def test_a_very_long_line_keeps_the_error_in_its_middle(filler):
    output = f"start {filler * 100_000} fatal: rope cut {filler * 100_000} end"
    shrunk = shrink("make", output, 2)
    assert len(shrunk) < FAILURE_LIMIT
    assert "fatal: rope cut" in shrunk


def test_lines_are_numbered_rightly_beyond_what_the_readers_read():
    output = failed_run(*failure("test_berth"), before=[*passing(15_000), "Killed", *passing(15_000)])
    shrunk = shrink("pytest -v", output, 1)
    assert "\nKilled\n" in shrunk
    assert "\n".join(failure("test_berth")) in shrunk
    assert_accounts_for_every_line(shrunk, output)


def test_rows_of_figures_are_the_answer_and_progress_is_not():
    rows = "".join(f"customer {n} total {n * 7919 % 1000} refunds {n % 3}\n" for n in range(200))
    progress = "".join(f"copied {n} of 200 in {n * 7919 % 1000} ms\n" for n in range(200))
    assert shrink("python report.py", rows, 0) is None
    assert len(shrink("python copy.py", progress, 0)) < 300
    assert "customer 77 " in prune(rows, 200, "customer 77").text and prune(rows, 2000).kept > 40
    assert prune("\n".join(map(str, range(9000))), 200).text.endswith("8998\n8999")
