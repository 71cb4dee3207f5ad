from operator import attrgetter

from cortex_suite.code import schema, workers
from cortex_suite.languages.extract import extract


def test_calls_come_back_from_their_rows_whole_and_in_order():
    source = 'class A { void f(B b) { b.put(1, "é"); g(); b.put(new A()); g(b::put); } }'
    calls = extract("A.java", source.encode()).calls
    rows = schema.call_rows(calls)
    assert {name: count for _, name, count, _ in rows} == {"put": 3, "g": 2, "A": 1}
    stored = attrgetter("name", "line", "caller", "receiver", "form", "arguments")
    assert list(map(stored, schema.calls_from(rows))) == list(map(stored, calls))


def test_a_batch_ends_at_its_count_or_its_size():
    sizes = [1, 1, 1, 1, 500, 60, 60, 1]
    assert list(workers.batches(sizes, int, 3, 100)) == [[1, 1, 1], [1, 500], [60, 60], [1]]
