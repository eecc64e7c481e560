"""The tier decisions that docs/runtime.md states."""

import pytest

from tf1compat.runtime import policy
from tf1compat.runtime.policy import RegionCost, RegionKind, RegionSummary, Tier

TRAINING = RegionCost(compile_cost=50, writes_variables=True, is_expensive=True, has_jax_only=False)
INFERENCE = TRAINING._replace(writes_variables=False)


def find_first_compiled_run(cost, kind=RegionKind.TOP_LEVEL, saving=500.0, signature_count=1, compile_count=0):
    summaries = (RegionSummary(runs, saving, signature_count, compile_count, 0) for runs in range(100_000))
    tiers = (policy.choose_tier(summary, cost, kind, is_jax_started=True) for summary in summaries)
    return next((index for index, tier in enumerate(tiers, 1) if tier is Tier.COMPILED), None)


@pytest.mark.parametrize(
    ("cost", "options", "expected_run"),
    [
        (TRAINING._replace(has_jax_only=True), {}, 1),
        (TRAINING, {}, 2),
        (INFERENCE, {}, 3),
        (TRAINING, {"compile_count": 1, "signature_count": 2}, 5),
        (TRAINING, {"kind": RegionKind.STATIC_SHAPE_PIECE}, 31),
        (TRAINING, {"saving": 5.0}, None),
        (TRAINING._replace(compile_cost=0), {}, None),
    ],
)
def test_a_step_is_compiled_at_the_documented_run(cost, options, expected_run):
    assert find_first_compiled_run(cost, **options) == expected_run


@pytest.mark.parametrize("options", [{"kind": RegionKind.LOOP_BODY}, {"signature_count": 5}])
def test_other_regions_wait_until_numpy_has_lost_half_of_the_compile_time(options):
    completed_runs = find_first_compiled_run(TRAINING, saving=510.0, **options) - 1
    assert completed_runs == policy.estimate_compile_time(TRAINING.compile_cost, is_jax_started=True) / 2 / 500


def test_a_heavier_iteration_gives_a_shorter_chunk():
    light, heavy, huge = (policy.choose_chunk_iterations(work, is_accelerator=False) for work in (10, 1e8, 1e15))
    assert light == policy.THRESHOLDS.max_uninterrupted_iterations > heavy > huge == 1


@pytest.mark.parametrize(("elements", "expected"), [(1000, Tier.NUMPY), (25_000_000, Tier.COMPILED)])
def test_a_heavy_step_on_an_accelerator_never_starts_on_numpy(elements, expected):
    summary = RegionSummary(0, 0.0, 1, 0, 0, accelerator_elements=elements)
    assert policy.choose_tier(summary, TRAINING, RegionKind.TOP_LEVEL, is_jax_started=True) is expected
