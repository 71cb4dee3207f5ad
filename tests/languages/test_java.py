import pytest

from facts import calls, imports, item, kinds, read, visibilities


def in_method(body):
    return read("A.java", f"class A {{ void run() {{\n{body}\n}} }}")


def test_definitions_keep_their_signature_doc_and_lines():
    facts = read("Cart.java", """
        package shop.till;
        /** A basket of {@link Line}s. */
        @Entity
        public abstract class Cart<T> extends Base<T> implements Priced, java.io.Serializable {
            public static final int LIMIT = 3;
            private int sizes[], count = 0; // so far
            protected Cart() {}
            /** With tax. */
            // Slow.
            static <R> List<R> total(
                final double tax, // a fraction
                String... codes
            ) throws IOException {}
        }
    """)
    assert kinds(facts) == [
        "class Cart",
        "const Cart.LIMIT",
        "field Cart.sizes",
        "field Cart.count",
        "constructor Cart.Cart",
        "method Cart.total",
    ]
    cart, total = item(facts, "Cart"), item(facts, "Cart.total")
    assert (cart.first_line, cart.line, cart.last_line, cart.namespace) == (3, 4, 14, "shop.till")
    assert (cart.bases, cart.generics) == (("Base<T>", "Priced", "java.io.Serializable"), "<T>")
    assert cart.doc == "A basket of `Line`s."
    assert total.signature == "static <R> List<R> total(final double tax, String... codes) throws IOException"
    assert (total.type, total.parameters) == ("List<R>", ("double", "String..."))
    assert (total.traits, total.doc) == (("static",), "With tax.")
    assert item(facts, "Cart.sizes").type == "int[]"
    assert item(facts, "Cart.count").signature == "private int count = 0"


def test_long_annotations_lose_their_arguments():
    facts = read("A.java", f'class A {{ @Test @Cases("{"x" * 200}") public void run() {{}} }}')
    assert item(facts, "A.run").signature == "@Test @Cases(…) public void run()"


def test_visibility_without_a_modifier_depends_on_the_holder():
    facts = read("A.java", """
        interface A { int MAX = 1; void run(); private void help() {} }
        enum B { ONE; B() {} void run() { class Local {} } }
    """)
    assert visibilities(facts) == {
        "A": "internal",
        "A.MAX": "public",
        "A.run": "public",
        "A.help": "private",
        "B": "internal",
        "B.ONE": "public",
        "B.B": "private",
        "B.run": "internal",
        "B.run.Local": "local",
    }


def test_records_have_one_canonical_constructor():
    facts = read("A.java", """
        record Point(int x, int y) {}
        record Name(String text) { Name { text.trim(); } }
    """)
    assert kinds(facts) == [
        "class Point",
        "property Point.x",
        "property Point.y",
        "constructor Point.Point",
        "class Name",
        "property Name.text",
        "constructor Name.Name",
    ]
    assert item(facts, "Name.Name").parameters == ("String",)
    assert calls(facts) == {":String trim"}


def test_methods_of_constant_bodies_and_anonymous_classes_have_a_home():
    facts = read("A.java", """
        enum Op {
            ADD("+") { int apply() {} };
            void later(Clock clock) {
                new util.Task<Op>() { Timer clock; void go() { clock.stop(); } };
            }
        }
        @interface Slow { int seconds() default 1; }
    """)
    assert kinds(facts) == [
        "enum Op",
        "variant Op.ADD",
        "method Op.ADD.apply",
        "method Op.later",
        "class Op.later.new Task",
        "field Op.later.new Task.clock",
        "method Op.later.new Task.go",
        "interface Slow",
        "method Slow.seconds",
    ]
    assert item(facts, "Op.later.new Task").bases == ("util.Task<Op>",)
    assert calls(facts) == {"Op", "util Task", "clock stop"}


def test_imports():
    facts = read("A.java", "import a.b.Cart; import a.c.*; import static a.M.max; import static a.M.*;")
    assert imports(facts) == [
        ("a.b", "Cart", "Cart"),
        ("a.c", "", "*"),
        ("a.M", "max", "max"),
        ("a.M", "", "*"),
    ]


@pytest.mark.parametrize(("body", "expected"), [
    ("var rows = this.db.open(); rows[0].close();", {"<self> db open", "<self> db open () [] close"}),
    ("{ Door d; } d.shut();", {"d shut"}),
    ("for (var d : doors) d.shut(); d.open();", {"doors [] shut", "d open"}),
    ("try (Door d = e) { d.shut(); } finally { d.open(); }", {":Door shut", "d open"}),
    ("try {} catch (Jam e) { e.a(); } catch (X | Y e) { e.b(); }", {":Jam a", "? b"}),
    ("if (o instanceof Door d && d.ok()) {}", {":Door ok"}),
    ("switch (o) { case Door d -> d.a(); case Box(Lid d) -> d.b(); }", {":Door a", ":Lid b"}),
    ("f = d -> d.a(); f = (Door d) -> d.b();", {"? a", ":Door b"}),
    ("f = Door::shut; f = Lid::new; f = int[]::new;", {"Door shut", "Lid"}),
    ("((Door) o).a(); super.b(); A.this.c(); Sized.super.d();", {":Door a", "<super> b", ":A c", ":Sized d"}),
    ("(x ? a : b).f(); (x ? null : b).g();", {"? f", "b g"}),
])
def test_calls_carry_what_is_known_of_their_receiver(body, expected):
    assert calls(in_method(body)) == expected


def test_arguments_tell_overloads_apart():
    (call,) = in_method("""put(1, 2L, 1f, 'c', "n" + n, null, () -> 1, new int[2], a < b, n);""").calls
    written = ":int :long :float :char :String :null :lambda :int[] :boolean n"
    assert [step for (step,) in call.arguments] == written.split()


def test_this_and_super_call_constructors():
    facts = read("A.java", "class A extends b.Base<T> { A() { this(1); } A(int n) { super(n); } }")
    assert [(call.form, call.receiver, call.name, call.arguments) for call in facts.calls] == [
        ("new", (), "A", ((":int",),)),
        ("new", ("b",), "Base", ((":int",),)),
    ]


def test_unclosed_brackets_cost_no_member():
    facts = read("A.java", """
        class A {
            void before() {
                if (ready) {
                    total(1,
                       2
            }
            void after() {
    """)
    assert kinds(facts) == ["class A", "method A.before", "method A.after"]
    assert facts.error_line is not None


def test_a_very_long_sum():
    assert len(in_method("put(" + " +\n".join(["one()"] * 5000) + ");").calls) == 5001
