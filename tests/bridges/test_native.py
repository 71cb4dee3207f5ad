"""Routes and requests in Go, Rust and C++."""

from bridges.halves import calls, routes


def go(module, body, package="main"):
    return f'=== {package}/{package}.go\npackage {package}\nimport ("net/http"; "{module}")\n{body}\n'


def test_net_http_patterns_and_stripped_prefixes(project):
    body = """
func books() *http.ServeMux {
    mux := http.NewServeMux()
    mux.HandleFunc("GET /books/{id}", show)
    mux.HandleFunc("POST example.com/books/{$}", show)
    return mux
}
func main() {
    api := http.NewServeMux()
    api.Handle("/v1/", http.StripPrefix("/v1", books()))
    http.Handle("/api/", http.StripPrefix("/api", api))
    http.HandleFunc("/files/", show)
    http.HandleFunc(fmt.Sprintf("DELETE %s/{rest...}", "/trash"), show)
}"""
    assert routes(project, go("fmt", body)) == {
        "GET /api/v1/books/{}",
        "POST /api/v1/books/",
        "ANY /files/{}",
        "DELETE /trash/{}",
    }


def test_gin_groups_are_followed_into_another_package(project):
    main = """=== go.mod
module shop
=== main.go
package main
import ("github.com/gin-gonic/gin"; "shop/books")
func main() {
    r := gin.Default()
    v1 := r.Group("/api").Group("v1", auth)
    books.Register(v1.Group("/books"))
    r.Handle("PUT", "/ping", ping)
}
"""
    books = """
func Register(r *gin.RouterGroup) {
    r.GET("", list)
    r.Use(auth).DELETE("/:id", auth, list)
}
func list(c *gin.Context) { c.Get("user") }"""
    files = main + go("github.com/gin-gonic/gin", books, "books")
    assert routes(project, files) == {"GET /api/v1/books", "DELETE /api/v1/books/{}", "PUT /ping"}


def test_echo(project):
    body = """
func main() {
    e := echo.New()
    g := e.Group("/admin")
    g.POST("/users/:id", save, auth)
    g.Match([]string{http.MethodGet, "PUT"}, "/both", save)
}
func save(c echo.Context) { c.Response().Header().Add("a", "b") }"""
    assert routes(project, go("github.com/labstack/echo/v4", body)) == {
        "POST /admin/users/{}",
        "GET /admin/both",
        "PUT /admin/both",
    }


def test_chi_routes_groups_and_mounts(project):
    body = """
type Shelf struct{}
func (s Shelf) Routes() chi.Router {
    r := chi.NewRouter()
    r.Get("/", list)
    return r
}
func admin(r chi.Router) { r.Method("PUT", "/keys", list) }
func main() {
    r := chi.NewRouter()
    r.Route("/api", func(r chi.Router) {
        r.Group(func(r chi.Router) { r.With(auth).Post("/books/{id:[0-9]+}", list) })
        r.Mount("/shelves", Shelf{}.Routes())
        r.Route("/admin", admin)
    })
}"""
    assert routes(project, go("github.com/go-chi/chi/v5", body)) == {
        "POST /api/books/{}",
        "GET /api/shelves",
        "PUT /api/admin/keys",
    }


def test_gorilla_takes_methods_from_either_side(project):
    body = """
func add(r *mux.Router) {
    r.HandleFunc("/books/{id}", show).Name("book").Methods("GET", http.MethodPut)
    r.Methods("POST").Path("/books").HandlerFunc(show)
}
func main() {
    r := mux.NewRouter()
    add(r.PathPrefix("/api").Subrouter())
    r.PathPrefix("/static/").Handler(files)
}"""
    assert routes(project, go("github.com/gorilla/mux", body)) == {
        "GET /api/books/{}",
        "PUT /api/books/{}",
        "POST /api/books",
        "ANY /static/{}",
    }


def test_a_table_of_go_routes_is_not_guessed(project):
    body = """
var table = []Row{{Method: "GET", Path: "/a"}, {Method: "POST", Path: "/b"}}
func add(r *mux.Router, path string) {
    for _, row := range table { r.HandleFunc(row.Path, show).Methods(row.Method) }
    r.Path(path).Handler(show)
}"""
    assert routes(project, go("github.com/gorilla/mux", body)) == set()
    assert len(project.data("trace_across_languages")["unread"]) == 2


def test_a_mux_behind_middleware_is_no_route_itself(project):
    body = """
func logged(next http.Handler) http.Handler { return http.HandlerFunc(func(w Writer, r *Request) {}) }
func main() {
    api := http.NewServeMux()
    api.HandleFunc("GET /v1/books", show)
    http.Handle("/v1/", logged(api))
}"""
    assert routes(project, go("fmt", body)) == {"GET /v1/books"}


def test_go_requests_and_their_wrappers(project):
    body = """
type API struct { base string; client *http.Client }
func (a *API) do(method, path string) { http.NewRequestWithContext(ctx, method, a.base+path, nil) }
func (a *API) Drop(id int) { a.do(http.MethodDelete, fmt.Sprintf("/books/%d", id)) }
func (a *API) List() { a.client.Get(a.base + "/books") }
func ping(r *http.Request) {
    answer, _ := http.Get("http://localhost:8080/ping")
    answer.Header.Get("Location")
    r.URL.Query().Get("a/b")
}"""
    assert calls(project, go("fmt", body)) == ["DELETE /books/{}", "GET /books", "GET /ping"]


def test_resty_has_a_base_url(project):
    body = """
func main() {
    client := resty.New()
    client.SetBaseURL("http://localhost/api")
    answer, _ := client.R().SetBody(book).Put("/books/{id}")
    answer.Header().Get("Location")
}"""
    assert calls(project, go("github.com/go-resty/resty/v2", body)) == ["PUT /api/books/{}"]


def test_axum_nests_and_merges_across_files(project):
    files = """=== src/main.rs
use axum::{routing::any, Router};
mod books;
fn main() {
    let api = Router::new().merge(books::router()).route("/", any(root));
    let app = Router::new().nest("/api", api.layer(cors));
}
=== src/books.rs
use axum::{routing::get, Router};
pub fn router() -> Router {
    Router::new().route("/books/:id", get(show).delete(remove).layer(auth)).route("/f/{*rest}", get(show))
}"""
    assert routes(project, files) == {
        "ANY /api",
        "GET /api/books/{}",
        "DELETE /api/books/{}",
        "GET /api/f/{}",
    }


def test_actix_scopes_resources_and_attributes(project):
    files = """=== src/main.rs
use actix_web::{web, App};
mod books;
fn main() {
    HttpServer::new(|| App::new().service(web::scope("/api").configure(books::config)));
}
=== src/books.rs
use actix_web::{get, route, web};
#[get("/{id}")]
async fn show() {}
#[route("/both", method = "PUT", method = "PATCH")]
async fn both() {}
#[get("/forgotten")]
async fn forgotten() {}
pub fn config(cfg: &mut web::ServiceConfig) {
    cfg.service(web::scope("/books").service(show).service(both).route("", web::post().to(add)));
    cfg.service(web::resource("/tags").route(web::get().to(add)).delete(add));
}"""
    assert routes(project, files) == {
        "GET /api/books/{}",
        "PUT /api/books/both",
        "PATCH /api/books/both",
        "POST /api/books",
        "GET /api/tags",
        "DELETE /api/tags",
    }


def test_rocket_mounts_lists_of_handlers(project):
    files = """=== src/main.rs
mod books;
#[get("/<file..>")]
fn files() {}
fn rocket() -> _ { rocket::build().mount("/static", routes![files]).mount("/api", all()) }
fn all() -> Vec<Route> {
    let mut found = routes![books::show];
    found.append(&mut books::routes());
    found
}
=== src/books.rs
#[get("/books/<id>?<full>", rank = 2)]
pub fn show() {}
#[post("/books", data = "<book>")]
fn add() {}
pub fn routes() -> Vec<Route> { routes![add] }"""
    assert routes(project, files) == {
        "GET /static/{}",
        "GET /api/books/{}",
        "POST /api/books",
    }


def test_reqwest(project):
    files = """=== src/main.rs
use reqwest::{Client, Method};
const BASE: &str = "http://localhost/api";
async fn run(client: &Client, id: u32, shared: Shared) {
    let answer = reqwest::get(format!("{BASE}/books")).await?;
    answer.headers().get("location");
    let request = client.request(Method::PUT, &format!("{}/books/{}", BASE, id));
    shared.http.delete(format!("{BASE}/tags/{id}")).bearer_auth(token).send().await?;
}"""
    assert calls(project, files) == [
        "GET /api/books",
        "PUT /api/books/{}",
        "DELETE /api/tags/{}",
    ]


def test_httplib_tells_its_server_from_its_client(project):
    files = r"""=== main.cpp
#include <httplib.h>
void serve(httplib::Server &server, std::unique_ptr<httplib::Server> other) {
    server.Get(R"(/books/(\d+))", show).Post("/books/:id/tags", show);
    other->Delete("/files/.*", [](const httplib::Request &, httplib::Response &) {});
}
void ask(int id) {
    httplib::Client client("localhost", 8080);
    client.Get("/books/" + std::to_string(id));
    httplib::Client foreign("https://example.org");
    foreign.Get("/weather");
}"""
    assert routes(project, files) == {"GET /books/{}", "POST /books/{}/tags", "DELETE /files/{}"}
    assert calls(project, files) == ["GET /books/{}", "external"]


def test_crow_rules_and_blueprints(project):
    files = """=== main.cpp
#include "crow.h"
int main() {
    crow::SimpleApp app;
    CROW_ROUTE(app, "/books/<int>").methods("PUT"_method, crow::HTTPMethod::Post)([](int id) {});
    CROW_ROUTE(app, "/files/<path>")([](std::string name) {});
    crow::Blueprint api("api");
    crow::Blueprint tags("tags", "static");
    CROW_BP_ROUTE(tags, "/all")([] {});
    api.register_blueprint(tags);
    app.register_blueprint(api);
}"""
    assert routes(project, files) == {
        "PUT /books/{}",
        "POST /books/{}",
        "GET /files/{}",
        "GET /api/tags/all",
    }


def test_cpr(project):
    files = """=== main.cpp
#include <cpr/cpr.h>
const std::string base = "http://localhost/api";
void add() { cpr::Post(cpr::Body{"{}"}, cpr::Url{base + "/books"}); }"""
    assert calls(project, files) == ["POST /api/books"]


def test_a_group_may_be_named_like_an_imported_package(project):
    files = """
        === a.go
        package a
        import ("github.com/gin-gonic/gin"; "example.com/app/auth")
        func routes(r *gin.Engine) {
            auth := r.Group("/api")
            auth.GET("/groups", list)
        }
    """
    assert routes(project, files) == {"GET /api/groups"}


def test_fiber_and_any_router_that_is_spelled_like_gin(project):
    body = """
func main() {
    app := fiber.New()
    app.Group("/v1").Get("/books/:id", show)
    api := server.Router.Group("/api")
    api.POST("/books", show).Bind(admin)
    redis.GET("key", 1)
}"""
    assert routes(project, go("github.com/gofiber/fiber/v2", body)) == {"GET /v1/books/{}", "POST /api/books"}


def test_a_method_value_is_the_handler_however_its_object_was_come_by(project):
    body = """
type Books struct{}
type Shop struct{ books *Books }
func NewBooks() *Books { return &Books{} }
func (b *Books) List(c *gin.Context) {}
func (s *Shop) List(c *gin.Context) {}
func (s *Shop) mount(r *gin.Engine, given *Books) {
    made := NewBooks()
    literal := &Books{}
    r.GET("/own", s.List)
    r.GET("/field", s.books.List)
    r.GET("/given", given.List)
    r.GET("/made", made.List)
    r.GET("/literal", auth(literal.List))
}"""
    found = project.write(go("github.com/gin-gonic/gin", body)).data("trace_across_languages")["routes"]
    assert [each["item"] for each in found] == ["Shop.List", *["Books.List"] * 4]


def test_the_name_of_a_flag_is_no_path(project):
    body = 'func main() { url := flag.String("url", "", "where"); http.Get(*url) }'
    assert calls(project, go("flag", body)) == ["dynamic"]
