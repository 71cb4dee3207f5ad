"""The observer's readers, on what real tools printed for small made-up projects.

The samples pin their signatures. Users' traps store signatures, so one that changes is a break: mend the
reader, not the sample.
"""

import json
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from cortex_suite.watch.outputs import read

LIBRARY = Path(__file__).parents[2] / "lib"
SAMPLES = {
    sample["id"]: sample
    for file in sorted(Path(__file__).with_name("outputs").glob("*.jsonl"))
    for sample in map(json.loads, file.read_bytes().splitlines())
}
FAILURES = {name: sample for name, sample in SAMPLES.items() if sample["verdict"] == "fail"}


def output(name):
    return SAMPLES[name]["output"]


def reading(name):
    return read(SAMPLES[name]["command"], output(name), None)


def spanned(text, lines):
    return "\n".join(text.split("\n")[lines.start : lines.stop])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_real_output_is_read_with_and_without_its_exit_code(name):
    sample = SAMPLES[name]
    told = read(sample["command"], sample["output"], sample["exit_code"])
    assert (told.verdict, told.signature) == (sample["verdict"], sample["signature"])
    untold = reading(name)
    assert untold.verdict == ("none" if sample.get("needs_exit_code") else sample["verdict"])
    assert untold.signature == sample["signature"]


def test_recurrences_share_a_signature_and_different_faults_do_not():
    signatures, faults = defaultdict(set), defaultdict(set)
    for name, sample in FAILURES.items():
        if signature := reading(name).signature:
            signatures[sample["fault"]].add(signature)
            faults[signature].add(sample["fault"])
    assert [group for group in (*signatures.values(), *faults.values()) if len(group) > 1] == []


def test_signatures_are_short_and_safe_in_single_quotes():
    for name in FAILURES:
        for fault in reading(name).faults:
            assert shlex.split(f"'{fault.signature}'") == [fault.signature]
            assert fault.signature.isprintable() and len(fault.signature) < 160


@pytest.mark.parametrize("pager", ["head", "tail"])
def test_no_cut_of_a_failure_is_a_pass(pager):
    for name, sample in FAILURES.items():
        lines = [line + "\n" for line in sample["output"].removesuffix("\n").split("\n")]
        for count in range(1, len(lines)):
            shown = lines[:count] if pager == "head" else lines[-count:]
            command = f"({sample['command']}\n) 2>&1 | {pager} -n {count}"
            assert read(command, "".join(shown), 0).verdict != "pass", (name, count)


def test_windows_line_ends_colours_and_progress_bars_change_nothing():
    for name, sample in SAMPLES.items():
        dressed = "".join(f"[=>  ] 1/3\r\x1b[K\x1b[1m{line}\x1b[0m\r\n" for line in output(name).splitlines())
        found, plain = read(sample["command"], dressed, None), reading(name)
        assert (found.verdict, found.signature) == (plain.verdict, plain.signature), name


@pytest.mark.parametrize(
    "failure", ["tsc-member", "go-test-tare", "jest-tare", "python-attribute", "make-link"]
)
@pytest.mark.parametrize("exit_code", [0, None])
def test_a_script_fails_if_any_of_its_steps_did(failure, exit_code):
    for steps in ([failure, "pytest-pass"], ["pytest-pass", failure]):
        found = read("./check.sh", "".join(map(output, steps)), exit_code)
        assert (found.verdict, found.signature) == ("fail", SAMPLES[failure]["signature"])


@pytest.mark.parametrize(
    "command, verdict",
    [
        ("tsc", "pass"),
        ("cd web && tsc && echo fine", "pass"),
        ("git pull -q; tsc > tsc.log 2>&1", "pass"),
        ("set -o pipefail; tsc | tail", "pass"),
        ("(cd web && tsc)", "pass"),
        ("tsc | tail", "none"),
        ("(tsc) 2>&1 | tail", "none"),
        ("tsc || true", "none"),
        ("tsc; echo done", "none"),
        ("tsc &", "none"),
        ("! tsc", "none"),
        ("bash -c 'tsc || true'", "none"),
        ("pytest > run.log; tsc", "none"),
        ("python main.py", "none"),
    ],
)
def test_exit_code_0_counts_only_if_it_is_the_checks_own(command, verdict):
    assert read(command, "something that we do not know", 0).verdict == verdict


@pytest.mark.parametrize(
    "command, verdict", [("tsc", "fail"), ("tsc | grep cart", "none"), ("tsc && git push", "none")]
)
def test_another_exit_code_counts_only_if_it_is_the_checks_own(command, verdict):
    assert read(command, "", 1).verdict == verdict


@pytest.mark.parametrize(
    "command, text",
    [
        ("pytest && tsc", output("pytest-pass")),
        ("./check.sh", output("pytest-pass") + "schema drift: comparison failed\n"),
        ("./check.sh", "ERROR: schema drift\n" + output("pytest-pass")),
        ("./check.sh | tail -1", output("pytest-pass").splitlines()[-1]),
        ("./check.sh", output("ruff-pass") + "... [9000 characters truncated] ...\n" + output("pytest-pass")),
        ("make test", output("cargo-build-pass")),
        ("cargo test", output("cargo-test-pass") + "running 3 tests\n"),
        ("cargo test | grep ok", output("cargo-test-pass")),
        ("go test ./... > run.log; head -1 run.log", output("go-test-pass")),
        ("./check.sh", "OK\n"),
    ],
)
def test_a_pass_of_one_part_is_no_pass_of_the_whole(command, text):
    assert read(command, text, None).verdict == "none"


@pytest.mark.parametrize(
    "check, commands",
    {
        "pytest": [
            "cd api && CI=1 .venv/bin/pytest -x tests/test_a.py::test_b 2>&1 | tail -5",
            "uv run --with pytest-cov python3.12 -m pytest -k 'a or b'",
            "timeout -k 5 60 poetry run coverage run -m pytest",
            "docker compose -f dev.yml exec -T web pytest",
            "bash -lc 'source env.sh; pytest'",
            r".venv\Scripts\pytest.exe",
            "python seed.py && pytest",
        ],
        "cargo test": ["cargo +nightly test -p depot -- --nocapture", "time env A=$(pwd) cargo test"],
        "npm test": ["npm t", "npm --prefix web run test -- --ci"],
        "tsc": ["npx -y tsc --noEmit", "pnpm tsc -b", "node node_modules/typescript/bin/tsc"],
        "make test": ["make -j 4 -C lib test V=1", "make -j test", "make clean test"],
        "gradle test": ["./gradlew :app:test --info"],
        "rspec": ["bundle exec rspec spec/a_spec.rb:4", "bin/rspec"],
        "check.sh": ["./check.sh", "bash scripts/check.sh --fast"],
        "ruff check + pytest": ["ruff check . && pytest -q"],
        "": [
            "grep -rn pytest .",
            "git commit -m 'make test && cargo test pass'",
            "cat > run.sh <<'EOF'\npytest\nEOF",
            "sudo apt-get install make",
            "npx prettier --write src/a.test.js",
            "npm ci",
            "pytest --collect-only",
            "ls # then pytest",
        ],
    }.items(),
)
def test_a_check_has_one_name_however_it_is_run(check, commands):
    assert {command: read(command, "", None).check for command in commands} == dict.fromkeys(commands, check)


def test_a_run_that_died_is_not_made_good_by_the_next():
    text = "===== test session starts =====\n" + output("pytest-segfault") + output("pytest-pass")
    assert read("for d in a b; do pytest $d; done", text, 0).signature == "python:Segmentation fault@depot.py"


# Not captured: these are written after the tools' formats.
@pytest.mark.parametrize(
    "command, text, verdict, signature",
    [
        (
            "dotnet test",
            "[xUnit.net 00:00:00.31]     Depot.Tests.AddsTare [FAIL]\n"
            "  Failed Depot.Tests.AddsTare [4 ms]\n"
            "  Error Message:\n   Assert.Equal() Failure: Values differ\n"
            "  Stack Trace:\n     at Depot.Tests.AddsTare() in C:\\app\\Tests.cs:line 9\n\n"
            "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms\n"
            "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 7 ms\n",
            "fail",
            "cs:Assert.Equal Failure Values differ@AddsTare",
        ),
        (
            "dotnet test",
            "failed AddsTare (12ms)\n  Assert.IsTrue failed.\n",
            "fail",
            "cs:Assert.IsTrue failed@AddsTare",
        ),
        (
            "dotnet test",
            "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4\n",
            "pass",
            None,
        ),
        ("dotnet test", "Test summary: total: 4, failed: 0, succeeded: 4, skipped: 0\n", "pass", None),
        ("dotnet test", "No test is available in Depot.dll.\nBuild succeeded.\n", "none", None),
        (
            "cl depot.cpp",
            "depot.cpp(4): error C2065: 'tarr': undeclared identifier\n",
            "fail",
            "c:C2065:tarr",
        ),
        (
            "vendor/bin/phpstan analyse",
            "  Line   src/depot.php\n ------ -----\n  6      Undefined variable:\n"
            "         $tarr\n ------ -----\n\n [ERROR] Found 1 error\n",
            "fail",
            "phpstan:Undefined variable $tarr@depot.php",
        ),
        ("vendor/bin/phpstan analyse", " [OK] No errors\n", "pass", None),
        (
            "vendor/bin/psalm",
            "ERROR: UndefinedVariable - src/depot.php:6:5 - Cannot find referenced variable $tarr\n",
            "fail",
            "psalm:UndefinedVariable:Cannot find referenced variable $tarr@depot.php",
        ),
        (
            "vendor/bin/pest",
            "   FAILED  Tests\\DepotTest > it adds tare\n  Failed asserting that 6 is identical to 5.\n\n"
            "  Tests:    1 failed, 1 passed (2 assertions)\n",
            "fail",
            "php:Failed asserting that@it adds tare",
        ),
    ],
)
def test_tools_with_no_captured_sample(command, text, verdict, signature):
    found = read(command, text, None)
    assert (found.verdict, found.signature) == (verdict, signature)


def test_looking_at_a_failure_is_not_one():
    for command in ("cat run.log", "git log -p", "grep -B9 -A9 error run.log", "docker logs web"):
        assert {read(command, sample["output"], 0).verdict for sample in FAILURES.values()} == {"none"}


def test_a_fault_has_its_message_its_place_and_its_lines():
    found, text = reading("pytest-key"), output("pytest-key")
    (fault,) = found.faults
    assert fault.place == "depot.py:7"
    assert fault.message.splitlines()[-1] == "E       KeyError: 'dock'"
    in_full, in_summary = (spanned(text, lines) for _, lines in fault.reports)
    assert in_full.startswith("____") and in_full.endswith("depot.py:7: KeyError")
    assert in_summary.startswith("FAILED test_depot.py")
    assert spanned(text, found.results[-1]) == text.splitlines()[-1]


def test_one_fault_reported_in_many_places_is_one_fault():
    text = "".join(f"{name}.ts(4,9): error TS2304: Cannot find name 'Bay'.\n" for name in "ab")
    (fault,) = read("tsc", text, 2).faults
    assert (fault.code, fault.reports) == ("TS2304", [("a.ts:4", range(1)), ("b.ts:4", range(1, 2))])


def test_the_order_of_failed_tests_does_not_change_the_signature():
    first, second = "FAILED a.py::test_a - assert 1\n", "FAILED a.py::test_b - KeyError: 'bay'\n"
    forward, backward = read("pytest", first + second, 1), read("pytest", second + first, 1)
    assert forward.signature == backward.signature == "python:KeyError bay@test_b"
    assert [fault.signature for fault in forward.faults] == ["python:assert@test_a", forward.signature]


def test_rust_faults_answer_to_cortex_suites_names():
    assert reading("cargo-build-name").signature == "rust:E0425:tarr"
    assert reading("cargo-test-tare").signature == "assert:assertion `left == right` failed@tests::adds_tare"
    assert reading("cargo-build-types").faults[0].alias == "rust:E0308:mismatched types@lib.rs"


def test_a_huge_output_is_read_at_its_ends_and_keeps_its_line_numbers():
    text = "still going\n" * 1_000_000 + output("pytest-key")
    found = read("pytest", text, None)
    assert found.signature == SAMPLES["pytest-key"]["signature"]
    assert spanned(text, found.results[-1]) == text.splitlines()[-1]
    assert read("./check.sh", "still going\n" * 1_000_000 + output("pytest-pass"), 0).verdict == "none"


@pytest.mark.parametrize(
    "command", ["", "'", "pytest \\", "$(", "| pytest |", "bash -c ''", "python -m", "a <<"]
)
def test_a_broken_command_or_binary_output_is_no_verdict(command):
    assert read(command, "\x00\udc80\x1b[\x1b]" * 1000, None).verdict == "none"


def test_a_command_that_is_no_check_loads_no_table_and_no_pattern():
    program = (
        f"import sys; sys.path.insert(0, {str(LIBRARY)!r}); from cortex_suite.watch.outputs import read;"
        "read('git status | head', 'error: x', 0); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True).split()
    assert {"re", "typing", "cortex_suite.watch.outputs.families"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("tsc | head -20", "pass"),
        ("go vet ./...", "pass"),
        ("eslint . | tail -1", "none"),
        ("tsc | grep a.ts", "none"),
        ("tsc >log", "none"),
        ("pytest", "none"),
    ],
)
def test_silence_is_a_pass_only_from_a_quiet_tool_that_would_have_been_heard(command, verdict):
    assert read(command, "", None).verdict == verdict
