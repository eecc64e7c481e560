"""How the graph's seed and an op's own combine."""

from typing import Any

from tf1compat.graph.defaults import get_default_graph

_DEFAULT_GRAPH_SEED = 87654321
_MODULUS = 2**31 - 1


def set_random_seed(seed: int | None) -> None:
    """Make the random ops that are built from now on in the default graph repeatable."""
    get_default_graph().seed = seed


def get_seed(op_seed: int | None) -> tuple[Any, Any]:
    """Return the two seeds for a new random node, or two Nones if it is to be unpredictable."""
    graph = get_default_graph()
    if graph.seed is None and op_seed is None:
        return None, None
    first = _DEFAULT_GRAPH_SEED if graph.seed is None else graph.seed
    second = graph.generate_op_seed() if op_seed is None else op_seed
    seeds = first % _MODULUS, second % _MODULUS
    # To a kernel, two zeros mean no seed.
    return (0, _MODULUS) if seeds == (0, 0) else seeds


def seed_attributes(op_seed: int | None) -> dict[str, Any]:
    """Return `get_seed`'s answer as a node's attributes."""
    return dict(zip(("seed", "seed2"), get_seed(op_seed)))
