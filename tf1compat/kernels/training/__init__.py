"""Kernels that apply an optimizer's update to a variable and its slots."""
