from links.marks import cases

test_links = cases(
    imports="""
        === shop/Door.java
        package shop;
        public class Door { public static void shut() {} }
        === yard/Door.java
        package yard;
        public class Door { public static void shut() {} }
        === yard/Lid.java
        package yard;
        public class Lid { public static void lift() {} }
        === app/A.java
        package app;
        import shop.Door;
        import yard.*;
        import static yard.Lid.lift;
        class A { void run() {
            Door.shut(); // -> Door.shut @ shop/
            yard.Door.shut(); // -> Door.shut @ yard/
            new Lid(); // -> Lid
            lift(); // -> Lid.lift
        } }
    """,
    inheritance="""
        === Door.java
        interface Quiet { default void hush() {} }
        class Base { void lock() {} }
        class Door extends Base implements Quiet {
            void lock() {
                hush(); // -> Quiet.hush
                super.lock(); // -> Base.lock
            }
            class Knob { void turn() {
                lock(); // -> Door.lock
            } }
        }
    """,
    receivers="""
        === House.java
        import java.util.*;
        class Door { void shut() {} }
        class House {
            Door back;
            Door front() { return back; }
            void visit(List<Door> doors, Map<String, Door> named) {
                back.shut(); // -> Door.shut
                new House().front().shut(); // -> Door.shut
                named.get("a").shut(); // -> Door.shut
                for (var door : doors) door.shut(); // -> Door.shut
            }
        }
    """,
    overloads="""
        === Door.java
        class Door {
            void shut(int force) {}
            void shut(String why) {}
            void shut(Door first, Door... rest) {}
            void run() {
                shut(1); // -> Door.shut @ int
                shut("late"); // -> Door.shut @ String
                shut(this, this, this); // -> Door.shut @ rest
            }
        }
    """,
    lombok="""
        === Door.java
        import lombok.*;
        @Data @Builder class Door {
            private Lock lock;
            private boolean isOpen;
            private String colour;
            String getColour() { return ""; }
        }
        === Lock.java
        class Lock { private int pins; void turn() {} }
        === Hall.java
        class Hall { void walk(Door door) {
            door.getLock(); // -> Door.lock
            door.getLock().turn(); // -> Lock.turn
            door.setOpen(true); // -> Door.isOpen
            door.isOpen(); // -> Door.isOpen
            door.getColour(); // -> Door.getColour
            door.setOpen(true).getLock(); // -> Door.lock
            door.getLock().getPins(); // -> external
            Door.builder().colour("red").lock(null); // -> Door.lock
            Door.builder().colour("red").build().getLock().turn(); // -> Lock.turn
            lib.Source.pick().getLock(); // -> unknown
        } }
    """,
    annotations="""
        === Door.java
        @interface Traced {}
        @Traced // -> Traced
        class Door {}
    """,
    namesakes="""
        === Door.java
        import java.util.List;
        class Door { void clear(List<String> steps) {
            steps.clear(); // -> external
            lib.Source.pick().clear(); // -> unknown
        } }
    """,
)
