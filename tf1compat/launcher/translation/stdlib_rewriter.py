"""Rewriting the calls that Python 3.7 accepted, of functions and types that cannot be patched."""

import ast

# ElementTree's elements are a C type. Other types keep their own methods of these names.
_ELEMENT_METHODS = {
    "getchildren": "lambda owner: getattr(owner, 'getchildren', lambda: owner[:])",
    "getiterator": "lambda owner: getattr(owner, 'getiterator', lambda *tag: [*owner.iter(*tag)])",
}


def _remove_universal_newlines(call: ast.Call) -> None:
    """Drop the "U" of a literal mode. Text mode translates newlines without it."""
    for mode in (*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")):
        if isinstance(mode, ast.Constant) and mode.value in ("U", "rU", "Ur", "rbU", "rUb"):
            mode.value = "rb" if "b" in str(mode.value) else "r"


def rewrite_removed_calls(tree: ast.Module, python_version: int) -> None:
    """Rewrite `tree` in place."""
    for node in ast.walk(tree):
        match node:
            # Python 2's own `open` is served, and takes "U".
            case ast.Call(func=ast.Name(id="open") | ast.Attribute(attr="open")) if python_version == 3:
                _remove_universal_newlines(node)
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _ELEMENT_METHODS:
                getter = ast.parse(_ELEMENT_METHODS[name], mode="eval").body
                for part in ast.walk(getter):
                    ast.copy_location(part, node)
                node.func = ast.copy_location(ast.Call(getter, [owner], []), node)
