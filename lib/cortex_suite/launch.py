"""Where the scripts and their data are, and the entry points that run the scripts from a wheel."""

import os

PACKAGE = os.path.dirname(os.path.realpath(__file__))


def shipped(*parts: str) -> str:
    """A path under `bin/`, `hooks/` or `skills/`: inside the package in a wheel, beside `lib/` otherwise."""
    in_wheel = os.path.isdir(os.path.join(PACKAGE, "bin"))
    return os.path.join(PACKAGE if in_wheel else os.path.dirname(os.path.dirname(PACKAGE)), *parts)


def _run(name: str) -> None:
    script = shipped("bin", name)
    with open(script, "rb") as file:
        code = compile(file.read(), script, "exec")
    exec(code, {"__name__": "__main__", "__file__": script})


def quartz_ctx() -> None:
    _run("quartz-ctx")


def cortex() -> None:
    _run("cortex")


def cortex_hook() -> None:
    _run("cortex-hook")


def boundaries() -> None:
    _run("boundaries")
