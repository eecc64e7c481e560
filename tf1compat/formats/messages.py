"""Every message, enum and enum value of `schemas/*.proto`, as an attribute of this module.

Where tf1compat serves `import tensorflow`, the schemas are in protobuf's default pool, so that other
schemas can import them. Otherwise they have a pool of their own, and a real TensorFlow can declare the
same names in the same process. After editing one, compile them again from this directory:

    python -m grpc_tools.protoc -Ischemas --include_imports -o schemas/compiled.binpb schemas/*.proto
"""

import functools
import os
import sys
from typing import Any

from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from tf1compat.formats.integer_fields import allow_booleans_in_containers, allow_booleans_in_message

_FILE_PREFIX = "tf1compat/"  # A program's own schemas may be called config.proto or graph.proto too.


def _select_pool() -> Any:
    if getattr(sys.modules.get("tensorflow"), "__name__", None) == "tf1compat":
        return descriptor_pool.Default()
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(any_pb2.DESCRIPTOR.serialized_pb)
    return pool


def _load_schemas(pool: Any) -> list[Any]:
    with open(os.path.join(os.path.dirname(__file__), "schemas", "compiled.binpb"), "rb") as file:
        compiled = descriptor_pb2.FileDescriptorSet.FromString(file.read())
    schemas = {schema.name: schema for schema in compiled.file if schema.name != any_pb2.DESCRIPTOR.name}
    for schema in schemas.values():
        schema.name = _FILE_PREFIX + schema.name
        schema.dependency[:] = [_FILE_PREFIX + name if name in schemas else name for name in schema.dependency]
    return [pool.AddSerializedFile(schema.SerializeToString()) for schema in schemas.values()]


@functools.cache
def register_schema_alias(path: str) -> Any:
    """Let schemas import ours by one of TF's file names, such as `tensorflow/core/framework/tensor.proto`."""
    names = [file.name for file in _FILES]
    alias = descriptor_pb2.FileDescriptorProto(name=path, dependency=names, public_dependency=range(len(names)))
    return POOL.AddSerializedFile(alias.SerializeToString())


POOL = _select_pool()
_FILES = _load_schemas(POOL)
_MESSAGES = {name: message for file in _FILES for name, message in file.message_types_by_name.items()}
_ENUMS = {name: enum for file in _FILES for name, enum in file.enum_types_by_name.items()}
_ENUM_VALUES = {value.name: value.number for enum in _ENUMS.values() for value in enum.values}


def _unpickle(full_name: str, serialized: bytes) -> Any:
    return _message_class(full_name).FromString(serialized)


def _reduce(message: Any) -> tuple[Any, ...]:
    # protobuf's own method looks nested messages up in the default pool.
    return _unpickle, (message.DESCRIPTOR.full_name, message.SerializeToString())


@functools.cache
def _message_class(full_name: str) -> Any:
    descriptor = POOL.FindMessageTypeByName(full_name)
    cls: Any = message_factory.GetMessageClass(descriptor)
    cls.__module__, cls.__reduce__ = __name__, _reduce
    cls.__qualname__ = full_name.removeprefix(descriptor.file.package + ".")
    allow_booleans_in_message(cls)
    for nested in descriptor.nested_types:
        setattr(cls, nested.name, _message_class(nested.full_name))
    return cls


# All are built now: a message first reached through a field of another must pickle too.
globals().update({name: _message_class(message.full_name) for name, message in _MESSAGES.items()})
globals().update({name: EnumTypeWrapper(enum) for name, enum in _ENUMS.items()})
globals().update(_ENUM_VALUES)
allow_booleans_in_containers(
    type(_message_class("tensorflow.Int64List")().value), type(_message_class("tensorflow.ConfigProto")().device_count)
)


def __getattr__(name: str) -> Any:
    raise AttributeError(f"tf1compat has no protocol buffer message or enum named '{name}'")
