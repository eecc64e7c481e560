"""Callbacks that report logs: to the terminal, to a CSV file or to a server."""

import csv
import json
import logging
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from tf1compat.keras.callbacks.base import Callback
from tf1compat.keras.utils.progress_bar import Progbar

_POST_TIMEOUT_SECONDS = 10


class ProgbarLogger(Callback):
    """Shows a progress bar that counts "samples" or "steps"."""

    _bar_class = Progbar
    _is_training = False
    log_values: list[tuple[str, Any]]

    def __init__(self, count_mode: str = "samples", stateful_metrics: Iterable[str] | None = None) -> None:
        if count_mode not in ("samples", "steps"):
            raise ValueError(f"count_mode must be 'samples' or 'steps', got {count_mode!r}.")
        self.use_steps, self.stateful_metrics = count_mode == "steps", set(stateful_metrics or ())

    def _get_unit_name(self) -> str:
        return "step" if self.use_steps else "sample"

    def _start_bar(self) -> None:
        self.seen, self.log_values = 0, []
        self.target = self.params["steps" if self.use_steps else "samples"]
        self.progbar = self._bar_class(
            self.target,
            verbose=self.params["verbose"],
            stateful_metrics=self.stateful_metrics,
            unit_name=self._get_unit_name(),
        )

    def _select_values(self, logs: Any) -> list[tuple[str, Any]]:
        return [(name, logs[name]) for name in self.params["metrics"] if name in (logs or ())]

    def _advance(self, logs: Any) -> None:
        self.log_values = self._select_values(logs)
        self.seen += 1 if self.use_steps else (logs or {}).get("size", 0)
        # The last update waits for the validation results.
        if self.target is None or self.seen < self.target:
            self.progbar.update(self.seen, self.log_values)
            self.log_values = []

    def _finish_bar(self, logs: Any) -> None:
        self.progbar.target = self.progbar.target or self.seen
        # The bar has averaged the other values itself.
        is_new = [item for item in self._select_values(logs) if item[0] not in dict(self.log_values)]
        self.progbar.stateful_metrics |= {name for name, _ in is_new}
        self.progbar.update(self.seen, self.log_values + is_new)

    def on_train_begin(self, logs: Any = None) -> None:
        self._is_training = True

    def on_train_end(self, logs: Any = None) -> None:
        self._is_training = False

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self.params["verbose"] and self._announces_epochs():
            print(f"Epoch {epoch + 1}/{self.params['epochs']}")
        self._start_bar()

    def _announces_epochs(self) -> bool:
        return self.params["epochs"] > 1

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        self._advance(logs)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._finish_bar(logs)

    def on_test_begin(self, logs: Any = None) -> None:
        if not self._is_training:
            self._start_bar()

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        if not self._is_training:
            self._advance(logs)

    def on_test_end(self, logs: Any = None) -> None:
        if not self._is_training:
            self._finish_bar(logs)

    on_predict_begin, on_predict_end = on_test_begin, on_test_end
    on_predict_batch_end = on_test_batch_end  # type: ignore[assignment]


class CSVLogger(Callback):
    """Writes a row of each epoch's logs."""

    def __init__(self, filename: Any, separator: str = ",", append: bool = False) -> None:
        self.filename, self.sep, self.append = filename, separator, append
        self.keys: list[str] | None = None

    def on_train_begin(self, logs: Any = None) -> None:
        with open(self.filename, "a" if self.append else "w", encoding="utf-8"):
            self._needs_header = not os.path.getsize(self.filename)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        def format_value(value: Any) -> Any:
            return f'"[{", ".join(map(str, value))}]"' if np.ndim(value) else value

        logs = logs or {}
        self.keys = self.keys or sorted(logs)
        with open(self.filename, "a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=self.sep)
            if self._needs_header:
                writer.writerow(["epoch", *self.keys])
            writer.writerow([epoch, *(str(format_value(logs.get(key, "NA"))) for key in self.keys)])
        self._needs_header = False


class RemoteMonitor(Callback):
    """Posts each epoch's logs to a server."""

    def __init__(
        self,
        root: str = "http://localhost:9000",
        path: str = "/publish/epoch/end/",
        field: str = "data",
        headers: dict[str, str] | None = None,
        send_as_json: bool = False,
    ) -> None:
        self.root, self.path, self.field, self.headers, self.send_as_json = root, path, field, headers, send_as_json

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        import urllib.parse
        import urllib.request

        body = json.dumps({"epoch": epoch} | {name: np.asarray(value).tolist() for name, value in (logs or {}).items()})
        headers = {"Content-Type": "application/json"} if self.send_as_json else {}
        body = body if self.send_as_json else urllib.parse.urlencode({self.field: body})
        request = urllib.request.Request(self.root + self.path, body.encode(), headers | (self.headers or {}))
        try:
            urllib.request.urlopen(request, timeout=_POST_TIMEOUT_SECONDS).close()
        except OSError as error:
            logging.getLogger("tensorflow").warning("RemoteMonitor could not reach %s: %s", self.root, error)
