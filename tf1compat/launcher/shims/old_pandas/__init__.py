"""The behavior of pandas 0.x and 1.x."""

from types import ModuleType


def adjust(pandas: ModuleType) -> None:
    """Patch pandas 3. Earlier versions are not supported on this Python."""
    from tf1compat.launcher.shims.old_pandas import arguments, dtypes, grouping, indexing, removed_methods, views

    for module in (removed_methods, arguments, dtypes, grouping, indexing, views):
        module.patch_pandas()
