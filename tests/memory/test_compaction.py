"""Large bodies are stored compressed, no reader can tell, and a damaged one never passes for the text."""

import json
import shutil
import subprocess
import sys

import pytest

from cortex_suite.core.errors import Failure
from cortex_suite.memory import backups, contract_lookup, exchange, glance, lookup
from cortex_suite.memory.compaction import bodies, trends
from cortex_suite.memory.entries import now
from cortex_suite.tools.cxlink import compaction, healing
from cortex_suite.tools.memory import upkeep
from damaging import flipped, long_text, run, spoil, sql, store_of
from projects import CHECKOUT, Project

TEXT = long_text("zebra=>crossing")


def body(project, number=1, **view):
    read = project.context().from_knowledge(lambda known: {"entry": known.entry(number)[1]}, **view)
    return read["entry"].content.body


def exported(project):
    lines = project.context().from_knowledge(lambda k: {"lines": [*exchange.export(k.store(), turns=True)]})
    return lines["lines"]


def heal(project, **arguments):
    return run(project, healing.cortexa_self_heal_trigger, **arguments)


def health(project):
    return project.context().from_knowledge(compaction.memory_health)["status"]


def import_lines(project, lines):
    text = "\n".join(map(json.dumps, lines))
    return project.context().from_knowledge(lambda known: dict(exchange.import_lines(known, text, "lines")))


def test_no_change_to_a_blob_yields_another_text():
    text = long_text("end\0\n😀", words=80)
    blob = bodies.packed(text, 40, 6)
    assert bodies.text_of(blob) == text
    changed = [*(flipped(blob, at) for at in range(len(blob))), *(blob[:at] for at in range(len(blob)))]
    readings = [bodies.text_of(each) for each in changed]
    assert all(each == text or bodies.is_damaged(each) for each in readings)
    assert sum(map(bodies.is_damaged, readings)) > 0.95 * len(changed)


def test_every_reader_sees_the_text(project):
    lines = [
        {"kind": "trap", "description": "charge_card", "body": TEXT, "anchors": [{"path": "a.py"}]},
        {"kind": "rule", "title": "No pickle", "body": TEXT, "contracts": ["ban pickle"]},
    ]
    import_lines(project, lines)
    path, then = str(store_of(project)), now()
    assert sql(path, "SELECT DISTINCT typeof(body) FROM revisions") == [("blob",)]
    assert lookup.traps_near(path, {"charge_card"}, set(), "a.py")[0].correct == TEXT
    assert glance.anchored_in(path, "a.py")[0].remedy == TEXT
    assert contract_lookup.bindings(path)[0].reason == TEXT
    assert [len(project.data("recall", topic=each)["entries"]) for each in ("zebra", "=>")] == [2, 2]
    assert exported(project)[0]["body"] == TEXT
    written = run(project, upkeep.sync)["written"]
    assert TEXT in project.read(f".cortex/shared/{written[0]}")
    project.ask("update", id=1, content="short")
    assert (body(project), body(project, as_of=then)) == ("short", TEXT)


def test_a_hook_imports_nothing_for_a_plain_body():
    code = "from cortex_suite.memory import glance; import sys; print(glance.text_of('a'), *sys.modules)"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=CHECKOUT / "lib", capture_output=True)
    assert done.stdout.startswith(b"a ") and not {b"zlib", b"hashlib", b"typing"} & set(done.stdout.split())


def test_a_hard_delete_takes_the_blob_from_the_store_and_every_copy(project, home):
    project.ask("remember", title="secret", body=TEXT)
    ((blob,),) = sql(store_of(project), "SELECT body FROM revisions")
    shutil.copy(store_of(project), backups.folder_for(str(store_of(project))) / "killed.db.1234.tmp")
    run(project, upkeep.backup)
    in_order = backups.copies_of(str(store_of(project)))
    project.ask("delete", id=1, hard_delete=True)
    assert backups.copies_of(str(store_of(project))) == in_order
    files = [each for top in (home, project.root) for each in top.rglob("*") if each.is_file()]
    assert [each for each in files if blob[-60:] in each.read_bytes()] == []


def test_backfill_stats_audit_and_trend(project, monkeypatch):
    project.ask("remember", title="short")
    assert health(project) == "healthy"
    with monkeypatch.context() as patch:
        patch.setenv("CORTEXA_MEM_COMPACT_MIN_CHARS", "1000000")
        for number in range(3):
            project.ask("remember", title=f"long {number}", body=long_text(str(number)), project="shop")
    assert health(project) == "warning"
    assert run(project, compaction.cortexa_compaction_audit)["report"]["compactionOpportunityRate"] == 0.75
    run(project, compaction.cortexa_compaction_dashboard)
    before, backfill = exported(project), compaction.cortexa_compaction_backfill

    planned = run(project, backfill)["result"]
    assert (planned["scanned"], planned["eligible"], planned["compacted"], planned["skipped"]) == (4, 3, 3, 1)
    assert run(project, backfill, projectId="other", dryRun=False)["result"]["scanned"] == 0
    assert [run(project, backfill, limit=2, dryRun=False)["result"]["compacted"] for _ in "abc"] == [2, 1, 0]
    assert exported(project) == before and health(project) == "healthy"

    stats = run(project, compaction.cortexa_compaction_stats, projectId="SHOP")["stats"]
    size = sum(len(long_text(str(number)).encode()) for number in range(3))
    assert (stats["totalRows"], stats["compactionRate"], stats["originalChars"]) == (3, 1, size)
    assert stats["savedChars"] == planned["savedChars"] == size - stats["storedChars"] > size / 2
    for _ in "ab":  # the second adds no point
        dashboard = run(project, compaction.cortexa_compaction_dashboard, projectId="shop")["dashboard"]
    assert [point["compactionRate"] for point in dashboard["trend"]["global"]] == [0, 0.75]
    assert [point["compactionRate"] for point in dashboard["trend"]["scopedProject"]] == [0, 1]
    assert [each["projectId"] for each in dashboard["perProject"]] == ["shop", "default"]


def test_a_busy_day_does_not_crowd_a_month_out_of_a_trend():
    times = [
        *range(0, 30 * trends.DAY_MS, trends.DAY_MS),
        *range(30 * trends.DAY_MS, 30 * trends.DAY_MS + 999),
    ]
    kept = [each["createdAt"] for each in trends.thinned([{"createdAt": at} for at in times], 100)]
    assert kept == [*times[:30], times[-1]]


@pytest.mark.parametrize(
    ("how", "flaw"),
    [
        (lambda blob: flipped(blob, -2), "decodeError"),
        (lambda blob: flipped(blob, 0), "invalidChecksum"),
        (lambda blob: blob[:-100], "decodeError"),
        (lambda blob: bytes(len(blob)), "decodeError"),
    ],
    ids=["payload", "checksum", "truncated", "zeroed"],
)
def test_damage_is_found_and_repaired_though_later_writes_made_backups(project, how, flaw):
    project.ask("remember", title="long", body=TEXT)
    spoil(store_of(project), how=how)
    project.ask("archive", observation_id=1)
    project.ask("restore", id=1)
    assert bodies.is_damaged(body(project)) and health(project) == "critical"
    assert project.data("recall", topic="zebra")["entries"] == []
    report = run(project, compaction.cortexa_compaction_audit, maxIssues=1)["report"]
    assert report["anomalies"][flaw] == 3 and [each["id"] for each in report["issueSamples"]] == [1]

    assert "Would repair #1" in heal(project, dryRunOnly=True)["text"] and health(project) == "critical"
    healed = heal(project)
    assert healed["report"]["outcome"] == "applied" and "Repaired #1." in healed["text"]
    assert body(project) == TEXT and health(project) == "healthy"
    assert len(project.data("recall", topic="zebra")["entries"]) == 1


def test_a_copy_whose_text_fails_the_checksum_repairs_nothing(project):
    project.ask("remember", title="long", body=TEXT)
    spoil(store_of(project))
    (copy,) = backups.copies_of(str(store_of(project)))
    older = shutil.copy(copy, copy.with_name("older.db"))
    sql(copy, "UPDATE revisions SET body = ?", TEXT + " and more")
    older.write_bytes(b"garbled" * 1000)
    assert "No backup has the text of #1" in heal(project)["text"]
    assert body(project).startswith(TEXT[:320]) and bodies.is_damaged(body(project))
    plain = shutil.copy(store_of(project), f"{store_of(project)}.format-2.bak")
    sql(plain, "UPDATE revisions SET body = ?", TEXT)
    assert "Repaired #1" in heal(project)["text"] and body(project) == TEXT


def test_a_damaged_body_is_not_saved_exported_or_synced(project, tmp_path):
    project.ask("remember", title="lost", body=TEXT)
    for text in ("first", long_text("second"), "third"):
        project.ask("remember", title="edited", key="k", body=text)
    spoil(store_of(project), 1)
    spoil(store_of(project), 3)
    preview = body(project)
    for tool, arguments in (
        ("remember", {"title": "a copy", "body": preview}),
        ("update", {"id": 1, "content": preview + " And more."}),
        ("update", {"id": 1, "scope": "personal"}),
    ):
        with pytest.raises(Failure, match="cortex heal"):
            project.ask(tool, **arguments)

    with pytest.raises(Failure, match="#1, #2 was left out"):
        upkeep.export(project.context(), personal=False, turns=False)
    (line,) = exported(project)
    assert [each["content"]["body"] for each in line["revisions"]] == ["first", "third"]
    synced = run(project, upkeep.sync)
    assert len(synced["written"]) == 1 and "#1, #2 was left out" in synced["text"]
    other = Project(tmp_path / "other")
    import_lines(other, [line, {"kind": "turn", "body": f"It said: {preview}"}])
    assert [each["links"] for each in exported(other)] == [[], []]  # no pair, as of concurrent revisions
    other.close()
