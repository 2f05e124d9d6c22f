import os
import resource

import pytest

pytest_plugins = ["wm.testing"]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each wm process compiles wm anew
# Caches keep the files of some earlier tests' projects open: more than the usual limit of 1,024.
_, most = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 20_000) if most > 0 else 10_000, most))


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
