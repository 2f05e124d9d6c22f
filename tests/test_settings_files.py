import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wm.kit.clients import jsonc

VALUES = st.recursive(
    st.none() | st.integers(2, 9) | st.floats(-1e30, -2) | st.text('a/*"\\é😀', max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abcd"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abcd"), VALUES)


@settings(max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(OBJECTS, OBJECTS, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_any_value_can_be_written_over_any_other(old, new, indent, has_comments):
    text = "// head\n" + json.dumps(old, indent=indent).replace(
        "\n", " // x\n" if has_comments else "\n"
    )
    written = jsonc.rewritten(text, new)
    assert jsonc.loads(written, trailing_commas=False) == new
    assert written.startswith("// head\n")


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a": [1], "b": {"c": 2}}\n',
        '{\n\t"a": [\n\t\t1 // one\n\t],\n\t/* two */ "b": {} // last\n}\n',
        '{\n    "a": [1,],\n    "b": {\n        // none yet\n    },\n}',
        '// head\n{\n  "url": "http://x/*y*/"\n  // "b": {}\n}\n// foot\n',
    ],
)
def test_adding_and_removing_gives_back_the_same_text(text):
    old = jsonc.loads(text)
    new = {**old, "a": [*old.get("a", []), {"x": 1}], "b": {**old.get("b", {}), "wm": {"y": [2]}}}
    written = jsonc.rewritten(text, new)
    assert jsonc.loads(written) == new
    assert jsonc.rewritten(written, old) == text
