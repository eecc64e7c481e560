"""The specs of dataset elements, and elements as flat lists of tensors."""

from collections.abc import Sequence
from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.io import specs

normalize_element = specs.normalize
convert_legacy_structure = specs.from_legacy
are_compatible = specs.are_compatible


def type_spec_from_value(element: Any) -> Any:
    """Return the nest of specs that describes `element`."""
    return specs.each(specs.spec_of, specs.normalize(element))


def to_tensor_list(element_spec: Any, element: Any) -> list[Tensor]:
    """Return the tensors that carry `element`."""
    components = specs.leaves_up_to(element_spec, specs.normalize(element))
    return [spec._encode(value) for spec, value in zip(specs.leaves(element_spec), components)]


def from_tensor_list(element_spec: Any, tensor_list: Sequence[Tensor]) -> Any:
    """Undo `to_tensor_list`."""
    return specs.decode(element_spec, tensor_list)
