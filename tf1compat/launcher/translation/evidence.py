"""What one file's source says about its dialect, and which modules it imports."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from tf1compat.launcher.translation import parsing
from tf1compat.launcher.translation.dialect import HINT, MAIN_BLOCK, NAME, SYNTAX, Evidence, Import, Summary
from tf1compat.launcher.translation.list_evidence import find_list_uses
from tf1compat.launcher.translation.python2.names import ADDED_MODULE_ATTRIBUTES, RENAMED_MODULES
from tf1compat.launcher.translation.scopes import get_bound_names, get_dotted_name

PYTHON2_BUILTINS = {"basestring", "execfile", "long", "raw_input", "unichr", "unicode", "xrange"}
PYTHON2_FUNCTIONS = {"cmp", "file", "reduce", "reload"}  # as plain names, these are often just undefined variables
_PYTHON3_MODULES = {"asyncio", "dataclasses", "http", "pathlib", "queue", "urllib.parse", "urllib.request", "_pickle"}
_FALLBACK_ERRORS = {"AttributeError", "BaseException", "Exception", "ImportError", "ModuleNotFoundError", "NameError"}
_FRAMEWORK_METHODS = {"build", "call", "next", "run"}
_VERSION_TEST = re.compile(r"(?i)py(thon)?_?[23]|version|hasattr")
_SHEBANG = re.compile(rb"#![^\n]*python([23])")


def _get_identifiers(node: ast.AST) -> Iterator[str]:
    return (getattr(part, "id", None) or getattr(part, "attr", "") for part in ast.walk(node))


class _Context(NamedTuple):
    """What encloses a node."""

    function: str = ""  # the outermost function's name, MAIN_BLOCK, or "" at module level
    is_conditional: bool = False
    has_handler: bool = False  # for a missing name
    has_version_test: bool = False

    def enter(self, node: ast.AST) -> Self:
        """Return the context of the children of `node`."""
        match node:
            case ast.FunctionDef(name=name) if self.function in ("", MAIN_BLOCK):
                return self._replace(function=name)
            case ast.If(test=test) | ast.IfExp(test=test) | ast.BoolOp(values=[test, *_]):
                identifiers = set(_get_identifiers(test))
                if "__name__" in identifiers and not self.function:
                    return self._replace(function=MAIN_BLOCK)
                has_version_test = self.has_version_test or any(map(_VERSION_TEST.search, identifiers))
                return self._replace(is_conditional=True, has_version_test=has_version_test)
            case ast.Try(handlers=handlers) if any(map(_handles_missing_name, handlers)):
                return self._replace(has_handler=True)
        return self


def _handles_missing_name(handler: ast.ExceptHandler) -> bool:
    return not handler.type or not _FALLBACK_ERRORS.isdisjoint(_get_identifiers(handler.type))


def provides_fallback(node: ast.AST) -> bool:
    """Return whether `node` tests for the version or handles a missing name."""
    context = _Context().enter(node)
    return context.has_handler or context.has_version_test


def _opens_text_file(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="open"), args=[_] | [_, ast.Constant(value="r" | "w")], keywords=[]):
            return True
    return False


def find_python2_usage(node: ast.AST) -> str | None:
    """Return the name that `node` uses and only Python 2 has."""
    match node:
        case ast.Name(id=name, ctx=ast.Load()) if name in PYTHON2_BUILTINS:
            return name
        case ast.Call(func=ast.Name(id=name)) if name in PYTHON2_FUNCTIONS:
            return name
        case ast.Call(func=ast.Attribute(value=ast.Name(id="pickle" | "pkl"), attr="load" | "dump"), args=[*_, file]):
            return "pickle in text mode" if _opens_text_file(file) else None
        case ast.BinOp(left=ast.Name(id="print"), op=ast.RShift()):
            return "print >>"
        case ast.Call(func=ast.Attribute(attr="has_key"), args=[_]):
            return ".has_key()"
        case ast.Call(func=ast.Attribute(attr="iteritems" | "iterkeys" | "itervalues" as method), args=[]):
            return f".{method}()"
        case ast.Attribute(value=ast.Name(id=module), attr=name) if name in ADDED_MODULE_ATTRIBUTES.get(module, ()):
            return f"{module}.{name}"
        case ast.ImportFrom(module=str(module), names=aliases, level=0):
            removed = [alias.name for alias in aliases if alias.name in ADDED_MODULE_ATTRIBUTES.get(module, ())]
            return f"{module}.{removed[0]}" if removed else None
    return None


def _get_imported_modules(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Yield the level and the name of everything that `node` may import as a module."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.level, node.module or ""
        yield from ((node.level, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names)
    elif isinstance(node, ast.Call) and get_dotted_name(node.func).endswith(("import_module", "__import__")):
        yield from (
            (0, name.value) for name in node.args[:1] if isinstance(name, ast.Constant) and isinstance(name.value, str)
        )


def _find_search_directories(node: ast.AST) -> list[str]:
    """Guess the directories, relative to the file or the working directory, that `node` adds to `sys.path`."""
    edited = (
        node.func
        if isinstance(node, ast.Call)
        else getattr(node, "target", None) or getattr(node, "targets", [None])[0]
    )
    if not edited or not any(name in get_dotted_name(edited) for name in ("sys.path", "addsitedir")):
        return []
    parts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)]
    suffix = "/".join(part.strip("/") for part in parts)
    return [f"{parent}/{suffix}" for parent in (".", "..", "../..")]


def _find_usages(node: ast.AST, bound_names: set[str], list_uses: dict[ast.AST, str]) -> Iterator[tuple[int, int, str]]:
    """Yield the dialect, the strength and the description of the evidence that `node` itself is."""
    if (usage := find_python2_usage(node)) and usage not in bound_names:
        yield 2, NAME, usage
    if node in list_uses and list_uses[node] not in bound_names:
        yield 2, NAME, f"{list_uses[node]}() as a list"
    for level, module in _get_imported_modules(node):
        if not level and (module in RENAMED_MODULES or module in _PYTHON3_MODULES):
            yield 2 if module in RENAMED_MODULES else 3, NAME, module
    match node:
        case ast.Call(func=ast.Name(id="super"), args=[]):
            yield 3, NAME, "super()"
        case ast.Call(func=ast.Name(id="print"), args=[] | [_, _, *_]) if "print_function" not in bound_names:
            yield 3, HINT, "print()"
        case ast.Call(func=ast.Name(id="list"), args=[ast.Call(func=ast.Name(id="map" | "range" | "zip" as name))]):
            yield 3, HINT, f"list({name}())"


def _record_references(node: ast.AST, function: str, references: dict[str, set[str]]) -> None:
    match node:
        case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name) | ast.alias(name=name, asname=str()):
            references.setdefault(function, set()).add(name)
        case ast.ClassDef(name=name, body=body):  # special methods and overrides are called without being named
            methods = {method.name for method in body if isinstance(method, ast.FunctionDef)}
            implicit = {method for method in methods if method.startswith("_") or method in _FRAMEWORK_METHODS}
            references.setdefault(name, set()).update(implicit)


def _summarize_tree(tree: ast.Module, summary: Summary) -> None:
    bound_names = {name for node in ast.walk(tree) for name in get_bound_names(node)}
    list_uses = find_list_uses(tree)
    worklist: list[tuple[ast.AST, _Context]] = [(tree, _Context())]
    while worklist:
        node, context = worklist.pop()
        line = getattr(node, "lineno", 1)
        _record_references(node, context.function, summary.references)
        if not context.function:
            summary.exported_names.update(get_bound_names(node))
        if not context.has_version_test:
            is_optional = context.is_conditional or context.has_handler
            summary.imports.extend(
                Import(*item, line, context.function, is_optional) for item in _get_imported_modules(node)
            )
            summary.search_directories.extend(_find_search_directories(node))
            for dialect, strength, usage in () if context.has_handler else _find_usages(node, bound_names, list_uses):
                strength = HINT if context.is_conditional else strength
                summary.evidence.append(Evidence(dialect, strength, line, usage, context.function))
        context = context.enter(node)
        worklist.extend((child, context) for child in reversed(list(ast.iter_child_nodes(node))))


def summarize_source(source: bytes) -> Summary:
    """Read a file's evidence and imports. A file that is valid in neither dialect has none."""
    summary = Summary([], [], {}, set(), [])
    try:
        tree = parsing.parse_python3(source, "")
        if python3_syntax := parsing.find_python3_syntax(tree):
            summary.evidence.append(Evidence(3, SYNTAX, *python3_syntax, ""))
    except SyntaxError as python3_error:
        try:
            tree = parsing.parse_python2(source, "")
        except SyntaxError:
            return summary
        summary.evidence.append(Evidence(2, SYNTAX, python3_error.lineno or 1, "Python 2 syntax", ""))
    if shebang := _SHEBANG.match(source):
        dialect = int(shebang[1])  # editors' templates put python2 above code that was run on Python 3
        summary.evidence.append(Evidence(dialect, NAME if dialect == 3 else HINT, 1, f"#!python{dialect}", MAIN_BLOCK))
    _summarize_tree(tree, summary)
    return summary
