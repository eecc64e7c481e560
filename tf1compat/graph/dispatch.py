"""Lets ordinary builders accept ragged tensors, without depending on the package that defines them."""

import functools
from collections.abc import Callable
from typing import Any, cast

type Dispatcher = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

# Empty until `tf.ragged` is loaded. A dispatcher returns NotImplemented for arguments that are not its own.
dispatchers: list[Dispatcher] = []


def dispatch_composites[F: Callable[..., Any]](builder: F) -> F:
    """Decorate a builder so that the dispatchers see its arguments first. They know it by `__name__`."""

    @functools.wraps(builder)
    def call(*args: Any, **kwargs: Any) -> Any:
        for dispatcher in dispatchers:
            if (result := dispatcher(call, args, kwargs)) is not NotImplemented:
                return result
        return builder(*args, **kwargs)

    return cast(F, call)
