"""Learns from review comments on GitHub. It reaches the network only when it is asked to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting(
        "api_url", str, "GitHub Enterprise's API, which gets the token.", user_only=True
    )


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.learners.reviews.ingesting import ingest_pr_reviews

    yield wm.Tool(ingest_pr_reviews, open_world=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.learners.reviews.command import reviews

    yield reviews
