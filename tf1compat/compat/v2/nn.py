"""`tf.compat.v2.nn`."""

from typing import Any

from tf1compat import nn as _v1
from tf1compat import ops
from tf1compat.compat.v2 import core, math
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters
from tf1compat.graph.nodes import Tensor

avg_pool, max_pool, ctc_loss = _v1.avg_pool_v2, _v1.max_pool_v2, _v1.ctc_loss_v2
ctc_beam_search_decoder, space_to_batch, in_top_k = _v1.ctc_beam_search_decoder_v2, core.space_to_batch, math.in_top_k
RNNCellDeviceWrapper, RNNCellDropoutWrapper = _v1.rnn_cell.DeviceWrapper, _v1.rnn_cell.DropoutWrapper
RNNCellResidualWrapper = _v1.rnn_cell.ResidualWrapper
avg_pool2d = reorder_parameters(_v1.avg_pool2d, "input:value ksize strides padding data_format name")
batch_norm_with_global_normalization = reorder_parameters(
    _v1.batch_norm_with_global_normalization,
    "input mean variance beta gamma variance_epsilon scale_after_normalization name",
)
conv1d = reorder_parameters(_v1.conv1d, "input filters stride padding data_format dilations name")
conv2d = reorder_parameters(_v1.conv2d, "input filters strides padding data_format dilations name")
conv2d_transpose = reorder_parameters(
    _v1.conv2d_transpose, "input filters output_shape strides padding data_format dilations name"
)
conv3d = reorder_parameters(_v1.conv3d, "input filters strides padding data_format dilations name")
conv3d_transpose = reorder_parameters(
    _v1.conv3d_transpose, "input filters output_shape strides padding data_format dilations name"
)
convolution = reorder_parameters(
    _v1.convolution, "input filters:filter strides padding data_format dilations name", padding="VALID"
)
crelu = reorder_parameters(_v1.crelu, "features axis name")
depth_to_space = reorder_parameters(_v1.depth_to_space, "input block_size data_format name")
depthwise_conv2d = reorder_parameters(_v1.depthwise_conv2d, "input filter strides padding data_format dilations name")
dropout = reorder_parameters(_v1.dropout, "x rate noise_shape seed name")
embedding_lookup = reorder_parameters(_v1.embedding_lookup, "params ids max_norm name", partition_strategy="div")
embedding_lookup_sparse = reorder_parameters(
    _v1.embedding_lookup_sparse, "params sp_ids sp_weights combiner max_norm name", partition_strategy="div"
)
max_pool_with_argmax = reorder_parameters(
    _v1.max_pool_with_argmax, "input ksize strides padding data_format output_dtype include_batch_in_index name"
)
moments = reorder_parameters(_v1.moments, "x axes shift keepdims name")
nce_loss = reorder_parameters(
    _v1.nce_loss,
    "weights biases labels inputs num_sampled num_classes num_true sampled_values remove_accidental_hits name",
    partition_strategy="div",
)
pool = reorder_parameters(
    _v1.pool, "input window_shape pooling_type strides padding data_format dilations name", padding="VALID"
)
safe_embedding_lookup_sparse = reorder_parameters(
    _v1.safe_embedding_lookup_sparse,
    "embedding_weights sparse_ids sparse_weights combiner default_id max_norm name",
    combiner="mean",
)
sampled_softmax_loss = reorder_parameters(
    _v1.sampled_softmax_loss,
    "weights biases labels inputs num_sampled num_classes num_true sampled_values remove_accidental_hits seed name",
    partition_strategy="div",
)
separable_conv2d = reorder_parameters(
    _v1.separable_conv2d, "input depthwise_filter pointwise_filter strides padding data_format dilations name"
)
sigmoid_cross_entropy_with_logits = reorder_parameters(_v1.sigmoid_cross_entropy_with_logits, "labels logits name")
softmax_cross_entropy_with_logits = reorder_parameters(
    _v1.softmax_cross_entropy_with_logits_v2, "labels logits axis name"
)
space_to_depth = reorder_parameters(_v1.space_to_depth, "input block_size data_format name")
sparse_softmax_cross_entropy_with_logits = reorder_parameters(
    _v1.sparse_softmax_cross_entropy_with_logits, "labels logits name"
)
sufficient_statistics = reorder_parameters(_v1.sufficient_statistics, "x axes shift keepdims name")
weighted_moments = reorder_parameters(_v1.weighted_moments, "x axes frequency_weights keepdims name")


def _require_channels_last(data_format: str) -> None:
    if data_format != "NHWC":
        raise ValueError(f"data_format must be 'NHWC', not {data_format!r}.")


def dilation2d(
    input: Any, filters: Any, strides: Any, padding: str, data_format: str, dilations: Any, name: str | None = None
) -> Tensor:
    """Return the grayscale dilation of a batch of images."""
    _require_channels_last(data_format)
    return _v1.dilation2d(input, filters, strides, dilations, padding, name)


def erosion2d(
    value: Any, filters: Any, strides: Any, padding: str, data_format: str, dilations: Any, name: str | None = None
) -> Tensor:
    """Return the grayscale erosion of a batch of images."""
    _require_channels_last(data_format)
    return _v1.erosion2d(value, filters, strides, dilations, padding, name)


def fractional_avg_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """Pool over regions of random sizes, which a nonzero `seed` makes deterministic."""
    seed1, seed2 = ops.get_seed(seed) if seed else (0, 0)
    return _v1.fractional_avg_pool(value, pooling_ratio, pseudo_random, overlapping, bool(seed), seed1, seed2, name)


def fractional_max_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """Pool over regions of random sizes, which a nonzero `seed` makes deterministic."""
    seed1, seed2 = ops.get_seed(seed) if seed else (0, 0)
    return _v1.fractional_max_pool(value, pooling_ratio, pseudo_random, overlapping, bool(seed), seed1, seed2, name)


__getattr__, __dir__ = inherit_names(globals(), _v1)
