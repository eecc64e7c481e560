"""Tensors that hold their values, and the ops that computed them."""

import operator
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from tf1compat.eager.state import get_eager_state
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.dtypes import DType
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.operators import ElementwiseEquality
from tf1compat.graph.registry import Kernel, find_kernel
from tf1compat.graph.shapes import Shape, merge_shapes, to_shape_tuple
from tf1compat.kernels.backend import Array
from tf1compat.kernels.io.handles import box

HOST_DEVICE = "/job:localhost/replica:0/task:0/device:CPU:0"


def format_array(value: Array, dtype: DType, formatter: Callable[[object], str]) -> str:
    """Return `formatter(value)` as TF embeds it in the text of a tensor or variable."""
    if not dtype.is_numpy_compatible:
        return "<unprintable>"
    text = str(value) if isinstance(value, np.generic) else formatter(value)
    return "\n" + text if "\n" in text else text


class EagerTensor(ElementwiseEquality, Tensor):
    """An immutable array. It has no reference to its producer, so reference counting frees intermediate results."""

    value_index, is_eager = 0, True
    array: Array

    def __init__(self, array: Array, dtype: DType) -> None:
        self.array, self.dtype, self.static_shape = array, dtype, array.shape

    @classmethod
    def from_fetched(cls, value: Any, dtype: DType) -> Self:
        """Return a tensor for a result of `Session.run`, which unwraps scalar strings and resources."""
        return cls(value if isinstance(value, np.ndarray | np.generic) else box(value), dtype)

    @property
    def op(self) -> Operation:  # type: ignore[override]
        """A constant with this value, so that builders can inspect any tensor's producer."""
        attrs = {"value": np.asarray(self.array), "dtype": self.dtype}
        return EagerOperation("Const", (), [self], attrs, find_kernel("Const"))

    @property
    def graph(self) -> Graph:
        """The default graph, since any graph can use an eager tensor."""
        return get_default_graph()

    @property
    def device(self) -> str:
        return HOST_DEVICE

    backing_device = device

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @property
    def _id(self) -> int:
        return id(self)

    def numpy(self) -> Any:
        """Return a copy of the value; a scalar is a NumPy scalar or bytes."""
        if not self.dtype.is_numpy_compatible:
            raise ValueError(f"A tensor of dtype {self.dtype.name} cannot be converted to NumPy.")
        return self.array.copy() if self.array.ndim else self.array[()]

    def cpu(self) -> Self:
        """Return the tensor, whose value is always in host memory."""
        return self

    def gpu(self, gpu_index: int = 0) -> Self:
        """Return the tensor: compiled functions copy their arguments to the accelerator themselves."""
        return self

    def set_shape(self, shape: Any) -> None:
        """Raise ValueError unless `shape` is compatible with the value's."""
        merge_shapes(self.static_shape, to_shape_tuple(shape))

    def consumers(self) -> list[Operation]:
        raise NotImplementedError("An eager tensor does not record its consumers.")

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        raise NotImplementedError("eval() is not supported in eager mode: use .numpy().")

    def capture_in(self, graph: Graph) -> Tensor:
        if self not in graph.eager_captures:
            with graph.control_dependencies(None):
                graph.eager_captures[self] = graph.create_op("Const", (), [self.dtype], attrs=self.op.attrs).outputs[0]
        return graph.eager_captures[self]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.array, dtype)

    def _to_python_scalar(self) -> Any:
        if self.array.size != 1:
            raise TypeError(f"Only a tensor with one element converts to a Python scalar, not shape {self.shape}.")
        return self.array.item()

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.array)

    def __int__(self) -> int:
        return int(self._to_python_scalar())

    def __float__(self) -> float:
        return float(self._to_python_scalar())

    def __complex__(self) -> complex:
        return complex(self._to_python_scalar())

    def __index__(self) -> int:
        return operator.index(self.array)

    def __len__(self) -> int:
        if not self.array.ndim:
            raise TypeError("A scalar tensor has no len().")
        return len(self.array)

    def __iter__(self) -> Iterator[Tensor]:  # type: ignore[override]
        if not self.array.ndim:
            raise TypeError("Cannot iterate over a scalar tensor.")
        return map(self.__getitem__, range(len(self.array)))

    def __reduce__(self) -> tuple[Any, ...]:
        return EagerTensor, (self.array, self.dtype)

    def __format__(self, format_spec: str) -> str:
        return format(self.numpy(), format_spec)

    def __str__(self) -> str:
        text = format_array(self.array[()], self.dtype, str)
        return f"tf.Tensor({text}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        text = format_array(self.array[()], self.dtype, repr)
        return f"<tf.Tensor: id={self._id}, shape={self.shape}, dtype={self.dtype.name}, numpy={text}>"


class _NoConsumers(list[Operation]):
    """The consumer list of a variable's node, which must not keep the graphs that use the variable alive."""

    def append(self, op: Operation) -> None:
        pass

    remove = append


class VariableHandle(EagerTensor):
    """The resource tensor of an eager variable. The store drops the value when the handle is collected."""

    get_variable: Callable[[], Any] = staticmethod(lambda: None)  # a weak reference to the tf.Variable
    trainable = False
    before_first_use: Callable[[], None] | None = None  # runs a deferred checkpoint restore

    def __init__(self, node: Operation) -> None:
        self.node, self.dtype, self.static_shape = node, dtypes.resource, node.outputs[0].static_shape
        node.outputs[0]._consumers = _NoConsumers()
        state = get_eager_state()
        self._values, self._lock = state.variables.arrays, state.variables.lock
        weakref.finalize(self, state.discard, [node]).atexit = False

    @property
    def op(self) -> Operation:  # type: ignore[override]
        return self.node

    @property
    def array(self) -> Array:  # type: ignore[override]
        """The variable's current value on the host, or None if it has none."""
        if self.before_first_use:
            self.run_deferred_restore()
        with self._lock:
            value = self._values.get(self.node)
            return value if value is None or isinstance(value, np.ndarray | np.generic) else np.asarray(value)

    def run_deferred_restore(self) -> None:
        """Call `before_first_use`, at most once."""
        callback, self.before_first_use = self.before_first_use, None
        if callback:
            callback()

    def capture_in(self, graph: Graph) -> Tensor:
        if self.before_first_use and self not in graph.eager_captures:
            self.before_first_use()  # A dataset's function runs outside any EagerSession.
        return graph.eager_captures.setdefault(self, self.node.outputs[0])

    def __bool__(self) -> bool:  # type: ignore[override]
        return True


class EagerOperation(Operation):
    """One execution of a kernel. Tapes keep it, and gradient rules read it as they read a node."""

    control_inputs: Any = ()
    prepared: Any = None  # the PreparedOp that ran
    _built_at = ("", 0)

    def __init__(
        self, op_type: str, inputs: Sequence[Any], outputs: list[Any], attrs: dict[str, Any], kernel: Kernel | None
    ) -> None:
        self.type = self.name = op_type
        self.inputs, self.outputs, self.attrs, self.kernel = inputs, outputs, attrs, kernel  # type: ignore[assignment]

    def value(self, index: int) -> Any:
        return np.asarray(self.inputs[index].array)  # type: ignore[attr-defined]

    def value_as_shape(self, index: int) -> Shape:
        return tuple(size if size >= 0 else None for size in self.value(index).reshape(-1).tolist())

    def format_source_location(self) -> str:
        return f"'{self.name}' ran eagerly"

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Do nothing: the op has already run."""

    def __str__(self) -> str:
        return repr(self)
