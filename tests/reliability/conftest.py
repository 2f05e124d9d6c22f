import random

import pytest
from hardship import SEED
from local import Local
from mangling import SOURCE


@pytest.fixture
def project(tmp_path):
    return Local(tmp_path / "my project é")


@pytest.fixture
def guarded(project):
    """Has learned to log instead of printing. Hooks in this process need no registration."""
    project.write("app/__init__.py", "")
    project.correct("app/sync.py", "print('done')", "logger.info('done')", "we never print")
    return project


@pytest.fixture
def chance():
    return random.Random(SEED)


@pytest.fixture
def opened(guarded):
    guarded.write("app/a.py", SOURCE)
    guarded.commit()
    return guarded.open()
