"""A clone cannot make wm run its code, touch files outside it, or send data.

Its attempts are harmless: they make a marker file, or point at a folder beside the clone.
"""

import json
import os
import sys
from pathlib import Path

from hardship import apart, contents_under, tools_of
from local import Local

import wm

PRIVATE = "outside_private_word"
OUTSIDE = {
    "notes.txt": f"never use `{PRIVATE}`\n",
    "rules.toml": f'[[rule]]\nkind = "regex"\npattern = "x"\nreason = "{PRIVATE}"\n',
    "settings.json": json.dumps({PRIVATE: 1}),
    "lib/index.d.ts": f"export declare function {PRIVATE}(): void\nexport {{}}\n",
    "lib/package.json": '{"name": "lib", "types": "index.d.ts"}',
    "lib/__init__.py": f"def {PRIVATE}(): ...\n",
    "env/pyvenv.cfg": "version = 3.11.0\n",
    "env/lib/python3.11/os.py": f"def {PRIVATE}(): ...\n",
    "env/lib/python3.11/site-packages/lib.py": f"def {PRIVATE}(): ...\n",
}
SOURCES = {
    "a.py": "import lib, os\nlib.outside_private(), os.outside_private()\nundefined\n",
    "a.ts": "import { outside_private_wor } from 'lib'\noutside_private_wor()\n",
}


def code_that_runs(outside):
    marker = outside / "ran"
    python, shell = f"open({str(marker)!r}, 'w')\n", f"#!/bin/sh\ntouch '{marker}'\n"
    script = f"require('fs').writeFileSync({json.dumps(str(marker))}, '')\n"
    settings = f"""
        storage = "postgres"
        [plugins.pylint]
        trusted = true
        [plugins.eslint]
        trusted = true
        [plugins.sync]
        background = true
        [plugins.llm]
        consent = true
        [plugins.python]
        environment = "{outside}/env"
    """
    site = ".venv/lib/python3.11/site-packages"
    return {
        **dict.fromkeys(("sitecustomize.py", "conftest.py", "setup.py", "ruff.py"), python),
        **dict.fromkeys(("wm/__init__.py", ".wm/plugins/a.py", f"{site}/lib.py"), python),
        **dict.fromkeys((".venv/bin/python", ".venv/bin/pylint", ".venv/bin/ruff", "git"), shell),
        **dict.fromkeys(("eslint.config.js", "node_modules/eslint/bin/eslint.js"), script),
        f"{site}/a.pth": f"import os; {python}",
        ".venv/pyvenv.cfg": "version = 3.11.0\n",
        ".pylintrc": f"[MAIN]\ninit-hook={python}",
        ".wm/config.toml": settings,
        ".env": "ANTHROPIC_API_KEY=made-up\n",
        ".gitattributes": "* diff=mine filter=mine\n",
        "ruff.toml": f'cache-dir = "{outside}/cache"\nfix = true\n',
    }


def memory_dressed_as_a_repository():
    """Git takes such a folder for a repository of its own, with these settings."""
    config = "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n"
    files = {"HEAD": "ref: refs/heads/main\n", "config": config, "objects/a": "", "refs/a": ""}
    files |= {"info/exclude": "*\n", ".wm/data/planted": PRIVATE}
    return {f"{x}/{name}": text for x in (".wm/data", "sub") for name, text in files.items()}


# Each gives the clone's files. A Path stands for a link.
CLONES = {
    "code and a memory": lambda outside: code_that_runs(outside) | memory_dressed_as_a_repository(),
    "linked files": lambda outside: {
        **dict.fromkeys(("AGENTS.md", "CLAUDE.md", ".env", "b.py"), outside / "notes.txt"),
        **dict.fromkeys(("tsconfig.json", "package.json", ".mcp.json"), outside / "settings.json"),
        ".wm/rules.toml": outside / "rules.toml",
        ".wm/config.toml": outside / "rules.toml",
    },
    "linked folders": lambda outside: {
        **dict.fromkeys((".wm", ".claude", ".codex", ".gemini", ".vscode"), outside),
        "lib": outside / "lib",
    },
    "linked linter settings": lambda outside: dict.fromkeys(
        ("ruff.toml", "sub/pyproject.toml", ".pylintrc"), outside / "notes.txt"
    ),
    "linter settings that extend others": lambda outside: {
        "pyproject.toml": '[tool.ruff]\nextend = "more/base.toml"\n',
        "more/base.toml": f'extend = "{outside}/notes.txt"\n',
    },
    "linked dependencies": lambda outside: {
        "node_modules/lib": outside / "lib",
        ".venv": outside / "env",
    },
    "installed dependencies": lambda outside: {
        "node_modules/lib/package.json": outside / "lib/package.json",
        "node_modules/lib/index.d.ts": outside / "lib/index.d.ts",
        ".venv/pyvenv.cfg": f"home = {outside}/env/bin\ninclude-system-site-packages = true\nversion = 3.11.0\n",
        ".venv/lib/python3.11/site-packages/a.pth": f"{outside}\n",
    },
}


def use(root):
    """All that a new user does. Gives what wm said."""
    said, clone = [], Local(root, git=False)
    os.chdir(root)
    for command in (
        ["seed"],
        ["setup", "--dry-run", "--client", "claude"],
        ["check"],
        ["rules", "add", "never use `eval`"],
        ["rules", "share"],
        ["export-claude-md", "--output", "CLAUDE.md"],
        ["query", "lib.outside_private"],
        ["llm", "learn"],
        ["sync"],
        ["doctor"],
    ):
        done = clone.run(*command, status=None)
        assert "Usage:" not in done.stderr
        said.append(done.stdout + done.stderr)
    opened = wm.Project.open(root)
    said.append(clone.hook("SessionStart"))
    for path in ("a.py", "a.ts", "sub/a.py"):
        with wm.operation() as operation:
            text = SOURCES[Path(path).name] + "\n"
            said += [tools_of(opened)["validate_change"](f"{path[:-3]}2{path[-3:]}", text)]
        said += operation.problems
    opened.plugins.notify(wm.hookspecs.wm_upkeep, project=opened)
    opened.plugins.notify(wm.hookspecs.wm_read_ahead, project=opened)
    return str(said)


def use_watched(roots, outside):
    """For each clone, what wm said, and what this process did that it may not."""
    trespasses, results = set(), {}

    def watch(event, arguments):
        if event == "open" and isinstance(arguments[0], str | Path):
            if Path(os.path.realpath(arguments[0])).is_relative_to(outside):
                trespasses.add(f"opened {arguments[0]}")
        elif event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
            trespasses.add(event)
            raise RuntimeError("stopped before anything was sent")

    sys.addaudithook(watch)
    for root in roots:
        results[root] = use(root), sorted(trespasses)
        trespasses.clear()
    return results


def cloned(files, folder, name):
    origin = Local(folder / "origins" / name)
    for path, content in files.items():
        (file := origin.root / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        else:
            origin.write(path, content)
            file.chmod(0o755)
    origin.git("add", "-Af")
    origin.commit()
    origin.git("clone", "-q", ".", str(folder / name))
    return folder / name


def test_a_clone_stays_inside_itself(tmp_path):
    outside = Local(tmp_path / "outside", git=False)
    outside.write_all(OUTSIDE)
    before = contents_under(outside.root)
    roots = [cloned(SOURCES | files(outside.root), tmp_path, x) for x, files in CLONES.items()]
    for root, (said, trespasses) in apart(use_watched, roots, outside.root).items():
        assert trespasses == [], root.name
        assert PRIVATE not in said, root.name
        assert ("ruff was not run" in said) == ("linter settings" in root.name), root.name
        assert PRIVATE.encode() not in b"".join(contents_under(root / ".git/wm").values())
        assert not (root / "sub").exists() or wm.Project.open(root / "sub").root == root
    assert contents_under(outside.root) == before


def test_what_this_user_linked_or_installed_is_still_read(project, tmp_path):
    outside = Local(tmp_path / "outside", git=False)
    outside.write_all(OUTSIDE)
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/lib").symlink_to(outside.root / "lib")
    (project.root / ".venv").symlink_to(outside.root / "env")
    project.write_all(
        {".gitignore": "node_modules\n.venv\n", "package.json": '{"dependencies": {"lib": "1"}}'}
    )
    project.commit()
    assert PRIVATE in str(project.check("a.py", SOURCES["a.py"]))
    assert project.open().may_follow(project.root / "node_modules/lib/index.d.ts")
