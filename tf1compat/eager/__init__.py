"""Eager mode: a default graph that runs each op's kernel instead of adding a node."""
