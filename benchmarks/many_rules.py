"""What 1,000 rules add to a check, in CPU time.

python benchmarks/many_rules.py CORPUS

Two memories of one corpus take turns checking the same edits. The rules are of every kind, and are
about names that the corpus itself uses, so that many of them are triggered.
"""

import random
import statistics
import sys

import wm
from common import cpu_seconds, line_edits, seeded
from wm.kit import RuleBook

RULES = 1000
FILES = 60


def rules_about(names):
    forms = (
        lambda name: wm.Rule("call", {"names": [f"legacy.{name}"]}),
        lambda name: wm.Rule("call", {"endings": [f"old_client.{name}"]}),
        lambda name: wm.Rule("member", {"names": [f"globals.{name}"]}),
        lambda name: wm.Rule("import", {"modules": [f"{name}lib"]}),
        lambda name: wm.Rule("import", {"modules": [f"vendor.{name}"]}, scope=(f"{name}/",)),
        lambda name: wm.Rule("argument", {"names": [f"net.{name}"], "required": "timeout"}),
        lambda name: wm.Rule("argument", {"banned": f"unsafe_{name}", "value": "True"}),
        lambda name: wm.Rule("path", {"paths": [f"generated/{name}/"]}),
        lambda name: wm.Rule("command", {"words": [f"{name}ctl", "apply"]}),
        lambda name: wm.Rule("regex", {"pattern": rf"\bOLD_{name}_\d+"}),
    )
    return [forms[number % len(forms)](name) for number, name in enumerate(names)]


def add_rules(project, rules):
    """Straight into the journal, since teaching tries each one on the code."""
    stream = wm.Stream("rules", shareable=True)
    named = [rule._replace(name=f"rule-{n}", description="No.") for n, rule in enumerate(rules)]
    events = (stream.event("rule.learned", x.id, x._asdict(), author="human") for x in named)
    project.journal.append(*events)


def main(corpus):
    chooser = random.Random(1)
    with seeded(corpus) as plain, seeded(corpus) as ruled:
        names = sorted(x for x in ruled.index.defined_names() if x.isidentifier())
        add_rules(ruled, rules_about(chooser.sample(names, RULES)))
        assert len(ruled.service(RuleBook).rules_in_force()) >= RULES
        texts = {path: plain.read(path) for path in sorted(plain.code().paths())}
        long_enough = [path for path, text in texts.items() if text.count("\n") > 50]
        times = {plain: [], ruled: []}
        for path in chooser.sample(long_enough, min(FILES, len(long_enough))):
            changes = line_edits(plain, path, chooser, 8)
            for (project, spent), own in zip(
                times.items(), (changes[::2], changes[1::2]), strict=True
            ):
                spent.append(min(cpu_seconds(wm.check, project, [change]) for change in own))
    ratio = statistics.median(b / a for a, b in zip(*times.values(), strict=True))
    without, with_rules = (1000 * statistics.median(spent) for spent in times.values())
    print(f"{without:.1f} ms without rules, {with_rules:.1f} ms with {RULES}: {ratio - 1:+.0%}")


if __name__ == "__main__":
    main(sys.argv[1])
