"""Real inputs, the ways to spoil them, and what counts as surviving them."""

import json
from pathlib import Path
from traceback import extract_tb
from unittest.mock import patch

from hardship import Hang, no_hang

import wm

TESTS = Path(__file__).parents[1]
SOURCE = "def f():\n    return 1\n\n\ndef g():\n    return 2\n"
PATCH = (
    "*** Begin Patch\n*** Add File: app/new.py\n+print(1)\n*** Delete File: app/old.py\n"
    "*** Update File: app/a.py\n*** Move to: app/b.py\n@@ def g():\n-    return 2\n+    print(2)\n"
    " \n*** End of File\n*** End Patch\n"
)
COMMANDS = [
    "cd app && sudo -u me env A=1 timeout 5 pytest -q -k 'a or b' tests/a.py::b 2>&1 | tail -n 3",
    "bash -lc \"sed -i 's/a/b/' app/a.py; git commit -am 'x'\" > out.txt &",
    "cat > app/a.py <<'EOF'\nprint($(npm test -- --bail))\nEOF\n",
    "for f in *.py; do (cd ..; rm -rf \"$f\"); done; eval 'wm rules retire x' || go test ./...",
    f"apply_patch <<'EOF'\n{PATCH}EOF",
]
OUTPUTS = [x.read_text("utf-8") for x in sorted(TESTS.glob("outputs/*/*.txt"))]
REPORTS = [x.read_text("utf-8") for x in sorted(TESTS.glob("outputs/*/*.xml"))]
PROMPTS = [
    json.loads(line)["prompt"]
    for line in (TESTS / "cases/prompts-tuned.jsonl").read_text("utf-8").splitlines()
]
RULES = (
    '[[rule]]\nkind = "import"\nmodules = ["os"]\nscope = ["app/", "!app/b.py"]\nreason = "why"\n'
    '[[rule]]\nkind = "command"\nwords = ["git", "push", "--force|-f"]\nseverity = "warning"\n'
    '[[rule]]\nkind = "regex"\npattern = "a+b"\nlanguage = "python"\n'
)
SETTINGS = (
    '[levels]\nreference = "note"\n[plugins.briefing]\ntokens = 9\n[plugins.spa]\nenabled = false\n'
)
ASSIGNMENTS = [
    'password: Optional[str] = "a1"',
    "curl -u a:b https://a:b@c?token=d --pw e",
    "A_KEY=",
]
WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1", "replace"),
}
BITS = [*"\0\n\r\t \"'`\\()[]{}<>|&;$#*.-=:/é\ud800\u2028\ufeff", "\x1b[", "9" * 5000, "../", "~x/"]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "\0",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    {},
    {"": 0},
]


def mangled(text, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = min(start + chance.choice((0, 1, 5, 40)), len(text))
        elsewhere = text[chance.randint(0, len(text)) :][:30]
        middle = chance.choice(("", chance.choice(BITS), elsewhere, text[start:end] * 3))
        text = text[:start] + middle + ("" if chance.random() < 0.05 else text[end:])
    return text


def pumped(text, chance, size):
    """With one short stretch repeated, which is what makes a careless pattern slow."""
    start = chance.randrange(len(text))
    stretch = text[start : start + chance.choice((1, 1, 2, 4, 9, 30))]
    return text[:start] + stretch * (size // len(stretch)) + chance.choice(("", text[start:]))


def warped(value, chance):
    """A JSON value with one part, at any depth, dropped, mangled or of another type."""
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        value = value.copy()
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        else:
            value[key] = warped(value[key], chance)
        return value
    if isinstance(value, str) and chance.random() < 0.5:
        return mangled(value, chance)
    return chance.choice(ODD_VALUES)


def survive(read, inputs):
    """`read` may refuse an input with a WmError. Any other exception is a fault."""
    faults = {}

    def note(message, error=None):
        if error and not isinstance(error, wm.WmError):
            frames = [x for x in extract_tb(error.__traceback__) if "/wm" in x.filename][-2:]
            place = " > ".join(f"{Path(x.filename).name}:{x.lineno}" for x in frames)
            faults.setdefault(place, f"{ascii(error)[:99]} at {place}, for {ascii(given)[:500]}")

    # Whatever contains a failure also logs it.
    with patch("wm.debug.log", note):
        for given in inputs:
            try:
                with wm.operation(), no_hang(5):
                    read(given)
            except (Exception, Hang) as error:
                note("", error)
    assert not faults, "\n".join(faults.values())
