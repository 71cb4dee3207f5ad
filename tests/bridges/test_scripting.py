"""Routes and requests in Ruby and PHP."""

import pytest

from bridges.halves import calls, routes


def rails(body):
    return f"=== config/routes.rb\nRails.application.routes.draw do\n{body}\nend\n"


def php(path, body):
    return f"=== {path}\n<?php\n{body}\n"


def listed(text):
    return set(text.split(", "))


def traced(project, files):
    return project.write(files).data("trace_across_languages")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "resources :boats",
            "GET /boats, POST /boats, GET /boats/new, GET /boats/{}/edit, GET /boats/{}, "
            "PATCH /boats/{}, PUT /boats/{}, DELETE /boats/{}",
        ),
        ("resource :dock, except: %i[new edit update]", "GET /dock, POST /dock, DELETE /dock"),
        ("resources(:boats, only: []) { member { delete :destroy } }", "DELETE /boats/{}"),
        ("resources :boats, :cars, :only => :index", "GET /boats, GET /cars"),
        ("resources :boats, path: 'ships', param: :slug, only: [:show]", "GET /ships/{}"),
        (
            "resources :boats, only: [] do\n resources :oars, only: :show\n member { post :sink }\n"
            " collection do\n get 'search'\n end\n get :all, on: :collection\n put :name\nend",
            "GET /boats/{}/oars/{}, POST /boats/{}/sink, GET /boats/search, GET /boats/all, "
            "PUT /boats/{}/name",
        ),
        (
            "namespace :api do\n resources :boats, only: [], shallow: true do\n"
            " resources :oars, only: [:index, :show]\n end\nend",
            "GET /api/boats/{}/oars, GET /api/oars/{}",
        ),
        (
            "scope '/v1', module: :one do\n scope module: :two do\n namespace :a, path: 'b' do\n"
            " root 'c#d'\n end\n end\nend",
            "GET /v1/b",
        ),
        (
            "concern :liked do\n resources :likes, only: :create\nend\n"
            "resources :boats, only: [], concerns: :liked\nresource(:dock, only: []) { concerns :liked }",
            "POST /boats/{}/likes, POST /dock/likes",
        ),
        (
            "match 'a' => 'b#c', via: [:get, :post]\nmatch '*rest', to: 'b#c', via: :all",
            "GET /a, POST /a, ANY /{}",
        ),
        (
            "scope '(:locale)' do\n get 'a(/:page)(.:format)', to: 'b#c'\nend",
            "GET /a, GET /a/{}, GET /{}/a, GET /{}/a/{}",
        ),
        ("if Rails.env.local?\n constraints(id: /x/) { get 'a', to: 'b#c' }\nend", "GET /a"),
    ],
)
def test_rails(project, body, expected):
    assert routes(project, rails(body)) == listed(expected)


def test_rails_follows_drawn_files_and_mounted_engines(project):
    files = rails("namespace(:admin) { draw :admin }\nmount Blog::Engine, at: '/blog'")
    files += """
=== config/routes/admin.rb
get 'stats', to: 'stats#show'
=== blog/config/routes.rb
Blog::Engine.routes.draw { resources :posts, only: :index }
"""
    assert routes(project, files) == {"GET /admin/stats", "GET /blog/posts"}


def test_rails_without_views_has_no_forms(project):
    files = rails("resource :dock, except: :update") + "=== config/application.rb\nconfig.api_only = true"
    assert routes(project, files) == listed("GET /dock, POST /dock, DELETE /dock")


def test_rails_names_what_it_cannot_read(project):
    found = traced(
        project, rails("devise_for :users\nPAGES.each { |page| get page }\nscope(base) { get 'a' }")
    )
    assert (found["routes"], len(found["unread"])) == ([], 3)


def test_sinatra(project):
    files = """
        === classic.rb
        require 'sinatra'
        get('/hello/:name') { 1 }
        post '/files/*' do
        end
        %w[a b].each { |page| get("/#{page}") { 1 } }
        === base.rb
        class Base < Sinatra::Base
        end
        === api.rb
        class Api < Base
          namespace '/api' do
            get { 1 }
            delete('/boats/?') { 1 }
          end
        end
        === grape.rb
        class Other < Grape::API
          get('/grape') { 1 }
        end
    """
    assert routes(project, files) == listed(
        "GET /a, GET /b, GET /hello/{}, POST /files/{}, GET /api, DELETE /api/boats"
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Route::resource('boats', Boats::class);",
            "GET /boats, POST /boats, GET /boats/create, GET /boats/{}/edit, GET /boats/{}, "
            "PATCH /boats/{}, PUT /boats/{}, DELETE /boats/{}",
        ),
        (
            "Route::apiResource('boats.oars', Oars::class)->except(['update', 'destroy']);",
            "GET /boats/{}/oars, POST /boats/{}/oars, GET /boats/{}/oars/{}",
        ),
        ("Route::resource('a.b', 'B')->shallow()->only('index', 'show');", "GET /a/{}/b, GET /b/{}"),
        ("Route::resources(['a' => 'A', 'b' => 'B'], ['only' => ['index']]);", "GET /a, GET /b"),
        (
            "Route::middleware('x')->prefix('a')->group(function () {\n"
            " Route::group(['prefix' => '{b}'], fn () => Route::middleware('y')->post('/', 'C@d'));\n});",
            "POST /a/{}",
        ),
        ("Route::match(['get', 'put'], 'a/{b?}', 'C@d');", "GET /a, PUT /a, GET /a/{}, PUT /a/{}"),
        ("Route::view('/{any}', 'app')->where('any', '.*'); Cache::get('a');", "GET /{}"),
        ("$router->group(['prefix' => 'a'], function ($router) { $router->get('b', 'C@d'); });", "GET /a/b"),
    ],
)
def test_laravel(project, body, expected):
    assert routes(project, php("routes/web.php", body)) == listed(expected)


@pytest.mark.parametrize(
    ("path", "loader", "expected"),
    [
        ("bootstrap/app.php", "", "/api/a"),
        ("bootstrap/app.php", "$app->withRouting(api: __DIR__.'/../routes/api.php');", "/api/a"),
        (
            "bootstrap/app.php",
            "$app->withRouting(api: __DIR__.'/../routes/api.php', apiPrefix: 'v2');",
            "/v2/a",
        ),
        ("app/RouteServiceProvider.php", "Route::prefix('v1')->group(base_path('routes/api.php'));", "/v1/a"),
        ("routes/web.php", "Route::prefix('b')->group(function () { require __DIR__.'/api.php'; });", "/b/a"),
    ],
)
def test_laravel_prefixes_a_file_as_its_loader_says(project, path, loader, expected):
    files = php("routes/api.php", "Route::get('a', 'B@c');") + php(path, loader)
    assert routes(project, files) == {f"GET {expected}"}


def test_symfony(project):
    controllers = r"""
use Symfony\Component\Routing\Attribute\Route;
use OpenApi\Attributes as OA;
#[Route('/boats')]
class Boats {
    const ONE = '/{id<\d{1,3}>}';
    #[Route(path: self::ONE, methods: ['GET', Request::METHOD_PUT])]
    #[OA\Delete(summary: 'only a description')]
    function one() {}
    #[Route('/page/{n}', defaults: ['n' => 1], methods: 'GET')]
    #[Route(['en' => '/all', 'nl' => '/alle'], name: 'all')]
    function all() {}
}
#[Route('/files/{path}', requirements: ['path' => '.+'], methods: ['POST'])]
class Upload { function __invoke() {} }
"""
    other = "use Other\\Get;\nclass A { #[Get('/other')] function b() {} }"
    assert routes(project, php("src/Boats.php", controllers) + php("src/A.php", other)) == listed(
        "GET /boats/{}, PUT /boats/{}, GET /boats/page/{}, GET /boats/page, ANY /boats/all, "
        "ANY /boats/alle, POST /files/{}"
    )


def test_symfony_reads_prefixes_and_routes_from_yaml(project):
    controller = r"""
use Symfony\Component\Routing\Attribute\Route;
#[Route('/a')]
class A { function __invoke() {} }
"""
    settings = """
=== config/routes.yaml
api:
    resource:
        path: ../src/Api/
        namespace: App
    prefix: '/api' # for the front end
when@dev:
    ping:
        path: /ping
        methods: [GET]
"""
    files = php("src/Api/A.php", controller) + php("src/Apiary/A.php", controller) + settings
    assert routes(project, files) == listed("ANY /api/a, ANY /a, GET /ping")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Net::HTTP.get(URI('http://localhost/a'))", "GET /a"),
        ('uri = URI.parse("#{host}/a/#{id}")\nNet::HTTP::Put.new(uri.request_uri)', "PUT /a/{}"),
        ("Net::HTTP.start(host) { |http| http.delete('/a'); cache.get('/b') }", "DELETE /a"),
        ("http = Net::HTTP.new(host)\nhttp.post('/a', body)", "POST /a"),
        ("Faraday.get('https://example.com/a')", "external"),
        ("api = Faraday.new('http://localhost/v1')\napi.get('a')\napi.put('/b')", "GET /v1/a, PUT /b"),
        (
            "class A\n def api\n @api ||= Faraday.new(url: 'http://localhost/v1')\n end\n"
            " def all\n api.get('a')\n end\nend",
            "GET /v1/a",
        ),
        ("api = Faraday.new('http://localhost/v1')\napi.post { |request| request.url 'a' }", "POST /v1/a"),
        (
            "class A\n def connection\n Faraday.new('http://localhost/v1')\n end\nend\n"
            "def all(client)\n client.connection.get('a')\n client.cache.get('b')\nend",
            "GET /v1/a",
        ),
        ("HTTParty.post('http://localhost/a', body: {})", "POST /a"),
        (
            "class A\n include HTTParty\n base_uri 'http://localhost/v1'\n"
            ' def one(id)\n self.class.get("/a/#{id}")\n options.delete(:b)\n end\nend',
            "GET /v1/a/{}",
        ),
    ],
)
def test_ruby_clients(project, body, expected):
    assert calls(project, f"=== client.rb\n{body}") == expected.split(", ")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "$api = new \\GuzzleHttp\\Client(['base_uri' => 'http://localhost/v1/']);\n"
            "$api->get('a');\n$api->request('PUT', '/b');",
            "GET /v1/a, PUT /b",
        ),
        (
            "use GuzzleHttp\\Client;\nclass A {\n"
            " function __construct() { $this->api = new Client(['base_uri' => 'http://localhost/v1/']); }\n"
            ' function b($id) { $this->api->deleteAsync("a/{$id}"); $this->cache->get("/c"); }\n}',
            "DELETE /v1/a/{}",
        ),
        (
            "use Illuminate\\Support\\Facades\\Http;\nHttp::withToken($t)->post(config('url') . '/a');\n"
            "Http::baseUrl('http://localhost/v1')->get('/b');\nHttp::get('https://example.com/c');",
            "POST /a, GET /v1/b, external",
        ),
        (
            "use Symfony\\Contracts\\HttpClient\\HttpClientInterface;\nclass A {\n"
            " function __construct(private HttpClientInterface $http) {}\n"
            " function b($id) { $this->http->request('PATCH', sprintf('/a/%d', $id)); }\n}",
            "PATCH /a/{}",
        ),
    ],
)
def test_php_clients(project, body, expected):
    assert calls(project, php("client.php", body)) == expected.split(", ")


def test_another_librarys_client_is_not_guzzle(project):
    body = "use GuzzleHttp\\Utils;\nuse Predis\\Client;\n$redis = new Client();\n$redis->get('/a');"
    assert calls(project, php("cache.php", body)) == []


@pytest.mark.parametrize(
    "server",
    [
        rails("namespace(:api) { resources :boats }")
        + "=== app/controllers/api/boats_controller.rb\nclass Api::BoatsController\n def show\n end\nend\n",
        php("routes/api.php", "use App\\Boats as B;\nRoute::apiResource('boats', B::class);")
        + php("app/Boats.php", "namespace App;\nclass Boats {\n function show() {}\n}"),
        php("routes/api.php", "Route::get('boats/{id}', 'Boats@show');")
        + php("app/Boats.php", "class Boats {\n function show() {}\n}"),
        php("routes/api.php", "Route::controller(Boats::class)->get('boats/{id}', 'show');")
        + php("app/Boats.php", "class Boats {\n function show() {}\n}"),
    ],
)
def test_the_controllers_action_is_called_by_the_front_end(project, server):
    client = "=== web/boats.js\nfunction loadBoat(id) { fetch(`/api/boats/${id}`) }"
    assert "loadBoat" in str(project.write(server + client).data("find_references", name="show"))


def test_a_format_suffix_does_not_turn_a_word_into_an_id(project):
    report = project.write("""
        === config/routes.rb
        Rails.application.routes.draw do
          resources :users, only: :show do
            get :banned, on: :collection
          end
        end
        === ui.js
        fetch("/users/banned.json")
    """).data("trace_across_languages")
    assert report["routes"][report["calls"][0]["route"]]["path"] == "/users/banned"
