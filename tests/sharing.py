"""What the tests of sharing do to a project, without starting a process each time."""

import io
import json
from contextlib import redirect_stdout

import wm
from wm.kit import Fact, FactBook, RuleBook


def opened(scratch):
    project = wm.Project.open(scratch.root)
    project.location.create_memory()
    return project


def call(scratch, name, *arguments, problems=None):
    """Run a command with --json. A warning fails the test, unless `problems` collects it."""
    with wm.operation() as operation, redirect_stdout(io.StringIO()) as output:
        project = wm.Project.open(scratch.root)
        commands = {x.name: x for x in project.plugins.collect(wm.hookspecs.wm_commands)}
        commands[name].main([*map(str, arguments), "--json"], obj=project, standalone_mode=False)
    if problems is None:
        assert not operation.problems
    else:
        problems += operation.problems
    return json.loads(output.getvalue())


def teach(scratch, name, standing="stated", **evidence):
    """A rule against calling `name`. Returns its id."""
    rule = wm.Rule("call", {"names": [name]}, language="python", wrong=f"{name}(1)")
    book = opened(scratch).service(RuleBook)
    (lesson,) = book.teach([rule], wm.Evidence("command", standing, **evidence))
    return lesson.rule.id


def remember(scratch, text, **more):
    return opened(scratch).service(FactBook).remember(Fact(text, **more), author="human")


def rules(scratch):
    return sorted(rule.name for rule in opened(scratch).service(RuleBook).rules_in_force())


def facts(scratch):
    return sorted(x["fact_text"] for x in opened(scratch).service(FactBook).current_facts())


def retire(scratch, id):
    opened(scratch).service(RuleBook).retire(id)
