import json


def test_flask_and_express_routes_join_fetch_calls(project):
    project.write("""
        === api/app.py
        boats = Blueprint("boats", __name__, url_prefix="/v2")
        @boats.route("/boats/<int:n>", methods=["GET", "DELETE"])
        def boat(n): return open("/var/boats").read().split("/boats/")
        @boats.get("/boats/new")
        def blank(): ...
        === api/server.js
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
    assert [(call["line"], call["status"], call["route"]) for call in report["calls"]] == [
        (2, "matched", 1),
        (3, "matched", 2),
        (4, "matched", 3),
        (5, "wrong_method", 3),
        (6, "no_route", None),
        (7, "external", None),
        (8, "dynamic", None),
        (9, "matched", 4),
    ]
    assert "Calls with no route:\n  GET /v2/ships  web/ui.ts:6 load" in project.run(
        "boundaries", "--check", status=1
    )
    filtered = json.loads(project.run("boundaries", "--json", "--check", "--filter", "/files"))
    assert filtered["routes"][filtered["calls"][0]["route"]]["path"] == "/files/{}"


def test_other_ways_to_declare_a_literal_route(project):
    project.write("""
        === a.py
        @app.route("/any", methods=METHODS)
        def anything(): ...
        app.add_url_rule("/added", "name", anything)
        === s.js
        const app = express()
        app.route('/book').get(show).post(save)
        app.put(['/a', '/u/:id?'], save)
    """)
    routes = {
        f"{route['method']} {route['path']}" for route in project.data("trace_across_languages")["routes"]
    }
    assert routes == {"ANY /any", "GET /added", "GET /book", "POST /book", "PUT /a", "PUT /u", "PUT /u/{}"}
