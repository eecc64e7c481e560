"""The nodes of `tf.contrib.summary`, which write events themselves as the graph runs."""

import time
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import box, unbox
from tf1compat.kernels.serialization import summaries
from tf1compat.kernels.serialization.checkpoints import texts
from tf1compat.kernels.shape_rules import scalar_shapes

_TRAITS: dict[str, Any] = {"host_only": True, "stateful": True}


class _Writer:
    file: Any = None

    def write(self, event: Any) -> None:
        if self.file is None:
            message = "This summary writer is not open: run tf.contrib.summary.initialize() first."
            raise errors.NotFoundError(None, None, message)
        self.file.write(event)

    def add(self, step: Array, summary: bytes) -> None:
        from tf1compat.formats import messages

        parsed = messages.Summary.FromString(summary)
        self.write(messages.Event(wall_time=time.time(), step=int(step), summary=parsed))

    def release(self) -> None:
        file, self.file = self.file, None
        if file is not None:
            file.close()


@kernel("SummaryWriter", infer_shape=scalar_shapes, **_TRAITS)
def writer(xp: Namespace, *, shared_name: str, op: Any, run: KernelContext) -> Array:
    return box(run.state.resource(("summary writer", shared_name or op.name), _Writer))


@kernel("CreateSummaryFileWriter", **_TRAITS)
def create(xp: Namespace, writer: Array, logdir: Array, max_queue: Array, flush_millis: Array, suffix: Array) -> None:
    from tf1compat.formats import event_file

    unbox(writer).file = unbox(writer).file or event_file.EventFile(*texts(logdir), *texts(suffix))


@kernel("FlushSummaryWriter", **_TRAITS)
def flush(xp: Namespace, writer: Array) -> None:
    """Every event is in the file already."""


@kernel("CloseSummaryWriter", **_TRAITS)
def close(xp: Namespace, writer: Array) -> None:
    unbox(writer).release()


@kernel("WriteScalarSummary", **_TRAITS)
def write_scalar(xp: Namespace, writer: Array, step: Array, tag: Array, value: Array) -> None:
    unbox(writer).add(step, summaries.scalar_summary(xp, tag, np.reshape(value, ())))


@kernel("WriteHistogramSummary", **_TRAITS)
def write_histogram(xp: Namespace, writer: Array, step: Array, tag: Array, values: Array) -> None:
    unbox(writer).add(step, summaries.histogram_summary(xp, tag, values))


@kernel("WriteImageSummary", **_TRAITS)
def write_image(
    xp: Namespace, writer: Array, step: Array, tag: Array, batch: Array, bad_color: Array, *, max_images: int
) -> None:
    unbox(writer).add(step, summaries.image_summary(xp, tag, batch, max_images=max_images, bad_color=bad_color))


@kernel("WriteAudioSummary", **_TRAITS)
def write_audio(
    xp: Namespace, writer: Array, step: Array, tag: Array, batch: Array, rate: Array, *, max_outputs: int
) -> None:
    unbox(writer).add(step, summaries.audio_summary(xp, tag, batch, rate, max_outputs=max_outputs))


@kernel("WriteSummary", **_TRAITS)
def write_tensor(xp: Namespace, writer: Array, step: Array, value: Array, tag: Array, metadata: Array) -> None:
    unbox(writer).add(step, summaries.tensor_summary(xp, tag, value, metadata))


@kernel("WriteGraphSummary", **_TRAITS)
def write_graph(xp: Namespace, writer: Array, step: Array, graph_def: Array) -> None:
    from tf1compat.formats import messages

    unbox(writer).write(messages.Event(wall_time=time.time(), step=int(step), graph_def=graph_def.item()))


@kernel("ImportEvent", **_TRAITS)
def import_event(xp: Namespace, writer: Array, event: Array) -> None:
    from tf1compat.formats import messages

    unbox(writer).write(summaries.parse(messages.Event, event.item()))
