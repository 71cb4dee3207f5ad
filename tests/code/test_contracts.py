import json

import pytest

from breaches import breaches_in
from cortex_suite.cli import checking
from cortex_suite.code import contracts
from cortex_suite.code.manifests.declared import declared_in
from cortex_suite.core.commands import Program
from cortex_suite.core.errors import Misuse
from cortex_suite.languages import LANGUAGES
from projects import Project


def pinned(project, text):
    return project.context().from_code(lambda catalog: {"text": contracts.pinned(text, catalog)})["text"]


def verdict(project, text, governs=()):
    context, contract = project.context(), contracts.parse(text, governs)
    return context.from_code(lambda catalog: {"it": contracts.check(context.graph_of(catalog), contract)})[
        "it"
    ]


def head(project):
    return project.git("rev-parse", "HEAD").strip()


def blamed(found):
    return [(each.file, each.line, each.commit) for each in found.violations]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_contract_holds_then_a_commit_breaks_it_then_the_fix_restores_it(project, language):
    breaches = breaches_in(project, language)
    project.commit("start")
    texts = {each.contract: pinned(project, each.contract) for each in breaches}
    assert len({contracts.parse(text).kind for text in texts.values()}) == 6
    wrong = [(text, found) for text in texts.values() if (found := verdict(project, text)).status != "Held"]
    for breach in breaches:
        project.put(breach.path, breach.after)
        project.commit("break it")
        culprit = head(project)
        project.commit("something else")
        found = verdict(project, texts[breach.contract])
        if blamed(found) != [(breach.path, line, culprit) for line in breach.lines]:
            wrong.append((breach.contract, breach.after, found))
        project.put(breach.path, breach.before)
        project.commit("mend it")
        if (found := verdict(project, texts[breach.contract])).status != "Held":
            wrong.append((breach.contract, "mended", found))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("text", "kind", "target"),
    [
        ("No Import `moment`.", "import", "moment"),
        ('"no calls to eval() in src"', "call", "eval"),
        ("`no dependency on left-pad`", "dependency", "left-pad"),
        ("ONLY `src/billing`, tests MAY import 'stripe'", "import", "stripe"),
        ("`core` must not depend on `web`", "layers", ""),
        ("keep signature Cart.add = def add(self, n=1)", "signature", "Cart.add"),
        ("keep route get `/users/{id}`", "route", "/users/{id}"),
    ],
)
def test_the_grammar_forgives_case_and_quotes(text, kind, target):
    contract = contracts.parse(text)
    assert (contract.kind, contract.target) == (kind, target)


@pytest.mark.parametrize(
    "text",
    [
        *("", "be nice", "no import", "no import a b", "no import a in", "no import ``", "no call ..."),
        *("only may call f", "only", "layers a", "layers a, a", "keep route /users", "keep route GET users"),
        *(
            "keep signature",
            "the nice parts must not depend on b",
            "no import a in path:",
            "no import crate::",
            "no call \udc80",
            "x" * 20_000,
        ),
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_what_is_no_contract_is_refused_with_the_reason(text):
    with pytest.raises(Misuse, match=r"The forms are|names nothing"):
        contracts.parse(text)


@pytest.mark.parametrize(
    ("selectors", "inside", "outside"),
    [
        (["path:apps/api/**"], "apps/api/a/b.ts", "x/apps/api/b.ts"),
        (["src/*.{ts,tsx}"], "src/a.tsx", "src/a/b.ts"),
        (["billing"], "src/Billing.java", "src/billings/a.py"),
        (["app.billing"], "src/app/billing/a.py", "billing/a.py"),
        (["path:src, lang:ts"], "src/a.ts", "src/a.py"),
        (["lang:C#", "ext:.go"], "a.go", "a.rs"),
        (["service:api"], "apps/api/a.go", "api.go"),
        (["repo:shop", "!**/tests"], "a.py", "x/tests/a.py"),
        (["app/[id]/"], "app/[id]/page.tsx", "app/x/page.tsx"),
    ],
)
def test_scopes(selectors, inside, outside):
    scope = contracts.Scope(selectors)
    assert (scope.holds(inside), scope.holds(outside)) == (True, False)


def test_a_contract_binds_its_scope_and_its_target():
    ban = contracts.parse("no call pay.charge", ["src/core"])
    assert (
        ban.binds("src/core/a.py") and ban.binds("src/pay.py", "charge") and not ban.binds("src/pay.py", "f")
    )
    kept = contracts.parse("keep signature Cart.add")
    assert kept.binds("a.py", "Cart.add") and not kept.binds("a.py", "Cart.remove")


@pytest.mark.parametrize(
    ("prose", "proposed"),
    [
        ("We will not use Moment.js.", ["no import moment"]),
        ("## Rules\n- Never call eval\n- Be kind", ["no call eval"]),
        ("Only the billing module may import stripe.", ["only billing may import stripe"]),
        ("Don't use `console.log` in `src/api`; use the logger.", ["no call console.log in src/api"]),
        ("The domain layer must not depend on the web layer.", ["domain must not depend on web"]),
        ("Never use tabs. Do not call it twice. Never use `any`. Do not use `innerHTML`.", []),
        ("Never call eval on user input. Do not import pandas unless you must.", []),
        ("Should we not use `lodash`? They said we will not use `lodash`.\n```\nnever call eval\n```", []),
    ],
)
def test_plain_prose_proposes_a_contract(prose, proposed):
    assert contracts.proposed_in(prose) == proposed


@pytest.mark.parametrize(
    ("text", "source", "reason"),
    [
        ("no import yaml in nowhere", "", "no source file"),
        ("layers shop, nowhere", "", "layer nowhere"),
        ("no import yaml", "def (:\n", "shop/a.py:1 has a parse error"),
        ("no import yaml", "\0", "shop/a.py was skipped"),
        ("no import shop.gone", "", "is not found"),
        ("no call Till.gone", "class Till: pass", "is not found"),
        ("no call os.system", "def f(m):\n    m.system('ls')", "shop/a.py:2 may call it"),
        ("no call os.system", "import os\nlist(map(os.system, []))", "handed on as a value"),
        ("no call os.system", "import os\ngetattr(os, 'system')('ls')", "reflection"),
        (
            "no call Till.ring",
            "class Till:\n  def ring(self): pass\ndef f(x): x.ring()",
            "a.py:3 may call it",
        ),
        ("no dependency yaml", "", "no manifest"),
        ("keep signature f", "def f(a): pass", "write `keep signature f = def f(a)`"),
        ("keep signature g = def g()", "", "not found"),
        ("keep route GET /a", "", "no route"),
    ],
)
def test_what_was_not_fully_seen_is_never_held(project, text, source, reason):
    project.put("shop/a.py", source)
    found = verdict(project, text)
    assert found.status == "CannotProve" and reason in found.reason


def test_a_violation_stands_whatever_else_is_unread(project):
    project.write("=== a.py\nimport yaml\n=== b.py\ndef (:\n=== c.kt\nimport yaml")
    found = verdict(project, "no import yaml")
    assert blamed(found) == [("a.py", 1, None)] and "b.py" in found.reason and "c.kt" in found.reason


def test_a_scope_can_be_an_item_and_can_leave_something_out(project):
    project.write("=== a.py\nclass Till:\n  def ring(self): eval('1')\neval('2')\n=== old/b.py\neval('3')")
    assert blamed(verdict(project, "no call eval", ["symbol:Till"])) == [("a.py", 2, None)]
    assert blamed(verdict(project, "only symbol:Till.ring may call eval", ["!old"])) == [("a.py", 3, None)]
    assert blamed(verdict(project, "no call eval except a.py")) == [("old/b.py", 1, None)]


def test_a_file_belongs_to_its_outermost_layer(project):
    project.write("=== memory/a.py\n=== tools/b.py\n=== tools/memory/c.py\nfrom tools import b")
    assert verdict(project, "layers memory, tools").status == "Held"


def test_a_callback_that_is_given_to_a_constructor_leads_no_further(project):
    project.write("""
        === high/page.js
        export function map() {}
        === low/region.js
        export class Region {}
        === low/view.js
        import { Region } from "./region.js";
        export const view = () => new Region((data) => data.rows.map(String));
    """)
    assert verdict(project, "layers low, high").status == "Held"


def test_blame_with_no_commits_with_uncommitted_lines_and_in_a_shallow_clone(project, tmp_path):
    project.put("a.py", "import yaml\n")
    project.git("init", "-q", "-b", "main")
    assert blamed(verdict(project, "no import yaml")) == [("a.py", 1, None)]
    project.commit("Read the settings")
    first = head(project)
    project.commit("Later")
    project.put("a.py", "import yaml.loader\n\nimport yaml\n")
    found = verdict(project, "no import yaml")
    assert blamed(found) == [("a.py", 1, None), ("a.py", 3, first)]
    assert found.violations[1].subject == "Read the settings" and found.violations[1].date
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    assert blamed(verdict(clone, "no import yaml")) == [("a.py", 1, None)]
    clone.close()


def test_a_signature_is_blamed_on_its_newest_line_and_its_removal_on_that_commit(project):
    project.put("a.py", "def pay(amount, card):\n    pass\n")
    text = pinned(project, "keep signature pay")
    project.put("a.py", "def pay(\n    amount,\n    card,\n):\n    pass\n")
    project.commit("Format")
    assert (
        verdict(project, text).status
        == verdict(project, "keep signature pay = (amount, card)").status
        == "Held"
    )
    project.put("a.py", "\ndef settle(amount):\n    pass\n")
    assert blamed(verdict(project, text)) == [("a.py", 1, None)]
    project.put("a.py", "def pay(\n    amount,\n    cash,\n):\n    pass\n")
    project.commit("Take cash")
    assert blamed(verdict(project, text)) == [("a.py", 1, head(project))]
    project.put("a.py", "def pay(\n    amount,\n):\n    pass\n")
    assert blamed(verdict(project, text)) == [("a.py", 1, None)]
    project.put("a.py", "def pay(\n    amount,\n    card,\n):\n    pass\n")
    project.commit("Take cards again")
    project.put("a.py", "def pay(\n    amount,\n):\n    pass\n")
    project.commit("Take nothing")
    assert blamed(verdict(project, text)) == [("a.py", 1, head(project))]
    project.put("a.py", "")
    project.commit("Drop it")
    assert blamed(verdict(project, text)) == [("a.py", 1, head(project))]


def test_a_ban_on_a_packages_name_finds_its_module_or_cannot_be_proved(project):
    project.write("""
        === requirements.txt
        PyYAML>=6
        PyMuPDF>=1
        Flask>=3
        six>=1
        === web.py
        import fitz, flask, yaml
        === core/cart.py
        total = 1
        === pom.xml
        <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId></dependency>
    """)
    assert blamed(verdict(project, "no import PyYAML")) == [("web.py", 1, None)]
    for package in ("PyMuPDF", "com.google.guava:guava"):
        assert "name its module" in verdict(project, f"no import {package}").reason
    for text in ("no import PyYAML in core", "no import Flask in core", "no import six", "no import Jinja2"):
        assert verdict(project, text).status == "Held", text


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("requirements.txt", "# six\nflask\nPyYAML[x]>=6 ; os_name=='nt'\n-r more.txt", ["flask", "PyYAML"]),
        ("setup.py", "setup(name='a', install_requires=['six>=1', 'b'], keywords=['c'])", ["six", "b"]),
        (
            "pyproject.toml",
            "[project.optional-dependencies]\ndev=['a']\n[tool.poetry.dependencies]\nb='*'",
            ["a", "b"],
        ),
        ("build.gradle", "implementation 'a.b:c'\napi(\"d:e:1.0\")\nexclude 'x:y'", ["d:e", "a.b:c"]),
        ("vcpkg.json", '{"name": "a", "dependencies": ["fmt", {"name": "zlib"}]}', ["fmt", "zlib"]),
        ("a.gemspec", "spec.add_dependency 'rack'", ["rack"]),
    ],
)
def test_manifests(path, text, names):
    assert [name for name, _ in declared_in(path, text)] == names


ADR = """
    === docs/adr/0001-dates.md
    ---
    status: accepted
    contracts:
      - no import arrow
    ---
    # Use datetime

    ## Context
    One date library is enough.

    ## Decision
    We use datetime.
    === a.py
    import datetime
    """


@pytest.fixture
def check(capsys):
    program = Program.named("cortex", "", "")
    program.everywhere("--repo", default=".")
    program.everywhere("--db")
    program.takes_format()
    checking.add_commands(program)

    def run(*words):
        arguments = program.parser.parse_args(["check", *words])
        return arguments.run(arguments), capsys.readouterr().out

    return run


def test_check_reads_documents_with_no_store_and_has_a_baseline(project, check):
    project.write(ADR).commit()
    assert check("docs/adr")[0] == check("--repo", "docs", "adr")[0] == 0
    project.put("a.py", "import arrow\n")
    project.commit("Use arrow")
    status, printed = check("docs/adr")
    assert status == 1 and "a.py:1: import arrow" in printed and "Use arrow" in printed
    assert check("docs/adr", "--format", "github")[1].startswith("::error file=a.py,line=1")
    (result,) = json.loads(check("docs/adr", "--format", "sarif")[1])["runs"][0]["results"]
    assert result["ruleId"] == "contract_broken"
    assert check("docs/adr", "--baseline", "known.json", "--write-baseline")[0] == 0
    project.put("a.py", "\n\nimport arrow\n")
    assert check("docs/adr", "--baseline", "known.json")[0] == 0
    project.put("b.py", "import arrow\n")
    status, printed = check("docs/adr", "--baseline", "known.json", "--json")
    assert status == 1 and [each["file"] for each in json.loads(printed)["findings"]] == ["b.py"]
    assert not (project.root / ".cortex").exists()


def test_check_passes_neither_what_it_cannot_prove_nor_nothing_at_all(project, check):
    project.write(ADR).put("b.py", "def (:\n")
    status, printed = check("docs/adr")
    assert status == 1 and "CannotProve" in printed and "b.py:1" in printed
    project.put(
        "docs/adr/0001-dates.md", project.read("docs/adr/0001-dates.md").replace("accepted", "rejected")
    )
    for words in (["docs/adr"], []):
        with pytest.raises(Misuse, match="contract"):
            check(*words)


def test_check_reads_the_store(project, check):
    project.put("a.py", "import arrow\n")
    project.ask("remember", kind="decision", title="Use datetime", contracts=["no import arrow"])
    status, printed = check()
    assert status == 1 and "#1 Use datetime" in printed


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("no call jwt.sign", '=== a.js\nconst jwt = require("jsonwebtoken");\njwt.sign();'),
        ("no call DateTime.Now", "=== a.cs\nclass A {\n int F() => DateTime.Now.Year; }"),
        ("no call Time.now", "=== a.rb\n\nTime.now\n=== b.rb\nclass Time\n def self.now; end\nend"),
        ("no import auth.service", '=== a.ts\n\nimport "./auth.service";\n=== auth.service.ts\n'),
        (
            "no call Context.Send",
            '=== a.go\npackage a; import "context"\nfunc f(c Context) { c.Send() }\n'
            "type Context struct{}\nfunc (c Context) Send() {}",
        ),
    ],
)
def test_a_target_is_known_as_people_name_it(project, text, files):
    assert [each.line for each in verdict(project.write(files), text).violations] == [2]


@pytest.mark.parametrize(
    ("target", "path", "source"),
    [
        ("java.util.*", "A.java", "import java.util.*;\nclass A {}\n"),
        ("@mui/*", "a.ts", 'import { Box } from "@mui/material";\n'),
        ("requests.*", "a.py", "import requests\n"),
    ],
)
def test_a_star_stands_for_all_of_a_module(project, target, path, source):
    project.put(path, source)
    assert verdict(project, f"no import {target}").status == "ViolatedAt"


@pytest.mark.parametrize("target", ["requests,yaml", "requests|yaml", "requests>=2", "lodash*"])
def test_a_target_that_could_never_match_is_refused(target):
    with pytest.raises(Misuse, match="is no contract"):
        contracts.parse(f"no import {target}")


def test_a_selector_that_holds_nothing_is_named(project):
    project.put("src/db/a.py", "x = 1\n")
    assert (
        "No source file is in src/cor/**"
        in verdict(project, "no import yaml", ["src/db/**", "src/cor/**"]).checked
    )


def test_a_baseline_accepts_no_more_violations_than_there_were(project):
    project.put("a.py", 'def f():\n    eval("1")\n')
    project.run("cortex", "adr", "new", "--title=t", "--context=c", "--decision=d", "--contract=no call eval")
    project.run("cortex", "check", "--baseline=b.json", "--write-baseline")
    project.put("a.py", 'def f():\n    eval("1")\n    eval(input())\n')
    assert "a.py:3" in project.run("cortex", "check", "--baseline=b.json", status=1)
