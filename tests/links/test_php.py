from links.marks import cases

test_links = cases(
    namespaces=r"""
        === door.php
        <?php namespace Shop;
        class Door { static function shut() {} }
        function oil() {}
        === top.php
        <?php function lift() {}
        === a.php
        <?php namespace App;
        use Shop\Door as Gate;
        use function Shop\oil;
        function run() {
            Gate::shut(); // -> Door.shut
            \Shop\Door::shut(); // -> Door.shut
            oil(); // -> oil
            lift(); // -> lift
        }
    """,
    inheritance="""
        === a.php
        <?php
        trait Quiet { function hush() {} }
        class Base { function lock() {} function hush() {} static function make() {} }
        class Door extends Base {
            use Quiet;
            function lock() {
                $this->hush(); // -> Quiet.hush
                parent::lock(); // -> Base.lock
                static::make(); // -> Base.make
            }
        }
    """,
    receivers="""
        === a.php
        <?php
        class Door { function shut() {} }
        class House {
            /** @var Door[] */
            private array $doors;
            function __construct(private Door $back) {}
            function front(): ?Door {}
            function visit() {
                $this->back->shut(); // -> Door.shut
                $this->front()?->shut(); // -> Door.shut
                foreach ($this->doors as $door) $door->shut(); // -> Door.shut
            }
        }
    """,
    attributes="""
        === a.php
        <?php class Traced {}
        #[Traced] // -> Traced
        class Door {}
    """,
    captured_by_reference="""
        === a.php
        <?php
        class Door { function shut() {} }
        $seen = null;
        visit(function (Door $door) use (&$seen) { $seen = $door; });
        $seen->shut(); // -> Door.shut
    """,
    namesakes=r"""
        === a.php
        <?php
        class Stack { function count(\ArrayObject $steps, $anything) {
            count([]); // -> external
            $steps->count(); // -> external
            $anything->count(); // -> unknown
        } }
    """,
)
