"""What the reader knows before it looks at the project. A word's shape and verb do the rest."""

from __future__ import annotations

import wm


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


VERBS = {
    "edit": "(?:hand-?| hand |manually |directly )?(?:edit(?:s|ed|ing)?|touch(?:ed|ing)?"
    "|modif(?:y|ied|ying)|chang(?:e|ed|ing)|alter(?:ed|ing)?|overwrit(?:e|ten|ing)|updat(?:e|ed|ing))"
    "(?: to)?|hand edit|(?:mess|messing|tamper|fiddle) with|(?:write|writing) (?:in)?to"
    "|mak(?:e|ing) (?:any )?(?:changes|edits) (?:to|in|under)",
    "import": "import(?:s|ed|ing)?(?: anything| directly)?(?: from| of)?|requir(?:e|ing)(?= )"
    "|depend(?:ing)? on|(?:bring|pull)(?:ing)? in|includ(?:e|ing)(?= )|reach into",
    "install": "install(?:ed|ing)?",
    "add": "(?:re-?)?add(?:ed|ing)?|(?:re)?introduc(?:e|ed|ing)",
    "run": "run(?:ning)?|execut(?:e|ed|ing)|launch(?:ing)?",
    "call": "call(?:s|ed|ing)?(?: to)?|invok(?:e|ed|ing)",
    "pass": "pass(?:ed|ing)?|set(?:ting)?|assign(?:ing)?(?: to)?",
    "use": "use of|us(?:e|ed|ing)|(?:reach|reaching) for|rely(?:ing)? on|resort to|writ(?:e|ing)"
    "|put(?:ting)?|leav(?:e|ing)|see|do(?:ing)?|allow|contain|have|declare|cast(?:ing)?(?: with| to)?"
    "|suggest(?:ing)?|fall back (?:to|on)",
    "read": "read(?:ing)?|access(?:ed|ing)?",
    "other": "delet(?:e|ed|ing)|remov(?:e|ed|ing)|creat(?:e|ed|ing)|renam(?:e|ed|ing)|move",
}
ANY_VERB = "|".join(VERBS.values())

LANGUAGES = {
    **{name: name for name in ("python", "typescript", "rust", "java", "solidity", "go", "cpp")},
    **dict.fromkeys(("javascript", "ts", "js"), "typescript"),
    **{"golang": "go", "c++": "cpp", "c": "cpp", "contracts": "solidity"},
}
TEST_FILES = (
    *("tests/", "test/", "__tests__/", "test_*.py", "conftest.py", "*_test.*"),
    *("*.test.*", "*.spec.*"),
)
FILE_SUFFIXES = (
    "json|jsonc|toml|ya?ml|lock|lockb|mdx?|rst|txt|cfg|ini|xml|sql|csv|sh|css|scss|html|svg|snap"
    "|proto|prisma|graphql|gradle|kts|properties|tf|tfstate|mod|sum|pyi?|[mc]?[jt]sx?|go|rs|java"
    "|sol|cc?|cpp|h|hpp|vue|rb|php|pem|ipynb|po"
)
FILES = _set("Makefile Dockerfile LICENSE CODEOWNERS Jenkinsfile Gemfile Pipfile justfile")
FOLDERS = _set("node_modules src dist vendor third_party")

PROGRAMS = _set("""
    git gh npm npx yarn pnpm bun bunx deno node pip pip3 pipx pipenv poetry uv conda pdm hatch
    python python2 python3 cargo rustup go mvn gradle gradlew make cmake bazel forge hardhat docker
    docker-compose podman kubectl helm terraform tofu pulumi ansible aws gcloud az vercel heroku fly
    wrangler rm mv cp chmod chown sudo curl wget grep rg sed awk find cat kill pkill killall ssh scp
    rsync dd brew apt apt-get psql mysql prisma alembic pytest tox jest vitest mocha tsc ts-node tsx
    eslint prettier biome black ruff flake8 pylint isort mypy pyright virtualenv gofmt
""")
ALSO_MODULES = _set("pytest jest vitest mocha hardhat")
ALSO_ENGLISH = _set("go make find cat kill fly black hatch forge")
SUBCOMMANDS = _set("""
    add install uninstall remove update upgrade publish run exec build test start dev push pull fetch
    commit merge rebase reset revert checkout switch stash clean tag cherry-pick restore rm get apply
    destroy delete deploy migrate compose system volume link audit ci sync fmt vet generate db mod pr
""")
ROUTINE = _set("""
    test build dev start lint format check install up commit push pull make pytest jest vitest tsc
    eslint prettier ruff mypy tox migrate
""")
"""Last words of commands that people mostly hold back for a while, not for good."""
GIT_VERBS = {
    **dict.fromkeys(("force push", "force pushing", "force pushes"), "git push --force"),
    **dict.fromkeys(
        ("amend", "amending", "amend commits", "amending commits"), "git commit --amend"
    ),
    **dict.fromkeys(("hard reset", "hard resets"), "git reset --hard"),
    **{"rebase": "git rebase", "rebasing": "git rebase", "stash": "git stash"},
    **{"push": "git push", "pushing": "git push", "commit": "git commit"},
    **{"committing": "git commit", "--no-verify": "git --no-verify"},
}
SHORT_FLAGS = {
    "git push": ("--force|-f",),
    "git add": ("--all|-A",),
    "git commit": ("--no-verify|-n", "--all|-a"),
    "git clean": ("--force|-f",),
    "npm install": ("--global|-g",),
    "rm": ("--recursive|-r|-R", "--force|-f"),
}
INSTALLERS = ("npm|pnpm|yarn|bun|pip|uv|poetry|cargo", "add|install|i")

MODULES = _set("""
    requests moment pandas express underscore request react redux axios pickle marshal logging random
    threading subprocess typing dataclasses attrs click flask arrow pendulum mock nose six emotion
    enzyme chalk got ky anyhow failure log reflect unsafe logrus zap testify guava lombok boost
    pydantic polars jquery dayjs rxjs redis gin cors colors bluebird async asyncio multiprocessing
""")
"""Those that the shape of the word would not tell from English."""
ORDINARY = _set("""
    cache mock magic global state jargon slang emoji regex shell code data memory network internet
    production prod staging main master root force class inheritance recursion reflection sql orm css
    html json yaml xml ai llm float null nil none undefined true false boolean string int object
    database db python javascript typescript java rust bash markdown whitespace prose english bold
    italic sleep this self else switch loop time date test lint ci api http gui filler fluff hype
    anything something everything nothing that one both more much any guess lie stop work problem
    way idea need change error luck output rush worry thanks good dice clue go docker boilerplate
    circular lazy deep absolute barrel third-party default wildcard star new old extra
    any unicode ascii color colour inline async await text title header footer icon image animation
    snake_case camelcase pascalcase kebab-case
""")

GLOBALS: dict[str, str | None] = {
    **dict.fromkeys(("print", "exec", "open", "input", "breakpoint", "getattr"), "python"),
    **dict.fromkeys(("setattr", "hasattr", "globals", "locals", "__import__"), "python"),
    **dict.fromkeys(("alert", "confirm", "fetch", "require", "parseInt", "isNaN"), "typescript"),
    **dict.fromkeys(("setTimeout", "setInterval"), "typescript"),
    **dict.fromkeys(("printf", "sprintf", "strcpy", "strcat", "strncpy", "gets"), "cpp"),
    **dict.fromkeys(("malloc", "calloc", "realloc", "atoi", "scanf", "strtok", "alloca"), "cpp"),
    **{"eval": None, "panic": "go", "selfdestruct": "solidity"},
}
SHORT_FOR = {
    "sleep": ("time.sleep", "time.Sleep", "Thread.sleep", "thread.sleep"),
    "println": ("fmt.Println", "out.println", "println!"),
    "utcnow": ("datetime.utcnow",),
}
METHODS: dict[str, str | None] = {"unwrap": "rust", "expect": "rust", "delegatecall": "solidity"}
KEYWORDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("var", "any", "enum", "namespace", "debugger", "==", "!="), ("typescript",)),
    **dict.fromkeys(("global", "lambda", "assert", "nonlocal", ":="), ("python",)),
    **{"unsafe": ("rust",), "goto": ("cpp", "go"), "assembly": ("solidity",)},
    **dict.fromkeys(("reinterpret_cast", "const_cast"), ()),
}
"""Each with the languages in which people ban it."""


def _forms(names: str, language: str, kind: str, **match: str) -> dict[str, wm.Rule]:
    return dict.fromkeys(names.split(", "), wm.Rule(kind, match, language=language))


FORMS = {
    **_forms(
        "except, bare except, bare excepts, bare except clauses, except:, bare except:, naked except",
        *("python", "syntax"),
        token="except",
        next=":",
    ),
    **_forms(
        "default export, default exports, export default",
        *("typescript", "syntax"),
        token="export",
        next="default",
    ),
    **_forms(
        "wildcard imports, wildcard import, star imports, star import, import *, from x import *",
        *("python", "syntax"),
        token="*",
        parent="wildcard_import",
    ),
    **_forms(
        "non-null assertions, non-null assertion, non-null assertion operator",
        *("typescript", "syntax"),
        token="!",
        parent="non_null_expression",
    ),
    **_forms("as any, as any casts", "typescript", "syntax", token="as", next="any"),
    **_forms("loose equality, double equals", "typescript", "syntax", token="=="),
    **_forms("ts enums, typescript enums", "typescript", "syntax", token="enum"),
    **_forms("walrus, walrus operator", "python", "syntax", token=":="),
    **_forms("inline assembly", "solidity", "syntax", token="assembly"),
    **_forms("using namespace", "cpp", "syntax", token="using", next="namespace"),
    **_forms("using namespace std", "cpp", "regex", pattern=r"^\s*using\s+namespace\s+std\s*;"),
}
DIRECTIVES = {
    r"@?ts-(?:ignore|nocheck|expect-error)|(?:eslint|biome|prettier)-(?:disable|ignore)\S*": "typescript",
    r"type: ?ignore|noqa|(?:pylint|pyright): ?(?:disable|ignore)|pragma: ?no cover": "python",
    r"nolint": "go",
}
