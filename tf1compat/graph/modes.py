"""The process-wide switches between TF 1 and TF 2 behavior."""

import dataclasses


@dataclasses.dataclass
class Modes:
    """Each field is False by default. `tf.enable_v2_behavior` sets all but the last."""

    tf2: bool = False
    eager_execution: bool = False
    resource_variables: bool = False
    integer_dimensions: bool = False  # indexing a TensorShape gives an int or None, not a Dimension
    tensor_equality: bool = False  # `==` compares the elements of eager tensors
    control_flow_v2: bool = False  # only reported: branches and loops are always made of Switch and Merge nodes
    run_functions_eagerly: bool = False


modes = Modes()
