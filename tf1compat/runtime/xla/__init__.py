"""Traces a Program with JAX, and compiles, caches and calls the executable."""
