"""Documents as governance: how they are read, which paths are taken, and how the entries follow them."""

import shlex

import pytest

from cortex_suite.core.errors import Misuse
from cortex_suite.memory.governance import documents, following, front_matter, inventory
from cortex_suite.memory.store import Where
from cortex_suite.tools.decisions import governing

FIRST, SECOND = "docs/adr/0001-use-httpx.md", "docs/adr/0002-use-aiohttp.md"


def nygard(status="Accepted", front="", title="1. Use httpx", decision="We use httpx."):
    front = front and f"---\n{front}\n---\n"
    return (
        f"{front}# {title}\n\nDate: 2024-03-01\n\n## Status\n\n{status}\n\n## Context\n\nCalls hang.\n\n"
        f"## Decision\n\n{decision}\n\n## Consequences\n\nOne client.\n"
    )


def read(text, path=FIRST):
    (document,) = documents.parse(path, text, {})
    return document


def run(project, operation, **given):
    return operation.run(project.context(), **operation.checked(given))


def accept(project, *paths):
    return run(project, governing.govern, paths=list(paths), accept_all=True)


def taken_in(project, answer):
    return project.context().from_knowledge(lambda knowledge: {"answer": answer(knowledge)})


def entries(project):
    found = taken_in(project, lambda knowledge: knowledge.entries(Where(statuses=())))["answer"]
    return {each.content.key: each for each in found}


def contracts(project, key=FIRST):
    return entries(project)[key].content.fields.get("contracts")


def notes(project):
    return taken_in(project, lambda knowledge: None)["notes"]


def successions(project):
    return taken_in(project, lambda knowledge: knowledge.store().open_links("supersedes"))["answer"]


# Reading


@pytest.mark.parametrize(
    ("stated", "status"),
    [
        ("**Approved** (2024-03-01)", "accepted"),
        ("✅ Accepted", "accepted"),
        ("Accepted\n\nSupersedes [7. Old](0007-old.md)", "accepted"),
        ("Accepted\n\nAmended by [7. New](0007-new.md)", "accepted"),
        ("Accepted, partially superseded by ADR-7", "accepted"),
        ("Accepted. Rejected options are below.", "accepted"),
        ("2024-01-01 proposed\n2024-02-01 accepted", "accepted"),
        ("- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected", "accepted"),
        ("Accepted\n\nSuperceded by [7. New](0007-new.md)", "superseded"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("This decision was rejected in March.", "rejected"),
        ("Not accepted", "rejected"),
        ("Partly superseded", "amended"),
        ("Draft. Accepted once the trial ends.", "proposed"),
        ("On ice", "unknown"),
        ('> It may be "proposed", "accepted" or "deprecated".\n\n{Deprecated|Proposed|Accepted}', "unknown"),
        ("{Deprecated|Proposed|Accepted}\n\nAccepted", "accepted"),
        ("Proposed | Accepted | Deprecated", "unknown"),
    ],
)
def test_a_status_section(stated, status):
    document = read(nygard(stated, front="ban: requests"))
    assert (document.type, document.status) == ("adr", status)
    assert document.contracts == (["no import requests"] if status == "accepted" else [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0003-x.md", "---\nStatus: 'rejected' # for now\n---\n# X\n\nText."),
        ("0003-x.md", "# X\n\n* Status: rejected <!-- optional -->\n* Date: 2020-01-01"),
        ("20200101-x.md", "# X\n\n**Date:** 2020-01-01 · **Status:** Rejected"),
        ("x.md", "# X\n\n| | |\n|---|---|\n| **Status** | Rejected |"),
        ("x.md", "# X\n\n| Date | Status | By |\n|---|---|---|\n| 2020-01-01 | Rejected | Ann |"),
        ("0003-x.md", "# X\n\n## Status: Rejected\n\nText."),
        ("0003-x.md", "# [REJECTED] X\n\nText."),
        ("rejected/0003-x.md", "# X\n\nText."),
        ("0003-x/README.md", "# X\n\nStatus: rejected"),
        ("0003-x.rst", "=====\nQueue\n=====\n\nStatus\n~~~~~~\n\nRejected\n\nContext\n~~~~~~~\n\nText."),
        ("0003-x.adoc", "= X\n\n== Status\n\nRejected\n\n== Context\n\nText."),
    ],
)
def test_where_a_status_may_stand(name, text):
    document = read(text, f"docs/adr/{name}")
    assert (document.type, document.status) == ("adr", "rejected")


def test_madr_needs_no_status_and_an_example_is_none():
    text = (
        "# X\n\n## Context and Problem Statement\n\n```\nstatus: rejected\n```\n\n## Decision Outcome\n\nY."
    )
    assert read(text, "docs/decisions/0000-use-madr.md").is_in_force
    assert read("# X\n\n## Context\n\nA.\n\n## Decision\n\nB.").status == "unknown"


def test_a_notice_outweighs_the_status_line():
    document = read(nygard().replace("Date:", "> **Note:** This ADR is superseded by ADR-0009.\n\nDate:"))
    assert (document.status, document.superseded_by) == ("superseded", ["9"])
    assert read(nygard().replace("Date:", "Superseded by: N/A\nDate:")).status == "accepted"


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("notes/http.md", nygard(), "adr"),
        ("docs/adr/0012-use-jinja-templates.md", nygard(), "adr"),
        ("docs/adr/template.md", nygard(), "not_governance"),
        ("docs/adr/0000-start-here.md", nygard("Proposed"), "not_governance"),
        ("docs/adr/new.md", nygard(title="{short title}"), "not_governance"),
        ("templates/app/CLAUDE.md", "Run the tests.", "not_governance"),
        ("docs/adr/README.md", "# Decisions\n\n- [1](0001-x.md): accepted", "not_governance"),
        ("DECISIONS.md", "# Decisions\n\n- [Use httpx](adr/0001-x.md)", "not_governance"),
        ("notes/2024-03-01-meeting.md", "# Meeting\n\n## Decisions\n\n- Lunch at noon", "not_governance"),
        ("docs/api.md", "# API\n\n## Status\n\nActive\n\n## Context\n\nA class.", "not_governance"),
        (
            "CLAUDE.md",
            "<!-- cortex_suite:begin -->\n# Ours\nText\n<!-- cortex_suite:end -->",
            "not_governance",
        ),
        ("api/agents.md", "Run the tests.", "agent_rule"),
        (".github/copilot-instructions.md", "Run the tests.", "agent_rule"),
        (".windsurf/rules/templates.md", "Escape all values.", "agent_rule"),
        (".cursorrules", "Run the tests.", "agent_rule"),
        ("CONTRIBUTING.md", "Run the tests.", "standing_rule"),
        ("docs/http.md", "---\npolicy: no call eval\n---\nIt is unsafe.", "standing_rule"),
    ],
)
def test_classes(path, text, kind):
    assert read(text, path).type == kind


def test_front_matter():
    text = """---
a: [x, "y, z", 'it''s']
B:
  - keep signature f = f(a: int, b)  # why
  - "no import \\"q\\""
c: |
  one
  two
d: >
  one
  two
e:
---
body"""
    expected = {
        "a": ["x", "y, z", "it's"],
        "b": ["keep signature f = f(a: int, b)", 'no import "q"'],
        "c": ["one", "two"],
        "d": ["one two"],
        "e": [],
    }
    assert front_matter.split(text) == (expected, "\nbody")


def test_contracts_and_scopes():
    document = read(nygard(front="contracts:\n- layers a, b\nban: x, y\ngoverns: [path:src/**, lang:go]"))
    assert document.contracts == ["layers a, b", "no import x", "no import y"]
    assert (document.governs, document.is_ban) == (["path:src/**", "lang:go"], True)
    rule = read("---\nglobs: *.{ts,tsx}, api/**\nalwaysApply: false\n---\nUse hooks.", ".cursor/rules/ui.mdc")
    assert rule.governs == ["path:*.{ts,tsx}", "path:api/**"]


def test_a_bom_and_line_endings_change_nothing(project):
    text = nygard(front="ban: requests")
    project.put(FIRST, text)
    plain = documents.read_all(str(project.root), ["."])
    project.put(FIRST, "\ufeff\n" + text.replace("\n", "\r\n\r\n"))
    assert documents.read_all(str(project.root), ["."]) == plain
    assert plain[0].parts == {
        "context": "Calls hang.",
        "decision": "We use httpx.",
        "consequences": "One client.",
    }


@pytest.mark.parametrize(
    "log",
    [
        "| ID | Decision | Status |\n|--|--|--|\n| D1 | Use Redis | Superseded by D2 |\n| D2 | Use SQS | |",
        "## D1: Use Redis\n\n**Decision:** Redis.\n\n## D2: Use SQS\n\nSupersedes: D1\n\n### Why\n\nCost.",
    ],
)
def test_a_log_has_many_records(log):
    old, new = documents.linked(documents.parse("DECISIONS.md", f"# Decisions\n\n{log}", {}))
    assert (old.status, old.superseded_by) == ("superseded", ["DECISIONS.md#2"])
    assert new.is_in_force and "Use SQS" in new.title


def test_a_log_without_numbers_loses_no_section():
    log = "# Log\n\n## Use Redis\n\nStatus: rejected\n\n## Why we use SQS\n\nIt is cheap."
    found = documents.parse("DECISIONS.md", log, {})
    assert [(each.row, each.status) for each in found] == [
        ("use-redis", "rejected"),
        ("why-we-use-sqs", "accepted"),
    ]


@pytest.mark.parametrize(
    ("newer", "status"),
    [
        ("Accepted\n\nSupersedes [1. Use httpx](0001-use-httpx.md)", "superseded"),
        ("Accepted (supersedes ADR-0001)", "superseded"),
        ("Accepted\n\nSupersedes the timeouts of ADR-0001", "accepted"),
        ("Proposed\n\nSupersedes ADR-0001", "accepted"),
    ],
)
def test_only_an_accepted_record_supersedes_and_only_a_whole_one(newer, status):
    assert documents.linked([read(nygard()), read(nygard(newer), SECOND)])[0].status == status


# Paths


def test_a_sweep_takes_tracked_documents_and_a_name_takes_any(project):
    def swept(*paths, **given):
        data = run(project, governing.govern, paths=list(paths), **given)
        return [each["path"] for each in data["documents"]], data["untracked"]

    project.put(FIRST, nygard())
    project.put("node_modules/x/CLAUDE.md", "Theirs.")
    assert swept() == ([FIRST], [])
    project.git("init", "-q")
    assert swept() == ([], [FIRST])
    project.commit()
    project.put(SECOND, nygard())
    assert swept("docs") == swept("docs/**/*.md") == ([FIRST], [SECOND])
    assert swept(SECOND) == ([SECOND], [])
    assert swept("docs", exclude="httpx,aiohttp") == ([], [])
    assert not (project.root / ".cortex").exists()


def test_nothing_outside_is_read(project):
    outside = project.root.parent / "secret.md"
    outside.write_text(nygard(decision="Swordfish."))
    project.put(FIRST, nygard())
    (project.root / SECOND).symlink_to(outside)
    for path in ("../secret.md", SECOND, "../*.md"):
        with pytest.raises(Misuse, match="outside the repository"):
            accept(project, path)
    assert accept(project)["counts"] == {"in_force": 1, "refused": 1}
    (project.root / FIRST).unlink()
    (project.root / FIRST).symlink_to(outside)
    assert "outside the repository" in notes(project)[0]
    assert "Swordfish" not in str(entries(project))


def test_a_link_and_its_target_are_one_document(project):
    project.put("AGENTS.md", "Run the tests.")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    accept(project)
    assert list(entries(project)) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("path", "text", "given", "reason"),
    [
        ("docs/adr/template.md", nygard(), {}, "is a template"),
        (FIRST, nygard(), {"contracts": ["be nice"]}, "is no contract"),
        (FIRST, nygard(front="contracts: [be nice]"), {}, "is no contract"),
        (FIRST, "---\nban: x\n# X\n\nText.", {}, "does not end"),
        (FIRST, nygard().encode("utf-16"), {}, "not UTF-8"),
    ],
)
def test_refusals_store_nothing(project, path, text, given, reason):
    project.put(path, text)
    with pytest.raises(Misuse, match=reason):
        run(project, governing.govern_add, path=path, **given)
    assert not (project.root / ".cortex").exists()


def test_a_template_alone_is_refused(project):
    project.put("adr/template.md", nygard())
    with pytest.raises(Misuse, match="is a template"):
        accept(project, "adr/template.md")


# Entries


def test_each_status_is_served_as_it_should_be(project):
    statuses = ("accepted", "proposed", "superseded", "deprecated", "rejected")
    for number, status in enumerate(statuses, 1):
        project.put(f"adr/{number}-x.md", nygard(status, front="ban: requests"))
    accept(project)
    found = [each.content for each in entries(project).values()]
    assert [each.status for each in found] == ["active", "active", "superseded", "retracted", "retracted"]
    assert tuple(each.fields["standing"] for each in found) == statuses
    assert ["contracts" in each.fields for each in found] == [True, False, False, False, False]


def test_entries_follow_an_edit_a_move_and_a_deletion(project):
    project.put("net.py", "def fetch_page(url): ...\n")
    file = project.put(FIRST, nygard(front="ban: requests", decision="`fetch_page` uses httpx."))
    accept(project, "docs")
    first = entries(project)[FIRST]
    assert [each.item for each in first.head.anchors] == ["fetch_page"]

    project.put(FIRST, text := nygard(front="ban: urllib3"))
    assert contracts(project) == ["no import urllib3"]
    file = file.rename(project.root / "docs/http.md")
    assert entries(project)["docs/http.md"].id == first.id
    project.put("docs/adr/0001-clients.md", f"{text}\nMore.")
    file.unlink()
    assert entries(project)["docs/adr/0001-clients.md"].id == first.id
    (project.root / "docs/adr/0001-clients.md").rename(file)
    assert entries(project)["docs/http.md"].id == first.id
    file.unlink()
    assert (entries(project)["docs/http.md"].content.status, contracts(project, "docs/http.md")) == (
        "retracted",
        None,
    )
    file.write_text(text)
    assert contracts(project, "docs/http.md") == ["no import urllib3"]


def test_a_document_that_stops_parsing_keeps_what_it_had(project):
    project.put(FIRST, nygard(front="ban: requests"))
    accept(project)
    for broken in (nygard(front="contracts: [no imports]"), ""):
        project.put(FIRST, broken)
        assert contracts(project) == ["no import requests"]
        assert FIRST in notes(project)[0]
    project.put(FIRST, nygard())
    assert (contracts(project), notes(project)) == (None, [])


def test_a_new_document_has_no_force_until_it_is_accepted(project):
    project.put(FIRST, nygard(front="ban: requests"))
    accept(project, "docs")
    project.put(SECOND, nygard("Accepted\n\nSupersedes ADR-1", title="2. Use aiohttp"))
    assert "(adr, accepted, new): 2. Use aiohttp" in governing.govern.render(
        run(project, governing.govern), 8000
    )
    assert list(entries(project)) == [FIRST] and contracts(project)

    accept(project, "docs")
    old, new = entries(project).values()
    assert (old.content.status, contracts(project)) == ("superseded", None)
    assert [(each.source, each.target) for each in successions(project)] == [(new.uid, old.uid)]
    project.put(SECOND, nygard(title="2. Use aiohttp"))
    assert contracts(project) and not successions(project)


def test_unchanged_documents_are_not_read(project, monkeypatch):
    monkeypatch.setattr(inventory, "SETTLING_NS", 0)
    project.put(FIRST, nygard())
    accept(project)
    monkeypatch.delattr(following, "follow")
    assert list(entries(project)) == [FIRST]


def test_a_proposed_contract_gains_force_only_by_its_command(project):
    log = "# Log\n\n## D1: HTTP\n\nDo not import `requests`.\n\n## D2: Queue\n\nWe use SQS."
    project.put("DECISIONS.md", log)
    (proposal,) = accept(project)["documents"][0]["proposed"]
    assert contracts(project, "DECISIONS.md#1") is None
    project.run(*shlex.split(proposal["command"]))
    assert [contracts(project, f"DECISIONS.md#{row}") for row in (1, 2)] == [["no import requests"], None]


def test_add_keeps_and_edit_replaces_and_remove_lasts(project):
    project.put("notes.md", "Dates are hard.")
    run(
        project,
        governing.govern_add,
        path="notes.md",
        scope="path:web/**",
        ban=True,
        guidance="Use Temporal.",
    )
    run(project, governing.govern_add, path="notes.md", contracts=["no import moment"])
    content = entries(project)["notes.md"].content
    assert (content.kind, content.body) == ("rule", "Use Temporal.\n\nDates are hard.")
    assert (content.fields["governs"], content.fields["is_ban"]) == (["path:web/**"], True)

    run(project, governing.govern_edit, path="notes.md", type="adr")
    content = entries(project)["notes.md"].content
    assert content.kind == "decision" and not content.fields.keys() & {"governs", "is_ban", "contracts"}

    project.put(FIRST, nygard())
    accept(project)
    run(project, governing.govern_remove, path="docs")
    accept(project)
    assert entries(project)[FIRST].content.status == "retracted"
    assert run(project, governing.govern_list)["removed"] == [FIRST]
    run(project, governing.govern_add, path=FIRST)
    assert entries(project)[FIRST].content.status == "active"


def test_a_signature_is_pinned_once(project):
    project.put("net.py", "def fetch_page(url): ...\n")
    project.put(FIRST, nygard(front="contracts: [keep signature fetch_page]"))
    accept(project)
    project.put("net.py", "def fetch_page(url, timeout): ...\n")
    project.put(FIRST, nygard(front="contracts: [keep signature fetch_page]", decision="Reworded."))
    assert "(url)" in contracts(project)[0]
    run(project, governing.govern_edit, path=FIRST)
    assert "(url, timeout)" in contracts(project)[0]


def test_oversized_text_is_cut(project):
    project.put("CLAUDE.md", "Run the tests.\n" * 30_000)
    accept(project)
    assert entries(project)["CLAUDE.md"].content.body.endswith("[Cut here. The rest is in CLAUDE.md.]")


def test_the_command_line(project):
    project.put(FIRST, nygard())
    project.commit()
    assert project.json("cortex", "govern", "adr", "--accept-all", "--json", cwd="docs")["counts"] == {
        "in_force": 1
    }
    assert project.run("cortex", "govern", "list").startswith(f"#1 {FIRST} (adr, accepted)")
    assert "accepted, ban" in project.run("cortex", "govern", "add", "--ban", FIRST)
    assert "does not take --ban" in project.run("cortex", "govern", "docs", "--ban", status=2)
    project.put(FIRST, nygard(front="contracts: [be nice]"))
    assert "is no contract" in project.run("cortex", "govern", status=1)
