"""`tf.config.optimizer`: options of TF's graph optimizer. They are stored, and the runtime does not depend on them."""

from collections.abc import Mapping

_settings = {"jit": False}
_options: dict[str, object] = {}


def get_jit() -> bool:
    """Return the last value given to `set_jit`."""
    return _settings["jit"]


def set_jit(enabled: bool) -> None:
    """Record whether XLA was requested."""
    _settings["jit"] = enabled


def get_experimental_options() -> dict[str, object]:
    """Return the options given so far."""
    return dict(_options)


def set_experimental_options(options: Mapping[str, object]) -> None:
    """Record options of TF's graph optimizer."""
    _options.update(options)
