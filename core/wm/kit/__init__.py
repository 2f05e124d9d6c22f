"""What several plugins share. The rest of the core never imports it."""

from wm.code.packing import words_in
from wm.kit.cataloguing import FileCatalogue
from wm.kit.describing import alternatives, describe_owner
from wm.kit.naming import nearest
from wm.kit.outliner import Outliner, grammar, handles
from wm.kit.paths import join
from wm.kit.scanning import mentions
from wm.kit.services import FindingLog, RuleBook
from wm.kit.telling import listed
from wm.kit.usage import Usage, usages

__all__ = [
    "FileCatalogue",
    "FindingLog",
    "Outliner",
    "RuleBook",
    "Usage",
    "alternatives",
    "describe_owner",
    "grammar",
    "handles",
    "join",
    "listed",
    "mentions",
    "nearest",
    "usages",
    "words_in",
]
