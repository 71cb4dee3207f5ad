import pytest

CHARGE = "def charge_card(pence):\n    return gateway.send(pence)\n"


@pytest.fixture
def shop(project):
    project.write("""
        === cart.py
        from pay import charge_card
        class Cart:
            def total(self): return 1
            def checkout(self): charge_card(self.total())
        class Wishlist:
            def total(self): return 0
        def refund(): ...
        def get(): ...
        === deploy/app.yml
        replicas: 2
    """).put("pay.py", CHARGE)
    project.run("cortex", "init")
    return project


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("charge_card takes pence", ["pay.py:charge_card"]),
        ("Cart.total leaves out tax, as any Cart does", ["cart.py:Cart.total"]),
        ("never share a Cart", ["cart.py:Cart"]),
        ("c.checkout() needs w.total() first", ["cart.py:Cart.checkout", "cart.py:Wishlist.total"]),
        ("We sell on Wishlist and Cart.js, and self.x.get() too", []),
        ("call refund() once, and `charge_card` in pay.py", ["cart.py:refund", "pay.py:charge_card"]),
        ("deploy/app.yml is generated; so is all of deploy/.", ["deploy:", "deploy/app.yml:"]),
        ("Cart abandonment: a refund of the total, see get() and http://x.io/pay.py or ../pay.py", []),
    ],
)
def test_an_entry_anchors_itself_to_what_it_names(shop, text, anchors):
    entry = shop.data("remember", title=text)["entry"]
    assert [f"{each['path']}:{each['item']}" for each in entry["anchors"]] == anchors


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"pay.py": "import os\n\n\n" + CHARGE.replace("(pence)", "( pence )").replace("\n", "\r\n")}, None),
        ({"pay.py": CHARGE.replace("send", "post")}, "the body of charge_card (pay.py:1) changed"),
        (
            {"pay.py": CHARGE.replace("pence", "money")},
            "was `def charge_card(pence)`, and is now `def charge_card(money)`",
        ),
        ({"pay.py": "", "billing/cards.py": CHARGE}, "charge_card (pay.py) moved to billing/cards.py:1."),
        ({"pay.py": CHARGE.replace("charge_card", "take_payment")}, "was renamed take_payment (pay.py:1)"),
        ({"pay.py": ""}, "charge_card (pay.py) is gone"),
    ],
)
def test_an_entry_says_how_its_code_changed_until_it_is_confirmed(shop, files, said):
    shop.ask("remember", title="charge_card takes pence")
    for path, text in files.items():
        shop.put(path, text)
    shop.run("cortex", "index")  # staleness does not live in the index
    shop.ask("update", id=1, tags=["refiled"])
    answer = shop.ask("recall", topic="pence")
    assert said in answer and "confirm(1)" in answer if said else "[code changed]" not in answer
    assert bool(shop.data("knowledge_drift")["entries"]) == bool(said)
    shop.ask("confirm", id=1)
    assert "[code changed]" not in shop.ask("recall", topic="pence")


def test_a_confirmed_anchor_follows_a_rename(shop):
    shop.ask("remember", title="charge_card takes pence")
    shop.put("pay.py", CHARGE.replace("charge_card", "take_payment"))
    assert "tied to take_payment. It still names charge_card" in shop.ask("confirm", id=1)


def test_a_file_anchor_sees_a_change_and_a_removal(shop):
    shop.ask("remember", title="deploy/app.yml is generated")
    shop.put("deploy/app.yml", "replicas: 3")
    assert "deploy/app.yml changed" in shop.ask("recall", topic="generated")
    (shop.root / "deploy/app.yml").unlink()
    assert "deploy/app.yml is gone" in shop.ask("recall", topic="generated")


def test_answers_about_code_bring_the_entries_tied_to_it(shop):
    for title in (
        "Cart.checkout must hold the lock",
        "charge_card takes pence",
        "Wishlist.total is cached",
        "void_card is slow",
    ):
        shop.ask("remember", title=title)
    shop.put("void.py", "def void_card(): ...")

    def ids(tool, arguments):
        return [each["id"] for each in shop.json("cortex", "call", tool, arguments, "--json")["entries"]]

    assert ids("get_item", '{"name": "Cart"}') == [1]
    assert ids("get_item", '{"name": "Cart.total"}') == []
    assert ids("get_item", '{"name": "void_card"}') == [4]
    assert ids("simulate_change", '{"item": "charge_card"}') == [2, 1]
    assert "#2 note" in shop.run("cortex", "call", "get_blast_radius", '{"observation_id": 2}')


def test_the_first_entry_from_a_subfolder_is_anchored_from_the_top(project):
    project.put("web/pay.py", CHARGE)
    project.commit()
    project.run("cortex", "remember", "charge_card takes pence", cwd="web")
    (entry,) = project.data("recall", topic="pence")["entries"]
    assert (entry["anchors"], entry["stale"]) == ([{"path": "web/pay.py", "item": "charge_card"}], [])
