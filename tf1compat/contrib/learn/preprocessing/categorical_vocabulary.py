"""A numbering of words or other categories. Its attributes have TF's names, since pickles hold them."""

import collections
from typing import Any


class CategoricalVocabulary:
    """Numbers categories as it meets them, until it is frozen. Zero is the unknown one."""

    def __init__(self, unknown_token: Any = "<UNK>", support_reverse: bool = True) -> None:
        self._unknown_token, self._support_reverse, self._freeze = unknown_token, support_reverse, False
        self._freq: dict[Any, int] = collections.defaultdict(int)
        self._number([])

    def _number(self, categories: list[Any]) -> None:
        self._reverse_mapping = [self._unknown_token, *categories]
        self._mapping = {category: number for number, category in enumerate(self._reverse_mapping)}

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        """Stop, or go on, numbering new categories."""
        self._freeze = freeze

    def get(self, category: Any) -> int:
        """Return a category's number."""
        if not self._freeze and category not in self._mapping:
            self._mapping[category] = len(self._mapping)
            if self._support_reverse:
                self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        """Count occurrences of a category."""
        if self.get(category):
            self._freq[category] = self._freq.get(category, 0) + count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keep the categories whose counts lie strictly between the limits, and number them commonest first."""
        counts = {c: n for c, n in self._freq.items() if n > min_frequency and not 0 < max_frequency <= n}
        self._number(sorted(counts, key=lambda category: (-counts[category], isinstance(category, str), category)))
        self._freq = {category: counts[category] for category in self._reverse_mapping[1:]}

    def reverse(self, class_id: int) -> Any:
        """Return the category that has a number."""
        if not self._support_reverse:
            raise ValueError("This vocabulary was made with support_reverse=False.")
        return self._reverse_mapping[class_id]
