"""`tf.parse_example`, its kin, and the classes that describe features to them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.raw_ops import add_node


class FixedLenFeature(NamedTuple):
    """A feature of one shape. Without a default, every record must have it."""

    shape: Any
    dtype: Any
    default_value: Any = None


class VarLenFeature(NamedTuple):
    """A feature of any length, parsed as a SparseTensor."""

    dtype: Any


class FixedLenSequenceFeature(NamedTuple):
    """Any number of items of one shape, padded to the longest in a batch."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class SparseFeature(NamedTuple):
    """A SparseTensor whose indices and values are separate features."""

    index_key: Any
    value_key: str
    dtype: Any
    size: Any
    already_sorted: bool = False


def _index_keys(feature: SparseFeature) -> list[str]:
    return [feature.index_key] if isinstance(feature.index_key, str) else list(feature.index_key)


class _Layout:
    """A dictionary of features, as the lists that the parsing ops take."""

    def __init__(self, features: Any, allowed: tuple[type, ...], in_example: bool = False) -> None:
        self.features = features or {}
        self.sparse: dict[str, Any] = {}
        self.dense: dict[str, Any] = {}
        self.dense_shapes: list[TensorShape] = []
        for key, feature in sorted(self.features.items()):
            if not isinstance(feature, allowed):
                raise ValueError(f"Feature {key} is {feature!r}, not one of: {', '.join(c.__name__ for c in allowed)}.")
            self._add(key, self.features[key], in_example)
        if both := set(self.sparse) & set(self.dense):
            raise ValueError(f"These features are asked for as both dense and sparse: {sorted(both)}")
        self.sparse_types = list(self.sparse.values())
        self.dense_types = [feature.dtype for feature in self.dense.values()]

    def _add(self, key: str, feature: Any, in_example: bool) -> None:
        if feature.dtype is None or getattr(feature, "shape", ()) is None:
            raise ValueError(f"Feature {key} lacks its type or shape.")
        if isinstance(feature, VarLenFeature):
            self._add_sparse(key, feature.dtype)
        elif isinstance(feature, SparseFeature):
            for index_key in sorted(_index_keys(feature)):
                self._add_sparse(index_key, dtypes.int64)
            self._add_sparse(feature.value_key, feature.dtype)
        else:
            shape = TensorShape(feature.shape)
            if not shape.is_fully_defined():
                raise ValueError(f"The shape of feature {key} must be fully known, but is {shape}.")
            if in_example and isinstance(feature, FixedLenSequenceFeature):
                if not feature.allow_missing:
                    raise ValueError(
                        f"Feature {key}: in an Example, a FixedLenSequenceFeature needs allow_missing=True."
                    )
                shape = TensorShape([None]).concatenate(shape)
            self.dense[key] = feature
            self.dense_shapes.append(shape)

    def _add_sparse(self, key: str, dtype: Any) -> None:
        if self.sparse.setdefault(key, dtype) != dtype:
            raise ValueError(f"Feature {key} is asked for as both {self.sparse[key]} and {dtype}.")

    def defaults(self, reshaped: bool = True) -> list[Tensor]:
        """Build a tensor for each dense feature's default."""
        made = []
        for (key, feature), shape in zip(self.dense.items(), self.dense_shapes):
            default, dtype = feature.default_value, dtypes.as_dtype(feature.dtype)
            name = "key_" + re.sub(r"[^A-Za-z0-9_.\-/]", "_", key)
            if isinstance(feature, FixedLenSequenceFeature):
                if default is None:
                    default = ops.convert_to_tensor("" if dtype is dtypes.string else 0, dtype)
                else:
                    default = ops.reshape(ops.convert_to_tensor(default, dtype, name), [])
            elif default is None:
                default = ops.constant([], dtype)
            elif not isinstance(default, Tensor):
                default = ops.convert_to_tensor(default, dtype, name)
                default = ops.reshape(default, shape) if reshaped else default
            made.append(default)
        return made

    def collect(self, outputs: Iterator[Tensor]) -> dict[str, Any]:
        """Take these features' tensors from a node's outputs."""
        parts = [[next(outputs) for _ in self.sparse] for _ in range(3)]
        found = {key: ops.SparseTensor(*triple) for key, *triple in zip(self.sparse, *parts)}
        return found | dict(zip(self.dense, outputs))

    def with_sparse_features(self, found: dict[str, Any]) -> dict[str, Any]:
        """Join each SparseFeature from its parts, and drop what was not asked for."""
        joined = {}
        for key, feature in sorted(self.features.items()):
            if isinstance(feature, SparseFeature):
                indices = [found[index_key] for index_key in _index_keys(feature)]
                ids = indices[0] if isinstance(feature.index_key, str) else indices
                joined[key] = ops.sparse_merge(
                    ids, found[feature.value_key], feature.size, already_sorted=feature.already_sorted
                )
        return {key: value for key, value in (found | joined).items() if key in self.features}


def _example_layout(features: Any) -> _Layout:
    if not features:
        raise ValueError(f"Missing: features was {features}")
    return _Layout(features, (VarLenFeature, SparseFeature, FixedLenFeature, FixedLenSequenceFeature), in_example=True)


def _parse_batch(serialized: Any, names: Any, layout: _Layout, name: str | None) -> dict[str, Any]:
    with name_scope(name, "ParseExample", [serialized, names]):
        inputs = serialized, [] if names is None else names, list(layout.sparse), list(layout.dense), layout.defaults()
        op = add_node(
            "ParseExample", *inputs, sparse_types=layout.sparse_types, dense_shapes=layout.dense_shapes, name=name
        )
        return layout.collect(iter(op.outputs))


def parse_example(serialized: Any, features: Any, name: str | None = None, example_names: Any = None) -> dict[str, Any]:
    """Parse a vector of serialised Examples into a tensor per feature."""
    layout = _example_layout(features)
    return layout.with_sparse_features(_parse_batch(serialized, example_names, layout, name))


def parse_single_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    """Parse one serialised Example into a tensor per feature."""
    layout = _example_layout(features)
    with name_scope(name, "ParseSingleExample", [serialized, example_names]):
        op = add_node(
            "ParseSingleExample",
            ops.convert_to_tensor(serialized, name="serialized"),
            layout.defaults(),
            num_sparse=len(layout.sparse),
            sparse_keys=list(layout.sparse),
            dense_keys=list(layout.dense),
            sparse_types=layout.sparse_types,
            dense_shapes=layout.dense_shapes,
            name=name,
        )
        found = layout.collect(iter(op.outputs))
    return layout.with_sparse_features(found)


def _sequence_layouts(context_features: Any, sequence_features: Any) -> tuple[_Layout, _Layout, dict[str, Any]]:
    """Return the two layouts, and the arguments that both sequence parsers take by name."""
    if not (context_features or sequence_features):
        raise ValueError("Missing features.")
    context = _Layout(context_features, (VarLenFeature, FixedLenFeature))
    lists = _Layout(sequence_features, (VarLenFeature, FixedLenSequenceFeature))
    if padded := [key for key, feature in lists.dense.items() if feature.default_value is not None]:
        raise ValueError(f"A feature list takes no default_value, but {padded[0]} has one.")
    return (
        context,
        lists,
        {
            "context_sparse_keys": list(context.sparse),
            "context_sparse_types": context.sparse_types,
            "context_dense_keys": list(context.dense),
            "context_dense_shapes": context.dense_shapes,
            "feature_list_sparse_keys": list(lists.sparse),
            "feature_list_sparse_types": lists.sparse_types,
            "feature_list_dense_keys": list(lists.dense),
            "feature_list_dense_types": lists.dense_types,
            "feature_list_dense_shapes": lists.dense_shapes,
            "feature_list_dense_missing_assumed_empty": [key for key, f in lists.dense.items() if f.allow_missing],
        },
    )


def parse_single_sequence_example(
    serialized: Any,
    context_features: Any = None,
    sequence_features: Any = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parse one serialised SequenceExample into its context and its feature lists."""
    context, lists, arguments = _sequence_layouts(context_features, sequence_features)
    with name_scope(name, "ParseSingleSequenceExample", [serialized]):
        op = add_node(
            "ParseSingleSequenceExample",
            serialized,
            context_dense_defaults=context.defaults(),
            debug_name="" if example_name is None else example_name,
            name=name,
            **arguments,
        )
        outputs = iter(op.outputs)
        return context.collect(outputs), lists.collect(outputs)


def parse_sequence_example(
    serialized: Any,
    context_features: Any = None,
    sequence_features: Any = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Tensor]]:
    """Parse a vector of SequenceExamples into contexts, padded feature lists, and the dense lists' lengths."""
    context, lists, arguments = _sequence_layouts(context_features, sequence_features)
    groups = ("context_sparse", "context_dense", "feature_list_sparse", "feature_list_dense")
    with name_scope(name, "ParseSequenceExample", [serialized]):
        op = add_node(
            "ParseSequenceExample",
            serialized,
            [] if example_names is None else example_names,
            context.defaults(reshaped=False),
            name=name,
            **arguments,
            **{f"N{group}": len(arguments[f"{group}_keys"]) for group in groups},
        )
        outputs = iter(op.outputs)
        return context.collect(outputs), lists.collect(outputs), dict(zip(lists.dense, outputs))
