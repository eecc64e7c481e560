"""Decorators that only feed TensorFlow's API generator, which libraries copy with its code."""

from collections.abc import Callable


def tf_export[T](*names: str, **options: object) -> Callable[[T], T]:
    """Return a decorator that leaves its argument unchanged."""
    return lambda symbol: symbol


keras_export = estimator_export = tf_export
