"""The base of callbacks, the list that dispatches to them, and those that only collect logs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Logs = dict[str, Any]


class Callback:
    """Hooks that a training loop calls. Subclasses override those that they need."""

    model: Any = None
    params: Any = None
    validation_data: Any = None

    def set_params(self, params: dict[str, Any]) -> None:
        """Receive the loop's settings."""
        self.params = params

    def set_model(self, model: Any) -> None:
        """Receive the model."""
        self.model = model

    def on_train_batch_begin(self, batch: int, logs: Logs | None = None) -> None:
        """Run before a training batch."""
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs | None = None) -> None:
        """Run after a training batch."""
        self.on_batch_end(batch, logs)

    def _ignore_numbered_event(self, number: int, logs: Any = None) -> None:
        """Do nothing."""

    def _ignore_event(self, logs: Any = None) -> None:
        """Do nothing."""

    on_epoch_begin = on_epoch_end = on_batch_begin = on_batch_end = _ignore_numbered_event
    on_test_batch_begin = on_test_batch_end = on_predict_batch_begin = on_predict_batch_end = _ignore_numbered_event
    on_train_begin = on_train_end = on_test_begin = on_test_end = on_predict_begin = on_predict_end = _ignore_event


def _find_override(callback: object, name: str) -> Callable[..., None] | None:
    hook = getattr(callback, name, None)
    return None if getattr(hook, "__func__", None) is getattr(Callback, name) else hook


def _broadcast(name: str) -> Callable[..., None]:
    argument_count = 2 if "epoch" in name or "batch" in name else 1

    def call_each(self: CallbackList, *args: Any, logs: Logs | None = None) -> None:
        if len(args) == argument_count:
            args, logs = args[:-1], args[-1]
        logs = {} if logs is None else logs
        for callback in self.callbacks:
            if hook := getattr(callback, name, None):
                hook(*args, logs)

    return call_each


class CallbackList:
    """Passes each event to several callbacks."""

    def __init__(self, callbacks: Iterable[Any] | None = None, queue_length: int = 10) -> None:
        self.callbacks = list(callbacks or ())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.callbacks)

    def append(self, callback: Callback) -> None:
        """Add a callback."""
        self.callbacks.append(callback)

    def set_params(self, params: dict[str, Any]) -> None:
        """Give each callback the loop's settings."""
        self.params = params
        for callback in self.callbacks:
            callback.set_params(params)

    def set_model(self, model: Any) -> None:
        """Give each callback the model."""
        self.model = model
        for callback in self.callbacks:
            callback.set_model(model)

    def list_batch_hooks(self, mode: str, time: str) -> list[Callable[..., None]]:
        """Return the hooks for a batch's "begin" or "end" that do something, so that a step pays for no others."""
        hooks = (
            _find_override(callback, f"on_{mode}_batch_{time}")
            or (mode == "train" and _find_override(callback, f"on_batch_{time}"))
            for callback in self.callbacks
        )
        return [hook for hook in hooks if hook]

    on_train_begin, on_train_end = _broadcast("on_train_begin"), _broadcast("on_train_end")
    on_test_begin, on_test_end = _broadcast("on_test_begin"), _broadcast("on_test_end")
    on_predict_begin, on_predict_end = _broadcast("on_predict_begin"), _broadcast("on_predict_end")
    on_epoch_begin, on_epoch_end = _broadcast("on_epoch_begin"), _broadcast("on_epoch_end")
    on_batch_begin, on_batch_end = _broadcast("on_batch_begin"), _broadcast("on_batch_end")
    on_train_batch_begin, on_train_batch_end = _broadcast("on_train_batch_begin"), _broadcast("on_train_batch_end")
    on_test_batch_begin, on_test_batch_end = _broadcast("on_test_batch_begin"), _broadcast("on_test_batch_end")


class History(Callback):
    """Records each epoch's logs. `fit` returns one."""

    def __init__(self, history: dict[str, list[Any]] | None = None) -> None:
        self.epoch: list[int] = []
        self.history = {} if history is None else history

    def on_train_begin(self, logs: Any = None) -> None:
        self.epoch, self.history = [], type(getattr(self, "history", {}))()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epoch.append(epoch)
        for name, value in (logs or {}).items():
            self.history.setdefault(name, []).append(value)


class BaseLogger(Callback):
    """Puts the mean of each batch result into the epoch's logs, for programs that run a loop of their own."""

    def __init__(self, stateful_metrics: Iterable[str] | None = None) -> None:
        self.stateful_metrics = set(stateful_metrics or ())

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.seen = 0
        self.totals: Logs = {}

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        size = (logs or {}).get("size", 0)
        self.seen += size
        for name, value in (logs or {}).items():
            self.totals[name] = value if name in self.stateful_metrics else self.totals.get(name, 0) + value * size

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        for name in self.params["metrics"] if logs is not None else ():
            if name in self.totals and name not in logs:
                logs[name] = self.totals[name] / (1 if name in self.stateful_metrics else self.seen)


class LambdaCallback(Callback):
    """A callback made of plain functions."""

    def __init__(
        self,
        on_epoch_begin: Callable[..., Any] | None = None,
        on_epoch_end: Callable[..., Any] | None = None,
        on_batch_begin: Callable[..., Any] | None = None,
        on_batch_end: Callable[..., Any] | None = None,
        on_train_begin: Callable[..., Any] | None = None,
        on_train_end: Callable[..., Any] | None = None,
        **kwargs: Any,
    ) -> None:
        hooks = {name: hook for name, hook in locals().items() if name.startswith("on_") and hook is not None}
        vars(self).update(kwargs | hooks)
