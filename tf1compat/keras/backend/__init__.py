"""`tf.keras.backend`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.graph.defaults import name_scope
    from tf1compat.keras.activations import elu, hard_sigmoid, relu, softplus, softsign
    from tf1compat.keras.backend.algebra import (
        arange,
        argmax,
        argmin,
        batch_dot,
        batch_flatten,
        bias_add,
        clip,
        concatenate,
        dot,
        expand_dims,
        flatten,
        l2_normalize,
        mean,
        one_hot,
        permute_dimensions,
        prod,
        repeat,
        repeat_elements,
        reverse,
        sqrt,
        std,
        switch,
        temporal_padding,
        tile,
        var,
    )
    from tf1compat.keras.backend.algebra import every as all
    from tf1compat.keras.backend.algebra import largest as max
    from tf1compat.keras.backend.algebra import smallest as min
    from tf1compat.keras.backend.algebra import some as any
    from tf1compat.keras.backend.algebra import total as sum
    from tf1compat.keras.backend.ctc import ctc_batch_cost, ctc_decode, ctc_label_dense_to_sparse
    from tf1compat.keras.backend.entropies import (
        binary_crossentropy,
        categorical_crossentropy,
        sparse_categorical_crossentropy,
    )
    from tf1compat.keras.backend.functions import Function, function
    from tf1compat.keras.backend.renamed import (
        foldl,
        foldr,
        gather,
        identity,
        logsumexp,
        map_fn,
        ones_like,
        pow,
        reshape,
        shape,
        slice,
        softmax,
        squeeze,
        stack,
        transpose,
        update,
        update_add,
        update_sub,
        zeros_like,
    )
    from tf1compat.keras.backend.stepping import rnn
    from tf1compat.keras.backend.values import (
        backend,
        cast_to_floatx,
        constant,
        count_params,
        dropout,
        dtype,
        eye,
        get_value,
        gradients,
        in_test_phase,
        in_train_phase,
        int_shape,
        is_keras_tensor,
        is_placeholder,
        is_sparse,
        moving_average_update,
        ndim,
        ones,
        placeholder,
        print_tensor,
        random_binomial,
        random_normal,
        random_normal_variable,
        random_uniform,
        random_uniform_variable,
        set_value,
        stop_gradient,
        to_dense,
        truncated_normal,
        variable,
        zeros,
    )
    from tf1compat.keras.backend.values import get_value as eval
    from tf1compat.keras.backend.values import int_shape as get_variable_shape
    from tf1compat.keras.backend.windows import (
        batch_normalization,
        conv1d,
        conv2d,
        conv2d_transpose,
        conv3d,
        conv3d_transpose,
        depthwise_conv2d,
        normalize_batch_in_training,
        pool2d,
        pool3d,
        resize_images,
        resize_volumes,
        separable_conv2d,
        spatial_2d_padding,
        spatial_3d_padding,
    )
    from tf1compat.keras.engine.state import (
        batch_get_value,
        batch_set_value,
        clear_session,
        epsilon,
        floatx,
        get_graph,
        get_session,
        get_uid,
        image_data_format,
        learning_phase,
        learning_phase_scope,
        manual_variable_initialization,
        reset_uids,
        set_epsilon,
        set_floatx,
        set_image_data_format,
        set_learning_phase,
        set_session,
        track_variable,
    )
    from tf1compat.keras.engine.state import checked_data_format as normalize_data_format
    from tf1compat.keras.engine.state import learning_phase as symbolic_learning_phase
    from tf1compat.keras.layers.local import local_conv1d, local_conv2d
    from tf1compat.nn import in_top_k
    from tf1compat.ops import (
        abs,
        cast,
        cos,
        cumprod,
        cumsum,
        equal,
        exp,
        greater,
        greater_equal,
        is_tensor,
        less,
        less_equal,
        log,
        maximum,
        minimum,
        not_equal,
        round,
        sigmoid,
        sign,
        sin,
        square,
        tanh,
    )
    from tf1compat.ops import convert_to_tensor as _to_tensor

__getattr__, __dir__ = lazy(__name__)
