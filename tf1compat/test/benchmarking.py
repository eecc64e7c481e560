"""`tf.test.Benchmark`."""

import statistics
import time
from typing import Any

import tf1compat

tf: Any = tf1compat


def benchmark_config() -> Any:
    """Return a session configuration for benchmarks. The default one prunes nothing that was asked for."""
    return tf.ConfigProto()


class Benchmark:
    """A base class for timing ops."""

    @classmethod
    def is_abstract(cls) -> bool:
        """Say whether this is the base class itself."""
        return cls is Benchmark

    def evaluate(self, tensors: Any) -> Any:
        """Run tensors in the default session, or a new one."""
        return (tf.get_default_session() or tf.Session()).run(tensors)

    def report_benchmark(
        self,
        iters: int | None = None,
        cpu_time: float | None = None,
        wall_time: float | None = None,
        throughput: float | None = None,
        extras: Any = None,
        name: str | None = None,
        metrics: Any = None,
    ) -> None:
        """Print a result."""
        figures = {"iters": iters, "cpu_time": cpu_time, "wall_time": wall_time, "throughput": throughput}
        figures |= {"metrics": metrics, **(extras or {})}
        shown = (f"{key}: {value}" for key, value in figures.items() if value is not None)
        print(f"Benchmark [{name or type(self).__name__}]", *shown, sep="  ")

    def run_op_benchmark(
        self,
        sess: Any,
        op_or_tensor: Any,
        feed_dict: Any = None,
        burn_iters: int = 2,
        min_iters: int = 10,
        store_trace: bool = False,
        store_memory_usage: bool = True,
        name: str | None = None,
        extras: Any = None,
        mbs: float = 0,
    ) -> dict[str, Any]:
        """Report and return the median time of a run. Memory use is not measured."""
        if store_trace:
            raise NotImplementedError("store_trace: a compiled step has no timings per op")
        times = []
        for _ in range(burn_iters + min_iters):
            start = time.perf_counter()
            sess.run(op_or_tensor, feed_dict)
            times.append(time.perf_counter() - start)
        median = statistics.median(times[burn_iters:])
        result = {"iters": min_iters, "wall_time": median, "throughput": mbs / median}
        self.report_benchmark(min_iters, None, median, mbs / median, extras, name)
        return result | {"extras": extras or {}, "name": name}
