"""The matrices, methods and functions of NetworkX 1 and 2."""

import inspect
import pickle
from collections.abc import Iterator
from types import ModuleType
from typing import IO, Any

import networkx as nx
import numpy as np

from tf1compat.launcher.shims.patching import Function, adapt, add_missing

_SPARSE_RESULTS = "adjacency_matrix incidence_matrix laplacian_matrix normalized_laplacian_matrix"


def _return_sparse_matrix(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Return a matrix, for which `*` is the matrix product, in place of a sparse array."""
    import scipy.sparse

    array = original(*args, **kwargs)
    return getattr(scipy.sparse, f"{array.format}_matrix")(array)


def _use_links_key(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    has_edges_key = bool(args) and isinstance(args[0], dict) and "edges" in args[0]
    if "edges" in inspect.signature(original).parameters and not has_edges_key:
        kwargs.setdefault("edges", "links")
    return original(*args, **kwargs)


def connected_component_subgraphs(G: nx.Graph, copy: bool = True) -> Iterator[nx.Graph]:
    """Yield the subgraph of each connected component."""
    return (G.subgraph(nodes).copy() if copy else G.subgraph(nodes) for nodes in nx.connected_components(G))


def info(G: nx.Graph) -> str:
    """Return a summary of `G`."""
    return str(G)


def read_gpickle(path: IO[bytes]) -> nx.Graph:
    """Unpickle a graph."""
    return pickle.load(path)


def write_gpickle(G: nx.Graph, path: IO[bytes], protocol: int = pickle.HIGHEST_PROTOCOL) -> None:
    """Pickle a graph."""
    pickle.dump(G, path, protocol)


def adjust(networkx: ModuleType) -> None:
    """Patch NetworkX 2 or later."""
    if networkx.__version__.startswith("1."):
        return
    adapt(nx, _SPARSE_RESULTS, _return_sparse_matrix)
    for module in (nx, nx.readwrite.json_graph):
        adapt(module, "node_link_data node_link_graph", _use_links_key)
    if hasattr(nx, "to_scipy_sparse_array"):
        add_missing(
            nx,
            adj_matrix=nx.adjacency_matrix,
            from_numpy_matrix=lambda matrix, *args, **kwargs: nx.from_numpy_array(np.asarray(matrix), *args, **kwargs),
            from_scipy_sparse_matrix=nx.from_scipy_sparse_array,
            to_numpy_matrix=lambda *args, **kwargs: np.asmatrix(nx.to_numpy_array(*args, **kwargs)),
            to_scipy_sparse_matrix=lambda *args, **kw: _return_sparse_matrix(nx.to_scipy_sparse_array, *args, **kw),
        )
    add_missing(
        nx,
        OrderedDiGraph=nx.DiGraph,
        OrderedGraph=nx.Graph,
        connected_component_subgraphs=connected_component_subgraphs,
        info=info,
        read_gpickle=nx.utils.open_file(0, "rb")(read_gpickle),
        write_gpickle=nx.utils.open_file(1, "wb")(write_gpickle),
    )
    add_missing(
        nx.Graph,
        add_cycle=nx.add_cycle,
        add_path=nx.add_path,
        add_star=nx.add_star,
        adjacency_iter=lambda graph: graph.adjacency(),
        degree_iter=lambda graph, *args, **kwargs: iter(graph.degree(*args, **kwargs)),
        edge=property(lambda graph: graph.adj),
        edges_iter=lambda graph, *args, **kwargs: iter(graph.edges(*args, **kwargs)),
        neighbors_iter=lambda graph, node: graph.neighbors(node),
        node=property(lambda graph: graph.nodes),
        nodes_iter=lambda graph, data=False: iter(graph.nodes(data)),
        number_of_selfloops=nx.number_of_selfloops,
        selfloop_edges=lambda graph, *args, **kwargs: list(nx.selfloop_edges(graph, *args, **kwargs)),
    )
