"""Rewriting the `_pb2` modules of protoc before 3.19, whose descriptors current protobuf refuses to construct.

Such a module describes its schema twice: as a serialized file, and as constructor calls that it then links together.
The rewritten module registers the serialized file, and looks each descriptor up by name.
"""

import ast

_POOL = "__import__('google.protobuf.descriptor_pool', fromlist=['Default']).Default()"
_LOOKUP_METHODS = {
    "Descriptor": "FindMessageTypeByName",
    "EnumDescriptor": "FindEnumTypeByName",
    "FieldDescriptor": "FindFieldByName",
    "ServiceDescriptor": "FindServiceByName",
}


def _parse_constructor(statement: ast.stmt) -> tuple[str, dict[str | None, ast.expr]]:
    """Return the class and the keywords of `NAME = module.Class(...)`."""
    match statement:
        case ast.Assign(targets=[ast.Name()], value=ast.Call(func=ast.Attribute(attr=name), keywords=keywords)):
            return name, {keyword.arg: keyword.value for keyword in keywords}
    return "", {}


def _defines_file(statement: ast.stmt) -> bool:
    name, keywords = _parse_constructor(statement)
    return name == "FileDescriptor" and "serialized_pb" in keywords


def _call_pool(method: str, argument: ast.expr) -> ast.expr:
    call = ast.Call(ast.Attribute(ast.parse(_POOL, mode="eval").body, method), [argument])
    for node in ast.walk(call):
        ast.copy_location(node, argument)
    return call


def _convert_to_bytes(serialized: ast.expr, python_version: int) -> ast.expr:
    """Express a literal schema in a form that gives the same bytes in both dialects."""
    match serialized:
        case ast.Constant(value=str() | bytes() as value) | ast.Call(args=[ast.Constant(value=str() as value)]):
            encoding = "utf-8" if python_version == 2 else "latin-1"
            digits = (value.encode(encoding, "surrogateescape") if isinstance(value, str) else value).hex()
            call = ast.parse(f"__import__('builtins').bytes.fromhex('{digits}')", mode="eval").body
            return ast.copy_location(call, serialized)
    return serialized


def _links_descriptors(statement: ast.stmt, descriptor_names: set[str]) -> bool:
    """Return whether `statement` modifies a descriptor, which is complete and immutable once it is looked up."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="RegisterExtension"))):
            return True
        case (
            ast.Assign(targets=[ast.Attribute() | ast.Subscript() as target])
            | ast.Expr(value=ast.Call(func=ast.Attribute(attr="append") as target))
        ):
            root: ast.expr = target
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            return isinstance(root, ast.Name) and root.id in descriptor_names
    return False


def rewrite_generated_module(tree: ast.Module, python_version: int) -> None:
    """Rewrite `tree` in place if it is an old generated module."""
    for statement in tree.body if python_version == 2 else ():
        match statement:  # A current module needs no rewriting, but Python 2's literals are text.
            case ast.Assign(value=ast.Call(func=ast.Attribute(attr="AddSerializedFile"), args=[literal]) as call):
                call.args = [_convert_to_bytes(literal, python_version)]
    if not any(map(_defines_file, tree.body)):
        return
    descriptor_names = set()
    for statement in (each for each in tree.body if isinstance(each, ast.Assign)):
        class_name, keywords = _parse_constructor(statement)
        if _defines_file(statement):
            serialized = _convert_to_bytes(keywords["serialized_pb"], python_version)
            statement.value = _call_pool("AddSerializedFile", serialized)
        elif class_name in _LOOKUP_METHODS and "full_name" in keywords:
            is_extension = getattr(keywords.get("is_extension"), "value", False)
            method = "FindExtensionByName" if is_extension else _LOOKUP_METHODS[class_name]
            statement.value = _call_pool(method, keywords["full_name"])
        else:
            continue
        descriptor_names.add(ast.unparse(statement.targets[0]))
    tree.body = [statement for statement in tree.body if not _links_descriptors(statement, descriptor_names)]
