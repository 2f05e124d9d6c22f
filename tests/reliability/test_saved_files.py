"""However an editor or a shell saved a file, wm reads the same in it."""

import json

import pytest
from local import Local
from mangling import TESTS, WAYS

import wm

# Sources with the manifests that lead from one to another, and a text that invents a name.
FILES = {
    "é 日本/cart.py": "# café\ndef total(): ...\n",
    "tsconfig.json": '{\n// café\n"compilerOptions": {"paths": {"@/*": ["./web/*"]}}\n}\n',
    "web/cart.ts": "// café\nexport function total() {}\n",
    "go.mod": "// café\nmodule example.com/shop\n\ngo 1.21\n",
    "cart/cart.go": "// café\npackage cart\n\nfunc Total() {}\n",
    "Cargo.toml": '# café\n[package]\nname = "shop"\nedition = "2021"\n',
    "src/lib.rs": "// café\npub fn total() {}\n",
    "shop/Cart.java": "// café\npackage shop;\nclass Cart { static void total() {} }\n",
    "remappings.txt": "@shop/=contracts/\n",
    "contracts/Cart.sol": "// café\nlibrary Cart { function total() internal {} }\n",
    "cart.hpp": "// café\nstruct Cart { void total(); };\n",
    "AGENTS.md": "# Café\n\n- Never use `eval`.\n",
    ".wm/rules.toml": '# café\n[[rule]]\nkind = "import"\nmodules = ["pickle"]\n',
    ".wm/config.toml": '# café\n[levels]\nreference = "note"\n',
}
PROPOSALS = {
    "é 日本/a.py": "import cart, pickle\ncart.totl()\neval('1')\n",
    "web/a.ts": "import { totl } from '@/cart'\n",
    "a.go": 'package shop\nimport "example.com/shop/cart"\nfunc f() { cart.Totl() }\n',
    "src/main.rs": "fn main() { shop::totl(); }\n",
    "shop/A.java": "package shop;\nclass A { void f() { Cart.totl(); } }\n",
    "A.sol": 'import "@shop/Cart.sol";\ncontract A { function f() public { Cart.totl(); } }\n',
    "a.cpp": '#include "cart.hpp"\nvoid f(Cart cart) { cart.totl(); }\n',
}


def readings(folder, save):
    project = Local(folder)
    project.write_all({path: save(text) for path, text in FILES.items()})
    opened = wm.Project.open(folder)
    with wm.operation() as operation:
        opened.location.create_memory()
        changes = [wm.Change(path, None, text) for path, text in PROPOSALS.items()]
        found = [(x.path, x.line, x.source, x.holds) for x in wm.check(opened, changes)]
    places = [x["location"] for x in project.report("query", "total")["facts"]]
    return found, sorted(places), [*opened.problems, *operation.problems]


def test_sources_manifests_rules_and_settings(tmp_path):
    clean = found, places, problems = readings(tmp_path / "clean", str.encode)
    assert {x[0] for x in found} == set(PROPOSALS) and len(found) == len(PROPOSALS) + 2
    assert len(places) >= 6 and problems == []
    for name, save in WAYS.items():
        assert readings(tmp_path / name, save) == clean, name


@pytest.mark.parametrize("way", WAYS)
def test_reports_and_transcripts(project, tmp_path, way):
    opened = project.open()
    project.write("r.xml", WAYS[way]((TESTS / "outputs/vitest/red.xml").read_text("utf-8")))
    project.write("src/calc.test.js", "test('adds', () => {})")
    refusal = project.run("tests", "import", "r.xml", status=None).stderr  # it declares UTF-8
    assert (
        "encoding" in refusal if "UTF-16" in way else "adds" in project.run("tests", "list").stdout
    )

    rows = [{"type": "user", "message": {"content": text}} for text in ("First words", "café")]
    file = tmp_path / "one.jsonl"
    file.write_bytes(WAYS[way]("".join(f"{json.dumps(x, ensure_ascii=False)}\n" for x in rows)))
    project.hook("SessionStart", transcript_path=str(file))
    done = project.run("recall", "one", status=None)
    assert "First words" in done.stdout or "UTF-16" in done.stderr

    project.write("a.py", WAYS[way]("undefined()  # café\n"))
    report = json.loads(project.run("check", "a.py", "--json", status=None).stdout)
    assert "F821" in [x["rule"] for x in report["findings"]] and not opened.problems
