"""Every tuning threshold of the runtime, and every decision that depends on one.

Counts and sizes decide, never the clock: the tiers differ in their last bits, and a program must repeat its numbers.
"""

import contextlib
import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import element_count
from tf1compat.runtime.ir.instructions import Call, Instruction, LoopChunk, Scan, UpdateVariable, While


class Thresholds(NamedTuple):
    """Times are estimates in microseconds, measured on two AVX2 cores."""

    # What compiling saves over NumPy.
    saved_per_instruction: float = 2.0
    saved_per_element: float = 0.0007
    saved_per_flop: float = 0.000004
    saved_per_region: float = 5.0
    convolution_slowdown: int = 5  # on NumPy, relative to a matrix product
    random_slowdown: int = 10  # on NumPy, relative to an elementwise op
    scatter_slowdown: int = 10
    copy_time_per_element: float = 0.002  # to the device and back
    min_sticky_variable_elements: int = 1 << 20  # from which a variable's copy is weighed against the saving
    max_read_per_output_element: int = 100  # A gather reads little of its table.

    # What compiling costs. A compile cost is in units of one simple instruction.
    call_time: float = 10.0
    jax_start_time: float = 500_000.0
    compile_base_time: float = 30_000.0
    compile_time_per_instruction: float = 2_500.0
    convolution_compile_cost: int = 20
    loop_compile_cost: int = 10
    optimizer_compile_cost: int = 4

    # When a region or loop is compiled.
    min_saving_to_start_jax: float = 8.0  # A step that saves less is already several times faster than TF's.
    max_early_compile_time_for_training: float = 6_000_000.0
    max_early_compile_time_for_inference: float = 1_500_000.0
    max_early_compiles: int = 3  # per region
    min_runs_for_training: int = 1
    min_runs_for_inference: int = 2
    min_runs_for_new_shape: int = 4  # A second set of shapes is often only each epoch's last batch.
    min_runs_for_piece: int = 30  # A piece is only part of its step, so its compile gains less.
    min_runs_of_repeated_loop: int = 3
    expected_runs_of_repeated_loop: int = 20
    max_static_signatures: int = 4  # A region that has seen more has dynamic shapes.
    min_piece_saving: float = 60.0
    min_accelerator_elements: int = 1 << 20  # in the inputs and variables of a region that never starts on NumPy
    min_long_run_saving: float = 10_000.0
    max_fallbacks: int = 12

    # What an executable is specialized on.
    max_shape_vector_elements: int = 8
    max_specialized_predicates: int = 3  # Each doubles the number of executables that a region may need.
    max_folded_elements: int = 1024
    max_embedded_constant_elements: int = 256  # XLA is slow to compile a larger one in, so it is an argument.
    min_list_capacity: int = 16

    # How long a loop may run before Ctrl-C and timeouts are checked.
    max_uninterrupted_iterations: int = 20_000
    max_inlined_loop_flops: float = 2e11
    max_chunk_flops: float = 5e10
    flops_per_element: int = 20
    accelerator_speedup: int = 100

    # Passes.
    min_merged_products: int = 4
    min_shared_transpose_uses: int = 4
    min_large_update_elements: int = 16_384
    min_rerolled_repeats: int = 6
    min_rerolled_instructions: int = 60
    max_reroll_period: int = 1500
    max_reroll_lag: int = 3

    # Input pipelines, which run a function on a block of elements at a time.
    min_block_size: int = 8
    max_block_size: int = 2048
    min_separate_element_bytes: int = 1 << 17  # A block of larger elements would only spill out of the cache.
    separate_block_size: int = 32
    max_map_threads: int = 64
    min_threaded_element_bytes: int = 1 << 15  # from which NumPy and the codecs mostly run without the GIL
    min_threaded_jpeg_bytes: int = 1 << 13  # of pixels
    min_threaded_element_count: int = 3
    max_joined_element_bytes: int = 1 << 14
    max_compared_elements: int = 16
    max_checked_signatures: int = 1024

    # The journal of a cluster.
    max_inline_entry_bytes: int = 1 << 15  # A larger body is sent ahead, so that a lost race does not send it twice.
    min_segment_bytes: int = 1 << 23
    segment_to_snapshot_ratio: int = 8

    # Caches and messages.
    max_cached_plans: int = 256
    max_cached_signatures: int = 512
    max_cached_updates: int = 64  # serialized updates from other tasks
    long_compile_seconds: float = 10.0
    frequent_compile_count: int = 25


THRESHOLDS = Thresholds()


class Tier(enum.Enum):
    NUMPY = "numpy"
    COMPILED = "compiled"


class RegionKind(enum.Enum):
    """Where a region comes from, which decides how soon it is compiled."""

    TOP_LEVEL = enum.auto()
    LOOP_BODY = enum.auto()  # a block of a loop that Python drives
    DATASET_FUNCTION = enum.auto()
    STATIC_SHAPE_PIECE = enum.auto()  # of a region with dynamic shapes
    DYNAMIC_SHAPE_PIECE = enum.auto()
    SINGLE_INSTRUCTION = enum.auto()  # a JAX-only instruction or a loop chunk, always compiled


# The kinds that are compiled as soon as they repeat. The others wait until NumPy has lost enough time.
STEP_KINDS = frozenset([RegionKind.TOP_LEVEL, RegionKind.STATIC_SHAPE_PIECE])

_forced_tier: Tier | None = None


@contextlib.contextmanager
def forced_tier(tier: str) -> Iterator[None]:
    """Run everything that can be on the "numpy" or the "compiled" tier. For tests and measurements."""
    global _forced_tier
    previous, _forced_tier = _forced_tier, Tier(tier)
    try:
        yield
    finally:
        _forced_tier = previous


def get_forced_tier() -> Tier | None:
    return _forced_tier


# Cost model


def _is_convolution(instruction: Instruction) -> bool:
    attrs = instruction.op.attrs
    return instruction.traits.is_expensive and "strides" in attrs.get("forward_attrs", attrs)


def get_compile_cost(instructions: Iterable[Instruction]) -> int:
    """Return how many simple instructions would take as long to compile as these."""
    total = 0
    for instruction in instructions:
        if isinstance(instruction, Call):
            total += THRESHOLDS.convolution_compile_cost if _is_convolution(instruction) else 1
        elif isinstance(instruction, UpdateVariable):
            is_simple = not instruction.has_private_state and len(instruction.op.inputs) <= 3  # as ScatterAdd is
            total += 1 if is_simple else THRESHOLDS.optimizer_compile_cost
        elif isinstance(instruction, While | LoopChunk | Scan):
            blocks = instruction.blocks[:1] if isinstance(instruction, Scan) else instruction.blocks
            total += THRESHOLDS.loop_compile_cost + sum(map(get_compile_cost, blocks))
        else:
            total += instruction.traits.is_computation
    return total


def estimate_compile_time(compile_cost: int, is_jax_started: bool) -> float:
    start_time = 0 if is_jax_started else THRESHOLDS.jax_start_time
    return start_time + THRESHOLDS.compile_base_time + THRESHOLDS.compile_time_per_instruction * compile_cost


def estimate_call_saving(call: Call, input_size: int, output_size: int, flops: int) -> float:
    """Estimate what compiling `call` saves, given its largest input and output in elements."""
    if len(call.traits.shape_only_inputs) == len(call.inputs) > 0:
        return THRESHOLDS.saved_per_instruction
    elements = max(output_size, min(input_size, THRESHOLDS.max_read_per_output_element * output_size))
    flops *= THRESHOLDS.convolution_slowdown if _is_convolution(call) else 1
    return (
        THRESHOLDS.saved_per_instruction + THRESHOLDS.saved_per_element * elements + THRESHOLDS.saved_per_flop * flops
    )


def estimate_update_saving(
    update: UpdateVariable, variable_sizes: Sequence[int], input_size: int, output_size: int, has_dynamic_shapes: bool
) -> float:
    """Estimate what compiling `update` saves. Sizes are in elements; those of inputs and outputs are the largest."""
    if update.kernel.allows_uninitialized:
        return 0.0
    per_instruction, per_element = THRESHOLDS.saved_per_instruction, THRESHOLDS.saved_per_element
    cost = get_compile_cost([update])
    if update.is_sparse:
        # Each change of tier copies the variable, so an update of a large one with dynamic shapes stays on NumPy.
        elements = sum(THRESHOLDS.scatter_slowdown * input_size - has_dynamic_shapes * size for size in variable_sizes)
    else:
        elements = cost * sum(variable_sizes)
    saving = cost * per_instruction * len(variable_sizes) + per_element * elements
    if update.has_private_state:
        saving += THRESHOLDS.random_slowdown * (per_instruction + per_element * output_size)
    return saving


# A Python-driven iteration dispatches two programs; a compiled loop's caller converts its values in and out.
SAVED_PER_ITERATION = 2 * THRESHOLDS.saved_per_region
SAVED_PER_COMPILED_LOOP = 5 * THRESHOLDS.saved_per_region


# Tiers


class RegionSummary(NamedTuple):
    """The history of a region. The first two fields and the last are for the current input signature."""

    run_count: int
    saved_microseconds: float  # per run, if it were compiled
    signature_count: int
    compile_count: int
    fallback_count: int
    accelerator_elements: int = 0  # the size of its inputs and variables, if its device is an accelerator


class RegionCost(NamedTuple):
    """What a region's instructions are like."""

    compile_cost: int
    writes_variables: bool
    is_expensive: bool
    has_jax_only: bool


def choose_tier(summary: RegionSummary, cost: RegionCost, kind: RegionKind, is_jax_started: bool) -> Tier:
    """Choose the tier for the next run of a region that has no executable for its input signature."""
    if kind is RegionKind.SINGLE_INSTRUCTION:
        return Tier.COMPILED
    if not cost.compile_cost:
        return Tier.NUMPY
    if _forced_tier:
        return _forced_tier
    return Tier.COMPILED if _should_compile_region(summary, cost, kind, is_jax_started) else Tier.NUMPY


def _should_compile_region(summary: RegionSummary, cost: RegionCost, kind: RegionKind, is_jax_started: bool) -> bool:
    run_count, saving, signature_count, compile_count, fallback_count, accelerator_elements = summary
    has_few_signatures = signature_count <= THRESHOLDS.max_early_compiles
    if cost.has_jax_only and has_few_signatures and kind is not RegionKind.DYNAMIC_SHAPE_PIECE:
        return True
    # On an accelerator, a heavy step on NumPy would also move every variable to the host and back.
    is_heavy = cost.is_expensive and accelerator_elements >= THRESHOLDS.min_accelerator_elements
    if is_heavy and has_few_signatures and kind is RegionKind.TOP_LEVEL:
        return True
    if not run_count:
        # The replacement of a region that was about to be compiled is as warm as that region was.
        return fallback_count > 0 and signature_count == 1 and cost.is_expensive
    saving -= THRESHOLDS.call_time
    if saving <= 0:
        return False
    compile_time = estimate_compile_time(cost.compile_cost, is_jax_started)
    # Compiling once NumPy has lost half of the compile time costs at most three times the best choice.
    if 2 * run_count * saving >= compile_time:
        return True
    if kind not in STEP_KINDS or has_dynamic_shapes(signature_count) or compile_count >= THRESHOLDS.max_early_compiles:
        return False
    # A step that has repeated usually goes on repeating, so it is compiled early unless it is tiny or huge.
    if cost.writes_variables:
        min_runs, max_time = THRESHOLDS.min_runs_for_training, THRESHOLDS.max_early_compile_time_for_training
    else:
        min_runs, max_time = THRESHOLDS.min_runs_for_inference, THRESHOLDS.max_early_compile_time_for_inference
    if kind is RegionKind.STATIC_SHAPE_PIECE:
        min_runs = THRESHOLDS.min_runs_for_piece
    elif compile_count:
        min_runs = THRESHOLDS.min_runs_for_new_shape
    is_tiny = not is_jax_started and saving <= THRESHOLDS.min_saving_to_start_jax
    return run_count >= min_runs and compile_time < max_time and not is_tiny


def should_return_to_executable(host_variable_sizes: Iterable[int], interpreted_microseconds: float) -> bool:
    """Decide whether to copy variables that NumPy has written back to the CPU device, for an existing executable.

    Steps that alternate between the tiers would copy an embedding table each time, so the copy waits until
    consecutive runs on NumPy have lost as much as it costs.
    """
    elements = sum(size for size in host_variable_sizes if size >= THRESHOLDS.min_sticky_variable_elements)
    return bool(_forced_tier) or interpreted_microseconds >= elements * THRESHOLDS.copy_time_per_element


def is_long_run(saved_microseconds: float) -> bool:
    """Decide whether a region runs long enough for a snapshot of its variables to cost little in comparison."""
    return saved_microseconds >= THRESHOLDS.min_long_run_saving


def has_dynamic_shapes(signature_count: int) -> bool:
    return signature_count > THRESHOLDS.max_static_signatures


def should_split_region(signature_count: int, kind: RegionKind) -> bool:
    """Decide whether to separate the instructions whose shapes change from those that can be compiled once."""
    return has_dynamic_shapes(signature_count) and kind in STEP_KINDS and not _forced_tier


def is_worth_a_piece(saved_microseconds: float, has_jax_only: bool) -> bool:
    return has_jax_only or saved_microseconds >= THRESHOLDS.min_piece_saving


def may_fall_back(fallback_count: int) -> bool:
    """Decide whether a region whose trace failed is partitioned again, or stays on NumPy."""
    return fallback_count < THRESHOLDS.max_fallbacks


class LoopSummary(NamedTuple):
    """The history of a loop outside any executable. The first three fields are for the current signature."""

    run_count: int
    interpreted_microseconds: float
    is_compiled: bool
    signature_count: int
    completed_iterations: int  # in this run
    trip_count_bound: int | None


def choose_loop_tier(summary: LoopSummary, cost: RegionCost, is_jax_started: bool) -> Tier:
    """Choose the tier for the remaining iterations of a traceable loop."""
    if _forced_tier:
        return _forced_tier
    has_few_signatures = summary.signature_count <= THRESHOLDS.max_early_compiles
    if summary.is_compiled or (cost.has_jax_only and has_few_signatures):
        return Tier.COMPILED
    if not summary.completed_iterations:  # The first iteration shows whether shapes grow.
        return Tier.NUMPY
    # A loop that is entered again and again with the same shapes belongs to a step that repeats.
    is_repeated = has_few_signatures and summary.run_count >= THRESHOLDS.min_runs_of_repeated_loop
    saving = summary.interpreted_microseconds * (THRESHOLDS.expected_runs_of_repeated_loop if is_repeated else 1)
    saving += (summary.trip_count_bound or 0) * cost.compile_cost * THRESHOLDS.saved_per_instruction
    return Tier.COMPILED if 2 * saving >= estimate_compile_time(cost.compile_cost, is_jax_started) else Tier.NUMPY


# Specialization


def is_shape_vector(tensor: Tensor) -> bool:
    """Decide whether an executable may be specialized on the value of `tensor`."""
    if not (tensor.dtype.is_integer or tensor.dtype.is_bool):
        return False
    count = element_count(tensor.static_shape)
    return count is not None and count <= THRESHOLDS.max_shape_vector_elements


def should_specialize_predicates(predicate_count: int) -> bool:
    return predicate_count <= THRESHOLDS.max_specialized_predicates


def should_fold(result_size: int) -> bool:
    """Decide whether a result that is known while tracing becomes a constant of the executable."""
    return result_size <= THRESHOLDS.max_folded_elements


def should_embed_constant(size: int) -> bool:
    return size <= THRESHOLDS.max_embedded_constant_elements


def choose_list_capacity(length: int) -> int:
    """Return the length to pad a compiled loop's tensor lists to: a power of two, so that few executables serve all."""
    return max(THRESHOLDS.min_list_capacity, 1 << max(length - 1, 0).bit_length())


# Interrupting loops


def estimate_work(flops: int, output_size: int) -> int:
    """Return the work of one compiled instruction, in floating-point operations."""
    return flops + THRESHOLDS.flops_per_element * output_size


def should_inline_loop(trip_count: int, iteration_work: float, is_accelerator: bool) -> bool:
    """Decide whether a loop is short enough to be part of a larger executable, which cannot be interrupted."""
    max_work = THRESHOLDS.max_inlined_loop_flops * (THRESHOLDS.accelerator_speedup if is_accelerator else 1)
    return trip_count <= THRESHOLDS.max_uninterrupted_iterations and trip_count * iteration_work <= max_work


def choose_chunk_iterations(iteration_work: float, is_accelerator: bool) -> int:
    """Return how many iterations one call of a loop's own executable runs at most."""
    max_work = THRESHOLDS.max_chunk_flops * (THRESHOLDS.accelerator_speedup if is_accelerator else 1)
    return int(max(1, min(THRESHOLDS.max_uninterrupted_iterations, max_work // max(iteration_work, 1))))


# Passes


def should_merge_products(term_count: int) -> bool:
    return term_count >= THRESHOLDS.min_merged_products


def should_share_transpose(use_count: int) -> bool:
    return use_count >= THRESHOLDS.min_shared_transpose_uses


def is_large_update(update: UpdateVariable) -> bool:
    """Decide whether `update` is an optimizer's dense update of a variable that is expensive to copy."""
    op = update.op
    is_optimizer_update = len(op.inputs) > 2 and not (update.has_private_state or update.is_sparse)
    return (
        is_optimizer_update and (element_count(op.inputs[0].static_shape) or 0) >= THRESHOLDS.min_large_update_elements
    )


def get_reroll_periods(instruction_count: int) -> range:
    """Return the lengths of a repeat to search for in a block."""
    if instruction_count < THRESHOLDS.min_rerolled_instructions:
        return range(0)
    return range(1, min(instruction_count // THRESHOLDS.min_rerolled_repeats, THRESHOLDS.max_reroll_period) + 1)


def should_reroll(repeat_counts: np.ndarray, period: int) -> np.ndarray:
    is_frequent = repeat_counts >= THRESHOLDS.min_rerolled_repeats
    return is_frequent & (repeat_counts * period >= THRESHOLDS.min_rerolled_instructions)


def is_short_lag(lag: int) -> bool:
    """Decide whether a Scan carries a value that is used `lag` repeats after it is defined."""
    return lag <= THRESHOLDS.max_reroll_lag


# Input pipelines


def choose_block_size(fitting_count: int) -> int:
    """Return the number of elements in a block, given how many fit in the cache."""
    return min(max(fitting_count, THRESHOLDS.min_block_size), THRESHOLDS.max_block_size)


def should_run_elements_separately(element_bytes: int) -> bool:
    return element_bytes >= THRESHOLDS.min_separate_element_bytes


def choose_map_thread_count(requested_count: int) -> int:
    return min(requested_count, THRESHOLDS.max_map_threads)


def should_use_threads(element_bytes: int, element_count: int, is_jpeg: bool = False) -> bool:
    min_bytes = THRESHOLDS.min_threaded_jpeg_bytes if is_jpeg else THRESHOLDS.min_threaded_element_bytes
    return element_bytes >= min_bytes and element_count >= THRESHOLDS.min_threaded_element_count


def should_join_elements(element_bytes: int) -> bool:
    """Decide whether elements of different lengths are concatenated, so that one call handles all."""
    return element_bytes <= THRESHOLDS.max_joined_element_bytes


def is_cheap_to_compare(element_size: int) -> bool:
    return element_size <= THRESHOLDS.max_compared_elements


def should_cache_signature(signature_count: int) -> bool:
    return signature_count < THRESHOLDS.max_checked_signatures


# Clusters


def should_inline_entry(byte_count: int) -> bool:
    return byte_count <= THRESHOLDS.max_inline_entry_bytes


def should_snapshot(segment_bytes: int, variable_bytes: int) -> bool:
    """Decide whether a snapshot of the variables ends the journal's current segment."""
    return segment_bytes > max(THRESHOLDS.min_segment_bytes, THRESHOLDS.segment_to_snapshot_ratio * variable_bytes)


# Messages


def is_compiled_frequently(compile_count: int) -> bool:
    return compile_count >= THRESHOLDS.frequent_compile_count
