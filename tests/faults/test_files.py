"""A store or an index that cannot be written, is garbled or gone, is too new, or has moved."""

import os
import random
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from children import Child, needs_fork
from cortex_suite.code.location import index_path
from cortex_suite.core.errors import Failure
from cortex_suite.install import doctor
from cortex_suite.memory import backups, checkup, exchange
from cortex_suite.tools.memory import upkeep
from damaging import long_text, run, spoil, sql, store_of
from projects import Project

NOBODY = 65534
PAGE = 4096


def stocked(project):
    project.put("pay.py", "def charge_card(pence): ...")
    for title in ("charge_card takes pence", "refunds take days"):
        project.ask("remember", title=title, body=long_text(title))
    return project


@pytest.fixture
def shop(project):
    return stocked(project)


def titles(project):
    return sorted(each["title"] for each in project.data("recall", topic="take takes")["entries"])


KEPT = ["charge_card takes pence", "refunds take days"]


def examined(project):
    """What the doctor says of the store."""
    project._contexts.clear()
    checks = doctor.examine(project.context().workspace)["checks"]
    return next(each for each in checks if each["subject"] == "store")


def outcome(attempt):
    try:
        return attempt()
    except Failure as error:
        return f"refused: {error}"


def deprived(project, deprive, *attempts):
    """What each attempt gives in a process that has been deprived of something."""

    def work(report):
        deprive()
        for attempt in attempts:
            report(outcome(attempt))

    project.close()
    return Child(work).reports()


def limit_files_to(size):
    """A write past it fails, as it does on a full disk."""
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@needs_fork
def test_on_a_full_disk_a_write_is_whole_or_refused_and_reads_go_on(shop):
    titles(shop)
    written = []
    for room in (0, 8 * PAGE, 12 * PAGE, 24 * PAGE, 1000 * PAGE):
        saved, read = deprived(
            shop,
            lambda room=room: limit_files_to(room),
            lambda room=room: shop.ask("remember", title=f"room {room}", body=long_text("x", 4000)),
            lambda: titles(shop),
        )
        assert saved.startswith("Recorded") or "Check the disk" in saved
        written += [f"room {room}"] * saved.startswith("Recorded")
        assert read == KEPT
        assert sorted(each["title"] for each in shop.data("recall", topic="room")["entries"]) == sorted(
            written
        )
    assert 0 < len(written) < 5 and examined(shop)["ok"]
    folder = backups.folder_for(str(store_of(shop)))
    assert [each.suffix for each in folder.iterdir()] == [".db"]


@needs_fork
def test_a_read_only_workspace_is_read_and_a_write_names_the_cause(monkeypatch):
    with tempfile.TemporaryDirectory() as top:  # pytest's own folders are closed to other users
        monkeypatch.setenv("HOME", f"{top}/home")
        shop = stocked(Project(Path(top, "shop")))
        titles(shop), shop.names(), shop.close()  # all is imported while it still can be
        for path in (Path(top), *Path(top).rglob("*")):
            is_writable = not path.is_relative_to(shop.root)
            path.chmod((0o555 if path.is_dir() else 0o444) | 0o222 * is_writable)
        read, names, saved = deprived(
            shop,
            lambda: os.getuid() or os.setuid(NOBODY),
            lambda: titles(shop),
            shop.names,
            lambda: shop.ask("remember", title="more"),
        )
    assert (read, names) == (KEPT, {"charge_card"})
    assert saved.startswith("refused") and "permissions" in saved


@needs_fork
@pytest.mark.parametrize("is_examined_first", [False, True])
@pytest.mark.parametrize("is_personal", [False, True])
def test_a_store_that_was_read_only_for_a_while_is_written_again(monkeypatch, is_personal, is_examined_first):
    with tempfile.TemporaryDirectory() as top:
        monkeypatch.setenv("HOME", f"{top}/home")
        shop = stocked(Project(Path(top, "shop")))
        store = Path(shop.context().knowledge.path(personal=is_personal))

        def remember(title):
            return shop.ask("remember", title=title, scope="personal" if is_personal else "project")

        remember("one"), titles(shop), examined(shop), shop.close()
        for path in (Path(top), *Path(top).rglob("*")):
            os.getuid() or os.chown(path, NOBODY, NOBODY)
        _, read, refused, _, verdict, saved = deprived(
            shop,
            lambda: os.getuid() or os.setuid(NOBODY),
            lambda: store.chmod(0o444),
            lambda: titles(shop),
            lambda: remember("two"),
            lambda: store.chmod(0o644),
            lambda: is_examined_first and checkup.examine(str(store), is_personal=is_personal).fix,
            lambda: remember("three"),
        )
    assert read == KEPT and f"You may not write to {store}:" in refused
    assert not verdict and saved.startswith("Recorded")


def overwritten(data, page):
    return data[: page * PAGE] + random.Random(page).randbytes(PAGE) + data[(page + 1) * PAGE :]


def damaged_forms(data):
    """Cut short, with a word of the schema or of the rows that is no text, and with each page overwritten."""
    yield from (data[:size] for size in (0, 50, PAGE, len(data) // 2, len(data) - PAGE))
    yield from (data.replace(word, b"\xf8" * len(word)) for word in (b"CREATE", b"charge_card"))
    yield from (overwritten(data, page) for page in range(len(data) // PAGE))


def test_a_truncated_or_garbled_index_is_rebuilt(shop):
    expected, path = shop.dump(), Path(index_path(shop.context().workspace))
    shop.close()
    for form in damaged_forms(path.read_bytes()):
        path.write_bytes(form)
        assert shop.dump() == expected
        shop.close()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE calls SET sites = '[[0,1,nu'",
        "UPDATE calls SET sites = NULL",
        "UPDATE items SET parent = 900",
        "UPDATE items SET bases = 7",
        "ALTER TABLE items RENAME signature TO signatXre",
    ],
)
def test_an_index_with_a_garbled_row_is_rebuilt(shop, statement):
    shop.put("shop.py", "from pay import charge_card\ndef buy(): charge_card(1)")
    expected = shop.dump()
    shop.close()
    sql(index_path(shop.context().workspace), statement)
    assert shop.dump() == expected


def test_a_fault_of_our_own_costs_one_rebuild_and_is_not_hidden(shop):
    index, parsed = shop.context().index, []
    shop.dump()

    def faulty(_snapshot):
        parsed.extend(index.parsed)
        raise KeyError

    for _ in range(3):
        with pytest.raises(KeyError):
            index.read(faulty)
    assert parsed == ["pay.py"]


def test_no_random_damage_to_a_store_gets_past_the_doctor(shop):
    def seen():
        export = shop.context().from_knowledge(
            lambda known: {"all": list(exchange.export(known.store(), turns=True))}
        )
        return export["all"], titles(shop)

    path, expected = store_of(shop), seen()
    data, copies = path.read_bytes(), {each: each.read_bytes() for each in backups.copies_of(str(path))}
    in_use, chance = [at for at, byte in enumerate(data) if byte], random.Random(0)
    for _ in range(60):
        for each in (*path.parent.glob("*.damaged-*"), *backups.copies_of(str(path))):
            each.unlink()
        for copy, content in copies.items():
            copy.write_bytes(content)
        at, garbage = chance.choice(in_use), chance.randbytes(chance.choice((1, 4, 16)))
        path.write_bytes((data[:at] + garbage + data[at + len(garbage) :])[: len(data)])
        outcome(seen)  # a refusal will do, but no other error
        assert checkup.examine(str(path), is_personal=False).fix or seen() == expected


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE revisions SET fields = '{\"a' WHERE id = 1",
        "UPDATE revisions SET tags = CAST(tags AS BLOB) WHERE id = 1",
        "UPDATE revisions SET kind = 'nXte' WHERE id = 1",
        "UPDATE revisions SET entry = 77 WHERE id = 1",
        "ALTER TABLE revisions RENAME reason TO reXson",
    ],
)
def test_damage_that_sqlite_passes_is_named_and_displaces_no_backup(shop, statement):
    sql(store_of(shop), statement)
    outcome(lambda: shop.ask("remember", title="over the damage"))
    answer = outcome(lambda: titles(shop))
    assert isinstance(answer, list) or "is damaged" in answer
    assert "Restored 2 entries" in examined(shop)["detail"] and titles(shop) == KEPT


def test_a_garbled_search_table_is_rebuilt_and_no_entry_is_lost(shop):
    sql(store_of(shop), "UPDATE search_data SET block = x'00000004ffff' WHERE id > 10")
    assert "`cortex doctor`" in outcome(lambda: titles(shop))
    assert examined(shop)["ok"] and titles(shop) == KEPT


def test_a_word_that_differs_from_the_backup_is_reported(shop):
    sql(store_of(shop), "UPDATE revisions SET source = 'agXnt' WHERE id = 2")
    finding, (copy,) = examined(shop), backups.copies_of(str(store_of(shop)))
    assert "disagree on #2," in finding["detail"] and f"`cortex restore {copy}`" in finding["fix"]
    run(shop, upkeep.restore_backup, file=str(copy))
    assert examined(shop)["detail"] == "opens, and is sound"


def test_a_damaged_backup_is_reported_until_there_is_a_newer_one(shop):
    (copy,) = backups.copies_of(str(store_of(shop)))
    copy.write_bytes(overwritten(copy.read_bytes(), 1))
    assert examined(shop)["fix"] == "cortex backup"
    run(shop, upkeep.backup)
    assert examined(shop)["ok"]


def test_a_restore_keeps_only_what_would_be_lost(shop):
    (copy,) = run(shop, upkeep.backup)["copies"]
    shop.ask("remember", title="a mistake takes hold")
    before = set(backups.copies_of(str(store_of(shop))))
    first, second = (run(shop, upkeep.restore_backup, file=copy) for _ in range(2))
    assert "`cortex import` merges" in first["text"] and second["replaced"] is None
    assert examined(shop)["detail"] == "opens, and is sound"
    assert set(backups.copies_of(str(store_of(shop)))) - before == {Path(first["replaced"])}


def test_a_restore_after_the_doctors_goes_no_further_back(shop):
    run(shop, upkeep.backup)
    shop.ask("remember", title="a third takes its place")
    store_of(shop).write_bytes(b"garbled" * 1000)
    assert "Restored 3 entries" in examined(shop)["detail"]
    assert "is restored already" in outcome(lambda: run(shop, upkeep.restore_backup))
    shop.ask("remember", title="a mistake takes hold")
    assert run(shop, upkeep.restore_backup)["entries"] == 2


def test_a_restore_never_picks_the_copy_of_a_store_that_it_replaced(shop):
    store_of(shop).unlink()
    shop.ask("remember", title="in between")
    assert run(shop, upkeep.restore_backup)["entries"] == 2
    shop.ask("remember", title="afterwards")
    assert "name a file" in outcome(lambda: run(shop, upkeep.restore_backup))


def test_a_restore_does_not_offer_to_import_a_damaged_store(shop):
    store_of(shop).write_bytes(b"garbled" * 1000)
    said = run(shop, upkeep.restore_backup)["text"]
    assert "The damaged store is kept as" in said and "import" not in said
    assert examined(shop)["detail"] == "opens, and is sound"
    assert len(backups.copies_of(str(store_of(shop)))) == 1


def test_a_garbled_store_is_kept_aside_and_the_doctor_restores_it(shop):
    path = store_of(shop)
    _, *forms = damaged_forms(path.read_bytes())  # an empty file is a store that has vanished
    for form in forms[:6] + forms[6::4]:
        path.write_bytes(form)
        answer = outcome(lambda: shop.ask("remember", title="over the damage"))  # which must spare the backup
        assert answer.startswith("Recorded") or "`cortex restore`" in answer
        before = path.read_bytes()
        finding = examined(shop)
        assert finding["ok"] and "Restored 2 entries" in finding["detail"] and titles(shop) == KEPT
        (aside,) = path.parent.glob("*.damaged-*[0-9]")
        assert aside.read_bytes() == before
        aside.unlink()


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda folder: (folder / "knowledge.db").write_bytes(b"")])
def test_the_doctor_restores_a_vanished_store(shop, lose):
    shop.close()
    lose(shop.root / ".cortex")
    assert "Restored 2 entries" in examined(shop)["detail"] and titles(shop) == KEPT
    assert "*.db" in shop.read(".cortex/.gitignore")


def test_the_doctor_does_not_take_a_restore_back(shop):
    (copy,) = run(shop, upkeep.backup)["copies"]
    shop.ask("remember", title="a mistake takes hold")
    run(shop, upkeep.restore_backup, file=copy)
    shop.close()
    store_of(shop).write_bytes(b"garbled" * 1000)
    assert "Restored 2 entries" in examined(shop)["detail"] and titles(shop) == KEPT


def test_the_doctor_leaves_the_choice_once_a_new_store_has_entries(shop):
    store_of(shop).unlink()
    shop.ask("remember", title="new")
    assert examined(shop)["fix"] == "cortex restore" and titles(shop) == []


def test_the_doctor_points_to_a_damaged_body(shop):
    spoil(store_of(shop))
    assert examined(shop)["fix"] == "cortex heal"
    assert "Repaired #1" in shop.run("cortex", "heal") and examined(shop)["ok"]


def test_a_store_from_a_newer_version_is_refused_and_never_changed(shop):
    sql(store_of(shop), "PRAGMA user_version = 99")
    before = store_of(shop).read_bytes()
    for attempt in (lambda: titles(shop), lambda: run(shop, upkeep.restore_backup)):
        assert "upgrade to open it" in outcome(attempt)
    assert "upgrade to open it" in examined(shop)["detail"] and store_of(shop).read_bytes() == before


def test_a_moved_workspace_keeps_its_backups_and_a_copied_one_takes_none(shop, tmp_path, monkeypatch):
    shop.close()
    monkeypatch.chdir(tmp_path)
    twin = Project(shutil.copytree(shop.root, tmp_path / "twin"))
    assert titles(twin) == KEPT and backups.copies_of(str(store_of(twin))) == []
    moved = Project(shop.root.rename(tmp_path / "renamed"))
    store_of(moved).write_bytes(b"garbled" * 1000)
    assert "Restored 2 entries" in examined(moved)["detail"]
    answer = moved.data("recall", topic="pence")
    assert answer["notes"] == [] and answer["entries"][0]["anchors"][0]["item"] == "charge_card"
    assert backups.copies_of(str(store_of(shop))) == []
    twin.close(), moved.close()
