"""What the reader knows before it looks at the project. A word's shape and verb do the rest."""

from __future__ import annotations

from typing import TypeVar

from wm_plugins.learners.words.sentences import one_of

T = TypeVar("T")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _each(groups: dict[T, str]) -> dict[str, T]:
    return {word: key for key, words in groups.items() for word in words.split()}


VERBS = {
    "edit": one_of("""
        (?:hand[- ])?edit(?:s|ed|ing)?(?: to)? | touch(?:ed|ing)? | modif(?:y|ied|ying)
        chang(?:es to|e|ed|ing) | alter(?:ed|ing)? | overwrit(?:e|ten|ing) | updat(?:e|ed|ing)
        (?:mess|messing|tamper|fiddle) with | writ(?:e|ing) (?:in)?to | manual edits to
        mak(?:e|ing) (?:any )?(?:changes|edits) (?:to|in|under)
    """),
    "import": one_of("""
        import(?:s|ed|ing)?(?: anything| directly)?(?: from| of)? | requir(?:e|ing)(?= )
        depend(?:ing)? on | (?:bring|pull)(?:ing)? in | #?includ(?:e|ing)(?= ) | reach into
        bring(?= \\S+ back)
    """),
    "install": "install(?:ed|ing)?",
    "add": "(?:re-?)?add(?:ed|ing)?|(?:re)?introduc(?:e|ed|ing)",
    "run": "run(?:ning)?|execut(?:e|ed|ing)|launch(?:ing)?",
    "call": "call(?:s|ed|ing)?(?: to)?|invok(?:e|ed|ing)",
    "pass": "pass(?:ed|ing)?|set(?:ting)?|assign(?:ing)?(?: to)?",
    "use": one_of("""
        use of | us(?:e|ed|ing) | reach(?:ing)? for | rely(?:ing)? on | resort to | writ(?:e|ing)
        put(?:ting)? | leav(?:e|ing) | sprinkl(?:e|ing) | see | do(?:ing)? | allow
        (?:commit|ship|merge|push)(?:t?ing)? (?:code|tests?|anything) (?:with|containing|that uses?)
        (?:silenc|suppress|hid)(?:e|ing)? (?:\\S+ )?(?:errors|warnings) with
        contain | have | declare
        cast(?:ing)?(?: with| to)? | suggest(?:ing)? | fall back (?:to|on)
        (?:skip|bypass)(?:p?ing)?(?= (?:\\S+ ){0,2}hooks (?:with|using) )
    """),
    "read": "read(?:ing)?|access(?:ed|ing)?",
    "other": "delet(?:e|ed|ing)|remov(?:e|ed|ing)|creat(?:e|ed|ing)|renam(?:e|ed|ing)|move",
}
ANY_VERB = f"(?:{'|'.join(VERBS.values())})"

LANGUAGES = _each(
    {
        "python": "python",
        "typescript": "typescript javascript ts js",
        "go": "go golang",
        "rust": "rust",
        "java": "java",
        "solidity": "solidity contracts",
        "cpp": "cpp c++ c",
    }
)

# Paths

TEST_FILES = (
    *("tests/", "test/", "__tests__/", "test_*.py", "conftest.py", "*_test.*"),
    *("*.test.*", "*.spec.*"),
)
FILE_SUFFIXES = _set("""
    json jsonc toml yaml yml lock lockb md mdx rst txt cfg ini xml sql csv sh css scss html svg snap
    proto prisma graphql gradle kts properties tf tfstate mod sum py pyi js jsx mjs cjs ts tsx go rs
    java sol c cc cpp h hpp vue rb php pem ipynb po
""")
FILES = _set("Makefile Dockerfile LICENSE CODEOWNERS Jenkinsfile Gemfile Pipfile justfile")
FOLDERS = _set("node_modules src dist vendor third_party")

# Commands

PROGRAMS = _set("""
    git gh npm npx yarn pnpm bun bunx deno node pip pip3 pipx pipenv poetry uv conda pdm hatch
    python python2 python3 cargo rustup go mvn gradle gradlew make cmake bazel forge hardhat docker
    docker-compose podman kubectl helm terraform tofu pulumi ansible aws gcloud az vercel heroku fly
    wrangler rm mv cp chmod chown sudo curl wget grep rg sed awk find cat kill pkill killall ssh scp
    rsync dd brew apt apt-get psql mysql prisma alembic pytest tox jest vitest mocha tsc ts-node tsx
    eslint prettier biome black ruff flake8 pylint isort mypy pyright virtualenv gofmt
""")
ALSO_MODULES = _set("pytest jest vitest mocha hardhat prisma")
ALSO_ENGLISH = _set("go make find cat kill fly black hatch forge")
SUBCOMMANDS = _set("""
    add install uninstall remove update upgrade publish run exec build test start dev push pull
    fetch commit merge rebase reset revert checkout switch stash clean tag cherry-pick restore rm
    get apply destroy delete deploy migrate compose system volume link audit ci sync fmt vet
    generate db mod pr
""")
ROUTINE = _set("""
    test build dev start lint format check install up commit push pull make pytest jest vitest tsc
    eslint prettier ruff mypy tox migrate
""")
"""Last words of commands that people mostly hold back for a while, not for good."""
GIT_PHRASES = {
    r"force[- ]push(?:ing|es)?": "git push --force",
    r"amend(?:ing)?(?: commits)?": "git commit --amend",
    r"hard resets?": "git reset --hard",
    r"--no-verify": "git --no-verify",
    r"rebas(?:e|ing)": "git rebase",
    r"stash(?:ing)?": "git stash",
    r"push(?:ing)?": "git push",
    r"commit(?:ting)?": "git commit",
}
SHORT_FLAGS = {
    "git push": ("--force|-f",),
    "git add": ("--all|-A",),
    "git commit": ("--no-verify|-n", "--all|-a"),
    "git clean": ("--force|-f",),
    "npm install": ("--global|-g",),
    "rm": ("--recursive|-r|-R", "--force|-f"),
}
RIVALS = {
    **dict.fromkeys(("npm", "yarn", "pnpm", "bun"), ("npm", "yarn", "pnpm")),
    **dict.fromkeys(("uv", "poetry", "pdm", "pipenv"), ("pip install", "poetry", "pdm", "pipenv")),
}
"""A project has one package manager, since each keeps a lock file of its own."""
INSTALLERS = ("npm|pnpm|yarn|bun|pip|uv|poetry|cargo", "add|install")

# Names in code

MODULES = _set("""
    requests moment pandas express underscore request react redux axios pickle marshal logging
    random threading subprocess typing dataclasses attrs click flask arrow pendulum mock nose six
    emotion enzyme chalk got ky anyhow failure log reflect unsafe logrus zap testify guava lombok
    boost pydantic polars jquery dayjs rxjs redis gin cors colors bluebird asyncio multiprocessing
    httpx lodash numpy pathlib unittest argparse
""")
"""Well-known ones, above all those whose shape would not tell them from English."""
HAS_UNRELATED_SUBMODULES = _set("log io net math")
"""As Go's `log/slog` is no part of `log`."""
ORDINARY = _set("""
    cache magic global state jargon slang emoji regex shell code data memory network internet prod
    main master root force class sql orm css html json yaml xml ai llm float null nil none undefined
    true false boolean string int object database db python javascript typescript java rust bash
    markdown whitespace prose english bold italic sleep this self else switch loop time date test
    lint ci api http gui filler fluff hype that one both more much any guess lie stop work problem
    way idea need change error luck output rush worry good dice clue go boilerplate snake_case
    camelcase pascalcase kebab-case circular lazy deep absolute barrel party default wildcard star
    new old extra unicode ascii color colour inline async await text title header footer icon image
    list dict map set tuple array vector thread callback hook context macro pointer template loose
    server client browser web search tool plugin script framework library module package variable
""")
GLOBALS: dict[str, str | None] = _each(
    {
        "python": "print exec open input breakpoint getattr setattr hasattr globals __import__",
        "typescript": "alert confirm fetch require parseInt isNaN setTimeout setInterval",
        "cpp": "printf sprintf strcpy strcat strncpy gets malloc calloc free atoi scanf strtok",
        "go": "panic",
        "solidity": "selfdestruct",
        None: "eval",
    }
)
METHODS: dict[str, str | None] = _each({"rust": "unwrap expect", "solidity": "delegatecall"})
SHORT_FOR = {
    "sleep": ("time.sleep", "time.Sleep", "Thread.sleep", "thread.sleep"),
    "println": ("fmt.Println", "out.println"),
    "utcnow": ("datetime.utcnow",),
}
KEYWORDS: dict[str, tuple[str, ...]] = _each(
    {
        ("typescript",): "var any enum namespace debugger == !=",
        ("python",): "global lambda assert nonlocal :=",
        ("rust",): "unsafe",
        ("cpp", "go"): "goto",
        ("solidity",): "assembly",
    }
)
"""Each with the languages in which people ban it."""
