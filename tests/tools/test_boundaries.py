import json

import pytest

from cortex_suite.reports.findings import annotations
from cortex_suite.tools import boundaries


def test_flask_and_express_routes_join_fetch_calls(project):
    project.write("""
        === api/app.py
        from flask import Blueprint
        boats = Blueprint("boats", __name__, url_prefix="/v2")
        @boats.route("/boats/<int:n>", methods=["GET", "DELETE"])
        def boat(n): return open("/var/boats").read().split("/boats/")
        @boats.get("/boats/new")
        def blank(): ...
        === api/server.js
        const express = require("express")
        const app = express(), docks = express.Router()
        function create(req, res) {}
        docks.post('/', create)
        app.use('/docks', docks)
        app.get('/files/*', (req, res) => {})
        app.get('view engine'); axios.get('/not/a/route', config); /boats/i.test(x)
        === web/ui.ts
        export function load(n: number, url: string) {
            fetch(`/v2/boats/${n}?full=1`)
            fetch('/v2/boats/new/')
            fetch(BASE + '/docks', { method: 'post' })
            fetch('/docks')
            fetch('/v2/ships')
            fetch('https://example.com/docks')
            fetch(url)
            fetch('/files/a/b.txt')
        }
    """)
    report = json.loads(project.run("boundaries", "--source", ".", "--json"))
    routes = [f"{route['method']} {route['path']} {route['item']}" for route in report["routes"]]
    assert routes == [
        "DELETE /v2/boats/{} boat",
        "GET /v2/boats/{} boat",
        "GET /v2/boats/new blank",
        "POST /docks create",
        "GET /files/{} None",
    ]
    fetches = [call for call in report["calls"] if call["file"] == "web/ui.ts"]
    assert [(call["line"], call["status"], call["route"]) for call in fetches] == [
        (2, "matched", 1),
        (3, "matched", 2),
        (4, "matched", 3),
        (5, "wrong_method", 3),
        (6, "no_route", None),
        (7, "external", None),
        (8, "dynamic", None),
        (9, "matched", 4),
    ]
    assert "GET /v2/ships  web/ui.ts:6 load" in project.run("boundaries", "--check", status=1)
    filtered = json.loads(project.run("boundaries", "--json", "--check", "--filter", "/files"))
    assert filtered["routes"][filtered["calls"][0]["route"]]["path"] == "/files/{}"


def test_other_ways_to_declare_a_literal_route(project):
    project.write("""
        === a.py
        from flask import Flask
        app = Flask(__name__)
        @app.route("/any", methods=METHODS)
        def anything(): ...
        app.add_url_rule("/added", "name", anything)
        === s.js
        const express = require("express")
        const app = express()
        app.route('/book').get(show).post(save)
        app.put(['/a', '/u/:id?'], save)
    """)
    routes = {
        f"{route['method']} {route['path']}" for route in project.data("trace_across_languages")["routes"]
    }
    assert routes == {"ANY /any", "GET /added", "GET /book", "POST /book", "PUT /a", "PUT /u", "PUT /u/{}"}


SHOP = """
    === api/app.py
    from flask import Flask
    app = Flask(__name__)
    @app.get("/orders/<n>")
    def order(n): ...
    @app.post("/carts")
    def new_cart(): ...
    === engine/Cargo.toml
    [package]
    name = "shop-engine"
    === engine/src/lib.rs
    #[wasm_bindgen]
    pub fn total_price() {}
    === web/ui.ts
    import { total_price } from "../engine/pkg/shop_engine"
    export function show(n: number) {
        fetch(`/orders/${n}`)
        fetch("/carts", { method: "POST" })
        total_price()
    }
"""


def change(project, path, old, new):
    project.put(path, project.read(path).replace(old, new))


def findings(project):
    return [each.message for each in boundaries.findings_in(project.data("trace_across_languages"))]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (
            ("api/app.py", "/orders", "/order"),
            [
                "A call has no route: GET /orders/{}  web/ui.ts:3 show; "
                "nearest: GET /order/{}  api/app.py:3 order",
                "Nothing here calls a route: GET /order/{}  api/app.py:3 order",
            ],
        ),
        (
            ("api/app.py", "app.post", "app.put"),
            [
                "A call has the wrong method: POST /carts  web/ui.ts:4 show; "
                "the route is: PUT /carts  api/app.py:5 new_cart"
            ],
        ),
        (
            ("engine/src/lib.rs", "total_price", "total_cost"),
            [
                "An import has no export: total_price  web/ui.ts:1; "
                "nearest: total_cost  engine/src/lib.rs:2 total_cost"
            ],
        ),
    ],
)
def test_one_edit_yields_just_its_findings_in_the_next_call(project, edit, expected):
    assert findings(project.write(SHOP)) == []
    project.run("boundaries", "--check")
    change(project, *edit)
    assert findings(project) == expected
    text = project.run("boundaries", "--check", status=1)
    assert all(message.partition(": ")[2] in text for message in expected) and "Joined" not in text
    assert project.run("quartz-ctx", "boundaries", "--check", status=1) == text


def test_an_uncalled_route_is_only_a_note(project):
    change(project.write(SHOP), "web/ui.ts", "fetch(`/orders/${n}`)", "")
    (note,) = json.loads(project.run("boundaries", "--check", "--format", "json"))["findings"]
    assert (note["rule"], note["level"], note["item"]) == ("uncalled_route", "note", "order")


def test_a_baseline_accepts_findings_wherever_they_move(project):
    check = ("boundaries", "--check", "--baseline", "accepted.json")
    change(project.write(SHOP), "api/app.py", "app.post", "app.put")
    assert "make it with --write-baseline" in project.run(*check, status=2)
    project.run(*check, "--write-baseline")
    assert json.loads(project.read("accepted.json")) == {
        "accepted": ["wrong_method | web/ui.ts | show | POST /carts"]
    }
    change(project, "web/ui.ts", "export", "\n\nexport")
    text = project.run(*check)
    assert "accepts 1 finding." in text and "MISMATCH" not in text
    change(project, "api/app.py", "app.put", "app.post")
    change(project, "api/app.py", "app.get", "app.delete")
    assert "1 more, now gone" in project.run(*check, status=1)


def test_writing_a_baseline_loses_nothing(project):
    project.write(SHOP).put("package.json", '{"name": "shop"}')
    write = ("boundaries", "--write-baseline")
    assert "needs --baseline FILE" in project.run(*write, status=2)
    assert "no --filter" in project.run(*write, "--baseline", "a.json", "--filter", "/carts", status=2)
    assert "is no baseline" in project.run(*write, "--baseline", "package.json", status=2)
    assert project.read("package.json") == '{"name": "shop"}'


def test_sarif_and_annotations_name_both_ends_and_escape_them(project):
    project.write(SHOP).put("web/a, 100%.js", "fetch(`/orders/${n}`, { method: 'PUT' })")
    (run,) = json.loads(project.run("boundaries", "--format", "sarif"))["runs"]
    (result,) = run["results"]
    ends = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [(end["artifactLocation"]["uri"], end["region"]["startLine"]) for end in ends] == [
        ("web/a%2C%20100%25.js", 1),
        ("api/app.py", 3),
    ]
    assert result["ruleId"] == run["tool"]["driver"]["rules"][0]["id"] == "wrong_method"
    assert "PUT /orders/{{}}" in result["message"]["text"]
    assert project.run("boundaries", "--format", "github") == (
        "::error file=web/a%2C 100%25.js,line=1,title=A call has the wrong method::"
        "A call has the wrong method: PUT /orders/{}  web/a, 100%25.js:1; "
        "the route is: GET /orders/{}  api/app.py:3 order\n"
    )
    assert annotations([], ["one\r\n::error::two"]) == ["::notice::one%0D%0A::error::two"]


def test_a_handler_s_tests_are_known_by_its_path(project):
    tests = """
        === tests/test_orders.py
        def test_one(client): client.get(f"/orders/{n}?full=1")
        def test_other(client): client.get("/orders/1/lines"), client.get("/old/orders/1")
    """
    project.write(SHOP).write(tests)
    assert [each["item"] for each in project.data("simulate_change", item="order")["tests"]] == ["test_one"]
    assert "test_orders.py:1" in project.ask("find_references", name="order")
    assert "ask trace_across_languages" in project.ask("find_references", name="/orders/1")


def test_a_filter_that_keeps_only_broken_calls_does_not_suggest_a_missing_root(project):
    project.put("api.js", 'const app = require("express")()\napp.get("/boats/:id", () => {})')
    project.put("ui.js", "".join(f'fetch("/boats/{n}")\nfetch("/old/{n}")\n' for n in range(3)))
    text = project.ask("trace_across_languages", path="/old")
    assert "3 no_route" in text and "root is probably missing" not in text


def test_a_test_may_keep_the_api_s_prefix_in_its_base(project):
    project.write("""
        === api.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/api/v1/boats/{id}")
        def boat(id): ...
        === tests/test_api.py
        def test_boat(): client.get(f"{BASE}/boats/{id}")
        def test_page(): client.get(f"/boats/{id}")
    """)
    assert [use["item"] for use in project.data("find_references", name="boat")["references"]] == [
        "test_boat"
    ]


def test_a_route_that_fits_only_crosswise_does_not_excuse_a_call(project):
    project.put("api.js", 'const app = require("express")()\napp.get("/books/shared/:token", () => {})')
    project.put("ui.js", "fetch(`/books/${id}/cover`)\nfetch(`/books/${kind}/${token}`)")
    calls = project.data("trace_across_languages")["calls"]
    assert [each["status"] for each in calls] == ["no_route", "dynamic"]


def test_head_and_options_are_no_findings_beside_the_method_that_they_come_with(project):
    project.write("""
        === app.py
        from flask import Flask
        app = Flask("")
        @app.route("/books", methods=["GET", "HEAD", "OPTIONS"])
        def books(): ...
        @app.route("/alive", methods=["HEAD"])
        def alive(): ...
    """)
    findings = project.json("boundaries", "--json")["findings"]
    assert [each["what"] for each in findings] == ["GET /books", "HEAD /alive"]


def test_writing_a_baseline_prints_a_summary(project):
    text = project.write(SHOP).run("boundaries", "--baseline", "accepted.json", "--write-baseline")
    assert len(text.splitlines()) == 2 and "accepted.json accepts" in text
