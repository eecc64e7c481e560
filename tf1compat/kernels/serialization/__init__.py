"""Kernels for checkpoints and summaries."""
