"""`tf.contrib.predictor`: a SavedModel as a Python function from dicts of arrays to dicts of arrays."""

from typing import Any

from tf1compat import train
from tf1compat.graph.graphs import Graph
from tf1compat.runtime.session import Session
from tf1compat.saved_model import loader, signature_constants, tag_constants

__all__ = ["from_estimator", "from_saved_model"]


class Predictor:
    """Runs some tensors of a loaded model from the values of others."""

    def __init__(self, session: Session, inputs: dict[str, str], outputs: dict[str, str]) -> None:
        self.session, self.graph = session, session.graph
        self.feed_tensors = {key: self.graph.get_tensor_by_name(name) for key, name in inputs.items()}
        self.fetch_tensors = {key: self.graph.get_tensor_by_name(name) for key, name in outputs.items()}

    def __call__(self, input_dict: dict[str, Any]) -> dict[str, Any]:
        if unexpected := sorted(set(input_dict) - set(self.feed_tensors)):
            raise ValueError(f"This model has no inputs {unexpected}: it takes {sorted(self.feed_tensors)}")
        feeds = {self.feed_tensors[key]: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feeds)


def from_saved_model(
    export_dir: Any,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: dict[str, str] | None = None,
    output_names: dict[str, str] | None = None,
    tags: str | None = None,
    graph: Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Load a SavedModel, and return a function for one of its signatures or for the named tensors."""
    if bool(input_names) != bool(output_names) or sum(map(bool, (signature_def_key, signature_def, input_names))) > 1:
        raise ValueError("Give at most one of signature_def_key, signature_def, or input_names with output_names")
    session = Session(graph=graph or Graph(), config=config)
    signatures = loader.load(session, tags or tag_constants.SERVING, export_dir).signature_def
    if input_names and output_names:
        return Predictor(session, input_names, output_names)
    if signature_def is None:
        key = signature_def_key or signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY
        if key not in signatures:
            raise ValueError(f"This SavedModel has no signature '{key}': it has {sorted(signatures)}")
        signature_def = signatures[key]
    return _serving(session, signature_def)


def from_estimator(
    estimator: Any, serving_input_receiver_fn: Any, output_key: str | None = None, graph: Any = None, config: Any = None
) -> Predictor:
    """Return a function for one export output of an Estimator, with its newest checkpoint."""
    key = output_key or signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY
    with (graph or Graph()).as_default():
        receiver = serving_input_receiver_fn()
        outputs = estimator.model_fn(receiver.features, None, "infer", estimator.config).export_outputs
        if key not in outputs:
            raise ValueError(f"This Estimator has no export output '{key}': it has {sorted(outputs)}")
        session = train.ChiefSessionCreator(config=config, checkpoint_dir=estimator.model_dir).create_session()
    return _serving(session, outputs[key].as_signature_def(receiver.receiver_tensors))


def _serving(session: Session, signature: Any) -> Predictor:
    inputs, outputs = ({k: info.name for k, info in side.items()} for side in (signature.inputs, signature.outputs))
    return Predictor(session, inputs, outputs)
