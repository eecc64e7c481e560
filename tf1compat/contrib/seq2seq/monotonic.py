"""Attention that only moves forward through its memory (Raffel et al., 2017)."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.contrib.seq2seq.attention import BaseAttention, bahdanau_score, luong_score, projection
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def safe_cumprod(x: Any, *args: Any, **kwargs: Any) -> Tensor:
    """Return the cumulative product of probabilities, by way of logarithms."""
    with name_scope(None, "SafeCumprod", [x]):
        x = ops.convert_to_tensor(x, name="x")
        logs = ops.log(ops.clip_by_value(x, np.finfo(x.dtype.as_numpy_dtype).tiny, 1))
        return ops.exp(ops.cumsum(logs, *args, **kwargs))


def monotonic_attention(p_choose_i: Any, previous_attention: Any, mode: str) -> Tensor:
    """Return where attention stops if it moves on from where it was, and stops at each entry with these chances."""
    stops = ops.convert_to_tensor(p_choose_i, name="p_choose_i")
    last = ops.convert_to_tensor(previous_attention, name="previous_attention")
    if mode == "parallel":
        passed = safe_cumprod(1 - stops, axis=1, exclusive=True)
        return stops * passed * ops.cumsum(last / ops.clip_by_value(passed, 1e-10, 1.0), axis=1)
    if mode == "hard":
        stops *= ops.cumsum(last, axis=1)
        return stops * ops.cumprod(1 - stops, axis=1, exclusive=True)
    if mode != "recursive":
        raise ValueError(f"mode must be 'recursive', 'parallel' or 'hard', not {mode!r}.")
    passes = ops.transpose(ops.concat([ops.ones_like(stops[:, :1]), 1 - stops[:, :-1]], 1))
    nowhere = ops.zeros_like(stops[:, 0] * last[:, 0])
    reached = ops.scan(lambda before, entry: entry[0] * before + entry[1], (passes, ops.transpose(last)), nowhere)
    return stops * ops.transpose(reached)


class _Monotonic(BaseAttention):
    def _set_options(self, sigmoid_noise: Any, seed: Any, score_bias_init: Any, mode: str) -> None:
        self._noise, self._seed, self._score_bias_init, self._mode = sigmoid_noise, seed, score_bias_init, mode

    def _advance(self, score: Tensor, last: Tensor) -> Tensor:
        if self._noise > 0:
            noise = ops.random_normal(ops.shape(score), dtype=score.dtype, seed=self._seed)
            score += self._noise * noise
        stops = ops.cast(score > 0, score.dtype) if self._mode == "hard" else ops.sigmoid(score)
        return monotonic_attention(stops, last, self._mode)

    def _biased(self, score: Tensor) -> Tensor:
        return score + ops.get_variable("attention_score_bias", dtype=score.dtype, initializer=self._score_bias_init)

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Tensor:
        return ops.one_hot(ops.zeros((batch_size,), dtypes.int32), self._alignments_size, dtype=dtype)


class BahdanauMonotonicAttention(_Monotonic):
    """Monotonic attention with additive scores."""

    def __init__(
        self,
        num_units: Any,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: Any = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "BahdanauMonotonicAttention",
    ) -> None:
        query, keys = (projection(role, num_units, dtype) for role in ("query", "memory"))
        super().__init__(query, memory, self._advance, memory_sequence_length, keys, True, score_mask_value, name=name)
        self._set_options(sigmoid_noise, sigmoid_noise_seed, score_bias_init, mode)
        self._normalize = normalize

    def __call__(self, query: Any, state: Any) -> tuple[Tensor, Tensor]:
        with ops.variable_scope(None, "bahdanau_monotonic_attention", [query]):
            score = self._biased(bahdanau_score(self.query_layer(query), self._keys, self._normalize))
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class LuongMonotonicAttention(_Monotonic):
    """Monotonic attention with multiplicative scores."""

    def __init__(
        self,
        num_units: Any,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: Any = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "LuongMonotonicAttention",
    ) -> None:
        keys = projection("memory", num_units, dtype)
        super().__init__(None, memory, self._advance, memory_sequence_length, keys, True, score_mask_value, name=name)
        self._set_options(sigmoid_noise, sigmoid_noise_seed, score_bias_init, mode)
        self._scale = scale

    def __call__(self, query: Any, state: Any) -> tuple[Tensor, Tensor]:
        with ops.variable_scope(None, "luong_monotonic_attention", [query]):
            score = self._biased(luong_score(query, self._keys, self._scale))
        alignments = self._probability_fn(score, state)
        return alignments, alignments
