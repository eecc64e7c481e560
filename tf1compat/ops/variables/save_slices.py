"""The position of a partition in its variable, and the scoping of serialized names."""

from typing import Any


class SaveSliceInfo:
    """Where a variable lies within the larger one that a checkpoint holds."""

    def __init__(
        self,
        full_name: Any = None,
        full_shape: Any = None,
        var_offset: Any = None,
        var_shape: Any = None,
        save_slice_info_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        if (given := save_slice_info_def) is not None:
            full_name = prepend_scope(given.full_name, import_scope)
            full_shape, var_offset, var_shape = (
                list(given.full_shape),
                list(given.var_offset),
                list(given.var_shape),
            )
        self.full_name, self.full_shape, self.var_offset, self.var_shape = (
            full_name,
            full_shape,
            var_offset,
            var_shape,
        )

    @property
    def spec(self) -> str:
        extents = ":".join(f"{offset},{size}" for offset, size in zip(self.var_offset, self.var_shape))
        return " ".join([*map(str, self.full_shape), extents])


def prepend_scope(name: str, scope: str | None) -> str:
    """Return `name` under `scope`, or unchanged if `scope` is empty."""
    return f"{scope.rstrip('/')}/{name}" if scope else name
