import pytest

from facts import calls, imports, item, kinds, read, visibilities


def signatures(facts):
    return [found.signature for found in facts.items]


def test_a_class_with_its_members():
    facts = read("a.h", """
        namespace shop::v2 {
        /// A basket.
        template <typename T, int N = 3>
        class Cart final : public Base<T>, private io::Sink {
          int count_ = 0;  // how many
         public:
          static constexpr int kLimit = 3;
          explicit Cart(const char* name, int size = 1) : count_(size) {}
          virtual ~Cart();
          virtual Money* total(void (*log)(int),  // may be null
                               ...) const = 0;
          bool operator == (const Cart&) const = default;
          operator bool() const { return true; }
          friend void swap(Cart& a, Cart& b) {}
          friend class Till;
         protected:
          auto first() -> T&;
          struct Node;
        };
        }
    """)
    assert kinds(facts) == [
        "namespace shop",
        "namespace v2",
        "class Cart",
        "field Cart.count_",
        "const Cart.kLimit",
        "constructor Cart.Cart",
        "method Cart.~Cart",
        "method Cart.total",
        "method Cart.operator==",
        "method Cart.operator bool",
        "function swap",
        "method Cart.first",
    ]
    cart, total, count = item(facts, "Cart"), item(facts, "Cart.total"), item(facts, "Cart.count_")
    assert (cart.first_line, cart.line, cart.last_line) == (3, 4, 19)
    assert (cart.namespace, cart.doc) == ("shop.v2", "A basket.")
    assert (cart.generics, cart.bases) == ("<typename T, int N = 3>", ("Base<T>", "io::Sink"))
    assert (count.signature, count.doc, count.visibility) == ("int count_ = 0", "how many", "private")
    assert total.signature == "virtual Money* total(void (*log)(int), ...) const = 0"
    assert (total.type, total.parameters) == ("Money*", ("void (*)(int)", "..."))
    assert total.traits == ("abstract", "declaration")
    assert item(facts, "Cart.Cart").signature == "explicit Cart(const char* name, int size = 1)"
    assert item(facts, "Cart.Cart").parameters == ("const char*", "int=")
    assert (item(facts, "Cart.first").type, item(facts, "Cart.first").visibility) == ("T&", "protected")
    assert facts.error_line is None


def test_members_defined_outside_their_class():
    facts = read("a.cc", """
        template <class T> A<T>::B::B() {}
        template <class T> T* A<T>::B::find(int key) { return 0; }
        A::~A() {}
        A::operator bool() const { return true; }
        A& A::operator=(A&&) = default;
        const int A::kMax = 3;
    """)
    assert kinds(facts) == [
        "constructor A.B.B",
        "method A.B.find",
        "method A.~A",
        "method A.operator bool",
        "method A.operator=",
        "const A.kMax",
    ]


def test_typedefs_aliases_enums_and_concepts():
    facts = read("a.h", """
        typedef struct { int x; union { int i; float f; }; struct { int w; } size; } point;
        typedef struct job_s { void (*run)(int); } job_t, *job_ptr;
        typedef struct same { int bits : 3; } same;
        typedef int (WINAPI *callback)(void*);
        struct later;
        enum class Side : unsigned { Left = 1, Right };
        enum { kLoose };
        template <class T> using Row = std::vector<T>;
        template <class T> concept Sized = requires(T t) { t.size(); };
    """)
    assert kinds(facts) == [
        *("struct point", "field point.x", "field point.i", "field point.f"),
        *("field point.size", "field point.size.w"),
        *("struct job_s", "field job_s.run", "type job_t", "type job_ptr"),
        *("struct same", "field same.bits", "type callback"),
        *("enum Side", "variant Side.Left", "variant Side.Right", "const kLoose"),
        *("type Row", "interface Sized"),
    ]
    types = [item(facts, name).type for name in ("job_s.run", "job_t", "job_ptr", "callback", "Row")]
    assert types == ["void (*)(int)", "job_s", "job_s*", "int (*)(void*)", "std::vector<T>"]
    assert item(facts, "point").signature == "typedef struct {…} point"
    assert item(facts, "same.bits").signature == "int bits : 3"
    assert not facts.calls


def test_globals_and_what_keeps_them_private():
    facts = read("a.cc", """
        static int hits, *cursor = 0;
        const char* name = "x";
        const char* const kName = "y";
        extern int shared;
        auto pool = make_pool();
        Lock guard{1};
        namespace { void hidden() {} }
        extern "C" { int plain(void); }
        extern "C" int single(void) { return 0; }
    """)
    assert kinds(facts)[:4] == ["variable hits", "variable cursor", "variable name", "const kName"]
    assert [name for name, seen in visibilities(facts).items() if seen == "private"] == [
        *("hits", "cursor", "hidden")
    ]
    assert item(facts, "cursor").signature == "static int *cursor = 0"
    assert item(facts, "guard").signature == "Lock guard{1}"
    assert item(facts, "shared").traits == item(facts, "plain").traits == ("declaration",)
    assert item(facts, "pool").value == ("make_pool", "()")
    assert item(facts, "single").signature == 'extern "C" int single(void)'


def test_defines_are_items_and_own_their_calls_but_a_guard_is_none():
    facts = read("a.h", r"""
        #ifndef A_H
        #define A_H
        #define LIMIT (3) /* at most */
        // Logs and runs.
        #define RUN(step, x) \
          do { step(x); /* then */ \
               note(x, f(1, 2)); } while (0)
        #endif
    """)
    assert kinds(facts) == ["const LIMIT", "macro RUN"]
    assert signatures(facts) == ["#define LIMIT (3)", "#define RUN(step, x)"]
    assert [found.doc for found in facts.items] == ["at most", "Logs and runs."]
    assert [(call.name, call.line, call.caller, len(call.arguments)) for call in facts.calls] == [
        ("note", 7, 1, 2),
        ("f", 7, 1, 2),
    ]


def test_branches_that_each_open_a_brace():
    facts = read("a.c", """
        void pour(int n) {
        #ifdef FAST
          rush();
          if (n > 1) {
        #else
          if (n > 2) {
        #endif
            drip();
          }
        }
        #if 0
        void dead(void) { isn't code
        #elif WIDE
        long next(void) { return 1; }
        #else
        int next(void) { return 2; }
        #endif
    """)
    assert [(found.name, found.line, found.last_line) for found in facts.items] == [
        ("pour", 1, 10),
        ("next", 14, 14),
        ("next", 16, 16),
    ]
    assert calls(facts) == {"rush", "drip"}
    assert facts.error_line is None


def test_macros_in_declarations_are_read_past_and_still_quoted():
    facts = read("a.h", """
        BEGIN_SHOP
        class SHOP_API DB : public Base {
          META_OBJECT
         public slots:
          SHOP_CONSTEXPR DB(int n) : n_(n) {}
          void flush() const LOCKS(mutex_);
          int n_ GUARDED_BY(mutex_);
          NO_COPY(DB);
          LIST_OF(Job) jobs;
        };
        REGISTER(DB, "db")

        // Opens it.
        SHOP_EXPORT
        FILE* open(IN const char* path);
        static DWORD WINAPI run(void* data) { return 0; }
        END_SHOP
    """)
    assert signatures(facts) == [
        "class SHOP_API DB : public Base",
        "SHOP_CONSTEXPR DB(int n)",
        "void flush() const LOCKS(mutex_)",
        "int n_ GUARDED_BY(mutex_)",
        "LIST_OF(Job) jobs",
        "SHOP_EXPORT FILE* open(IN const char* path)",
        "static DWORD WINAPI run(void* data)",
    ]
    assert [found.type for found in facts.items] == ["", "", "void", "int", "LIST_OF(Job)", "FILE*", "DWORD"]
    assert (item(facts, "open").doc, item(facts, "open").parameters) == ("Opens it.", ("const char*",))
    assert facts.error_line is None


def test_a_function_made_by_a_macro_owns_its_calls():
    facts = read("a.cc", """
        TEST(CartTest, Empties) {
          FOR_EACH(row, rows()) { drop(row); }
          for_each_job(job, queue) { stop(job); }
        }
        END_TEST

        CASE("adds up") { add(); }
    """)
    assert kinds(facts) == ["function CartTest.TEST(CartTest, Empties)", 'function CASE("adds up")']
    assert [(call.name, call.caller) for call in facts.calls] == [
        *(("FOR_EACH", 0), ("rows", 0), ("drop", 0), ("for_each_job", 0), ("stop", 0), ("add", 1))
    ]


def test_c_may_use_the_keywords_of_cpp_and_old_style_parameters():
    facts = read("a.c", """
        struct node { int class; };
        int delete(new, n) struct node *new; int n; { return try(n); }
    """)
    assert kinds(facts) == ["struct node", "field node.class", "function delete"]
    assert calls(facts) == {"try"}


def test_imports():
    facts = read("a.cc", """
        #include <sys/types.h>
        #  include "db/cart.h"  // for Cart
        using namespace a::b;
        using a::B;
        namespace fs = std::filesystem;
    """)
    assert imports(facts) == [
        ("<sys/types.h>", "", "*"),
        ("db/cart.h", "", "*"),
        ("a::b", "", "*"),
        ("a", "B", "B"),
        ("std::filesystem", "", "fs"),
    ]


def test_calls_carry_what_is_known_of_their_receiver():
    facts = read("a.cc", """
        void Shop::run(const Cart& cart, void (*done)()) {
          this->db_.open()->close();
          ns::Till<int>::ring();
          ::close(1);
          for (auto& row : cart.rows) row.print();
          if (auto* found = find()) (*found).use();
          found.outside();
          static_cast<Door*>(thing)->shut();
          auto [key, value] = pair;
          key.hash();
          each([lid = box](Job job) { job.go(); lid.lift(); });
          try { (*done)(); } catch (const Fault& fault) { fault.what(); }
        }
    """)
    assert calls(facts) == {
        *("<self> db_ open", "<self> db_ open () close", "ns Till ring", ":: close"),
        *(":const Cart& rows [] print", "find", "find () use", "found outside", ":Door* shut", "? hash"),
        *("each", ":Job go", "box lift", "<local> done", ":const Fault& what"),
    }


def test_constructions_and_arguments():
    facts = read("a.cc", """
        void f(Key key) {
          Lock guard(mutex);
          Slice slice(name(key), 2.5, "x", true);
          auto made = std::make_unique<db::Table>(&key, 1u);
          made->scan();
          (new Job)->go();
          Point plain = {1, 2};
        }
    """)
    assert [(call.form, call.receiver, call.name, call.arguments) for call in facts.calls] == [
        ("new", (), "Lock", (("mutex",),)),
        ("new", (), "Slice", (("name", "()"), (":double",), (":const char*",), (":bool",))),
        ("call", (), "name", ((":Key",),)),
        ("new", ("db",), "Table", ((":Key",), (":unsigned int",))),
        ("call", (":db::Table",), "scan", ()),
        ("call", (":Job",), "go", ()),
        ("new", (), "Job", ()),
    ]


@pytest.mark.parametrize("broken", ["void half() { call(1, ", "void half() { if (x) {", "int x = ("])
def test_broken_source_still_yields_what_surrounds_it(broken):
    facts = read("a.cc", f"void before() {{}}\n{broken}\n\nvoid after() {{}}\nvoid last() {{}}\n")
    assert {"function before", "function last"} <= set(kinds(facts))
    assert facts.error_line is not None


def test_long_sums_and_ladders_are_not_deep_nesting():
    terms = " +\n".join(["term()"] * 5000)
    ladder = " else ".join(["if (x) step();"] * 500)
    assert len(read("a.c", f"int f(void) {{ {ladder} return {terms}; }}").calls) == 5500


def test_the_locals_of_a_global_lambda_are_no_items():
    facts = read("a.cc", "auto start = [] { Job job; job.go(); };")
    assert (kinds(facts), calls(facts)) == (["variable start"], {":Job go"})


def test_what_the_grammar_cannot_read_in_one_method_does_not_cost_the_class():
    facts = read("a.h", """
        template <typename T> class Args {
         public:
          auto get(int id) const -> T {
            auto arg = T();
            if (!is_packed()) {
              if (unsigned(id) < unsigned(max_size())) arg = args_[id];
              return arg;
            }
            if (unsigned(id) >= limit) return arg;
            return arg;
          }
          int size() const { return count(); }
        };
    """)
    assert kinds(facts) == ["class Args", "method Args.get", "method Args.size"]
    assert "count" in calls(facts)


def test_an_error_counts_only_where_something_may_be_lost():
    assert read("a.c", "int f(va_list ap) {\n  return va_arg(ap, int);\n}").error_line is None
    assert read("a.c", "int fill(code FAR * FAR *table);").error_line is None
    assert read("a.c", "int a;\nLOST, ALSO_LOST, 3,\n").error_line == 2
