"""LSTM and GRU steps as single ops, and an LSTM over a whole sequence.

An LSTM step keeps seven values: its input gate, memory, forget gate, output gate, candidate, squashed memory and
output. As in TF, gradients flow from the memory and the output only, and pass through clipping unchanged.
"""

from collections.abc import Sequence
from typing import Any

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.sequences.scanning import scan
from tf1compat.kernels.shape_rules import with_rank


def _sigmoid(xp: Namespace, x: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * x)


def _or_zeros(xp: Namespace, g: list[Any], y: list[Array], index: int) -> Array:
    return xp.zeros_like(y[index]) if g[index] is None else g[index]


def _lstm_step(xp: Namespace, mixed: Array, c: Array, peepholes: Sequence[Array], attrs: dict[str, Any]) -> list[Array]:
    write, candidate, keep, show = xp.split(mixed, 4, -1)
    if attrs["use_peephole"]:
        write, keep = write + c * peepholes[0], keep + c * peepholes[1]
    write, keep, candidate = _sigmoid(xp, write), _sigmoid(xp, keep + attrs["forget_bias"]), xp.tanh(candidate)
    c = candidate * write + c * keep
    if attrs["cell_clip"] > 0:
        c = xp.clip(c, -attrs["cell_clip"], attrs["cell_clip"])
    show, squashed = _sigmoid(xp, show + c * peepholes[2] if attrs["use_peephole"] else show), xp.tanh(c)
    return [write, c, keep, show, candidate, squashed, squashed * show]


def _lstm_step_back(
    xp: Namespace, before: Array, peepholes: Sequence[Array], kept: Sequence[Array], to_c: Array, to_h: Array
) -> tuple[Array, Array]:
    """Return the gradients of the memory before the step, and of the four gates' inputs."""
    write, _, keep, show, candidate, squashed = kept
    to_show = show * (1 - show) * to_h * squashed
    to_c = to_c + (1 - squashed * squashed) * to_h * show
    if peepholes:
        to_c = to_c + to_show * peepholes[2]
    to_write, to_keep = write * (1 - write) * to_c * candidate, keep * (1 - keep) * to_c * before
    to_before = to_c * keep
    if peepholes:
        to_before = to_before + to_write * peepholes[0] + to_keep * peepholes[1]
    return to_before, xp.concatenate([to_write, (1 - candidate * candidate) * to_c * write, to_keep, to_show], -1)


def _to_peepholes(xp: Namespace, to_gates: Array, before: Array, after: Array, used: bool) -> list[Array]:
    if not used:
        return [xp.zeros(before.shape[-1], before.dtype)] * 3
    to_write, _, to_keep, to_show = xp.split(to_gates, 4, -1)
    return [x.sum(tuple(range(x.ndim - 1))) for x in (to_write * before, to_keep * before, to_show * after)]


def _state_shapes(data: int, state: int, rank: int) -> Any:
    def rule(node: Node) -> list[Shape]:
        shape = (*with_rank(node.shapes[data], rank)[:-1], with_rank(node.shapes[state], 2)[1])
        return [shape] * node.num_outputs

    return rule


@kernel("LSTMBlockCellGrad")
def lstm_cell_gradient(xp: Namespace, *inputs: Array, use_peephole: bool) -> list[Array]:
    before, peepholes, kept = inputs[1], inputs[4:7] if use_peephole else (), inputs[8:14]
    to_before, to_gates = _lstm_step_back(xp, before, peepholes, kept, *inputs[14:])
    return [to_before, to_gates, *_to_peepholes(xp, to_gates, before, kept[1], use_peephole)]


def _lstm_cell_pullback(xp: Namespace, g: list[Any], *inputs: Array, y: list[Array], use_peephole: bool) -> list[Array]:
    x, _, h, w = inputs[:4]
    given = _or_zeros(xp, g, y, 1), _or_zeros(xp, g, y, 6)
    to_c, to_gates, *to_peepholes = lstm_cell_gradient(xp, *inputs, *y[:6], *given, use_peephole=use_peephole)
    to_x, to_h = xp.split(to_gates @ w.T, [x.shape[1]], 1)
    return [to_x, to_c, to_h, xp.concatenate([x, h], 1).T @ to_gates, *to_peepholes, to_gates.sum(0)]


@kernel(
    "LSTMBlockCell",
    infer_shape=_state_shapes(0, 1, 2),
    pullback=_lstm_cell_pullback,
    flops=lambda x, c, h, w, *_: 2 * x[0] * w[0] * w[1],
)
def lstm_cell(
    xp: Namespace, x: Array, c: Array, h: Array, w: Array, *rest: Array, attrs: dict[str, Any]
) -> list[Array]:
    return _lstm_step(xp, xp.concatenate([x, h], 1) @ w + rest[3], c, rest[:3], attrs)


def _within(xp: Namespace, length: Array, x: Array) -> Array:
    """Return a sequence with zeros from step `length` on."""
    return xp.where((xp.arange(len(x)) < length)[:, None, None], x, 0)


@kernel("BlockLSTMGrad")
def lstm_gradient(xp: Namespace, length: Array, *inputs: Array, use_peephole: bool) -> list[Array]:
    (x, c, h, w), peepholes, kept = inputs[:4], inputs[4:7] if use_peephole else (), inputs[8:15]
    depth, recurrent = x.shape[2], w[x.shape[2] :].T
    cs, hs = (xp.concatenate([first[None], later])[:-1] for first, later in ((c, kept[1]), (h, kept[6])))

    def step(carry: Any, to_c: Array, to_h: Array, before: Array, *values: Array) -> Any:
        to_before, to_gates = _lstm_step_back(xp, before, peepholes, values, to_c + carry[0], to_h + carry[1])
        return (to_before, to_gates @ recurrent), [to_gates]

    rows = [*(_within(xp, length, g) for g in inputs[15:]), cs, *kept[:6]]
    (to_c, to_h), (to_gates,) = scan(xp, step, (xp.zeros_like(c), xp.zeros_like(h)), rows, reverse=True)
    flat = to_gates.reshape(-1, w.shape[1])
    to_w = xp.concatenate([x, hs], 2).reshape(-1, len(w)).T @ flat
    to_x = (flat @ w[:depth].T).reshape(x.shape)
    return [to_x, to_c, to_h, to_w, *_to_peepholes(xp, to_gates, cs, kept[1], use_peephole), flat.sum(0)]


def _lstm_pullback(xp: Namespace, g: list[Any], *inputs: Array, y: list[Array], use_peephole: bool) -> list[Any]:
    given = _or_zeros(xp, g, y, 1), _or_zeros(xp, g, y, 6)
    return [None, *lstm_gradient(xp, *inputs, *y, *given, use_peephole=use_peephole)]


@kernel(
    "BlockLSTM",
    infer_shape=_state_shapes(1, 2, 3),
    pullback=_lstm_pullback,
    flops=lambda length, x, c, h, w, *_: 2 * x[0] * x[1] * w[0] * w[1],
)
def lstm(
    xp: Namespace, length: Array, x: Array, c: Array, h: Array, w: Array, *rest: Array, attrs: dict[str, Any]
) -> list[Array]:
    steps, batch, depth = x.shape
    recurrent = w[depth:]

    def step(carry: Any, from_input: Array) -> Any:
        kept = _lstm_step(xp, from_input + carry[1] @ recurrent, carry[0], rest[:3], attrs)
        return (kept[1], kept[6]), kept

    from_inputs = (x.reshape(steps * batch, depth) @ w[:depth] + rest[3]).reshape(steps, batch, w.shape[1])
    _, kept = scan(xp, step, (c, h), [from_inputs])
    return [_within(xp, length, stack) if index in (1, 6) else stack for index, stack in enumerate(kept)]


@kernel("GRUBlockCellGrad")
def gru_cell_gradient(xp: Namespace, x: Array, h: Array, w_gates: Array, w_new: Array, *rest: Array) -> list[Array]:
    reset, update, new, g = rest[2:]
    to_new = g * (1 - update) * (1 - new * new)
    to_x, to_reset_h = xp.split(to_new @ w_new.T, [x.shape[1]], 1)
    to_gates = xp.concatenate([to_reset_h * h * reset * (1 - reset), g * (h - new) * update * (1 - update)], 1)
    more_to_x, to_h = xp.split(to_gates @ w_gates.T, [x.shape[1]], 1)
    return [to_x + more_to_x, to_h + to_reset_h * reset + g * update, to_new, to_gates]


def _gru_cell_pullback(xp: Namespace, g: list[Any], x: Array, h: Array, *weights: Array, y: list[Array]) -> list[Array]:
    to_x, to_h, to_new, to_gates = gru_cell_gradient(xp, x, h, *weights, *y[:3], _or_zeros(xp, g, y, 3))
    to_weights = xp.concatenate([x, h], 1).T @ to_gates, xp.concatenate([x, h * y[0]], 1).T @ to_new
    return [to_x, to_h, *to_weights, to_gates.sum(0), to_new.sum(0)]


@kernel(
    "GRUBlockCell",
    infer_shape=_state_shapes(0, 1, 2),
    pullback=_gru_cell_pullback,
    flops=lambda x, h, w, *_: 3 * x[0] * w[0] * w[1],
)
def gru_cell(xp: Namespace, x: Array, h: Array, w_gates: Array, w_new: Array, *biases: Array) -> list[Array]:
    reset, update = xp.split(_sigmoid(xp, xp.concatenate([x, h], 1) @ w_gates + biases[0]), 2, 1)
    new = xp.tanh(xp.concatenate([x, h * reset], 1) @ w_new + biases[1])
    return [reset, update, new, update * (h - new) + new]
