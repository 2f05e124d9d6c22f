"""`wm reviews`."""

from __future__ import annotations

import sys

import click

import wm
from wm.cli import command, emit, json_option
from wm_plugins.learners.reviews.ingesting import MAX_PULLS, ingest_pr_reviews


@command(section="Guard")
@click.option("--repo", metavar="OWNER/NAME", help="By default the git remote's.")
@click.option(
    "--count",
    type=click.IntRange(1, MAX_PULLS),
    default=10,
    show_default=True,
    help="How many of the latest pull requests.",
)
@json_option
def reviews(project: wm.Project, repo: str | None, count: int, as_json: bool) -> None:
    """Learn rules from review comments on GitHub.

    Uses GITHUB_TOKEN or GH_TOKEN if set, and GITHUB_API_URL for GitHub Enterprise.
    """
    result = ingest_pr_reviews(project, repo, count)
    lines = [rule["message"] or f"{rule['outcome']}: {rule['rule']}" for rule in result["rules"]]
    if more := result["rules_total"] - len(lines):
        lines.append(f"And {more} more: see `wm rules list`.")
    summary = (
        "{repo}: pull requests read {prs_scanned}, unchanged {prs_skipped}; "
        "comments {comments_analyzed}; rules learned {constraints_created}, "
        "updated {constraints_updated}, proposed {constraints_proposed}."
    )
    emit(as_json, result, [*lines, summary.format_map(result)])
    if not result["complete"]:
        sys.exit(1)
