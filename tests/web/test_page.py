"""The dashboard, used as a person would, in headless Chromium."""

import json
import re

import pytest

from cortex_suite.memory.curation import disputes
from projects import required

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
PATIENCE_MS = 60_000
OVERFLOWING = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"
MARKUP = "<img src=x class=planted><b class=planted>bold</b>"
ADR = """
    === docs/adr/0001-http.md
    ---
    status: accepted
    contracts: [no import requests]
    ---
    # Fetch with httpx
    ## Context
    We need timeouts.
    ## Decision
    Use httpx.
    === app.py
    import requests
"""


@pytest.fixture(scope="module")
def browser():
    chromium = required("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


class Tab:
    """A page that keeps its errors, and the addresses that it asked for."""

    def __init__(self, browser, daemon):
        self.page, self.daemon, self.errors, self.addresses = browser.new_page(), daemon, [], []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("console", lambda message: self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: self.addresses.append(request.url))

    def open(self, route):
        if self.page.url == "about:blank":
            self.page.goto(self.daemon.page_url())
            expect(self.page.locator("#stream")).to_have_text("Live")
        self.page.goto(f"{self.daemon.url}/#/{route}")
        return self.page

    def click(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name, exact=True).first.click()

    def shows(self, selector, text):
        expect(self.page.locator(selector, has_text=text).first).to_be_attached()


@pytest.fixture
def tab(browser, daemon):
    opened = Tab(browser, daemon)
    yield opened
    opened.page.close()
    assert opened.errors == []
    assert [each for each in opened.addresses if not each.startswith(daemon.url + "/")] == []


def remember(project, title, **fields):
    return project.data("remember", title=title, **fields)["entry"]["id"]


def stored(project, entry_id):
    return project.data("expand_memory", id=entry_id)["entry"]


def test_search_edit_undo_and_retract_by_keyboard_while_others_write(project, tab):
    project.put("pay.py", "def charge_card(pence): ...\n")
    trap = remember(project, "charge_card takes pence", wrong="charge_card(1.5)", correct="charge_card(150)")
    remember(project, "Staging is reset on Sunday")
    project.put("pay.py", "def charge_card(money): ...\n")
    page = tab.open("knowledge")
    expect(page.locator(".row")).to_have_count(2)

    page.keyboard.press("/")
    page.keyboard.type("pence")
    expect(page.locator(".row")).to_have_text([re.compile("charge_card takes pence.*Code changed")])
    page.keyboard.press("ArrowDown")
    tab.shows(".detail .notice", "is now def charge_card(money)")
    assert page.url.endswith(f"#/knowledge/{trap}?query=pence")

    page.keyboard.press("e")
    page.get_by_label("Correct").fill("charge_card(Money(150))")
    remember(project, "Refunds are in pence too")
    expect(page.locator(".row")).to_have_count(2)
    expect(page.get_by_label("Correct")).to_have_value("charge_card(Money(150))")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".diff ins")).to_have_text(["Money(", ")"])
    assert (stored(project, trap)["correct"], stored(project, trap)["source"]) == (
        "charge_card(Money(150))",
        "user",
    )

    tab.click("Undo")
    expect(page.locator("pre.correct")).to_have_text("charge_card(150)")
    tab.click("Retract")
    tab.click("Retract", within="dialog")
    tab.shows(".detail button", "Restore")
    assert stored(project, trap)["status"] == "retracted"


def test_keys_that_outrun_the_daemon_act_on_what_was_meant(project, tab):
    for title in ("Prices are in pence", "Staging is reset on Sunday", "Logs are kept a week"):
        remember(project, title)
    page = tab.open("knowledge")
    expect(page.locator(".row")).to_have_count(3)

    for key in "jje":
        page.keyboard.press(key)
    tab.shows("dialog h2", "#2")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)

    for key in ("/", *"pence", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".detail h2")).to_have_text("Prices are in pence")
    for key in ("Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Retract")).to_be_focused()

    page.keyboard.down("Enter")
    expect(page.get_by_label("Why")).to_be_focused()
    page.keyboard.down("Enter")  # the key repeats
    page.keyboard.up("Enter")
    expect(page.locator("dialog .primary")).to_be_enabled()
    assert stored(project, 1)["status"] == "active"


def test_typed_text_is_not_discarded_unasked(project, tab):
    remember(project, "Prices are in pence")
    page, asked = tab.open("knowledge/1"), []

    def answer(question):
        asked.append(question.type)
        question.accept() if len(asked) > 4 else question.dismiss()

    page.on("dialog", answer)
    tab.click("Edit")
    page.get_by_label("Why").fill("a long reason")
    for _ in range(3):
        page.keyboard.press("Escape")
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    expect(page.get_by_label("Why")).to_have_value("a long reason")

    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".detail h2")).to_have_text("Prices are in pence")
    page.reload()
    assert asked == ["confirm", "confirm", "confirm", "beforeunload", "confirm"]


def test_a_tab_keeps_its_token_when_another_signs_in_elsewhere(project, tab):
    page = tab.open("knowledge")
    page.evaluate("localStorage.setItem('cortex.token', 'of another workspace')")
    remember(project, "Prices are in pence")
    tab.shows(".row", "Prices are in pence")


def test_the_inbox_settles_an_audit_a_pair_and_a_dispute(project, tab):
    context = project.context()
    context.source = "marker"
    guess = remember(project, "The build needs no network")
    context.source = "agent"
    older = remember(project, "load_rows drops the header row", correct="table.header")
    remember(project, "load_rows drops the header row of a sheet", correct="table.header")
    doubted = remember(project, "Staging is reset on Sunday")
    context.from_knowledge(lambda known: {"": disputes.open_dispute(*known.entry(doubted), "a challenge")})
    page = tab.open("review")
    expect(page.locator(".views .count")).to_have_text("3")

    tab.click("Wrong")
    expect(page.locator(".matter")).to_have_count(2)
    tab.click("Refinement")
    expect(page.locator(".matter")).to_have_count(1)
    tab.click("It holds…")
    page.get_by_label("The fact").fill("the job ran last Sunday")
    page.get_by_label("Source").fill("its log")
    tab.click("Uphold")

    tab.shows(".empty", "No entry awaits you")
    statuses = [stored(project, each)["status"] for each in (guess, older, doubted)]
    assert statuses == ["retracted", "superseded", "active"]


def test_a_confirmed_adr_gets_a_verdict_and_a_refused_form_keeps_its_text(project, tab):
    project.write(ADR).put("notes.md", "# Money\n\nKeep it in pence.\n")
    project.put("CONTRIBUTING.md", "# Contributing\n\nNever push to main.\n")
    project.commit("Fetch with httpx")
    page = tab.open("review?topic=governance")
    tab.click("Dismiss", within=".document:has-text('CONTRIBUTING.md')")
    tab.shows(".card:has-text('Set aside')", "CONTRIBUTING.md")
    tab.click("Confirm")
    tab.shows(".card:has-text('Governed')", "Fetch with httpx")

    tab.click("Add a document…")
    page.get_by_label("Path").fill("note.md")
    page.get_by_label("Guidance").fill("Never floats")
    tab.click("Govern")
    tab.shows("dialog [role=alert]", "note.md")
    assert "status of 4" in tab.errors.pop()
    page.get_by_label("Path").fill("notes.md")
    tab.click("Govern")
    tab.shows(".card:has-text('Governed')", "notes.md")
    assert "Never floats" in project.ask("recall", topic="pence")
    assert "1 removed" in project.run("cortex", "govern", "--accept-all")

    tab.open("decisions").locator(".row", has_text="Violated").click()
    tab.shows(".violation", "app.py:1")


def test_markup_stays_text_in_every_view_and_none_overflows_a_narrow_window(project, tab):
    # No slash, since it is in a folder's name and a route's too.
    tag = MARKUP.partition("<b")[0]
    project.put(f"{tag}/one.js", f"import './two.js';\nfetch('/api/{tag}');\n")
    project.put(f"{tag}/two.js", "import './one.js';\n")
    project.write(ADR.replace("Fetch with httpx", f"Fetch `{MARKUP}`")).commit(MARKUP)
    said = dict.fromkeys(("title", "body", "wrong", "correct"), MARKUP) | {"tags": [MARKUP]}
    records = [
        said | {"kind": "decision"},
        said | {"kind": "trap", "status": "staged"},
        said | {"kind": "note"},
    ]
    project.run("cortex", "import", "-", stdin="\n".join(map(json.dumps, records)))
    project.ask("update", id=1, content=f"{MARKUP} again")
    project.ask("supersede", id=3, by=1)
    tab.page.set_viewport_size({"width": 380, "height": 700})

    places = {
        "knowledge": [".row"],
        "knowledge/1": [".detail h2", ".statement pre", ".badge", ".lines", ".diff"],
        "review": [".matter", ".document"],
        "decisions": [".row", ".timeline"],
        "graph": [".links"],
        "modules": [".layers", ".cycles"],
        "boundaries": [".flow", "table"],
    }
    for route, selectors in places.items():
        page = tab.open(route)
        for selector in selectors:
            tab.shows(selector, tag)
        assert page.locator(".planted").count() == 0, route
        assert page.locator("html, .list, .pane, .page").evaluate_all(OVERFLOWING) == [], route
    tab.open("health")
    tab.shows(".bars", "decision")


def test_a_key_that_comes_before_the_links_to_the_views_is_not_lost(tab):
    held = []
    tab.page.route("**/view_summary", lambda route: held.append(route), times=1)
    tab.page.goto(tab.daemon.page_url())
    tab.shows(".empty pre", "cortex remember")
    tab.page.keyboard.press("2")
    while not held:
        tab.page.wait_for_timeout(10)
    held[0].continue_()
    tab.shows(".review .empty", "As agents work")


def test_a_stranger_is_told_how_to_sign_in_and_each_empty_view_how_to_fill_it(tab):
    tab.page.goto(tab.daemon.url)
    tab.shows(".empty pre", "cortex dashboard")
    tab.page.goto(tab.daemon.page_url())
    tab.shows(".empty pre", "cortex remember")
    assert "ticket" not in tab.page.url

    advice = {
        "review": "As agents work",
        "decisions": "--kind decision",
        "graph": "cortex link",
        "modules": "quartz-ctx selfcheck",
        "boundaries": "boundaries --source",
        "scoreboard": "cortex setup",
        "health": "cortex remember",
    }
    for key, (view, words) in enumerate(advice.items(), start=2):
        tab.page.keyboard.press(str(key))
        tab.shows(f".{view} .empty", words)

    tab.page.keyboard.press("/")
    expect(tab.page.get_by_label("Search knowledge")).to_be_focused()

    tab.open("knowledge/99")
    tab.shows("[role=alert]", "There is no entry 99")
    assert "status of 4" in tab.errors.pop()
