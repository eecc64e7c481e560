"""The kinds of output that an exported model can serve."""

from typing import Any

from tf1compat import saved_model
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor


def named_tensors(tensors: Any, default_name: str, kinds: Any = Tensor) -> dict[Any, Any]:
    """Return a dict of tensors as it is, and a single tensor in a dict."""
    named = tensors if isinstance(tensors, dict) else {default_name: tensors}
    for name, tensor in named.items():
        if not isinstance(tensor, kinds):
            raise ValueError(f"'{name}' must be a Tensor, not {tensor!r}")
    return named


def _examples(receiver_tensors: dict[str, Any]) -> Tensor:
    tensors = list(receiver_tensors.values())
    if len(tensors) != 1 or tensors[0].dtype != dtypes.string:
        raise ValueError(f"Classification and regression are served from one string tensor, not {receiver_tensors}")
    return tensors[0]


def _is_float(tensor: Any) -> bool:
    return isinstance(tensor, Tensor) and tensor.dtype.is_floating


class ExportOutput:
    """Base class for what a model serves under one signature."""

    def as_signature_def(self, receiver_tensors: dict[str, Any]) -> Any:
        """Return the SignatureDef that leads from these inputs to this output."""
        raise NotImplementedError(f"{type(self).__name__} must define as_signature_def")


class PredictOutput(ExportOutput):
    """Any tensors, by name."""

    def __init__(self, outputs: Any) -> None:
        self.outputs = outputs if isinstance(outputs, dict) else {"output": outputs}

    def as_signature_def(self, receiver_tensors: dict[str, Any]) -> Any:
        return saved_model.predict_signature_def(receiver_tensors, self.outputs)


class RegressionOutput(ExportOutput):
    """A number for each serialised Example."""

    def __init__(self, value: Any) -> None:
        if not _is_float(value):
            raise ValueError(f"A regression's value must be a float Tensor, not {value!r}")
        self.value = value

    def as_signature_def(self, receiver_tensors: dict[str, Any]) -> Any:
        return saved_model.regression_signature_def(_examples(receiver_tensors), self.value)


class ClassificationOutput(ExportOutput):
    """Class names, their scores or both, for each serialised Example."""

    def __init__(self, scores: Any = None, classes: Any = None) -> None:
        if scores is None and classes is None:
            raise ValueError("A classification needs scores or classes.")
        if scores is not None and not _is_float(scores):
            raise ValueError(f"scores must be a float Tensor, not {scores!r}")
        if classes is not None and not (isinstance(classes, Tensor) and classes.dtype == dtypes.string):
            raise ValueError(f"classes must be a string Tensor, not {classes!r}")
        self.scores, self.classes = scores, classes

    def as_signature_def(self, receiver_tensors: dict[str, Any]) -> Any:
        return saved_model.classification_signature_def(_examples(receiver_tensors), self.classes, self.scores)


def with_default_output(outputs: Any, predictions: Any) -> dict[str, ExportOutput]:
    """Return a model's export outputs, among which one is the default: the only one, or else the predictions."""
    default = saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY
    if outputs is None:
        return {default: PredictOutput(predictions)}
    if not isinstance(outputs, dict) or not all(isinstance(output, ExportOutput) for output in outputs.values()):
        raise TypeError(f"export_outputs must be a dict of ExportOutput objects, not {outputs!r}")
    if default in outputs or not outputs:
        return outputs
    if len(outputs) > 1:
        raise ValueError(f"Of several export_outputs, one must have the key '{default}'.")
    return {**outputs, default: next(iter(outputs.values()))}
