"""Finding, in the syntax trees of one file, the imports, names and calls that would fail under the launcher."""

import ast
import dataclasses
from collections.abc import Iterator

from tf1compat.launcher.check import names
from tf1compat.launcher.check.sources import Problem, SourceFile
from tf1compat.launcher.translation.evidence import find_python2_usage, provides_fallback
from tf1compat.launcher.translation.parsing import find_python3_syntax
from tf1compat.launcher.translation.python2.names import ADDED_MODULE_ATTRIBUTES, RENAMED_MODULES
from tf1compat.launcher.translation.scopes import get_bound_names, get_dotted_name

type Aliases = dict[str, str]
"""The dotted name that each identifier stands for."""


@dataclasses.dataclass
class ProgramNames:
    """What a program defines itself, in any of its files."""

    modules: set[str] = dataclasses.field(default_factory=set)
    identifiers: set[str] = dataclasses.field(default_factory=set)
    attributes: set[str] = dataclasses.field(default_factory=set)  # assigned, as in `tf.GraphKeys.MINE = ...`

    def add_tree(self, tree: ast.Module) -> None:
        """Record the definitions in `tree`."""
        for node in ast.walk(tree):
            self.identifiers.update(get_bound_names(node))
            match node:
                case ast.Attribute(ctx=ast.Store()) if not (get_dotted_name(node) or "self.").startswith("self."):
                    self.attributes.add(node.attr)
                case ast.Call(func=ast.Name(id="setattr"), args=[_, ast.Constant(value=str(name)), _]):
                    self.attributes.add(name)


def _handles_missing_names(node: ast.AST) -> bool:
    """Return whether `node` is the program's own fallback. A catch-all around real work is not one."""
    if isinstance(node, ast.Try) and all(ast.unparse(h.type) == "Exception" for h in node.handlers if h.type):
        is_probe = len(node.body) == 1 or not any(isinstance(part, ast.Call) for s in node.body for part in ast.walk(s))
        return is_probe and provides_fallback(node)
    return provides_fallback(node)


def _expand_aliases(node: ast.AST, aliases: Aliases) -> str | None:
    """Return the dotted name of an expression that starts at something imported."""
    identifier, separator, rest = get_dotted_name(node).partition(".")
    return aliases[identifier] + separator + rest if identifier in aliases else None


def _rebind_aliases(node: ast.AST, aliases: Aliases) -> None:
    """Follow `slim = tf.contrib.slim`, and forget an identifier that now means something else."""
    match node:
        case ast.Assign(targets=targets, value=value):
            path = _expand_aliases(value, aliases)
        case ast.For(target=target, iter=value) | ast.withitem(optional_vars=ast.expr() as target, context_expr=value):
            targets, path = [target], None
        case _:
            return
    # The value has yet to be checked, and needs the old meanings.
    operands = {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}
    for part in (part for target in targets for part in ast.walk(target)):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store) and part.id not in operands:
            aliases.pop(part.id, None)
            if part in targets and path and not names.resolve_name(path).error:
                aliases[part.id] = path


class CompatibilityChecker:
    """Reads the trees of one file in order, and follows what its identifiers stand for."""

    def __init__(self, file: SourceFile, program: ProgramNames) -> None:
        self._file, self._program = file, program
        self._is_python3 = any(map(find_python3_syntax, file.trees.values()))
        nodes = [node for tree in file.trees.values() for node in ast.walk(tree)]
        self._bound_names = {name for node in nodes for name in get_bound_names(node)}
        self._has_star_import = any(isinstance(node, ast.alias) and node.name == "*" for node in nodes)
        self._aliases = {name: meaning for node in nodes for name, meaning, _ in self._list_imports(node)}
        self.references: dict[str, Problem] = {}
        """Each dotted name that the file uses, with its first location."""

    def find_problems(self) -> list[Problem]:
        """Return the problems in the order of their lines."""
        problems = []
        for location, tree in self._file.trees.items():
            problems += sorted(set(self._check_tree(location, tree)))
        return problems

    def _check_tree(self, location: str, tree: ast.Module) -> Iterator[Problem]:
        # Each entry: a node, the aliases in its scope, and whether it runs whenever the module does.
        worklist: list[tuple[ast.AST, Aliases, bool]] = [(tree, self._aliases, True)]
        while worklist:
            node, aliases, always_runs = worklist.pop()
            if _handles_missing_names(node):
                continue
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
                aliases = {name: path for name, path in aliases.items() if name not in parameters}
            here = Problem(location, getattr(node, "lineno", 1), "")
            messages = self._check_node(node, aliases, here, always_runs)
            yield from (here._replace(message=message) for message in messages if message)
            _rebind_aliases(node, aliases)
            always_runs &= not isinstance(node, ast.FunctionDef | ast.If)
            worklist.extend((child, aliases, always_runs) for child in reversed(list(ast.iter_child_nodes(node))))

    def _list_imports(self, node: ast.AST) -> Iterator[tuple[str, str, str]]:
        """For each import of a library, yield the identifier that it binds, its meaning, and what must exist."""
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                meaning = path = f"{node.module}.{alias.name}".removesuffix(".*")
                identifier = alias.asname or alias.name
            else:
                path, identifier = alias.name, alias.asname or alias.name.partition(".")[0]
                meaning = path if alias.asname else identifier
            root = path.partition(".")[0]
            if not getattr(node, "level", 0) and (root in names.TENSORFLOW_ROOTS or root not in self._program.modules):
                yield identifier, meaning, path

    def _check_node(self, node: ast.AST, aliases: Aliases, here: Problem, always_runs: bool) -> Iterator[str | None]:
        for _, _, path in self._list_imports(node):
            root = path.partition(".")[0]
            if root in RENAMED_MODULES and not self._is_python3:
                continue
            is_build_dependency = root == "setuptools" and self._file.path.name == "setup.py"  # pip provides it
            if always_runs and not is_build_dependency and not names.is_installed(root):
                yield f"{root} is not installed"
            yield self._check_name(path, here)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            if (path := _expand_aliases(node, aliases) or "") and not names.resolve_name(path.rpartition(".")[0]).error:
                yield self._check_name(path, here)
        elif isinstance(node, ast.Call) and (path := _expand_aliases(node.func, aliases) or ""):
            is_redefined = path.rpartition(".")[2] in self._program.attributes
            if path.partition(".")[0] in names.TENSORFLOW_ROOTS and not is_redefined:
                yield names.find_unknown_keyword(path, node)
        if self._is_python3 and (usage := find_python2_usage(node)) and not self._is_defined(usage):
            yield f"`{usage}` is Python 2, but this file has Python 3 syntax"

    def _is_defined(self, usage: str) -> bool:
        if usage == ".iteritems()":  # pandas gets this method back
            return True
        is_imported = self._has_star_import or usage.startswith(".")
        return usage.strip(".()") in (self._program.identifiers if is_imported else self._bound_names)

    def _check_name(self, path: str, here: Problem) -> str | None:
        module, _, name = path.rpartition(".")
        is_python2_name = name in ADDED_MODULE_ATTRIBUTES.get(module, ())
        error = names.resolve_name(path).error
        if is_python2_name or (error and name in self._program.attributes):
            return None
        self.references.setdefault(path, here)
        return error
