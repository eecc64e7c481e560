"""Finds subgraphs by their op types."""

import abc
import itertools
from collections.abc import Iterable, Iterator, Sequence

from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor


class MatchResult(dict["Pattern | str", tuple[Operation, Tensor | None]]):
    """The op and the output that each pattern matched, by pattern and by pattern name."""

    def get_op(self, pattern_or_name: Pattern | str) -> Operation | None:
        """Return the matched op, or None if the pattern took no part in the match."""
        return self.get(pattern_or_name, (None, None))[0]

    def get_tensor(self, pattern_or_name: Pattern | str) -> Tensor | None:
        """Return the matched output, which is None for the root pattern."""
        return self.get(pattern_or_name, (None, None))[1]


class Pattern(abc.ABC):
    """A tree of conditions on an op and its producers."""

    @abc.abstractmethod
    def match(self, op: Operation, tensor: Tensor | None) -> MatchResult | None:
        """Match `op`, which the parent pattern reached through its output `tensor`."""


class OpTypePattern(Pattern):
    """Matches op types such as "Add|AddV2", or any with "*", and optionally a pattern for each input."""

    def __init__(
        self,
        op_type: str,
        name: str | None = None,
        inputs: Sequence[Pattern | str] | None = None,
        ordered_inputs: bool = True,
    ) -> None:
        self._op_types, self.name, self._ordered_inputs = op_type.split("|"), name, ordered_inputs
        self._inputs = [each if isinstance(each, Pattern) else OpTypePattern(each) for each in inputs or ()]
        if len(self._inputs) > 8:
            raise ValueError(f"A pattern can have at most 8 inputs, got {len(self._inputs)}.")

    def match(self, op: Operation, tensor: Tensor | None) -> MatchResult | None:
        if self._op_types != ["*"] and op.type not in self._op_types:
            return None
        if self._inputs and len(self._inputs) != len(op.inputs):
            return None
        for patterns in [self._inputs] if self._ordered_inputs else itertools.permutations(self._inputs):
            result = MatchResult(dict.fromkeys([self, self.name or self], (op, tensor)))
            for pattern, source in zip(patterns, op.inputs):
                if (input_result := pattern.match(source.op, source)) is None:
                    break
                result.update(input_result)
            else:
                return result
        return None


class OneofPattern(Pattern):
    """Matches the first of `sub_patterns` that does."""

    def __init__(self, sub_patterns: Sequence[Pattern]) -> None:
        self._sub_patterns = sub_patterns

    def match(self, op: Operation, tensor: Tensor | None) -> MatchResult | None:
        return next(filter(None, (pattern.match(op, tensor) for pattern in self._sub_patterns)), None)


class GraphMatcher:
    """Tries one pattern on ops."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern

    def match_op(self, op: Operation) -> MatchResult | None:
        """Return the match whose root is `op`, or None."""
        return self._pattern.match(op, None)

    def match_ops(self, ops: Iterable[Operation]) -> Iterator[MatchResult]:
        """Yield the matches whose roots are among `ops`."""
        return filter(None, map(self.match_op, ops))

    def match_graph(self, graph: Graph) -> Iterator[MatchResult]:
        """Yield every match in `graph`."""
        return self.match_ops(graph.get_operations())
