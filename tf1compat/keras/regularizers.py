"""`tf.keras.regularizers`."""

from typing import Any

from tf1compat import ops
from tf1compat.keras.engine import naming


class Regularizer:
    """A function from a tensor to a penalty."""

    def __call__(self, x: Any) -> Any:
        return 0.0

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """Return a regulariser with these arguments."""
        return cls(**config)


class L1L2(Regularizer):
    """Penalise `l1` times the sum of magnitudes plus `l2` times the sum of squares."""

    def __init__(self, l1: float = 0.0, l2: float = 0.0) -> None:
        self.l1, self.l2 = l1, l2

    def __call__(self, x: Any) -> Any:
        if not (self.l1 or self.l2):
            return ops.constant(0.0)
        penalty = 0.0
        for factor, measure in ((self.l1, ops.abs), (self.l2, ops.square)):
            if factor:
                penalty += factor * ops.reduce_sum(measure(x))
        return penalty

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {"l1": float(self.l1), "l2": float(self.l2)}


def l1(l: float = 0.01) -> L1L2:  # noqa: E741
    """Return a penalty on the sum of magnitudes."""
    return L1L2(l1=l)


def l2(l: float = 0.01) -> L1L2:  # noqa: E741
    """Return a penalty on the sum of squares."""
    return L1L2(l2=l)


def l1_l2(l1: float = 0.01, l2: float = 0.01) -> L1L2:
    """Return a penalty on both the magnitudes and the squares."""
    return L1L2(l1, l2)


def get(identifier: Any) -> Any:
    """Return the regulariser that a name or configuration stands for."""
    return naming.resolve(identifier, globals(), "regularizer", factories=True)


def serialize(regularizer: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(regularizer)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(config, custom_objects) or get(config)
