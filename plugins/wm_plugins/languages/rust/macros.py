"""Outlines macros. Nothing is expanded: arguments are read as code where they parse as code."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from wm import ANY_NAME, TYPE_KINDS, Expr, Op
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.expressions import ExpressionOutliner, within
from wm_plugins.languages.rust.forms import EXPANSION, TAKES_CALLS_APART, path, standard, type_of

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_NOISE = re.compile(r'//.*|"(?:[^"\\]|\\.)*"')
_WORD = re.compile(r"\$?\w+(?:!(?!=))?")
_ITEM_START = re.compile(r"\b(?:fn|struct|enum|union|impl|trait|mod|use|type|const|static)\b|\w!")
# The parts of a macro's body in which it can name a type to add to.
_EXTENDING = re.compile(r"\bimpl\b[^{;]*|!\s*[({\[][^;]*")
_NAMED_BY_CALLER = re.compile(r"\b(?:fn|const|type)\s+\$")
_MATCHED_MEMBER = re.compile(r"(?:\.|::)\s*\$\w+\s*:\s*(?:ident|tt)\b")
_INNER_MACRO = re.compile(r"\smacro_rules!\s*(\w+)")
_GLOB = re.compile(r"(?<!super)::\*")
_IMPLEMENTED = re.compile(r"\b([A-Z]\w*)(?:<[^{;\n]*>)?\s+for\b")
_PINNING = ("pin", "pin_mut")
_KEYWORDS = ("macro_rules!", "if!", "while!", "return!", "match!", "in!")


class MacroOutliner(ExpressionOutliner):
    _parser: Parser | None = None
    _terminated = b""

    def items(self, node: Node, scope: int) -> None:
        raise NotImplementedError

    def words(self, node: Node) -> tuple[str, ...]:
        """Those that could become names. Macros keep their `!`, and `$name!` could be any."""
        words = set(_WORD.findall(_NOISE.sub(" ", self.text(node))))
        kept = (x for x in words if (x[0] != "$" or x[-1] == "!") and x not in _KEYWORDS)
        return tuple(sorted(kept))

    def on_macro_definition(self, node: Node, scope: int) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        text, words = self.text(node), self.words(node)
        if _NAMED_BY_CALLER.search(text):
            words += (ANY_NAME,)
        words += tuple(f"impl {trait}" for trait in _IMPLEMENTED.findall(text))
        if _MATCHED_MEMBER.search(text):
            words += (TAKES_CALLS_APART,)
        if _GLOB.search(text):
            words += ("$glob!",)  # like a call of an unknown macro, it can bring any name
        signature, traits = f"macro_rules! {name}", ("macro", "pub")
        bases = _type_names(_WORD.findall(" ".join(_EXTENDING.findall(text))))
        bases += tuple(_INNER_MACRO.findall(text))
        self.define(
            name, "function", node, scope, None, signature, traits, bases=bases, keywords=words
        )
        return None

    def _called(self, node: Node, scope: int) -> str:
        """Record the call, under a name that no function has, and return the macro's last name."""
        first, *rest = f"{self.text(node.child_by_field_name('macro'))}!".split("::")
        name = (rest or [first])[-1]
        self.refer(path(first, *rest), name, "call", node, scope)
        return name[:-1]

    def _expansion(self, macro: str, node: Node, scope: int, words: tuple[str, ...]) -> int:
        return self.define(EXPANSION, "wildcard", node, scope, macro, keywords=words)

    # In place of items

    def item_macro(self, node: Node, scope: int) -> None:
        macro, tokens = self._called(node, scope), node.children[-1]
        # Here, a name such as `error!` is not that of the well-known macro.
        if macro in known.EXPRESSION_MACROS or macro == "compile_error":
            return
        if macro == "include":
            self.mention_file(self.text(tokens).strip('()" \n'), node, scope)
        first = len(self.definitions)
        traits = ("wraps",) if self._wrapped_items(macro, tokens, scope) else ()
        if traits:
            made = [x for x in self.definitions[first:] if x.scope == scope]
            words = types = tuple(x.name for x in made if x.kind in TYPE_KINDS)
            for number in range(first, len(self.definitions)):
                self._retype_static(number, macro, scope)
        else:
            words = self.words(tokens)
            types = _type_names(words)
        self.amend(self._expansion(macro, node, scope, words), bases=types, traits=traits)

    def _wrapped_items(self, macro: str, tokens: Node, scope: int) -> bool:
        groups = [tokens]
        if macro in known.BRANCHING_MACROS:
            groups = [x for x in tokens.named_children if self.source[x.start_byte] == ord("{")]
            self.guard(tokens, expects_absence=False)
        elif macro in known.QUOTING_MACROS or not _ITEM_START.search(self.text(tokens)):
            return False
        roots = [self._reparse(x.children[0], x.children[-1], inside=True) for x in groups]
        if not roots or not all(root and all(map(_is_item, self.parts(root))) for root in roots):
            return False
        for root in filter(None, roots):
            self.items(root, scope)
        return True

    def _retype_static(self, number: int, macro: str, scope: int) -> None:
        """A macro that declares a static usually wraps its type."""
        definition = self.definitions[number]
        if definition.scope == scope and "static" in definition.traits:
            key = standard("thread::LocalKey", definition.value)
            self.amend(number, value=key if macro == "thread_local" else None)

    def mention_file(self, file: str, node: Node, scope: int) -> None:
        """Let a file that is loaded by its path find out who loads it."""
        self.mention(file.rpartition("/")[2].removesuffix(".rs"), node, scope)

    def mention(self, word: str, node: Node, scope: int) -> None:
        """Let a search for files that store this word find this one."""
        self.refer((Op.MEMBER, None, word), word, "store", node, scope)

    # In place of statements and expressions

    def statement_macro(self, node: Node, scope: int, block: int) -> tuple[Expr, int]:
        """Returns the macro's value and the scope of the statements that follow."""
        macro, tokens = self.text(node.child_by_field_name("macro")), node.children[-1]
        macro = macro.rpartition("::")[2]
        if macro in known.DECLARING_MACROS and macro not in known.BRANCHING_MACROS:
            self.item_macro(node, block)
            return None, scope
        value = self.on_macro_invocation(node, scope)
        if _is_inert(macro):
            return value, scope
        self._expansion(macro, node, block, self.words(tokens))
        after = self.open_scope(node, scope)
        for name in self._rebound(tokens):
            pinned = standard("pin::Pin", type_of(name)) if macro in _PINNING else None
            self.define(name, "variable", node, after, pinned)
        return value, after

    def _rebound(self, tokens: Node) -> set[str]:
        """The names that a macro may bind anew: those not merely the start of a longer value."""
        text = _NOISE.sub(" ", self.text(tokens))
        outside_blocks = re.sub(r"=>\s*\{[^{}]*\}", " ", text)
        names = re.findall(r"(?<![\w.&])([a-z_]\w*)\b(?!\s*[.(!]|::)", outside_blocks)
        return set(names) - {"self"}

    def on_macro_invocation(self, node: Node, scope: int) -> Expr:
        macro, tokens = self._called(node, scope), node.children[-1]
        if macro in known.QUOTING_MACROS or tokens.child_count < 3:
            return None
        if macro in known.DECLARING_MACROS:
            self._expansion(macro, node, scope, self.words(tokens))
            return None
        if macro in known.EXPRESSION_MACROS:
            values = self._arguments(tokens, scope)
            return standard("string::String") if macro == "format" else _result(macro, values)
        first = len(self.references)
        inside = self.open_scope(node, scope)
        if not _is_inert(macro):
            self.open_scopes.add(inside)
            self._expansion(macro, node, inside, ())
        values = self._arguments(tokens, inside)
        # `a.b = 1` may be anything to an unfamiliar macro, but a call is a call.
        self.references[first:] = [x for x in self.references[first:] if x.use == "call"]
        return within(inside, _result(macro, values))

    def _arguments(self, tokens: Node, scope: int) -> list[Expr]:
        children = tokens.children
        if not any(x.type in ("token_tree", ".", "::") for x in children):
            names = (x for x in tokens.named_children if x.type in ("identifier", "self"))
            return [self.text(x) for x in names] if len(children) == 3 else []
        if root := self._reparse(children[0], children[-1], inside=False):
            whole = root.named_children[0].named_children[:1]
            if whole and whole[0].type != "block":
                return [self._argument(part, scope) for part in self.parts(whole[0])]
            self.visit_children(root, scope)
        else:
            self._fragments(children[1:-1], scope)
        return []

    def _argument(self, node: Node, scope: int) -> Expr:
        """In `name = value`, the name is the macro's to interpret."""
        if node.type == "assignment_expression" and node.children[0].type == "identifier":
            return self.field(node, "right", scope)
        return self.visit(node, scope)

    def _fragments(self, tokens: list[Node], scope: int) -> None:
        """Read what can be read of a syntax like `select!`'s: `pattern = value => handler,`."""
        start, inside = 0, scope
        for end, token in enumerate([*tokens, None]):
            ends_block = end == start + 1 and self.source[tokens[start].start_byte] == ord("{")
            if token is not None and token.type not in (",", ";", "=", "=>") and not ends_block:
                continue
            fragment = tokens[start:end]
            start = end if ends_block and token and token.type != "," else end + 1
            if not fragment:
                continue
            is_pattern = token is not None and token.type in ("=", "=>") and not ends_block
            is_value = end > len(fragment) and tokens[end - len(fragment) - 1].type == "="
            root = None
            if is_value or not is_pattern:
                root = self._reparse(fragment[0], fragment[-1], inside=False)
            if root:
                self.visit_children(root, inside)
                continue
            inside = self.open_scope(fragment[0], inside)
            for name in {name for each in fragment for name in self._rebound(each)}:
                self.define(name, "variable", fragment[0], inside)

    def _reparse(self, first: Node, last: Node, *, inside: bool) -> Node | None:
        """Parse from one token to another, or between them, in place. None if it is not code."""
        from tree_sitter import Parser, Range

        if self._parser is None:
            self._parser = Parser(self._grammar)
            self._terminated = self.repaired() + b";"
        if inside:
            span = (first.end_point, last.start_point, first.end_byte, last.start_byte)
        else:
            span = (first.start_point, last.end_point, first.start_byte, last.end_byte)
        if span[2] > span[3]:
            return None
        size = len(self._terminated)
        semicolon = Range(span[1], (span[1][0], span[1][1] + 1), size - 1, size)
        self._parser.included_ranges = [Range(*span), semicolon]
        root = self._parser.parse(self._terminated).root_node
        return None if root.has_error else root


def _is_inert(macro: str) -> bool:
    return macro in known.INERT_MACROS or (macro.startswith("assert_") and "match" not in macro)


def _is_item(node: Node) -> bool:
    if node.type == "expression_statement":
        return node.children[0].type == "macro_invocation"
    return node.type != "let_declaration"


def _type_names(words: Iterable[str]) -> tuple[str, ...]:
    """As `bases`, these let the index find a macro from the types that it may extend."""
    return tuple(sorted({word for word in words if word[:1].isupper()}))


def _result(macro: str, values: list[Expr]) -> Expr:
    first = values[0] if values else None
    if macro == "vec":
        return standard("vec::Vec", type_of(first))
    if macro == "pin":
        return standard("pin::Pin", type_of(first))
    if macro in ("ready", "try"):
        return (Op.ITEM, first, macro)
    return None
