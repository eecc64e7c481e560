"""Compiles a TracedFunction, and calls the executable without ever losing a donated variable."""

import warnings
from collections.abc import Callable, Sequence
from itertools import chain, starmap, tee
from typing import TYPE_CHECKING

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.graph.signals import defer_signals
from tf1compat.kernels.backend import Array, is_concrete, jax
from tf1compat.kernels.core.tensor_lists import unflatten
from tf1compat.kernels.invocation import convert_to_op_error
from tf1compat.runtime import policy
from tf1compat.runtime.devices import Devices, get_platform, matmul_precision
from tf1compat.runtime.ir.instructions import Device
from tf1compat.runtime.ir.program import Values
from tf1compat.runtime.state import VariableStore
from tf1compat.runtime.xla.options import CompilerOptions, compile_lowered, get_compiler_options
from tf1compat.runtime.xla.traced_function import ResultLayout, TracedFunction, tracing_mode

if TYPE_CHECKING:
    from jax.sharding import Sharding
    from jax.stages import Compiled


def _choose_shardings(
    device: Device, batch_devices: Sequence[Device], inputs: Sequence[Array]
) -> tuple[Sharding, list[Sharding]]:
    """Return the sharding of the variables and results, and that of each input array.

    Over several devices, the inputs that are as long as the largest one are split. XLA keeps the results the same
    whatever is split, so a batch that does not divide evenly is replicated.
    """
    if device is not None or not batch_devices:
        single = jax.sharding.make_single_device_sharding(device or jax.local_devices()[0])
        return single, [single] * len(inputs)
    mesh = jax.sharding.Mesh(batch_devices, ("batch",))
    replicated, split = (
        jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec(*axes)) for axes in ((), ["batch"])
    )
    batch: Sequence[int] = max(inputs, key=lambda array: array.size).shape[:1] if inputs else ()
    is_divisible = bool(batch) and batch[0] % len(batch_devices) == 0
    return replicated, [split if is_divisible and array.shape[:1] == batch else replicated for array in inputs]


def _compile_or_load(
    function: TracedFunction, options: CompilerOptions, result_sharding: Sharding | None
) -> tuple[Compiled, ResultLayout, bool]:
    """Return an executable, its result layout, and whether it came from the disk cache."""
    # A program that compiles nothing need not import hashlib, pickle and tempfile.
    from tf1compat.runtime.xla import cache
    from tf1compat.runtime.xla.cache_key import compute_cache_key

    key = (
        None
        if policy.get_forced_tier()
        else compute_cache_key(function, [options, result_sharding, matmul_precision()])
    )
    if key and (cached := cache.load_executable(key)):
        return *cached, True
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some donated buffers were not usable")
        placement = {} if result_sharding is None else {"out_shardings": result_sharding}
        jitted = jax.jit(function.trace, donate_argnums=range(function.donated_count), **placement)
        compiled = compile_lowered(jitted.lower(*function.arguments), options)
    layout = function.get_trace_result().layout
    if key:
        cache.store_executable(key, compiled, layout)
    return compiled, layout, False


def _check_memory(compiled: Compiled, device: Device, op: Operation) -> None:
    """Raise if the executable's temporaries cannot be allocated: a failed call would lose the donated variables."""
    required_bytes = getattr(compiled.memory_analysis(), "temp_size_in_bytes", 0)
    try:
        if (usage := (device or jax.local_devices()[0]).memory_stats()) is None:
            np.empty(required_bytes, np.uint8)  # No page is touched.
        elif required_bytes > usage["bytes_limit"] - usage["bytes_in_use"]:
            raise MemoryError
    except MemoryError:
        message = f"Out of memory: this step needs {required_bytes:,} bytes for its temporaries. Try a smaller batch."
        raise errors.ResourceExhaustedError(None, op, message) from None


class Executable:
    """A compiled TracedFunction. If `is_multi_device`, it takes arrays from any device, and outputs device arrays."""

    def __init__(self, function: TracedFunction, device: Device, devices: Devices, is_multi_device: bool) -> None:
        self._function, self._variables = function, function.variables
        self._enable_x64 = jax.enable_x64
        self.store_version = -1  # the `VariableStore.version` at which the variables were last found to fit
        constant_count = len(function.constant_arguments)
        inputs = function.arguments[len(self._variables) : len(function.arguments) - constant_count]
        self._sharding, input_shardings = _choose_shardings(device, devices.batch_devices, inputs)
        self.argument_shardings: list[Sharding] | None = None
        if is_multi_device:
            shardings = [self._sharding] * len(self._variables) + input_shardings + [self._sharding] * constant_count
            function.arguments = [item.update(sharding=s) for item, s in zip(function.arguments, shardings)]
            self.argument_shardings = shardings
        platform = get_platform(device)
        self._prefetches_results = platform != "cpu" and not is_multi_device
        options = get_compiler_options(platform, devices.single_threaded)
        with tracing_mode():
            self._constants = [jax.device_put(array, self._sharding) for array in function.constant_arguments.values()]
            self.compiled, self._layout, self.is_from_disk = _compile_or_load(
                function, options, self._sharding if is_multi_device else None
            )
        _check_memory(self.compiled, device, function.program.instructions[-1].op)
        self._written = [function.writes[index] for index in self._layout.written_indices]
        self._dispatch: Callable[..., Sequence[Array]] | None = None

    def transfer_variables(self, store: VariableStore) -> None:
        """Give each variable a buffer of its own on this device. One that is only read may stay on another device."""
        # On the default device the arrays stay uncommitted, as the executable's results are. Otherwise the next call
        # would miss the dispatcher's cache and run Python code, in which a signal handler could see a donated buffer.
        target = self._sharding if self.argument_shardings else None
        with self._enable_x64(True):
            for index, variable in enumerate(self._variables):
                array = store.arrays[variable]
                may_stay = self.argument_shardings and index >= self._function.donated_count
                if is_concrete(array) or not (may_stay or array.sharding.is_equivalent_to(self._sharding, array.ndim)):
                    store.version += not is_concrete(array)
                    sharding = target if is_concrete(array) else self._sharding
                    store.arrays[variable] = jax.device_put(array, sharding, may_alias=False)
        self.store_version = store.version

    def start(self, store: VariableStore, inputs: Sequence[Array]) -> Sequence[Array]:
        """Call the executable and store the written variables. The caller holds the store's lock."""
        arrays = store.arrays
        arguments = (*map(arrays.__getitem__, self._variables), *inputs, *self._constants)
        with self._enable_x64(True):
            if self.argument_shardings:
                arguments = tuple(jax.device_put(list(arguments), self.argument_shardings))
            if self._dispatch is None:
                with defer_signals(), jax.disable_jit(False):
                    results = self.compiled(*arguments)
                    arrays.update(zip(self._written, results))
                # The first call creates JAX's dispatcher, which runs no Python code unless jit is disabled.
                self._dispatch = None if jax.config.jax_disable_jit else self.compiled._call
            else:
                # No bytecode runs between the call and the store, so no signal handler can see a donated buffer.
                to_store, to_return = tee(starmap(self._dispatch, (arguments,)))
                arrays.update(chain.from_iterable(map(zip, (self._written,), to_store)))
                results = next(to_return)
        if self._layout.reshapes_variables:
            store.version += 1
        if results and len(results) == len(self._written):
            results[0].block_until_ready()  # Until then it may still read an array that the caller fed.
        return results

    def snapshot_variables(self, store: VariableStore) -> list[np.ndarray]:
        """Return views of the variables on the CPU. XLA copies a buffer that has a view instead of overwriting it."""
        return [np.asarray(store.arrays[variable]) for variable in self._variables]

    def start_on_snapshot(self, snapshot: Sequence[np.ndarray], inputs: Sequence[Array]) -> Sequence[Array]:
        """Call an executable that writes no variable. It needs no lock."""
        with self._enable_x64(True), jax.disable_jit(False):
            return self.compiled(*snapshot, *inputs, *self._constants)

    def finish(self, results: Sequence[Array], values: Values) -> None:
        """Wait for the results of `start`, run the deferred effects, and store the outputs in `values`."""
        _, _, effects_offset, has_effects, has_only_arrays = self._layout
        if self._prefetches_results:  # The copies then overlap, and the host waits once.
            for result in results[len(self._written) : effects_offset + has_effects]:
                result.copy_to_host_async()
        if has_effects:
            self._run_deferred_effects(results[effects_offset:])
        arrays, outputs = results[len(self._written) : effects_offset], self._function.program.outputs
        if has_only_arrays:
            ready = jax.block_until_ready(arrays) if self.argument_shardings else map(np.asarray, arrays)
            for output, array in zip(outputs, ready):
                values[output] = array
        else:
            leaves = map(np.asarray, arrays)
            for output, structure in zip(outputs, self._function.get_trace_result().output_structures):
                values[output] = unflatten(structure, leaves)

    def _run_deferred_effects(self, results: Sequence[Array]) -> None:
        flags = np.asarray(results[0])
        if flags[0]:
            return
        leaves = map(np.asarray, results[1:])
        for effect, is_skipped in zip(self._function.get_trace_result().effects, flags[1:]):
            arguments = [unflatten(structure, leaves) for structure in effect.arguments]
            if not is_skipped:
                try:
                    effect.action(*arguments)
                except errors.OpError as error:
                    raise convert_to_op_error(error, effect.op) from None
