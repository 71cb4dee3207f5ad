"""What every language must stand: other encodings, half-typed source, extremes of size, and build output."""

import codecs
import contextlib
import random
from typing import NamedTuple

import pytest

from cortex_suite.languages import LANGUAGES, language_of, parsing
from cortex_suite.languages.extract import LONG_LINE, extract
from cortex_suite.languages.facts import Unreadable


class Sample(NamedTuple):
    path: str
    source: str  # adds up `term()` in a function called `total`; its comment says NOTE
    closure: tuple[str, str]  # how an expression that opens a scope starts and ends

    def with_expression(self, expression):
        return self.source.replace("term()", expression).encode()


SAMPLES = [
    Sample("a.rs", """use shop::term;
// NOTE
struct Cart { count: u32 }
impl Cart {
    fn total(&self) -> u32 {
        (term())
    }
}
""", ("|| {", "}")),
    Sample("a.py", """from shop import term
# NOTE
class Cart:
    count = 0
    def total(self):
        return (term())
""", ("(lambda:", ")")),
    Sample("a.ts", """import { term } from "./shop"
// NOTE
export class Cart<T> {
  count: number = 0
  total(): number {
    return (term())
  }
}
""", ("() => { return (", ")}")),
    Sample("a.js", """const { term } = require("./shop")
// NOTE
function Cart() { this.count = 0 }
Cart.prototype.total = function () {
  return (term())
}
""", ("() => { return (", ")}")),
    Sample("a.go", """package shop
import "fmt"
// NOTE
type Cart struct { count int }
func (c *Cart) total() int {
    return (term())
}
""", ("func() int { return (", ")}")),
    Sample("A.java", """import static shop.Terms.term;
// NOTE
class Cart {
    int count;
    int total() {
        return (term());
    }
}
""", ("() -> { return", ";}")),
    Sample("A.cs", """using Shop;
// NOTE
class Cart {
    int Count { get; set; }
    int total() {
        return (term());
    }
}
""", ("() => { return", ";}")),
    Sample("a.cc", """#include "shop.h"
// NOTE
class Cart {
  int count;
  int total() const {
    return (term());
  }
};
""", ("[] { return", ";}")),
    Sample("a.rb", """require "shop"
# NOTE
class Cart
  attr_reader :count
  def total
    (term())
  end
end
""", ("-> {", "}")),
    Sample("a.php", """<?php
// NOTE
class Cart {
    private int $count = 0;
    public function total(): int {
        return (term());
    }
}
""", ("function () { return", ";}")),
]

in_every_language = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path)


def outline(path, content):
    facts = extract(path, content)
    items = [(each.kind, each.qualified, each.line, each.last_line, each.signature) for each in facts.items]
    return items, [(call.name, call.line) for call in facts.calls], facts.error_line


def test_the_samples_are_sound_and_cover_every_language():
    assert {language_of(sample.path) for sample in SAMPLES} == set(LANGUAGES)
    for sample in SAMPLES:
        facts = extract(sample.path, sample.source.encode())
        assert "total" in [each.name for each in facts.items] and facts.error_line is None


@in_every_language
def test_a_byte_order_mark_crlf_and_latin_1_change_nothing(sample):
    clean = sample.source.encode()
    latin_1 = clean.replace(b"NOTE", "café".encode("latin-1"))
    other_ends = (clean.replace(b"\n", b"\r\n"), clean.replace(b"\n", b"\r"), clean.rstrip(b"\n"))
    for variant in (codecs.BOM_UTF8 + clean, *other_ends, latin_1):
        assert outline(sample.path, variant) == outline(sample.path, clean)


@in_every_language
def test_truncated_and_mutated_source_is_read_or_refused(sample):
    clean, chance = sample.source.encode(), random.Random(1)
    variants = [clean[:length] for length in range(len(clean))]
    for _ in range(200):
        start = chance.randrange(len(clean))
        typed = bytes(chance.choices(b"(){}[]<>\"'`\\/*#@?.,:;= \nx\xe9", k=chance.randrange(4)))
        variants.append(clean[:start] + typed + clean[start + chance.randrange(8) :])
    for variant in variants:
        with contextlib.suppress(Unreadable):
            extract(sample.path, variant)


@in_every_language
def test_a_sum_of_thousands_of_terms_is_read(sample):
    facts = extract(sample.path, sample.with_expression(" +\n            ".join(["term()"] * 5000)))
    assert [call.name for call in facts.calls].count("term") == 5000


@in_every_language
def test_deep_nesting_is_refused_with_its_reason(sample):
    opener, closer = sample.closure
    with pytest.raises(Unreadable, match="nested"):
        extract(sample.path, sample.with_expression(f"{opener}\n" * 400 + "1" + f"\n{closer}" * 400))


@in_every_language
def test_a_parse_past_its_deadline_is_refused_and_the_next_one_works(sample, monkeypatch):
    expected = outline(sample.path, sample.source.encode())
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "PARSE_SECONDS", -1)
        with pytest.raises(Unreadable, match="stalled"):
            extract(sample.path, sample.with_expression(" +\n".join(["term()"] * 500)))
    assert outline(sample.path, sample.source.encode()) == expected


@pytest.mark.parametrize("path", ["a.js", "a.ts", "a.java", "a.cs", "a.cc", "a.rs"])
@pytest.mark.parametrize("opener", ["/*", "/**"])
def test_a_licence_header_is_not_the_doc_of_the_first_item(path, opener):
    def first_doc(comment):
        keyword = "enum" if path != "a.js" else "class"
        return extract(path, f"{opener}\n * {comment}\n */\n{keyword} Cart {{}};\n".encode()).items[0].doc

    assert first_doc("Copyright (c) 2020 The Authors") == first_doc("SPDX-License-Identifier: MIT") == ""
    assert first_doc("Holds the copyright of 2020 books.") == "Holds the copyright of 2020 books."


@pytest.mark.parametrize("path", ["app.min.js", "main.3f2a9c1b.js", "7.9e1c04ab.chunk.js", "a-B4xQz9aK.js"])
def test_hashed_and_minified_names_are_skipped(path):
    with pytest.raises(Unreadable, match="build output"):
        extract(path, b"function a() {}\n")


def test_a_bundle_is_skipped_whatever_its_name():
    with pytest.raises(Unreadable, match="build output"):
        extract("vendor.js", b"function a(){}" * LONG_LINE)


@pytest.mark.parametrize("path", ["use-oauth2id.js", "migration-20240101.js", "admin.js", "date-provider.js"])
def test_names_that_only_look_hashed_are_read(path):
    assert extract(path, b"function a() {}\n").items


def test_one_long_line_of_data_does_not_make_a_bundle():
    by_hand = "".join(f"function step{number}() {{}}\n" for number in range(400))
    assert len(extract("logo.js", f"const logo = '{'A' * LONG_LINE}'\n{by_hand}".encode()).items) == 401
