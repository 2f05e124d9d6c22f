"""docs/plugins.md says what the code does."""

import inspect
import re
from pathlib import Path

import wm

PAGE = (Path(__file__).parent.parent / "docs/plugins.md").read_text("utf-8")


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
