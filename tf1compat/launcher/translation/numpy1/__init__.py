"""What translated code calls at run time to get the results of NumPy 1."""
