"""News stories, labelled by topic."""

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
    path: str = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> Splits:
    """Return the examples and labels for training, and those for testing. `nb_words` is `num_words`."""
    arrays = load_pickled_arrays(
        path, HOME + "reuters.npz", "d6586e694ee56d7a4e65172e12b3e987c03096cb01eab99753921ef915959916"
    )
    np.random.seed(seed)
    x, y = shuffled(arrays["x"], arrays["y"])
    x, y = numbered_texts(x, y, nb_words or num_words, skip_top, maxlen, start_char, oov_char, index_from)
    return split_at(int(len(x) * (1 - test_split)), x, y)


def get_word_index(path: str = "reuters_word_index.json") -> dict[str, int]:
    """Return each word's number."""
    return json.loads(cached(path, HOME + "reuters_word_index.json", "4d44cc38712099c9e383dc6e5f11a921").read_bytes())
