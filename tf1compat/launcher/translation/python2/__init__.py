"""What translated Python 2 code calls at run time."""
