"""A route in a router's table is no item, and its requests are left behind all the same."""

import time

import pytest

CLIENT = 'fetch("/api/stop", { method: "POST" })\nfetch("/api/list")\nfetch("/api/never")'
SERVERS = {
    "main.go": """package main
import "github.com/gorilla/mux"
func main() {
    r := mux.NewRouter()
    r.HandleFunc("/api/stop", stop).Methods("POST")
    r.HandleFunc("/api/list", list).Methods("GET")
}""",
    "server.js": """const express = require("express")
const app = express()
app.post("/api/stop", stop)
app.get("/api/list", list)""",
    "urls.py": """from django.urls import path
urlpatterns = [
    path("api/stop", stop),
    path("api/list", list),
]""",
    "src/main.rs": """use axum::{routing::{get, post}, Router};
fn app() -> Router {
    Router::new()
        .route("/api/stop", post(stop))
        .route("/api/list", get(list))
}""",
    "Program.cs": """var app = WebApplication.CreateBuilder(args).Build();
app.MapPost("/api/stop", Stop);
app.MapGet("/api/list", List);""",
    "config/routes.rb": """Rails.application.routes.draw do
  post "/api/stop", to: "jobs#halt"
  get "/api/list", to: "jobs#list"
end""",
    "routes/web.php": """<?php
use Illuminate\\Support\\Facades\\Route;
Route::post('/api/stop', [Jobs::class, 'halt']);
Route::get('/api/list', [Jobs::class, 'all']);""",
    "main.cpp": """#include <httplib.h>
int main() {
    httplib::Server server;
    server.Post("/api/stop", stop);
    server.Get("/api/list", list);
}""",
}


def _serve(project, path):
    project.put(path, SERVERS[path])
    project.put("ui.js", CLIENT)
    project.commit()
    project.names()


def _routes(project, **arguments):
    changes = project.data("get_delta", **arguments)["changes"]
    return [
        (
            each["change"],
            each["before"].split()[1],
            [(use["file"], use["line"]) for use in each["left_behind"]],
        )
        for each in changes
        if each["kind"] == "route"
    ]


@pytest.mark.parametrize("path", SERVERS)
def test_a_renamed_route_leaves_its_requests_behind_until_they_are_mended(project, path):
    _serve(project, path)
    project.put(path, SERVERS[path].replace("api/stop", "api/halt"))
    assert _routes(project, since="HEAD") == [("renamed", "/api/stop", [("ui.js", 1)])]
    assert "BREAKING, 1 use left behind" in project.ask("get_delta", since="HEAD")
    assert project.data("simulate_change")["risk"] == "high"
    project.put("ui.js", CLIENT.replace("stop", "halt"))
    assert _routes(project, since="HEAD") == []


def test_a_route_counts_from_a_moment_only_if_its_file_changed_since(project):
    _serve(project, "server.js")
    project.context().session_start = time.time() - 1
    project.put("server.js", SERVERS["server.js"].replace('app.post("/api/stop", stop)', ""))
    assert _routes(project) == _routes(project, since="5m") == [("removed", "/api/stop", [("ui.js", 1)])]
    assert _routes(project, exclude="server.js") == []
    project.context().session_start = time.time() + 60
    assert _routes(project) == []


def test_a_deleted_router_loses_its_routes_and_a_moved_one_none(project):
    _serve(project, "server.js")
    (project.root / "server.js").unlink()
    assert [path for _, path, _ in _routes(project, since="HEAD")] == ["/api/stop", "/api/list"]
    project.put("app.js", SERVERS["server.js"])
    assert _routes(project, since="HEAD") == []


def test_routes_are_not_looked_for_when_none_changed(project, monkeypatch):
    _serve(project, "main.go")
    project.put("main.go", SERVERS["main.go"].replace("    r :=", '    log("starting")\n    r :='))
    monkeypatch.delattr("cortex_suite.bridges.survey.routes_in")
    assert [each["change"] for each in project.data("get_delta", since="HEAD")["changes"]] == ["body"]
