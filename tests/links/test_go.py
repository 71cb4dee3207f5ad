from links.marks import cases

test_links = cases(
    scopes="""
        === a.go
        package shop
        func shut() {}
        === b.go
        package shop
        func plain() {
            shut() // -> shut
        }
        func given(shut func()) {
            shut() // -> unknown
        }
    """,
    modules="""
        === go.mod
        module example.com/shop
        === door/door.go
        package door
        func Shut() {}
        === lid/lid.go
        package lid
        func Shut() {}
        func Lift() {}
        === main.go
        package main
        import (
            gate "example.com/shop/door"
            . "example.com/shop/lid"
        )
        func main() {
            gate.Shut() // -> Shut @ door/
            Lift() // -> Lift
        }
    """,
    embedding="""
        === a.go
        package shop
        type Base struct{}
        func (b *Base) Shut() {}
        func (b *Base) Lock() {}
        type Door struct{ *Base }
        func (d Door) Lock() {
            d.Shut() // -> Base.Shut
            d.Base.Lock() // -> Base.Lock
        }
    """,
    receivers="""
        === a.go
        package shop
        type Door interface{ Shut() }
        type House struct{ back Door }
        func Build() (*House, error) { return nil, nil }
        func visit(doors []Door, named map[string]Door) {
            house, _ := Build()
            house.back.Shut() // -> Door.Shut
            named["a"].Shut() // -> Door.Shut
            for _, door := range doors {
                door.Shut() // -> Door.Shut
            }
        }
    """,
    namesakes="""
        === a.go
        package shop
        import ("strings"; "sync")
        type Door struct{ mu sync.Mutex }
        func Join() {}
        func (d *Door) Lock() {
            d.mu.Lock() // -> external
            strings.Join(nil, "") // -> external
        }
    """,
)
