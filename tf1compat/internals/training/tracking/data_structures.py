"""Attributes of checkpointed objects."""


def NoDependency[T](value: T) -> T:
    """Return `value`. TF needs the marker to keep a list or dict from being wrapped, and none is wrapped here."""
    return value
