"""Rewriting the statements and scopes whose meaning changed in Python 3."""

import ast
import collections
import importlib
from collections.abc import Iterator
from typing import Any

from tf1compat.launcher.translation.python2 import methods, modules
from tf1compat.launcher.translation.python2_expressions import ExpressionRewriter
from tf1compat.launcher.translation.python2_syntax import PRINT_STATEMENT
from tf1compat.launcher.translation.rewriter import assign, count_preamble, load
from tf1compat.launcher.translation.scopes import get_bound_names

_SIX_MODULES = {("six.moves", "cPickle"): "cPickle"}


def get_future_features(tree: ast.Module) -> set[str]:
    """Return the names that a module imports from `__future__`."""
    imports = (node for node in tree.body[: count_preamble(tree.body)] if isinstance(node, ast.ImportFrom))
    return {alias.name for node in imports for alias in node.names}


def _get_target_names(comprehension: Any) -> set[str]:
    return {
        name
        for clause in comprehension.generators
        for node in ast.walk(clause.target)
        for name in get_bound_names(node)
    }


def _find_reads(scope_node: ast.AST) -> Iterator[str]:
    """Yield the variables that a scope reads, except where a comprehension or an inner function binds them."""
    worklist: list[tuple[ast.AST, frozenset[str]]] = [(node, frozenset()) for node in ast.iter_child_nodes(scope_node)]
    while worklist:
        node, bound = worklist.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in bound:
            yield node.id
        elif hasattr(node, "generators"):
            worklist.append((node.generators[0].iter, bound))
            bound |= _get_target_names(node)
            clauses = [part for clause in node.generators for part in ast.iter_child_nodes(clause)]
            parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)] + clauses
            worklist.extend((part, bound) for part in parts if part is not node.generators[0].iter)
            continue
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            bound |= {parameter.arg for parameter in node.args.args}
        worklist.extend((child, bound) for child in ast.iter_child_nodes(node))


class Python2Rewriter(ExpressionRewriter):
    """Gives a module all of Python 2's semantics."""

    def __init__(self, tree: ast.Module, is_fragment: bool, inherited_features: str = "") -> None:
        features = get_future_features(tree) | set(inherited_features.split())
        super().__init__(tree, is_fragment, features)
        self._has_relative_imports = "absolute_import" not in features
        self._reads: dict[ast.AST, set[str]] = collections.defaultdict(set)
        for node in self.analysis.scopes:
            if not hasattr(node, "generators"):
                self._reads[node].update(_find_reads(node))
        self._leak_count = 0

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        super().visit_FunctionDef(node)
        scope, index = self.analysis.scopes[node], count_preamble(node.body)
        if scope.is_generator:  # a StopIteration from its body ended a generator
            handler = ast.ExceptHandler(self.refer_to(StopIteration), None, [ast.Return()])
            node.body[index:] = [ast.Try(node.body[index:], [handler], [], [])]
        if scope.declared_globals:
            node.body.insert(index, ast.Global(sorted(scope.declared_globals)))
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        """Split a `print` statement before each call: the call may print too, or change a value that precedes it."""
        call: Any = node.value
        if getattr(getattr(call, "func", None), "id", "") != PRINT_STATEMENT or not self.is_stable(call.args[0]):
            return self.generic_visit(node)
        stream, values, ends_line = call.args
        groups: list[list[ast.expr]] = [values.elts[:1]]
        for value in values.elts[1:]:
            if any(isinstance(part, ast.Call) for part in ast.walk(value)):
                groups.append([])
            groups[-1].append(value)
        endings = [*[ast.Constant(False)] * (len(groups) - 1), ends_line]
        calls = [
            ast.Call(call.func, [stream, ast.List(group, ast.Load()), end], []) for group, end in zip(groups, endings)
        ]
        return [ast.Expr(self.visit(ast.copy_location(part, call))) for part in calls]

    def visit_Global(self, node: ast.Global) -> Any:
        """Python 2 accepted the declaration after a use, so it moves to the top of the function."""
        return node if isinstance(self.scope.node, ast.ClassDef) else ast.Pass()

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        for statement in node.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id="__metaclass__")], value=ast.Name() | ast.Attribute() as value):
                    if not self.analysis.scopes[node].kinds.keys() & set(_find_reads(ast.Expr(value))):
                        node.keywords.append(ast.keyword("metaclass", value))
                        statement.value = ast.Constant(None)
        super().visit_ClassDef(node)
        node.decorator_list.append(self.refer_to(methods.adapt_class))
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        """Keep the exception's variable after the handler."""
        self.generic_visit(node)
        if node.name:
            node.body.insert(0, assign(node.name, load("__tf1_error__")))
            node.name = "__tf1_error__"
        return node

    def visit_ListComp(self, node: Any) -> Any:
        """Let a list comprehension use the enclosing scope's variables, and leave its own there."""
        scope = self.scope
        if isinstance(scope.node, ast.ClassDef):
            names = sorted(scope.kinds.keys() & set(_find_reads(ast.Expr(node))))
            super().visit_ListComp(node)
            parameters = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
            return ast.Call(ast.Lambda(parameters, node), list(map(load, names)), [])
        can_leak = self.allows_walrus and scope is scope.get_statement_scope()
        super().visit_ListComp(node)
        for clause in node.generators if can_leak else ():
            leaks: list[ast.expr] = []
            for target in ast.walk(clause.target):
                if isinstance(target, ast.Name) and target.id in self._reads[scope.node]:
                    self._leak_count += 1
                    name, target.id = target.id, f"__tf1_item_{self._leak_count}__"
                    leaks.append(ast.NamedExpr(ast.Name(name, ast.Store()), load(target.id)))
            if leaks:
                clause.ifs.insert(0, ast.Tuple(leaks, ast.Load()))
        return node

    def _prefer_sibling(self, module: str, relative: list[ast.stmt], absolute: list[ast.stmt]) -> list[ast.stmt]:
        if not self._has_relative_imports:
            return absolute
        test = self.call(modules.has_sibling, self.call(globals), ast.Constant(module.partition(".")[0]))
        return [ast.If(test, relative, absolute)]

    def _import_relative(self, module: str, level: int) -> ast.expr:
        name = ast.Constant("." * level + module)
        return self.call(importlib.import_module, name, *([load("__package__")] if level else []))

    def visit_Import(self, node: ast.Import) -> Any:
        statements = []
        for alias in node.names:
            [name], root = get_bound_names(alias), alias.name.partition(".")[0]
            relative: list[ast.stmt] = [
                ast.Expr(self._import_relative(alias.name, 1)),
                assign(name, self._import_relative(alias.name if alias.asname else root, 1)),
            ]
            absolute: list[ast.stmt] = [ast.Import([alias])]
            if alias.name in modules.ADAPTED_MODULES:
                absolute = [assign(name, self.call(modules.load_module, ast.Constant(alias.name)))]
            elif alias.asname and (module := _SIX_MODULES.get(tuple(alias.name.rsplit(".", 1)))):  # type: ignore[arg-type]
                absolute = [assign(name, self.call(modules.load_module, ast.Constant(module)))]
            statements += self._prefer_sibling(alias.name, relative, absolute)
        return statements

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module == "__future__":
            return node
        module = node.module or ""
        if node.level:
            return self._import_names(node, node.level)
        absolute: list[ast.stmt] = []
        for alias in node.names:
            [name] = get_bound_names(alias)
            if module in modules.ADAPTED_MODULES and module != "os":
                source = self.call(modules.load_module, ast.Constant(module))
                if alias.name == "*":
                    absolute.append(ast.Expr(self.call(modules.import_all, source, self.call(globals))))
                else:
                    absolute.append(assign(name, self.call(modules.import_name, source, ast.Constant(alias.name))))
            elif six_module := _SIX_MODULES.get((module, alias.name)):
                absolute.append(assign(name, self.call(modules.load_module, ast.Constant(six_module))))
            else:
                absolute.append(self._import_names(ast.ImportFrom(module, [alias], 0), 0))
        return self._prefer_sibling(module, [self._import_names(node, 1)], absolute)

    def _import_names(self, node: ast.ImportFrom, level: int) -> ast.stmt:
        """Build `node` at another level. Python 3 allows a star import only at module level."""
        statement = super().visit_ImportFrom(ast.ImportFrom(node.module, node.names, level))
        if isinstance(statement, ast.ImportFrom) and node.names[0].name == "*" and self.scope.parent:
            source = self._import_relative(node.module or "", level)
            return ast.Expr(self.call(modules.import_all, source, self.call(globals)))
        return statement
