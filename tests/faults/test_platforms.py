"""Other locales and shells than the developer's, and no network."""

import json
import os
import subprocess
import sys

import pytest

from cortex_suite.install.hook_settings import installed_command
from projects import CHECKOUT, command, needs_posix, required

SMOKE = [sys.executable, str(CHECKOUT / "tests/smoke.py"), "--no-install"]
ASCII_LOCALE = ["LC_ALL=C", "PYTHONCOERCECLOCALE=0", "PYTHONUTF8=0"]
ONLY_LOOPBACK = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def succeeds(words):
    try:
        return subprocess.run(words, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def started(*words, stdin=""):
    """In an interpreter of its own, which reads the locale as it starts."""
    return subprocess.check_output(command(*words), input=stdin, encoding="utf-8")


def test_the_smoke_script_in_an_ascii_locale_and_where_possible_with_no_network():
    isolated = ONLY_LOOPBACK if succeeds([*ONLY_LOOPBACK, "true"]) else []
    done = subprocess.run([*isolated, *SMOKE, *ASCII_LOCALE], capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("ok leaving\n"), done.stderr


def test_a_latin_1_locale(project, tmp_path, monkeypatch):
    if not succeeds(["localedef", "--charmap=ISO-8859-1", "--inputfile=C", str(tmp_path / "latin")]):
        pytest.skip("needs localedef and its sources")
    project.put("reçu.py", "def charge_card(total): ...")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "latin")
    assert "reçu.py" in started("quartz-ctx", "call", "search_code", '{"pattern": "charge"}')

    typed = os.fsdecode("café".encode("latin-1"))
    started("cortex", "remember", typed, "--wrong=bill_now(1)", "--correct=bill(1)")
    edit = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"content": "bill_now(1)"}}
    monkeypatch.chdir(tmp_path)
    reply = json.loads(started("cortex-hook", stdin=json.dumps(edit | {"cwd": str(project.root)})))
    assert "café" in reply["hookSpecificOutput"]["additionalContext"]


@needs_posix
def test_powershell_is_given_a_path_with_any_kind_of_quote(project):
    interpreter = project.put("O'Neil \N{RIGHT SINGLE QUOTATION MARK}s/python", "#!/bin/sh\necho started")
    interpreter.chmod(0o755)
    line = installed_command([], str(interpreter)).powershell
    done = subprocess.run([required("pwsh"), "-NoProfile", "-Command", line], capture_output=True)
    assert done.stdout == b"started\n"
