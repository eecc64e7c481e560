"""Arguments, methods and errors that scikit-learn changed."""

import functools
import inspect
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tf1compat.launcher.shims.callers import is_legacy_entry
from tf1compat.launcher.shims.patching import Function, adapt, add_missing, convert_argument, rename_keywords


def linear_assignment(X: ArrayLike) -> np.ndarray:
    """Return the (row, column) pairs of the minimum-cost matching."""
    from scipy.optimize import linear_sum_assignment

    return np.column_stack(linear_sum_assignment(X))


def create_imputer(
    missing_values: Any = "NaN", strategy: str = "mean", axis: int = 0, verbose: int = 0, copy: bool = True
) -> Any:
    """`preprocessing.Imputer`."""
    from sklearn.impute import SimpleImputer

    if axis != 0:
        raise NotImplementedError(f"Imputer(axis={axis}) is not supported: transpose the data and use axis=0")
    return SimpleImputer(
        missing_values=np.nan if missing_values == "NaN" else missing_values, strategy=strategy, copy=copy
    )


def jaccard_similarity_score(
    y_true: ArrayLike, y_pred: ArrayLike, normalize: bool = True, sample_weight: ArrayLike | None = None
) -> float:
    """Return the mean Jaccard index of multilabel samples, and otherwise the accuracy."""
    from sklearn import metrics
    from sklearn.utils.multiclass import is_multilabel

    if not is_multilabel(y_true):
        return metrics.accuracy_score(y_true, y_pred, normalize=normalize, sample_weight=sample_weight)
    score = metrics.jaccard_score(y_true, y_pred, average="samples", sample_weight=sample_weight, zero_division=1)
    return (
        score
        if normalize
        else score * (np.shape(y_true)[0] if sample_weight is None else np.asarray(sample_weight).sum())
    )


def _bind_keyword_only(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Accept by position the parameters that are now keyword-only."""
    start, keywords = _get_keyword_only(inspect.unwrap(original))
    if start < len(args) <= start + len(keywords):
        return original(*args[:start], **dict(zip(keywords, args[start:])), **kwargs)
    return original(*args, **kwargs)


@functools.cache
def _get_keyword_only(function: Function) -> tuple[int, list[str]]:
    specification = inspect.getfullargspec(function)
    return len(specification.args), specification.kwonlyargs


def _accept_positionals(module: ModuleType, names: str) -> None:
    """Patch `names`, whose parameters have kept their order since they became keyword-only."""
    for name in names.split():
        value = getattr(module, name)
        if isinstance(value, type):
            adapt(value, "__init__", _bind_keyword_only)
        else:
            adapt(module, name, _bind_keyword_only)


def _score_roc_area(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    labels = np.asarray(args[0] if args else kwargs["y_true"])
    if labels.size and (labels == labels[0]).all(axis=0).any() and kwargs.get("average") not in ("micro", "samples"):
        raise ValueError("roc_auc_score is undefined: y_true has only one class")
    return original(*args, **kwargs)


def _compute_squared_error(original: Function, /, *args: Any, squared: bool = True, **kwargs: Any) -> Any:
    from sklearn.metrics import root_mean_squared_error

    return (original if squared else root_mean_squared_error)(*args, **kwargs)


def _compute_log_loss(original: Function, y_true: Any, y_pred: Any, eps: float = 1e-15, **kwargs: Any) -> float:
    """Clip at `eps` rather than at the precision of the dtype, and normalize each row."""
    probabilities = np.clip(np.asarray(y_pred, np.float64), eps, 1 - eps)
    if probabilities.ndim == 2 and probabilities.shape[1] > 1:
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return original(y_true, probabilities, **kwargs)


def _compute_area(original: Function, x: ArrayLike, y: ArrayLike, reorder: bool = False) -> float:
    order = np.lexsort(np.array([y, x])) if reorder else slice(None)
    return original(np.asarray(x)[order], np.asarray(y)[order])


def _compute_roc_curve(original: Function, /, *args: Any, **kwargs: Any) -> tuple[np.ndarray, ...]:
    """Start the thresholds one above the highest score, not at infinity."""
    false_positive_rates, true_positive_rates, thresholds = original(*args, **kwargs)
    thresholds[0] = thresholds[1] + 1
    return false_positive_rates, true_positive_rates, thresholds


def _return_numpy_scalar(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    score = original(*args, **kwargs)
    return np.float64(score) if type(score) is float else score


def adjust_metrics(metrics: ModuleType) -> None:
    """Restore the metrics' arguments and errors."""
    adapt(metrics, "roc_auc_score", _score_roc_area)
    adapt(metrics, "mean_squared_error", _compute_squared_error)
    adapt(metrics, "log_loss", _compute_log_loss)
    adapt(metrics, "auc", _compute_area)
    adapt(metrics, "roc_curve", _compute_roc_curve)
    adapt(metrics, "precision_recall_curve", rename_keywords(probas_pred="y_score"))
    scores = "accuracy_score average_precision_score f1_score log_loss mean_absolute_error mean_squared_error"
    scores += " precision_score r2_score recall_score roc_auc_score"
    adapt(metrics, scores, _return_numpy_scalar)
    _accept_positionals(metrics, f"{scores} classification_report confusion_matrix precision_recall_curve roc_curve")
    _accept_positionals(metrics, "precision_recall_fscore_support fbeta_score normalized_mutual_info_score")


def _create_splitter(original: Function, /, *args: Any, **kwargs: Any) -> None:
    if not kwargs.get("shuffle"):  # random_state has no effect then, and is now refused
        kwargs.pop("random_state", None)
    original(*args, **kwargs)


def adjust_model_selection(selection: ModuleType) -> None:
    """Restore the splitters' arguments."""
    for splitter in (selection.KFold, selection.StratifiedKFold):
        adapt(splitter, "__init__", _create_splitter)
    _accept_positionals(selection, "KFold StratifiedKFold ShuffleSplit StratifiedShuffleSplit")
    adapt(selection, "cross_val_score cross_validate cross_val_predict", rename_keywords(fit_params="params"))


def _list_feature_names(transformer: Any, input_features: Any = None) -> list[str]:
    return transformer.get_feature_names_out(input_features).tolist()


def adjust_preprocessing(preprocessing: ModuleType) -> None:
    """Restore the transformers' arguments and `get_feature_names`."""
    add_missing(preprocessing.PolynomialFeatures, get_feature_names=_list_feature_names)
    add_missing(preprocessing.OneHotEncoder, get_feature_names=preprocessing.OneHotEncoder.get_feature_names_out)
    adapt(preprocessing.OneHotEncoder, "__init__", rename_keywords(sparse="sparse_output"))
    _accept_positionals(preprocessing, "MinMaxScaler MultiLabelBinarizer StandardScaler label_binarize normalize scale")


def adjust_feature_extraction(extraction: ModuleType) -> None:
    """Restore `get_feature_names`."""
    for vectorizer in (extraction.DictVectorizer, extraction.text.CountVectorizer):
        add_missing(vectorizer, get_feature_names=_list_feature_names)


def _create_k_means(original: Function, /, *args: Any, **kwargs: Any) -> None:
    if kwargs.get("algorithm") in ("auto", "full"):
        kwargs["algorithm"] = "lloyd"
    original(*args, **{"n_init": 10} | kwargs)


def adjust_cluster(cluster: ModuleType) -> None:
    """Restore the ten initializations of k-means, and the old keywords."""
    adapt(cluster.KMeans, "__init__", _create_k_means)
    adapt(cluster.KMeans, "__init__", rename_keywords(n_jobs=None, precompute_distances=None))
    adapt(cluster.AgglomerativeClustering, "__init__", rename_keywords(affinity="metric"))


def _compute_class_weight(original: Function, class_weight: Any, classes: ArrayLike, y: ArrayLike) -> np.ndarray:
    return original(class_weight, classes=np.asarray(classes), y=y)


def adjust_class_weight(module: ModuleType) -> None:
    """Accept `classes` by position, and as a list."""
    adapt(module, "compute_class_weight", _compute_class_weight)


def adjust_validation(validation: ModuleType) -> None:
    """Accept `numpy.matrix` and any column labels. This runs before the functions are imported by name."""
    check_array, get_feature_names = validation.check_array, validation._get_feature_names

    @functools.wraps(check_array)
    def check_array_or_matrix(array: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(array, np.matrix) and is_legacy_entry("sklearn"):
            array = np.asarray(array)
        return check_array(array, *args, **kwargs)

    def get_uniform_feature_names(X: Any) -> np.ndarray | None:
        try:
            return get_feature_names(X)
        except TypeError:  # some column labels are strings, and others are not
            if not is_legacy_entry("sklearn"):
                raise
            return None

    vars(validation).update(check_array=check_array_or_matrix, _get_feature_names=get_uniform_feature_names)


def _accept_old_value(value: Any, constraints: list[Any]) -> Any:
    """Return an equal value of a type that satisfies `constraints`, or else `value`."""
    from sklearn.utils._param_validation import make_constraint

    candidates: list[Any] = [value]
    if isinstance(value, set | frozenset | tuple | list | range):
        candidates += [list(value), tuple(value)]
    elif isinstance(value, int | float) and np.isfinite(value):
        candidates += [convert(value) for convert in (bool, int, float) if convert(value) == value]
    checks = [make_constraint(constraint).is_satisfied_by for constraint in constraints]
    return next((each for each in candidates if any(check(each) for check in checks)), value)


def adjust_parameter_validation(validation: ModuleType) -> None:
    """Accept 1 for True, a set for a list and the like. This runs before the function is imported by name."""
    validate = validation.validate_parameter_constraints

    @functools.wraps(validate)
    def validate_old_values(parameter_constraints: dict[str, Any], params: dict[str, Any], caller_name: str) -> None:
        try:
            validate(parameter_constraints, params, caller_name)
        except validation.InvalidParameterError:
            if not is_legacy_entry("sklearn"):
                raise
            constrained = {name: each for name, each in parameter_constraints.items() if isinstance(each, list)}
            values = {
                name: _accept_old_value(params[name], each) for name, each in constrained.items() if name in params
            }
            validate(parameter_constraints, values, caller_name)

    vars(validation)["validate_parameter_constraints"] = validate_old_values


def adjust_linear_model(_: ModuleType) -> None:
    """Restore the linear models' arguments."""
    from tf1compat.launcher.shims import old_linear_models

    old_linear_models.adjust()


def adjust_manifold(manifold: ModuleType) -> None:
    """Accept lists, and the old name of t-SNE's iteration count."""
    convert_list = convert_argument(1, "X", lambda samples: np.array(samples) if isinstance(samples, list) else samples)
    adapt(manifold.TSNE, "fit fit_transform", convert_list)
    adapt(manifold.TSNE, "__init__", rename_keywords(n_iter="max_iter"))
