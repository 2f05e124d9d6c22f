import pytest

FILES = {
    "src/base.ts": "export class Model {\n  save(force = false): void {}\n}\n",
    "src/user.ts": """\
        import { Model } from "./base";
        export class User extends Model {
          static findByEmail(email: string): User {
            return new User();
          }
        }
        """,
    "src/login.ts": """\
        import { User as Account } from "./user";
        export function login() {
          Account.findByEmail("a").save();
        }
        class Other { save() {} }
        new Other().save();
        """,
    "shop/__init__.py": "",
    "shop/cart.py": "from pathlib import Path\nimport requests\nclass Cart(requests.Session): ...",
}


@pytest.fixture
def code(project):
    project.write_all(FILES)
    return project


@pytest.mark.parametrize(
    "text",
    [
        "User.findByEmail",
        "User.findByEmail(email)",
        "User#findByEmail",
        "findByEmail",
        "Does User.findByEmail exist?",
        "does User have a findByEmail method?",
        "Is there a `findByEmail()` on User?",
        '"User.findByEmail"\0',
    ],
)
def test_a_name_is_found_however_it_is_asked_for(code, text):
    answer = code.query(text)
    assert answer["exists"] is True
    (fact,) = answer["facts"]
    assert (fact["location"], fact["end_line"]) == ("src/user.ts:3", 5)
    assert fact["signature"] == "static findByEmail(email: string): User"


def test_an_inherited_member_is_found_with_its_own_callers(code):
    answer = code.query("User.save")
    assert answer["facts"][0]["name"] == "Model.save"
    assert answer["callers"] == [{"location": "src/login.ts:3", "caller": "login", "certain": True}]


@pytest.mark.parametrize(
    ("text", "real"),
    [
        ("User.findByEmial", "User.findByEmail"),
        ("Does User.findBy exist?", "User.findByEmail"),
        ("User.find_by_email", "User.findByEmail"),
        ("Usr.findByEmail", "User.findByEmail"),
        ("findbyemail", "findByEmail"),
        ("shop.carts", "shop.cart"),
        ("shutil.copy_tree", "shutil.copytree"),
        ("Path.read_txt", "Path.read_text"),
    ],
)
def test_a_near_miss_is_a_no_with_the_real_name(code, text, real):
    answer = code.query(text)
    assert answer["exists"] is False and real in answer["alternatives"] and not answer["facts"]


@pytest.mark.parametrize("text", ["Does User have an export method?", "User().destroy()"])
def test_the_owner_alone_does_not_make_a_yes(code, text):
    assert code.exists(text) is False


def test_a_member_of_another_class_is_a_no(code):
    assert code.exists("Model.findByEmail") is False


@pytest.mark.parametrize(
    "name",
    ["shop.cart", "from shop.cart import Cart", "src/user.ts", "src/user", "json", "os.path.join"],
)
def test_modules_are_found(code, name):
    assert code.exists(name) is True


def test_what_is_not_installed_or_not_readable_is_unknown(code):
    code.write("lib/legacy.rb", "def old_helper; end\n")
    assert [code.exists(x) for x in ("Cart.mount", "requests.get", "old_helper", "Array.map")] == [
        None
    ] * 4


def test_free_text_finds_names_by_their_words_and_is_never_a_yes(code):
    answer = code.query("look up a user by email")
    assert answer["facts"][0]["name"] == "User.findByEmail" and answer["exists"] is None


@pytest.mark.parametrize(
    "text", ['a" OR "b', "NEAR(x y) AND *", "defines : ^x", "'; --", "\x1b\0", "%_\\"]
)
def test_operators_are_plain_text(code, text):
    assert not code.query(text)["exists"]


def test_entity_types_narrow_the_answer(guarded):
    guarded.write("app/a.py", "def parse(): ...\n")
    assert guarded.query("parse", entity_type="class")["exists"] is False
    assert guarded.query("print", entity_type="constraint")["facts"][0]["name"] == "no-print"
