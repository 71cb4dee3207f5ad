import pytest

from facts import calls, imports, item, kinds, read, visibilities


def in_method(body):
    return read("A.cs", f"class A {{ Till till; Cart Run() {{\n{body}\n}} }}")


def test_definitions_keep_their_signature_doc_and_lines():
    facts = read("Cart.cs", """
        namespace Shop.Till;
        [Serializable]
        public partial class Cart<T> : Base<T>, IPriced where T : new()
        {
            public const int Limit = 3;
            public event Handler Changed;
            public int Size { get; private set; } = 1;
            public T this[int index] => lines[index];
            /// <summary>
            /// Adds up each <see cref="Line"/>, <c>tax</c> &amp; all.
            /// </summary>
            /// <param name="tax">A fraction.</param>
            public async Task<R> Total<R>(ref int n, double tax = 0.2, params string[] c)
            {
                int Rounded() => 1;
            }
            public static Cart operator +(Cart a, Cart b) => a;
            public static implicit operator int(Cart a) => 1;
            ~Cart() {}
            delegate void Handler(int n);
        }
    """)
    assert kinds(facts) == [
        "class Cart",
        "const Cart.Limit",
        "field Cart.Changed",
        "property Cart.Size",
        "property Cart.this[]",
        "method Cart.Total",
        "function Cart.Total.Rounded",
        "method Cart.operator +",
        "method Cart.operator int",
        "method Cart.~Cart",
        "type Cart.Handler",
    ]
    cart, total = item(facts, "Cart"), item(facts, "Cart.Total")
    assert (cart.first_line, cart.line, cart.last_line, cart.namespace) == (2, 3, 21, "Shop.Till")
    assert (cart.bases, cart.generics, cart.traits) == (("Base<T>", "IPriced"), "<T>", ("partial",))
    assert total.signature == "public async Task<R> Total<R>(ref int n, double tax = 0.2, params string[] c)"
    assert (total.type, total.parameters) == ("Task<R>", ("int", "double=", "string..."))
    assert total.doc == "Adds up each Line, `tax` & all.\ntax: A fraction."
    assert item(facts, "Cart.Size").signature == "public int Size { get; private set; } = 1"


def test_visibility_without_a_modifier_depends_on_the_holder():
    facts = read("A.cs", """
        interface I { void Run(); }
        enum E : byte { One }
        struct S : I { int n; protected internal int m; void I.Run() {} }
    """)
    assert visibilities(facts) == {
        "I": "internal",
        "I.Run": "public",
        "E": "internal",
        "E.One": "public",
        "S": "internal",
        "S.n": "private",
        "S.m": "protected",
        "S.Run": "private",
    }
    assert (item(facts, "S.Run").traits, item(facts, "E").bases) == (("explicit",), ())


def test_records_and_primary_constructors():
    facts = read("A.cs", """
        namespace A { namespace B {
            record struct Point(int X);
            class Shop(Till till) : Base(till) { void Close() => till.Lock(); }
        } }
    """)
    assert kinds(facts) == [
        "struct Point",
        "property Point.X",
        "constructor Point.Point",
        "class Shop",
        "constructor Shop.Shop",
        "method Shop.Close",
    ]
    assert (item(facts, "Shop").namespace, item(facts, "Shop").bases) == ("A.B", ("Base",))
    assert calls(facts) == {"Base", ":Till Lock"}


def test_extensions_take_their_receiver_first():
    facts = read("A.cs", """
        static class Carts {
            static void Add(this Cart cart, int n) {}
            extension(Cart cart) { void Drop(int n) => cart.Add(-n); }
        }
    """)
    for name in ("Carts.Add", "Carts.Drop"):
        assert "extension" in item(facts, name).traits
        assert item(facts, name).parameters == ("Cart", "int")
    assert calls(facts) == {":Cart Add"}


def test_imports():
    facts = read("A.cs", "global using A.B; using static A.Math; using Rows = global::A.List<int>;")
    assert imports(facts) == [("A.B", "", "*"), ("A.Math", "", "*"), ("A", "List", "Rows")]
    assert [each.exported for each in facts.imports] == [True, False, False]


def test_top_level_variables_stay_out_of_the_types_below():
    facts = read("Program.cs", """
        var log = Open();
        log.Write();
        class A { void Run() => log.Flush(); }
    """)
    assert calls(facts) == {"Open", "Open () Write", "log Flush"}


def test_every_branch_is_read_even_when_it_splits_a_declaration():
    facts = read("A.cs", """
        #if OLD
        class A : Legacy
        #else
        class A
        #endif
        {
            /// Writes.
        #if SPANS
            void Write(Span text)
        #elif TEXT
            void Write(string text)
        #else
            void Write(char[] text)
        #endif
            { Flush(); }
        #if !SPANS
            void Copy() { Fill(); }
        #endif
        #if false
            void Dead() {}
        #endif
        }
    """)
    assert kinds(facts) == ["class A", *["method A.Write"] * 3, "method A.Copy"]
    assert [(each.line, each.parent, each.doc) for each in facts.items[1:4]] == [
        (9, 0, "Writes."),
        (11, 0, "Writes."),
        (13, 0, "Writes."),
    ]
    assert [(call.name, call.caller) for call in facts.calls] == [("Flush", 1), ("Fill", 4)]
    assert facts.error_line is None


def test_branches_on_one_condition_go_the_same_way():
    facts = read("A.cs", """
        class A {
            void Run() {
        #if SAFE
                lock (gate) {
        #else
                Warn();
        #endif
        #if SAFE
                }
        #endif
            }
            void After() {}
        }
    """)
    assert (kinds(facts), calls(facts)) == (["class A", "method A.Run", "method A.After"], {"Warn"})


@pytest.mark.parametrize(("body", "expected"), [
    ("var rows = this.db.Open<T>(); rows[0].Close();", {"<self> db Open", "<self> db Open () [] Close"}),
    ("a?.b?.Get().Go(); c?[0]!.Stop();", {"a b Get", "a b Get () Go", "c [] Stop"}),
    ("{ Door d; } d.Shut();", {"d Shut"}),
    ("foreach (var d in doors) d.Shut(); d.Open();", {"doors [] Shut", "d Open"}),
    ("Find(out Door d, out var e); d.A(); e.B();", {"Find", ":Door A", "? B"}),
    ("if (o is Door { Lid: var l } d) { d.A(); l.B(); }", {":Door A", "? B"}),
    ("switch (o) { case Door d: d.A(); break; }", {":Door A"}),
    ("var (a, b) = pair; a.Go();", {"? Go"}),
    ("try {} catch (Jam e) when (e.Soft()) {}", {":Jam Soft"}),
    ("Action done = () => {}; done(); f = d => d.A();", {"<local> done", "? A"}),
    ("(o as Door).A(); base.B(); int.Parse(nameof(o));", {":Door A", "<super> B", "int Parse"}),
    ("(await Get().ConfigureAwait(false)).Go();", {"Get", "Get () ConfigureAwait", "Get () Go"}),
    ("q = from d in doors select d.Key();", {"doors [] Key"}),
    ("new Shop.Box<int>(); Lid? l = new(); till = new(); return new();", {"Shop Box", "Lid", "Till", "Cart"}),
    ("f = () => { return new(); }; Put(new());", {"Put"}),
])
def test_calls_carry_what_is_known_of_their_receiver(body, expected):
    assert calls(in_method(body)) == expected


def test_arguments_tell_overloads_apart():
    (call,) = in_method('Put(0xF, 2UL, 1m, $"{n}", null, x => x, new int[2, 3], typeof(T), size: 1);').calls
    written = ":int :ulong :decimal :string :null :lambda :int[,] :Type ?"
    assert [step for (step,) in call.arguments] == written.split()


def test_setters_and_constructor_initialisers():
    facts = read("A.cs", """
        class A : Base {
            A() : this(1) {}
            A(int n) : base(n) {}
            Door Front { set => value.Shut(); }
        }
    """)
    assert calls(facts) == {"A", "Base", ":Door Shut"}


def test_unclosed_brackets_cost_no_member():
    facts = read("A.cs", """
        class A
        {
            void Before()
            {
                Total("}"
            void After()
            {
    """)
    assert kinds(facts) == ["class A", "method A.Before", "method A.After"]
    assert facts.error_line is not None


def test_a_very_long_sum():
    assert len(in_method("Put(" + " +\n".join(["One()"] * 5000) + ");").calls) == 5001
