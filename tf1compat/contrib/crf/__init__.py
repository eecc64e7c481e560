"""`tf.contrib.crf`: linear-chain conditional random fields."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.crf.decoding import (
        CrfDecodeBackwardRnnCell,
        CrfDecodeForwardRnnCell,
        crf_decode,
        viterbi_decode,
    )
    from tf1compat.contrib.crf.scores import (
        CrfForwardRnnCell,
        crf_binary_score,
        crf_log_likelihood,
        crf_log_norm,
        crf_multitag_sequence_score,
        crf_sequence_score,
        crf_unary_score,
    )

__getattr__, __dir__ = lazy(__name__)
