"""Naming and collection of summary ops that libraries define."""

import contextlib
import re
from collections.abc import Iterable, Iterator

from tf1compat.graph.defaults import add_to_collections, name_scope
from tf1compat.graph.nodes import Tensor


def collect(val: Tensor, collections: Iterable[str] | None, default_collections: Iterable[str]) -> None:
    """Add `val` to `collections`, or to `default_collections` if that is None."""
    add_to_collections(default_collections if collections is None else collections, val)


def clean_tag(name: str | None) -> str | None:
    """Replace the characters that a name scope rejects."""
    return name and re.sub(r"[^-/\w.]", "_", name).lstrip("/")


@contextlib.contextmanager
def summary_scope(
    name: str, family: str | None = None, default_name: str | None = None, values: object = None
) -> Iterator[tuple[str, str]]:
    """Open a summary's name scope, and yield its tag and the scope."""
    prefix = "" if family is None else f"{clean_tag(family)}/"
    with name_scope(name and f"{prefix}{clean_tag(name)}", default_name, values) as scope:
        yield prefix + scope.rstrip("/"), scope
