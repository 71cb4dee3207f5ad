from facts import calls, imports, item, kinds, read, visibilities


def test_types_keep_their_members_derives_and_docs():
    facts = read("a.rs", """
        /// A basket.
        #[derive(Debug, serde::Serialize)]
        #[cfg_attr(test, derive(Clone))]
        pub struct Cart<T: Priced> where T: Send {
            pub goods: Vec<T>, // so far
        }
        struct Id(pub u32, String);
        enum Pay {
            /// Coins.
            Cash,
            Card(Id),
            Later {
                days: u8,
            },
        }
    """)
    assert kinds(facts) == [
        "struct Cart",
        "field Cart.goods",
        "struct Id",
        "field Id.0",
        "field Id.1",
        "enum Pay",
        "variant Pay.Cash",
        "variant Pay.Card",
        "field Pay.Card.0",
        "variant Pay.Later",
        "field Pay.Later.days",
    ]
    cart, goods = item(facts, "Cart"), item(facts, "Cart.goods")
    assert (cart.first_line, cart.line, cart.last_line, cart.doc) == (2, 4, 6, "A basket.")
    assert (cart.signature, cart.generics) == ("pub struct Cart<T: Priced> where T: Send", "<T: Priced>")
    assert cart.bases == ("Debug", "serde::Serialize", "Clone")
    assert (goods.type, goods.doc) == ("Vec<T>", "so far")
    assert item(facts, "Id").signature == "struct Id(pub u32, String)"
    variants = [each.signature for each in facts.items if each.kind == "variant"]
    assert variants == ["Cash", "Card(Id)", "Later { days: u8 }"]


def test_traits_and_impls():
    facts = read("a.rs", """
        trait Priced: Clone + ?Sized + 'static {
            type Unit: Copy;
            const FREE: u8;
            fn price(&self) -> Money;
        }
        impl<'a, T> Priced for &'a mut shop::Cart<T> {
            type Unit = u8;
            async fn open() {}
            fn close(self: Box<Self>) {}
        }
        impl !Send for Till {}
    """)
    assert [(each.kind, each.qualified, each.traits) for each in facts.items] == [
        ("trait", "Priced", ()),
        ("type", "Priced.Unit", ("abstract",)),
        ("const", "Priced.FREE", ("abstract",)),
        ("method", "Priced.price", ("abstract",)),
        ("impl", "Cart", ()),
        ("type", "Cart.Unit", ()),
        ("method", "Cart.open", ("async", "static")),
        ("method", "Cart.close", ()),
        ("impl", "Till", ()),
    ]
    assert (item(facts, "Cart").type, item(facts, "Cart").bases) == ("&'a mut shop::Cart<T>", ("Priced",))
    assert (item(facts, "Priced").bases, item(facts, "Till").bases) == (("Clone",), ())


def test_visibility():
    facts = read("a.rs", """
        pub(crate) struct A(pub u8, u8);
        impl B { pub(super) fn near() {} fn own() { fn inner() {} } }
        impl Drop for C { fn drop(&mut self) {} }
        #[macro_export]
        macro_rules! shared { () => {} }
    """)
    assert visibilities(facts) == {
        "A": "internal",
        "A.0": "public",
        "A.1": "private",
        "B": "public",
        "B.near": "internal",
        "B.own": "private",
        "B.own.inner": "local",
        "C": "public",
        "C.drop": "public",
        "shared": "public",
    }


def test_modules_values_and_extern_blocks():
    facts = read("a.rs", """
        mod disk;
        pub mod net {
            pub const PORT: u16 = 80;
            static mut HITS: u32 = 0;
            extern "C" { fn poll(fd: i32) -> i32; }
        }
    """)
    assert [(each.kind, each.namespace, each.signature, each.traits) for each in facts.items] == [
        ("namespace", "", "mod disk", ("declaration",)),
        ("namespace", "", "pub mod net", ()),
        ("const", "net", "pub const PORT: u16 = 80", ()),
        ("variable", "net", "static mut HITS: u32 = 0", ()),
        ("function", "net", "fn poll(fd: i32) -> i32", ("declaration",)),
    ]


def test_use_trees_are_flattened():
    facts = read("a.rs", """
        use crate::a::{self, B, c::{D as E, *}, Write as _};
        pub use super::*;
        use log;
        extern crate alloc as heap;
    """)
    assert imports(facts) == [
        ("crate", "a", "a"),
        ("crate::a", "B", "B"),
        ("crate::a::c", "D", "E"),
        ("crate::a::c", "", "*"),
        ("crate::a", "Write", ""),
        ("super", "", "*"),
        ("log", "", "log"),
        ("alloc", "", "heap"),
    ]
    assert [each.module for each in facts.imports if each.exported] == ["super"]


def test_calls_carry_what_is_known_of_their_receiver():
    facts = read("a.rs", """
        impl A {
            async fn run(&self, steps: &[Step], done: impl Fn(), io: u8) {
                let rows = &self.db.open().await?;
                rows[0].close();
                for step in steps { step.go(); }
                done();
                Self::reset();
                self::helper();
                io::Pipe::<u8>::new();
                Till { sum: 0 }.ring();
                steps.map(|io| io.mystery());
            }
        }
    """)
    assert calls(facts) == {
        "<self> db open",
        "<self> db open () unwrap () [] close",
        ":&[Step] [] go",
        "<local> done",
        "<self> reset",
        "self helper",
        "io Pipe new",
        "Till",
        ":Till ring",
        ":&[Step] map",
        "? mystery",
    }


def test_patterns_bind_the_part_that_they_match_for_as_long_as_they_hold():
    facts = read("a.rs", """
        fn run(x: Outer, pair: (A, B)) {
            if let Some(x) = x { x.inner() } else { x.outer() }
            let (_, second) = pair;
            second.two();
            let (.., last) = pair;
            last.end();
            let file = match x {
                Err(error) => return error.report(),
                Pay::Card(id) | Pay::Gift(id) => panic!(),
                Pay::Later { days, .. } if days.few() => panic!(),
                Ok(file) => file,
            };
            file.read();
        }
    """)
    assert calls(facts) - {"panic"} == {
        ":Outer unwrap () inner",
        ":Outer outer",
        ":(A, B) 1 two",
        "? end",
        ":Outer unwrap_err () report",
        "Pay Later days few",
        ":Outer unwrap () read",
    }


def test_calls_in_the_arguments_of_macros():
    facts = read("a.rs", """
        fn run(cart: Cart) {
            assert_eq!(
                cart.total(),
                vec![Money::new(1); 2],
            );
            info!(who = %self.owner.name(), rest = ?cart.size());
            quote! { fn generated() { never() } }
        }
        macro_rules! pay { ($x:expr) => { fn made() { $crate::till::ring($x.sum()) } } }
    """)
    assert kinds(facts) == ["function run", "macro pay"]
    assert [(call.line, *call.receiver, call.name) for call in facts.calls] == [
        (2, "assert_eq"),
        (3, ":Cart", "total"),
        (4, "vec"),
        (4, "Money", "new"),
        (6, "info"),
        (6, "<self>", "owner", "name"),
        (6, "?", "size"),
        (7, "quote"),
        (9, "crate", "till", "ring"),
        (9, "?", "sum"),
    ]


def test_items_inside_macros():
    facts = read("a.rs", """
        lazy_static! {
            /// Compiled once.
            pub static ref WORD: Regex = Regex::new("w");
        }
        cfg_if! {
            if #[cfg(unix)] {
                fn native() {}
            } else {
                use fallback::native;
            }
        }
        impl Till { cfg_net! { fn send(&self) {} } }
        thread_local!(static DEPTH: u8 = 0);
    """)
    assert [(each.line, each.kind, each.qualified) for each in facts.items] == [
        (3, "variable", "WORD"),
        (7, "function", "native"),
        (12, "impl", "Till"),
        (12, "method", "Till.send"),
        (13, "variable", "DEPTH"),
    ]
    assert item(facts, "WORD").doc == "Compiled once."
    assert [(each.line, each.module) for each in facts.imports] == [(9, "fallback")]


def test_broken_source_still_yields_what_surrounds_it():
    facts = read("a.rs", """
        fn before() {}
        impl Cart {
            fn editing(&self) {
                if total(1, [ {
            }
            fn after(&self) {}
        }
        struct Last;
    """)
    assert {"function before", "method Cart.after", "struct Last"} <= set(kinds(facts))
    assert facts.error_line is not None
