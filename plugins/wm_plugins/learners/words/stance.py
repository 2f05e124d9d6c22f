"""Whether the writer means a clause as a standing rule, judged by the words around it."""

from __future__ import annotations

import re

from wm_plugins.learners.words import cues
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.context import Context, joined
from wm_plugins.learners.words.leads import heads_rules
from wm_plugins.learners.words.sentences import BREAK, CODE, is_all, plain, says

_BARE_PREFERENCE = (
    rf"(?:(?:we |always |only )?(?:use|prefer|run) (?:\S+ ){{1,3}}(?:{cues.WHOLE_PURPOSE} )?"
    r"|\S+ only |(?:no|never) (?:\S+ ){1,5})(?:[,;:—(]|and|but)"
)
_PREFERENCE_FOR_A_CASE = r"(?:use|is|are|be)(?: \S+){1,4} (?:for|when|on) (?!this|the record)\S+"


def is_a_real_question(context: Context) -> bool:
    return context.sentence.is_question and not says(cues.POLITE_ORDER, context.text)


def is_disowned(ban: Ban, context: Context) -> bool:
    """Quoted, imagined, remembered, taken back, or text that the agent is asked to write."""
    before = plain(context.words[: ban.start])
    if context.setting.is_in_file:
        return says(r"says?|said|example|e\.g\.|used to", before)
    introduces = f"{cues.INTRODUCES_A_QUOTE}|{cues.ASKS_FOR_TEXT}"
    after = f"{plain(context.words[ban.end :])} ; {joined(context.later)}"
    return (
        says(cues.REPORTED, before)
        or (before.endswith((":", " and")) and says(introduces, before))
        or (":" in before.split() and not heads_rules(before.rpartition(":")[0]))
        or says(cues.WITHDRAWN, after)
    )


def is_an_order(ban: Ban, context: Context) -> bool:
    """Whether a clause stands on its own.

    It may describe the subject before it ("methods flush but never commit") or lean on the clause
    before it ("use Decimal for money, never float").
    """
    before = plain(context.words[: ban.start])
    is_first = is_all(f"(?:(?:{cues.FILLER}|{BREAK})(?: |$)){{0,8}}", before)
    if is_first or ban.force in ("habit", "verdict") or ban.verb == "ban":
        return True
    is_in_file = context.setting.is_in_file
    if before.endswith((" and", " but")):
        follows_a_rule = says(
            f"{cues.CLAUSE_START}(?:we|use|always|never|do not|no|prefer)", before
        )
        follows_a_task = not is_in_file and says(cues.TASK, before)
        if not (follows_a_rule or follows_a_task) or says("that|which", before):
            return False
    is_elliptical = not ban.verb and not any(" " in term.text for term in ban.terms)
    if not is_elliptical or is_all(_BARE_PREFERENCE, before):
        return True
    if is_in_file:
        return is_all(r"(?:\S+ ){1,3}:", before) and not says(CODE, before)
    return not says(_PREFERENCE_FOR_A_CASE, before)


def is_temporary(ban: Ban, context: Context) -> bool:
    """A firm ban stays one beside "I lost work today", but not beside "just for today"."""
    if context.setting.is_in_file:
        return False
    if ban.force not in ("firm", "habit") and not says(cues.STANDING, context.text):
        return says(cues.TEMPORARY, context.nearby)
    own, *later = re.split(BREAK, f"{plain(context.words[ban.start :])} ; {joined(context.later)}")
    limit = rf" (?:(?:at least|just|only|but|for) )*(?:{cues.TEMPORARY}(?: only)?|until .*) ?"
    opening = rf"{cues.CLAUSE_START}(?:(?:for|in|on|during) )?{cues.TEMPORARY}"
    return (
        says(cues.TEMPORARY, own)
        or says(opening, plain(context.words[: ban.start]))
        or any(is_all(limit, clause) for clause in later)
    )


def is_meant_to_last(ban: Ban, context: Context) -> bool:
    """A bare "don't" beside a task holds for that task, and "we never" may describe a bug."""
    text = context.text
    if context.setting.is_in_file or ban.force == "firm":
        return True
    if ban.force == "history":
        return not any(says(x, context.whole) for x in (cues.TROUBLE, cues.REGRET, cues.TASK))
    if ban.force == "habit" and says(cues.ACTS_ON_A_FINDING, text):
        return says("here|this (?:repo|project|codebase)", text)
    if says(cues.STANDING, text) or (ban.force == "habit" and ban.verb in ("use", "")):
        return True
    has_trouble = says(cues.TROUBLE, context.whole)
    if ban.force in ("habit", "verdict"):
        return not (
            has_trouble or says(cues.OF_THE_MOMENT, text) or says("so (?!use|please)\\S+", text)
        )
    if says(cues.LASTING_REASON, context.nearby):
        return True
    # "Fix it properly" says what to do in the banned thing's place, and sets no task.
    clauses = (
        x for x in re.split(f"(?={BREAK})", context.whole) if not says("properly|instead", x)
    )
    if says(cues.OF_THE_MOMENT, context.nearby) or says(cues.TASK, "".join(clauses)):
        return False
    return not (ban.force == "terse" and has_trouble)


def is_said_in_passing(ban: Ban, context: Context) -> bool:
    """Whether there is no more to go by than the lack of signs of a one-off."""
    if context.setting.is_in_file or ban.force in ("firm", "habit", "verdict", "history"):
        return False
    return not says(f"{cues.STANDING}|{cues.LASTING_REASON}", context.nearby)


def is_soft(ban: Ban, context: Context) -> bool:
    clause = plain(context.words[max(ban.start - 2, 0) : ban.end])
    return says(cues.SOFT, clause) or (says("avoid", clause) and not says(cues.STANDING, clause))


def instruction_in(context: Context) -> Ban | None:
    """Where the sentence gives an order for good, whatever it is about."""
    text = plain(context.words)
    is_an_imperative = f"(?!{cues.NOT_AN_ORDER}(?: |$))"
    if context.setting.is_in_file:
        cue = "(?:you )?(?:never|always|do not|avoid|prefer|must)"
        pattern = f"(?:^|[,;:—] )(?P<order>{cue} {is_an_imperative}|^no (?!.* (?:needed|required)))"
    else:
        cue = "(?:you (?:should|must) )?(?:never|always)|do not ever"
        lasting = (
            "from now on|going forward|house rule|for future reference|we (?:never|always) use"
        )
        pattern = f"{cues.CLAUSE_START}(?P<order>(?:{cue}) {is_an_imperative}|(?:{lasting}) )"
    match = re.search(pattern, text)
    if match is None:
        return None
    start = text.count(" ", 0, match.start("order"))
    return Ban("firm", "other", start=start, end=start)
