"""Decides which callables are converted, and builds their converted versions."""

import ast
import contextlib
import contextvars
import enum
import functools
import logging
import sys
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops
from tf1compat.autograph import statements
from tf1compat.autograph.builtins import OVERLOADS_BY_ID
from tf1compat.autograph.exclusions import UNCONVERTED_PACKAGES
from tf1compat.autograph.source import compile_converted, transform_source
from tf1compat.autograph.state import AttributeSlot, BlockState, ItemSlot
from tf1compat.autograph.transformer import OPERATORS_NAME
from tf1compat.graph.modes import modes

_converted_code: weakref.WeakKeyDictionary[types.CodeType, types.CodeType | None] = weakref.WeakKeyDictionary()
_is_enabled = contextvars.ContextVar("autograph_enabled", default=False)
_logger = logging.getLogger("tensorflow.autograph")


class Feature(enum.Enum):
    """TF's optional conversions."""

    ALL = "ALL"
    AUTO_CONTROL_DEPS = "AUTO_CONTROL_DEPS"
    ASSERT_STATEMENTS = "ASSERT_STATEMENTS"
    BUILTIN_FUNCTIONS = "BUILTIN_FUNCTIONS"
    EQUALITY_OPERATORS = "EQUALITY_OPERATORS"
    LISTS = "LISTS"
    NAME_SCOPES = "NAME_SCOPES"


def reject_optional_features(features: Any) -> None:
    """Raise NotImplementedError if any optional conversion is requested."""
    if features:
        raise NotImplementedError(f"tf1compat does not support AutoGraph's optional features: {features!r}.")


def _evaluate_equal(left: Any, right: Any) -> Any:
    return ops.equal(left, right) if _compares_elementwise(left, right) else left == right


def _evaluate_not_equal(left: Any, right: Any) -> Any:
    return ops.not_equal(left, right) if _compares_elementwise(left, right) else left != right


def _compares_elementwise(left: Any, right: Any) -> bool:
    has_tensor = statements.is_symbolic(left) or statements.is_symbolic(right)
    return modes.tensor_equality and has_tensor and left is not None and right is not None


def _convert_function(function: types.FunctionType, recursive: bool = True) -> types.FunctionType:
    code = function.__code__
    if OPERATORS_NAME in code.co_freevars:
        return function
    if code not in _converted_code:
        _converted_code[code] = compile_converted(function)
        _logger.info("%s %s", "Converted" if _converted_code[code] else "Could not convert", code.co_qualname)
    if (new_code := _converted_code[code]) is None:
        return function
    cells = dict(zip(code.co_freevars, function.__closure__ or ()))
    cells[OPERATORS_NAME] = types.CellType(_RECURSIVE_OPERATORS if recursive else _SHALLOW_OPERATORS)
    if not cells.keys() >= set(new_code.co_freevars):  # The source file changed after it was imported.
        return function
    closure = tuple(cells[name] for name in new_code.co_freevars)
    converted = types.FunctionType(new_code, function.__globals__, function.__name__, function.__defaults__, closure)
    converted.__kwdefaults__ = function.__kwdefaults__
    return converted


def _is_user_function(function: Any) -> bool:
    if not isinstance(function, types.FunctionType):
        return False
    return function.__globals__.get("__name__", "").partition(".")[0] not in UNCONVERTED_PACKAGES


def convert_callable(target: Any) -> Any:
    """Return the converted version of a callable, or the callable itself if it needs or allows none."""
    if _is_user_function(target):
        return _convert_function(target)
    if isinstance(target, types.MethodType):
        return types.MethodType(convert_callable(target.__func__), target.__self__)
    if type(target) is functools.partial:
        return functools.partial(convert_callable(target.func), *target.args, **target.keywords)
    call_method = next((vars(cls)["__call__"] for cls in type(target).__mro__ if "__call__" in vars(cls)), None)
    if not isinstance(target, type) and _is_user_function(call_method):
        return types.MethodType(_convert_function(call_method), target)  # type: ignore[arg-type]
    return OVERLOADS_BY_ID.get(id(target), target)


def _make_operators(convert: Callable[[Any], Any]) -> types.SimpleNamespace:
    """Return the namespace that converted code calls as `ag__`."""
    members: list[Callable[..., Any]] = [
        AttributeSlot,
        BlockState,
        ItemSlot,
        statements.run_if,
        statements.run_while,
        statements.run_for,
    ]
    members += [statements.evaluate_and, statements.evaluate_or, statements.evaluate_not]
    return types.SimpleNamespace(
        **{member.__name__: member for member in members},
        convert_callable=convert,
        evaluate_conditional=statements.evaluate_conditional,
        evaluate_equal=_evaluate_equal,
        evaluate_not_equal=_evaluate_not_equal,
    )


_RECURSIVE_OPERATORS = _make_operators(convert_callable)
_SHALLOW_OPERATORS = _make_operators(lambda target: OVERLOADS_BY_ID.get(id(target), target))


@contextlib.contextmanager
def set_conversion_enabled(enabled: bool) -> Iterator[None]:
    """Set whether `convert_if_enabled` converts, for a block."""
    token = _is_enabled.set(enabled)
    try:
        yield
    finally:
        _is_enabled.reset(token)


def convert_if_enabled(target: Any) -> Any:
    """Convert a user's callback, such as a layer's `call`, if a tf.function is being traced with AutoGraph."""
    return convert_callable(target) if _is_enabled.get() else target


def do_not_convert(func: Callable[..., Any] | None = None) -> Any:
    """Decorate a function so that neither it nor the functions that it calls are converted."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def call_unconverted(*args: Any, **kwargs: Any) -> Any:
        with set_conversion_enabled(False):
            return func(*args, **kwargs)

    return call_unconverted


def _transform_entity(entity: Any) -> ast.AST:
    function = getattr(entity, "__func__", entity)
    if not isinstance(function, types.FunctionType) or (transformed := transform_source(function)) is None:
        raise ValueError(f"Cannot convert {entity!r}: it must be a function with source code, and not a generator.")
    return transformed[0]


def to_graph(
    entity: Any,
    recursive: bool = True,
    arg_values: Any = None,
    arg_types: Any = None,
    experimental_optional_features: Any = None,
) -> Any:
    """Return a function that builds graph control flow where `entity` applies Python's to tensors."""
    reject_optional_features(experimental_optional_features)
    _transform_entity(entity)
    return _convert_function(getattr(entity, "__func__", entity), recursive)


def to_code(
    entity: Any,
    recursive: bool = True,
    arg_values: Any = None,
    arg_types: Any = None,
    indentation: str = "  ",
    experimental_optional_features: Any = None,
) -> str:
    """Return the source code of the converted function."""
    reject_optional_features(experimental_optional_features)
    lines = ast.unparse(_transform_entity(entity)).splitlines()
    return "".join(indentation * ((len(line) - len(line.lstrip())) // 4) + line.lstrip() + "\n" for line in lines)


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Log each conversion if `level` is positive."""
    _logger.setLevel(logging.INFO if level > 0 else logging.WARNING)
    _logger.handlers = [logging.StreamHandler(sys.stdout)] if alsologtostdout else []


def trace(*args: Any) -> None:
    """Print `args` while a function is being traced."""
    print(*args)
