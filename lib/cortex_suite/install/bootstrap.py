"""What install.sh and install.ps1 do once they have found a Python.

It runs before the suite is installed, so it stands alone on the standard library.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
COMMANDS = ("quartz-ctx", "cortex", "cortex-hook", "boundaries")
MARK = "Cortex Suite"
ON_WINDOWS = os.name == "nt"
_PROFILES = {"zsh": ".zshrc", "bash": ".bashrc", "fish": ".config/fish/config.fish"}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="install.sh",
        description="Install Cortex Suite for this user, and set up a workspace.",
        epilog="example: ./install.sh ~/code/app",
    )
    parser.add_argument("workspace", nargs="?", help="the project to set up and index")
    parser.add_argument("--global", dest="everywhere", action="store_true", help="set up for every project")
    parser.add_argument("--allow-tools", action="store_true", help="let read-only tools run without asking")
    parser.add_argument("--force", action="store_true", help="replace other servers that have our names")
    parser.add_argument("--no-modify-path", action="store_true", help="leave the shell's profile alone")
    arguments = parser.parse_args()
    if arguments.workspace and not os.path.isdir(arguments.workspace):
        parser.error(f"{arguments.workspace} is not a folder: name the folder of your project")

    data_home = (
        os.environ.get("LOCALAPPDATA" if ON_WINDOWS else "XDG_DATA_HOME") or Path.home() / ".local/share"
    )
    python = _install(Path(data_home, "cortex-suite", "venv"))
    folder = Path.home() / ".local/bin"
    _write_commands(python, folder)
    if str(folder) not in os.environ.get("PATH", "").split(os.pathsep):
        print(f"Add {folder} to your PATH." if arguments.no_modify_path else _put_on_path(folder), flush=True)
    if not (arguments.workspace or arguments.everywhere):
        print("Installed. Next, in a project's folder: cortex setup")
        return 0

    flags = ["--global"] * arguments.everywhere + ["--allow-tools"] * arguments.allow_tools
    flags += ["--force"] * arguments.force
    place = [os.path.abspath(arguments.workspace)] if arguments.workspace else []
    status = subprocess.run([python, _script(python, "cortex"), "setup", *place, *flags]).returncode
    if place:  # a project with no code yet fails this, and is set up all the same
        print(flush=True)
        subprocess.run([python, _script(python, "quartz-ctx"), "selfcheck"], cwd=place[0])
    return status


def _install(environment: Path) -> Path:
    python = environment / ("Scripts/python.exe" if ON_WINDOWS else "bin/python")
    print(f"Installing into {environment}", flush=True)
    pip: list[str | Path] = [python, "-I", "-m", "pip", "--disable-pip-version-check", "--quiet"]
    if not python.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        advice = "Python could not make an environment. On Debian and Ubuntu, install python3-venv."
        _must([sys.executable, "-m", "venv", "--clear", environment], advice)
    advice = "pip could not install the packages. With no network, set PIP_FIND_LINKS to a folder of wheels."
    _must([*pip, "install", CHECKOUT], advice)
    return python


def _must(command: list[str | Path], advice: str) -> None:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\ninstall: {advice}")


def _script(python: Path, name: str) -> Path:
    return next(python.parents[1].glob(f"**/site-packages/cortex_suite/bin/{name}"))


def _write_commands(python: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in COMMANDS:
        words = [str(python), *(["-I", "-S"] if name == "cortex-hook" else []), str(_script(python, name))]
        if ON_WINDOWS:
            # A batch file is read in the console's code page, which may lack the letters of a user's name.
            line = subprocess.list2cmdline(words).replace(str(Path.home()), "%USERPROFILE%")
            path, text = folder / f"{name}.cmd", f"@rem {MARK}\n@{line} %*\n"
        else:
            path, text = folder / name, f'#!/bin/sh\n# {MARK}\nexec {shlex.join(words)} "$@"\n'
        if path.is_symlink() or (path.exists() and MARK.encode() not in path.read_bytes()[:100]):
            print(f"{path} is another program, and was left alone. Ours is: {shlex.join(words)}")
            continue
        path.write_text(text, "oem" if ON_WINDOWS else "utf-8")
        path.chmod(0o755)


def _put_on_path(folder: Path) -> str:
    if ON_WINDOWS:
        script = (
            "$old = [Environment]::GetEnvironmentVariable('Path', 'User');"
            "if (($old -split ';') -notcontains $env:ADDED)"
            "{ [Environment]::SetEnvironmentVariable('Path', $old + ';' + $env:ADDED, 'User') }"
        )
        shell = shutil.which("pwsh") or "powershell"
        subprocess.run([shell, "-NoProfile", "-Command", script], env=os.environ | {"ADDED": str(folder)})
        return f"Added {folder} to your PATH; a new terminal will have the commands."
    shell = os.path.basename(os.environ.get("SHELL", ""))
    profile = Path.home() / _PROFILES.get(shell, ".profile")
    line = "fish_add_path ~/.local/bin" if shell == "fish" else 'export PATH="$HOME/.local/bin:$PATH"'
    try:
        if not profile.exists() or line.encode() not in profile.read_bytes():
            profile.parent.mkdir(parents=True, exist_ok=True)
            with profile.open("a", encoding="utf-8") as file:
                file.write(f"\n{line}  # {MARK}\n")
    except OSError as error:
        return f"Add {folder} to your PATH: {profile} could not be written ({error.strerror})."
    return f"{profile} puts {folder} on your PATH; a new terminal will have the commands."


if __name__ == "__main__":
    sys.exit(main())
