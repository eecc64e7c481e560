"""Public name lists that are kept as `@@name` lines in docstrings."""

import sys
from collections.abc import Collection
from types import ModuleType

_hidden_attributes: dict[str, tuple[ModuleType, object]] = {}


def make_all(module_name: str, doc_string_modules: Collection[ModuleType] | None = None) -> list[str]:
    """Return the module's names that the docstrings mark with `@@`."""
    module = sys.modules[module_name]
    words = " ".join(source.__doc__ or "" for source in doc_string_modules or [module]).split()
    return [word[2:] for word in words if word.startswith("@@") and word[2:] in vars(module)]


def remove_undocumented(
    module_name: str,
    allowed_exception_list: Collection[str] | None = None,
    doc_string_modules: Collection[ModuleType] | None = None,
) -> None:
    """Delete a module's public names, except the allowed ones and those of `make_all`."""
    module = sys.modules[module_name]
    retained = {*make_all(module_name, doc_string_modules), *(allowed_exception_list or ())}
    for name in [name for name in vars(module) if not name.startswith("_") and name not in retained]:
        _hidden_attributes[f"{module_name}.{name}"] = module, vars(module).pop(name)


def reveal_undocumented(symbol_name: str, target_module: ModuleType | None = None) -> None:
    """Restore the dotted name `symbol_name`, which `remove_undocumented` deleted."""
    if symbol_name not in _hidden_attributes:
        raise LookupError(f"Symbol {symbol_name} is not a hidden symbol")
    module, value = _hidden_attributes[symbol_name]
    setattr(target_module or module, symbol_name.rpartition(".")[2], value)
