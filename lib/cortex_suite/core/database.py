"""How every SQLite file of ours is opened and written, so that many processes can share it."""

import os
import sqlite3
import stat
import time

BUSY_SECONDS = 30.0
_COMPANIONS = ("-wal", "-shm")  # the endings of the files that SQLite keeps beside a database


def connect(path: str, *, wait: float = BUSY_SECONDS) -> sqlite3.Connection:
    """Open or create a database in WAL mode. Transactions are explicit: see `Writing`."""
    free_companions(path)
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    deadline = time.monotonic() + wait
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return db
        except UnicodeDecodeError as error:
            db.close()
            raise garbled_schema() from error
        except sqlite3.Error as error:
            # Processes that create the file together each hold a read lock, and SQLite then
            # refuses the change of mode at once rather than wait.
            if not is_busy(error) or time.monotonic() > deadline:
                db.close()
                raise
            time.sleep(0.005)


def connect_read_only(path: str, *, wait: float, ignore_locks: bool = False) -> sqlite3.Connection:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    mode = "immutable=1" if ignore_locks else "mode=ro"
    return sqlite3.connect(f"file:{escaped}?{mode}", timeout=wait, isolation_level=None, uri=True)


def free_companions(path: str) -> None:
    """SQLite gives them the database's mode, and those of one that was read-only outlast that."""
    for companion in (path + ending for ending in _COMPANIONS):
        try:
            its_mode = os.lstat(companion).st_mode
            if stat.S_ISREG(its_mode) and not its_mode & stat.S_IWUSR and os.access(path, os.W_OK):
                os.chmod(companion, os.stat(path).st_mode & 0o666)
        except OSError:  # there is none, or it is another user's, which `how_to_write` tells
            continue


def unwritable_part(path: str) -> str | None:
    """Of the files and the folder that a write to a database needs."""
    needed = (path, *(path + ending for ending in _COMPANIONS), os.path.dirname(path))
    return next((each for each in needed if os.path.exists(each) and not os.access(each, os.W_OK)), None)


def how_to_write(path: str) -> str:
    if part := unwritable_part(path):
        return f"you may not write to {part}: change its permissions or its owner"
    return "check the disk and its permissions"


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_busy(error: sqlite3.Error) -> bool:
    return _primary_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_read_only(error: sqlite3.Error) -> bool:
    return _primary_code(error) == sqlite3.SQLITE_READONLY


def is_corrupt(error: sqlite3.Error) -> bool:
    has_no_code = str(error).startswith(("Could not decode to UTF-8", "unsupported file format"))
    return has_no_code or _primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_bad_sql(error: sqlite3.Error) -> bool:
    """As when a column is missing. With statements that are known to be right, the file is at fault."""
    return _primary_code(error) == sqlite3.SQLITE_ERROR


def may_be_damage(error: Exception) -> bool:
    """Whether a garbled row could have caused it, be that in SQLite or in whatever read the row."""
    if isinstance(error, sqlite3.OperationalError):
        return is_corrupt(error) or is_bad_sql(error)
    if isinstance(error, sqlite3.ProgrammingError):  # it is about how we called
        return False
    return isinstance(error, (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError))


def cause_of(error: sqlite3.Error) -> str:
    """Its message, without the whole of the garbled text that Python quotes."""
    return str(error).partition(" with text ")[0]


def garbled_schema() -> sqlite3.DatabaseError:
    """What SQLite meant, where its message quotes the damage and Python raises UnicodeDecodeError."""
    error = sqlite3.DatabaseError("malformed database schema")
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Writing:
    """A write transaction that takes its lock at the start, so it waits its turn and never deadlocks."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def __enter__(self) -> None:
        self.db.execute("BEGIN IMMEDIATE")

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type:
            self.db.rollback()
        else:
            self.db.commit()
