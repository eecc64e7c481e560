"""Kernels for constants, variables, branches, loops and derivatives."""
