"""`tf.saved_model.signature_def_utils`: the named inputs and outputs of a served model."""

from typing import Any

from tf1compat.formats import messages
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.saved_model import signature_constants as keys
from tf1compat.saved_model.utils import build_tensor_info


def build_signature_def(inputs: Any = None, outputs: Any = None, method_name: str | None = None) -> Any:
    """Return a SignatureDef from dicts of TensorInfo messages."""
    return messages.SignatureDef(inputs=inputs, outputs=outputs, method_name=method_name)


def _signature(inputs: dict[str, Any], outputs: dict[str, Any], method_name: str) -> Any:
    infos = [{key: build_tensor_info(tensor) for key, tensor in side.items()} for side in (inputs, outputs)]
    return build_signature_def(infos[0], infos[1], method_name)


def _typed(tensor: Any, dtype: dtypes.DType, role: str) -> Tensor:
    if not (isinstance(tensor, Tensor) and tensor.dtype.base_dtype is dtype):
        raise ValueError(f"A signature's {role} must be a {dtype.name} Tensor, not {tensor!r}")
    return tensor


def predict_signature_def(inputs: Any, outputs: Any) -> Any:
    """Return the signature of a model with any inputs and outputs, each a dict of tensors."""
    if not inputs or not outputs:
        raise ValueError("A prediction signature needs both inputs and outputs")
    return _signature(inputs, outputs, keys.PREDICT_METHOD_NAME)


def regression_signature_def(examples: Any, predictions: Any) -> Any:
    """Return the signature of a model from serialised Examples to numbers."""
    inputs = {keys.REGRESS_INPUTS: _typed(examples, dtypes.string, "examples")}
    outputs = {keys.REGRESS_OUTPUTS: _typed(predictions, dtypes.float32, "predictions")}
    return _signature(inputs, outputs, keys.REGRESS_METHOD_NAME)


def classification_signature_def(examples: Any, classes: Any, scores: Any) -> Any:
    """Return the signature of a model from serialised Examples to class names, scores or both."""
    inputs, outputs = {keys.CLASSIFY_INPUTS: _typed(examples, dtypes.string, "examples")}, {}
    if classes is not None:
        outputs[keys.CLASSIFY_OUTPUT_CLASSES] = _typed(classes, dtypes.string, "classes")
    if scores is not None:
        outputs[keys.CLASSIFY_OUTPUT_SCORES] = _typed(scores, dtypes.float32, "scores")
    if not outputs:
        raise ValueError("A classification signature needs classes or scores")
    return _signature(inputs, outputs, keys.CLASSIFY_METHOD_NAME)


def is_valid_signature(signature_def: Any) -> bool:
    """Tell whether TensorFlow Serving can serve a SignatureDef."""
    if signature_def is None:
        return False
    inputs = {key: info.dtype for key, info in signature_def.inputs.items()}
    outputs = {(key, info.dtype) for key, info in signature_def.outputs.items()}
    if signature_def.method_name == keys.PREDICT_METHOD_NAME:
        return bool(inputs and outputs)
    allowed = {
        keys.REGRESS_METHOD_NAME: {(keys.REGRESS_OUTPUTS, messages.DT_FLOAT)},
        keys.CLASSIFY_METHOD_NAME: {
            (keys.CLASSIFY_OUTPUT_CLASSES, messages.DT_STRING),
            (keys.CLASSIFY_OUTPUT_SCORES, messages.DT_FLOAT),
        },
    }.get(signature_def.method_name, set())
    return inputs == {keys.CLASSIFY_INPUTS: messages.DT_STRING} and bool(outputs) and outputs <= allowed
