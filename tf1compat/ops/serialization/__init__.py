"""Top-level names for graphs and tensors as protocol buffers."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.formats.messages import (
        AttrValue,
        ConfigProto,
        Event,
        GPUOptions,
        GraphDef,
        GraphOptions,
        HistogramProto,
        LogMessage,
        MetaGraphDef,
        NameAttrList,
        NodeDef,
        OptimizerOptions,
        RunMetadata,
        RunOptions,
        SessionLog,
        Summary,
        SummaryMetadata,
        TensorInfo,
    )
    from tf1compat.ops.serialization.early_summaries import (
        audio_summary,
        histogram_summary,
        image_summary,
        merge_all_summaries,
        merge_summary,
        scalar_summary,
    )
    from tf1compat.ops.serialization.graph_import import import_graph_def
    from tf1compat.ops.serialization.tensors import make_ndarray, make_tensor_proto

__getattr__, __dir__ = lazy(__name__)
