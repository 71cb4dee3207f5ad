from links.marks import cases

test_links = cases(
    usings="""
        === Door.cs
        namespace Shop;
        class Door { public static void Shut() {} }
        === Lid.cs
        namespace Yard;
        class Lid { public static void Lift() {} }
        class Door { public static void Shut() {} }
        === Usings.cs
        global using Shop;
        === A.cs
        using Gate = Yard.Door;
        using static Yard.Lid;
        class A { void Run() {
            Door.Shut(); // -> Door.Shut @ Door.cs
            Gate.Shut(); // -> Door.Shut @ Lid.cs
            Lift(); // -> Lid.Lift
        } }
    """,
    inheritance="""
        === Door.cs
        class Base { public virtual void Lock() {} }
        partial class Door : Base { void Shut() {} }
        === More.cs
        partial class Door { public override void Lock() {
            Shut(); // -> Door.Shut
            base.Lock(); // -> Base.Lock
        } }
    """,
    receivers="""
        === House.cs
        class Door { public void Shut() {} }
        class House {
            Door Door { get; }
            Task<Door> Front() => null;
            async void Visit(List<Door> doors, Dictionary<string, Door> named) {
                Door.Shut(); // -> Door.Shut
                (await Front()).Shut(); // -> Door.Shut
                named["a"].Shut(); // -> Door.Shut
                foreach (var door in doors) door.Shut(); // -> Door.Shut
            }
        }
    """,
    overloads_and_extensions="""
        === Door.cs
        static class Extras { public static Door Paint(this Door door) => door; }
        class Door {
            void Shut(int force) {}
            void Shut(string why, bool loud = false) {}
            void Run() {
                Shut(1); // -> Door.Shut @ int
                Shut("late"); // -> Door.Shut @ string
                this.Paint(); // -> Extras.Paint
            }
        }
    """,
    attributes="""
        === Door.cs
        class TracedAttribute : System.Attribute {}
        [Traced] // -> TracedAttribute
        class Door {}
    """,
    global_usings_of_two_projects="""
        === a/Some.cs
        global using A;
        namespace A; class Some {}
        === b/Some.cs
        global using B;
        namespace B; class Some { public static void Door() {} }
        === b/Use.cs
        Some.Door(); // -> Some.Door
    """,
    main_part_of_a_partial_class="""
        === Door.Async.cs
        partial class Door {}
        === Door.cs
        partial class Door {}
        === Use.cs
        new Door(); // -> Door @ Door.cs
    """,
    namesakes="""
        === Door.cs
        class Door { void Clear(List<Door> steps, dynamic anything) {
            steps.Clear(); // -> external
            anything.Clear(); // -> unknown
        } }
    """,
)
