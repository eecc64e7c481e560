"""Variables shared by name: `get_variable`, variable scopes, templates and partitioned variables."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.variable_scopes.partitions import (
        create_partitioned_variables,
        fixed_size_partitioner,
        min_max_variable_partitioner,
        variable_axis_size_partitioner,
    )
    from tf1compat.ops.variable_scopes.scopes import (
        VariableScope,
        get_local_variable,
        get_variable,
        get_variable_scope,
        no_regularizer,
        variable_op_scope,
        variable_scope,
    )
    from tf1compat.ops.variable_scopes.store import AUTO_REUSE
    from tf1compat.ops.variable_scopes.templates import make_template

__getattr__, __dir__ = lazy(__name__)
