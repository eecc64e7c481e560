"""Looking up and averaging embeddings."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.framework.model_variables import model_variable
from tf1compat.contrib.layers.parameterless import dense_to_sparse
from tf1compat.graph.nodes import Tensor


def embedding_lookup_unique(params: Any, ids: Any, partition_strategy: str = "mod", name: str | None = None) -> Tensor:
    """Look up the rows `ids`. TF reads each distinct row once, which changes no value."""
    return nn.embedding_lookup(params, ids, partition_strategy, name or "EmbeddingLookupUnique")


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = None,
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> Tensor:
    """Combine the rows that each example lists, passing over invalid ids and empty examples."""
    combiner = combiner or "mean"
    return nn.safe_embedding_lookup_sparse(**locals())


def embedding_lookup_sparse_with_distributed_aggregation(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: Any = None,
) -> Tensor:
    """Combine the rows that each example lists. TF sums within each partition first, which changes no value."""
    return nn.embedding_lookup_sparse(
        params, sp_ids, sp_weights, partition_strategy, name, combiner or "mean", max_norm
    )


def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Tensor:
    """Replace each integer by its row of a trained table."""
    if not (reuse or (vocab_size and embed_dim)):
        raise ValueError("embed_sequence needs vocab_size and embed_dim, unless it reuses a table.")
    with ops.variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        table = model_variable(
            "embeddings", [vocab_size, embed_dim], initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        return (embedding_lookup_unique if unique else nn.embedding_lookup)(table, ids)


def bow_encoder(
    ids: Any,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Tensor:
    """Return the mean embedding of each row of ids. With `sparse_lookup`, id 0 is padding."""
    sparse = isinstance(ids, ops.SparseTensor)
    if sparse and not sparse_lookup:
        raise TypeError("Sparse ids need sparse_lookup=True.")
    with ops.variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        table = model_variable(
            "embeddings", [vocab_size, embed_dim], initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        if not sparse_lookup:
            return ops.reduce_mean(nn.embedding_lookup(table, ids), 1)
        return safe_embedding_lookup_sparse([table], ids if sparse else dense_to_sparse(ids), default_id=0)
