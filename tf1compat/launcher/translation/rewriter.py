"""What the rewriters share: scopes, temporary variables, references to helpers, and guarded operators."""

import ast
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf1compat.launcher.translation.scopes import Kind, Scope, ScopeAnalysis

# A deeper operator calls its helper unconditionally, since guards triple the depth of the tree.
_MAX_GUARD_DEPTH = 16

type Operand = tuple[ast.expr, Kind]
type OperatorBuilder = Callable[[ast.expr, ast.expr], ast.expr]


def load(name: str) -> ast.Name:
    """Build a read of a variable."""
    return ast.Name(name, ast.Load())


def assign(name: str, value: ast.expr) -> ast.Assign:
    """Build an assignment to a variable."""
    return ast.Assign([ast.Name(name, ast.Store())], value)


def count_preamble(body: Sequence[ast.stmt]) -> int:
    """Return how many leading statements must stay first: the docstring and `__future__` imports."""
    for index, statement in enumerate(body):
        is_docstring = not index and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if not is_docstring and not (isinstance(statement, ast.ImportFrom) and statement.module == "__future__"):
            return index
    return len(body)


class Rewriter(ast.NodeTransformer):
    """Rewrites one module. The names that it adds are dunder names, so star imports and mangling skip them."""

    def __init__(self, tree: ast.Module, analysis: ScopeAnalysis, is_fragment: bool) -> None:
        self.tree, self.analysis, self.is_fragment = tree, analysis, is_fragment
        self.scope = analysis.module
        if is_fragment:
            analysis.has_star_import = True
        self._helpers: dict[tuple[str, str], str] = {}
        self._preamble_length = count_preamble(tree.body)
        self._temporary_count = 0
        self._guard_depth = 0
        self.is_repeated = False  # whether the current node may run many times
        self.allows_walrus = True

    def rewrite_module(self) -> ast.Module:
        """Return the rewritten tree, which imports the helpers that it uses."""
        self.generic_visit(self.tree)
        prologue: list[ast.stmt] = [
            ast.ImportFrom(module, [ast.alias(name, alias)], 0) for (module, name), alias in self._helpers.items()
        ]
        if prologue:  # Python then caches their lookups at module level too, and `exec` shares them with functions
            prologue.insert(0, ast.Global(list(self._helpers.values())))
        index = self._preamble_length
        self.tree.body[index:index] = prologue
        return ast.fix_missing_locations(self.tree)

    def refer_to(self, helper: Any) -> ast.Name:
        """Build a reference to a module-level function or class."""
        key = helper.__module__, helper.__name__
        return load(self._helpers.setdefault(key, f"__tf1_{key[0].rpartition('.')[2]}_{key[1]}__"))

    def call(self, helper: Callable[..., Any], *arguments: ast.expr) -> ast.Call:
        """Build a call of `helper`."""
        return ast.Call(self.refer_to(helper), list(arguments), [])

    def create_temporary(self) -> str:
        """Return a variable name that the current statement does not use yet."""
        self._temporary_count += 1
        return f"__tf1_{self._temporary_count}__"

    def get_kind(self, node: ast.expr) -> Kind:
        """Return the types that `node`, which has not been rewritten yet, may have."""
        return self.analysis.get_kind(node, self.scope) or Kind.UNKNOWN

    def is_stable(self, node: ast.expr) -> bool:
        """Say whether `node` can be evaluated twice, or later, with the same result."""
        if isinstance(node, ast.UnaryOp):
            return isinstance(node.operand, ast.Constant)
        return isinstance(node, ast.Constant) or (
            isinstance(node, ast.Name) and node.id not in self.analysis.volatile_names
        )

    @contextlib.contextmanager
    def enter(self, scope: Scope, is_repeated: bool, allows_walrus: bool) -> Iterator[None]:
        """Set the context in which nodes are rewritten."""
        saved = self.scope, self.is_repeated, self.allows_walrus
        self.scope, self.is_repeated, self.allows_walrus = scope, is_repeated, allows_walrus
        yield
        self.scope, self.is_repeated, self.allows_walrus = saved

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Constant | ast.pattern):
            return node
        if isinstance(node, ast.stmt):
            self._temporary_count = 0
        replacement = super().visit(node)
        for new_node in replacement if isinstance(replacement, list) else [replacement]:
            if new_node is not node and not hasattr(new_node, "lineno"):
                ast.copy_location(new_node, node)
        return replacement

    def visit_fields(self, node: ast.AST, *fields: str) -> None:
        """Rewrite some of the children of `node`."""
        for field in fields:
            value = getattr(node, field, None)
            if value and isinstance(value, list) and isinstance(value[0], ast.stmt):
                setattr(node, field, self.visit_block(value))
            elif isinstance(value, list):
                setattr(node, field, [child and self.visit(child) for child in value])
            elif value is not None:
                setattr(node, field, self.visit(value))

    def visit_block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Rewrite a list of statements."""
        results = map(self.visit, statements)
        return [item for result in results for item in (result if isinstance(result, list) else [result])]

    def visit_If(self, node: ast.If) -> Any:
        self.visit_fields(node, "test", "body", "orelse")
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        self.visit_fields(node, "decorator_list")
        self.visit_fields(node.args, "defaults", "kw_defaults")
        with self.enter(self.analysis.scopes[node], True, self.allows_walrus or not isinstance(node, ast.Lambda)):
            self.visit_fields(node, "body")
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> Any:
        return self.visit_FunctionDef(node)

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        return Rewriter.visit_FunctionDef(self, node)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.visit_fields(node, "decorator_list", "bases", "keywords")
        with self.enter(self.analysis.scopes[node], False, False):
            self.visit_fields(node, "body")
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        self.visit_fields(node, "value")
        return node

    def visit_TypeAlias(self, node: ast.TypeAlias) -> Any:
        return node

    def visit_iterable(self, node: ast.expr) -> ast.expr:
        """Rewrite what a loop iterates over."""
        return self.visit(node)

    def visit_For(self, node: Any) -> Any:
        if not isinstance(node, ast.While):
            node.iter = self.visit_iterable(node.iter)
        with self.enter(self.scope, True, self.allows_walrus):
            self.visit_fields(node, "target", "test", "body", "orelse")
        return node

    def visit_While(self, node: ast.While) -> Any:
        return Rewriter.visit_For(self, node)

    def visit_ListComp(self, node: Any) -> Any:
        inner = self.analysis.scopes.get(node, self.scope)
        # A generator would share its temporaries with the statement that consumes it.
        allows_walrus = self.allows_walrus and not isinstance(node, ast.GeneratorExp)
        for index, clause in enumerate(node.generators):
            with self.enter(inner if index else self.scope, self.is_repeated or index > 0, False):
                clause.iter = self.visit_iterable(clause.iter)
            with self.enter(inner, True, allows_walrus):
                self.visit_fields(clause, "ifs")
        with self.enter(inner, True, allows_walrus):
            self.visit_fields(node, "elt", "key", "value")
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_operands(self, *nodes: ast.expr) -> list[Operand]:
        """Rewrite the operands of one operator, and pair each with its kind."""
        kinds = [self.get_kind(node) for node in nodes]
        self._guard_depth += 1
        operands = [(self.visit(node), kind) for node, kind in zip(nodes, kinds)]
        self._guard_depth -= 1
        return operands

    def test_type(self, value: ast.expr, types: Sequence[type], first_read: ast.expr | None = None) -> ast.expr:
        """Build `type(value) is A or type(value) is B`, which is faster than a set lookup or `isinstance`."""
        reads = [first_read or value, *[value] * (len(types) - 1)]
        tests: list[ast.expr] = [
            ast.Compare(self.call(type, read), [ast.Is()], [self.refer_to(expected)])
            for read, expected in zip(reads, types)
        ]
        return ast.BoolOp(ast.Or(), tests) if len(tests) > 1 else tests[0]

    def guard_operator(
        self,
        operands: Sequence[Operand],
        build_native: OperatorBuilder,
        build_general: OperatorBuilder,
        fast_types: Sequence[type] = (),
    ) -> ast.expr:
        """Build `native if the operands have ordinary types else general`, evaluating each operand once, in order.

        The operands are ordinary if those of unknown kind have one of `fast_types`. By default these are int and
        float, and two unknown operands need only have the same type.
        """
        nodes = [node for node, _ in operands]
        is_stable = [self.is_stable(node) for node in nodes]
        # Temporaries would show in locals() and globals().
        allows_temporaries = self.allows_walrus and not self.scope.get_statement_scope().calls
        if not self.is_repeated or self._guard_depth > _MAX_GUARD_DEPTH or not (allows_temporaries or all(is_stable)):
            return build_general(*nodes)
        names = [None if stable else self.create_temporary() for stable in is_stable]
        values = [load(name) if name else node for name, node in zip(names, nodes)]
        reads = [ast.NamedExpr(ast.Name(name, ast.Store()), node) if name else node for name, node in zip(names, nodes)]
        test = self.test_operands([kind for _, kind in operands], values, reads, fast_types)
        general = build_general(*values)
        if any(names):  # they must not keep large arrays alive
            resets = [ast.NamedExpr(ast.Name(name, ast.Store()), ast.Constant(None)) for name in names if name]
            general = ast.Subscript(ast.Tuple([general, *resets], ast.Load()), ast.Constant(0), ast.Load())
        return ast.IfExp(test, build_native(*values), general)

    def test_operands(
        self, kinds: Sequence[Kind], values: Sequence[ast.expr], reads: Sequence[ast.expr], fast_types: Sequence[type]
    ) -> ast.expr:
        """Build the test of `guard_operator`. Each of `reads` evaluates an operand, which `values` then repeats."""
        is_known = [kind in (Kind.INT, Kind.FLOAT, Kind.COLLECTION) for kind in kinds]
        if not any(is_known):
            comparators: list[ast.expr] = [self.call(type, reads[1]), *map(self.refer_to, fast_types[:1])]
            return ast.Compare(self.call(type, reads[0]), [ast.Is()] * len(comparators), comparators)
        known_index = is_known.index(True)
        unknown_index = 1 - known_index
        read = reads[unknown_index]
        if reads[known_index] is not values[known_index]:
            read = ast.Subscript(ast.Tuple(list(reads), ast.Load()), ast.Constant(unknown_index), ast.Load())
        types = fast_types or ((int, float) if kinds[known_index] == Kind.INT else (float, int))
        return self.test_type(values[unknown_index], types, read)

    def hoist(self, node: ast.expr, statements: list[ast.stmt]) -> ast.expr:
        """Append the statements that evaluate `node`, and return an expression that repeats its value."""
        if isinstance(node, ast.Slice):
            bounds = [bound and self.hoist(bound, statements) for bound in (node.lower, node.upper, node.step)]
            return ast.Slice(*bounds)
        if isinstance(node, ast.Tuple) and not any(isinstance(element, ast.Starred) for element in node.elts):
            return ast.Tuple([self.hoist(element, statements) for element in node.elts], ast.Load())
        if self.is_stable(node):
            return node
        name = self.create_temporary()
        statements.append(assign(name, node))
        return load(name)

    @staticmethod
    def delete_temporaries(hoisted: Sequence[Any]) -> list[ast.stmt]:
        """Build the statement that deletes the variables that `hoist` assigned."""
        return [ast.Delete([ast.Name(item.targets[0].id, ast.Del()) for item in hoisted])] if hoisted else []
