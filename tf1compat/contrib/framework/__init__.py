"""`tf.contrib.framework`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.framework import nest
    from tf1compat.contrib.framework.argument_scopes import (
        add_arg_scope,
        arg_scope,
        arg_scope_func_key,
        arg_scoped_arguments,
        current_arg_scope,
        has_arg_scope,
    )
    from tf1compat.contrib.framework.checkpoints import (
        init_from_checkpoint,
        list_variables,
        load_checkpoint,
        load_variable,
    )
    from tf1compat.contrib.framework.deprecation import deprecated, deprecated_arg_values, deprecated_args
    from tf1compat.contrib.framework.initializers import (
        load_and_remap_matrix_initializer,
        load_embedding_initializer,
        load_linear_multiclass_bias_initializer,
        load_variable_slot_initializer,
        zero_initializer,
    )
    from tf1compat.contrib.framework.model_variables import (
        VariableDeviceChooser,
        add_model_variable,
        assert_or_get_global_step,
        filter_variables,
        get_local_variables,
        get_model_variables,
        get_trainable_variables,
        get_unique_variable,
        get_variable_full_name,
        get_variables,
        get_variables_by_name,
        get_variables_by_suffix,
        get_variables_to_restore,
        global_variable,
        local_variable,
        model_variable,
        variable,
    )
    from tf1compat.contrib.framework.record_input import RecordInput
    from tf1compat.contrib.framework.tensors import (
        assert_scalar_int,
        get_graph_from_inputs,
        get_placeholders,
        py_func,
        reduce_sum_n,
        remove_squeezable_dimensions,
        smart_case,
        with_same_shape,
        with_shape,
    )
    from tf1compat.graph.defaults import get_name_scope
    from tf1compat.keras.engine.phases import known_flag as smart_constant_value
    from tf1compat.keras.engine.phases import smart_cond
    from tf1compat.ops import (
        TensorSpec,
        argsort,
        assert_same_float_dtype,
        assert_scalar,
        convert_to_tensor_or_sparse_tensor,
        is_tensor,
        sort,
    )
    from tf1compat.ops.random.orthogonal_filters import ConvolutionDeltaOrthogonal as convolutional_delta_orthogonal
    from tf1compat.ops.random.orthogonal_filters import ConvolutionOrthogonal1D as convolutional_orthogonal_1d
    from tf1compat.ops.random.orthogonal_filters import ConvolutionOrthogonal2D as convolutional_orthogonal_2d
    from tf1compat.ops.random.orthogonal_filters import ConvolutionOrthogonal3D as convolutional_orthogonal_3d
    from tf1compat.ops.serialization.node_names import prepend_name_scope, strip_name_scope
    from tf1compat.train import (
        assert_global_step,
        create_global_step,
        get_global_step,
        get_or_create_global_step,
    )
    from tf1compat.train.saving.initialising import (
        assign_from_checkpoint,
        assign_from_checkpoint_fn,
        assign_from_values,
        assign_from_values_fn,
    )

__getattr__, __dir__ = lazy(__name__)
