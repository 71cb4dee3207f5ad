import pytest


@pytest.fixture
def shop(project):
    return project.write("""
        === shop/money.py
        RATE = 0.2
        def tax(amount):
            return amount * RATE
        class Till:
            def settle(self): ...
        class CardTill(Till):
            def settle(self):
                return tax(1)
        === shop/cart.py
        from shop.money import Till, tax as levy
        def total(till: Till):
            # tax is added here
            till.settle()
            return levy(2)
        def pick(): ...
        def guess(tax):
            pick().settle()
            return map(levy, [tax])
        === shop/web.py
        from shop import cart
        def checkout():
            return cart.total(None)
        === other/duty.py
        def tax(): ...
        def pay(): tax()
        === tests/test_web.py
        from shop.web import checkout
        def test_checkout():
            checkout()
        def test_unrelated(): ...
    """)


def places(rows):
    return [(row["file"], row["line"], row["how"], row["possible"]) for row in rows]


def test_references_follow_aliases_and_leave_out_namesakes_locals_and_comments(shop):
    found = shop.data("find_references", name="money.py:tax")
    assert places(found["references"]) == [
        ("shop/cart.py", 1, "import", None),
        ("shop/cart.py", 5, "call", None),
        ("shop/cart.py", 9, "use", None),
        ("shop/money.py", 8, "call", None),
    ]
    assert found["in_text"] == 1
    assert "# tax is added" in shop.ask("find_references", name="tax", file="money.py", include_comments=True)
    assert "shop/money.py:3 [tax] return amount * RATE" in shop.ask("find_references", name="RATE")


def test_what_stays_open_is_a_possible_caller(shop):
    assert places(shop.data("find_references", name="CardTill.settle")["references"]) == [
        ("shop/cart.py", 4, "call", "through Till.settle"),
        ("shop/cart.py", 8, "call", "receiver unknown"),
    ]
    assert "pick().settle()" in shop.ask("query_graph", name="Till.settle", direction="callers")


@pytest.mark.parametrize("tool", ["find_references", "query_graph"])
def test_an_ambiguous_or_unknown_name_gets_the_candidates(shop, tool):
    answer = shop.ask(tool, name="tax")
    assert "can mean 2 items" in answer and "other/duty.py:1" in answer and "shop/money.py:2" in answer
    assert "Near: checkout" in shop.ask(tool, name="chekout")


# Line by line: a type with a field, a use of the type, a use of the field, and a parameter of the same name.
USES_OF_A_TYPE_AND_A_FIELD = {
    "a.rs": "struct Door { w: u8 }\nfn f(d: &Door) {\n d.w; }\nfn g(w: u8) { w; }",
    "a.go": "package a; type Door struct{ w int }\nfunc f(d *Door) {\n _ = d.w }\nfunc g(w int) {}",
    "a.ts": "class Door { w = 1 }\nfunction f(d: Door) {\n d.w }\nfunction g(w) { w }",
    "A.java": "class Door { int w; }\nclass A { int f(Door d) {\nreturn d.w; }\nint g(int w) { return w; } }",
    "a.cs": "class Door { int w; }\nclass A { int f(Door d) {\n return d.w; }\n int g(int w) => w; }",
    "a.cpp": "struct Door { int w; };\nint f(Door* d) {\n return d->w; }\nint g(int w) { return w; }",
    "a.php": "<?php class Door { public $w; }\nfunction f(Door $d) {\n $d->w; }\nfunction g($w) { $w; }",
    "a.py": "class Door: w = 1\ndef f(d: Door):\n d.w\ndef g(w): w",
}


@pytest.mark.parametrize("path", USES_OF_A_TYPE_AND_A_FIELD)
def test_uses_that_are_not_calls(project, path):
    project.put(path, USES_OF_A_TYPE_AND_A_FIELD[path])
    assert places(project.data("find_references", name="Door")["references"]) == [(path, 2, "use", None)]
    assert places(project.data("find_references", name="Door.w")["references"]) == [(path, 3, "use", None)]


def test_a_default_export_is_found_under_the_names_that_it_is_given(project):
    project.write("""
        === pay.js
        module.exports = function charge() {}
        === a.js
        const bill = require('./pay')
        bill()
        === b.mjs
        import take from './pay.js'
        take()
    """)
    callers = project.data("query_graph", name="charge", direction="callers")["callers"]
    assert [(each["file"], each["line"]) for each in callers] == [("a.js", 2), ("b.mjs", 2)]


def test_callers_callees_and_implementers_to_a_depth(shop):
    callers = shop.data("query_graph", name="money.py:tax", direction="callers", depth=2)["callers"]
    assert [(each["item"], each["distance"]) for each in callers] == [
        ("total", 1),
        ("CardTill.settle", 1),
        ("checkout", 2),
    ]
    callees = shop.data("query_graph", name="checkout", direction="callees", depth=2)["callees"]
    assert [(each["qualified"], each["distance"]) for each in callees] == [
        ("total", 1),
        ("Till.settle", 2),
        ("tax", 2),
    ]
    assert "method CardTill.settle" in shop.ask("query_graph", name="Till.settle", direction="implementers")


def test_a_dependency_path_in_either_direction(shop):
    expected = "shop/web.py:3 checkout calls total\nshop/cart.py:5 total calls tax\nshop/money.py:2"
    assert shop.ask("explain_dependency_path", **{"from": "checkout", "to": "money.py:tax"}) == expected
    assert shop.ask("explain_dependency_path", **{"to": "checkout", "from": "money.py:tax"}).endswith(
        expected
    )
    assert "No path within 8" in shop.ask("explain_dependency_path", **{"from": "pay", "to": "checkout"})


@pytest.mark.parametrize("item", ["money.py:tax", "shop/money.py", ""])
def test_impact_has_dependants_by_distance_and_the_tests_that_reach_it(shop, item):
    shop.commit()
    shop.put("shop/money.py", shop.read("shop/money.py").replace("amount * RATE", "0"))
    found = shop.data("simulate_change", item=item, depth=2)
    distances = {each["item"]: each["distance"] for each in found["dependants"]}
    assert (distances["total"], distances["checkout"]) == (1, 2) and "pay" not in distances
    assert [(each["item"], each["distance"]) for each in found["tests"]] == [("test_checkout", 3)]


def test_a_cycle_and_a_hub_get_bounded_answers(project):
    callers = "".join(f"def caller{n}():\n    hub()\n" for n in range(3000))
    project.put("a.py", f"def hub():\n    caller0()\n{callers}")
    for tool, arguments in {
        "find_references": {"name": "hub"},
        "query_graph": {"name": "hub", "depth": 99},
        "simulate_change": {"item": "hub", "depth": 99},
    }.items():
        answer = project.ask(tool, **arguments)
        assert len(answer) <= 8000 and "more lines" in answer and ("3,000" in answer), tool


def test_search_groups_matches_by_item_and_reads_files_that_are_not_source(shop):
    shop.put("settings.toml", "rate = 1\n")
    shop.put(".gitignore", "*.log\n")
    shop.put("old.log", "rate")
    assert shop.ask("search_code", pattern="rate", ignore_case=True, word=True).split("\n") == [
        "3 matches in 2 of 7 files",
        "shop/money.py",
        " 1: RATE = 0.2",
        " [tax] 3: return amount * RATE",
        "settings.toml",
        " 1: rate = 1",
    ]
    found = shop.data("search_code", pattern="tax(", fixed=True, glob="*.{py,rs},!other/", output="count")
    assert found["files"] == [{"file": "shop/money.py", "count": 2}]
    assert "2- def checkout():" in shop.ask("search_code", pattern="cart.total", context=1)


def test_a_bad_or_endless_pattern_is_refused(shop, monkeypatch):
    assert "pass fixed: true" in shop.run("quartz-ctx", "call", "search_code", '{"pattern": "("}', status=2)
    shop.put("a.txt", "a" * 60 + "!")
    monkeypatch.setattr("cortex_suite.code.grep.SECONDS", 0.5)
    with pytest.raises(Exception, match="simplify the pattern"):
        shop.ask("search_code", pattern="(a+)+$")


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("semantic_search", '{"query": "checkout"}', "shop/web.py:2 def checkout()"),
        ("find_related_types", '{"query": "settle"}', "class CardTill(Till)"),
        ("get_item", '{"name": "Till", "resend": true}', "Subtypes: CardTill"),
        ("get_syntax", '{"symbol_name": "Till"}', ":5 def settle(self)"),
        (
            "get_usage_examples",
            '{"symbol_name": "checkout"}',
            "tests/test_web.py:3 test_checkout\ncheckout()",
        ),
        ("get_helper", '{"symbol_name": "total", "intent": "settle"}', "return cart.total(None)"),
        ("list_all", '{"kind": "struct", "detail": "full"}', "shop/money.py:4 class Till"),
        ("cortex_get_code_symbols", '{"pattern": "check*"}', "def checkout()"),
        ("cortex_get_blast_radius", '{"symbol": "total"}', "checkout calls total"),
        ("cortex_get_code_graph", '{"project": "p"}', "Entry points: shop/web.py"),
        ("cortex_ingest_code", "{}", "in 5 files"),
    ],
)
def test_cortex_answers_other_systems_code_tools_from_the_same_index(shop, tool, arguments, expected):
    assert expected in shop.run("cortex", "call", tool, arguments)


def test_a_files_variables_have_dependants_and_its_tests_are_known_by_name(project):
    project.write("""
        === mode.go
        package a
        var Writer = 1
        === log.go
        package a
        func log() int { return Writer }
        === mode_test.go
        package a
    """)
    answer = project.ask("simulate_change", item="mode.go")
    assert "log.go:2 log uses Writer" in answer and "Named after its file: mode_test.go" in answer


def test_a_call_that_cannot_be_the_item_is_no_possible_caller(project):
    project.write("""
        === a.py
        def get(): ...
        class Store:
            def get(self): self._dict.get()
        === A.java
        class A { static void parse(String a, String b) {} void f() { lib.Source.pick().parse(); } }
    """)
    for name in ("a.py:1", "A.parse"):
        assert project.data("find_references", name=name)["references"] == []


def test_a_rust_module_holds_tests_only_if_a_word_of_its_name_says_so(project):
    project.write("""
        === src/lib.rs
        pub fn run() {}
        mod latest { fn a() { super::run() } }
        mod unit_tests { fn b() { super::run() } }
    """)
    uses = project.data("find_references", name="run")["references"]
    assert {use["line"]: use["test"] for use in uses} == {2: False, 3: True}


def test_a_string_does_not_hide_a_use_on_its_line(project):
    project.write("""
        === door.py
        class Door:
            colour: str
        def show(door: Door, other):
            print(door.colour, "colour")
            print(other.colour, "colour")
    """)
    assert [use["line"] for use in project.data("find_references", name="Door.colour")["references"]] == [
        4,
        5,
    ]


def test_many_keys_of_a_field_s_name_are_summed_up_until_their_file_is_asked_for(project):
    project.put(
        "door.ts", "export interface Door { icon: string }\nexport const of = (door: Door) => door.icon"
    )
    project.put("menu.ts", "".join(f"show({{ icon: 'i{n}' }})\n" for n in range(8)))
    text = project.ask("find_references", name="Door.icon")
    assert "door.ts:2" in text and "8 keys or labels" in text and "menu.ts (8)" in text and "'i7'" not in text
    assert "'i7'" in project.ask("find_references", name="Door.icon", path="menu.ts")


def test_many_dependants_say_their_file_and_their_relation_once(project):
    project.put("pay.py", "def charge(): ...")
    project.put("shop.py", "from pay import charge\n" + "".join(f"def f{n}(): charge()\n" for n in range(6)))
    text = project.ask("simulate_change", item="charge")
    assert "At distance 1, each calls charge:\n  shop.py\n    :2 f0\n    :3 f1\n" in text


def test_a_folderful_of_translations_is_summed_up_until_it_is_asked_for(project):
    project.put("ui.js", 'say("last-made")')
    for n in range(10, 22):
        project.put(f"lang/l{n}.json", '{"last-made": ""}')
    text = project.ask("search_code", pattern="last-made")
    assert "l12.json" in text and "l13.json" not in text
    assert text.endswith("9 matches in 9 more of lang/*.json: path or glob shows them.")
    assert "l21.json" in project.ask("search_code", pattern="last-made", path="lang")


def test_a_change_is_not_followed_through_a_name_that_is_called_too_often(project, monkeypatch):
    project.put("a.py", "def low(): ...\ndef get(): low()\ndef rare(): low()")
    project.put("b.py", "import a\ndef busy(): a.get(); a.get(); a.get()\ndef calm(): a.rare()")
    monkeypatch.setattr("cortex_suite.code.graph.impact.MAX_CALLS_LINKED", 4)
    answer = project.data("simulate_change", item="low", depth=2)
    assert [each["item"] for each in answer["dependants"]] == ["get", "rare", "calm"]
    assert "The walk was cut" in answer["notes"][0]
