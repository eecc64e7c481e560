"""Makes the mean of `tf.nn.moments` accurate to the last bit, and so equal in both tiers.

Normalization divides the error of a large mean by a small deviation, so a plain sum's rounding would show in gradients.
"""

from tf1compat.graph import dtypes
from tf1compat.runtime.ir.editor import Editor, rewrite_pass


@rewrite_pass
def shift_means(editor: Editor) -> None:
    for difference in editor.find_instructions("SquaredDifference"):
        mean = editor.get_producer(difference.inputs[1], "Mean")
        if mean is None or mean.op.outputs[0].dtype is not dtypes.float32:
            continue
        # A sum along the last axis alone, as in layer normalization, is short and accurate enough.
        axes, shape = editor.table.constants.get(mean.inputs[1]), mean.op.inputs[0].static_shape
        if axes is not None and shape and axes.size and (axes % len(shape)).min() < len(shape) - 1:
            editor.replace(mean, [editor.create_call(mean, "ShiftedMean", mean.inputs, mean.outputs, **mean.op.attrs)])
