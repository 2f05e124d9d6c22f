"""What a change is predicted to touch and break."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import in_process
import wm
from wm.reading_ahead import read_ahead
from wm_plugins.features.predictions.risk import fan_in_of

project = in_process.project

SHOP = {
    "shop/__init__.py": "from shop.prices import total\n",
    "shop/prices.py": "def total(items):\n    return sum(items)\n\n\ndef discount(price):\n    return price / 2\n",
    "shop/users.py": "class User:\n    def save(self):\n        pass\n\n\nclass Group:\n    def save(self):\n        pass\n",
    "shop/cart.py": "from shop import total as add_up\n\n\ndef checkout(items):\n    return add_up(items)\n",
    "shop/sale.py": "from shop.prices import discount\n\n\ndef offer():\n    return discount(4)\n",
    "shop/api.py": "from shop.cart import checkout\n\n\ndef post():\n    return checkout([1])\n",
    "shop/signup.py": "from shop.users import User\n\n\ndef join():\n    User().save()\n",
    "shop/admin.py": "from shop.users import Group\n\n\ndef add():\n    Group().save()\n",
    "shop/jobs.py": "def flush(anything):\n    anything.save()\n",
    "conftest.py": "import pytest\nfrom shop.sale import offer\n\n\n@pytest.fixture\ndef deal():\n    return offer()\n",
    "tests/test_orders.py": "from shop.api import post\n\n\ndef test_post():\n    assert post() == 1\n",
    "tests/test_deals.py": "def test_deal(deal):\n    assert deal == 2\n",
    "tests/test_nothing.py": "def test_nothing():\n    pass\n",
}


@pytest.fixture
def shop(project):
    project.write_all(SHOP)
    project.commit()
    return project


def change(project, *paths, message="work"):
    for path in paths:
        file = project.root / path
        project.write(
            path, f"{file.read_text() if file.exists() else ''}value = len('{message}')\n"
        )
    project.commit(message)


def radius(project, path, description=""):
    answer = project.tool("simulate_change", file_path=path, change_description=description)
    return {x["file_path"]: x["kind"] for x in answer["blast_radius"]}


def ranked(project, *paths):
    answer = project.tool("predict_test_failures", file_paths=list(paths))
    return [x["test_file"] for x in answer["likely_failing_tests"]]


def partners(project, path):
    return project.tool("get_co_edit_suggestions", file_path=path)["suggestions"]


def edit_in_session(project, session, *paths):
    opened = project.open()
    for path in paths:
        edits = (wm.Edit(project.root / path, str, ""),)
        event = wm.AgentEvent("after_edit", session, "claude", project.root, edits)
        opened.plugins.collect(wm.hookspecs.wm_agent_event, project=opened, event=event)


def test_co_edits_come_from_commits_and_leave_out_deleted_files(shop):
    assert not partners(shop, "shop/cart.py")
    for _ in range(3):
        change(shop, "shop/cart.py", "docs/cart.md", "shop/old.py")
    change(shop, "shop/cart.py", "shop/sale.py")
    (shop.root / "shop/old.py").unlink()
    first, second = partners(shop, "shop/cart.py")
    assert (first["file_path"], first["co_edit_count"]) == ("docs/cart.md", 3)
    assert "3 commits" in first["reason"]
    assert second["file_path"] == "shop/sale.py"


def test_co_edits_are_learned_from_sessions_and_forgotten_with_them(shop):
    for session in ("one", "two"):
        edit_in_session(shop, session, "shop/jobs.py", "shop/api.py")
    (partner,) = partners(shop, "shop/jobs.py")
    assert partner["file_path"] == "shop/api.py"
    assert "2 sessions; edited next in 2" in partner["reason"]
    for session in ("one", "two"):
        shop.open().journal.erase(session, author="human")
    assert not partners(shop, "shop/jobs.py")


def test_risk_rises_with_fixes_and_with_failures_after_edits(shop):
    def risk(path):
        return shop.tool("predict_regression", file_path=path)

    for number in range(3):
        shop.write("shop/sale.py", SHOP["shop/sale.py"].replace("(4)", f"({number})"))
        shop.commit("Fix a crash in offers")
    fixed, calm = risk("shop/sale.py"), risk("shop/api.py")
    assert fixed["factors"]["past_bugs"] == 3
    assert "fixed in 3 commits" in fixed["reasons"]
    assert (calm["risk_level"], calm["factors"]["fan_in"]) == ("low", 1)
    assert fixed["risk_level"] != "low"

    edit_in_session(shop, "one", "shop/api.py")
    failure = {"name": "test_post", "passed": False}
    shop.tool("record_test_outcome", session_id="one", test_results=[failure])
    assert risk("shop/api.py")["risk_score"] > calm["risk_score"]


def test_a_graph_that_was_read_ahead_needs_no_more_resolving(shop):
    shop.open().seed()
    assert read_ahead(shop.root) == []
    with wm.operation(0):
        assert fan_in_of(shop.open(), "shop/cart.py") == 1


def test_a_private_name_is_found_without_its_underscore(shop):
    shop.write("shop/tax.py", "def _add_tax(): ...\n\n\ndef _add(): ...\n")
    answer = shop.tool("simulate_change", file_path="shop/tax.py", change_description="fix add_tax")
    assert answer["symbols"] == ["_add_tax"]


def test_the_blast_radius_follows_aliases_and_calls_and_narrows_to_named_symbols(shop):
    assert list(radius(shop, "shop/prices.py", "make total() round").items()) == [
        ("shop/cart.py", "calls"),
        ("shop/__init__.py", "imports"),
        ("shop/api.py", "calls"),
        ("tests/test_orders.py", "calls"),
    ]
    assert {"shop/cart.py", "shop/sale.py"} <= radius(shop, "shop/prices.py", "tidy up").keys()


def test_a_namesake_on_another_type_is_left_out_and_an_unknown_receiver_is_a_guess(shop):
    assert radius(shop, "shop/users.py", "add an argument to User.save") == {
        "shop/signup.py": "calls",
        "shop/jobs.py": "may_call",
    }


def test_a_go_method_is_named_through_its_type(project):
    project.write_all(
        {
            "go.mod": "module m\n",
            "user.go": "package m\ntype User struct{}\nfunc (u User) Save() {}\nfunc (u User) Load() {}\n",
            "saves.go": "package m\nfunc a(u User) { u.Save() }\n",
            "loads.go": "package m\nfunc b(u User) { u.Load() }\n",
        }
    )
    assert radius(project, "user.go", "change User.Save") == {"saves.go": "calls"}


def test_a_call_through_a_base_type_reaches_its_override(project):
    project.write_all(
        {
            "base.ts": "export class Store { put() {} }\n",
            "disk.ts": "import { Store } from './base';\nexport class Disk extends Store { put() {} }\n",
            "app.ts": "import { Store } from './base';\nexport function run(s: Store) { s.put(); }\n",
        }
    )
    assert "app.ts" in radius(project, "disk.ts", "change put")


def test_a_constructor_passes_a_change_on_to_those_who_call_it(project):
    project.write_all(
        {
            "clock.ts": "export function now() {}\n",
            "job.ts": "import { now } from './clock';\nexport class Job { constructor() { now(); } }\n",
            "makes.ts": "import { Job } from './job';\nexport function make() { return new Job(); }\n",
            "takes.ts": "import { Job } from './job';\nexport function take(job: Job) {}\n",
        }
    )
    assert set(radius(project, "clock.ts", "change now")) == {"job.ts", "makes.ts"}


def test_the_graph_follows_the_files_in_a_running_process(shop):
    project = shop.open()
    tools = project.plugins.collect(wm.hookspecs.wm_tools)
    simulate = next(x.function for x in tools if x.function.__name__ == "simulate_change")

    def reached(path, name):
        return {x["file_path"] for x in simulate(project, path, name)["blast_radius"]}

    shop.write("shop/early.py", "from shop import prices\n\nprices.tax()\n")
    assert "shop/sale.py" in reached("shop/prices.py", "discount")
    (shop.root / "shop/sale.py").unlink()
    shop.write("shop/new/late.py", "from shop.prices import discount\n")
    shop.write("shop/prices.py", SHOP["shop/prices.py"] + "\n\ndef tax(): ...\n")
    assert reached("shop/prices.py", "discount") == {"shop/new/late.py"}
    assert reached("shop/prices.py", "tax") == {"shop/early.py"}


def test_a_damaged_graph_is_built_again(shop):
    before = radius(shop, "shop/prices.py")
    for file in (shop.open().data / "predictions").iterdir():
        file.unlink()
        file.write_bytes(b"rubbish" * 1000)
    assert radius(shop, "shop/prices.py") == before


def test_a_simulation_has_the_rules_guards_and_outcomes_there(shop):
    shop.correct("shop/cart.py", "print('done')", "logger.info('done')", "we never print")
    shop.write("shop/prices.py", SHOP["shop/prices.py"].replace("sum(items)", "sum(items or [])"))
    shop.commit("Fix a crash when there are no items")
    edit_in_session(shop, "one", "shop/prices.py")
    failure = {"name": "test_post", "passed": False}
    shop.tool("record_test_outcome", session_id="one", test_results=[failure])

    answer = shop.tool("simulate_change", file_path="shop/prices.py", change_description="total")
    assert answer["rules"]
    assert "no items" in answer["guards"][0]["description"]
    assert answer["historical_outcomes"][0]["test_name"] == "test_post"
    assert answer["tests"][0] == "tests/test_orders.py"
    other = shop.tool("simulate_change", file_path="shop/prices.py", change_description="discount")
    assert not other["guards"]


def test_tests_are_ranked_by_the_function_that_was_edited_and_the_command_runs_them(shop):
    assert set(ranked(shop, "shop/prices.py")) == {"tests/test_orders.py", "tests/test_deals.py"}
    shop.write("shop/prices.py", SHOP["shop/prices.py"].replace("/ 2", "/ 3"))
    answer = shop.report("predict-tests")
    assert answer["likely_failing_tests"][0]["test_file"] == "tests/test_deals.py"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        answer["command"], shell=True, cwd=shop.root, env={"PATH": path}, capture_output=True
    )
    assert b"FAILED tests/test_deals.py" in done.stdout


def test_a_test_that_failed_after_edits_is_predicted_without_any_link_in_the_code(shop):
    assert not ranked(shop, "shop/jobs.py")
    edit_in_session(shop, "one", "shop/jobs.py")
    failure = {"name": "test_nothing", "file": "tests/test_nothing.py", "passed": False}
    shop.tool("record_test_outcome", session_id="one", test_results=[failure])
    (test,) = shop.tool("predict_test_failures", file_paths=["shop/jobs.py"])[
        "likely_failing_tests"
    ]
    assert (test["test_name"], test["failure_rate"], test["sample_size"]) == ("test_nothing", 1, 1)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"my web/a.ts": "export function f() {}", "my web/b.test.ts": "import { f } from './a'; test('x', () => f());", "my web/package.json": '{"devDependencies": {"vitest": "3"}}'}, "(cd './my web' && npx vitest run b.test.ts)"),
        ({"a/a.go": "package a\nfunc F() {}", "a/b_test.go": "package a\nfunc TestB() { F() }", "go.mod": "module m"}, "go test ./a"),
        ({"src/lib.rs": "fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn t() { super::f() } }", "Cargo.toml": "[package]\nname = 'a'"}, "cargo test"),
        ({"src/main/java/A.java": "class A { static void f() {} }", "src/test/java/BTest.java": "class BTest { void t() { A.f(); } }", "pom.xml": "<project/>"}, "mvn test -Dtest=BTest"),
        ({"src/A.sol": "library A { function f() internal {} }", "test/B.t.sol": "import '../src/A.sol'; contract B { function test() public { A.f(); } }"}, "forge test --match-path '{test/B.t.sol}'"),
    ],
    ids=["typescript", "go", "rust", "java", "solidity"],
)  # fmt: skip
def test_each_language_gets_its_runner(project, files, command):
    project.write_all(files)
    assert project.tool("predict_test_failures", file_paths=[*files][:1])["command"] == command


def test_notes_for_a_file_hold_its_partners_and_its_risk(shop):
    for _ in range(2):
        change(shop, "shop/cart.py", "shop/api.py")
    context = shop.tool("get_context_for_action", file_path="shop/cart.py", action_type="edit")
    risk = shop.tool("predict_regression", file_path="shop/cart.py")
    assert context["co_edit_files"][0]["file_path"] == "shop/api.py"
    assert (context["risk_score"], context["factors"]) == (risk["risk_score"], risk["factors"])


def test_commands_explain_themselves_and_name_a_wrong_path(shop):
    shop.open()
    assert "checkout calls total" in shop.run("impact", "shop/prices.py", "total").stdout
    assert "low risk" in shop.run("risk", "prices.py", cwd=shop.root / "shop").stdout
    assert "There is no file shop/price.py" in shop.run("co-edits", "shop/price.py").stdout
    assert "is a folder" in shop.run("impact", "shop", status=1).stderr
