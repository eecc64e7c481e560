"""`tf.nn` names for convolution, pooling, activations and losses."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.nn.feedforward.activations import (
        bias_add,
        crelu,
        dropout,
        elu,
        leaky_relu,
        relu,
        relu6,
        relu_layer,
        selu,
        softplus,
        softsign,
        swish,
        xw_plus_b,
    )
    from tf1compat.nn.feedforward.classification import (
        compute_average_loss,
        in_top_k,
        l2_loss,
        log_poisson_loss,
        log_softmax,
        scale_regularization_loss,
        sigmoid_cross_entropy_with_logits,
        softmax,
        softmax_cross_entropy_with_logits,
        softmax_cross_entropy_with_logits_v2,
        sparse_softmax_cross_entropy_with_logits,
        weighted_cross_entropy_with_logits,
    )
    from tf1compat.nn.feedforward.convolutions import (
        conv1d,
        conv1d_transpose,
        conv2d,
        conv2d_backprop_filter,
        conv2d_backprop_input,
        conv2d_transpose,
        conv3d,
        conv3d_backprop_filter,
        conv3d_transpose,
        conv_transpose,
        depthwise_conv2d_backprop_filter,
        depthwise_conv2d_backprop_input,
        depthwise_conv2d_native,
    )
    from tf1compat.nn.feedforward.convolutions import conv2d_transpose as deconv2d
    from tf1compat.nn.feedforward.convolutions import conv3d_backprop_filter as conv3d_backprop_filter_v2
    from tf1compat.nn.feedforward.convolutions import (
        depthwise_conv2d_backprop_filter as depthwise_conv2d_native_backprop_filter,
    )
    from tf1compat.nn.feedforward.convolutions import (
        depthwise_conv2d_backprop_input as depthwise_conv2d_native_backprop_input,
    )
    from tf1compat.nn.feedforward.dilated import (
        atrous_conv2d,
        atrous_conv2d_transpose,
        convolution,
        depthwise_conv2d,
        pool,
        separable_conv2d,
        with_space_to_batch,
    )
    from tf1compat.nn.feedforward.embeddings import (
        embedding_lookup,
        embedding_lookup_sparse,
        safe_embedding_lookup_sparse,
    )
    from tf1compat.nn.feedforward.morphology import dilation2d, erosion2d
    from tf1compat.nn.feedforward.normalisation import (
        batch_norm_with_global_normalization,
        batch_normalization,
        fused_batch_norm,
        l2_normalize,
        lrn,
        moments,
        normalize_moments,
        sufficient_statistics,
        weighted_moments,
        zero_fraction,
    )
    from tf1compat.nn.feedforward.normalisation import lrn as local_response_normalization
    from tf1compat.nn.feedforward.pooling import (
        avg_pool,
        avg_pool1d,
        avg_pool3d,
        avg_pool_v2,
        fractional_avg_pool,
        fractional_max_pool,
        max_pool,
        max_pool1d,
        max_pool2d,
        max_pool3d,
        max_pool_v2,
        max_pool_with_argmax,
    )
    from tf1compat.nn.feedforward.pooling import avg_pool as avg_pool2d
    from tf1compat.nn.feedforward.sampled_losses import nce_loss, sampled_softmax_loss
    from tf1compat.ops import depth_to_space, sigmoid, space_to_batch, space_to_depth, tanh
    from tf1compat.ops.arrays.sorting import top_k
    from tf1compat.ops.random.candidates import (
        all_candidate_sampler,
        compute_accidental_hits,
        fixed_unigram_candidate_sampler,
        learned_unigram_candidate_sampler,
        log_uniform_candidate_sampler,
        uniform_candidate_sampler,
    )

__getattr__, __dir__ = lazy(__name__)
