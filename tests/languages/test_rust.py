import pytest

MANIFEST = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
STORE = """
    pub struct Store { pub name: String, secret: u8 }
    pub struct Row { pub id: u32 }
    pub enum Event { Saved(Row), Moved { row: Row }, Closed }
    impl Store {
        pub fn open() -> Result<Self, ()> { todo!() }
        pub fn first(&self) -> Option<Row> { None }
        pub async fn fetch(&self) -> Row { todo!() }
        pub fn with(&self, step: impl FnOnce(&Row)) {}
        fn compact(&self) {}
    }
    impl Row { pub fn save(&self) {} }
    pub(crate) fn internal() {}
    fn hidden() {}
"""
LOCK = """
    [[package]]
    name = "shapes"
    version = "1.2.0"
    source = "registry+https://example.invalid/index"
"""
SHAPES = {
    "Cargo.toml": '[package]\nname = "shapes"\nversion = "1.2.0"\nedition = "2021"\n',
    "src/lib.rs": "mod circle;\nmod more;\npub use circle::Circle;\npub use more::Scale;\n",
    "src/circle.rs": "pub struct Circle;\nimpl Circle {\n    pub fn new() -> Self { Circle }\n}\n",
    "src/more.rs": "impl crate::Circle {\n    pub fn area(&self) {}\n}\n"
    "pub trait Scale {\n    fn doubled(&self) {}\n}\nimpl<T> Scale for T {}\n",
}
USES_SHAPES = "fn f() { let c = shapes::Circle::new(); c.area(); c.areas(); }"


@pytest.fixture(autouse=True)
def no_toolchain(home, monkeypatch):
    for name in ("RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUST_SRC_PATH"):
        monkeypatch.delenv(name, raising=False)
    lay_out(home / ".rustup", {"settings.toml": 'default_toolchain = "stable"'})


@pytest.fixture
def app(project):
    lib = "pub mod store;\npub mod extra;\nmod user;\n"
    project.write_all(
        {"Cargo.toml": MANIFEST, "src/lib.rs": lib, "src/store.rs": STORE, "src/extra.rs": ""}
    )
    return project


def lay_out(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def missing(app, code):
    return app.missing("src/user.rs", f"use crate::store::*;\nuse crate::extra::*;\n{code}")


def test_types_follow_values(app):
    bodies = [
        "Store::open()?.first().unwrap().{}();",
        "store.fetch().await.{}();",
        "if let Some(row) = store.first() {{ row.{}(); }}",
        "match event {{ Event::Saved(row) => row.{}(), _ => {{}} }}",
        "let Event::Moved {{ row }} = event else {{ return }}; row.{}();",
        "store.with(|row| row.{}());",
        "for row in rows.iter() {{ row.{}(); }}",
        "let shared = Arc::new(Mutex::new(Row {{ id: 1 }})); shared.lock().unwrap().{}();",
        "let (_, row) = (1, Box::new(Row {{ id: 1 }})); assert!(row.{}());",
        "let store = store.first().unwrap(); store.{}();",
        "select! {{ row = other() => {{ row.anything(); }} _ = rows[0].{}() => {{}} }}",
    ]
    head = "async fn f{}(store: &Store, event: Event, rows: Vec<Row>)"

    def code(names):
        functions = (f"{head.format(i)} {{ {x.format(names[i])} }}" for i, x in enumerate(bodies))
        return "use std::sync::{Arc, Mutex};\n" + "\n".join(functions)

    invented = [f"save{i}" for i in range(len(bodies))]
    assert missing(app, code(["save"] * len(bodies))) == []
    assert missing(app, code(invented)) == invented


def test_fields_variants_and_bare_names(app):
    code = "fn f(row: Row) -> Table { row.key; Row { uid: 1 }; Event::Opened; helper() }"
    assert set(missing(app, code)) == {"Table", "key", "uid", "Opened", "helper"}


def test_private_items_are_not_accessible(app):
    code = "fn f(s: Store) { s.secret; s.compact(); crate::store::hidden(); internal(); }"
    findings = app.check("src/user.rs", f"use crate::store::*;\n{code}")
    rules = {"missing-access:secret", "missing-access:compact", "missing-access:hidden"}
    assert {x.rule for x in findings} == rules
    assert app.missing("tests/t.rs", "use app::store::internal;") == ["internal"]


def test_a_private_field_does_not_hide_that_of_a_deref_target(app):
    app.write(
        "src/extra.rs",
        """
        pub struct Shared<T>(crate::store::Store, T);
        impl<T> std::ops::Deref for Shared<T> { type Target = T; }
        """,
    )
    code = "struct Pair(Row); fn f(p: Shared<Pair>) { p.0.save(); p.0.first(); }"
    assert missing(app, code) == ["first"]


def test_impls_and_traits_in_other_files(app):
    app.write(
        "src/extra.rs",
        """
        type Line = crate::store::Row;
        impl Line { pub fn width(&self) {} }
        pub trait Named { fn name(&self); fn shout(&self) {} }
        impl Named for Line { fn name(&self) {} }
        pub trait Greet { fn greet(&self) {} }
        impl<T: Named> Greet for T {}
        """,
    )
    code = """
        fn f<T>(row: Row, t: T, d: &dyn Named) where T: Named + Clone {
            row.width(); row.shout(); row.greet(); t.clone().greet(); d.shout();
            t.whisper(); d.width();
        }
        impl Named for Store { fn title(&self) {} }
    """
    assert missing(app, code) == ["whisper", "width", "title"]
    unimported = "fn f(r: crate::store::Row, s: crate::store::Store) { r.greet(); }"
    assert app.missing("src/user.rs", unimported) == []
    assert app.missing("src/user.rs", unimported.replace("r.g", "s.g")) == ["greet"]


@pytest.mark.parametrize(
    "code",
    [
        "#[derive(Builder)] struct A; fn f(a: A) { a.set(); ABuilder::new(); }",
        "#[rewrite] impl Row { fn a(&self) {} } fn f(row: Row) { row.made(); }",
        "unseen!(Row); fn f(row: Row) { row.made(); made(); }",
        "macro_rules! m { ($n:ident) => { impl Row { fn $n(&self) {} } } } m!(made);"
        "fn f(row: Row) { row.made(); }",
        'include!(concat!(env!("OUT_DIR"), "/made.rs")); fn f() { made(); }',
        "use absent::Extension; fn f(row: Row) { row.made(); }",
        "use absent::prelude::*; fn f(row: Row) { row.made(); made(); }",
        "fn f(row: Row) { rebind!(row); row.made(); }",
        "fn f(row: Row) { quote!(row.made()); log!(row.made = 1); }",
        "fn any<T: Default>() -> T { todo!() } fn f() { let x = any(); x.made(); }",
        "const N: usize = 1; struct B<const M: usize>; fn f(b: B<N>) { 'OUT: loop {} }",
        "mod m { pub trait Target { fn aim(); } } impl m::Target for Row { fn aim() {} }",
        "macro_rules! m { (fn $n:ident($($t:tt)*) $b:block) => {} } m! { fn f(r: Row) { r.x } }",
        "mod a { pub trait A { fn go(&self) -> super::Store; } impl A for super::Row {} }"
        "trait B { fn go(&self) -> Row; } impl<T> B for T {} fn f(row: Row) { row.go().save(); }",
        "mod str {} fn f() { str::len; }",
        "impl Iterator for Row { type Item = u8; } fn f(row: Row) { row.zip(); }",
        "fn f(row: Row) { row. \n let = ; impl { fn (",
    ],
)
def test_what_cannot_be_seen_is_not_missing(app, code):
    assert missing(app, code) == []


@pytest.mark.parametrize(
    "code",
    [
        "fn f(rows: impl Iterator<Item: Clone>, row: Row) { row.save(); }",
        'fn f(row: Row) { format!("{Name}", Name = row.save()); }',
        "const Size: usize = 1; struct B<const N: usize>; fn f(b: B<Size>, r: Row) { r.save(); }",
        "use std::ops::Deref as D; struct W; impl D for W { type Target = Row; }"
        "fn f(w: W) { w.id; w.save(); }",
        "impl Store { fn clone(&self) -> Row {} } fn f(s: Store) { s.clone().save(); }",
        "trait T { fn go(self) -> Row; } impl T for Store { fn go(self) -> Row {} }"
        "impl Store { fn go(&self) -> Store {} } fn f(s: Store) { s.go().save(); }",
        '#[cfg(feature = "own")] struct Row; fn f(row: Row) { row.save(); }',
        "#[cfg(windows)] struct Vec; fn f(row: Row) { Vec::with_capacity(1); row.save(); }",
        "struct T(#[cfg(windows)] Store, Row); fn f(t: T, row: Row) { t.0.id; row.save(); }",
        "impl std::ops::Index<Store> for Vec<Store> { type Output = Row; }"
        "fn f(all: Vec<Store>, key: Store, row: Row) { all[key].id; row.save(); }",
        "trait T {} impl dyn T { fn go(&self) {} }"
        "fn f(s: &Store, t: &dyn T, r: Row) { (if true { s } else { t }).go(); r.save(); }",
        "struct N<I>(I); impl<I: Iterator> Iterator for N<I> { type Item = <I as Iterator>::Item; }"
        "struct Rows; impl Iterator for Rows { type Item = Row; }"
        "fn f(rows: N<Rows>) { for row in rows { row.save(); } }",
        "macro_rules! each { ($s:ident.$m:ident()) => {} }"
        "fn f(e: Event, row: Row) { row.save(); } fn g(e: Event) { each!(e.run()) }",
        "macro_rules! error { ($n:ident) => { struct $n; } } error!(Gone);"
        "fn f(gone: Gone, row: Row) { row.save(); }",
    ],
)
def test_valid_code_passes_and_an_invented_name_in_it_does_not(app, code):
    assert missing(app, code) == []
    assert missing(app, code.replace("save", "keep")) == ["keep"]


def test_a_trait_implemented_for_an_alias_from_another_file(app):
    app.write("src/store.rs", STORE + "pub type Line = Row;")
    app.write("src/extra.rs", "use crate::store::Line; impl Iterator for Line { type Item = u8; }")
    assert missing(app, "fn f(row: Row, s: Store) { row.count(); s.tally(); }") == ["tally"]
    assert missing(app, "type Alias = Absent;") == ["Absent"]


def test_a_macro_of_an_unrelated_package_adds_nothing_to_a_namesake(app):
    app.write_all({"other/Cargo.toml": MANIFEST, "other/src/lib.rs": "struct Row; unseen!(Row);"})
    assert missing(app, "fn f(row: Row) { row.made(); }") == ["made"]


def test_items_inside_a_wrapping_macro_are_read(app):
    app.write(
        "src/extra.rs",
        """
        macro_rules! gated { ($($item:item)*) => { $(#[cfg(unix)] $item)* } }
        gated! { pub struct Pipe; impl Pipe { pub fn flush(&self) {} } }
        """,
    )
    assert missing(app, "fn f(p: Pipe) { p.flush(); p.flash(); }") == ["flash"]


def test_modules_by_path_and_by_configuration(app):
    app.write_all(
        {
            "src/extra.rs": '#[cfg_attr(unix, path = "os/a.rs")]\n'
            '#[cfg_attr(windows, path = "os/b.rs")]\npub mod os;\npub mod deep { pub mod er; }',
            "src/extra/os.rs": "",
            "src/os/a.rs": "pub fn fork() {}",
            "src/os/b.rs": "pub fn handle() {}",
            "src/extra/deep/er.rs": "pub use super::super::os::fork as split;",
        }
    )
    code = "mod absent; fn f() { os::fork(); os::handle(); os::spawn(); deep::er::split(); }"
    assert missing(app, code) == ["absent", "spawn"]


def test_workspace_members_and_renamed_dependencies(project):
    project.write_all(
        {
            "Cargo.toml": "[workspace]\n[workspace.dependencies]\n"
            'base = { path = "b", package = "b" }',
            "a/Cargo.toml": MANIFEST + "[dependencies]\nbase.workspace = true",
            "b/Cargo.toml": MANIFEST.replace("app", "b"),
            "b/src/lib.rs": "mod m; pub fn run() {}",
            "b/src/m.rs": "#[macro_export] macro_rules! go { () => {} }",
        }
    )
    findings = project.check("a/src/main.rs", "use base::{go, run, runs};")
    assert [(x.details["name"], x.denies) for x in findings] == [("runs", False)]


@pytest.mark.parametrize("is_locked", [True, False])
def test_only_a_locked_dependency_denies(app, home, is_locked):
    lay_out(home / ".cargo/registry/src/index/shapes-1.2.0", SHAPES)
    app.write("Cargo.toml", MANIFEST + '[dependencies]\nshapes = "1"')
    if is_locked:
        app.write("Cargo.lock", LOCK)
    [finding] = app.check("src/user.rs", USES_SHAPES)
    assert (finding.details["alternatives"], finding.denies) == (["area"], is_locked)
    assert app.missing("src/user.rs", USES_SHAPES.replace("areas", "doubled")) == []
    assert app.exists("shapes::Circle::area") is True
    assert app.exists("shapes::Square") is False


def test_a_vendored_dependency_must_have_the_locked_version(app):
    app.write_all({f"vendor/shapes/{path}": text for path, text in SHAPES.items()})
    app.write_all({"Cargo.toml": MANIFEST + '[dependencies]\nshapes = "1"', "Cargo.lock": LOCK})
    assert app.missing("src/user.rs", USES_SHAPES) == ["areas"]
    app.write("Cargo.lock", LOCK.replace("1.2.0", "1.3.0"))
    assert app.missing("src/user.rs", USES_SHAPES) == []


def test_the_standard_library_of_the_toolchain(app, home):
    code = "fn f(v: Vec<u8>) { v.push(1); v.len(); v.size(); }"
    assert app.missing("src/user.rs", code) == []
    lay_out(
        home / ".rustup/toolchains/stable-host/lib/rustlib/src/rust/library",
        {
            "std/Cargo.toml": MANIFEST.replace("app", "std"),
            "std/src/lib.rs": "pub mod vec;\npub mod ops { pub const trait Deref {} }\n"
            "impl<T> [T] {\n    pub fn len(&self) {}\n}",
            "std/src/vec.rs": "pub struct Vec<T>;\nimpl<T> Vec<T> { pub fn push(&mut self) {} }\n"
            "impl<T> const crate::ops::Deref for Vec<T> { type Target = [T]; }",
        },
    )
    [finding] = app.check("src/user.rs", code)
    assert (finding.details["name"], finding.denies) == ("size", True)
    [guarded] = app.check("src/user.rs", f"#[cfg(nightly)]\n{code}")
    assert not guarded.denies
    assert app.exists("std::vec::Vec::push") is True
    assert app.missing("src/user.rs", "fn f<T>(t: T) { t.frobnicate(); }") == ["frobnicate"]
    app.write("rust-toolchain.toml", '[toolchain]\nchannel = "1.70"')
    assert app.missing("src/user.rs", code) == []


def test_a_generated_method_need_not_be_written_anywhere(app, home):
    library = home / ".rustup/toolchains/stable-host/lib/rustlib/src/rust/library"
    lay_out(library, {"std/Cargo.toml": MANIFEST.replace("app", "std"), "std/src/lib.rs": ""})
    app.write("src/extra.rs", "#[derive(Extra)] enum Mode { ReadOnly }")
    code = "fn f<T>(t: T) { t.is_read_only(); t.expect_save(); t.is_closed(); }"
    assert missing(app, code) == ["expect_save", "is_closed"]
    app.write("Cargo.toml", MANIFEST + '[dev-dependencies]\nmockall = "0.11"')
    assert missing(app, code) == ["is_closed"]


def test_the_iterator_of_a_slice_is_known_though_a_macro_implements_it(app, home):
    lay_out(
        home / ".rustup/toolchains/stable-host/lib/rustlib/src/rust/library/std",
        {
            "Cargo.toml": MANIFEST.replace("app", "std"),
            "src/lib.rs": "pub mod iter;\npub mod slice { pub mod iter; }\n"
            "impl<T> [T] {\n    pub fn iter(&self) -> slice::iter::Iter<T> {}\n}",
            "src/iter.rs": "pub trait Iterator {\n    type Item;\n"
            "    fn for_each<F: FnMut(Self::Item)>(self, f: F) {}\n}",
            "src/slice/iter.rs": "pub struct Iter<T>;\niterator! { struct Iter -> T }",
        },
    )
    code = "fn f(rows: &[Row]) { rows.iter().for_each(|row| { row.save(); row.keep(); }); }"
    assert missing(app, code) == ["keep"]


def test_queries_and_removals(app):
    app.write("src/user.rs", "fn f(row: crate::store::Row) { row.save(); }")
    assert app.exists("Row.save") is True
    assert app.exists("Row::delete") is False
    assert app.exists("app::store::Event::Closed") is True
    [finding] = app.check("src/store.rs", STORE.replace("fn save", "fn write"))
    assert finding.details["users"] == ["src/user.rs:1"]


def test_a_correction_bans_a_call_under_any_alias(app):
    before = "use std::thread;\nfn f() {\n    thread::sleep(d);\n}\n"
    app.correct("src/user.rs", before, before.replace("thread::sleep", "clock::wait"))
    findings = app.check("src/extra.rs", "use std::thread::sleep as nap;\nfn g() { nap(1); }")
    assert [x.source for x in findings] == ["world_model"]


def test_every_prefix_of_a_file_can_be_checked(app):
    text = STORE + 'm! { use a::{self, b::*}; } fn f() { let (a, ..) = &v[0]; g!(é, |x| "é"); }'
    for end in range(1, len(text), 23):
        assert not any(finding.denies for finding in app.check("src/user.rs", text[:end]))
