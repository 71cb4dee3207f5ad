from facts import calls, imports, item, kinds, read, visibilities


def test_classes_with_decorators_and_parameter_properties():
    facts = read(
        "a.ts",
        """
        /** Sells. */
        @Injectable()
        export abstract class Shop<
          T extends Item,
        > extends Base<T> implements Open, Priced<T> {
          protected static readonly limit: number = 3 // per day
          constructor(@Inject(DB) private readonly db: Database, name: string) { this.inherited = 1 }
          /** Finds one. */
          @Get(":id")
          async find(id: string): Promise<T> {}
          abstract close(): void
        }
    """,
    )
    assert visibilities(facts) == {
        "Shop": "public",
        "Shop.limit": "protected",
        "Shop.constructor": "public",
        "Shop.db": "private",
        "Shop.find": "public",
        "Shop.close": "public",
    }
    shop, limit, find = item(facts, "Shop"), item(facts, "Shop.limit"), item(facts, "Shop.find")
    assert shop.signature == (
        "@Injectable() export abstract class Shop<T extends Item> extends Base<T> implements Open, Priced<T>"
    )
    assert (shop.doc, shop.generics, shop.traits) == ("Sells.", "<T extends Item>", ("abstract",))
    assert shop.bases == ("Base<T>", "Open", "Priced<T>")
    assert (limit.type, limit.traits, limit.doc) == ("number", ("static",), "per day")
    assert find.signature == '@Get(":id") async find(id: string): Promise<T>'
    assert (find.doc, find.first_line, find.line, find.type) == ("Finds one.", 9, 10, "Promise<T>")
    assert (item(facts, "Shop.db").type, item(facts, "Shop.close").traits) == ("Database", ("abstract",))
    assert [(call.form, call.name, facts.items[call.caller].name) for call in facts.calls] == [
        ("decorator", "Injectable", "Shop"),
        ("decorator", "Inject", "constructor"),
        ("decorator", "Get", "find"),
    ]


def test_interfaces_aliases_and_enums():
    facts = read(
        "a.ts",
        """
        export interface Store<T> extends Reader<T> {
          size?: number
          get(key: { id(): string }): T
        }
        type Props = Base & { title: string; close(): void }
        type Id = string | number
        const enum Colour { Red = "r", Green }
    """,
    )
    assert kinds(facts) == [
        "interface Store",
        "field Store.size",
        "method Store.get",
        "type Props",
        "field Props.title",
        "method Props.close",
        "type Id",
        "enum Colour",
        "variant Colour.Red",
        "variant Colour.Green",
    ]
    assert (item(facts, "Store").bases, item(facts, "Props").bases) == (("Reader<T>",), ("Base",))
    assert (item(facts, "Id").type, item(facts, "Id").visibility) == ("string | number", "unexported")
    assert item(facts, "Props").signature == "type Props = Base & {…}"
    assert item(facts, "Colour.Red").signature == 'Red = "r"'


def test_overload_signatures_are_declarations():
    facts = read(
        "a.ts",
        """
        export function parse(text: string): Doc
        export function parse(text: unknown) {}
        class A { run(): void; run(fast?: boolean) {} }
    """,
    )
    assert [each.traits for each in facts.items] == [("declaration",), (), (), ("declaration",), ()]


def test_namespaces_and_ambient_declarations():
    facts = read(
        "a.d.ts",
        """
        export namespace Shop.Till { export const open = true; const hidden = 1 }
        declare module "plugin" { function use(): void }
        declare global { interface Window {} }
    """,
    )
    assert [(each.namespace, each.qualified, each.visibility) for each in facts.items] == [
        ("", "Shop.Till", "public"),
        ("Shop.Till", "open", "public"),
        ("Shop.Till", "hidden", "unexported"),
        ("", "plugin", "unexported"),
        ("plugin", "use", "public"),
        ("", "Window", "public"),
    ]


def test_imports_of_types_and_of_commonjs_modules():
    facts = read(
        "a.ts",
        """
        import type { A } from "./a"
        import b = require("./b")
        export type * from "./c"
        export = b
    """,
    )
    assert imports(facts) == [("./a", "A", "A"), ("./b", "", "b"), ("./c", "", "*"), ("", "b", "default")]
    assert facts.error_line is None


def test_calls_carry_declared_types():
    facts = read(
        "a.ts",
        """
        class A extends B {
          async run({ db }: Deps, raw: unknown, ...steps: Step[]) {
            super.run()
            const rows = await db.open<Row>()
            rows[0]!.close?.()
            for (const step of steps) step.go()
            ;(raw as Text).trim()
            new Map<string, Row>().clear()
            using lock = this.lock()
            lock.extend()
            on(function (this: Button) { this.press() })
            on(function () { this.lost() })
          }
        }
    """,
    )
    assert calls(facts) - {"Map", "on"} == {
        "<super> run",
        ":Deps db open",
        ":Deps db open () [] close",
        ":Step[] [] go",
        ":Text trim",
        ":Map<string, Row> clear",
        "<self> lock",
        "<self> lock () extend",
        ":Button press",
        "? lost",
    }


def test_valid_source_that_the_grammar_rejects_is_read_as_written():
    facts = read(
        "a.ts",
        """
        interface Get {
          <K>(key: K): Value<K>
          // with a default
          <K>(key: K, fallback: string): string
        }
        declare const box: import("./box").Box<string, {}>
    """,
    )
    assert (kinds(facts), facts.error_line) == (["interface Get", *["method Get.()"] * 2, "const box"], None)
    assert item(facts, "box").type == 'import("./box").Box<string, {}>'


def test_a_bare_ampersand_in_jsx_is_no_error():
    markup = 'const a = <a href="?b=1&c">Q&A {d()} R & D</a>'
    assert [read(path, markup).error_line for path in ("a.tsx", "a.jsx")] == [None, None]
    assert read("a.tsx", "const a = b & & c").error_line == 1
