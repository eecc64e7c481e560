"""How a decoder chooses its next input: from the targets, from its own outputs, or from both."""

import abc
import functools
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.stepping import swap_batch_and_time


def embedder(embedding: Any) -> Callable[[Any], Any]:
    """Return a function from ids to embeddings, given one or a table."""
    return embedding if callable(embedding) else functools.partial(nn.embedding_lookup, embedding)


def of_rank(value: Any, rank: int, name: str, dtype: Any = None) -> Tensor:
    """Return a value as a tensor, which must be known to have this rank."""
    tensor = ops.convert_to_tensor(value, dtype, name)
    if tensor.shape.ndims != rank:
        raise ValueError(f"{name} must have rank {rank}, but has the shape {tensor.shape}.")
    return tensor


def _one_draw(draw: Callable[[Tensor], Tensor]) -> Tensor:
    """Call a sampler of `n` draws for a single one. TF takes this long way, and seeds count its nodes."""
    shape = ops.convert_to_tensor((), dtypes.int32, "sample_shape")
    missing = ops.cast(ops.equal(ops.rank(shape), 0), dtypes.int32)
    shape = ops.reshape(shape, ops.pad(ops.shape(shape), [[missing, 0]], constant_values=1))
    draws = draw(ops.reduce_prod(shape))
    return ops.reshape(draws, ops.concat([shape, ops.shape(draws)[1:]], 0))


def _categorical(logits: Tensor, seed: Any) -> Tensor:
    classes, batch = ops.shape(logits)[-1], ops.shape(logits)[:-1]

    def draw(count: Tensor) -> Tensor:
        rows = logits if logits.shape.ndims == 2 else ops.reshape(logits, [-1, classes])
        draws = ops.multinomial(rows, count, seed, output_dtype=dtypes.int32)
        return ops.reshape(ops.transpose(draws), ops.concat([[count], batch], 0))

    ids = _one_draw(draw)
    ids.set_shape(logits.shape[:-1])
    return ids


def _coin_flips(chance: Tensor, batch_size: Any, seed: Any) -> Tensor:
    return ops.random_uniform([batch_size], dtype=chance.dtype, seed=seed) < chance


def _step_arrays(sequences: Any) -> Any:
    return nest.map_structure(
        lambda x: ops.TensorArray(x.dtype, ops.shape(x)[0], element_shape=x.shape[1:]).unstack(x), sequences
    )


class Helper(abc.ABC):
    """Samples from a decoder's outputs, and chooses its inputs."""

    _batch_size: Any = None
    _ids_shape = TensorShape([])
    _ids_dtype: Any = dtypes.int32

    @property
    def batch_size(self) -> Any:
        if self._batch_size is None:
            raise ValueError("This helper does not know its batch size until it is initialised.")
        return self._batch_size

    @property
    def sample_ids_shape(self) -> Any:
        return self._ids_shape

    @property
    def sample_ids_dtype(self) -> Any:
        return self._ids_dtype

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> Any:
        """Return which sequences are finished already, and the first inputs."""

    @abc.abstractmethod
    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        """Return the ids chosen from one step's outputs."""

    @abc.abstractmethod
    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        """Return which sequences have finished, the next inputs and the next state."""


class CustomHelper(Helper):
    """A helper made of three functions."""

    def __init__(
        self,
        initialize_fn: Any,
        sample_fn: Any,
        next_inputs_fn: Any,
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize_fn, self._sample_fn, self._next_inputs_fn = initialize_fn, sample_fn, next_inputs_fn
        self._ids_shape, self._ids_dtype = TensorShape(sample_ids_shape or []), sample_ids_dtype or dtypes.int32

    def initialize(self, name: str | None = None) -> Any:
        with name_scope(name, f"{type(self).__name__}Initialize"):
            finished, inputs = self._initialize_fn()
            if self._batch_size is None:
                self._batch_size = ops.size(finished)
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        with name_scope(name, f"{type(self).__name__}Sample"):
            return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        with name_scope(name, f"{type(self).__name__}NextInputs"):
            return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


class TrainingHelper(Helper):
    """Feeds given inputs, whatever the decoder outputs."""

    def __init__(self, inputs: Any, sequence_length: Any, time_major: bool = False, name: str | None = None) -> None:
        with name_scope(name, "TrainingHelper"):
            self._inputs = steps = ops.convert_to_tensor(inputs, name="inputs")
            steps = steps if time_major else swap_batch_and_time(steps)
            self._input_tas = _step_arrays(steps)
            self._sequence_length = of_rank(sequence_length, 1, "sequence_length")
            self._given_steps = self._input_tas.handle.op.inputs[0]
            self._zero_inputs = ops.zeros_like(steps[0, :])
            self._batch_size = ops.size(sequence_length)

    @property
    def inputs(self) -> Any:
        return self._inputs

    @property
    def sequence_length(self) -> Any:
        return self._sequence_length

    def _given(self, time: Any, finished: Tensor) -> Any:
        return ops.cond(ops.reduce_all(finished), lambda: self._zero_inputs, lambda: self._input_tas.read(time))

    def initialize(self, name: str | None = None) -> Any:
        with name_scope(name, "TrainingHelperInitialize"):
            finished = ops.equal(0, self._sequence_length)
            return finished, self._given(0, finished)

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "TrainingHelperSample"):
            return ops.cast(ops.argmax(outputs, -1), dtypes.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "TrainingHelperNextInputs"):
            later = time + 1
            finished = later >= self._sequence_length
            return finished, self._given(later, finished), state


def _probability(value: Any) -> Tensor:
    chance = ops.convert_to_tensor(value, name="sampling_probability")
    if chance.shape.ndims not in (0, 1):
        raise ValueError(f"sampling_probability must be a scalar or a vector, but has the shape {chance.shape}.")
    return chance


class ScheduledEmbeddingTrainingHelper(TrainingHelper):
    """Sometimes feeds the embedding of a sampled symbol in place of the given input. Elsewhere the id is -1."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        embedding: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: Any = None,
        scheduling_seed: Any = None,
        name: str | None = None,
    ) -> None:
        with name_scope(name, "ScheduledEmbeddingSamplingWrapper"):
            self._embedding_fn, self._sampling_probability = embedder(embedding), _probability(sampling_probability)
            self._seed, self._scheduling_seed = seed, scheduling_seed
            super().__init__(inputs, sequence_length, time_major, name)

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "ScheduledEmbeddingTrainingHelperSample"):
            chosen = _coin_flips(self._sampling_probability, self.batch_size, self._scheduling_seed)
            return ops.where(chosen, _categorical(outputs, self._seed), ops.fill([self.batch_size], -1))

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "ScheduledEmbeddingTrainingHelperNextInputs"):
            finished, given, state = super().next_inputs(time, outputs, state, sample_ids, name)

            def mixed() -> Tensor:
                # Embedding every row, and choosing afterwards, keeps the shapes fixed.
                return ops.where(sample_ids >= 0, self._embedding_fn(ops.maximum(sample_ids, 0)), given)

            return finished, ops.cond(ops.reduce_all(finished), lambda: given, mixed), state


class ScheduledOutputTrainingHelper(TrainingHelper):
    """Sometimes feeds the decoder's output in place of the given input. The ids are 1 there, and 0 elsewhere."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: Any = None,
        next_inputs_fn: Any = None,
        auxiliary_inputs: Any = None,
        name: str | None = None,
    ) -> None:
        with name_scope(name, "ScheduledOutputTrainingHelper"):
            self._sampling_probability = _probability(sampling_probability)
            self._seed, self._next_inputs_fn, self._auxiliary = seed, next_inputs_fn, None
            if auxiliary_inputs is not None:
                extra = ops.convert_to_tensor(auxiliary_inputs, name="auxiliary_inputs")
                inputs = ops.concat([inputs, extra], -1)
                self._auxiliary = _step_arrays(extra if time_major else swap_batch_and_time(extra))
            super().__init__(inputs, sequence_length, time_major, name)

    def sample(self, time: Any, outputs: Any, state: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "ScheduledOutputTrainingHelperSample"):
            return ops.cast(_coin_flips(self._sampling_probability, self.batch_size, self._seed), dtypes.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: str | None = None) -> Any:
        with name_scope(name, "ScheduledOutputTrainingHelperNextInputs"):
            finished, given, state = super().next_inputs(time, outputs, state, sample_ids, name)

            def mixed() -> Tensor:
                own = outputs if self._next_inputs_fn is None else self._next_inputs_fn(outputs)
                if self._auxiliary is not None:
                    own = ops.concat([own, self._auxiliary.read(time + 1)], -1)
                return ops.where(sample_ids > 0, own, given)

            return finished, ops.cond(ops.reduce_all(finished), lambda: given, mixed), state


class GreedyEmbeddingHelper(Helper):
    """Feeds the embedding of the best symbol, until that is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._embedding_fn = embedder(embedding)
        self._start_tokens = of_rank(start_tokens, 1, "start_tokens", dtypes.int32)
        self._end_token = of_rank(end_token, 0, "end_token", dtypes.int32)
        self._batch_size = ops.size(start_tokens)
        self._start_inputs = self._embedding_fn(self._start_tokens)

    def initialize(self, name: str | None = None) -> Any:
        return ops.tile([False], [self._batch_size]), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return ops.argmax(outputs, -1, output_type=dtypes.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        finished = ops.equal(sample_ids, self._end_token)
        inputs = ops.cond(ops.reduce_all(finished), lambda: self._start_inputs, lambda: self._embedding_fn(sample_ids))
        return finished, inputs, state


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Feeds the embedding of a symbol drawn from the outputs, until that is `end_token`."""

    def __init__(
        self, embedding: Any, start_tokens: Any, end_token: Any, softmax_temperature: Any = None, seed: Any = None
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature, self._seed = softmax_temperature, seed

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        temperature = self._softmax_temperature
        return _categorical(outputs if temperature is None else outputs / temperature, self._seed)


class InferenceHelper(Helper):
    """Feeds what `sample_fn` makes of the outputs, until `end_fn` says so."""

    def __init__(
        self,
        sample_fn: Any,
        sample_shape: Any,
        sample_dtype: Any,
        start_inputs: Any,
        end_fn: Any,
        next_inputs_fn: Any = None,
    ) -> None:
        self._sample_fn, self._end_fn, self._next_inputs_fn = sample_fn, end_fn, next_inputs_fn
        self._ids_shape, self._ids_dtype = TensorShape(sample_shape), sample_dtype
        self._batch_size = ops.shape(start_inputs)[0]
        self._start_inputs = ops.convert_to_tensor(start_inputs, name="start_inputs")

    def initialize(self, name: str | None = None) -> Any:
        return ops.tile([False], [self._batch_size]), self._start_inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return self._sample_fn(outputs)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        inputs = sample_ids if self._next_inputs_fn is None else self._next_inputs_fn(sample_ids)
        return self._end_fn(sample_ids), inputs, state
