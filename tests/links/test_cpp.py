from links.marks import cases

test_links = cases(
    linkage="""
        === door.h
        void shut(void);
        === door.c
        static void oil(void) {}
        void shut(void) {}
        === lid.c
        #include "door.h"
        static void oil(void) {}
        void lift(void) {
            oil(); // -> oil @ lid.c
            shut(); // -> shut @ door.c
        }
    """,
    namespaces="""
        === door.h
        namespace shop { inline void shut() {} }
        namespace yard { inline void shut() {} inline void lift() {} }
        === a.cpp
        #include "door.h"
        namespace garden = yard;
        using yard::lift;
        namespace shop { void run() {
            shut(); // -> shut @ shop
            garden::shut(); // -> shut @ yard
            lift(); // -> lift
        } }
    """,
    inheritance="""
        === a.cpp
        struct Base { void shut() {} void lock() {} };
        struct Door : Base { void lock(); };
        void Door::lock() {
            shut(); // -> Base.shut
            this->shut(); // -> Base.shut
            Base::lock(); // -> Base.lock
        }
    """,
    receivers="""
        === a.cpp
        struct Door { void shut() {} };
        struct House { std::unique_ptr<Door> back; Door* front(); };
        void visit(House& house, std::vector<Door> doors, std::map<int, Door> named) {
            house.back->shut(); // -> Door.shut
            house.front()->shut(); // -> Door.shut
            named[1].shut(); // -> Door.shut
            for (auto& door : doors) door.shut(); // -> Door.shut
        }
    """,
    overloads="""
        === a.cpp
        void shut(int force) {}
        void shut(const char* why) {}
        void shut(int force, int times) {}
        void run() {
            shut(1); // -> shut @ force)
            shut("late"); // -> shut @ why
            shut(1, 2); // -> shut @ times
        }
    """,
    header_that_nothing_includes="""
        === port/example.h
        namespace port { struct Mutex { void lock(); }; }
        === port/posix.h
        namespace port { struct Mutex { void lock() {} }; }
        === a.cpp
        #include "port/posix.h"
        void run(port::Mutex mutex) {
            mutex.lock(); // -> Mutex.lock @ posix.h
        }
    """,
    local_arrays="""
        === a.cpp
        struct Door { void shut() {} };
        void run() {
            Door* doors[MAX];
            doors[0]->shut(); // -> Door.shut
        }
    """,
    map_entries="""
        === a.cpp
        struct Door { void shut() {} };
        void visit(std::map<int, Door*> named) {
            for (auto& entry : named) entry.second->shut(); // -> Door.shut
        }
    """,
    array_fields="""
        === a.cpp
        struct Door { void shut() {} };
        struct House { Door* doors[MAX]; void visit() {
            doors[0]->shut(); // -> Door.shut
        } };
    """,
    fields_from_a_macro="""
        === a.c
        struct door { DOOR_FIELDS int width; };
        void on_shut(void) {}
        void shut(struct door* door) {
            door->on_shut(); // -> unknown
        }
    """,
    namesakes="""
        === a.cpp
        struct Stack { void clear() {} };
        void sort() {}
        template <typename T> void undo(std::vector<Stack> steps, T anything) {
            steps.clear(); // -> external
            std::sort(); // -> external
            anything.clear(); // -> unknown
        }
    """,
)
