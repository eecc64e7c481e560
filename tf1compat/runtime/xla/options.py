"""The XLA options that executables are compiled with. Their names are not a stable API."""

from typing import TYPE_CHECKING

from tf1compat.kernels.backend import jax

if TYPE_CHECKING:
    from jax.stages import Compiled, Lowered

type CompilerOptions = dict[str, bool | int | str]


def get_compiler_options(platform: str, is_single_threaded: bool) -> CompilerOptions:
    if platform != "cpu":
        return {}
    # Without this pass `lax.optimization_barrier` lasts through fusion, which kernels rely on.
    disabled_passes = ["cse_barrier_expander", *["cpu-parallel-task-assigner"] * is_single_threaded]
    return {
        "xla_cpu_prefer_vector_width": 512,
        "xla_cpu_multi_thread_eigen": not is_single_threaded,
        "xla_disable_hlo_passes": ",".join(disabled_passes),
    }


def compile_lowered(lowered: Lowered, options: CompilerOptions) -> Compiled:
    """Compile with `options`, or without the barriers where XLA cannot keep them."""
    try:
        return lowered.compile(dict(options))
    except jax.errors.JaxRuntimeError as error:
        # XLA makes one kernel of a small loop, and that has no form for a barrier.
        if "opt-barrier" not in str(error):
            raise
        return lowered.compile({name: value for name, value in options.items() if name != "xla_disable_hlo_passes"})
