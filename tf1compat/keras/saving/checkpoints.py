"""A model's weights as an object-based checkpoint."""

import os
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.formats import messages
from tf1compat.formats.checkpoint import Saved
from tf1compat.formats.checkpoint_files import open_checkpoint
from tf1compat.formats.tensor_bundle import write_bundle
from tf1compat.graph import dtypes
from tf1compat.keras.engine import state
from tf1compat.train.saving import checkpoint_state, object_graph


def save_checkpoint(model: Any, prefix: str) -> None:
    """Write the variables that `model` reaches, and name the checkpoint in its directory's state file."""
    graph, saved_state = object_graph.describe_objects(model)
    variables = {key: item for key, item in saved_state.items() if isinstance(item, ops.Variable)}
    if others := sorted(saved_state.keys() - variables.keys()):
        raise NotImplementedError(f"save_weights saves only variables: use tf.train.Checkpoint for {others}.")
    values = state.batch_get_value(variables.values())
    tensors = [
        Saved(key, variable.dtype.base_dtype, value) for (key, variable), value in zip(variables.items(), values)
    ]
    serialized_graph = np.array(graph.SerializeToString(), object)
    write_bundle(prefix, [*tensors, Saved(object_graph.OBJECT_GRAPH_KEY, dtypes.string, serialized_graph)])
    directory = os.path.dirname(prefix)
    checkpoint_state.write_state(
        directory, checkpoint_state.generate_checkpoint_state_proto(directory, prefix), None, relative=True
    )


def is_checkpoint(prefix: str) -> bool:
    """Tell whether a path is the prefix of a checkpoint."""
    return os.path.exists(f"{prefix}.index")


class Restoration:
    """The values of a checkpoint. Those whose variables do not exist yet, such as slots, wait for `apply`."""

    def __init__(self, model: Any, prefix: str) -> None:
        reader = open_checkpoint(prefix)
        self._model, self._prefix, self._graph = model, prefix, None
        keys = list(reader.tensors)
        if reader.has_tensor(object_graph.OBJECT_GRAPH_KEY):
            self._graph = messages.TrackableObjectGraph.FromString(reader.get_tensor(object_graph.OBJECT_GRAPH_KEY))
            keys = sorted(object_graph.list_saved_keys(self._graph))
        self.pending = {key: reader.get_tensor(key) for key in keys}
        self._restored: set[int] = set()

    def apply(self) -> None:
        """Set the variables that exist by now and have not been set."""
        if self._graph is None:  # A Saver wrote it.
            matches = {variable.name.partition(":")[0]: variable for variable in self._model.weights}
        else:
            matches = object_graph.match_objects(self._model, self._graph)
        matches = {
            key: variable
            for key, variable in matches.items()
            if key in self.pending and isinstance(variable, ops.Variable)
        }
        state.assign_weights(list(matches.values()), [self.pending[key] for key in matches], self._prefix)
        for key, variable in matches.items():
            del self.pending[key]
            self._restored.add(id(variable))

    def assert_nontrivial_match(self) -> Restoration:
        """Raise AssertionError if the model has weights, and the checkpoint has none of them."""
        if self._model.weights and not self._restored:
            raise AssertionError(f"None of the weights of {self._model.name} is in the checkpoint {self._prefix}.")
        return self

    def assert_existing_objects_matched(self) -> Restoration:
        """Raise AssertionError unless every weight was restored."""
        if missing := [variable.name for variable in self._model.weights if id(variable) not in self._restored]:
            raise AssertionError(f"These weights are not in the checkpoint {self._prefix}: {missing}")
        return self

    def assert_consumed(self) -> Restoration:
        """Raise AssertionError unless the variables and the checkpoint's values match one to one."""
        if self.pending:
            raise AssertionError(f"No variable takes these values of {self._prefix}: {sorted(self.pending)}")
        return self.assert_existing_objects_matched()

    def expect_partial(self) -> Restoration:
        """Do nothing: a partial restore gives no warning here."""
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Set any variables that were made since `load_weights`."""
        self.apply()
