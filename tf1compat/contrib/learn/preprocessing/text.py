"""Turns documents into rows of word or byte numbers."""

import io
import itertools
import pickle
import pickletools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tf1compat.contrib.learn.preprocessing.categorical_vocabulary import CategoricalVocabulary
from tf1compat.formats.files import read_bytes, write_bytes

# An acronym, a part of a name in camel case, or a run of word characters.
TOKENIZER_RE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w-]+")
_OUR_PACKAGE, _TF_PACKAGE = (
    "tf1compat.contrib.learn.preprocessing.",
    "tensorflow.contrib.learn.python.learn.preprocessing.",
)


def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    """Yield each document's words."""
    yield from map(TOKENIZER_RE.findall, iterator)


def _row(numbers: Iterable[int], length: int, dtype: Any) -> np.ndarray:
    return np.fromiter(itertools.chain(numbers, itertools.repeat(0)), dtype, length)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module.replace(_TF_PACKAGE, _OUR_PACKAGE), name)


def _pickle_for_tensorflow(value: Any) -> bytes:
    """Return a pickle that names our classes by TF's paths, so that TF 1.15 loads it too."""
    data = pickle.dumps(value, 3)  # the last protocol in which a class's module is part of one opcode
    starts = [place for opcode, _, place in pickletools.genops(data) if opcode.name == "GLOBAL"]
    ours, theirs = (pickle.GLOBAL + package.encode() for package in (_OUR_PACKAGE, _TF_PACKAGE))
    pieces = (data[start:stop] for start, stop in itertools.pairwise([0, *starts, len(data)]))
    return b"".join(theirs + piece.removeprefix(ours) if piece.startswith(ours) else piece for piece in pieces)


class VocabularyProcessor:
    """Learns a vocabulary from documents, and writes each as `max_document_length` word numbers."""

    def __init__(
        self, max_document_length: int, min_frequency: int = 0, vocabulary: Any = None, tokenizer_fn: Any = None
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[Any], unused_y: Any = None) -> VocabularyProcessor:
        """Count the words, drop the rare ones and freeze the vocabulary."""
        for word in itertools.chain.from_iterable(self._tokenizer(raw_documents)):
            self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def transform(self, raw_documents: Iterable[Any]) -> Iterator[np.ndarray]:
        """Yield each document's word numbers, cut or padded with zeros."""
        for words in self._tokenizer(raw_documents):
            yield _row(map(self.vocabulary_.get, words), self.max_document_length, np.int64)

    def fit_transform(self, raw_documents: Iterable[Any], unused_y: Any = None) -> Iterator[np.ndarray]:
        """Fit the documents and then transform them."""
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents: Iterable[Any]) -> Iterator[str]:
        """Yield the text of each row of numbers."""
        for numbers in documents:
            yield " ".join(map(self.vocabulary_.reverse, numbers))

    def save(self, filename: Any) -> None:
        """Write this processor as a pickle."""
        write_bytes(filename, _pickle_for_tensorflow(self))

    @classmethod
    def restore(cls, filename: Any) -> Any:
        """Read what `save` wrote, here or in TF. Like any pickle, the file can run code."""
        return _Unpickler(io.BytesIO(read_bytes(filename)), encoding="utf-8").load()


class ByteProcessor:
    """Writes each document as `max_document_length` bytes of UTF-8."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: Any) -> None:
        """Do nothing: there is no vocabulary to learn."""

    def transform(self, x: Iterable[Any]) -> Iterator[np.ndarray]:
        """Yield each document's bytes, cut or padded with zeros."""
        for document in x:
            yield _row(document.encode() if isinstance(document, str) else document, self.max_document_length, np.uint8)

    fit_transform = transform

    def reverse(self, x: Iterable[np.ndarray]) -> Iterator[str]:
        """Yield the text of each row of bytes."""
        for row in x:
            yield np.asarray(row, np.uint8).tobytes().rstrip(b"\0").decode(errors="ignore")
