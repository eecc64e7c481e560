"""Keras's progress bar."""

import sys
import time
from collections.abc import Iterable
from typing import Any

import numpy as np


def _format_remaining_time(seconds: int) -> str:
    minutes, hours = seconds // 60, seconds // 3600
    if seconds > 3600:
        return f"{hours}:{minutes % 60:02}:{seconds % 60:02}"
    return f"{minutes}:{seconds % 60:02}" if seconds > 60 else f"{seconds}s"


def _format_duration(seconds: float) -> str:
    if seconds >= 1 or not seconds:
        return f"{seconds:.0f}s"
    return f"{seconds * 1e3:.0f}ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f}us"


class Progbar:
    """Shows progress and running means on standard output."""

    _shows_final_count = True  # whether the line of verbose=2 starts with "60/60"

    def __init__(
        self,
        target: int | None,
        width: int = 30,
        verbose: int = 1,
        interval: float = 0.05,
        stateful_metrics: Iterable[str] | None = None,
        unit_name: str = "step",
    ) -> None:
        self.target, self.width, self.verbose, self.interval = target, width, verbose, interval
        self.stateful_metrics, self.unit_name = set(stateful_metrics or ()), unit_name
        self._values: dict[str, list[Any]] = {}  # a weighted sum and the sum of its weights
        self._seen_so_far = self._line_length = 0
        self._start, self._last_update = time.monotonic(), float("-inf")

    def update(self, current: int, values: Iterable[tuple[str, Any]] | None = None) -> None:
        """Move to step `current`, with pairs of a name and its value over the steps since the last."""
        steps, self._seen_so_far = current - self._seen_so_far, current
        for name, value in values or ():
            if name in self.stateful_metrics:
                self._values[name] = [value, 1]
            else:
                total, count = self._values.get(name, (0.0, 0))
                self._values[name] = [total + value * steps, count + steps]
        now, is_finished = time.monotonic(), self.target is not None and current >= self.target
        if self.verbose == 1 and (is_finished or now - self._last_update >= self.interval):
            self._last_update = now
            line = self._format_bar(current) + self._format_timing(current, now - self._start) + self._format_means()
            sys.stdout.write("\b" * self._line_length + "\r" + line.ljust(self._line_length) + "\n" * is_finished)
            sys.stdout.flush()
            self._line_length = len(line)
        elif self.verbose == 2 and is_finished:
            count = self._format_count(current) if self._shows_final_count else ""
            print(f"{count} - {now - self._start:.0f}s{self._format_means()}", flush=True)

    def add(self, n: int, values: Iterable[tuple[str, Any]] | None = None) -> None:
        """Move on by `n` steps."""
        self.update(self._seen_so_far + n, values)

    def _format_count(self, current: int) -> str:
        total = str(int(self.target or 0))
        return f"{int(current):{len(total)}}/{total}"

    def _format_bar(self, current: int) -> str:
        if self.target is None:
            return f"{int(current):7}/Unknown"
        filled = int(self.width * (current / self.target)) if self.target else self.width
        bar = "=" * (filled - 1) + (">" if current < self.target else "=") if filled else ""
        return f"{self._format_count(current)} [{bar:.<{self.width}}]"

    def _format_timing(self, current: int, elapsed: float) -> str:
        per_unit = elapsed / current if current else 0.0
        if self.target is not None and current < self.target:
            return f" - ETA: {_format_remaining_time(int(per_unit * (self.target - current)))}"
        return f" - {elapsed:.0f}s {_format_duration(per_unit)}/{self.unit_name}"

    def _format_means(self) -> str:
        means = {name: np.mean(total / max(count, 1)) for name, (total, count) in self._values.items()}
        return "".join(f" - {name}: {mean:{'.4f' if abs(mean) > 1e-3 else '.4e'}}" for name, mean in means.items())
