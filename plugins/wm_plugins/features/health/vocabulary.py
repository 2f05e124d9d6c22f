"""The English that `claims` knows. Words are listed plain and compared by their stems."""

from __future__ import annotations

import re


def stem(word: str) -> str:
    """Crude, but the same for `retries` and `retry`, or `stored` and `stores`."""
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", word.lower())
    word = re.sub(r"(?<=\w{3})(?:ing|ed)$|(?<=\w\w[^su])s$", "", word)
    return re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w\w)e$", "", word))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


FILLER = _stems(
    "a an the our we you i it its this that these there their all any every each of to by at with"
    " your my"
    " as from into on in via and or than now currently always also still actually just only here"
    " please project repo repository codebase code up out after per"
)
COPULAS = _stems("is are be been being equals defaults")
LIGHT_VERBS = COPULAS | _stems(
    "do does has have must should can will may use used uses using run listen serve bind bound"
    " set configure expose start live store keep kept put go goes locate write written build built"
    " deploy host define require need target pin happen take get hold prefer name call send sent"
)
"""They join a thing to its value, and one can stand for another."""
PLACING_VERBS = COPULAS | _stems(
    "live store keep kept put go goes locate write written build built deploy host define name"
    " run set own maintain return hash sign encode"
)
"""After one of these, a thing has one value."""
ADDING_VERBS = _stems(
    "support accept include contain allow handle import export depend cover add fix test work offer"
    " provide"
)
"""After one of these, a thing can have many."""
GENERIC_NOUNS = _stems(
    "server api app application default value number version limit size file folder directory time"
    " max http tcp backend request entry"
)
"""Left out of one of two statements, they do not change what it is about."""
SINGLE = _stems("default main primary preferred official current canonical sole")
SETTINGS = _stems(
    "dev production staging test local ci debug release docker windows linux macos admin internal"
    " public legacy old new free paid premium read write min mobile"
)
"""They narrow a statement, so that it says nothing about the general case."""
LABELS = _stems(
    "issue pr ticket bug migration worker step shard phase stage line commit case error status rule"
    " tier level partition replica queue sprint adr rfc"
)
"""A number after one of these names a thing."""
SCOPING = frozenset({"for", "when", "during", "under", "if", "unless", "while", "before"})
NEGATIONS = frozenset({"not", "never", "no", "cannot", "avoid", "without", "nobody", "none"})
NUMBERED_SUBJECT = (
    r"(?i)^(?:the )?[a-z]+ v?\d[\d.]* (?!(?:is|are) (?:required|used|the|our)\b)"
    r"(?:is|are|has|\w+ed|\w+s \w)"
)
"""`Release 2.0 is tagged` says nothing of release 2.1."""
REWORDINGS = (
    (r"(?i)(?:ca)?n['\u2019]t\b|\bno longer\b", " not"),
    (r"['\u2019]s\b|(?<=\d),(?=\d{3}\b)", ""),
    (r"(?i)\b(is|are) required\b(?! to)", r"\1 mandatory"),
    (r"(?i)\b(?:turned|switched|is|are) on(?=\W*$| by| in| for)", "is enabled"),
    (r"(?i)\btimes? out\b", "timeout"),
    (r"(?i)\b(?:valid|good) for(?= \d)", "expires"),
    (r"(?i)\b(?:called|used|run) by\b", "supports"),
    (r"(?i)\b((?:listen|run|serve)\w* (?:on|at)) (?=\S*\d{4}\b)", r"\1 port "),
    (r"(?<=\w)-(?=(?:in)?sensitive|safe|based)", " "),
    # `GitHub Actions` is one name.
    (r"(?<=[a-z] )[A-Z]\w*(?: [A-Z][a-z]\w*)+", r"`\g<0>`"),
)
PAST = r"(?i)\b(?:was|were|previously|formerly|originally|until|(?<!is )(?<!are )used to)\b"
ASIDE = (
    r"(?i)\s\(.*?\)"
    r"|(?:,? (?:because|since|so that|due to|instead of|rather than)|, (?:so|not|never)| [-—]+) .*"
)

SYNONYMS = {
    stem(word): stem(group.split()[0])
    for group in (
        "server service",
        "database db",
        "production prod",
        "dev development",
        "max maximum most cap",
        "min minimum least",
        "config configuration",
        "folder directory dir",
        "auth authentication",
        "postgres postgresql",
        "mongo mongodb",
        "node nodejs node.js",
        "expire expiry ttl last lifetime",
        "enabled true",
        "allow permit",
        "mandatory compulsory",
        "sync synchronous synchronously",
    )
    for word in group.split()
}
OPPOSITES = {
    stem(word): stem(group.split()[0])
    for group in (
        "enabled disabled false off",
        "mandatory optional",
        "allow forbid forbidden ban prohibit disallow",
        "accept reject",
        "include exclude",
        "sync async asynchronous asynchronously",
        "safe unsafe",
        "public private",
        "mutable immutable",
        "sensitive insensitive",
        "stateful stateless",
        "support unsupported",
        "stable unstable",
        "encrypt unencrypted",
        "valid invalid",
    )
    for word in group.split()[1:]
}
"""Each stands for the negation of another word."""
RIVALS = tuple(
    map(
        _stems,
        (
            "postgres mysql mariadb sqlite mongo dynamodb oracle cassandra",
            "npm yarn pnpm bun",
            "pip poetry uv pipenv conda",
            "maven gradle bazel",
            "jest vitest mocha",
            "pytest unittest",
            "react vue angular svelte",
            "django flask fastapi",
            "webpack vite rollup esbuild",
            "aws gcp azure heroku",
            "tabs spaces",
            "single double",
            "utc local",
            "lf crlf",
            "cents dollars euros",
            "seconds milliseconds",
            "ascending descending",
            "hourly daily nightly weekly monthly",
            "monday tuesday wednesday thursday friday saturday sunday",
            "rebase squash",
        ),
    )
)
"""A project picks one from each group."""

NUMBERS = dict(
    zip(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
        range(11),
        strict=True,
    )
)
UNITS = {
    name: (dimension, size)
    for dimension, size, names in (
        ("time", 0.001, "ms millisecond milliseconds"),
        ("time", 1, "s sec secs second seconds"),
        ("time", 60, "m min mins minute minutes"),
        ("time", 3600, "h hr hrs hour hours"),
        ("time", 86400, "d day days"),
        ("time", 604800, "week weeks"),
        ("time", 2592000, "month months"),
        ("time", 31536000, "year years"),
        ("size", 1, "byte bytes"),
        ("size", 1 << 10, "kb kib"),
        ("size", 1 << 20, "mb mib"),
        ("size", 1 << 30, "gb gib"),
        ("share", 1, "% percent"),
        ("", 1000, "k"),
    )
    for name in names.split()
}
