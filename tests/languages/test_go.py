from facts import calls, imports, item, kinds, read, visibilities


def test_types_keep_their_members_bases_and_docs():
    facts = read("a.go", """
        package shop

        // Cart holds goods.
        type Cart[T any] struct {
            *base.Model
            Owner, payer string `json:"who"` // by name
            limits struct {
                Max int
            }
        }

        type (
            // Priced has a price.
            Priced interface {
                fmt.Stringer
                ~int | string
                Price(tax float64) (Money, error)
            }
            Money int64
            Cash = Money
        )
    """)
    assert kinds(facts) == [
        "struct Cart",
        "field Cart.Model",
        "field Cart.Owner",
        "field Cart.payer",
        "field Cart.limits",
        "field Cart.limits.Max",
        "interface Priced",
        "method Priced.Price",
        "type Money",
        "type Cash",
    ]
    cart, owner, priced = item(facts, "Cart"), item(facts, "Cart.Owner"), item(facts, "Priced")
    assert (cart.signature, cart.doc) == ("type Cart[T any] struct", "Cart holds goods.")
    assert (cart.namespace, cart.generics, cart.bases) == ("shop", "[T any]", ("base.Model",))
    assert (owner.signature, owner.doc) == ('Owner string `json:"who"`', "by name")
    assert item(facts, "Cart.Model").type == "*base.Model"
    assert (priced.bases, priced.doc) == (("fmt.Stringer",), "Priced has a price.")
    assert item(facts, "Priced.Price").traits == ("abstract",)
    assert (item(facts, "Cash").signature, item(facts, "Cash").type) == ("type Cash = Money", "Money")


def test_a_method_belongs_to_its_receiver_and_lower_case_is_private():
    facts = read("a.go", """
        package shop
        func (c *Cart[T]) Total(
            tax float64, // a fraction
        ) (sum Money, err error) {
            type line struct{}
            rows := []struct{ name string }{}
        }
        func (Cart) empty() {}
    """)
    assert visibilities(facts) == {
        "Cart.Total": "public",
        "Cart.Total.line": "local",
        "Cart.empty": "private",
    }
    total = item(facts, "Cart.Total")
    assert total.signature == "func (c *Cart[T]) Total(tax float64) (sum Money, err error)"
    assert total.type == "(sum Money, err error)"


def test_grouped_constants_repeat_their_type_and_variables_keep_their_value():
    facts = read("a.go", """
        package shop
        // Sizes.
        const (
            _ Size = iota
            // Small is small.
            Small
            Large
            Name = "x"
        )
        var db, failure = sql.Open()
        var _ Priced = (*Cart)(nil)
    """)
    assert [(each.signature, each.type, each.value, each.doc) for each in facts.items] == [
        ("const Small Size", "Size", (), "Small is small."),
        ("const Large Size", "Size", (), "Sizes."),
        ('const Name = "x"', "", (":string",), "Sizes."),
        ("var db = sql.Open()", "", ("sql", "Open", "()"), ""),
        ("var failure", "", (), ""),
    ]
    assert facts.calls[0].caller == item(facts, "db").number


def test_imports():
    facts = read("a.go", """
        package shop
        import (
            "net/http"
            "gopkg.in/yaml.v3"
            "example.com/go-redis/v9"
            str "strings"
            . "math"
            _ "embed"
        )
    """)
    assert imports(facts) == [
        ("net/http", "", "http"),
        ("gopkg.in/yaml.v3", "", "yaml"),
        ("example.com/go-redis/v9", "", "redis"),
        ("strings", "", "str"),
        ("math", "", "*"),
        ("embed", "", ""),
    ]


def test_calls_carry_what_is_known_of_their_receiver():
    facts = read("a.go", """
        package shop
        func (c *Cart) run(done func(), steps ...Step) {
            rows, err := c.db.Open()
            rows[0].Close()
            err.Error()
            for i, step := range steps { step.Go(); i.Odd() }
            done()
            till := &pay.Till{}
            till.Ring()
            new(Bag).Fill()
            err.(Coded).Code()
            Map[int](rows)
        }
    """)
    assert calls(facts) == {
        "<self> db Open",
        "<self> db Open () [] Close",
        "? Error",
        ":[]Step [] Go",
        "? Odd",
        "<local> done",
        "pay Till",
        ":pay.Till Ring",
        "new",
        ":Bag Fill",
        ":Coded Code",
        "Map",
    }


def test_a_variable_lasts_as_long_as_its_block():
    facts = read("a.go", """
        package shop
        func run(x Outer, jobs <-chan Job) {
            if x := inner(); x.Ready() {} else { x.Wait() }
            switch x := x.(type) {
            case *A: x.One()
            case B, C: x.Many()
            }
            for x := range jobs { x.Work() }
            func(x Shadow) { x.Hide() }(nil)
            y, x := pair()
            x.Last()
        }
    """)
    assert calls(facts) - {"inner", "pair"} == {
        "inner () Ready",
        "inner () Wait",
        ":*A One",
        ":Outer Many",
        ":<-chan Job [] Work",
        ":Shadow Hide",
        ":Outer Last",
    }


def test_broken_source_still_yields_what_surrounds_it():
    facts = read("a.go", """
        package shop
        func before() {}
        func editing() {
            if total(1, {
        }
        func after() {}
        func (c Cart) later() {}
    """)
    assert {"function before", "function after", "method Cart.later"} <= set(kinds(facts))
    assert facts.error_line is not None
