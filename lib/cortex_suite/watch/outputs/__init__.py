"""What a command's output says: whether a build or a test run passed, and which faults failed it."""

from .commands import checks
from .reading import Fault, Reading

__all__ = ["Fault", "Reading", "read"]


def read(command: str, output: str, exit_code: int | None) -> Reading:
    found = checks(command)
    if not found:
        return Reading("none", "", None, [], [])
    from .verdict import Run  # most commands are no checks, and need none of the tables

    return Run(found, output, exit_code).reading()
