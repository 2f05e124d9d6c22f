"""The pipeline: passages, sentences, the bans in them, whether they are meant, and their rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import wm
from wm_plugins.learners.words import stance, vocabulary
from wm_plugins.learners.words.frames import FILLER, Ban, bans_in
from wm_plugins.learners.words.leads import Setting, setting_of
from wm_plugins.learners.words.limits import Limits, limits_of
from wm_plugins.learners.words.meanings import rules_for
from wm_plugins.learners.words.passages import Passage, may_state_a_rule
from wm_plugins.learners.words.phrases import Term, take_term, take_terms
from wm_plugins.learners.words.sentences import (
    BREAK,
    MAX_WORDS,
    Cursor,
    Sentence,
    plain,
    says,
    sentences_in,
)
from wm_plugins.learners.words.surroundings import Surroundings

_IS_NEGATIVE = re.compile(r"(?i)\W*(?:never|no|don.?t|do not|avoid|always|instead|prefer|✅)")


class Reading(NamedTuple):
    """A sentence with all that bears on it."""

    sentence: Sentence
    line: int
    setting: Setting
    earlier: Sequence[Sentence]
    later: Sequence[Sentence]


def rules_in_prompt(
    project: wm.Project, passages: Sequence[Passage], correction: wm.Correction
) -> list[wm.Rule]:
    around = Surroundings(project, correction)
    prompt = [plain(x.words) for passage in passages for x in sentences_in(passage.text)]
    readings = _readings(passages, around, is_in_file=False)
    return [rule for reading in readings for rule in _rules(reading, around, prompt)]


def rules_in_file(project: wm.Project, passages: Sequence[Passage]) -> list[tuple[int, wm.Rule]]:
    around = Surroundings(project)
    readings = _readings(passages, around, is_in_file=True)
    return [(each.line, rule) for each in readings for rule in _rules(each, around, None)]


def _readings(
    passages: Sequence[Passage], around: Surroundings, *, is_in_file: bool
) -> Iterator[Reading]:
    all_leads = {each.leads for each in passages}
    settings = {leads: setting_of(leads, around, is_in_file=is_in_file) for leads in all_leads}
    split = [list(sentences_in(_completed(each, settings[each.leads]))) for each in passages]
    for index, passage in enumerate(passages):
        setting, sentences = settings[passage.leads], split[index]
        above = split[index - 1] if index and not is_in_file else []
        below: list[Sentence] = []
        if index + 1 < len(passages):
            is_nested = passage.text in passages[index + 1].leads
            first = plain(split[index + 1][0].words[:1]) if split[index + 1] else ""
            if not is_in_file or is_nested or first.startswith("except"):
                below = split[index + 1]
        for position, sentence in enumerate(sentences):
            is_readable = len(sentence.words) <= MAX_WORDS and may_state_a_rule(sentence.text)
            if is_readable and not setting.is_void:
                earlier = [*above[-1:], *sentences[max(position - 2, 0) : position]]
                later = [*sentences[position + 1 : position + 4], *below[:1]]
                yield Reading(sentence, passage.line, setting, earlier, later)


def _completed(passage: Passage, setting: Setting) -> str:
    """An item under "Never:" as a sentence of its own."""
    text = passage.text.lstrip("❌🚫 ")
    prefix = setting.prefix or ("never" if text != passage.text.lstrip() else "")
    if not prefix or _IS_NEGATIVE.match(text):
        return text
    first = text.partition(" ")[0]
    is_verb = says(vocabulary.ANY_VERB, first.lower())
    return f"{prefix.capitalize()} {text.replace(first, first.lower(), is_verb)}"


def _rules(reading: Reading, around: Surroundings, prompt: list[str] | None) -> list[wm.Rule]:
    """`prompt` has all of a prompt's sentences; it is None in a file."""
    sentence = reading.sentence
    text = plain(sentence.words)
    if sentence.is_question and not stance.is_polite_order(text):
        return []
    if stance.is_temporary(text) and prompt is not None:
        return []
    rules: list[wm.Rule] = []
    bans = list(bans_in(sentence.words, around))
    has_unchecked = not bans
    for ban in bans:
        if _is_disowned(reading, ban.start, ban.end, prompt):
            return []
        before = plain(sentence.words[: ban.start])
        ban.is_whole &= stance.is_an_order(ban, before, is_in_file=prompt is None)
        if prompt is None or stance.is_meant_to_last(ban, _led(reading), _nearby(reading), prompt):
            found = _checks(ban, reading, around, is_in_file=prompt is None)
            rules += found
            has_unchecked = has_unchecked or not found
    is_advice = stance.is_instruction if prompt is None else stance.is_standing_instruction
    if has_unchecked and not rules and is_advice(text):
        if not bans and _is_disowned(reading, len(sentence.words), 0, prompt):
            return []
        rules.append(wm.Rule("advice", {"text": sentence.text}, severity="info", is_stated=True))
    return [rule._replace(reason=sentence.text) for rule in rules]


def _is_disowned(reading: Reading, start: int, end: int, prompt: list[str] | None) -> bool:
    words = reading.sentence.words
    if prompt is None:
        return says(r"says?|said|example|e\.g\.|used to", plain(words[:start]))
    after = " ".join(plain(each) for each in (words[end:], *(x.words for x in reading.later)))
    return stance.is_someone_elses(plain(words[:start]), after)


def _led(reading: Reading) -> str:
    return f"{reading.setting.text} {plain(reading.sentence.words)}"


def _nearby(reading: Reading) -> str:
    others = (plain(each.words) for each in (*reading.earlier, *reading.later))
    return " ; ".join((_led(reading), *others))


def _checks(ban: Ban, reading: Reading, around: Surroundings, *, is_in_file: bool) -> list[wm.Rule]:
    if not ban.is_whole:
        return []
    ban = replace(ban, terms=_resolved(ban, reading))
    limits = limits_of(ban, reading.sentence, reading.later, reading.setting, around)
    if limits is None:
        return []
    ban.instead = ban.instead or _alternative(ban, reading)
    language = limits.language or around.language
    meanings = [rules_for(term, ban, language, around) for term in ban.terms]
    if meanings and not meanings[-1] and _may_qualify_the_list(ban):
        return []
    fitted = (_fitted(rule, ban, limits, reading, around) for rules in meanings for rule in rules)
    kept = [rule for rule in fitted if rule]
    if is_in_file or stance.is_insistent(ban, _nearby(reading)):
        return kept
    return [rule for each in kept if (rule := _said_in_passing(each, ban, reading))]


def _may_qualify_the_list(ban: Ban) -> bool:
    """As the last word does in "never call open() or close() twice"."""
    first, _, rest = ban.terms[-1].text.partition(" ")
    is_phrase = bool(rest) and not ban.terms[-1].is_code
    return is_phrase and (not ban.verb or not first.isalpha() or ban.terms[-1].starts_as_code)


def _fitted(
    rule: wm.Rule, ban: Ban, limits: Limits, reading: Reading, around: Surroundings
) -> wm.Rule | None:
    is_about_code = rule.kind not in ("command", "path")
    if not is_about_code and limits.is_in_sentence:
        return None
    is_soft = stance.is_soft(plain(reading.sentence.words[max(ban.start - 2, 0) : ban.end]))
    may_be_limited = limits.is_topical and is_about_code
    if ban.force == "terse" and not is_about_code and not ban.instead:
        may_be_limited = limits.is_topical or bool(limits.scope)  # "No Docker" under "Unit tests"
    if is_soft or may_be_limited:
        rule = rule._replace(severity="warning")
    if is_about_code:
        language = limits.language or rule.language or around.language
        rule = rule._replace(language=language, scope=limits.scope)
    return rule._replace(instead=ban.instead.text if ban.instead else "", is_stated=True)


def _said_in_passing(rule: wm.Rule, ban: Ban, reading: Reading) -> wm.Rule | None:
    """With no word that makes it last, a remark on one file or one spot is about this task."""
    clause = plain(reading.sentence.words[ban.start : ban.end])
    if ban.force == "verdict":
        return rule
    if rule.kind == "path":
        is_source = re.search(
            r"\.(?:py|[jt]sx?|go|rs|java|sol|c|cpp|h|md)$", rule.match["paths"][0]
        )
        return None if is_source or ban.terms[0].label == "that" else rule
    if rule.kind == "command":
        words = rule.match["words"]
        has_flag = any(word.startswith("-") for word in words)
        is_routine = words[-1] in vocabulary.ROUTINE and not has_flag and ban.verb != "use"
        return None if (is_routine and not ban.instead) or ban.terms[0].label == "that" else rule
    if says("here", clause):
        return None
    if ban.force == "swap" and rule.kind != "import":
        return rule._replace(severity="warning", is_stated=False)
    return rule


def _resolved(ban: Ban, reading: Reading) -> list[Term]:
    """The pronoun in "gen/ is generated, never edit it" and "we dropped X, never use it"."""
    if len(ban.terms) != 1 or ban.terms[0].label != "that":
        return ban.terms
    clause = reading.sentence.words[: ban.start]
    cursor = Cursor(clause or (reading.earlier[-1].words if reading.earlier else []))
    cursor.skip(f"{BREAK}|{FILLER}")
    is_an_object = cursor.take(
        "we (?:have )?(?:dropped|removed|moved (?:off|away from))"
        "|you (?:just |keep )?(?:us(?:ed|ing)|ran|running|imported|edit(?:ed|ing)|touched)"
    )
    terms = take_terms(cursor, is_subject=not is_an_object)
    has_no_more = cursor.is_at_end or cursor.sees(f"{BREAK}|again")
    is_named = has_no_more if is_an_object else cursor.sees("is|are|gets?|has|—|:")
    return terms if terms and is_named else ban.terms


def _alternative(ban: Ban, reading: Reading) -> Term | None:
    """What the text around a ban says to use."""
    words = reading.sentence.words
    for part in (words[ban.end :], words[: ban.start], *(x.words for x in reading.later[:1])):
        cursor = Cursor(part)
        while not cursor.is_at_end:
            cursor.skip(f"{BREAK}|{FILLER}|instead")
            offers = (
                "(?:we |always )?(?:use|prefer|run|call|have|are on|go through|stick (?:to|with))"
            )
            offer = cursor.take(offers)
            term = take_term(cursor) if offer else None
            if term and term.label != "that":
                name = term if term.is_code else _name_within(term)
                if name or says("use|prefer|run|on", offer):
                    return name or term
            while not cursor.is_at_end and not cursor.sees(BREAK):
                cursor.next()
    return None


def _name_within(term: Term) -> Term | None:
    """`ctx.log` in "the injected ctx.log"."""
    words = term.text.split()
    if words[0] in vocabulary.PROGRAMS:
        return term
    return next((Term(word) for word in words if re.search(r"\w[.(_\d]|[a-z][A-Z]", word)), None)
