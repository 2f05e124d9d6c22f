"""What the choice of a package manager rules out, though the sentence does not name it."""

from __future__ import annotations

from wm_plugins.learners.words import cues, vocabulary
from wm_plugins.learners.words.bans import Ban, take_details
from wm_plugins.learners.words.context import Context
from wm_plugins.learners.words.phrases import Term
from wm_plugins.learners.words.sentences import BREAK, Cursor, one_of, says
from wm_plugins.learners.words.surroundings import Surroundings

_CHOOSES = one_of("""
    (?:we |you )?(?:(?:must |should )?(?:always|only)|must) use | use only | we use
    this (?:repo|repository|project|codebase) uses
""")
_FOR_GOOD = f"{cues.STANDING}|only|must|exclusively|here|this (?:repo|repository|project|codebase)"


def implied_bans(context: Context, around: Surroundings) -> list[Ban]:
    """ "Always use pnpm". A rival that the text speaks of may have a use, and is left to it."""
    cursor = Cursor(context.words)
    cursor.skip(f"{BREAK}|{cues.FILLER}")
    start = cursor.position
    if not cursor.take(_CHOOSES) or cursor.is_at_end or not says(_FOR_GOOD, context.text):
        return []
    chosen = context.words[cursor.position].text.lower()
    cursor.position += 1
    sentences = (*context.earlier, context.sentence, *context.later)
    spoken = " ".join([context.whole, *(x.text.lower() for each in sentences for x in each.words)])
    rivals = [x for x in vocabulary.RIVALS.get(chosen, ()) if x != chosen]
    if not rivals or any(says(f"(?<!not ){rival.split()[0]}", spoken) for rival in rivals):
        return []
    ban = Ban("firm", "run", [Term(x, is_code=True) for x in rivals], instead=Term(chosen))
    take_details(cursor, ban, around)
    ban.is_whole = cursor.is_at_end or bool(cursor.sees(f"{BREAK}(?! but| or| and)"))
    ban.start, ban.end = start, cursor.position
    return [ban]
