"""`tf.contrib.learn.preprocessing`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.learn.preprocessing.categorical import CategoricalProcessor
    from tf1compat.contrib.learn.preprocessing.categorical_vocabulary import CategoricalVocabulary
    from tf1compat.contrib.learn.preprocessing.text import TOKENIZER_RE, ByteProcessor, VocabularyProcessor, tokenizer

__getattr__, __dir__ = lazy(__name__)
