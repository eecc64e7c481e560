"""`tf.contrib.rnn`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.rnn.frequency_cells import BidirectionalGridLSTMCell, GridLSTMCell, TimeFreqLSTMCell
    from tf1compat.contrib.rnn.fused import (
        FusedRNNCell,
        FusedRNNCellAdaptor,
        GRUBlockCell,
        GRUBlockCellV2,
        LSTMBlockCell,
        LSTMBlockFusedCell,
        LSTMBlockWrapper,
        TimeReversedFusedRNN,
    )
    from tf1compat.contrib.rnn.light_cells import (
        IndRNNCell,
        IndyGRUCell,
        IndyLSTMCell,
        IntersectionRNNCell,
        SRUCell,
        UGRNNCell,
    )
    from tf1compat.contrib.rnn.lstm_variants import (
        Conv1DLSTMCell,
        Conv2DLSTMCell,
        Conv3DLSTMCell,
        ConvLSTMCell,
        CoupledInputForgetGateLSTMCell,
        GLSTMCell,
        LayerNormBasicLSTMCell,
        NASCell,
        PhasedLSTMCell,
    )
    from tf1compat.contrib.rnn.projecting import AttentionCellWrapper, CompiledWrapper, HighwayWrapper
    from tf1compat.contrib.rnn.stacks import stack_bidirectional_dynamic_rnn, stack_bidirectional_rnn
    from tf1compat.nn import rnn_cell
    from tf1compat.nn.recurrent.dynamic import input_batch_size as best_effort_input_batch_size
    from tf1compat.nn.recurrent.stepping import swap_batch_and_time as transpose_batch_time
    from tf1compat.nn.recurrent.unrolled import static_bidirectional_rnn, static_rnn, static_state_saving_rnn
    from tf1compat.nn.rnn_cell import *

__getattr__, __dir__ = lazy(__name__)
