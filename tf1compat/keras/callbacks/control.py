"""Callbacks that act on a model: they save it, stop its training or change its learning rate."""

import logging
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.keras.backend.values import get_value, set_value
from tf1compat.keras.callbacks.base import Callback, Logs

_logger = logging.getLogger("tensorflow")


class _Monitoring(Callback):
    """A callback that follows one logged value."""

    monitor: str

    def _configure_monitor(self, monitor: str, mode: str) -> None:
        if mode not in ("auto", "min", "max"):
            _logger.warning("%s mode %r is unknown, so 'auto' is used.", type(self).__name__, mode)
        self.monitor, self.mode = monitor, mode
        self._maximizes = mode == "max" or (mode != "min" and ("acc" in monitor or monitor.startswith("fmeasure")))
        self.monitor_op = np.greater if self._maximizes else np.less
        self.best = self._get_worst_value()

    def _get_worst_value(self) -> float:
        return -np.inf if self._maximizes else np.inf

    def _has_improved(self, value: Any, margin: float = 0.0) -> bool:
        return bool(self.monitor_op(value - margin if self._maximizes else value + margin, self.best))

    def get_monitor_value(self, logs: Logs | None) -> Any:
        """Return the monitored value, or None with a warning."""
        value = (logs or {}).get(self.monitor)
        if value is None:
            _logger.warning(
                "%s monitors %r, but the logs have only %s.", type(self).__name__, self.monitor, list(logs or ())
            )
        return value


class ModelCheckpoint(_Monitoring):
    """Saves the model or its weights after epochs, or after every `save_freq` samples."""

    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: int | str = "epoch",
        **kwargs: Any,
    ) -> None:
        if save_freq != "epoch" and not isinstance(save_freq, int):
            raise ValueError(f"save_freq must be 'epoch' or an integer, got {save_freq!r}.")
        self._configure_monitor(monitor, mode)
        self.filepath, self.verbose, self.save_freq = filepath, verbose, save_freq
        self.save_best_only, self.save_weights_only = save_best_only, save_weights_only
        self.period = kwargs.get("period", 1)
        self.load_weights_on_restart = kwargs.get("load_weights_on_restart", False)
        self.epochs_since_last_save = self._samples_since_last_save = self._current_epoch = 0
        if save_freq != "epoch":
            self.on_batch_end = self._count_samples  # type: ignore[method-assign,assignment]

    def set_model(self, model: Any) -> None:
        self.model = model
        if not (model._is_graph_network or hasattr(model, "add")):
            self.save_weights_only = True  # A subclassed model has no configuration to save.

    def on_train_begin(self, logs: Any = None) -> None:
        path = os.fspath(self.filepath)
        if self.load_weights_on_restart and (os.path.exists(path) or os.path.exists(f"{path}.index")):
            self.model.load_weights(path)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._current_epoch = epoch

    def _count_samples(self, batch: int, logs: Any = None) -> None:
        self._samples_since_last_save += logs.get("size", 1)
        if self._samples_since_last_save >= int(self.save_freq):
            self._samples_since_last_save = 0
            self._save_model(self._current_epoch, logs)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epochs_since_last_save += 1
        if self.save_freq == "epoch" and self.epochs_since_last_save >= self.period:
            self.epochs_since_last_save = 0
            self._save_model(epoch, logs or {})

    def _save_model(self, epoch: int, logs: Logs) -> None:
        path = os.fspath(self.filepath).format_map(type(logs)(logs, epoch=epoch + 1))
        message, should_save = f"saving model to {path}", True
        if self.save_best_only:
            if (value := self.get_monitor_value(logs)) is None:
                return
            if should_save := self._has_improved(value):
                message = f"{self.monitor} improved from {self.best:0.5f} to {value:0.5f}, {message}"
                self.best = value
            else:
                message = f"{self.monitor} did not improve from {self.best:0.5f}"
        if self.verbose:
            print(f"\nEpoch {epoch + 1:05}: {message}")
        if should_save:
            (self.model.save_weights if self.save_weights_only else self.model.save)(path, overwrite=True)


class EarlyStopping(_Monitoring):
    """Stops training once the monitored value has not improved for `patience` epochs."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        self._configure_monitor(monitor, mode)
        self.min_delta, self.patience, self.verbose, self.baseline = abs(min_delta), patience, verbose, baseline
        self.restore_best_weights, self.best_weights = restore_best_weights, None
        self.wait = self.stopped_epoch = 0

    def on_train_begin(self, logs: Any = None) -> None:
        self.wait = self.stopped_epoch = 0
        self.best = self._get_worst_value() if self.baseline is None else self.baseline

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if (value := self.get_monitor_value(logs)) is None:
            return
        if self._has_improved(value, self.min_delta):
            self.best, self.wait = value, 0
            if self.restore_best_weights:
                self.best_weights = self.model.get_weights()
            return
        self.wait += 1
        if self.wait >= self.patience:
            self.stopped_epoch, self.model.stop_training = epoch, True
            if self.best_weights is not None:
                if self.verbose:
                    print("Restoring model weights from the end of the best epoch.")
                self.model.set_weights(self.best_weights)

    def on_train_end(self, logs: Any = None) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch + 1:05}: early stopping")


def _get_learning_rate_variable(model: Any) -> Any:
    if not hasattr(model.optimizer, "lr"):
        raise ValueError(f'The optimizer must have an "lr" attribute, but {type(model.optimizer).__name__} has none.')
    return model.optimizer.lr


class ReduceLROnPlateau(_Monitoring):
    """Multiplies the learning rate by `factor` once the monitored value has not improved for `patience` epochs."""

    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
        **kwargs: Any,
    ) -> None:
        if factor >= 1.0:
            raise ValueError(f"ReduceLROnPlateau needs a factor below 1, got {factor}.")
        self._configure_monitor(monitor, mode)
        self.factor, self.patience, self.verbose, self.cooldown = factor, patience, verbose, cooldown
        self.min_delta, self.min_lr = kwargs.get("epsilon", min_delta), min_lr
        self._reset()

    def _reset(self) -> None:
        self.best, self.wait, self.cooldown_counter = self._get_worst_value(), 0, 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._reset()

    def in_cooldown(self) -> bool:
        """Tell whether the rate was reduced within the last `cooldown` epochs."""
        return self.cooldown_counter > 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs = {} if logs is None else logs
        variable = _get_learning_rate_variable(self.model)
        logs["lr"] = rate = get_value(variable)
        if (value := self.get_monitor_value(logs)) is None:
            return
        if self.in_cooldown():
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._has_improved(value, self.min_delta):
            self.best, self.wait = value, 0
        elif not self.in_cooldown():
            self.wait += 1
            if self.wait >= self.patience and float(rate) > self.min_lr:
                reduced = max(float(rate) * self.factor, self.min_lr)
                set_value(variable, reduced)
                if self.verbose:
                    print(f"\nEpoch {epoch + 1:05}: ReduceLROnPlateau reducing learning rate to {reduced}.")
                self.cooldown_counter, self.wait = self.cooldown, 0


class LearningRateScheduler(Callback):
    """Sets the learning rate before each epoch to `schedule(epoch, rate)` or `schedule(epoch)`."""

    def __init__(self, schedule: Callable[..., float], verbose: int = 0) -> None:
        self.schedule, self.verbose = schedule, verbose

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        variable = _get_learning_rate_variable(self.model)
        try:
            rate = self.schedule(epoch, float(get_value(variable)))
        except TypeError:
            rate = self.schedule(epoch)
        if not isinstance(rate := get_value(rate), float | np.floating):
            raise ValueError(f"The `schedule` function must return a float, got {rate!r}.")
        set_value(variable, rate)
        if self.verbose:
            print(f"\nEpoch {epoch + 1:05}: LearningRateScheduler reducing learning rate to {rate}.")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if logs is not None:
            logs["lr"] = get_value(self.model.optimizer.lr)


class TerminateOnNaN(Callback):
    """Stops training when the loss is not finite."""

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        if (loss := (logs or {}).get("loss")) is not None and not np.isfinite(loss).all():
            print(f"Batch {batch}: Invalid loss, terminating training")
            self.model.stop_training = True
