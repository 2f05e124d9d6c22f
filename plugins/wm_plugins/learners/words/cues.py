"""Phrases that show how a sentence is meant, as patterns over `sentences.plain` text."""

from __future__ import annotations

from wm_plugins.learners.words.sentences import BREAK, CODE, one_of

PREPOSITION = one_of("""
    in | inside | within | under | outside | on | at | to | into | from | for | with | without | by
    as | of | over | against | during | before | after | via | through | across | throughout
    around | like
""")
FILLER = one_of(r"""
    please | and | but | also | so | oh | ok | okay | btw | fyi | hey | just | now | again | to
    seriously | ffs | ugh | jesus | dude | yeah | actually | absolutely | definitely | really
    kindly | then | well | look | generally | ideally | by the way | for the (?:last|\S+th) time
    from (?:now|here) on(?: out)? | going forward | in (?:the )?future | in general
    as a (?:\S+ )?(?:rule(?: of thumb)?|policy|convention)
    for future reference | for the record | next time | (?:in|on|for) this (?:repo|project|codebase)
    (?:remember|note|keep in mind)(?: that)? | make sure(?: that)?(?: you|(?= to| not| never))
    (?:can|could|would|will) you(?!(?: please)? not)
    i (?:already |just )?(?:said|(?:told|asked|need|want|would like) you)
""")
CLAUSE_START = f"(?:^|(?:{BREAK}|and|but|then) )(?:{FILLER} ){{0,3}}"
WHOLE_PURPOSE = one_of(r"""
    for (?:all )?(?:anything|everything|logging|debugging|output|testing|formatting|linting|dates)
    for (?:all )?(?:(?:http|api|network)(?: calls| requests)?|date handling|package management)
    for (?:all )?(?:packages|dependencies|deps|installs)
    to (?:install|manage) (?:anything|things|packages|dependencies|deps)
""")
"""Purposes that are all that a tool is for, and so limit nothing."""

# For how long

STANDING = one_of(r"""
    ever | always | again | anymore | any more | anywhere | everywhere | nowhere | at all
    next time | from (?:now|here) on | going forward | future | in general | for the record
    (?:house|ground|new|a|hard|project|team|repo|my|our|the) rules? | rules? : | rules$ | policy
    conventions? | remember | reminder | how many times | for the \S+ time | (?:told|tell) you
    said (?:it|this) before | keep telling | by hand | hand-edit | manually | new code | around here
    as a \S+ rule
    (?:in|on|for|to|across) (?:this|the|our|my) (?:whole )?(?:\S*repo\S*|project|codebase|team)
    in this (?:crate|app|service|library)
""")
LASTING_REASON = one_of(r"""
    we (?:only |always )?(?:use|are|have|moved|switched|migrated|dropped|standardi[sz]ed)
    what we use | this (?:repo|project|codebase) (?:uses|is) | (?:auto-?|re)?generated | overwritten
    regenerate
    vendored | deprecated | unmaintained | banned | ever | always | now on | going forward
""")
TEMPORARY = one_of(r"""
    for now | right now | just now | yet | today | tonight | tomorrow | until | till | temporarily
    (?:for|at) the moment | atm | for the time being | meanwhile | in the meantime
    for a (?:bit|sec|second|minute|moment|while) | (?:this|just) once | in the middle of
    while (?:i|we|you|it|the|that) | for this(?! (?:repo|repository|project|codebase))
    (?:this|that|the current) (?:one|time|task|pr|change|commit|session|run|round|step|ticket|fix)
    (?:this|that|the current) (?:branch|week|morning|afternoon|sprint|case|turn|pass|refactor)
    (?:this|that|the current) (?:patch|diff|experiment|demo|prototype|spike|exercise)
    (?:in|on|for) (?:this|that) (?:function|file|test|method|class|component|script|line|loop)
""")
OF_THE_MOMENT = one_of("""
    already | wait | first | currently | misread | there | let me | i (?:just )?want to
    (?:is|am|are) (?:down|busy|(?:still )?[a-z]{3,}ing)
    just (?:show|tell|explain|answer|give|look)
""")
_TASK_VERB = one_of("""
    add | fix | implement | refactor | write | create | build | update | make(?! sure) | change
    rename | move | split | port | convert | migrate | debug | investigate | review | look | check
    find | finish | clean | optimi[sz]e | set | upgrade | bump | rewrite | extract | generate | try
    continue | keep going | get | show | tell | explain | figure | wire | hook | speed | help | give
    merge | deploy | parse | handle | skip | focus | start | (?:i|we) (?:need|want)
""")
_NO_TASK_VERB = one_of("""
    use | prefer | run | call | revert | undo | remove | replace | read | not? | never | avoid
    leave | stop | keep | is | return | raise | throw | take
""")
TASK = CLAUSE_START + one_of(rf"""
    {_TASK_VERB}(?! (?:(?:it|that|them|this)(?! to | into | so | with)|to avoid|not|you)(?: |$))
    (?!(?:{_NO_TASK_VERB}|{PREPOSITION}) )[a-z]+ (?:the|an?|my|me|it with\S*)
""")
TROUBLE = one_of("""
    bug | broken | fails? | failing | failed | crash(?:es|ed)? | hangs? | leaks? | leaking
    (?<!return an )(?<!raise an )(?<!throw an )(?<!return the )error
    denied | 40[13] | for some reason | why | problem | issue | weird | strange | hmm+ | noticed
    turns out | looks like | seems | still | getting | missing | forgot | any idea
""")
ACTS_ON_A_FINDING = "(?:can|could) you|(?:so|,) (?:remove|delete|drop|add)|so (?:you|we|it) can"

# Whose words

REPORTED = one_of(r"""
    says? | saying | (?<!i )(?<!i have )(?<!already )said
    (?<!you )wrote | writes | reads | claims? | claimed | complains?
    complaining | warns? | suggests? | suggested | recommends? | thinks | according | heard
    (?:told|tells|telling) (?:me|us) | \S+'s (?:\S+ )?(?:guide|rules?|advice|docs) | used to
    (?:last|old|previous|other) (?:job|team|company|rule|project|repo) | back (?:then|when|in)
    suppose | supposing | imagine | assume | assuming | pretend | hypothetically | maybe | perhaps
    might | wonder | wondering | thinking | considering | whether | not sure | what if
    take (?:it|that) back | insisted
""")
INTRODUCES_A_QUOTE = one_of(r"""
    was | were | they | their | read | quote | titled? | called | named | option | proposal | idea
    e\.g\. | example | such as | (?<!not )forget | ignore | disregard | error | warning
    translate | rephrase | reword | summari[sz]e | proofread | explain | document
""")
INTRODUCES_A_RULE = one_of(rf"""
    {STANDING} | rules? | notes? | important | things? | fyi | btw | ps | heads up | nit | please
    also | feedback | guidelines | preferences? | listen | seriously | clear | one more | once more
    i | you | we | never | do not | avoid | banned | forbidden | off limits | in mind | correction
    style | standards? | guideline  | request | by the way | for later | lesson
""")
"""Before a colon. Any other label ("Changes:", "Expected:") heads a report or a specification."""
_TEXT = one_of(r"""
    comment | docstring | readme | docs? | text | message | banner | title | label | line | sentence
    post | tooltip | string | heading | section | rule | check | test | for | \S+\.md
""")
_WRITE = "write|add|put|create|draft|generate|change|update|set|print|show|display|insert|append"
ASKS_FOR_TEXT = rf"(?:{_WRITE}|remove|delete|drop|find|search|grep)(?: \S+){{0,6}} {_TEXT}"
WITHDRAWN = one_of("""
    kidding | jk | joking | scratch that | never ?mind | nvm | (?<!not )forget (?:that|it)
    ignore that | take that back | disagree | (?:is|was) (?:outdated|obsolete|silly|nonsense)
    no longer (?:applies|true|holds) | lifted | not (?:anymore|any more) | was the (?:old )?rule
    (?:it|that) is (?:fine|ok|okay|allowed) (?:now|again) | or so | they said | , says | apparently
    supposedly | not sure(?! why| how) | thoughts | what do you (?:think|make)
    (?:do|would) you agree | is that (?:still|true|right|a good)
""")
REGRET = "back|revert|undo|rollback|mistake|regret|but|mostly|partly|half|except|still"
POLITE_ORDER = one_of("""
    (?:can|could|would|will) you (?:please )?(?:stop|quit|never) | how many times
    (?:can|could|would|will) you (?:please )?not .* (?:anywhere|anymore|ever)
    , (?:ok|okay|got it|understood|please)$
""")
NOT_AN_ORDER = one_of(rf"""
    \S+(?<!e)ed | \S+[^su ]s | mind | again | seen | been | heard | had | has | thought | knew | got
    \S{{3,}}ing | was | did | saw | ran | done | gonna | the | an?
    have (?:i|we) | {BREAK} | {CODE}
""")
"""What follows "never" or "always" in a sentence that gives no order."""

# How firmly, and on what terms

SOFT = one_of("""
    prefer | prefers | preferably | favou?r | try | rather(?! than) | ideally | generally | usually
    discouraged | sparingly | (?:where|when|whenever|if) (?:possible|you can)
""")
_CONDITION = one_of("""
    if | when | whenever | while | where | once | before | after | during | without | unless
    except | only (?:if|when|in|for) | in | inside | on | for | with | within | as long as
    other than | apart from | at least
""")
_IDIOM = one_of(rf"""
    (?:for|in|on|with) (?:future|the (?:record|future|love|last|\S+th)|general|real|any reason)
    for (?:fuck|god|christ|example|instance|next time) | with no exceptions? | {WHOLE_PURPOSE}
    (?:for|in|on) (?:this|our|the) (?:repo|project|codebase|team) | if you (?:need|want|must|do)
    when (?:in doubt|you are done) | (?:where|when|whenever|if) (?:possible|you can)
""")
CONDITIONAL = f"{CLAUSE_START}(?!{_IDIOM}){_CONDITION}"
ALLOWED = r"(?:is|are) (?!not |never )(?:\S+ )?(?:fine|ok|okay|allowed|acceptable|permitted|exempt)"
EXCEPTION = one_of(f"""
    unless | except | excepted | (?:only|one|sole|an|is the) exception | ask (?:me )?first
    exceptions? (?:is|are|for|:) | you (?:can|may) use (?:it|them)
    (?:it|that|they|those) {ALLOWED}
    (?<!not )(?:fine|ok|okay|allowed) (?:in|for|when|if)
    aside | excluding | barring | not counting | i mean (?:on|in|for|when|if)
    without (?:asking|permission|approval|confirmation|explicit)
""")
