"""Reports on the sizes of a graph's tensors and variables."""

from typing import Any


def tensor_description(var: Any) -> str:
    """Return a tensor's dtype and shape, as in "(float32 3x3x64)"."""
    return f"({var.dtype.name} {'x'.join(str(size) for size in var.shape)})"


def analyze_ops(graph: Any, print_info: bool = False) -> int:
    """Return the number of elements in all outputs of known shape."""
    if print_info:
        print("---------\nOperations: name -> (type shapes) [size]\n---------")
    total = 0
    for op in graph.get_operations():
        total += (size := sum(output.shape.num_elements() or 0 for output in op.outputs))
        if print_info:
            print(op.name, "\t->", ", ".join(map(tensor_description, op.outputs)), f"[{size}]")
    return total


def analyze_vars(variables: Any, print_info: bool = False) -> tuple[int, int]:
    """Return the number of elements and of bytes in some variables."""
    lines = ["---------", "Variables: name (type shape) [size]", "---------"]
    total_size = total_bytes = 0
    for variable in variables:
        size = variable.shape.num_elements() or 0
        total_size, total_bytes = total_size + size, total_bytes + size * variable.dtype.size
        lines.append(f"{variable.name} {tensor_description(variable)} [{size}, bytes: {size * variable.dtype.size}]")
    if print_info:
        print(*lines, f"Total size of variables: {total_size}", f"Total bytes of variables: {total_bytes}", sep="\n")
    return total_size, total_bytes
