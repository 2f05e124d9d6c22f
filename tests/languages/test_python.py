import sys

import pytest

from wm.testing import Scratch

MODELS = """
    from dataclasses import dataclass
    from typing import Generic, TypeVar

    T = TypeVar("T")

    class User:
        def __init__(self, name):
            self.name = name
        def save(self, *, force=False): ...
        @property
        def manager(self) -> "User": ...
        @manager.setter
        def manager(self, value): ...

    class Box(Generic[T]):
        def open(self) -> T: ...

    @dataclass
    class Point:
        x: int

    def find(name):
        return User(name) if name else None

    async def fetch() -> User | None: ...
"""
IMPORTS = "from app.models import Box, Point, User, fetch, find\n"


@pytest.fixture
def app(project):
    project.write_all({"src/app/__init__.py": "", "src/app/models.py": MODELS})
    return project


@pytest.mark.parametrize(
    "code",
    [
        "User('a').nope()",
        "def f(user: 'User'): user.manager.nope()",
        "def f(users: list[User]):\n    for user in users: user.nope()",
        "def f(users: dict[str, User]): users['a'].nope()",
        "def f(box: Box[User]): box.open().nope()",
        "def f(pair: tuple[int, User]):\n    _, user = pair\n    user.nope()",
        "find('a').nope()",
        "async def f(): (await fetch()).nope()",
        "class A:\n    def __init__(self): self.user = User('a')\n    def f(self): self.user.nope()",
        "class A(User):\n    def f(self): super().nope()",
        "User('a').save(nope=True)",
        "User(name='a', nope=1)",
        "Point(x=1, nope=2)",
        "from collections import namedtuple\nnamedtuple('P', 'x y')(1, 2).nope",
        "import pytest\n@pytest.fixture\ndef user(): yield User('a')\ndef test_it(user): user.nope()",
        "from . import nope",
        "import app.nope",
        "nope()",
        "nope.dumps(1)",
        "'text'.nope()",
        "from pathlib import Path\n(Path('a') / 'b' / 'c').nope()",
    ],
)
def test_an_invented_name_is_reported(app, code):
    assert app.missing("src/app/new.py", IMPORTS + code) == ["nope"]


@pytest.mark.parametrize(
    "code",
    [
        "def f(user: User):\n    if isinstance(user, Point): user.x",
        "def f(user: User):\n    if hasattr(user, 'extra'): user.extra()",
        "def f(user: User): user.audit()\nclass Admin(User):\n    def audit(self): ...",
        "def f(user):\n    user.tag = 1\nUser('a').tag",
        "class M:\n    def f(self): self.save()\nclass U(M, User): ...",
        "class AuditMixin:\n    def f(self): return self.request",
        "class A:\n    def __init__(self, **k):\n        for n in k: setattr(self, n, 1)\nA().any",
        "class Meta(type):\n    def __init__(c, *a): setattr(c, a[0], 1)\nclass A(metaclass=Meta): ...\nA.any",
        "import orm\nclass A(orm.Model):\n    name = User('a')\nA().name.upper()",
        "try:\n    User('a').extra()\nexcept AttributeError: ...",
        "User('a').extra()  # type: ignore[attr-defined]",
        "import sys, os\nif sys.version_info >= (3, 99): os.future()",
        "from collections.abc import Mapping\nMapping.register(User)",
        "class A:\n    xs = ()\n    def f(self): self.__dict__.update(ys=1); self.xs.pop(); self.ys",
        "import ast\ndef f(node: ast.AST): node.lineno",
        "class Proxy:\n    __class__ = User\n    def real(self): ...\nu: User = Proxy()\nu.real()",
        "x = User('a')\nx = Point(1)\nx.x",
        "class A:\n    @property\n    def a(self) -> int: ...\n    @a.setter\n    def a(self, v): ...",
        "import os, re\nos.path.join('a'); os.sys; re._compile",
        "import os\nos.path.os.getcwd()",
        "class A:\n    def f(self): self.form()\ndef make(x): return type('B', (A,), {'form': x})",
        "class A:\n    @classmethod\n    def new(cls):\n        x = A()\n        x.__class__ = cls\n        return x\n"
        "class B(A):\n    def f(self): self.new().f()",
        "from app._version import version",
        "from app import generated",
        "def f(a, b=[c for c in 'x']):\n    match a:\n        case [g]: g()",
        "def broken(:\n    pass\nclass A:\n    def f(self): self.g(",
    ],
)
def test_valid_or_uncertain_code_is_not_reported(app, code):
    app.write(".gitignore", "generated.py\n")
    assert app.missing("src/app/new.py", IMPORTS + code) == []


def test_an_example_project_is_not_the_dependency_that_it_is_named_for(project):
    project.write("examples/celery/pyproject.toml", 'dependencies = ["celery"]\n')
    project.write("examples/celery/make_celery.py", "")
    project.add_python_environment()
    code = "from celery.result import A\n\ndef f(task): task.update_its_state()\n"
    assert project.check("examples/celery/app/views.py", code) == []


def test_a_very_long_sum_is_still_read(app):
    assert app.missing("a.py", "x = (" + "1 +\n" * 3000 + "nope())") == ["nope"]


def test_a_shim_for_old_names_does_not_make_a_module_open(app):
    shim = (
        "def __getattr__(name):\n    if name == 'old': return 1\n    raise AttributeError(name)\n"
    )
    app.write_all({"src/app/shim.py": shim, "src/app/lazy.py": "def __getattr__(name): ..."})
    assert app.missing("a.py", "from app import shim, lazy\nshim.old, shim.nope, lazy.any") == [
        "nope"
    ]


def test_an_edit_is_blamed_for_what_it_breaks_elsewhere_in_the_file_and_nothing_older(app):
    code = IMPORTS + "it = User('a')\n" + "\n" * 9 + "def f():\n    it.save()\n    User.stale()\n"
    app.write("a.py", code)
    assert app.missing("a.py", code + "x = 1\n") == []
    assert app.missing("a.py", code.replace("User('a')", "Point(1)")) == ["save"]


def test_a_dependency_is_judged_as_installed_and_only_then_denied(project):
    code = "import shutil, httpish\nshutil.copy_tree('a')\nhttpish.Client().get_json()\n"
    (unsure,) = project.check("a.py", code)
    assert not unsure.denies and "copytree" in unsure.suggestion
    library = "raise SystemExit('never imported')\nclass Client:\n    def get(self, url): ...\n"
    project.add_python_environment({"httpish/__init__.py": library})
    assert [finding.denies for finding in project.check("a.py", code)] == [True, True]
    assert project.exists("httpish.Client.get") and project.exists("httpish.Client.put") is False
    guarded = "import httpish\ntry:\n    httpish.nope()\nexcept ValueError: ...\n"
    assert [finding.denies for finding in project.check("a.py", guarded)] == [False]


def test_a_name_that_a_package_sets_from_another_of_its_files_is_not_missing(project):
    late = "import lib\nlib.added = 1\n"
    project.add_python_environment({"lib/__init__.py": "from . import late", "lib/late.py": late})
    assert project.missing("a.py", "import lib\nlib.added, lib.nope") == ["nope"]


def test_an_environment_that_is_only_active_gives_notes(project, tmp_path, monkeypatch):
    other = Scratch(tmp_path / "other")
    other.add_python_environment({"tool.py": ""})
    monkeypatch.setenv("VIRTUAL_ENV", str(other.root / ".venv"))
    assert [finding.denies for finding in project.check("a.py", "from tool import nope")] == [False]


def test_an_upgraded_dependency_is_read_again(project):
    project.add_python_environment({"tool.py": "def old(): ..."})
    assert project.missing("a.py", "from tool import new") == ["new"]
    next(project.root.glob(".venv/lib/*/site-packages/tool.py")).write_text("def new(): ...")
    assert project.missing("a.py", "from tool import new") == []


def test_a_stub_gives_types_and_the_real_code_has_the_last_word(project):
    project.add_python_environment(
        {
            "lib/__init__.py": "class A:\n    def hidden(self): ...\ndef make(): ...",
            "lib-stubs/__init__.pyi": "class A: ...\ndef make() -> A: ...",
        }
    )
    assert project.missing("a.py", "import lib\nlib.make().hidden()\nlib.make().nope()") == ["nope"]


def test_the_standard_library_is_that_of_the_environments_version(project):
    project.add_python_environment()
    expected = [] if sys.version_info >= (3, 12) else ["batched"]
    assert project.missing("a.py", "import itertools\nitertools.batched([], 2)") == expected


def test_a_call_that_occurs_nowhere_is_a_warning_if_everything_could_be_read(app):
    code = "def f(thing):\n    thing.save()\n    thing.isoformat()\n    thing.frobnicate_all()\n"
    (finding,) = app.check("a.py", code)
    assert finding.details["name"] == "frobnicate_all" and not (finding.denies or finding.holds)
    assert app.check("a.py", f"import not_installed\n{code}") == []
    app.write("requirements.txt", "something\n")
    assert app.check("a.py", code) == []


def test_removing_what_others_use_lists_the_users(app):
    app.write("src/app/use.py", IMPORTS + "\nUser('a').save()\n")
    (note,) = app.check("src/app/models.py", MODELS.replace("def save", "def store"))
    assert note.details["users"] == ["src/app/use.py:3"] and not note.denies
    assert "src/app/use.py:1" in app.check("src/app/models.py", None)[0].description
