"""A part of a graph as a Python function, for what input pipelines and builders evaluate themselves."""

from collections.abc import Sequence

import numpy as np

from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.backend import Array, is_device_array
from tf1compat.runtime.devices import Devices
from tf1compat.runtime.plan import create_plan
from tf1compat.runtime.policy import RegionKind
from tf1compat.runtime.state import RunContext, SessionState


class GraphFunction:
    """Computes `outputs` from the values of `inputs`, which must have their tensors' dtypes.

    The results may share memory with the arguments and with constants. `single_threaded` is for a function
    whose copies already keep every core busy.
    """

    def __init__(
        self,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        state: SessionState | None = None,
        single_threaded: bool = False,
    ) -> None:
        devices = Devices.of_the_host()
        devices.single_threaded |= single_threaded
        self._plan = create_plan(outputs, (), inputs, devices, RegionKind.DATASET_FUNCTION)
        self.state = state or SessionState()

    def __call__(self, *values: Array) -> list[Array]:
        inputs = [np.array(value, object) if type(value) is bytes else value for value in values]
        results = self._plan.run(inputs, RunContext(self.state))
        return [np.asarray(result) if is_device_array(result) else result for result in results]
