"""`Session.partial_run`: one run, fed and fetched a piece at a time."""

from typing import Any

from tf1compat.graph import errors, nest
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.runtime import feeds
from tf1compat.runtime.fetches import Fetches
from tf1compat.runtime.passes.scheduling import schedule_nodes


def _invalid(message: str) -> errors.OpError:
    return errors.InvalidArgumentError(None, None, message)


class PartialRun:
    """Each piece is a run that also fetches what later pieces need of it, and is fed what earlier ones kept."""

    def __init__(self, session: Any, fetches: Any, fed: Any) -> None:
        self._session, self._graph = session, session.graph
        self._wanted = self._elements(fetches)
        self._unfed = set(map(self._graph.as_graph_element, nest.flatten(fed or [], expand_composites=True)))
        self._known: dict[Tensor, Any] = {}
        self._done: set[Operation] = set()

    def _elements(self, fetches: Any) -> set[Any]:
        parsed = Fetches(self._graph, fetches)
        return {*parsed.tensors, *parsed.targets}

    def _nodes(self, elements: set[Any]) -> set[Operation]:
        given = {*self._known, *self._unfed}
        return set(
            schedule_nodes([getattr(element, "op", element) for element in elements - given - self._done], given)[1]
        )

    def advance(self, fetches: Any, feed_dict: Any) -> Any:
        """Return the values of `fetches`."""
        fed = {self._graph.as_graph_element(key): value for key, value in feeds.expand(feed_dict.items())}
        asked = self._elements(fetches)
        for verb, given, allowed in (("fed", fed, self._unfed), ("fetched", asked, self._wanted)):
            if stray := sorted(element.name for element in given if element not in allowed):
                raise _invalid(f"{stray} cannot be {verb}: each must be named to partial_run_setup, and {verb} once.")
        self._known |= fed
        self._unfed -= fed.keys()
        now = self._nodes(asked)
        if lacking := sorted(t.name for t in self._unfed if t in asked or any(t in op.inputs for op in now)):
            raise _invalid(f"These fetches need {lacking}, which have not been fed yet.")
        self._wanted -= asked
        later = self._nodes(self._wanted) - now
        needed = {*self._wanted, *(tensor for op in later for tensor in op.inputs)}
        kept = [t for op in now for t in op.outputs if t in needed and self._can_keep(t)]
        again = (now & {control for op in later for control in op.control_inputs}) | {
            t.op for t in needed.difference(kept) if isinstance(t, Tensor) and t.op in now
        }
        repeated = schedule_nodes(again, {*self._known, *kept})[1] if all(map(self._graph.is_fetchable, again)) else now
        if effects := sorted(op.name for op in repeated if op.kernel and not op.kernel.pure):
            message = f"A later partial_run would run {effects} again: fetch what waits for them in this one."
            raise errors.UnimplementedError(None, None, message)
        parsed = Fetches(self._graph, fetches)
        targets = [op for op in parsed.targets if op not in self._done]
        values, remembered, _ = self._session.run([list(parsed.tensors), kept, targets], self._known)
        self._known |= zip(kept, remembered)
        self._done |= now
        return parsed.assemble(values)

    def _can_keep(self, tensor: Tensor) -> bool:
        plain = tensor.dtype.is_numpy_compatible and not tensor.dtype._is_ref_dtype
        return plain and self._graph.is_fetchable(tensor) and self._graph.is_feedable(tensor)
