"""Kernels that decode, resize, recolour and crop images."""
