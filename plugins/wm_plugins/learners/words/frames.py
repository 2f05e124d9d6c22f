"""The ways in which a clause forbids something.

A ban can be checked only if each word of its clause was understood. Any other word may be a
condition, so it leaves the ban with `is_whole` false.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.phrases import Place, Term, take_places, take_term, take_terms
from wm_plugins.learners.words.sentences import BREAK, CODE, Cursor, Word, says
from wm_plugins.learners.words.surroundings import Surroundings

Force = Literal["firm", "habit", "plain", "verdict", "terse", "swap"]
"""`firm`: "never". `habit`: "we don't". `plain`: "don't". `verdict`: "is not allowed".
`terse`: "no X". `swap`: "use X, not Y"."""

FILLER = (
    "please|and|but|also|so|oh|ok|okay|btw|fyi|hey|just|now|again|seriously|ffs|ugh|jesus|dude|yeah"
    "|actually|absolutely|definitely|really|kindly|then|well|look|for the (?:last|\\S+th) time"
    "|from (?:now|here) on(?: out)?|going forward|in (?:the )?future|as a rule|in general"
    "|for \\S+(?= we )|(?:remember|note|keep in mind)(?: that)?|make sure(?: that)?(?: you|(?= to| not| never))|generally|ideally|(?:can|could|would"
    "|will) you|i (?:already |just )?(?:said|told you|asked you|need you|want you)|to"
)
_MODAL = "(?:must|should|shall|may)(?: not| never)|(?:can|will) never"
_NOT_ALLOWED = "(?:is|are) (?:not|never) (?:allowed|permitted|supposed)"
_OPENERS: dict[str, Force] = {
    f"(?:you|we|claude|agents?) (?:{_MODAL}|{_NOT_ALLOWED} to|are (?:never|not) to)": "firm",
    "(?:under no circumstances|on no account)(?: (?:should|may|must|are|do) (?:you|we)(?: to)?)?"
    "|(?:nobody|no one) (?:should|may|must|is allowed to)|(?:let us )?never(?: , ever)?(?: to)?"
    "|do not (?:you )?ever|(?:must|should) (?:not|never)|no more|(?:stop|quit)(?= \\S+ing )"
    "|(?:i|we) never want (?:you(?: to)?|to)|it is (?:forbidden|not allowed) to": "firm",
    "we (?:never|do not(?: ever)?|no longer|avoid)(?! want| have| see| need)": "habit",
    "(?:try (?:not to|to avoid|to not)|(?:i|we) would (?:rather|prefer) (?:you |we )?(?:did |do )?"
    "not(?: to)?|prefer not to|(?:always )?avoid|refrain from|steer clear of)"
    "|(?:you )?do not(?! want)|not to|let us not|(?:i|we) do not want(?: you(?: to)?| to)?": "plain",
    "no": "terse",
}
_BANNED = (
    "(?:is|are) (?:(?:strictly|now|totally|completely|absolutely|also|all|both|hereby) )?(?:banned"
    "|forbidden|prohibited|disallowed|discouraged|verboten|outlawed|off limits|off the table"
    "|(?:not|never) (?:allowed|permitted|ok|okay|acceptable|welcome)|a (?:hard )?(?:no-go|no-no|no))"
)
_READ_ONLY = "(?:is|are) (?:strictly )?(?:read-only|read only|frozen|hands-off|untouchable)"
_ADVERB = (
    "ever|again|anymore|any more|at all(?: costs)?|anywhere(?: else)?|everywhere|please|directly"
    "|manually|by hand|yourself|period|full stop|either|whatsoever|(?:around )?here|going forward"
    "|from now on|in (?:the )?future|under any circumstances|no matter what|for any reason|always"
    "|as (?:a dependency|dependencies)|exclusively|for (?:anything|everything|you)|(?:where|when|whenever|if) possible|thanks|ok|okay"
    "|for (?:logging|debugging|output|http(?: calls| requests)?|dates|package management|packages"
    "|dependencies|deps|installs)|to (?:install|manage) (?:anything|packages|dependencies|deps)"
    "|(?:to|in) (?:this|the|our) (?:repo|project|codebase)|on this (?:project|repo|team|machine)"
)
_NEXT_CLAUSE = (
    f"{BREAK}|and|but|so|because|since|cause|as (?:it|they|we)|it|we|i|they|use|that is|or (?:else"
    "|i|you|it)|instead(?! of)|never|no"
)
_FLAG = rf"(?:the )?(?:-\S+|{CODE})"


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
    start: int = 0
    end: int = 0


def bans_in(words: Sequence[Word], around: Surroundings) -> Iterator[Ban]:
    cursor = Cursor(words)
    while not cursor.is_at_end:
        cursor.skip(f"{BREAK}|{FILLER}")
        start = cursor.position
        for frame in (_argument_required, _only_here, _negated, _place_may_not, _verdict, _swap):
            cursor.position = start
            if bans := frame(cursor, around):
                is_whole = cursor.is_at_end or bool(cursor.sees(_NEXT_CLAUSE))
                for ban in bans:
                    yield replace(ban, is_whole=is_whole, start=start, end=cursor.position)
                break
        else:
            cursor.position = start + 1
        while not cursor.is_at_end and not cursor.sees(f"{BREAK}|and|but|so|please|btw"):
            cursor.next()


def _negated(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Never use X in Y."""
    if cursor.take("(?:keep your )?hands off(?: of)?|(?:stay|keep) out of"):
        return [_objects(cursor, Ban("plain", "edit"), around)]
    if cursor.take("(?:stay|keep) away from"):
        return [_objects(cursor, Ban("plain", "ban"), around)]
    if cursor.take("(?:always )?keep"):
        ban = Ban("plain", "use", take_terms(cursor))
        ban.places = take_places(cursor, around) if cursor.take("out of") else []
        return [_details(cursor, ban, around)] if ban.places else []
    if cursor.take("(?:always )?leave"):
        ban = Ban("plain", "edit", take_terms(cursor))
        return [_details(cursor, ban, around)] if cursor.take("alone|untouched") else []
    force = next((force for opener, force in _OPENERS.items() if cursor.take(opener)), None)
    return _predicates(cursor, Ban(force), around) if force else []


def _place_may_not(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Y must not import X."""
    is_negative = cursor.sees("nothing") or cursor.take("no")
    if not says(f"{_MODAL}|can not|allowed|may|should|must|can|never", cursor.ahead()):
        return []
    places = take_places(cursor, around)
    modal = "may|should|must|can|is allowed to"
    if not is_negative:
        modal = f"{_MODAL}|can not|{_NOT_ALLOWED} to"
    said = cursor.take(modal)
    if not places or not said or cursor.sees("be"):
        return []
    force: Force = "verdict" if says("can", said) else "firm"
    return _predicates(cursor, Ban(force, places=places), around)


def _only_here(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Only Y may import X. X is only allowed in Y."""
    if cursor.take("only"):
        places = take_places(cursor, around)
        if not places or not cursor.take("may|should|can|(?:is|are) allowed to|gets to"):
            return []
        return _predicates(cursor, Ban("firm", places=_excluded(places)), around)
    terms = take_terms(cursor, is_subject=True)
    allowed = (
        "(?:(?:is|are) (?:only allowed|allowed only)|(?:may|must|should) only be (?:used|called"
        "|imported|read|accessed)|only) (?:in|inside|under|from)"
    )
    start = cursor.position
    places = take_places(cursor, around) if terms and cursor.take(allowed) else []
    if not places:
        return []
    force: Force = "terse" if cursor.words[start].plain == "only" else "firm"
    return [_details(cursor, Ban(force, "use", terms, _excluded(places)), around)]


def _verdict(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """X is banned in Y. X must never be edited."""
    if cursor.take("(?:i am|we are) banning|we (?:have )?(?:ban|banned|forbid)"):
        return [_objects(cursor, Ban("firm", "ban"), around)]
    verb = _take_verb(cursor) if cursor.sees(r"\S+ing|use of") else ""
    ban = _objects(cursor, Ban("verdict", verb or "ban"), around, is_subject=True)
    if not ban.terms:
        return []
    if cursor.take(_READ_ONLY):
        ban.verb = "edit"
    elif cursor.take(f"(?:{_MODAL}|(?:is|are) (?:not|never) to)(?: ever)? be"):
        ban.verb, ban.force = _take_verb(cursor) or "other", "firm"
    elif verdict := cursor.take(_BANNED):
        ban.force = (
            "firm" if says("banned|limits|table|no-go|no-no|no|never", verdict) else ban.force
        )
    else:
        return []
    return [_details(cursor, ban, around)]


def _swap(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Use X, not Y. Instead of Y, use X."""
    opener = "(?:(?:we|i|you should|you must|must) )?(?:(?:always|only) )?"
    verbs = "use|run|call|import(?: from)?|prefer|favou?r|go with|stick (?:to|with)|are on|it is"
    if cursor.take("instead of|rather than"):
        ban = _objects(cursor, Ban("swap", _take_verb(cursor)), around)
        said = cursor.take(f"(?:, )?{opener}(?:{verbs})")
        ban.instead = take_term(cursor) if said else None
    else:
        said = cursor.take(f"{opener}(?:{verbs})|always")
        ban = Ban("swap", "run" if says("run", said) else "use", instead=take_term(cursor))
        _details(cursor, ban, around)
        ban.options = []
        contrast = "(?:[,(—] )?(?:(?:and )?not|instead of|rather than|in place of)|never"
        if not cursor.take(f"{contrast}|over|to" if says("prefer|favou?r", said) else contrast):
            return []
        if cursor.sees(r"\S+ing"):
            _take_verb(cursor)
        _objects(cursor, ban, around)
    if not said and not all(term and _is_a_tool(term) for term in (ban.instead, *ban.terms)):
        return []
    if says("we|always|only|must", said):
        ban.force = "habit" if says("we", said) else "firm"
    return [_details(cursor, ban, around)] if ban.instead and ban.terms else []


def _is_a_tool(term: Term) -> bool:
    return term.text.lower().partition(" ")[0] in vocabulary.PROGRAMS | vocabulary.MODULES


def _argument_required(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Always pass A to X. Every X call needs A."""
    gives = "pass|set|specify|give|provide|include|add|use|supply|put|have|get"
    start, ban = cursor.position, Ban("firm", "require")
    if cursor.take(f"(?:(?:we|you) )?(?:always|must(?: always)?|should always) (?:{gives})"):
        cursor.take("an explicit")
        ban.options = take_terms(cursor)
        if cursor.take("to|on|in|with|for|when (?:calling|using|you call|you use)"):
            cursor.take("(?:every|all|each|any)(?: calls? (?:to|of))?|calls to")
            ban.terms = take_terms(cursor)
    else:
        is_general = cursor.take(
            "(?:every|all|each|any)(?: calls? (?:to|of))?|calls to|always call"
        )
        ban.terms = take_terms(cursor, is_subject=True)
        needs = f"(?:must|should always|must always|has to|have to) (?:{gives}|be called with)"
        needs += "|always (?:needs?|gets?|takes?)"
        if cursor.take(
            f"{needs}|needs?|requires?|with|should (?:{gives})" if is_general else needs
        ):
            cursor.take("an explicit")
            ban.options = take_terms(cursor)
    if not (ban.terms and ban.options) or cursor.sees("(?:, )?(?:not|never|instead|rather)"):
        cursor.position = start
        return []
    return [_details(cursor, ban, around)]


def _predicates(cursor: Cursor, subject: Ban, around: Surroundings) -> list[Ban]:
    """What follows the negation: "import X or call Y"."""
    bans: list[Ban] = []
    while not bans or cursor.take(f"(?:, )?(?:or|nor)(?= (?:{vocabulary.ANY_VERB}) )"):
        cursor.skip("ever|again|directly|manually|fucking|even|(?:try|attempt) to")
        if cursor.take("with"):  # "run it with make, never with pytest"
            return [_objects(cursor, subject, around)]
        if cursor.sees(
            "mind|calls|imports|use[sd]|runs|(?:import|call|edit|touch|install|pass|add)ed"
        ):
            return []  # it tells what happens, or happened
        ban = replace(subject, verb=_take_verb(cursor), places=list(subject.places), options=[])
        bans.append(_objects(cursor, ban, around))
    for ban in bans:
        ban.places = ban.places or bans[-1].places
    return bans


def _take_verb(cursor: Cursor) -> str:
    if cursor.sees("using namespace"):
        return "use"
    start = cursor.position
    verbs = []
    while verb := next(
        (name for name, forms in vocabulary.VERBS.items() if cursor.take(forms)), ""
    ):
        verbs.append(verb)
        if not cursor.take(f"(?:(?:, )?(?:or|and)|,)(?= (?:{vocabulary.ANY_VERB}) )"):
            break
    if verbs and cursor.sees(r"-\S+"):  # "install -g" is no verb, but "use --force" has one
        cursor.position = cursor.position if verbs[-1] in ("use", "pass", "add") else start
    return (
        "edit" if "edit" in verbs else next((x for x in verbs if x != "other"), "".join(verbs[:1]))
    )


def _objects(cursor: Cursor, ban: Ban, around: Surroundings, *, is_subject: bool = False) -> Ban:
    ban.terms = take_terms(cursor, is_subject=is_subject)
    return _details(cursor, ban, around) if ban.terms else ban


def _details(cursor: Cursor, ban: Ban, around: Surroundings) -> Ban:
    """Takes what may follow the objects, in any order."""
    while not cursor.is_at_end:
        start = cursor.position
        if not (
            cursor.take(_ADVERB) or _take_scope(cursor, ban, around) or _take_link(cursor, ban)
        ):
            cursor.position = start
            break
    return ban


def take_exception(cursor: Cursor, around: Surroundings) -> list[Place]:
    opener = (
        "(?:[,(—] )?(?:outside(?: of)?|(?:except|other than|apart from|but|unless it is)"
        "(?: for)?(?: in| inside| under)?)"
    )
    return _excluded(take_places(cursor, around)) if cursor.take(opener) else []


def _take_scope(cursor: Cursor, ban: Ban, around: Surroundings) -> bool:
    start = cursor.position
    if cursor.take("in|inside(?: of)?|within|under|into|across|throughout|from"):
        places = take_places(cursor, around)
    else:
        places = take_exception(cursor, around)
    if not places:
        cursor.position = start
    ban.places += places
    return bool(places)


def _take_link(cursor: Cursor, ban: Ban) -> bool:
    """Ties the objects to a flag, an argument, a function, a module or a branch."""
    first = ban.terms[0].text if ban.terms else ""
    if ban.options or not first:
        return False
    if first.endswith("push") and (
        branch := cursor.take("(?:directly |straight )?to (?:main|master)")
    ):
        ban.terms = [Term(f"{first} origin {branch.split()[-1]}")]
    elif cursor.take("without(?: passing| setting| specifying)?(?: an explicit)?"):
        ban.verb, ban.options = "require", take_terms(cursor)
        return bool(ban.options)
    elif cursor.take(rf"(?:with|using)(?= {_FLAG}| \S+=)") and not first.startswith("-"):
        ban.options = take_terms(cursor)
    elif ("=" in first or first[0] == "-" or ban.verb == "pass") and cursor.take(
        "to|with|in|on|when (?:calling|running)"
    ):
        ban.options, ban.terms = ban.terms, take_terms(cursor)
        return bool(ban.terms)
    elif ban.verb in ("import", "use") and cursor.take("from") and (module := take_term(cursor)):
        ban.terms = [Term(f"{module.text}.{term.text}") for term in ban.terms]
        ban.verb = "use"
    else:
        return False
    return True


def _excluded(places: list[Place]) -> list[Place]:
    if not all(place.patterns for place in places):
        return []
    return [place._replace(is_excluded=not place.is_excluded) for place in places]
