"""Serving inputs and export strategies for an Experiment."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from tf1compat.estimator import export
from tf1compat.estimator.exporters import delete_old_exports
from tf1compat.estimator.specs import call_with_wanted


class InputFnOps(NamedTuple):
    """What a serving input function returns: the model's features, and the tensors that a client feeds."""

    features: Any
    labels: Any
    default_inputs: Any


def _convert_receiver_fn(receiver_fn: Callable[[], Any]) -> Callable[[], InputFnOps]:
    def build_inputs() -> InputFnOps:
        receiver = receiver_fn()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return build_inputs


def build_parsing_serving_input_fn(
    feature_spec: dict[str, Any], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    """Return a serving input function that parses serialized Examples."""
    return _convert_receiver_fn(export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(
    features: dict[str, Any], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    """Return a serving input function with a placeholder for each tensor of `features`."""
    return _convert_receiver_fn(export.build_raw_serving_input_receiver_fn(features, default_batch_size))


class ExportStrategy(NamedTuple):
    """A function that exports an estimator, and the name of its directory."""

    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: bool | None = None

    def export(
        self, estimator: Any, export_path: Any, checkpoint_path: str | None = None, eval_result: Any = None
    ) -> Any:
        """Call `export_fn` with the optional arguments that it declares."""
        options = {"checkpoint_path": checkpoint_path, "eval_result": eval_result}
        options["strip_default_attrs"] = self.strip_default_attrs
        return call_with_wanted(functools.partial(self.export_fn, estimator, export_path), **options)


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: dict[str, str] | None = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    """Return a strategy that writes a SavedModel, and keeps the newest `exports_to_keep`."""
    options: dict[str, Any] = {"assets_extra": assets_extra, "as_text": as_text}
    if default_output_alternative_key is not None:
        options["default_output_alternative_key"] = default_output_alternative_key

    def export_model(
        estimator: Any, export_dir_base: Any, checkpoint_path: str | None = None, strip_default_attrs: Any = False
    ) -> bytes:
        path = estimator.export_savedmodel(
            export_dir_base,
            serving_input_fn,
            checkpoint_path=checkpoint_path,
            strip_default_attrs=bool(strip_default_attrs),
            **options,
        )
        delete_old_exports(export_dir_base, exports_to_keep)
        return path

    return ExportStrategy("Servo", export_model, strip_default_attrs)
