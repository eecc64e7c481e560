"""The base class of syntax tree passes, which TensorFlow Probability subclasses when it is imported."""

import ast


class Base(ast.NodeTransformer):
    """A NodeTransformer that holds the context of the function being converted."""

    def __init__(self, ctx: object) -> None:
        self.ctx = ctx
