"""`tf.contrib.layers`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.layers import initializers, regularizers, summaries, utils
    from tf1compat.contrib.layers.batch_normalization import batch_norm
    from tf1compat.contrib.layers.embeddings import (
        bow_encoder,
        embed_sequence,
        embedding_lookup_sparse_with_distributed_aggregation,
        embedding_lookup_unique,
        safe_embedding_lookup_sparse,
    )
    from tf1compat.contrib.layers.feature_columns import (
        SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY,
        bucketize,
        check_feature_columns,
        crossed_column,
        embedding_column,
        infer_real_valued_columns,
        input_from_feature_columns,
        make_place_holder_tensors_for_base_features,
        one_hot_column,
        parse_feature_columns_from_examples,
        parse_feature_columns_from_sequence_examples,
        real_valued_column,
        sequence_input_from_feature_columns,
        shared_embedding_columns,
        sparse_column_with_hash_bucket,
        sparse_column_with_integerized_feature,
        sparse_column_with_keys,
        sparse_column_with_vocabulary_file,
        sparse_feature_cross,
        transform_features,
        weighted_sparse_column,
        weighted_sum_from_feature_columns,
    )
    from tf1compat.contrib.layers.initializers import (
        variance_scaling_initializer,
        xavier_initializer,
        xavier_initializer_conv2d,
    )
    from tf1compat.contrib.layers.normalization import group_norm, instance_norm, layer_norm
    from tf1compat.contrib.layers.optimization import (
        OPTIMIZER_CLS_NAMES,
        OPTIMIZER_SUMMARIES,
        adaptive_clipping_fn,
        optimize_loss,
    )
    from tf1compat.contrib.layers.parameterless import (
        avg_pool2d,
        avg_pool3d,
        dense_to_sparse,
        dropout,
        flatten,
        images_to_sequence,
        max_pool2d,
        max_pool3d,
        maxout,
        one_hot_encoding,
        poincare_normalize,
        pool,
        repeat,
        scale_gradient,
        sequence_to_images,
        softmax,
        stack,
        unit_norm,
    )
    from tf1compat.contrib.layers.regularizers import (
        apply_regularization,
        l1_l2_regularizer,
        l1_regularizer,
        l2_regularizer,
        sum_regularizer,
    )
    from tf1compat.contrib.layers.specialised import GDN, RevBlock, gdn, recompute_grad, rev_block, spatial_softmax
    from tf1compat.contrib.layers.summaries import (
        summarize_activation,
        summarize_activations,
        summarize_biases,
        summarize_collection,
        summarize_tensor,
        summarize_tensors,
        summarize_variables,
        summarize_weights,
    )
    from tf1compat.contrib.layers.weighted import (
        bias_add,
        convolution,
        convolution1d,
        convolution2d,
        convolution2d_in_plane,
        convolution2d_transpose,
        convolution3d,
        convolution3d_transpose,
        elu,
        fully_connected,
        legacy_fully_connected,
        legacy_linear,
        legacy_relu,
        linear,
        relu,
        relu6,
        separable_convolution2d,
    )
    from tf1compat.contrib.layers.weighted import convolution1d as conv1d
    from tf1compat.contrib.layers.weighted import convolution2d as conv2d
    from tf1compat.contrib.layers.weighted import convolution2d_in_plane as conv2d_in_plane
    from tf1compat.contrib.layers.weighted import convolution2d_transpose as conv2d_transpose
    from tf1compat.contrib.layers.weighted import convolution3d as conv3d
    from tf1compat.contrib.layers.weighted import convolution3d_transpose as conv3d_transpose
    from tf1compat.contrib.layers.weighted import separable_convolution2d as separable_conv2d
    from tf1compat.feature_column import bucketized_column
    from tf1compat.feature_column import make_parse_example_spec as create_feature_spec_for_parsing

__getattr__, __dir__ = lazy(__name__)
