import json
import re
import sqlite3
import subprocess
import sys

import pytest

from cortex_suite.core.errors import Failure, Misuse
from cortex_suite.memory import schema
from cortex_suite.memory.entries import MAX_ENTRY_CHARS
from cortex_suite.memory.secrets import masked
from projects import CHECKOUT, Project

TRAP = [
    "--description",
    "charge_card takes pence",
    "--wrong",
    "charge_card(pounds)",
    "--correct",
    "charge_card(pence)",
]


def recalled(project, topic):
    return [entry["title"] for entry in project.data("recall", topic=topic)["entries"]]


def test_commands_add_list_recall_and_remove(project):
    assert "Nothing is recorded yet" in project.run("cortex", "recall", "pence")
    assert not (project.root / ".cortex").exists()
    assert project.run("cortex", "anti-pattern", "add", *TRAP, "--tags", "pay, py") == "Recorded trap #1.\n"
    assert (
        project.run("cortex", "anti-pattern", "add", *TRAP, "--tags", "pay,py")
        == "Already recorded as trap #1.\n"
    )
    project.run(
        "cortex", "pattern", "add", "--name=retry", "--intent=Survive 503s", "--body=Wait.", "--uses=put,get"
    )
    assert "uses: put, get" in project.run("cortex", "pattern", "list")
    (entry,) = json.loads(project.run("cortex", "call", "recall", '{"topic": "charging"}', "--json"))[
        "entries"
    ]
    assert entry.items() >= {"id": 1, "key": None, "kind": "trap", "title": "charge_card takes pence"}.items()
    assert "is a pattern, not a trap" in project.run("cortex", "anti-pattern", "remove", 2, status=2)
    project.run("cortex", "anti-pattern", "remove", 1)
    assert json.loads(project.run("cortex", "--format", "json", "anti-pattern", "list"))["entries"] == []
    assert recalled(project, "charging") == []


def test_a_key_updates_and_an_equal_title_does_not(project):
    project.ask("remember", title="Queue", body="Redis", key="queue")
    assert project.ask("remember", title="Queue", body="Kafka", key="queue") == "Updated note #1."
    assert "Kept beside #1" in project.ask("remember", title="Queue", body="One per shop")
    assert (recalled(project, "redis"), recalled(project, "kafka"), recalled(project, "shop")) == (
        [],
        ["Queue"],
        ["Queue"],
    )


def test_a_hint_expands_the_matching_traps_and_since_leaves_out_the_rest(project):
    for number in range(400):
        project.ask("remember", title=f"widget{number} is slow", wrong=f"w{number}()", correct="cache it")
    project.run("cortex", "anti-pattern", "add", *TRAP)
    answer = project.ask("get_anti_patterns", hint="charge the customer's card")
    assert (
        "correct: charge_card(pence)" in answer and "#400 widget399 is slow" in answer and len(answer) <= 8000
    )
    again = project.ask("get_anti_patterns", hint="unrelated", since=answer.rpartition("as of ")[2])
    assert "401 others unchanged" in again and "widget" not in again


@pytest.mark.parametrize(
    "query", ['5"disk', "re-try", "a.b::c", "C++", "NOT", "(", "缓存", "缓存失效", "nginx", "缓"]
)
def test_any_query_is_text_and_finds_its_note(project, query):
    project.ask("remember", title="odd", body='5"disk re-try a.b::c C++ NOT ( 升级后缓存失效要重启nginx')
    project.ask("remember", title="plain", body="something else")
    assert recalled(project, query) == ["odd"]


def test_bad_entries_are_refused_with_the_reason(project):
    for arguments, reason in [
        ({"title": " "}, "`title` is missing or empty"),
        ({"title": "t", "wrong": "w"}, "needs `correct`"),
        ({"title": "t", "body": "x" * MAX_ENTRY_CHARS}, "over the limit"),
    ]:
        with pytest.raises(Misuse, match=reason):
            project.ask("remember", **arguments)


def test_secrets_reach_no_file(project, home):
    body = "DB_PASSWORD=hunter2x Bearer abc123def456 mysql://u:swordfish@db <private>my diary</private> ok"
    project.ask("remember", title="login", body=body, tags=["api_key='tagsecret'"])
    stored = b"".join(
        path.read_bytes() for top in (project.root, home) for path in top.rglob("*") if path.is_file()
    )
    assert b"mysql://u:[masked]@db" in stored
    for secret in (b"hunter2", b"abc123", b"swordfish", b"diary", b"diari", b"tagsecret"):
        assert secret not in stored


@pytest.mark.parametrize(
    "code",
    [
        "login(token=token)",
        "token = get_token()",
        "def f(password: str)",
        "password: string\nsecret: SecretStr\napi_key: apiKey\npassword: required\npasswd: new_password",
        "login(password: given, user: name)\npassword: params.fetch(:p)\npassword: must have a digit",
        "API_KEY=$KEY",
        "token=self._token\npassword=dbPassword\nsecret=_secret\nconnect(PASSWORD=password, TOKEN=env.token)",
        "send a Bearer token",
        "SORT_KEY=name USE_AUTH=true PWD=/srv",
        "token = tokens[0]; secret = sha256(x); the token is expired",
    ],
)
def test_code_about_secrets_is_left_alone(code):
    assert masked(code) == code


def test_eight_processes_create_one_store_and_lose_nothing(project):
    writer = f"""
import sys; sys.path.insert(0, {str(CHECKOUT / "lib")!r})
from cortex_suite.core import workspace
from cortex_suite.tools import context, toolboxes
box = toolboxes.cortex(context.Context(workspace.find()))
for number in range(50):
    box.call("remember", {{"title": f"note {{sys.argv[1]}} {{number}}"}})
"""
    writers = [subprocess.Popen([sys.executable, "-c", writer, str(number)]) for number in range(8)]
    assert [each.wait() for each in writers] == [0] * 8
    assert len(project.run("cortex", "export").splitlines()) == 400


def test_worktrees_and_subfolders_share_a_store_and_personal_entries_go_everywhere(project, tmp_path):
    project.commit()
    project.run("cortex", "anti-pattern", "add", *TRAP)
    project.git("worktree", "add", "-q", "../side")
    project.put("web/a.js", "")
    unrelated = Project(tmp_path / "other" / project.root.name)
    assert project.ask("remember", title="I like pence", scope="personal") == "Recorded note #1000000000."
    for folder in ("web", "../side"):
        assert project.run("cortex", "recall", "pence", cwd=folder).count("\n#") == 2
    assert recalled(unrelated, "pence") == ["I like pence"]
    assert "I like" not in project.run("cortex", "export") and "I like" in project.run(
        "cortex", "export", "--personal"
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close(), "newer"),
        (lambda path: path.write_bytes(b"garbled" * 1000), "is damaged.*backups"),
        (lambda path: subprocess.run(["git", "add", "-f", path], check=True), "git tracks"),
    ],
)
def test_a_store_that_we_must_not_open_is_left_as_it_is(project, damage, message):
    project.commit()
    project.ask("remember", title="kept")
    path = project.root / ".cortex/knowledge.db"
    damage(path)
    before = path.read_bytes()
    with pytest.raises(Failure, match=message):
        project.ask("remember", title="more")
    assert path.read_bytes() == before


def test_a_migration_is_all_or_nothing_and_follows_a_backup(project, monkeypatch):
    project.ask("remember", title="kept")
    path = project.root / ".cortex/knowledge.db"
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, ("DELETE FROM heads", "not sql")])
    with pytest.raises(Failure):
        recalled(project, "kept")
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, ("CREATE TABLE later (a)",)])
    assert recalled(project, "kept") == ["kept"]
    assert path.with_name(f"knowledge.db.format-{len(released)}.bak").exists()


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -phunter2",
        "curl -u bob:hunter2 x",
        "run --password hunter2",
        "pg://u:p@ss/hunter2@db",
        "STRIPE_KEY=hunter2",
        "DB_PASS='hunter2' pytest",
        "SECRET_KEY_BASE=hunter2",
        "MYSQL_PWD=hunter2",
        "AccountKey=hunter2;",
        "aws_secret_access_key = hunter2/x",
        "my password is hunter2.",
        "Cookie: session=hunter2",
        "https://hooks.slack.com/services/T00/B00/hunter2hunter2",
    ],
)
def test_passwords_in_commands_are_masked(text):
    assert "hunter2" not in masked(text) and masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "POSTGRES_PASSWORD=mysecretpassword",
        "DB_PASSWORD=password1",
        "JWT_SECRET=my_secret",
        "/login?password=supersecret",
    ],
)
def test_a_password_that_ends_like_a_variables_name_is_masked(text):
    assert masked(f"{text} next") == f"{text.partition('=')[0]}=[masked] next"


@pytest.mark.parametrize(
    "text",
    [
        "password: swordfish",
        "password: topsecret",
        "db:\r\n  DB_PASSWORD: Swordfish  # staging\r\n  host: db",
        "echo 'client_secret: swordfish'",
        "The admin passphrase: swordfish.",
    ],
)
def test_a_password_of_letters_alone_is_masked(text):
    assert masked(text) == re.sub("[Ss]wordfish|topsecret", "[masked]", text)


def test_a_key_alone_revises_an_entry_of_any_kind(project):
    project.ask("remember", title="one", wrong="a()", correct="b()", key="k")
    assert project.ask("remember", title="two", key="k") == "Updated trap #1."
    assert "two\n  wrong: a()" in project.ask("recall", topic="#1")


def test_a_store_that_git_clean_took_is_missed_and_can_be_restored_whole(project):
    project.commit()
    for title in ("first", "second"):
        project.ask("remember", title=title, key="k" if title == "first" else None, body="before")
    project.git("clean", "-fdxq")
    assert "lost its entries" in project.run("cortex", "recall", "second")
    assert "cortex restore" in project.ask("remember", title="first", key="k")
    replaced = json.loads(project.run("cortex", "restore", "--json"))["replaced"]
    assert recalled(project, "second") == ["second"] and "lost" not in project.ask("recall", topic="first")
    assert project.run("cortex", "import", replaced).startswith("0 created, 1 updated")
