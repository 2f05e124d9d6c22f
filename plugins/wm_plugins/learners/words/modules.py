"""Terms that name a package, or a part of the project that may not be imported."""

from __future__ import annotations

import re

import wm
from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.bans import Ban
from wm_plugins.learners.words.phrases import Term, is_file_name, path_of
from wm_plugins.learners.words.surroundings import Surroundings

_PACKAGE = re.compile(r"(?:@/?)?[\w-]+(?:[/.:][\w-]+)*")
_JAVA_PACKAGE = re.compile(r"(?:javax?|jakarta|org|com|sun|lombok)\.[\w.*]+")
_ENGLISH_ENDING = re.compile(
    r"(?:s|ing|ion|ment|ness|[ae]nce|ity|ism|ed|ly|ure|age|ive|ful|..al|[ai]ble|[ao]ry|[tm]ic)$"
)


def module_rules(term: Term, ban: Ban, around: Surroundings) -> list[wm.Rule]:
    text = term.text.strip("<>").replace("::", ".").removesuffix(".*")
    is_local = term.label == "folder" or re.match(r"\.?/|src/|.*[/*]$", text)
    if ban.verb == "import" and (is_local or around.has_folder(text) or around.has_file(text)):
        return _layer(term, around)
    text = (
        re.sub(r"(?i)^(\w+)\.js$", r"\1", text) if text[:-3].lower() in vocabulary.MODULES else text
    )
    is_a_call = ban.verb == "call" and text.lower() not in vocabulary.MODULES
    if is_a_call or ban.verb in ("pass", "read") or not _PACKAGE.fullmatch(text):
        return []
    if not is_package(term._replace(text=text), ban, around):
        return []
    name = text if term.is_code or re.search(r"[./]", text) else text.lower()
    if ban.verb == "install":
        return [wm.Rule("command", {"words": [*vocabulary.INSTALLERS, name]})]
    exact = {"exact": True} if name in vocabulary.HAS_UNRELATED_SUBMODULES else {}
    modules = dict.fromkeys((name, around.import_name(name)))
    return [wm.Rule("import", {"modules": [*modules], **exact})]


def _layer(term: Term, around: Surroundings) -> list[wm.Rule]:
    pattern = path_of(term, around)
    if pattern is None:
        return []
    match = {"paths": [pattern]}
    if re.fullmatch(r"[\w/]+", pattern) and not around.has_folder(pattern):
        match["modules"] = [pattern.strip("/")]  # no import leads into a folder that is yet to come
    return [wm.Rule("import", match)]


def is_package(term: Term, ban: Ban, around: Surroundings) -> bool:
    name = term.text.lower()
    if term.label not in ("", "module") or (term.has_article and not (term.is_code or term.label)):
        return False
    if name in vocabulary.MODULES or re.match(r"@[\w-]*/", name) or _JAVA_PACKAGE.fullmatch(name):
        return True
    if re.match(r"\w+\.(?:com|org|io|in|dev|net)/", name):
        return True
    if term.label or ban.verb == "import":
        return term.is_code or "_" in name or not is_english(name) or around.depends_on(name)
    if "/" in name:
        is_a_path = is_file_name(name) or around.has_folder(name)
        return bool(ban.verb) and not (is_a_path or term.text.isupper())
    if around.depends_on(name):
        return True
    if name in vocabulary.ORDINARY or re.search(r"^\d|[._]", name) or term.text.isupper():
        return False
    has_rival = ban.instead is not None and not is_english(ban.instead.text.lower())
    if not ban.verb and not has_rival:
        return False  # "never X" may as well be English, with a verb that is not known here
    is_a_compound = (has_rival or ban.force == "habit") and "-" in name and not name.endswith("ing")
    return term.is_code or is_a_compound or not is_english(name.rpartition("-")[2])


def is_english(word: str) -> bool:
    if word in vocabulary.MODULES or word.endswith("js"):
        return False
    is_a_phrase = " " in word or word.isdigit()
    return is_a_phrase or word in vocabulary.ORDINARY or bool(_ENGLISH_ENDING.search(word))
