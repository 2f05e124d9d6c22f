from textwrap import dedent

import pytest

MODULE = "module example.com/app\n\ngo 1.22\n"
STORE = """
    package store

    type User struct {
        Name string
        age  int
    }

    func (u *User) Save() error { return nil }

    type Store struct {
        Users []*User
        ByID  map[int]User
        Feed  chan User
        Make  func() *User
    }

    func Open() (*Store, error) { return nil, nil }
    func (s *Store) All() func(yield func(int, User) bool) { return nil }

    type Box[T any] struct{ Item T }

    func (b *Box[V]) Get() V { return b.Item }
    func First[T any](items []T) T { return items[0] }
"""


@pytest.fixture(autouse=True)
def goroot(home, monkeypatch):
    root = home / "sdk"
    lay_out(
        root,
        {
            "VERSION": "go1.22.4\n",
            "src/go.mod": "module std\n",
            "src/strings/strings.go": "package strings\nfunc HasPrefix(s, p string) bool\n",
            "src/net/http/client.go": "package http\nfunc Get(url string) error\n",
            "src/unsafe/unsafe.go": "package unsafe\ntype Any int\nfunc Slice(*Any, int) []Any\n",
        },
    )
    monkeypatch.setenv("GOROOT", str(root))
    for name in ("GOFLAGS", "GOWORK", "GOENV"):
        monkeypatch.delenv(name, raising=False)
    return root


@pytest.fixture
def app(project):
    project.write_all({"go.mod": MODULE, "store/store.go": STORE})
    return project


def lay_out(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def program(body, *imports):
    lines = "".join(f'import "{path}"\n' for path in imports)
    return f"package main\n\n{lines}\nfunc main() {{\n{dedent(body)}\n}}\n"


def missing_in(app, body):
    body = f"s, err := store.Open()\n{body}"
    return app.missing("main.go", program(body, "example.com/app/store"))


def verdicts(project, text, path="main.go"):
    return {x.details["name"]: x.denies for x in project.check(path, text)}


@pytest.mark.parametrize(
    "code",
    [
        "s.Users[0].@",
        "s.Users[1:][0].@",
        "s.Make().@",
        "(<-s.Feed).@",
        "if u, ok := s.ByID[1]; ok { u.@ }",
        "for _, u := range s.Users { u.@ }",
        "for u := range s.Feed { u.@ }",
        "for _, u := range s.All() { u.@ }",
        "select {\ncase u := <-s.Feed: u.@\n}",
        "switch u := any(s).(type) {\ncase *store.User: u.@\n}",
        "any(s).(*store.User).@",
        "new(store.User).@",
        "new(store.First(s.Users)); s.Make().@",
        "append(s.Users, nil)[0].@",
        "(*store.User)(nil).@",
        "var b store.Box[store.User]\nb.Get().@",
        "store.First[*store.User](s.Users).@",
        "makers := []func(int) store.User{}\nn := 0\nmakers[n](1).@",
        "func(store *store.User) { store.@ }(nil)",
        "{ s := s.Make(); s.@ }\ns.Make()",
        "type local struct{ *store.User }\nlocal{}.@",
    ],
)
def test_the_type_of_a_receiver_is_followed(app, code):
    assert missing_in(app, code.replace("@", "Save()")) == []
    assert missing_in(app, code.replace("@", "All()")) == ["All"]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("err.Message()", "Message"),
        ("s.Users.Len()", "Len"),
        ("s.Make().Name.ToUpper()", "ToUpper"),
        ("_ = s.Make().age", "age"),
        ('_ = []store.User{{Name: "a", Email: "b"}}', "Email"),
        ("var _ store.Account", "Account"),
        ("helper()", "helper"),
        ('strings.HasPrefix("", "")', "strings"),
        ("if n := 1; n > 0 {}\nprint(n)", "n"),
    ],
)
def test_other_things_that_do_not_exist(app, code, name):
    assert missing_in(app, code) == [name]


@pytest.mark.parametrize(
    "code",
    [
        "store.First(s.Users).Save()",
        "err.Error()",
        "const key = 1\n_ = map[int]store.User{key: {}}",
        "type names map[int]string\nconst key = 1\n_ = names{key: ``}",
        "outer:\nfor { break outer }",
        "switch v := any(s).(type) {\ncase nil, int: _ = v\n}",
        "s.Make(.Nope(",
    ],
)
def test_valid_or_half_typed_code_is_left_alone(app, code):
    assert missing_in(app, code) == []


def test_the_shallowest_embedded_member_wins(app):
    types = """
        package main
        type far struct{ Value int }
        type middle struct{ far }
        type near struct{ Value middle }
        type whole struct {
            middle
            near
            error
        }
    """
    app.write("types.go", types)
    body = "var w whole\n_ = w.Value.far\nw.Error()\n_ = w.Other"
    assert app.missing("main.go", program(body)) == ["Other"]


def test_a_derived_type_keeps_fields_and_an_alias_shares_methods(app):
    types = """
        package main
        type base struct{ Size int }
        type same = base
        type derived base
        func (same) Grow() {}
    """
    app.write("types.go", types)
    assert app.missing("main.go", program("base{}.Grow()\n_ = derived{}.Size")) == []
    assert app.missing("main.go", program("derived{}.Grow()")) == ["Grow"]


def test_a_type_parameter_has_the_methods_of_its_constraint(app):
    text = "package main\nfunc f[T interface{ Len() int }](x T) { x.Len(); x.Size() }\n"
    assert app.missing("main.go", text) == ["Size"]


def test_a_long_list_of_parameters_names_no_types(app):
    text = "package main\nfunc f(fn, a1, a2, a3, a4, a5, a6, a7, a8, a9 uintptr) (r1, r2 uintptr)\n"
    assert app.missing("main.go", text) == []


def test_a_long_chain_of_variables_is_never_misjudged(app):
    app.write("node.go", "package main\ntype node struct{}\nfunc (node) Next() node\n")
    chain = "".join(f"var v{n} = v{n + 1}.Next()\n" for n in range(60))
    assert app.missing("main.go", f"package main\n{chain}var v60 node\n") == []


def test_every_platform_counts(app):
    app.write("a_linux.go", "package main\ntype stat struct{ Inode int }\n")
    app.write("a_windows.go", "package main\ntype stat struct{ Handle int }\nfunc console() {}\n")
    body = "console()\nvar s stat\nprint(s.Inode, s.Handle, s.Mode)"
    assert app.missing("main.go", program(body)) == ["Mode"]


def test_what_tests_declare_is_for_tests_only(app):
    app.write("store/export_test.go", "package store\nfunc (u User) Age() int { return u.age }\n")
    text = 'package store_test\nimport "example.com/app/store"\nvar _ = store.User{}.Age()\n'
    assert app.missing("store/user_test.go", text) == []
    assert missing_in(app, "s.Make().Age()") == ["Age"]


def test_a_dot_import_brings_exported_names(app):
    text = 'package main\nimport . "example.com/app/store"\nvar _, _ = Open()\nvar _ = Close()\n'
    assert app.missing("main.go", text) == ["Close"]


def test_cgo_unsafe_and_absent_modules_are_unknown(app):
    body = """
        C.anything()
        type client struct{ sdk.Client }
        client{}.Anything()
        unsafe.Slice(&client{}, 1)[0].Anything()
    """
    assert app.missing("main.go", program(body, "C", "unsafe", "example.org/acme-kit")) == []


def test_a_package_that_awaits_its_generator_is_unknown(app):
    app.write("store/user.proto", "message Reply {}")
    assert missing_in(app, "_ = store.Reply{}") == []


def test_a_package_missing_from_the_module_is_noted_unless_git_ignores_it(app):
    app.write(".gitignore", "gen/\n")
    text = program("", "example.com/app/stores", "example.com/app/gen/api")
    assert verdicts(app, text) == {"stores": False}


def test_the_standard_library_denies(app):
    text = program('strings.StartsWith("", "")\nhttp.Get("")', "strings", "net/http", "net/htp")
    assert verdicts(app, text) == {"StartsWith": True, "htp": True}


def test_a_dependency_is_read_across_its_files_and_again_when_it_changes(app, goroot):
    files = {
        "gen.go": "//go:build ignore\n\npackage main\nfunc Generate() {}\n",
        "reader.go": "package strings\ntype Reader struct{}\n",
        "seek.go": "package strings\nfunc helper() {\n\treturn\n}\nfunc (Reader) Seek() {}\n",
    }
    lay_out(goroot / "src/strings", files)
    text = program("strings.Reader{}.Seek()\nstrings.Generate()\nstrings.Cut()", "strings")
    assert app.missing("main.go", text) == ["Generate", "Cut"]
    lay_out(goroot / "src/strings", {"reader.go": f"{files['reader.go']}func Cut() {{}}\n"})
    assert app.missing("main.go", text) == ["Generate"]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("go1.23", {}),
        ("gccgo && (aix || linux)", {}),
        ("ignore", {"Lines": False}),
        ("go1.21 && !gccgo", {"Lines": True}),
        ("linux || zos", {"Lines": True}),
    ],
)
def test_a_file_for_another_toolchain_is_not_denied(app, constraint, expected):
    text = program('strings.Lines("")', "strings")
    assert verdicts(app, f"//go:build {constraint}\n\n{text}") == expected


def test_a_standard_library_older_than_the_module_is_not_read(app):
    app.write("go.mod", MODULE.replace("1.22", "1.999"))
    assert verdicts(app, program('strings.Lines("")', "strings")) == {}


@pytest.fixture
def kit(app, home):
    lay_out(
        home / "go/pkg/mod/example.org",
        {
            "!acme/kit@v1.2.0/kit.go": 'package kit\nimport "example.org/log"\nvar Log log.Sink\n',
            "!acme/kit@v1.3.0/kit.go": "package kit\nfunc Newer() {}\n",
            "log@v0.1.0/log.go": "package log\ntype Sink interface{ Info() }\n",
        },
    )
    requires = "require (\n\texample.org/Acme/kit v1.2.0\n\texample.org/log v0.1.0 // indirect\n)\n"
    app.write("go.mod", MODULE + requires)
    return MODULE + requires


USES_KIT = program("kit.Newer()\nprint(kit.Log.Info, kit.Log.Shout)", "example.org/Acme/kit")


def test_the_required_version_is_read_from_the_module_cache(app, kit):
    assert verdicts(app, USES_KIT) == {"Newer": True, "Shout": True}


def test_an_old_manifest_does_not_settle_versions(app, kit):
    app.write("go.mod", kit.replace("1.22", "1.16"))
    assert verdicts(app, USES_KIT) == {"Newer": False, "Shout": False}


def test_replace_chooses_another_version_or_a_folder(app, kit):
    app.write("go.mod", f"{kit}replace example.org/Acme/kit => example.org/Acme/kit v1.3.0\n")
    assert verdicts(app, USES_KIT) == {"Log": True}
    app.write("go.mod", f"{kit}replace example.org/Acme/kit v1.2.0 => ./fork\n")
    app.write("fork/kit.go", "package kit\nfunc Newer() {}\n")
    assert verdicts(app, USES_KIT) == {"Log": False}


def test_vendor_comes_before_the_cache(app, kit):
    app.write("vendor/modules.txt", "# example.org/Acme/kit v1.2.0\n")
    app.write("vendor/example.org/Acme/kit/kit.go", "package kit\nfunc Newer() {}\n")
    assert verdicts(app, USES_KIT) == {"Log": True}


def test_a_workspace_shares_its_modules_and_their_highest_versions(app, kit):
    app.write("go.work", "go 1.22\nuse (\n\t.\n\t./tool\n)\n")
    app.write(
        "tool/go.mod", "module example.com/tool\ngo 1.22\nrequire example.org/Acme/kit v1.3.0"
    )
    assert verdicts(app, USES_KIT) == {"Log": True}
    text = program("store.Close()", "example.com/app/store")
    assert verdicts(app, text, "tool/main.go") == {"Close": False}


def test_questions_reach_the_project_its_dependencies_and_the_standard_library(app, kit):
    for name in ("User.Save", "store.Open", "store.User.Name", "kit.Log.Info", "http.Get"):
        assert app.exists(name) is True, name
    for name in ("User.Delete", "store.Close", "kit.Newer", "strings.StartsWith"):
        assert app.exists(name) is False, name


def test_removing_a_method_lists_its_users(app):
    app.write("main.go", program("store.User{}.Save()", "example.com/app/store"))
    (finding,) = app.check("store/store.go", STORE.replace("Save", "Put"))
    assert finding.details == {"name": "Save", "users": ["main.go:6"]}


def test_a_rule_learned_from_a_fragment_sees_through_an_alias(app):
    app.correct("main.go", "ioutil.ReadAll(r)", "io.ReadAll(r)", "always")
    text = 'package main\nimport old "io/ioutil"\nvar _, _ = old.ReadAll(nil)\n'
    assert [x.source for x in app.check("main.go", text)] == ["world_model"]
