"""Shared resources other than variables, which a Scaffold initializes."""

from collections.abc import Iterable
from typing import NamedTuple

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_collection, name_scope
from tf1compat.graph.nodes import Operation, Tensor


class _Resource(NamedTuple):
    handle: Tensor
    create: Operation
    is_initialized: Tensor


def register_resource(handle: Tensor, create_op: Operation, is_initialized_op: Tensor, is_shared: bool = True) -> None:
    """Add a resource to the collection of shared or of local resources."""
    collection = GraphKeys.RESOURCES if is_shared else GraphKeys.LOCAL_RESOURCES
    add_to_collection(collection, _Resource(handle, create_op, is_initialized_op))


def shared_resources() -> list[_Resource]:
    """Return the resources that all tasks share."""
    return get_collection(GraphKeys.RESOURCES)


def local_resources() -> list[_Resource]:
    """Return the resources of this session."""
    return get_collection(GraphKeys.LOCAL_RESOURCES)


def initialize_resources(resource_list: Iterable[_Resource], name: str = "init") -> Operation:
    """Return an op that creates the resources."""
    return ops.group(*[resource.create for resource in resource_list], name=name)


def report_uninitialized_resources(
    resource_list: list[_Resource] | None = None, name: str = "report_uninitialized_resources"
) -> Tensor:
    """Return the names of the resources that do not exist yet."""
    resources = shared_resources() + local_resources() if resource_list is None else resource_list
    with name_scope(name):
        names = ops.constant([resource.handle.name for resource in resources], dtypes.string)
        return ops.boolean_mask(names, ~ops.stack([each.is_initialized for each in resources])) if resources else names
