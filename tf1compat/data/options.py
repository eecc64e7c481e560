"""`tf.data.Options`. Apart from `shuffle_and_repeat_fusion`, these are hints about speed that change no result."""

from typing import Any, Self


class _Settings:
    """Named settings, None until they are set. A class among the defaults stands for a group of more."""

    _names = ""
    _groups: dict[str, type[_Settings]] = {}

    def __init__(self) -> None:
        vars(self).update(dict.fromkeys(self._names.split()), **{name: cls() for name, cls in self._groups.items()})

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise AttributeError(f"{type(self).__name__} has no setting named {name}.")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(self) == vars(other)

    def _merged(self, other: Self) -> Self:
        merged = type(self)()
        for name, ours in vars(self).items():
            theirs = getattr(other, name)
            if isinstance(ours, _Settings):
                ours = ours._merged(theirs)
            elif None not in (ours, theirs) and ours != theirs:
                raise ValueError(f"Cannot merge incompatible values ({ours} and {theirs}) of option: {name}")
            setattr(merged, name, theirs if ours is None else ours)
        return merged


class MapVectorizationOptions(_Settings):
    """Hints about running `map` on whole batches, which is always done here where it is safe."""

    _names = "enabled use_choose_fastest"


class OptimizationOptions(_Settings):
    """Which of TF's rewrites of a pipeline are wanted."""

    _names = (
        "apply_default_optimizations autotune autotune_algorithm autotune_buffers autotune_cpu_budget filter_fusion "
        "filter_with_random_uniform_fusion hoist_random_uniform map_and_batch_fusion map_and_filter_fusion map_fusion "
        "map_parallelization noop_elimination parallel_batch shuffle_and_repeat_fusion"
    )
    _groups = {"map_vectorization": MapVectorizationOptions}


class ThreadingOptions(_Settings):
    """Hints about thread pools."""

    _names = "max_intra_op_parallelism private_threadpool_size"


class DistributeOptions(_Settings):
    """Hints for distribution strategies."""

    _names = "auto_shard num_devices"


class StatsOptions(_Settings):
    """Settings for a pipeline's statistics."""

    _names = "aggregator counter_prefix latency_all_edges prefix"


class Options(_Settings):
    """Settings for a whole pipeline."""

    _names = "experimental_deterministic experimental_slack experimental_stateful_whitelist"
    _groups = {
        "experimental_distribute": DistributeOptions,
        "experimental_optimization": OptimizationOptions,
        "experimental_stats": StatsOptions,
        "experimental_threading": ThreadingOptions,
    }

    def merge(self, options: Options) -> Options:
        """Return the settings of both. One that differs between them raises ValueError."""
        return self._merged(options)

    def _rewrites(self) -> list[str]:
        """Return those of TF's rewrites that apply and change a result."""
        chosen = vars(vars(self)["experimental_optimization"])
        fused = chosen["shuffle_and_repeat_fusion"]
        by_default = fused is None and chosen["apply_default_optimizations"] is not False
        return ["shuffle_and_repeat_fusion"] if fused or by_default else []
