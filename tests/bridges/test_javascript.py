"""JavaScript's clients and server frameworks."""

import pytest

from bridges.halves import calls, routes

CLIENTS = {
    "fetch": (
        """
        === a.js
        const send = (path, options) => fetch("/api" + path, { credentials: "include", ...options })
        fetch("/a"); window.fetch("/b", { method: "post" }); store.fetch("/no")
        send("/c", { method: "PUT" })
        send("/d")
        """,
        ["GET /a", "POST /b", "PUT /api/c", "GET /api/d"],
    ),
    "an unknown SDK": (
        """
        === a.ts
        sdk.send<Book>("/api/a", {}); sdk.send(`/v1/b/${n}`, { method: "POST" })
        socket.send("/join"); fetch(root + page + ".html")
        """,
        ["GET /api/a", "POST /v1/b/{}", "dynamic"],
    ),
    "axios instances": (
        """
        === http.js
        import axios from "axios"
        const backend = axios.create({ baseURL: "/api" })
        export default backend
        === a.js
        import request from "./http"
        import api from "./http"
        request({ url: "/a", method: "post" })
        const response = await api.get("b")
        response.headers.get("etag")
        api.request({ url: "/c" })
        """,
        ["POST /api/a", "GET /api/b", "GET /api/c"],
    ),
    "axios defaults": (
        """
        === main.js
        import axios from "axios"
        axios.defaults.baseURL = "/api"
        export const admin = axios.create()
        admin.defaults.baseURL = "/admin"
        === a.js
        import axios from "axios"
        import { admin } from "./main"
        axios.get("/a"); admin.put("/b"); axios("/c", { method: "DELETE" }); this.$axios.post("/d")
        """,
        ["GET /api/a", "PUT /admin/b", "DELETE /api/c", "POST /api/d"],
    ),
    "ky": (
        """
        === a.js
        import ky from "ky"
        const api = ky.create({ prefixUrl: "/api" }).extend({ retry: 1 })
        api.post("a", { json: {} }); ky("/b", { method: "put" })
        """,
        ["POST /api/a", "PUT /b"],
    ),
    "jQuery": (
        """
        === a.js
        $.ajax({ url: "/a", type: "PUT" }); $.getJSON("/b", show); jQuery.post("/c"); $("p").get(0)
        """,
        ["PUT /a", "GET /b", "POST /c"],
    ),
    "Angular": (
        """
        === a.ts
        import { HttpClient } from "@angular/common/http"
        import { inject } from "@angular/core"
        export class Boats {
          private url = "api/boats"
          private other = inject(HttpClient)
          constructor(private backend: HttpClient) {}
          one(id: number) { return this.backend.get<Boat>(`${this.url}/${id}`) }
          add(boat: Boat) { return this.other.post(this.url, boat) }
          sink() { return this.backend.request("delete", this.url) }
        }
        """,
        ["GET /api/boats/{}", "POST /api/boats", "DELETE /api/boats"],
    ),
    "browser": (
        """
        === a.js
        new WebSocket(`ws://${location.host}/a`); new EventSource("/b"); navigator.sendBeacon("/c")
        xhr.open("PUT", "/d"); window.open("/no", "_blank")
        """,
        ["GET /a", "GET /b", "POST /c", "PUT /d"],
    ),
    "injected": (
        """
        === a.js
        export default { load() { this.$http.get("a"); this.api.post("/b", {}); this.cache.get("/no") } }
        """,
        ["GET /a", "POST /b"],
    ),
    "generated": (
        """
        === a.ts
        export class Api {
          a() { return __request(OpenAPI, { method: "PUT", url: "/a/{id}", path: { id } }) }
          b(options) { return (options.client ?? client).post({ url: "/b", ...options }) }
          c(id) { return this.request({ path: `/c/{id}`.replace(`{${"id"}}`, id), method: "DELETE" }) }
          d() { return client.PATCH("/d/{id}", { params }) }
          e(id, options) {
            const localVarPath = `/e/{id}`.replace(`{${"id"}}`, id)
            const localVarRequestOptions = { method: "POST", ...options }
          }
          no() { menu.push({ url: "/no", method: "GET" }) }
        }
        """,
        ["PUT /a/{}", "POST /b", "DELETE /c/{}", "PATCH /d/{}", "POST /e/{}"],
    ),
}

SERVERS = {
    "Express": (
        """
        === app.js
        const express = require("express"), app = express()
        app.get("port")
        app.use("/boats", require("./boats"))
        require("./health")(app)
        === boats.js
        const router = require("express").Router()
        router.route("/:id").get(show).put(check, save)
        module.exports = router
        === health.js
        module.exports = function (app) { app.get("/health", (req, res) => res.end()) }
        """,
        {"GET /boats/{}", "PUT /boats/{}", "GET /health"},
    ),
    "Fastify": (
        """
        === app.js
        import Fastify from "fastify"
        import boats from "./boats.js"
        const app = Fastify()
        app.register(boats, { prefix: "/boats" })
        app.register(AutoLoad, { dir: join(__dirname, "routes"), options: { prefix: "/api" } })
        === boats.js
        export default async function boats(fastify) {
          fastify.get("/:id", { schema }, show)
          fastify.post("/", { schema, handler: add })
          fastify.route({ method: ["PUT", "PATCH"], url: "/:id", handler: save })
        }
        === routes/docks/_id/index.js
        export default async function (fastify) { fastify.get("/", async () => 1) }
        """,
        {"GET /boats/{}", "POST /boats", "PUT /boats/{}", "PATCH /boats/{}", "GET /api/docks/{}"},
    ),
    "Koa": (
        """
        === app.js
        import Router from "@koa/router"
        const api = new Router({ prefix: "/api" }), router = new Router()
        router.get("/:id", show).del("/:id", sink)
        api.use("/boats", router.routes(), router.allowedMethods())
        app.use(api.routes())
        """,
        {"GET /api/boats/{}", "DELETE /api/boats/{}"},
    ),
    "Hono": (
        """
        === app.ts
        import { Hono } from "hono"
        const app = new Hono().basePath("/api")
        const boats = new Hono().get("/", (c) => c.get("user")).post("/:id{[0-9]+}", save)
        app.on(["PUT", "DELETE"], "/a", save)
        app.route("/boats", boats)
        """,
        {"GET /api/boats", "POST /api/boats/{}", "PUT /api/a", "DELETE /api/a"},
    ),
    "Nest": (
        """
        === src/main.ts
        app.setGlobalPrefix("api", { exclude: ["boats/health"] })
        app.enableVersioning({ type: VersioningType.URI })
        === src/boats/controller.ts
        import { Controller, Get, Post, Version } from "@nestjs/common"
        @Controller("boats")
        export class Boats {
          @Get(":id") one() {}
          @Get("health") health() {}
          @Version("2") @Post() add() {}
          @Get(computed()) unknown() {}
        }
        @Controller({ path: "docks", version: "1" })
        export class Docks { @Get() all() {} }
        """,
        {"GET /api/boats/{}", "GET /boats/health", "POST /api/v2/boats", "GET /api/v1/docks"},
    ),
    "Next": (
        """
        === web/package.json
        { "dependencies": { "next": "15" } }
        === web/src/app/(shop)/api/boats/[id]/route.ts
        export async function GET() {}
        export const PUT = guarded(save)
        export { sink as DELETE }
        === web/src/app/api/auth/[...rest]/route.ts
        export const { POST } = handlers
        === web/src/app/_drafts/route.ts
        export function GET() {}
        === web/pages/api/docks/index.ts
        export default function handler(req, res) {}
        === web/pages/about.tsx
        export default function About() {}
        === other/app/route.ts
        export function GET() {}
        """,
        {
            "GET /api/boats/{}",
            "PUT /api/boats/{}",
            "DELETE /api/boats/{}",
            "POST /api/auth/{}",
            "ANY /api/docks",
        },
    ),
}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_s_requests_are_listed_once(project, client):
    files, expected = CLIENTS[client]
    assert sorted(calls(project, files)) == sorted(expected)


@pytest.mark.parametrize("framework", SERVERS)
def test_a_framework_s_routes_have_their_prefixes_and_are_no_requests(project, framework):
    files, expected = SERVERS[framework]
    assert routes(project, files) == expected
    assert calls(project, files) == []


def test_an_empty_branch_is_a_call_too(project):
    files = """
        === a.js
        fetch("/articles" + (feed ? "/feed" : ""))
    """
    assert sorted(calls(project, files)) == ["GET /articles", "GET /articles/feed"]


def test_a_wrapped_handler_an_uncalled_suggestion_and_joins_that_prove_little(project):
    project.write("""
        === server.js
        const app = express()
        function guarded(handler) { return function (req, res) { handler(req, res) } }
        const save = guarded(async (req, res) => {})
        app.get("/notes/:id", (req, res) => {})
        app.put("/notes/:id", save)
        app.get("/static/*", (req, res) => {})
        async function containers(host) { await fetch(`http://${host}/containers/json?all=1`) }
        === ui.js
        fetch(`/notes/${id}`); fetch(`/notes/${id}`, { method: "PATCH" })
        fetch("/static/info")
        fetch("/old")
        === openapi.json
        {"openapi": "3.0.0", "paths": {"/old": {"get": {}}}}
    """)
    answer = project.ask("trace_across_languages")
    assert "the route is: PUT /notes/{}  server.js:5 save" in answer and "1 external" in answer
    assert "only by a catch-all: ui.js:2" in answer and "not by source: ui.js:3" in answer


def test_fallbacks_spare_bases_and_unknown_paths(project):
    project.write("""
        === server.js
        const app = express()
        app.get("/api/items", list); app.get("/files/*", send); app.get("*", page)
        === ui.js
        import axios from "axios"
        const api = axios.create({ baseURL: isWeb ? "/web" : "/api" })
        api.get("/items")
        api.post(lookup())
        fetch("/api/renamed")
        fetch("/files/a/b")
        new HubConnectionBuilder().withUrl("/about").build()
    """)
    report = project.data("trace_across_languages")
    served_by = [
        None if call["route"] is None else report["routes"][call["route"]]["path"] for call in report["calls"]
    ]
    assert [call["status"] for call in report["calls"]] == [
        "matched",
        "dynamic",
        "no_route",
        "matched",
        "matched",
    ]
    assert served_by == ["/api/items", None, None, "/files/{}", "/{}"]


def test_wrappers_in_vue_mixins_and_reactive_objects(project):
    files = """
        === shared.js
        import axios from "axios"
        export class Form { post(url) { return axios.post(url) } }
        export default { methods: { get(url) { return axios.get(url) } } }
        === Page.vue
        <script>
        import shared, { Form } from "./shared"
        const form = reactive(new Form())
        form.post("/login")
        export default { mixins: [shared], mounted() { this.get(this.$router.resolve("/info").href) } }
        </script>
    """
    assert calls(project, files) == ["POST /login", "GET /info"]


def test_a_url_in_the_body_is_no_path_and_a_memoised_wrapper_is_seen_through(project):
    files = """
        === a.jsx
        import axios from "axios"
        function Page() {
          axios.post("/links", { url: "/about" })
          const run = useCallback(async (endpoint) => axios.put(endpoint), [])
          run("/hooked")
        }
    """
    assert calls(project, files) == ["POST /links", "PUT /hooked"]


def test_values_that_branch_without_end_cost_one_file(project, monkeypatch):
    monkeypatch.setattr("cortex_suite.code.graph.bridging.SECONDS_PER_FILE", 0.5)
    steps = "".join(f"let u{n + 1} = u{n} + u{n} + u{n} + u{n} + u{n} + u{n} + u{n};\n" for n in range(40))
    project.put("a.js", f"let u0 = '/a';\n{steps}fetch(u40)")
    project.put("b.js", "fetch('/b')")
    report = project.data("trace_across_languages")
    assert [each["file"] for each in report["unread"]] == ["a.js"] and report["calls"][-1]["path"] == "/b"


def test_a_host_without_a_scheme_is_not_a_folder_of_ours(project):
    files = """
        === ui.js
        const host = "speech.example.com"
        fetch(`${host}/api/audio/${word}`)
        fetch("example.org:8080/ping")
        fetch("localhost:3000/ping")
        fetch("index.php/orders")
        fetch("v1.2/orders")
        fetch("jquery.ui.min/theme.css")
        fetch("notes.json")
    """
    ours = ["GET /ping", "GET /index.php/orders", "GET /v1.2/orders", "GET /jquery.ui.min/theme.css"]
    assert calls(project, files) == ["external", "external", *ours, "GET /notes.json"]


def test_a_variable_that_ends_like_a_method_is_none(project):
    assert calls(project, '=== ui.js\nfetch("/notes", { method: form.target })') == ["ANY /notes"]


def test_an_interface_whose_verbs_take_a_url_is_a_client(project):
    files = """
        === a.ts
        interface Transport { get<T>(url: string): Promise<T>; put: (url: string, body: unknown) => void }
        interface Drawer { get(key: string): string }
        export function load(wire: Transport, drawer: Drawer, id: number) {
          wire.get<string>("/boats")
          wire.put(`/boats/${id}`, {})
          drawer.get("/socks")
        }
    """
    assert calls(project, files) == ["GET /boats", "PUT /boats/{}"]


def test_an_inherited_method_requests_the_path_of_the_subclass_that_it_is_called_on(project):
    files = """
        === base.ts
        export abstract class Resource {
          abstract path: string
          abstract pathOf(id: number): string
          list() { return fetch(this.path) }
          drop(id: number) { return fetch(this.pathOf(id), { method: "DELETE" }) }
        }
        === fleet.ts
        import { Resource } from "./base"
        export class Boats extends Resource { path = "/boats"; pathOf = (id: number) => `/boats/${id}` }
        export class Ports extends Resource { path = "/ports"; pathOf(id: number) { return `/ports/${id}` } }
        === page.ts
        import { Boats, Ports } from "./fleet"
        const api = { boats: new Boats(), ports: new Ports() }
        api.boats.list()
        api.boats.drop(1)
        api.ports.list()
    """
    assert sorted(calls(project, files)) == ["DELETE /boats/{}", "GET /boats", "GET /ports"]


def test_a_member_that_is_only_ever_cleared_is_not_known_to_be_empty(project):
    files = """
        === ui.js
        const form = reactive(blank())
        function reset() { form.id = "" }
        function save() { fetch(`/boats/${form.id}`, { method: "PUT" }) }
    """
    assert calls(project, files) == ["PUT /boats/{}"]


MIXIN = """
    === list-base.js
    import axios from "axios"
    export default {
      created() { axios.get(this.all) },
      methods: {
        one() { throw new Error("Not implemented") },
        ask() { return axios.get(`${this.one()}/refs`) },
        save() { axios({ method: this.isNew ? "post" : "put", url: this.isNew ? this.all : this.one() }) },
      },
    }
    === Keys.vue
    <template><button @click="save" /></template>
    <script>
    import Base from "./list-base"
    export default {
      mixins: [Base],
      computed: { all() { return "/keys" } },
      methods: { one() { return `/keys/${this.id}` } },
    }
    </script>
    === Users.vue
    <template><button @click="ask" /></template>
    <script>
    import Base from "./list-base"
    export default { extends: Base, methods: { one() { return `/users/${this.id}` } } }
    </script>
    === Other.vue
    <script>
    import Base from "./list-base"
    export default { mixins: [], components: { Base }, methods: { ask() {}, one() { return "/other" } } }
    </script>
"""


def test_a_mixin_s_requests_are_those_of_the_components_that_run_them(project):
    assert calls(project, MIXIN) == ["GET /keys", "POST /keys", "PUT /keys/{}", "GET /users/{}/refs"]


def test_a_baseline_that_accepts_a_mixin_s_request_accepts_each_component_s(project):
    project.write(MIXIN).put("Keys.vue", "")
    check = ("boundaries", "--check", "--baseline", "accepted.json")
    project.put("accepted.json", '{"accepted": ["no_route | list-base.js | default.ask | GET /{}/refs"]}')
    assert "accepts 1 finding.\n" in project.run(*check)
    project.put("accepted.json", '{"accepted": ["no_route | list-base.js | default.ask | GET /{}/links"]}')
    assert "GET /users/{}/refs  Users.vue:4 Users.one" in project.run(*check, status=1)
