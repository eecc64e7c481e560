"""`tf.data.experimental`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.data.datasets import AUTOTUNE, from_variant
    from tf1compat.data.datasets import DatasetSpec as DatasetStructure
    from tf1compat.data.experimental.checkpointing import CheckpointInputPipelineHook, make_saveable_from_iterator
    from tf1compat.data.experimental.consumers import (
        RaggedTensorStructure,
        SparseTensorStructure,
        TensorArrayStructure,
        TensorStructure,
        TFRecordWriter,
        cardinality,
        get_single_element,
        to_variant,
    )
    from tf1compat.data.experimental.sampling import (
        Counter,
        RandomDataset,
        choose_from_datasets,
        rejection_resample,
        sample_from_datasets,
    )
    from tf1compat.data.experimental.tables import (
        CsvDataset,
        SqlDataset,
        make_batched_features_dataset,
        make_csv_dataset,
    )
    from tf1compat.data.experimental.transformations import (
        Reducer,
        bucket_by_sequence_length,
        copy_to_device,
        dense_to_sparse_batch,
        enumerate_dataset,
        group_by_reducer,
        group_by_window,
        ignore_errors,
        map_and_batch,
        parallel_interleave,
        parse_example_dataset,
        prefetch_to_device,
        scan,
        shuffle_and_repeat,
        take_while,
        unbatch,
        unique,
    )
    from tf1compat.data.experimental.transformations import map_and_batch as map_and_batch_with_legacy_function
    from tf1compat.data.iterators import get_next_as_optional, get_structure
    from tf1compat.data.options import (
        DistributeOptions,
        MapVectorizationOptions,
        OptimizationOptions,
        StatsOptions,
        ThreadingOptions,
    )
    from tf1compat.kernels.datasets.iterators import INFINITE as INFINITE_CARDINALITY
    from tf1compat.kernels.datasets.iterators import UNKNOWN as UNKNOWN_CARDINALITY
    from tf1compat.ops.io.specs import Optional
    from tf1compat.ops.io.specs import OptionalSpec as OptionalStructure
    from tf1compat.ops.io.specs import TypeSpec as Structure

__getattr__, __dir__ = lazy(__name__)
