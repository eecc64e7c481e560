"""The arguments of scikit-learn's linear models, and one-versus-rest logistic regression."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier

from tf1compat.launcher.shims.patching import Function, adapt, rename_keywords

_PENALTIES = {
    "l1": {"l1_ratio": 1.0},
    "l2": {"l1_ratio": 0.0},
    "elasticnet": {},
    "none": {"C": np.inf},
    None: {"C": np.inf},
}


class OneVersusRestLogisticRegression(LogisticRegression):
    """Fits a binary model for each class, as `multi_class="ovr"` and the liblinear solver did."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model, and return it."""
        labels = np.ravel(y)
        classes = np.unique(labels)
        if len(classes) <= 2:
            return super().fit(X, y, sample_weight)
        parameters = self.get_params()
        if self.class_weight is not None:
            from sklearn.utils.class_weight import compute_sample_weight

            weights = compute_sample_weight(parameters.pop("class_weight"), labels)
            sample_weight = weights if sample_weight is None else weights * np.asarray(sample_weight)
        models = [LogisticRegression(**parameters).fit(X, labels == label, sample_weight) for label in classes]
        self.__dict__.update({name: value for name, value in vars(models[0]).items() if name.endswith("_")})
        self.classes_ = classes
        self.coef_ = np.concatenate([model.coef_ for model in models])
        self.intercept_ = np.hstack([model.intercept_ for model in models])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each binary model's probability, normalized over the classes."""
        if len(self.classes_) <= 2:
            return super().predict_proba(X)
        probabilities = expit(self.decision_function(X))
        return probabilities / probabilities.sum(axis=1, keepdims=True)


def _create_logistic_regression(original: Function, model: Any, *penalty: str | None, **options: Any) -> None:
    options.pop("n_jobs", None)
    if penalty or "penalty" in options:
        name = penalty[0] if penalty else options.pop("penalty")
        if name not in _PENALTIES:
            raise ValueError(f"penalty must be one of {list(_PENALTIES)}, got {name!r}")
        options |= _PENALTIES[name]
    if "max_iter" in options:
        options["max_iter"] = int(options["max_iter"])
    if options.get("l1_ratio") == 1:
        options.setdefault("solver", "liblinear")  # the default of the releases that took penalty="l1" alone
    is_one_versus_rest = options.pop("multi_class", "auto") == "ovr" or options.get("solver") == "liblinear"
    if is_one_versus_rest and type(model) is LogisticRegression:
        model.__class__ = OneVersusRestLogisticRegression  # unlike an attribute, the class survives `clone`
    original(model, **options)


def _create_sgd_classifier(original: Function, model: Any, loss: str = "hinge", **options: Any) -> None:
    original(model, {"log": "log_loss", "squared_loss": "squared_error"}.get(loss, loss), **options)


def adjust() -> None:
    """Accept the old arguments."""
    adapt(LogisticRegression, "__init__", _create_logistic_regression)
    adapt(SGDClassifier, "__init__", _create_sgd_classifier)
    adapt(LinearRegression, "__init__", rename_keywords(normalize=None))  # least squares is invariant to scaling
