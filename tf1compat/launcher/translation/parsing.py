"""Parsing a file of either dialect."""

import ast
import warnings


def find_python3_syntax(tree: ast.Module, has_print_function: bool = False) -> tuple[int, str] | None:
    """Return the line and the name of a construct that Python 2 can't parse."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            has_print_function |= any(alias.name == "print_function" for alias in node.names)
        elif construct := _name_python3_construct(node, has_print_function):
            return node.lineno, construct  # type: ignore[attr-defined]
    return None


def _name_python3_construct(node: ast.AST, has_print_function: bool) -> str | None:
    match node:
        case ast.Name() | ast.Load() | ast.Constant() | ast.Attribute():  # most nodes
            return None
        case ast.JoinedStr():
            return "an f-string"
        case ast.AnnAssign() | ast.arg(annotation=ast.expr()) | ast.FunctionDef(returns=ast.expr()):
            return "an annotation"
        case ast.FunctionDef(args=arguments) | ast.Lambda(args=arguments):
            return (
                "a keyword-only or positional-only parameter" if arguments.kwonlyargs + arguments.posonlyargs else None
            )
        case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.MatMult()):
            return "the `@` operator"
        case ast.Tuple(elts=elements) | ast.List(elts=elements) | ast.Set(elts=elements):
            return "iterable unpacking" if any(isinstance(element, ast.Starred) for element in elements) else None
        case ast.Dict(keys=keys) if None in keys:
            return "dictionary unpacking"
        case ast.Raise(cause=ast.expr()):
            return "`raise ... from`"
        case ast.ClassDef(keywords=[_, *_]):
            return "a class keyword"
        case ast.Call(func=function, args=values, keywords=keywords):
            starred = [index for index, value in enumerate(values) if isinstance(value, ast.Starred)]
            if getattr(function, "id", "") == "print" and not has_print_function and (keywords or starred):
                return "print() with keyword or starred arguments"
            return "iterable unpacking" if starred and starred[0] < len(values) - 1 else None
        case ast.Nonlocal() | ast.YieldFrom() | ast.AsyncFunctionDef() | ast.NamedExpr() | ast.Match():
            return f"the construct {type(node).__name__}"
    return None


def parse_python3(source: str | bytes, filename: str) -> ast.Module:
    """Parse Python 3 source, without the warnings that Python 3.7 did not show."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source, filename)
    for node in ast.walk(tree):
        if construct := _name_python2_construct(node):
            raise SyntaxError(f"{construct} is Python 2 syntax", (filename, node.lineno, None, None))  # type: ignore[attr-defined]
    return tree


def _name_python2_construct(node: ast.AST) -> str | None:
    """Name a statement of Python 2 that Python 3 would parse as something else."""
    match node:
        case ast.ExceptHandler(type=ast.Tuple(elts=[_, ast.Name(id=name)]) as types):
            is_variable = len(name) == 1 or name.islower()
            return (
                f"`except ..., {name}`"
                if is_variable and types.end_col_offset == types.elts[1].end_col_offset
                else None
            )
    return None


def parse_python2(source: str | bytes, filename: str, inherited_features: str = "") -> ast.Module:
    """Parse Python 2 source into the nodes of Python 3, as if it imported `inherited_features` from `__future__`."""
    from tf1compat.launcher.translation import python2_syntax

    with warnings.catch_warnings(action="ignore"):
        tree = python2_syntax.parse_python2(source, filename, inherited_features)
    if python3_syntax := find_python3_syntax(tree, "print_function" in inherited_features):
        line, construct = python3_syntax
        raise SyntaxError(f"{construct} is not valid in Python 2", (filename, line, None, None))
    return tree


def parse_source(source: str | bytes, filename: str) -> ast.Module:
    """Parse source of either dialect. If it is valid in neither, raise the error that is further into the file."""
    try:
        return parse_python3(source, filename)
    except SyntaxError as error:
        python3_error = error
    try:
        return parse_python2(source, filename)
    except SyntaxError as error:
        latest_error = error if (error.lineno or 0) > (python3_error.lineno or 0) else python3_error
    raise latest_error.with_traceback(None)
