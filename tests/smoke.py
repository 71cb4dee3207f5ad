"""Installs the checkout into a fresh environment, and has every program do its main job there.

    python tests/smoke.py                 # needs pip to reach the two packages that we depend on
    python tests/smoke.py --no-install    # the checkout's own scripts, with this interpreter

It works in a temporary folder with a home of its own, and needs nothing but the standard library.
"""

import argparse
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

CHECKOUT = Path(__file__).resolve().parents[1]
PROGRAMS = ("quartz-ctx", "cortex", "cortex-hook", "boundaries")
ON_WINDOWS = os.name == "nt"
PATIENCE_SECONDS = 300
USERS_SETTINGS = ("CORTEX", "CODEX_", "COPILOT_", "GEMINI_", "XDG_", "CLAUDE_", "GIT_")
# Python 3.12.0 to 3.12.3 take SQLite's numbered placeholders for named ones, and wrongly warn of them.
WARNINGS = "default,ignore:Binding" if (3, 12) <= sys.version_info < (3, 12, 4) else "default"
LESSON = "charge_card takes pence, as the café’s till does"  # noqa: RUF001
ACCENTED_FILE = "api/reçu_领收.py"


def installed(folder):
    """The command line of each program."""
    venv.create(folder, with_pip=True)
    scripts = folder / ("Scripts" if ON_WINDOWS else "bin")
    subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", CHECKOUT], check=True)
    return {name: [str(scripts / name)] for name in PROGRAMS}


def of_the_checkout():
    return {name: [sys.executable, str(CHECKOUT / "bin" / name)] for name in PROGRAMS}


def expect(wanted, found):
    if wanted not in found:
        raise AssertionError(f"Expected {wanted!a} in {found!a}")


class Trial:
    def __init__(self, folder, programs, variables):
        """`variables` are set for the programs only."""
        self.programs = programs
        self.root, home = folder / "the café", folder / "Zoë at home"
        shutil.copytree(CHECKOUT / "examples/shop", self.root)
        (self.root / ACCENTED_FILE).write_text("def print_receipt():\n    pass\n", "utf-8")
        home.mkdir()
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(USERS_SETTINGS)},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home)),
            "PYTHONWARNINGS": WARNINGS,
            "PYTHONWARNDEFAULTENCODING": "1",
            **variables,
        }

    def run(self, program, *arguments, stdin=""):
        """What it prints. It must succeed, and with no warning."""
        done = subprocess.run(
            [*self.programs.get(program, [program]), *arguments],
            cwd=self.root,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        if done.returncode or "Warning" in done.stderr or "Traceback" in done.stderr:
            raise AssertionError(f"{done.args} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def settings(self, name):
        return json.loads((self.root / name).read_bytes())

    def ask_server(self, name, tool, **arguments):
        """Started as a host would start it."""
        server = self.settings(".mcp.json")["mcpServers"][name]
        greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "smoke"}}
        requests = [
            {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting},
            {
                "jsonrpc": "2.0",
                "id": 2,
                "method": "tools/call",
                "params": {"name": tool, "arguments": arguments},
            },
        ]
        lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in requests)
        replies = self.run(server["command"], *server["args"], stdin=lines).splitlines()
        return json.loads(replies[-1])["result"]["content"][0]["text"]


def setting_up(trial):
    trial.run("git", "init", "--quiet")
    expect("Ready", trial.run("cortex", "setup"))


def reading_code(trial):
    expect(ACCENTED_FILE, trial.run("quartz-ctx", "call", "search_code", '{"pattern": "print_receipt"}'))
    routes = json.loads(trial.run("boundaries", "--json"))
    expect(("web/orders.ts", "matched"), [(call["file"], call["status"]) for call in routes["calls"]])


def remembering(trial):
    fields = ("--wrong", "charge_card(order.total)", "--correct", "charge_card(order.total_in_pence())")
    expect("Recorded trap", trial.run("cortex", "remember", LESSON, *fields))


def serving(trial):
    expect("print_receipt", trial.ask_server("quartz-ctx", "get_outline", path=ACCENTED_FILE))
    expect(LESSON, trial.ask_server("cortex", "recall", topic="café"))


def hooking(trial):
    def payload(session):
        edit = {"file_path": str(trial.root / ACCENTED_FILE), "content": "charge_card(late.total)\n"}
        event = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": edit}
        return json.dumps(event | {"session_id": session, "cwd": str(trial.root)}, ensure_ascii=False)

    handler = trial.settings(".claude/settings.local.json")["hooks"]["PostToolUse"][0]["hooks"][0]
    in_powershell = ["powershell", "-NoProfile", "-Command", handler["windows"]]
    as_installed = in_powershell if ON_WINDOWS else ["sh", "-c", handler["command"]]
    for session, command in enumerate([as_installed, ["cortex-hook"]]):
        reply = json.loads(trial.run(*command, stdin=payload(str(session))) or "null")
        expect(LESSON, json.dumps(reply, ensure_ascii=False))


def the_daemon(trial):
    try:
        daemon = json.loads(trial.run("cortex", "daemon", "start", "--port", "0", "--json"))
        token = Path(daemon["tokenFile"]).read_text("utf-8")
        with closing(http.client.HTTPConnection(urlsplit(daemon["url"]).netloc)) as connection:
            headers = {"X-Cortexa-Token": token, "Content-Type": "application/json"}
            connection.request("POST", "/api/call/recall", json.dumps({"topic": "pence"}), headers)
            expect(LESSON, json.dumps(json.load(connection.getresponse()), ensure_ascii=False))
    finally:
        trial.run("cortex", "daemon", "stop")


def leaving(trial):
    expect("The knowledge stays", trial.run("cortex", "uninstall"))


STEPS = (setting_up, reading_code, remembering, serving, hooking, the_daemon, leaving)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--no-install", action="store_true", help="run the checkout's own scripts")
    parser.add_argument(
        "variables", nargs="*", metavar="NAME=VALUE", help="for the programs, such as LC_ALL=C"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        programs = of_the_checkout() if arguments.no_install else installed(folder / "my tools")
        trial = Trial(folder, programs, dict(each.split("=", 1) for each in arguments.variables))
        for step in STEPS:
            step(trial)
            print("ok", step.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
