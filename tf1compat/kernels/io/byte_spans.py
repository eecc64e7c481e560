"""Many short stretches of one buffer, read by NumPy without a Python object for each."""

from collections.abc import Sequence

import numpy as np

MARGIN = 160  # zero bytes at both ends, so that a read a little outside the content is harmless
_LONGEST_NUMBER = 22  # 10 ** 22 is the last power of ten that a float64 holds exactly
_POWERS = 10.0 ** np.arange(_LONGEST_NUMBER + 1)


class Buffer:
    """Some strings end to end, as bytes and as an array."""

    def __init__(self, parts: Sequence[bytes], separator: bytes = b"") -> None:
        padding = bytes(MARGIN - len(separator))
        self.text = separator.join([padding, *parts, padding])
        self.array = np.frombuffer(self.text, np.uint8)

    def windows(self, starts: np.ndarray, width: int) -> np.ndarray:
        """Return the `width` bytes at each start, as the rows of a matrix."""
        if not width:
            return np.empty((len(starts), 0), np.uint8)
        overlapping = np.ndarray((len(self.text) - width + 1,), f"V{width}", self.text, strides=(1,))
        return overlapping[starts].view(np.uint8).reshape(-1, width)

    def strings(self, starts: np.ndarray, ends: np.ndarray) -> list[bytes]:
        """Return each stretch as bytes."""
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]

    def joined(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the stretches end to end."""
        lengths = ends - starts
        longest = int(lengths.max(initial=0))
        if lengths.min(initial=longest) == longest:
            return self.windows(starts, longest).ravel()
        if longest <= 32:
            return self.windows(starts, longest)[np.arange(longest) < lengths[:, None]]
        return np.frombuffer(b"".join(self.strings(starts, ends)), np.uint8)

    def decimals(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Read stretches such as -12.5. Return their values, their counts of digits, and which have a point.

        A stretch of any other form has no digits. Up to 15 digits, the value is the nearest float64.
        """
        negative = self.array.take(starts) == ord("-")
        lengths = np.minimum(ends - starts - negative, 255).astype(np.uint8)
        width = min(int(lengths.max(initial=1)), _LONGEST_NUMBER) or 1
        places = np.arange(width - 1, -1, -1, dtype=np.uint8)[:, None]
        figures = np.ascontiguousarray(self.windows(ends - width, width).T)
        inside = places < lengths
        is_point = ((figures == ord(".")) & inside).view(np.uint8)
        figures -= ord("0")
        is_digit = ((figures < 10) & inside).view(np.uint8)
        figures *= is_digit
        values = np.zeros(len(starts))
        for figure, base in zip(figures, 10 - 9 * is_point):
            values *= base
            values += figure
        digits, points = is_digit.sum(0, np.uint8), is_point.sum(0, np.uint8)
        values /= _POWERS.take((is_point * places).max(0))
        values *= 1 - 2 * negative.view(np.int8)
        return values, digits * ((digits + points == lengths) & (points < 2)), points > 0
