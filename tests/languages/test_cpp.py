import json

import pytest

STANDARD = {
    "usr/include/c++/13/vector": "#include <bits/stl_vector.h>\n",
    "usr/include/c++/13/bits/stl_vector.h": """
        namespace std _LIB_VISIBILITY(default) {
        template <class T> class vector {
         public:
          _LIB_NODISCARD bool empty() const _LIB_NOEXCEPT;
          void push_back(const T& item);
          T& front();
        };
        }
    """,
    "usr/include/c++/13/memory": """
        namespace std {
        template <class T> class unique_ptr { public: T* get(); void reset(); };
        template <class T> unique_ptr<T> make_unique();
        }
    """,
    "usr/include/c++/13/map": "namespace std { template <class K, class V> class map; }",
    "usr/include/stdio.h": "extern int puts(const char *__s) __THROW;\n",
}
SHOP = """
    #pragma once
    namespace shop {
    class Item {
     public:
      int price() const;
      Item* next;
     protected:
      void touch();
     private:
      friend class Auditor;
      int cost_;
    };
    enum Size { kSmall, kLarge };
    Item* find_item(int id);
    }
"""


@pytest.fixture(autouse=True)
def sdk(home, monkeypatch):
    for path, text in STANDARD.items():
        (home / "sdk" / path).parent.mkdir(parents=True, exist_ok=True)
        (home / "sdk" / path).write_text(text)
    monkeypatch.setenv("SDKROOT", str(home / "sdk"))
    for name in ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def missing(project):
    """The names reported for a new source file that includes the shop and `header`."""
    project.write("include/shop/item.h", SHOP)

    def check(code, header=""):
        project.write("include/extra.h", '#include "shop/item.h"\n' + header)
        return project.missing("src/main.cc", f'#include "extra.h"\n{code}\n')

    return check


def test_receivers_are_followed_through_pointers_results_and_auto(missing):
    code = """
    int total(shop::Item& item, shop::Item items[]) {
      auto* found = shop::find_item(1);
      return item.a() + found->next->b() + items[0].c() + (*found).d() + found->price()
          + static_cast<shop::Item*>(nullptr)->e() + (new shop::Item)->f();
    }"""
    assert missing(code) == list("abcdef")


def test_a_namespace_is_gathered_from_every_included_file(missing):
    header = """
    namespace shop { inline namespace v2 { void open(); } namespace tax { int rate(); } }
    namespace shop::tax { int total(); }
    namespace duty = shop::tax;
    """
    code = (
        "int f() { shop::open(); shop::close(); return duty::rate() + duty::total() + duty::x(); }"
    )
    assert missing(code, header) == ["close", "x"]


def test_using_brings_names_into_scope(missing):
    code = """
    namespace a { using shop::Item; using shop::Basket; void f(Item i) { i.weigh(); } }
    namespace b { using namespace shop; void f() { find_item(kSmall)->ship(); lose_item(); } }
    """
    assert missing(code) == ["Basket", "weigh", "ship", "lose_item"]


def test_enumerators(missing):
    assert missing("int a = shop::kLarge + shop::Size::kSmall + shop::Size::kHuge;") == ["kHuge"]


def test_a_definition_outside_its_class_sees_the_class_and_needs_a_declaration(missing):
    code = """
    int shop::Item::price() const { touch(); find_item(1); polish(); return this->cost_; }
    void shop::Item::undeclared() {}
    """
    assert missing(code) == ["polish", "undeclared"]


def test_a_nested_class_may_be_defined_later(missing):
    code = "struct A::Impl { void go(); };\nvoid A::run() { impl->go(); impl->stop(); }"
    assert missing(code, "class A { struct Impl; Impl* impl; void run(); };") == ["stop"]


def test_nothing_is_missing_from_an_incomplete_type(missing):
    assert missing("void f(Opaque* o) { o->price(); }", "class Opaque;") == []


def test_access(project, missing):
    assert missing("int f(shop::Item i) { i.touch(); return i.cost_; }") == ["touch", "cost_"]
    allowed = """
    namespace shop { class Auditor { int f(Item i) { return i.cost_; } }; }
    struct Gift : shop::Item { void wrap() { this->touch(); } };
    """
    assert missing(allowed) == []


def test_template_arguments_reach_members_and_bases(missing):
    header = """
    template <class T> struct Box { T& get(); T* operator->(); };
    template <class D> struct Base { D& self(); };
    struct Leaf : Base<Leaf> { void grow(); };
    template <class T> using Boxed = Box<T>;
    """
    code = "void f(Boxed<shop::Item> b, Leaf l) { b.get().a(); b->b(); b->price(); l.self().c(); }"
    assert missing(code, header) == list("abc")


def test_dependent_types_and_specialisations_may_have_other_members(missing):
    header = """
    template <class T> struct Traits {};
    template <> struct Traits<int> { static int limit(); };
    """
    code = """
    template <class T> struct Mixin : T { int f(T t) { return t.price() + this->price(); } };
    int g() { return Traits<int>::limit() + Traits<int>::price(); }
    template <class T> auto probe(T t) -> decltype(t.never_written());
    """
    assert missing(code, header) == ["price"]


def test_standard_containers_and_smart_pointers_give_their_contents(missing):
    code = """
    #include <map>
    #include <memory>
    #include <vector>
    void f(std::vector<std::unique_ptr<shop::Item>>& all, std::map<int, shop::Item> by_id) {
      for (auto& each : all) each->a();
      all.front().get()->b();
      for (auto& [id, item] : by_id) item.c();
      by_id.find(1)->second.d();
      std::make_unique<shop::Item>()->e();
      all[0].reset();
    }"""
    assert missing(code) == list("abcde")


def test_the_standard_library_is_read_but_never_denies(project):
    code = "#include <vector>\nvoid f(std::vector<int> v) { v.append(1); std::shuffled(v); }"
    findings = project.check("main.cc", code)
    assert [each.details["name"] for each in findings] == ["append", "shuffled"]
    assert not any(each.denies for each in findings)


def test_a_dependency_that_the_build_names_denies(project, home):
    (home / "lib").mkdir()
    (home / "lib" / "db.h").write_text("namespace db { class Client { public: void connect(); }; }")
    entry = {"directory": str(project.root), "file": "a.cc", "command": f"c++ -isystem {home}/lib"}
    project.write("build/compile_commands.json", json.dumps([entry]))
    (finding,) = project.check("b.cc", "#include <db.h>\nvoid f(db::Client c) { c.conect(); }")
    assert finding.denies
    assert finding.details["alternatives"] == ["connect"]


def test_a_header_that_is_not_installed_may_declare_anything_but_members(missing):
    code = '#include "schema.pb.h"\nvoid f(shop::Item i) { frob(); shop::Order::New(); i.weigh(); }'
    assert missing(code) == ["weigh"]


def test_an_invented_header_is_noted_unless_the_build_makes_it(project, missing):
    project.write("include/shop/version.h.in", "")
    code = '#include "shop/basket.h"\n#include "shop/version.h"\n#include "zlib.h"'
    assert missing(code) == ["shop/basket.h"]


def test_macros_around_declarations_do_not_hide_them(missing):
    header = """
    LIB_BEGIN
    class LIB_API LIB_DEPRECATED("old") Lock final {
     public:
      LIB_NODISCARD static Lock* LIB_CALL make() LIB_NOEXCEPT;
      void hold() const LIB_ACQUIRE(mutex) {}
      shop::Item* const item LIB_GUARDED_BY(mutex) = nullptr;
    };
    LIB_END
    """
    assert missing("void f() { Lock::make()->hold(); Lock::make()->item->a(); }", header) == ["a"]
    assert missing("void f(Lock l) { l.drop(); }", header) == ["drop"]


def test_a_macro_adds_only_members_that_its_words_can_spell(missing):
    header = """
    #define FIELD(name) int get_##name();
    #define declare_flag(name) extern int flag_##name
    struct Known { FIELD(width) };
    struct Unknown { FROM_THE_BUILD };
    namespace shop { declare_flag(debug); }
    """
    code = """
    int f(Known k, Unknown u) { return k.get_width() + k.get_depth() + u.price(); }
    int debug = shop::flag_debug;
    """
    assert missing(code, header) == ["get_depth"]


def test_macros_may_open_namespaces_and_make_specialisations(missing):
    header = """
    #define SHOP_BEGIN namespace shop {
    #define SHOP_END }
    #define SPECIALISE(T) template <> struct Codec<T> : shop::Item {};
    SHOP_BEGIN
    void restock();
    SHOP_END
    template <class T> struct Codec {};
    SPECIALISE(int)
    """
    assert missing("void f(Codec<int> c) { shop::restock(); c.price(); }", header) == []


def test_an_enum_can_be_filled_from_a_list_in_another_file(project, missing):
    project.write("include/ops.def", "ENTRY(Add)")
    header = """
    #define ENTRY(name) k##name,
    namespace vm { enum Op {
    #include "ops.def"
    }; }
    struct Cpu { enum Mode { ENTRY(Fast) }; };
    """
    assert missing("int a = vm::kAdd + Cpu::kFast + Cpu::kSlow;", header) == ["kSlow"]


def test_the_body_of_a_test_macro_sees_its_fixture(missing):
    header = "#define CASE(a, b) void a##b()\nstruct Till { protected: shop::Item item; };"
    assert missing("CASE(Till, Rings) { item.price(); item.weigh(); }", header) == ["weigh"]


def test_a_name_means_the_outer_variable_until_it_is_declared_again(missing):
    code = (
        "struct Pen { void write(); };\nvoid f(shop::Item x) { { x.price(); Pen x; x.write(); } }"
    )
    assert missing(code) == []


def test_every_branch_of_a_conditional_counts(missing):
    header = """
    #ifdef _WIN32
    struct File { void lock();
    #else
    struct File { void flock();
    #endif
    #if FAST
      void map();
    #else
      void read();
    #endif
    };
    """
    code = "void f(File f) { f.lock(); f.flock(); f.map(); f.read(); f.seek(); }"
    assert missing(code, header) == ["seek"]


def test_code_for_another_platform_is_left_alone(project):
    code = """
    #include <stdio.h>
    void f() {
      puts("a");
    #ifdef _WIN32
      fopen_s();
    #endif
      putz("b");
      puts("c");
    }
    """
    assert project.missing("log.c", code) == ["putz"]


def test_c_structures(project):
    project.write(
        "list.h",
        """
        typedef struct node node_t;
        struct node { node_t *next; union { int whole; float part; }; struct { int x; } at; };
        typedef struct { struct node *head; } list_t;
        """,
    )
    code = """
    #include "list.h"
    int f(list_t *new) { return new->head->next->whole + new->head->at.y + new->tail; }
    """
    assert project.missing("list.c", code) == ["y", "tail"]


def test_questions(project):
    project.write("include/shop/item.h", SHOP)
    project.write(
        "a.cc", '#include <vector>\n#include <stdio.h>\n#include "shop/item.h"\nint a = puts("");'
    )
    for name in ("Item.price", "shop::find_item", "shop::Item::next", "std::vector::empty", "puts"):
        assert project.exists(name) is True, name
    for name in ("Item::weigh", "shop::lose_item", "std::vector::append"):
        assert project.exists(name) is False, name


def test_callers_and_removals(project):
    project.write("include/shop/item.h", SHOP)
    project.write(
        "src/till.cc", '#include "shop/item.h"\nint ring(shop::Item* i) { return i->price(); }'
    )
    assert "src/till.cc:2" in json.dumps(project.query("who calls Item::price"))
    (finding,) = project.check("include/shop/item.h", SHOP.replace("price", "amount"))
    assert finding.details["users"] == ["src/till.cc:2"]


def test_a_correction_becomes_a_rule_about_the_call(project):
    project.write("include/shop/item.h", SHOP.replace("Item* find", "Item* load(int); Item* find"))
    head = '#include "shop/item.h"\n'
    before, after = (f"{head}void f() {{ shop::{x}(1); }}" for x in ("find_item", "load"))
    project.correct("a.cc", before, after, "always use load instead of find_item")
    findings = project.check("b.cc", f"{head}using namespace shop;\nvoid g() {{ find_item(2); }}")
    assert [each.source for each in findings] == ["world_model"]


def test_half_typed_code_never_fails(project):
    code = (
        SHOP + '#if A\ntemplate <class T> API(x) auto f(T t) -> T { return R"(a)" + t->\'; }\n#else'
    )
    for end in range(0, len(code), 23):
        assert not any(each.denies for each in project.check("a.cc", code[:end] + " "))


@pytest.mark.parametrize("line", ["import std;", "export import a.b;", "module shop;"])
def test_a_module_may_bring_any_free_name_but_no_member(missing, line):
    code = "void f(shop::Item i) { Till t; open(); shop::close(); std::println(); i.weigh(); }"
    assert missing(f"#include <vector>\n{line}\n{code}") == ["weigh"]


def test_an_inline_namespace_may_be_one_step_of_a_nested_name(missing):
    header = "namespace shop::inline v2 { void open(); } namespace shop::v3 { void close(); }"
    assert missing("void f() { shop::open(); shop::close(); }", header) == ["close"]


def test_taking_an_address_may_be_overloaded(missing):
    header = "struct Handle { shop::Item* operator&(); };"
    code = "void f(Handle h, shop::Item i) { (&h)->price(); (&i)->weigh(); }"
    assert missing(code, header) == ["weigh"]


def test_a_class_hides_an_outer_one_only_from_its_definition_on(missing):
    code = """
    struct Tax { int old; };
    namespace n { int f(Tax t) { return t.old + t.gone; } struct Tax { int rate; }; }
    """
    assert missing(code) == ["gone"]


def test_access_that_depends_on_the_build_is_the_widest(missing):
    header = """
    #if WITH_TILL
    class Till {
    #ifdef TESTING
     public:
    #else
     private:
    #endif
      int cash;
     private:
      int key;
    };
    #endif
    """
    assert missing("int f(Till t) { return t.cash + t.key; }", header) == ["key"]


def test_a_method_defined_through_an_alias_has_its_classs_access(missing):
    header = "class Till { int key; int open(); }; using Alias = Till;"
    assert missing("int Alias::open() { return this->key; }", header) == []


def test_designated_initialisers_name_fields(missing):
    code = """
    void f() {
      Box a{.size = 1, .depth = 2}, b[] = {{.size = 1}};
      auto c = Box{.width = 1};
    }"""
    assert missing(code, "struct Box { int size; };") == ["depth", "width"]


def test_a_standard_class_stays_known_among_its_librarys_idioms(missing, home):
    (home / "sdk/usr/include/c++/13/set").write_text("""
        #define _LIB_HINT _LIB_PRAGMA(set unaligned)
        namespace std {
        template <class T> class set {
         public:
          template <class K> auto contains(K k) -> decltype(t.find(k), void(), true) { return 1; }
          iterator
        #if __cplusplus >= 201103L
          erase(const_iterator at) { return at; }
        #else
          erase(iterator at) { return at; }
        #endif
        };
        }
    """)
    code = "#include <set>\nvoid f(std::set<int> s) { s.contains(1); s.erase(1); s.push(1); }"
    assert missing(code) == ["push"]


def test_a_fragment_may_call_methods_from_its_includers_absent_headers(project):
    project.write("box.h", '#include <qt/list.h>\nstruct Box { List items; };\n#include "box.inl"')
    assert project.missing("box.inl", "void fill(Box b) { b.items.prepend(1); }") == []


def test_a_namespace_may_share_its_name_with_a_file(project):
    project.write("shop.h", "namespace shop { struct Item { Item(); int price; }; }")
    assert project.exists("shop::Item::price") is True
    assert project.exists("shop::Item::prize") is False
