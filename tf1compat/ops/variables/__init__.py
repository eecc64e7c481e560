"""Top-level names for variables and their scopes."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.variables.assignment import (
        assign,
        assign_add,
        assign_sub,
        count_up_to,
        is_variable_initialized,
    )
    from tf1compat.ops.variables.replication import VariableAggregation, VariableSynchronization
    from tf1compat.ops.variables.variable_sets import (
        assert_variables_initialized,
        global_variables,
        global_variables_initializer,
        local_variables,
        local_variables_initializer,
        model_variables,
        moving_average_variables,
        report_uninitialized_variables,
        trainable_variables,
        variables_initializer,
    )
    from tf1compat.ops.variables.variable_sets import global_variables as all_variables
    from tf1compat.ops.variables.variable_sets import global_variables_initializer as initialize_all_variables
    from tf1compat.ops.variables.variable_sets import local_variables_initializer as initialize_local_variables
    from tf1compat.ops.variables.variable_sets import variables_initializer as initialize_variables
    from tf1compat.ops.variables.variables import Variable, variable_creator_scope

__getattr__, __dir__ = lazy(__name__)
