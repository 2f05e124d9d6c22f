"""The things and the places that a sentence names."""

from __future__ import annotations

import re
from typing import NamedTuple

from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.sentences import BREAK, CODE, QUOTE, Cursor, plain
from wm_plugins.learners.words.surroundings import Surroundings

AUXILIARY = "is|are|was|were|has|have|does|do|must|should|shall|may|can|will|would|needs?|gets?"
PREPOSITION = (
    "in|inside|within|under|outside|on|at|to|into|from|for|with|without|by|as|of|over|against"
    "|during|before|after|via|through|across|throughout|around|like"
)
WHOLE_PROJECT = (
    "(?:(?:this|the|our|my)(?: whole| entire)? (?:repo|repository|monorepo|project|codebase"
    "|code base|app|application|code|source|crate|workspace|team|shop|house)|(?:any )?new "
    "(?:code|files)|any (?:file|code)|code)"
)
_ENDS_A_TERM = (
    f"{BREAK}|{QUOTE}|{AUXILIARY}|{PREPOSITION}|and|or|nor|but|so|because|since|cause|if|when"
    "|unless|except|until|while|where|which|that|this|it|we|i|you|they|there|the|an?|not|never|no"
    "|use|ever|again|anymore|any more|anywhere|everywhere|here|please|directly|manually|yourself"
    "|instead|rather|only|always|alone|either|going|yet|now|today|period|ok|okay|thanks|whatsoever"
    "|though|other than|exclusively|etc|etc\\.|/"
)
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
    "|code|modules?|contents?|things) (?:in|under|inside(?: of)?|within|below|from|of)"
)
_MERE = "naked|global|native|new|more|deprecated|legacy"
_TESTS = r"(?:unit )?(?:tests?|specs)(?: files?| code| suite| modules?)?"
_PRODUCT = "(?:production|prod|non-test|library|lib|app|application|runtime) (?:code|files|paths)"
_FILE = re.compile(rf"\.(?:{vocabulary.FILE_SUFFIXES})$")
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
    label = "folder" if cursor.take(_CONTENTS) else ""
    if pronoun := cursor.take("it|them|that|this|those|these"):
        label = _take_label(cursor)
        if label or cursor.is_at_end or cursor.sees(_ENDS_A_TERM):
            return Term(label or pronoun, "that")
        cursor.position = start
        return None
    has_article = bool(
        cursor.take(f"the|an?|another|our|any(?= (?!(?:{_ENDS_A_TERM}|types?)(?: |$)))")
    )
    cursor.take(
        f"(?:plain|raw|built-?in|direct|stray|damn|fucking)(?= )|bare(?! except)|(?:{_MERE})(?= {CODE})"
    )
    if not label and (label := _take_label(cursor)) and not cursor.sees(CODE):
        cursor.position, label = cursor.position - 1, ""
    first = cursor.position
    cursor.take("as(?= any)|(?:go|kubectl|helm) get|nvm use")
    while not cursor.is_at_end and not cursor.sees(_ENDS_A_TERM):
        cursor.next()
    words = cursor.words[first : cursor.position]
    if not words:
        cursor.position = start
        return None
    is_a_form = plain(words) in vocabulary.FORMS or words[0].plain in vocabulary.PROGRAMS
    if len(words) > 1 and (last := _take_label(Cursor(words[-1:]))):
        if not is_a_form or (len(words) == 2 and last == "command"):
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
        opens_a_clause = not is_subject and cursor.sees(f"{AUXILIARY}|instead|only|the|an?|it")
        if terms and (opens_a_clause or term.label == "that"):
            break
        terms.append(term)
        is_plain_list = len(terms) > 2 or is_subject or (term.is_code and cursor.is_at_end)
        if joint != "," or is_plain_list:
            certain, end = len(terms), cursor.position
        joint = cursor.take("(?:, )?(?:or|and|nor)|,|/")
        if joint and not is_subject and cursor.sees(f"(?:{vocabulary.ANY_VERB})(?= [^,])"):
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
    if cursor.take(WHOLE_PROJECT + "(?! (?:in|under|inside) )"):
        return Place()
    start = cursor.position
    cursor.take("the|our|any|all|my")
    if cursor.take(f"{_TESTS}(?! (?:{_LABELS['folder']}))"):
        return Place(vocabulary.TEST_FILES)
    if cursor.take(_PRODUCT):
        return Place(vocabulary.TEST_FILES, is_excluded=True)
    if name := cursor.take("|".join(map(re.escape, vocabulary.LANGUAGES))):
        cursor.take("code|files?|sources?|side")
        return Place(language=vocabulary.LANGUAGES[name])
    cursor.position = start
    term = take_term(cursor)
    pattern = term and path_of(term, around)
    return Place((pattern,)) if pattern else None


def path_of(term: Term, around: Surroundings) -> str | None:
    """As a gitignore pattern; None unless it is surely a path inside the project."""
    text = around.relative(term.text)
    if term.label == "that" or not text or not _PATH.fullmatch(text) or not text.strip("./*"):
        return None
    if term.label == "file" and re.fullmatch(r"\.\w{1,6}(?:\.\w+)?", text) and _FILE.search(text):
        text = f"*{text}"
    if "/" in text or "*" in text or is_file_name(text) or re.fullmatch(r"\.[\w.-]+", text):
        return text.replace("[", r"\[").replace("]", r"\]")
    is_named = term.is_code or term.has_article or term.label == "folder"
    is_folder = around.has_folder(text) and (is_named or term.label != "file")
    if term.label == "folder" or is_folder or text in vocabulary.FOLDERS:
        return f"{text}/"
    return text if around.has_file(text) else None


def is_file_name(text: str) -> bool:
    return bool(_FILE.search(text)) or text in vocabulary.FILES


def _take_label(cursor: Cursor) -> str:
    return next((label for label, nouns in _LABELS.items() if cursor.take(nouns)), "")
