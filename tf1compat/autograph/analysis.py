"""Which names a block of Python statements assigns and reads, and which are live."""

import ast
from collections.abc import Iterable, Iterator, Sequence

FUNCTION_NODES = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_COMPREHENSION_NODES = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield `nodes` and their descendants, except those inside nested functions, classes and comprehensions."""
    for node in nodes:
        yield node
        if not isinstance(node, FUNCTION_NODES | ast.ClassDef | _COMPREHENSION_NODES):
            yield from walk_scope(ast.iter_child_nodes(node))


def find_assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that `nodes` bind or delete in their own scope."""
    names = set()
    for node in walk_scope(nodes):
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()):
                names.add(node.id)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.FunctionDef() | ast.ClassDef() | ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
                names.update([node.name] if node.name else [])
            case ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names


def find_read_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that `nodes` may read, in nested scopes too."""
    names = set()
    for node in (descendant for root in nodes for descendant in ast.walk(root)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.AugAssign(target=ast.Name(id=name)):
                names.add(name)
    return names


def _get_access_root(node: ast.expr) -> str | None:
    """Return `a` for an expression such as `a.b["c"]`, which can be evaluated again without side effects."""
    match node:
        case ast.Name():
            return node.id
        case ast.Attribute() | ast.Subscript(slice=ast.Constant()):
            return _get_access_root(node.value)
    return None


def find_assigned_members(nodes: Sequence[ast.AST]) -> list[ast.Attribute | ast.Subscript]:
    """Return the targets such as `self.total` that `nodes` assign on objects that they do not rebind."""
    excluded_roots = {None, *find_assigned_names(nodes)}
    targets = {
        ast.unparse(node): node
        for node in walk_scope(nodes)
        if isinstance(node, ast.Attribute | ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and _get_access_root(node) not in excluded_roots
    }
    return list(targets.values())


class Liveness:
    """Backward liveness analysis of a function body that has no `break`, `continue` or early `return`."""

    def __init__(self, body: Sequence[ast.stmt], always_live: set[str]) -> None:
        # For an `if`: the names live after it. For a loop: those live between iterations or after it.
        self.live_names: dict[ast.stmt, set[str]] = {}
        closures = [node for node in walk_scope(body) if isinstance(node, FUNCTION_NODES | ast.ClassDef)]
        self._always_live = always_live.union(*map(self._find_free_names, closures))
        self._analyze_block(body, set())

    @staticmethod
    def _find_free_names(node: ast.AST) -> set[str]:
        parameters = {child.arg for child in ast.walk(getattr(node, "args", ast.Pass())) if isinstance(child, ast.arg)}
        local_names = find_assigned_names(node.body) if isinstance(node, ast.FunctionDef) else set()
        shared = {name for child in ast.walk(node) if isinstance(child, ast.Nonlocal) for name in child.names}
        return (find_read_names([node]) - parameters - local_names) | shared

    def _analyze_block(self, block: Sequence[ast.stmt], live: set[str]) -> set[str]:
        for statement in reversed(block):
            live = self._analyze_statement(statement, live | self._always_live)
        return live

    def _analyze_statement(self, node: ast.stmt, live: set[str]) -> set[str]:
        """Return the names live before `node`, given those live after it."""
        match node:
            case ast.If():
                self.live_names[node] = live
                branches = self._analyze_block(node.body, live) | self._analyze_block(node.orelse, live)
                return branches | find_read_names([node.test])
            case ast.While() | ast.For():
                tests = [node.test] if isinstance(node, ast.While) else getattr(node, "extra_tests", [])
                targets = find_assigned_names([node.target]) if isinstance(node, ast.For) else set()
                live = live | find_read_names(tests)
                while not (body_live := self._analyze_block(node.body, live) - targets) <= live:
                    live = live | body_live
                self.live_names[node] = live
                return live | find_read_names([node.iter] if isinstance(node, ast.For) else [])
            case ast.With():
                return self._analyze_block(node.body, live) | find_read_names(node.items)
            case ast.Try() | ast.TryStar() | ast.Match():
                live = live | find_read_names([node])
                for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                    for field in ("body", "orelse", "finalbody"):
                        self._analyze_block(getattr(part, field, ()), live)
                return live
        return (live - find_assigned_names([node])) | find_read_names([node])
