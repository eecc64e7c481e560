"""`tf.contrib.legacy_seq2seq`: unrolled sequence-to-sequence models."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.legacy_seq2seq.decoders import (
        attention_decoder,
        embedding_attention_decoder,
        embedding_rnn_decoder,
        rnn_decoder,
    )
    from tf1compat.contrib.legacy_seq2seq.decoders import embed_best_symbol as _extract_argmax_and_embed
    from tf1compat.contrib.legacy_seq2seq.losses import model_with_buckets, sequence_loss, sequence_loss_by_example
    from tf1compat.contrib.legacy_seq2seq.models import (
        basic_rnn_seq2seq,
        embedding_attention_seq2seq,
        embedding_rnn_seq2seq,
        embedding_tied_rnn_seq2seq,
        one2many_rnn_seq2seq,
        tied_rnn_seq2seq,
    )

__getattr__, __dir__ = lazy(__name__)
