import json
import random

import pytest

from cortex_suite.code.graph import shapes


@pytest.fixture
def app(project):
    return project.write("""
        === main.py
        from web import views
        === web/views.py
        from core import orders, stock
        === core/orders.py
        from core.stock import level, reserve
        def place(): ...
        === core/stock.py
        from typing import TYPE_CHECKING
        from core.orders import place
        if TYPE_CHECKING:
            from web import views
        def level():
            import web.views
        def reserve(): ...
        === tools/unused.py
        def nobody(): ...
        === tests/test_all.py
        import main, tools.unused
    """)


def test_hubs_entry_points_orphans_and_the_edge_to_cut(app):
    graph = json.loads(app.run("cortex", "graph", "--analyze", "--json"))
    assert (graph["entry_points"], graph["orphans"]) == (["main.py"], ["tools/unused.py"])
    assert {"file": "core/stock.py", "used_by": 2} in graph["hubs"]
    (cycle,) = graph["cycles"]  # imports for types only, and those inside functions, make none
    assert cycle["files"] == ["core/orders.py", "core/stock.py"]
    assert cycle["cut"] == {"file": "core/stock.py", "line": 2, "imports": "core/orders.py", "files_left": 0}
    assert "cut core/stock.py:2" in app.ask("detect_cycles")


def test_a_type_that_jsdoc_imports_makes_no_cycle(project):
    project.write("""
        === cart.js
        /** @typedef {import("./line").Line} Line */
        /**
         * @import { Tax } from "./tax"
         */
        /** @type {Object} */ const fee = require("./fee")
        === line.js
        require("./cart")
        === tax.js
        require("./cart")
        === fee.js
        require("./cart")
    """)
    assert [cycle["files"] for cycle in project.data("detect_cycles")["cycles"]] == [["cart.js", "fee.js"]]


@pytest.mark.parametrize(
    ("path", "text", "is_a_cycle"),
    [
        ("a.js", 'const one = 1; /** @typedef {import("./b").Shape} Shape */', False),
        ("a.js", '/** One. */ /** @typedef {import("./b").Shape} Shape */', False),
        ("a.js", '/** @typedef {import("./b").Shape} Shape */ run()', False),
        ("a.js", 'button.on("click", () => import("./b"))', False),
        ("a.js", 'const { make } = await import("./b")', True),
        ("a.js", 'const made = require("./b").make()', True),
        ("a.js", 'const load = () => require("./b")', False),
        ("a.js", 'const page = lazy(() => import("./b"))', False),
        ("a.ts", 'import type {\n  Box,\n} from "./b"', False),
        ("a.ts", 'import { type Box, type make } from "./b"', False),
        ("a.ts", 'import { type Box, make } from "./b"', True),
        ("a.ts", 'import { Shape, Box } from "./b"\nlet shape: Shape, boxes: Box[] // new Box()', False),
        ("a.ts", 'import * as b from "./b"\nlet shape: b.Shape', False),
        ("a.ts", 'import { Box } from "./b"\nlet box: Box = provide([Box])', True),
        ("a.ts", 'export type * from "./b"', False),
        ("a.js", '(function () { require("./b") })()', True),
        ("a.js", 'ready(function () { const b = require("./b") })', False),
        ("a.ts", 'import { Box } from "./b"\nclass Crate extends Box {}', True),
        ("a.ts", 'import types from "./b"', True),
        ("a.ts", 'export { type Box } from "./b"', False),
        ("a.ts", 'export * from "./b"', True),
        ("a.vue", '<script lang="ts">\n  import type { Box } from "./b"\n</script>', False),
        ("a.py", "if typing.TYPE_CHECKING:\n    import b", False),
        ("a.py", "if TYPE_CHECKING or DOCS:\n    import b", False),
        ("a.py", "if not TYPE_CHECKING:\n    import b", True),
        ("a.py", "if TYPE_CHECKING:\n    pass\nelse:\n    import b", True),
        ("a.py", "try:\n    if TYPE_CHECKING:\n        import b\nfinally:\n    pass", False),
        ("a.py", "if __name__ == '__main__': import b", False),
        ("a.py", "class Holder:\n    import b", True),
    ],
)
def test_only_an_import_that_runs_at_load_time_makes_a_cycle(project, path, text, is_a_cycle):
    project.put(path, text)
    if path == "a.py":
        project.put("b.py", "import a")
    else:
        exports = "export interface Shape {}\nexport class Box {}\nexport function make() {}"
        project.put("b.ts", f'import "./{path}"\n{exports}')
    assert bool(project.data("detect_cycles")["cycles"]) == is_a_cycle


def test_focus_entry_and_mermaid(app):
    def edges(*flags):
        return {
            (e["from"], e["to"]) for e in json.loads(app.run("cortex", "graph", "--json", *flags))["edges"]
        }

    assert (
        edges("--entry", "main.py", "--depth", 1) == edges("--focus", "main") == {("main.py", "web/views.py")}
    )
    assert app.run("cortex", "graph", "--mermaid", "--focus", "main") == (
        'graph LR\n  n0["main.py"]\n  n1["web/views.py"]\n  n0 -->|1| n1\n'
    )
    assert "has 'nowhere' in its path" in app.run("cortex", "graph", "--focus", "nowhere", status=2)


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": '#include "inc/b.h"\n', "inc/b.h": "int b();"},
        {"a.rb": "require_relative 'lib/b'", "lib/b.rb": "class B; end"},
        {"a.go": "package a\nfunc f() { g() }", "b.go": "package a\nfunc g() {}"},
        {"a.cs": "class A : B {}", "b.cs": "class B {}"},
        {"main.rs": "mod b;\nuse b::B;", "b.rs": "pub struct B;"},
    ],
)
def test_files_are_joined_in_languages_with_other_kinds_of_import(project, files):
    for path, text in files.items():
        project.put(path, text)
    assert [[edge["from"], edge["to"]] for edge in project.data("analyze_architecture")["edges"]] == [
        list(files)
    ]


def test_graphify_serve_answers_from_our_index(app):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "detect_cycles"}}
    lines = f"{json.dumps(call | {'method': 'tools/list', 'id': 0})}\n{json.dumps(call)}\n"
    listing, answer = app.run(
        "cortex", "graphify-serve", "--repo", ".", "--graph", "g.json", stdin=lines
    ).splitlines()
    assert "analyze_architecture" in listing and "1 import cycle" in answer


def test_knots_are_the_nodes_that_reach_each_other():
    chance, nodes = random.Random(5), "abcdefgh"
    for _ in range(100):
        edges = {node: {each for each in nodes if each != node and chance.random() < 0.2} for node in nodes}
        reach = {node: set(targets) for node, targets in edges.items()}
        for _ in nodes:
            reach = {node: seen.union(*(reach[each] for each in seen)) for node, seen in reach.items()}
        expected = {frozenset(each for each in reach[node] if node in reach[each]) for node in nodes}
        assert set(map(frozenset, shapes.knots(edges))) == expected - {frozenset()}


def test_two_cliques_with_one_bridge_are_two_communities():
    edges = {node: [each for each in group if each != node] for group in ("abcd", "wxyz") for node in group}
    edges["d"].append("w")
    assert shapes.communities(edges) == [list("abcd"), list("wxyz")]


@pytest.mark.parametrize(
    ("files", "entries", "orphans"),
    [
        (
            """
            === main.go
            package main
            import "shop/api"
            func main() { idle := 1; run(api.Keys, limit, idle, T{spare: 1}) } // spare
            === limits.go
            package main
            var limit = 1
            === idle.go
            package main
            var idle, spare = 1, 2
            === api/keys.go
            package api
            func Keys() { var s Store; run(s.Open) }
            === api/store.go
            package api
            type Store struct{}
            === api/open.go
            package api
            func (s Store) Open() {}
            === api/shut.go
            package api
            func (s Store) Shut() {}
            === go.mod
            module shop
            """,
            ["main.go"],
            ["idle.go"],
        ),
        (
            "=== A.java\nclass A { int f() { return Conf.MAX + Job.class.hashCode(); } }\n"
            "=== Conf.java\nclass Conf { static int MAX; }\n=== Job.java\nclass Job {}",
            *(["A.java"], []),
        ),
        (
            "=== A.cs\nclass A { void F() { Run(Views.Index); } }\n"
            "=== Views.cs\npartial class Views { public static void Index() {} }\n"
            "=== Views.More.cs\npartial class Views { void More() {} }",
            *(["A.cs"], []),
        ),
        ("=== a.rb\nputs Conf::MAX\n=== conf.rb\nmodule Conf\n  MAX = 1\nend", ["a.rb"], []),
        ("=== a.php\n<?php run(Job::class);\n=== Job.php\n<?php class Job {}", ["a.php"], []),
        (
            '=== main.c\n#include "sum.h"\nint main() { return sum(); }\n=== sum.h\nint sum();\n'
            '=== sum.c\n#include "sum.h"\nint sum() { return 1; }',
            *(["main.c"], []),
        ),
    ],
)
def test_a_file_that_is_only_named_or_completes_another_is_in_use(project, files, entries, orphans):
    graph = project.write(files).data("analyze_architecture")
    assert (graph["entry_points"], graph["orphans"]) == (entries, orphans)
