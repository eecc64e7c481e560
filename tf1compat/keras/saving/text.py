"""A model's configuration as JSON or YAML."""

import json
from types import ModuleType
from typing import Any

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.shapes import Dimension, TensorShape
from tf1compat.keras.engine import naming


def _convert_for_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Dimension):
        return value.value
    if isinstance(value, TensorShape):
        return value.as_list()
    if isinstance(value, DType):
        return value.name
    if hasattr(value, "get_config") or (callable(value) and hasattr(value, "__name__")):
        return naming.serialize(value)
    raise TypeError(f"Not JSON serializable: {value!r}")


def encode_json(config: Any, **options: Any) -> str:
    """Return a configuration as JSON, with functions by name and other objects by their own configuration."""
    return json.dumps(config, default=_convert_for_json, **options)


def _import_yaml() -> ModuleType:
    try:
        import yaml
    except ImportError as error:
        raise ImportError("Keras's YAML files need the package PyYAML: pip install pyyaml") from error
    return yaml


def encode_yaml(config: Any, **options: Any) -> str:
    """Return a configuration as YAML of plain values."""
    return _import_yaml().safe_dump(json.loads(encode_json(config)), **options)


def decode_yaml(text: Any) -> Any:
    """Parse YAML without constructing objects, other than the tuples that Keras wrote."""
    yaml = _import_yaml()
    loader: Any = type("TupleLoader", (yaml.SafeLoader,), {})
    loader.add_constructor("tag:yaml.org,2002:python/tuple", lambda self, node: tuple(self.construct_sequence(node)))
    loader.add_constructor("tag:yaml.org,2002:python/unicode", lambda self, node: self.construct_scalar(node))
    return yaml.load(text, loader)
