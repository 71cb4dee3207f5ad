import pytest


def items(project, hint, **options):
    return project.data("get_api_context", hint=hint, **options)["items"]


def files(project, hint):
    return list(dict.fromkeys(item["file"] for item in items(project, hint)))


def test_words_spread_over_a_file_count_together(project):
    project.write("""
        === a.py
        def retry(): ...
        def paint(): ...
        === b.py
        def retry(): ...
        def upload(): ...
        === c.py
        def upload(): ...
        def dance(): ...
    """)
    assert files(project, "retry an upload")[0] == "b.py"


@pytest.mark.parametrize("prefix", ["{}: ", "fix({}): "])
@pytest.mark.parametrize("scope", ["unix", "win"])
def test_a_scope_picks_the_folder(project, prefix, scope):
    for folder in ("unix", "win"):
        project.put(f"{folder}/pipe.c", "void close_pipe(void) {}")
    assert files(project, prefix.format(scope) + "close a pipe once")[0] == f"{scope}/pipe.c"


def test_a_word_is_found_inside_a_file_name(project):
    for name in ("cookiejar", "httpcache"):
        project.put(f"{name}.py", "def expire(): ...")
    assert files(project, "expire the cache")[0] == "httpcache.py"


def test_the_act_counts_for_less_than_the_subject_but_still_counts(project):
    project.write("""
        === a.py
        def add(): ...
        === b.py
        def add_coupon(): ...
        def remove_coupon(): ...
        def discount(): ...
    """)
    assert items(project, "add a discount")[0]["name"] == "discount"
    assert items(project, "remove a coupon")[0]["name"] == "remove_coupon"


def test_a_file_brings_its_own_test_before_others(project):
    project.put("shop/cart.py", "def round_total(): ...")
    for name in ("bank", "cart_items", "shop_cart"):
        project.put(f"tests/test_{name}.py", "def test_total(): ...")
    assert files(project, "round the total")[:2] == ["shop/cart.py", "tests/test_shop_cart.py"]


def test_a_file_that_uses_the_best_item_comes_before_one_that_does_not(project):
    project.write("""
        === a.py
        def midnight(): return paint()
        === b.py
        def midnight(): return Ledger()
        === c.py
        class Ledger:
            "Keeps the balance of each account."
    """)
    assert files(project, "account balance at midnight") == ["c.py", "b.py", "a.py"]


def test_tests_are_few_and_last_unless_the_task_is_about_them(project):
    project.put("till.py", "def refund(): ...")
    for name in "abcd":
        project.put(f"tests/test_{name}.py", "def test_refund_twice(): ...\ndef test_refund_late(): ...")
    assert [item["name"] for item in items(project, "refund twice")] == ["refund", *["test_refund_twice"] * 2]
    assert files(project, "test a refund")[:4] == [f"tests/test_{name}.py" for name in "abcd"]


def test_generated_code_ranks_lower(project):
    project.put("a.py", "# @generated\ndef refund(): ...")
    project.put("b.py", "def refund(): ...")
    assert files(project, "refund") == ["b.py", "a.py"]


def test_a_file_without_items_is_shown_by_its_most_telling_line(project):
    project.write("""
        === cart.test.js
        import { refund } from './cart'
        it('adds up', () => {})
        it('gives a refund', () => {})
    """)
    assert project.ask("get_api_context", hint="refund") == "cart.test.js:3 it('gives a refund', () => {})"
    assert items(project, "refund", public_only=True) == []


def test_a_type_shows_only_the_members_that_earn_their_place(project):
    project.write("""
        === src/lib.rs
        pub struct Till { coins: u32, drawer_open: bool }
        impl Till { pub fn ring(&self) {} fn audit(&self) {} }
        pub struct TillRoll;
        impl TillRoll { pub fn tear(&self) {} }
    """)
    members = {item["name"]: [each["name"] for each in item["members"]] for item in items(project, "till")}
    assert members["Till"] == ["ring"]
    assert members["TillRoll"] == []


def test_an_identifier_that_the_hint_spells_is_shown_from_any_file(project):
    for number in range(20):
        project.put(f"invoice/mail{number}.py", "def send_invoice_mail_with_due_date(): ...")
    project.put("model.py", "class Row:\n    due_date: int")
    assert "model.py" in files(project, "send the invoice mail with its due_date")


def test_an_irregular_plural_finds_the_type_that_is_named_in_the_singular(project):
    project.put("model.py", "class Shelf: ...")
    assert files(project, "sort the shelves") == ["model.py"]


def test_a_record_that_the_hint_names_is_listed_below_the_code_that_outranks_it(project):
    for number in range(20):
        project.put(f"shelf/dialog{number}.py", "def open_shelf_edit_dialog(): ...")
    project.put("rows.py", "class ShelfEntity: ...\nclass ShelfPainter: ...")
    text = project.ask("get_api_context", hint="open the edit dialog of a shelf")
    assert text.endswith("Types that the hint names: ShelfEntity rows.py:1")
