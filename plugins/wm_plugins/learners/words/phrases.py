"""The things and the places that a sentence names."""

from __future__ import annotations

import re
from typing import NamedTuple

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.sentences import BREAK, CODE, QUOTE, Cursor, one_of
from wm_plugins.learners.words.surroundings import Surroundings

_AUXILIARY = "is|are|was|were|has|have|does|do|must|should|shall|may|can|will|would|needs?|gets?"
_WHOLE_PROJECT = one_of("""
    (?:this|the|our|my)(?: whole| entire)? (?:repo|repository|monorepo|project|codebase|code base)
    (?:this|the|our|my)(?: whole| entire)? (?:app|application|code|source|crate|workspace|house)
    this (?:service|library|stack) | any of (?:our|the|my) (?:code|files)
    a commit | commits
    (?:any |all )?new (?:code|files) | any (?:file|code) | (?:committed |checked-in )?code
""")
_ENDS_A_TERM = one_of(rf"""
    {BREAK} | {QUOTE} | {_AUXILIARY} | {cues.PREPOSITION} | and | or | nor | but | so | because
    since | cause | if | when | unless | except | until | while | where | which | that | this | it
    we | i | you | they | there | the | an? | not | never | no | use | ever | again | anymore
    any more | anywhere | everywhere | here | please | directly | manually | yourself | instead
    rather | only | always | alone | either | going | yet | now | today | period | ok | okay
    thanks | whatsoever | though | out of | other than | exclusively | allowed | locally | back
    comes? from | belongs? | last (?:week|month|year) | etc\.? | /
""")
_EMPTY_ADJECTIVE = one_of(f"""
    (?:plain|raw|built-?in|direct|stray|damn|fucking)(?= ) | bare(?! except)
    (?:naked|global|native|new|more|deprecated|legacy|stdlib|standard)(?= {CODE})
""")
_LABELS = {
    "module": "packages?|librar(?:y|ies)|libs?|modules?|crates?|dependency|imports?",
    "command": "commands?|cli|binary",
    "call": "calls?|functions?|macros?|built-?ins?|statements?",
    "method": "methods?",
    "keyword": "keywords?|code|operators?|types?|blocks?|declarations?",
    "argument": "arguments?|args?|kwargs?|param(?:eter)?s?|flags?|options?",
    "folder": "folders?|director(?:y|ies)|dirs?|layer|tree",
    "file": "files?",
    "comment": "comments?|directives?|annotations?|pragmas?",
}
_CONTENTS = (
    "(?:(?:the|any|all)(?: of the)? )?(?:generated )?(?:anything|everything|nothing|stuff|files?"
    "|code|modules?|contents?|things|components|packages|sources|snapshots|fixtures)"
    " (?:in|under|inside(?: of)?|within|below|from|of)"
)
_KINDS_OF_FILE = vocabulary.FILE_SUFFIXES | {"d", "g", "gen", "generated", "min", "pb"}
_PRONOUN = "it|them|that|this|those|these"
_TESTS = r"(?:unit )?(?:tests?|specs)(?: files?| code| suite| modules?)?"
_PRODUCT = "(?:production|prod|non-test|library|lib|app|application|runtime) (?:code|files|paths)"
_PATH = re.compile(r"[\w.*/@~+\[\]$-]+")


class Term(NamedTuple):
    text: str
    label: str = ""
    """What the sentence calls it: a key of `_LABELS`, or `that` for a pronoun."""
    is_code: bool = False
    has_article: bool = False
    starts_as_code: bool = False


class Place(NamedTuple):
    patterns: tuple[str, ...] = ()
    is_excluded: bool = False
    language: str | None = None


def take_term(cursor: Cursor) -> Term | None:
    start = cursor.position
    cursor.take(f"{_CONTENTS}(?= (?:it|them)(?: |$))")
    term = _take_pronoun(cursor) if cursor.sees(_PRONOUN) else _take_name(cursor)
    if term is None:
        cursor.position = start
    return term


def _take_pronoun(cursor: Cursor) -> Term | None:
    pronoun, label = cursor.take(_PRONOUN), _take_label(cursor)
    is_all_of_it = label or cursor.is_at_end or cursor.sees(_ENDS_A_TERM)
    return Term(label or pronoun, "that") if is_all_of_it else None


def _take_name(cursor: Cursor) -> Term | None:
    label = "folder" if cursor.take(_CONTENTS) else ""
    any_as_article = f"any(?= (?!(?:{_ENDS_A_TERM}|types?)(?: |$)))"
    has_article = bool(cursor.take(f"the|an?|our|{any_as_article}"))
    cursor.take("another")
    cursor.take(_EMPTY_ADJECTIVE)
    if cursor.sees(rf"\S+ {CODE}"):  # "the package `x`"
        label = _take_label(cursor) or label
    first = cursor.position
    cursor.take("as(?= any)|(?:go|kubectl|helm) get|nvm use|gets")
    cursor.skip_to(_ENDS_A_TERM)
    words = cursor.words[first : cursor.position]
    if not words:
        return None
    last = _take_label(Cursor(words[-1:])) if len(words) > 1 else ""
    # In "terraform import" and "git add file" the last word is part of the command.
    if last and (words[0].plain not in vocabulary.PROGRAMS or last in ("command", "keyword")):
        words, label = words[:-1], last
    is_code = all(word.plain == CODE for word in words)
    text = " ".join(word.text for word in words)
    return Term(text, label, is_code, has_article, words[0].plain == CODE)


def take_terms(cursor: Cursor, *, is_subject: bool = False) -> list[Term]:
    """A list. What follows a comma may be a new clause, as in "never npm, pnpm only"."""
    terms: list[Term] = []
    certain, end = 0, cursor.position
    joint = "or"
    while joint and (term := take_term(cursor)):
        opens_a_clause = not is_subject and cursor.sees(f"{_AUXILIARY}|instead|only|the|an?|it")
        if terms and (opens_a_clause or term.label == "that"):
            break
        terms.append(term)
        is_plain_list = len(terms) > 2 or is_subject or (term.is_code and cursor.is_at_end)
        if joint != "," or is_plain_list:
            certain, end = len(terms), cursor.position
        joint = cursor.take("(?:, )?(?:or|and|nor)|,|/")
        if joint and not is_subject and cursor.sees(f"{vocabulary.ANY_VERB}(?= [^,])"):
            break
    cursor.position = end
    cursor.take(r"(?:, )?etc\.?")
    return terms[:certain]


def take_places(cursor: Cursor, around: Surroundings) -> list[Place]:
    """Nothing is taken unless a rule's scope can say it."""
    places: list[Place] = []
    end = cursor.position
    while place := _take_place(cursor, around):
        places.append(place)
        end = cursor.position
        if not cursor.take("(?:(?:, )?(?:or|and|nor)|,)(?: in| under)?"):
            break
    cursor.position = end
    return places


def _take_place(cursor: Cursor, around: Surroundings) -> Place | None:
    if cursor.take(_WHOLE_PROJECT + "(?! (?:in|under|inside) )"):
        return Place()
    start = cursor.position
    cursor.take("the|our|any|all|my")
    cursor.take(f"new(?= {_TESTS})")
    if cursor.take(f"{_TESTS}(?! (?:{_LABELS['folder']}))"):
        return Place(vocabulary.TEST_FILES)
    if cursor.take(_PRODUCT):
        return Place(vocabulary.TEST_FILES, is_excluded=True)
    if name := cursor.take("|".join(map(re.escape, vocabulary.LANGUAGES))):
        cursor.take("code|files?|sources?|side")
        return Place(language=vocabulary.LANGUAGES[name])
    cursor.position = start
    if cursor.sees(rf"(?:\S*/\S*|{CODE}) {vocabulary.ANY_VERB}"):  # "don't let ui/ import X"
        term: Term | None = Term(cursor.words[start].text)
        cursor.position += 1
    else:
        term = take_term(cursor)
    if term and term.label == "module":
        term = term._replace(label="folder")  # "in the api package"
    pattern = term and path_of(term, around)
    return Place((pattern,)) if pattern else None


def path_of(term: Term, around: Surroundings) -> str | None:
    """As a gitignore pattern; None unless it is surely a path inside the project."""
    text = around.relative(term.text)
    if term.label == "that" or not text or not _PATH.fullmatch(text) or not text.strip("./*"):
        return None
    if text.startswith(".") and "/" not in text and text.split(".")[1] in _KINDS_OF_FILE:
        return f"*{text}" if term.label == "file" else None
    if "/" in text or "*" in text or is_file_name(text) or text.startswith("."):
        return re.sub(r"[][]", r"\\\g<0>", text)
    if term.label == "folder" or text in vocabulary.FOLDERS or around.has_folder(text):
        return f"{text}/"
    return text if around.has_file(text) else None


def escaped(path: str) -> str:
    return re.sub(r"[][*?]", r"\\\g<0>", path)


def is_file_name(text: str) -> bool:
    _, dot, suffix = text.rpartition(".")
    return suffix in vocabulary.FILE_SUFFIXES if dot else text in vocabulary.FILES


def _take_label(cursor: Cursor) -> str:
    return next((label for label, nouns in _LABELS.items() if cursor.take(nouns)), "")
