"""Which rules may go beyond the project that has them."""

from __future__ import annotations

from wm.errors import WmError
from wm.kit.services.rules import RuleBook
from wm.project import Project
from wm.rules import Rule

_SHORTEST_ID = 4


def stated_rule(project: Project, id_or_name: str) -> Rule | None:
    """None if there is no such rule. Refuses one that no person stated or confirmed."""
    book = project.service(RuleBook)
    if book is None:
        raise WmError("This needs the rules plugin: `wm plugins enable rules`.")
    rules = [*book.rules_in_force(), *book.proposed_rules()]
    found = [rule for rule in rules if id_or_name in (rule.id, rule.name)]
    if not found and len(id_or_name) >= _SHORTEST_ID:
        found = [rule for rule in rules if rule.id.startswith(id_or_name)]
    if len(found) > 1:
        ids = ", ".join(rule.id for rule in found[:5])
        raise WmError(f"{id_or_name} fits several rules ({ids}). Give one id from `wm rules list`.")
    if found and not book.describe(found[0])["is_stated"]:
        raise WmError(
            f"Rule {found[0].id} is a guess that no person has stated or confirmed, so it stays "
            f"here. The user can confirm it with `wm rules confirm {found[0].id}`."
        )
    return found[0] if found else None
