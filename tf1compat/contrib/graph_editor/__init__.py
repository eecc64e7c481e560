"""`tf.contrib.graph_editor`: selecting, rewiring and copying nodes."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.graph_editor.editing import (
        add_control_inputs,
        copy,
        copy_with_input_replacements,
        graph_replace,
        remove_control_inputs,
        reroute_ts,
        swap_ts,
    )
    from tf1compat.contrib.graph_editor.selecting import (
        ControlOutputs,
        SubGraphView,
        filter_ops,
        filter_ops_from_regex,
        filter_ts,
        filter_ts_from_regex,
        get_backward_walk_ops,
        get_consuming_ops,
        get_forward_walk_ops,
        get_generating_ops,
        get_name_scope_ops,
        get_tensors,
        get_walks_intersection_ops,
        make_list_of_op,
        make_list_of_t,
        make_view,
        make_view_from_scope,
        select_ops,
        select_ts,
    )
    from tf1compat.contrib.graph_editor.selecting import make_view as sgv
    from tf1compat.contrib.graph_editor.selecting import make_view_from_scope as sgv_scope

__getattr__, __dir__ = lazy(__name__)
