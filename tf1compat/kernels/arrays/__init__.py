"""Kernels that make, rearrange, slice and index arrays."""
