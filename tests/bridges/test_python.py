"""Python's servers and clients, and OpenAPI files."""

import json

from bridges.halves import calls, routes


def unread(project):
    return len(project.data("trace_across_languages")["unread"])


def test_fastapi_prefixes_compose_through_imports_and_subclasses(project):
    files = """
        === boats.py
        from fastapi import APIRouter
        class GuardedRouter(APIRouter): pass
        router = GuardedRouter(prefix="/boats")
        @router.get("/{n}")
        def boat(n): pass
        @router.api_route("", methods=["POST", "PUT"])
        def save(): pass
        === main.py
        from fastapi import FastAPI
        from boats import router as fleet
        app = FastAPI()
        app.include_router(fleet, prefix="/v2")
        def ping(): pass
        app.add_api_route("/ping", ping)
        app.head("/ping")(ping)
        app.openapi().get("/paths", {})
    """
    assert routes(project, files) == {
        "GET /v2/boats/{}",
        "POST /v2/boats",
        "PUT /v2/boats",
        "GET /ping",
        "HEAD /ping",
    }


def test_flask_views_may_be_classes(project):
    files = """
        === app.py
        from flask import Blueprint, Flask
        from flask.views import MethodView
        from flask_restx import Api, Namespace, Resource
        app = Flask(__name__)
        bp = Blueprint("api", __name__, url_prefix="/old")
        api = Api(bp, prefix="/v1")
        docks = Namespace("docks")
        class Readable(MethodView):
            def get(self): pass
        class Boat(Readable):
            def delete(self): pass
        class Oar(Resource):
            def put(self): pass
        @docks.route("/<int:n>")
        class Dock(Resource):
            def patch(self): pass
        bp.add_url_rule("/boats/<n>", view_func=Boat.as_view("boat"))
        api.add_resource(Oar, "/oars", "/oars/<n>")
        api.add_namespace(docks)
        app.register_blueprint(bp, url_prefix="/api")
    """
    assert routes(project, files) == {
        "GET /api/boats/{}",
        "DELETE /api/boats/{}",
        "PUT /api/v1/oars",
        "PUT /api/v1/oars/{}",
        "PATCH /api/v1/docks/{}",
    }


def test_django_patterns_are_read_from_the_root_down(project):
    files = r"""
        === site/settings.py
        ROOT_URLCONF = "site.urls"
        === site/urls.py
        from django.urls import include, path, re_path
        from docks import urls as dock_urls
        from boats.views import page
        old = [re_path(r"^log\.txt$", page), re_path(r"^(?P<year>\d{4})/(?:p(\d+)/)?$", page)]
        urlpatterns = [path("boats/", include(("boats.urls", "boats"))), path("old/", include(old))]
        if DEBUG:
            urlpatterns += [path("docks/", include(dock_urls))]
        urlpatterns.append(path("auth/", include("django.contrib.auth.urls")))
        urlpatterns = [path("v2/", include(urlpatterns))]
        === docks/urls.py
        from django.urls import path
        from boats import views
        urlpatterns = [path("<path:rest>", views.page)]
        === stray/urls.py
        from django.urls import path
        urlpatterns = [path("stray/", view)]
        === boats/urls.py
        from django.urls import path
        from . import views
        urlpatterns = [
            path("", csrf_exempt(views.Boats.as_view())),
            path("<int:n>/sink", views.sink),
            path("<int:n>/", views.Boat.as_view()),
        ]
        === boats/views.py
        from django.views import generic
        from rest_framework.generics import RetrieveUpdateDestroyAPIView
        def page(request): pass
        @require_http_methods(["POST", "DELETE"])
        def sink(request, n): pass
        class Boats(LoginRequiredMixin, generic.ListView):
            def post(self, request): pass
        class Boat(RetrieveUpdateDestroyAPIView):
            http_method_names = ["get", "patch"]
    """
    assert routes(project, files) == {
        "GET /v2/boats/",
        "POST /v2/boats/",
        "POST /v2/boats/{}/sink",
        "DELETE /v2/boats/{}/sink",
        "GET /v2/boats/{}/",
        "PATCH /v2/boats/{}/",
        "ANY /v2/docks/{}",
        "ANY /v2/old/log.txt",
        "ANY /v2/old/{}/",
        "ANY /v2/old/{}/p{}/",
    }
    assert unread(project) == 2


def test_rest_framework_routers_serve_the_actions_of_their_viewsets(project):
    files = """
        === views.py
        from rest_framework import mixins, viewsets
        class Boats(viewsets.ReadOnlyModelViewSet):
            def destroy(self, request, pk): pass
            @action(detail=True, methods=["post"], url_path="set-sail")
            def sail(self, request, pk): pass
            @sail.mapping.delete
            def moor(self, request, pk): pass
            @action(detail=False)
            def recent(self, request): pass
        class Docks(mixins.UpdateModelMixin, viewsets.GenericViewSet): pass
        === urls.py
        from django.urls import include, path
        from rest_framework.routers import SimpleRouter
        from views import Boats, Docks
        router = SimpleRouter(trailing_slash=False)
        router.register("boats", Boats)
        router.register(r"docks", Docks)
        urlpatterns = [path("api/", include(router.urls)), path("all", Boats.as_view({"get": "list"}))]
    """
    assert routes(project, files) == {
        "GET /all",
        "GET /api/boats",
        "GET /api/boats/recent",
        "GET /api/boats/{}",
        "DELETE /api/boats/{}",
        "POST /api/boats/{}/set-sail",
        "DELETE /api/boats/{}/set-sail",
        "PUT /api/docks/{}",
        "PATCH /api/docks/{}",
    }


def test_routers_may_be_derived_and_nested(project):
    files = """
        === urls.py
        from rest_framework import mixins
        from rest_framework_nested import routers
        class Listed(mixins.ListModelMixin): pass
        class Harbour(routers.SimpleRouter): pass
        docks = Harbour()
        docks.register("docks", Listed)
        boats = routers.NestedSimpleRouter(docks, "docks", lookup="dock")
        boats.register("boats", Listed)
        urlpatterns = docks.urls + boats.urls
    """
    assert routes(project, files) == {"GET /docks/", "GET /docks/{}/boats/"}


def test_described_operations_stand_under_their_server(project):
    server = {"url": "https://{host}/{version}", "variables": {"version": {"default": "v2"}}}
    paths = {"/boats/{n}": {"parameters": [], "get": {}, "put": {"servers": [{"url": "/edit"}]}}}
    files = f"""
        === openapi.json
        {json.dumps({"openapi": "3.1.0", "servers": [server], "paths": paths})}
        === swagger.json
        {json.dumps({"swagger": "2.0", "basePath": "/v1", "paths": {"/docks": {"post": {}}, "/odd": 1}})}
        === broken/openapi.json
        {{"openapi": "3.0.0", "paths":
        === a.py
        pass
    """
    assert routes(project, files) == {"GET /v2/boats/{}", "PUT /edit/boats/{}", "POST /v1/docks"}
    assert unread(project) == 1


def test_modules_and_sessions_send_requests(project):
    files = """
        === a.py
        import aiohttp
        import httpx as hx
        import requests
        from requests import Session, put
        BASE = "http://localhost:8000"
        class Harbour:
            def __init__(self, session: Session | None):
                self.session = session
            def send(self, method, path):
                return self.session.request(method, BASE + path)
            def sink(self, n):
                self.send("DELETE", f"/boats/{n}")
        async def sail():
            requests.get(f"{BASE}/boats").json().get("/name")
            put(url=BASE + "/oars")
            hx.Client(base_url=BASE + "/v2").post("/docks")
            async with aiohttp.ClientSession() as session:
                await session.ws_connect(BASE + "/log")
            requests.get("https://example.org/tides")
        def no_request(requests: dict, response: hx.Response):
            requests.get("/boats")
            response.headers.get("/boats")
    """
    assert calls(project, files) == [
        "DELETE /boats/{}",
        "GET /boats",
        "PUT /oars",
        "POST /v2/docks",
        "GET /log",
        "external",
    ]


def test_a_derived_session_is_seen_through_a_property(project):
    files = """
        === a.py
        import requests
        class Api(requests.Session): pass
        class Boat:
            @property
            def api(self):
                return Api()
            def sink(self):
                self.api.delete(f"/boats/{self.n}")
    """
    assert calls(project, files) == ["DELETE /boats/{}"]


def test_urllib_posts_when_it_has_a_body(project):
    files = """
        === a.py
        import urllib.request
        from urllib.request import Request, urlopen
        urllib.request.urlopen("http://localhost/boats")
        urlopen("http://localhost/docks", b"{}")
        prepared = Request("http://localhost/oars", data=b"{}", method="PUT")
        urlopen(prepared)
    """
    assert calls(project, files) == ["GET /boats", "POST /docks", "PUT /oars"]


def test_the_default_of_a_setting_says_whose_server_is_called(project):
    files = """
        === app.py
        import os, requests
        from flask import Flask
        app = Flask(__name__)
        @app.get("/api/places/search")
        def search():
            requests.get(os.environ.get("MAPS", "https://maps.example.org") + "/search")
            requests.get(os.getenv("OWN", "http://localhost/api") + "/places/search")
            requests.get(os.getenv("OPEN", "") + "/places/search")
    """
    assert calls(project, files) == ["external", "GET /api/places/search", "GET /api/places/search"]
