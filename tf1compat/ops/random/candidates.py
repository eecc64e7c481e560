"""Candidate samplers. Each returns the sampled classes, and the expected counts of the true and the sampled."""

from typing import Any

from tf1compat.ops.random.seeds import seed_attributes
from tf1compat.ops.raw_ops import raw


def _range_sampler(op_type: str, public_name: str, doc: str) -> Any:
    def build(
        true_classes: Any,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int | None = None,
        name: str | None = None,
    ) -> Any:
        return _sample(
            op_type,
            true_classes,
            seed,
            name,
            num_true=num_true,
            num_sampled=num_sampled,
            unique=unique,
            range_max=range_max,
        )

    build.__name__, build.__qualname__, build.__doc__ = public_name, public_name, doc
    return build


def _sample(op_type: str, true_classes: Any, seed: int | None, name: str | None, **attrs: Any) -> Any:
    for size in ("num_true", "num_sampled", "range_max", "num_shards"):
        if int(attrs.get(size, 1)) < 1:
            raise ValueError(f"{size} must be at least 1, not {attrs[size]}.")
    return getattr(raw, op_type)(true_classes, name=name, **attrs, **seed_attributes(seed))


uniform_candidate_sampler = _range_sampler(
    "UniformCandidateSampler", "uniform_candidate_sampler", "Sample classes evenly from [0, range_max)."
)
log_uniform_candidate_sampler = _range_sampler(
    "LogUniformCandidateSampler",
    "log_uniform_candidate_sampler",
    "Sample by Zipf's law, for classes sorted by frequency.",
)
learned_unigram_candidate_sampler = _range_sampler(
    "LearnedUnigramCandidateSampler",
    "learned_unigram_candidate_sampler",
    "Sample classes as often as they have been true so far.",
)


def fixed_unigram_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Any = (),
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Sample by given counts, from a list or the last column of a CSV file, raised to `distortion`."""
    return _sample("FixedUnigramCandidateSampler", **locals())


def all_candidate_sampler(
    true_classes: Any, num_true: int, num_sampled: int, unique: bool, seed: int | None = None, name: str | None = None
) -> Any:
    """Return every class below `num_sampled`."""
    return _sample("AllCandidateSampler", **locals())


def compute_accidental_hits(
    true_classes: Any, sampled_candidates: Any, num_true: int, seed: int | None = None, name: str | None = None
) -> Any:
    """Return the rows and sample places at which a sampled class is a true one, and a weight that removes it."""
    return raw.ComputeAccidentalHits(
        true_classes, sampled_candidates, num_true=num_true, name=name, **seed_attributes(seed)
    )
