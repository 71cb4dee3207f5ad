import pytest

from facts import calls, imports, item, kinds, read, visibilities


def in_method(body):
    return read("a.php", f"<?php namespace Shop; class A {{ function run(?Door $door) {{\n{body}\n}} }}")


def test_definitions_keep_their_signature_doc_and_lines():
    facts = read("a.php", r"""
        <?php
        namespace Shop\Till;
        /** A basket. */
        #[Entity]
        abstract class Cart extends \Base implements Priced {
            use Logs;
            public const LIMIT = 3;
            protected static ?int $count = 0;
            function __construct(private readonly Db $db, $name) {}
            private static function total(
                float $tax = 0.2, // a fraction
            ): Money {}
        }
    """)
    assert kinds(facts) == [
        "class Cart",
        "const Cart.LIMIT",
        "field Cart.count",
        "constructor Cart.__construct",
        "field Cart.db",
        "method Cart.total",
    ]
    assert " ".join(visibilities(facts).values()) == "public public protected public private private"
    cart, total = item(facts, "Cart"), item(facts, "Cart.total")
    assert (cart.first_line, cart.line, cart.last_line, cart.namespace) == (4, 5, 13, "Shop.Till")
    assert (cart.bases, cart.doc) == (("\\Base", "Priced", "Logs"), "A basket.")
    assert total.signature == "private static function total(float $tax = 0.2): Money"
    assert (total.type, total.traits) == ("Money", ("static",))
    assert item(facts, "Cart.count").signature == "protected static ?int $count = 0"
    assert item(facts, "Cart.db").type == "Db"


def test_other_kinds_among_html():
    facts = read("a.php", r"""
        <h1>It's <?= title() ?></h1>
        <?php
        enum Suit: string { case Hearts = 'h'; }
        interface Sized { function size(); }
        trait Logs {}
        function setup() {
            define('App\DEBUG', true);
            function helper() {}
            return new class extends Base { function go() {} };
        }
    """)
    assert kinds(facts) == [
        "enum Suit",
        "variant Suit.Hearts",
        "interface Sized",
        "method Sized.size",
        "trait Logs",
        "function setup",
        "const DEBUG",
        "function helper",
        "class setup.new Base",
        "method setup.new Base.go",
    ]
    assert (item(facts, "DEBUG").namespace, item(facts, "helper").visibility) == ("App", "public")
    assert calls(facts) == {"title", "define"}


def test_imports():
    facts = read("a.php", r"""
        <?php
        use Shop\{Cart, Till\Drawer as Box};
        use function Shop\total;
        use \Exception;
        require_once __DIR__ . '/setup.php';
        include("page.php");
        require "$name.php";
    """)
    assert imports(facts) == [
        ("Shop", "Cart", "Cart"),
        ("Shop.Till", "Drawer", "Box"),
        ("Shop", "total", "total"),
        ("", "Exception", "Exception"),
        ("./setup.php", "", ""),
        ("page.php", "", ""),
    ]


def test_untyped_members_take_a_value_from_docblocks_or_from_the_code():
    facts = read("a.php", """
        <?php
        class A {
            /** @var Line[] */
            private array $lines;
            private $db = null, $any;
            /** @param Map<int, Db> $db Where. */
            function __construct($db) { $this->db = $db; $this->any = new X; $this->any = new Y; }
            /** @return $this */
            function fluent() {}
            function make() { $f = function () { return 1; }; return new Cart; }
            function unsure() { if ($a) { return new X; } return new Y; }
        }
    """)
    assert {each.name: each.value for each in facts.items if each.value} == {
        "lines": (":Line[]",),
        "db": (":Map<int, Db>",),
        "fluent": ("<self>",),
        "make": (":Cart",),
    }


@pytest.mark.parametrize(("body", "expected"), [
    ("$r = $this->db?->open(); $r[0]->close();", {"<self> db open", "<self> db open () [] close"}),
    ("self::a(); static::$db->b(); parent::c(); new static;", {"<self> a", "<self> db b", "<super> c", "A"}),
    (r"\A\B::c(); A\f(); new \A\B; namespace\g();", {"\\ A B c", "A f", "\\ A B", "\\ Shop g"}),
    ("$f(); $door->$name(); $door->{NAME}(); $other->go();", {"<local> f", "? go"}),
    ("foreach ($this->all as $k => &$d) { $d->a(); $k->b(); }", {"<self> all [] a", "? b"}),
    ("if (isset($x)) { $this($x); }", {"<self> __invoke"}),
    ("[$door, $b] = $pair; $door->a();", {"? a"}),
    ("try {} catch (Jam $e) { $e->a(); }", {":Jam a"}),
    ("function () { $door->a(); }; function () use ($door) { $door->b(); };", {"? a", ":?Door b"}),
    ("fn (Lid $l) => $door->a($l->b());", {":?Door a", ":Lid b"}),
    ("if ($x) { $door = new Lid; $door->a(); } $door->b();", {"Lid", ":Lid a", "? b"}),
    ("if (!$door) { $door = new Door; } $door->a();", {"Door", ":?Door a"}),
    ("if ($x && $door instanceof Gate) { $door->a(); } $door->b();", {":Gate a", ":?Door b"}),
    ("/** @var Lid $l */\n$l = get(); $l->a();", {"get", ":Lid a"}),
])
def test_calls_carry_what_is_known_of_their_receiver(body, expected):
    assert calls(in_method(body)) == expected


def test_a_function_does_not_see_the_variables_of_its_file():
    facts = read("a.php", "<?php $db = connect(); function run() { $db->query(); } $db->close();")
    assert calls(facts) == {"connect", "? query", "connect () close"}


def test_unclosed_brackets_cost_no_member():
    facts = read("a.php", """
        <?php
        class A {
            function before() {
                total([1, 2
            }
            function after() {
    """)
    assert kinds(facts) == ["class A", "method A.before", "method A.after"]
    assert facts.error_line is not None


def test_a_very_long_sum():
    assert len(in_method("$x = " + " +\n".join(["one()"] * 5000) + ";").calls) == 5000
