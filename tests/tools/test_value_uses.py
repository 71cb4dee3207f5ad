"""An item that is named and never called is left behind like any other."""

import pytest

# The first `Gone`, `gone` or `GONE` is the definition. Each line that ends in `!` uses it; no other does.
CASES = {
    "python handler": """
        === views.py
        def gone(request): ...
        === other.py
        def gone(): ...
        === urls.py
        import other, views
        urls = [("/", views.gone)]!
        more = [other.gone, "views.gone"]  # views.gone
        def local(views, gone):
            return views.gone, gone, dict(gone=1)
    """,
    "python constant": """
        === conf.py
        GONE = 3
        def twice(): return 2 * GONE!
        === a.py
        import conf
        print(f"{conf.GONE}")!
    """,
    "python type": """
        === shapes.py
        class Gone: ...
        === a.py
        import shapes
        def area(shape: shapes.Gone): ...!
    """,
    "python method": """
        === a.py
        class Door:
            def gone(self): ...
            def wire(self, bell): bell.on(self.gone)!
        class Wall:
            def gone(self): ...
            def wire(self, bell): bell.on(self.gone)
    """,
    "typescript callback": """
        === a.ts
        export function gone() {}
        === b.ts
        import * as a from "./a"
        addEventListener("click", a.gone)!
        const keys = { gone: 1 }
    """,
    "typescript field": """
        === a.ts
        export interface Door { gone: number }
        === b.ts
        import { Door } from "./a"
        export function f(door: Door) { return door.gone }!
    """,
    "javascript callback": """
        === a.js
        exports.gone = function () {}
        === b.js
        const a = require("./a")
        setTimeout(a.gone)!
    """,
    "go handler": """
        === api/keys.go
        package api
        func Gone() {}
        === api/own.go
        package api
        var all = []func(){Gone}!
        type T struct { Gone int }
        var t = T{Gone: 1}
        === main.go
        package main
        import "shop/api"
        func main() { run(api.Gone) }!
        === go.mod
        module shop
    """,
    "go type with namesakes": """
        === a.go
        package a
        type gone struct{}
        === b.go
        package a
        func f() { var one *gone }!
        func g() { var gone *db.Task; run(gone) }
        func h() { var body struct { gone, more int } }
    """,
    "c type with a namesake": """
        === a.h
        struct gone { int size; };
        === b.c
        void f(void) { struct gone *one; }!
        void g(void) { int gone; }
    """,
    "go variable": """
        === a.go
        package a
        var gone = 1
        === b.go
        package a
        func f() { run(gone) }!
        func g() { gone, err := open(); run(gone, err) }
        func h() { for _, gone := range all { run(gone) } }
    """,
    "csharp field": """
        === A.cs
        class A {
            int gone;
            int F() { return gone; }!
            void G() { foreach (var gone in all) Run(gone); }
            void H() { Run(from gone in all select gone); }
        }
    """,
    "go method": """
        === a.go
        package a
        func (h *H) Gone() {}
        === b.go
        package a
        type H struct{}
        func f(h *H) { run(h.Gone) }!
    """,
    "go type": """
        === a.go
        package a
        type Gone struct{}
        === b.go
        package a
        func f(all []Gone) {}!
        type T struct {
            Gone int
        }
        func g() T { return T{Gone: 1} }
    """,
    "rust handler": """
        === src/views.rs
        pub fn gone() {}
        #[cfg(test)]
        mod tests { fn t() {} }
        === src/main.rs
        mod views;
        fn main() { get(views::gone); }!
        fn other() { let gone = 1; get(gone); }
    """,
    "rust variant": """
        === src/lib.rs
        pub enum State { Gone, Here }
        fn f(s: State) -> u8 { match s { State::Gone => 1, _ => 2 } }!
    """,
    "java constant": """
        === p/Conf.java
        package p;
        public class Conf { public static final int GONE = 1; }
        === p/A.java
        package p;
        class A { int f() { return Conf.GONE; } }!
        class B { int f() { int GONE = 2; return GONE; } }
    """,
    "java type": """
        === p/Kinds.java
        package p;
        class Gone {}
        === p/A.java
        package p;
        class A { java.util.List<Gone> all; }!
        === q/B.java
        package q;
        class B { Gone other; }
    """,
    "csharp handler": """
        === Views.cs
        namespace Shop { public class Views { public static void Gone() {} } }
        === A.cs
        namespace Shop { class A { void F() { Run(Views.Gone); } } }!
    """,
    "csharp type": """
        === Kinds.cs
        namespace Shop;
        public class Gone {}
        === A.cs
        namespace Shop;
        class A { Gone one; }!
    """,
    "c callback": """
        === a.h
        static void gone(int signal) {}
        === b.c
        #include "a.h"
        void f(void) { signal(2, gone); }!
        void g(int gone) { signal(2, gone); }
    """,
    "c++ constant": """
        === a.hpp
        namespace conf { constexpr int GONE = 1; }
        === b.cpp
        #include "a.hpp"
        int f() { return conf::GONE; }!
    """,
    "ruby constant": """
        === conf.rb
        module Conf
          GONE = 1
        end
        === a.rb
        puts Conf::GONE!
    """,
    "php constant": """
        === Conf.php
        <?php namespace App; class Conf { const GONE = 1; }
        === a.php
        <?php namespace App; function f() { return Conf::GONE; }!
    """,
    "php type": """
        === Kinds.php
        <?php namespace App; class Gone {}
        === a.php
        <?php namespace App; function f(Gone $one) {}!
    """,
}


def _renamed(text, count=-1):
    old, new = next(
        pair for pair in (("GONE", "HERE"), ("Gone", "Anew"), ("gone", "anew")) if pair[0] in text
    )
    return text.replace(old, new, count)


def _marked(case):
    for block in case.split("=== ")[1:]:
        path, *lines = block.splitlines()
        yield from ((path, number) for number, line in enumerate(lines, 1) if line.endswith("!"))


def _broken(project, **arguments):
    changes = project.data("get_delta", **arguments)["changes"]
    uses = (use for change in changes if change["breaking"] for use in change["left_behind"])
    return sorted({(use["file"], use["line"]) for use in uses if not use["possible"]})


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_rename_leaves_value_uses_behind_until_they_are_mended(project, case):
    text = case.replace("!\n", "\n")
    project.write(text).commit()
    project.names()
    project.write(_renamed(text, 1))
    assert _broken(project) == _broken(project, since="HEAD") == sorted(_marked(case))
    assert project.data("simulate_change")["risk"] == "high"

    mended = [_renamed(line[:-1]) if line.endswith("!") else line for line in _renamed(case, 1).split("\n")]
    project.write("\n".join(mended))
    assert _broken(project, since="HEAD") == []


@pytest.mark.parametrize(
    "name",
    ["python type", "go handler", "go method", "go type", "java type", "csharp type", "php type"],
)
def test_a_deleted_file_leaves_value_uses_behind(project, name):
    case = CASES[name]
    project.write(case.replace("!\n", "\n")).commit()
    (project.root / case.split()[1]).unlink()
    assert _broken(project, since="HEAD") == sorted(_marked(case))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def gone(): ...", "from library import gone"),
        ("def gone(): ...", "gone = make()"),
        ("def gone(): ...", "def __getattr__(name): ..."),
        ("class TimeoutError: ...", ""),
        ("    size = 1", "    pass"),
        ("    width = 1", "    pass"),
        ("    depth = 1", "    pass"),
    ],
)
def test_a_name_that_may_still_lead_somewhere_is_no_break(project, before, after):
    project.write("""
        === a.py
        import library
        def gone(): ...
        class TimeoutError: ...
        class Box:
            size = 1
            width = 1
            def area(self): return self.size * self.width
        class Crate(Box):
            width = 2
        class Bin(library.Base):
            depth = 1
            def deep(self): return self.depth
        faults = [TimeoutError]
        === b.py
        import a
        jobs = [a.gone]
        def fill(box: a.Box): box.size = 2
    """).commit()
    project.put("a.py", project.read("a.py").replace(before, after))
    assert _broken(project, since="HEAD") == []


def test_files_that_were_not_read_are_counted(project, monkeypatch):
    monkeypatch.setattr("cortex_suite.code.graph.dangling.MAX_PARSES", 0)
    project.write(CASES["go type"].replace("!\n", "\n")).commit()
    project.put("a.go", "package a")
    assert "1 file with its name searched for calls and imports only" in project.ask(
        "get_delta", since="HEAD"
    )
