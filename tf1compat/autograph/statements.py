"""`if`, `while` and `for` in converted code: Python's own on Python values, and graph control flow on tensors."""

import dataclasses
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.autograph.jumps import FLAG_PREFIX, RETURN_VALUE
from tf1compat.autograph.state import UNDEFINED, BlockState, Slot, get_values, set_values
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly, get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import Dimension
from tf1compat.ops.control_flow.branches import join_branches
from tf1compat.ops.control_flow.contexts import BranchContext

type Block = Callable[[], None]
type LoopOptions = dict[str, Any]

_TENSOR_LIKE = (Operators, numbers.Number, np.ndarray, np.generic, str, bytes, Dimension)


def is_symbolic(value: Any) -> bool:
    """Return whether `value` is a tensor or variable, and a graph is being built."""
    return isinstance(value, Operators) and not executing_eagerly()


def is_dataset(value: Any) -> bool:
    """Return whether `value` is a dataset or an iterator over one, and a graph is being built."""
    return hasattr(type(value), "_make_optional_reader") and not executing_eagerly()


def to_predicate(value: Any) -> Tensor:
    """Return the truth value of `value` as a scalar bool tensor."""
    tensor = ops.convert_to_tensor(value if isinstance(value, Operators) else bool(value))
    tensor = ops.cast(tensor, dtypes.bool)
    return ops.reshape(tensor, []) if tensor.static_shape else tensor


def _is_tensor_like(value: Any) -> bool:
    return all(isinstance(leaf, _TENSOR_LIKE) for leaf in nest.flatten(value, expand_composites=True))


def _make_unused_value(like: Any) -> Any:
    """Return a stand-in for `like` in a branch whose jump skips every later use of the value."""
    if not isinstance(like, Tensor | ops.Variable):
        return like
    return ops.zeros([size or 0 for size in like.shape.as_list()] if like.shape else [], like.dtype.base_dtype)


class _Conditional:
    """A cond whose outputs are added after both branches are built, when it is known which values differ."""

    def __init__(self, test: Any, if_true: Block, if_false: Block) -> None:
        self._contexts: list[BranchContext] = []

        def build_branch(block: Block) -> Tensor:
            self._contexts.append(get_default_graph().scopes.context)
            block()
            return ops.constant(True)

        ops.cond(to_predicate(test), lambda: build_branch(if_true), lambda: build_branch(if_false))

    def fill_missing(self, values: Sequence[Any], is_missing: Sequence[bool]) -> list[Any]:
        """Return both branches' values, with a stand-in on the side that has none."""
        values = list(values)
        if sum(is_missing) == 1:
            side = is_missing.index(True)
            with self._contexts[side].entered():
                values[side] = nest.map_structure(_make_unused_value, values[1 - side], expand_composites=True)
        return values

    def merge(self, name: str, true_value: Any, false_value: Any) -> Any:
        """Return the value of the branch that is taken."""
        if true_value is false_value:
            return true_value
        try:
            return nest.map_structure(
                self._merge_leaves, true_value, false_value, expand_composites=True, check_types=False
            )
        except (TypeError, ValueError) as error:
            label = "The return value" if name == RETURN_VALUE else f"'{name}'"
            raise type(error)(f"{label} differs between the branches of an `if` on a tensor: {error}") from None

    def _merge_leaves(self, *leaves: Any) -> Any:
        if leaves[0] is leaves[1]:
            return leaves[0]
        if any(isinstance(leaf, Operation) for leaf in leaves):
            return None
        dtype = next((leaf.dtype.base_dtype for leaf in leaves if isinstance(leaf, Tensor | ops.Variable)), None)
        tensors = []
        for context, leaf in zip(self._contexts, leaves):
            with context.entered():
                tensors.append(context.bring(ops.convert_to_tensor(leaf, preferred_dtype=dtype)))
        return join_branches(tensors[1], tensors[0], self._contexts[0].predicate)


def run_if(test: Any, if_true: Block, if_false: Block, state: BlockState) -> None:
    """Run an `if` statement."""
    if not is_symbolic(test):
        return if_true() if test else if_false()
    live, dead = state.get_slots()
    initial_values, branch_values = get_values(live + dead), []

    def run_branch(block: Block) -> None:
        block()
        branch_values.append(get_values(live))
        set_values(live + dead, initial_values)

    conditional = _Conditional(test, lambda: run_branch(if_true), lambda: run_branch(if_false))
    has_jump = any(slot.name.startswith(FLAG_PREFIX) for slot in live + dead)
    merged = []
    for slot, *values in zip(live, *branch_values):
        if has_jump:
            missing = None if slot.name == RETURN_VALUE else UNDEFINED
            values = conditional.fill_missing(values, [value is missing for value in values])
        merged.append(UNDEFINED if any(v is UNDEFINED for v in values) else conditional.merge(slot.name, *values))
    set_values(live, merged)


def evaluate_conditional(test: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """Evaluate `if_true() if test else if_false()`."""
    if not is_symbolic(test):
        return if_true() if test else if_false()
    values: list[Any] = []
    conditional = _Conditional(test, lambda: values.append(if_true()), lambda: values.append(if_false()))
    return conditional.merge("conditional expression", *values)


def set_loop_options(
    parallel_iterations: int = 10, back_prop: bool = True, swap_memory: bool = False, maximum_iterations: Any = None
) -> LoopOptions:
    """Pass these arguments to the `tf.while_loop` of the converted loop whose body contains this call."""
    return dict(locals())


def _build_loop(
    test: Callable[[Any], Any], body: Callable[[Any], Any], cursor: Any, state: BlockState, options: LoopOptions
) -> None:
    """Build a while loop over the block's live targets and `cursor`, which `test` reads and `body` advances."""
    live, dead = state.get_slots()
    carried: list[Slot] = [slot for slot in live if _is_tensor_like(slot.get_value())]
    undefined = [slot for slot in live if slot.get_value() is UNDEFINED]
    constant = [slot for slot in live if slot not in carried + undefined]
    constant_values, dead_values = get_values(constant), get_values(dead)

    def run_test(cursor: Any, values: list[Any]) -> Tensor:
        set_values(carried, values)
        return to_predicate(test(cursor))

    def run_body(cursor: Any, values: list[Any]) -> list[Any]:
        set_values(carried, values)
        cursor = body(cursor)
        for slot, value in zip(constant, constant_values):
            if slot.get_value() is not value:
                if slot.name == RETURN_VALUE:
                    raise ValueError("`return` is not supported inside a loop on a tensor: use `break`.")
                raise ValueError(f"A loop on a tensor assigns '{slot.name}', so it must not start as {value!r}.")
        return [cursor, [_match_dtypes(new, old) for new, old in zip(get_values(carried), values)]]

    loop_vars = [cursor, get_values(carried)]
    _, final_values = ops.while_loop(run_test, run_body, loop_vars, return_same_structure=True, **options)
    set_values(carried + dead + undefined, [*final_values, *dead_values, *[UNDEFINED] * len(undefined)])


def _match_dtypes(new_value: Any, old_value: Any) -> Any:
    """Convert a Python number that the loop body assigned to the dtype of the loop variable."""
    if isinstance(old_value, Tensor) and isinstance(new_value, numbers.Number):
        return ops.convert_to_tensor(new_value, preferred_dtype=old_value.dtype)
    return new_value


def run_while(test: Callable[[], Any], body: Block, state: BlockState, options: LoopOptions) -> None:
    """Run a `while` statement. Iterations are unrolled for as long as the test is a Python value."""
    graph = get_default_graph()
    version = graph.version
    while not is_symbolic(condition := test()):
        if not condition:
            return
        body()
        version = graph.version

    def advance(_: Tensor) -> Tensor:
        body()
        return to_predicate(test())

    def run_body(cursor: Tensor) -> Tensor:
        body()
        return cursor

    # The runtime derives trip counts from a test in the loop's condition. A test with effects is carried as a
    # loop variable instead, since the evaluation above must count as the first.
    if any(op.kernel and not op.kernel.pure for op in graph.get_operations_after(version)):
        _build_loop(lambda condition: condition, advance, to_predicate(condition), state, options)
    else:
        _build_loop(lambda _: test(), run_body, 0, state, options)


@dataclasses.dataclass
class TensorSequence:
    """The result of `enumerate` or `zip` on tensors."""

    length: Any
    get_item: Callable[[Tensor], Any]


def to_tensor_sequence(iterable: Any) -> TensorSequence:
    """Return a view of the rows of a tensor or ragged tensor."""
    if isinstance(iterable, TensorSequence):
        return iterable
    if hasattr(iterable, "nrows"):
        return TensorSequence(iterable.nrows(dtypes.int32), iterable.__getitem__)
    tensor = ops.convert_to_tensor(iterable)
    length = ops.shape(tensor)[0]
    if tensor.op.type == "Range" and tensor.dtype.is_integer:
        # An index computed from the loop counter is known to the compiler; one read from a tensor is not.
        start, _, step = tensor.op.inputs
        return TensorSequence(length, lambda index: start + ops.cast(index, tensor.dtype) * step)
    return TensorSequence(length, lambda index: ops.gather(tensor, index))


def is_tensor_sequence(iterable: Any) -> bool:
    """Return whether a `for` over `iterable` must become a graph loop over its rows."""
    is_ragged = hasattr(iterable, "row_splits") and not executing_eagerly()
    return is_symbolic(iterable) or is_ragged or isinstance(iterable, TensorSequence)


def evaluate_and(left: Any, get_right: Callable[[], Any]) -> Any:
    """Evaluate `left and get_right()`."""
    if not is_symbolic(left):
        return left and get_right()
    return evaluate_conditional(left, lambda: to_predicate(get_right()), lambda: False)


def evaluate_or(left: Any, get_right: Callable[[], Any]) -> Any:
    """Evaluate `left or get_right()`."""
    if not is_symbolic(left):
        return left or get_right()
    return evaluate_conditional(left, lambda: True, lambda: to_predicate(get_right()))


def evaluate_not(operand: Any) -> Any:
    """Evaluate `not operand`."""
    return ops.logical_not(ops.cast(operand, dtypes.bool)) if is_symbolic(operand) else not operand


def run_for(
    iterable: Any, test: Callable[[], Any], body: Callable[[Any], None], state: BlockState, options: LoopOptions
) -> None:
    """Run a `for` statement. `test` turns false after a `break` or `return`."""
    if is_tensor_sequence(iterable):
        rows = to_tensor_sequence(iterable)

        def test_index(index: Tensor) -> Tensor:
            is_running, in_range = test(), index < rows.length
            return in_range if is_running is True else ops.logical_and(in_range, is_running)

        def consume_row(index: Tensor) -> Tensor:
            body(rows.get_item(index))
            return index + 1

        _build_loop(test_index, consume_row, 0, state, options)
    elif is_dataset(iterable):
        read_optional = iterable._make_optional_reader()

        def consume_element(_: Tensor) -> Tensor:
            element = read_optional()
            has_value = element.has_value()
            run_if(has_value, lambda: body(element.get_value()), lambda: None, state)
            return has_value

        _build_loop(lambda has_value: ops.logical_and(has_value, test()), consume_element, True, state, options)
    else:
        is_running = True
        for item in iterable:
            run_if(is_running, lambda: body(item), lambda: None, state)  # noqa: B023
            if not (is_symbolic(is_running := test()) or is_running):
                return
