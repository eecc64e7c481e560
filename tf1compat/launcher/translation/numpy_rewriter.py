"""Rewriting the operators and calls whose meaning changed in NumPy 2."""

import ast
import builtins
import copy
import itertools
import operator
from collections.abc import Sequence
from typing import Any, TypeGuard

from tf1compat.launcher.translation.numpy1 import operators
from tf1compat.launcher.translation.rewriter import Rewriter, assign, load
from tf1compat.launcher.translation.scopes import Kind, ScopeAnalysis, get_dotted_name

_OPERATOR_NAMES: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
}
_NUMPY_MODULES = ("numpy", "scipy", "pylab")
_MAX_FORMULA_NODE_COUNT = 32
_MATH_REDUCTIONS = {"dist", "fsum", "prod", "sumprod"}
_LOGGING_METHODS = {"debug", "error", "info", "warn", "warning"}
_SUMMARY_FIELD = "simple_value"
_REMOVED_METHODS = {"itemset", "newbyteorder", "ptp", "tostring"}


def _find_slice_lists(tree: ast.Module) -> set[str]:
    """Return the names of the variables that are built from `slice` objects."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Assign(
                targets=[ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name))], value=value
            ) | ast.Expr(ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"), args=[value])) if any(
                getattr(part, "id", "") == "slice" for part in ast.walk(value)
            ):
                names.add(name)
    return names


def _find_inputs(assignments: list[tuple[str, list[str]]]) -> list[str]:
    """Return the variables that consecutive assignments read before they assign to them."""
    inputs: dict[str, None] = {}
    assigned = set()
    for target, variables in assignments:
        inputs |= dict.fromkeys(name for name in variables if name not in assigned)
        assigned.add(target)
    return list(inputs)


class NumpyRewriter(Rewriter):
    """Gives a module NumPy 1's promotion, conversions and functions, without changing NumPy."""

    def __init__(self, tree: ast.Module, is_fragment: bool, analysis: ScopeAnalysis | None = None) -> None:
        super().__init__(tree, analysis or ScopeAnalysis(tree, False, False), is_fragment)
        self._slice_lists = _find_slice_lists(tree)

    def is_native_operator(self, operation: ast.operator, left: Kind, right: Kind) -> bool:
        """Say whether an operator on these kinds means what it always did."""
        return type(operation) not in _OPERATOR_NAMES or Kind.COLLECTION in (left, right) or left | right in Kind.NUMBER

    def build_general_operator(
        self, operation: ast.operator, left: ast.expr, right: ast.expr, is_in_place: bool = False
    ) -> ast.expr:
        """Build the operator for any types. It runs in the caller's frame, which warnings and errors then name."""
        name = _OPERATOR_NAMES[type(operation)]
        function = getattr(operator, f"i{name.rstrip('_')}" if is_in_place else name)
        if function is operator.mod:
            function = operators.format_values
        return self.call(function, ast.Starred(self.call(operators.promote, left, right), ast.Load()))

    def select_fast_path(self, operation: ast.operator, kinds: Sequence[Kind]) -> tuple[ast.operator, Sequence[type]]:
        """Return the operator for ordinary operands, and the `fast_types` of `guard_operator`."""
        return operation, ()

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        variables = self._find_formula_variables(node) if self.is_repeated else None
        if not variables or not any(isinstance(operand, ast.BinOp) for operand in (node.left, node.right)):
            return self._rewrite_operator(node)
        native = copy.deepcopy(node)
        with self.enter(self.scope, False, self.allows_walrus):
            return ast.IfExp(self._test_numbers(variables), native, self._rewrite_operator(node))

    def visit_block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Let consecutive assignments of formulas share one test of the variables that they start from."""
        if not self.is_repeated:
            return super().visit_block(statements)
        result: list[ast.stmt] = []
        formulas = [(statement, self._get_assigned_formula(statement)) for statement in statements]
        for is_formula, group in itertools.groupby(formulas, lambda pair: pair[1] is not None):
            pairs = list(group)
            block = [statement for statement, _ in pairs]
            if inputs := is_formula and _find_inputs([formula for _, formula in pairs if formula]):
                native = copy.deepcopy(block)
                guarded = ast.If(self._test_numbers(inputs), native, super().visit_block(block))
                result.append(ast.copy_location(guarded, native[0]))
            else:
                result += super().visit_block(block)
        return result

    def _get_assigned_formula(self, statement: ast.stmt) -> tuple[str, list[str]] | None:
        """Return the variable that `statement` assigns a formula to, and the formula's variables of unknown kind."""
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp() as formula):
                pass
            case ast.AugAssign(target=ast.Name(id=name), op=operation, value=value):
                formula = ast.BinOp(load(name), operation, value)
            case _:
                return None
        variables = self._find_formula_variables(formula)
        return None if variables is None else (name, variables)

    def _test_numbers(self, variables: list[str]) -> ast.expr:
        """Build one test for each variable of a formula, which is cheaper than one for each operator."""
        tests = [self.test_type(load(name), (float, int)) for name in variables]
        return ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]

    def _find_formula_variables(self, node: ast.BinOp) -> list[str] | None:
        """Return the variables of unknown kind, or None unless `node` is arithmetic on variables and constants."""
        worklist: list[ast.expr] = [node]
        variables: dict[str, None] = {}
        for part in worklist:
            if isinstance(part, ast.BinOp) and self._is_native_on_numbers(part):
                worklist += [part.left, part.right]
            elif isinstance(part, ast.Name) and self.scope.find_binding_scope(part.id) and not self.is_fragment:
                if self.get_kind(part) not in Kind.NUMBER:
                    variables[part.id] = None
            elif not isinstance(part, ast.Constant) or self.get_kind(part) not in Kind.NUMBER:
                return None
            if len(worklist) > _MAX_FORMULA_NODE_COUNT:
                return None
        return list(variables)

    def _is_native_on_numbers(self, node: ast.BinOp) -> bool:
        is_float = isinstance(node.right, ast.Constant) and isinstance(node.right.value, float)
        return self.is_native_operator(node.op, Kind.NUMBER, Kind.FLOAT if is_float else Kind.NUMBER)

    def _rewrite_operator(self, node: ast.BinOp) -> ast.expr:
        operands = self.visit_operands(node.left, node.right)
        (node.left, node.right), kinds = zip(*operands)
        if isinstance(node.op, ast.Mod) and kinds[0] == Kind.COLLECTION:
            return self._rewrite_formatting(node, kinds[1])
        native, fast_types = self.select_fast_path(node.op, kinds)
        if self.is_native_operator(node.op, *kinds):
            node.op = native
            return node
        return self.guard_operator(
            operands,
            lambda left, right: ast.BinOp(left, native, right),
            lambda left, right: self.build_general_operator(node.op, left, right),
            fast_types,
        )

    def _rewrite_formatting(self, node: ast.BinOp, values_kind: Kind) -> ast.expr:
        """Let `%f` and `%d` take an array of one element."""
        template = node.left.value if isinstance(node.left, ast.Constant) else "%f"
        if values_kind in Kind.NUMBER or "%" not in str(template).replace("%s", "").replace("%r", ""):
            return node
        return self.call(operators.format_values, node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        kinds = self.get_kind(node.target), self.get_kind(node.value)
        self.generic_visit(node)
        native, fast_types = self.select_fast_path(node.op, kinds)
        if self.is_native_operator(node.op, *kinds):
            node.op = native
            return node
        hoisted: list[ast.stmt] = []
        stores: list[ast.stmt]
        target = node.target
        if isinstance(target, ast.Name) and (self.is_stable(node.value) or self.is_stable(target)):
            name, stores = target.id, []
        else:
            name, stores = self._hoist_target(target, hoisted)
        values = [load(name), self.hoist(node.value, hoisted)]
        update = ast.If(
            self.test_operands(kinds, values, values, fast_types),
            [ast.AugAssign(ast.Name(name, ast.Store()), native, values[1])],
            [assign(name, self.build_general_operator(node.op, values[0], values[1], is_in_place=True))],
        )
        return [*hoisted, update, *stores, *self.delete_temporaries(hoisted)]

    def _hoist_target(self, target: ast.expr, hoisted: list[ast.stmt]) -> tuple[str, list[ast.stmt]]:
        """Read `target` into a temporary. Return its name, and the statements that write it back."""
        name = self.create_temporary()
        read: ast.expr
        if isinstance(target, ast.Subscript):
            target.value, target.slice = self.hoist(target.value, hoisted), self.hoist(target.slice, hoisted)
            read, store = ast.Subscript(target.value, target.slice, ast.Load()), self._store_item(target, load(name))
        else:
            if isinstance(target, ast.Attribute):
                target.value = self.hoist(target.value, hoisted)
                read = ast.Attribute(target.value, target.attr, ast.Load())
            else:
                read = load(target.id)  # type: ignore[attr-defined]
            store = ast.Assign([target], load(name))
        hoisted.append(assign(name, read))
        return name, [store]

    def _rewrite_concatenation(self, name: str, addition: ast.BinOp) -> list[ast.stmt]:
        """Guard `name = name + value` as a statement: only in that form does Python extend a string in place."""
        kinds = self.get_kind(addition.left), self.get_kind(addition.right)
        hoisted: list[ast.stmt] = []
        left, right = values = [addition.left, self.hoist(self.visit(addition.right), hoisted)]
        update = ast.If(
            self.test_operands(kinds, values, values, ()),
            [assign(name, ast.BinOp(left, addition.op, right))],
            [assign(name, self.build_general_operator(addition.op, left, right))],
        )
        return [*hoisted, update, *self.delete_temporaries(hoisted)]

    def visit_Assign(self, node: ast.Assign) -> Any:
        match node.targets, node.value:
            case [ast.Name(id=name)], ast.BinOp(left=ast.Name() as left, op=ast.Add(), right=right) as addition:
                is_local = self.scope.is_function and left.id == name and self.is_stable(left)
                if is_local and not self.is_native_operator(addition.op, self.get_kind(left), self.get_kind(right)):
                    return self._rewrite_concatenation(name, addition)
        kind = self.get_kind(node.value)
        self.generic_visit(node)
        match node.targets:
            case [ast.Attribute(attr=name)] if name == _SUMMARY_FIELD:
                node.value = self.call(operators.convert_to_scalar, node.value)
            case [ast.Subscript(slice=index) as target] if kind != Kind.FLOAT and not _is_string(index):
                hoisted: list[ast.stmt] = []
                value = self.hoist(node.value, hoisted)
                target.value, target.slice = self.hoist(target.value, hoisted), self.hoist(index, hoisted)
                return [*hoisted, self._store_item(target, value), *self.delete_temporaries(hoisted)]
        return node

    def _store_item(self, target: ast.Subscript, value: ast.expr) -> ast.stmt:
        """Build an item assignment that is retried if NumPy 2 refuses it. A `try` costs nothing until it fails."""
        has_succeeded = self.call(operators.retry_assignment, target.value, target.slice, value)
        handler = ast.ExceptHandler(
            self.refer_to(Exception), None, [ast.If(ast.UnaryOp(ast.Not(), has_succeeded), [ast.Raise()], [])]
        )
        return ast.Try([ast.Assign([target], value)], [handler], [], [])

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        """Index with a list of slices or of index lists as with a tuple."""
        index = node.slice
        is_nested_list = isinstance(index, ast.List) and not all(isinstance(e, ast.Constant) for e in index.elts)
        is_slice_list = isinstance(index, ast.Name) and index.id in self._slice_lists
        self.generic_visit(node)
        if (is_nested_list or is_slice_list) and get_dotted_name(node.value):
            node.slice = self.call(operators.convert_index, node.value, node.slice)
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        """Compare an array with an empty list or a string as a whole."""
        if len(node.ops) > 1 or not isinstance(node.ops[0], ast.Eq | ast.NotEq):
            return self.generic_visit(node)
        right = node.comparators[0]
        operands = self.visit_operands(node.left, right)
        (node.left, node.comparators[0]), kinds = zip(*operands)
        is_empty = isinstance(right, ast.List | ast.Tuple) and not right.elts
        if Kind.OTHER not in kinds[0] or not (is_empty or _is_string(right)):
            return node
        function = operator.eq if isinstance(node.ops[0], ast.Eq) else operator.ne
        return self.guard_operator(
            operands,
            lambda left, right: ast.Compare(left, node.ops, [right]),
            lambda left, right: self.call(operators.compare_whole, self.refer_to(function), left, right),
            [list if is_empty else str],
        )

    def may_be_numpy_function(self, node: ast.expr) -> bool:
        root, *attributes = get_dotted_name(node).split(".")
        if root in self.analysis.imports:
            return self.analysis.imports[root].partition(".")[0] in _NUMPY_MODULES
        if not root or not self.analysis.has_star_import or self.scope.find_binding_scope(root):
            return False
        return (
            root in ("np", "numpy", "random", "linalg") if attributes else root == "sum" or root not in vars(builtins)
        )

    def get_builtin_name(self, node: ast.expr) -> str:
        """Return the name of the built-in that `node` refers to, or ""."""
        return node.id if isinstance(node, ast.Name) and not self.scope.find_binding_scope(node.id) else ""

    def visit_Call(self, node: ast.Call) -> Any:
        function, builtin = node.func, self.get_builtin_name(node.func)
        if scalar_indices := self._find_scalar_arguments(node):
            self.visit_fields(node, "func")
            node.args = [
                self._convert_to_scalar(value) if index in scalar_indices else self.visit(value)
                for index, value in enumerate(node.args)
            ]
            self.visit_fields(node, "keywords")
            return node
        adapts_function = self.may_be_numpy_function(function) or builtin == "sum"
        adapts_argument = builtin == "map" and bool(node.args)
        adapts_argument = adapts_argument and (
            self.may_be_numpy_function(node.args[0]) or self.get_builtin_name(node.args[0]) in ("float", "int")
        )
        self.generic_visit(node)
        if adapts_function:
            node.func = self.call(operators.adapt_function, node.func)
        elif isinstance(function, ast.Attribute) and function.attr in _REMOVED_METHODS:
            node.func = self.call(operators.get_method, function.value, ast.Constant(function.attr))
        if adapts_argument and not self.get_builtin_name(node.args[0]):
            node.args[0] = self.call(operators.adapt_function, node.args[0])
        elif adapts_argument and len(node.args) == 2 and not isinstance(node.args[1], ast.Starred):
            node.args[1] = self.call(operators.convert_to_scalars, node.args[1])
        return node

    def _find_scalar_arguments(self, node: ast.Call) -> Sequence[int]:
        """Return the indices of the arguments that the callee converts with `float` or `int`."""
        root, *attributes = get_dotted_name(node.func).split(".")
        module, _, name = ".".join([self.analysis.imports.get(root, root), *attributes]).rpartition(".")
        if not node.args or any(isinstance(value, ast.Starred) for value in node.args):
            return ()
        if self.get_builtin_name(node.func) in ("float", "int") or (module == "math" and name not in _MATH_REDUCTIONS):
            return range(len(node.args))
        if name in _LOGGING_METHODS and _is_string(template := node.args[0]):
            conversions = operators.list_conversions(template.value)[: len(node.args) - 1]
            return [index for index, code in enumerate(conversions, 1) if code not in "sra"]
        return ()

    def visit_keyword(self, node: ast.keyword) -> Any:
        node.value = self._convert_to_scalar(node.value) if node.arg == _SUMMARY_FIELD else self.visit(node.value)
        return node

    def _convert_to_scalar(self, node: ast.expr) -> ast.expr:
        """Rewrite `node` to give the element of an array that has one."""
        [operand] = self.visit_operands(node)
        if Kind.OTHER not in operand[1]:
            return operand[0]
        return self.guard_operator(
            [operand, (ast.Constant(0), Kind.INT)],
            lambda value, _: value,
            lambda value, _: self.call(operators.convert_to_scalar, value),
            (float, int, str),
        )

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module in ("numpy", "pylab") and not node.level and node.names[0].name == "*":
            return ast.Expr(self.call(operators.import_all, ast.Constant(node.module), self.call(globals)))
        return node


def _is_string(node: ast.expr) -> TypeGuard[Any]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
