"""Kernels for sparse tensors and sets."""
