"""`slim.summaries`: summaries that are named after their tensors."""

from typing import Any

from tf1compat import nn, ops, summary


def _name(tensor: Any, name: str | None, prefix: str | None, suffix: str = "") -> str:
    return (f"{prefix}/" if prefix else "") + (name or tensor.op.name + suffix)


def _printed(made: Any, tensor: Any, name: str, wanted: bool) -> Any:
    return ops.Print(made, [tensor], name) if wanted else made


def add_histogram_summary(tensor: Any, name: str | None = None, prefix: str | None = None) -> Any:
    """Add and return a histogram of a tensor."""
    return summary.histogram(_name(tensor, name, prefix), tensor)


def add_image_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Add and return a summary of a batch of images."""
    name = _name(tensor, name, prefix)
    return _printed(summary.image(name, tensor), tensor, name, print_summary)


def add_scalar_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Add and return a summary of a number."""
    name = _name(tensor, name, prefix)
    made = _printed(summary.scalar(name, tensor, collections=[]), tensor, name, print_summary)
    made.graph.add_to_collection("summaries", made)
    return made


def add_zero_fraction_summary(
    tensor: Any, name: str | None = None, prefix: str | None = None, print_summary: bool = False
) -> Any:
    """Add and return a summary of the share of zeros in a tensor."""
    name = _name(tensor, name, prefix, "/Fraction_of_Zero_Values")
    return add_scalar_summary(nn.zero_fraction(tensor), name, print_summary=print_summary)


def add_histogram_summaries(tensors: Any, prefix: str | None = None) -> list[Any]:
    """Call `add_histogram_summary` for each tensor."""
    return [add_histogram_summary(tensor, prefix=prefix) for tensor in tensors]


def add_image_summaries(tensors: Any, prefix: str | None = None) -> list[Any]:
    """Call `add_image_summary` for each tensor."""
    return [add_image_summary(tensor, prefix=prefix) for tensor in tensors]


def add_scalar_summaries(tensors: Any, prefix: str | None = None, print_summary: bool = False) -> list[Any]:
    """Call `add_scalar_summary` for each tensor."""
    return [add_scalar_summary(tensor, None, prefix, print_summary) for tensor in tensors]


def add_zero_fraction_summaries(tensors: Any, prefix: str | None = None) -> list[Any]:
    """Call `add_zero_fraction_summary` for each tensor."""
    return [add_zero_fraction_summary(tensor, prefix=prefix) for tensor in tensors]
