"""Commits, as git has them. With no git, or no commit yet, there are none."""

from dataclasses import dataclass, field

from ..core import git

_RECORD, _FIELD = "\x1e", "\x1f"
_FORMAT = f"--format={_RECORD}%H{_FIELD}%aI{_FIELD}%an{_FIELD}%s{_FIELD}%b{_FIELD}"
_QUIET = ("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-merges")


@dataclass(frozen=True)
class Commit:
    hash: str
    at: str
    author: str
    subject: str
    body: str
    files: list[str] = field(default_factory=list)  # from the folder that was asked about


def recent(root: str, limit: int, since: str = "") -> list[Commit]:
    """The newest first, with their files."""
    return _log(
        root,
        f"-{limit}",
        *([f"--since={since}"] if since else []),
        "--name-only",
        "--relative",
        "-z",
        "--",
        ".",
    )


def of_lines(root: str, path: str, first: int, last: int, limit: int) -> list[Commit]:
    """Those that made these lines of the working file what they are, the newest first."""
    if git.run(root, "diff", "--quiet", "--no-ext-diff", "HEAD", "--", f":(literal){path}") is not None:
        return _log(root, f"-{limit}", "--no-patch", f"-L{first},{last}:{path}", with_files=False)
    # The lines are not where the last commit has them, which only blame can follow.
    blamed = (
        git.run(root, "blame", "-s", "-l", "--root", "--no-textconv", f"-L{first},{last}", "--", path) or b""
    ).decode(errors="replace")
    hashes = {line.split()[0].lstrip("^") for line in blamed.splitlines() if line.split()[0].strip("0")}
    if not hashes:
        return []
    # Their dates alone would not order commits of the same second, as a rebase makes them.
    ancestry = (git.run(root, "rev-list", "--date-order", *sorted(hashes), "--") or b"").decode().split()
    newest = [each for each in ancestry if each in hashes][:limit]
    return _log(root, "--no-walk=unsorted", *newest, "--", with_files=False) if newest else []


def is_shallow(root: str) -> bool:
    return (git.run(root, "rev-parse", "--is-shallow-repository") or b"").strip() == b"true"


def _log(root: str, *options: str, with_files: bool = True) -> list[Commit]:
    commits = []
    for record in (
        (git.run(root, "log", _FORMAT, *_QUIET, *options) or b"").decode(errors="replace").split(_RECORD)
    ):
        parts = record.split(_FIELD)
        if len(parts) == len(_FORMAT.split(_FIELD)):  # a message could hold our separators
            files = [name.strip() for name in parts[5].split("\0") if name.strip() and with_files]
            commits.append(Commit(parts[0], parts[1], parts[2], parts[3], parts[4].strip(), files))
    return commits
