from facts import calls, imports, item, kinds, read, visibilities


def test_definitions_keep_their_signature_doc_and_bases():
    facts = read("a.rb", """
        # frozen_string_literal: true
        module Shop
          # A basket.
          class Goods::Cart < Base
            include Priced, ::Kernel
            extend Forwardable
            LIMIT = 3 # at most
            attr_accessor :owner
            attr_writer :note

            def initialize(owner,
                           tax: 0.2) # by default
              @lines = nil
            end

            # What it costs.
            private def total = Money.new
            def lines() @lines ||= Lines.new end
          end
        end
        def main; end
    """)
    assert kinds(facts) == [
        "module Shop",
        "class Shop.Goods.Cart",
        "const Shop.Goods.Cart.LIMIT",
        "property Shop.Goods.Cart.owner",
        "property Shop.Goods.Cart.note=",
        "constructor Shop.Goods.Cart.initialize",
        "field Shop.Goods.Cart.@lines",
        "method Shop.Goods.Cart.total",
        "method Shop.Goods.Cart.lines",
        "function main",
    ]
    shop, cart, limit, owner, _, initialize, field, total, lines, _ = facts.items
    assert (shop.doc, cart.doc, limit.doc, total.doc) == ("", "A basket.", "at most", "What it costs.")
    assert cart.signature == "class Goods::Cart < Base"
    assert cart.bases == ("Base", "Priced", "::Kernel", "Forwardable")
    assert (initialize.signature, total.signature) == ("def initialize(owner, tax: 0.2)", "def total")
    assert (owner.value, total.value) == (("<self>", "@owner"), ("Money", "new", "()"))
    assert field.value == lines.value == ("Lines", "new", "()")


def test_visibility():
    facts = read("a.rb", """
        class A
          KEY = 1
          private_constant :KEY
          def named; @x = 1; end
          private :named
          def self.build; end
          private_class_method :build
          private attr_reader :secret
          protected
          def peer; end
          private
          def self.open; end
          def hidden; end
          alias near peer
          Class.new { def anonymous; end }
        end
    """)
    assert visibilities(facts) == {
        "A": "public",
        "A.KEY": "private",
        "A.named": "private",
        "A.@x": "private",
        "A.build": "private",
        "A.secret": "private",
        "A.peer": "protected",
        "A.open": "public",
        "A.hidden": "private",
        "A.near": "protected",
        "A.anonymous": "local",
    }


def test_static_methods_are_kept_apart_from_instance_methods():
    facts = read("a.rb", """
        module A
          def run; end
          class << self
            attr_reader :config
            def run; end
            private :run
          end
          def Other.make; end
          module_function
          def helper; end
        end
    """)
    assert [(each.qualified, each.traits, each.visibility) for each in facts.items[1:]] == [
        ("A.run", (), "public"),
        ("A.config", ("static",), "public"),
        ("A.run", ("static",), "private"),
        ("Other.make", ("static",), "public"),
        ("A.helper", ("static",), "public"),
    ]


def test_types_and_methods_made_by_calls():
    facts = read("a.rb", """
        Point = Struct.new(:x, keyword_init: true) do
          def norm; end
          alias_method :size, :norm
          define_method(:scale) { |by| grow(by) }
          define_method("get_#{x}") { }
        end
        Failure = Class.new(StandardError)
        class Size < Data.define(:width); end
    """)
    assert kinds(facts) == [
        "struct Point",
        "property Point.x",
        "method Point.norm",
        "method Point.size",
        "method Point.scale",
        "class Failure",
        "class Size",
        "property Size.width",
    ]
    assert item(facts, "Failure").bases == ("StandardError",)
    assert [call.caller for call in facts.calls if call.name == "grow"] == [item(facts, "Point.scale").number]


def test_imports():
    facts = read("a.rb", """
        require "json"
        require_relative "cart"
        require_relative "../till"
        autoload :Bag, "shop/bag"
        require "plugins/#{name}"
    """)
    assert imports(facts) == [(path, "", "*") for path in ("json", "./cart", "../till", "shop/bag")]


def test_calls_carry_what_is_known_of_their_receiver():
    facts = read("a.rb", """
        prepare = 1
        class A
          def run(other)
            super
            prepare
            till = Pay::Till.new
            till.sum = other.mystery
            @rows.each { |row| row.close }
            self.class.reset
            ::Log.info "#{label}".strip
            case other
            in {name:, age: Integer => years} then name + years
            end
          rescue Failure => error
            error.report(till:, code:)
          end
        end
    """)
    assert calls(facts) == {
        "<super> run",
        "prepare",
        "Pay Till new",
        "Pay Till new () sum=",
        "? mystery",
        "<self> @rows each",
        "<self> @rows [] close",
        "<self> class",
        "<self> reset",
        ":: Log info",
        "label",
        ":String strip",
        ":Failure report",
        "code",
    }


def test_a_block_keeps_its_own_variables_but_assigns_to_those_around_it():
    facts = read("a.rb", """
        outer = nil
        twice { |row| outer = Cart.new; inner = Bag.new }
        outer.pay
        inner.fill
    """)
    assert calls(facts) == {"twice", "Cart new", "Bag new", "Cart new () pay", "inner", "inner () fill"}


def test_broken_source_still_yields_what_surrounds_it():
    facts = read("a.rb", """
        class Cart
          def before; end
          def editing
            if total(1, [
          end
          def after; end
        end
    """)
    assert {"class Cart", "method Cart.before", "method Cart.after"} <= set(kinds(facts))
    assert facts.error_line is not None
