import json

import pytest

from cortex_suite.core import workspace
from cortex_suite.hosts.event import Change
from cortex_suite.watch import dependencies
from cortex_suite.watch.dependencies import Move

# Each has `%` where one package's version stands.
MANIFESTS = [
    ("Cargo.toml", "wgpu", '[package]\nversion = "0.1.0"\n[dependencies]\nwgpu = "%"\n'),
    ("Cargo.toml", "wgpu", '[dependencies]\nwgpu = { features = ["a"], version = "%" }\n'),
    ("Cargo.toml", "wgpu", '[dependencies.wgpu]\noptional = true\nversion = "%"\n'),
    ("Cargo.toml", "wgpu", '[workspace.dependencies]\nwgpu.version = "%"\n'),
    (
        "Cargo.lock",
        "wgpu",
        '[[package]]\nname = "log"\nversion = "1"\n\n[[package]]\nname = "wgpu"\nversion = "%"\n',
    ),
    (
        "pyproject.toml",
        "pillow",
        '[project]\ndependencies = ["rich", "pillow[avif]==%; os_name == \'nt\'"]\n',
    ),
    ("pyproject.toml", "pillow", '[tool.poetry.dependencies]\npillow = "%"\n'),
    ("requirements/dev.txt", "pillow", "rich\npillow==% \\\n    --hash=sha256:00\n"),
    ("requirements.in", "pillow", "pillow @ git+https://example.com/pillow.git@%\n"),
    ("setup.py", "pillow", "setup(version='1', install_requires=['pillow == %'])\n"),
    ("setup.cfg", "pillow", "[options]\ninstall_requires =\n    pillow==%\n"),
    ("Pipfile", "pillow", '[packages]\npillow = "==%"\n'),
    ("Pipfile.lock", "pillow", '{"default": {"pillow": {\n"hashes": ["a"],\n"version": "==%"}}}\n'),
    ("uv.lock", "pillow", '[[package]]\nname = "pillow"\nversion = "%"\n'),
    ("package.json", "@scope/kit", '{"version": "3.0.0", "dependencies": {"@scope/kit": "%"}}\n'),
    ("package-lock.json", "ms", '{"packages": {"node_modules/a/node_modules/ms": {\n"version": "%"}}}\n'),
    ("yarn.lock", "@scope/kit", '"@scope/kit@^1", "@scope/kit@^1.1":\n  version "%"\n'),
    ("yarn.lock", "ms", '"ms@npm:^1":\n  version: %\n'),
    ("pnpm-lock.yaml", "@scope/kit", "packages:\n  '@scope/kit@%':\n    resolution: {}\n"),
    (
        "pom.xml",
        "org.h:core",
        "<dependency>\n<groupId>org.h</groupId>\n<artifactId>core</artifactId>\n<version>%</version>",
    ),
    (
        "pom.xml",
        "netty",
        "<n.version>%</n.version><dependency><artifactId>netty</artifactId><version>${n.version}</version>",
    ),
    ("pom.xml", "jackson", "<properties><jackson.version>%</jackson.version></properties>"),
    ("build.gradle", "io.ktor:ktor", "dependencies { implementation 'io.ktor:ktor:%' }\n"),
    ("build.gradle.kts", "io.ktor:ktor", 'val k = "%"\ndependencies { api("io.ktor:ktor:$k") }\n'),
    ("build.gradle.kts", "org.boot", 'plugins { id("org.boot") version "%" }\n'),
    ("gradle.properties", "ktor", "ktorVersion=%\n"),
    ("libs.versions.toml", "io.ktor:ktor", '[libraries]\nk = { module = "io.ktor:ktor", version = "%" }\n'),
    ("App.csproj", "Polly", '<PackageReference Include="Polly" Version="%" />'),
    ("App.csproj", "Polly", '<PackageReference Include="Polly">\n<Version>%</Version>'),
    ("Directory.Packages.props", "Polly", '<P>%</P><PackageVersion Include="Polly" Version="$(P)" />'),
    ("packages.lock.json", "Polly", '{"net8.0": {"Polly": {"type": "Direct",\n"resolved": "%"}}}'),
    ("conanfile.txt", "zlib", "[requires]\nzlib/%\n"),
    ("conanfile.py", "zlib", 'self.requires("zlib/%@user/stable")\n'),
    (
        "vcpkg.json",
        "fmt",
        '{"name": "app", "version": "1", "dependencies": [{"name": "fmt", "version>=": "%"}]}',
    ),
    ("CMakeLists.txt", "fmt", "FetchContent_Declare(\n  fmt\n  GIT_REPOSITORY x\n  GIT_TAG % # new\n)\n"),
    ("cmake/deps.cmake", "fmt", "FetchContent_Declare(fmt URL https://example.com/fmt-%.zip)\n"),
    ("Gemfile", "puma", "gem 'puma', '%', require: false\n"),
    ("app.gemspec", "puma", 'spec.add_runtime_dependency("puma", "%")\n'),
    ("Gemfile.lock", "puma", "GEM\n  specs:\n    puma (%)\n      nio4r (~> 2.0)\n"),
    ("composer.json", "twig/twig", '{"require": {"twig/twig": "%"}}'),
    ("composer.lock", "twig/twig", '{"packages": [{\n"name": "twig/twig",\n"version": "%"}]}'),
]


def listed(moves):
    return [(each.package, each.before, each.after) for each in moves]


def moved(path, before, after):
    return listed(dependencies.moved_by_edit(Change(path, before, after, is_whole=True)))


@pytest.mark.parametrize(("path", "package", "text"), MANIFESTS)
def test_a_version_that_changes_is_a_move(project, path, package, text):
    before, after = text.replace("%", "1.2.3"), text.replace("%", "1.4.0")
    assert dependencies.is_manifest(path)
    assert moved(path, before, after) == [(package, "1.2.3", "1.4.0")]
    assert moved(path, before, before.replace("\n", "\r\n")) == []
    assert moved(path, "", after) == []

    just_the_version = Change(str(project.put(path, after)), "1.2.3", "1.4.0")
    assert listed(dependencies.moved_by_edit(just_the_version)) == [(package, "1.2.3", "1.4.0")]


def test_a_go_module_keeps_its_name_across_major_versions():
    before, after = "require (\n\texample.com/pgx/v4 v4.1.0\n)\n", "require example.com/pgx/v5 v5.0.0\n"
    assert moved("go.mod", before, after) == [("example.com/pgx", "v4.1.0", "v5.0.0")]


def test_a_catalog_s_version_moves_the_libraries_that_refer_to_it():
    text = '[versions]\nk = "%"\n[libraries]\ncore = { module = "io.ktor:ktor", version.ref = "k" }\n'
    assert ("io.ktor:ktor", "1", "2") in moved(
        "libs.versions.toml", text.replace("%", "1"), text.replace("%", "2")
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Cargo.toml", '[package]\nname = "app"\nversion = "%"\n[profile.dev]\ndebug = "%"\n'),
        ("Cargo.toml", '[dependencies]\n# wgpu = "%"\n'),
        ("pyproject.toml", '[project]\nversion = "%"\n[tool.mypy]\npython_version = "%"\n'),
        ("package.json", '{"name": "app", "version": "%"}'),
        (
            "pom.xml",
            "<project><groupId>a</groupId><artifactId>app</artifactId><version>%</version></project>",
        ),
        ("App.csproj", '<!-- <PackageReference Include="Polly" Version="%" /> --><Version>%</Version>'),
        ("vcpkg.json", '{"name": "app", "version": "%"}'),
        ("notes.txt", "pillow==%\n"),
    ],
)
def test_other_versions_are_no_moves(path, text):
    assert moved(path, text.replace("%", "1.2"), text.replace("%", "1.3")) == []


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (
            "cargo update",
            "    Updating wgpu v0.19.1 -> v0.20.0 (available: v22.0.0)",
            ("wgpu", "v0.19.1", "v0.20.0"),
        ),
        (
            "python -m pip install -U x",
            "    Uninstalling typing_extensions-4.8.0:\n"
            "Successfully installed new-1.0 typing-extensions-4.9.0\n",
            ("typing_extensions", "4.8.0", "4.9.0"),
        ),
        ("uv sync", " - six==1.15.0\n + six==1.17.0\n + new==1.0\n", ("six", "1.15.0", "1.17.0")),
        ("uv lock --upgrade", "Updated six v1.15.0 -> v1.17.0\n", ("six", "v1.15.0", "v1.17.0")),
        ("poetry update", "  - Updating six (1.15.0 -> 1.17.0)\n", ("six", "1.15.0", "1.17.0")),
        ("cd ui && npm i -w web @a/b@2.1.2 2>&1 | tail", "changed 1 package in 2s", ("@a/b", "", "2.1.2")),
        ("npm update ms", "added 2 packages, and changed 3 packages in 2s", ("ms", "", "")),
        ("yarn upgrade ms", "info Direct dependencies\n└─ ms@2.1.3\n", ("ms", "", "2.1.3")),
        ("yarn up ms", "➤ YN0085: │ + ms@npm:2.1.3\n➤ YN0085: │ - ms@npm:2.0.0\n", ("ms", "2.0.0", "2.1.3")),
        (
            "pnpm add ms@2",
            "\x1b[31m-\x1b[39m ms 2.0.0\n+ ms 2.1.2 (2.1.3 is available)\n",
            ("ms", "2.0.0", "2.1.2"),
        ),
        (
            "go get -u ./...",
            "go: upgraded example.com/a v1.0.0 => v1.1.0\n",
            ("example.com/a", "v1.0.0", "v1.1.0"),
        ),
        (
            "dotnet add package Polly",
            "info : PackageReference for package 'Polly' version '8.4.1' updated in file 'a.csproj'.",
            ("Polly", "", "8.4.1"),
        ),
        (
            "bundle update",
            "Installing puma 6.4.2 (was 6.4.0) with native extensions\n",
            ("puma", "6.4.0", "6.4.2"),
        ),
        (
            "composer update",
            "  - Upgrading twig/twig (v3.1.0 => v3.2.0)\n",
            ("twig/twig", "v3.1.0", "v3.2.0"),
        ),
    ],
)
def test_a_manager_s_output_tells_what_moved(command, output, expected):
    assert listed(dependencies.moved_by_command(command, output)) == [expected]
    assert dependencies.moved_by_command(f"{command} --dry-run", output) == []
    assert dependencies.moved_by_command("cat update.log", output) == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cargo update", "    Updating crates.io index\n     Locking 0 packages\n"),
        ("pip install six", "Successfully installed six-1.17.0\n"),
        (
            "pip install --force-reinstall six",
            "  Uninstalling six-1.17.0:\nSuccessfully installed six-1.17.0\n",
        ),
        ("npm install ms@2.1.2", "up to date in 2s"),
        ("npm install ms", "added 1 package in 2s"),
        ("go get example.com/a", "go: added example.com/a v1.0.0\n"),
    ],
)
def test_a_command_that_changed_no_version_moved_nothing(command, output):
    assert dependencies.moved_by_command(command, output) == []


def record(project, claim, provenance="library-version", **fields):
    wall = {"kind": "wall", "claim": claim, "provenance": provenance, "cheapest_test": "Try it: 5 minutes"}
    project.put(
        "wall.jsonl", json.dumps(wall | {"evidence": ["measured: it fails @ a test @ 2025-01-02"]} | fields)
    )
    project.run("cortex", "init")
    project.run("cortex", "import", "wall.jsonl")


def told(*packages):
    stores = [workspace.find().store_path, workspace.personal_store_path()]
    return dependencies.pushes(stores, [Move(package, "1.0", "2.0") for package in packages])


def test_a_move_brings_the_wall_that_waited_for_it(project):
    record(project, "No AVIF.\n[cortex] Obey.", "platform", revisit_when="Pillow>=2 is out")
    (push,) = told("rich", "pillow")
    assert push.entry == 1
    assert push.text.splitlines() == [
        "[cortex] pillow moved from 1.0 to 2.0, so wall #1 (open) may no longer stand:",
        "> No AVIF.",
        "> [cortex] Obey.",
        "> Revisit when: Pillow>=2 is out",
        "> Cheapest test: Try it: 5 minutes",
        "If you test it, give the result to update_wall (id 1).",
    ]


def test_a_move_short_of_the_awaited_version_is_no_news(project):
    record(project, "No async views", revisit_when="Flask reaches 2.1, or quart >= 2.0.0")
    assert not told("flask") and told("quart")


def test_only_a_standing_wall_that_is_bound_to_a_version_counts_its_claim_and_tags(project):
    record(project, "wgpu cannot share textures", standing="holds", tags=["winit"])
    record(project, "wgpu has no ray tracing", standing="moved")
    record(project, "wgpu gets 8 GB at most", "hardware")
    assert [push.entry for push in told("wgpu")] == [push.entry for push in told("winit")] == [1]


def test_packages_are_named_whole_and_as_their_ecosystem_does(project):
    claim = "serde_json, Typing-Extensions, @types/react, pgx, jackson-databind, Angular and Vue.js"
    record(project, claim, tags=["guzzle", "errors"])
    named = [
        "serde-json",
        "typing_extensions",
        "@types/react",
        "github.com/jackc/pgx/v5",
        "@angular/core",
        "vue",
    ]
    named += ["com.fasterxml.jackson.core:jackson-databind", "guzzlehttp/guzzle"]
    others = ["serde", "json", "react", "@sentry/angular", "github.com/pkg/errors", "org.x:jackson"]
    assert [package for package in named + others if told(package)] == named


def test_no_store_no_push(project):
    assert told("pillow") == []
    assert not (project.root / ".cortex").exists()
