from cortex_suite.languages.extract import extract
from facts import calls, imports, item, kinds, read, visibilities


def test_definitions_keep_their_signature_doc_and_lines():
    facts = read("a.py", '''
        @register
        class Cart[T](Base, mixins.Priced, metaclass=Meta):
            """A basket.

            With lines.
            """
            LIMIT = 3
            owner: str = ""  # who pays

            async def total(
                self,  # the cart
                tax: float = 0.2,
            ) -> Money:
                def rounded(x): ...

            @property
            def size(self):
                count = 0
    ''')
    assert kinds(facts) == [
        "class Cart",
        "const Cart.LIMIT",
        "field Cart.owner",
        "method Cart.total",
        "function Cart.total.rounded",
        "property Cart.size",
    ]
    cart, total = item(facts, "Cart"), item(facts, "Cart.total")
    assert (cart.first_line, cart.line, cart.last_line) == (1, 2, 18)
    assert (cart.bases, cart.generics) == (("Base", "mixins.Priced"), "[T]")
    assert cart.doc == "A basket.\n\nWith lines."
    assert total.signature == "async def total(self, tax: float = 0.2) -> Money"
    assert (total.type, total.traits) == ("Money", ("async",))
    assert item(facts, "Cart.owner").doc == "who pays"


def test_attributes_are_typed_from_the_constructor_and_listed_once():
    facts = read("a.py", """
        class Shop:
            def __init__(this, db: Database, name):
                this.db = db
                this.cache = None
                this.a, this.b = 1, 2
            def warm(self):
                self.cache = Cache()
                other.thing = 1
    """)
    assert [each.name for each in facts.items if each.kind == "field"] == ["db", "cache", "a", "b"]
    assert item(facts, "Shop.db").type == "Database"
    assert (item(facts, "Shop.cache").type, item(facts, "Shop.cache").value) == ("", ("Cache", "()"))


def test_enums_protocols_aliases_and_constants():
    facts = read("a.py", """
        class Colour(enum.IntEnum):
            #: Like blood.
            RED = 1
            _ignore_ = "x"
        class Sized(Protocol[T]): ...
        type Pair[T] = tuple[T, T]
        Row: TypeAlias = list[str]
        if fast:
            RETRIES = 3
        app = Flask(__name__)
    """)
    assert kinds(facts) == [
        "enum Colour",
        "variant Colour.RED",
        "field Colour._ignore_",
        "interface Sized",
        "type Pair",
        "type Row",
        "const RETRIES",
        "variable app",
    ]
    assert item(facts, "Colour.RED").doc == "Like blood."
    assert (item(facts, "Pair").type, item(facts, "Row").type) == ("tuple[T, T]", "list[str]")


def test_a_leading_underscore_is_private_but_a_special_method_is_not():
    facts = read("a.py", """
        class A:
            def __len__(self):
                def inner(): ...
            def _hide(self): ...
    """)
    assert visibilities(facts) == {
        "A": "public",
        "A.__len__": "public",
        "A.__len__.inner": "local",
        "A._hide": "private",
    }


def test_imports():
    facts = read("a.py", """
        import os.path, numpy as np
        from ..shop import cart as basket, till
        from . import *
    """)
    assert imports(facts) == [
        ("os.path", "", "os.path"),
        ("numpy", "", "np"),
        ("..shop", "cart", "basket"),
        ("..shop", "till", "till"),
        (".", "", "*"),
    ]


def test_calls_carry_what_is_known_of_their_receiver():
    facts = read("a.py", """
        class A(B):
            @cached
            def run(self, steps: list[Step], done, other):
                super().run()
                rows = self.db.open()
                rows[0].close()
                [step.go() for step in steps]
                done()
                other.mystery()
                f"{label()}".strip()
    """)
    assert calls(facts) == {
        "cached",
        "super",
        "<super> run",
        "<self> db open",
        "<self> db open () [] close",
        ":list[Step] [] go",
        "<local> done",
        "? mystery",
        "label",
        ":str strip",
    }


def test_broken_source_still_yields_what_surrounds_it():
    facts = read("a.py", """
        def before(): ...
        x = total(1, [
        def after(): ...
    """)
    assert {"function before", "function after"} <= set(kinds(facts))
    assert facts.error_line == 2


def test_a_docstring_loses_its_margin_and_keeps_its_shape():
    source = b'def f():\n\t"""  First.\n\n\tSecond:\n\t    third\n\t"""\n'
    assert extract("a.py", source).items[0].doc == "First.\n\nSecond:\n    third"


def test_the_digest_leaves_docstrings_out():
    def digests(doc, result):
        facts = read("a.py", f"""
            class Cart:
                {doc}
                def total(self):
                    {doc}
                    return {result}
        """)
        return {each.digest for each in facts.items}

    assert digests("'Old.'", 1) == digests("'New.'", 1) == digests("", 1)
    assert digests("'Old.'", 1).isdisjoint(digests("'Old.'", 2))


def test_a_call_or_a_binding_is_found_however_deep_it_sits_in_an_expression():
    facts = read("a.py", """
        def run(lock: Lock, db: Database):
            send([1, {"k": -table[a + first()].b}], key=f"{second()}", plain=(1, 2))
            if not (1 < [(held := lock)][0]) or [other := db]:
                held.release()
                other.close()
            with (db as one, lock as two), db:
                one.commit()
    """)
    assert {call.name: call.receiver for call in facts.calls} == {
        "send": (),
        "first": (),
        "second": (),
        "release": (":Lock",),
        "close": (":Database",),
        "commit": (":Database", "__enter__", "()"),
    }
