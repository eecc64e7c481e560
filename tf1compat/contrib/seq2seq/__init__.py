"""`tf.contrib.seq2seq`: decoders in while loops, attention and beam search."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.seq2seq.attention import AttentionMechanism, BahdanauAttention, LuongAttention, hardmax
    from tf1compat.contrib.seq2seq.attention import BaseAttention as _BaseAttentionMechanism
    from tf1compat.contrib.seq2seq.attention import bahdanau_score as _bahdanau_score
    from tf1compat.contrib.seq2seq.attention import luong_score as _luong_score
    from tf1compat.contrib.seq2seq.attention import mask_score as _maybe_mask_score
    from tf1compat.contrib.seq2seq.attention import prepare_memory as _prepare_memory
    from tf1compat.contrib.seq2seq.attention_cell import AttentionWrapper, AttentionWrapperState
    from tf1compat.contrib.seq2seq.attention_cell import compute_attention as _compute_attention
    from tf1compat.contrib.seq2seq.beam_search import (
        BeamSearchDecoder,
        BeamSearchDecoderOutput,
        BeamSearchDecoderState,
        FinalBeamSearchDecoderOutput,
        gather_tree,
        tile_batch,
    )
    from tf1compat.contrib.seq2seq.decoder_functions import (
        attention_decoder_fn_inference,
        attention_decoder_fn_train,
        dynamic_rnn_decoder,
        prepare_attention,
        simple_decoder_fn_inference,
        simple_decoder_fn_train,
    )
    from tf1compat.contrib.seq2seq.decoding import BasicDecoder, BasicDecoderOutput, Decoder, dynamic_decode
    from tf1compat.contrib.seq2seq.helpers import (
        CustomHelper,
        GreedyEmbeddingHelper,
        Helper,
        InferenceHelper,
        SampleEmbeddingHelper,
        ScheduledEmbeddingTrainingHelper,
        ScheduledOutputTrainingHelper,
        TrainingHelper,
    )
    from tf1compat.contrib.seq2seq.loss import sequence_loss
    from tf1compat.contrib.seq2seq.monotonic import (
        BahdanauMonotonicAttention,
        LuongMonotonicAttention,
        monotonic_attention,
        safe_cumprod,
    )

__getattr__, __dir__ = lazy(__name__)
