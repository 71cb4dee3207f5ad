import re
import subprocess
import sys

import pytest

from cortex_suite.code.location import index_path
from cortex_suite.core import workspace
from cortex_suite.hosts import changes
from cortex_suite.hosts.event import Change
from cortex_suite.watch import breakage, whole_file
from cortex_suite.watch.breakage import routes
from projects import CHECKOUT

SHOP = """
    === shop/prices.py
    def total(cart):
        return sum(cart)


    class Till:
        def ring(self):
            return total([])

        def shut(self):
            pass
    === shop/checkout.py
    from .prices import Till, total

    def pay(cart, till: Till):
        till.ring()
        return total(cart)
    === shop/report.py
    from shop import prices

    SUMS = [prices.total]
    === other/sums.py
    def total(rows):
        return 0

    class Bell:
        def ring(self):
            pass
    === other/main.py
    from other.sums import Bell, total

    total(Bell().ring())
    """
TOTAL = "def total(cart):\n    return sum(cart)\n"
RING = "    def ring(self):\n        return total([])\n"


def indexed(project, files):
    (project.root / ".cortex").mkdir(exist_ok=True)
    project.write(files).dump()
    return project


def replace(project, path, old, new):
    before = project.read(path)
    assert old in before
    file = project.put(path, before.replace(old, new))
    return Change(str(file), before, project.read(path), is_whole=True)


def heard(change, *edited_lately):
    return breakage.pushes(workspace.find(), change, change.file, edited_lately)


def places(pushes):
    lines = (line for push in pushes for line in push.text.splitlines() if line.startswith("> "))
    return [line[2:].partition(": ")[0] for line in lines]


def edit(project, path, old, new):
    return places(heard(replace(project, path, old, new)))


@pytest.fixture
def shop(project):
    return indexed(project, SHOP)


@pytest.mark.parametrize("is_refreshed", [False, True])
def test_a_rename_names_its_own_callers_in_other_files(shop, is_refreshed):
    change = replace(shop, "shop/prices.py", "def total", "def amount")
    if is_refreshed:
        shop.dump()
    (push,) = heard(change)
    assert push.text.splitlines() == [
        "[cortex] This edit renamed `total` to `amount`; the old one is still used in 2 other files:",
        "> shop/checkout.py:1: from .prices import Till, total",
        "> shop/checkout.py:5: return total(cart)",
        "> shop/report.py:3: SUMS = [prices.total]",
    ]


# The definition, its use, and a file with a namesake and a use of that.
@pytest.mark.parametrize(
    "files",
    [
        "=== a.ts\nexport const price = () => 1\n=== b.ts\nimport * as a from './a'\na.price()\n"
        "=== c.ts\nfunction price() {}\nprice()",
        "=== a.js\nexports.price = function () {}\n=== b.js\nconst a = require('./a')\na.price()\n"
        "=== c.js\nconst d = require('d')\nd.price()",
        "=== a.go\npackage p\nfunc price() {}\n=== b.go\npackage p\nfunc f() { price() }\n"
        "=== q/c.go\npackage q\nfunc price() { price() }",
        "=== src/a.rs\npub fn price() {}\n=== src/b.rs\nfn f() {\ncrate::a::price() }\n"
        "=== src/lib.rs\nmod a; mod b; fn price() { price() }\n=== Cargo.toml\n[package]\nname = 'p'",
        "=== a.java\nclass A {\n  int price() { return 1; }\n}\n"
        "=== b.java\nclass B { void f(A a) {\na.price(); } }\n"
        "=== c.java\nclass C { int price() { return price(); } }",
        "=== a.cs\nclass A {\n  public int price() => 1;\n}\n"
        "=== b.cs\nclass B { void F(A a) {\na.price(); } }\n"
        "=== c.cs\nclass C { int price() => price(); }",
        '=== a.c\nint price(void) { return 1; }\n=== b.c\n#include "a.h"\nint f(void) { return price(); }\n'
        "=== a.h\nint price(void);\n=== c.c\nstatic int price(void) { return price(); }",
        "=== a.hpp\nstruct A {\n  int price() { return 1; }\n};\n"
        "=== b.cpp\nint f(A a) {\nreturn a.price(); }\n"
        "=== c.cpp\nint price() { return price(); }",
        "=== a.rb\nclass A\n  def price\n  end\nend\n=== b.rb\na = A.new\na.price\n"
        "=== c.rb\nclass C\n  def price = price\nend",
        "=== a.php\n<?php class A {\n  function price() {}\n}\n"
        "=== b.php\n<?php function f(A $a) {\n$a->price(); }\n"
        "=== c.php\n<?php class C { function price() { $this->price(); } }",
    ],
)
def test_in_every_language(project, files):
    defining, using, *_ = re.findall(r"=== (.+)", files)
    assert edit(indexed(project, files), defining, "price", "cost") == [f"{using}:2"]


def test_a_method_s_callers_are_not_its_namesake_s(shop):
    assert edit(shop, "shop/prices.py", RING, "") == ["shop/checkout.py:4"]


@pytest.mark.parametrize("new", ["# def total(cart): ...\n", "class Sums:\n    def total(cart): ...\n"])
def test_a_definition_is_gone_when_it_is_commented_out_or_put_in_a_class(shop, new):
    assert "shop/checkout.py:5" in edit(shop, "shop/prices.py", TOTAL, new)


USERS = """
    === app/models.py
    class User:
        def ping(self): ...
        def check_pin(self): ...
        def save(self): ...
        def flush(self): ...
        def log_out(self): ...

    class Guest:
        def log_out(self): ...
    === app/auth.py
    def check_pin(user, found, stream):
        user.ping()
        found.check_pin()
        user.save()
        stream.flush()
        user.log_out()
    === tests/test_user.py
    from app.models import User

    User().log_out()
    """


@pytest.mark.parametrize(("name", "line"), [("ping", 2), ("check_pin", 3)])
def test_a_call_on_an_unknown_receiver_is_likely_when_no_other_type_has_the_method(project, name, line):
    (push,) = heard(replace(indexed(project, USERS), "app/models.py", f"def {name}", "def touch"))
    assert "likely still used" in push.text and places([push]) == [f"app/auth.py:{line}"]


@pytest.mark.parametrize("name", ["save", "flush"])
def test_but_not_when_it_may_be_a_library_s(project, name):
    assert edit(indexed(project, USERS), "app/models.py", f"def {name}", "def touch") == []


def test_nor_when_it_was_mended_or_the_method_has_moved(project):
    replace(indexed(project, USERS), "app/auth.py", "user.ping()", "user.touch()  # was user.ping()")
    assert edit(project, "app/models.py", "def ping", "def touch") == []
    project.put("app/pins.py", "class Pin:\n    def check_pin(self): ...\n")
    assert edit(project, "app/models.py", "    def check_pin(self): ...\n", "") == []


def test_calls_that_were_not_checked_have_their_places(project):
    (push,) = heard(replace(indexed(project, USERS), "app/models.py", "def log_out(self): ...\n\n", "\n"))
    assert push.text.endswith("Not checked, on a receiver of unknown type: app/auth.py:6")


def test_a_type_speaks_for_its_members_and_one_push_for_everything(shop):
    (push,) = heard(replace(shop, "shop/prices.py", shop.read("shop/prices.py"), ""))
    assert "removed `Till`" in push.text and "removed `total`" in push.text and "Till.ring" not in push.text


def test_a_go_type_is_found_through_its_module_where_it_is_only_named(project):
    files = """
        === go.mod
        module example.com/shop
        === till/till.go
        package till
        type Till struct{}
        === main.go
        package main
        import "example.com/shop/till"
        // till.Till is opened here.
        func open(t *till.Till) {}
        """
    assert edit(indexed(project, files), "till/till.go", "Till", "Register") == ["main.go:4"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("export function price", "function price"),
        ("export default function", "export function"),
        ("  tax,\n", ""),
        ("export { fee } from './fee'\n", ""),
    ],
)
def test_an_export_can_go_while_its_definition_stays(project, old, new):
    files = """
        === a.ts
        export function price() {}
        export default function main() {}
        function tax() {}
        export {
          tax,
        }
        export { fee } from './fee'
        === fee.ts
        export function fee() {}
        === b.ts
        import start, { price, tax, fee } from './a'
        === c.ts
        import { fee } from './fee'
        """
    assert edit(indexed(project, files), "a.ts", old, new) == ["b.ts:1"]


def test_the_edits_of_one_rename_have_one_subject(project):
    files = """
        === shop/__init__.py
        from .prices import total
        === shop/prices.py
        def total(): ...
        === main.py
        from shop import total
        """
    indexed(project, files)
    pushes = [
        push
        for path in ("shop/prices.py", "shop/__init__.py", "main.py")
        for push in heard(replace(project, path, "total", "amount"))
    ]
    assert pushes and len({push.subject for push in pushes}) == 1


def test_a_caller_that_was_mended_is_not_named(shop):
    replace(shop, "shop/checkout.py", "total", "amount")
    replace(shop, "shop/report.py", "prices.total]", "prices.amount]  # was prices.total")
    assert edit(shop, "shop/prices.py", "def total", "def amount") == []


def test_nor_is_one_that_follows_a_function_to_its_new_file(shop):
    shop.put("shop/sums.py", TOTAL)
    replace(shop, "shop/checkout.py", "Till, total", "Till\nfrom .sums import total")
    assert edit(shop, "shop/prices.py", TOTAL, "") == ["shop/report.py:3"]


def test_an_import_that_was_mended_may_keep_the_old_name_for_itself(project):
    files = """
        === a.ts
        export function price() {}
        export default function App() {}
        === b.ts
        import App, { price } from './a'
        App(price())
        """
    indexed(project, files)
    replace(project, "b.ts", "App, { price }", "{ App, cost as price }")
    assert edit(project, "a.ts", "price", "cost") == []
    assert edit(project, "a.ts", "export default", "export") == []


def test_a_caller_is_named_where_it_is_now(shop):
    replace(shop, "shop/checkout.py", "def pay", "# ring() and total()\n\ndef pay")
    assert edit(shop, "shop/prices.py", "def ring", "def chime") == ["shop/checkout.py:6"]
    assert "shop/checkout.py:7" in edit(shop, "shop/prices.py", "def total", "def amount")


def test_a_caller_that_was_deleted_is_not_named(shop):
    (shop.root / "shop/checkout.py").unlink()
    assert edit(shop, "shop/prices.py", "def ring", "def chime") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def total(cart)", "def total(cart, tax=0)"),
        (TOTAL, "from .new_file import total\n"),
        (TOTAL, "from .new_file import *\n"),
        (TOTAL, "def amount(cart): ...\ntotal = amount\n"),
        (TOTAL, "def __getattr__(name): ...\n"),
        (TOTAL, "def tot(cart:\n"),
        ("def shut", "def close"),
        ("class Till:\n" + RING, "class Till(Ringing):\n"),
    ],
)
def test_what_may_still_be_there_raises_no_alarm(shop, old, new):
    assert edit(shop, "shop/prices.py", old, new) == []


def test_an_overload_or_an_inherited_method_remains(project):
    files = """
        === Base.java
        class Base extends Thread {
          void shut() {}
        }
        === Till.java
        class Till extends Base {
          void ring() {}
          void ring(long times) {}
          void shut() {}
          void open() {}
          @Override
          public void run() {}
        }
        === Main.java
        class Main { void f(Till t) { t.ring(1); t.shut(); t.run(); t.open(); } }
        """
    indexed(project, files)
    replace(project, "Base.java", "  void shut() {}\n", "  void shut() {}\n  void open() {}\n")
    for line in ("void ring() {}", "void shut() {}", "@Override\n  public void run() {}", "void open() {}"):
        assert edit(project, "Till.java", line, "") == []
    assert edit(project, "Till.java", "void ring(long times) {}", "") == ["Main.java:1"]


def test_a_module_may_become_a_folder(shop):
    file = shop.root / "shop/prices.py"
    text = file.read_text()
    shop.put("shop/prices/__init__.py", text)
    file.unlink()
    assert heard(Change(str(file), text, "", is_whole=True)) == []


def test_what_c_defines_only_for_some_systems_the_others_have(project):
    files = """
        === port.h
        #ifndef PORT_H
        #define PORT_H
        #ifdef OLD
        #define snprintf(b, n, f) sprintf(b, f)
        #endif
        #define twice(n) (2 * (n))
        #endif
        === main.c
        #include "port.h"
        void f(char *b) { snprintf(b, twice(2), "x"); }
        """
    indexed(project, files)
    assert edit(project, "port.h", "#define snprintf(b, n, f) sprintf(b, f)", "") == []
    assert edit(project, "port.h", "#define twice(n) (2 * (n))", "") == ["main.c:2"]


def test_a_move_within_a_namespace_breaks_nothing_though_the_index_has_not_seen_it(project):
    files = "=== a.go\npackage p\nfunc price() {}\n=== b.go\npackage p\nfunc f() { price() }\n"
    indexed(project, files + "=== A.cs\nclass Till {}\n=== B.cs\nclass B { Till till; }")
    project.put("new.go", "package p\nfunc price() {}\n")
    assert edit(project, "a.go", "func price() {}", "") == []

    far = project.put("far/Till.cs", "class Till {}\n")
    change = replace(project, "A.cs", "class Till {}", "")
    assert heard(change) and not heard(change, str(far))


@pytest.mark.parametrize(
    ("old", "new"), [("def total(", "def amount("), ("total", "amount"), (TOTAL, ""), (RING, "")]
)
def test_the_replaced_part_is_enough(shop, old, new):
    whole = replace(shop, "shop/prices.py", old, new)
    assert places(heard(Change(whole.file, old, new))) == places(heard(whole)) != []


ROUTES = """
    === server.py
    from flask import Flask
    app = Flask(__name__)

    @app.get("/api/orders/<id>")
    def order(id): ...

    @app.get("/api/stock")
    def stock(): ...
    === web/api.js
    export const order = (id) => fetch(`/api/orders/${id}`)
    export const stock = () => fetch("/api/stock")
    """


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("/orders/", "/purchases/", "`GET /api/orders/{}` to `GET /api/purchases/{}`"),
        ('get("/api/orders', 'post("/api/orders', "`GET /api/orders/{}` to `POST /api/orders/{}`"),
        ('@app.get("/api/orders/<id>")\n', "", "removed `GET /api/orders/{}`"),
    ],
)
def test_a_route_s_callers_in_another_language(project, old, new, said):
    (push,) = heard(replace(indexed(project, ROUTES), "server.py", old, new))
    assert said in push.text and places([push]) == ["web/api.js:1"]


def test_a_route_whose_callers_were_not_found_in_time_is_not_passed_over(project, monkeypatch):
    def too_slow(*_):
        raise routes._OutOfTime

    monkeypatch.setattr(routes.survey, "requests_in", too_slow)
    (push,) = heard(replace(indexed(project, ROUTES), "server.py", "/api/stock", "/api/goods"))
    assert "took away `GET /api/stock`" in push.text and "trace_across_languages" in push.text


def test_a_renamed_route_s_callers_do_not_mean_the_one_with_a_parameter(project):
    indexed(project, ROUTES.replace("/api/stock", "/api/orders/last"))
    assert edit(project, "server.py", "/last", "/latest") == ["web/api.js:2"]


def test_a_route_that_its_callers_still_reach_raises_no_alarm(project):
    indexed(project, ROUTES)
    assert edit(project, "server.py", "<id>", "<int:id>") == []
    replace(project, "web/api.js", "export const order", "function first() {}\nexport const order")
    replace(project, "web/api.js", "/api/stock", "/api/goods")
    assert edit(project, "server.py", "/api/stock", "/api/goods") == []
    assert edit(project, "server.py", "/api/orders", "/api/sales") == ["web/api.js:2"]


def test_the_index_is_never_made_or_changed(project):
    (project.root / ".cortex").mkdir()
    change = replace(project.write(SHOP), "shop/prices.py", "def total", "def amount")
    assert heard(change) == [] and not list((project.root / ".cortex").iterdir())

    project.dump()
    project.close()
    index = project.root / index_path(workspace.find())
    stored = index.read_bytes()
    assert heard(change) and index.read_bytes() == stored

    index.write_bytes(b"garbled" * 1000)
    assert heard(change) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("sum(cart)", "max(cart)", "0"), ("def shut", "def close", "0"), ("def total", "def amount", "1 heavy")],
)
def test_a_hook_finds_the_parsers_and_only_when_it_needs_them(shop, old, new, expected):
    script = """if True:
        import sys
        sys.path.insert(0, sys.argv[1])
        from cortex_suite.core import workspace
        from cortex_suite.hosts.event import Change
        from cortex_suite.watch import breakage
        print(len(breakage.pushes(workspace.find(), Change(*sys.argv[2:]), sys.argv[2])))
        if {"typing", "dataclasses", "pathlib", "tree_sitter"} & set(sys.modules):
            print("heavy")
        """
    file = replace(shop, "shop/prices.py", old, new).file
    command = [sys.executable, "-I", "-S", "-c", script, str(CHECKOUT / "lib"), file, old, new]
    assert (
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == expected.split()
    )


def test_an_edit_of_several_parts_is_undone_part_by_part(project):
    path = project.put("a.py", "def new(): ...\nx = 1\ny = 3\n")
    change = changes.replaced(str(path), [("def old", "def new"), ("y = 2", "y = 3")])
    assert whole_file.widened(change, str(path)).before == "def old(): ...\nx = 1\ny = 2\n"
