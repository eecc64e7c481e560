"""The variable store, and variable scopes that open no name scope."""

from typing import Any

from tf1compat import ops
from tf1compat.ops.variable_scopes.store import VariableStore as _VariableStore
from tf1compat.ops.variable_scopes.store import default_store as _get_default_variable_store

variable = ops.Variable


def _pure_variable_scope(
    name_or_scope: object, reuse: object = None, old_name_scope: object = None, **defaults: Any
) -> object:
    """Open a variable scope and leave the name scope as it is."""
    return ops.variable_scope(name_or_scope, reuse=reuse, auxiliary_name_scope=False, **defaults)
