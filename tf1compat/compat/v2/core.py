"""The top-level names whose signatures changed in TF 2."""

from tf1compat import ops
from tf1compat.compat.v2.adapters import reorder_parameters

argmax = reorder_parameters(ops.argmax, "input axis output_type name")
argmin = reorder_parameters(ops.argmin, "input axis output_type name")
batch_to_space = reorder_parameters(ops.batch_to_space_nd, "input block_shape crops name")
boolean_mask = reorder_parameters(ops.boolean_mask, "tensor mask axis name")
cond = reorder_parameters(ops.cond, "pred true_fn false_fn name", strict=True)
convert_to_tensor = reorder_parameters(ops.convert_to_tensor, "value dtype dtype_hint name")
gather = reorder_parameters(ops.gather, "params indices validate_indices axis batch_dims name")
gather_nd = reorder_parameters(ops.gather_nd, "params indices batch_dims name")
gradients = reorder_parameters(
    ops.gradients,
    "ys xs grad_ys name gate_gradients aggregation_method stop_gradients unconnected_gradients",
    colocate_gradients_with_ops=True,
)
hessians = reorder_parameters(ops.hessians, "ys xs gate_gradients aggregation_method name")
ones_like = reorder_parameters(ops.ones_like, "input:tensor dtype name")
pad = reorder_parameters(ops.pad, "tensor paddings mode constant_values name")
reduce_all = reorder_parameters(ops.reduce_all, "input_tensor axis keepdims name", keepdims=False)
reduce_any = reorder_parameters(ops.reduce_any, "input_tensor axis keepdims name", keepdims=False)
reduce_logsumexp = reorder_parameters(ops.reduce_logsumexp, "input_tensor axis keepdims name", keepdims=False)
reduce_max = reorder_parameters(ops.reduce_max, "input_tensor axis keepdims name", keepdims=False)
reduce_mean = reorder_parameters(ops.reduce_mean, "input_tensor axis keepdims name", keepdims=False)
reduce_min = reorder_parameters(ops.reduce_min, "input_tensor axis keepdims name", keepdims=False)
reduce_prod = reorder_parameters(ops.reduce_prod, "input_tensor axis keepdims name", keepdims=False)
reduce_sum = reorder_parameters(ops.reduce_sum, "input_tensor axis keepdims name", keepdims=False)
shape = reorder_parameters(ops.shape, "input out_type name")
size = reorder_parameters(ops.size, "input out_type name")
space_to_batch = reorder_parameters(ops.space_to_batch_nd, "input block_shape paddings name")
transpose = reorder_parameters(ops.transpose, "a perm conjugate name")
tuple = reorder_parameters(ops.tuple, "tensors control_inputs name")
while_loop = reorder_parameters(
    ops.while_loop,
    "cond body loop_vars shape_invariants parallel_iterations back_prop swap_memory maximum_iterations name",
    return_same_structure=True,
)
zeros_like = reorder_parameters(ops.zeros_like, "input:tensor dtype name")
