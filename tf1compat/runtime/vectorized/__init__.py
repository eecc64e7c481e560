"""Runs a function that was written for one element on many elements at once, with the same results."""
