import pytest

from cortex_suite.languages.facts import Unreadable
from facts import calls, imports, item, kinds, read, visibilities


def exports(facts):
    return [(each.module, each.name, each.alias) for each in facts.imports if each.exported]


def test_functions_in_every_spelling():
    facts = read("a.jsx", """
        /**
         * Adds up.
         * @param {Cart} cart
         * @returns {?Money}
         */

        export async function total(
          cart, // the basket
          tax = 0.2,
        ) { function rounded() {} return cart.sum() }
        /** Halves. */
        export const half = (n) => n / 2
        const Row = React.memo(forwardRef(function Row(props) {}), same())
        const first = useMemo(() => 1), make = function* () {}
        let shop = new Shop()
    """)
    assert kinds(facts) == [
        "function total",
        "function total.rounded",
        "function half",
        "function Row",
        "const first",
        "function make",
        "variable shop",
    ]
    total, half = item(facts, "total"), item(facts, "half")
    assert total.signature == "export async function total(cart, tax = 0.2)"
    assert (total.doc.splitlines()[0], total.type, total.traits) == ("Adds up.", "Money", ("async",))
    assert (half.signature, half.doc) == ("export const half = (n) =>", "Halves.")
    assert (item(facts, "shop").signature, item(facts, "shop").value) == ("let shop = new Shop()", (":Shop",))
    assert calls(facts) == {":Cart sum", "React memo", "forwardRef", "same", "useMemo", "Shop"}


def test_a_file_header_documents_nothing():
    assert item(read("a.js", "/** @license MIT */\n\nfunction f() {}"), "f").doc == ""


def test_classes_list_each_field_once():
    facts = read("a.js", """
        export const Shop = class extends Base {
          /** @param {Database} db */
          constructor(db) {
            super()
            this.db = db
            this.cache = null
            this.#till = 1
            this.warm = this.warm.bind(this)
          }
          #till
          static open = () => new Shop()
          get size() {}
          warm() { later(() => { this.cache = new Cache() }) }
        }
    """)
    assert kinds(facts) == [
        "class Shop",
        "constructor Shop.constructor",
        "field Shop.db",
        "field Shop.cache",
        "field Shop.#till",
        "method Shop.open",
        "property Shop.size",
        "method Shop.warm",
    ]
    assert (item(facts, "Shop").bases, item(facts, "Shop.db").type) == (("Base",), "Database")
    assert item(facts, "Shop.cache").value == (":Cache",)
    assert (item(facts, "Shop.open").traits, item(facts, "Shop.open").value) == (("static",), (":Shop",))
    assert "<super> constructor" in calls(facts)


def test_prototypes_make_a_class():
    facts = read("a.js", """
        function View(name) { this.name = name; this.lookup() }
        View.prototype.lookup = View.prototype.find = function () { Base.prototype.lookup.call(this) }
        View.create = function () {}
        util.inherits(View, Base)
        function Page() {}
        Page.prototype = Object.create(View.prototype)
    """)
    assert kinds(facts) == [
        "class View",
        "field View.name",
        "method View.lookup",
        "method View.find",
        "method View.create",
        "class Page",
    ]
    assert (item(facts, "View").bases, item(facts, "Page").bases) == (("Base",), ("View",))
    assert item(facts, "View.create").traits == ("static",)
    assert {":View lookup", "Base () lookup call"} <= calls(facts)


def test_objects_own_their_methods_but_not_their_data():
    facts = read("a.js", """
        const api = { port: 80, log, get() { this.log() }, users: { list: () => [] } }
        api.use = function use() { use() }
        register({ ready() { this.go() } })
    """)
    assert kinds(facts) == [
        "const api",
        "field api.log",
        "method api.get",
        "field api.users",
        "method api.users.list",
        "method api.use",
        "method ready",
    ]
    assert (item(facts, "api.log").value, item(facts, "ready").visibility) == (("log",), "local")
    assert calls(facts) == {"api log", "<local> use", "register", "? go"}


def test_callbacks_hold_locals_and_named_definitions():
    facts = read("a.js", """
        describe("shop", () => {
          let shop
          const helper = () => {}
          class Fake {}
          beforeEach(() => { shop = open() })
          it("sells", () => { shop.sell(); helper() })
        })
    """)
    assert visibilities(facts) == {"helper": "local", "Fake": "local"}
    assert {"open () sell", "helper"} <= calls(facts)


def test_visibility_in_a_module_and_in_a_script():
    facts = read("a.js", """
        function kept() {}
        function offered() {}
        export class A { #x; _y() {} }
        export { offered as renamed }
    """)
    assert visibilities(facts) == {
        "kept": "unexported",
        "offered": "public",
        "A": "public",
        "A.#x": "private",
        "A._y": "private",
    }
    assert visibilities(read("a.js", "function shared() {}")) == {"shared": "public"}


def test_imports_and_exports():
    facts = read("a.js", """
        import a, * as ns from "./a"
        import { b as c } from "./b"
        import "./setup"
        export { d as e } from "./d"
        export * from "./f"
        export * as g from "./g"
        export default function main() {}
    """)
    assert imports(facts)[:4] == [
        ("./a", "default", "a"),
        ("./a", "", "ns"),
        ("./b", "b", "c"),
        ("./setup", "", ""),
    ]
    assert exports(facts) == [("./d", "d", "e"), ("./f", "", "*"), ("./g", "", "g"), ("", "main", "default")]
    assert kinds(read("a.js", "export default () => {}")) == ["function default"]


def test_require_and_dynamic_import():
    facts = read("a.js", """
        const fs = require("fs"), { a, b: c } = require("./a"), d = require("./d").e
        require("./setup")
        async function load() {
          const { run } = await import("./run")
          run(require("./f").make())
        }
    """)
    assert imports(facts) == [
        ("fs", "", "fs"),
        ("./a", "a", "a"),
        ("./a", "b", "c"),
        ("./d", "e", "d"),
        ("./setup", "", ""),
        ("./run", "run", "run"),
        ("./f", "", "require(./f)"),
    ]
    assert (kinds(facts), calls(facts)) == (["function load"], {"run", "require(./f) make"})


def test_commonjs_exports():
    facts = read("a.js", """
        function a() {}
        function kept() {}
        module.exports = { b: a, c() {}, d: require("./d"), ...require("./e") }
        exports.f = function () { module.exports.c() }
    """)
    assert visibilities(facts) == {"a": "public", "kept": "unexported", "c": "public", "f": "public"}
    assert exports(facts) == [("", "a", "b"), ("./d", "", "d"), ("./e", "", "*")]
    assert calls(facts) == {"exports c"}
    assert exports(read("a.js", "var app = exports = module.exports = {}")) == [("", "app", "default")]
    assert exports(read("a.js", "exports = module.exports = make")) == [("", "make", "default")]


def test_locals_are_bound_in_their_own_scope():
    facts = read("a.js", """
        function run(done) {
          const early = () => late()
          const late = pick(), { db } = config
          { const db = new Fake(); db.inner(); var hoisted = /x/ }
          db.outer()
          hoisted.test()
          for (const row of db.rows) row.save()
          db.rows.forEach((row) => row.drop())
          let shape = new Circle()
          if (done()) shape = new Square()
          shape.draw()
          try {} catch (config) { config.report() }
          ;/** @type {Till} */ (done).open()
        }
    """)
    assert calls(facts) - {"pick", "Fake", "Circle", "Square", "config db rows forEach"} == {
        "<local> late",
        ":Fake inner",
        "config db outer",
        ":RegExp test",
        "config db rows [] save",
        "config db rows [] drop",
        "<local> done",
        "? draw",
        "? report",
        ":Till open",
    }


def test_a_function_has_a_value_only_if_its_own_returns_agree():
    facts = read("a.js", """
        function one() { each(() => { return 1 }); if (x) return null; return new A() }
        function two() { if (x) return new A(); return new B() }
    """)
    assert (item(facts, "one").value, item(facts, "two").value) == ((":A",), ())


def test_components_and_constructions_are_calls():
    facts = read("a.jsx", "const page = <div><Menu.Item /><Row>{new Date()}</Row></div>")
    assert [(call.form, *call.receiver, call.name) for call in facts.calls] == [
        ("jsx", "Menu", "Item"),
        ("jsx", "Row"),
        ("new", "Date"),
    ]


def test_jsdoc_defines_and_imports_types():
    facts = read("a.js", """
        /** @typedef {import("./cart").Line} Line */
        /** @import Till, { Coin as Money } from "./till" */
        /**
         * How to ship.
         * @typedef {object} Options
         * @property {Line[]=} lines
         */
    """)
    assert imports(facts) == [
        ("./cart", "Line", "Line"),
        ("./till", "default", "Till"),
        ("./till", "Coin", "Money"),
    ]
    assert [(each.qualified, each.line, each.type) for each in facts.items] == [
        ("Options", 5, ""),
        ("Options.lines", 6, "Line[]"),
    ]


def test_flow_annotations_are_no_error():
    facts = read("a.js", "function size(text: string): number {}")
    assert (facts.language, facts.error_line, item(facts, "size").type) == ("javascript", None, "number")


@pytest.mark.parametrize("ending", ["    if (total(1, [\n  }\n  b() {}\n}", "  }\n  b() {\n    go()"])
def test_broken_source_still_yields_what_surrounds_it(ending):
    facts = read("a.js", "class A {\n  a() {\n" + ending)
    assert kinds(facts) == ["class A", "method A.a", "method A.b"]
    assert facts.error_line is not None


def test_long_expressions_are_read_and_deep_nesting_is_refused():
    assert len(read("a.js", "const sum = " + " +\n".join(["f()"] * 5000)).calls) == 5000
    with pytest.raises(Unreadable):
        read("a.js", "const a = " + "{ b:\n" * 2000 + "() => 1" + "}\n" * 2000)


def test_a_named_function_in_an_anonymous_object_keeps_its_name():
    facts = read("a.js", "define(app, { get: function getRouter() {}, set: function () {} })")
    assert [each.name for each in facts.items] == ["getRouter", "set"]
