"""The loss of connectionist temporal classification.

It runs on the host. The number of labels changes with each batch, and inside an executable that would have the whole
training step compiled again each time.
"""

import itertools
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.nn.classification import log_softmax
from tf1compat.kernels.shape_rules import with_rank

_NEVER = -1e30  # the logarithm of zero, but safe to subtract from itself


def _exp(logs: Array) -> Array:
    """Return probabilities. Those too small to matter are rounded up, since underflow is slow."""
    return np.exp(logs.clip(-60, 0))


def check_lengths(logits: Array, lengths: Array) -> None:
    """Raise unless there are steps, and each sequence's length is within them."""
    if not len(logits) or (lengths > len(logits)).any() or (lengths < 0).any():
        raise ValueError(f"The sequence lengths {lengths} must lie within the logits' {len(logits)} steps.")


def _label_lists(indices: Array, values: Array, batch: int, blank: int, collapse: bool) -> list[list[int]]:
    if (values < 0).any() or (indices[:, 0] >= batch).any() or (indices < 0).any():
        raise ValueError(f"Labels must be at least 0, and must belong to one of the {batch} sequences.")
    keys = indices[:, 0] * (indices[:, 1].max(initial=0) + 1) + indices[:, 1]
    if (np.diff(keys) <= 0).any():
        raise ValueError("The labels' indices must be in order, without repeats: use tf.sparse_reorder.")
    lists = []
    for row in np.split(values, np.searchsorted(indices[:, 0], np.arange(1, batch))):
        labels = [label for label, _ in itertools.groupby(row.tolist())] if collapse else row.tolist()
        lists.append(list(itertools.takewhile(lambda label: label < blank, labels)))
        if any(label < blank for label in labels[len(lists[-1]) :]):
            raise ValueError(f"Class {blank} is the blank, so labels must be below it, but they are {labels}.")
    return lists


def _arrivals(emitted: Array, symbols: Array, blank: int, merge: bool) -> Array:
    """Return, by step, state and sequence, the log-probability of the paths into the state, before it emits."""
    may_skip = symbols != blank
    if merge:
        may_skip[2:] &= symbols[2:] != symbols[:-2]
    skip, stay = (np.where(ok, 0, _NEVER).astype(emitted.dtype) for ok in (may_skip, merge | (symbols == blank)))
    arrivals, ways = np.full_like(emitted, _NEVER), np.full((3, *symbols.shape), _NEVER, emitted.dtype)
    arrivals[0, :2] = 0
    for time in range(1, len(emitted)):
        last = arrivals[time - 1] + emitted[time - 1]
        ways[0], ways[1, 1:], ways[2, 2:] = last + stay, last[:-1], last[:-2] + skip[2:]
        best = ways.max(0)
        arrivals[time] = best + np.log(_exp(ways - best).sum(0))
    return arrivals


def _shapes(node: Node) -> list[Shape]:
    steps, batch, classes = with_rank(node.shapes[0], 3)
    merge_sizes(with_rank(node.shapes[1], 2)[0], with_rank(node.shapes[2], 1)[0])
    batch = merge_sizes(batch, with_rank(node.shapes[3], 1)[0])
    return [(batch,), (steps, batch, classes)]


def _pullback(xp: Namespace, g: list[Any], *_: Array, y: list[Array]) -> Array:
    return xp.zeros_like(y[1]) if g[0] is None else g[0][:, None] * y[1]


@kernel("CTCLoss", infer_shape=_shapes, host_only=True, pullback=(_pullback, None, None, None))
def ctc_loss(
    xp: Namespace,
    logits: Array,
    indices: Array,
    values: Array,
    lengths: Array,
    *,
    preprocess_collapse_repeated: bool,
    ctc_merge_repeated: bool,
    ignore_longer_outputs_than_inputs: bool,
) -> tuple[Array, Array]:
    check_lengths(logits, lengths)
    steps, batch, classes = logits.shape
    blank, rows = classes - 1, np.arange(batch)
    too_long = np.bincount(indices[:, 0], minlength=batch)[:batch] > lengths
    labels = _label_lists(indices, values, batch, blank, preprocess_collapse_repeated)
    if not ignore_longer_outputs_than_inputs and (too_long & (lengths > 0)).any():
        raise ValueError(
            f"Sequence {np.argmax(too_long & (lengths > 0))} has more labels than steps. "
            "To skip such sequences, set ignore_longer_outputs_than_inputs=True."
        )
    # The states of a sequence are its labels, with a blank before, between and after them.
    counts = np.array([2 * len(row) + 1 for row in labels])
    symbols = np.full((counts.max(), batch), blank)
    for index, row in enumerate(labels):
        symbols[1 : counts[index] : 2, index] = row
    logs = log_softmax(np, logits)
    times, states = np.arange(steps)[:, None], np.arange(len(symbols))[:, None]
    cells = (times * batch + rows)[:, None] * classes + symbols
    emitted = logs.take(cells) + np.where(states < counts, 0, _NEVER).astype(logs.dtype)
    # The paths out of a state are the paths into it when each sequence is read backwards.
    mirrored_states = (counts - 1 - states) % len(states) * batch + rows
    mirror = ((lengths - 1 - times) % steps * symbols.size)[:, None] + mirrored_states
    both = np.concatenate([emitted, emitted.take(mirror)], 2), np.hstack([symbols, symbols.take(mirrored_states)])
    before, after = np.split(_arrivals(*both, blank, ctc_merge_repeated), 2, 2)
    through = before + emitted + after.take(mirror)
    total = np.logaddexp.reduce(through[0])
    possible, counted = total > _NEVER / 2, (lengths > 0) & ~too_long
    shares = _exp(through - total) * possible
    expected = np.bincount(cells.ravel(), shares.ravel(), logits.size).reshape(logits.shape)
    slope = np.where(((times < lengths) & counted)[:, :, None], np.exp(logs) - expected, 0)
    return np.where(counted, np.where(possible, -total, np.inf), 0), slope
