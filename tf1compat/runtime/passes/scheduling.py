"""Finds the nodes that a run needs, the loops that they form, and the order in which to run them."""

import collections
import heapq
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from tf1compat.graph import dtypes, errors
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind

type FrameItem = Operation | Frame
type Dependencies = Mapping[FrameItem, list[FrameItem]]


def is_blocking(op: Operation) -> bool:
    """Return whether a node waits until other nodes have supplied elements."""
    return bool(op.kernel and op.kernel.is_blocking)


def _writes_variables(op: Operation) -> bool:
    return bool(op.kernel and op.kernel.mutated_inputs)


class Frame:
    """The nodes of one loop, or of the graph outside all loops. An inner loop counts as one item."""

    def __init__(self, parent: Frame | None = None, first_enter: Operation | None = None) -> None:
        self.parent, self.first_enter = parent, first_enter
        self.depth: int = parent.depth + 1 if parent else 0
        self.items: list[FrameItem] = []
        self.condition_item_count = 0  # the leading items, which compute the loop's condition
        self.writes_variables = self.is_blocking = False
        self.children: dict[str, Frame] = {}


class Schedule(NamedTuple):
    root: Frame
    frames: dict[Operation, Frame]  # for each node, after its sources: the frame in which its outputs are visible


def _find_sources(op: Operation, fed: Collection[Tensor]) -> list[Operation]:
    sources = [tensor.op for tensor in op.inputs if tensor not in fed]
    # A fed placeholder does not run, even as a control input.
    return sources + [c for c in op.control_inputs if not (len(c.outputs) == 1 and c.outputs[0] in fed)]


def _prune_graph(targets: Iterable[Operation], fed: Collection[Tensor]) -> dict[Operation, list[Operation]]:
    """Return the needed nodes in topological order, each with its sources. A loop's back edges are left out."""
    finished: dict[Operation, list[Operation]] = {}
    in_progress: dict[Operation, list[Operation]] = {}
    roots = list(targets)
    while roots:
        stack = [roots.pop()]
        while stack:
            op = stack[-1]
            if op in finished or op in in_progress:
                finished.setdefault(op, in_progress.pop(op, []))
                stack.pop()
                continue
            sources = _find_sources(op, fed)
            if op.kind is OpKind.MERGE:
                roots += [source for source in sources if source.kind is OpKind.NEXT_ITERATION]
                sources = [source for source in sources if source.kind is not OpKind.NEXT_ITERATION]
            in_progress[op] = sources
            if any(source in in_progress for source in sources):
                raise errors.InvalidArgumentError(None, op, "The graph has a cycle that is not a while loop.")
            stack += [source for source in sources if source not in finished]
    return finished


def _find_ancestors(items: Iterable[FrameItem], dependencies: Dependencies) -> set[FrameItem]:
    """Return `items` and all that they depend on."""
    worklist = list(items)
    ancestors = set(worklist)
    for item in worklist:
        sources = set(dependencies[item]) - ancestors
        ancestors |= sources
        worklist += sources
    return ancestors


def _get_resource_key(op: Operation) -> Hashable:
    """Return what identifies the queue or staging area that a node uses, or None."""
    return op.inputs[0] if op.inputs and op.inputs[0].dtype is dtypes.resource else op.attrs.get("shared_name") or None


def _order_after_suppliers(frame: Frame, dependencies: Dependencies) -> None:
    """Make each blocking node depend on the nodes that may supply its elements, unless those depend on it."""
    nodes = [item for item in frame.items if isinstance(item, Operation)]
    consumers = list(filter(is_blocking, nodes))
    if len(consumers) <= 1:  # Its priority puts a single one last.
        return
    suppliers = collections.defaultdict(list)
    for op in nodes:
        if op.kernel and op.kernel.stateful and not is_blocking(op) and (key := _get_resource_key(op)) is not None:
            suppliers[key].append(op)
    for consumer in consumers:
        for supplier in suppliers[_get_resource_key(consumer)]:
            if consumer not in _find_ancestors([supplier], dependencies):
                dependencies[consumer].append(supplier)


def _sort_frame(frame: Frame, dependencies: Dependencies) -> None:
    """Order a frame's items: the loop's condition first, then those that write no variable, and blocking ones last."""
    loop_conds = (op for op in frame.items if isinstance(op, Operation) and op.kind is OpKind.LOOP_COND)
    condition = _find_ancestors(loop_conds, dependencies)

    def get_priority(item: FrameItem) -> tuple[bool, bool, bool, int, FrameItem]:
        if isinstance(item, Operation):
            return item not in condition, is_blocking(item), _writes_variables(item), item._id, item
        assert item.first_enter is not None
        return item not in condition, item.is_blocking, item.writes_variables, item.first_enter._id, item

    dependents = collections.defaultdict(list)
    pending_counts = {}
    for item in frame.items:
        pending_counts[item] = len(dependencies[item])
        for source in dependencies[item]:
            dependents[source].append(item)
    ready = sorted(get_priority(item) for item in frame.items if not pending_counts[item])
    ordered = []
    while ready:
        ordered.append(heapq.heappop(ready)[-1])
        for item in dependents[ordered[-1]]:
            pending_counts[item] -= 1
            if not pending_counts[item]:
                heapq.heappush(ready, get_priority(item))
    if len(ordered) < len(frame.items):
        raise errors.InvalidArgumentError(None, frame.first_enter, "A while loop depends on its own result.")
    frame.items, frame.condition_item_count = ordered, len(condition)


def schedule_nodes(targets: Iterable[Operation], fed: Collection[Tensor]) -> Schedule:
    """Return the nodes that `targets` need given the `fed` tensors, grouped into frames and ordered."""
    root = Frame()
    all_frames = [root]
    owners: dict[Operation, Frame] = {}  # Enter and Exit nodes belong to their loop.
    output_frames: dict[Operation, Frame] = {}
    dependencies: dict[FrameItem, list[FrameItem]] = collections.defaultdict(list)
    for op, sources in _prune_graph(targets, fed).items():
        frame = root
        for source in sources:
            if output_frames[source].depth > frame.depth:
                frame = output_frames[source]
        if op.kind is OpKind.ENTER:
            name = op.attrs["frame_name"]
            if name not in frame.children:
                all_frames.append(frame.children.setdefault(name, Frame(frame, op)))
                frame.items.append(all_frames[-1])
            frame = frame.children[name]
        owners[op] = frame
        output_frames[op] = frame.parent or root if op.kind is OpKind.EXIT else frame
        frame.items.append(op)
        for source in sources:
            item: FrameItem = op
            inner = frame
            while inner is not output_frames[source]:
                if inner.parent is None:
                    raise errors.InvalidArgumentError(None, op, f"'{op.name}' has inputs from different while loops.")
                item, inner = inner, inner.parent
            dependencies[item].append(source if owners[source] is inner else owners[source])
        if op.kernel and (op.kernel.mutated_inputs or op.kernel.is_blocking):
            enclosing: Frame | None = frame
            while enclosing:
                enclosing.writes_variables |= _writes_variables(op)
                enclosing.is_blocking |= is_blocking(op)
                enclosing = enclosing.parent
    for frame in all_frames:
        _order_after_suppliers(frame, dependencies)
        _sort_frame(frame, dependencies)
    return Schedule(root, output_frames)
