"""The callback that writes event files for TensorBoard."""

import logging
import os
from typing import Any

import numpy as np

from tf1compat.formats import messages, summary_values
from tf1compat.keras.callbacks.base import Callback, Logs
from tf1compat.keras.engine import state
from tf1compat.summary.file_writer import FileWriter

_BAD_COLOR = np.array([255, 0, 0, 255], np.uint8)


class TensorBoard(Callback):
    """Writes the graph, each epoch's or batch's logs, and histograms and images of the weights."""

    _epoch_prefix, _batch_prefix = "epoch_", "batch_"

    def __init__(
        self,
        log_dir: Any = "./logs",
        histogram_freq: int = 0,
        batch_size: int = 32,
        write_graph: bool = True,
        write_grads: bool = False,
        write_images: bool = False,
        embeddings_freq: int = 0,
        embeddings_layer_names: Any = None,
        embeddings_metadata: Any = None,
        embeddings_data: Any = None,
        update_freq: int | str = "epoch",
        profile_batch: int = 2,
    ) -> None:
        # These add plots and change no training result, so a warning serves a program better than an error.
        for name, value in (("write_grads", write_grads), ("embeddings_freq", embeddings_freq)):
            if value:
                logging.getLogger("tensorflow").warning("The TensorBoard callback does not support %s=%r.", name, value)
        self.log_dir, self.histogram_freq, self.batch_size = log_dir, histogram_freq, batch_size
        self.write_graph, self.write_images = write_graph, write_images
        self.update_freq = 1 if update_freq == "batch" else update_freq
        self.samples_seen = self.samples_seen_at_last_write = self._total_batches_seen = 0

    def set_model(self, model: Any) -> None:
        self.model, self.sess = model, state.get_session(model.outputs or ())
        self.writer = FileWriter(os.fspath(self.log_dir), self.sess.graph if self.write_graph else None)

    def _write_logs(self, logs: Logs, index: int, prefix: str = "") -> None:
        for name, value in logs.items():
            if name not in ("batch", "size", "num_steps"):
                summary = messages.Summary()
                summary.value.add(tag=prefix + name, simple_value=float(np.mean(value)))
                self.writer.add_summary(summary, index)
        self.writer.flush()

    def _write_weights(self, epoch: int) -> None:
        variables = self.model.weights
        for variable, value in zip(variables, state.batch_get_value(variables)):
            tag = variable.name.replace(":", "_")
            summary = messages.Summary()
            summary.value.add(tag=tag, histo=summary_values.histogram(value))
            self.writer.add_summary(summary, epoch)
            if self.write_images and 1 <= (image := np.squeeze(value)).ndim <= 3:
                planes = np.moveaxis(image, -1, 0) if image.ndim == 3 else np.atleast_2d(image)[None]
                self.writer.add_summary(
                    summary_values.image_summary(tag.encode(), planes[..., None], 3, _BAD_COLOR), epoch
                )

    def _get_batch_index(self) -> int:
        return self._total_batches_seen

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        self.samples_seen += (logs or {}).get("size", 1)
        if self.update_freq != "epoch" and self.samples_seen - self.samples_seen_at_last_write >= int(self.update_freq):
            self._write_logs(logs or {}, self._get_batch_index(), self._batch_prefix)
            self.samples_seen_at_last_write = self.samples_seen
        self._total_batches_seen += 1

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.histogram_freq and epoch % self.histogram_freq == 0:
            self._write_weights(epoch)
        self._write_logs(logs or {}, epoch if self.update_freq == "epoch" else self.samples_seen, self._epoch_prefix)

    def on_train_end(self, logs: Any = None) -> None:
        self.writer.close()
