"""The functions of TensorFlow's C API that libraries call."""

import os
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.event_file import EventFile
from tf1compat.graph.constant_folding import folded_value
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Tensor
from tf1compat.internals.framework.op_def_registry import get_registered_ops


class EventsWriter:
    """Writes an event file whose path starts with `file_prefix`."""

    def __init__(self, file_prefix: str | bytes) -> None:
        directory, stem = os.path.split(os.path.abspath(os.fsdecode(file_prefix)))
        self._file = EventFile(directory, stem=stem)

    def FileName(self) -> bytes:
        """Return the file's path."""
        return os.fsencode(self._file.path)

    def WriteEvent(self, event: Any) -> None:
        """Append an Event."""
        self._file.write(event)

    def Flush(self) -> None:
        """Return at once: each event is written as it comes."""

    def Close(self) -> None:
        """Finish the file."""
        self._file.close()


def TF_TryEvaluateConstant_wrapper(graph: Graph, output: Tensor) -> Any:
    """Return the value of `output` if it depends only on constants and static shapes, or None."""
    return folded_value(output)


def TF_GetAllOpList() -> bytes:
    """Return a buffer that holds the serialized OpList of every op type."""
    return messages.OpList(op=get_registered_ops().values()).SerializeToString()


def TF_GetBuffer(buffer: bytes) -> bytes:
    """Return the contents of a buffer."""
    return buffer
