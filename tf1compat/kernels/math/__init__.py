"""Kernels for arithmetic, reductions, linear algebra and Fourier transforms."""
