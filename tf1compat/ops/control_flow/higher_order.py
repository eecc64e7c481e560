"""Loops over the rows of tensors: maps, scans and folds."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


class _Rows:
    """A structure of tensors with a common first axis, which a loop can read row by row."""

    def __init__(self, fn: Any, elems: Any) -> None:
        if not callable(fn):
            raise TypeError("fn must be callable.")
        if any(isinstance(part, Composite) for part in nest.flatten(elems)):
            raise TypeError("elems must be dense: to map over a SparseTensor, use its values.")
        self._like = elems
        self.tensors = [ops.convert_to_tensor(part, name="elem") for part in nest.flatten(elems)]
        self._leading = self.tensors[0].shape.with_rank_at_least(1)[:1]
        for tensor in self.tensors:
            self._leading.assert_is_compatible_with(tensor.shape.with_rank_at_least(1)[:1])
        self.count = self.tensors[0].shape[0].value or ops.shape(self.tensors[0])[0]

    def new_array(self, dtype: Any, **options: Any) -> Any:
        return ops.TensorArray(dtype, self.count, **options)

    def load(self, for_fold: bool = False) -> None:
        """Put the rows into arrays. The flag changes no result: TF's folds make their nodes in another way."""
        arrays = (self.new_array(tensor.dtype) for tensor in self.tensors)
        pairs = zip(arrays, nest.flatten(self._like)) if for_fold else zip(list(arrays), self.tensors)
        self._arrays = [array.unstack(rows) for array, rows in pairs]

    def read(self, index: Any) -> Any:
        return nest.pack_sequence_as(self._like, [array.read(index) for array in self._arrays])

    def stacked(self, like: Any, arrays: list[Any]) -> Any:
        results = [array.stack() for array in arrays]
        for result in results:
            result.set_shape(TensorShape([self._leading[0]]).concatenate(result.shape[1:]))
        return nest.pack_sequence_as(like, results)

    def loop(self, cond: Any, body: Any, first: Any, parallel: int, back_prop: bool, swap_memory: bool) -> Any:
        return ops.while_loop(cond, body, first, None, parallel, back_prop, swap_memory, maximum_iterations=self.count)


def _written(arrays: list[Any], index: Any, values: Any) -> list[Any]:
    return [array.write(index, value) for array, value in zip(arrays, nest.flatten(values))]


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """Apply `fn` to each row of `elems`, and stack the results. Give `dtype` if they differ from the rows in type."""
    with name_scope(name, "map", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        dtype = dtype or nest.pack_sequence_as(elems, [tensor.dtype for tensor in rows.tensors])
        rows.load()

        def body(index: Tensor, arrays: list[Any]) -> Any:
            result = fn(rows.read(index))
            nest.assert_same_structure(dtype, result)
            arrays = _written(arrays, index, result)
            return index + 1, arrays

        first = ops.constant(0), [rows.new_array(kind, infer_shape=infer_shape) for kind in nest.flatten(dtype)]
        options = parallel_iterations or 10, back_prop, swap_memory
        return rows.stacked(dtype, rows.loop(lambda index, _: index < rows.count, body, first, *options)[1])


def vectorized_map(fn: Callable[[Any], Any], elems: Any) -> Any:
    """Apply `fn` to each row of `elems`, and stack the results, whatever their structure and types."""
    with name_scope("pfor"):
        rows, found = _Rows(fn, elems), []
        rows.load()
        if executing_eagerly():
            results = [fn(rows.read(index)) for index in range(int(rows.count))]
            return nest.map_structure(lambda *parts: ops.stack(parts), *results)

        def body(index: Tensor) -> Tensor:
            result = nest.map_structure(ops.convert_to_tensor, fn(rows.read(index)))
            # Only now is it known which arrays the loop has to carry.
            loop = get_default_graph().scopes.context
            with loop.around():
                arrays = [rows.new_array(part.dtype) for part in nest.flatten(result)]
            carried = loop.start([array.flow for array in arrays], [()] * len(arrays))
            loop.open(carried)
            arrays = _written([a.with_components([v.current]) for a, v in zip(arrays, carried)], index, result)
            loop.close(carried, [array.flow for array in arrays])
            found.extend([result, [a.with_components([v.exit]) for a, v in zip(arrays, carried)]])
            return index + 1

        ops.while_loop(lambda index: index < rows.count, body, [0])
        return rows.stacked(*found)


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Accumulate `fn(accumulator, row)` over the rows of `elems`, and stack the accumulator's values."""
    with name_scope(name, "scan", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        rows.load()

        def first_index() -> Any:
            return rows.count - 1 if reverse else 0

        like, done = (elems, 1) if initializer is None else (initializer, 0)
        total = [ops.convert_to_tensor(x) for x in nest.flatten(rows.read(first_index()) if done else initializer)]
        arrays = [
            rows.new_array(x.dtype, element_shape=x.shape if infer_shape else None, infer_shape=infer_shape)
            for x in total
        ]
        if done:
            arrays = _written(arrays, first_index(), total)

        def body(index: Tensor, total: list[Tensor], arrays: list[Any]) -> Any:
            result = fn(nest.pack_sequence_as(like, total), rows.read(index))
            nest.assert_same_structure(like, result)
            arrays = _written(arrays, index, result)
            return index - 1 if reverse else index + 1, nest.flatten(result), arrays

        def cond(index: Tensor, *_: Any) -> Tensor:
            return index >= 0 if reverse else index < rows.count

        first = first_index() - done if reverse else done, total, arrays
        return rows.stacked(like, rows.loop(cond, body, first, parallel_iterations, back_prop, swap_memory)[2])


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Accumulate `fn(accumulator, row)` from the first row of `elems` to the last."""
    with name_scope(name, "foldl", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        rows.load(for_fold=True)

        def body(index: Tensor, total: Any) -> Any:
            total = fn(total, rows.read(index))
            return [index + 1, total]

        total = rows.read(0) if initializer is None else initializer
        first = [ops.constant(int(initializer is None)), total]
        return rows.loop(lambda index, _: index < rows.count, body, first, parallel_iterations, back_prop, swap_memory)[
            1
        ]


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Accumulate `fn(accumulator, row)` from the last row of `elems` to the first."""
    with name_scope(name, "foldr", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        rows.load(for_fold=True)

        def body(index: Tensor, total: Any) -> Any:
            index -= 1
            return [index, fn(total, rows.read(index))]

        start = rows.count - 1 if initializer is None else rows.count
        first = [start, rows.read(start) if initializer is None else initializer]
        return rows.loop(lambda index, _: index > 0, body, first, parallel_iterations, back_prop, swap_memory)[1]
