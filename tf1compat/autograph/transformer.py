"""Rewrites a function's syntax tree so that its control flow and calls go through `autograph.operators`.

The block of an `if` or a loop becomes a nested function that declares the names it assigns `nonlocal`. The
operator then reads and writes those variables through closure cells.
"""

import ast
import copy
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from tf1compat.autograph.analysis import (
    FUNCTION_NODES,
    Liveness,
    find_assigned_members,
    find_assigned_names,
    walk_scope,
)
from tf1compat.autograph.jumps import lower_jumps

OPERATORS_NAME = "ag__"
_FRAME_INSPECTORS = {"locals", "vars", "eval", "exec"}
_UNSUPPORTED_NODES = ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr


def is_convertible(node: ast.FunctionDef | ast.Lambda) -> bool:
    """Return whether moving the parts of a function into nested functions keeps their meaning."""
    return not any(
        isinstance(child, _UNSUPPORTED_NODES)
        or (isinstance(child, ast.Call) and getattr(child.func, "id", "") in _FRAME_INSPECTORS and not child.args[1:])
        for child in walk_scope(node.body if isinstance(node.body, list) else [node.body])
    )


def _call_operator(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Name(OPERATORS_NAME, ast.Load()), name, ast.Load()), list(arguments), [])


def _make_parameters(names: Iterable[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def make_function_definition(name: str, parameters: Iterable[str], body: list[ast.stmt]) -> ast.stmt:
    """Return a `def` statement with positional `parameters`."""
    return ast.FunctionDef(name, _make_parameters(parameters), body, [], type_params=[])


def _make_lambda(body: ast.expr, *parameters: str) -> ast.expr:
    return ast.Lambda(_make_parameters(parameters), body)


def _make_tuple(items: Sequence[ast.expr]) -> ast.expr:
    return ast.Tuple(list(items), ast.Load())


class _FunctionTransformer(ast.NodeTransformer):
    """Transforms the body of one function. Each nested function gets a transformer of its own."""

    def __init__(self, function: ast.FunctionDef | ast.Lambda, class_name: str) -> None:
        self._function, self._class_name = function, class_name
        self._block_numbers = itertools.count()
        self._global_names: set[str] = set()
        self._live_names: dict[ast.stmt, set[str]] = {}

    def transform(self) -> None:
        function = self._function
        if isinstance(function, ast.Lambda):
            function.body = self.visit(function.body)
            return
        declarations = [node for node in walk_scope(function.body) if isinstance(node, ast.Global | ast.Nonlocal)]
        self._global_names = {name for node in declarations if isinstance(node, ast.Global) for name in node.names}
        body = lower_jumps(function.body)
        self._live_names = Liveness(body, {name for node in declarations for name in node.names}).live_names
        # `nonlocal` needs a binding in this function, even one that never runs.
        targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in sorted(find_assigned_names(body))]
        bindings = [ast.If(ast.Constant(False), [ast.Assign(targets, ast.Constant(None))], [])] if targets else []
        function.body = [*declarations, *bindings, *self._visit_block(body)]

    def _visit_block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return self.generic_visit(ast.Module(list(block), [])).body  # type: ignore[attr-defined]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, FUNCTION_NODES | ast.ClassDef):
            if isinstance(node, ast.FunctionDef | ast.Lambda) and is_convertible(node):
                transform_function(node, self._class_name)
            return node
        result = super().visit(node)
        for new_node in result if isinstance(result, list) else [result]:
            ast.copy_location(new_node, node)
        return result

    # Statements

    def visit_Global(self, node: ast.stmt) -> ast.stmt:
        return ast.Pass()  # Moved to the top of the function.

    visit_Nonlocal = visit_Global

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        # An annotated name cannot be nonlocal.
        return self.generic_visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass()

    def _define_block(self, block: list[ast.stmt], *parameters: str) -> tuple[ast.stmt, ast.expr]:
        """Return the definition of a function that runs `block`, and its name."""
        names = find_assigned_names(block)
        local_names, global_names = sorted(names - self._global_names), sorted(names & self._global_names)
        body: list[ast.stmt] = [ast.Nonlocal(local_names)] if local_names else []
        body += [ast.Global(global_names)] if global_names else []
        body += self._visit_block(block) or [ast.Pass()]
        name = f"ag__block_{next(self._block_numbers)}"
        return make_function_definition(name, parameters, body), ast.Name(name, ast.Load())

    def _describe_state(self, node: ast.stmt, block: list[ast.stmt]) -> ast.expr:
        """Return an expression for the variables and members that `block` assigns."""
        names = sorted(find_assigned_names(block) - self._global_names)
        cells = _make_lambda(_make_tuple([ast.Name(name, ast.Load()) for name in names]))
        live_names = [ast.Constant(self._mangle(name)) for name in names if name in self._live_names[node]]
        members = [
            _call_operator("AttributeSlot", _make_lambda(target.value), ast.Constant(self._mangle(target.attr)))
            if isinstance(target, ast.Attribute)
            else _call_operator("ItemSlot", _make_lambda(target.value), target.slice)
            for target in copy.deepcopy(find_assigned_members(block))
        ]
        return _call_operator("BlockState", cells, _make_tuple(live_names), _make_tuple(members))

    def _mangle(self, name: str) -> str:
        is_private = self._class_name and name.startswith("__") and not name.endswith("__")
        return f"_{self._class_name.lstrip('_')}{name}" if is_private else name

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        state = self._describe_state(node, node.body + node.orelse)
        (if_true, true_name), (if_false, false_name) = self._define_block(node.body), self._define_block(node.orelse)
        call = _call_operator("run_if", self.visit(node.test), true_name, false_name, state)
        return [if_true, if_false, ast.Expr(call)]

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        state, options = self._describe_state(node, node.body), self._pop_loop_options(node)
        body, body_name = self._define_block(node.body)
        call = _call_operator("run_while", _make_lambda(self.visit(node.test)), body_name, state, options)
        return [body, ast.Expr(call)]

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        options = self._pop_loop_options(node)
        block = [ast.copy_location(ast.Assign([node.target], ast.Name("ag__item", ast.Load())), node), *node.body]
        state = self._describe_state(node, block)
        body, body_name = self._define_block(block, "ag__item")
        test = _make_lambda(self.visit(getattr(node, "extra_tests", [ast.Constant(True)])[0]))
        return [body, ast.Expr(_call_operator("run_for", self.visit(node.iter), test, body_name, state, options))]

    @staticmethod
    def _pop_loop_options(loop: ast.While | ast.For) -> ast.expr:
        """Remove a `set_loop_options` call from the loop's body, and return it; it evaluates to the options."""
        for statement in loop.body:
            match statement:
                case ast.Expr(ast.Call(ast.Name("set_loop_options") | ast.Attribute(attr="set_loop_options")) as call):
                    loop.body.remove(statement)
                    return call
        return ast.Dict([], [])

    # Expressions

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        name = "evaluate_and" if isinstance(node.op, ast.And) else "evaluate_or"
        *operands, result = map(self.visit, node.values)
        for operand in reversed(operands):
            result = _call_operator(name, operand, _make_lambda(result))
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _call_operator("evaluate_not", self.visit(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        branches = [_make_lambda(self.visit(branch)) for branch in (node.body, node.orelse)]
        return _call_operator("evaluate_conditional", self.visit(node.test), *branches)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1:
            # `a < b < c` becomes `(lambda x: a < x and x < c)(b)`, which evaluates `b` once.
            middle = ast.Name(f"ag__operand_{next(self._block_numbers)}", ast.Load())
            first = ast.Compare(node.left, node.ops[:1], [middle])
            others = ast.Compare(middle, node.ops[1:], node.comparators[1:])
            body = ast.fix_missing_locations(ast.copy_location(ast.BoolOp(ast.And(), [first, others]), node))
            return ast.Call(_make_lambda(self.visit(body), middle.id), [self.visit(node.comparators[0])], [])
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            name = "evaluate_equal" if isinstance(node.ops[0], ast.Eq) else "evaluate_not_equal"
            return _call_operator(name, self.visit(node.left), self.visit(node.comparators[0]))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        parameters = self._function.args.posonlyargs + self._function.args.args
        if getattr(node.func, "id", "") == "super" and not node.args and parameters:
            node.args = [ast.Name("__class__", ast.Load()), ast.Name(parameters[0].arg, ast.Load())]
            return node
        self.generic_visit(node)
        node.func = ast.copy_location(_call_operator("convert_callable", node.func), node.func)
        return node


def transform_function(function: ast.FunctionDef | ast.Lambda, class_name: str = "") -> None:
    """Rewrite `function` in place. `class_name` is that of the enclosing class, which mangles private names."""
    _FunctionTransformer(function, class_name).transform()
