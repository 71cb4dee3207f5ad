"""What keeps the bridges within bounds in a large project."""

from cortex_suite.code.graph import bridging

SHOP = """
    === server.js
    const express = require("express");
    const books = require("./books");
    const pens = require("./pens");
    const app = express();
    app.use("/books", books);
    app.use("/pens", pens);
    === books.js
    const router = require("express").Router();
    router.get("/new", function newest(request, response) {});
    module.exports = router;
    === pens.js
    const router = require("express").Router();
    router.post("/red", function buy(request, response) {});
    module.exports = router;
    === stock.py
    from flask import Flask
    app = Flask(__name__)
    def count(): ...
    @app.get("/stock")
    def stock():
        return count()
    === page.js
    export function show() { return fetch("/stock"); }
"""


def test_routes_are_followed_across_files_whose_trees_are_not_kept(project, monkeypatch):
    monkeypatch.setattr(bridging, "KEPT_BYTES", 0)
    routes = project.write(SHOP).data("trace_across_languages")["routes"]
    assert {each["path"] for each in routes} == {"/books/new", "/pens/red", "/stock"}
    assert len(project.context()._parsed) == 1


def test_other_languages_are_surveyed_only_for_the_callers_of_a_handler(project):
    assert "stock.py" in project.write(SHOP).ask("find_references", name="count")
    assert list(project.context()._parsed) == ["stock.py"]
    assert "page.js" in project.ask("find_references", name="stock")


def test_an_edit_repeats_only_the_surveys_that_read_its_file(project):
    def sides_surveyed_after(path, old, new):
        before = dict(project.context()._surveys.kept)
        project.put(path, project.read(path).replace(old, new))
        statuses = [each["status"] for each in project.data("trace_across_languages")["calls"]]
        again = (key[0] for key, done in project.context()._surveys.kept.items() if done is not before[key])
        return {each.__module__.removeprefix("cortex_suite.bridges.") for each in again}, statuses

    project.write(SHOP).data("trace_across_languages")
    again, statuses = sides_surveyed_after("page.js", "/stock", "/store")
    assert "clients.javascript" in again and "frameworks.python" not in again and statuses == ["no_route"]
    again, statuses = sides_surveyed_after("stock.py", "/stock", "/store")
    assert "frameworks.python" in again and "clients.javascript" not in again and statuses == ["matched"]
