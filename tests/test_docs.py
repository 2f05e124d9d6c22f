"""The docs say what the code does."""

import inspect
import re
from pathlib import Path

import wm

DOCS = Path(__file__).parent.parent / "docs"
PAGE = (DOCS / "plugins.md").read_text("utf-8")


def row(spec):
    signature = inspect.signature(spec)
    gives = re.sub(r"Iterable\[(.*)\]", r"\1", signature.return_annotation)
    purpose = " ".join(spec.__doc__.split())
    return f"| `{spec.__name__}({', '.join(signature.parameters)})` | `{gives}` | {purpose} |"


def test_every_hook_has_its_row_and_no_other_row_is_there():
    specs = [spec for name, spec in vars(wm.hookspecs).items() if name.startswith("wm_")]
    assert re.findall(r"(?m)^\| `wm_.*", PAGE) == [row(spec) for spec in specs]
    assert f"at version {wm.PLUGIN_API} " in PAGE


def test_the_pages_plugin_works(project, install):
    install("licence", re.search(r"(?s)```python\n(.*?)```", PAGE)[1])
    assert [finding.rule for finding in project.check("LICENSE", "Mine.")] == ["licence"]


def test_the_reference_lists_exactly_the_commands(project):
    table = (DOCS / "reference.md").read_text("utf-8").partition("## MCP tools")[0]
    listed = re.findall(r"(?m)^  ([a-z][\w-]*)  ", project.run("--help").stdout)
    assert set(re.findall(r"`wm ([\w-]+)", table)) == set(listed)


def test_every_tool_is_described(project):
    pages = "".join(x.read_text("utf-8") for x in DOCS.glob("*.md") if x.stem != "switching")
    tools = project.open().plugins.collect(wm.hookspecs.wm_tools)
    assert [x.function.__name__ for x in tools if f"`{x.function.__name__}" not in pages] == []


def test_every_link_leads_to_a_file():
    for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")):
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
        assert [x for x in links if not (page.parent / x).exists()] == [], page
