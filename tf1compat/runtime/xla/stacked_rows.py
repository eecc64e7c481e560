"""Tracks which traced arrays are rows of a stack, so that stacking them again costs nothing."""

import itertools
from collections.abc import Callable, Sequence

from tf1compat.kernels.backend import Array, jnp, lax


class StackedRows:
    """The rows that one trace has taken from stacks."""

    def __init__(self) -> None:
        # By the id of a row: its stack, its index, and the row itself, which keeps the id from being reused.
        self._origins: dict[int, tuple[Array, int, Array]] = {}

    def __contains__(self, array: Array) -> bool:
        return id(array) in self._origins

    def take_row(self, stack: Array, index: int) -> Array:
        row = lax.index_in_dim(stack, index, keepdims=False)
        self._origins[id(row)] = stack, index, row
        return row

    def _find_runs(self, arrays: Sequence[Array]) -> list[tuple[Array, list[int]]]:
        """Split `arrays` into runs of adjacent rows of one stack. Any other array is a stack of one row."""
        runs: list[tuple[Array, list[int]]] = []
        for array in arrays:
            stack, index, _ = self._origins.get(id(array)) or (array[None], 0, None)
            indices = runs[-1][1] if runs and runs[-1][0] is stack else []
            if indices and abs(index - indices[-1]) == 1 and index not in indices[-2:]:
                indices.append(index)
            else:
                runs.append((stack, [index]))
        return runs

    def stack_rows(self, arrays: Sequence[Array]) -> Array:
        """Return arrays of one shape as a stack."""
        pieces = []
        for stack, indices in self._find_runs(arrays):
            piece = stack[min(indices) : max(indices) + 1]
            pieces.append(piece if indices[0] <= indices[-1] else lax.rev(piece, (0,)))
        return jnp.concatenate(pieces)

    def create_reader(self, arrays: Sequence[Array]) -> Callable[[Array], Array]:
        """Return a function from a traced, unsigned index to that entry of `arrays`."""
        if all(array in self for array in arrays) and len(runs := self._find_runs(arrays)) == 1:
            ((stack, indices),) = runs
        else:
            stack, indices = self.stack_rows(arrays), [0, 1]
        first, is_ascending = indices[0], all(a < b for a, b in itertools.pairwise(indices))
        return lambda i: lax.dynamic_index_in_dim(stack, first + i if is_ascending else first - i, keepdims=False)
