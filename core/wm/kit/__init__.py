"""What several plugins share. The rest of the core never imports it."""

from wm.code.packing import words_in
from wm.kit.cataloguing import FileCatalogue
from wm.kit.describing import alternatives, describe_owner
from wm.kit.naming import nearest
from wm.kit.outliner import Outliner, grammar, handles
from wm.kit.paths import join
from wm.kit.scanning import mentions
from wm.kit.services.edits import AgentChange, EditLog, FindingLog
from wm.kit.services.facts import DecisionLog, Fact, FactBook
from wm.kit.services.history import Commit, Fix, FixBook, History
from wm.kit.services.outcomes import OutcomeLog
from wm.kit.services.rules import Lesson, RuleBook
from wm.kit.shell import ShellCommand, shell_commands
from wm.kit.syntax import syntax_tree, text_of, tokens
from wm.kit.telling import listed
from wm.kit.usage import Usage, usages

__all__ = [
    "AgentChange",
    "Commit",
    "DecisionLog",
    "EditLog",
    "Fact",
    "FactBook",
    "FileCatalogue",
    "FindingLog",
    "Fix",
    "FixBook",
    "History",
    "Lesson",
    "OutcomeLog",
    "Outliner",
    "RuleBook",
    "ShellCommand",
    "Usage",
    "alternatives",
    "describe_owner",
    "grammar",
    "handles",
    "join",
    "listed",
    "mentions",
    "nearest",
    "shell_commands",
    "syntax_tree",
    "text_of",
    "tokens",
    "usages",
    "words_in",
]
