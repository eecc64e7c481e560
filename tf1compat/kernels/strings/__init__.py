"""Kernels for strings, hashes, lookup tables and sound files."""
