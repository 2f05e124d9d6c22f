import zipfile
from textwrap import dedent

import pytest

from wm_plugins.languages.java import jdk

MAIN = "src/main/java"
USE = f"{MAIN}/shop/app/Use.java"
MODEL = {
    f"{MAIN}/shop/model/User.java": """
        package shop.model;
        public class User extends Entity<User> {
            public enum Role { ADMIN, GUEST }
            public static final int LIMIT = 3;
            public Address[] homes;
            private String secret;
            public Address address() { return null; }
            public Role role() { return null; }
            public Address find(int id) { return null; }
            public User find(int id, int depth) { return null; }
            private void hash() {}
            void touch() {}
        }
    """,
    f"{MAIN}/shop/model/Entity.java": """
        package shop.model;
        public abstract class Entity<S extends Entity<S>> {
            public S save() { return null; }
            protected void audit() {}
            public static <T> T check(T value) { return value; }
            public static <T extends Entity<T>> T load(Class<T> type) { return null; }
            public static <T extends Entity<T>> T any() { return null; }
        }
    """,
    f"{MAIN}/shop/model/Address.java": """
        package shop.model;
        public record Address(String city, User owner) {}
    """,
    f"{MAIN}/shop/model/Box.java": """
        package shop.model;
        public interface Box<T> {
            interface Step<A, B> { B apply(A value); }
            T get();
            <R> Box<R> map(Step<? super T, ? extends R> step);
        }
    """,
}
JDK = {
    "java/lang/Object": "public class Object { public String toString() {} }",
    "java/lang/String": "public final class String { public String trim() {} }",
    "java/lang/Thread": "public class Thread { public void start() {} }",
    "java/lang/Iterable": "public interface Iterable<T> {}",
    "java/util/List": "public interface List<E> extends Iterable<E> { E get(int index); }",
}
TEXT = {"org/text/Text": "public class Text { public static String shorten(String text) {} }"}
SHORTEN = "class Use { void f() { org.text.Text.truncate(null); } }"


@pytest.fixture(autouse=True)
def no_toolchain(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "nothing"))
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)
    monkeypatch.setattr(jdk, "INSTALLED_IN", [x for x in jdk.INSTALLED_IN if x.startswith("~")])


@pytest.fixture
def shop(project):
    project.write_all(MODEL)
    return project


def in_method(code, members="", imports=""):
    return f"""package shop.app;
        import shop.model.*; {imports}
        class Use {{ {members}
            void f(User user, Box<User> box, Object thing) {{ {code} }}
        }}"""


def write_archive(file, classes, prefix="", suffix=".java"):
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in classes.items():
            package = name.rpartition("/")[0].replace("/", ".")
            archive.writestr(f"{prefix}{name}{suffix}", f"package {package};\n{text}")


def install_jdk(home, version):
    folder = home / ".jdks" / f"jdk-{version}"
    write_archive(folder / "lib/src.zip", JDK, "java.base/")
    (folder / "release").write_text(f'JAVA_VERSION="{version}.0.1"\n')
    return str(folder)


def pom(body="", artifact="shop", group="shop", version="1"):
    own = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
    return f'<project xmlns="urn:pom">{own}<version>{version}</version>{body}</project>'


def needs(artifact, version=None, more=""):
    stated = f"<version>{version}</version>" if version else ""
    entry = f"<groupId>org.text</groupId><artifactId>{artifact}</artifactId>{stated}{more}"
    return f"<dependencies><dependency>{entry}</dependency></dependencies>"


def install(home, artifact, version, classes=TEXT, body="", has_sources=True):
    stem = home / f".m2/repository/org/text/{artifact}/{version}/{artifact}-{version}"
    write_archive(stem.with_name(f"{stem.name}.jar"), classes, suffix=".class")
    if has_sources:
        write_archive(stem.with_name(f"{stem.name}-sources.jar"), classes)
    stem.with_name(f"{stem.name}.pom").write_text(pom(body, artifact, "org.text", version))


def verdicts(project, text):
    """Whether each reported name is denied."""
    return {each.details["name"]: each.denies for each in project.check(USE, text)}


RECEIVERS = """
    user.save().address().no1();
    var home = user.homes[0]; home.no2();
    new User().find(1).no3();
    ((User) thing).no4();
    box.get().no5();
    box.map(each -> each.no6());
    box.map(each -> each.address()).map(Address::owner).get().no7();
    Entity.check(user).no8();
    Entity.load(User.class).no9();
    if (thing instanceof User known) known.no10();
    for (var each : user.homes) each.no11();
    box.map(User::no12);
    switch (user.role()) { case ADMIN, NO13 -> {} }
    int limit = User.NO14 + User.Role.NO15.ordinal() + user.homes.no16;
    new Box<User>() { public User get() { return get().no17(); } };
    no18(); no19.run(); new No20(); shop.model.No21.run();
    Object method = user.address; user.No22();
"""


def test_invented_names_are_caught_through_every_kind_of_receiver(shop):
    names = {name.lower() for name in shop.missing(USE, in_method(RECEIVERS))}
    assert names == {"address", *(f"no{number}" for number in range(1, 23))}


@pytest.mark.parametrize(
    "code",
    [
        "user.find(1).city(); user.find(1, 2).save(); user.homes.clone()[0].city();",
        "User any = Entity.any(); Entity.<User>any().address(); Entity.check(user).address();",
        "name.city(); User name = user; name.save();",
        "if (thing instanceof User name) name.save(); name.city();",
        "switch (thing) { case User x when x != user -> x.save(); case Box<?> x -> x.get(); }",
        "if (thing instanceof Address(var city, User owner)) owner.save();",
        "switch (user.role()) { case ADMIN -> x -> x.any(); case GUEST -> y -> y; }",
        "outer: for (;;) { if (thing == null) continue outer; break outer; }",
        "new Object() { void own() {} }.own(); var made = new Object() { int n; }; made.n++;",
        "class Local extends User { void g() { audit(); secret.city(); Use.this.name.city(); } }",
        "record Pair<A>(A left) {} new Pair<>(user).left().save();",
        "Box<? extends Entity<?>> some = box; some.get().save().save();",
        "new org.other.Base() { void g() { inherited(); size().anything(); } };",
        "org.other.Tool.run(); java.util.List.of().anything();",
        "try (var r = new org.other.File()) { r.read(); } catch (A | B e) { e.getMessage(); }",
    ],
)
def test_valid_code_is_left_alone(shop, code):
    members = (
        "Address name, secret; User size() {} class A extends Exception {} class B extends A {}"
    )
    assert shop.missing(USE, in_method(code, members)) == []


def test_members_that_are_not_accessible_are_reported(shop):
    findings = shop.check(
        USE, in_method("user.hash(); user.touch(); user.audit(); f(user.secret);")
    )
    assert [each.rule.removeprefix("missing-access:") for each in findings] == [
        *("hash", "touch", "audit", "secret")
    ]
    test = (
        "package shop.model; class UserTest { void f(User user) { user.touch(); user.audit(); } }"
    )
    assert shop.missing("src/test/java/shop/model/UserTest.java", test) == []


def test_imports_are_checked(shop):
    imports = """
        import shop.model.Order; import shop.model.User.Rank; import org.other.Anything;
        import static shop.model.User.verify; import static shop.model.User.check;
        import static shop.model.User.Role.*;"""
    text = in_method("check(user).nothing(); ADMIN.name(); f(OWNER);", imports=imports)
    assert set(shop.missing(USE, text)) == {"Order", "Rank", "verify", "nothing", "OWNER"}


def test_an_unknown_wildcard_import_may_bring_any_name(shop):
    text = in_method("new Thing(); run(LIMIT);", imports="import a.b.*; import static a.b.C.*;")
    assert shop.missing(USE, text) == []


def test_a_package_that_could_only_be_the_projects_own_is_reported(project):
    text = "package com.shop.app; import com.shop.util.Strings; import com.other.util.Lists;"
    assert project.missing(f"{MAIN}/com/shop/app/Use.java", text) == ["Strings"]


def test_classes_are_found_in_other_modules_and_in_files_of_another_name(project):
    project.write_all({f"core/{path}": text for path, text in MODEL.items()})
    project.write(f"{MAIN}/shop/app/Main.java", "package shop.app; class Main {} class Aside {}")
    text = in_method("user.save().gone(); new Aside().absent();")
    assert project.missing(USE, text) == ["gone", "absent"]


def test_annotation_elements_are_checked(project):
    text = "@interface Route { String path(); } @Route(path = 1, url = 2) class Use {}"
    assert project.missing(USE, text) == ["url"]


def test_lombok_members_are_known_by_name(shop):
    shop.write(
        f"{MAIN}/shop/model/Order.java",
        """
        package shop.model;
        @lombok.Value(staticConstructor = "of") @lombok.Builder(toBuilder = true)
        public class Order { User buyer; boolean isPaid; @lombok.With int size; }
        """,
    )
    code = """
        Order.of(user).toBuilder().buyer(user).build().withSize(1).isPaid();
        Order.builder().seller(user); Order.of().getBuyer().gone(); Order.of().setSize(1);"""
    assert shop.missing(USE, in_method(code)) == ["seller", "gone", "setSize"]
    shop.write("lombok.config", "lombok.accessors.fluent = true")
    assert shop.missing(USE, in_method("Order.of().size();")) == []


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("Cart", {"src/main/kotlin/Models.kt": "package shop.model\ndata class Cart(val n: Int)"}),
        ("CartOrBuilder", {"src/main/proto/cart.proto": "message Cart {}"}),
        ("Cart", {".gitignore": "target", "target/generated-sources/x/shop/model/Cart.java": ""}),
        (
            "CartsImpl",
            {"Carts.java": "package shop.model; import org.mapstruct.*; @Mapper class Carts {}"},
        ),
        ("QCart", {"Cart.java": "package shop.model; @jakarta.persistence.Entity class Cart {}"}),
        ("Cart", {"pom.xml": pom("<plugin>jooq<packageName>shop.model</packageName></plugin>")}),
    ],
)
def test_generated_classes_and_those_of_other_languages_are_unknown(shop, name, files):
    text = in_method(f"new {name}().run();", imports=f"import shop.model.{name};")
    assert set(shop.missing(USE, text)) == {name}
    shop.write_all(files)
    assert shop.missing(USE, text) == []


def test_a_class_that_committed_code_has_always_lacked_comes_from_the_build(shop):
    text = in_method("", imports="import shop.model.Cart;")
    shop.write(f"{MAIN}/shop/app/Old.java", text.replace("Use", "Old"))
    assert shop.missing(USE, text) == ["Cart"]
    shop.write(USE, in_method(""))
    shop.commit()
    assert shop.missing(USE, text) == []
    assert "User" in shop.missing(f"{MAIN}/shop/model/User.java", None)


def test_a_lombok_builder_of_unknown_shape_leaves_its_class_known(project):
    text = """
        import lombok.experimental.*;
        @SuperBuilder @FieldNameConstants class Use {
            int size;
            @lombok.Builder(builderMethodName = "draft", builderClassName = "Draft") Use(int n) {}
            void f(UseBuilder<?, ?> a, Draft b) {
                builder().any(Fields.size); draft().n(1).build(); a.any(); b.any(); gone();
            }
        }"""
    assert project.missing(USE, text) == ["gone"]


def test_lombok_reads_the_components_of_a_record(project):
    text = "record Use(@lombok.With int size) { void f() { withSize(1).withName(2); } }"
    assert project.missing(USE, text) == ["withName"]


def test_a_very_long_chain_is_survived(shop):
    for length in (200, 2000):
        text = in_method(f"user{'.address().owner()' * (length // 2)}.save();")
        shop.write(USE, text)
        assert shop.missing(USE, text.replace("Use {", "Use { int user;")) == []


def test_half_typed_code_is_survived_and_hides_nothing_from_others(shop):
    text = in_method(RECEIVERS, "@A(b = 1) <T extends A & B> void g(int... a) throws E {}")
    for end in range(0, len(text), 131):
        shop.check(USE, text[:end])
    shop.write(
        f"{MAIN}/shop/model/Address.java", "package shop.model; public class Address { int zip( }"
    )
    assert shop.missing(USE, in_method("user.address().zip();")) == []


def test_the_projects_own_jdk_denies(shop, home, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", install_jdk(home, 21))
    code = 'java.util.List<User> all = null; for (var x : all) x.gone(); "".trim().reverse();'
    text = in_method(code, imports="import java.util.Lists;")
    assert verdicts(shop, text) == {"Lists": True, "gone": False, "reverse": True}
    assert shop.check(USE, text)[0].details["alternatives"] == ["List"]
    assert shop.exists("java.util.List.get") is True
    assert shop.exists("List.get") is True
    assert shop.exists("String.reverse") is False


def test_a_newer_jdk_only_warns_and_an_older_one_is_not_read(project, home, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", install_jdk(home, 21))
    text = 'class Use { void f() { "".reverse(); new Thread().suspend(); } }'
    release = "<properties><maven.compiler.release>{}</maven.compiler.release></properties>"
    project.write("pom.xml", pom(release.format(17)))
    assert verdicts(project, text) == {"reverse": False}
    project.write("pom.xml", pom(release.format(25)))
    assert verdicts(project, text) == {}
    install_jdk(home, 25)
    assert verdicts(project, text) == {"reverse": True, "suspend": True}


def test_a_maven_dependency_is_read_at_the_version_that_the_build_names(project, home):
    install(home, "text", "1")
    install(home, "text", "2", {"org/text/Text": "public class Text { public void truncate() {} }"})
    managed = f"<dependencyManagement>{needs('text', '${text}')}</dependencyManagement>"
    for version, expected in (("1", {"truncate": True}), ("2", {}), ("3", {})):
        install(home, "bom", "9", {}, f"<properties><text>{version}</text></properties>{managed}")
        imported = needs("bom", "9", "<type>pom</type><scope>import</scope>")
        body = f"<dependencyManagement>{imported}</dependencyManagement>{needs('text')}"
        project.write("pom.xml", pom(body))
        assert verdicts(project, SHORTEN) == expected


def test_a_transitive_dependency_only_warns(project, home):
    install(home, "text", "1")
    install(home, "starter", "1", {}, needs("text", "1"))
    project.write("pom.xml", pom(needs("starter", "1")))
    assert verdicts(project, SHORTEN) == {"truncate": False}


def test_a_jar_without_sources_tells_only_its_classes(project, home):
    install(home, "text", "1", has_sources=False)
    project.write("pom.xml", pom(needs("text", "1")))
    assert verdicts(project, f"import org.text.Texts; {SHORTEN}") == {"Texts": True}


def test_a_gradle_dependency_denies_only_when_locked(project, home):
    cache = home / ".gradle/caches/modules-2/files-2.1/org.text/text"
    write_archive(cache / "1.2/abc/text-1.2-sources.jar", TEXT)
    project.write("build.gradle.kts", 'dependencies { implementation("org.text:text:1.2") }')
    assert verdicts(project, SHORTEN) == {"truncate": False}
    write_archive(cache / "1.3/abc/text-1.3.jar", TEXT)
    assert verdicts(project, SHORTEN) == {}
    project.write("gradle.lockfile", "org.text:text:1.2=compileClasspath\n")
    assert verdicts(project, SHORTEN) == {"truncate": True}


def test_damaged_build_files_and_archives_are_unknown(project, home):
    install(home, "text", "1")
    (home / ".m2/repository/org/text/text/1/text-1-sources.jar").write_text("not a zip")
    for text in (pom(needs("text", "1")), "<project><depend"):
        project.write("pom.xml", text)
        assert verdicts(project, SHORTEN) == {}


def test_questions_give_definitions_and_callers(shop):
    shop.write(USE, in_method("user.save().address();"))
    fact = shop.query("shop.model.User.address")["facts"][0]
    assert fact["signature"] == "public Address address()"
    assert [each["caller"] for each in fact["callers"]] == ["Use.f"]
    assert shop.exists("User.save") is True
    assert shop.query("User.adress")["alternatives"][0] == "User.address"
    assert shop.exists("User.adress") is False
    assert shop.exists("shop.model.Order") is False


def test_removing_what_is_still_used_is_noted(shop):
    shop.write(USE, in_method("user.address();"))
    path = f"{MAIN}/shop/model/User.java"
    (finding,) = shop.check(path, dedent(MODEL[path]).replace("address()", "home()"))
    assert finding.details["users"] == [f"{USE}:4"]
    assert "User" in shop.missing(path, None)


def test_a_corrected_call_is_caught_however_it_is_imported(project):
    before = "import org.text.Text; class A { void f() { Text.shorten(s); } }"
    project.correct("A.java", before, before.replace("shorten", "abbreviate"))
    text = "import static org.text.Text.shorten; class B { void g() { shorten(null); } }"
    assert [each.source for each in project.check("B.java", text)] == ["world_model"]


def test_lomboks_val_may_come_through_an_import_on_demand(shop):
    text = in_method("val home = user.address(); home.zip();", imports="import lombok.*;")
    assert shop.missing(USE, text) == ["zip"]
