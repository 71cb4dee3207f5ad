"""Long texts, and damage to them where they are stored."""

import random
import sqlite3
from contextlib import closing

from cortex_suite.core.operations import to_text

WORDS = "refund order ledger invoice retry queue cache timeout worker basket 缓存 café".split()  # noqa: SIM905


def long_text(ending, words=400):
    return " ".join([*random.Random(ending).choices(WORDS, k=words), ending])


def sql(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def store_of(project):
    return project.root / ".cortex/knowledge.db"


def flipped(blob, at):
    changed = bytearray(blob)
    changed[at] ^= 0x10
    return bytes(changed)


def spoil(path, revision=1, how=lambda blob: flipped(blob, -40)):
    ((blob,),) = sql(path, "SELECT body FROM revisions WHERE id = ?", revision)
    sql(path, "UPDATE revisions SET body = ? WHERE id = ?", how(blob), revision)


def run(project, operation, **arguments):
    """Its data, with its text as `text`."""
    data = operation.run(project.context(), **operation.checked(arguments))
    return data | {"text": to_text(operation.render, data, 8000)}
