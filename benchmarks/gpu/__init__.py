"""Five models on tf1compat, hand-written JAX and eager PyTorch, for a machine with a GPU."""
