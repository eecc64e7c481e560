"""Import-time translation of old code: Python 2 source, and the operators and functions of NumPy 1."""
