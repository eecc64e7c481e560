"""How NodeDefs refer to one another: `node`, `node:1`, `^node` and `loc:@node`."""

from typing import Any


def producer_name(reference: str) -> str:
    """Return the name of the node that an input refers to."""
    return reference.removeprefix("^").partition(":")[0]


def colocation_names(node: Any) -> list[str]:
    """Return the names of the nodes whose device a NodeDef shares."""
    groups = node.attr["_class"].list.s if "_class" in node.attr else ()
    return [group[5:].decode() for group in groups if group.startswith(b"loc:@")]


def prepend_name_scope(name: str, import_scope: str | None) -> str:
    """Return a node's or tensor's name as it is after an import under `import_scope`."""
    if not import_scope:
        return name
    marker = "^" if name.startswith("^") else ""
    return f"{marker}{import_scope.rstrip('/')}/{name.removeprefix('^')}"


def strip_name_scope(name: str, export_scope: str | None) -> str:
    """Return a node's or tensor's name as it is after an export of `export_scope`."""
    if not export_scope:
        return name
    marker = "^" if name.startswith("^") else ""
    return marker + name.removeprefix("^").removeprefix(export_scope.rstrip("/") + "/")
