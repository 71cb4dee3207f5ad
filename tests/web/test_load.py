"""A short run of the load that tests/bench/daemon_load.py keeps up for half a minute."""

from bench import daemon_load


def test_fifty_clients_get_no_error_and_lose_no_write(project, start_daemon):
    project.write("=== pay.py\ndef total(prices): ...").commit()
    daemon = start_daemon(rate_limit=None)
    tally = daemon_load.load(daemon.url, daemon.token, 50, lambda requests: requests < 3)
    assert tally.statuses == {200: 150} and len(tally.acknowledged) > 30
    stored = project.run("cortex", "export")
    assert [mark for mark in tally.acknowledged if mark not in stored] == []
