"""The project's own history as a domain: who did what, where and when."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_domain_models() -> Iterable[wm.DomainModel]:
    from wm_plugins.domains.code.history import limits, situations, stamp

    yield wm.DomainModel(
        "code",
        roles=(
            wm.Role(
                "instancia_de", None, "K", True, "edit, correction, fix or test_run.", ("did",)
            ),
            wm.Role("lugar_de", "O", "L", False, "Its files. A folder matches all below it."),
            wm.Role(
                "tema", "O", "O", True, "A correction's reason, a commit's subject, a command."
            ),
            wm.Role("sesion", "O", "O", True, "The agent's session.", ("session",)),
            wm.Role("resultado", "O", "K", True, "passed or failed.", ("outcome",)),
            wm.Role("fallos", "O", "N", True, "How many tests failed.", ("failures",)),
        ),
        everywhere=False,
        records=wm.Records(situations, stamp, limits),
    )
