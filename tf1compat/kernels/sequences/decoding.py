"""Finding likely sequences: CTC's greedy and beam searches, and tracing beams back through their parents."""

import itertools
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes, merge_sizes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.nn.classification import log_softmax
from tf1compat.kernels.sequences.ctc_loss import check_lengths
from tf1compat.kernels.sequences.scanning import scan
from tf1compat.kernels.shape_rules import with_rank


def _sparse(sequences: Any) -> tuple[Array, Array, Array]:
    indices = [(row, column) for row, labels in enumerate(sequences) for column in range(len(labels))]
    values = np.array([label for labels in sequences for label in labels], np.int64)
    shape = np.array([len(sequences), max(map(len, sequences), default=0)])
    return np.array(indices, np.int64).reshape(-1, 2), values, shape


def _merged(labels: list[int], merge: bool) -> list[int]:
    return [label for label, _ in itertools.groupby(labels)] if merge else labels


def _decoder_shapes(node: Node) -> list[Shape]:
    batch = merge_sizes(with_rank(node.shapes[0], 3)[1], with_rank(node.shapes[1], 1)[0])
    paths = node.attrs.get("top_paths", 1)
    return [(None, 2)] * paths + [(None,)] * paths + [(2,)] * paths + [(batch, paths)]


@kernel("CTCGreedyDecoder", infer_shape=_decoder_shapes, host_only=True, pullback=NO_GRADIENT)
def greedy_search(xp: Namespace, logits: Array, lengths: Array, *, merge_repeated: bool) -> list[Array]:
    check_lengths(logits, lengths)
    blank = logits.shape[2] - 1
    paths = (_merged(best[:length].tolist(), merge_repeated) for best, length in zip(logits.argmax(2).T, lengths))
    cost = -np.where(np.arange(len(logits))[:, None] < lengths, logits.max(2), 0).sum(0)
    return [*_sparse([[label for label in path if label != blank] for path in paths]), cost[:, None]]


def _likeliest_prefixes(logs: Array, width: int) -> tuple[list[list[int]], Array]:
    """Return the labellings left in the beam after one sequence, best first, with their log-probabilities."""
    blank = logs.shape[1] - 1
    links, numbers = [(-1, blank)], {}  # each prefix is the number of its (shorter prefix, last label)
    beam, on_blank, on_label = [0], np.zeros(1), np.full(1, -np.inf)
    for step in logs:
        total, places = np.logaddexp(on_blank, on_label), {prefix: place for place, prefix in enumerate(beam)}
        parents, lasts = np.array([(places.get(links[prefix][0], -1), links[prefix][1]) for prefix in beam]).T
        # A label can follow itself only across a blank.
        longer = step[:blank] + np.where(lasts[:, None] == np.arange(blank), on_blank[:, None], total[:, None])
        on_blank, on_label, held = total + step[blank], on_label + step[lasts], parents >= 0
        on_label[held] = np.logaddexp(on_label[held], longer[parents[held], lasts[held]])
        longer[parents[held], lasts[held]] = -np.inf
        scores = np.concatenate([np.logaddexp(on_blank, on_label), longer.ravel()])
        chosen = np.argpartition(-scores, min(width, len(scores)) - 1)[:width]
        chosen = chosen[np.lexsort((chosen, -scores[chosen]))]
        chosen = chosen[(scores[chosen] > -np.inf) | (chosen < len(beam))]
        on_blank = np.concatenate([on_blank, np.full(longer.size, -np.inf)])[chosen]
        on_label = np.concatenate([on_label, longer.ravel()])[chosen]
        earlier, beam = beam, []
        for place in chosen.tolist():
            if place < len(earlier):
                beam.append(earlier[place])
                continue
            parent, label = divmod(place - len(earlier), blank)
            if (link := (earlier[parent], label)) not in numbers:
                numbers[link] = len(links)
                links.append(link)
            beam.append(numbers[link])

    def spelled(prefix: int) -> list[int]:
        labels = []
        while prefix:
            prefix, label = links[prefix]
            labels.append(label)
        return labels[::-1]

    return [spelled(prefix) for prefix in beam], np.logaddexp(on_blank, on_label)


@kernel("CTCBeamSearchDecoder", infer_shape=_decoder_shapes, host_only=True, pullback=NO_GRADIENT)
def beam_search(
    xp: Namespace, logits: Array, lengths: Array, *, beam_width: int, top_paths: int, merge_repeated: bool
) -> list[Array]:
    check_lengths(logits, lengths)
    logs = log_softmax(np, logits)
    beams = [_likeliest_prefixes(logs[:length, row], beam_width) for row, length in enumerate(lengths)]
    if any(len(paths) < top_paths for paths, _ in beams):
        raise ValueError(f"top_paths is {top_paths}, but a beam holds fewer paths than that.")
    ranked = [_sparse([_merged(paths[rank], merge_repeated) for paths, _ in beams]) for rank in range(top_paths)]
    scores = np.reshape([scores[:top_paths] for _, scores in beams], (-1, top_paths))
    return [*itertools.chain(*zip(*ranked)), scores]


def _tree_shape(node: Node) -> Shape:
    steps, batch, width = with_rank(merge_shapes(node.shapes[0], node.shapes[1]), 3)
    with_rank(node.shapes[3], 0)
    return steps, merge_sizes(batch, with_rank(node.shapes[2], 1)[0]), width


@kernel("GatherTree", infer_shape=_tree_shape, pullback=NO_GRADIENT)
def gather_tree(xp: Namespace, tokens: Array, parents: Array, lengths: Array, end: Array) -> Array:
    steps, batch, width = tokens.shape

    def step(beams: Array, time: Array, own: Array, earlier: Array) -> Any:
        live = (time < lengths)[:, None]
        found = xp.where(live, xp.take_along_axis(own, beams, 1), end)
        return xp.where(live, xp.take_along_axis(earlier, beams, 1), beams), [found]

    last = xp.broadcast_to(xp.arange(width, dtype=parents.dtype), (batch, width))
    _, (paths,) = scan(xp, step, last, [xp.arange(steps), tokens, parents], reverse=True)
    return xp.where(xp.cumsum(paths == end, 0) > 0, end, paths)
