"""Rewriting the expressions whose meaning changed in Python 3."""

import ast
import io
import numbers
import operator
import re
from collections.abc import Sequence
from typing import Any

from tf1compat.launcher.translation import python2_syntax
from tf1compat.launcher.translation.numpy_rewriter import NumpyRewriter
from tf1compat.launcher.translation.python2 import builtin_functions, files, methods, operators, strings
from tf1compat.launcher.translation.python2_builtins import BUILTINS, CONSTRUCTORS
from tf1compat.launcher.translation.rewriter import load
from tf1compat.launcher.translation.scopes import Kind, ScopeAnalysis, get_dotted_name

_STATEMENT_HELPERS = {
    python2_syntax.PRINT_STATEMENT: files.print_values,
    python2_syntax.MAKE_EXCEPTION: builtin_functions.make_exception,
}
_ORDERINGS: dict[type, Any] = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_CHANGED_ATTRIBUTES = {"message", *methods.RENAMED_ATTRIBUTES, *methods.ITERATING_METHODS}
# What else was an instance of each type. NumPy's default integer was a subclass of int.
_FURTHER_TYPES = {"basestring": bytes, "bytes": bytes, "file": io.IOBase, "int": numbers.Integral, "str": bytes}

# The tables below go by the name of the called function or method. Each helper leaves other values alone.
_METHOD_HELPERS: dict[str, Any] = {
    "decode": strings.decode,
    "encode": strings.encode,
    "sort": methods.sort,
    "translate": strings.translate,
    "write": files.write,
}
_RESULT_CONVERTERS: dict[str, Any] = {
    **dict.fromkeys(("as_bytes", "check_output", "getvalue", "readline", "recv"), strings.to_native),
    **dict.fromkeys(("communicate", "readlines"), strings.to_native_nested),
    **dict.fromkeys(("SerializeToString", "tobytes", "tostring"), strings.to_native_binary),
    **dict.fromkeys(("BZ2File", "FastGFile", "GFile", "GzipFile", "Open", "extractfile", "open"), files.adapt_file),
}
_ARGUMENT_CONVERTERS: dict[str, Any] = {
    **dict.fromkeys(("BytesIO", "FromString", "MergeFromString", "ParseFromString"), strings.to_bytes),
    **dict.fromkeys(("add_summary", "communicate", "sendall"), strings.to_bytes),
    "BytesList": strings.to_bytes_nested,
    "py_func": methods.adapt_callback,
}


class ExpressionRewriter(NumpyRewriter):
    """Gives expressions Python 2's division, ordering, built-ins, methods and strings."""

    def __init__(self, tree: ast.Module, is_fragment: bool, future_features: set[str]) -> None:
        self._has_classic_division = "division" not in future_features
        super().__init__(tree, is_fragment, ScopeAnalysis(tree, True, self._has_classic_division))

    def _is_classic_division(self, operation: ast.operator) -> bool:
        return self._has_classic_division and isinstance(operation, ast.Div)

    def is_native_operator(self, operation: ast.operator, left: Kind, right: Kind) -> bool:
        if self._is_classic_division(operation):
            return left | right in Kind.NUMBER and (Kind.FLOAT in (left, right) or left | right == Kind.INT)
        return super().is_native_operator(operation, left, right)

    def select_fast_path(self, operation: ast.operator, kinds: Sequence[Kind]) -> tuple[ast.operator, Sequence[type]]:
        if not self._is_classic_division(operation) or Kind.FLOAT in kinds:
            return operation, ()
        return ast.FloorDiv(), [int]

    def build_general_operator(
        self, operation: ast.operator, left: ast.expr, right: ast.expr, is_in_place: bool = False
    ) -> ast.expr:
        if self._is_classic_division(operation):
            return self.call(operators.divide, left, right, ast.Constant(is_in_place))
        return super().build_general_operator(operation, left, right, is_in_place)

    def visit_Compare(self, node: ast.Compare) -> Any:
        relation = _ORDERINGS.get(type(node.ops[0]))
        if len(node.ops) > 1 or not relation:
            return super().visit_Compare(node)
        operands = self.visit_operands(node.left, node.comparators[0])
        (node.left, node.comparators[0]), kinds = zip(*operands)
        if kinds[0] | kinds[1] in Kind.NUMBER:
            return node
        if Kind.COLLECTION in kinds:
            return self.call(operators.order, self.refer_to(relation), node.left, node.comparators[0])
        return self.guard_operator(
            operands,
            lambda left, right: ast.Compare(left, node.ops, [right]),
            lambda left, right: self.call(operators.order, self.refer_to(relation), left, right),
        )

    def visit_Name(self, node: ast.Name) -> Any:
        if not isinstance(node.ctx, ast.Load):
            return node
        if node.id in _STATEMENT_HELPERS:
            return self.refer_to(_STATEMENT_HELPERS[node.id])
        return self._resolve_name(node, BUILTINS.get(node.id))

    def _resolve_name(self, node: ast.Name, builtin: Any) -> ast.expr:
        """Build the lookup of a name, for which `builtin`, unless it is None, is Python 2's built-in."""
        owner = self.scope.find_binding_scope(node.id)
        if owner and owner is not self.analysis.module:
            return node
        lookup: ast.expr = node
        if builtin is not None:
            lookup = self.refer_to(builtin)
            if owner or self.analysis.has_star_import or self.analysis.module.calls & {"exec", "execfile"}:
                get = ast.Attribute(self.call(globals), "get", ast.Load())
                lookup = ast.Call(get, [ast.Constant(node.id), lookup], [])
        if self.is_fragment or (self.scope.is_function and "exec" in self.scope.calls):  # it may be a local variable
            is_local = ast.Compare(ast.Constant(node.id), [ast.In()], [self.call(locals)])
            return ast.IfExp(is_local, ast.Subscript(self.call(locals), ast.Constant(node.id), ast.Load()), lookup)
        return lookup

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if get_dotted_name(node) == "os.fdopen":
            return self.refer_to(files.open_descriptor)
        self.generic_visit(node)
        if node.attr in _CHANGED_ATTRIBUTES and isinstance(node.ctx, ast.Load):
            return self.call(methods.get_attribute, node.value, ast.Constant(node.attr))
        return node

    def visit_iterable(self, node: ast.expr) -> ast.expr:
        """Rewrite what a loop iterates over. `range` need not build a list there."""
        if isinstance(node, ast.Call) and self.get_builtin_name(node.func) == "range":
            self.visit_fields(node, "args")
            return node
        return self._adapt_iterable(self.visit(node))

    def _adapt_iterable(self, node: ast.expr) -> ast.expr:
        is_variable = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return self.call(methods.adapt_iterable, node) if is_variable else node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        is_string = isinstance(node.ctx, ast.Load) and _is_bytes_field(node.value)
        super().visit_Subscript(node)
        return self.call(strings.to_native_nested, node) if is_string else node

    def visit_Call(self, node: ast.Call) -> Any:
        function, builtin = node.func, self.get_builtin_name(node.func)
        name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
        has_plain_arguments = not node.keywords and not any(isinstance(value, ast.Starred) for value in node.args)
        if builtin == "exec" and node.args:
            _use_writable_locals(node)
        if builtin in CONSTRUCTORS:
            self.visit_fields(node, "args", "keywords")
            node.func = self._resolve_name(load(builtin), CONSTRUCTORS[builtin])
            return node
        if isinstance(function, ast.Attribute) and name == "format" and _has_format_specification(function.value):
            self.visit_fields(node, "args", "keywords")
            node.func, node.args = self.refer_to(strings.format_template), [function.value, *node.args]
            return node
        if has_plain_arguments and (replacement := self._rewrite_common_call(node, builtin, name)):
            return replacement
        is_numpy_divide = name == "divide" and self.may_be_numpy_function(function)
        is_numpy_load = name == "load" and self.may_be_numpy_function(function)
        call = super().visit_Call(node)
        if is_numpy_divide and has_plain_arguments and len(node.args) == 2:
            return self.call(operators.divide_arrays, *node.args)
        if (
            is_numpy_load
            and len(node.args) < 5
            and all(keyword.arg not in (None, "encoding") for keyword in node.keywords)
        ):
            node.keywords.append(ast.keyword("encoding", ast.Constant("latin1")))
        if builtin in ("enumerate", "list", "tuple", "zip"):
            node.args = list(map(self._adapt_iterable, node.args))
        if isinstance(function, ast.Attribute) and name in ("eval", "run"):
            node.func = self.call(methods.adapt_fetch, node.func)
        if isinstance(function, ast.Attribute) and name in ("append", "extend") and _is_bytes_field(function.value):
            self._convert_first_argument(node, strings.to_bytes_nested)
        if name in _ARGUMENT_CONVERTERS:
            self._convert_first_argument(node, _ARGUMENT_CONVERTERS[name])
        if isinstance(function, ast.Attribute) and name in _METHOD_HELPERS:
            node.func, node.args = self.refer_to(_METHOD_HELPERS[name]), [function.value, *node.args]
        if name == "read" and isinstance(function, ast.Attribute):
            return self.call(strings.to_native_chunk if node.args else strings.to_native, call)
        return self.call(_RESULT_CONVERTERS[name], call) if name in _RESULT_CONVERTERS and not builtin else call

    def _rewrite_common_call(self, node: ast.Call, builtin: str, name: str) -> ast.expr | None:
        """Rewrite the calls that need more than a helper's name, or that inner loops make."""
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        if builtin in ("max", "min") and len(node.args) > 1:
            if all(isinstance(value, ast.BinOp) or self.get_kind(value) in Kind.NUMBER for value in node.args):
                self.visit_fields(node, "args")
                return node
            if len(node.args) == 2:
                function, general = node.func, self.visit(node.func)
                return self.guard_operator(
                    self.visit_operands(*node.args),
                    lambda *pair: ast.Call(function, list(pair), []),
                    lambda *pair: ast.Call(general, list(pair), []),
                )
        if builtin == "isinstance" and len(node.args) == 2:
            names = [self.get_builtin_name(item) for item in _as_list(node.args[1])]
            self.visit_fields(node, "args")
            types = [item for name, item in zip(names, _as_list(node.args[1])) if name != "file"]
            if further_types := [self.refer_to(_FURTHER_TYPES[name]) for name in names if name in _FURTHER_TYPES]:
                node.args[1] = ast.Tuple([*types, *further_types], ast.Load())
            return node
        if builtin == "map" and node.args and (constructor := self.get_builtin_name(node.args[0])) in CONSTRUCTORS:
            self.generic_visit(node)
            node.args[0] = self._resolve_name(load(constructor), CONSTRUCTORS[constructor])
            return node
        if owner and name == "join" and len(node.args) == 1 and isinstance(owner, ast.Constant):
            return self.call(strings.join, owner, self.visit(node.args[0]))
        if owner and name in ("items", "keys", "values") and not node.args:
            return self.call(methods.list_view, self.visit(owner), ast.Constant(name))
        if owner and name == "has_key" and len(node.args) == 1:
            return self.call(methods.has_key, self.visit(owner), self.visit(node.args[0]))
        return None

    def _convert_first_argument(self, node: ast.Call, convert: Any) -> None:
        if node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self.call(convert, node.args[0])
        for keyword in node.keywords:
            if keyword.arg in ("func", "input", "summary", "value"):
                keyword.value = self.call(convert, keyword.value)


def _use_writable_locals(call: ast.Call) -> None:
    """Make `exec code in globals(), locals()` the plain statement: a function's `locals()` is now a copy."""
    match _as_list(call.args[0]) + call.args[1:]:
        case [source, ast.Call(func=ast.Name(id="globals")), ast.Call(func=ast.Name(id="locals"))]:
            call.args = [source]


def _as_list(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def _is_bytes_field(node: ast.expr) -> bool:
    """Say whether `node` is the list of strings in a feature of an Example."""
    return isinstance(node, ast.Attribute) and node.attr == "value" and getattr(node.value, "attr", "") == "bytes_list"


def _has_format_specification(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and bool(re.search(r"{[^{}]*:", str(node.value)))
