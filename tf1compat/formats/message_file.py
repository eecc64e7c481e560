"""Files that hold one message, in binary or as text."""

import copy
import itertools
import os
import secrets
from typing import Any

import numpy as np
from google.protobuf import text_format
from google.protobuf.message import DecodeError

from tf1compat.formats import files, messages

_LARGE_TENSOR = 1 << 16


def _octal(content: bytes) -> bytes:
    escapes = np.frombuffer(b"".join(b"\\%03o" % byte for byte in range(256)), np.uint32)
    return escapes[np.frombuffer(content, np.uint8)].tobytes()


def _graph_text(graph_def: Any) -> bytes:
    """Return a GraphDef's text. Protobuf escapes bytes one by one, for a minute if a constant holds a data set."""
    marker, contents = secrets.token_hex(16).encode(), []
    light = copy.deepcopy(graph_def)
    for node in light.node:
        if "value" in node.attr and len(content := node.attr["value"].tensor.tensor_content) > _LARGE_TENSOR:
            contents.append(content)
            node.attr["value"].tensor.tensor_content = marker
    pieces = zip(str(light).encode().split(marker), map(_octal, [*contents, b""]), strict=True)
    return b"".join(itertools.chain.from_iterable(pieces))


def _text(message: Any) -> bytes:
    # `str` gives the text format too, and is in C where text_format is in Python.
    return _graph_text(message) if message.DESCRIPTOR.name == "GraphDef" else str(message).encode()


def write_message(path: Any, message: Any, as_text: bool, sync: bool = False) -> None:
    """Write a message atomically."""
    files.write_bytes(path, _text(message) if as_text else message.SerializeToString(deterministic=True), sync)


def parse_text(content: bytes, message_class: Any) -> Any:
    """Parse a message's text form. Bad text raises ValueError."""
    try:
        return text_format.Merge(content.decode("utf-8-sig"), message_class(), descriptor_pool=messages.POOL)
    except (text_format.ParseError, RecursionError) as error:
        raise ValueError(str(error)) from None


def read_message(path: Any, message_class: Any) -> Any:
    """Read a message in either form. A file that is neither raises OSError, as in TF."""
    content = files.read_bytes(path)
    try:
        message = message_class.FromString(content)
        if message.ListFields():
            return message
    except DecodeError:
        pass  # it may be text
    try:
        return parse_text(content, message_class)
    except ValueError as error:
        kind = message_class.DESCRIPTOR.name
        raise OSError(f"{os.fsdecode(path)} is no {kind}, in binary or as text: {str(error)[:200]}") from None
