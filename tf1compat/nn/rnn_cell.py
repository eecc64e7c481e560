"""`tf.nn.rnn_cell`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.rnn.projecting import EmbeddingWrapper, InputProjectionWrapper, OutputProjectionWrapper
    from tf1compat.nn.recurrent.cell_base import LayerRNNCell, LSTMStateTuple, RNNCell, assert_like_rnncell
    from tf1compat.nn.recurrent.cell_base import zero_state_tensors as _zero_state_tensors
    from tf1compat.nn.recurrent.cells import BasicLSTMCell, BasicRNNCell, GRUCell, LSTMCell
    from tf1compat.nn.recurrent.linear import Linear as _Linear
    from tf1compat.nn.recurrent.linear import linear as _linear
    from tf1compat.nn.recurrent.wrappers import DeviceWrapper, DropoutWrapper, MultiRNNCell, ResidualWrapper

__getattr__, __dir__ = lazy(__name__)
