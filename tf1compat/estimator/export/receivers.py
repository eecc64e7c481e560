"""How an exported model gets its input."""

import collections
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.estimator.export.outputs import named_tensors
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor


class TensorServingInputReceiver(
    collections.namedtuple("ServingInputReceiver", "features receiver_tensors receiver_tensors_alternatives")
):
    """The tensors that a client feeds, and the features made from them, which reach the model_fn as they are."""

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Any:
        kinds = Tensor | ops.SparseTensor
        others = receiver_tensors_alternatives and {
            name: named_tensors(tensors, "input", kinds) for name, tensors in receiver_tensors_alternatives.items()
        }
        named_tensors(features, "feature", kinds)
        return super().__new__(cls, features, named_tensors(receiver_tensors, "input", kinds), others)


class ServingInputReceiver(TensorServingInputReceiver):
    """The tensors that a client feeds, and the features made from them, which reach the model_fn as a dict."""

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Any:
        features = features if isinstance(features, dict) else {"feature": features}
        return super().__new__(cls, features, receiver_tensors, receiver_tensors_alternatives)


def build_parsing_serving_input_receiver_fn(feature_spec: Any, default_batch_size: Any = None) -> Callable[[], Any]:
    """Return a serving_input_receiver_fn that parses serialised Examples."""

    def receive() -> ServingInputReceiver:
        examples = ops.placeholder(dtypes.string, [default_batch_size], "input_example_tensor")
        return ServingInputReceiver(ops.parse_example(examples, feature_spec), {"examples": examples})

    return receive


def build_raw_serving_input_receiver_fn(features: Any, default_batch_size: Any = None) -> Callable[[], Any]:
    """Return a serving_input_receiver_fn whose placeholders are like the tensors in the dict `features`."""

    def receive() -> ServingInputReceiver:
        fed = {
            key: ops.placeholder(like.dtype, [default_batch_size, *like.shape.as_list()[1:]], like.op.name)
            for key, like in features.items()
        }
        return ServingInputReceiver(fed, dict(fed))

    return receive
