"""What rows cannot show: the quality of unseeded draws, and long seeded streams."""

import random

import numpy as np
import pytest
from scipy import stats

import tf1compat as tf
from tf1compat.kernels.random import philox
from tf1compat.runtime.policy import forced_tier

TIERS = ["numpy", "compiled"]
COUNT = 20_000
UNLIKELY = 1e-9  # so that these unseeded tests do not fail by chance


def run_twice(tier, fetches):
    with tf.Session() as session, forced_tier(tier):
        return session.run(fetches), session.run(fetches)


def test_philox_gives_its_published_test_vector():
    state = np.array([0x299F31D0A4093822, 0x85A308D3243F6A88, 0x0370734413198A2E], np.uint64)
    assert philox.words(np, state, 4).tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


def test_a_stream_continues_across_its_batches():
    stream = philox.Stream(3, 4)
    assert [stream.word() for _ in range(1000)] == philox.words(np, philox.generator(3, 4), 1000).tolist()


@pytest.mark.parametrize("tier", TIERS)
def test_unseeded_draws_follow_their_laws_and_are_independent(tier):
    laws = {
        tf.random_uniform([COUNT]): stats.uniform,
        tf.random_uniform([COUNT], dtype=tf.float64): stats.uniform,
        tf.random_normal([COUNT]): stats.norm,
        tf.truncated_normal([COUNT]): stats.truncnorm(-2, 2),
        tf.random_uniform([COUNT], 0, 2**30, tf.int32): stats.uniform(0, 2**30),
    }
    first, second = run_twice(tier, list(laws))
    for drawn, law in zip(first, laws.values()):
        assert stats.kstest(drawn, law.cdf).pvalue > UNLIKELY
    series = [*first, *second, np.roll(first[0], 1)]
    assert np.abs(np.corrcoef(series) - np.eye(len(series))).max() < 7 / np.sqrt(COUNT)


@pytest.mark.parametrize("tier", TIERS)
def test_unseeded_shuffles_and_candidates_repeat_nothing(tier):
    sampled = tf.random.log_uniform_candidate_sampler(np.zeros((1, 1), np.int64), 1, 400, True, 500)[0]
    first, second = run_twice(tier, [tf.random_shuffle(np.arange(400)), sampled])
    for one, other in zip(first, second):
        assert len(set(one)) == 400
        assert one.tolist() != other.tolist()


def test_long_seeded_draws_agree_between_the_tiers():
    draws = [f([40_001], seed=5) for f in (tf.random_uniform, tf.random_normal, tf.truncated_normal)]
    np.testing.assert_allclose(run_twice("numpy", draws), run_twice("compiled", draws), atol=1e-5)


def test_unseeded_draws_leave_the_global_generators_alone():
    drawn = []
    for _ in range(2):
        random.seed(0)
        np.random.seed(0)
        drawn.append(run_twice("numpy", tf.random_uniform([4]))[0].tolist())
        assert (random.random(), np.random.rand()) == (random.Random(0).random(), np.random.RandomState(0).rand())
    assert drawn[0] != drawn[1]


def test_a_vocabulary_file_with_crlf_and_blank_lines_gives_its_counts(tmp_path):
    (tmp_path / "words.csv").write_bytes(b"\xef\xbb\xbfthe,6\r\n\r\nof,3\r\ncat,1\r\n")
    sampler = tf.random.fixed_unigram_candidate_sampler([[0], [1], [2]], 1, 1, False, 3, str(tmp_path / "words.csv"))
    np.testing.assert_allclose(run_twice("numpy", sampler[1])[0].ravel(), [0.6, 0.3, 0.1], 1e-6)


def test_bounded_normals_keep_to_each_row_s_bounds():
    drawn = tf.raw_ops.ParameterizedTruncatedNormal([2, COUNT], [0.0, 1.0], 2.0, [-1.0, 7.0], [0.0, 9.0])
    low, high = run_twice("numpy", drawn)[0]
    assert stats.kstest(low, stats.truncnorm(-0.5, 0, 0, 2).cdf).pvalue > UNLIKELY
    assert stats.kstest(high, stats.truncnorm(3, 4, 1, 2).cdf).pvalue > UNLIKELY
