import json

import pytest

from cortex_suite.core.errors import Failure, Misuse
from cortex_suite.core.operations import to_text
from cortex_suite.reports.analysis import records
from cortex_suite.reports.analysis.rules import CATEGORIES, KNOWN_IDS, RULES
from cortex_suite.tools.analysis import analyze
from projects import CHECKOUT

README = "A shop that sells things. " * 10
SWALLOWS = "def load():\n    try:\n        read()\n    except Exception:\n        pass\n"
KEY = "q8Zr4Lw0" + "Tx7Vb2Nm5Kd9"


@pytest.fixture
def shop(project):
    project.put("README.md", README)
    return project


def report(project, **arguments):
    return analyze.run(project.context(), **arguments)


def text(project, budget=8000, **arguments):
    return to_text(analyze.render, report(project, **arguments), budget)


def places(project, rule_id, **arguments):
    found = report(project, **arguments)["findings"]
    return sorted(f"{each['filePath']}:{each['line']}" for each in found if each["ruleId"] == rule_id)


def nested(opening, closing, depth):
    return opening * depth + closing * depth


# Quality

BRACES = ("if (a) {\n", "}\n")
FUNCTIONS = {
    "a.js": ("function tangle(a) {\n%s}", *BRACES),
    "a.ts": ("const tangle = (a: boolean) => {\n%s}", *BRACES),
    "a.go": ("package a; func tangle(a bool) {\n%s}", "if a {\n", "}\n"),
    "a.rs": ("fn tangle(a: bool) {\n%s}", "if a {\n", "}\n"),
    "A.java": ("class A { void tangle(boolean a) {\n%s}\n}", *BRACES),
    "A.cs": ("class A { void tangle(bool a) {\n%s}\n}", *BRACES),
    "a.cpp": ("void tangle(bool a) {\n%s}", *BRACES),
    "a.php": ("<?php function tangle($a) {\n%s}", "if ($a) {\n", "}\n"),
    "a.rb": ("def tangle(a)\n%send", "if a\n", "end\n"),
}


@pytest.mark.parametrize(("depth", "expected"), [(3, []), (7, ["QUAL-008"]), (10, ["QUAL-001"])])
def test_nesting_is_measured_alike_in_every_language(shop, depth, expected):
    for path, (function, opening, closing) in FUNCTIONS.items():
        shop.put(path, function % nested(opening, closing, depth))
    ifs = "".join(" " * level + "if a:\n" for level in range(1, depth + 1))
    shop.put("a.py", f"def tangle(a):\n{ifs}{' ' * (depth + 1)}pass\n")
    found = report(shop, focus=["quality"])["findings"]
    for path in [*FUNCTIONS, "a.py"]:
        assert [each["ruleId"] for each in found if each["filePath"] == path] == expected, path
    assert all("tangle" in each["description"] for each in found)


def test_flat_code_is_not_complex(shop):
    shop.put("chain.js", "function f(a) {\nif (a) {}\n" + "else if (a) {}\n" * 20 + "}")
    shop.put("errors.go", "package a\nfunc f() error {\n" + "if err != nil {\nreturn err\n}\n" * 80 + "}")
    shop.put("cases.js", "function f(a) {\nswitch (a) {\n" + "case 1: if (a) go();\n" * 60 + "}}")
    shop.put("routes.py", "def f(app):\n" + "    app.route()\n" * 200)
    shop.put("stages.py", "def f(a):\n" + "    if a: go()\n" * 12 + "    go()\n" * 150)
    shop.put("long.py", ("def f():\n" + "    go()\n" * 20) * 100)
    found = report(shop, focus=["quality"])["findings"]
    assert {each["filePath"]: each["ruleId"] for each in found} == {
        "stages.py": "QUAL-002",
        "long.py": "QUAL-003",
    }


def test_swallowed_errors_escapes_and_debugging(shop):
    shop.write("""
        === a.py
        try: read()
        except Exception: pass
        try: read()
        except KeyError: pass
        try: read()
        except Exception: pass  # the cache is optional
        try: file.close()
        except Exception: pass
        breakpoint()
        note = "breakpoint()"
        === debug_helper.php
        <?php function dd($value) { var_dump($value); }
        === A.cs
        class A {
          async void Save(int id) { await Go(); }
          async void Clicked(object sender, EventArgs e) { await Go(); }
          async Task Wait() { Thread.Sleep(5); }
          void Read() { try { Go(); } catch { } }
        }
        === a.ts
        // @ts-ignore the library's types are wrong
        go(1);
        // @ts-ignore
        go(2);
        === b.ts
        // @ts-nocheck
    """)
    assert places(shop, "QUAL-006") == ["A.cs:2", "A.cs:4", "A.cs:5", "a.py:2"]
    assert (places(shop, "QUAL-009"), places(shop, "QUAL-004")) == (["a.py:9"], ["b.ts:1"])


# Architecture


def test_cycles_that_matter_at_run_time(shop):
    shop.write("""
        === orders.py
        from stock import level
        def place(): ...
        === stock.py
        from orders import place
        def level(): ...
        === demo.py
        from shown import show
        def run(): ...
        === shown.py
        def show(): ...
        if __name__ == "__main__":
            from demo import run
        === a.ts
        import { B } from "./b";
        export interface A { b: B }
        === b.ts
        import { A } from "./a";
        export interface B { a: A }
    """)
    assert places(shop, "ARCH-004") == ["orders.py:1"]
    assert places(shop, "ARCH-004", file="stock.py") == ["orders.py:1"]


def test_deep_hierarchies_and_god_files(shop):
    shop.put("deep.py", "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(6)))
    for number in range(20):
        shop.put(f"part{number}.py", "size = 1")
    imports = "".join(f"import part{number}\n" for number in range(20))
    shop.put("god.py", imports + "".join(f"def f{n}():\n" + f"    go({n})\n" * 15 for n in range(100)))
    assert (places(shop, "ARCH-006"), places(shop, "ARCH-007")) == (["deep.py:7"], ["god.py:1"])


def test_a_hotspot_changes_often_and_is_complex(shop):
    tangle = "function f(a) {\n" + nested(*BRACES, 10) + "}\n"
    shop.put("calm.js", tangle + "go();\n" * 200)
    for number in range(10):
        shop.put("hot.js", tangle + f"go({number});\n" * 200)
        shop.put("plain.js", f"go({number});\n" * 300)
        shop.commit()
    assert places(shop, "ARCH-008") == ["hot.js:1"]


# Database and security


def test_a_schema_is_judged_after_all_of_its_migrations(shop):
    shop.write("""
        === db/migrations/V2__start.sql
        CREATE TABLE users (id serial PRIMARY KEY, price numeric(8, 2));
        CREATE TABLE likes (
          user_id int REFERENCES users, -- primary key, one day
          post_id int REFERENCES posts
        );
        CREATE TABLE later (key varchar(9));
        CREATE TABLE gone (id int);
        === db/migrations/V10__mend.sql
        CREATE INDEX ON likes (post_id);
        ALTER TABLE later ADD CONSTRAINT pk PRIMARY KEY (key);
        DROP TABLE gone;
        === db/migrations/V10__mend.down.sql
        DROP TABLE likes;
        === mysql/schema.sql
        CREATE TABLE a (id int PRIMARY KEY, b int, FOREIGN KEY (b) REFERENCES b (id)) ENGINE=InnoDB;
        === rails/db/schema.rb
        Schema.define do
          create_table "replies" do |t|
            t.integer "story_id"
          end
          add_foreign_key "replies", "stories"
        end
        === events/schema.sql
        CREATE TABLE hits (site_id UUID) ENGINE = MergeTree ORDER BY site_id;
        === reports/daily.sql
        CREATE TABLE notes (id int PRIMARY KEY, body ntext NULL);
        SELECT id, image FROM notes WITH (NOLOCK);
        GRANT ALL ON notes TO PUBLIC;
    """)
    assert places(shop, "DB-001") == ["db/migrations/V2__start.sql:2"]
    assert places(shop, "DB-004") == ["db/migrations/V2__start.sql:3", "rails/db/schema.rb:5"]
    for line, rule_id in enumerate(["DB-003", "DB-008", "DB-010"], start=1):
        assert places(shop, rule_id) == [f"reports/daily.sql:{line}"]


SPLICED = {
    "a.py": """db.execute(f"SELECT a FROM b WHERE c = '{request.args['c']}'")""",
    "b.py": """db.execute("SELECT a FROM b WHERE c = '%s'" % request.args["c"])""",
    "c.py": """db.execute("DELETE FROM b WHERE c = {}".format(request.args["c"]))""",
    "a.js": "db.query(`SELECT a FROM b WHERE c = '${req.query.c}'`)",
    "a.ts": "db.query('select a from b where c = ' + req.query.c)",
    "a.go": """package a; func f() { Query(fmt.Sprintf("SELECT a FROM b WHERE c = %s", c.Param("c"))) }""",
    "a.rs": """fn f() { let c = req.query.c; query(&format!("SELECT a FROM b WHERE c = '{c}'")); }""",
    "A.java": """class A { void f() { query("SELECT a FROM b WHERE c = " + r.getParameter("c")); } }""",
    "A.cs": """class A { void F() { db.Query($"SELECT a FROM b WHERE c = '{Request.Query[c]}'"); } }""",
    "a.cpp": """void f() { run("SELECT a FROM b WHERE c = '" + req.body + "'"); }""",
    "a.rb": """User.where("name = '#{params[:name]}'")""",
    "a.php": """<?php $db->query("SELECT a FROM b WHERE c = " . $_GET["c"]);""",
}


def test_input_spliced_into_sql_in_every_language(shop):
    for path, source in SPLICED.items():
        shop.put(path, source)
    shop.write("""
        === safe.py
        def f(request, table):
            db.execute("SELECT id FROM users WHERE name = %s", request.args["name"])
            db.execute(f"SELECT id FROM {table}")
            print(f"Select a file from the list, where size = {request.args['size']}")
        === safe.js
        function f(req) { return sql`SELECT id FROM users WHERE id = ${req.query.id}` }
    """)
    assert places(shop, "SEC-007") == sorted(f"{path}:1" for path in SPLICED)


def test_input_that_reaches_sql_or_code(shop):
    shop.write("""
        === views.py
        def search(request):
            order = request.args.get("order")
            db.execute(f"SELECT id FROM users ORDER BY {order}")
            order = int(order)
            db.execute(f"SELECT id FROM users ORDER BY {order}")
            eval(request.form["sum"])
            eval("1 + 1")
        === search.rb
        User.where("name LIKE ?", "%#{params[:q]}%")
        User.where("name LIKE '#{params[:q]}'")
        === page.js
        box.innerHTML = "<b>" + location.hash + "</b>";
        box.innerHTML = escape(location.hash);
    """)
    assert places(shop, "SEC-007") == ["search.rb:2", "views.py:3"]
    assert places(shop, "SEC-006") == ["page.js:1", "views.py:6"]


def test_stars_over_joins(shop):
    shop.write("""
        === a.py
        db.execute("SELECT * FROM users JOIN posts USING (id)")
        db.execute("SELECT * FROM users")
    """)
    assert places(shop, "DB-005") == ["a.py:1"]


def test_a_key_may_be_spliced_into_a_table(shop):
    shop.write("""
        === schema.py
        db.execute(f"CREATE TABLE jobs (id {serial()}, post_id int)")
        db.execute("CREATE TABLE likes (user_id int, post_id int)")
    """)
    assert places(shop, "DB-001") == ["schema.py:2"]


def test_an_optional_pointer_and_the_last_editor_need_no_index(shop):
    shop.write("""
        === schema.sql
        CREATE TABLE posts (
          author_id int REFERENCES users ON DELETE CASCADE,
          updated_by int REFERENCES users,
          cover_id int REFERENCES images ON DELETE SET NULL
        );
    """)
    assert places(shop, "DB-004") == ["schema.sql:2"]


def test_keys_that_only_a_build_uses(shop):
    for path in ("deploy/signing.key", "ci/signing.key"):
        shop.put(path, "-----BEGIN " + f"PRIVATE KEY-----\n{KEY * 3}\n")
    shop.put(".circleci/config.yml", f"SECRET_KEY: {KEY}\n")
    assert (places(shop, "SEC-001"), places(shop, "SEC-002")) == ([], ["deploy/signing.key:1"])


def test_certificates_may_go_unchecked_by_choice_or_on_this_machine(shop):
    shop.put("named.py", "def get_without_verify(url):\n    return get(url, verify=False)\n")
    shop.put("near.py", 'get("https://localhost", verify=False)\n')
    shop.put("chosen.js", "connect(allowSelfSigned ? { rejectUnauthorized: false } : {});\n")
    shop.put("far.py", "get(url, verify=False)\n")
    assert places(shop, "SEC-003") == ["far.py:1"]


def test_a_protocols_token_is_not_a_stored_password(shop):
    shop.write("""
        === a.py
        def hash_password(password):
            return md5(password)
        def sign_in(password, nonce):
            send(token=md5(password + nonce))
    """)
    assert places(shop, "SEC-003") == ["a.py:2"]


def test_a_translated_label_is_no_secret(shop):
    label = "Пароль".encode("unicode_escape").decode()
    shop.put("messages.properties", f"login.password={label}\nmail.password={KEY}\n")
    assert places(shop, "SEC-001") == ["messages.properties:2"]


def test_weak_cryptography_and_open_cors(shop):
    shop.write("""
        === a.py
        user.password = hashlib.md5(password.encode())
        hashlib.md5(content)  # not md5(password)
        requests.get(url, verify=False)
        if settings.skip_checks:
            requests.get(url, verify=False)
        app.add_middleware(CORS, allow_origins=["*"], allow_credentials=True)
        === public.py
        app.add_middleware(CORS, allow_origins=["*"])
    """)
    assert (places(shop, "SEC-003"), places(shop, "SEC-004")) == (["a.py:1", "a.py:3"], ["a.py:6"])


def test_a_secret_is_found_and_never_printed(shop, home):
    shop.put("settings.py", f'API_KEY = "{KEY}"\nPASSWORD = "your-password-1"\nTOKEN = "access_token"\n')
    shop.put("deploy/app.yml", f"url: postgres://app:{KEY}@db.internal.net/app\n")
    for path in (".env", ".env.example", "ignored/.env", "tests/test_a.py"):
        shop.put(path, f'SECRET_KEY="{KEY}"\n')
    shop.put(".gitignore", "ignored/")
    shop.put("deploy/demo.yml", "password: bG9jYXRpb25z\n")  # a word, in Base64
    assert places(shop, "SEC-001") == ["deploy/app.yml:1", "settings.py:1"]
    assert places(shop, "SEC-002") == [".env:1"]
    written = json.dumps(report(shop, save_baseline=True)) + text(shop, verbose=True)
    written += "".join(path.read_text() for path in home.rglob("analysis-*"))
    assert "settings.py" in written and KEY[:6] not in written


# Tokens and tests


def test_dead_code_and_copies(shop):
    dead = "".join(f"# total = add(total, {number})\n" for number in range(12))
    copied = "def price(order):\n" + "".join(f"    order.add({number})\n" for number in range(25))
    shop.put("a.py", dead + copied)
    shop.put("b.py", "# For example:\n" + dead + copied)
    shop.put("other/pyproject.toml", "")
    shop.put("other/c.py", copied)
    assert places(shop, "TOK-001") == ["a.py:1"]
    (copy,) = [each for each in report(shop)["findings"] if each["ruleId"] == "TOK-006"]
    assert (copy["filePath"], copy["related"]) == ("a.py", ["b.py"])


def test_classes_of_different_names_may_have_the_same_fields(shop):
    fields = "".join(f"    field{number} = Column({number})\n" for number in range(25))
    shop.put("a.py", f"class Buyer:\n{fields}class Seller:\n{fields}")
    assert places(shop, "TOK-006") == []
    shop.put("a.py", f"class Buyer:\n{fields}")
    shop.put("b.py", f"class Buyer:\n{fields}")
    assert places(shop, "TOK-006") == ["a.py:1"]


def test_missing_tests_vague_names_and_the_readme(project):
    project.put("a.py", "go()\n" * 600)
    project.put("tests/test_a.py", "".join(f"def test_{number}(): ...\n" for number in range(3)))
    assert [each["ruleId"] for each in report(project)["findings"]] == ["DOC-001", "DOC-002", "DOC-004"]
    project.put("tests/test_a.py", "def test_totals_add_up():\n" + "    go()\n" * 50)
    project.put("README.md", README)
    assert (report(project)["findings"], report(project)["grade"]) == ([], "S")


def test_tests_count_in_a_folder_that_is_hidden_from_language_statistics(shop):
    shop.put("a.py", "go()\n" * 600)
    shop.put("frontend/cypress/login.cy.js", "go();\n" * 50)
    shop.put(".gitattributes", "frontend/** linguist-vendored\n")
    assert report(shop)["findings"] == []


# What is judged, and the score


def test_only_the_projects_own_code_is_judged(shop):
    for path in (
        "own.py",
        "vendor/a.py",
        "tests/a.py",
        "examples/a.py",
        "api_pb2.py",
        "copied/a.py",
        "lent/a.py",
    ):
        shop.put(path, SWALLOWS)
    shop.put("made.py", "# Code generated by a tool. DO NOT EDIT.\n" + SWALLOWS)
    shop.put("lent/LICENSE", "Somebody else's")
    shop.put(".gitattributes", "copied/** linguist-vendored\n")
    shop.put(
        "src/main/java/com/example/A.java", "class A { void f() { try { go(); } catch (Exception e) {} } }"
    )
    shop.put("lib.rs", "fn f() {}\n#[cfg(test)]\nmod tests {\n  fn g() { dbg!(1); }\n}")
    data = report(shop)
    assert [each["filePath"] for each in data["findings"]] == ["own.py", "src/main/java/com/example/A.java"]
    assert data["setAside"] == {"example": 1, "generated": 2, "test": 1, "vendored": 3}


def test_copied_files_and_makers_of_dummy_data_are_not_judged_for_style(shop):
    origin = "# Taken from https://example.org/sort\n"
    shop.put("whole.py", origin + SWALLOWS)
    shop.put("part.py", "import os\n" + origin + SWALLOWS)
    shop.put("commands/dummy_data_orders.py", SWALLOWS)
    assert places(shop, "QUAL-006") == ["part.py:6"]


@pytest.mark.parametrize(
    ("licence", "judged"), [("GNU General Public License", []), ("Permission is hereby granted", ["a.py:5"])]
)
def test_a_file_under_another_licence_is_somebody_elses(shop, licence, judged):
    shop.put("LICENSE", licence)
    shop.put("a.py", "# Permission is hereby granted, free of charge\n" + SWALLOWS)
    for path in ("b.py", "c.py"):
        shop.put(path, "go()")
    assert places(shop, "QUAL-006") == judged
    for path in ("b.py", "c.py"):
        shop.put(path, "# Permission is hereby granted, free of charge\ngo()")
    assert places(shop, "QUAL-006") == ["a.py:5"]


def test_size_alone_costs_nothing(shop):
    shop.put("a0.py", SWALLOWS + "go()\n" * 300)
    small = report(shop, focus=["quality"])
    for number in range(10):
        shop.put(f"a{number}.py", SWALLOWS + "go()\n" * 300)
    large = report(shop, focus=["quality"])
    assert len(large["findings"]) == 10 and large["score"] == small["score"] < 100
    assert sum(each["deduction"] for each in large["findings"]) == pytest.approx(
        20 - large["score"] / 5, abs=0.05
    )


def test_a_category_counts_only_where_it_applies(shop):
    assert text(shop).startswith("No grade")
    shop.put("a.py", "go()")
    assert "database" not in text(shop)
    shop.put("schema.sql", "CREATE TABLE a (id int PRIMARY KEY);")
    assert "database 20/20" in text(shop)
    shop.put("Main.kt", "fun main() {}")
    shop.put("wide.py", "go()".encode("utf-16"))
    assert [note.partition(":")[0] for note in report(shop)["notes"]] == [
        "[not analysed] 1 file, such as wide.py",
        "[not analysed] Files in other languages",
    ]


def test_the_text_leads_with_the_grade_and_the_gravest(shop):
    for number in range(40):
        shop.put(f"a{number}.py", SWALLOWS)
    shop.put("z.py", f'SECRET = "{KEY}"')
    lines = text(shop).splitlines()
    assert lines[0].startswith("Grade ") and lines[2].startswith("SEC-001")
    assert lines[-1] == "Verbose also lists 37 QUAL-006."
    assert text(shop, verbose=True).count("catches every error") == 40
    assert len(text(shop, budget=600, verbose=True)) <= 600


def test_file_changed_and_focus_narrow_it(shop):
    shop.put("old.py", SWALLOWS)
    shop.commit()
    shop.put("src/new.py", SWALLOWS)
    shop.commit()
    shop.put("untracked.py", SWALLOWS)
    assert places(shop, "QUAL-006", changed="HEAD~1") == ["src/new.py:4", "untracked.py:4"]
    assert places(shop, "QUAL-006", file="src") == ["src/new.py:4"]
    assert places(shop, "QUAL-006", focus=["security"]) == []
    for arguments, message in [
        ({"changed": "--output=x"}, "Git knows no"),
        ({"file": "../elsewhere.py"}, "no file or folder"),
        ({"focus": ["securty"]}, "Did you mean security"),
        ({"file": "old.py", "save_baseline": True}, "whole project"),
    ]:
        with pytest.raises(Misuse, match=message):
            report(shop, **arguments)


def test_cortexignore_excludes_files_and_mutes_rules(shop):
    for path in ("kept.py", "gone.py", "Old Code/a.py", "sub/a.py"):
        shop.put(path, SWALLOWS + "breakpoint()\n")
    shop.put(".cortexignore", "\ufeffold code/** qual-006, QUAL-010\r\ngone.py\r\nkept.py QUAL-099\r\n")
    shop.put("sub/.cortexignore", "*.py QUAL-006,QUAL-009  # until the rewrite\n")
    assert places(shop, "QUAL-006") == ["kept.py:4"]
    assert places(shop, "QUAL-009") == ["Old Code/a.py:6", "kept.py:6"]
    data = report(shop)
    assert data["muted"] == 3 and len(data["notes"]) == 1
    assert data["notes"][0].startswith(".cortexignore:3: there is no rule QUAL-099")


# Records


def test_a_baseline_survives_shifting_lines(shop):
    shop.put("kept.py", SWALLOWS)
    shop.put("mended.py", SWALLOWS)
    with pytest.raises(Failure, match="--save-baseline"):
        report(shop, diff=True)
    before = report(shop, save_baseline=True)["score"]
    shop.put("kept.py", "import os\n\n" + SWALLOWS + "breakpoint()\n")
    shop.put("mended.py", "")
    data = report(shop, diff=True)
    diff = data["diff"]
    assert [each["ruleId"] for each in diff["new"]] == ["QUAL-009"]
    assert ([each["filePath"] for each in diff["fixed"]], diff["unchanged"]) == (["mended.py"], 1)
    assert diff["scoreChange"] == round(data["score"] - before, 1) < 0
    assert "1 new, 1 fixed, 1 unchanged" in text(shop, diff=True)
    assert report(shop, diff=True, file="kept.py")["diff"]["fixed"] == []


def test_history_is_bounded_and_ignored_by_git(shop, monkeypatch):
    monkeypatch.setattr(records, "MAX_RUNS", 3)
    shop.put("a.py", "go()")
    shop.run("cortex", "init")
    shop.commit()
    report(shop, file="a.py")
    assert text(shop, history=True).startswith("No runs yet")
    shop.put(".cortex/analysis-history.log", b"\xff{broken\n[]\n")
    for _ in range(5):
        report(shop)
    assert [run["grade"] for run in report(shop, history=True)["history"]] == ["S"] * 3
    assert shop.git("status", "--porcelain") == ""


def test_links_and_damage_in_a_clone_do_no_harm(shop, tmp_path):
    outside = tmp_path / "outside.py"
    outside.write_text(f'SECRET = "{KEY}"')
    shop.put("a.py", "go()")
    shop.put("binary.sql", bytes(range(256)))
    shop.put(".cortex/analysis-baseline.json", '{"score": 1, "findings": [{"ruleId": []}]}')
    for name in ("linked.py", ".env", ".cortexignore", ".cortex/analysis-history.log"):
        (shop.root / name).symlink_to(outside)
    data = report(shop)
    assert data["findings"] == [] and any("is a link" in note for note in data["notes"])
    assert outside.read_text() == f'SECRET = "{KEY}"'
    with pytest.raises(Failure, match="is no baseline"):
        report(shop, diff=True)


def test_only_the_command_line_can_name_a_file_to_write(shop):
    shop.put("a.py", SWALLOWS)
    shop.commit()
    shop.put("b.py", SWALLOWS)
    shop.commit()
    with pytest.raises(Misuse, match="Unknown argument"):
        analyze.checked({"output": "report.json"})
    printed = shop.json("cortex", "analyze", "--changed", "--json", "-o", "report.json")
    assert json.loads(shop.read("report.json")) == printed
    assert [each["filePath"] for each in printed["findings"]] == ["b.py"]


def test_the_manual_accounts_for_every_rule():
    kept, _, left_out = (CHECKOUT / "docs/analysis.md").read_text("utf-8").partition("## Rules left out")
    assert {rule.category for rule in RULES.values()} == {each.name for each in CATEGORIES}
    for rule_id in KNOWN_IDS:
        assert rule_id in (kept if rule_id in RULES else left_out)
