"""Computes `argmax(f(x))` as `argmax(x)` for a monotonic `f`, as TF's optimizer does.

The results differ where `f` saturates: the sigmoids of 20 and 40 are both 1, and an accuracy would count a tie.
"""

from tf1compat.graph.constant_folding import folded_value
from tf1compat.runtime.ir.editor import Editor, rewrite_pass

_NON_DECREASING = {
    *("Acosh", "Asin", "Asinh", "Atan", "Atanh", "Erf", "Exp", "Expm1", "Log", "Log1p", "Sinh", "Sqrt"),
    *("Elu", "Relu", "Relu6", "Selu", "Sigmoid", "Softplus", "Softsign", "Tanh"),
    *("Ceil", "Floor", "Rint", "Sign"),
}
_NON_INCREASING = {"Acos", "Erfc", "Neg", "Rsqrt"}
_OPPOSITES = {"ArgMax": "ArgMin", "ArgMin": "ArgMax"}


@rewrite_pass
def bypass_monotonic_functions(editor: Editor) -> None:
    for search in (*editor.find_instructions("ArgMax"), *editor.find_instructions("ArgMin")):
        # TF leaves a fetched node alone, and a function that anything else uses. It folds constants first.
        if search.outputs[0] in editor.live_out:
            continue
        op_type, (operand, axis), bypassed = search.op.type, search.inputs, []
        while (function := editor.producers.get(operand)) and editor.use_counts[operand] == 1:
            if function.op.type not in _NON_DECREASING | _NON_INCREASING:
                break
            op_type = _OPPOSITES[op_type] if function.op.type in _NON_INCREASING else op_type
            operand = function.inputs[0]
            bypassed.append(function)
        if bypassed and folded_value(editor.table.tensors[operand]) is None:
            for function in bypassed:
                editor.replace(function, [])
            editor.replace(
                search, [editor.create_call(search, op_type, [operand, axis], search.outputs, **search.op.attrs)]
            )
