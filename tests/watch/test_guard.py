import json
import sqlite3

import pytest

from cortex_suite.core import workspace
from cortex_suite.hosts.event import Change
from cortex_suite.memory import schema
from cortex_suite.watch import guard

TRAPS = {
    "pence": (
        "charge_card takes pence, and truncates pounds",
        "charge_card(order.total)",
        "charge_card(order.total.to_minor())",
    ),
    "recalled": (
        "Product.objects includes recalled items",
        "Product.objects.filter(aisle=a)",
        "Product.sellable.filter(aisle=a)",
    ),
    "header": ("The header is not a row", "rows[0]", "table.header"),
    "divided": ("formatPrice converts already", "formatPrice(item.pence / 100)", "formatPrice(item.pence)"),
}
SHOP = """
    === shop/money.py
    def refund(payment, amount):
        payment.send_back(amount)

    def receipt(payment):
        return str(payment)

    class Cart:
        def total(self):
            amount = sum(self.prices)
            return amount

        def add(self, price):
            self.prices.append(price)

        def size(self):
            return len(self.prices)
    === shop/rates.py
    STANDARD = 20
"""


def remember(project, title, wrong="", correct="", **more):
    project.ask("remember", kind="trap", title=title, wrong=wrong, correct=correct, **more)


def stores(project):
    return [workspace.find(str(project.root)).store_path]


def walked_into(project, after, before="", file="pay.py"):
    return [finding.trap.id for finding in guard.walked_into(stores(project), file, before, after)]


def pushes(project, after, before="", file="pay.py", **options):
    return guard.pushes(stores(project), Change(str(project.root / file), before, after), file, **options)


@pytest.fixture
def shop(project):
    for trap in TRAPS.values():
        remember(project, *trap)
    return project


@pytest.fixture
def anchored(project):
    project.write(SHOP)
    remember(project, "`refund` pays twice when it is retried", correct="Pass `once_key` to it.")
    remember(project, "Cart.total leaves out delivery", correct="Call Cart.total, then `with_delivery`.")
    remember(project, "shop/rates.py is overwritten by the nightly job", correct="Edit the spreadsheet.")
    return project


@pytest.mark.parametrize(
    ("after", "before", "file", "trap"),
    [
        ("picks = Product.objects.order_by('name')", "", "a.py", "recalled"),
        ("first = rows[ 0 ]", "", "a.py", "header"),
        ("formatPrice(sum / 100)", "", "a.ts", "divided"),
        ("const pounds = sum / 100\nshow(`${formatPrice(pounds)} off`)", "", "a.ts", "divided"),
        ("charge_card(order.total)", "charge_card(order.total.to_minor())", "a.py", "pence"),
        ("charge_card(\n    fee\n)", "charge_card(\n    fee.to_minor()\n)", "a.py", "pence"),
        ("charge_card(a.to_minor())\ncharge_card(b)", "", "a.py", "pence"),
        ("list(map(charge_card, fees))", "", "a.py", "pence"),
        ("fn pay<'a>(fee: Fee) { charge_card(fee, &'a x) }", "", "a.rs", "pence"),
        (
            'def f():\n    """Pay.\n    """\n    charge_card(fee)',
            'def f():\n    """Pay.\n    """',
            "a.py",
            "pence",
        ),
    ],
)
def test_it_speaks_on_distinctive_evidence(shop, after, before, file, trap):
    assert walked_into(shop, after, before, file) == [list(TRAPS).index(trap) + 1]


def test_it_finds_the_one_line_of_a_long_file(shop):
    assert walked_into(shop, "".join(f"v{n} = make_{n}()\n" for n in range(3000)) + "charge_card(fee)") == [1]


@pytest.mark.parametrize(
    ("after", "before", "file"),
    [
        ("from pay import charge_card\ndef charge_card(p): log('charge_card failed')", "", "a.py"),
        ("public Receipt chargeCard(Fee fee) {", "", "A.java"),
        ("x = 1  # charge_card(order.total)", "", "a.py"),
        ("HELP = 'never write charge_card(order.total)'", "", "a.py"),
        ("help := `\ncharge_card(order.total)\n`", "", "a.go"),
        ("/* charge_card(order.total) */", "", "a.go"),
        ("-- charge_card(order.total)", "", "a.sql"),
        ("<!-- charge_card(order.total) -->", "", "a.vue"),
        ("Never call charge_card(order.total).", "", "notes.md"),
        ("charge_card(fee)\nlog()", "charge_card(fee)", "a.py"),
        ("total = order.count + len(rows) + product", "", "a.py"),
        ("Recipe.objects.filter(aisle=a)", "", "a.py"),
        ("x = '" + "\\" * 100_001 + "\n" + "`(" * 100_001, "", "a.js"),
    ],
    ids=lambda text: text[:30],
)
def test_a_name_that_is_not_newly_used_is_no_evidence(shop, after, before, file):
    assert walked_into(shop, after, before, file) == []


@pytest.mark.parametrize(
    ("wrong", "correct", "mistaken", "following"),
    [
        ("payOut(a.sum)", "payOut(a.sum.toMinor())", "payOut(fee)", "n = fee.toMinor()\npayOut(n)"),
        ("payOut(a.sum)", "payOut(a.sum.toMinor())", "payOut(fee)", "payOut(feeMinor)"),
        ("payOut(u)", "await payOut(u)", "await load()\npayOut(admin)", "await payOut(admin)"),
        ("payOut(u)", "payOut(u, timeout=5)", "payOut(x, log=True)", "payOut(\n  x,\n  timeout=T,\n)"),
        ("payOut(u)", "payOut(u, u.bookedOn())", "payOut(bill)", "payOut(bill, day)"),
        (
            "payOut(lat, lon)",
            "payOut(lon, lat)",
            "payOut(p.latitude, p.lng)",
            "payOut(p.longitude, p.latitude)",
        ),
        ("payOut(d.month)", "payOut(d.month + 1)", "payOut(now.month)", "payOut(now.month + 1)"),
        ("payOut(n / 100)", "payOut(n)", "payOut(fee / 100)", "<b>{payOut(fee)}</b>"),
        ("b.payOut(c)", "b = b.payOut(c)", "cart.payOut(code)", "return cart.payOut(code)"),
        ("this.payOut(v)", "runner.payOut(v)", "payOut(next)", "proxy.payOut(next)"),
        ("m.ack(); payOut(m)", "if (payOut(m)) m.ack()", "job.ack()\npayOut(job)", "payOut(job)\njob.ack()"),
        ("h = payOut(n)", "defer h.Release()", "x = payOut(1)", "x = payOut(1)\ncheck(x)\ndefer x.Release()"),
        ("go payOut(ctx)", "go payOut(detach(ctx))", "go func() { payOut(c) }()", "err = payOut(c)"),
        (
            "ask({key: [id], run: payOut(id, branch)})",
            "key: [id, branch]",
            "ask({key: [sku], run: payOut(sku, shop.branch)})",
            "ask({key: [shop.branch, sku], run: payOut(sku, shop.branch)})",
        ),
    ],
)
def test_it_is_quiet_when_the_edit_follows_the_trap_in_its_own_words(
    project, wrong, correct, mistaken, following
):
    remember(project, "payOut is easily misused", wrong, correct)
    said = [walked_into(project, text, file="a.ts") for text in (wrong, mistaken, correct, following)]
    assert said == [[1], [1], [], []]


@pytest.mark.parametrize("title", ["`Token.expire` does not commit", "It stays valid until the commit"])
@pytest.mark.parametrize(
    ("file", "code", "is_warned"),
    [
        ("a.py", "def other(x):\n    COMMIT\n\ndef kill(token):\n    EXPIRE", True),
        ("a.py", "def kill(token): EXPIRE\ndef other(x): COMMIT", True),
        ("a.py", "        COMMIT\n\n    def kill(self, token):\n        EXPIRE", True),
        ("a.py", "    EXPIRE\n\nasync def other(\n    x,\n):\n    COMMIT", True),
        ("a.go", "func (s *S) kill() {\n\tEXPIRE\n}\nfunc other() {\n\tCOMMIT\n}", True),
        ("a.cs", "void Kill()\n{\n  EXPIRE;\n}\nvoid Other()\n{\n  COMMIT;\n}", True),
        ("a.ts", "const kill = () => {\n  EXPIRE\n}\napp.get('/', () => {\n  COMMIT\n})", True),
        ("a.rb", "def kill\n  EXPIRE\nend\ndef other\n  COMMIT\nend", True),
        ("a.py", "def kill(token):\n    if token:\n        EXPIRE\n    COMMIT", False),
        ("a.py", 'def kill(token):\n    EXPIRE\n    log("""a\nb""")\n    COMMIT', False),
        ("a.py", "def kill(token):\n    EXPIRE\n    store()\ndef store():\n    COMMIT", False),
        ("a.go", "func kill() {\n\tdefer func() {\n\t\tCOMMIT\n\t}()\n\tEXPIRE\n}", False),
        ("a.ts", "function kill() {\n  if(a) {\n    EXPIRE\n  }\n  if(b) {\n    COMMIT\n  }\n}", False),
    ],
)
def test_a_remedy_in_another_function_does_not_count(project, title, file, code, is_warned):
    remember(project, title, "token.expire()", "token.expire(); db.session.commit()")
    code = code.replace("EXPIRE", "token.expire()").replace("COMMIT", "db.session.commit()")
    assert bool(walked_into(project, code, file=file)) == is_warned


def test_a_setting_at_the_top_of_the_file_counts_in_every_function(project):
    remember(project, "draw_chart needs a backend", "draw_chart(a)", "use_backend('agg'); draw_chart(a)")
    code = "def other():\n    pass\n\ndef show(a):\n    draw_chart(a)"
    assert [walked_into(project, top + code) for top in ("", "use_backend('agg')\n")] == [[1], []]


def test_a_name_of_a_library_needs_more_of_the_trap_beside_it(project):
    remember(
        project, "read_csv strips the zeros of a barcode", "pd.read_csv(path)", "pd.read_csv(path, dtype=str)"
    )
    assert walked_into(project, "scores = pd.read_csv(survey)") == []
    assert walked_into(project, "sheet = pd.read_csv(upload)\nzeros = sheet['barcode']") == [1]


def test_a_trap_of_one_language_is_quiet_in_another(project):
    remember(project, *TRAPS["pence"], tags=["python"])
    assert [walked_into(project, "charge_card(fee)", file=file) for file in ("a.py", "a.go")] == [[1], []]


def test_the_very_mistake_comes_first_and_a_suspicion_does_not_use_up_its_warning(shop):
    assert walked_into(shop, "charge_card(fee)\nProduct.objects.filter(aisle=a)") == [2, 1]
    (suspicion,), (mistake,) = (pushes(shop, f"charge_card({each})") for each in ("fee", "order.total"))
    assert suspicion.is_covered_by(mistake.subject) and not mistake.is_covered_by(suspicion.subject)


def test_the_warning_quotes_the_trap_and_its_correct(shop):
    (push,) = pushes(shop, "charge_card(fee)")
    assert (push.entry, push.text) == (
        1,
        "[cortex] Your edit to pay.py may walk into trap #1. As recorded:\n"
        "> charge_card takes pence, and truncates pounds\n"
        "> wrong: charge_card(order.total)\n"
        "> correct: charge_card(order.total.to_minor())\n"
        "Fix the edit if this applies; otherwise carry on.",
    )
    assert "about to make to pay.py" in pushes(shop, "charge_card(fee)", is_pending=True)[0].text


def test_a_trap_from_the_team_says_so(shop):
    with sqlite3.connect(stores(shop)[0]) as db:
        db.execute("UPDATE revisions SET source = 'team'")
    assert "As recorded in the team's files:" in pushes(shop, "charge_card(fee)")[0].text


def test_a_correction_counts_as_a_trap(project):
    fields = {
        "attempted": "drop_cache(site)",
        "reason": "drop_cache logs all out",
        "fix": "expire_pages(site)",
    }
    project.run("cortex", "import", "-", stdin=json.dumps({"kind": "correction"} | fields))
    assert "may walk into correction #1" in pushes(project, "drop_cache(self.site)")[0].text


@pytest.mark.parametrize(
    ("after", "traps"),
    [
        ("refund(sale, 5)", [1]),
        ("money.refund(sale, 5)", [1]),
        ("due = cart.total()", [2]),
        ("due = self.open_cart.total()", [2]),
        ("def due(chosen: Cart):\n    return chosen.total()", [2]),
        ("refund(sale, 5, once_key=sale.id)", []),
        ("due = with_delivery(cart.total())", []),
        ("stripe.refund(sale)", []),
        ("refund = 5", []),
        ("log('refund(sale)')  # refund(sale)", []),
        ("due = invoice.total()", []),
        ("count = Cart().size()", []),
    ],
)
def test_a_call_of_an_anchored_item_is_evidence_however_plain_its_name(anchored, after, traps):
    assert walked_into(anchored, after, file="shop/views.py") == traps


def test_an_anchored_member_counts_even_with_the_commonest_of_names(anchored):
    remember(anchored, "Adding never merges lines", body="See Cart.add.", correct="Use `merge_line`.")
    assert [walked_into(anchored, f"{each}.add(price_of(sku))") for each in ("cart", "seen")] == [[4], []]


def test_an_anchor_of_the_correct_code_is_no_mistake(anchored):
    remember(anchored, "Printing a payment shows the card", "print(payment)", "print(receipt(payment))")
    assert walked_into(anchored, "receipt(sale)") == []


@pytest.mark.parametrize("is_pending", [False, True])
@pytest.mark.parametrize(
    ("file", "before", "after", "traps"),
    [
        ("shop/money.py", "return amount", "return round(amount)", [2]),
        ("shop/money.py", "send_back(amount)", "send_back(-amount)", [1]),
        ("shop/money.py", "send_back(amount)", "send_back(amount, once_key=1)", []),
        ("shop/money.py", "return amount", "return amount  # in pence", []),
        ("shop/money.py", "len(self.prices)", "len(self.items)", []),
        ("shop/rates.py", "20", "21", [3]),
    ],
)
def test_a_change_inside_what_is_anchored_is_evidence(anchored, is_pending, file, before, after, traps):
    if not is_pending:
        anchored.put(file, anchored.read(file).replace(before, after))
    said = pushes(anchored, after, before, file, is_pending=is_pending)
    assert [push.entry for push in said] == traps
    assert all("is about" in push.text for push in said)


@pytest.mark.parametrize("text", ['"""Pay.\n\nAt once.\n    """', 'sql = """SELECT 1\nFROM t"""'])
def test_a_string_of_several_lines_does_not_end_its_function(project, text):
    project.put("pay.py", f"def pay_out():\n    {text}\n    return 2\n")
    remember(project, "pay_out must stay idempotent", correct="Pass `once_key`.")
    assert [push.entry for push in pushes(project, "return 2", "return 1", "pay.py")] == [1]


def test_a_store_of_the_first_format_is_read_and_left_as_it_is(project, monkeypatch):
    path = str(project.root / "old.db")
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:1])
        db = schema.open_store(path, is_personal=False, wait=1)
    db.executescript(
        """INSERT INTO entries VALUES (1, 'e', '', NULL);
        INSERT INTO revisions VALUES (1, 1, 'r', '[]', '', 'trap', '', NULL, 'main', 'active', '', '',
            '{}', '[]', NULL, '', '', '', '', '');
        INSERT INTO heads VALUES (1, 1, 'main', 1, 'trap', NULL, 'active', 'refund, charge_card repeat');
        INSERT INTO search (rowid, title) VALUES (1, 'chargecard');
        INSERT INTO anchors VALUES (1, 'money.py', 'refund', '')"""
    )
    for after in ("charge_card(fee)", "refund(fee)"):
        assert [finding.trap.id for finding in guard.walked_into([path], "pay.py", "", after)] == [1]
    assert db.execute("PRAGMA user_version").fetchone() == (1,)
    db.close()


def test_with_no_store_it_is_quiet_and_makes_none(project):
    assert walked_into(project, "charge_card(fee)") == [] and list(project.root.iterdir()) == []
