"""The TPU functions that also work on other devices."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.nodes import Operation, Tensor


class TpuContext:
    """The number of shards of the computation being built, which is None outside one."""

    number_of_shards: int | None = None

    def set_number_of_shards(self, number_of_shards: int | None) -> None:
        """Set `number_of_shards`."""
        self.number_of_shards = number_of_shards


_context = TpuContext()


def get_tpu_context() -> TpuContext:
    """Return the process's TpuContext."""
    return _context


@contextlib.contextmanager
def tpu_shard_context(number_of_shards: int) -> Iterator[None]:
    """Set the context's `number_of_shards` for a block."""
    if _context.number_of_shards is not None:
        raise NotImplementedError("tpu_shard_context cannot be nested.")
    _context.set_number_of_shards(number_of_shards)
    try:
        yield
    finally:
        _context.set_number_of_shards(None)


def core(num: int) -> str:
    """Return the device name of a logical core."""
    return f"device:TPU_REPLICATED_CORE:{num}"


def outside_compilation[T](computation: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Call `computation`: without a TPU, every op is outside its compilation."""
    return computation(*args, **kwargs)


def bfloat16_scope() -> ops.variable_scope:
    """Open a variable scope that stores bfloat16 variables as float32, and casts them when they are read."""

    def get_cast_variable(getter: Callable[..., Any], *args: Any, dtype: dtypes.DType, **kwargs: Any) -> Any:
        if dtype != dtypes.bfloat16:
            return getter(*args, dtype=dtype, **kwargs)
        return ops.cast(getter(*args, dtype=dtypes.float32, **kwargs), dtypes.bfloat16)

    return ops.variable_scope("", custom_getter=get_cast_variable)


def while_loop(
    condition: Callable[..., Tensor],
    body: Callable[..., Any],
    inputs: Sequence[object] | None = None,
    infeed_queue: None = None,
    name: str | None = None,
) -> Any:
    """Build a loop whose `body` returns the next `inputs`, followed by operations to run."""
    if infeed_queue is not None:
        raise NotImplementedError("infeed_queue requires a TPU.")

    def run_body(counter: Tensor, values: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        results = [result for result in nest.flatten(body(*values)) if result is not None]
        tensors = [ops.convert_to_tensor(result) for result in results if not isinstance(result, Operation)]
        effects = [result for result in results if isinstance(result, Operation)]
        counter, *tensors = ops.tuple([counter, *tensors], control_inputs=effects)
        return counter, tensors

    # The counter carries the operations of a body that returns no tensor.
    initial_values = ops.constant(0), [ops.convert_to_tensor(value) for value in inputs or ()]
    counter, outputs = ops.while_loop(lambda _, values: condition(*values), run_body, initial_values, name=name)
    return outputs[0] if len(outputs) == 1 else outputs or counter


def repeat(
    n: int,
    body: Callable[..., Any],
    inputs: Sequence[object] | None = None,
    infeed_queue: None = None,
    name: str | None = None,
) -> Any:
    """Run `body` `n` times in a `while_loop`, and return the final values, or an op if there are none."""
    outputs = nest.flatten(
        while_loop(
            lambda i, *_: i < n, lambda i, *values: [i + 1, body(*values)], [0, *(inputs or ())], infeed_queue, name
        )
    )
    return outputs[1:] or outputs[0].op
