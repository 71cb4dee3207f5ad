"""Every route over a real socket, with the fields that CX-LINK's clients read."""

import json
import threading
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from cortex_suite.tools.cxlink import compaction, healing, routes
from cortex_suite.web import decision_counts

QUERY = {"query": "round prices"}
RESULT = """id logicalId kind sourceType title summary content copilotContent tags importance confidence
    sourceRef similarity recency score"""
SUGGESTION = {
    "suggestion": "recommendedTopK recommendedMaxTokens recommendedScope recommendedConstraints reason",
    "suggestion.intent": "category confidence matchedKeywords",
}
LINKED = {"memoryHealth": "compactionRate savedPercent anomalyTotal recommendation status"}
PROGRESSION = {"": "stored persisted action reason atomId", "progression.stages.0": "stage ok detail at"}
STATS = "totalRows compactedRows plainRows storedChars originalChars savedChars savedPercent compactionRate"
IN_AN_HOUR = int(time.time() * 1000) + 3_600_000

# In order: a route, its request, and the fields at each place in its answer.
CASES = [
    (
        "/ingest",
        {"path": ".", "includeChats": True},
        {
            "result": """filesScanned chatFilesScanned codeChunks chatTurns memoriesStored
                staleMemoriesRemoved errors"""
        },
    ),
    ("/evolve/progression", {"text": "Round prices once, in `total`, or pennies are lost."}, PROGRESSION),
    ("/evolve", {"text": "Invoices are numbered by the database, never by the client."}, PROGRESSION),
    ("/evolve", {"dryRun": True}, {"": "sourceCount evolvedCount removed persistedCount"}),
    ("/query", QUERY | {"topK": 3, "minScore": 0.01}, {"": "count", "results.0": RESULT, **SUGGESTION}),
    ("/context", QUERY | {"maxTokens": 300}, {"": "context tokens memoriesUsed dropped", **SUGGESTION}),
    ("/context/suggest", QUERY | {"warmup": True}, {"": "warmedContext", **SUGGESTION}),
    ("/cxlink/context", QUERY | {"agent": "editor"}, {"": "cxf envelope context tokens", **LINKED}),
    ("/cxlink/query", QUERY, {"": "cxf envelope count", "results.0": RESULT, **LINKED}),
    ("/cxlink/plan", QUERY, {"": "cxf envelope", "steps.0": "id title detail", **LINKED}),
    ("/cxlink/session-resurrection/trigger", {}, {"report.ingestion": "chatTurns"}),
    ("/cxlink/session-resurrection/status", {}, {"status": "enabled lastRunAt"}),
    ("/cxlink/agent/list", {}, {"": "agents"}),
    ("/cxlink/agent/run", {"agent": "planner", "text": "round prices"}, {"": "agent"}),
    ("/cxlink/branch/create", {"branch": "trial", "fromBranch": "main"}, {"created": "branch parentBranch"}),
    ("/cxlink/branch/list", {}, {"branches.1": "branch"}),
    ("/cxlink/branch/switch", {"toBranch": "trial", "reason": "try"}, {"": "switched streamEvent"}),
    (
        "/cxlink/branch/merge",
        {"sourceBranch": "trial", "targetBranch": "main", "strategy": "target-wins"},
        {"result": "mergedRows appliedUpserts appliedDeletes skipped"},
    ),
    ("/cxlink/temporal/query", QUERY | {"asOf": IN_AN_HOUR}, {"": "count", "results.0": RESULT}),
    (
        "/cxlink/temporal/diff",
        {"from": 1, "to": IN_AN_HOUR},
        {"diff.totals": "added removed modified", "diff.items.0": "logicalId changeType title before after"},
    ),
    (
        "/cxlink/compaction/stats",
        {},
        {"stats": STATS, "stats.integrityAnomalies": "invalidChecksum decodeError total"},
    ),
    (
        "/cxlink/compaction/backfill",
        {"limit": 5},
        {"result": "scanned eligible compacted skipped savedChars"},
    ),
    (
        "/cxlink/compaction/audit",
        {"maxIssues": 2},
        {
            "report": """scannedRows anomalies anomalyRate compactionOpportunityRate issueSamples
                recommendations"""
        },
    ),
    (
        "/cxlink/compaction/dashboard",
        {"lookbackDays": 7},
        {"dashboard": "current trend totals", "dashboard.perProject.0": "stats riskLevel"},
    ),
    (
        "/cxlink/compaction/self-heal/trigger",
        {"reason": "a test", "dryRunOnly": True},
        {"report": "runId outcome audit dryRunBackfill", "report.decision": "allowApply applyLimit reasons"},
    ),
    (
        "/cxlink/compaction/self-heal/status",
        {},
        {
            "status": """enabled started running nextRunAt consecutiveFailures runCount config lastRun
                recentRuns""",
            "status.slo.windows.0": """windowMinutes total applied dryRunOnly skipped error successRate
                errorRate applyRate""",
        },
    ),
]


@pytest.fixture(autouse=True)
def shop(project):
    project.write("=== pay.py\ndef total(prices):\n    return round(sum(prices))").commit()


def at(data, place):
    for step in filter(None, place.split(".")):
        data = data[int(step)] if step.isdecimal() else data[step]
    return data


def test_every_route_answers_with_its_fields(daemon):
    assert {route for route, _, _ in CASES} == (routes.ROUTES | compaction.ROUTES | healing.ROUTES).keys()
    for route, request, places in CASES:
        answer = daemon.post(route, **request)
        assert answer["route"] == route[1:] and "ignoredFields" not in answer
        for place, fields in places.items():
            assert set(fields.split()) - at(answer, place).keys() == set(), (route, place)


def test_what_the_daemon_writes_the_commands_read_and_the_other_way_round(project, daemon):
    daemon.post("/evolve", text="Invoices are numbered by the database, never by the client.")
    assert "Invoices are numbered" in project.ask("recall", topic="invoices")
    project.ask("remember", title="Refunds go back to the original card")
    project.put("refund.py", "def refund_card(): ...\n")
    for fields in ({}, {"projectId": project.root.name}):
        titles = " ".join(
            each["title"] for each in daemon.post("/query", query="refund card", **fields)["results"]
        )
        assert "Refunds go back" in titles and "refund_card" in titles


def test_a_route_that_we_do_without_says_why(daemon):
    assert "No model" in daemon.post("/cxlink/llm/status", expect=501)["message"]
    assert "/context/suggest" in daemon.post("/context/stream/start", expect=501)["message"]


def test_a_field_that_means_nothing_here_is_named(daemon):
    assert daemon.post("/query", query="prices", topk=3)["ignoredFields"] == ["topk"]


def test_ingest_stays_inside_the_workspace(project, daemon):
    outside = project.root.parent / "outside"
    outside.mkdir()
    (project.root / "link").symlink_to(outside)
    for path in ("..", str(outside), "link"):
        assert "outside" in daemon.post("/ingest", path=path, expect=400)["error"]


def test_a_damaged_store_is_503_with_its_cause(project, daemon):
    project.put(".cortex/knowledge.db", "not a database" * 100)
    assert "cortex restore" in daemon.post("/query", query="prices", expect=503)["error"]
    status = daemon.request("GET", "/api/cortex/status").json
    assert (status["daemonAvailable"], status["snapshotState"]) == (False, "loading")


def test_health_and_status_answer_while_every_worker_is_busy(project, daemon, monkeypatch):
    daemon.post("/api/call/remember", title="We use integers for money", kind="decision")
    status = daemon.request("GET", "/api/cortex/status").json
    assert status.keys() >= {"entitled", "daemonRunning", "supervisorRunning", "sidecarChildren"}

    monkeypatch.setattr(decision_counts, "_PATIENCE_SECONDS", 60)
    status = daemon.request("GET", "/api/cortex/status").json
    assert (status["snapshotState"], status["totalCount"], status["daemonAvailable"]) == ("fresh", 1, True)

    monkeypatch.setattr(decision_counts, "_PATIENCE_SECONDS", 0)
    released = threading.Event()
    try:
        for _ in range(10):
            daemon.daemon.services.workers.submit(lambda _: {"waited": released.wait()})
        status = daemon.request("GET", "/api/cortex/status").json
        assert (status["snapshotState"], status["totalCount"]) == ("stale", 1)
        assert daemon.request("GET", "/health").json.keys() >= {"service", "ts", "uptimeMs", "selfHealing"}
    finally:
        released.set()


def test_prometheus_parses_the_metrics(daemon):
    for _ in range(2):
        daemon.post("/query", query="prices")
    daemon.post('/a"b', expect=404)
    daemon.post("/cxlink/compaction/self-heal/trigger", dryRunOnly=True)
    families = text_string_to_metric_families(daemon.request("GET", "/metrics").body.decode())
    samples = {
        (each.name.removeprefix("cortexa_daemon_"), *each.labels.values()): each.value
        for family in families
        for each in family.samples
    }
    assert samples["http_requests_total", "POST", "/query", "200"] == 2
    assert samples["http_requests_total", "POST", "unknown", "404"] == 1
    assert samples["http_request_duration_seconds_bucket", "POST", "/query", "200", "+Inf"] == 2
    assert samples["http_request_duration_seconds_sum", "POST", "/query", "200"] > 0
    assert samples[("http_inflight_requests",)] == 1
    assert samples[("self_healing_consecutive_failures",)] == 0
    for name in ("self_healing_runs_total", "self_healing_run_duration_seconds_count"):
        assert [value for key, value in samples.items() if key[0] == name] == [1]


def test_metrics_can_be_moved_opened_or_turned_off(start_daemon):
    moved = start_daemon(metrics_path="/stats", metrics_need_token=False, process_metrics=False)
    answer = moved.request("GET", "/stats", x_cortexa_token=None)
    assert answer.status == 200 and b"process_" not in answer.body
    assert start_daemon(metrics_path=None).request("GET", "/metrics").status == 404


def test_the_page_is_served_with_a_policy_that_allows_nothing_foreign(daemon):
    page = daemon.request("GET", "/", x_cortexa_token=None)
    assert page.headers["Content-Type"].startswith("text/html") and daemon.token.encode() not in page.body
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert daemon.request("HEAD", "/").headers["Content-Length"] == str(len(page.body))


def test_the_dashboards_reports_need_no_daemon(project):
    project.ask("remember", title="Prices are in pence")
    files = ("--out-json", "out/report.json", "--out-human", "out/report.txt")
    printed = project.json("cortex", "dashboard", "--json", *files)
    assert printed == json.loads(project.read("out/report.json")) and printed["current"]["totalRows"] == 1
    assert "1 revision" in project.read("out/report.txt")
