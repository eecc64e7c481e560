"""Nested lists, tuples, named tuples and dicts, taken apart and put together as TF does."""

import collections
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from typing import Any

from tf1compat.graph.composites import Composite

Path = tuple[Any, ...]


def _is_attrs(value: Any) -> bool:
    return hasattr(type(value), "__attrs_attrs__")


def is_nested(seq: Any) -> bool:
    """Tell whether `seq` is nested. Strings and arrays are not."""
    return isinstance(seq, list | tuple | dict) or (
        not isinstance(seq, str | bytes) and (isinstance(seq, Sequence | Mapping | MappingView) or _is_attrs(seq))
    )


def is_sequence(o: Any) -> bool:
    """Tell whether `o` is nested, as `is_nested` does."""
    return is_nested(o)


def is_sequence_or_composite(o: Any) -> bool:
    """Tell whether `o` is nested, counting those of sparse tensors and the like."""
    return _has_parts(o, True)


def children(structure: Any) -> list[Any]:
    """Return a structure's parts; a mapping's come in the order of its sorted keys."""
    if isinstance(structure, Composite):
        return structure.components()
    if isinstance(structure, Mapping):
        return [structure[key] for key in sorted(structure)]
    if _is_attrs(structure):
        return [getattr(structure, field.name) for field in type(structure).__attrs_attrs__]
    return list(structure)


def rebuild(like: Any, parts: Sequence[Any]) -> Any:
    """Undo `children`, with other parts."""
    kind = type(like)
    if isinstance(like, Composite):
        return like.with_components(parts)
    if isinstance(like, Mapping):
        by_key = dict(zip(sorted(like), parts))
        items = [(key, by_key[key]) for key in like]
        return kind(like.default_factory, items) if isinstance(like, collections.defaultdict) else kind(items)
    if hasattr(like, "_fields") or _is_attrs(like):
        return kind(*parts)
    return list(parts) if isinstance(like, range | MappingView) else kind(parts)


def _has_parts(value: Any, expand_composites: bool) -> bool:
    return is_nested(value) or (expand_composites and isinstance(value, Composite))


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """Return the leaves of a structure, in order."""
    if not _has_parts(structure, expand_composites):
        return [structure]
    return [leaf for part in children(structure) for leaf in flatten(part, expand_composites)]


def pack_sequence_as(structure: Any, flat_sequence: Iterable[Any], expand_composites: bool = False) -> Any:
    """Return `flat_sequence` arranged like `structure`."""
    if not is_sequence(flat_sequence):
        raise TypeError("flat_sequence must be a sequence")
    leaves = list(flat_sequence)
    if (count := len(flatten(structure, expand_composites))) != len(leaves):
        raise ValueError(f"The structure has {count} leaves but flat_sequence has {len(leaves)}: {structure}")
    remaining = iter(leaves)

    def pack(like: Any) -> Any:
        return (
            rebuild(like, [pack(p) for p in children(like)]) if _has_parts(like, expand_composites) else next(remaining)
        )

    return pack(structure)


def _same_kind(a: Any, b: Any) -> bool:
    if hasattr(a, "_fields") and hasattr(b, "_fields"):
        return (type(a).__name__, a._fields) == (type(b).__name__, b._fields)
    return type(a) is type(b) or any(isinstance(a, kind) and isinstance(b, kind) for kind in (list, Mapping))


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False) -> None:
    """Raise ValueError if two structures differ in shape, and TypeError if in their containers' types."""

    def problem(why: str) -> str:
        return f"The two structures don't have the same nested structure: {why}.\nFirst: {nest1}\nSecond: {nest2}"

    pairs = [(nest1, nest2)]
    for a, b in pairs:
        if _has_parts(a, expand_composites) != _has_parts(b, expand_composites):
            raise ValueError(problem(f"only one of {a} and {b} is nested"))
        if not _has_parts(a, expand_composites):
            continue
        if check_types and not _same_kind(a, b):
            raise TypeError(problem(f"expected {type(a).__name__}, got {type(b).__name__}"))
        if isinstance(a, Mapping) and isinstance(b, Mapping) and set(a) != set(b):
            raise ValueError(problem(f"the keys {sorted(a)} stand against {sorted(b)}"))
        first, second = children(a), children(b)
        if len(first) != len(second):
            raise ValueError(problem(f"{len(first)} parts stand against {len(second)}"))
        pairs.extend(zip(first, second))


def map_structure(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Apply `func` to the matching leaves of structures that are alike."""
    if not callable(func):
        raise TypeError(f"func must be callable, got: {func}")
    check_types, expand = kwargs.pop("check_types", True), kwargs.pop("expand_composites", False)
    if kwargs or not structure:
        raise ValueError("map_structure takes structures, and the options check_types and expand_composites.")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand)
    columns = [flatten(s, expand) for s in structure]
    return pack_sequence_as(structure[0], [func(*leaves) for leaves in zip(*columns)], expand)


def _keys(structure: Any) -> Any:
    if isinstance(structure, Mapping):
        return sorted(structure)
    return getattr(structure, "_fields", None) or range(len(children(structure)))


def _walk(shallow: Any, tree: Any, check_types: bool, expand: bool, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield the part of `tree` at each leaf of `shallow`, with the path to it."""
    if not _has_parts(shallow, expand):
        yield path, tree
        return
    named = hasattr(shallow, "_fields") and hasattr(tree, "_fields")
    if not _has_parts(tree, expand) or (check_types and not named and not isinstance(tree, type(shallow))):
        raise TypeError(f"At {path}, expected a {type(shallow).__name__} but found a {type(tree).__name__}.")
    if len(children(shallow)) != len(children(tree)) or (isinstance(tree, Mapping) and _keys(shallow) != _keys(tree)):
        raise ValueError(f"At {path}, expected the keys {list(_keys(shallow))} but found {list(_keys(tree))}.")
    for key, inner, part in zip(_keys(shallow), children(shallow), children(tree)):
        yield from _walk(inner, part, check_types, expand, (*path, key))


def flatten_with_tuple_paths_up_to(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> list[tuple[Path, Any]]:
    """Return the parts of `input_tree` at the leaves of `shallow_tree`, each after its path."""
    if not check_subtrees_length:
        raise NotImplementedError("tf1compat supports only check_subtrees_length=True.")
    return list(_walk(shallow_tree, input_tree, check_types, expand_composites))


def assert_shallow_structure(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> None:
    """Raise unless `input_tree` is `shallow_tree` with anything in place of the leaves."""
    flatten_up_to(shallow_tree, input_tree, check_types, expand_composites, check_subtrees_length)


def flatten_up_to(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> list[Any]:
    """Return the parts of `input_tree` at the leaves of `shallow_tree`."""
    options = check_types, expand_composites, check_subtrees_length
    return [part for _, part in flatten_with_tuple_paths_up_to(shallow_tree, input_tree, *options)]


def flatten_with_tuple_paths(structure: Any, expand_composites: bool = False) -> list[tuple[Path, Any]]:
    """Return each leaf after its path."""
    return flatten_with_tuple_paths_up_to(structure, structure, expand_composites=expand_composites)


def flatten_with_joined_string_paths(
    structure: Any, separator: str = "/", expand_composites: bool = False
) -> list[tuple[str, Any]]:
    """Return each leaf after its path as one string."""
    pairs = flatten_with_tuple_paths(structure, expand_composites)
    return [(separator.join(map(str, path)), leaf) for path, leaf in pairs]


def yield_flat_paths(nest: Any, expand_composites: bool = False) -> Iterator[Path]:
    """Yield the path of each leaf."""
    return (path for path, _ in flatten_with_tuple_paths(nest, expand_composites))


def map_structure_with_tuple_paths_up_to(
    shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: Any
) -> Any:
    """Apply `func(path, *parts, **kwargs)` at each leaf of `shallow_tree`."""
    check_types, expand = kwargs.pop("check_types", True), kwargs.pop("expand_composites", False)
    columns = [flatten_up_to(shallow_tree, tree, check_types, expand) for tree in inputs]
    results = [func(*row, **kwargs) for row in zip(yield_flat_paths(shallow_tree, expand), *columns)]
    return pack_sequence_as(shallow_tree, results, expand)


def map_structure_up_to(shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: Any) -> Any:
    """Apply `func(*parts)` at each leaf of `shallow_tree`."""
    return map_structure_with_tuple_paths_up_to(shallow_tree, lambda _, *parts: func(*parts), *inputs, **kwargs)


def map_structure_with_tuple_paths(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Apply `func(path, *leaves)` at each leaf."""
    return map_structure_with_tuple_paths_up_to(structure[0], func, *structure, **kwargs)


def map_structure_with_paths(func: Callable[..., Any], *structure: Any, **kwargs: Any) -> Any:
    """Apply `func(path, *leaves)` at each leaf, with the path as one string."""
    return map_structure_with_tuple_paths(
        lambda path, *leaves, **options: func("/".join(map(str, path)), *leaves, **options), *structure, **kwargs
    )


def flatten_dict_items(dictionary: Mapping[Any, Any]) -> dict[Any, Any]:
    """Pair the leaves of each nested key with those of its value."""
    if not isinstance(dictionary, Mapping):
        raise TypeError(f"dictionary must be a mapping, not {type(dictionary).__name__}.")
    pairs = [pair for key, value in dictionary.items() for pair in zip(flatten(key), flatten(value), strict=True)]
    flat = dict(pairs)
    if len(flat) < len(pairs):
        raise ValueError("A key occurs twice among the leaves of the dictionary's keys.")
    return flat


def get_traverse_shallow_structure(
    traverse_fn: Callable[[Any], Any], structure: Any, expand_composites: bool = False
) -> Any:
    """Return `structure` with booleans as leaves, cut off wherever `traverse_fn` says False of a part."""
    verdict = traverse_fn(structure)
    if not all(isinstance(flag, bool) for flag in flatten(verdict)):
        raise TypeError(f"traverse_fn must return a bool, or one for each part, not {verdict!r}.")
    if verdict is False or (verdict is True and not _has_parts(structure, expand_composites)):
        return verdict
    if verdict is not True:
        assert_shallow_structure(verdict, structure)
    parts = children(structure)
    flags = [True] * len(parts) if verdict is True else children(verdict)
    return rebuild(
        structure,
        [f and get_traverse_shallow_structure(traverse_fn, p, expand_composites) for f, p in zip(flags, parts)],
    )
