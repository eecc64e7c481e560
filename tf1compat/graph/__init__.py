"""The symbolic graph: dtypes, shapes, errors, nodes, scopes and the op registry. Imports no JAX."""
