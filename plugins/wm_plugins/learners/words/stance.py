"""Whether the writer means a clause as a standing rule, judged by the words around it.

The patterns are matched against plain text: see `sentences.plain`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from wm_plugins.learners.words.frames import FILLER, Ban
from wm_plugins.learners.words.phrases import PREPOSITION
from wm_plugins.learners.words.sentences import BREAK, CODE, is_all, says

_CLAUSE_START = f"(?:^|(?:{BREAK}|and|but|then) )(?:(?:{FILLER}) ){{0,3}}"
STANDING = (
    "ever|always|again|next time|nowhere|anymore|any more|anywhere|everywhere|at all|from (?:now|here) on"
    "|going forward|future|(?:house|ground|new|a|hard|project|team|repo|my|our|the) rules?|rules? :"
    "|rules$|policy|conventions?|for the record|in general|remember|reminder"
    "|(?:in|on|for|to|across) (?:this|the|our|my) (?:whole )?(?:repo|repository|monorepo|project"
    "|codebase|code base|team|crate)|how many times|for the \\S+ time|(?:told|tell) you"
    "|keep telling|by hand|hand-edit|manually|new code|around here"
)
_LASTING_REASON = (
    "we (?:only |always )?(?:use|are|have|moved|switched|migrated|dropped|standardi[sz]ed)"
    "|what we use|(?:auto-?|re)?generated|overwritten|vendored|deprecated|unmaintained|banned"
    "|this (?:repo|project|codebase) (?:uses|is)"
)
_TEMPORARY = (
    "for now|right now|just now|yet|today|tonight|tomorrow|until|till|temporarily|for the moment"
    "|at the moment|atm|for the time being|meanwhile|in the meantime|for a (?:bit|sec|second|minute"
    "|moment|while)|(?:this|just) once|while (?:i|we|you|it|the|that)|in the middle of|for this"
    "(?! (?:repo|repository|project|codebase))|(?:this|that|the current) (?:one|time|task|pr|change"
    "|commit|session|run|round|step|ticket|fix|branch|week|morning|afternoon|sprint|case|turn|pass"
    "|refactor|patch|diff|experiment|demo|prototype|spike)|(?:in|on|for) (?:this|that) (?:function"
    "|file|test|method|class|component|script|line|loop|module|spot)"
)
_REPORTED = (
    "says?|saying|(?<!i )said|wrote|writes|reads|claims?|claimed|complains?|complaining|warns?"
    "|suggests?|suggested|recommends?|thinks|(?:told|tells|telling) (?:me|us)|according|heard|read"
    "|\\S+'s (?:\\S+ )?(?:guide|rules?|advice|docs)|forget|ignore|disregard|quote|titled?|called|named|used to|(?:last|old|previous|other) (?:job|team|company|rule"
    "|project|repo)|back (?:then|when|in)|was|were|if|suppose|supposing|imagine|assume|assuming"
    "|pretend|hypothetically|maybe|perhaps|might|wonder|wondering|thinking|considering|whether"
    "|not sure|option|proposal|idea|e\\.g\\.|example|such as|their|they"
)
_ASKS_FOR_TEXT = (
    "translate|rephrase|reword|summari[sz]e|proofread|explain|document|(?:write|add|put|create"
    "|draft|generate|change|update|set|print|show|display|insert|append|remove|delete|drop|find"
    "|search|grep)(?: \\S+){0,6} (?:comment|docstring|readme|docs?|text|message|banner|title|label"
    "|line|sentence|post|tooltip|warning|error|string|heading|section|rule|check|test|for|\\S+\\.md)"
)
_WITHDRAWN = (
    "kidding|jk|joking|scratch that|never ?mind|nvm|forget (?:that|it)|ignore that|take that back"
    "|disagree|(?:is|was) (?:outdated|obsolete|silly|nonsense)|no longer (?:applies|true|holds)"
    "|lift(?:ed|ing)?|not (?:anymore|any more)|was the (?:old )?rule|used to be|(?:is|are) (?:fine"
    "|ok|okay|allowed) (?:now|again)|or so|they said|says|apparently|supposedly|not sure|thoughts"
    "|what do you (?:think|make)|(?:do|would) you agree|is that (?:still|true|right|a good)"
)
_TROUBLE = (
    "bug|broken|fails?|failing|failed|crash(?:es|ed)?|hangs?|leaks?|leaking|error|denied|40[13]"
    "|for some reason|(?:is|explains) why|why|problem|issue|weird|strange|hmm+|noticed|turns out"
    "|looks like|seems|still|getting|missing|forgot|any idea"
)
_OF_THE_MOMENT = (
    "already|wait|first|currently|misread|there|just (?:show|tell|explain|answer|give|read|look)"
    "|(?:is|am|are) (?:down|running|offline|busy)"
)
_ACTS_ON_A_FINDING = "(?:can|could) you|so (?:remove|delete|drop|add|(?:you|we|it) can)"
_TASK = (
    "(?:add|fix|implement|refactor|write|create|build|update|make(?! sure)|change|rename|move|split"
    "|port|convert|migrate|debug|investigate|review|look|check|find|finish|clean|optimi[sz]e|set"
    "|upgrade|bump|rewrite|extract|generate|try|continue|keep going|get|show|tell|explain|figure"
    "|wire|hook|speed|help|give|merge|deploy|parse|handle|skip|focus|start|(?:i|we) (?:need|want))"
    "(?! (?:it|that|them|this|to avoid|not|you)(?: |$))"
    "|(?!(?:use|prefer|run|call|revert|undo|remove|replace|read|not?|never|avoid|leave|is|it|thanks"
    f"|stop|keep|{PREPOSITION}) )[a-z]+ (?:the|an?|my|me|it with\\S*)"
)
_SOFT = (
    "prefer|prefers|preferably|favou?r|try|rather(?! than)|ideally|generally|usually|discouraged"
    "|(?:where|when|whenever|if) (?:possible|you can)|sparingly"
)
_CONDITION = (
    "if|when|whenever|while|where|once|before|after|during|without|unless|except|only (?:if|when|in"
    "|for)|in|inside|on|for|with|within|as long as|other than|apart from|at least"
)
_NO_CONDITION = (
    "(?:for|in|on|with) (?:future|the (?:record|future|love|last|\\S+th)|general|real|any reason"
    "|fuck|god|christ|example|instance|(?:this|our|the) (?:repo\\S*|project|codebase|team))\\S*"
    "|if you (?:need|want|must)|when in doubt|(?:where|when|whenever|if) (?:possible|you can)"
)
ALLOWED = "(?:is|are) (?:\\S+ )?(?:fine|ok|okay|allowed|acceptable|permitted|exempt)"
_EXCEPTION = (
    "unless|except|excepted|(?:only|one|sole|an) exception|exceptions? (?:is|are|for|:)|you (?:can"
    f"|may) use (?:it|them)|(?:it|that|they|those) {ALLOWED}|(?:fine|ok|okay|allowed) (?:in|for|when"
    "|if)|without (?:asking|permission|approval|confirm\\S*|explicit)|ask (?:me )?first"
)


_NOT_AN_ORDER = (
    r"(?:\S+(?<!e)ed|\S+[^su ]s|mind|again|seen|been|heard|had|has|thought|knew|got|was|did|saw|ran|done"
    f"|gonna|the|an?|have (?:i|we)|{BREAK}|{CODE})(?: |$)"
)
_PREFERENCE = (
    r"(?:(?:we |always |only )?(?:use|prefer|run) (?:\S+ ){1,3}|\S+ only "
    r"|(?:no|never) (?:\S+ ){1,5})(?:[,;:—(]|and|but)"
)
_WITHOUT_FILLERS = re.compile(f"^(?:(?:{FILLER}|{BREAK})(?: |$))*")


def is_someone_elses(before: str, after: str) -> bool:
    """Quoted, imagined, remembered, taken back, or text that the agent is asked to write."""
    asks_for_text = before.endswith(":") and says(_ASKS_FOR_TEXT, before)
    return asks_for_text or says(_REPORTED, before) or says(_WITHDRAWN, after)


def is_temporary(text: str) -> bool:
    return says(_TEMPORARY, text)


def is_soft(clause: str) -> bool:
    return says(_SOFT, clause) or (says("avoid", clause) and not says(STANDING, clause))


def is_conditional(text: str) -> bool:
    """Whether one of its clauses opens with a condition."""
    return says(f"{_CLAUSE_START}(?!{_NO_CONDITION})(?:{_CONDITION})", text)


def makes_an_exception(text: str) -> bool:
    return says(_EXCEPTION, text)


def is_meant_to_last(ban: Ban, sentence: str, nearby: str, prompt: Sequence[str]) -> bool:
    """A bare "don't" beside a task holds for that task, and "we never" may describe a bug."""
    if ban.force == "habit" and says(_ACTS_ON_A_FINDING, sentence):
        return says("here|this (?:repo|project|codebase)", sentence)
    if ban.force == "firm" or says(STANDING, sentence):
        return True
    if is_temporary(nearby) or says(_OF_THE_MOMENT, sentence):
        return False
    has_trouble = any(says(_TROUBLE, each) for each in prompt)
    if ban.force == "habit":
        return ban.verb in ("use", "") or not (has_trouble or says("so", sentence))
    if ban.force == "verdict":
        return not has_trouble
    if says(_LASTING_REASON, nearby) or says("ever|always|now on|forward|(?:a|the) rule", nearby):
        return True
    has_task = any(says(_CLAUSE_START + _TASK, each) for each in prompt)
    return not has_task and not (ban.force == "terse" and has_trouble)


def is_insistent(ban: Ban, nearby: str) -> bool:
    """Whether there is more to go by than the lack of signs of a one-off."""
    return ban.force in ("firm", "habit") or says(f"{STANDING}|{_LASTING_REASON}", nearby)


def is_standing_instruction(sentence: str) -> bool:
    """An instruction for good, whatever it is about."""
    order = f"(?:(?:you (?:should|must) )?(?:never|always)|do not ever) (?!{_NOT_AN_ORDER})"
    lasting = "(?:from now on|going forward|house rule|for future reference|as a rule) "
    return says(f"{_CLAUSE_START}(?:{order}|{lasting}|we (?:never|always) use )\\S+", sentence)


def is_instruction(sentence: str) -> bool:
    """In a file of instructions, where a bare "don't" needs nothing more."""
    order = (
        f"(?:^|[,;:—] )(?:you )?(?:never|always|do not|avoid|prefer|must) (?!{_NOT_AN_ORDER})\\S+"
    )
    return says(order, sentence) or (
        says("^no", sentence) and not says("needed|required", sentence)
    )


def is_an_order(ban: Ban, before: str, *, is_in_file: bool) -> bool:
    """Whether a clause stands on its own.

    It may describe the subject before it ("methods flush but never commit") or lean on the clause
    before it ("use Decimal for money, never float").
    """
    before = _WITHOUT_FILLERS.sub("", before)
    if not before.strip(" ,;:—") or ban.force in ("habit", "verdict") or ban.verb == "ban":
        return True
    is_joined = is_all(".* (?:and|but)", before)
    follows_an_order = says(f"{_CLAUSE_START}(?:we|use|always|never|do not|no|prefer)", before)
    if (
        is_joined
        and not follows_an_order
        and (is_in_file or not says(_CLAUSE_START + _TASK, before))
    ):
        return False
    if is_joined and says("that|which", before):
        return False
    is_elliptical = not ban.verb and not any(" " in term.text for term in ban.terms)
    if not is_elliptical or is_all(_PREFERENCE, before):
        return True
    if is_in_file:
        return is_all(r"(?:\S+ ){1,3}:", before) and not says(CODE, before)
    return not says(
        r"(?:use|is|are|be)(?: \S+){1,4} (?:for|when|on|to) (?!this|the record)\S+", before
    )


def is_polite_order(sentence: str) -> bool:
    """A question in form only."""
    order = "(?:can|could|would|will) you (?:please )?(?:stop|quit|never)|how many times"
    return says(order, sentence) or is_all(".* , (?:ok|okay|got it|understood|please)", sentence)
