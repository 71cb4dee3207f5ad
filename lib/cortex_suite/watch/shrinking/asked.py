"""What a command line says about how much of its output the agent wants."""

from ..outputs.programs import PROGRAM, identify
from ..outputs.shell import steps

# Whatever these print is the very thing that was asked for.
VIEWERS = {
    "cat", "bat", "tac", "nl", "head", "tail", "less", "more", "sed", "awk", "cut", "sort", "uniq", "column",
    "grep", "egrep", "fgrep", "rg", "ag", "ack", "ast-grep", "zcat", "zgrep", "diff", "comm", "jq", "yq",
    "ls", "find", "fd", "tree", "du", "wc", "ps", "xxd", "od", "hexdump", "strings", "objdump", "nm", "javap",
    "base64", "pdftotext", "man", "pydoc", "sqlite3", "psql", "mysql", "duckdb", "git", "hg", "svn", "jj",
    "gh", "get-content", "select-string", "get-childitem", "findstr", "cortex", "quartz-ctx", "boundaries",
}  # fmt: skip
# Subcommands and flags that make any program a viewer.
VIEWS = {"show", "list", "view", "describe", "explain", "expand", "help", "freeze"}
VIEWING_FLAGS = {"--help", "--diff", "--list", "--collect-only", "--co", "--listTests", "--dry-run", "-E"}
# With these a viewer works rather than shows, or shows the log of a build.
CHORES = {
    "git": {"add", "checkout", "clone", "commit", "fetch", "merge", "pull", "push", "stash", "submodule"},
    "gh": {"--log", "--log-failed"},
    "sed": {"-i"},
}
# At the end of a pipe these choose nothing by what it says.
CONDUITS = ("cat", "head", "tail")
SILENT = {"cd", "popd", "echo", "printf", "true", "exit", "rm", "kill", "tee", "git", "done", "fi", "}"}
SHELLS = ("bash", "sh", "zsh")
# Flags with which a check prints more than its outcome, because the agent wants to read that.
DETAIL_FLAGS = (
    "--nocapture",
    "--no-capture",
    "--show-output",
    "--capture=",
    "--durations",
    "-bench",
    "--bench",
)
DETAIL_WORDS = {"-s", "-sv", "-vs", "-xs", "-xvs", "-svv", "bench", "coverage"}
COVERAGE_FLAGS = ("--cov", "-cover")


def may_shrink(command: str) -> bool:
    """False if any part of the command shows source, a diff or data."""
    piped = False
    for step in steps(command):
        if _shows(step.words) and not (piped and step.words[0] in CONDUITS):
            return False
        piped = step.then == "|"
    return True


def wants_detail(command: str) -> bool:
    """Whether a flag asks for more than a check's outcome, or some other program runs after the check."""
    line = steps(command)
    words = [word for step in line for word in step.words]
    if any(word in DETAIL_WORDS or word.startswith(DETAIL_FLAGS + COVERAGE_FLAGS) for word in words):
        return True
    programs = [step.words for step in line if step.words[0] not in SILENT and step.words[0] not in CONDUITS]
    return len(programs) > 1 and not _is_check(programs[-1])


def _is_check(words: list[str]) -> bool:
    identity = identify(words)
    return identity is not None and identity[1] != PROGRAM


def _shows(words: list[str]) -> bool:
    if any(word.startswith(">") and not word.startswith(">&") for word in words):
        return False
    names = [word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").lower() for word in words]
    if not VIEWING_FLAGS.isdisjoint(words):
        return True
    if _is_check(words) or (names[0] not in VIEWERS and "install" in words[1:3]):
        return False
    if not VIEWS.isdisjoint(words[1:3]) and CHORES["gh"].isdisjoint(words):
        return True
    # Any word may be the program: a viewer runs under sudo, xargs, ssh or docker exec too.
    viewer = next((name for name in names if name in VIEWERS), None)
    if viewer:
        return CHORES.get(viewer, set()).isdisjoint(words)
    is_remote = names[0] == "ssh" or any(name in SHELLS for name in names)
    return is_remote and not all(may_shrink(word) for word in words[1:] if " " in word)
