"""`tf.nn` names for recurrent nets and CTC."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib import legacy_seq2seq as seq2seq
    from tf1compat.nn.recurrent.ctc import (
        collapse_repeated,
        ctc_beam_search_decoder,
        ctc_beam_search_decoder_v2,
        ctc_greedy_decoder,
        ctc_loss,
        ctc_loss_v2,
        ctc_unique_labels,
    )
    from tf1compat.nn.recurrent.dynamic import bidirectional_dynamic_rnn, dynamic_rnn, raw_rnn
    from tf1compat.nn.recurrent.unrolled import static_bidirectional_rnn, static_rnn, static_state_saving_rnn
    from tf1compat.nn.recurrent.unrolled import static_bidirectional_rnn as bidirectional_rnn
    from tf1compat.nn.recurrent.unrolled import static_rnn as rnn
    from tf1compat.nn.recurrent.unrolled import static_state_saving_rnn as state_saving_rnn

__getattr__, __dir__ = lazy(__name__)
