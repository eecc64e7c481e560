"""Forms of convolution and pooling that XLA's CPU backend runs faster than its own.

They hold an image as [pixels, batch, channels]. Padding, striding and tiling are then one operation, picking
whole rows by a constant table, and the sums are left to large matrix products. The changes of layout at the two
ends of each kernel cancel inside the elementwise loops that lie between kernels.
"""
