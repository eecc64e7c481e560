"""`tf.lookup`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.lookup import experimental
    from tf1compat.lookup.initializers import KeyValueTensorInitializer, TextFileIndex, TextFileInitializer
    from tf1compat.lookup.tables import StaticHashTable, StaticVocabularyTable

__getattr__, __dir__ = lazy(__name__)
