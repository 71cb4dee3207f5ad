"""Building the index: its time, its memory and its size."""

from measuring import Row


def cold_index(bench):
    theirs = bench.theirs and bench.theirs.cost.seconds
    yield Row("Cold index", bench.small.cost.seconds, "codegraph", theirs, "1/4", "s")


GROUPS = {"index": cold_index}
