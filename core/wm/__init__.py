"""wm: memory and guard for coding agents. This module, `wm.cli` and `wm.kit` are the plugin API."""

from wm import hookspecs
from wm.agents import AgentEvent, Client, CommandResult, Edit, Launch, ManagedClient, Reply, Step
from wm.checking import Change, Check, Finding, Linter, Severity, check, introduced
from wm.code.language import Language
from wm.code.outline import (
    ANY_NAME,
    FORWARDING_KINDS,
    FUNCTION_KINDS,
    TYPE_KINDS,
    Declarations,
    Definition,
    Expr,
    Guard,
    Kind,
    Op,
    Outline,
    Reference,
    Scope,
    Use,
    dotted,
    last_name,
)
from wm.code.resolver import Resolver
from wm.code.snapshot import Snapshot
from wm.code.source import Source, Symbol
from wm.code.values import (
    UNKNOWN,
    Answer,
    Container,
    Missing,
    Module,
    Place,
    Thing,
    Value,
    Values,
    found,
    sources_of,
)
from wm.code.vocabulary import Library, libraries_with
from wm.config import user_folder
from wm.context import Note
from wm.database import Damaged, Database, emptied, schema_editor, schema_version
from wm.diagnosis import Diagnosis
from wm.domains import Axis, DomainModel, Entity, Example, Records, Role, Situation, Verb
from wm.errors import OutOfTime, WmError
from wm.files import Unreadable, normalise, read_text, stamp, write_text
from wm.hookspecs import hookimpl
from wm.journal import (
    BLANK,
    ERASED,
    FOREIGN,
    Author,
    Event,
    Head,
    HeadMoved,
    Journal,
    Json,
    Storage,
    StorageBackend,
    Stream,
    content_id,
)
from wm.masking import mask, mask_text
from wm.operations import contained, current_operation, operation
from wm.outcomes import Outcome, OutcomeReader, Tally
from wm.plugins import PLUGIN_API
from wm.project import Project
from wm.projections import Projection, View
from wm.rules import Correction, Evidence, Learner, Rule, RuleFile, RuleType
from wm.settings import Setting
from wm.tools import Tool
from wm.vcs import git, git_ignores, git_paths
from wm.version import __version__

__all__ = [
    "ANY_NAME",
    "BLANK",
    "ERASED",
    "FOREIGN",
    "FORWARDING_KINDS",
    "FUNCTION_KINDS",
    "PLUGIN_API",
    "TYPE_KINDS",
    "UNKNOWN",
    "AgentEvent",
    "Answer",
    "Author",
    "Axis",
    "Change",
    "Check",
    "Client",
    "CommandResult",
    "Container",
    "Correction",
    "Damaged",
    "Database",
    "Declarations",
    "Definition",
    "Diagnosis",
    "DomainModel",
    "Edit",
    "Entity",
    "Event",
    "Evidence",
    "Example",
    "Expr",
    "Finding",
    "Guard",
    "Head",
    "HeadMoved",
    "Journal",
    "Json",
    "Kind",
    "Language",
    "Launch",
    "Learner",
    "Library",
    "Linter",
    "ManagedClient",
    "Missing",
    "Module",
    "Note",
    "Op",
    "OutOfTime",
    "Outcome",
    "OutcomeReader",
    "Outline",
    "Place",
    "Project",
    "Projection",
    "Records",
    "Reference",
    "Reply",
    "Resolver",
    "Role",
    "Rule",
    "RuleFile",
    "RuleType",
    "Scope",
    "Setting",
    "Severity",
    "Situation",
    "Snapshot",
    "Source",
    "Step",
    "Storage",
    "StorageBackend",
    "Stream",
    "Symbol",
    "Tally",
    "Thing",
    "Tool",
    "Unreadable",
    "Use",
    "Value",
    "Values",
    "Verb",
    "View",
    "WmError",
    "__version__",
    "check",
    "contained",
    "content_id",
    "current_operation",
    "dotted",
    "emptied",
    "found",
    "git",
    "git_ignores",
    "git_paths",
    "hookimpl",
    "hookspecs",
    "introduced",
    "last_name",
    "libraries_with",
    "mask",
    "mask_text",
    "normalise",
    "operation",
    "read_text",
    "schema_editor",
    "schema_version",
    "sources_of",
    "stamp",
    "user_folder",
    "write_text",
]
