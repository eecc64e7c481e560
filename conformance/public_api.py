"""TF 1.15's public names and signatures, and how ours compare. Must run on Python 3.7.

Run by TF 1.15, this records public_api.tsv: a line for each name, with its namespace and its parameters.
"""

import functools
import importlib
import inspect
import os

HERE = os.path.dirname(os.path.abspath(__file__))
TABLE = os.path.join(HERE, "public_api.tsv")
OPAQUE = "?"  # stands for a default that is no plain value
# Copies of other namespaces, and modules that TF's own import leaks.
_NOT_NAMESPACES = {"compat.v1", "compat.v2", "raw_ops", "compiler", "core", "python", "tools", "examples", "contrib"}
_LEAKED = {"absolute_import", "division", "print_function"}


def _default(value):
    if isinstance(value, (list, tuple)):
        return "(" + ",".join(map(_default, value)) + ")"
    if isinstance(value, (int, float)) and not isinstance(value, bool) and type(value).__module__ == "builtins":
        return f"{value:g}"
    plain = value is None or isinstance(value, (bool, str)) or type(value).__name__ == "DType"
    return repr(value).replace(" ", "_") if plain else OPAQUE


def parameters(function):
    """Return words such as `x`, `axis=None` and `**kwargs`, or None for what has no signature."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    words = []
    for each in found:
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if each.kind == each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        words.append(stars + each.name + ("" if each.default is each.empty else "=" + _default(each.default)))
    return words


def lookup(root, path):
    """Return the object at a dotted path."""
    return functools.reduce(getattr, filter(None, path.split(".")), root)


def read_table():
    """Return `{namespace: {name: parameters or None}}`; the top level is the namespace ""."""
    table = {}
    with open(TABLE, encoding="utf-8") as file:
        for line in file:
            namespace, name, *words = line.rstrip("\n").split("\t")
            table.setdefault(namespace, {})[name] = words[0].split() if words else None
    return table


def provided(root, namespace, names):
    """Return our objects for those of `names` that we have."""
    found = {}
    for name in names:
        try:
            found[name] = lookup(root, namespace + "." + name)
        except AttributeError:
            continue
    return found


def disagreement(theirs, ours):
    """Say how a call that fits TF's parameters could fail or change its meaning with ours, or return None."""
    defaults = dict((word + "=").split("=")[:2] for word in ours)
    by_position = [word.split("=")[0] for word in ours]
    stars = [i for i, word in enumerate(ours) if word.startswith("*")]
    by_position = by_position[: stars[0]] if stars else by_position
    takes_more = any(word.startswith("*") and word != "*" and not word.startswith("**") for word in ours)
    takes_keywords = any(word.startswith("**") for word in ours)
    positional = True
    for position, word in enumerate(theirs):
        name, _, default = word.partition("=")
        if name.startswith("*"):
            positional = False
        elif name.startswith("_"):
            continue
        elif (
            positional
            and by_position[position : position + 1] != [name]
            and not (takes_more and position >= len(by_position))
        ):
            return f"'{name}' must be parameter {position + 1}"
        elif name not in defaults:
            if not takes_keywords:
                return f"'{name}' is missing"
        elif default and (not defaults[name] or (OPAQUE not in default and default != defaults[name])):
            return f"'{name}' must default to {default}"
    known = {word.split("=")[0] for word in theirs}
    if positional:
        for name, default in defaults.items():
            if not (default or name in known or name.startswith("*")):
                return f"'{name}' is required, and TF has no such parameter"
    return None


def _rows(module, namespace, seen):
    """Yield the rows of one namespace, and then those of the namespaces inside it."""
    inner = []
    for name in sorted(set(dir(module)) - _LEAKED):
        path = (namespace + "." + name).lstrip(".")
        if name.startswith("_") or path in _NOT_NAMESPACES:
            continue
        value = getattr(module, name)
        if not inspect.ismodule(value):
            words = parameters(value) if callable(value) else None
            yield [namespace, name] + ([] if words is None else [" ".join(words)])
        elif value.__name__.startswith("tensorflow") and value not in seen and not namespace.startswith("contrib"):
            inner.append((value, path))
    for value, path in inner:
        yield from _rows(value, path, [*seen, value])


def _contrib_namespaces():
    """Return the parts of contrib, which is vast, that tf1compat has a package for."""
    package = os.path.join(HERE, os.pardir, "tf1compat")
    folders = (folder for folder, _, files in os.walk(os.path.join(package, "contrib")) if "__init__.py" in files)
    return sorted(os.path.relpath(folder, package).replace(os.sep, ".") for folder in folders)[1:]


def record():
    tf = importlib.import_module("tensorflow")
    assert tf.VERSION == "1.15.5" and "tf1compat" not in tf.__name__
    tf.logging.set_verbosity(tf.logging.ERROR)
    rows = list(_rows(tf, "", [tf]))
    for namespace, module in provided(tf, "", _contrib_namespaces()).items():
        rows += _rows(module, namespace, [])
    with open(TABLE, "w", encoding="utf-8") as file:
        file.writelines("\t".join(row) + "\n" for row in rows)


if __name__ == "__main__":
    record()
