"""`tf.profiler.ProfileOptionBuilder`."""

import copy
from collections.abc import Callable
from typing import Any, Self

DEFAULTS: dict[str, Any] = {
    "max_depth": 100,
    **dict.fromkeys(["min_bytes", "min_micros", "min_params", "min_float_ops", "min_occurrence"], 0),
    "order_by": "name",
    **{f"{kind}_regexes": [".*"] for kind in ("account_type", "start_name", "show_name")},
    **{f"{kind}_regexes": [] for kind in ("trim_name", "hide_name")},
    "account_displayed_op_only": False,
    "select": ["micros"],
    "step": -1,
    "output": "stdout",
}


def _preset(**changes: Any) -> dict[str, Any]:
    return copy.deepcopy(DEFAULTS) | {"max_depth": 10000, "account_displayed_op_only": True} | changes


def _setter(option: str, default: Any = None) -> Callable[..., Any]:
    def method(self: ProfileOptionBuilder, value: Any = default, **by_name: Any) -> Any:
        return self._with(**{option: next(iter(by_name.values()), value)})

    return method


class ProfileOptionBuilder:
    """Puts together the dictionary of options that `profile` takes."""

    def __init__(self, options: dict[str, Any] | None = None) -> None:
        self._options = copy.deepcopy(DEFAULTS if options is None else options)

    @staticmethod
    def trainable_variables_parameter() -> dict[str, Any]:
        """Return the options that count trainable parameters."""
        return _preset(account_type_regexes=["_trainable_variables"], select=["params"])

    @staticmethod
    def float_operation() -> dict[str, Any]:
        """Return the options that count floating-point operations."""
        return _preset(min_float_ops=1, order_by="float_ops", select=["float_ops"])

    @staticmethod
    def time_and_memory(min_micros: int = 1, min_bytes: int = 1, **limits: int) -> dict[str, Any]:
        """Return the options that ask for time and memory, which `profile` refuses."""
        return _preset(min_micros=min_micros, min_bytes=min_bytes, select=["micros", "bytes"], **limits)

    def build(self) -> dict[str, Any]:
        """Return the options."""
        return copy.deepcopy(self._options)

    def _with(self, **changes: Any) -> Self:
        self._options |= changes
        return self

    def with_node_names(
        self,
        start_name_regexes: Any = None,
        show_name_regexes: Any = None,
        hide_name_regexes: Any = None,
        trim_name_regexes: Any = None,
    ) -> Self:
        """Choose the nodes to show, by patterns of their names."""
        return self._with(**{name: value for name, value in locals().items() if name != "self" and value is not None})

    def with_file_output(self, outfile: str) -> Self:
        """Write the report to a file."""
        return self._with(output=f"file:outfile={outfile}")

    with_stdout_output, with_empty_output = _setter("output", "stdout"), _setter("output", "none")
    with_max_depth, with_step = _setter("max_depth"), _setter("step")
    with_min_parameters, with_min_float_operations = _setter("min_params"), _setter("min_float_ops")
    with_accounted_types = _setter("account_type_regexes")
    account_displayed_op_only = _setter("account_displayed_op_only")
    select, order_by = _setter("select"), _setter("order_by")
