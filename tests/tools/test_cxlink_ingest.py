"""Ingestion: whose chats are taken in, in which forms, and what a second run does."""

import json
import os

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory import backups
from cortex_suite.memory.store import Where
from cortex_suite.tools.cxlink.routes import ROUTES
from cortex_suite.watch import stop
from cortex_suite.watch.activity import Activity

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def shop(project):
    project.write("""
        === cart/prices.py
        def round_price(amount):
            return round(amount, 2)
        def unused():
            pass
        === mail.py
        def send_receipt():
            pass
    """).commit()
    return project


def post(project, path, /, *, source="daemon", **fields):
    context = project.context()
    context.source = source
    return ROUTES[path].run(context, **ROUTES[path].checked(fields))


def ingest(project, **fields):
    return post(project, "/ingest", **{"includeChats": True} | fields)["result"]


def turns(project):
    found = project.context().from_knowledge(lambda known: {"all": known.entries(Where(("turn",)))})
    return [(each.content.fields["speaker"], each.content.body) for each in found["all"]]


def bodies(project):
    return {body for _, body in turns(project)}


def lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(each) + "\n" for each in records)
    return path


def claude(role, text, folder, **more):
    return {"type": role, "cwd": str(folder), "message": {"content": text}, **more}


def window(home, folder, name="w1"):
    storage = home / ".config/Code/User/workspaceStorage" / name
    lines(storage / "workspace.json", {"folder": folder.as_uri()})
    return storage


def request(asked, *said):
    return {"message": {"text": asked}, "response": [{"value": each} for each in said]}


def chats_of_every_host(home, folder, name):
    lines(home / f".claude/projects/{name}/{name}.jsonl", claude("user", f"claude {name}", folder))
    lines(
        home / f".codex/sessions/2026/rollout-{name}.jsonl",
        {"type": "session_meta", "payload": {"id": f"codex-{name}", "cwd": str(folder)}},
        {"type": "response_item", "payload": {"role": "user", "content": [{"text": f"codex {name}"}]}},
    )
    lines(
        home / f".copilot/session-state/cli-{name}/events.jsonl",
        {"type": "session.start", "data": {"context": {"cwd": str(folder)}}},
        {"type": "user.message", "data": {"content": f"copilot {name}"}},
    )
    lines(
        home / f".gemini/tmp/{name}/chats/session-{name}.jsonl",
        {"type": "gemini", "id": "1", "content": "gem"},
        {"type": "gemini", "id": "1", "content": f"gemini {name}"},
    )
    (home / f".gemini/tmp/{name}/.project_root").write_text(str(folder))
    storage = window(home, folder, name)
    lines(storage / f"chatSessions/a-{name}.json", {"requests": [request(f"whole {name}")]})
    lines(
        storage / f"chatSessions/b-{name}.jsonl",
        {"k": ["requests", 0, "message"], "v": {"text": f"patch {name}"}},
    )
    lines(
        storage / f"GitHub.copilot-chat/transcripts/c-{name}.jsonl",
        {"type": "user.message", "data": {"content": f"events {name}"}},
    )


OURS = {f"{host} ours" for host in ("claude", "codex", "copilot", "gemini", "whole", "patch", "events")}


@pytest.mark.parametrize("is_named", [False, True])
def test_every_hosts_chats_come_in_and_no_other_projects(shop, home, is_named):
    sibling, nested = shop.root.with_name(shop.root.name + "-admin"), shop.root / "vendor"
    for folder in (sibling, nested):
        (folder / ".git").mkdir(parents=True)
    for folder, name in ((shop.root, "ours"), (sibling, "sibling"), (nested, "nested"), (home, "home")):
        chats_of_every_host(home, folder, name)
    lines(
        home / ".cursor/projects/x/agent-transcripts/y.jsonl",
        {"role": "user", "message": {"content": "whose?"}},
    )
    result = ingest(shop, source="user", chatRoot=str(home) if is_named else None)
    assert bodies(shop) == OURS
    assert (result["chatFilesScanned"], result["chatTurns"], result["memoriesStored"]) == (7, 7, 7)


def test_with_no_chat_of_ours_nothing_comes_in(shop, home, tmp_path):
    chats_of_every_host(home, tmp_path / "other", "other")
    assert (
        ingest(shop)["chatFilesScanned"]
        == ingest(shop, chatRoot=str(home / ".config/Code/User"))["chatTurns"]
        == 0
    )


def test_a_transcript_that_reached_our_hooks_is_ours(shop, home):
    path = lines(
        home / ".cursor/projects/x/agent-transcripts/y.jsonl",
        {"role": "user", "message": {"content": "mine"}},
    )
    ingest(shop)
    activity = Activity(shop.context().workspace)
    visitor = lines(home / ".claude/projects/other/s.jsonl", claude("user", "began elsewhere", home))
    for each in (path, visitor):
        activity.set_mark(stop.CURSOR + str(each), 1)
    activity.close()
    ingest(shop)
    assert turns(shop) == [("user", "mine")]


def test_a_log_of_patches_is_replayed_and_an_unfinished_answer_replaced(shop, home):
    storage = window(home, shop.root)
    log = lines(
        storage / "chatSessions/s.jsonl",
        {"kind": 0, "v": {"requests": [request("first", "one")]}},
        {"kind": 2, "k": ["requests"], "v": [request("second") | {"timestamp": 1767225600000}]},
        {
            "kind": 2,
            "k": ["requests", 1, "response"],
            "v": [{"kind": "thinking", "value": "hm"}, {"value": "See"}],
        },
        {"kind": 1, "k": ["inputState", "text"], "v": "a draft"},
        {"k": ["requests", [], {}], "v": 1},
        {"k": ["requests", 0, "message", "text", "x"], "v": 1},
    )
    lines(
        storage / "GitHub.copilot-chat/transcripts/s.jsonl",
        {"type": "user.message", "data": {"content": "first"}},
    )
    ingest(shop)
    assert turns(shop) == [("user", "first"), ("assistant", "one"), ("user", "second"), ("assistant", "See")]
    link = {"kind": "inlineReference", "inlineReference": {"path": "/x/prices.py"}}
    lines(log, {"kind": 2, "k": ["requests", 1, "response"], "i": 1, "v": [{"value": "See "}, link]})
    assert ingest(shop)["staleMemoriesRemoved"] == 1
    assert turns(shop)[2:] == [("user", "second"), ("assistant", "See prices.py")]


def test_a_second_run_adds_only_what_is_new_and_brings_nothing_back(shop, home):
    said = [
        claude("user", "yes", shop.root),
        claude("assistant", "done", shop.root),
        claude("user", "yes", shop.root),
    ]
    path = lines(home / ".claude/projects/p/s.jsonl", *said)
    assert ingest(shop)["memoriesStored"] == 3
    assert ingest(shop)["chatTurns"] == 0
    shop.ask("delete", id=1)
    shop.ask("delete", id=2, hard_delete=True)
    again = ingest(shop, skipUnchanged=False)
    assert (again["chatTurns"], again["memoriesStored"]) == (3, 0)
    last = claude("assistant", "next", shop.root, uuid="u", timestamp="2026-01-01T00:00:00Z")
    lines(path, last)
    lines(path.with_name("resumed.jsonl"), last)
    assert ingest(shop)["memoriesStored"] == 1
    assert turns(shop) == [("user", "yes"), ("assistant", "next")]


def test_the_newest_chats_come_first_and_the_rest_next_time(shop, home):
    for age, name in enumerate(["new", "old"]):
        path = lines(home / f".claude/projects/p/{name}.jsonl", claude("user", name, shop.root))
        os.utime(path, (0, 1_000_000 - age))
    assert "1 older chat left" in post(shop, "/ingest", includeChats=True, maxChatFiles=1)["notes"][0]
    assert bodies(shop) == {"new"}
    assert post(shop, "/cxlink/session-resurrection/trigger")["report"]["ingestion"]["memoriesStored"] == 1
    assert bodies(shop) == {"new", "old"}


def test_a_run_is_backed_up_once_however_many_chats_it_has(shop, home, monkeypatch):
    for name in "abc":
        lines(home / f".claude/projects/shop/{name}.jsonl", claude("user", name, shop.root))
    counts = []
    monkeypatch.setattr(backups, "make_daily", lambda store: counts.append(store.count()))
    ingest(shop), ingest(shop)
    assert counts == [3]


def test_neither_a_secret_nor_any_code_reaches_the_store(shop, home):
    long = "word " * 6398 + TOKEN + " tail" * 60_000
    lines(
        home / ".claude/projects/p/s.jsonl",
        *(claude("user", each, shop.root) for each in (f"use {TOKEN}", long)),
    )
    ingest(shop)
    assert "use [masked]" in bodies(shop) and not any("ghp_" in each for each in bodies(shop))
    stored = b"".join(path.read_bytes() for path in (shop.root / ".cortex").glob("knowledge.db*"))
    assert TOKEN.encode() not in stored and b"round_price" not in stored


def test_a_broken_chat_is_reported_and_the_others_come_in(shop, home):
    storage = window(home, shop.root)
    lines(
        storage / "chatSessions/good.json", {"requests": [request("fine"), 7, {"message": [], "response": 3}]}
    )
    (storage / "chatSessions/bad.json").write_text('{"requests": [')
    (error,) = ingest(shop)["errors"]
    assert "bad.json" in error and bodies(shop) == {"fine"}


def test_code_is_counted_under_the_path_and_what_left_it_too(shop):
    first = ingest(shop, path="cart", includeChats=False)
    assert (first["filesScanned"], first["codeChunks"], first["memoriesStored"]) == (1, 2, 0)
    shop.put("cart/prices.py", "def round_price(amount):\n    return round(amount, 2)\n")
    assert ingest(shop, path="cart")["staleMemoriesRemoved"] == 1
    assert ingest(shop)["filesParsed"] == 0


def test_a_file_over_the_size_setting_is_reported_and_gives_no_result(shop, monkeypatch):
    monkeypatch.setenv("CORTEXA_INGEST_MAX_FILE_BYTES", "50")
    assert ingest(shop)["errors"] == ["cart/prices.py: larger than CORTEXA_INGEST_MAX_FILE_BYTES"]
    found = post(shop, "/query", query="round price receipt")["results"]
    assert [each["title"] for each in found] == ["send_receipt"]


def test_a_turn_is_shown_once_and_from_where_it_matches(shop, home):
    said = claude("assistant", "Let me look around.\n" * 30 + "Vouchers expire in March.", shop.root)
    lines(home / ".claude/projects/p/s.jsonl", said, said)
    ingest(shop)
    (found,) = post(shop, "/query", query="when do vouchers expire")["results"]
    assert (found["kind"], found["copilotContent"]) == ("chat_turn", "… Vouchers expire in March.")


def test_a_label_has_the_code_and_the_chats_that_were_ingested_as_it(shop, home):
    lines(home / ".claude/projects/p/s.jsonl", claude("user", "round the price of a receipt", shop.root))
    ingest(shop, path="cart", projectId="pricing")
    found = post(shop, "/query", query="round price receipt", projectId="pricing")["results"]
    assert {each["title"] for each in found} >= {"round_price", "round the price of a receipt"}
    assert "send_receipt" not in {each["title"] for each in found}
    assert post(shop, "/query", query="round price receipt", projectId="other")["count"] == 0


def test_chats_on_a_branch_stay_there_until_main_takes_them_too(shop, home):
    lines(home / ".claude/projects/p/s.jsonl", claude("user", "hello", shop.root))
    post(shop, "/cxlink/branch/create", branch="trial")
    assert ingest(shop, branch="trial")["memoriesStored"] == 1 and not turns(shop)
    assert ingest(shop)["memoriesStored"] == 1 and bodies(shop) == {"hello"}


def test_paths_outside_the_workspace_are_refused_and_links_not_followed(shop, tmp_path):
    outside = lines(tmp_path / "the café-2/chat.json", {"requests": [request("private")]}).parent
    (shop.root / "way-out").symlink_to(outside)
    lines(shop.root / "chats/own.json", {"requests": [request("own")]})
    (shop.root / "chats/link.json").symlink_to(outside / "chat.json")
    (shop.root / "chats/folder").symlink_to(outside)
    for given in (str(outside), "../the café-2", "way-out"):
        with pytest.raises(Misuse, match="outside the workspace"):
            ingest(shop, path=given, source="user")
        with pytest.raises(Misuse, match="cortex ingest --chat-root"):
            ingest(shop, chatRoot=given)
    for given in ("missing", "a\0b"):
        with pytest.raises(Misuse, match="does not exist"):
            ingest(shop, path=given)
    assert not (shop.root / ".cortex").exists()
    ingest(shop, chatRoot="chats")
    assert bodies(shop) == {"own"}
    ingest(shop, chatRoot=str(outside), source="user")
    assert bodies(shop) == {"own", "private"}
    shop.context().session_start = 1  # the dashboard speaks for the user, but through a server
    with pytest.raises(Misuse, match="cortex ingest --chat-root"):
        ingest(shop, chatRoot=str(outside), source="user")


def test_the_command_takes_chats_unless_told_not_to(shop, home):
    lines(home / ".claude/projects/p/s.jsonl", claude("user", "hello", shop.root))
    result = shop.json("cortex", "ingest", ".", "--no-include-chats", "--json", cwd="cart")["result"]
    assert (result["filesScanned"], result["chatTurns"]) == (1, 0)
    assert "1 new turn from 1 file" in shop.run(
        "cortex", "ingest", "--no-skip-unchanged", "--max-chat-files=5"
    )


def test_a_dry_resurrection_stores_no_chat_and_the_status_knows_of_the_last_ingest(shop, home):
    path = "/cxlink/session-resurrection/"
    lines(home / ".claude/projects/shop/s.jsonl", claude("user", "round it", shop.root))
    assert post(shop, path + "status")["status"]["lastRunAt"] is None
    post(shop, path + "trigger", dryRunOnly=True)
    assert not bodies(shop)
    post(shop, path + "trigger")
    assert bodies(shop) == {"round it"} and post(shop, path + "status")["status"]["lastRunAt"]
