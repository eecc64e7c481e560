"""Scopes, and the types that their variables are certain to have. An operator on such types needs no guard."""

import ast
import enum
from collections.abc import Iterator

_MAX_INFERENCE_PASSES = 8
_INTROSPECTION = {"dir", "eval", "exec", "execfile", "globals", "locals", "vars"}
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Kind(enum.Flag):
    """The types that an expression may have."""

    INT = enum.auto()
    FLOAT = enum.auto()
    COLLECTION = enum.auto()  # a built-in string or container
    OTHER = enum.auto()
    NUMBER = INT | FLOAT
    UNKNOWN = NUMBER | COLLECTION | OTHER


_RESULT_KINDS = {
    **dict.fromkeys(("int", "len", "ord"), Kind.INT),
    **dict.fromkeys(("dict", "list", "repr", "set", "sorted", "str", "tuple"), Kind.COLLECTION),
    "float": Kind.FLOAT,
}
_FLOAT_FUNCTIONS = {"math.cos", "math.exp", "math.log", "math.sin", "math.sqrt", "random.random", "time.time"}
_DISPLAYS = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.JoinedStr, ast.ListComp, ast.SetComp, ast.DictComp)


def get_dotted_name(node: ast.AST) -> str:
    """Return the text of a chain of attributes that starts at a name, or "" for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def get_bound_names(node: ast.AST) -> tuple[str, ...]:
    """Return the names that `node` itself binds."""
    if isinstance(node, ast.Name):
        return () if isinstance(node.ctx, ast.Load) else (node.id,)
    if isinstance(node, ast.arg):
        return (node.arg,)
    if isinstance(node, ast.alias):
        return (node.asname or node.name.partition(".")[0],)
    name = getattr(node, "name", None) or getattr(node, "rest", None)  # definitions, handlers and patterns
    return (name,) if isinstance(name, str) else ()


class Scope:
    """A module, class, function or comprehension."""

    def __init__(self, node: ast.AST, parent: Scope | None) -> None:
        self.node, self.parent = node, parent
        self.kinds: dict[str, Kind] = {}  # has an entry for every name that is bound here
        self.declared_globals: set[str] = set()
        self.calls: set[str] = set()  # the functions of _INTROSPECTION that it calls
        self.is_generator = False

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)

    def find_binding_scope(self, name: str) -> Scope | None:
        """Return the scope whose variable `name` refers to here, or None for a built-in or undefined name."""
        scope: Scope | None = self
        while scope:
            is_visible = scope is self or not isinstance(scope.node, ast.ClassDef)
            if is_visible and name in scope.kinds:
                return scope
            scope = scope.parent
        return None

    def get_statement_scope(self) -> Scope:
        """Return the nearest scope that is not a comprehension."""
        return self.parent.get_statement_scope() if self.parent and isinstance(self.node, COMPREHENSIONS) else self


class ScopeAnalysis:
    """The scopes of one module. Inference ignores control flow: a variable has the kinds of all its assignments."""

    def __init__(self, tree: ast.Module, is_python2: bool, has_classic_division: bool) -> None:
        self._is_python2, self._has_classic_division = is_python2, has_classic_division
        self.module = Scope(tree, None)
        self.scopes: dict[ast.AST, Scope] = {tree: self.module}
        self.volatile_names: set[str] = set()  # those that evaluating an expression may rebind
        self.imports: dict[str, str] = {}  # each name that an import binds, and the dotted path that it then means
        self.has_star_import = False
        self._assignments: list[tuple[Scope, str, ast.expr, Scope]] = []
        self._inferred_targets: set[ast.AST] = set()
        self._kinds: dict[ast.AST, Kind] = {}
        self._collect_bindings(tree)
        self._infer_kinds()

    def _collect_bindings(self, tree: ast.Module) -> None:
        worklist: list[tuple[ast.AST, Scope]] = [(tree, self.module)]
        while worklist:
            node, scope = worklist.pop()
            if isinstance(node, ast.Constant | ast.expr_context):
                continue
            self._record_node(node, scope)
            for name in get_bound_names(node):
                owner = self.module if name in scope.declared_globals else scope
                kind = Kind(0) if node in self._inferred_targets else Kind.UNKNOWN
                owner.kinds[name] = owner.kinds.get(name, kind) | kind
            worklist.extend(reversed(list(self._get_children(node, scope))))

    def _get_children(self, node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
        """Yield each child of `node`, and the scope in which it is evaluated."""
        inner = scope
        if _opens_scope(node, self._is_python2):
            inner = self.scopes[node] = Scope(node, scope)
        if isinstance(node, COMPREHENSIONS):
            for index, clause in enumerate(node.generators):
                self._record_loop(clause, inner, inner if index else scope)
                yield clause.iter, inner if index else scope
                yield from ((child, inner) for child in [clause.target, *clause.ifs])
            yield from ((child, inner) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
            return
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.arguments):
                    yield from (
                        (part, inner if isinstance(part, ast.arg) else scope) for part in ast.iter_child_nodes(child)
                    )
                elif isinstance(child, ast.AST):
                    yield child, inner if field == "body" else scope

    def _record_node(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Name() | ast.Attribute():
                pass
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._record_assignment(target, value, scope)
            case ast.AugAssign(target=ast.Name(id=name) as target, op=operator, value=value):
                self._record_assignment(target, ast.BinOp(ast.Name(name, ast.Load()), operator, value), scope)
            case ast.For():
                self._record_loop(node, scope, scope)
            case ast.Call(func=ast.Name(id=name), args=values) if name in _INTROSPECTION:
                if not values or name not in ("dir", "vars"):
                    scope.get_statement_scope().calls.add(name)
            case ast.Global(names=names):
                scope.declared_globals.update(names)
                self.volatile_names.update(names)
            case ast.Nonlocal(names=names):
                self.volatile_names.update(names)
            case ast.NamedExpr(target=ast.Name(id=name)):
                self.volatile_names.add(name)
            case ast.Yield():
                scope.get_statement_scope().is_generator = True
            case ast.Import(names=aliases):
                for alias in aliases:
                    name = get_bound_names(alias)[0]
                    self.imports[name] = alias.name if alias.asname else name
            case ast.ImportFrom(module=module, names=aliases):
                self.has_star_import |= aliases[0].name == "*"
                self.imports |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}

    def _record_assignment(self, target: ast.expr, value: ast.expr, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            self._inferred_targets.add(target)
            self._assignments.append((scope, target.id, value, scope))
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            is_starred = any(isinstance(element, ast.Starred) for element in target.elts + value.elts)
            for element, element_value in () if is_starred else zip(target.elts, value.elts):
                self._record_assignment(element, element_value, scope)

    def _record_loop(self, loop: ast.For | ast.comprehension, scope: Scope, iterable_scope: Scope) -> None:
        """Record the counter of a loop over `range` or `enumerate`."""
        match loop.iter, loop.target:
            case (ast.Call(func=ast.Name(id="range" | "xrange") as function), ast.Name() as counter) | (
                ast.Call(func=ast.Name(id="enumerate") as function),
                ast.Tuple(elts=[ast.Name() as counter, _]),
            ):
                self._inferred_targets.add(counter)
                self._assignments.append((scope, counter.id, _Counter(function.id), iterable_scope))

    def _infer_kinds(self) -> None:
        for _ in range(_MAX_INFERENCE_PASSES):
            has_changed = False
            for scope, name, value, value_scope in self._assignments:
                self._kinds.clear()
                kind = self.get_kind(value, value_scope)
                if name in scope.kinds and kind not in scope.kinds[name]:
                    scope.kinds[name] |= kind
                    has_changed = True
            if not has_changed:
                break
        else:
            for scope, name, _, _ in self._assignments:
                if name in scope.kinds:
                    scope.kinds[name] = Kind.UNKNOWN
        self._kinds.clear()

    def is_builtin(self, name: str, scope: Scope) -> bool:
        """Say whether `name` refers to the built-in, or to its equivalent from six or future."""
        binding_scope = scope.find_binding_scope(name)
        return not binding_scope or self.imports.get(name, "").startswith(("six.moves.", "builtins.", "past."))

    def get_kind(self, node: ast.AST, scope: Scope) -> Kind:
        """Return the types that `node` may have. Ask before rewriting it."""
        if node not in self._kinds:
            self._kinds[node] = self._compute_kind(node, scope)
        return self._kinds[node]

    def _compute_kind(self, node: ast.AST, scope: Scope) -> Kind:
        match node:
            case ast.Name(id=name):
                return self._get_variable_kind(name, scope)
            case ast.Constant(value=value):
                kinds = {int: Kind.INT, bool: Kind.INT, float: Kind.FLOAT, str: Kind.COLLECTION}
                return kinds.get(type(value), Kind.UNKNOWN)
            case ast.BinOp(left=left, op=operator, right=right):
                return self._get_result_kind(self.get_kind(left, scope), operator, self.get_kind(right, scope), right)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
                kind = self.get_kind(operand, scope)
                return kind if kind in Kind.NUMBER else Kind.UNKNOWN
            case ast.IfExp(body=body, orelse=alternative):
                return self.get_kind(body, scope) | self.get_kind(alternative, scope)
            case ast.Call(func=ast.Name(id=name)) if name in _RESULT_KINDS and self.is_builtin(name, scope):
                return _RESULT_KINDS[name]
            case ast.Call(func=ast.Attribute(value=ast.Name(id=module), attr=name)):
                is_module = self.imports.get(module) == module and scope.find_binding_scope(module) is self.module
                return Kind.FLOAT if is_module and f"{module}.{name}" in _FLOAT_FUNCTIONS else Kind.UNKNOWN
            case _Counter():
                return Kind.INT if self.is_builtin(node.function, scope) else Kind.UNKNOWN
        return Kind.COLLECTION if isinstance(node, _DISPLAYS) else Kind.UNKNOWN

    def _get_variable_kind(self, name: str, scope: Scope) -> Kind:
        owner = scope.find_binding_scope(name)
        if not owner or name in self.volatile_names or isinstance(owner.node, ast.ClassDef):
            return Kind.UNKNOWN
        # Another module may assign to a global between the calls of a function.
        if owner is self.module and (scope.get_statement_scope() is not owner or self.has_star_import):
            return Kind.UNKNOWN
        return Kind.UNKNOWN if owner.calls else owner.kinds[name]

    def _get_result_kind(self, left: Kind, operator: ast.operator, right: Kind, right_node: ast.expr) -> Kind:
        if not left or not right:  # a variable whose assignments have yet to be inferred
            return Kind(0)
        if left | right not in Kind.NUMBER:
            is_concatenation = left == right == Kind.COLLECTION
            is_formatting = left == Kind.COLLECTION and isinstance(operator, ast.Mod)
            return Kind.COLLECTION if is_concatenation or is_formatting else Kind.UNKNOWN
        if isinstance(operator, ast.Div) and not self._has_classic_division:
            return Kind.FLOAT
        kind = (left & right & Kind.INT) | ((left | right) & Kind.FLOAT)
        is_negative_power = isinstance(operator, ast.Pow) and not isinstance(right_node, ast.Constant)
        return kind | Kind.FLOAT if is_negative_power else kind


class _Counter(ast.expr):
    """Stands for the integers that a loop gets from the built-in `function`."""

    def __init__(self, function: str) -> None:
        self.function = function


def _opens_scope(node: ast.AST, is_python2: bool) -> bool:
    """Say whether `node` has a scope of its own. A list comprehension has none in Python 2."""
    if isinstance(node, ast.ListComp):
        return not is_python2
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, *COMPREHENSIONS))
