"""Kernels for sequences: fused recurrent cells, CTC and beam search."""
