"""The exporters that `train_and_evaluate` calls after each evaluation."""

import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import gfile, train
from tf1compat.estimator.specs import parameter_names

_log = logging.getLogger("tensorflow")


def _recorded_results(pattern: str) -> Iterator[tuple[int, dict[str, float]]]:
    for path in sorted(gfile.Glob(pattern)):
        for event in train.summary_iterator(path):
            if values := {each.tag: each.simple_value for each in event.summary.value if each.HasField("simple_value")}:
                yield event.step, values


def read_eval_metrics(eval_dir: Any) -> dict[int, dict[str, float]]:
    """Return the metrics in a directory's event files by global step, in its order."""
    found: dict[int, dict[str, float]] = {}
    for step, values in _recorded_results(os.path.join(eval_dir, "events.out.tfevents.*")):
        found.setdefault(step, {}).update(values)
    return dict(sorted(found.items()))


def delete_old_exports(export_dir_base: Any, exports_to_keep: int | None) -> None:
    """Delete all but the newest `exports_to_keep` timestamped directories. None keeps all."""
    directory = os.fsdecode(export_dir_base)
    exports = sorted(name for name in os.listdir(directory) if len(name) == 10 and name.isdecimal())
    for name in exports[:-exports_to_keep] if exports_to_keep else ():
        gfile.DeleteRecursively(os.path.join(directory, name))


class Exporter:
    """Base class for what exports a model after an evaluation, into a folder called `name`."""

    _name: str
    name = property(lambda self: self._name)

    def export(
        self, estimator: Any, export_path: Any, checkpoint_path: Any, eval_result: Any, is_the_final_export: bool
    ) -> bytes | None:
        """Export the checkpoint if it is wanted, and return the path of the export or None."""
        raise NotImplementedError(f"{type(self).__name__} must define export")


class LatestExporter(Exporter):
    """Exports after every evaluation, and keeps the newest exports."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Any,
        assets_extra: Any = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if exports_to_keep is not None and exports_to_keep <= 0:
            raise ValueError(f"exports_to_keep must be positive or None, not {exports_to_keep}.")
        self._name, self._exports_to_keep = name, exports_to_keep
        self._arguments = serving_input_receiver_fn, assets_extra, as_text

    def _wants(self, export_path: Any, eval_result: Any, is_final: bool) -> bool:
        return True

    def export(
        self, estimator: Any, export_path: Any, checkpoint_path: Any, eval_result: Any, is_the_final_export: bool
    ) -> bytes | None:
        if not self._wants(export_path, eval_result, is_the_final_export):
            return None
        path = estimator.export_saved_model(export_path, *self._arguments, checkpoint_path)
        delete_old_exports(export_path, self._exports_to_keep)
        return path


class FinalExporter(LatestExporter):
    """Exports once, when the training has ended."""

    def __init__(
        self, name: str, serving_input_receiver_fn: Any, assets_extra: Any = None, as_text: bool = False
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, None)

    def _wants(self, export_path: Any, eval_result: Any, is_final: bool) -> bool:
        return is_final


def _loss_smaller(best_eval_result: Any, current_eval_result: Any) -> bool:
    return best_eval_result["loss"] > current_eval_result["loss"]


class BestExporter(LatestExporter):
    """Exports when an evaluation is better than all earlier ones, those in the event files included."""

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Any = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[..., bool] = _loss_smaller,
        assets_extra: Any = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if compare_fn is None or set(parameter_names(compare_fn)) != {"best_eval_result", "current_eval_result"}:
            raise ValueError("compare_fn must take best_eval_result and current_eval_result.")
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self._event_file_pattern, self._compare_fn = event_file_pattern, compare_fn
        self._best_eval_result: Any = None

    def _improves(self, result: Any) -> bool:
        best = self._best_eval_result
        if better := best is None or self._compare_fn(best_eval_result=best, current_eval_result=result):
            self._best_eval_result = result
        return better

    def _wants(self, export_path: Any, eval_result: Any, is_final: bool) -> bool:
        if self._best_eval_result is None and self._event_file_pattern:
            model_dir = os.path.dirname(os.path.dirname(os.fsdecode(export_path)))
            for step, values in _recorded_results(os.path.join(model_dir, self._event_file_pattern)):
                if step != eval_result.get("global_step"):
                    self._improves(values)
        if better := self._improves(eval_result):
            _log.info("Performing best model export.")
        return better
