import pytest

from cortex_suite.core.errors import Failure, Misuse
from cortex_suite.tools import browse

ACROSS_FILES = {
    "rust": """
        === src/lib.rs
        mod door; mod lid; mod more;
        === src/door.rs
        pub struct Door;
        === src/lid.rs
        pub struct Door;
        impl Door { pub fn other(&self) {} }
        === src/more.rs
        use crate::door::Door;
        impl Door { pub fn shut(&self) {} fn hidden(&self) {} }
    """,
    "go": """
        === a/door.go
        package a
        type Door struct{}
        === a/more.go
        package a
        func (d *Door) Shut() {}
        func (d *Door) hidden() {}
        === b/lid.go
        package b
        type Door struct{}
        func (d Door) Other() {}
    """,
    "cpp": """
        === a/door.h
        namespace a { class Door { void hidden(); public: void shut(); }; }
        === a/more.cpp
        namespace a { void Door::shut() {} }
        void a::Door::hidden() {}
        === b/lid.h
        namespace b { struct Door { void other() {} }; }
    """,
    "csharp": """
        === Door.cs
        namespace A; public partial class Door {}
        === More.cs
        namespace A; public partial class Door { public void Shut() {} void hidden() {} }
        === Z.cs
        namespace B; public partial class Door { public void Other() {} }
    """,
    "ruby": """
        === door.rb
        module A; class Door; end; end
        === more.rb
        module A
          class Door
            def shut; end
            private
            def hidden; end
          end
        end
        === z.rb
        module B; class Door; def other; end; end; end
    """,
}


@pytest.mark.parametrize("language", ACROSS_FILES)
def test_members_attach_across_files_to_the_right_namesake(project, language):
    project.write(ACROSS_FILES[language])

    def methods(**options):
        doors = project.data("get_item", name="Door", **options)["items"]
        return [{method["name"].lower() for method in door["methods"]} for door in doors]

    assert methods() == [{"shut", "hidden"}, {"other"}]
    assert methods(public_only=True) == [{"shut"}, {"other"}]
    assert not any("hidden" in name for name in project.names(public_only=True))


@pytest.fixture
def shop(project):
    return project.write('''
        === shop/cart.py
        class Priced:
            def price(self): ...
        class Cart(Priced):
            """A basket. It holds lines."""
            def total(self, tax: float) -> "Money":
                """Sum the lines."""
                return 1
            def _audit(self): ...
        class Money: ...
        === web/cart.ts
        export class Cart { total(): number { return 1 } }
        === src/lib.rs
        /// How to pay.
        #[derive(Clone)]
        pub enum Pay {
            /// Coins and notes.
            Cash,
            Card { last_four: u16 },
        }
        pub trait Refund {}
        pub trait Settle {}
        impl Settle for Pay {}
        pub struct Till;
        pub struct TillBuilder;
        impl Till {
            pub fn builder() -> TillBuilder { TillBuilder }
            pub fn name(&self) -> &str { "" }
        }
        impl TillBuilder {
            pub fn float(self, pence: u32) -> Self { self }
            pub fn build(self) -> Till { Till }
        }
    ''')


def test_get_item_shows_every_namesake_with_its_provenance(shop):
    assert shop.ask("get_item", name="Cart") == (
        "class Cart · python · shop/cart.py:3-8\n"
        "class Cart(Priced)\n"
        "A basket. It holds lines.\n"
        "Methods:\n"
        '  :5 def total(self, tax: float) -> "Money"  — Sum the lines.\n'
        "  :8 def _audit(self)\n"
        "From Priced (shop/cart.py:1): price\n"
        "\n"
        "class Cart · typescript · web/cart.ts:1\n"
        "export class Cart\n"
        "Methods:\n"
        "  :1 total(): number"
    )
    confidence = {item["language"]: item["confidence"] for item in shop.dump()["items"]}
    assert confidence == {"python": "name_resolved", "typescript": "name_resolved", "rust": "resolved"}


@pytest.mark.parametrize(
    ("arguments", "place"),
    [
        ({"name": "Cart::total", "language": "TypeScript"}, ("web/cart.ts", 1)),
        ({"name": "shop.cart.Cart.total()"}, ("shop/cart.py", 5)),
        ({"name": "cart.py:total"}, ("shop/cart.py", 5)),
        ({"name": "shop/cart.py:7"}, ("shop/cart.py", 5)),
        ({"name": "Cart#total", "file": "web"}, ("web/cart.ts", 1)),
        ({"name": "Cart.price"}, ("shop/cart.py", 2)),
        ({"name": "money"}, ("shop/cart.py", 9)),
    ],
)
def test_a_name_can_be_written_in_any_languages_way(shop, arguments, place):
    assert [(item["file"], item["line"]) for item in shop.data("get_item", **arguments)["items"]] == [place]


def test_an_empty_answer_says_why(shop):
    assert "Near: Money (shop/cart.py:9)" in shop.ask("get_item", name="Monye")
    assert "--include-private" in shop.ask("get_item", name="_audit", public_only=True)
    assert "Without the filters there is shop/cart.py:9" in shop.ask("get_item", name="Money", language="go")
    assert "is a class (shop/cart.py:9)" in shop.ask("get_return_type_usage", method="Money")


def test_the_views_of_a_type(shop):
    assert shop.ask("get_variants", name="Pay").split("\n")[1:] == [
        "  :5 Cash  — Coins and notes.",
        "  :6 Card { last_four: u16 }",
    ]
    (pay,) = shop.data("get_trait_implementations", type_name="Pay")["items"]
    assert (pay["traits"], pay["lacks"]) == (["Clone", "Settle"], ["Refund"])
    assert "enum Pay src/lib.rs:3" in shop.ask("get_trait_implementations", type_name="Settle")
    items = shop.data("get_builder_methods", base_type="Till")["items"]
    roles = {method["name"]: method["role"] for item in items for method in item["methods"]}
    assert roles == {"builder": "starting", "float": "chainable", "build": "finishing"}
    assert "returns &str; borrows self; the result borrows" in shop.ask(
        "get_return_type_usage", method="name"
    )


def test_go_has_enums_and_interfaces_without_saying_so(project):
    project.write("""
        === a.go
        package a
        type Size int
        const (
            Small Size = iota
            Large
        )
        type Namer interface { Name() string }
        func (s Size) Name() string { return "" }
    """)
    assert [each["name"] for each in project.data("get_variants", name="Size")["items"][0]["variants"]] == [
        "Small",
        "Large",
    ]
    assert "Has: Namer" in project.ask("get_trait_implementations", type_name="Size")


def test_lists_searches_and_outlines(shop):
    def found(tool, **arguments):
        return [item["qualified"] for item in shop.data(tool, **arguments)["items"]]

    assert found("list_items", kind="struct", language="python") == ["Priced", "Cart", "Money"]
    assert found("list_items", kind="trait", directory="src") == ["Refund", "Settle"]
    assert found("search_items", query="till")[:2] == ["Till", "TillBuilder"]
    assert found("search_items", query="basket") == ["Cart"]
    assert found("search_items", query="cash") == ["Pay.Cash"]
    assert shop.ask("get_outline", path="cart.py").split("\n")[:3] == [
        "shop/cart.py (python)",
        "1-2 class Priced",
        "  2 def price(self)",
    ]
    with pytest.raises(Failure, match=r"Near: shop/cart\.py"):
        shop.ask("get_outline", path="shop/carts.py")


def test_a_listing_of_too_much_stops_and_says_so(project, monkeypatch):
    monkeypatch.setattr(browse, "_ENOUGH_LISTED", 3)
    monkeypatch.setattr(browse, "_MOST_BY_NAME", 3)
    for name in ("a_test", "b", "c", "d"):
        project.put(f"{name}.py", f"def {name}_load_all(): ...\ndef {name}_load(): ...")
    listed = project.data("list_items")
    assert {item["file"] for item in listed["items"]} == {"b.py", "c.py"}
    assert listed["notes"] == ["Only 2 of 4 files were listed: name a smaller folder."]
    assert "Only 2 of 4 files" in project.ask("get_outline", path=".")
    assert "Only" not in project.ask("get_outline", path="d.py")
    found = project.data("search_items", query="load", limit=2)
    assert [item["name"] for item in found["items"]] == ["b_load", "c_load"]
    assert found["notes"][0].startswith("… at least 1 more")


def test_source_by_name_and_by_lines(shop):
    assert shop.ask("get_source", name="price|Money") == (
        "shop/cart.py:2-2 method Priced.price\n2\t    def price(self): ...\n"
        "shop/cart.py:9-9 class Money\n9\tclass Money: ..."
    )
    parts = shop.data("get_source", file="shop/cart.py", lines="-1,8-")["sources"]
    assert [part["lines"] for part in parts] == [
        ["class Priced:"],
        ["    def _audit(self): ...", "class Money: ..."],
    ]
    assert 'go on with lines: "5-8"' in shop.ask("get_source", name="cart.py:Cart", max_lines=2)
    with pytest.raises(Misuse, match="the file has 9 lines"):
        shop.ask("get_source", file="shop/cart.py", lines="40-50")


def test_a_task_brings_its_items_and_the_types_in_their_signatures(shop):
    packet = shop.data("get_api_context", hint="apply the tax when summing")
    assert packet["items"][0]["qualified"] == "Cart.total"
    assert "Money" in [each["name"] for each in packet["items"] + packet["related_types"]]
    assert "Nothing in 3 indexed files" in shop.ask("get_api_context", hint="zebra")


@pytest.mark.parametrize("max_chars", [500, 2000, 8000])
def test_text_stays_within_its_budget_and_json_is_never_cut(project, max_chars):
    methods = "".join(
        f'    def load_{n}(self, first, second):\n        "Load part {n}."\n' for n in range(900)
    )
    project.put("big.py", f"class Loader:\n{methods}")
    questions = {
        "get_item": {"name": "Loader"},
        "get_outline": {"path": "big.py"},
        "get_source": {"name": "Loader", "max_lines": 5000},
        "list_items": {"kind": "method"},
        "search_items": {"query": "load", "limit": 500},
        "get_api_context": {"hint": "load a part"},
    }
    for tool, arguments in questions.items():
        assert len(project.ask(tool, max_chars=max_chars, **arguments)) <= max_chars, tool
    assert len(project.data("get_item", name="Loader")["items"][0]["methods"]) == 900


def test_go_interfaces_are_met_by_signature_and_through_embedding(project):
    project.write("""
        === a.go
        package a
        type Reader interface { Read(p, q []byte) (int, error) }
        type Good struct{}
        func (g *Good) Read(a []byte, b []byte) (n int, err error) { return }
        type Bad struct{}
        func (b Bad) Read(s string) {}
        type Outer struct{ *Good }
    """)
    assert "Subtypes: Good, Outer" in project.ask("get_item", name="Reader")
    assert "func (g *Good) Read" in project.ask("get_item", name="(*Good).Read")


def test_rust_impls_for_other_crates_types_and_for_all_types_are_shown(project):
    project.write("""
        === lib.rs
        pub trait Sink {}
        pub struct S;
        impl<S: Clone> Sink for S {}
        impl Sink for Box<u8> {}
    """)
    assert "impl Sink for Box<u8> lib.rs:4" in project.ask("get_trait_implementations", type_name="Sink")
    answer = project.ask("get_trait_implementations", type_name="S")
    assert "Has: none declared" in answer and "bounds: impl<S: Clone> Sink for S" in answer


def test_a_large_type_keeps_every_name_and_says_what_it_left_out(project):
    methods = "".join(
        f"public void load{n // 3}(int first, String second{', int x' * (n % 3)}) {{}}\n" for n in range(300)
    )
    project.put("Big.java", f"public class Big {{\n{methods}}}")
    answer = project.ask("get_item", name="Big")
    assert all(f"load{n}" in answer for n in range(100)) and "signatures left out" in answer
    assert project.ask("get_item", name="load7").count("void load7(") == 3


def test_an_empty_answer_counts_the_languages_that_are_not_read(project):
    project.put("a.kt", "fun pay() {}")
    project.put("b.ts", "function f() {}\nexport { f as renamed }")
    assert "1 .kt" in project.ask("get_item", name="pay")
    assert "function f" in project.ask("get_item", name="renamed")
