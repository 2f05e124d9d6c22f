import os

import pytest

pytest_plugins = ["wm.testing"]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each wm process compiles wm anew


@pytest.fixture
def node_tool(pytestconfig):
    """Finds what `make test` installs with npm."""
    from wm.testing import lacking

    def find(pattern):
        found = sorted((pytestconfig.rootpath / ".tools/node_modules").glob(pattern))
        return found[0] if found else lacking(pattern)

    return find


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server on loopback, shared by all tests."""
    from postgres import programs, running
    from wm.testing import lacking

    if not programs():
        lacking("PostgreSQL")
    with running("fsync=off") as server:
        yield server
