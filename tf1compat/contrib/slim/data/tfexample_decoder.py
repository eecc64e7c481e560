"""`slim.tfexample_decoder`: turns the features of an Example into named items."""

from collections.abc import Callable
from typing import Any

from tf1compat import image, ops
from tf1compat.contrib.slim.data.data_decoder import DataDecoder
from tf1compat.graph import dtypes

Features = dict[str, Any]


def _listed(keys: Any) -> list[Any]:
    return list(keys) if isinstance(keys, list | tuple) else [keys]


def _dense(tensor: Any, default: Any = 0) -> Any:
    return ops.sparse_tensor_to_dense(tensor, default) if isinstance(tensor, ops.SparseTensor) else tensor


def _values(tensor: Any) -> Any:
    return tensor.values if isinstance(tensor, ops.SparseTensor) else tensor


class ItemHandler:
    """Base class for what makes one item from the features named in `keys`."""

    def __init__(self, keys: Any) -> None:
        self._keys = _listed(keys)

    keys = property(lambda self: self._keys)

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        """Return the item."""
        raise NotImplementedError(f"{type(self).__name__} must define tensors_to_item")


class ItemHandlerCallback(ItemHandler):
    """The result of a function of the features."""

    def __init__(self, keys: Any, func: Callable[[Features], Any]) -> None:
        super().__init__(keys)
        self._func = func

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        return self._func(keys_to_tensors)


class BoundingBox(ItemHandler):
    """A row of four sides for each box, from a feature per side."""

    def __init__(self, keys: Any = None, prefix: str = "") -> None:
        keys = ["ymin", "xmin", "ymax", "xmax"] if keys is None else keys
        if len(keys) != 4:
            raise ValueError(f"A BoundingBox needs four keys, not {len(keys)}.")
        super().__init__([prefix + key for key in keys])

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        return ops.stack([_values(keys_to_tensors[key]) for key in self.keys], 1)


class Tensor(ItemHandler):
    """One feature as a dense tensor, in a shape that is given or that other features hold."""

    def __init__(self, tensor_key: str, shape_keys: Any = None, shape: Any = None, default_value: Any = 0) -> None:
        if shape_keys and shape is not None:
            raise ValueError("Give shape_keys or shape, and not both.")
        super().__init__([tensor_key, *_listed(shape_keys or [])])
        self._shape, self._default_value = shape, default_value

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        tensor, *sizes = (keys_to_tensors[key] for key in self.keys)
        shape = ops.reshape(ops.stack([_dense(size) for size in sizes]), [-1]) if sizes else self._shape
        tensor = _dense(tensor, self._default_value)
        return tensor if shape is None else ops.reshape(tensor, shape)


class LookupTensor(Tensor):
    """One feature, looked up in a table."""

    def __init__(
        self, tensor_key: str, table: Any, shape_keys: Any = None, shape: Any = None, default_value: Any = ""
    ) -> None:
        super().__init__(tensor_key, shape_keys, shape, default_value)
        self._table = table

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        return self._table.lookup(super().tensors_to_item(keys_to_tensors))


class BackupHandler(ItemHandler):
    """The item of `handler`, or that of `backup` if it is empty."""

    def __init__(self, handler: ItemHandler, backup: ItemHandler) -> None:
        super().__init__(handler.keys + backup.keys)
        self._handler, self._backup = handler, backup

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        item = self._handler.tensors_to_item(keys_to_tensors)
        return ops.cond(
            ops.equal(ops.size(item), 0), lambda: self._backup.tensors_to_item(keys_to_tensors), lambda: item
        )


class SparseTensor(ItemHandler):
    """A sparse tensor from a feature of indices and one of values."""

    def __init__(
        self,
        indices_key: str | None = None,
        values_key: str | None = None,
        shape_key: str | None = None,
        shape: Any = None,
        densify: bool = False,
        default_value: Any = 0,
    ) -> None:
        super().__init__([indices_key or "indices", values_key or "values", *([shape_key] if shape_key else [])])
        self._shape, self._densify, self._default_value = shape, densify, default_value

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        indices, values, *sizes = (keys_to_tensors[key] for key in self.keys)
        shape = _dense(sizes[0]) if sizes else self._shape or indices.dense_shape
        places = ops.concat([indices.indices[:, :-1], ops.cast(indices.values, dtypes.int64)[:, None]], 1)
        item = ops.SparseTensor(places, values.values, shape)
        return _dense(item, self._default_value) if self._densify else item


class Image(ItemHandler):
    """An image decoded from a file's bytes, or from plain values if its format is "raw"."""

    def __init__(
        self,
        image_key: str | None = None,
        format_key: str | None = None,
        shape: Any = None,
        channels: int = 3,
        dtype: Any = dtypes.uint8,
        repeated: bool = False,
        dct_method: str = "",
    ) -> None:
        super().__init__([image_key or "image/encoded", format_key or "image/format"])
        self._shape, self._channels, self._dtype = shape, channels, dtype
        self._repeated, self._dct_method = repeated, dct_method

    def tensors_to_item(self, keys_to_tensors: Features) -> Any:
        contents, kind = (keys_to_tensors[key] for key in self.keys)
        if self._repeated:
            return ops.map_fn(lambda each: self._decode(each, kind), contents, dtype=self._dtype)
        return self._decode(contents, kind)

    def _decode(self, contents: Any, kind: Any) -> Any:
        def decode_file() -> Any:
            pixels = ops.cond(
                image.is_jpeg(contents),
                lambda: image.decode_jpeg(contents, self._channels, dct_method=self._dct_method),
                lambda: image.decode_image(contents, self._channels),
            )
            return ops.cast(pixels, self._dtype)

        is_raw = ops.logical_or(ops.equal(kind, "raw"), ops.equal(kind, "RAW"))
        pixels = ops.cond(is_raw, lambda: ops.decode_raw(contents, self._dtype), decode_file)
        if self._shape is not None:
            return ops.reshape(pixels, self._shape)
        pixels.set_shape([None, None, self._channels])
        return pixels


class TFExampleDecoder(DataDecoder):
    """Parses an Example by `keys_to_features`, and makes each item with its handler."""

    def __init__(self, keys_to_features: Features, items_to_handlers: dict[str, ItemHandler]) -> None:
        self._keys_to_features, self._items_to_handlers = keys_to_features, items_to_handlers

    def list_items(self) -> list[str]:
        """Return the names of the items."""
        return list(self._items_to_handlers)

    def decode(self, serialized_example: Any, items: Any = None) -> list[Any]:
        """Return these items, by default all."""
        features = ops.parse_single_example(serialized_example, self._keys_to_features)
        handlers = [self._items_to_handlers[item] for item in items or self.list_items()]
        return [handler.tensors_to_item({key: features[key] for key in handler.keys}) for handler in handlers]
