"""The bundled readers of test runners' output."""

from . import cargo, forge, go, javascript, maven, python

READERS = (
    python.PYTEST,
    python.UNITTEST,
    javascript.JEST,
    javascript.VITEST,
    go.GO,
    cargo.CARGO,
    maven.MAVEN,
    forge.FORGE,
)
