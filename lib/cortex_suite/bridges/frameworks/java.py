"""Spring and JAX-RS, whose routes are annotations that a class has or inherits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..declarations import Declaration, concrete_classes, types_in
from ..expressions import Call, Expr
from ..halves import ANY_METHOD, HOLE, METHODS, Route, Unread, joined
from ..routers import methods_in, routes_at
from ..source import Candidates, Project, Source
from ..strings import texts

MAPPINGS = {"RequestMapping": ANY_METHOD, **{f"{method.title()}Mapping": method for method in METHODS}}
_SPRING_ROOTS = (
    "server.servlet.context-path",
    "server.context-path",
    "spring.webflux.base-path",
    "spring.mvc.servlet.path",
)
_JAX_RS_ROOTS = ("server.servlet.context-path", "quarkus.http.root-path")
_JAX_RS_APPLICATION = ("quarkus.rest.path", "quarkus.resteasy.path", "spring.jersey.application-path")
_SETTINGS_NAMES = ("bootstrap", "application")
_SETTINGS_ENDINGS = (".yml", ".yaml", ".properties")  # of two that set a key, the later wins
_SETTING = re.compile(r"( *+)([\w.-]++) *+[:=] *+((?:\S++|\s++(?=[^\s#]))*+)(?:\s++(?:#.*+\s*+)?)?")
_PLACEHOLDER = re.compile(r"\$\{([^{}:]*)(?::([^{}]*))?\}")
_MAX_LOCATORS = 4


class Settings:
    """What `application.properties` and `application.yml` say for the module that holds a file."""

    def __init__(self, project: Project) -> None:
        self._by_module: dict[str, dict[str, str]] = {}
        for name in _SETTINGS_NAMES:
            for path, settings in _settings_named(project, f"src/main/resources/{name}"):
                self._by_module.setdefault(_module_of(path), {}).update(settings)
        for known in self._by_module.values():
            # A Spring Cloud Config server keeps the rest in a file that is named after the service.
            if service := known.get("spring.application.name"):
                for _, settings in _settings_named(project, f"/{service}"):
                    known.update(settings)

    def root(self, source: Source, keys: Iterable[str]) -> str:
        """The paths that these keys hold, joined. One that the deployment decides counts as empty."""
        paths = (self.expanded(source, f"${{{key}:}}") for key in keys)
        return joined(*paths).replace(HOLE, "").rstrip("/")

    def expanded(self, source: Source, text: str) -> str:
        """With each `${key:default}` filled in."""
        known = self._by_module.get(_module_of(source.path), {})

        def value(match: re.Match[str]) -> str:
            return known.get(_relaxed(match[1]), HOLE if match[2] is None else match[2])

        # Twice, as a setting is often `${VARIABLE:default}` itself.
        return _PLACEHOLDER.sub(value, _PLACEHOLDER.sub(value, text))

    def paths(self, given: Expr | None) -> list[str]:
        """The paths that an annotation's argument lists; an empty one if it has none."""
        elements = given.elements() if given else []
        return [self.expanded(each.source, text.value) for each in elements for text in texts(each)] or [""]


def _module_of(path: str) -> str:
    return path.rpartition("src/main/")[0]


def _settings_named(project: Project, stem: str) -> Iterator[tuple[str, dict[str, str]]]:
    for ending in _SETTINGS_ENDINGS:
        yield from ((path, _settings_in(text)) for path, text in project.documents(stem + ending).items())


def _settings_in(text: str) -> dict[str, str]:
    """Properties, or the scalars of YAML's first document: later ones are for profiles."""
    found = {}
    parents: list[tuple[int, str]] = []
    for line in text.removeprefix("---").partition("\n---")[0].splitlines():
        if match := _SETTING.fullmatch(line):
            indent, key, value = len(match[1]), match[2], match[3]
            parents = [each for each in parents if each[0] < indent]
            if value:
                found[_relaxed(".".join([*(name for _, name in parents), key]))] = value.strip("'\"")
            else:
                parents.append((indent, key))
    return found


def _relaxed(key: str) -> str:
    """Spring takes `context-path` and `contextPath` for one key."""
    return key.lower().replace("-", "").replace("_", "")


def path_argument(annotations: list[Call]) -> Expr | None:
    return annotations[0].argument(0, "value", "path", "url") if annotations else None


def methods_of_mapping(mapping: Call) -> list[str]:
    listed = mapping.argument(None, "method")
    return methods_in(listed) if listed else [MAPPINGS[mapping.name]]


def routes(project: Project) -> Iterator[Route | Unread]:
    mapped = project.calling("java", [*MAPPINGS, "RestController"])
    annotated = project.calling("java", ["Path"])
    resources = Candidates(project, [source.path for source in annotated if source.imports(".ws.rs")])
    if not mapped and not resources:
        return
    settings = Settings(project)
    for controller in concrete_classes(project, "java", mapped):
        if any(each.name.endswith(("Controller", "RequestMapping")) for each in controller.annotations):
            yield from _spring_routes(controller, settings)
    for resource in concrete_classes(project, "java", resources):
        if own := resource.inherited("Path"):
            root = _jax_rs_root(resource, settings)
            yield from _jax_rs_routes(resource, joined(root, settings.paths(path_argument(own))[0]), settings)


def _spring_routes(controller: Declaration, settings: Settings) -> Iterator[Route | Unread]:
    root = settings.root(controller.source, _SPRING_ROOTS)
    shared = controller.inherited("RequestMapping")
    prefixes = settings.paths(path_argument(shared))
    for overrides in controller.overrides():
        mapping = next((found for each in overrides for found in each.annotated(*MAPPINGS)), None)
        if mapping is None:
            continue
        methods = methods_of_mapping(mapping)
        if shared and methods == [ANY_METHOD]:
            methods = methods_of_mapping(shared[0])
        for prefix in prefixes:
            for path in settings.paths(path_argument([mapping])):
                yield from _declared(methods, joined(root, prefix, path), mapping, overrides[0])


def _jax_rs_root(resource: Declaration, settings: Settings) -> str:
    module = _module_of(resource.place.file)
    sources = resource.project.calling("java", ["ApplicationPath"])
    applications = types_in(resource.project, (each for each in sources if _module_of(each.path) == module))
    annotated = [found for each in applications for found in each.annotated("ApplicationPath")]
    own = settings.root(resource.source, _JAX_RS_APPLICATION) or settings.paths(path_argument(annotated))[0]
    return joined(settings.root(resource.source, _JAX_RS_ROOTS), own.removesuffix("*"))


def _jax_rs_routes(
    resource: Declaration, prefix: str, settings: Settings, locators: int = 0
) -> Iterator[Route | Unread]:
    for overrides in resource.overrides():
        method = next((each for each in overrides if each.annotated("Path", *METHODS)), None)
        if method is None:
            continue
        path = joined(prefix.rstrip("/"), settings.paths(path_argument(method.annotated("Path")))[0])
        if verbs := method.annotated(*METHODS):
            yield from _declared([each.name for each in verbs], path, verbs[0], overrides[0])
        elif locators < _MAX_LOCATORS and (returned := method.types_named(method.item.type)):
            # With a path and no verb, it hands the rest of the path to the object that it returns.
            yield from _jax_rs_routes(returned[0], path, settings, locators + 1)
        else:
            yield Unread(method.place, "its sub-resource is chosen at run time")


def _declared(
    methods: list[str], path: str, annotation: Call, handler: Declaration
) -> Iterator[Route | Unread]:
    if HOLE in path:
        yield Unread(annotation.place, "its path is computed")
    else:
        yield from routes_at(methods, path, annotation.place, handler.place)
