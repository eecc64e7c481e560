"""`tf.contrib.eager`, usually imported as `tfe`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.eager import metrics
    from tf1compat.contrib.eager.mode_decorators import (
        run_all_in_graph_and_eager_modes as run_all_tests_in_graph_and_eager_modes,
    )
    from tf1compat.contrib.eager.mode_decorators import (
        run_in_graph_and_eager_modes as run_test_in_graph_and_eager_modes,
    )
    from tf1compat.contrib.eager.network import Network, Sequential, restore_network_checkpoint, save_network_checkpoint
    from tf1compat.contrib.eager.programs import run
    from tf1compat.contrib.eager.saver import Saver, get_optimizer_variables, restore_variables_on_create
    from tf1compat.data.eager_iterators import EagerIterator as Iterator
    from tf1compat.eager.context import (
        ASYNC,
        DEVICE_PLACEMENT_EXPLICIT,
        DEVICE_PLACEMENT_SILENT,
        DEVICE_PLACEMENT_WARN,
        SYNC,
        async_clear_error,
        async_wait,
        execution_mode,
        in_eager_mode,
        list_devices,
        num_gpus,
        set_execution_mode,
    )
    from tf1compat.ops import (
        GradientTape,
        TensorSpec,
        custom_gradient,
        enable_eager_execution,
        executing_eagerly,
        function,
        make_template,
    )
    from tf1compat.ops import py_function as py_func
    from tf1compat.ops.autodiff.function_gradients import (
        gradients_function,
        implicit_gradients,
        implicit_value_and_gradients,
        value_and_gradients_function,
    )
    from tf1compat.ops.functions.tracing import defun
    from tf1compat.ops.variable_scopes.store import EagerVariableStore
    from tf1compat.ops.variables.variables import ResourceVariable as Variable
    from tf1compat.train.saving.object_checkpoint import Checkpoint
    from tf1compat.train.saving.object_graph import Trackable as Checkpointable

__getattr__, __dir__ = lazy(__name__)
