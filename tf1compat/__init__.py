"""TensorFlow 1 on JAX. Use it as `import tf1compat as tf`."""

from typing import TYPE_CHECKING

from tf1compat import version
from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat import (
        app,
        audio,
        bitwise,
        compat,
        config,
        data,
        debugging,
        distribute,
        distributions,
        dtypes,
        estimator,
        feature_column,
        flags,
        gfile,
        graph_util,
        image,
        initializers,
        io,
        keras,
        layers,
        linalg,
        logging,
        lookup,
        losses,
        manip,
        math,
        metrics,
        nest,
        nn,
        profiler,
        python_io,
        quantization,
        queue,
        random,
        resource_loader,
        saved_model,
        sets,
        signal,
        sparse,
        spectral,
        strings,
        summary,
        sysconfig,
        test,
        tpu,
        train,
        xla,
    )
    from tf1compat.graph import errors
    from tf1compat.graph.composites import IndexedSlices
    from tf1compat.graph.defaults import (
        GraphKeys,
        add_to_collection,
        add_to_collections,
        colocate_with,
        container,
        control_dependencies,
        device,
        get_collection,
        get_collection_ref,
        get_default_session,
        init_scope,
        name_scope,
        op_scope,
        reset_default_graph,
    )
    from tf1compat.graph.defaults import get_symbolic_graph as get_default_graph
    from tf1compat.graph.devices import DeviceSpec
    from tf1compat.graph.dtypes import (
        QUANTIZED_DTYPES,
        DType,
        as_dtype,
        bfloat16,
        bool,
        complex64,
        complex128,
        double,
        float16,
        float32,
        float64,
        half,
        int8,
        int16,
        int32,
        int64,
        qint8,
        qint16,
        qint32,
        quint8,
        quint16,
        resource,
        string,
        uint8,
        uint16,
        uint32,
        uint64,
        variant,
    )
    from tf1compat.graph.errors import OpError
    from tf1compat.graph.graphs import Graph
    from tf1compat.graph.nodes import Operation, Tensor
    from tf1compat.graph.shapes import Dimension, TensorShape, dimension_at_index, dimension_value
    from tf1compat.launcher.installation import install
    from tf1compat.logging import get_logger
    from tf1compat.ops import *
    from tf1compat.ops.raw_ops import raw as raw_ops
    from tf1compat.ragged.specs import RaggedTensorSpec
    from tf1compat.ragged.tensor import RaggedTensor
    from tf1compat.runtime.jax_export import to_jax
    from tf1compat.runtime.session import InteractiveSession, Session
    from tf1compat.sysconfig import CXX11_ABI_FLAG, MONOLITHIC_BUILD
    from tf1compat.version import (
        COMPILER_VERSION,
        GIT_VERSION,
        GRAPH_DEF_VERSION,
        GRAPH_DEF_VERSION_MIN_CONSUMER,
        GRAPH_DEF_VERSION_MIN_PRODUCER,
        VERSION,
    )

__version__ = version.VERSION
__git_version__, __compiler_version__ = version.GIT_VERSION, version.COMPILER_VERSION
newaxis = None

__getattr__, __dir__ = lazy(__name__)
