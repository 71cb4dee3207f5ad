"""What a memory branch sees: its own heads, laid over those of its parents. The hook imports this."""

import json
import sqlite3

MAIN_BRANCH = "main"
SET_ASIDE = "(set aside)"  # where a teammate's revision goes when its file does. No branch sees it.
CURRENT_BRANCH = "branch"  # a key of `state`

_SEEN_ON_MAIN = f"SELECT * FROM heads WHERE branch = '{MAIN_BRANCH}'"
_SEEN_ON_A_BRANCH = """
    SELECT * FROM heads own WHERE branch = (
        SELECT branch FROM lineage
        WHERE EXISTS (SELECT 1 FROM heads WHERE entry = own.entry AND branch = lineage.branch)
        ORDER BY depth LIMIT 1)"""
# SQLite counts a whole table by its pages, and anything else row by row. So the few others are taken away.
_ACTIVE_ON_MAIN = f"""SELECT (SELECT count(*) FROM heads)
    - (SELECT count(*) FROM heads WHERE branch < '{MAIN_BRANCH}' OR branch > '{MAIN_BRANCH}')
    - (SELECT count(*) FROM seen WHERE status < 'active')
    - (SELECT count(*) FROM seen WHERE status > 'active')"""


def current_branch(db: sqlite3.Connection) -> str:
    row = db.execute("SELECT value FROM state WHERE key = ?", (CURRENT_BRANCH,)).fetchone()
    return str(json.loads(row[0])) if row else MAIN_BRANCH


def lineage(db: sqlite3.Connection, branch: str) -> list[str]:
    """The branch, its parent, and so on to main."""
    parents, names = dict(db.execute("SELECT name, parent FROM branches")), [branch]
    while (parent := parents.get(names[-1])) and parent not in names:
        names.append(parent)
    return names


def look_from(db: sqlite3.Connection, branch: str) -> None:
    """Make `seen`, a view that only this connection has, hold the heads that the branch sees."""
    db.execute("DROP VIEW IF EXISTS temp.seen")
    if branch == MAIN_BRANCH:
        db.execute(f"CREATE TEMP VIEW seen AS {_SEEN_ON_MAIN}")
        return
    db.execute("CREATE TEMP TABLE IF NOT EXISTS lineage (depth INTEGER PRIMARY KEY, branch TEXT)")
    db.execute("DELETE FROM lineage")
    db.executemany("INSERT INTO lineage VALUES (?, ?)", enumerate(lineage(db, branch)))
    db.execute(f"CREATE TEMP VIEW seen AS {_SEEN_ON_A_BRANCH}")


def count_active(db: sqlite3.Connection, branch: str) -> int:
    """Of the branch that `seen` shows."""
    query = _ACTIVE_ON_MAIN if branch == MAIN_BRANCH else "SELECT count(*) FROM seen WHERE status = 'active'"
    return int(db.execute(query).fetchone()[0])
