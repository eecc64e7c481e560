"""Film reviews, labelled by sentiment."""

import json

import numpy as np

from tf1compat.keras.datasets.caching import (
    HOME,
    Splits,
    cached,
    load_pickled_arrays,
    numbered_texts,
    shuffled,
    split_at,
)


def load_data(
    path: str = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> Splits:
    """Return the examples and labels for training, and those for testing. `nb_words` is `num_words`."""
    arrays = load_pickled_arrays(
        path, HOME + "imdb.npz", "69664113be75683a8fe16e3ed0ab59fda8886cb3cd7ada244f7d9544e4676b9f"
    )
    np.random.seed(seed)
    train, test = (shuffled(arrays[f"x_{part}"], arrays[f"y_{part}"]) for part in ("train", "test"))
    x, y = (np.concatenate(pair) for pair in zip(train, test))
    return split_at(
        len(train[0]), *numbered_texts(x, y, nb_words or num_words, skip_top, maxlen, start_char, oov_char, index_from)
    )


def get_word_index(path: str = "imdb_word_index.json") -> dict[str, int]:
    """Return each word's number."""
    return json.loads(cached(path, HOME + "imdb_word_index.json", "bfafd718b763782e994055a2d397834f").read_bytes())
