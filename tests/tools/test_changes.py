import time
from datetime import UTC, datetime

import pytest

from cortex_suite.core.errors import Misuse

BEFORE = '''
    === money.py
    def tax(amount): return 1
    def fee(amount): return 2
    def tip(amount): return 3
    def rounded(amount): return 4
    def old_name(amount): return 5
    def cut(amount):
        """Take a share."""
        return 6
    def sum_up(): return 7
    class Till:
        def open(self): ...
        def shut(self): ...
    === cart.py
    from money import Till, tax, fee, rounded, old_name
    def total(till: Till, steps: list):
        tax(1)
        fee(1)
        rounded(1)
        old_name(1)
        till.shut()
        steps.shut()
    def mended(): tax(1)
'''
AFTER = '''
    === money.py
    def tax(amount, region): return 1
    def fee(amount, waived=False): return 2
    def new_name(amount): return 5
    def cut(amount):
        """Take a fair share."""
        return 6
    def sum_up(): return 8
    class Till:
        def open(self): ...
    === maths.py
    def rounded(amount): return 4
    class Fresh:
        def member(self): ...
'''


@pytest.mark.parametrize("since", ["session", "5m", "a time", "HEAD"])
def test_each_kind_of_change_and_the_callers_left_behind(project, since):
    project.write(BEFORE).names()
    project.context().session_start = time.time()
    since = datetime.now(UTC).isoformat() if since == "a time" else since
    if since == "HEAD":
        project.commit()
    project.write(AFTER).put(
        "cart.py", project.read("cart.py").replace("mended(): tax(1)", "mended(): tax(1, 2)")
    )
    changes = project.data("get_delta", since=since)["changes"]
    found = {
        c["qualified"]: (c["change"], c["breaking"], [use["line"] for use in c["left_behind"]])
        for c in changes
    }
    assert found == {
        "tax": ("signature", True, [3]),
        "fee": ("signature", False, []),
        "tip": ("removed", True, []),
        "rounded": ("moved", True, [1, 5]),
        "new_name": ("renamed", True, [1, 6]),
        "Till.shut": ("removed", True, [7]),
        "cut": ("doc", False, []),
        "sum_up": ("body", False, []),
        "mended": ("body", False, []),
        "Fresh": ("added", False, []),
    }
    text = project.ask("get_delta", since=since, exclude="maths.py")
    assert "  - def tax(amount)\n  + def tax(amount, region)\n  BREAKING" in text and "Fresh" not in text


@pytest.mark.parametrize(
    ("gone", "files"),
    [
        ("b.ts", {"b.ts": "export function tally() {}", "a.ts": "import { tally } from './b'\ntally()"}),
        ("p/b.py", {"p/b.py": "def tally(): ...", "a.py": "from p.b import tally\ntally()"}),
        ("b.go", {"b.go": "package a\nfunc tally() {}", "a.go": "package a\nfunc f() { tally() }"}),
    ],
)
def test_a_deleted_file_leaves_its_callers_behind(project, gone, files):
    for path, text in files.items():
        project.put(path, text)
    project.commit()
    (project.root / gone).unlink()
    (change,) = project.data("get_delta", since="HEAD")["changes"]
    assert change["left_behind"][-1]["line"] == 2
    assert project.data("simulate_change")["risk"] == "high"


def test_a_change_is_dated_when_it_was_made_not_when_it_was_noticed(project):
    project.put("a.py", "def f(): return 1")
    project.names()
    file = project.put("a.py", "def f(): return 2")
    project.context().session_start = file.stat().st_ctime + 0.03
    while time.time() < project.context().session_start:
        pass
    assert project.ask("get_delta") == "No item changed since this session began."


def test_what_the_journal_cannot_know_and_what_git_does_not_are_said(project):
    project.put("a.py", "def f(): ...")
    assert "The journal starts at" in project.ask("get_delta", since="2h")
    with pytest.raises(Misuse, match="Git knows no '--output=x'"):
        project.ask("get_delta", since="--output=x")


@pytest.mark.parametrize(
    ("path", "before", "after", "effect"),
    [
        ("a.rs", "fn f(a: u8) {}", "pub(crate) fn f(b: u8) {}", ""),
        ("a.rs", "fn f(a: u8) {}", "fn f(a: u16) {}", "may affect"),
        ("a.rs", "fn f(a: u8) {}", "fn f(a: u8, b: u8) {}", "BREAKING"),
        ("a.ts", "function f(Env?: E) {}", "function f(env?: E, more?: string) {}", ""),
        ("a.ts", "function f(a: number, b = 1) {}", "function f(a: number) {}", "BREAKING"),
        ("a.rb", "def f(a); end", "def f(a = nil, peer: PEER, &block); end", ""),
        ("a.py", "def f(a): ...", "def f(b): ...", "may affect"),
        ("a.py", "def f(a): ...", "def f(a, sep=', ', end=')'): ...", ""),
        ("a.py", "def f(a, wide=n > 1): ...", "def f(a, wide=n > 1, *, b): ...", "BREAKING"),
        (
            "a.py",
            "@retry(on=[fault(1)])\ndef f(a): ...",
            "@retry(on=[fault(1)])\ndef f(a, b): ...",
            "BREAKING",
        ),
        ("a.py", "@retry(wait(1))\ndef f(a): ...", "@retry(wait(1), 3)\ndef f(a): ...", ""),
        (
            "a.rs",
            "fn f<'a, F: Fn(u8)>(a: &'a F) {}",
            "fn f<'a, F: Fn(u8)>(a: &'a F, b: &'a u8) {}",
            "BREAKING",
        ),
        ("a.rb", "def f a; end", "def f(a, b = 1); end", ""),
        ("a.rb", "def f; end", "def f(a, b); end", "BREAKING"),
        ("a.ts", "function f<T>(a: T) {}", "function f<T extends (a, b) => void>(a: T, b: T) {}", "BREAKING"),
        ("a.ts", "function f(a: T) {}", "function f(a: T, b: (...all: T[]) => void) {}", "BREAKING"),
        ("a.py", "def f(a): ...", "@cached\ndef f(a, *rest, **more): ...", ""),
    ],
)
def test_only_a_sure_break_is_called_one(project, path, before, after, effect):
    caller = "\nfn g() { f(1); }" if path == "a.rs" else "\nf(1)"
    project.put(path, before + caller)
    project.names()
    project.put(path, after + caller)
    answer = project.ask("get_delta")
    assert "signature" in answer
    assert [mark for mark in ("BREAKING", "may affect") if mark in answer] == [effect] * bool(effect)


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "places"),
    [
        (
            "=== a.go\npackage a\ntype R interface { A() }\ntype T struct{}\nfunc (T) A() {}",
            *("a.go", "{ A() }", "{ A(); B() }", ["a.go:3"]),
        ),
        (
            "=== V.java\ninterface V { }\n=== W.java\nclass W implements V { }",
            *("V.java", "{ }", "{ void extra(); }", ["W.java:1"]),
        ),
        (
            "=== p/__init__.py\nfrom .api import get\n=== p/api.py\ndef get(): ...\n"
            "=== a.py\nimport p\np.get()",
            *("p/__init__.py", "from .api import get", "", ["a.py:2"]),
        ),
        (
            "=== a.h\nint f(int a);\n=== a.c\nint f(int a) { return a; }\n=== b.c\nint g() { return f(1); }",
            *("a.h", "int a", "int a, int b", ["b.c:1", "a.c:1"]),
        ),
        (
            "=== a.py\nclass A:\n  def get(self): ...\nclass B(A):\n  def get(self): return 1\nB().get()",
            *("a.py", "def get(self): return 1", "pass", []),
        ),
    ],
)
def test_breaks_that_leave_no_changed_body_behind(project, files, path, old, new, places):
    project.write(files).commit()
    project.put(path, project.read(path).replace(old, new))
    broken = project.data("simulate_change")["broken"]
    assert [f"{use['file']}:{use['line']}" for change in broken for use in change["left_behind"]] == places


def test_a_renamed_field_leaves_the_calls_of_its_lombok_accessors_behind(project):
    project.write("""
        === Door.java
        import lombok.*;
        @Data @Builder class Door { private String colour; }
        === Wall.java
        import lombok.*;
        @Data class Wall { private String colour; }
        === Hall.java
        class Hall { void paint(Door door, Wall wall) {
            door.setColour("red");
            wall.getColour();
            Door.builder().colour("red");
        } }
    """).commit()
    assert [use["line"] for use in project.data("find_references", name="Door.getColour")["references"]] == [
        2,
        4,
    ]
    project.put("Door.java", project.read("Door.java").replace("colour", "shade"))
    (change,) = project.data("get_delta", since="HEAD")["changes"]
    assert [(use["line"], use["possible"]) for use in change["left_behind"]] == [(2, None), (4, None)]


def _left_behind(project):
    changes = project.data("get_delta", since="HEAD")["changes"]
    return [(use["file"], use["line"], bool(use["possible"])) for c in changes for use in c["left_behind"]]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ('"/boats"', '"/v1/boats"', [1, 2]),
        ('"/{id}/sail"', '"/{id}/row"', [2]),
        ("@PostMapping", "@PutMapping", [2]),
        ("@GetMapping", '@GetMapping("/all")', [1]),
        ('"/{id}/sail"', '""', [2]),
        ('"/{id}/sail"', '"/{key}/sail"', []),
        ("@RestController", "@Validated @RestController", []),
    ],
)
def test_a_changed_route_leaves_its_requests_behind(project, old, new, lines):
    project.write("""
        === Boats.java
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping("/boats") class Boats {
            @GetMapping String all() { return ""; }
            @PostMapping("/{id}/sail") void sail(long id) {}
        }
        === ui.js
        fetch("/boats")
        fetch(`/boats/${id}/sail`, { method: "POST" })
        fetch(`/boats/${id}/sails`, { method: "POST" })
    """).commit()
    project.put("Boats.java", project.read("Boats.java").replace(old, new))
    assert _left_behind(project) == [("ui.js", line, False) for line in lines]
    assert ("BREAKING" in project.ask("get_delta", since="HEAD")) == bool(lines)


TEMPLATES = """
    === links.ts
    export class Links { cover(id: number) {} }
    export class Lids { cover() {} }
    export function shout(text: string) {}
    === card.ts
    import { Component, inject } from "@angular/core"
    import { Lids, Links } from "./links"
    @Component({ templateUrl: "./card.html" })
    export class Card { links = inject(Links); lids = inject(Lids) }
    @Component({
      template: `
        <img [src]="links.cover(1)">`,
    })
    export class Tile { constructor(public links: Links) {} }
    @Component({ templateUrl: "../outside.html" })
    export class Stray { links = inject(Links) }
    === card.html
    <img class="cover" [src]="links.cover(book.id)" [alt]="'cover'">
    <p>{{ lids.cover() }} cover</p> <!-- {{ links.cover(1) }} -->
    @if (each?.cover(2)) { <hr> }
    === Page.vue
    <template><p>{{ shout("a") }}</p></template>
    <script setup>import { shout } from "./links"</script>
"""


def test_templates_are_among_the_references_and_what_a_change_leaves_behind(project):
    project.put("../outside.html", "{{ links.cover(3) }}")
    project.write(TEMPLATES).commit()
    expected = [("card.html", 1, False), ("card.html", 3, True), ("card.ts", 7, False)]
    uses = project.data("find_references", name="Links.cover")["references"]
    assert [(use["file"], use["line"], bool(use["possible"])) for use in uses] == expected
    assert "links.cover(book.id)" in uses[0]["text"]

    source = project.read("links.ts")
    project.put("links.ts", source.replace("cover(id", "jacket(id"))
    assert sorted(_left_behind(project)) == expected
    project.put("links.ts", source.replace("id: number", "id: number, size: number"))
    assert sorted(_left_behind(project)) == [(file, line, True) for file, line, _ in expected]
    project.put("links.ts", source.replace("text: string", "text: string, times: number"))
    assert _left_behind(project) == [("Page.vue", 1, True)]
