from links.marks import cases

test_links = cases(
    scopes="""
        === src/lib.rs
        fn shut() {}
        fn nested() {
            fn shut() {}
            shut(); // -> nested.shut
        }
        fn given(shut: fn()) {
            shut(); // -> unknown
        }
    """,
    modules="""
        === src/lib.rs
        mod shop;
        pub use shop::door::shut as close;
        fn top() {}
        === src/shop/mod.rs
        pub mod door;
        mod lid;
        === src/shop/door.rs
        pub fn shut() {}
        === src/shop/lid.rs
        use super::door::{self, *};
        fn lift() {
            crate::close(); // -> shut
            door::shut(); // -> shut
            shut(); // -> shut
            super::super::top(); // -> top
        }
        mod tests {
            use super::*;
            fn run() {
                lift(); // -> lift
            }
        }
    """,
    workspace_crates="""
        === door/Cargo.toml
        [package]
        name = "shop-door"
        === door/src/lib.rs
        pub fn shut() {}
        === app/src/main.rs
        use shop_door::shut;
        fn main() {
            shut(); // -> shut
        }
    """,
    second_impl="""
        === src/lib.rs
        struct Door;
        struct Lid;
        impl Door { fn shut(&self) {} }
        impl Lid { fn shut(&self) {} }
        impl Door { fn lock(&self) {
            self.shut(); // -> Door.shut
        } }
    """,
    traits="""
        === src/lib.rs
        trait Quiet { fn hush(&self) {} }
        struct Door;
        impl Quiet for Door {}
        struct Gate(Door);
        impl std::ops::Deref for Gate { type Target = Door; }
        fn run<T: Quiet>(door: Door, gate: Gate, bound: T, boxed: Box<dyn Quiet>) {
            door.hush(); // -> Quiet.hush
            gate.hush(); // -> Quiet.hush
            bound.hush(); // -> Quiet.hush
            boxed.hush(); // -> Quiet.hush
        }
    """,
    receivers="""
        === src/lib.rs
        struct Door;
        impl Door { fn open() -> Result<Self, ()> { todo!() } fn shut(&self) {} }
        struct House { back: Option<Door>, doors: Vec<Door> }
        fn visit(house: &House) {
            Door::open()?.shut(); // -> Door.shut
            if let Some(door) = &house.back { door.shut() } // -> Door.shut
            for door in house.doors.iter() { door.shut() } // -> Door.shut
        }
    """,
    namesakes="""
        === src/lib.rs
        struct Stack;
        impl Stack { fn pop(&self) {} }
        fn swap() {}
        fn undo(steps: Vec<Stack>) {
            steps.pop(); // -> external
            std::mem::swap(); // -> external
            other::pick().pop(); // -> unknown
        }
    """,
    blanket_impls="""
        === src/lib.rs
        trait Read {}
        trait ReadExt: Read { fn slurp(&self) {} }
        impl<R: Read + ?Sized> ReadExt for R {}
        struct Door;
        impl Read for Door {}
        fn run(door: Door, any: impl Read) {
            door.slurp(); // -> ReadExt.slurp
            any.slurp(); // -> ReadExt.slurp
        }
    """,
    function_named_like_a_module="""
        === src/lib.rs
        mod task { pub fn spawn() {} }
        mod user {
            use crate::task;
            fn task() {
                task::spawn(); // -> spawn
            }
        }
    """,
    wrapper_around_a_container="""
        === src/lib.rs
        struct Door;
        impl Door { fn shut(&self) {} }
        fn visit(shared: Arc<Mutex<Door>>) {
            shared.lock().unwrap().shut(); // -> Door.shut
        }
    """,
)
