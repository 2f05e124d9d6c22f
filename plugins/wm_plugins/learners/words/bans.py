"""A ban, and the parts of a clause that fill it in: the verb, the objects and their details."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.phrases import Place, Term, take_places, take_term, take_terms
from wm_plugins.learners.words.sentences import BREAK, CODE, Cursor, one_of
from wm_plugins.learners.words.surroundings import Surroundings

Force = Literal["firm", "habit", "plain", "verdict", "terse", "swap", "history"]
"""`firm`: "never". `habit`: "we don't". `plain`: "don't". `verdict`: "is not allowed".
`terse`: "no X". `swap`: "use X, not Y". `history`: "we moved off X"."""

_ADVERB = one_of(f"""
    ever | again | anymore | any more | at all(?: costs)? | anywhere(?: else)? | everywhere | please
    directly | manually | by hand | yourself | period | full stop | either | whatsoever | always
    (?:around )?here | around(?= {BREAK}|$) | going forward | from (?:now|here) on(?: out)?
    in (?:the )?future | under any circumstances? | no matter what | for any reason | for you
    from (?:your|the) (?:shell|terminal) | locally | on your own | back | exclusively | allowed
    for (?:agents|(?:manual|hand) (?:edits|editing|changes))
    thanks | ok | okay | (?:where|when|whenever|if) possible | as (?:a dependency|dependencies)
    (?:to|on) (?:this|the|our) (?:repo|project|codebase|team) | {cues.WHOLE_PURPOSE}
""")
_BEFORE_A_PLACE = one_of("""
    in | inside(?: of)? | within | under | into | across | throughout | from
    (?:, )?for(?= (?:all )?new (?:code|tests))
""")
# With no verb, as in "no pnpm on this machine", it tells what is installed.
_ON_THIS_MACHINE = "on (?:this|my) (?:machine|box|laptop|computer|server|host|system)"


@dataclass
class Ban:
    force: Force
    verb: str = ""
    """A key of `vocabulary.VERBS`, `require` for an argument, or `ban` for "X is banned".
    Empty if the verb is left out, as in "never npm"."""
    terms: list[Term] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    options: list[Term] = field(default_factory=list)
    """The flags or arguments that the terms are banned with, or for `require`, without."""
    instead: Term | None = None
    is_whole: bool = False
    """Whether each word of its clause was understood. Any other word may be a condition."""
    start: int = 0
    end: int = 0


def take_verb(cursor: Cursor) -> str:
    """Of several, as in "edit or delete", the one that a rule can check."""
    if cursor.sees("using namespace"):
        return "use"
    verbs = []
    while verb := next(
        (name for name, forms in vocabulary.VERBS.items() if cursor.take(forms)), ""
    ):
        verbs.append(verb)
        if not cursor.take(f"(?:(?:, )?(?:or|and)|,)(?= {vocabulary.ANY_VERB} )"):
            break
    return min(verbs, key=lambda verb: (verb != "edit", verb == "other"), default="")


def take_objects(
    cursor: Cursor, ban: Ban, around: Surroundings, *, is_subject: bool = False
) -> Ban:
    if ban.verb == "install" and cursor.take(r"(?:\S+ )?(?:with|using|via)"):
        ban.verb, ban.terms = "run", [Term(f"{x.text} install") for x in take_terms(cursor)]
    else:
        ban.terms = take_terms(cursor, is_subject=is_subject)
    return take_details(cursor, ban, around) if ban.terms else ban


def take_details(cursor: Cursor, ban: Ban, around: Surroundings) -> Ban:
    """What may follow the objects, in any order."""
    while not cursor.is_at_end:
        start = cursor.position
        if not (
            cursor.take(_ADVERB)
            or (ban.verb and cursor.take(_ON_THIS_MACHINE))
            or _take_scope(cursor, ban, around)
            or _take_link(cursor, ban)
        ):
            cursor.position = start
            break
    return ban


def take_exception(cursor: Cursor, around: Surroundings) -> list[Place]:
    but = "(?:except|other than|apart from|but|unless it is)(?: for)?(?: in| inside| under)?"
    is_one = cursor.take(f"(?:[,(—] )?(?:outside(?: of)?|{but})")
    return excluded(take_places(cursor, around)) if is_one else []


def excluded(places: list[Place]) -> list[Place]:
    if not all(place.patterns for place in places):
        return []
    return [place._replace(is_excluded=not place.is_excluded) for place in places]


def _take_scope(cursor: Cursor, ban: Ban, around: Surroundings) -> bool:
    start = cursor.position
    if cursor.take(_BEFORE_A_PLACE):
        places = take_places(cursor, around)
    else:
        places = take_exception(cursor, around)
    if not places:
        cursor.position = start
    ban.places += places
    return bool(places)


def _take_link(cursor: Cursor, ban: Ban) -> bool:
    """Ties the objects to a flag, an argument, a function, a module or a branch."""
    if ban.options or not ban.terms:
        return False
    first = ban.terms[0].text
    is_from_a_module = ban.verb in ("import", "use") and ban.terms[0].label != "that"
    is_an_option = "=" in first or first.startswith("-") or ban.verb == "pass"
    if first.endswith("push") and (to := cursor.take("(?:straight )?to (?:main|master)")):
        ban.terms = [Term(f"{first} origin {to.split()[-1]}")]
    elif cursor.take("without(?: passing| setting| specifying)?(?: an explicit)?"):
        ban.verb, ban.options = "require", take_terms(cursor)
        return bool(ban.options)
    elif is_an_option and cursor.take("to|with|in|on|when (?:calling|running)"):
        ban.options, ban.terms = ban.terms, take_terms(cursor)
        return bool(ban.terms)
    elif cursor.take(rf"(?:with|using)(?= (?:the )?(?:-|{CODE}|\S+=))"):
        ban.options = take_terms(cursor)
        return bool(ban.options)
    elif is_from_a_module and cursor.take("from") and (module := take_term(cursor)):
        ban.verb, ban.terms = "use", [Term(f"{module.text}.{term.text}") for term in ban.terms]
    else:
        return False
    return True
