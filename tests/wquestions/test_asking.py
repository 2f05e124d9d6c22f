import re
import shlex

import pytest
from modelling import Model, amount, on

import in_process
import wm

project = in_process.project


@pytest.fixture
def model(project):
    wm.Project.open(project.root).location.create_memory()
    return Model(project.root)


def test_a_refused_call_writes_nothing(model):
    model.define_verb(verb="pay", situation_type="payment", obligatory=["agent"])
    id = model.tell("pay", agente=on("Q", "ana"), price=amount(5))
    new, before = {"tema": on("O", "new")}, model.show_model()
    situations = [
        ({"agente": on("L", "room")}, "takes a value on Q"),
        ({"agent": "eur"}, "an alias of agente"),
        ({"nombre": "eur"}, "describes an entity on Q"),
        ({"agente": "nobody"}, "no entity 'nobody'"),
        ({"monto": 5}, "not a reference"),
        ({"monto": {**amount(5), "value": 6}}, "is 5.0 eur already"),
        ({"monto": {**amount(7), "value": "many"}}, "finite number"),
        ({"monto": {**amount(7), "value": "nan"}}, "finite number"),
        ({"monto": {**amount(7), "unit": "ana"}}, "must be on K"),
        ({"x": on("Q", " ")}, "1 to 500"),
        ({"x": {"id": "a"}}, "needs an axis"),
        ({"x": on("K", f"ghp_{'a1' * 20}")}, "credential"),
        ({"_subject": "ana"}, "cannot be a role"),
    ]
    for roles, cause in situations:
        assert cause in model.refusal("assert_situation", verb="do", roles=new | roles)
    calls = [
        ("assert_situation", {"verb": "pay", "roles": new}, "needs agent"),
        ("assert_situation", {"verb": "do", "roles": new, "valid_to": "soon"}, "ISO 8601"),
        ("assert_situation", {"verb": "do", "roles": new, "valid_from": "2025-02-01", "valid_to": "2025-01-01"}, "after the start"),
        ("correct", {"situation_id": id, "role": "agente"}, "needs `role` and `value`"),
        ("correct", {"situation_id": "ana", "role": "mood", "value": "eur"}, "on O"),
        ("correct", {"situation_id": id, "role": "tema", "retract": True}, "agente=ana"),
        ("ask", {"fixed": {"price": {"least": 1}}}, "A range has"),
        ("ask", {"fixed": {"price": {"min": "2025-01-01"}}}, "must be a number"),
        ("ask", {"limit": -1}, "limit"),
        ("ask", {"ask": [".".join("a" * 200)]}, "100 roles"),
        ("ask", {"domain": "spa"}, "code"),
        ("load_example", {"name": "zoo"}, "spa-full"),
        ("reset", {"restore": 9}, "no universe 9"),
    ]  # fmt: skip
    for tool, arguments, cause in calls:
        assert cause in model.refusal(tool, **arguments)
    assert model.ask(fixed={"agente": on("Q", "stranger")})["count"] == 0
    assert model.show_model() == before


def test_entities_and_verbs_can_be_changed_and_their_past_is_known(model):
    model.tell(agente={**on("Q", "ana"), "label": "Anna"}, price=amount(5))
    then = model.ask(ask=["price"], history=True)["trail"][0]["recorded"]
    model.add_entity(entity_id="ana", axis="Q", label="Ana")
    model.add_entity(entity_id="eur_5", axis="N", value=6, unit="eur")
    assert model.add_entity(entity_id="ana", axis="Q")["entity"]["label"] == "Ana"
    for known_at, labels in ((None, ["Ana", "6.0 eur"]), (then, ["Anna", "5.0 eur"])):
        entities = model.ask(ask=["agent", "price"], known_at=known_at)["entities"]
        assert [entities[id]["label"] for id in ("ana", "eur_5")] == labels
    model.define_verb(verb="do", situation_type="deed")
    model.add_entity(entity_id="deed_000002", axis="O")
    assert model.tell() == "deed_000003"


def test_totals_are_exact_and_never_mix_units(model):
    for who, price in (("ana", amount(0.1)), ("ana", amount(0.2)), ("beto", amount(9, "usd"))):
        model.tell(agent=on("Q", who), price=price)
    for question in ({"sum": "price"}, {"max": "price"}, {"fixed": {"price": {"min": 0}}}):
        assert "eur, usd" in model.refusal("ask", **question)
    total = model.ask(fixed={"price": {"unit": "eur"}}, sum="price")["sum"]
    assert total == {"value": 0.3, "unit": "eur", "of": 2}
    groups = model.ask(group_by=["agent"], min="price")["groups"]
    assert [(x["by"]["agent"], x["count"], x["min"]["id"]) for x in groups] == [
        ("ana", 2, "eur_0.1"),
        ("beto", 1, "usd_9"),
    ]


def test_times_compare_across_zones_and_undated_ones_are_owned_up_to(model):
    late = {**on("T", "late"), "label": "2025-03-01T23:30-02:00"}
    for when in (on("T", "2025-03-01"), late, on("T", "spring")):
        model.tell(valid_from="2025-01-01T02:00+02:00", when=when)
    answer = model.ask(fixed={"when": {"from": "2025-03-02"}}, max="when", at="2025-01-01")
    assert (answer["count"], answer["max"]["id"]) == (1, "late")
    assert "no ISO 8601 time" in answer["note"]
    assert "No fact has the role wen" in model.ask(ask=["wen"])["note"]


def test_months_and_years_are_times(model):
    for name in ("2024", "2025-02", "2025-03-10", "2025-04"):
        model.tell(when=on("T", name))
    assert model.column("when", fixed={"when": {"to": "2025-03"}}) == ["2024", "2025-02"]
    assert model.ask(max="when")["max"]["id"] == "2025-04"
    assert '"from"' in model.refusal("ask", fixed={"when": {"min": 2024, "max": 2025}})


def test_an_empty_answer_says_what_in_the_question_made_it_so(model):
    model.tell("buy", client=on("Q", "ana"))
    assert model.ask(type="buy")["note"] == "There is no type buy. Those in use: action_buy."
    assert model.ask(ask=["client.agent"])["note"] == "No fact has the role agent."
    assert "known_at" in model.ask(ask=["client"], known_at="2020-01-01")["note"]


def test_an_ended_situation_is_given_only_when_no_match_holds_now(model):
    loan = model.tell("lend", "2020-01-01", "2021-01-01", agent=on("Q", "ana"), where=on("L", "a"))
    model.correct(situation_id=loan, role="where", value=on("L", "b"), valid_from="2020-06-01")
    model.tell("lend", "2022-01-01", agent=on("Q", "beto"))
    model.tell("lend", "2999-01-01", agent=on("Q", "carla"))
    assert model.column("agent") == ["beto"] and "ended" not in model.ask(ask=["agent"])
    answer = model.ask(fixed={"agent": "ana"}, ask=["where"])
    assert answer["ended"] and answer["results"] == [{"_subject": loan, "where": "b"}]
    for fixed in ({"where": "a"}, {"agent": "carla"}):
        assert model.ask(fixed=fixed)["count"] == 0
    assert model.ask(fixed={"agent": "ana"}, at="now")["count"] == 0


def test_pages_keep_their_order_and_count_everything(model):
    ids = [model.tell() for _ in range(5)]
    pages = [model.ask(type="action_do", limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [row["_subject"] for page in pages for row in page["results"]] == ids
    assert [(x["count"], x.get("next_offset")) for x in pages] == [(5, 2), (5, 4), (5, None)]


def test_an_earlier_universe_is_restored_and_an_erased_one_is_gone(model, project):
    project.correct("a.py", "print('a')", "log.info('a')", "we never print")
    first = model.tell(agente=on("Q", "hidden-name"))
    model.load_example(name="spa")
    model.reset()
    listed = [(x["number"], x["current"], x["fact_count"]) for x in model.show_model()["universes"]]
    assert listed == [(3, True, 0), (2, False, 9), (1, False, 2)]
    model.reset(restore=1)
    assert model.column("_subject", type="action_do") == [first]
    assert project.tool("get_constraints", file_path="a.py")["total"]
    model.project.journal.erase("universe:1", author="human")
    assert [x["number"] for x in model.show_model()["universes"]] == [3, 2]
    files = [x for x in model.project.data.rglob("*") if x.is_file()]
    assert not any(b"hidden-name" in x.read_bytes() for x in files)


def test_labels_are_masked_and_a_role_may_have_any_name(model):
    model.tell(password={**on("O", "login"), "label": f"key ghp_{'a1' * 20}"})
    answer = model.ask(ask=["password"])
    assert answer["results"][0]["password"] == "login"
    assert answer["entities"]["login"]["label"] == "key [masked]"


def test_a_plugins_words_hold_everywhere_and_the_spas_only_in_its_examples(project, monkeypatch):
    project.open()
    model = Model(project.root)
    assert len(model.list_roles()["roles"]) == 39
    assert model.tell("give_facial", therapist=on("L", "room")) == "action_give_facial_000001"
    model.load_example(name="spa")
    assert "needs cliente" in model.refusal("assert_situation", verb="give_facial", roles={})

    declared = wm.DomainModel
    monkeypatch.setattr(wm, "DomainModel", lambda *x, **y: declared(*x, **y | {"everywhere": True}))
    model = Model(project.root)
    model.reset()
    assert model.tell("give_facial", client=on("Q", "a"), therapist="a") == "facial_000001"
    assert model.list_roles()["roles"][-2]["name"] == "terapeuta"


def test_a_diagram_keeps_labels_as_text(model, project):
    model.tell(valid_from="2025-01-01", agente={**on("Q", "end"), "label": 'A "]\n<b>%%'})
    assert project.run("model", "--mermaid").stdout.splitlines()[3:] == [
        '  n2(["A #34;#93;#10;#60;b#62;#37;#37;"])',
        '  n0 -->|"instancia_de 2025-01-01.."| n1',
        '  n0 -->|"agente 2025-01-01.."| n2',
    ]


def test_the_walkthrough_prints_what_the_docs_say(project, pytestconfig):
    page = (pytestconfig.rootpath / "docs/wquestions.md").read_text("utf-8")
    shown = re.search(r"```console\n(.*?)```", page, re.DOTALL)[1]
    steps = [step.partition("\n") for step in shown.split("$ wm ")[1:]]
    assert len(steps) > 4
    for command, _, output in steps:
        assert project.run(*shlex.split(command)).stdout.strip() == output.strip()
