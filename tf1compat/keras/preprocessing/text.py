"""`tf.keras.preprocessing.text`."""

import collections
import hashlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

_PUNCTUATION = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'


def text_to_word_sequence(text: str, filters: str = _PUNCTUATION, lower: bool = True, split: str = " ") -> list[str]:
    """Split text into words, at `split` and at each character of `filters`."""
    cleaned = (text.lower() if lower else text).translate(dict.fromkeys(map(ord, filters), split))
    return [word for word in cleaned.split(split) if word]


def hashing_trick(
    text: str, n: int, hash_function: Any = None, filters: str = _PUNCTUATION, lower: bool = True, split: str = " "
) -> list[int]:
    """Hash each word to a number from 1 to `n - 1`."""

    def md5(word: str) -> int:
        return int(hashlib.md5(word.encode(), usedforsecurity=False).hexdigest(), 16)

    function = md5 if hash_function == "md5" else hash_function or hash
    return [function(word) % (n - 1) + 1 for word in text_to_word_sequence(text, filters, lower, split)]


def one_hot(text: str, n: int, filters: str = _PUNCTUATION, lower: bool = True, split: str = " ") -> list[int]:
    """Hash each word to a number from 1 to `n - 1`, with Python's `hash`."""
    return hashing_trick(text, n, hash, filters, lower, split)


class Tokenizer:
    """Numbers words from 1, the most frequent first."""

    def __init__(
        self,
        num_words: int | None = None,
        filters: str = _PUNCTUATION,
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: str | None = None,
        document_count: int = 0,
        **kwargs: Any,
    ) -> None:
        self.num_words = kwargs.pop("nb_words", num_words)
        if kwargs:
            raise TypeError(f"Tokenizer does not take: {', '.join(kwargs)}.")
        self.filters, self.lower, self.split, self.char_level = filters, lower, split, char_level
        self.oov_token, self.document_count = oov_token, document_count
        self.word_counts: dict[str, int] = collections.OrderedDict()
        self.word_docs: collections.Counter[str] = collections.Counter()
        self.index_docs: collections.Counter[int] = collections.Counter()
        self.word_index: dict[str, int] = {}
        self.index_word: dict[int, str] = {}

    def _words(self, text: Any) -> Any:
        if isinstance(text, list):
            return [word.lower() for word in text] if self.lower else text
        if self.char_level:
            return text.lower() if self.lower else text
        return text_to_word_sequence(text, self.filters, self.lower, self.split)

    def fit_on_texts(self, texts: Any) -> None:
        """Add the words of some texts to the vocabulary, and number it anew."""
        for words in map(self._words, texts):
            self.document_count += 1
            self.word_docs.update(set(words))
            for word in words:
                self.word_counts[word] = self.word_counts.get(word, 0) + 1
        ranked = sorted(self.word_counts, key=lambda word: -self.word_counts[word])
        special = [] if self.oov_token is None else [self.oov_token]
        self.word_index = {word: index for index, word in enumerate(special + ranked, 1)}
        self.index_word = {index: word for word, index in self.word_index.items()}
        self.index_docs = collections.Counter({self.word_index[word]: count for word, count in self.word_docs.items()})

    def fit_on_sequences(self, sequences: Any) -> None:
        """Count in how many sequences each number occurs."""
        for sequence in sequences:
            self.document_count += 1
            self.index_docs.update(set(sequence))

    def _known(self, indices: Any) -> list[int]:
        """Replace each number outside the vocabulary by that of `oov_token`, or else drop it."""
        unknown = None if self.oov_token is None else self.word_index.get(self.oov_token)
        kept = (i if i is not None and i < (self.num_words or math.inf) else unknown for i in indices)
        return [index for index in kept if index is not None]

    def texts_to_sequences_generator(self, texts: Any) -> Iterator[list[int]]:
        """Yield the numbers of each text's words."""
        return (self._known(map(self.word_index.get, self._words(text))) for text in texts)

    def texts_to_sequences(self, texts: Any) -> list[list[int]]:
        """Return the numbers of each text's words."""
        return list(self.texts_to_sequences_generator(texts))

    def sequences_to_texts(self, sequences: Any) -> list[str]:
        """Return the words of each sequence, joined by spaces."""
        known = (self._known(i if i in self.index_word else None for i in sequence) for sequence in sequences)
        return [" ".join(self.index_word[index] for index in sequence) for sequence in known]

    def texts_to_matrix(self, texts: Any, mode: str = "binary") -> np.ndarray:
        """Return a row for each text, as `sequences_to_matrix` does."""
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Any, mode: str = "binary") -> np.ndarray:
        """Return a row for each sequence, with each word's "binary", "count", "freq" or "tfidf" score."""
        if not (self.num_words or self.word_index) or (mode == "tfidf" and not self.document_count):
            raise ValueError("Fit the Tokenizer first.")
        if mode not in ("binary", "count", "freq", "tfidf"):
            raise ValueError(f"mode must be binary, count, freq or tfidf, not {mode!r}.")
        matrix = np.zeros((len(sequences), self.num_words or len(self.word_index) + 1))
        for row, sequence in zip(matrix, sequences):
            for index, count in collections.Counter(i for i in sequence if i < len(row)).items():
                if mode == "tfidf":
                    row[index] = (1 + math.log(count)) * math.log(
                        1 + self.document_count / (1 + self.index_docs[index])
                    )
                else:
                    row[index] = {"binary": 1, "count": count, "freq": count / len(sequence)}[mode]
        return matrix
