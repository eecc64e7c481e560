"""Replaces `break`, `continue` and `return` with flags, so that each block runs to its end."""

import ast
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tf1compat.autograph.analysis import walk_scope

FLAG_PREFIX = "ag__flag_"
RETURN_VALUE = "ag__return_value"
_RETURNED = FLAG_PREFIX + "returned"


class _LoopFlags(NamedTuple):
    broke: str
    continued: str


def _assign(name: str, value: ast.expr | bool, location: ast.AST) -> ast.stmt:
    value = ast.Constant(value) if isinstance(value, bool) else value
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), location)


def _test_none_set(flags: set[str]) -> list[ast.expr]:
    return [ast.UnaryOp(ast.Not(), ast.Name(flag, ast.Load())) for flag in sorted(flags)]


def _join_tests(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]


def _guard(block: list[ast.stmt], flags: set[str]) -> list[ast.stmt]:
    """Return statements that run `block` unless one of `flags` is set."""
    if not (block and flags):
        return block
    return [ast.copy_location(ast.If(_join_tests(_test_none_set(flags)), block, []), block[0])]


class _JumpLowering:
    """Each method returns new statements, and the flags that they may set."""

    def __init__(self) -> None:
        self._loop_numbers = itertools.count()

    def lower_block(self, block: Sequence[ast.stmt], loop: _LoopFlags) -> tuple[list[ast.stmt], set[str]]:
        lowered: list[ast.stmt] = []
        for index, statement in enumerate(block):
            statements, flags = self._lower_statement(statement, loop)
            lowered += statements
            if flags:
                remainder, later_flags = self.lower_block(block[index + 1 :], loop)
                return lowered + _guard(remainder, flags), flags | later_flags
        return lowered, set()

    def _lower_statement(self, node: ast.stmt, loop: _LoopFlags) -> tuple[list[ast.stmt], set[str]]:
        match node:
            case ast.Return():
                value = _assign(RETURN_VALUE, node.value or ast.Constant(None), node)
                return [value, _assign(_RETURNED, True, node)], {_RETURNED}
            case ast.Break() | ast.Continue():
                flag = loop.broke if isinstance(node, ast.Break) else loop.continued
                return [_assign(flag, True, node)], {flag}
            case ast.While() | ast.For():
                return self._lower_loop(node, loop)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return [node], set()
        flags: set[str] = set()
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                if block := getattr(part, field, None):
                    block, block_flags = self.lower_block(block, loop)
                    is_try_else = field == "orelse" and not isinstance(node, ast.If)
                    setattr(part, field, _guard(block, flags) if is_try_else else block)
                    flags |= block_flags
        return [node], flags

    def _lower_loop(self, node: ast.While | ast.For, outer: _LoopFlags) -> tuple[list[ast.stmt], set[str]]:
        number = next(self._loop_numbers)
        loop = _LoopFlags(f"{FLAG_PREFIX}broke_{number}", f"{FLAG_PREFIX}continued_{number}")
        body, flags = self.lower_block(node.body, loop)
        node.body = [_assign(loop.continued, False, node), *body] if loop.continued in flags else body
        exit_flags = flags - {loop.continued}
        if isinstance(node, ast.While):
            node.test = _join_tests([*_test_none_set(exit_flags), node.test])
        elif exit_flags:
            node.extra_tests = [_join_tests(_test_none_set(exit_flags))]  # type: ignore[attr-defined]
        else_block, else_flags = self.lower_block(node.orelse, outer)
        node.orelse = []
        setup = [_assign(loop.broke, False, node)] if loop.broke in flags else []
        return [*setup, node, *_guard(else_block, exit_flags)], (flags & {_RETURNED}) | else_flags


def lower_jumps(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return a function body whose only jump is a final `return`. A `for` gets its exit test as `extra_tests`."""
    lowering, no_loop = _JumpLowering(), _LoopFlags("", "")
    if not any(isinstance(node, ast.Return) and node is not body[-1] for node in walk_scope(body)):
        final_return = body[-1:] if isinstance(body[-1], ast.Return) else []
        return lowering.lower_block(body[: len(body) - len(final_return)], no_loop)[0] + final_return
    return [
        _assign(_RETURNED, False, body[0]),
        _assign(RETURN_VALUE, ast.Constant(None), body[0]),
        *lowering.lower_block(body, no_loop)[0],
        ast.copy_location(ast.Return(ast.Name(RETURN_VALUE, ast.Load())), body[-1]),
    ]
