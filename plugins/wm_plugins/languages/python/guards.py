"""Outlines the statements under which a name may be absent on purpose."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wm import Expr, Guard, Op
from wm_plugins.languages.python.expressions import ExpressionOutliner, result

if TYPE_CHECKING:
    from tree_sitter import Node

_VERSION_TEST = re.compile(r"sys\.version_info (>=|<) \(3, (\d+)\)")
_CATCHES_ABSENCE = re.compile(r"\b(?:Import|ModuleNotFound|Attribute|Name|Type)Error\b")
_EXPECTS_FAILURE = re.compile(r"(?i)raises|suppress|\bpatch\b")
_LEAVES = {"return_statement", "raise_statement", "continue_statement", "call"}
_SUPPRESSION = (
    rb"# ?(?:(?:type|pyright|ty): ?ignore(?!\[(?!attr|import|call|name|rep|unres))"
    rb"|pylint: ?disable=no-)"
)


class GuardOutliner(ExpressionOutliner):
    def finish(self) -> None:
        self.guard_marked_lines(_SUPPRESSION)

    def on_with_statement(self, node: Node, scope: int) -> Expr:
        is_async = self.source.startswith(b"async", node.start_byte)
        clause = self.parts(node)[0]
        for item in self.parts(clause):
            manager = item.child_by_field_name("value")
            if manager is None or manager.type != "as_pattern":
                self.visit(manager, scope)
                continue
            subject, *_, target = self.parts(manager)
            entered = result(self.visit(subject, scope), "__aenter__" if is_async else "__enter__")
            self.bind(target, (Op.ITEM, entered, "await") if is_async else entered, scope)
        if _EXPECTS_FAILURE.search(text := self.text(clause)):
            is_expected = _CATCHES_ABSENCE.search(text) or re.search(r"create=|\bException\b", text)
            self.guard(node, expects_absence=bool(is_expected))
        self.field(node, "body", scope)
        return None

    def on_try_statement(self, node: Node, scope: int) -> Expr:
        handlers = [part for part in node.named_children if part.type.startswith("except")]
        body = node.child_by_field_name("body")
        caught = " ".join(self.signature(each, each.named_children[-1]) for each in handlers)
        only_imports = all("import" in each.type for each in self.parts(body))
        if _CATCHES_ABSENCE.search(caught) or (handlers and only_imports):
            self.guard(node, expects_absence=True)
        elif handlers:
            self.guard(node, expects_absence=False)
        self.visit_children(node, scope)
        return None

    def on_if_statement(self, node: Node, scope: int) -> Expr:
        condition, consequence, *alternatives = self.parts(node)
        if self.suffix == ".pyi":
            self._versioned(condition, consequence, alternatives, scope)
            return None
        conditions = [condition, *(each.child_by_field_name("condition") for each in alternatives)]
        if any(each and self.guard_if_conditional(each, node) for each in conditions):
            self._guard_the_rest(node, consequence)
        elif not scope and "__name__" not in self.text(condition):
            self.guard(node, expects_absence=False)  # a module's own branches choose by environment
        self.visit_children(node, scope)
        return None

    def _guard_the_rest(self, node: Node, consequence: Node) -> None:
        """After `if old_version: return`, the rest of the block is under that test too."""
        last = self.parts(consequence)[-1:]
        if last and last[0].type in _LEAVES and (block := node.parent):
            is_exit = last[0].type != "call" or re.search("skip|exit", self.text(last[0].child(0)))
            if is_exit:
                self.guards.append(Guard(node.start_point[0] + 1, block.end_point[0] + 1, False))

    def on_assert_statement(self, node: Node, scope: int) -> Expr:
        if "sys.platform" in self.text(node) and (block := node.parent):
            self.guard(node, expects_absence=True, until=block)
        self.visit_children(node, scope)
        return None

    def _versioned(
        self, condition: Node, consequence: Node, alternatives: list[Node], scope: int
    ) -> None:
        """In a stub, tags what a branch defines with the Python versions that have it."""
        outer = self.version_traits
        test = _VERSION_TEST.fullmatch(self.text(condition))
        if test:
            self.version_traits = (*outer, f"{test[1]}{test[2]}")
        self.visit(consequence, scope)
        if test:
            self.version_traits = (*outer, f"{'<' if test[1] == '>=' else '>='}{test[2]}")
        for alternative in alternatives:
            self.visit_children(alternative, scope)
        self.version_traits = outer
