"""`tf.contrib.cudnn_rnn`: cuDNN's recurrent layers and cells, on any device."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.cudnn_rnn.compatible import CudnnCompatibleGRUCell, CudnnCompatibleLSTMCell
    from tf1compat.contrib.cudnn_rnn.stacked import CudnnGRU, CudnnLSTM, CudnnRNNRelu, CudnnRNNTanh

__getattr__, __dir__ = lazy(__name__)
