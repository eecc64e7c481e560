"""`tf.test`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from unittest import mock

    from tf1compat.test.benchmarking import Benchmark, benchmark_config
    from tf1compat.test.case import TestCase, assert_equal_graph_def
    from tf1compat.test.environment import (
        StubOutForTesting,
        create_local_cluster,
        get_temp_dir,
        gpu_device_name,
        is_built_with_cuda,
        is_built_with_gpu_support,
        is_built_with_rocm,
        is_gpu_available,
        main,
    )
    from tf1compat.test.gradient_checks import compute_gradient, compute_gradient_error

__getattr__, __dir__ = lazy(__name__)
