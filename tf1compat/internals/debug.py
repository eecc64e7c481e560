"""The debugger's session wrapper, without its command line."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tf1compat import logging
from tf1compat.graph.nest import flatten


def has_inf_or_nan(datum: Any, tensor: Any) -> bool:
    """The debugger's filter: say whether a value holds an infinity or a NaN."""
    values = np.asarray(tensor)
    return values.dtype.kind in "fc" and not np.isfinite(values).all()


class LocalCLIDebugWrapperSession:
    """Stands where the debugger did. It has no prompt, and tries its filters on fetched values only."""

    def __init__(self, sess: Any, *args: Any, **kwargs: Any) -> None:
        logging.warning("tf1compat has no interactive debugger: tensor filters see only what is fetched")
        self._session = sess
        self._filters: dict[str, Callable[[Any, Any], bool]] = {}

    def add_tensor_filter(self, filter_name: str, tensor_filter: Callable[[Any, Any], bool]) -> None:
        """Warn after each run with a result that `tensor_filter` picks out."""
        self._filters[filter_name] = tensor_filter

    def run(self, fetches: Any, *args: Any, **kwargs: Any) -> Any:
        """Run as the session does, and then try the filters."""
        results = self._session.run(fetches, *args, **kwargs)
        for name, picks in self._filters.items():
            if any(picks(None, value) for value in flatten(results) if value is not None):
                logging.warning("The filter %s holds for a result of %s", name, fetches)
        return results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def __enter__(self) -> Self:
        self._session.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.__exit__(*exception)
