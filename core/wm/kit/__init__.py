"""What several plugins share. The rest of the core never imports it."""

from wm.code.packing import words_in
from wm.kit.affected import affected
from wm.kit.arguments import Arguments, is_object
from wm.kit.cataloguing import FileCatalogue
from wm.kit.describing import alternatives, describe_owner
from wm.kit.excerpts import Excerpt, readings
from wm.kit.fields import fields_in
from wm.kit.imports import Import, imports_in, is_within, module_key
from wm.kit.naming import nearest
from wm.kit.outliner import Outliner, grammar, handles
from wm.kit.paths import join
from wm.kit.scanning import mentions, whole_word
from wm.kit.services.edits import AgentChange, EditLog, FindingLog
from wm.kit.services.facts import DecisionLog, Fact, FactBook
from wm.kit.services.history import Commit, Fix, FixBook, History
from wm.kit.services.outcomes import OutcomeLog
from wm.kit.services.rules import Lesson, RuleBook, announcement
from wm.kit.shell import ShellCommand, shell_commands
from wm.kit.syntax import (
    grammar_of,
    is_keyword,
    syntax_tree,
    text_of,
    token_after,
    tokens,
    tokens_on_line,
)
from wm.kit.telling import listed
from wm.kit.usage import Usage, usages

__all__ = [
    "AgentChange",
    "Arguments",
    "Commit",
    "DecisionLog",
    "EditLog",
    "Excerpt",
    "Fact",
    "FactBook",
    "FileCatalogue",
    "FindingLog",
    "Fix",
    "FixBook",
    "History",
    "Import",
    "Lesson",
    "OutcomeLog",
    "Outliner",
    "RuleBook",
    "ShellCommand",
    "Usage",
    "affected",
    "alternatives",
    "announcement",
    "describe_owner",
    "fields_in",
    "grammar",
    "grammar_of",
    "handles",
    "imports_in",
    "is_keyword",
    "is_object",
    "is_within",
    "join",
    "listed",
    "mentions",
    "module_key",
    "nearest",
    "readings",
    "shell_commands",
    "syntax_tree",
    "text_of",
    "token_after",
    "tokens",
    "tokens_on_line",
    "usages",
    "whole_word",
    "words_in",
]
