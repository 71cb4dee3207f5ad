"""The same ways of building a path fold to the same text in all ten languages."""

import pytest

from cortex_suite.bridges.expressions import calls_named
from cortex_suite.bridges.halves import HOLE, route_paths
from cortex_suite.bridges.strings import texts

PROJECTS = {
    "python": """
        === paths.py
        ROOT = "/v2"
        === a.py
        from paths import ROOT
        def boat(n): return ROOT + "/boats/" + str(n)
        def f(n):
            url = f"{ROOT}/boats/{n}"
            send(url); send(boat(n)); send("%s/boats/%d" % (ROOT, n)); send("{}/boats/{n}".format(ROOT, n=n))
    """,
    "javascript": """
        === paths.ts
        export const paths = { root: "/v2" } as const
        === a.ts
        import { paths } from "./paths"
        const { root } = paths, boat = (n: number) => root + "/boats/" + n
        function f(n) { let url = paths.root; url += `/boats/${n}`; send(url); send(boat(n)) }
    """,
    "go": """
        === paths.go
        package a
        const root = "/v2"
        === a.go
        package a
        func boat(n string) string { return root + `/boats/` + n }
        func f(n string) { url := fmt.Sprintf("%s/boats/%d", root, n); send(url); send(boat(n)) }
    """,
    "rust": """
        === lib.rs
        const ROOT: &str = "/v2";
        fn boat(n: &str) -> String { ROOT.to_string() + "/boats/" + n }
        fn f(n: &str) {
            let url = format!("{}/boats/{}", ROOT, n);
            send(&url); send(boat(n)); send(format!("{ROOT}/boats/{n}"));
        }
    """,
    "java": """
        === Paths.java
        class Paths { static final String ROOT = "/v2"; }
        === A.java
        class A {
            private final String boats = Paths.ROOT + "/boats/";
            String boat(int n) { return this.boats + n; }
            void f(int n) { String url = String.format("%s/boats/%d", Paths.ROOT, n);
                send(url); send(boat(n)); }
        }
    """,
    "csharp": """
        === Paths.cs
        static class Paths { public const string Root = "/v2"; }
        === A.cs
        class A {
            string Boat(int n) => Paths.Root + @"/boats/" + n;
            void F(int n) {
                var url = $"{Paths.Root}/boats/{n}";
                send(url); send(Boat(n)); send(string.Format("{0}/boats/{1}", Paths.Root, n));
            }
        }
    """,
    "cpp": """
        === a.cpp
        const std::string root = "/v2";
        std::string boat(std::string n) { return root + "/boats/" + n; }
        void f(std::string n) { auto url = root + "/bo" "ats/" + n; send(url.c_str()); send(boat(n)); }
    """,
    "ruby": """
        === paths.rb
        module Paths; ROOT = "/v2".freeze; end
        === a.rb
        class A
          def initialize; @boats = Paths::ROOT + "/boats"; end
          def boat(n); "#{@boats}/#{n}"; end
          def f(n); url = format("%s/boats/%d", Paths::ROOT, n); send(url); send(boat(n)); end
        end
    """,
    "php": """
        === paths.php
        <?php class Paths { const ROOT = '/v2'; }
        === a.php
        <?php class A {
            private $boats = Paths::ROOT . '/boats';
            function boat($n) { return "{$this->boats}/$n"; }
            function f($n) { $url = sprintf('%s/boats/%d', Paths::ROOT, $n);
                send($url); send($this->boat($n)); }
        }
    """,
}


@pytest.mark.parametrize("family", PROJECTS)
def test_constants_templates_formats_and_helpers_fold(project, family):
    context = project.write(PROJECTS[family]).context()

    def sent(catalog):
        calls = calls_named(context.graph_of(catalog).bridges, family, ["send"])
        return {"sent": [[each.value for each in texts(call.arguments[0])] for call in calls]}

    assert context.from_code(sent)["sent"] == [[f"/v2/boats/{HOLE}"]] * PROJECTS[family].count("send(")


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("/a/:id(\\d+)/b", ["/a/{}/b"]),
        ("/a/<int:n>/{m:[0-9]{2}}/[k]", ["/a/{}/{}/{}"]),
        ("/a/(?P<n>[^/.]+)/", ["/a/{}/"]),
        ("/a/{n?}", ["/a/{}", "/a"]),
        *(
            (f"/a/{rest}", ["/a/{*}"])
            for rest in ("*", "*rest", "<path:p>", "{p:path}", "{*p}", "{p...}", "[...p]")
        ),
    ],
)
def test_every_parameter_syntax_is_spelled_alike(written, spelled):
    assert route_paths(written) == spelled
