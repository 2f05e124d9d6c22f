"""Gives each sentence its neighbours and its setting."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wm_plugins.learners.words import vocabulary
from wm_plugins.learners.words.leads import Setting, setting_of
from wm_plugins.learners.words.passages import Passage, may_state_a_rule
from wm_plugins.learners.words.sentences import Sentence, Word, plain, says, sentences_in
from wm_plugins.learners.words.surroundings import Surroundings

MAX_WORDS = 120
_NEEDS_NO_PREFIX = re.compile(
    r"(?i)\W*(?:(?:never|no|don.?t|do not|avoid|always|instead|prefer)\b|✅)"
)


class Context(NamedTuple):
    sentence: Sentence
    line: int
    setting: Setting
    earlier: Sequence[Sentence]
    later: Sequence[Sentence]
    whole: str
    """All of the prompt as plain text; empty in a file."""

    @property
    def words(self) -> list[Word]:
        return self.sentence.words

    @property
    def text(self) -> str:
        """Plain, with what leads up to it."""
        return f"{self.setting.text} {plain(self.words)}".strip()

    @property
    def nearby(self) -> str:
        return f"{self.text} ; {joined([*self.earlier, *self.later])}"


def joined(sentences: Sequence[Sentence]) -> str:
    return " ; ".join(plain(each.words) for each in sentences)


def contexts(
    passages: Sequence[Passage], around: Surroundings, *, is_in_file: bool
) -> Iterator[Context]:
    """Of the sentences that may state a rule."""
    all_leads = {each.leads for each in passages}
    settings = {leads: setting_of(leads, around, is_in_file=is_in_file) for leads in all_leads}
    split = [list(sentences_in(_completed(each, settings[each.leads]))) for each in passages]
    whole = "" if is_in_file else " ; ".join(map(joined, split))
    for index, passage in enumerate(passages):
        setting, sentences = settings[passage.leads], split[index]
        above = split[index - 1][-1:] if index and not is_in_file else []
        below = split[index + 1][:1] if index + 1 < len(passages) else []
        if is_in_file and below and not _belongs_to(passages[index + 1], passage):
            below = []
        for position, sentence in enumerate(sentences):
            is_readable = len(sentence.words) <= MAX_WORDS and may_state_a_rule(sentence.text)
            if is_readable and not setting.is_void:
                earlier = [*above, *sentences[max(position - 2, 0) : position]]
                later = [*sentences[position + 1 : position + 4], *below]
                yield Context(sentence, passage.line, setting, earlier, later, whole)


def _belongs_to(passage: Passage, above: Passage) -> bool:
    return above.text in passage.leads or passage.text.lstrip("*_").lower().startswith("except")


def _completed(passage: Passage, setting: Setting) -> str:
    """An item under "Never:" as a sentence of its own."""
    text = passage.text.lstrip("❌🚫 ")
    prefix = setting.prefix or ("never" if text != passage.text.lstrip() else "")
    if not prefix or _NEEDS_NO_PREFIX.match(text):
        return text
    first, space, rest = text.partition(" ")
    first = first.lower() if says(vocabulary.ANY_VERB, first.lower()) else first
    return f"{prefix.capitalize()} {first}{space}{rest}"
