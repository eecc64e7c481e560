"""Runs a partitioned Program, choosing between the interpreter and executables as its profile grows."""
