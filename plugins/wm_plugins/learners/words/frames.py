"""The ways in which a clause forbids something."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.bans import (
    Ban,
    Force,
    excluded,
    take_details,
    take_objects,
    take_verb,
)
from wm_plugins.learners.words.phrases import Term, take_places, take_term, take_terms
from wm_plugins.learners.words.sentences import BREAK, Cursor, Word, one_of, plain, says
from wm_plugins.learners.words.surroundings import Surroundings

_MUST_NOT = one_of("""
    (?:must|should|shall|may) (?:not|never) | (?:can|will) never | (?:is|are) (?:not|never) to
    (?:is|are) (?:(?:not|never) (?:allowed|permitted|supposed) to|(?:forbidden|banned) from)
""")
_OPENERS: dict[Force, str] = {
    "firm": one_of(rf"""
        (?:you|we|claude|agents?) {_MUST_NOT} | (?:let us )?never(?: , ever)?(?: to)?
        (?:under no circumstances|on no account)(?: (?:should|may|must|are|do) (?:you|we)(?: to)?)?
        (?:nobody|no one) (?:should|may|must|is allowed to) | do not (?:you )?ever | no more
        (?:stop|quit)(?= \S+ing ) | (?:i|we) (?:never|do not ever) want(?: you)?(?: to)?
        it is (?:forbidden|not allowed) to | do not , (?:ever|under any circumstances) ,
        there (?:should|must) (?:be no|never be|not be)
    """),
    "habit": "we (?:never|do not(?: ever)?|no longer|avoid)(?! want| have| see| need)",
    "plain": one_of("""
        try (?:not to|to avoid|to not) | prefer not to | (?:always )?avoid | refrain from
        (?:i|we) would (?:rather|prefer) (?:you |we )?(?:did |do )?not(?: to)? | not to | let us not
        (?:i|we) do not want(?: you)?(?: to)? | do not | (?:must|should) (?:not|never)
        (?:can|could|would|will) you (?:please )?not
    """),
    "terse": "no",
}
_OUTRIGHT = one_of("""
    banned | outlawed | verboten | off limits | off the table | a (?:hard )?(?:no-go|no-no|no)
    never (?:allowed|permitted|ok|okay|acceptable|the answer|an option)
    not something we (?:use|do|allow)
""")
_AS_AN_ERROR_PUTS_IT = one_of("""
    forbidden | prohibited | disallowed | discouraged | deprecated (?:here|in this \\S+)
    not (?:allowed|permitted|ok|okay|acceptable|welcome|used (?:here|in this \\S+))
""")
_IS = "(?:is|are|has been|have been)(?: (?:strictly|now|totally|completely|absolutely|also|both))?"
_NEXT_CLAUSE = one_of(f"""
    {BREAK} | and | but | so | because | since | cause | as (?:it|they|we) | it | we | i | they
    use | that is | or (?:else|i|you|it) | instead(?! of) | never | no
""")
_BEFORE_AN_OUTBURST = r"(?:god|sake|christ|man|mate|claude|bro|wtf|omg)(?= stop | never | do not )"
_WHO_PREFERS = "(?:(?:we|i|you should|you must|must) )?(?:(?:always|only) )?"
_PREFERS = "(?:run (?:the )?tests|install (?:packages|dependencies|deps)) with|"
_PREFERS += "use|run|call|import(?: from)?|prefer|favou?r|go with|stick (?:to|with)|are on|it is"
_PREFERS += "|our (?:convention|rule|standard|policy|style)(?: here)? is(?: to use)?"
_LEFT = "(?:moved|migrated|switched) (?:off(?: of)?|(?:away )?from)|stopped using|ditched"
_SOME_TIME_AGO = r"last (?:week|month|year|sprint|quarter)|(?:\S+ ){1,3}ago|recently|for good"
_OUTDATED = "(?:deprecated|obsolete|outdated|unmaintained|abandoned|dead|old|legacy)"
_GIVES = "(?:pass|set|specify|give|provide|include|add|use|supply|put|have|get)"
_EVERY_CALL = "(?:every|all|each|any)(?: calls? (?:to|of))?|calls to"


def bans_in(words: Sequence[Word], around: Surroundings) -> Iterator[Ban]:
    cursor = Cursor(words)
    frames = (
        _argument_required,
        _only_there,
        _idiom,
        _negated,
        _place_may_not,
        _verdict,
        _swap,
        _outdated,
    )
    while not cursor.is_at_end:
        cursor.skip(f"{BREAK}|{cues.FILLER}|{cues.WHOLE_PURPOSE}")
        start = cursor.position
        for frame in frames:
            cursor.position = start
            if bans := frame(cursor, around):
                is_whole = cursor.is_at_end or bool(cursor.sees(_NEXT_CLAUSE))
                for ban in bans:
                    yield replace(ban, is_whole=is_whole, start=start, end=cursor.position)
                break
        else:
            cursor.position = start + 1
        cursor.skip_to(f"{BREAK}|and|but|so|please|btw|{_BEFORE_AN_OUTBURST}")
        cursor.take(_BEFORE_AN_OUTBURST)


def _negated(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Never use X in Y."""
    for force, pattern in _OPENERS.items():
        if opener := cursor.take(pattern):
            verb = "use" if says("want|avoid|there", opener) else ""
            return _predicates(cursor, Ban(force, verb), around)
    return []


def _idiom(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Hands off X. Leave X alone. Keep X out of Y. We moved off X."""
    if cursor.take("(?:keep your )?hands off(?: of)?|(?:stay|keep) out of"):
        return [take_objects(cursor, Ban("plain", "edit"), around)]
    if cursor.take("(?:stay|keep) away from|steer clear of"):
        return [take_objects(cursor, Ban("plain", "ban"), around)]
    if cursor.take("(?:i am|we are) banning|we (?:have )?(?:ban|banned|forbid)"):
        return [take_objects(cursor, Ban("firm", "ban"), around)]
    if cursor.take(f"we (?:have )?(?:{_LEFT})"):
        ban = take_objects(cursor, Ban("history", "use"), around)
        ban.instead = take_term(cursor) if cursor.take("to|for|in favou?r of") else None
        cursor.take(_SOME_TIME_AGO)
        is_known = all(x.is_code or _is_a_tool(x) or around.depends_on(x.text) for x in ban.terms)
        return [take_details(cursor, ban, around)] if is_known else []
    if not cursor.take("(?:always )?(?:keep|leave|treat|consider)"):
        return []
    terms = take_terms(cursor)
    if cursor.take("alone|untouched|(?:as )?(?:read-only|read only|off limits|frozen)"):
        return [take_details(cursor, Ban("plain", "edit", terms), around)]
    places = take_places(cursor, around) if cursor.take("out of") else []
    return [take_details(cursor, Ban("plain", "use", terms, places), around)] if places else []


def _place_may_not(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Y must not import X. Nothing in Y may import X."""
    if not says("may|should|shall|must|can|never|not|forbidden|banned", cursor.ahead()):
        return []
    is_negative = cursor.sees("nothing") or cursor.take("no")
    places = take_places(cursor, around)
    modal = cursor.take(
        "may|should|must|can|is allowed to" if is_negative else f"{_MUST_NOT}|can not"
    )
    if not places or not modal or cursor.sees("be"):
        return []
    return _predicates(
        cursor, Ban("verdict" if says("can", modal) else "firm", places=places), around
    )


def _only_there(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Only Y may import X. X is only allowed in Y."""
    if cursor.take("only"):
        places = excluded(take_places(cursor, around))
        if not places or not cursor.take("may|should|can|(?:is|are) allowed to|gets to"):
            return []
        return _predicates(cursor, Ban("firm", places=places), around)
    if not says("only", cursor.ahead()):
        return []
    terms = take_terms(cursor, is_subject=True)
    used = "(?:may|must|should) only be (?:used|called|imported|read|accessed)"
    said = cursor.take(
        f"(?:{_IS} (?:only allowed|allowed only)|{used}|only) (?:in|inside|under|from)"
    )
    places = excluded(take_places(cursor, around)) if terms and said else []
    ban = Ban("terse" if said.startswith("only") else "firm", "use", terms, places)
    return [take_details(cursor, ban, around)] if places else []


def _verdict(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """X is banned in Y. X must never be edited."""
    verb = take_verb(cursor) if cursor.sees(r"\S+ing|use of") else ""
    ban = take_objects(cursor, Ban("firm", verb or "ban"), around, is_subject=True)
    if not ban.terms:
        return []
    if cursor.take(f"{_IS} (?:read-only|read only|frozen|hands-off|untouchable)"):
        ban.force, ban.verb = "verdict", "edit"
    elif cursor.take(f"{_MUST_NOT}(?: ever)? be"):
        ban.verb = take_verb(cursor) or "other"
    elif cursor.take(f"{_IS} {_AS_AN_ERROR_PUTS_IT}"):
        ban.force = "verdict"
    elif not cursor.take(f"{_IS} {_OUTRIGHT}|ha(?:s|ve) no (?:place|business being)"):
        return []
    return [take_details(cursor, ban, around)]


def _swap(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Use X, not Y. Instead of Y, use X."""
    if cursor.take("instead of|rather than"):
        ban = take_objects(cursor, Ban("swap", take_verb(cursor) or "use"), around)
        said = cursor.take(f"(?:, )?{_WHO_PREFERS}(?:{_PREFERS})")
        ban.instead = take_term(cursor) if said else None
    else:
        said = cursor.take(f"{_WHO_PREFERS}(?:{_PREFERS})|always")
        ban = Ban("swap", "run" if says("run", said) else "use", instead=take_term(cursor))
        take_details(cursor, ban, around)
        if not cursor.take(_contrast(said)):
            return []
        if cursor.sees(r"\S+ing"):
            take_verb(cursor)
        take_objects(cursor, ban, around)
    if not ban.instead or not ban.terms:
        return []
    if said in ("", "it is") and not all(map(_is_a_tool, (ban.instead, *ban.terms))):
        return []
    if says("we|always|only|must|our", said):
        ban.force = "habit" if says("we", said) else "firm"
    return [take_details(cursor, ban, around)]


def _outdated(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """X is deprecated, we use Y. Without "we" or "always" it may be a tool's pasted warning."""
    terms = take_terms(cursor, is_subject=True)
    if not terms or not cursor.take(f"{_IS} (?:the |an? )?{_OUTDATED}(?: \\w+)?? (?:{BREAK}|so)"):
        return []
    if not cursor.take("(?:so )?(?:we|always|we always) (?:use|run|call)"):
        return []
    ban = Ban("habit", "use", terms, instead=take_term(cursor))
    cursor.take("instead|now")
    return [take_details(cursor, ban, around)] if ban.instead else []


def _contrast(preference: str) -> str:
    contrast = "(?:[,(—] )?(?:(?:and )?not|instead of|rather than|in place of)|never"
    if says("prefer", preference):
        return f"{contrast}|over|to"
    return f"{contrast}|over" if says("favou?r|go with|always|we", preference) else contrast


def _is_a_tool(term: Term) -> bool:
    first = term.text.lower().partition(" ")[0]
    return first in vocabulary.PROGRAMS or first in vocabulary.MODULES


def _argument_required(cursor: Cursor, around: Surroundings) -> list[Ban]:
    """Always pass A to X. Every X call needs A."""
    ban = Ban("firm", "require")
    if cursor.take(f"(?:we |you )?(?:always|must(?: always)?|should always) {_GIVES}"):
        cursor.take("an explicit")
        ban.options = take_terms(cursor)
        if cursor.take("to|on|in|with|for|when (?:calling|using|you call|you use)"):
            cursor.take(_EVERY_CALL)
            ban.terms = take_terms(cursor)
        elif cursor.sees("an?"):  # "always give X a timeout"
            ban.terms, ban.options = ban.options, take_terms(cursor)
    else:
        needs = f"(?:must(?: always)?|should always|has to|have to) (?:{_GIVES}|be called with)"
        needs += "|always (?:needs?|gets?|takes?)"
        if cursor.take(f"{_EVERY_CALL}|always call"):
            needs += f"|needs?|requires?|with|should {_GIVES}"
        ban.terms = take_terms(cursor, is_subject=True)
        if cursor.take(f"(?:{needs})(?: an explicit)?"):
            ban.options = take_terms(cursor)
    is_a_swap = cursor.sees("(?:, )?(?:not|never|instead|rather)")
    return (
        [take_details(cursor, ban, around)] if ban.terms and ban.options and not is_a_swap else []
    )


def _predicates(cursor: Cursor, subject: Ban, around: Surroundings) -> list[Ban]:
    """What follows the negation: "import X or call Y"."""
    if cursor.take("let") and not subject.places:
        subject.places = take_places(cursor, around)
        if not subject.places:
            return []
    if preposition := cursor.take("with|from"):  # "run it with make, never with pytest"
        is_an_import = preposition == "from" and says("import", plain(cursor.words))
        subject.verb = "import" if is_an_import else ""
        return [take_objects(cursor, subject, around)]
    tells_a_fact = "mind|calls|imports|use[sd]|runs|(?:import|call|edit|touch|install|pass|add)ed"
    if subject.force != "terse" and cursor.sees(tells_a_fact):
        return []
    bans: list[Ban] = []
    while not bans or cursor.take(f"(?:, )?(?:or|nor)(?= {vocabulary.ANY_VERB} )"):
        cursor.skip("ever|again|directly|manually|fucking|even|(?:try|attempt) to")
        verb = take_verb(cursor) or subject.verb
        ban = replace(subject, verb=verb, places=list(subject.places), options=[])
        bans.append(take_objects(cursor, ban, around))
    for ban in bans:
        ban.places = ban.places or bans[-1].places
    return bans
