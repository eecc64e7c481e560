"""Standalone Keras's logs, progress bar and TensorBoard tags."""

from typing import Any

from tf1compat.keras.callbacks import progress, tensorboard
from tf1compat.keras.utils import progress_bar

__all__ = ["Progbar", "ProgbarLogger", "TensorBoard"]
# Keras 2.3 logs a metric under the name that `compile` was given, and earlier versions under these.
_EARLIER_NAMES = {
    "accuracy": "acc",
    "crossentropy": "ce",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "mse": "mean_squared_error",
    "msle": "mean_squared_logarithmic_error",
}


class Logs(dict[str, Any]):
    """Values by Keras 2.2's names, such as "val_acc", which a program written for 2.3 finds as "val_accuracy" too."""

    def __missing__(self, key: str) -> Any:
        prefix, separator, name = str(key).rpartition("_")
        if name not in _EARLIER_NAMES or (earlier := prefix + separator + _EARLIER_NAMES[name]) not in self:
            raise KeyError(key)
        return self[earlier]

    def get(self, key: str, default: Any = None) -> Any:  # type: ignore[override]
        try:
            return self[key]
        except KeyError:
            return default

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # A pickled history can be read without tf1compat.


class Progbar(progress_bar.Progbar):
    """Shows progress and running means on standard output."""

    _shows_final_count = False


class ProgbarLogger(progress.ProgbarLogger):
    """Shows a progress bar that counts "samples" or "steps"."""

    _bar_class = Progbar

    def _get_unit_name(self) -> str:
        return "step"

    def _announces_epochs(self) -> bool:
        return True

    def _select_values(self, logs: Any) -> list[tuple[str, Any]]:
        return super()._select_values(logs) if self._is_training else []


class TensorBoard(tensorboard.TensorBoard):
    """Writes the graph, the logs, and histograms and images of the weights."""

    _epoch_prefix = _batch_prefix = ""

    def _get_batch_index(self) -> int:
        return self.samples_seen
