"""The loops of `fit`, `evaluate` and `predict`. Each step is one call of a backend function."""

import logging
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Any

import numpy as np

from tf1compat.keras.callbacks.base import Callback, CallbackList, History
from tf1compat.keras.training.sources import BatchSource, Feed

if TYPE_CHECKING:
    from tf1compat.keras.engine.model import Model

_logger = logging.getLogger("tensorflow")


def create_callback_list(
    model: Model, callbacks: Any, source: BatchSource, verbose: int, epochs: int = 1, do_validation: bool = False
) -> CallbackList:
    """Return the program's callbacks and a progress bar, with their model and parameters set."""
    callbacks = list(callbacks or ())
    if verbose:
        model._add_progress_logger(callbacks, "steps" if source.sample_count is None else "samples")
    names = list(model.metrics_names)
    callback_list = CallbackList(callbacks)
    callback_list.set_model(model)
    callback_list.set_params(
        {
            "batch_size": source.batch_size,
            "epochs": epochs,
            "steps": source.step_count,
            "samples": source.step_count if source.sample_count is None else source.sample_count,
            "verbose": verbose,
            "do_validation": do_validation,
            "metrics": names + [f"val_{name}" for name in names if do_validation],
        }
    )
    return callback_list


def _run_epoch(model: Model, mode: str, source: BatchSource, callbacks: CallbackList, weighs_steps: bool) -> list[Any]:
    """Train or test on each batch. Return the mean of each result, or the last value of a stateful one."""
    begin_hooks, end_hooks = callbacks.list_batch_hooks(mode, "begin"), callbacks.list_batch_hooks(mode, "end")
    run_step = model._train_step if mode == "train" else model._test_step
    names, stateful = model.metrics_names, model._list_stateful_metric_names()
    averaged = [index for index, name in enumerate(names) if name not in stateful]
    totals, total_weight, step_count, results = [0.0] * len(names), 0, 0, None
    model.reset_metrics()
    for step, (feed, size) in enumerate(source.iterate_epoch()):
        if begin_hooks or end_hooks:
            logs = model._create_logs(batch=step, size=size)
            for hook in begin_hooks:
                hook(step, logs)
        results = run_step(feed)
        weight = size if weighs_steps else 1
        total_weight += weight
        for index in averaged:
            totals[index] += (
                float(results[index]) * weight if results[index].ndim == 0 else results[index].mean() * weight
            )
        if end_hooks:
            logs.update(zip(names, results))
            for hook in end_hooks:
                hook(step, logs)
        step_count = step + 1
        if mode == "train" and model.stop_training:
            break
    else:
        if source.step_count is not None and step_count < source.step_count:
            _logger.warning("The input ran out of data after %d of %d batches.", step_count, source.step_count)
            model.stop_training = model.stop_training or mode == "train"
    if results is None:
        if model.stop_training:
            return []
        raise ValueError("The input has no batches.")
    return [
        np.float64(totals[index] / max(total_weight, 1)) if index in averaged else result
        for index, result in enumerate(results)
    ]


def evaluate_source(model: Model, source: BatchSource, callbacks: CallbackList) -> list[Any]:
    """Return the loss and metrics over a source's batches."""
    callbacks.on_test_begin()
    results = _run_epoch(model, "test", source, callbacks, model._weighs_test_steps(source))
    source.rewind()
    callbacks.on_test_end(model._create_logs(zip(model.metrics_names, results)))
    return results


def _is_validation_epoch(frequency: int | Container[int], epoch: int) -> bool:
    if isinstance(frequency, int):
        if frequency < 1:
            raise ValueError(f"validation_freq must be at least 1, got {frequency}.")
        return (epoch + 1) % frequency == 0
    return epoch + 1 in frequency


def fit_source(
    model: Model,
    source: BatchSource,
    validation_source: BatchSource | None,
    epochs: range,
    verbose: int,
    callbacks: list[Callback] | None,
    validation_freq: int | Container[int],
) -> History:
    """Train for `epochs`, validating after each that `validation_freq` selects."""
    model.history = History(model._create_logs())
    callback_list = create_callback_list(
        model, [*(callbacks or ()), model.history], source, verbose, epochs.stop, validation_source is not None
    )
    for callback in callback_list:
        callback.validation_data = model._describe_validation_data(validation_source)
    model.stop_training = False
    callback_list.on_train_begin()
    for epoch in epochs:
        if model.stop_training:
            break
        logs = model._create_logs()
        callback_list.on_epoch_begin(epoch, logs)
        logs.update(zip(model.metrics_names, _run_epoch(model, "train", source, callback_list, True)))
        if validation_source and not model.stop_training and _is_validation_epoch(validation_freq, epoch):
            results = evaluate_source(model, validation_source, callback_list)
            logs.update((f"val_{name}", value) for name, value in zip(model.metrics_names, results))
        callback_list.on_epoch_end(epoch, logs)
    callback_list.on_train_end()
    return model.history


def predict_source(
    run_step: Callable[[Feed], list[Any]], source: BatchSource, callbacks: CallbackList
) -> list[np.ndarray]:
    """Return each output over a source's batches."""
    begin_hooks, end_hooks = (callbacks.list_batch_hooks("predict", time) for time in ("begin", "end"))
    batches = []
    callbacks.on_predict_begin()
    for step, (feed, size) in enumerate(source.iterate_epoch()):
        logs = {"batch": step, "size": size}
        for hook in begin_hooks:
            hook(step, logs)
        batches.append(run_step(feed))
        for hook in end_hooks:
            hook(step, logs | {"outputs": batches[-1]})
    callbacks.on_predict_end()
    if not batches:
        raise ValueError("The input has no batches.")
    return [np.concatenate([np.atleast_1d(part) for part in parts]) for parts in zip(*batches)]
