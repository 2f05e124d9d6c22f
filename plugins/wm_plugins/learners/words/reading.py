"""The pipeline: passages, sentences, the bans in them, whether they are meant, and their rules."""

from __future__ import annotations

import re
from collections.abc import Sequence

import wm
from wm_plugins.learners.words import mentions, stance, vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.context import Context, contexts
from wm_plugins.learners.words.frames import bans_in
from wm_plugins.learners.words.limits import Limits, limits_of
from wm_plugins.learners.words.meanings import rules_for
from wm_plugins.learners.words.passages import Passage
from wm_plugins.learners.words.rivals import implied_bans
from wm_plugins.learners.words.sentences import plain, says
from wm_plugins.learners.words.surroundings import Surroundings

_WRITTEN_BY_HAND = re.compile(r"\.(?:py|[jt]sx?|go|rs|java|sol|c|cpp|h|md)$")


def rules_in_prompt(
    project: wm.Project, passages: Sequence[Passage], correction: wm.Correction
) -> list[wm.Rule]:
    around = Surroundings(project, correction)
    found = contexts(passages, around, is_in_file=False)
    return [rule for context in found for rule in _rules(context, around)]


def rules_in_file(project: wm.Project, passages: Sequence[Passage]) -> list[tuple[int, wm.Rule]]:
    around = Surroundings(project)
    found = contexts(passages, around, is_in_file=True)
    return [(context.line, rule) for context in found for rule in _rules(context, around)]


def _rules(context: Context, around: Surroundings) -> list[wm.Rule]:
    wm.current_operation().check_time()
    if stance.is_a_real_question(context):
        return []
    bans = list(bans_in(context.words, around)) or implied_bans(context, around)
    meant = [ban for ban in bans if _is_meant(ban, context)]
    rules = [rule for ban in meant for rule in _checks(ban, context, around)]
    text = context.sentence.text
    if not rules and (meant or not bans):
        instruction = stance.instruction_in(context)
        if instruction and _is_meant(instruction, context):
            rules.append(wm.Rule("advice", {"text": text}, severity="info", is_stated=True))
    return [rule._replace(reason=text) for rule in rules]


def _is_meant(ban: Ban, context: Context) -> bool:
    is_void = stance.is_disowned(ban, context) or stance.is_temporary(ban, context)
    return not is_void and stance.is_meant_to_last(ban, context)


def _checks(ban: Ban, context: Context, around: Surroundings) -> list[wm.Rule]:
    if not ban.is_whole or not stance.is_an_order(ban, context):
        return []
    ban.terms = mentions.resolved_terms(ban, context)
    limits = limits_of(ban, context, around)
    if limits is None or not ban.terms:
        return []
    ban.instead = ban.instead or mentions.alternative(ban, context)
    is_in_passing = stance.is_said_in_passing(ban, context)
    if ban.force == "terse" and not (ban.verb or is_in_passing or context.setting.is_in_file):
        ban.verb = "use"  # "no X in this repo" is surely about using X
    language = limits.language or around.language
    meanings = [rules_for(term, ban, language, around) for term in ban.terms]
    if not meanings[-1] and _last_term_qualifies_all(ban):
        return []
    rules = [
        _fitted(rule, ban, limits, context, around)
        for rule in (rule for rules in meanings for rule in rules)
        if _is_about_code(rule) or not limits.is_in_sentence
    ]
    if is_in_passing:
        return [kept for rule in rules if (kept := _in_passing(rule, ban, context))]
    return rules


def _last_term_qualifies_all(ban: Ban) -> bool:
    """As in "never call open() or close() twice"."""
    last = ban.terms[-1]
    first, _, rest = last.text.partition(" ")
    is_phrase = bool(rest) and not last.is_code
    return is_phrase and (not ban.verb or not first.isalpha() or last.starts_as_code)


def _is_about_code(rule: wm.Rule) -> bool:
    return rule.kind not in ("command", "path")


def _fitted(
    rule: wm.Rule, ban: Ban, limits: Limits, context: Context, around: Surroundings
) -> wm.Rule:
    if _is_about_code(rule):
        language = limits.language or rule.language or around.language
        rule = rule._replace(language=language, scope=limits.scope or rule.scope)
        may_be_narrower = limits.is_topical
    else:  # "No Docker" under the heading "Unit tests"
        is_a_remark = ban.force == "terse" and not ban.instead
        may_be_narrower = is_a_remark and (limits.is_topical or bool(limits.scope))
    if may_be_narrower or stance.is_soft(ban, context):
        rule = rule._replace(severity="warning")
    return rule._replace(instead=ban.instead.text if ban.instead else "", is_stated=True)


def _in_passing(rule: wm.Rule, ban: Ban, context: Context) -> wm.Rule | None:
    """With no word that makes it last, a remark on one file or one spot is about this task."""
    if ban.terms[0].label == "that":
        return None
    if rule.kind == "path":
        return None if _WRITTEN_BY_HAND.search(rule.match["paths"][0]) else rule
    if rule.kind == "command":
        words = rule.match["words"]
        is_routine = words[-1] in vocabulary.ROUTINE and ban.verb != "use" and not ban.instead
        return None if is_routine else rule
    if says("here", plain(context.words[ban.start : ban.end])):
        return None
    if ban.force == "swap" and rule.kind != "import":
        return rule._replace(severity="warning", is_stated=False)
    return rule
