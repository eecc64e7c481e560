"""Keras models with scikit-learn's estimator interface."""

import inspect
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tf1compat.keras.engine.sequential import Sequential
from tf1compat.keras.utils.np_utils import to_categorical


class BaseWrapper:
    """Builds a model at each `fit`. `sk_params` go to `build_fn` and the model's methods, by their names."""

    _estimator_type: str

    def __init__(self, build_fn: Callable[..., Any] | None = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    def _get_builder(self) -> Any:
        return self if self.build_fn is None else self.build_fn

    def check_params(self, params: dict[str, Any]) -> None:
        """Raise ValueError for a parameter that nothing takes."""
        functions = (self._get_builder(), Sequential.fit, Sequential.predict, Sequential.evaluate)
        legal = {"nb_epoch"}.union(*(inspect.signature(function).parameters for function in functions))
        if illegal := sorted(params.keys() - legal):
            raise ValueError(f"{illegal[0]} is not a legal parameter")

    def get_params(self, **params: Any) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return self.sk_params | {"build_fn": self.build_fn}

    def set_params(self, **params: Any) -> Self:
        """Change some of `sk_params`."""
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(self, fn: Callable[..., Any], override: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return those of `sk_params` that `fn` names, updated by `override`."""
        parameters = inspect.signature(fn).parameters
        return {name: value for name, value in self.sk_params.items() if name in parameters} | (override or {})

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Build a new model and train it. Return the History."""
        self.model = self._get_builder()(**self.filter_sk_params(self._get_builder()))
        loss_name = getattr(self.model.loss, "__name__", self.model.loss)
        y = to_categorical(y) if loss_name == "categorical_crossentropy" and np.ndim(y) != 2 else y
        return self.model.fit(x, y, **self.filter_sk_params(Sequential.fit, kwargs))

    def _predict_outputs(self, x: Any, options: dict[str, Any]) -> np.ndarray:
        return self.model.predict(x, **self.filter_sk_params(Sequential.predict_proba, options))

    def _evaluate(self, x: Any, y: Any, options: dict[str, Any]) -> dict[str, float]:
        results = self.model.evaluate(x, y, **self.filter_sk_params(Sequential.evaluate, options))
        return dict(zip(self.model.metrics_names, np.atleast_1d(results)))

    def __sklearn_tags__(self) -> Any:
        from sklearn import base

        mixin = base.ClassifierMixin if self._estimator_type == "classifier" else base.RegressorMixin
        return type("Tagged", (mixin, base.BaseEstimator), {})().__sklearn_tags__()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")


class KerasClassifier(BaseWrapper):
    """A classifier, whose score is its accuracy."""

    _estimator_type = "classifier"

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        y = np.array(y)
        if y.ndim > 2:
            raise ValueError(f"Invalid shape for y: {y.shape}")
        is_one_hot = y.ndim == 2 and y.shape[1] > 1
        self.classes_ = np.arange(y.shape[1]) if is_one_hot else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, y if is_one_hot else np.searchsorted(self.classes_, y), **kwargs)

    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        """Return the most probable class of each sample."""
        scores = self._predict_outputs(x, kwargs)
        return self.classes_[scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(int)]

    def predict_proba(self, x: Any, **kwargs: Any) -> np.ndarray:
        """Return the probability of each class."""
        scores = self._predict_outputs(x, kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def score(self, x: Any, y: Any, **kwargs: Any) -> float:
        """Return the accuracy."""
        y = np.searchsorted(self.classes_, y)
        loss_name = getattr(self.model.loss, "__name__", self.model.loss)
        y = to_categorical(y, self.n_classes_) if loss_name == "categorical_crossentropy" and y.ndim != 2 else y
        if "acc" not in (results := self._evaluate(x, y, kwargs)):
            raise ValueError("The model must be compiled with metrics=['accuracy'].")
        return results["acc"]


class KerasRegressor(BaseWrapper):
    """A regressor, whose score is the negative of its loss."""

    _estimator_type = "regressor"

    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        """Return the prediction for each sample."""
        return np.squeeze(self._predict_outputs(x, kwargs))

    def score(self, x: Any, y: Any, **kwargs: Any) -> float:
        """Return the negative of the loss."""
        return -self._evaluate(x, y, kwargs)["loss"]
